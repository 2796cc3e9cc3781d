// test: balas-only
// test: gc-stress 200
#include "fixtures/host.h"
#include <semaphore.h>

enum { THREADS = 8, CALLS = 1500 };

static balas_value top;
static sem_t signalled, stopped;

CALLBACK(twice) { return balas_call(arguments[0], "+", arguments, 1, result); }
CALLBACK(signal_host) { return sem_post(&signalled), NULL; }

static void *start_and_leave(void *unused) { return start(0), NULL; }

/* Holds every result across the collections, and only then checks them. */
static void *work(void *number) {
    balas_value held[CALLS];
    char expected[64], *text;
    for (int call = 0; call < CALLS; call++) {
        balas_value arguments[2];
        ok(balas_int((intptr_t)number, &arguments[0]));
        ok(balas_int(call, &arguments[1]));
        ok(balas_call(top, "label", arguments, 2, &held[call]));
        ok(balas_release(arguments[0]));
        ok(balas_release(arguments[1]));
    }
    for (int call = 0; call < CALLS; call++) {
        sprintf(expected, "%d:%d:%d", (int)(intptr_t)number, call * 2, call + 1);
        ok(balas_to_string(held[call], &text, NULL));
        if (strcmp(text, expected) != 0) printf("%s is not %s\n", text, expected);
        balas_free(text);
        ok(balas_release(held[call]));
    }
    return NULL;
}

static void *lock_and_leave(void *unused) { return eval("$lock = Mutex.new.lock; $left = Thread.current"), NULL; }
static void *sleep_in_ruby(void *unused) { return balas_eval("begin; signal_host; sleep; ensure; puts 'ensure'; end", NULL, NULL); }

static void *stay_away(void *unused) {
    eval("1");
    sem_post(&signalled);
    sem_wait(&stopped);
    return balas_nil(NULL);
}

static balas_error *outcome(pthread_t thread) {
    void *error;
    pthread_join(thread, &error);
    return error;
}

int main(void) {
    sem_init(&signalled, 0, 0);
    sem_init(&stopped, 0, 0);
    ok(outcome(spawn(start_and_leave, NULL)));
    ok(balas_define_function("twice", twice, NULL, 1));
    ok(balas_define_function("signal_host", signal_host, NULL, 0));
    top = eval("def label(number, call)\n"
               "  GC.start if call % 500 == number\n"
               "  Thread.current[:calls] = (Thread.current[:calls] || 0) + 1\n"
               "  [number.to_s, twice(call).to_s, Thread.current[:calls]].join(':')\n"
               "end\n"
               "$collector = Thread.new { loop { GC.start(full_mark: false); sleep 0.001 } }\n"
               "self");
    pthread_t workers[THREADS];
    for (intptr_t at = 0; at < THREADS; at++) workers[at] = spawn(work, (void *)at);
    for (int at = 0; at < THREADS; at++) ok(outcome(workers[at]));
    eval("$collector.kill.join; p GC.count >= 24, Thread.list.size");

    eval("Thread.new { sleep 0.01; signal_host }");
    sem_wait(&signalled);
    puts("a Ruby thread ran while the host was away");

    ok(outcome(spawn(lock_and_leave, NULL)));
    eval("p $lock.locked?, $left.alive?");
    SHOW(balas_eval("Thread.exit", NULL, NULL));
    eval("p Thread.current.status");

    pthread_t sleeper = spawn(sleep_in_ruby, NULL), absent = spawn(stay_away, NULL);
    sem_wait(&signalled);
    sem_wait(&signalled);
    eval("at_exit { p twice(21) }");
    ok(balas_stop(NULL));
    sem_post(&stopped);
    SHOW(outcome(sleeper));
    SHOW(outcome(absent));
}
