#include <ruby.h>
#include <ruby/thread.h>

static void *wait_for_events(void *answer) { return answer; }

static VALUE wait_unlocked(RB_BLOCK_CALL_FUNC_ARGLIST(item, data)) {
    return rb_thread_call_without_gvl2(wait_for_events, (void *)Qtrue, NULL, NULL) ? Qtrue : Qfalse;
}

static VALUE has_waited(VALUE self) {
    VALUE mask = rb_hash_new();
    rb_hash_aset(mask, rb_eSignal, ID2SYM(rb_intern("never")));
    return rb_block_call(rb_cThread, rb_intern("handle_interrupt"), 1, &mask, wait_unlocked, Qnil);
}

void Init_event_loop(void) {
    VALUE loop = rb_define_module("EventLoop");
    rb_define_const(loop, "VERSION", INT2FIX(1));
    rb_define_module_function(loop, "waited?", has_waited, 0);
    rb_eval_string("EventLoop::EVALUATED = 1");
}
