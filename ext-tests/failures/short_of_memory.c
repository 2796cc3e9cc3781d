#include <ruby.h>

static VALUE allocate_and_free(VALUE self, VALUE size) {
    xfree(xmalloc(NUM2SIZET(size)));
    return size;
}

void Init_short_of_memory(void) { rb_define_global_function("allocate_and_free", allocate_and_free, 1); }
