#include "fixtures/check.h"

GROUP(making) {
    VALUE text = STR("héllo"), custom = EVAL(Custom.new("x"));
    CHECK((rb_str_new)("a\0b", 3), (rb_usascii_str_new)("ab", 1), (rb_utf8_str_new)("é", 2), RSTRING_LEN((rb_str_new)(NULL, 99)));
    CHECK((rb_str_new)("a", -1));
    CHECK((rb_str_new_cstr)("é"), (rb_usascii_str_new_cstr)("a"), (rb_utf8_str_new_cstr)("é"), (rb_str_buf_new_cstr)("a"));
    CHECK((rb_str_new_cstr)(NULL));
    CHECK(rb_str_new_static("abc", 3), rb_usascii_str_new_static("abc", 2), rb_utf8_str_new_static("é", 2));
    CHECK(rb_str_cat_cstr(rb_str_new_static("read-only", 9), "!"), rb_funcall(rb_str_new_static("abc", 3), NAME(upcase!), 0));
    CHECK(rb_str_new_static("abc", -1));
    CHECK(rb_str_new_with_class(custom, "ab", 2));
    CHECK(rb_str_buf_new(100), rb_str_capacity(rb_str_buf_new(100)) >= 100);
    CHECK(rb_str_tmp_new(3), RSTRING_LEN(rb_str_tmp_new(3)));
    CHECK(rb_str_dup(custom), rb_str_new_shared(custom), rb_str_resurrect(custom), rb_str_dup(rb_str_freeze(text)));
    CHECK(rb_str_new_frozen(custom), (rb_str_dup_frozen)(text), text, rb_str_new_frozen(rb_str_freeze(text)) == text);
    CHECK(rb_str_to_interned_str(text), text, rb_str_to_interned_str(text) == EVAL(-"héllo"));
    CHECK(rb_str_to_interned_str(custom), rb_str_to_interned_str(Qnil));
    CHECK(rb_interned_str("abc", 2), rb_interned_str_cstr("é"), rb_interned_str("ab", 2) == rb_interned_str_cstr("ab"));
}

GROUP(converting) {
    VALUE stringy = EVAL(answering(to_str: "text")), number = INT(1), wide = EVAL("a\0".encode("UTF-16LE"));
    CHECK(rb_str_to_str(stringy), rb_check_string_type(stringy), rb_check_string_type(SYM(a)));
    CHECK(rb_str_to_str(SYM(a)));
    CHECK(rb_check_string_type(EVAL(answering(to_str: 1))));
    CHECK(rb_String(stringy), rb_String(Qnil), rb_String(number));
    CHECK(rb_String(EVAL(answering(to_s: 1))));
    CHECK(rb_obj_as_string(EVAL(:é)), rb_obj_as_string(EVAL(answering(to_s: 1))));
    CHECK(StringValuePtr(stringy), stringy);
    CHECK(StringValuePtr(number));
    CHECK(StringValueCStr(wide));
    AFTER(wide = rb_str_subseq(EVAL("word " * 100), 5, 400), (long)strlen(StringValueCStr(wide)));
}

GROUP(growing) {
    VALUE text = STR("é"), wide = EVAL("a".encode("UTF-16BE"));
    CHECK(rb_str_cat(text, "a\0b", 3), (rb_str_buf_cat)(text, "cd", 1), (rb_str_cat2)(text, "e"), (rb_str_buf_cat2)(text, "f"));
    CHECK(rb_str_cat(text, "a", -1));
    CHECK((rb_str_cat_cstr)(text, NULL));
    CHECK(rb_str_cat(text, "\xc3", 1), rb_enc_str_coderange(text), rb_str_cat(text, "\xa9", 1), rb_enc_str_coderange(text));
    AFTER(for (int i = 0; i < 8; i++) rb_str_cat(text, RSTRING_PTR(text), RSTRING_LEN(text)), rb_equal(text, EVAL("é" * 256)));
    CHECK(rb_str_buf_cat_ascii(text, "ab"), rb_str_buf_cat_ascii(wide, "bc"));
    CHECK(rb_str_buf_append(text, text), rb_str_buf_append(rb_str_new_cstr("a"), text));
    CHECK(rb_str_buf_append(text, wide));
    CHECK(rb_str_append(text, EVAL(answering(to_str: "b"))));
    CHECK(rb_str_append(text, INT(65)));
    CHECK(rb_str_concat(text, INT(0x20ac)), rb_str_concat(text, STR("b")));
    CHECK(rb_str_concat(text, INT(-1)));
    AFTER(rb_str_modify_expand(text, 500), text, rb_str_capacity(text) >= 502);
    TRY(rb_str_modify_expand(text, -1));
    TRY(rb_str_modify_expand(text, LONG_MAX));
    CHECK(rb_str_resize(text, 1), rb_enc_str_coderange(text), RSTRING_LEN(rb_str_resize(text, 5000)), RSTRING_PTR(text)[5000]);
    CHECK(rb_str_resize(text, -1));
    AFTER(rb_str_set_len(text, 1), text, rb_enc_str_coderange(text), RSTRING_PTR(text)[1]);
}

