/* What profilers use: frames and their descriptions, internal events, and hooks on the global lock. */
#include <ruby.h>
#include <ruby/debug.h>
#include <ruby/thread.h>

#define MAX_FRAMES 64

static VALUE describe(const VALUE *frames, const int *lines, int count) {
    VALUE rows = rb_ary_new();
    for (int i = 0; i < count; i++) {
        VALUE frame = frames[i];
        rb_ary_push(rows, rb_ary_new_from_args(11, rb_profile_frame_full_label(frame), INT2FIX(lines[i]),
                                               rb_profile_frame_label(frame), rb_profile_frame_base_label(frame),
                                               rb_profile_frame_first_lineno(frame), rb_profile_frame_classpath(frame),
                                               rb_profile_frame_singleton_method_p(frame), rb_profile_frame_method_name(frame),
                                               rb_profile_frame_qualified_method_name(frame), rb_profile_frame_path(frame),
                                               rb_profile_frame_absolute_path(frame)));
    }
    return rows;
}

static VALUE frames(VALUE self, VALUE start, VALUE limit) {
    VALUE found[MAX_FRAMES];
    int lines[MAX_FRAMES];
    int count = rb_profile_frames(NUM2INT(start), NUM2INT(limit), found, lines);
    if (rb_profile_frames(NUM2INT(start), NUM2INT(limit), found, NULL) != count) rb_raise(rb_eRuntimeError, "counts differ");
    return describe(found, lines, count);
}

static VALUE thread_frames(VALUE self, VALUE thread) {
    VALUE found[MAX_FRAMES];
    int lines[MAX_FRAMES];
    return describe(found, lines, rb_profile_thread_frames(thread, 0, MAX_FRAMES, found, lines));
}

/* Allocations and frees of instances of one class. A handler may not allocate, so it writes here. */
static struct {
    VALUE klass;
    int count, freed;
    struct { VALUE object, line, method, frame; } seen[16];
} watch;

static void on_object(VALUE point, void *data) {
    rb_trace_arg_t *event = rb_tracearg_from_tracepoint(point);
    VALUE object = rb_tracearg_object(event);
    if (!RB_TYPE_P(object, T_OBJECT) || RBASIC_CLASS(object) != watch.klass) return;
    if (rb_tracearg_event_flag(event) == RUBY_INTERNAL_EVENT_FREEOBJ) {
        watch.freed++;
    } else if (watch.count < 16) {
        watch.seen[watch.count].object = object;
        watch.seen[watch.count].line = rb_tracearg_lineno(event);
        watch.seen[watch.count].method = rb_tracearg_method_id(event);
        rb_profile_frames(0, 1, &watch.seen[watch.count++].frame, NULL);
    }
}

static void yield_watching(rb_event_flag_t events, void (*handler)(VALUE, void *)) {
    VALUE point = rb_tracepoint_new(Qnil, events, handler, NULL);
    rb_tracepoint_enable(point);
    rb_yield(Qnil);
    rb_tracepoint_disable(point);
}

static VALUE allocations(VALUE self, VALUE klass) {
    watch.klass = klass;
    watch.count = 0;
    yield_watching(RUBY_INTERNAL_EVENT_NEWOBJ, on_object);
    VALUE rows = rb_ary_new();
    for (int i = 0; i < watch.count; i++)
        rb_ary_push(rows, rb_ary_new_from_args(4, watch.seen[i].object, watch.seen[i].line, watch.seen[i].method,
                                               rb_profile_frame_full_label(watch.seen[i].frame)));
    return rows;
}

static VALUE frees(VALUE self, VALUE klass) {
    watch.klass = klass;
    watch.freed = 0;
    yield_watching(RUBY_INTERNAL_EVENT_FREEOBJ, on_object);
    return INT2FIX(watch.freed);
}

static char phases[4096];
static size_t phase_count;
static VALUE state_key, state_while_marked;

static void on_phase(VALUE point, void *data) {
    rb_event_flag_t event = rb_tracearg_event_flag(rb_tracearg_from_tracepoint(point));
    if (event == RUBY_INTERNAL_EVENT_GC_END_MARK && rb_during_gc()) state_while_marked = rb_gc_latest_gc_info(state_key);
    if (phase_count < sizeof phases) phases[phase_count++] = "SME()"[__builtin_ctz(event / RUBY_INTERNAL_EVENT_GC_START)];
}

