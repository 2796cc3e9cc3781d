#include "fixtures/check.h"
#include <errno.h>

/* Asks the exception that the previous check raised. */
#define LAST(method) rb_funcall(EVAL(Checks.last_error), NAME(method), 0)

GROUP(making) {
    CHECK(rb_exc_new(rb_eIOError, "abc", 2), (rb_exc_new_cstr)(rb_eKeyError, "lost"), rb_exc_new_str(rb_eStopIteration, EVAL(answering(to_str: "é"))));
    CHECK(rb_exc_new_str(rb_eIOError, Qnil));
    CHECK(rb_make_exception(0, NULL), rb_make_exception(ARGS(STR("text"))), rb_make_exception(ARGS(rb_eIOError)), rb_make_exception(ARGS(rb_eIOError, STR("why"))));
    CHECK(rb_funcall(rb_make_exception(ARGS(rb_eIOError, Qnil, EVAL(["here:1"]))), NAME(backtrace), 0), rb_make_exception(ARGS(INT(1))));
    CHECK(rb_make_exception(ARGS(rb_eIOError, Qnil, Qnil, Qnil)));
    CHECK(rb_syserr_new(ENOENT, "file"), rb_syserr_new(EPIPE, NULL), rb_syserr_new_str(9999, STR("é")));
}

GROUP(raising) {
    TRY(rb_exc_raise(EVAL(IOError.new("made"))));
    TRY(rb_exc_raise(rb_eIOError));
    TRY(rb_exc_raise(INT(1)));
    TRY(rb_interrupt());
    TRY(rb_raise(rb_eArgError, "%d of %" PRIsVALUE, 3, STR("é")));
    CHECK(LAST(message), EVAL(Checks.last_error.backtrace_locations.first(1).map(&:label)));
    TRY(rb_raise(EVAL(Errno::EPIPE), "plain"));
    CHECK(LAST(message));
    TRY(rb_raise(rb_cString, "no exception"));
    TRY(rb_enc_raise(rb_enc_find("EUC-JP"), rb_eIOError, "%s", "coded"));
    CHECK(LAST(message));
    TRY(rb_loaderror("no %s", "library"));
    TRY(rb_loaderror_with_path(STR("a/b"), "no %s", "library"));
    CHECK(LAST(path), LAST(message));
    TRY(rb_name_error(NAME(thing), "no %s", "thing"));
    CHECK(LAST(name), LAST(message));
    TRY(rb_name_error_str(STR("thing"), "no %s", "thing"));
    CHECK(LAST(name));
    TRY(rb_frozen_error_raise(INT(1), "too %s", "cold"));
    CHECK(LAST(receiver));
    TRY(rb_invalid_str("1\n", "Number"));
    TRY(rb_eof_error());
}

static VALUE give_up(VALUE unused) { rb_fatal("gave %s", "up"); }
static VALUE give_up_with(VALUE error) { rb_exc_fatal(error); }
static VALUE rescue_all(VALUE error) { return rb_rescue2(give_up_with, error, NULL, Qnil, rb_eException, (VALUE)0); }

GROUP(fatal_errors) {
    int state;
    rb_define_global_function("give_up", give_up, 0);
    CHECK(EVAL(Thread.new { Thread.current.report_on_exception = false; begin; give_up; rescue Exception; ensure Checks.note "ensured"; end }.value));
    CHECK(rb_protect(give_up, Qnil, &state), state, rb_errinfo(), (rb_set_errinfo(Qnil), rb_errinfo()));
    CHECK(rb_protect(rescue_all, EVAL(IOError.new("made")), &state), state, rb_errinfo(), (rb_set_errinfo(Qnil), rb_errinfo()));
}

GROUP(system_errors) {
    VALUE path = STR("path");
    TRY(rb_errno_set(EACCES); rb_sys_fail_str(path));
    TRY(rb_errno_set(EINTR); rb_sys_fail(NULL));
    TRY(rb_syserr_fail_str(EEXIST, Qnil));
    TRY(rb_errno_set(EPERM); rb_mod_sys_fail(rb_mComparable, "call"));
    CHECK(rb_obj_is_kind_of(LAST(itself), rb_mComparable), EVAL(Checks.last_error.errno));
    TRY(rb_errno_set(EPERM); rb_mod_sys_fail_str(rb_mComparable, path));
    TRY(rb_mod_syserr_fail(rb_mComparable, EIO, NULL));
    TRY(rb_mod_syserr_fail(Qnil, EIO, NULL));
    TRY(rb_mod_syserr_fail_str(rb_mComparable, EIO, path));
    TRY(rb_errno_set(EAGAIN); rb_readwrite_sys_fail(RB_IO_WAIT_READABLE, "read"));
    TRY(rb_readwrite_syserr_fail(RB_IO_WAIT_WRITABLE, EINPROGRESS, "connect"));
    TRY(rb_readwrite_syserr_fail(RB_IO_WAIT_WRITABLE, EINTR, NULL));
    CHECK(rb_obj_is_kind_of(LAST(itself), rb_mWaitWritable));
    AFTER(rb_errno_set(EDOM), rb_errno());
    AFTER(*rb_errno_ptr() = ERANGE, rb_errno());
    CHECK(rb_funcall(rb_ary_entry(rb_make_backtrace(), 0), NAME(end_with?), 1, STR("in 'Checks.run_check'")));
}

static void warn_in_every_way(VALUE verbose) {
    rb_gv_set("$VERBOSE", verbose);
    rb_warn("plain %d", 1);
    rb_warning("verbose %" PRIsVALUE, STR("é"));
    rb_category_warn(RB_WARN_CATEGORY_EXPERIMENTAL, "new");
    rb_category_warning(RB_WARN_CATEGORY_EXPERIMENTAL, "new, verbose");
    rb_compile_warn("a.rb", 3, "placed");
    rb_compile_warning("a.rb", 0, "placed, verbose");
    rb_errno_set(ENOENT);
    rb_sys_warning("system %s", "call");
    rb_gv_set("$VERBOSE", Qfalse);
}

GROUP(warnings) {
    TRY(warn_in_every_way(Qnil));
    TRY(warn_in_every_way(Qfalse));
    TRY(warn_in_every_way(Qtrue));
    TRY(rb_category_warn(RB_WARN_CATEGORY_DEPRECATED, "off by default"));
    TRY(rb_category_compile_warn(RB_WARN_CATEGORY_EXPERIMENTAL, "a.rb", 1, "new"));
    TRY(rb_compile_warn(NULL, 0, "nowhere"));
    TRY(rb_warn("byte \xff"));
}

GROUP(replaced_when_raised) {
    VALUE disguised = EVAL(Class.new(StandardError) { def exception(*) = TypeError.new("other") });
    TRY(rb_raise(disguised, "own"));
    TRY(rb_exc_raise(rb_exc_new_cstr(disguised, "own")));
    TRY(rb_exc_raise(Qnil));
}

void Init_exceptions(void) { define_checks(); }
