#include "fixtures/check.h"
#include <ruby/thread.h>
#include <ruby/thread_native.h>

#define VALUE_OF(thread) rb_funcall(thread, NAME(value), 0)

static VALUE stop(void *unused) { return rb_thread_stop(); }
static VALUE sleep_forever(void *unused) { return rb_thread_sleep_forever(), SYM(woken); }
static VALUE sleep_deadly(void *unused) { return rb_thread_sleep_deadly(), SYM(woken); }

static VALUE asleep(VALUE (*body)(void *)) {
    VALUE thread = rb_thread_create(body, NULL);
    while (!RTEST(rb_funcall(thread, NAME(stop?), 0))) rb_thread_schedule();
    return thread;
}

GROUP(threads) {
    VALUE thread = rb_thread_current();
    struct timeval brief = {0, 2000};
    CHECK(thread == EVAL(Thread.current), rb_thread_main() == thread, rb_thread_alone(), rb_thread_interrupted(thread), rb_thread_lock_native_thread());
    CHECK(rb_thread_stop());
    CHECK(VALUE_OF(rb_thread_wakeup(asleep(stop))), VALUE_OF(rb_thread_run(asleep(sleep_forever))), VALUE_OF(rb_thread_wakeup_alive(asleep(sleep_deadly))));
    AFTER(thread = asleep(sleep_forever), rb_thread_alone(), VALUE_OF(rb_thread_kill(thread)), rb_thread_wakeup_alive(thread), rb_thread_wakeup(thread));
    AFTER(EVAL($start = Time.now); rb_thread_wait_for(brief); rb_thread_sleep(0), EVAL(Time.now - $start >= 0.002));
    CHECK(rb_thread_local_aset(thread, NAME(key), INT(1)), rb_thread_local_aref(thread, NAME(key)), EVAL(Thread.current[:key]), rb_thread_local_aref(thread, NAME(none)));
    CHECK(rb_thread_kill(INT(1)));
    CHECK(rb_thread_interrupted(Qnil));
}

static VALUE exit_status_after_fork(void) {
    rb_pid_t pid = fork();
    if (pid == 0) {
        rb_thread_atfork();
        _exit(NUM2INT(EVAL(Thread.list.size + Thread.new { 10 }.value)));
    }
    return rb_funcall(rb_process_status_wait(pid, 0), NAME(exitstatus), 0);
}

GROUP(forking) {
    VALUE other;
    AFTER(other = asleep(stop), exit_status_after_fork(), VALUE_OF(rb_thread_kill(other)));
}

static VALUE fail(VALUE unused) { rb_raise(rb_eIOError, "inside"); }
static VALUE fail_locked(VALUE mutex) { return rb_mutex_synchronize(mutex, fail, Qnil); }

GROUP(mutexes) {
    VALUE mutex = rb_mutex_new();
    CHECK(rb_mutex_locked_p(mutex), rb_mutex_trylock(mutex), rb_mutex_trylock(mutex), rb_mutex_locked_p(mutex), rb_mutex_lock(mutex));
    CHECK(rb_mutex_sleep(rb_mutex_lock(mutex), EVAL(0.001)), rb_mutex_unlock(mutex), rb_mutex_unlock(mutex));
    CHECK(rb_mutex_synchronize(mutex, rb_mutex_locked_p, mutex), rb_rescue(fail_locked, mutex, NULL, Qnil), rb_mutex_locked_p(mutex));
    CHECK(rb_mutex_lock(INT(1)));
}

static VALUE stored(RB_BLOCK_CALL_FUNC_ARGLIST(first, data)) { return EVAL(Fiber[:key]); }
static VALUE yield_keywords(RB_BLOCK_CALL_FUNC_ARGLIST(first, data)) { return rb_fiber_yield_kw(ARGS(data), RB_PASS_KEYWORDS); }

