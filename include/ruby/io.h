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

#define FMODE_READABLE RUBY_IO_MODE_READABLE
#define FMODE_WRITABLE RUBY_IO_MODE_WRITABLE
#define FMODE_READWRITE RUBY_IO_MODE_READABLE_WRITABLE
#define FMODE_BINMODE RUBY_IO_MODE_BINARY
#define FMODE_SYNC RUBY_IO_MODE_SYNCHRONISED
#define FMODE_TTY RUBY_IO_MODE_TTY
#define FMODE_DUPLEX RUBY_IO_MODE_DUPLEX
#define FMODE_APPEND RUBY_IO_MODE_APPEND
#define FMODE_CREATE RUBY_IO_MODE_CREATE
#define FMODE_EXCL RUBY_IO_MODE_EXCLUSIVE
#define FMODE_TRUNC RUBY_IO_MODE_TRUNCATE
#define FMODE_TEXTMODE RUBY_IO_MODE_TEXT
#define FMODE_EXTERNAL RUBY_IO_MODE_EXTERNAL
#define FMODE_SETENC_BY_BOM RUBY_IO_MODE_TEXT_SET_ENCODING_FROM_BOM
typedef enum rb_io_mode rb_io_mode_t;

#define RUBY_USE_STATX 0
#define rb_statx_new rb_stat_new
typedef struct stat rb_io_stat_data;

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
