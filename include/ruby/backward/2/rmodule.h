/* The superclass of a module, under its old name. */
#ifndef RUBY_BACKWARD_2_RMODULE_H
#define RUBY_BACKWARD_2_RMODULE_H 1

#include "ruby/ruby.h"

#define RMODULE_SUPER RCLASS_SUPER

#endif
