/* A Hash through its st_table. */
#include <ruby.h>

static VALUE lookup(VALUE self, VALUE hash, VALUE key) {
    st_data_t value, stored;
    if (!st_lookup(RHASH_TBL(hash), key, &value) || !st_get_key(RHASH_TBL(hash), key, &stored)) return Qnil;
    return rb_assoc_new(stored, value);
}

static VALUE insert(VALUE self, VALUE hash, VALUE key, VALUE value) {
    st_table *table = RHASH_TBL(hash);
    int was_there = st_insert(table, key, value);
    return rb_sprintf("%d %zu %zu", was_there, (size_t)table->num_entries, st_table_size(table));
}

static VALUE take(VALUE self, VALUE hash, VALUE key) {
    st_data_t value, found = key;
    int was_there = NIL_P(key) ? st_shift(RHASH_TBL(hash), &found, &value) : st_delete(RHASH_TBL(hash), &found, &value);
    return was_there ? rb_assoc_new(found, value) : Qnil;
}

static int yield_pair(st_data_t key, st_data_t value, st_data_t unused) { return NUM2INT(rb_yield_values(2, key, value)); }
static VALUE each(VALUE self, VALUE hash) { return INT2NUM(st_foreach(RHASH_TBL(hash), yield_pair, 0)); }

static int count_down(st_data_t *key, st_data_t *value, st_data_t unused, int exists) {
    *value = exists ? INT2FIX(FIX2INT(*value) - 1) : INT2FIX(2);
    return *value == INT2FIX(0) ? ST_DELETE : ST_CONTINUE;
}

static VALUE update(VALUE self, VALUE hash, VALUE key) { return INT2NUM(st_update(RHASH_TBL(hash), key, count_down, 0)); }

static VALUE found_in_copy(VALUE self, VALUE hash, VALUE key) {
    st_table *copy = st_copy(RHASH_TBL(hash));
    st_data_t value = Qnil;
    st_lookup(copy, key, &value);
    st_free_table(copy);
    st_clear(RHASH_TBL(hash));
    return value;
}

static VALUE fill(VALUE self, VALUE hash, VALUE pairs) {
    RHASH_TBL(hash);
    rb_hash_bulk_insert_into_st_table(RARRAY_LEN(pairs), RARRAY_CONST_PTR(pairs), hash);
    return hash;
}

void Init_hash_table(void) {
    rb_define_global_function("lookup", lookup, 2);
    rb_define_global_function("insert", insert, 3);
    rb_define_global_function("take", take, 2);
    rb_define_global_function("each", each, 1);
    rb_define_global_function("update", update, 2);
    rb_define_global_function("found_in_copy", found_in_copy, 2);
    rb_define_global_function("fill", fill, 2);
}
