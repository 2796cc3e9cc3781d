/* Samples the stack from a signal handler, as often as a timer allows. */
#include <ruby.h>
#include <ruby/debug.h>
#include <signal.h>
#include <time.h>

#define MAX_FRAMES 48
#define MAX_SAMPLES 512

static struct { int count, lines[MAX_FRAMES]; VALUE frames[MAX_FRAMES]; } samples[MAX_SAMPLES];
static volatile int taken;
static char is_busy;
static timer_t timer;
static rb_postponed_job_handle_t job;
static int job_runs;

static void count_job(void *unused) { job_runs++; }
static VALUE job_count(VALUE self) { return INT2FIX(job_runs); }

static void on_signal(int number) {
    if (!ruby_native_thread_p() || __atomic_test_and_set(&is_busy, __ATOMIC_SEQ_CST)) return;
    int at = taken % MAX_SAMPLES;
    samples[at].count = 0;
    samples[at].count = rb_profile_frames(0, MAX_FRAMES, samples[at].frames, samples[at].lines);
    taken++;
    rb_postponed_job_trigger(job);
    __atomic_clear(&is_busy, __ATOMIC_SEQ_CST);
}

/* A handler may write an entry while this reads it, so entries are only ever replaced by other frames. */
static void mark_samples(void *unused) {
    for (int at = 0; at < MAX_SAMPLES; at++)
        for (int i = 0; i < MAX_FRAMES; i++) rb_gc_mark(samples[at].frames[i]);
}

static VALUE set_interval(VALUE self, VALUE microseconds) {
    struct timespec every = {0, 1000 * NUM2LONG(microseconds)};
    timer_settime(timer, 0, &(struct itimerspec){every, every}, NULL);
    return Qnil;
}

static VALUE sample_count(VALUE self) { return INT2FIX(taken); }

/* The newest samples, as lists of label and line. The timer must be off. */
static VALUE take_samples(VALUE self) {
    VALUE stacks = rb_ary_new();
    for (int at = 0; at < taken && at < MAX_SAMPLES; at++) {
        VALUE stack = rb_ary_new();
        for (int i = 0; i < samples[at].count; i++)
            rb_ary_push(stack, rb_assoc_new(rb_profile_frame_full_label(samples[at].frames[i]), INT2FIX(samples[at].lines[i])));
        rb_ary_push(stacks, stack);
    }
    taken = 0;
    return stacks;
}

void Init_profile_storm(void) {
    static const rb_data_type_t keeper = {.wrap_struct_name = "samples", .function = {.dmark = mark_samples}};
    rb_gc_register_mark_object(TypedData_Wrap_Struct(0, &keeper, samples));
    job = rb_postponed_job_preregister(0, count_job, NULL);
    rb_define_global_function("job_count", job_count, 0);
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF}, &timer);
    rb_define_global_function("set_interval", set_interval, 1);
    rb_define_global_function("sample_count", sample_count, 0);
    rb_define_global_function("take_samples", take_samples, 0);
}
