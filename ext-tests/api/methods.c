#include "fixtures/check.h"

#define CALL(receiver, name) rb_funcallv_public(receiver, rb_intern(name), 0, NULL)

static VALUE answer(VALUE self) { return INT(42); }
static VALUE as_array(VALUE self, VALUE arguments) { return arguments; }
static VALUE absent(VALUE self) { rb_notimplement(); }
static VALUE allocate_text(VALUE klass) { return rb_obj_reveal(STR("allocated"), klass); }

static VALUE fifteen(VALUE self, VALUE a, VALUE b, VALUE c, VALUE d, VALUE e, VALUE f, VALUE g, VALUE h, VALUE i, VALUE j,
                     VALUE k, VALUE l, VALUE m, VALUE n, VALUE o) {
    return LIST(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o);
}

GROUP(defining) {
    VALUE klass = EVAL(Class.new), object = rb_obj_alloc(klass), module = rb_module_new();
    AFTER(rb_define_method_id(klass, NAME(answer), answer, 0), CALL(object, "answer"), rb_funcall(object, NAME(answer), 1, Qnil));
    AFTER(rb_define_method(klass, "all", as_array, -2), rb_funcall(object, NAME(all), 2, INT(1), INT(2)), rb_obj_method(object, SYM(all)));
    AFTER(rb_define_method(klass, "many", fifteen, 15), rb_apply(object, NAME(many), EVAL([*1..15])));
    AFTER(rb_define_private_method(klass, "answer", answer, 0), rb_class_private_instance_methods(ARGS(Qfalse), klass), CALL(object, "answer"));
    AFTER(rb_define_protected_method(klass, "answer", answer, 0), rb_class_protected_instance_methods(0, NULL, klass), CALL(object, "answer"));
    AFTER(rb_define_method(klass, "initialize", answer, 0), rb_class_private_instance_methods(ARGS(Qfalse), klass));
    AFTER(rb_define_module_function(module, "answer", answer, 0), rb_obj_singleton_methods(0, NULL, module), rb_class_private_instance_methods(0, NULL, module));
    AFTER(rb_define_method(klass, "absent", rb_f_notimplement, -1), rb_respond_to(object, NAME(absent)), CALL(object, "absent"));
    AFTER(rb_define_method(klass, "absent", absent, 0), rb_respond_to(object, NAME(absent)), CALL(object, "absent"));
    TRY(rb_define_method(rb_obj_freeze(klass), "answer", answer, 0));
    TRY(rb_define_singleton_method(INT(1), "answer", answer, 0));
    TRY(rb_error_arity(1, 2, 2));
    TRY(rb_error_arity(0, 1, UNLIMITED_ARGUMENTS));
    TRY(rb_error_arity(4, 1, 3));
}

GROUP(attributes_and_aliases) {
    VALUE klass = EVAL(Class.new { def own = 1 }), object = rb_obj_alloc(klass);
    AFTER(rb_define_attr(klass, "size", 1, 1), rb_funcall(object, NAME(size=), 1, INT(3)), CALL(object, "size"), object);
    AFTER(rb_attr(klass, NAME(size), 0, 1, 1), rb_ary_sort(rb_class_public_instance_methods(ARGS(Qfalse), klass)));
    AFTER(rb_alias(klass, NAME(other), NAME(own)); rb_define_alias(klass, "third", "other"), CALL(object, "third"));
    TRY(rb_define_alias(klass, "other", "none"));
    TRY(rb_alias(Qnil, NAME(a), NAME(b)));
    AFTER(rb_undef_method(klass, "none"); rb_undef_method(klass, "to_s"), CALL(object, "to_s"));
    AFTER(rb_undef(klass, NAME(own)), rb_respond_to(object, NAME(own)));
    TRY(rb_undef(klass, NAME(none)));
    AFTER(rb_remove_method(klass, "own"), rb_class_instance_methods(ARGS(Qfalse), klass));
    TRY(rb_remove_method_id(klass, NAME(to_s)));
}

GROUP(allocators) {
    VALUE klass = EVAL(Class.new(String)), child = rb_class_new(klass);
    AFTER(rb_define_alloc_func(klass, allocate_text), rb_obj_alloc(child), rb_get_alloc_func(child) == allocate_text);
    AFTER(rb_undef_alloc_func(klass), rb_get_alloc_func(child) == NULL, CALL(child, "new"));
    CHECK(rb_get_alloc_func(rb_cArray)(rb_cArray), rb_get_alloc_func(rb_cObject)(rb_cObject), rb_get_alloc_func(rb_cInteger) == NULL);
    TRY(rb_define_alloc_func(rb_mKernel, allocate_text));
    TRY(rb_undef_alloc_func(Qnil));
}

GROUP(asking) {
    VALUE klass = EVAL(Sample), object = rb_obj_alloc(klass);
    CHECK(rb_respond_to(object, NAME(open)), rb_respond_to(object, NAME(secret)), rb_obj_respond_to(object, NAME(secret), 1), rb_respond_to(object, NAME(ghost)));
    CHECK(rb_respond_to(EVAL(BasicObject.new), NAME(__id__)), rb_respond_to(EVAL(answering("respond_to?": 1)), NAME(none)));
    CHECK(rb_method_boundp(klass, NAME(secret), 0), rb_method_boundp(klass, NAME(secret), 1), rb_method_boundp(klass, NAME(guarded), 1), rb_method_boundp(klass, NAME(ghost), 0));
    CHECK(rb_method_basic_definition_p(klass, NAME(to_s)), rb_method_basic_definition_p(klass, NAME(open)), rb_method_basic_definition_p(klass, NAME(none)));
    CHECK(rb_funcall(rb_obj_method(object, STR("ghost")), NAME(name), 0), rb_obj_method(object, SYM(none)));
    CHECK(rb_obj_is_method(EVAL(method(:p))), rb_obj_is_method(EVAL(Kernel.instance_method(:p))), rb_obj_is_method(EVAL(proc {})));
    CHECK(rb_mod_method_arity(klass, NAME(open)), rb_obj_method_arity(object, NAME(secret)), rb_obj_method_arity(object, NAME(none)), rb_obj_method_arity(INT(1), '+'));
}

static VALUE nothing(VALUE self) { return Qnil; }

GROUP(boundness) {
    VALUE owner = EVAL(Class.new);
    AFTER(rb_define_method(owner, "m", rb_f_notimplement, -1), rb_method_boundp(owner, NAME(m), 0), rb_method_boundp(owner, NAME(m), 2));
    AFTER(rb_define_protected_method(owner, "m", nothing, 0), rb_method_boundp(owner, NAME(m), 1), rb_method_boundp(owner, NAME(m), 3));
    AFTER(rb_define_attr(owner, "+", 1, 0), rb_method_boundp(owner, '+', 1), rb_method_boundp(owner, NAME(puts), 2));
}

void Init_methods(void) { define_checks(); }
