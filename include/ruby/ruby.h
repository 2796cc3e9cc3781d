/* Everything that an extension gets from <ruby.h>. */
#ifndef RUBY_RUBY_H
#define RUBY_RUBY_H 1

#include "ruby/defines.h"

RBIMPL_SYMBOL_EXPORT_BEGIN()
#include "ruby/balas/types.h"
#include "ruby/balas/classes.h"
#include "ruby/balas/prototypes.h"

#include "ruby/balas/values.h"
#include "ruby/balas/flags.h"
#include "ruby/balas/numbers.h"
#include "ruby/balas/memory.h"
#include "ruby/balas/objects.h"
#include "ruby/balas/data.h"
#include "ruby/balas/calls.h"
#include "ruby/balas/ctype.h"
#include "ruby/balas/aliases.h"
#include "ruby/balas/detectable.h"
RBIMPL_SYMBOL_EXPORT_END()

#include "ruby/st.h"
#include "ruby/subst.h"

#endif
