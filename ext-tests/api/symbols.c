#include "fixtures/check.h"

GROUP(interning) {
    rb_encoding *utf8 = rb_utf8_encoding();
    CHECK(ID2SYM((rb_intern)("name")), ID2SYM(rb_intern2("name", 2)), ID2SYM(rb_intern3("é", 2, utf8)), (rb_intern)("+") == '+');
    CHECK(ID2SYM((rb_intern)("é")));
    CHECK(ID2SYM(rb_intern3("\xff", 1, utf8)));
    CHECK(ID2SYM(rb_intern_str(STR("a b"))), rb_str_intern(STR("é")), rb_to_symbol(EVAL(answering(to_str: "x"))), rb_to_symbol(INT(1)));
    CHECK(rb_to_id(STR("a")) == rb_to_id(SYM(a)), ID2SYM(rb_to_id(Qnil)));
    CHECK(rb_sym2id(EVAL(("dyn" + "amic").to_sym)) == NAME(dynamic), ID2SYM(rb_sym2id(STR("a"))));
    CHECK(rb_sym2str(EVAL(:é)), rb_sym_to_s(SYM(a)), rb_id2str(NAME(a)), rb_id2name('*'), rb_id2str(0), rb_id2name(0));
    CHECK(rb_ary_includes(rb_sym_all_symbols(), SYM(interning)));
}

GROUP(looking_up) {
    VALUE known = STR("inspect"), unknown = EVAL(answering(to_str: "never interned")), number = INT(1), broken = STR("\xff");
    CHECK(rb_check_id(&known) == NAME(inspect), (long)rb_check_id(&unknown), unknown, (long)rb_check_id(&number));
    CHECK(rb_check_symbol(&known), rb_check_symbol(&unknown), unknown, rb_check_symbol(&broken));
    CHECK(rb_check_id_cstr("inspect!", 7, rb_utf8_encoding()) == NAME(inspect), (long)rb_check_id_cstr("nor this", 8, rb_utf8_encoding()));
    CHECK(rb_check_symbol_cstr("inspect", 7, rb_ascii8bit_encoding()), rb_check_symbol_cstr("nor this", 8, rb_utf8_encoding()));
}

/* The initials of the kinds that the name is of. */
static VALUE kinds(const char *name) {
    ID id = rb_intern3(name, strlen(name), rb_utf8_encoding());
    int is[] = {rb_is_const_id(id), rb_is_local_id(id), rb_is_instance_id(id), rb_is_class_id(id), rb_is_global_id(id), rb_is_attrset_id(id)};
    VALUE found = STR("");
    for (int i = 0; i < 6; i++) rb_str_cat(found, &"KLICGA"[i], is[i] != 0);
    return found;
}

GROUP(classifying) {
    CHECK(kinds("Abc"), kinds("abc"), kinds("@a"), kinds("@@a"), kinds("$a"), kinds("a="));
    CHECK(kinds("É"), kinds("é"), kinds("_"), kinds("a?"), kinds("A!"), kinds("A="));
    CHECK(kinds("@1"), kinds("@"), kinds("$1"), kinds("$-w"), kinds("$~"), kinds("$a b"));
    CHECK(kinds("+"), kinds("=="), kinds("[]="), kinds("a?="), kinds("@a="), kinds(""));
    CHECK(ID2SYM(rb_id_attrset(NAME(a))), ID2SYM(rb_id_attrset(NAME(a=))), ID2SYM(rb_id_attrset(NAME([]))), ID2SYM(rb_id_attrset(NAME(a?))));
    CHECK(ID2SYM(rb_id_attrset('+')));
    CHECK(rb_symname_p("a?"), rb_symname_p("<=>"), rb_symname_p("a b"), rb_symname_p(""), rb_symname_p("9a"));
    CHECK(rb_enc_symname_p("é", rb_utf8_encoding()), rb_enc_symname2_p("a b", 1, rb_utf8_encoding()), rb_enc_symname_p("a", rb_enc_find("UTF-16LE")));
}

void Init_symbols(void) { define_checks(); }
