/* Numbers, strings, arrays and hashes through the inline layouts and the conversions. */
#include <ruby.h>
#include <ruby/encoding.h>
#include <ruby/util.h>

static VALUE type_of(VALUE self, VALUE value) { return rb_assoc_new(INT2FIX(TYPE(value)), CLASS_OF(value)); }
static VALUE as_int(VALUE self, VALUE value) { return INT2NUM(NUM2INT(value)); }
static VALUE as_ulong(VALUE self, VALUE value) { return ULONG2NUM(NUM2ULONG(value)); }
static VALUE as_long_long(VALUE self, VALUE value) { return LL2NUM(NUM2LL(value)); }
static VALUE halve(VALUE self, VALUE value) { return DBL2NUM(NUM2DBL(value) / 2); }

static VALUE repack(VALUE self, VALUE value, VALUE nails) {
    unsigned char words[6];
    int flags = INTEGER_PACK_BIG_ENDIAN | INTEGER_PACK_2COMP;
    int sign = rb_integer_pack(value, words, 3, 2, NUM2SIZET(nails), flags);
    VALUE back = rb_integer_unpack(words, 3, 2, NUM2SIZET(nails), flags);
    return rb_ary_new_from_args(3, INT2FIX(sign), rb_str_new((char *)words, sizeof words), back);
}

static VALUE fill(VALUE self, VALUE count) {
    VALUE buffer = rb_str_buf_new(NUM2LONG(count));
    memset(RSTRING_PTR(buffer), 'x', NUM2LONG(count));
    rb_gc();
    rb_str_set_len(buffer, NUM2LONG(count));
    return rb_str_cat_cstr(buffer, "!");
}

static VALUE upcase_in_place(VALUE self, VALUE string) {
    rb_str_modify(StringValue(string));
    for (char *at = RSTRING_PTR(string); at < RSTRING_END(string); at++) *at = rb_toupper(*at);
    return string;
}

static VALUE c_length(VALUE self, VALUE string) { return SIZET2NUM(strlen(StringValueCStr(string))); }

static VALUE code_points(VALUE self, VALUE string) {
    rb_encoding *encoding = rb_enc_get(string);
    VALUE codes = rb_ary_new_from_args(1, rb_str_new_cstr(rb_enc_name(encoding)));
    int length;
    for (const char *at = RSTRING_PTR(string); at < RSTRING_END(string); at += length) {
        unsigned code = rb_enc_codepoint_len(at, RSTRING_END(string), &length, encoding);
        rb_ary_push(codes, rb_enc_isalpha(code, encoding) ? UINT2NUM(code) : Qnil);
    }
    return codes;
}

static VALUE reverse_in_place(VALUE self, VALUE array) {
    Check_Type(array, T_ARRAY);
    rb_ary_modify(array);
    for (long low = 0, high = RARRAY_LEN(array) - 1; low < high; low++, high--) {
        VALUE item = RARRAY_AREF(array, low);
        RARRAY_ASET(array, low, RARRAY_AREF(array, high));
        RARRAY_ASET(array, high, item);
    }
    return array;
}

static int move_odd(VALUE key, VALUE value, VALUE moved) {
    if (NUM2LONG(value) % 2 == 0) return ST_CONTINUE;
    rb_hash_aset(moved, key, value);
    return ST_DELETE;
}

static VALUE extract_odd(VALUE self, VALUE hash) {
    VALUE moved = rb_hash_new();
    rb_hash_foreach(hash, move_odd, moved);
    return moved;
}

static VALUE formats(VALUE self, VALUE value) {
    char cut[8];
    int wanted = snprintf(cut, sizeof cut, "%s-%05d", "abcd", -42);
    return rb_sprintf("%s %d|%-6" PRIsVALUE "|%+" PRIsVALUE "|%#o %#X %.0d %hd %lu|%8.3f %g %f|%*s", cut, wanted, value,
                      value, 8, 255, 0, 65537, ULONG_MAX, -1.5, 1e-9, HUGE_VAL, -3, "a");
}

static VALUE parse(VALUE self, VALUE text) {
    char *end;
    double number = ruby_strtod(StringValueCStr(text), &end);
    return rb_assoc_new(DBL2NUM(number), rb_str_new_cstr(end));
}

void Init_values(void) {
    rb_define_global_function("type_of", type_of, 1);
    rb_define_global_function("as_int", as_int, 1);
    rb_define_global_function("as_ulong", as_ulong, 1);
    rb_define_global_function("as_long_long", as_long_long, 1);
    rb_define_global_function("halve", halve, 1);
    rb_define_global_function("repack", repack, 2);
    rb_define_global_function("fill", fill, 1);
    rb_define_global_function("upcase_in_place", upcase_in_place, 1);
    rb_define_global_function("c_length", c_length, 1);
    rb_define_global_function("code_points", code_points, 1);
    rb_define_global_function("reverse_in_place", reverse_in_place, 1);
    rb_define_global_function("extract_odd", extract_odd, 1);
    rb_define_global_function("formats", formats, 1);
    rb_define_global_function("parse", parse, 1);
}
