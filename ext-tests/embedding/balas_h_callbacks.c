// test: balas-only
#include "fixtures/host.h"
#include <ucontext.h>

static balas_value lent;

CALLBACK(pair) {
    balas_value items[] = {self, lent = arguments[0]};
    return balas_array(items, 2, result);
}

CALLBACK(first) { return *result = arguments[0], NULL; }
CALLBACK(stale) { return *result = lent, NULL; }
CALLBACK(refuse) { return balas_error_new(data, "refused"); }
CALLBACK(stop) { return balas_stop(NULL); }
CALLBACK(relay) { return balas_call(block, "call", arguments, count, result); }

CALLBACK(around) {
    balas_error *error = relay(data, self, arguments, count, block, result);
    printf("the host's frame ends with %s\n", error ? error->class_name : "a value");
    return error;
}

CALLBACK(swallow) {
    balas_error_free(relay(data, self, arguments, count, block, result));
    return NULL;
}

static void on_coroutine(void (*body)(void)) {
    ucontext_t caller, coroutine;
    void *stack = malloc(1 << 16);
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = 1 << 16};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, body, 0);
    swapcontext(&caller, &coroutine);
    free(stack);
}

static void inner(void) { eval("GC.start; p Thread.current[:mark]"); }
static void outer(void) { eval("Thread.current[:mark] = 'a' * 3; kept = 'b' * 3; switch_stacks; p kept"); }
static void overflow(void) { SHOW(balas_eval("def down = down; down", NULL, NULL)); }
CALLBACK(switch_stacks) { return on_coroutine(inner), NULL; }

int main(void) {
    start(0);
    ok(balas_define_method(eval("String"), "pair", pair, NULL, 1));
    ok(balas_define_function("first", first, NULL, -1));
    ok(balas_define_function("stale", stale, NULL, 0));
    ok(balas_define_function("refuse", refuse, "Errno::EPERM", 0));
    ok(balas_define_function("misname", refuse, "NoSuchError", 0));
    ok(balas_define_function("stop", stop, NULL, 0));
    ok(balas_define_function("relay", relay, NULL, -1));
    ok(balas_define_function("around", around, NULL, -1));
    ok(balas_define_function("swallow", swallow, NULL, -1));
    ok(balas_define_function("switch_stacks", switch_stacks, NULL, 0));
    eval("p 'a'.pair(1), 'a'.method(:pair).arity, first(key: 1), Thread.new { first(2) }.value, Fiber.new { first(3) }.resume");
    SHOW(balas_release(lent));
    SHOW(balas_eval("'a'.pair", NULL, NULL));
    SHOW(balas_eval("stale", NULL, NULL));
    SHOW(balas_eval("misname", NULL, NULL));
    SHOW(balas_eval("stop", NULL, NULL));
    SHOW(balas_define_method(eval("1"), "x", first, NULL, 0));
    SHOW(balas_define_function("x", NULL, NULL, 0));
    SHOW(balas_eval("def nest = relay { nest }; nest", NULL, NULL));
    eval("begin; refuse; rescue SystemCallError; p $!; end");
    eval("p around(1) { it + 1 }, around { break :broke }, catch(:out) { around { throw :out, :thrown } }");
    eval("error = IOError.new; begin; around { raise error }; rescue IOError; p $!.equal?(error); end");
    eval("p swallow { raise }, $!, Thread.new { swallow { Thread.exit }; :survived }.value");
    SHOW(balas_eval("Fiber.new { around { Fiber.yield } }.resume", NULL, NULL));
    eval("p relay { [4].each.next }");

    balas_value block, result, argument = eval("[1, 2]");
    ok(balas_proc(first, NULL, &block));
    eval("def take(list, scale: 1, &block) = list.map(&block).map { it * scale }");
    ok(balas_call_with(eval("self"), "take", &argument, 1, eval("{scale: 10}"), block, &result));
    p(result);

    on_coroutine(outer);
    on_coroutine(overflow);
    ok(balas_stop(NULL));
}
