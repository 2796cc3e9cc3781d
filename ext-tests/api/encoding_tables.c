/* The functions of an rb_encoding that list its classes and its cases. */
#include <ruby.h>
#include <ruby/encoding.h>

#define START(string) ((const UChar *)RSTRING_PTR(string))
#define END(string) ((const UChar *)RSTRING_END(string))

static VALUE property(VALUE self, VALUE name, VALUE code) {
    rb_encoding *enc = rb_enc_get(name);
    int number = ONIGENC_PROPERTY_NAME_TO_CTYPE(enc, START(name), END(name));
    if (number < 0) return INT2NUM(number);
    OnigCodePoint first_wide;
    const OnigCodePoint *ranges;
    VALUE is_member = ONIGENC_IS_CODE_CTYPE(enc, NUM2UINT(code), number) ? Qtrue : Qfalse;
    int status = ONIGENC_GET_CTYPE_CODE_RANGE(enc, number, &first_wide, &ranges);
    if (status) return rb_assoc_new(is_member, INT2NUM(status));
    return rb_sprintf("%" PRIsVALUE " %x: %d from %x..%x", is_member, first_wide, ONIGENC_CODE_RANGE_NUM(ranges),
                      ONIGENC_CODE_RANGE_FROM(ranges, 0), ONIGENC_CODE_RANGE_TO(ranges, 0));
}

static VALUE codes(const OnigCodePoint *start, int count) {
    VALUE all = rb_ary_new();
    for (int at = 0; at < count; at++) rb_ary_push(all, UINT2NUM(start[at]));
    return all;
}

static int add_fold(OnigCodePoint from, OnigCodePoint *to, int count, void *all) {
    rb_ary_push((VALUE)all, rb_assoc_new(UINT2NUM(from), codes(to, count)));
    return 0;
}

static VALUE folds(VALUE self, VALUE encoding) {
    VALUE all = rb_ary_new();
    ONIGENC_APPLY_ALL_CASE_FOLD(rb_to_encoding(encoding), ONIGENC_CASE_FOLD_DEFAULT, add_fold, (void *)all);
    return all;
}

static VALUE variants(VALUE self, VALUE text) {
    OnigCaseFoldCodeItem items[ONIGENC_GET_CASE_FOLD_CODES_MAX_NUM];
    VALUE all = rb_ary_new();
    int count = ONIGENC_GET_CASE_FOLD_CODES_BY_STR(rb_enc_get(text), ONIGENC_CASE_FOLD_DEFAULT, START(text), END(text), items);
    for (int at = 0; at < count; at++) {
        rb_ary_push(all, rb_assoc_new(INT2NUM(items[at].byte_len), codes(items[at].code, items[at].code_len)));
    }
    return rb_ary_sort(all);
}

static VALUE reversible(VALUE self, VALUE text) {
    return ONIGENC_IS_ALLOWED_REVERSE_MATCH(rb_enc_get(text), START(text), END(text)) ? Qtrue : Qfalse;
}

static VALUE mapped(VALUE self, VALUE text, VALUE how) {
    OnigCaseFoldType flags = NUM2UINT(how);
    UChar out[128];
    const UChar *at = START(text);
    rb_encoding *enc = rb_enc_get(text);
    int length = enc->case_map(&flags, &at, END(text), out, out + sizeof out, enc);
    return rb_assoc_new(rb_enc_str_new((char *)out, length, enc), flags & ONIGENC_CASE_MODIFIED ? Qtrue : Qfalse);
}

void Init_encoding_tables(void) {
    rb_define_global_function("property", property, 2);
    rb_define_global_function("folds", folds, 1);
    rb_define_global_function("variants", variants, 1);
    rb_define_global_function("reversible", reversible, 1);
    rb_define_global_function("mapped", mapped, 2);
}
