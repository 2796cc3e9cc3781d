#include "fixtures/check.h"
#include <ruby/debug.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static void record(VALUE point, void *events) {
    rb_trace_arg_t *event = rb_tracearg_from_tracepoint(point);
    VALUE details = LIST(rb_tracearg_event(event), rb_tracearg_method_id(event), rb_tracearg_callee_id(event), rb_tracearg_defined_class(event));
    switch (rb_tracearg_event_flag(event)) {
    case RUBY_EVENT_CALL:
        rb_ary_push(details, LIST(rb_tracearg_path(event), rb_tracearg_lineno(event), rb_tracearg_self(event), rb_tracearg_parameters(event)));
        rb_ary_push(details, rb_funcall(rb_tracearg_binding(event), NAME(local_variable_get), 1, SYM(value)));
        break;
    case RUBY_EVENT_RETURN: rb_ary_push(details, rb_tracearg_return_value(event)); break;
    case RUBY_EVENT_RAISE: rb_ary_push(details, rb_tracearg_raised_exception(event)); break;
    default: details = LIST(rb_tracearg_eval_script(event), rb_obj_class(rb_tracearg_instruction_sequence(event)));
    }
    rb_ary_push((VALUE)events, details);
}

static VALUE traced(rb_event_flag_t flags, const char *method) {
    VALUE events = rb_ary_new(), subject = EVAL(Subject), point = rb_tracepoint_new(Qnil, flags, record, (void *)events);
    rb_tracepoint_enable(point);
    rb_funcall(subject, rb_intern(method), 1, INT(1));
    rb_ary_push(events, rb_tracepoint_enabled_p(point));
    rb_tracepoint_disable(point);
    return rb_ary_push(events, rb_tracepoint_enabled_p(point));
}

static void log_call(rb_event_flag_t flag, VALUE log, VALUE self, ID name, VALUE klass) { rb_ary_push(log, LIST(INT(flag), self)); }

GROUP(events) {
    VALUE subject = EVAL(Subject), log = rb_ary_new(), thread = rb_thread_current();
    CHECK(traced(RUBY_EVENT_CALL | RUBY_EVENT_RETURN, "twice"));
    CHECK(traced(RUBY_EVENT_RAISE, "rescuing"));
    CHECK(traced(RUBY_EVENT_SCRIPT_COMPILED, "evaluating"));
    CHECK(rb_tracepoint_enable(INT(1)));
    AFTER(rb_thread_add_event_hook(thread, log_call, RUBY_EVENT_CALL, log); rb_funcall(subject, NAME(twice), 1, INT(1)); int removed = rb_thread_remove_event_hook(thread, log_call), removed, log);
    AFTER(rb_thread_add_event_hook(thread, log_call, RUBY_EVENT_CLASS, log), rb_thread_remove_event_hook_with_data(thread, log_call, Qnil), rb_thread_remove_event_hook_with_data(thread, log_call, log));
    AFTER(rb_add_event_hook(log_call, RUBY_EVENT_CLASS, log), rb_remove_event_hook_with_data(log_call, Qnil), rb_remove_event_hook_with_data(log_call, log));
}

/* The two frames of Subject.inspecting: its own, and that of the C method which it calls. */
static VALUE describe_frames(const rb_debug_inspector_t *inspector, void *unused) {
    VALUE frames = rb_ary_new(), locations = rb_debug_inspector_backtrace_locations(inspector);
    for (long i = 0; i < 2; i++) {
        VALUE binding = rb_debug_inspector_frame_binding_get(inspector, i);
        VALUE depth = INT(NUM2LONG(rb_debug_inspector_current_depth()) - NUM2LONG(rb_debug_inspector_frame_depth(inspector, i)));
        rb_ary_push(frames, LIST(rb_funcall(rb_ary_entry(locations, i), NAME(label), 0), rb_debug_inspector_frame_self_get(inspector, i),
                                 rb_debug_inspector_frame_class_get(inspector, i), rb_obj_class(rb_debug_inspector_frame_iseq_get(inspector, i)),
                                 NIL_P(binding) ? binding : rb_funcall(binding, NAME(local_variables), 0), depth));
    }
    return frames;
}

static VALUE past_the_end(const rb_debug_inspector_t *inspector, void *unused) { return rb_debug_inspector_frame_self_get(inspector, 999); }
static VALUE frames(VALUE self) { return rb_debug_inspector_open(describe_frames, NULL); }

GROUP(inspecting) {
    rb_define_global_function("frames", frames, 0);
    CHECK(EVAL(Subject.inspecting(1)));
    CHECK(rb_debug_inspector_open(past_the_end, NULL));
}

static void count(void *runs) { ++*(int *)runs; }

GROUP(postponing) {
    static int runs;
    CHECK(rb_postponed_job_register(0, count, &runs), (rb_thread_check_ints(), runs));
    AFTER(rb_postponed_job_register_one(0, count, &runs); rb_postponed_job_register_one(0, count, &runs); rb_thread_check_ints(), runs);
}

GROUP(outside_an_event) {
    CHECK(rb_tracearg_from_tracepoint(EVAL(TracePoint.new(:line) {})) != NULL);
}

void Init_tracing(void) { define_checks(); }
