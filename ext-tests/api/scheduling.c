#include "fixtures/check.h"
#include <ruby/fiber/scheduler.h>
#include <ruby/io.h>

GROUP(setting) {
    struct timeval timeout = {1, 500000};
    CHECK(rb_fiber_scheduler_get(), rb_fiber_scheduler_current(), rb_fiber_scheduler_make_timeout(&timeout), rb_fiber_scheduler_make_timeout(NULL));
    CHECK(rb_fiber_scheduler_set(EVAL(Recorder.new)), rb_fiber_scheduler_get(), rb_fiber_scheduler_current(), rb_fiber_scheduler_set(Qnil));
    CHECK(rb_fiber_scheduler_set(INT(1)));
}

GROUP(hooks) {
    VALUE hooks = EVAL(Recorder.new), none = EVAL(Object.new), io = rb_stdin, buffer = SYM(buffer);
    char bytes[] = "abcd";
    CHECK(rb_fiber_scheduler_kernel_sleep(hooks, INT(1)), rb_fiber_scheduler_kernel_sleepv(hooks, 0, NULL), rb_fiber_scheduler_yield(hooks), rb_fiber_scheduler_yield(EVAL(answering(kernel_sleep: :slept))));
    CHECK(rb_fiber_scheduler_block(hooks, SYM(blocker), Qnil), rb_fiber_scheduler_unblock(hooks, SYM(blocker), rb_fiber_current()) != Qnil);
    CHECK(rb_fiber_scheduler_close(hooks), rb_fiber_scheduler_close(EVAL(answering(close: :closed))), rb_fiber_scheduler_close(none));
    CHECK(rb_fiber_scheduler_process_wait(hooks, 7, 1), rb_fiber_scheduler_address_resolve(hooks, STR("name")), rb_fiber_scheduler_process_wait(none, 7, 1));
    CHECK(rb_fiber_scheduler_fiber_interrupt(hooks, SYM(fiber), rb_eIOError), rb_fiber_scheduler_fiber_interrupt(none, SYM(fiber), rb_eIOError));
    CHECK(rb_fiber_scheduler_fiber(hooks, ARGS(EVAL({a: 1})), RB_PASS_KEYWORDS));
    CHECK(rb_fiber_scheduler_io_wait(hooks, io, INT(5), INT(2)), rb_fiber_scheduler_io_wait_readable(hooks, io), rb_fiber_scheduler_io_wait_writable(hooks, io));
    CHECK(rb_fiber_scheduler_io_select(hooks, LIST(io), Qnil, Qnil, INT(1)), rb_fiber_scheduler_io_selectv(hooks, ARGS(Qnil)), rb_fiber_scheduler_io_close(hooks, io), rb_fiber_scheduler_io_close(none, io));
    CHECK(rb_fiber_scheduler_io_read(hooks, io, buffer, 1, 2), rb_fiber_scheduler_io_write(hooks, io, buffer, 1, 2), rb_fiber_scheduler_io_read(none, io, buffer, 1, 2));
    CHECK(rb_fiber_scheduler_io_pread(hooks, io, 9, buffer, 1, 2), rb_fiber_scheduler_io_pwrite(hooks, io, 9, buffer, 1, 2));
    CHECK(rb_fiber_scheduler_io_write_memory(hooks, io, bytes, 3, 1), rb_fiber_scheduler_io_pread_memory(hooks, io, 9, bytes, 3, 1), rb_fiber_scheduler_io_pwrite_memory(hooks, io, 9, bytes, 3, 1));
}

static VALUE wait_on_output(RB_BLOCK_CALL_FUNC_ARGLIST(first, data)) {
    struct timeval timeout = {1, 500000};
    rb_wait_for_single_fd(1, RB_WAITFD_OUT, &timeout);
    rb_thread_fd_writable(1);
    errno = EAGAIN;
    return INT(rb_io_wait_readable(1));
}

GROUP(bare_descriptors) {
    CHECK(rb_fiber_scheduler_set(EVAL(Watcher.new)) != Qnil, rb_fiber_resume(rb_block_call(EVAL(Fiber), NAME(new), 0, NULL, wait_on_output, Qnil), 0, NULL), rb_fiber_scheduler_set(Qnil));
}

void Init_scheduling(void) { define_checks(); }
