#include "fixtures/check.h"
#include <ruby/util.h>

static void collect_word(const char *word, int length, void *list) { rb_ary_push((VALUE)list, rb_utf8_str_new(word, length)); }

GROUP(parsing) {
    VALUE words = rb_ary_new();
    size_t used;
    ssize_t limit = 3;
    int wrapped;
    char *end;
    CHECK(ruby_hexdigits, ruby_digit36_to_number_table['z'], ruby_digit36_to_number_table['7'], ruby_digit36_to_number_table[200]);
    CHECK((long)ruby_scan_digits("12345", limit, 10, &used, &wrapped), (long)used, wrapped);
    CHECK((long)ruby_scan_digits("10000000000000001!", -1, 16, &used, &wrapped), (long)used, wrapped);
    CHECK((long)ruby_scan_oct("178", 3, &used), (long)used, (long)ruby_scan_hex("fF0", 2, &used), (long)used, (long)ruby_scan_hex("g", 1, &used), (long)used);
    CHECK((long)ruby_strtoul(" 0x1fz", &end, 0), end, (long)ruby_strtoul("-2", NULL, 10), (long)ruby_strtoul("z", &end, 10), end);
    CHECK(ruby_strtod("1.", &end), end, ruby_strtod("1.e2", &end), end, ruby_strtod("1e400", &end), ruby_strtod("0x", &end));
    AFTER(ruby_each_words(" a,b\t cd,,", collect_word, (void *)words), words);
}

GROUP(text) {
    char buffer[6] = "ab";
    CHECK(st_locale_insensitive_strcasecmp("Ab", "aB"), st_locale_insensitive_strcasecmp("a", "B"), st_locale_insensitive_strcasecmp("ab", "A"), st_locale_insensitive_strcasecmp("é", "z"));
    CHECK(st_locale_insensitive_strncasecmp("abX", "ABy", 2), st_locale_insensitive_strncasecmp("abX", "ABy", 3), rb_memcicmp("aBc", "Abf", 3), rb_memcicmp("aB", "Ab", 2));
    CHECK((long)strlcat(buffer, "cdefg", sizeof buffer), buffer, (long)strlcpy(buffer, "1234567", 3), buffer, (long)strlcpy(buffer, "x", 0), buffer);
}

/* Shows the text in the memory, and frees it. */
static VALUE spent(char *memory) {
    VALUE text = rb_utf8_str_new_cstr(memory);
    ruby_xfree(memory);
    return text;
}

GROUP(memory) {
    volatile size_t huge = SIZE_MAX / 2;
    VALUE owner = 0;
    CHECK(spent(ruby_strdup("copy")), spent(ruby_xcalloc(4, 4)), spent(strcpy(ruby_xmalloc(4), "abc")));
    CHECK(spent(ruby_xrealloc(ruby_strdup("grown"), 1 << 20)), spent(ruby_xrealloc2(ruby_strdup("twice"), 100, 8)));
    CHECK(spent(ruby_xmalloc2(huge, 4)));
    CHECK(spent(ruby_xcalloc(huge, 4)));
    TRY(rb_memerror());
    TRY(ruby_malloc_size_overflow(3, 4));
    TRY(ruby_malloc_add_size_overflow(3, 4));
    CHECK(strcpy(rb_alloc_tmp_buffer_with_count(&owner, 16, 2), "scratch"), owner != 0, (rb_free_tmp_buffer(&owner), owner));
    CHECK(rb_alloc_tmp_buffer(&owner, -1) == NULL);
}

GROUP(leading_space) {
    CHECK(ruby_strtod("\t -1.5", NULL), ruby_strtod(" inf", NULL));
}

void Init_utilities(void) { define_checks(); }
