/* Another name for <ruby/onigmo.h>. */
#ifndef RUBY_ONIGURUMA_H
#define RUBY_ONIGURUMA_H 1

#include "ruby/onigmo.h"

#endif
