/* Its functions are declared by <ruby/io.h>. */
#ifndef RUBY_FIBER_SCHEDULER_H
#define RUBY_FIBER_SCHEDULER_H 1

#include "ruby/io.h"

#endif
