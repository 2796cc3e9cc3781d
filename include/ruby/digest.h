/* How an extension offers an algorithm to the standard library's Digest. */
#ifndef RUBY_DIGEST_H
#define RUBY_DIGEST_H 1

#include "ruby/ruby.h"

#define RUBY_DIGEST_API_VERSION 3

typedef int (*rb_digest_hash_init_func_t)(void *context);
typedef void (*rb_digest_hash_update_func_t)(void *context, unsigned char *bytes, size_t length);
typedef int (*rb_digest_hash_finish_func_t)(void *context, unsigned char *digest);

typedef struct {
    int api_version;
    size_t digest_len, block_len, ctx_size;
    rb_digest_hash_init_func_t init_func;
    rb_digest_hash_update_func_t update_func;
    rb_digest_hash_finish_func_t finish_func;
} rb_digest_metadata_t;

#define rb_id_metadata() rb_intern_const("metadata")
#define rb_digest_namespace() (rb_require("digest"), rb_path2class("Digest"))

static inline VALUE rb_digest_make_metadata(const rb_digest_metadata_t *metadata) {
    return rb_obj_freeze(Data_Wrap_Struct(0, 0, 0, (void *)metadata));
}

#endif