GROUP(fibers) {
    VALUE fiber = EVAL(Fiber.new { |*given, **keywords| [given, keywords] }), keywords = EVAL({a: 1});
    CHECK(rb_fiber_current() == EVAL(Fiber.current), rb_obj_is_fiber(fiber), rb_obj_is_fiber(Qnil), rb_fiber_alive_p(fiber));
    CHECK(rb_fiber_resume(fiber, ARGS(keywords)), rb_fiber_alive_p(fiber), rb_fiber_resume(fiber, 0, NULL));
    CHECK(rb_fiber_resume_kw(fiber, ARGS(keywords), RB_PASS_KEYWORDS));
    CHECK(rb_fiber_transfer(fiber, ARGS(keywords)));
    CHECK(rb_fiber_transfer_kw(fiber, ARGS(keywords), RB_PASS_KEYWORDS));
    AFTER(fiber = rb_fiber_new(yield_keywords, keywords), rb_fiber_resume(fiber, 0, NULL), rb_fiber_raise(fiber, ARGS(rb_eIOError, STR("thrown in"))));
    CHECK(rb_fiber_yield(0, NULL));
    AFTER(EVAL(Fiber[:key] = :inherited), rb_fiber_resume(rb_fiber_new_storage(stored, Qnil, EVAL({key: :own})), 0, NULL), rb_fiber_resume(rb_fiber_new_storage(stored, Qnil, Qundef), 0, NULL), rb_fiber_resume(rb_fiber_new_storage(stored, Qnil, Qnil), 0, NULL));
    CHECK(rb_fiber_resume(INT(1), 0, NULL));
}

static void *report(void *unused) { return (void *)INT2FIX(ruby_native_thread_p() * 10 + ruby_thread_has_gvl_p()); }

static VALUE report_from_foreign_thread(void) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, report, NULL);
    pthread_join(thread, &result);
    return (VALUE)result;
}

GROUP(without_the_lock) {
    CHECK((VALUE)report(NULL), (VALUE)rb_nogvl(report, NULL, NULL, NULL, 0), (VALUE)rb_thread_call_without_gvl2(report, NULL, NULL, NULL), report_from_foreign_thread());
}

static struct {
    rb_nativethread_lock_t lock;
    rb_nativethread_cond_t changed;
    int turn;
} shared;

static void *answer_turn(void *unused) {
    rb_native_mutex_lock(&shared.lock);
    while (shared.turn != 1) rb_native_cond_wait(&shared.changed, &shared.lock);
    shared.turn = 2;
    rb_native_cond_signal(&shared.changed);
    rb_native_mutex_unlock(&shared.lock);
    return NULL;
}

static int take_turns(void) {
    pthread_t thread;
    rb_native_mutex_initialize(&shared.lock);
    rb_native_cond_initialize(&shared.changed);
    pthread_create(&thread, NULL, answer_turn, NULL);
    rb_native_mutex_lock(&shared.lock);
    shared.turn = 1;
    rb_native_cond_broadcast(&shared.changed);
    while (shared.turn != 2) rb_native_cond_timedwait(&shared.changed, &shared.lock, 5);
    rb_native_mutex_unlock(&shared.lock);
    pthread_join(thread, NULL);
    rb_native_cond_destroy(&shared.changed);
    rb_native_mutex_destroy(&shared.lock);
    return shared.turn;
}

GROUP(native_locks) {
    rb_nativethread_lock_t lock;
    CHECK(take_turns(), pthread_equal(rb_nativethread_self(), pthread_self()) != 0);
    AFTER(rb_nativethread_lock_initialize(&lock); rb_nativethread_lock_lock(&lock), rb_native_mutex_trylock(&lock), (rb_nativethread_lock_unlock(&lock), rb_native_mutex_trylock(&lock)));
    TRY(rb_nativethread_lock_initialize(&lock); rb_nativethread_lock_destroy(&lock));
}

void Init_concurrency(void) { define_checks(); }
