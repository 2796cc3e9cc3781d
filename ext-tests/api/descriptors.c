#include "fixtures/check.h"
#include <errno.h>
#include <fcntl.h>
#include <ruby/io.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* Whether the descriptor was to close on exec. */
static int closed_now(int fd) {
    int flags = fcntl(fd, F_GETFD);
    close(fd);
    return flags;
}

GROUP(opening) {
    int ends[2];
    CHECK(closed_now(rb_cloexec_open("/dev/null", O_RDONLY, 0)), ERRNO_OF(rb_cloexec_open("none such", O_RDONLY, 0)));
    CHECK(closed_now(rb_cloexec_dup(1)), rb_cloexec_fcntl_dupfd(1, 200), rb_cloexec_dup2(1, 200), closed_now(200), rb_cloexec_dup(-1));
    CHECK(rb_cloexec_pipe(ends), fcntl(ends[0], F_GETFL) & O_NONBLOCK, closed_now(ends[0]), closed_now(ends[1]));
    CHECK(rb_pipe(ends), closed_now(ends[0]), closed_now(ends[1]));
    AFTER(rb_fd_fix_cloexec(ends[0] = dup(1)); rb_update_max_fd(ends[0]), rb_reserved_fd_p(ends[0]), closed_now(ends[0]));
}

GROUP(waiting) {
    int reader = NUM2INT(EVAL(($pipe = IO.pipe)[0].fileno)), writer = NUM2INT(EVAL($pipe[1].fileno));
    struct timeval brief = {0, 1000};
    rb_fdset_t set, copy;
    CHECK(rb_wait_for_single_fd(reader, RB_WAITFD_IN, &brief), rb_wait_for_single_fd(writer, RB_WAITFD_OUT, NULL), rb_thread_fd_writable(writer));
    AFTER(EVAL(Thread.new { $pipe[1] << 1 }), rb_thread_wait_fd(reader), (rb_errno_set(EAGAIN), rb_io_wait_readable(reader)), (rb_errno_set(EPIPE), rb_io_wait_readable(reader)));
    CHECK((rb_errno_set(EAGAIN), rb_io_wait_writable(writer)), rb_io_wait_writable(-1));
    AFTER(rb_fd_init(&set); rb_fd_set(3000, &set), rb_fd_isset(3000, &set), rb_fd_isset(9000, &set), rb_fd_max(&set), (rb_fd_clr(3000, &set), rb_fd_isset(3000, &set)), (rb_fd_term(&set), rb_fd_max(&set)));
    AFTER(rb_fd_init(&set); rb_fd_init(&copy); rb_fd_set(5, &set); rb_fd_dup(&copy, &set); rb_fd_zero(&set), rb_fd_isset(5, &set), rb_fd_isset(5, &copy));
    AFTER(rb_fd_init(&set); rb_fd_set(reader, &set), rb_thread_fd_select(reader + 1, &set, NULL, NULL, &brief), rb_fd_isset(reader, &set));
    AFTER(rb_fd_init(&set); rb_fd_set(writer, &set), rb_thread_fd_select(writer + 1, NULL, &set, NULL, NULL), rb_fd_isset(writer, &set));
}

GROUP(absent_descriptors) {
    struct timeval no_time = {0, 0};
    rb_fdset_t low, high;
    CHECK(ERRNO_OF(rb_wait_for_single_fd(999, RB_WAITFD_IN, &no_time)) == EBADF);
    AFTER((rb_fd_init(&low), rb_fd_clr(9, &low)), rb_fd_max(&low));
    AFTER((rb_fd_init(&low), rb_fd_init(&high), rb_fd_set(3, &low), rb_fd_set(20, &high), rb_fd_dup(&high, &low)), rb_fd_max(&high));
}

void Init_descriptors(void) { define_checks(); }
