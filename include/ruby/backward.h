/* Its functions are declared by <ruby/ruby.h>. */
#ifndef RUBY_BACKWARD_H
#define RUBY_BACKWARD_H 1

#include "ruby/ruby.h"

#endif
