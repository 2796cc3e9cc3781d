/* What this header offered in Ruby 2 comes with <ruby/ruby.h>. */
#ifndef RUBY_BACKWARD_2_GCC_VERSION_SINCE_H
#define RUBY_BACKWARD_2_GCC_VERSION_SINCE_H 1

#include "ruby/ruby.h"

#endif
