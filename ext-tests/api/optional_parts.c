/* What an extension may leave out or mark as absent. */
#include <ruby.h>
#include <ruby/debug.h>
#include <ruby/encoding.h>
#include <ruby/io.h>
#include <ruby/memory_view.h>

static bool lend(VALUE string, rb_memory_view_t *view, int flags) {
    return rb_memory_view_init_as_byte_array(view, string, RSTRING_PTR(string), RSTRING_LEN(string), true);
}

static bool is_lendable(VALUE string) { return true; }
static const rb_memory_view_entry_t without_release = {lend, NULL, is_lendable};

static VALUE register_views(VALUE self, VALUE owner) {
    return rb_memory_view_register(owner, &without_release) ? Qtrue : Qfalse;
}

static VALUE first_item(VALUE self, VALUE string, VALUE format) {
    rb_memory_view_t view;
    ssize_t index = 0;
    rb_memory_view_get(string, &view, RUBY_MEMORY_VIEW_SIMPLE);
    view.format = StringValueCStr(format);
    VALUE item = rb_memory_view_get_item(&view, &index);
    return rb_assoc_new(item, rb_memory_view_release(&view) ? Qtrue : Qfalse);
}

static void count_run(void *runs) { ++*(int *)runs; }

static VALUE jobs_run_by_sleeping(VALUE self) {
    static int runs;
    rb_postponed_job_trigger(rb_postponed_job_preregister(0, count_run, &runs));
    rb_thread_sleep(0);
    return INT2FIX(runs);
}

static VALUE from_utf16(VALUE self, VALUE text) {
    return rb_str_conv_enc(text, rb_enc_find("UTF-16LE"), rb_utf8_encoding());
}

static VALUE wait_writable(VALUE self, VALUE io) { return rb_io_wait(io, INT2FIX(RUBY_IO_WRITABLE), Qnil); }

void Init_optional_parts(void) {
    rb_define_global_function("register_views", register_views, 1);
    rb_define_global_function("first_item", first_item, 2);
    rb_define_global_function("jobs_run_by_sleeping", jobs_run_by_sleeping, 0);
    rb_define_global_function("from_utf16", from_utf16, 1);
    rb_define_global_function("wait_writable", wait_writable, 1);
    rb_define_method(rb_cString, "absent", rb_f_notimplement, -1);
}
