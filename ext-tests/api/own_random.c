/* Generators that an extension implements. */
#include <ruby.h>
#include <ruby/random.h>

typedef struct {
    rb_random_t base;
    uint32_t state;
    size_t seed_words;
} counter_t;

RB_RANDOM_INTERFACE_DECLARE_WITH_REAL(counter);
RB_RANDOM_DEFINE_INIT_INT32_FUNC(counter)

static void counter_init(rb_random_t *base, const uint32_t *seed, size_t words) {
    counter_t *counter = (counter_t *)base;
    counter->seed_words = words;
    for (size_t at = 0; at < words; at++) counter->state = counter->state * 31 + seed[at];
}

static unsigned int counter_get_int32(rb_random_t *base) {
    counter_t *counter = (counter_t *)base;
    return counter->state = counter->state * 1664525 + 1013904223;
}

static void counter_get_bytes(rb_random_t *base, void *to, size_t size) { rb_rand_bytes_int32(counter_get_int32, base, to, size); }
static double counter_get_real(rb_random_t *base, int excludes_one) { return excludes_one ? 0.25 : 1.0; }

static const rb_random_interface_t interfaces[] = {
    {64, RB_RANDOM_INTERFACE_DEFINE(counter), NULL},
    {32, RB_RANDOM_INTERFACE_DEFINE_WITH_REAL(counter)},
    {.default_seed_bits = 32, .version = {9, 1}},
};

#define TYPE_WITH(index) \
    {"counter", {.dmark = rb_random_mark, .dfree = RUBY_TYPED_DEFAULT_FREE}, RB_RANDOM_PARENT, (void *)&interfaces[index], 0}
static rb_random_data_type_t types[] = {TYPE_WITH(0), TYPE_WITH(1), TYPE_WITH(2)};

static VALUE allocate(VALUE klass) {
    counter_t *counter;
    VALUE object = TypedData_Make_Struct(klass, counter_t, &types[NUM2INT(rb_const_get(klass, rb_intern("KIND")))], counter);
    rb_random_base_init(&counter->base);
    return object;
}

static VALUE seed_words(VALUE self, VALUE generator) {
    counter_t *counter = rb_check_typeddata(generator, &rb_random_data_type);
    return rb_assoc_new(SIZET2NUM(counter->seed_words), SIZET2NUM(rb_rand_if(generator)->default_seed_bits));
}

static VALUE real(VALUE self, VALUE high, VALUE low) {
    return rb_assoc_new(DBL2NUM(rb_int_pair_to_real(NUM2UINT(high), NUM2UINT(low), 1)),
                        DBL2NUM(rb_int_pair_to_real(NUM2UINT(high), NUM2UINT(low), 0)));
}

static VALUE reset_seed(VALUE self) {
    rb_reset_random_seed();
    return Qnil;
}

void Init_own_random(void) {
    rb_define_alloc_func(rb_define_class("Counter", rb_class_superclass(rb_cRandom)), allocate);
    rb_define_global_function("seed_words", seed_words, 1);
    rb_define_global_function("real", real, 2);
    rb_define_global_function("reset_seed", reset_seed, 0);
}
