// test: balas-only
// test: gc-stress 5000
/* A thread that calls often keeps the lock between its calls. No other may be kept out by that, or let in beside it. */
#include "fixtures/host.h"
#include <time.h>
#include <unistd.h>

enum { THREADS = 4, BURSTS = 40, CALLS = 2000 };

static balas_value counter;

static void burst(void) {
    for (int call = 0; call < CALLS; call++) ok(balas_call(counter, "bump", NULL, 0, NULL));
}

static void *work(void *number) {
    for (int at = 0; at < BURSTS; at++) {
        burst();
        usleep(300 * ((at + (intptr_t)number) % 5));
    }
    return NULL;
}

static void *one_burst(void *unused) { return burst(), NULL; }
CALLBACK(wait_for_a_burst) { return pthread_join(spawn(one_burst, NULL), NULL), NULL; }

int main(void) {
    start(0);
    ok(balas_define_function("wait_for_a_burst", wait_for_a_burst, NULL, 0));
    counter = eval("class Counter\n"
                   "  attr_reader :count\n"
                   "  def initialize = @count = 0\n"
                   "  def bump = @count += 1\n"
                   "end\n"
                   "$naps = 0\n"
                   "$napper = Thread.new { loop { sleep 0.0005; $naps += 1; Array.new(20) { it.to_s } } }\n"
                   "$counter = Counter.new");
    pthread_t workers[THREADS];
    for (intptr_t at = 0; at < THREADS; at++) workers[at] = spawn(work, (void *)at);
    for (int at = 0; at < THREADS; at++) pthread_join(workers[at], NULL);
    eval("$napper.kill.join; p $counter.count, $naps > 0");

    /* The lock is taken from a thread that is away, in a callback, asleep in Ruby, or gone. */
    burst();
    pthread_join(spawn(one_burst, NULL), NULL);
    burst();
    eval("wait_for_a_burst");
    burst();
    eval("Thread.new { $counter.bump }.join; p $counter.count");

    /* The same text at the same address may name another method. */
    char name[] = "count";
    ok(balas_call(counter, name, NULL, 0, NULL));
    strcpy(name, "cou");
    SHOW(balas_call(counter, name, NULL, 0, NULL));

    /* With a whole time slice for each, these calls would outlast the test's time limit. */
    eval("$busy = Array.new(3) { Thread.new { loop { } } }");
    for (int call = 0; call < 500; call++) ok(balas_call(counter, "bump", NULL, 0, NULL));
    eval("$busy.each { it.kill.join }");

    burst();
    ok(balas_stop(NULL));
    SHOW(balas_call(counter, "bump", NULL, 0, NULL));
}
