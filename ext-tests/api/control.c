#include "fixtures/check.h"

static VALUE call(VALUE proc) { return rb_proc_call(proc, rb_ary_new()); }
static VALUE handle(VALUE data, VALUE error) { return LIST(data, error, rb_errinfo(), EVAL($!)); }
static VALUE raise_anew(VALUE data, VALUE error) { rb_raise(rb_eIOError, "anew"); }

static VALUE rescue_listed(VALUE proc, ...) {
    va_list classes;
    va_start(classes, proc);
    VALUE result = rb_vrescue2(call, proc, handle, Qnil, classes);
    va_end(classes);
    return result;
}

static VALUE cause_of_anew(VALUE proc) { return rb_rescue(call, proc, raise_anew, Qnil); }
static VALUE cause(VALUE data, VALUE error) { return rb_funcall(error, NAME(cause), 0); }

GROUP(rescuing) {
    VALUE fine = EVAL(-> { :fine }), failing = EVAL(-> { raise KeyError, "lost" });
    CHECK(rb_rescue(call, fine, handle, Qnil), rb_rescue(call, failing, handle, SYM(data)), rb_rescue(call, failing, NULL, Qnil), rb_errinfo());
    CHECK(rb_rescue(call, EVAL(-> { raise NotImplementedError, "passes" }), handle, Qnil));
    CHECK(rb_rescue2(call, failing, handle, Qnil, rb_eIOError, rb_eIndexError, (VALUE)0), rb_rescue2(call, failing, handle, Qnil, rb_eIOError, (VALUE)0));
    CHECK(rb_rescue2(call, failing, handle, Qnil, INT(1), (VALUE)0));
    CHECK(rescue_listed(failing, rb_eTypeError, rb_mKernel, (VALUE)0));
    CHECK(rb_rescue(cause_of_anew, failing, cause, Qnil));
}

static VALUE protect(VALUE self) {
    int state;
    VALUE result = rb_protect(rb_yield, Qnil, &state);
    SHOW(state);
    if (state) rb_jump_tag(state);
    return result;
}

static VALUE show_errinfo(VALUE unused) {
    SHOW(rb_obj_is_kind_of(EVAL($!), rb_eException));
    return Qnil;
}

static VALUE ensure(VALUE self) { return rb_ensure(rb_yield, Qnil, show_errinfo, Qnil); }

GROUP(leaving_through_c) {
    VALUE failing = EVAL(-> { raise KeyError, "lost" });
    int state = -1;
    rb_define_global_function("protect", protect, 0);
    rb_define_global_function("ensuring", ensure, 0);
    CHECK(EVAL(protect { 1 }), EVAL(protect { break 2 }), EVAL(-> { protect { return 3 } }.call));
    CHECK(EVAL(catch(:tag) { protect { throw :tag, 4 } }), EVAL(protect { raise "boom" }));
    CHECK(EVAL(Thread.new { protect { Thread.current.kill } }.value));
    CHECK(EVAL(ensuring { 1 }), EVAL(ensuring { break 2 }), EVAL(ensuring { raise "boom" }));
    CHECK(EVAL(catch(:tag) { ensuring { protect { ensuring { throw :tag, 5 } } } }));
    CHECK(rb_ensure(call, failing, call, EVAL(-> { raise IOError, "second" })));
    CHECK(rb_protect(call, failing, &state), state, rb_errinfo(), (rb_set_errinfo(Qnil), rb_errinfo()));
    CHECK(rb_protect(call, failing, NULL), EVAL($!), (rb_set_errinfo(Qnil), EVAL($!)));
    TRY(rb_set_errinfo(INT(1)));
    CHECK(rb_eval_string_protect("1 + 1", &state), state, rb_eval_string_protect("raise", &state), state, (rb_set_errinfo(Qnil), 0));
}

static VALUE throw_tag(RB_BLOCK_CALL_FUNC_ARGLIST(tag, value)) { rb_throw_obj(tag, value); }
static VALUE throw_done(RB_BLOCK_CALL_FUNC_ARGLIST(tag, value)) { rb_throw("done", value); }
static VALUE give_tag(RB_BLOCK_CALL_FUNC_ARGLIST(tag, value)) { return tag; }

GROUP(catching) {
    CHECK(rb_catch("done", throw_done, INT(1)), rb_catch("done", give_tag, Qnil), rb_catch(NULL, give_tag, Qnil), rb_catch("other", throw_done, Qnil));
    CHECK(rb_catch_obj(STR("tag"), throw_tag, INT(2)), rb_catch_obj(SYM(done), throw_done, INT(3)));
    TRY(rb_throw_obj(STR("tag"), Qnil));
}

static VALUE exit_with(VALUE status) { rb_exit(FIX2INT(status)); }
static VALUE status_of(VALUE data, VALUE error) { return rb_funcall(error, NAME(status), 0); }
static void farewell(VALUE word) { rb_p(word); }

GROUP(exiting) {
    CHECK(rb_rescue2(exit_with, INT(3), status_of, Qnil, rb_eSystemExit, (VALUE)0));
    TRY(rb_f_exit(ARGS(Qfalse)));
    TRY(rb_f_exit(ARGS(STR("1"))));
    TRY(rb_f_abort(ARGS(INT(1))));
    TRY(rb_set_end_proc(farewell, STR("last")); rb_set_end_proc(farewell, STR("first")));
    CHECK(ruby_stack_check());
}

enum guard { PLAIN, PAIRED, OUTER, PAIRED_OUTER };
static VALUE guarded(VALUE item, VALUE guard);

static VALUE copy(VALUE list, VALUE guard, int is_recursive) {
    return is_recursive ? SYM(again) : LIST(guarded(rb_ary_entry(list, 0), guard));
}

/* Copies the first item of each of some nested Arrays. */
static VALUE guarded(VALUE item, VALUE guard) {
    if (!RB_TYPE_P(item, T_ARRAY)) return item;
    switch (guard) {
    case PLAIN: return rb_exec_recursive(copy, item, guard);
    case PAIRED: return rb_exec_recursive_paired(copy, item, Qtrue, guard);
    case OUTER: return rb_exec_recursive_outer(copy, item, guard);
    default: return rb_exec_recursive_paired_outer(copy, item, Qtrue, guard);
    }
}

GROUP(recursion) {
    VALUE nested = EVAL([[1]]), cycle = EVAL([[]].tap { it[0] << it });
    CHECK(guarded(nested, PLAIN), guarded(nested, PAIRED), guarded(nested, OUTER), guarded(nested, PAIRED_OUTER));
    CHECK(guarded(cycle, PLAIN), guarded(cycle, PAIRED), guarded(cycle, OUTER), guarded(cycle, PAIRED_OUTER));
}

void Init_control(void) { define_checks(); }
