/* C++ needs no overloads here: the macros that define methods take a function of any type. */
#ifndef RUBY_BACKWARD_CXXANYARGS_HPP
#define RUBY_BACKWARD_CXXANYARGS_HPP 1

#include "ruby/ruby.h"

#endif
