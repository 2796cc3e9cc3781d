#include "fixtures/check.h"

GROUP(finding) {
    CHECK(rb_ascii8bit_encoding(), rb_utf8_encoding(), rb_usascii_encoding(), rb_locale_encoding(), rb_filesystem_encoding());
    CHECK(rb_ascii8bit_encindex(), rb_utf8_encindex(), rb_usascii_encindex(), rb_locale_encindex(), rb_filesystem_encindex());
    CHECK(rb_default_external_encoding(), rb_default_internal_encoding(), rb_enc_default_external(), rb_enc_default_internal());
    CHECK(rb_locale_charmap(Qnil));
    CHECK(rb_enc_from_index(3), rb_enc_from_index(11), rb_enc_from_index(-1), rb_enc_from_index(126));
    CHECK((rb_enc_to_index)(rb_utf8_encoding()), (rb_enc_to_index)(NULL), (rb_enc_to_index)(rb_enc_find("UTF-16")));
    CHECK(rb_enc_find("sjis"), rb_enc_find("locale"), rb_enc_find("none such"));
    CHECK(rb_enc_find_index("utf-8"), rb_enc_find_index("BINARY"), rb_enc_find_index("none such"));
    CHECK(rb_enc_from_encoding(NULL), rb_to_encoding(STR("euc-jp")), rb_to_encoding(EVAL(Encoding::Big5)));
    CHECK(rb_to_encoding(STR("none such")));
    CHECK(rb_to_encoding(SYM(ascii)));
    CHECK(rb_to_encoding(STR("utf-8\0")));
    CHECK(rb_find_encoding(STR("ascii")), rb_find_encoding(STR("none such")), rb_find_encoding(Qnil));
    CHECK(rb_to_encoding_index(STR("ascii")), rb_to_encoding_index(EVAL(Encoding::UTF_8)), rb_to_encoding_index(STR("?")), rb_to_encoding_index(INT(1)));
    CHECK((rb_enc_dummy_p)(rb_enc_find("UTF-7")) != 0, (rb_enc_dummy_p)(rb_utf8_encoding()));
    CHECK(rb_enc_unicode_p(rb_enc_find("UTF-32LE")), rb_enc_unicode_p(rb_enc_find("GB18030")), rb_enc_unicode_p(rb_usascii_encoding()));
}

GROUP(defining) {
    CHECK(rb_enc_from_index(rb_define_dummy_encoding("X-Mine")), EVAL(Encoding::X_Mine));
    CHECK(rb_define_dummy_encoding("X-Mine"));
    CHECK(rb_enc_alias("X-Eight", "UTF-8"), EVAL(Encoding.find("x-eight")), EVAL(Encoding::X_EIGHT));
    CHECK(rb_enc_alias("X-Other", "none such"));
    CHECK(rb_enc_alias("ASCII", "UTF-8"));
    AFTER(rb_enc_set_default_external(STR("EUC-JP")), rb_enc_default_external(), rb_filesystem_encoding(), rb_locale_encoding());
    TRY(rb_enc_set_default_external(Qnil));
    AFTER(rb_enc_set_default_external(STR("UTF-8")), rb_enc_default_external());
}

