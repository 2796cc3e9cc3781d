#include "fixtures/check.h"

GROUP(defining) {
    VALUE made;
    CHECK(rb_ary_dup(rb_struct_s_members(rb_struct_define(NULL, "x", "y", NULL))), rb_struct_define("Named", "x", NULL), rb_struct_define(NULL, "x", "x", NULL));
    CHECK(rb_struct_define("lower", "x", NULL));
    CHECK(made = rb_struct_define_under(rb_mKernel, "Pair", "x", "y", NULL), rb_struct_new(made, INT(1), INT(2)));
    CHECK(made = rb_data_define(rb_path2class("Data"), "x", "y", NULL), rb_funcall(made, NAME(new), 2, INT(1), INT(2)));
    CHECK(rb_data_define(Qnil, "x", NULL));
    CHECK(made = rb_struct_define_without_accessor("Bare", rb_cObject, NULL, "x", "y", NULL), rb_class_instance_methods(ARGS(Qfalse), made), rb_struct_size(rb_obj_alloc(made)));
    CHECK(made = rb_struct_define_without_accessor_under(rb_mKernel, "Row", rb_cStruct, NULL, "x", NULL), rb_struct_new(made, INT(1)));
    CHECK(rb_struct_s_members(rb_cString));
}

GROUP(instances) {
    VALUE klass = EVAL(Point), point = EVAL(Point.new(1, 2)), data = EVAL(Size.new(3, 4));
    CHECK(rb_struct_alloc(klass, LIST(INT(1))), rb_struct_alloc_noinit(klass), rb_struct_alloc(klass, LIST(Qnil, Qnil, Qnil)));
    CHECK(rb_struct_initialize(point, LIST(INT(9))), point, rb_struct_initialize(point, LIST(Qnil, Qnil, Qnil)));
    CHECK(rb_ary_dup(rb_struct_members(point)), rb_obj_frozen_p(rb_struct_members(point)), rb_struct_size(point), rb_ary_dup(rb_struct_members(data)), RSTRUCT_LEN(data));
    CHECK(rb_struct_aref(point, INT(-1)), rb_struct_aref(point, SYM(x)), rb_struct_aref(point, STR("y")), rb_struct_aref(point, INT(2)));
    CHECK(rb_struct_aref(data, INT(0)), rb_struct_aref(data, SYM(height)), rb_struct_aref(data, INT(-1)), rb_struct_aref(point, SYM(z)));
    CHECK(rb_struct_aset(point, SYM(x), Qtrue), RSTRUCT_SET(point, 1, Qfalse), point, rb_struct_aset(point, INT(-3), Qnil));
    CHECK(rb_struct_aset(data, INT(0), Qnil));
    AFTER(rb_struct_aset(point = rb_obj_alloc(EVAL(Bare)), INT(1), Qtrue), rb_struct_aref(point, SYM(y)));
    CHECK(rb_struct_getmember(point, NAME(y)), rb_struct_getmember(data, NAME(width)), rb_struct_getmember(point, NAME(z)));
}

void Init_structs(void) { define_checks(); }
