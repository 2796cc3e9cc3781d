#include "fixtures/check.h"

#define ENCODINGS rb_encoding *utf8 = rb_utf8_encoding(), *latin = rb_enc_find("ISO-8859-1"), *wide = rb_enc_find("UTF-16BE")

GROUP(of_objects) {
    ENCODINGS;
    VALUE text = STR("é"), plain = STR("ab");
    CHECK(rb_enc_get_index(text), rb_enc_get_index(SYM(a)), rb_enc_get_index(EVAL(/a/)), rb_enc_get_index(INT(1)), rb_enc_get_index(EVAL([])));
    CHECK(rb_enc_get(EVAL(Encoding::EUC_JP)), rb_enc_get(EVAL($stdin)), rb_enc_get(EVAL($stdout)), rb_enc_get(Qnil));
    CHECK(rb_enc_capable(text), rb_enc_capable(SYM(a)), rb_enc_capable(EVAL($stdin)), rb_enc_capable(EVAL(Encoding::UTF_8)), rb_enc_capable(Qnil));
    CHECK(rb_obj_encoding(text), rb_obj_encoding(INT(1)));
    CHECK(rb_enc_associate(text, latin), rb_enc_associate(text, NULL), rb_enc_associate(plain, wide), rb_enc_str_asciionly_p(plain));
    CHECK(rb_enc_associate(rb_str_freeze(text), utf8));
    CHECK(rb_enc_associate(SYM(a), utf8));
    CHECK(rb_enc_associate_index(text, 0), rb_enc_associate_index(text, 126));
    AFTER(rb_enc_set_index(text, rb_usascii_encindex()), text);
    AFTER(rb_enc_copy(text, SYM(a)), text);
    TRY(rb_enc_copy(text, INT(1)));
    CHECK(rb_enc_compatible(text, EVAL("a".b)), rb_enc_compatible(text, EVAL("é".b)), rb_enc_compatible(text, SYM(a)), rb_enc_compatible(text, Qnil));
    CHECK(rb_enc_check(EVAL("a".b), text), rb_enc_check(text, EVAL("é".b)));
    TRY(rb_must_asciicompat(text));
    TRY(rb_must_asciicompat(rb_enc_associate(plain, wide)));
    TRY(rb_must_asciicompat(INT(1)));
    CHECK(rb_enc_str_coderange(plain), rb_enc_str_coderange(text), rb_enc_str_coderange(STR("\xff")), rb_enc_str_asciionly_p(plain));
}

GROUP(making) {
    ENCODINGS;
    CHECK((rb_enc_str_new)("\xe9", 1, latin), (rb_enc_str_new)("a", 1, NULL), rb_enc_str_new_static("\0a", 2, wide));
    CHECK((rb_enc_str_new_cstr)("é", utf8), (rb_enc_str_new_cstr)("a", wide));
    CHECK(rb_enc_interned_str("é", 2, utf8), rb_enc_interned_str("a", 1, NULL), rb_enc_interned_str_cstr("é", utf8) == EVAL(-"é"));
    CHECK(rb_enc_uint_chr(0x20ac, utf8), rb_enc_uint_chr('a', wide), rb_enc_uint_chr(0xe9, latin));
    CHECK(rb_enc_uint_chr(0xd800, utf8));
    CHECK(rb_enc_uint_chr(0x100, latin));
    CHECK(rb_enc_uint_chr(200, rb_usascii_encoding()));
    CHECK(rb_enc_str_buf_cat(STR("a"), "\xe9", 1, latin), rb_enc_str_buf_cat(STR("é"), "b", 1, latin), rb_enc_str_buf_cat(STR(""), "\0a", 2, wide));
    CHECK(rb_enc_str_buf_cat(STR("é"), "\xe9", 1, latin));
}

GROUP(converting) {
    ENCODINGS;
    VALUE text = STR("é€"), options;
    int flags = rb_econv_prepare_opts(EVAL({undef: :replace, replace: "*"}), &options);
    CHECK(rb_str_conv_enc(STR("é"), NULL, latin), rb_str_conv_enc(text, utf8, wide), rb_str_conv_enc(text, latin, utf8));
    CHECK(rb_str_conv_enc(text, NULL, latin) == text, rb_str_conv_enc(text, NULL, NULL) == text, rb_str_conv_enc(text, NULL, rb_ascii8bit_encoding()));
    CHECK(rb_str_conv_enc(EVAL(Custom.new("a")), NULL, latin), rb_str_conv_enc(EVAL("é".b), utf8, utf8));
    CHECK(rb_str_conv_enc_opts(text, NULL, latin, ECONV_UNDEF_REPLACE, Qnil));
    CHECK(rb_str_conv_enc_opts(text, NULL, latin, flags, options));
    CHECK(rb_str_export_to_enc(text, wide), rb_str_export(EVAL("é".encode("ISO-8859-1"))), rb_str_export_locale(EVAL("é".encode("UTF-16LE"))));
}

GROUP(from_outside) {
    ENCODINGS;
    CHECK((rb_external_str_new)("é", 2), (rb_external_str_new_cstr)("\xff"), (rb_locale_str_new)("ab", 1), (rb_locale_str_new_cstr)("é"));
    CHECK(rb_filesystem_str_new("é", 2), rb_filesystem_str_new_cstr("a"));
    CHECK(rb_external_str_new_with_enc("\xe9", 1, latin), rb_external_str_new_with_enc("\xe9", 1, rb_usascii_encoding()));
    CHECK((rb_external_str_new)("a", -1));
    CHECK(RSTRING_LEN((rb_external_str_new)(NULL, 3)), RSTRING_LEN(rb_external_str_new_with_enc(NULL, 3, utf8)));
    AFTER(rb_enc_set_default_internal(rb_enc_from_encoding(latin)), (rb_external_str_new_cstr)("é"), (rb_external_str_new_cstr)("€"), (rb_locale_str_new_cstr)("a"));
    CHECK(rb_external_str_new_with_enc("\0a", 2, wide), rb_external_str_new_with_enc("a", 1, rb_ascii8bit_encoding()));
    AFTER(rb_enc_set_default_internal(Qnil), rb_default_internal_encoding());
}

static VALUE scan(const char *text, int range) {
    long length = rb_str_coderange_scan_restartable(text, text + strlen(text), rb_utf8_encoding(), &range);
    return LIST(INT(length), INT(range / ENC_CODERANGE_7BIT));
}

GROUP(scanning_in_pieces) {
    CHECK(scan("ab", 0), scan("aé", 0), scan("a\xc3", 0), scan("a\xff!", 0));
    CHECK(scan("ab", ENC_CODERANGE_VALID), scan("ab", ENC_CODERANGE_BROKEN), scan("", 0));
}

GROUP(odd_arguments) {
    CHECK(rb_enc_str_buf_cat(STR("a"), "b", -1, rb_utf8_encoding()));
    CHECK(rb_str_encode(EVAL(Object.const_set(:Label, Class.new(String)).new("a")), STR("UTF-16LE"), 0, Qnil));
    CHECK(rb_check_symbol_cstr("\xff", 1, rb_utf8_encoding()));
}

void Init_string_encodings(void) { define_checks(); }
