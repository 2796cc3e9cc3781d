#include <ruby.h>

static int collect(st_data_t key, st_data_t value, st_data_t array) {
    rb_ary_push(array, rb_assoc_new(LONG2NUM(key), LONG2NUM(value)));
    return key % 3 == 0 ? ST_DELETE : ST_CONTINUE;
}

static int increment(st_data_t *key, st_data_t *value, st_data_t amount, int existing) {
    *value = existing ? *value + amount : 1;
    return ST_CONTINUE;
}

static VALUE churn(VALUE self) {
    st_table *table = st_init_numtable();
    VALUE seen = rb_ary_new();
    st_data_t key, value;
    for (long n = 0; n < 5000; n++) {
        st_insert(table, n, n * n);
        if (n >= 8) st_shift(table, &key, &value);
    }
    key = 4995;
    rb_ary_push(seen, INT2FIX(st_delete(table, &key, &value)));
    st_update(table, 4996, increment, 5);
    st_update(table, 7, increment, 5);
    st_foreach(table, collect, seen);
    rb_ary_push(seen, SIZET2NUM(table->num_entries));
    st_free_table(table);
    return seen;
}

static VALUE caseless(VALUE self, VALUE name) {
    st_table *table = st_init_strcasetable();
    st_data_t value = Qnil;
    st_insert(table, (st_data_t) "Content-Type", Qtrue);
    st_lookup(table, (st_data_t)StringValueCStr(name), &value);
    st_free_table(table);
    return value;
}

void Init_st_table(void) {
    rb_define_global_function("churn", churn, 0);
    rb_define_global_function("caseless", caseless, 1);
}
