#include "fixtures/check.h"

GROUP_WITH_BLOCK(sending, proc { :own }) {
    VALUE object = EVAL(Sample.new), keywords = EVAL({a: 1}), block = EVAL(proc { :given });
    CHECK((rb_funcall)(object, NAME(secret), 2, INT(1), keywords), (rb_funcall)(object, NAME(none), 0));
    CHECK((rb_funcall)(object, NAME(open), 9, INT(1), INT(2), INT(3), INT(4), INT(5), INT(6), INT(7), INT(8), INT(9)));
    CHECK(rb_funcallv_kw(object, NAME(secret), ARGS(INT(1), keywords), RB_PASS_KEYWORDS), rb_funcallv_kw(object, NAME(open), ARGS(keywords), RB_NO_KEYWORDS));
    CHECK(rb_funcallv_kw(object, NAME(open), ARGS(rb_hash_new()), RB_PASS_KEYWORDS), rb_funcallv_kw(object, NAME(open), ARGS(INT(1)), RB_PASS_KEYWORDS));
    CHECK(rb_funcallv_public(object, NAME(open), 0, NULL), rb_funcallv_public(object, NAME(secret), 0, NULL));
    CHECK(rb_funcallv_public_kw(object, NAME(open), ARGS(keywords), RB_PASS_KEYWORDS));
    CHECK(rb_funcall_with_block(object, NAME(open), ARGS(keywords), block), rb_funcall_with_block(object, NAME(open), 0, NULL, Qnil));
    CHECK(rb_funcall_with_block_kw(object, NAME(open), ARGS(keywords), block, RB_PASS_KEYWORDS), rb_funcall_with_block(object, NAME(secret), 0, NULL, block));
    CHECK(rb_funcall_with_block(EVAL([1, 2]), NAME(map), 0, NULL, SYM(succ)));
    CHECK(rb_funcall_passing_block(object, NAME(open), ARGS(keywords)), rb_funcall_passing_block_kw(object, NAME(open), ARGS(keywords), RB_PASS_KEYWORDS));
    CHECK(rb_apply(object, NAME(secret), LIST(INT(1), keywords)));
    CHECK(rb_check_funcall(object, NAME(secret), ARGS(INT(1))), rb_check_funcall(object, NAME(none), 0, NULL), rb_check_funcall(EVAL(Ghost.new), NAME(known), 0, NULL));
    CHECK(rb_check_funcall(EVAL(Ghost.new), NAME(none), 0, NULL), rb_check_funcall(EVAL(answering(size: 1, "respond_to?": false)), NAME(size), 0, NULL));
    CHECK(rb_check_funcall_kw(object, NAME(open), ARGS(keywords), RB_PASS_KEYWORDS), rb_check_funcall_kw(object, NAME(none), ARGS(keywords), RB_PASS_KEYWORDS));
    CHECK(rb_check_funcall_kw(EVAL(Ghost.new), NAME(known), ARGS(keywords), RB_PASS_KEYWORDS));
}

static VALUE call_super(int argc, VALUE *argv, VALUE self) { return rb_call_super_kw(argc, argv, RB_PASS_CALLED_KEYWORDS); }

static VALUE own_call(VALUE self) {
    return LIST(ID2SYM(rb_frame_this_func()), ID2SYM(rb_frame_callee()), rb_current_receiver() == self ? Qtrue : Qfalse,
                rb_str_new_cstr(rb_sourcefile()), INT(rb_sourceline()));
}

static VALUE scan(int argc, VALUE *argv, VALUE self) {
    VALUE slots[7] = {Qfalse, Qfalse, Qfalse, Qfalse, Qfalse, Qfalse, Qfalse};
    const char *format = StringValueCStr(argv[0]);
    int count = (rb_scan_args)(argc - 1, argv + 1, format, slots, slots + 1, slots + 2, slots + 3, slots + 4, slots + 5, slots + 6);
    VALUE found = LIST(INT(count));
    for (int i = 0; slots[i] != Qfalse; i++) rb_ary_push(found, rb_obj_is_proc(slots[i]) ? SYM(block) : slots[i]);
    return found;
}

/* With a literal format, the reference's headers do the scanning inline. */
static VALUE scan_literal(int argc, VALUE *argv, VALUE self) {
    VALUE first, second, rest, keywords;
    int count = rb_scan_args(argc, argv, "11*1:", &first, &second, &rest, NULL, &keywords);
    return LIST(INT(count), first, second, rest, keywords);
}

