#include "fixtures/check.h"
#include <errno.h>
#include <fcntl.h>
#include <ruby/io.h>

static rb_io_t *stream_of(VALUE io) { return RFILE(io)->fptr; }
#define WRITTEN EVAL($file.flush; File.read(PATH))

GROUP(checking) {
    VALUE input = EVAL(file("r")), output = EVAL(File.open(PATH, "a")), closed = EVAL(File.open(PATH) { it }), blank = rb_obj_alloc(rb_cIO);
    CHECK(rb_io_get_io(EVAL(answering(to_io: $stdin))), rb_io_check_io(input), rb_io_check_io(INT(1)), rb_io_get_io(INT(1)));
    CHECK(rb_io_get_write_io(input) == input, rb_io_set_write_io(input, output), rb_io_get_write_io(input) == output, rb_io_set_write_io(input, Qnil));
    TRY(rb_io_check_initialized(stream_of(closed)));
    TRY(rb_io_check_initialized(stream_of(blank)));
    TRY(rb_io_check_closed(stream_of(closed)));
    TRY(rb_io_check_writable(stream_of(input)));
    TRY(rb_io_check_char_readable(stream_of(output)));
    TRY(rb_io_check_byte_readable(stream_of(closed)));
    AFTER(rb_io_read_check(stream_of(input)), rb_io_read_pending(stream_of(input)), rb_io_getbyte(input), rb_io_read_pending(stream_of(input)));
    CHECK(rb_io_mode(input), rb_io_mode(output), rb_io_path(input), rb_io_path(rb_stdin), rb_io_mode(closed));
    CHECK(rb_io_descriptor(EVAL(answering(fileno: 7))), rb_io_descriptor(EVAL(answering(to_io: $stdin))), rb_io_descriptor(closed));
    CHECK(rb_io_timeout(input), rb_io_set_timeout(input, INT(2)), rb_io_timeout(input), rb_io_set_timeout(input, STR("2")));
    AFTER(rb_io_synchronized(stream_of(output)), rb_funcall(output, NAME(sync), 0));
    AFTER(rb_io_set_nonblock(stream_of(input)), (fcntl(rb_io_descriptor(input), F_GETFL) & O_NONBLOCK) != 0);
    CHECK(rb_io_closed_p(input), rb_io_close(input), rb_io_closed_p(input), rb_io_close(input), rb_io_closed_p(blank));
    CHECK(rb_io_make_open_file(blank) == stream_of(blank), rb_io_closed_p(blank));
    CHECK(rb_io_taint_check(rb_obj_freeze(input)));
}

GROUP(reading) {
    VALUE input = EVAL(file("r"));
    CHECK(rb_io_gets(input), rb_io_eof(input), rb_io_gets(input), rb_io_gets(input), rb_io_eof(input), rb_io_getbyte(input));
    CHECK(rb_io_ungetc(input, STR("é")), rb_io_ungetbyte(input, INT(0x141)), rb_io_gets(input), rb_io_ungetc(input, Qnil));
    CHECK(rb_io_gets(rb_io_binmode(input)), rb_funcall(input, NAME(binmode?), 0));
    CHECK(rb_io_gets(rb_io_ascii8bit_binmode(input)));
    CHECK(fgetc(rb_io_stdio_file(stream_of(input))), rb_io_stdio_file(stream_of(input)) == rb_io_stdio_file(stream_of(input)));
    CHECK(fgetc(rb_fdopen(dup(rb_io_descriptor(input)), "r")), rb_fdopen(-1, "r") == NULL);
    AFTER(EVAL(ARGV << PATH), rb_gets(), rb_lastline_get());
}

GROUP(writing) {
    VALUE output = EVAL($file = file("w")), sink = EVAL(Sink.new);
    CHECK(rb_io_write(output, INT(12)), rb_io_addstr(output, SYM(a)), rb_io_bufwrite(output, "bcd", 2), rb_io_flush(output), WRITTEN);
    CHECK(rb_io_puts(ARGS(EVAL([1, [2]]), Qnil), output), rb_io_print(ARGS(INT(3), INT(4)), output), rb_io_printf(ARGS(STR("%03d"), INT(5)), output), WRITTEN);
    CHECK(rb_io_write(sink, INT(1)), rb_io_puts(ARGS(STR("a")), sink), rb_io_printf(0, NULL, sink), rb_io_flush(sink));
    CHECK(rb_io_bufwrite(rb_stdin, "a", 1));
    TRY(rb_gv_set("$stderr", sink); rb_write_error("whole"); rb_write_error2("part", 2); EVAL($stderr = STDERR));
}

