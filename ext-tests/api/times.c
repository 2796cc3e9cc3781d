#include "fixtures/check.h"

static VALUE micro(struct timeval time) { return LIST(INT(time.tv_sec), INT(time.tv_usec)); }
static VALUE nano(struct timespec time) { return LIST(INT(time.tv_sec), INT(time.tv_nsec)); }

GROUP(times) {
    struct timespec moment = {86400, 5};
    CHECK(rb_time_new(1, 1500000), rb_time_new(0, -1), rb_time_nano_new(1, -1), rb_time_nano_new(LONG_MAX, 1000000000));
    CHECK(rb_time_num_new(EVAL(1/4r), Qnil), rb_time_num_new(INT(0), INT(-3600)), rb_time_num_new(INT(0), STR("+09:00")), rb_time_num_new(INT(0), INT(86400)));
    CHECK(rb_time_timespec_new(&moment, INT_MAX), rb_time_timespec_new(&moment, INT_MAX - 1), rb_time_timespec_new(&moment, 1800), rb_time_timespec_new(&moment, 86400));
    CHECK(rb_time_utc_offset(EVAL(Time.at(0, in: "-02:00"))), rb_time_utc_offset(INT(1)));
    AFTER(rb_timespec_now(&moment), labs(NUM2LONG(EVAL(Time.now.to_i)) - moment.tv_sec) < 60);
    CHECK(micro(rb_time_timeval(EVAL(Time.at(1.25)))), micro(rb_time_timeval(EVAL(-1.25))), micro(rb_time_timeval(EVAL(1.9999999))), micro(rb_time_timeval(Qnil)));
    CHECK(nano(rb_time_timespec(EVAL(-1/3r))), nano(rb_time_timespec(INT(7))), nano(rb_time_timespec(EVAL(1e30))));
    CHECK(micro(rb_time_interval(EVAL(0.5))), nano(rb_time_timespec_interval(EVAL(4/3r))), micro(rb_time_interval(INT(-1))));
    CHECK(micro(rb_time_interval(EVAL(Time.at(0)))));
}

GROUP(random_numbers) {
    VALUE generator = EVAL(srand(7); Random.new(42));
    CHECK(rb_random_bytes(generator, 3), rb_random_real(generator), rb_random_int32(generator), (long)rb_random_ulong_limited(generator, 1000), (long)rb_random_ulong_limited(generator, 0));
    CHECK(rb_genrand_real(), rb_genrand_int32(), (long)rb_genrand_ulong_limited(1000), (long)rb_genrand_ulong_limited(1L << 40));
    CHECK(rb_random_real(EVAL(answering(rand: 0.25))), (long)rb_random_ulong_limited(EVAL(answering(rand: 3)), 9), rb_random_int32(EVAL(answering(bytes: "abcd"))));
    CHECK(rb_random_real(EVAL(answering(rand: 1.0))));
    CHECK((long)rb_random_ulong_limited(EVAL(answering(rand: 10)), 9));
}

void Init_times(void) { define_checks(); }
