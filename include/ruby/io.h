/* The state of an IO. */
#ifndef RUBY_IO_H
#define RUBY_IO_H 1

#include <poll.h>

#include "ruby/encoding.h"

#define RB_WAITFD_IN POLLIN
#define RB_WAITFD_PRI POLLPRI
#define RB_WAITFD_OUT POLLOUT
#define RUBY_IO_TIMEOUT_DEFAULT Qnil
#define RUBY_IO_WAIT_METHODS

typedef enum rb_io_event { RUBY_IO_READABLE = POLLIN, RUBY_IO_PRIORITY = POLLPRI, RUBY_IO_WRITABLE = POLLOUT } rb_io_event_t;

typedef enum rb_io_mode {
    FMODE_READABLE = 0x1,
    FMODE_WRITABLE = 0x2,
    FMODE_READWRITE = 0x3,
    FMODE_BINMODE = 0x4,
    FMODE_SYNC = 0x8,
    FMODE_TTY = 0x10,
    FMODE_DUPLEX = 0x20,
    FMODE_APPEND = 0x40,
    FMODE_CREATE = 0x80,
    FMODE_EXCL = 0x400,
    FMODE_TRUNC = 0x800,
    FMODE_TEXTMODE = 0x1000,
    FMODE_EXTERNAL = 0x10000,
    FMODE_SETENC_BY_BOM = 0x100000
} rb_io_mode_t;

typedef struct __attribute__((__packed__)) rb_io_internal_buffer {
    char *ptr;
    int off, len, capa;
} rb_io_buffer_t;

typedef struct rb_io_encoding {
    rb_encoding *enc, *enc2;
    int ecflags;
    VALUE ecopts;
} rb_io_enc_t;

struct rb_io {
    VALUE self;
    FILE *stdio_file;
    int fd;
    int mode;
    pid_t pid;
    int lineno;
    VALUE pathv;
    void (*finalize)(struct rb_io *io, int is_silent);
    rb_io_buffer_t wbuf, rbuf;
    VALUE tied_io_for_writing;
    struct rb_io_encoding encs;
    rb_econv_t *readconv;
    rb_io_buffer_t cbuf;
    rb_econv_t *writeconv;
    VALUE writeconv_asciicompat;
    int writeconv_initialized, writeconv_pre_ecflags;
    VALUE writeconv_pre_ecopts, write_lock, timeout;
};

#define RB_IO_POINTER(io, pointer) rb_io_check_closed((pointer) = RFILE(rb_io_taint_check(io))->fptr)
#define RB_IO_OPEN(io, pointer) ((pointer) = rb_io_make_open_file(io))
#define GetOpenFile RB_IO_POINTER
#define MakeOpenFile RB_IO_OPEN

#endif