GROUP(frames) {
    rb_define_method(EVAL(Derived), "open", call_super, -1);
    rb_define_method(EVAL(Derived), "orphan", call_super, -1);
    rb_define_method(EVAL(Derived), "own_call", own_call, 0);
    CHECK(EVAL(Derived.new.open(1, a: 2) { 3 }), EVAL(Derived.new.open({a: 2})), EVAL(Derived.new.orphan));
    CHECK(EVAL(Derived.new.own_call), EVAL(Class.new(Derived) { alias other own_call }.new.other));
}

GROUP(scanning_arguments) {
    VALUE hash = EVAL({a: 1}), first = Qfalse, keywords = Qfalse;
    rb_define_global_function("scan", scan, -1);
    rb_define_global_function("scan_literal", scan_literal, -1);
    CHECK(EVAL(scan("0")), EVAL(scan("12", 1, 2)), EVAL(scan("*")), EVAL(scan("1*1", 1, 2, 3, 4)), EVAL(scan("111", 1, 2)), EVAL(scan("&") {}));
    CHECK(EVAL(scan("01:", a: 1)), EVAL(scan("01:", {a: 1})), EVAL(scan("01", a: 1)), EVAL(scan(":&")), EVAL(scan("1:", 1, "s" => 2)));
    CHECK(EVAL(scan("1:", a: 1)));
    CHECK(EVAL(scan("12", 1, 2, 3, 4)));
    CHECK(EVAL(scan("1*1", 1)));
    CHECK(EVAL(scan_literal(1, 2)), EVAL(scan_literal(1, 2, 3, 4, a: 5)), EVAL(scan_literal(1)));
    CHECK((rb_scan_args_kw)(RB_SCAN_ARGS_LAST_HASH_KEYWORDS, ARGS(hash), "01:", &first, &keywords), first, keywords, keywords == hash);
    CHECK((rb_scan_args_kw)(RB_SCAN_ARGS_LAST_HASH_KEYWORDS, ARGS(INT(1)), "01:", &first, &keywords), first, keywords);
    CHECK((rb_scan_args_kw)(RB_SCAN_ARGS_KEYWORDS, ARGS(INT(1), hash), "1:", &first, &keywords), first, keywords);
}

GROUP(keywords) {
    ID names[] = {NAME(a), NAME(b), NAME(c)};
    VALUE values[3], hash = EVAL({a: 1, c: 3}), mixed = EVAL({a: 1, "b" => 2}), empty = rb_hash_new();
    CHECK(rb_get_kwargs(hash, names, 1, 2, values), values[0], values[1], values[2], hash);
    CHECK(rb_get_kwargs(hash, names, 1, 2, NULL), hash);
    CHECK(rb_get_kwargs(hash, names, 1, -2, values), hash);
    CHECK(rb_get_kwargs(hash, names, 3, 0, values));
    CHECK(rb_get_kwargs(mixed, names, 1, 1, values));
    CHECK(rb_get_kwargs(Qnil, names, 0, 1, values), values[0], rb_get_kwargs(Qnil, names, 2, 0, values));
    CHECK(rb_extract_keywords(&mixed), mixed, rb_extract_keywords(&hash), hash, rb_extract_keywords(&empty), empty);
}

static VALUE doubled(RB_BLOCK_CALL_FUNC_ARGLIST(item, data)) { return LIST(item, item); }
static VALUE map_publicly(VALUE list) { return rb_funcallv_public(list, NAME(map), 0, NULL); }
static VALUE map_with_keywords(VALUE list) { return rb_funcallv_kw(list, NAME(map), 0, NULL, RB_NO_KEYWORDS); }
static VALUE map_by_applying(VALUE list) { return rb_apply(list, NAME(map), rb_ary_new()); }

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
GROUP(passed_along) {
    VALUE list = EVAL([1]);
    CHECK(rb_iterate(map_publicly, list, doubled, Qnil), rb_iterate(map_with_keywords, list, doubled, Qnil), rb_iterate(map_by_applying, list, doubled, Qnil));
    CHECK(rb_funcallv_kw(Qnil, NAME(echo), ARGS(INT(1), Qnil), RB_PASS_KEYWORDS));
}

void Init_calling(void) { define_checks(); }
