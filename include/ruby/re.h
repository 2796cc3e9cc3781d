/* The layout of MatchData. */
#ifndef RUBY_RE_H
#define RUBY_RE_H 1

#include "ruby/regex.h"

typedef struct re_pattern_buffer Regexp;

struct rmatch_offset {
    long beg, end;
};

/* Follows the RMatch. Only `regs` may be read. */
typedef struct rb_matchext_struct {
    struct re_registers regs;
    struct rmatch_offset *char_offset;
    int char_offset_num_allocated;
} rb_matchext_t;

struct RMatch {
    struct RBasic basic;
    VALUE str, regexp;
};

#define RMATCH(match) ((struct RMatch *)(match))
#define RMATCH_EXT(match) ((rb_matchext_t *)(RMATCH(match) + 1))
#define RMATCH_REGS(match) (&RMATCH_EXT(match)->regs)

#endif
