/* A small extension: a running mean and variance, kept in a C struct. */
#include <ruby.h>

struct stats {
    long count;
    double mean, squares;
};

static const rb_data_type_t stats_type = {
    .wrap_struct_name = "Stats",
    .function = {.dfree = RUBY_TYPED_DEFAULT_FREE},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED | RUBY_TYPED_EMBEDDABLE,
};

static struct stats *get_stats(VALUE self) {
    struct stats *stats;
    return TypedData_Get_Struct(self, struct stats, &stats_type, stats);
}

static VALUE stats_allocate(VALUE klass) {
    struct stats *stats;
    return TypedData_Make_Struct(klass, struct stats, &stats_type, stats);
}

/* Welford's update. */
static VALUE stats_add(VALUE self, VALUE sample) {
    double x = NUM2DBL(sample);
    struct stats *stats = get_stats(self);
    double delta = x - stats->mean;
    stats->mean += delta / ++stats->count;
    stats->squares += delta * (x - stats->mean);
    return self;
}

static VALUE stats_count(VALUE self) { return LONG2NUM(get_stats(self)->count); }
static VALUE stats_mean(VALUE self) { return DBL2NUM(get_stats(self)->mean); }

static VALUE stats_variance(VALUE self) {
    struct stats *stats = get_stats(self);
    if (stats->count < 2) rb_raise(rb_eRangeError, "need 2 samples, have %ld", stats->count);
    return DBL2NUM(stats->squares / (stats->count - 1));
}

void Init_stats(void) {
    VALUE klass = rb_define_class("Stats", rb_cObject);
    rb_define_alloc_func(klass, stats_allocate);
    rb_define_method(klass, "<<", stats_add, 1);
    rb_define_method(klass, "count", stats_count, 0);
    rb_define_method(klass, "mean", stats_mean, 0);
    rb_define_method(klass, "variance", stats_variance, 0);
}
