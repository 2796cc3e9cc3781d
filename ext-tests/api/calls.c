/* Arguments, blocks, and every way in which control passes through C. */
#include <ruby.h>

static VALUE scan(int argc, VALUE *argv, VALUE self) {
    VALUE first, optional, rest, last, options, block, values[2];
    rb_scan_args(argc, argv, "11*1:&", &first, &optional, &rest, &last, &options, &block);
    ID names[] = {rb_intern("size"), rb_intern("color")};
    rb_get_kwargs(options, names, 1, 1, values);
    VALUE color = values[1] == Qundef ? Qnil : values[1];
    return rb_ary_new_from_args(7, first, optional, rest, last, values[0], color, rb_obj_class(block));
}

static VALUE overwrite(int argc, VALUE *argv, VALUE self) {
    if (rb_keyword_given_p()) rb_hash_clear(argv[argc - 1]);
    for (int i = 0; i < argc; i++) argv[i] = Qnil;
    return Qnil;
}

static VALUE nine(VALUE self, VALUE a, VALUE b, VALUE c, VALUE d, VALUE e, VALUE f, VALUE g, VALUE h, VALUE i) {
    return rb_yield_values(9, i, h, g, f, e, d, c, b, a);
}

static VALUE count_size(VALUE self, VALUE arguments, VALUE enumerator) { return RARRAY_AREF(arguments, 0); }

static VALUE count_to(VALUE self, VALUE limit) {
    RETURN_SIZED_ENUMERATOR(self, 1, &limit, count_size);
    for (long n = 1; n <= NUM2LONG(limit); n++) rb_yield(LONG2NUM(n));
    return Qnil;
}

static VALUE test_item(RB_BLOCK_CALL_FUNC_ARGLIST(item, unused)) {
    if (RTEST(rb_yield(item))) rb_iter_break_value(item);
    return Qnil;
}

static VALUE find_in(VALUE self, VALUE collection) { return rb_block_call(collection, rb_intern("each"), 0, NULL, test_item, Qnil); }

static VALUE note(VALUE log) { return rb_ary_push(log, rb_errinfo()); }
static VALUE ensuring(VALUE self, VALUE log) { return rb_ensure(rb_yield, Qnil, note, log); }
static VALUE recover(VALUE prefix, VALUE error) { return rb_assoc_new(prefix, error); }
static VALUE rescuing(VALUE self) { return rb_rescue2(rb_yield, Qnil, recover, Qtrue, rb_eKeyError, rb_eIOError, (VALUE)0); }

static VALUE protecting(VALUE self, VALUE log) {
    int state;
    VALUE result = rb_protect(rb_yield, Qnil, &state);
    rb_ary_push(log, INT2FIX(state));
    if (state) rb_jump_tag(state);
    return result;
}

static VALUE greet(int argc, VALUE *argv, VALUE self) { return rb_str_plus(rb_call_super(argc, argv), rb_str_new_lit("!")); }
static VALUE refuse(VALUE self, VALUE klass) { rb_raise(klass, "%d %+" PRIsVALUE, 42, self); }
static VALUE fail_with_errno(VALUE self) { rb_syserr_fail(EACCES, "the door"); }

void Init_calls(void) {
    rb_define_global_function("scan", scan, -1);
    rb_define_global_function("overwrite", overwrite, -1);
    rb_define_global_function("nine", nine, 9);
    rb_define_global_function("count_to", count_to, 1);
    rb_define_global_function("find_in", find_in, 1);
    rb_define_global_function("ensuring", ensuring, 1);
    rb_define_global_function("rescuing", rescuing, 0);
    rb_define_global_function("protecting", protecting, 1);
    rb_define_global_function("refuse", refuse, 1);
    rb_define_global_function("fail_with_errno", fail_with_errno, 0);
    rb_define_method(rb_define_module("Loud"), "greet", greet, -1);
}
