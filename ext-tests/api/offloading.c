/* Calls without the lock that a fiber scheduler runs elsewhere. */
#include <ruby.h>
#include <ruby/fiber/scheduler.h>
#include <ruby/thread.h>

static void *twice(void *number) {
    errno = ERANGE;
    return (void *)(2 * (uintptr_t)number);
}

static VALUE offload(VALUE self, VALUE number) {
    void *result = rb_nogvl(twice, (void *)NUM2SIZET(number), NULL, NULL, RB_NOGVL_OFFLOAD_SAFE);
    return rb_assoc_new(errno == ERANGE ? Qtrue : Qfalse, SIZET2NUM((size_t)result));
}

/* It stands in for another thread that cancels while the function runs. */
static rb_fiber_scheduler_blocking_operation_t *running;
static int cancelled, unblocked;

static void *cancel_itself(void *unused) {
    cancelled = rb_fiber_scheduler_blocking_operation_cancel(running);
    return NULL;
}

static void unblock(void *count) { ++*(int *)count; }

static VALUE wait_for_cancelled(VALUE self, VALUE scheduler) {
    struct rb_fiber_scheduler_blocking_operation_state state = {0};
    VALUE answer = rb_fiber_scheduler_blocking_operation_wait(scheduler, cancel_itself, NULL, unblock, &unblocked, 0, &state);
    if (answer == Qundef) return ID2SYM(rb_intern("undefined"));
    return rb_sprintf("%" PRIsVALUE " %d %d %d", answer, cancelled, unblocked, state.saved_errno == EINTR);
}

static VALUE execute(VALUE self, VALUE operation) {
    running = rb_fiber_scheduler_blocking_operation_extract(operation);
    return INT2NUM(rb_fiber_scheduler_blocking_operation_execute(running));
}

static VALUE cancel(VALUE self, VALUE operation) {
    return INT2NUM(rb_fiber_scheduler_blocking_operation_cancel(rb_fiber_scheduler_blocking_operation_extract(operation)));
}

static VALUE schedulers_of(VALUE self, VALUE thread) {
    return rb_assoc_new(rb_fiber_scheduler_current_for_thread(thread),
                        rb_fiber_scheduler_current_for_threadptr(RTYPEDDATA_GET_DATA(thread)));
}

void Init_offloading(void) {
    rb_define_global_function("offload", offload, 1);
    rb_define_global_function("wait_for_cancelled", wait_for_cancelled, 1);
    rb_define_global_function("execute", execute, 1);
    rb_define_global_function("cancel", cancel, 1);
    rb_define_global_function("schedulers_of", schedulers_of, 1);
}
