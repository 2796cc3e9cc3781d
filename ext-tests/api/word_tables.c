#include "fixtures/check.h"

static VALUE listed(st_data_t count, const st_data_t *words) {
    VALUE list = rb_ary_new();
    for (st_data_t i = 0; i < count; i++) rb_ary_push(list, INT(words[i]));
    return list;
}

/* The keys and the values. */
static VALUE contents(st_table *table) {
    st_data_t keys[9], values[9];
    return LIST(listed(st_keys(table, keys, 9), keys), listed(st_values(table, values, 9), values));
}

/* A table of 1 => 10, 2 => 20, 3 => 30, good until the next is made. */
static st_table *filled(st_table *empty) {
    static st_table *previous;
    if (previous) st_free_table(previous);
    for (st_data_t key = 1; key <= 3; key++) st_add_direct(empty, key, key * 10);
    return previous = empty;
}

static int compare_digit(st_data_t left, st_data_t right) { return left % 10 != right % 10; }
static st_index_t hash_digit(st_data_t key) { return key % 10; }
static const struct st_hash_type by_last_digit = {compare_digit, hash_digit};
static st_data_t plus_hundred(st_data_t key) { return key + 100; }

GROUP(lookups) {
    st_table *table = filled(st_init_table(&by_last_digit)), *copy;
    st_data_t key = 12, value = 99, words[2];
    CHECK(st_insert(table, 11, 0), st_get_key(table, 21, &key), (long)key, st_get_key(table, 4, &key), contents(table));
    CHECK(st_insert2(table, 4, 40, plus_hundred), st_insert2(table, 1, 0, plus_hundred), contents(table));
    CHECK(st_delete_safe(table, &key, &value, 0), (long)key, (long)value, (st_cleanup_safe(table, 0), contents(table)), st_delete(table, &key, &value), (long)value);
    AFTER(copy = st_copy(table); st_clear(table), (long)rb_st_table_size(table), (long)rb_st_table_size(copy), contents(filled(copy)));
    CHECK(listed(st_keys_check(table, words, 2, 0), words), listed(st_values_check(table, words, 1, 0), words), st_memsize(table) > 3 * sizeof words);
    CHECK(contents(filled(st_init_table_with_size(&by_last_digit, 1))), contents(filled(st_init_numtable_with_size(1000))));
}

static int finds(st_table *table, const char *key) {
    st_insert(table, (st_data_t) "Key", 1);
    int is_found = st_lookup(table, (st_data_t)RSTRING_PTR(rb_str_new_cstr(key)), NULL);
    st_free_table(table);
    return is_found;
}

GROUP(text_keys) {
    CHECK(finds(st_init_strtable(), "Key"), finds(st_init_strtable_with_size(4), "key"), finds(st_init_strcasetable_with_size(4), "kEY"));
}

static int delete_odd(st_data_t key, st_data_t value, st_data_t unused) { return key % 2 ? ST_DELETE : ST_CONTINUE; }
static int ask_to_replace(st_data_t key, st_data_t value, st_data_t unused, int error) { return key == 2 ? ST_REPLACE : ST_CONTINUE; }
static int increase(st_data_t *key, st_data_t *value, st_data_t amount, int existing) { return *value += amount, ST_CONTINUE; }

static int remove_own_entry(st_data_t key, st_data_t value, st_data_t table, int error) {
    show_integer(error);
    if (!error) st_delete((st_table *)table, &key, NULL);
    return ST_CHECK;
}

GROUP(iterating) {
    st_table *table = filled(st_init_numtable());
    AFTER(st_foreach_safe(table, delete_odd, 0), contents(table));
    CHECK(st_foreach_with_replace(table, ask_to_replace, increase, 5), contents(table));
    CHECK(st_foreach_check(table, remove_own_entry, (st_data_t)table, 0), contents(table));
}

GROUP(hashing) {
    CHECK(st_numcmp(1, 1), st_numcmp(1, 2), st_numhash(1) == st_numhash(1), st_numhash(1) == st_numhash(2));
    CHECK(st_hash("abc", 2, 0) == st_hash("abd", 2, 0), st_hash("ab", 2, 0) == st_hash("ab", 2, 1), rb_memhash("abc", 2) == rb_memhash("abd", 2), rb_memhash("a", 1) == rb_memhash("b", 1));
    CHECK((long)(rb_st_hash_start)(7), rb_hash_start(7) == rb_hash_start(7), rb_hash_start(7) == rb_hash_start(8));
    CHECK(st_hash_end(st_hash_uint(1, 2)) == st_hash_end(st_hash_uint(1, 2)), st_hash_uint(1, 2) == st_hash_uint(1, 3), st_hash_uint32(1, 2) == st_hash_uint32(1, 3));
}

void Init_word_tables(void) { define_checks(); }