GROUP(waiting) {
    /* Were the writer collected, the reader would be ready. */
    VALUE pipe = EVAL($pipe = IO.pipe), reader = RARRAY_AREF(pipe, 0), writer = RARRAY_AREF(pipe, 1), readable = INT(RUBY_IO_READABLE), brief = EVAL(0.001);
    CHECK(rb_io_wait(reader, readable, brief), rb_io_write(writer, STR("a")), rb_io_wait(reader, readable, Qnil));
    CHECK(rb_io_maybe_wait(EINTR, reader, readable, Qnil), rb_io_maybe_wait(EAGAIN, reader, readable, brief), rb_io_maybe_wait(EBADF, reader, readable, Qnil));
    CHECK(rb_io_maybe_wait_writable(EAGAIN, writer, Qnil), rb_io_maybe_wait_readable(EPIPE, reader, Qnil), rb_io_maybe_wait_readable(EAGAIN, reader, brief));
    AFTER(rb_io_set_timeout(reader, brief), rb_io_wait(reader, readable, RUBY_IO_TIMEOUT_DEFAULT));
}

/* The flags, the mode, the permissions and the two encodings. */
static VALUE extracted(VALUE access, VALUE options) {
    VALUE permissions = Qnil;
    int flags;
    enum rb_io_mode mode;
    struct rb_io_encoding encodings;
    rb_io_extract_modeenc(&access, &permissions, options, &flags, &mode, &encodings);
    return LIST(access, INT(flags), INT(mode), permissions, rb_enc_from_encoding(encodings.enc), rb_enc_from_encoding(encodings.enc2), INT(encodings.ecflags));
}

GROUP(opening) {
    VALUE path = EVAL(file("r").path), made;
    rb_encoding *strings = NULL, *source = NULL;
    enum rb_io_mode mode = 0;
    CHECK((int)rb_io_modestr_fmode("r+b"), (int)rb_io_modestr_fmode("wx"), (int)rb_io_modestr_fmode("rt:bom|utf-8"), (int)rb_io_modestr_fmode("rw"));
    CHECK(rb_io_modestr_oflags("a+"), rb_io_modestr_oflags("wx"), (int)rb_io_oflags_fmode(O_RDWR | O_APPEND | O_CREAT), rb_io_modestr_oflags("rbt"));
    CHECK(extracted(Qnil, Qnil), extracted(STR("wb"), Qnil), extracted(INT(O_RDWR), EVAL({perm: 0600})), extracted(STR("r:euc-jp:utf-8"), Qnil));
    CHECK(extracted(Qnil, EVAL({mode: "w", newline: :crlf})), extracted(STR("r"), EVAL({mode: "w"})));
    CHECK(rb_io_extract_encoding_option(EVAL({encoding: "euc-jp:utf-8"}), &strings, &source, &mode), strings, source, rb_io_extract_encoding_option(Qnil, &strings, &source, &mode));
    CHECK(made = rb_io_fdopen(open(RSTRING_PTR(path), O_RDONLY), O_RDONLY, "label"), rb_io_gets(made), rb_io_close(made));
    CHECK(made = rb_io_open_descriptor(rb_cIO, open(RSTRING_PTR(path), O_RDONLY), FMODE_READABLE, STR("label"), INT(3), NULL), rb_io_timeout(made), rb_io_gets(made));
    CHECK(rb_io_gets(rb_file_open(RSTRING_PTR(path), "rb")), rb_io_gets(rb_file_open_str(path, "r:iso-8859-1")), rb_file_open("none such", "r"));
}

GROUP(last_line) {
    VALUE reader = EVAL(IO.pipe.then { |from, to| to.puts("a"); to.close; from });
    AFTER(rb_lastline_set(Qnil), rb_io_gets(reader), rb_lastline_get());
}

void Init_streams(void) { define_checks(); }
