/* Releasing the lock, taking it back, and sharing descriptors with Ruby's IO. */
#include <ruby.h>
#include <ruby/io.h>
#include <ruby/thread.h>

struct reading {
    int fd;
    char byte;
};

static void *read_byte(void *data) {
    struct reading *reading = data;
    return (void *)read(reading->fd, &reading->byte, 1);
}

static VALUE blocking_read(VALUE self, VALUE io) {
    struct reading reading = {rb_io_descriptor(io), 0};
    if ((long)rb_thread_call_without_gvl(read_byte, &reading, RUBY_UBF_IO, NULL) < 0) rb_sys_fail("read");
    return rb_str_new(&reading.byte, 1);
}

static void *yield_locked(void *had_lock) { return (void *)rb_yield(had_lock ? Qtrue : Qfalse); }
static void *call_back(void *unused) { return rb_thread_call_with_gvl(yield_locked, (void *)(long)ruby_thread_has_gvl_p()); }
static VALUE round_trip(VALUE self) { return (VALUE)rb_thread_call_without_gvl(call_back, NULL, NULL, NULL); }

static VALUE double_it(void *number) { return LONG2NUM(2 * (long)number); }
static VALUE in_thread(VALUE self, VALUE number) { return rb_thread_create(double_it, (void *)NUM2LONG(number)); }

static VALUE count_up(RB_BLOCK_CALL_FUNC_ARGLIST(first, unused)) {
    for (VALUE total = first;;) total = rb_funcall(total, '+', 1, rb_fiber_yield(1, &total));
    return Qnil;
}

static VALUE accumulator(VALUE self) { return rb_fiber_new(count_up, Qnil); }

static VALUE describe(VALUE self, VALUE io) {
    rb_io_t *stream;
    GetOpenFile(io, stream);
    rb_io_check_readable(stream);
    VALUE ready = rb_io_wait(io, INT2FIX(RUBY_IO_READABLE), INT2FIX(0));
    return rb_ary_new_from_args(2, rb_io_read_pending(stream) ? Qtrue : Qfalse, ready);
}

static VALUE current_stdout(VALUE self) { return rb_stdout; }

void Init_threads(void) {
    rb_define_global_function("blocking_read", blocking_read, 1);
    rb_define_global_function("round_trip", round_trip, 0);
    rb_define_global_function("in_thread", in_thread, 1);
    rb_define_global_function("accumulator", accumulator, 0);
    rb_define_global_function("describe", describe, 1);
    rb_define_global_function("current_stdout", current_stdout, 0);
}