static VALUE collections(VALUE self) {
    rb_gc_latest_gc_info(state_key = ID2SYM(rb_intern("state")));
    yield_watching(RUBY_INTERNAL_EVENT_OBJSPACE_MASK & ~(RUBY_INTERNAL_EVENT_NEWOBJ | RUBY_INTERNAL_EVENT_FREEOBJ), on_phase);
    return rb_assoc_new(rb_str_new(phases, phase_count), state_while_marked);
}

static int switch_count;
static void on_switch(VALUE point, void *data) { switch_count++; }
static VALUE switches(VALUE self) {
    yield_watching(RUBY_INTERNAL_EVENT_SWITCH, on_switch);
    return INT2FIX(switch_count);
}

static VALUE mix_events(VALUE self) {
    yield_watching(RUBY_INTERNAL_EVENT_NEWOBJ | RUBY_EVENT_LINE, on_object);
    return Qnil;
}

static void on_raw_call(VALUE names, rb_trace_arg_t *event) { rb_ary_push(names, rb_tracearg_method_id(event)); }
static void on_call(rb_event_flag_t event, VALUE names, VALUE self, ID name, VALUE klass) {
    rb_ary_push(names, rb_assoc_new(UINT2NUM(event), self));
}

static VALUE hooked_calls(VALUE self) {
    VALUE everywhere = rb_ary_new(), here = rb_ary_new(), thread = rb_thread_current();
    rb_event_hook_func_t raw = (rb_event_hook_func_t)(void (*)(void))on_raw_call;
    rb_add_event_hook2(raw, RUBY_EVENT_CALL, everywhere, RUBY_EVENT_HOOK_FLAG_SAFE | RUBY_EVENT_HOOK_FLAG_RAW_ARG);
    rb_thread_add_event_hook2(thread, on_call, RUBY_EVENT_CALL | RUBY_EVENT_RETURN, here, RUBY_EVENT_HOOK_FLAG_SAFE);
    rb_yield(Qnil);
    int removed = rb_remove_event_hook(raw) + rb_thread_remove_event_hook(thread, on_call);
    return rb_ary_new_from_args(3, everywhere, here, INT2FIX(removed));
}

/* Each thread that starts gets a log in its slot. */
static rb_internal_thread_specific_key_t log_key;
static char logs[4][256];
static int log_count;

static void on_lock(rb_event_flag_t event, const rb_internal_thread_event_data_t *about, void *letters) {
    if (event == RUBY_INTERNAL_THREAD_EVENT_STARTED && log_count < 4)
        rb_internal_thread_specific_set(about->thread, log_key, logs[log_count++]);
    char *log = rb_internal_thread_specific_get(about->thread, log_key);
    if (log && strlen(log) < 255) log[strlen(log)] = ((const char *)letters)[__builtin_ctz(event)];
}

static VALUE lock_events(VALUE self) {
    log_key = rb_internal_thread_specific_key_create();
    rb_internal_thread_event_hook_t *hook = rb_internal_thread_add_event_hook(on_lock, RUBY_INTERNAL_THREAD_EVENT_MASK, "BWRSE");
    rb_yield(Qnil);
    VALUE removed = rb_internal_thread_remove_event_hook(hook) ? Qtrue : Qfalse;
    return rb_assoc_new(rb_str_new_cstr(logs[0]), removed);
}

void Init_profile(void) {
    for (int i = 0; i < 16; i++) rb_global_variable(&watch.seen[i].object), rb_global_variable(&watch.seen[i].frame);
    rb_define_global_function("frames", frames, 2);
    rb_define_global_function("thread_frames", thread_frames, 1);
    rb_define_global_function("allocations", allocations, 1);
    rb_define_global_function("frees", frees, 1);
    rb_define_global_function("collections", collections, 0);
    rb_define_global_function("switches", switches, 0);
    rb_define_global_function("mix_events", mix_events, 0);
    rb_define_global_function("hooked_calls", hooked_calls, 0);
    rb_define_global_function("lock_events", lock_events, 0);
}
