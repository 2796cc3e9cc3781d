// test: balas-only
/* A callback runs on the stack that the host called from, whichever stack Ruby is using. */
#include "fixtures/host.h"
#include <ucontext.h>

enum { SIZE = 1 << 16 };

static char *low, *high;

CALLBACK(at_home) {
    char *here = __builtin_frame_address(0);
    return balas_bool(low < here && here < high, result);
}

CALLBACK(relay) { return balas_call(block, "call", NULL, 0, result); }

static void exercise(void) {
    eval("p [at_home, relay { at_home }, Fiber.new { at_home }.resume, relay { Fiber.new { relay { at_home } }.resume }]");
    eval("p Fiber.new { own, kept = Fiber.current, 'a' * 3; relay { GC.start; [Fiber.current == own, kept] } }.resume");
    eval("def nest(depth) = depth == 0 ? at_home : relay { nest(depth - 1) }; p nest(8)");
    SHOW(balas_eval("nest(-1)", NULL, NULL));
    SHOW(balas_eval("root = Fiber.current; Fiber.new { relay { Fiber.new { root.transfer }.resume } }.transfer", NULL, NULL));
    SHOW(balas_eval("Fiber.new { nest(-1) }.resume", NULL, NULL));
}

int main(void) {
    start(0);
    ok(balas_define_function("at_home", at_home, NULL, 0));
    ok(balas_define_function("relay", relay, NULL, 0));
    high = __builtin_frame_address(0);
    low = high - (1 << 20);
    exercise();

    ucontext_t caller, coroutine;
    getcontext(&coroutine);
    low = malloc(SIZE);
    high = low + SIZE;
    coroutine.uc_stack = (stack_t){.ss_sp = low, .ss_size = SIZE};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, exercise, 0);
    swapcontext(&caller, &coroutine);
    ok(balas_stop(NULL));
}
