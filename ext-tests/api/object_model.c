/* Bignums built in steps, cells, singleton classes, lists of constants and hooked globals. */
#include <ruby.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static VALUE truncated(VALUE self, VALUE big, VALUE digits) {
    VALUE copy = rb_big_clone(big);
    rb_big_resize(copy, NUM2SIZET(digits));
    return rb_big_norm(copy);
}

static VALUE complemented(VALUE self, VALUE big) {
    VALUE copy = rb_big_clone(big);
    rb_big_2comp(copy);
    return rb_big_norm(copy);
}

static VALUE empty_bignum(VALUE self) {
    VALUE big = rb_big_new(0, 1);
    return rb_ary_new_from_args(3, INT2NUM(TYPE(big)), INT2NUM(rb_bigzero_p(big)), rb_big_norm(big));
}

static VALUE clone_by_hand(VALUE self, VALUE original) {
    VALUE copy = rb_obj_alloc(rb_obj_class(original)), klass = rb_singleton_class_clone(original);
    rb_obj_setup(copy, klass, RBASIC(copy)->flags);
    rb_singleton_class_attached(klass, copy);
    return copy;
}

static VALUE refinement(VALUE self) { return rb_refinement_new(); }

static VALUE constant_names(VALUE self, VALUE own, VALUE inheriting) {
    void *names = NIL_P(own) ? NULL : rb_mod_const_at(own, NULL);
    return rb_const_list(NIL_P(inheriting) ? names : rb_mod_const_of(inheriting, names));
}

static VALUE is_junk(VALUE self, VALUE name) { return rb_is_junk_id(SYM2ID(name)) ? Qtrue : Qfalse; }
static VALUE shares(VALUE self, VALUE array, VALUE other) { return rb_ary_shared_with_p(array, other); }

/* In CRuby only an array that owns no storage may be used afterwards. */
static VALUE survives_freeing_a_copy(VALUE self, VALUE array) {
    rb_ary_free(rb_ary_subseq(array, 0, RARRAY_LEN(array)));
    rb_gc();
    return rb_ary_entry(array, -1);
}

static VALUE regexp_letter(VALUE self, VALUE letter) {
    int option, encoding, result = rb_char_to_option_kcode(NUM2CHR(letter), &option, &encoding);
    return rb_sprintf("%d %d %d", result, option, encoding);
}

static VALUE command(VALUE self, VALUE what, VALUE values, VALUE has_keywords) {
    return rb_eval_cmd_kw(what, values, RTEST(has_keywords));
}

static VALUE data_exports(VALUE self) { return rb_ary_new_from_args(3, rb_cBox, rb_cNameErrorMesg, rb_obj_class(rb_argv0)); }

static VALUE through_accessors(VALUE self, VALUE name, VALUE value) {
    rb_gvar_val_setter(value, SYM2ID(name), NULL);
    return rb_gvar_val_getter(SYM2ID(name), (VALUE *)value);
}

static VALUE held[2];

static void mark_held(void *unused) {
    rb_gvar_undef_marker(NULL);
    rb_gvar_var_marker(&held[0]);
    rb_gvar_val_marker((VALUE *)held[1]);
}

static const rb_data_type_t holder_type = {.wrap_struct_name = "holder", .function = {.dmark = mark_held}};

static VALUE hold(VALUE self) {
    VALUE holder = TypedData_Wrap_Struct(rb_cObject, &holder_type, held);
    held[0] = rb_str_new_cstr("by address");
    held[1] = rb_str_new_cstr("by value");
    return holder;
}

static VALUE holdings(VALUE self) { return rb_ary_new_from_values(2, held); }

void Init_object_model(void) {
    rb_define_virtual_variable("$later", rb_gvar_undef_getter, rb_gvar_undef_setter);
    rb_define_global_function("truncated", truncated, 2);
    rb_define_global_function("complemented", complemented, 1);
    rb_define_global_function("empty_bignum", empty_bignum, 0);
    rb_define_global_function("clone_by_hand", clone_by_hand, 1);
    rb_define_global_function("refinement", refinement, 0);
    rb_define_global_function("constant_names", constant_names, 2);
    rb_define_global_function("is_junk", is_junk, 1);
    rb_define_global_function("shares", shares, 2);
    rb_define_global_function("survives_freeing_a_copy", survives_freeing_a_copy, 1);
    rb_define_global_function("regexp_letter", regexp_letter, 1);
    rb_define_global_function("command", command, 3);
    rb_define_global_function("data_exports", data_exports, 0);
    rb_define_global_function("through_accessors", through_accessors, 2);
    rb_define_global_function("hold", hold, 0);
    rb_define_global_function("holdings", holdings, 0);
}
