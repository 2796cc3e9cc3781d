/* A class of wrapped data that Marshal stores as the plain object that it once was. */
#include <ruby.h>

static const rb_data_type_t cell_type = {.wrap_struct_name = "cell", .function = {.dfree = RUBY_TYPED_DEFAULT_FREE}};
static VALUE old_class;

static VALUE allocate(VALUE klass) {
    long *number;
    return TypedData_Make_Struct(klass, long, &cell_type, number);
}

static VALUE content(VALUE self, VALUE cell) { return LONG2NUM(*(long *)rb_check_typeddata(cell, &cell_type)); }

static VALUE store(VALUE self, VALUE cell, VALUE number) {
    *(long *)rb_check_typeddata(cell, &cell_type) = NUM2LONG(number);
    return cell;
}

static VALUE to_old(VALUE cell) {
    VALUE old = rb_obj_alloc(old_class);
    rb_iv_set(old, "@number", content(Qnil, cell));
    return old;
}

static VALUE from_old(VALUE cell, VALUE old) { return store(Qnil, cell, rb_iv_get(old, "@number")); }

static VALUE define_compat(VALUE self, VALUE klass) {
    rb_marshal_define_compat(klass, old_class, to_old, from_old);
    return Qnil;
}

/* An older form may be wrapped data too. */
static VALUE legacy_class;

static VALUE to_legacy(VALUE cell) { return store(Qnil, rb_obj_alloc(legacy_class), content(Qnil, cell)); }
static VALUE from_legacy(VALUE cell, VALUE old) { return store(Qnil, cell, content(Qnil, old)); }
static VALUE allocate_modern(VALUE klass) { return store(Qnil, allocate(klass), INT2FIX(-1)); }
static VALUE allocate_legacy(VALUE klass) { return store(Qnil, allocate(klass), INT2FIX(-2)); }

void Init_marshal_compat(void) {
    VALUE modern_class = rb_define_class("Modern", rb_cObject);
    legacy_class = rb_define_class("Legacy", rb_cObject);
    rb_define_alloc_func(modern_class, allocate_modern);
    rb_define_alloc_func(legacy_class, allocate_legacy);
    rb_marshal_define_compat(modern_class, legacy_class, to_legacy, from_legacy);
    old_class = rb_define_class("OldCell", rb_cObject);
    rb_define_alloc_func(rb_define_class("Cell", rb_cObject), allocate);
    rb_define_global_function("content", content, 1);
    rb_define_global_function("store", store, 2);
    rb_define_global_function("define_compat", define_compat, 1);
}
