/* What this header offered in Ruby 2 comes with <ruby/ruby.h>. */
#ifndef RUBY_BACKWARD_2_INTTYPES_H
#define RUBY_BACKWARD_2_INTTYPES_H 1

#include "ruby/ruby.h"

#endif
