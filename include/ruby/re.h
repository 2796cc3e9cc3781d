/* The layout of MatchData. */
#ifndef RUBY_RE_H
#define RUBY_RE_H 1

#include "ruby/onigmo.h"

struct RMatch {
    struct RBasic basic;
    VALUE str, regexp;
};

#define RMATCH(match) ((struct RMatch *)(match))

static inline struct re_registers *RMATCH_REGS(VALUE match) { return (struct re_registers *)(RMATCH(match) + 1); }

#endif
