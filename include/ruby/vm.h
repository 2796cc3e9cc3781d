/* Its functions are declared by <ruby/ruby.h>. */
#ifndef RUBY_VM_H
#define RUBY_VM_H 1

#include "ruby/ruby.h"

#endif
