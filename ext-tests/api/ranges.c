#include "fixtures/check.h"

/* What the range picks from five items. */
static VALUE span(VALUE range, int mode) {
    long start, length;
    VALUE fits = rb_range_beg_len(range, &start, &length, 5, mode);
    return fits == Qtrue ? LIST(INT(start), INT(length)) : fits;
}

static VALUE steps(VALUE sequence, int mode) {
    long start, length, step;
    VALUE fits = rb_arithmetic_sequence_beg_len_step(sequence, &start, &length, &step, 5, mode);
    return fits == Qtrue ? LIST(INT(start), INT(length), INT(step)) : fits;
}

GROUP(ranges) {
    VALUE first = Qfalse, last = Qfalse;
    int excludes = -1;
    CHECK(rb_range_new(INT(1), INT(2), 1), rb_obj_frozen_p(rb_range_new(Qnil, Qnil, 0)), rb_range_new(INT(1), STR("a"), 0));
    CHECK(rb_range_values(EVAL(1...), &first, &last, &excludes), first, last, excludes);
    CHECK(rb_range_values(EVAL(answering(begin: 1, end: 2, "exclude_end?": nil)), &first, &last, &excludes), first, last, excludes);
    CHECK(rb_range_values(INT(1), &first, &last, &excludes), rb_range_values(EVAL(1.step(5)), &first, &last, &excludes));
    CHECK(span(EVAL(1..2), 0), span(EVAL(-2..), 0), span(EVAL(...-1), 0), span(EVAL(3..1), 0), span(EVAL(5..9), 0), span(INT(1), 0));
    CHECK(span(EVAL(6..9), 0), span(EVAL(6..9), 1), span(EVAL(2..9), 2), span(EVAL(6..9), 2));
    CHECK(span(EVAL(-9..1), 0), span(EVAL(-9..1), 1));
    CHECK(span(EVAL("a".."b"), 0));
}

GROUP(arithmetic_sequences) {
    rb_arithmetic_sequence_components_t parts;
    CHECK(rb_arithmetic_sequence_extract(EVAL((1...9) % 2), &parts), parts.begin, parts.end, parts.step, parts.exclude_end);
    CHECK(rb_arithmetic_sequence_extract(EVAL(1..), &parts), parts.end, parts.step, rb_arithmetic_sequence_extract(Qnil, &parts));
    CHECK(steps(EVAL((1..) % 2), 0), steps(EVAL((4...0) % -2), 0), steps(EVAL(9..), 0), steps(Qnil, 0), steps(EVAL((9..) % 2), 0));
    CHECK(steps(EVAL((2..9) % 2), 1), steps(EVAL((-9..) % 2), 1));
}

void Init_ranges(void) { define_checks(); }