GROUP(characters) {
    rb_encoding *utf8 = rb_utf8_encoding(), *wide = rb_enc_find("UTF-16LE"), *sjis = rb_enc_find("Shift_JIS");
    static const char euro[] = "€", cut[] = "\xe2\x82", bad[] = "\xff!", none[] = "", letter[] = "a\0", words[] = "aé€b";
    char bytes[8] = "";
    int length = 0;
    CHECK(rb_enc_precise_mbclen(SPAN(euro), utf8), rb_enc_precise_mbclen(SPAN(cut), utf8), rb_enc_precise_mbclen(SPAN(bad), utf8), rb_enc_precise_mbclen(SPAN(none), utf8));
    CHECK(rb_enc_precise_mbclen(letter, letter + 1, wide), rb_enc_precise_mbclen(euro, euro + 1, utf8), rb_enc_precise_mbclen(euro, euro + 1, sjis));
    CHECK(rb_enc_mbclen(SPAN(euro), utf8), rb_enc_mbclen(SPAN(cut), utf8), rb_enc_mbclen(SPAN(bad), utf8), rb_enc_mbclen(letter, letter + 1, wide));
    CHECK(rb_enc_fast_mbclen(SPAN(euro), utf8), rb_enc_fast_mbclen(SPAN(letter), wide), rb_enc_fast_mbclen(SPAN(cut), utf8));
    CHECK(rb_enc_ascget(SPAN(letter), &length, wide), length, rb_enc_ascget(SPAN(euro), NULL, utf8), rb_enc_ascget(SPAN(none), NULL, utf8));
    CHECK(rb_enc_codepoint_len(SPAN(euro), &length, utf8), length, rb_enc_codepoint_len(SPAN(cut), NULL, utf8));
    CHECK(rb_enc_codepoint_len(SPAN(none), NULL, utf8));
    CHECK(rb_enc_codelen(0x20ac, utf8), rb_enc_codelen(0x1f600, wide), rb_enc_codelen(0x82a0, sjis), rb_enc_codelen(0x110000, utf8));
    CHECK(rb_enc_mbcput(0x82a0, bytes, sjis), bytes, rb_enc_mbc_to_codepoint(bytes, bytes + 2, sjis));
    CHECK(rb_enc_is_newline(letter, letter + 2, wide), rb_enc_isalpha(0xe9, utf8), rb_enc_isupper(0xe9, utf8), rb_enc_isspace(0x3000, utf8), rb_enc_isdigit('7', sjis));
    CHECK(rb_enc_toupper('a', utf8), rb_enc_toupper(0xe9, utf8), rb_enc_tolower('A', utf8), rb_enc_tolower(0x20ac, utf8));
    CHECK(rb_enc_strlen(SPAN(words), utf8), rb_enc_strlen(SPAN(cut), utf8), rb_enc_strlen(SPAN(words), wide));
    CHECK(rb_enc_nth(SPAN(words), 2, utf8), rb_enc_nth(SPAN(words), 9, utf8), rb_enc_nth(SPAN(words), 3, wide));
    CHECK(rb_uv_to_utf8(bytes, 0x20ac), bytes, rb_uv_to_utf8(bytes, 0x7fffffff), bytes, rb_uv_to_utf8(bytes, 0x80000000));
}

GROUP(character_edges) {
    rb_encoding *utf8 = rb_utf8_encoding();
    const OnigUChar *start = (const OnigUChar *)"aé€b", *end = start + 7;
    CHECK(onigenc_get_left_adjust_char_head(utf8, start, start + 5, end) - start, onigenc_get_left_adjust_char_head(utf8, start, start + 3, end) - start);
    CHECK(onigenc_get_right_adjust_char_head(utf8, start, start + 4, end) - start, onigenc_get_right_adjust_char_head(utf8, start, start + 3, end) - start);
    CHECK(onigenc_get_prev_char_head(utf8, start, start + 6, end) - start, onigenc_get_prev_char_head(utf8, start, start, end) == NULL);
    CHECK(onigenc_step_back(utf8, start, end, end, 3) - start, onigenc_step_back(utf8, start, end, end, 5) == NULL);
    CHECK(onigenc_mbclen(start + 3, end, utf8), onigenc_mbclen(start + 3, start + 5, utf8), onigenc_mbclen(start + 4, end, utf8));
}

static VALUE put(unsigned code, const char *name) {
    char bytes[ONIGENC_CODE_TO_MBC_MAXLEN];
    return rb_str_new(bytes, rb_enc_mbcput(code, bytes, rb_enc_find(name)));
}

GROUP(codes_that_are_no_characters) {
    CHECK(put(0xd800, "UTF-8"), put(0xdfff, "UTF-16LE"), put(0xd800, "UTF-16BE"), put(0xd800, "UTF-32BE"), put(200, "US-ASCII"));
    CHECK(rb_enc_codelen(0xd800, rb_utf8_encoding()), rb_enc_codelen(300, rb_usascii_encoding()), put(300, "ISO-8859-1"));
}

void Init_encodings(void) { define_checks(); }
