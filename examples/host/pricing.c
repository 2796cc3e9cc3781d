/* A program that lets a Ruby script set its prices, through balas.h. */
#include <balas.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char script[] = "def price(item, quantity)\n"
                             "  raise ArgumentError, \"only #{stock(item)} left\" if quantity > stock(item)\n"
                             "  quantity * (quantity >= 10 ? 90 : 100)\n"
                             "end\n"
                             "self";

static void check(balas_error *error) {
    if (!error) return;
    fprintf(stderr, "%s: %s\n%s\n", error->class_name, error->message, error->backtrace);
    exit(1);
}

/* Ruby calls this as stock(item). */
static balas_error *stock(void *data, balas_value self, const balas_value *arguments, size_t count, balas_value block,
                          balas_value *result) {
    char *item;
    balas_error *error = balas_to_string(arguments[0], &item, NULL);
    if (error) return error;
    int is_known = strcmp(item, "tea") == 0;
    balas_free(item);
    return is_known ? balas_int(12, result) : balas_error_new("KeyError", "no such item");
}

static void quote(balas_value top, const char *item, int quantity) {
    balas_value arguments[2], price;
    check(balas_string(item, strlen(item), &arguments[0]));
    check(balas_int(quantity, &arguments[1]));
    balas_error *error = balas_call(top, "price", arguments, 2, &price);
    if (error) {
        printf("%d %s: %s (%s)\n", quantity, item, error->message, error->class_name);
        balas_error_free(error);
    } else {
        int64_t cents;
        check(balas_to_int(price, &cents));
        check(balas_release(price));
        printf("%d %s: %" PRId64 "\n", quantity, item, cents);
    }
    check(balas_release(arguments[0]));
    check(balas_release(arguments[1]));
}

int main(void) {
    balas_value top;
    check(balas_start(NULL, 0, 0));
    check(balas_define_function("stock", stock, NULL, 1));
    check(balas_eval(script, "pricing.rb", &top));
    quote(top, "tea", 10);
    quote(top, "tea", 20);
    quote(top, "jam", 1);
    check(balas_stop(NULL));
    return 0;
}
