#include <ruby.h>

static VALUE bounce(VALUE self) { return rb_funcall(self, rb_intern("descend"), 0); }

static long depth_of(volatile long *above) {
    volatile long here = *above + 1;
    return here < 0 ? 0 : depth_of(&here) + here;
}

static VALUE descend_in_c(VALUE self) {
    long top = 0;
    return LONG2NUM(depth_of(&top));
}

void Init_recursion_through_c(void) {
    rb_define_global_function("bounce", bounce, 0);
    rb_define_global_function("descend_in_c", descend_in_c, 0);
}
