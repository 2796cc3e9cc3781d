#include <ruby.h>
#include <ruby/thread.h>

static ID id_step, id_total, id_scale;

static VALUE fixed(VALUE self, VALUE a, VALUE b) { return LONG2NUM(NUM2LONG(a) + NUM2LONG(b)); }

static VALUE optional(int argc, VALUE *argv, VALUE self) {
    VALUE a, b;
    rb_scan_args(argc, argv, "11", &a, &b);
    return LONG2NUM(NUM2LONG(a) + (NIL_P(b) ? 1 : NUM2LONG(b)));
}

static VALUE keyword(int argc, VALUE *argv, VALUE self) {
    VALUE a, options, scale;
    rb_scan_args(argc, argv, "1:", &a, &options);
    rb_get_kwargs(options, &id_scale, 1, 0, &scale);
    return LONG2NUM(NUM2LONG(a) * NUM2LONG(scale));
}

static VALUE call_back(VALUE self, VALUE target, VALUE count) {
    VALUE total = INT2FIX(0);
    for (long n = NUM2LONG(count); n > 0; n--) total = rb_funcall(target, id_step, 1, total);
    return total;
}

static VALUE yield_each(VALUE self, VALUE count) {
    for (long n = NUM2LONG(count); n > 0; n--) rb_yield(LONG2NUM(n));
    return Qnil;
}

static VALUE make_string(VALUE self) { return rb_str_cat_cstr(rb_utf8_str_new("a short", 7), " string"); }

static VALUE make_array(VALUE self, VALUE item) {
    VALUE array = rb_ary_new();
    for (int i = 0; i < 6; i++) rb_ary_push(array, item);
    return array;
}

static VALUE make_hash(VALUE self, VALUE item) {
    VALUE hash = rb_hash_new();
    for (int i = 0; i < 4; i++) rb_hash_aset(hash, INT2FIX(i), item);
    return rb_hash_aref(hash, INT2FIX(2));
}

struct point {
    long x, y;
};

static const rb_data_type_t point_type = {
    .wrap_struct_name = "point",
    .function = {.dfree = RUBY_TYPED_DEFAULT_FREE},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED,
};

static VALUE make_data(VALUE self, VALUE x) {
    struct point *point;
    VALUE object = TypedData_Make_Struct(rb_cObject, struct point, &point_type, point);
    point->x = NUM2LONG(x);
    TypedData_Get_Struct(object, struct point, &point_type, point);
    return LONG2NUM(point->x);
}

static VALUE bump(VALUE self, VALUE object) { return rb_ivar_set(object, id_total, LONG2NUM(NUM2LONG(rb_ivar_get(object, id_total)) + 1)); }

static VALUE refuse(VALUE number) { rb_raise(rb_eArgError, "refused %ld", NUM2LONG(number)); }

static VALUE raise_and_protect(VALUE self, VALUE number) {
    int state;
    rb_protect(refuse, number, &state);
    rb_set_errinfo(Qnil);
    return INT2FIX(state);
}

static void *nothing(void *data) { return data; }
static VALUE unlock(VALUE self, VALUE number) { return (VALUE)rb_thread_call_without_gvl(nothing, (void *)number, NULL, NULL); }

void Init_crossings(void) {
    id_step = rb_intern("step");
    id_total = rb_intern("@total");
    id_scale = rb_intern("scale");
    VALUE module = rb_define_module("C");
    rb_define_module_function(module, "fixed", fixed, 2);
    rb_define_module_function(module, "optional", optional, -1);
    rb_define_module_function(module, "keyword", keyword, -1);
    rb_define_module_function(module, "call_back", call_back, 2);
    rb_define_module_function(module, "yield_each", yield_each, 1);
    rb_define_module_function(module, "make_string", make_string, 0);
    rb_define_module_function(module, "make_array", make_array, 1);
    rb_define_module_function(module, "make_hash", make_hash, 1);
    rb_define_module_function(module, "make_data", make_data, 1);
    rb_define_module_function(module, "bump", bump, 1);
    rb_define_module_function(module, "raise_and_protect", raise_and_protect, 1);
    rb_define_module_function(module, "unlock", unlock, 1);
}
