/* Memory that C lends to Ruby and to other extensions, and the hooks through which it watches Ruby. */
#include <ruby.h>
#include <ruby/debug.h>
#include <ruby/encoding.h>
#include <ruby/fiber/scheduler.h>
#include <ruby/io/buffer.h>
#include <ruby/memory_view.h>

static VALUE read_through(VALUE self, VALUE scheduler) {
    char room[8] = "........";
    VALUE result = rb_fiber_scheduler_io_read_memory(scheduler, Qnil, room, sizeof room, 2);
    return result == Qundef ? Qnil : rb_assoc_new(result, rb_str_new(room, sizeof room));
}

static VALUE stamp(VALUE self, VALUE buffer) {
    void *start;
    size_t size;
    rb_io_buffer_get_bytes_for_writing(buffer, &start, &size);
    memset(start, '*', size / 2);
    return buffer;
}

static bool lend_string(VALUE string, rb_memory_view_t *view, int flags) {
    return rb_memory_view_init_as_byte_array(view, string, RSTRING_PTR(string), RSTRING_LEN(string), true);
}

static bool take_back(VALUE string, rb_memory_view_t *view) { return true; }
static bool is_lendable(VALUE string) { return RSTRING_LEN(string) > 0; }
static const rb_memory_view_entry_t string_views = {lend_string, take_back, is_lendable};

static VALUE view_as(VALUE self, VALUE object, VALUE format) {
    rb_memory_view_t view;
    rb_memory_view_item_component_t *components;
    size_t count;
    const char *error;
    ssize_t size = rb_memory_view_parse_item_format(StringValueCStr(format), &components, &count, &error);
    if (size < 0) return rb_str_new_cstr(error);
    if (!rb_memory_view_get(object, &view, RUBY_MEMORY_VIEW_SIMPLE)) return Qnil;
    VALUE members = rb_memory_view_extract_item_members(view.data, components, count);
    rb_memory_view_release(&view);
    xfree(components);
    return rb_assoc_new(SSIZET2NUM(size), members);
}

static void note_event(rb_event_flag_t event, VALUE log, VALUE self, ID name, VALUE klass) {
    rb_frame_method_id_and_class(&name, &klass);
    rb_ary_push(log, rb_ary_new_from_args(3, UINT2NUM(event), ID2SYM(name), klass));
}

static VALUE watch(VALUE self) {
    VALUE log = rb_ary_new();
    rb_add_event_hook(note_event, RUBY_EVENT_CALL | RUBY_EVENT_RETURN, log);
    rb_yield(Qnil);
    return rb_ary_push(log, INT2FIX(rb_remove_event_hook(note_event)));
}

static void run_job(void *log) { rb_ary_push((VALUE)log, Qtrue); }

static VALUE postpone(VALUE self, VALUE log) {
    rb_postponed_job_trigger(rb_postponed_job_preregister(0, run_job, (void *)log));
    rb_thread_check_ints();
    return log;
}

static VALUE transcode(VALUE self, VALUE text) {
    rb_econv_t *converter = rb_econv_open("UTF-8", "ISO-8859-1", ECONV_UNDEF_HEX_CHARREF | ECONV_CRLF_NEWLINE_DECORATOR);
    VALUE converted = rb_econv_str_convert(converter, text, 0);
    rb_econv_close(converter);
    return converted;
}

static VALUE invent_encoding(VALUE self) { return rb_enc_associate_index(rb_str_new_lit("ab"), rb_define_dummy_encoding("X-Invented")); }

void Init_lending(void) {
    rb_memory_view_register(rb_cString, &string_views);
    rb_define_global_function("read_through", read_through, 1);
    rb_define_global_function("stamp", stamp, 1);
    rb_define_global_function("view_as", view_as, 2);
    rb_define_global_function("watch", watch, 0);
    rb_define_global_function("postpone", postpone, 1);
    rb_define_global_function("transcode", transcode, 1);
    rb_define_global_function("invent_encoding", invent_encoding, 0);
}
