#include "fixtures/check.h"
#include <ruby/version.h>

static VALUE stored = Qnil;
static VALUE get_name(ID name, VALUE *unused) { return ID2SYM(name); }
static void set_listed(VALUE value, ID name, VALUE *variable) { *variable = LIST(ID2SYM(name), value); }

GROUP(defining) {
    AFTER(rb_define_readonly_variable("$fixed", &stored); stored = INT(1), EVAL($fixed), EVAL($fixed = 2));
    AFTER(rb_define_hooked_variable("hooked", &stored, NULL, set_listed); EVAL($hooked = 2), EVAL($hooked), stored);
    AFTER(rb_define_virtual_variable("$virtual", get_name, NULL), EVAL($virtual), EVAL(defined?($virtual)), EVAL($virtual = 2));
    AFTER(rb_define_hooked_variable("$plain", &stored, rb_gvar_var_getter, rb_gvar_var_setter); EVAL($plain = 3), EVAL($plain), stored);
    AFTER(rb_define_hooked_variable("$guarded", &stored, NULL, rb_gvar_readonly_setter), EVAL($guarded), EVAL($guarded = 4));
    AFTER(rb_define_hooked_variable("$text", &stored, NULL, rb_str_setter); EVAL($text = "a"), stored, EVAL($text = 1));
    AFTER(rb_alias_variable(NAME($other), NAME($plain)), EVAL($other = 5), stored);
}

GROUP(using) {
    CHECK(rb_gv_set("made", INT(1)), rb_gv_get("$made"), rb_gv_get("never_made"), rb_gv_get("/"), rb_gv_set("$:", Qnil));
    CHECK(rb_ary_includes(rb_f_global_variables(), SYM($made)), rb_ary_includes(rb_f_global_variables(), SYM($never_made)));
    CHECK(rb_f_trace_var(ARGS(SYM($made), EVAL(proc { Checks.note "traced #{it}" }))), rb_gv_set("made", INT(2)), RARRAY_LEN(rb_f_untrace_var(ARGS(SYM($made)))), rb_gv_set("made", INT(3)));
    CHECK(rb_f_untrace_var(ARGS(SYM($nor_this))));
    CHECK(*rb_ruby_verbose_ptr(), (*rb_ruby_verbose_ptr() = Qnil, EVAL($VERBOSE)), (EVAL($VERBOSE = false), *rb_ruby_verbose_ptr()), *rb_ruby_debug_ptr());
    CHECK(rb_get_argv() == EVAL(ARGV), rb_stdin == EVAL($stdin), rb_stderr == EVAL($stderr));
    CHECK(rb_rs, rb_default_rs, rb_output_rs, rb_fs, rb_output_fs);
    AFTER(EVAL($, = "-"), rb_output_fs, (EVAL($, = nil), rb_output_fs));
    CHECK(ruby_engine, ruby_platform, ruby_patchlevel, ruby_api_version[0], ruby_api_version[1], rb_equal(rb_str_new_cstr(ruby_version), EVAL(RUBY_VERSION)));
    AFTER(ruby_script("renamed"), EVAL($0));
    AFTER(ruby_set_script_name(STR("again")), EVAL($0));
    AFTER(ruby_set_argv(2, ((char *[]){"a", "é"})), EVAL(ARGV));
    AFTER(ruby_incpush("/one:/two"), EVAL($:.last(2)));
    CHECK(ruby_free_at_exit_p());
}

GROUP(classes) {
    CHECK(LIST(rb_cArray, rb_cBasicObject, rb_cBinding, rb_cClass, rb_cComplex, rb_cDir, rb_cEncoding, rb_cEnumerator, rb_cFalseClass));
    CHECK(LIST(rb_cFile, rb_cFloat, rb_cHash, rb_cIO, rb_cInteger, rb_cMatch, rb_cMethod, rb_cModule, rb_cNilClass, rb_cNumeric, rb_cObject));
    CHECK(LIST(rb_cProc, rb_cRandom, rb_cRange, rb_cRational, rb_cRefinement, rb_cRegexp, rb_cSet, rb_cStat, rb_cString, rb_cStruct));
    CHECK(LIST(rb_cSymbol, rb_cThread, rb_cTime, rb_cTrueClass, rb_cUnboundMethod));
    CHECK(LIST(rb_mComparable, rb_mEnumerable, rb_mErrno, rb_mFileTest, rb_mGC, rb_mKernel, rb_mMath, rb_mProcess, rb_mWaitReadable, rb_mWaitWritable));
    CHECK(LIST(rb_eArgError, rb_eEOFError, rb_eEncCompatError, rb_eEncodingError, rb_eException, rb_eFatal, rb_eFloatDomainError, rb_eFrozenError));
    CHECK(LIST(rb_eIOError, rb_eIndexError, rb_eInterrupt, rb_eKeyError, rb_eLoadError, rb_eLocalJumpError, rb_eMathDomainError, rb_eNameError));
    CHECK(LIST(rb_eNoMatchingPatternError, rb_eNoMatchingPatternKeyError, rb_eNoMemError, rb_eNoMethodError, rb_eNotImpError, rb_eRangeError));
    CHECK(LIST(rb_eRegexpError, rb_eRuntimeError, rb_eScriptError, rb_eSecurityError, rb_eSignal, rb_eStandardError, rb_eStopIteration));
    CHECK(LIST(rb_eSyntaxError, rb_eSysStackError, rb_eSystemCallError, rb_eSystemExit, rb_eThreadError, rb_eTypeError, rb_eZeroDivError));
}

static VALUE own_name(ID name, VALUE *data) { return ID2SYM(name); }

GROUP(names_and_switches) {
    AFTER((rb_define_virtual_variable("$asked", own_name, NULL), EVAL(alias $also_asked $asked)), EVAL([$asked, $also_asked]));
    AFTER(ruby_debug = INT(1), EVAL($DEBUG), EVAL($DEBUG = false), ruby_debug);
    AFTER(ruby_verbose = Qtrue, rb_gv_get("$never_set"), ruby_verbose = Qfalse);
}

void Init_globals(void) { define_checks(); }