GROUP(changing) {
    VALUE text = STR("héllo"), frozen = EVAL("cold".freeze), original = EVAL("shared " * 40);
    CHECK(rb_str_replace(text, EVAL("a".b)), rb_str_replace(text, text));
    CHECK(rb_str_replace(text, Qnil));
    AFTER(rb_str_shared_replace(text, EVAL("a".b)), text);
    CHECK(rb_str_drop_bytes(text, 2), rb_str_drop_bytes(text, 1), rb_str_drop_bytes(text, 99));
    AFTER(rb_str_update(text, 1, 2, STR("€")), text);
    AFTER(rb_str_update(text, -1, 9, STR("")), text);
    TRY(rb_str_update(text, 6, 0, text));
    TRY(rb_str_update(text, 0, -1, text));
    AFTER(rb_str_resize(rb_str_dup(original), 3), RSTRING_LEN(original), RSTRING_PTR(original)[3]);
    CHECK(rb_str_locktmp(text), rb_str_cat_cstr(text, "!"));
    CHECK(rb_str_locktmp(text), rb_str_locktmp(text));
    CHECK(rb_str_locktmp(text), rb_str_unlocktmp(text), rb_str_cat_cstr(text, "!"), rb_str_unlocktmp(text));
    CHECK(rb_str_cat(frozen, "", 0), rb_str_cat(frozen, "a", 1));
    CHECK((rb_str_cat_cstr)(frozen, ""));
    CHECK(rb_str_resize(frozen, 4));
    CHECK(rb_str_drop_bytes(frozen, 0));
    CHECK(rb_str_replace(frozen, frozen));
    TRY(rb_str_set_len(frozen, 1));
    AFTER(rb_str_free(text = STR("embedded")), RB_TYPE_P(text, T_STRING));
}

GROUP(measuring) {
    VALUE text = STR("héllo"), latin = EVAL("é".encode("ISO-8859-1"));
    long length = 2;
    CHECK(rb_str_subseq(text, 1, 2), rb_str_subseq(text, 2, 1), rb_str_subseq(EVAL(Custom.new("abc")), 0, 3));
    CHECK(rb_str_substr(text, 1, 2), rb_str_substr(text, -2, 9), rb_str_substr(text, 5, 1), rb_str_substr(text, 6, 1), rb_str_substr(text, 0, -1));
    CHECK(rb_str_subpos(text, 1, &length), length, rb_str_subpos(text, 9, &length));
    CHECK(rb_str_subpos(text, -1, &length), length);
    CHECK(rb_str_offset(text, 2), rb_str_offset(text, 99), rb_str_sublen(text, 3), rb_str_sublen(text, -1));
    CHECK(rb_str_strlen(text), rb_str_length(text), rb_str_strlen(STR("\xff\xe2\x82")));
    CHECK(rb_str_hash(text) == rb_str_hash(STR("héllo")), rb_str_hash(text) == rb_str_hash(EVAL("héllo".b)));
    CHECK(rb_str_hash_cmp(text, STR("héllo")), rb_str_hash_cmp(text, EVAL("héllo".b)), rb_str_hash_cmp(STR("a"), EVAL("a".b)));
    CHECK(rb_str_comparable(text, latin), rb_str_comparable(STR("a"), latin), rb_str_comparable(STR(""), latin));
    CHECK(rb_str_cmp(text, STR("z")), rb_str_cmp(text, text), rb_str_cmp(text, STR("h")), rb_str_cmp(text, EVAL("héllo".b)));
    CHECK(rb_str_equal(text, STR("héllo")), rb_str_equal(text, INT(1)), rb_str_equal(text, EVAL(answering(to_str: "", "==": 1))));
    CHECK(rb_memsearch("lo", 2, "hello", 5, rb_utf8_encoding()), rb_memsearch("", 0, "a", 1, rb_utf8_encoding()), rb_memsearch("ab", 2, "a", 1, rb_utf8_encoding()));
    CHECK(rb_memsearch("a\0", 2, "\0a\0ba\0", 6, rb_enc_find("UTF-16LE")));
}

GROUP(deriving) {
    VALUE text = STR("héllo wörld"), broken = STR("a\xff");
    CHECK(rb_str_plus(text, STR("!")), rb_str_times(STR("ab"), INT(2)));
    CHECK(rb_str_plus(text, INT(1)));
    CHECK(rb_str_times(text, INT(-1)));
    CHECK(rb_str_inspect(broken), rb_str_dump(text), rb_str_succ(STR("Az9")));
    CHECK(rb_str_split(text, "l"), rb_str_split(STR(" a  b "), " "), rb_str_split(STR("é,"), ""));
    CHECK(rb_str_split(INT(1), " "));
    CHECK(rb_str_scrub(text, Qnil), rb_str_scrub(broken, Qnil), rb_str_scrub(broken, STR("?")));
    CHECK(rb_str_scrub(broken, broken));
    CHECK(rb_str_ellipsize(text, 11), rb_str_ellipsize(text, 6), rb_str_ellipsize(text, 3), rb_str_ellipsize(text, 2), rb_str_ellipsize(text, 0));
    CHECK(rb_str_ellipsize(EVAL("abcdef".encode("UTF-16BE")), 5), rb_str_ellipsize(EVAL(Custom.new("abcdef")), 2));
    CHECK(rb_str_ellipsize(text, -1));
}

GROUP(filled_spare_room) {
    VALUE buffer = rb_str_buf_new(2000);
    memset(RSTRING_PTR(buffer), 'x', 2000);
    CHECK(rb_str_subseq(rb_str_resize(buffer, 50000), 1997, 3));
    AFTER((rb_str_modify_expand(buffer, 50000), rb_str_set_len(buffer, 2000)), rb_str_subseq(buffer, 1997, 3));
}

void Init_strings(void) { define_checks(); }
