#include "fixtures/check.h"

GROUP(defining) {
    VALUE outer = EVAL(Outer), base = EVAL(Base), made;
    CHECK(rb_define_class("Top", base), rb_define_class("Top", base), rb_define_class("Top", rb_cArray));
    CHECK(rb_define_class("RUBY_VERSION", rb_cObject));
    CHECK(rb_define_class("Orphan", Qfalse));
    CHECK(rb_define_class("Odd", rb_mKernel));
    CHECK(rb_define_class_under(outer, "String", base), rb_define_class_id_under(outer, NAME(Other), rb_cObject), rb_define_class_under(outer, "Other", base));
    CHECK(rb_define_class_under(outer, "VALUE", rb_cObject));
    CHECK(rb_define_class_under(outer, "lower", rb_cObject), rb_ary_sort(rb_mod_constants(0, NULL, outer)));
    CHECK(rb_define_class_id(NAME(Unnamed), base), rb_class_new(base), rb_define_module_id(NAME(Unnamed)), rb_module_new());
    CHECK(rb_class_new(rb_cClass));
    CHECK(rb_class_new(Qnil));
    TRY(rb_check_inheritable(rb_singleton_class(base)));
    TRY(rb_check_inheritable(Qnil));
    CHECK(rb_define_module("Kernel"), rb_define_module("String"));
    CHECK(rb_define_module_under(outer, "Kernel"), rb_define_module_id_under(outer, NAME(Inner)), rb_define_module_under(outer, "VALUE"));
    AFTER(rb_set_class_path(made = rb_class_new(base), outer, "Labelled"), made, rb_const_defined(outer, NAME(Labelled)));
    AFTER(rb_set_class_path_string(made = rb_module_new(), rb_module_new(), STR("É")), rb_mod_name(made));
}

GROUP(ancestry) {
    VALUE mixin = EVAL(Outer), klass = EVAL(Class.new), singleton = rb_singleton_class(STR("a"));
    AFTER(rb_include_module(klass, mixin); rb_prepend_module(klass, rb_mComparable), rb_mod_ancestors(klass), rb_mod_included_modules(klass));
    TRY(rb_include_module(klass, rb_cString));
    TRY(rb_include_module(mixin, mixin));
    TRY(rb_prepend_module(rb_obj_freeze(klass), mixin));
    TRY(rb_include_module(INT(1), mixin));
    CHECK(rb_mod_include_p(rb_cArray, rb_mEnumerable), rb_mod_include_p(mixin, mixin), rb_mod_include_p(klass, rb_cObject));
    CHECK(rb_class_real(singleton), rb_class_real(mixin), rb_class_real(0));
    CHECK(rb_class_superclass(rb_cInteger), rb_class_superclass(rb_cBasicObject), rb_class_superclass(singleton));
    CHECK(rb_class_get_superclass(klass), rb_class_get_superclass(rb_cBasicObject), rb_class_get_superclass(mixin));
    CHECK(rb_class_inherited_p(rb_cInteger, rb_mComparable), rb_class_inherited_p(rb_cObject, klass), rb_class_inherited_p(klass, mixin), rb_class_inherited_p(klass, Qnil));
    CHECK(rb_class_subclasses(rb_eKeyError), rb_class_subclasses(rb_eIOError) != Qnil, rb_class_subclasses(rb_eNameError));
    CHECK(rb_class_attached_object(singleton), rb_class_attached_object(rb_cString));
    CHECK(rb_mod_module_eval(ARGS(STR("def hello = 1; VALUE")), mixin), rb_class_instance_methods(0, NULL, mixin));
}

GROUP(names) {
    VALUE inner = EVAL(Outer::Inner), anonymous = EVAL(Class.new), singleton = rb_singleton_class(STR("a"));
    CHECK(rb_mod_name(inner), rb_mod_name(anonymous), rb_class_path_cached(inner), rb_class_path_cached(anonymous));
    CHECK(rb_class_path(inner), rb_class_path(anonymous), rb_class_path(singleton), rb_class_path(rb_module_new()));
    CHECK(rb_class_name(singleton), rb_class2name(inner), rb_class2name(singleton), rb_class2name(anonymous));
    CHECK(rb_path2class("File::Stat"), rb_path_to_class(STR("Outer::Inner")), rb_path2class("Outer::None::Deeper"));
    CHECK(rb_path2class("Outer::VALUE"));
    CHECK(rb_path2class("Outer::Array"));
    CHECK(rb_path2class("#<Class:1>"));
    CHECK(rb_path2class("::Outer"));
    CHECK(rb_path_to_class(EVAL("Outer".encode("UTF-16LE"))));
}

GROUP(constants) {
    VALUE outer = EVAL(Outer), child = EVAL(Derived);
    CHECK(rb_const_get(child, NAME(INHERITED)), rb_const_get(child, NAME(Array)), rb_const_get(outer, NAME(Array)), rb_const_get(outer, NAME(None)));
    CHECK(rb_const_get_from(child, NAME(INHERITED)), rb_const_get_from(child, NAME(Array)));
    CHECK(rb_const_get_at(outer, NAME(VALUE)), rb_const_get_at(child, NAME(INHERITED)));
    CHECK(rb_const_get(child, NAME(SECRET)), rb_const_defined(child, NAME(SECRET)));
    CHECK(rb_const_defined(outer, NAME(Array)), rb_const_defined_from(child, NAME(Array)), rb_const_defined_from(child, NAME(INHERITED)), rb_const_defined_at(child, NAME(INHERITED)));
    AFTER(rb_const_set(child, NAME(Named), rb_module_new()), EVAL(Derived::Named));
    AFTER(rb_const_set(child, NAME(lower), INT(1)), rb_const_get(child, NAME(lower)), rb_mod_constants(ARGS(Qfalse), child), rb_const_remove(child, NAME(lower)));
    TRY(rb_const_set(Qnil, NAME(A), Qnil));
    TRY(rb_define_const(child, "lower_too", Qnil));
    AFTER(rb_deprecate_constant(outer, "VALUE"), EVAL(Warning[:deprecated] = true), rb_const_get(outer, NAME(VALUE)));
    TRY(rb_deprecate_constant(outer, "None"));
    TRY(rb_deprecate_constant(Qnil, "None"));
    CHECK(rb_const_remove(child, NAME(Named)), rb_const_remove(child, NAME(INHERITED)));
    CHECK(rb_mod_remove_const(outer, STR("Other")), rb_mod_remove_const(outer, STR("lower")));
    AFTER(rb_clear_constant_cache_for_id(NAME(Derived)), EVAL(Derived));
    CHECK(rb_autoload_p(outer, NAME(Lazy)), rb_autoload_load(outer, NAME(Lazy)), rb_autoload_p(outer, NAME(Lazy)), rb_autoload_load(outer, NAME(Lazy)), EVAL(Outer::Lazy));
}

GROUP(odd_paths) {
    CHECK(rb_path2class("File::"), rb_define_class("BasicObject", 0));
    CHECK(rb_path_to_class(EVAL(Object.const_set("É".encode("ISO-8859-1"), Module.new).name)) != Qnil);
}

void Init_modules(void) { define_checks(); }
