#include <ruby.h>

VALUE rb_no_such_function(void);

void Init_missing_symbol(void) { rb_no_such_function(); }
