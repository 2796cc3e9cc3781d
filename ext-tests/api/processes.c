#include "fixtures/check.h"
#include <errno.h>
#include <ruby/util.h>
#include <signal.h>
#include <sys/wait.h>

#define EXIT_STATUS(status) rb_funcall(status, NAME(exitstatus), 0)

static rb_pid_t child(void) { return rb_spawn(ARGS(STR("sh"), STR("-c"), STR("exit 3"))); }

static VALUE exec_in_child(VALUE self) { return rb_f_exec(ARGS(STR("exit 4"))); }

GROUP(children) {
    rb_pid_t pid;
    int code;
    rb_define_global_function("exec_in_child", exec_in_child, 0);
    AFTER(pid = child(), rb_waitpid(pid, &code, 0) == pid, WEXITSTATUS(code), EXIT_STATUS(rb_last_status_get()), ERRNO_OF(rb_waitpid(pid, &code, 0)));
    AFTER(rb_last_status_set(5 << 8, 99), rb_last_status_get(), EXIT_STATUS(rb_process_status_wait(child(), 0)), rb_last_status_get());
    AFTER(rb_syswait(child()), EXIT_STATUS(rb_last_status_get()));
    CHECK(EXIT_STATUS(rb_funcall(rb_detach_process(child()), NAME(value), 0)));
    CHECK(ERRNO_OF(rb_spawn(ARGS(STR("/none such"), STR("argument")))));
    CHECK(EVAL(Process.wait2(fork { exec_in_child })[1].exitstatus), rb_f_exec(ARGS(STR("/none"), STR("argument"))));
    CHECK(rb_obj_class(rb_proc_times(Qnil)));
}

/* The first line that the call writes to standard error, from "[BUG]" on, and the signal that ends the process. */
#define IN_CHILD(call) (fork_with_log() ? last_words() : (call, _exit(0), Qnil))

static rb_pid_t fork_with_log(void) {
    VALUE pid = EVAL(fork.tap { STDERR.reopen(LOG, "w") && Process.setrlimit(:CORE, 0) unless it });
    return NIL_P(pid) ? 0 : NUM2PIDT(pid);
}

static VALUE last_words(void) { return EVAL([Process.wait2[1].termsig, File.open(LOG, &:gets).split("[BUG] ").last]); }

GROUP(last_words_of_a_process) {
    CHECK(IN_CHILD(rb_bug("state %d", 7)));
    CHECK(IN_CHILD(rb_bug_errno("close", EBADF)));
    CHECK(IN_CHILD(rb_assert_failure("a.c", 3, "parse", "at < end")));
    CHECK(IN_CHILD(rb_backtrace()));
}

GROUP(signals_and_environment) {
    CHECK(ruby_signal_name(SIGINT), ruby_signal_name(0), ruby_signal_name(999));
    CHECK(rb_f_kill(ARGS(INT(0), EVAL($$))), rb_f_kill(ARGS(STR("NONE"), EVAL($$))));
    AFTER(ruby_setenv("CHECKED", "yes"), EVAL(ENV["CHECKED"]), (ruby_unsetenv("CHECKED"), getenv("CHECKED")));
    AFTER(ruby_setenv("CHECKED", "yes"); ruby_setenv("CHECKED", NULL), getenv("CHECKED"));
    TRY(ruby_setenv("A=B", "C"));
    AFTER(EVAL($saved = ENV.to_h), rb_funcall(rb_env_clear(), NAME(size), 0), EVAL(ENV.replace($saved).empty?));
}

void Init_processes(void) { define_checks(); }
