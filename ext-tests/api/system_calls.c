/* Names of files, globs, descriptors, child processes and signals. */
#include <fcntl.h>
#include <signal.h>
#include <ruby.h>
#include <ruby/encoding.h>
#include <ruby/io.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static VALUE name_parts(VALUE self, VALUE path) {
    const char *start = RSTRING_PTR(path);
    long stem, length = RSTRING_LEN(path), suffix_length = length;
    const char *name = ruby_enc_find_basename(start, &stem, &length, rb_enc_get(path));
    const char *suffix = ruby_enc_find_extname(start, &suffix_length, rb_enc_get(path));
    return rb_sprintf("%td %ld %ld, %td %ld", name - start, stem, length, suffix ? suffix - start : -1, suffix_length);
}

static VALUE status_of(VALUE self, VALUE path) {
    struct stat status;
    return rb_stat_new(stat(RSTRING_PTR(path), &status) ? NULL : &status);
}

static int add_path(const char *path, VALUE paths, void *encoding) {
    rb_ary_push(paths, rb_str_new_cstr(path));
    return strcmp(path, "stop") ? 0 : 7;
}

static VALUE globbed(VALUE self, VALUE pattern, VALUE flags) {
    VALUE plain = rb_ary_new(), braced = rb_ary_new();
    int first = ruby_glob(RSTRING_PTR(pattern), NUM2INT(flags), add_path, plain);
    int second = ruby_brace_glob(RSTRING_PTR(pattern), NUM2INT(flags), add_path, braced);
    return rb_ary_new_from_args(4, INT2NUM(first), plain, INT2NUM(second), braced);
}

static VALUE readable(VALUE self, VALUE first, VALUE second) {
    int fds[] = {rb_io_descriptor(first), rb_io_descriptor(second)};
    struct timeval at_once = {0, 0};
    fd_set plain;
    rb_fdset_t set;
    FD_ZERO(&plain);
    FD_SET(fds[0], &plain);
    FD_SET(fds[1], &plain);
    rb_fd_init(&set);
    rb_fd_copy(&set, &plain, 100);
    int limit = rb_fd_max(&set), count = rb_fd_select(limit, &set, NULL, NULL, &at_once);
    VALUE result = rb_sprintf("%d %d %d %d", limit, count, !!rb_fd_isset(fds[0], &set), !!rb_fd_isset(fds[1], &set));
    rb_fd_term(&set);
    return result;
}

static VALUE close_before_exec(VALUE self, VALUE lowest, VALUE kept) {
    rb_close_before_exec(NUM2INT(lowest), 0, kept);
    return Qnil;
}

static VALUE finalize(VALUE self, VALUE io) {
    int result = rb_io_fptr_finalize(RFILE(io)->fptr);
    RFILE(io)->fptr = NULL;
    rb_thread_fd_close(99);
    return rb_assoc_new(INT2NUM(result), INT2NUM(rb_io_fptr_finalize(NULL)));
}

static VALUE try_spawn(VALUE self, VALUE values) {
    char step[16] = "";
    pid_t pid = rb_spawn_err(RARRAY_LENINT(values), RARRAY_CONST_PTR(values), step, sizeof step);
    return pid < 0 ? rb_sprintf("%s [%s]", strerror(errno), step) : PIDT2NUM(pid);
}

static VALUE shell(VALUE self, VALUE command) {
    pid_t pid = fork();
    if (pid) return PIDT2NUM(pid);
    rb_thread_atfork_before_exec();
    _exit(rb_proc_exec(RSTRING_PTR(command)) == -1 && errno == ENOENT ? 9 : 1);
}

static VALUE die_by(VALUE self, VALUE signal) {
    ruby_default_signal(NUM2INT(signal));
    return Qnil;
}

static VALUE finalize_signals(VALUE self) {
    ruby_sig_finalize();
    return Qnil;
}

static VALUE fail_assertion(VALUE self) {
    rb_assert_failure_detail("here.c", 12, "there", "a == b", "a is %d", 34);
    return Qnil;
}

static VALUE set_title(VALUE self, VALUE number) {
    setproctitle("worker %d", NUM2INT(number));
    return Qnil;
}

static VALUE provided(VALUE self, VALUE feature) {
    const char *loading = NULL;
    int answer = rb_feature_provided(RSTRING_PTR(feature), &loading);
    return rb_assoc_new(answer ? Qtrue : Qfalse, loading ? rb_str_new_cstr(strrchr(loading, '/')) : Qnil);
}

static VALUE stack_words(VALUE self) {
    VALUE *lowest, here;
    size_t words = ruby_stack_length(&lowest);
    return lowest <= &here && &here < lowest + words ? SIZET2NUM(words) : Qnil;
}

static VALUE wiped(VALUE self, VALUE text) {
    rb_str_modify(text);
    explicit_bzero(RSTRING_PTR(text), (size_t)RSTRING_LEN(text) - 1);
    return text;
}

void Init_system_calls(void) {
    rb_define_global_function("name_parts", name_parts, 1);
    rb_define_global_function("status_of", status_of, 1);
    rb_define_global_function("globbed", globbed, 2);
    rb_define_global_function("readable", readable, 2);
    rb_define_global_function("close_before_exec", close_before_exec, 2);
    rb_define_global_function("finalize", finalize, 1);
    rb_define_global_function("try_spawn", try_spawn, 1);
    rb_define_global_function("shell", shell, 1);
    rb_define_global_function("die_by", die_by, 1);
    rb_define_global_function("finalize_signals", finalize_signals, 0);
    rb_define_global_function("fail_assertion", fail_assertion, 0);
    rb_define_global_function("set_title", set_title, 1);
    rb_define_global_function("provided", provided, 1);
    rb_define_global_function("stack_words", stack_words, 0);
    rb_define_global_function("wiped", wiped, 1);
}
