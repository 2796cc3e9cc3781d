/* What a scheduler's IO hooks return: a size, or an errno negated. */
#ifndef RUBY_FIBER_SCHEDULER_H
#define RUBY_FIBER_SCHEDULER_H 1

#include "ruby/io.h"

#define RUBY_FIBER_SCHEDULER_VERSION 3

struct rb_fiber_scheduler_blocking_operation_state {
    void *result;
    int saved_errno;
};

static inline VALUE rb_fiber_scheduler_io_result(ssize_t result, int error) {
    return result == -1 ? RB_INT2NUM(-error) : RB_LONG2NUM(result);
}

static inline ssize_t rb_fiber_scheduler_io_result_apply(VALUE result) {
    ssize_t size = RB_NUM2LONG(result);
    if (size < 0) errno = (int)-size;
    return size < 0 ? -1 : size;
}

#endif
