/* What a host program pays to start Ruby and to call it: through balas.h, and through CRuby's own C API. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STARTS = 30, BATCHES = 20, CALLS = 200000 };

static const char first_source[] = "(1..100).sum { it * 2 }";
static const char receiver_source[] = "class Counter\n"
                                      "  def initialize = @count = 0\n"
                                      "  def tick = @count += 1\n"
                                      "  def add(a, b) = @count += a + b\n"
                                      "  def label(a, b) = \"#{a}-#{b}\"\n"
                                      "  attr_reader :count\n"
                                      "end\n"
                                      "$counter = Counter.new";

static void require_that(int truth) {
    if (!truth) abort();
}

#ifdef ON_BALAS
#include <balas.h>

typedef balas_value value;

static void start(void) { require_that(!balas_start(NULL, 0, 0)); }

static value evaluate(const char *source) {
    value result;
    require_that(!balas_eval(source, NULL, &result));
    return result;
}

static long number(value integer) {
    int64_t result;
    require_that(!balas_to_int(integer, &result));
    return result;
}

static void call_often(value receiver, const char *method, int count, const value *arguments, int keeps_result) {
    for (int i = 0; i < CALLS; i++) {
        value result;
        require_that(!balas_call(receiver, method, arguments, count, keeps_result ? &result : NULL));
        if (keeps_result) require_that(!balas_release(result));
    }
}
#else
#include <ruby.h>

typedef VALUE value;

/* Only ruby_options loads the core methods that CRuby writes in Ruby. */
static void start(void) {
    char *options[] = {"ruby", "--disable-gems", getenv("WITH_YJIT") ? "--yjit" : "--disable-yjit", "-e", ""};
    ruby_init();
    require_that(ruby_executable_node(ruby_options(5, options), NULL));
}

static value evaluate(const char *source) { return rb_eval_string(source); }
static long number(value integer) { return NUM2LONG(integer); }

struct call {
    VALUE receiver;
    ID method;
    int count;
    const VALUE *arguments;
};

static VALUE make_call(VALUE address) {
    const struct call *call = (const struct call *)address;
    return rb_funcallv(call->receiver, call->method, call->count, call->arguments);
}

static void call_often(value receiver, const char *method, int count, const value *arguments, int keeps_result) {
    struct call call = {receiver, rb_intern(method), count, arguments};
    for (int i = 0; i < CALLS; i++) {
        int state;
        rb_protect(make_call, (VALUE)&call, &state);
        require_that(!state);
    }
}
#endif

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

/* Ruby starts once in a process, so each start has a child of its own. */
static void time_starts(void) {
    for (int i = 0; i < STARTS; i++) {
        if (fork() == 0) {
            double began = now();
            start();
            require_that(number(evaluate(first_source)) == 10100);
            fprintf(stderr, "time start and first evaluation %.6f\n", now() - began);
            _exit(0);
        }
        int status;
        require_that(wait(&status) > 0 && status == 0);
    }
}

/* The seconds for a million calls. */
static void time_calls(const char *label, value receiver, const char *method, int count, int keeps_result) {
    value arguments[] = {evaluate("3"), evaluate("4")};
    for (int i = 0; i < BATCHES; i++) {
        double began = now();
        call_often(receiver, method, count, arguments, keeps_result);
        fprintf(stderr, "time %s %.6f\n", label, (now() - began) * 1e6 / CALLS);
    }
}

int main(void) {
    time_starts();
    setenv("WITH_YJIT", "1", 1);
    start();
    value counter = evaluate(receiver_source);
    time_calls("call, no arguments", counter, "tick", 0, 0);
    time_calls("call, two arguments", counter, "add", 2, 0);
    time_calls("call, result held and released", counter, "add", 2, 1);
    time_calls("call that makes a String", counter, "label", 2, 1);
    time_calls("call of a core method", evaluate("$list = [1, 2]"), "first", 0, 0);
    printf("%ld\n", number(evaluate("$counter.count")));
    return 0;
}
