// test: balas-only
#include "fixtures/host.h"

static void round_trips(void) {
    balas_value items[10], array, hash, found;
    ok(balas_nil(&items[0]));
    ok(balas_bool(2, &items[1]));
    ok(balas_int(INT64_MIN, &items[2]));
    ok(balas_float(1e300, &items[3]));
    ok(balas_string("h\xc3\xa9\0!", 5, &items[4]));
    ok(balas_bytes("\xff\0", 2, &items[5]));
    ok(balas_symbol("cl\xc3\xa9", &items[6]));
    ok(balas_array(NULL, 0, &items[7]));
    ok(balas_hash(&hash));
    items[8] = hash;
    items[9] = eval("1..2");
    ok(balas_hash_set(hash, items[6], items[3]));
    ok(balas_array_push(items[7], items[1]));
    ok(balas_array(items, 10, &array));
    eval("GC.start");
    p(array);
    for (int at = 0; at < 10; at++) {
        balas_type type;
        ok(balas_array_get(array, at - 10, &found));
        ok(balas_type_of(found, &type));
        printf("%d%c", type, at < 9 ? ' ' : '\n');
    }

    int64_t integer;
    double real;
    int truth;
    char *text;
    size_t length;
    ok(balas_to_int(items[2], &integer));
    ok(balas_hash_get(hash, items[6], &found));
    ok(balas_to_float(found, &real));
    ok(balas_to_bool(items[0], &truth));
    ok(balas_length(array, &length));
    printf("%d %g %d %zu\n", integer == INT64_MIN, real, truth, length);
    ok(balas_to_string(eval("'\xc3\xa9'.encode('UTF-16LE')"), &text, &length));
    printf("%s %zu\n", text, length);
    balas_free(text);
    ok(balas_to_bytes(items[5], &text, &length));
    printf("%d %zu\n", memcmp(text, "\xff\0", 3), length);
    balas_free(text);
    ok(balas_hash_keys(hash, &found));
    p(found);
    SHOW(balas_to_string(eval("255.chr.force_encoding('UTF-8')"), &text, NULL));
}

static void misuse(void) {
    balas_value one = eval("1"), copy, result = 7;
    ok(balas_hold(one, &copy));
    ok(balas_release(one));
    eval(":takes_its_slot");
    p(copy);
    SHOW(balas_release(one));
    SHOW(balas_call(copy, "+", &one, 1, &result));
    printf("%d\n", result == 0);
    SHOW(balas_call(0, "+", NULL, 0, NULL));
    SHOW(balas_hold(UINT64_MAX, NULL));
    SHOW(balas_call(copy, NULL, NULL, 0, NULL));
    SHOW(balas_call(copy, "+", NULL, 1, NULL));
    SHOW(balas_eval(NULL, NULL, NULL));
    SHOW(balas_string("\xff", 1, NULL));
    SHOW(balas_bytes("", SIZE_MAX, NULL));
    SHOW(balas_to_int(eval("2**63"), NULL));
    SHOW(balas_to_int(eval("1.5"), NULL));
    SHOW(balas_array_push(eval("[].freeze"), copy));
    SHOW(balas_hash_set(eval("{}.freeze"), copy, copy));
}

int main(void) {
    const char *script[] = {"-e", "1"};
    SHOW(balas_nil(NULL));
    SHOW(balas_stop(NULL));
    SHOW(balas_start(script, 2, 0));
    start(0);
    SHOW(balas_start(NULL, 0, 0));
    round_trips();
    misuse();
    SHOW(balas_require("no/such/feature"));
    SHOW(balas_eval("exit", NULL, NULL));
    SHOW(balas_eval("def down = down; down", NULL, NULL));
    SHOW(balas_eval("raise Odd = Class.new(IOError) { def message = raise }", NULL, NULL));
    balas_error *error = balas_eval("1 +", NULL, NULL);
    puts(error->class_name);
    balas_error_free(error);

    int status;
    balas_value kept = eval("at_exit { puts 'at_exit'; exit 3 }");
    error = balas_eval("def fail_here = raise(IOError, 'closed')\nfail_here", "job.rb", NULL);
    p(error->exception);
    ok(balas_stop(&status));
    printf("%d %s %s\n%s\n", status, error->class_name, error->message, error->backtrace);
    balas_error_free(error);
    SHOW(balas_call(kept, "call", NULL, 0, NULL));
    SHOW(balas_stop(NULL));
    SHOW(balas_start(NULL, 0, 0));
}
