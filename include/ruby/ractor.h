/* Data that is local to a Ractor. */
#ifndef RUBY_RACTOR_H
#define RUBY_RACTOR_H 1

#include "ruby/ruby.h"

struct rb_ractor_local_storage_type {
    void (*mark)(void *data);
    void (*free)(void *data);
};

RBIMPL_SYMBOL_EXPORT_BEGIN()
extern const struct rb_ractor_local_storage_type rb_ractor_local_storage_type_free;
RBIMPL_SYMBOL_EXPORT_END()

#define RB_RACTOR_LOCAL_STORAGE_TYPE_FREE (&rb_ractor_local_storage_type_free)
#define RB_OBJ_SHAREABLE_P(object) RB_FL_TEST_RAW((object), RUBY_FL_SHAREABLE)

static inline bool rb_ractor_shareable_p(VALUE value) {
    return RB_SPECIAL_CONST_P(value) || RB_OBJ_SHAREABLE_P(value) || rb_ractor_shareable_p_continue(value);
}

#endif
