/* A generator of one's own, as a subclass of the superclass of Random. */
#ifndef RUBY_RANDOM_H
#define RUBY_RANDOM_H 1

#include "ruby/ruby.h"

#define RUBY_RANDOM_INTERFACE_VERSION_MAJOR 1
#define RUBY_RANDOM_INTERFACE_VERSION_MINOR 0
#define RUBY_RANDOM_INTERFACE_VERSION_MAJOR_MAX 0xff
#define RUBY_RANDOM_INTERFACE_VERSION_MINOR_MAX 0xff
#define RUBY_RANDOM_INTERFACE_VERSION_INITIALIZER {RUBY_RANDOM_INTERFACE_VERSION_MAJOR, RUBY_RANDOM_INTERFACE_VERSION_MINOR}

/* The first member of a generator's struct. */
struct rb_random_struct {
    VALUE seed;
};

typedef void rb_random_init_func(rb_random_t *generator, const uint32_t *seed, size_t words);
typedef void rb_random_init_int32_func(rb_random_t *generator, uint32_t seed);
typedef unsigned int rb_random_get_int32_func(rb_random_t *generator);
typedef void rb_random_get_bytes_func(rb_random_t *generator, void *to, size_t size);
typedef double rb_random_get_real_func(rb_random_t *generator, int excludes_one);

/* The `data` of the generator's rb_data_type_t points at this, and its `parent` is RB_RANDOM_PARENT. */
typedef struct {
    size_t default_seed_bits;
    struct {
        uint8_t major, minor;
    } version;
    uint16_t flags;
    rb_random_init_func *init;
    rb_random_init_int32_func *init_int32;
    rb_random_get_int32_func *get_int32;
    rb_random_get_bytes_func *get_bytes;
    rb_random_get_real_func *get_real;
} rb_random_interface_t;

typedef const rb_data_type_t rb_random_data_type_t;

RBIMPL_SYMBOL_EXPORT_BEGIN()
extern const rb_data_type_t rb_random_data_type_1_0;
RBIMPL_SYMBOL_EXPORT_END()

#define rb_random_data_type rb_random_data_type_1_0
#define RB_RANDOM_PARENT (&rb_random_data_type)
#define RB_RANDOM_DATA_INIT_PARENT(data_type) ((void)(data_type))

static inline const rb_random_interface_t *rb_rand_if(VALUE generator) {
    return (const rb_random_interface_t *)RTYPEDDATA_TYPE(generator)->data;
}

/* For functions called NAME_init, NAME_init_int32, NAME_get_int32, NAME_get_bytes and NAME_get_real. */
#define RB_RANDOM_INTERFACE_DECLARE(name) \
    static rb_random_init_func name##_init; \
    static rb_random_init_int32_func name##_init_int32; \
    static rb_random_get_int32_func name##_get_int32; \
    static rb_random_get_bytes_func name##_get_bytes
#define RB_RANDOM_INTERFACE_DECLARE_WITH_REAL(name) \
    RB_RANDOM_INTERFACE_DECLARE(name); \
    static rb_random_get_real_func name##_get_real
#define RB_RANDOM_INTERFACE_DEFINE(name) \
    RUBY_RANDOM_INTERFACE_VERSION_INITIALIZER, 0, name##_init, name##_init_int32, name##_get_int32, name##_get_bytes
#define RB_RANDOM_INTERFACE_DEFINE_WITH_REAL(name) RB_RANDOM_INTERFACE_DEFINE(name), name##_get_real
#define RB_RANDOM_DEFINE_INIT_INT32_FUNC(name) \
    static void name##_init_int32(rb_random_t *generator, uint32_t seed) { name##_init(generator, &seed, 1); }

#endif
