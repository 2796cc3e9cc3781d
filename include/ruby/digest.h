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

#define DIGEST_USE_RB_EXT_RESOLVE_SYMBOL 1

/* Digest accepts only an object of its own data type, so it does the wrapping. */
static inline VALUE rb_digest_make_metadata(const rb_digest_metadata_t *metadata) {
    uintptr_t wrap = (uintptr_t)rb_ext_resolve_symbol("digest.so", "rb_digest_wrap_metadata");
    if (!wrap) rb_raise(rb_eLoadError, "rb_digest_wrap_metadata not found");
    return ((VALUE (*)(const rb_digest_metadata_t *))wrap)(metadata);
}

/* Adapters for an algorithm in OpenSSL's style, whose lengths are ints and whose context comes last. */
#define DEFINE_UPDATE_FUNC_FOR_UINT(algorithm) \
    void rb_digest_##algorithm##_update(void *context, unsigned char *bytes, size_t length) { \
        for (size_t done = 0, step; done < length; done += step) { \
            step = length - done < 0x4000 ? length - done : 0x4000; \
            algorithm##_Update(context, bytes + done, (unsigned)step); \
        } \
    }
#define DEFINE_FINISH_FUNC_FROM_FINAL(algorithm) \
    int rb_digest_##algorithm##_finish(void *context, unsigned char *digest) { return algorithm##_Final(digest, context); }

#endif
