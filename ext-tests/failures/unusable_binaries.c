#include <ruby.h>

void Init_unusable_binaries(void) { rb_define_global_const("LOADED", Qtrue); }
