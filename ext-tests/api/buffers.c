#include "fixtures/check.h"
#include <ruby/io.h>
#include <ruby/io/buffer.h>

static VALUE contents(VALUE buffer) {
    const void *start;
    size_t size;
    rb_io_buffer_get_bytes_for_reading(buffer, &start, &size);
    return rb_utf8_str_new(start, size);
}

GROUP(memory) {
    static char own[] = "abcd";
    VALUE buffer = rb_io_buffer_new(NULL, 4, RB_IO_BUFFER_INTERNAL), lent = rb_io_buffer_new(own, 4, RB_IO_BUFFER_EXTERNAL | RB_IO_BUFFER_READONLY);
    void *start;
    size_t size;
    CHECK(rb_cIOBuffer, rb_eIOTimeoutError, RUBY_IO_BUFFER_PAGE_SIZE == NUM2SIZET(EVAL(IO::Buffer::PAGE_SIZE)), RUBY_IO_BUFFER_DEFAULT_SIZE == NUM2SIZET(EVAL(IO::Buffer::DEFAULT_SIZE)));
    CHECK(contents(buffer), contents(lent), contents(rb_io_buffer_new(NULL, 0, 0)), contents(INT(1)));
    CHECK(rb_io_buffer_new(NULL, 4, 0));
    CHECK((int)rb_io_buffer_get_bytes(lent, &start, &size), start == own, (long)size, (int)rb_io_buffer_get_bytes(rb_io_buffer_free(buffer), &start, &size), (long)size);
    TRY(rb_io_buffer_get_bytes_for_writing(lent, &start, &size));
    AFTER(rb_io_buffer_clear(buffer, 'x', 1, 2); rb_io_buffer_resize(buffer, 5), rb_str_subseq(contents(buffer), 0, 4), RSTRING_LEN(contents(buffer)));
    TRY(rb_io_buffer_clear(buffer, 'x', 3, 2));
    TRY(rb_io_buffer_resize(lent, 5));
    CHECK(contents(rb_io_buffer_transfer(lent)), contents(lent));
    CHECK(rb_io_buffer_lock(buffer) == buffer, rb_io_buffer_lock(buffer));
    CHECK(rb_io_buffer_free(rb_io_buffer_lock(buffer)));
    CHECK(rb_io_buffer_try_unlock(rb_io_buffer_lock(buffer)), rb_io_buffer_try_unlock(buffer), rb_io_buffer_unlock(buffer));
    CHECK(contents(rb_io_buffer_free_locked(rb_io_buffer_lock(buffer))));
}

GROUP(files) {
    VALUE file = EVAL(File.open(File.join(ENV["SCRATCH"], "bytes"), "w+").tap { it.syswrite("0123456789"); it.rewind });
    VALUE buffer = rb_io_buffer_new(NULL, 4, RB_IO_BUFFER_INTERNAL);
    CHECK(rb_io_buffer_read(buffer, file, 2, 1), contents(buffer), rb_io_buffer_pread(buffer, file, 8, 2, 0), contents(buffer));
    CHECK(rb_io_buffer_write(buffer, file, 1, 3), rb_io_buffer_pwrite(buffer, file, 5, 2, 2), contents(rb_io_buffer_map(file, 10, 0, RB_IO_BUFFER_READONLY)));
    CHECK(rb_io_buffer_read(buffer, file, 5, 0));
}

void Init_buffers(void) { define_checks(); }
