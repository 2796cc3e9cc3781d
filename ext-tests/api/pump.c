/* Events from a library's own thread, which Ruby does not know: a Ruby thread waits for each without the lock. */
#include <pthread.h>
#include <ruby.h>
#include <ruby/thread.h>

struct pump {
    pthread_t producer;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    long count, event, total;
    bool is_cancelled, is_closed;
};

static void wait_for_change(struct pump *pump) { pthread_cond_wait(&pump->changed, &pump->lock); }

#define CHANGE(pump, ...) \
    do { \
        pthread_mutex_lock(&(pump)->lock); \
        __VA_ARGS__; \
        pthread_cond_broadcast(&(pump)->changed); \
        pthread_mutex_unlock(&(pump)->lock); \
    } while (0)

static void *produce(void *data) {
    struct pump *pump = data;
    for (long event = 1; event <= pump->count; event++) {
        CHANGE(pump, while (pump->event && !pump->is_closed) wait_for_change(pump); pump->event = event);
    }
    return NULL;
}

static void *take(void *data) {
    struct pump *pump = data;
    long event;
    CHANGE(pump, while (!pump->event && !pump->is_cancelled) wait_for_change(pump);
           event = pump->event; pump->event = 0; pump->is_cancelled = false);
    return (void *)event;
}

static void cancel(void *data) {
    struct pump *pump = data;
    CHANGE(pump, pump->is_cancelled = true);
}

static VALUE dispatch(VALUE data) {
    struct pump *pump = (struct pump *)data;
    for (;;) {
        long event = (long)rb_thread_call_without_gvl(take, pump, cancel, pump);
        if (event) pump->total += NUM2LONG(rb_yield(LONG2NUM(event)));
    }
    return Qnil;
}

static VALUE close_pump(VALUE data) {
    struct pump *pump = (struct pump *)data;
    CHANGE(pump, pump->is_closed = true);
    pthread_join(pump->producer, NULL);
    return rb_gv_set("$total", LONG2NUM(pump->total));
}

/* Yields `count` events, then waits until something interrupts it. */
static VALUE pump_events(VALUE self, VALUE count) {
    struct pump pump = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER, .count = NUM2LONG(count)};
    pthread_create(&pump.producer, NULL, produce, &pump);
    return rb_ensure(dispatch, (VALUE)&pump, close_pump, (VALUE)&pump);
}

static VALUE yield_step(VALUE step) { return rb_yield(step); }

static void *report_progress(void *step) {
    int state;
    rb_protect(yield_step, LONG2NUM((long)step), &state);
    return (void *)(long)state;
}

static void *work(void *steps) {
    void *state = NULL;
    for (long step = 0; step < (long)steps && !state; step++) state = rb_thread_call_with_gvl(report_progress, (void *)step);
    return state;
}

/* A long job without the lock, which calls back and stops cleanly when the block raises or breaks. */
static VALUE with_progress(VALUE self, VALUE steps) {
    long state = (long)rb_thread_call_without_gvl(work, (void *)NUM2LONG(steps), NULL, NULL);
    if (state) rb_jump_tag(state);
    return ID2SYM(rb_intern("finished"));
}

void Init_pump(void) {
    rb_define_global_function("pump_events", pump_events, 1);
    rb_define_global_function("with_progress", with_progress, 1);
}
