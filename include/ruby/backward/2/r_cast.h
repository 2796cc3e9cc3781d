/* A cast to the struct of a built-in object. */
#ifndef RUBY_BACKWARD_2_R_CAST_H
#define RUBY_BACKWARD_2_R_CAST_H 1

#include "ruby/ruby.h"

#define R_CAST(tag) (struct tag *)

#endif
