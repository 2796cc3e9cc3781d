/* Allocation, and what the collector must be told. */
#ifndef RUBY_BALAS_MEMORY_H
#define RUBY_BALAS_MEMORY_H 1

#define xmalloc ruby_xmalloc
#define xmalloc2 ruby_xmalloc2
#define xcalloc ruby_xcalloc
#define xrealloc ruby_xrealloc
#define xrealloc2 ruby_xrealloc2
#define xfree ruby_xfree

static inline size_t balas_array_size(size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total)) ruby_malloc_size_overflow(count, size);
    return total;
}

#define DSIZE_T uint128_t

static inline int rb_mul_size_overflow(size_t left, size_t right, size_t limit, size_t *product) {
    size_t total;
    if (__builtin_mul_overflow(left, right, &total) || total > limit) return 1;
    *product = total;
    return 0;
}

#define RB_ALLOC(type) ((type *)ruby_xmalloc(sizeof(type)))
#define RB_ALLOC_N(type, count) ((type *)ruby_xmalloc2((count), sizeof(type)))
#define RB_ZALLOC_N(type, count) ((type *)ruby_xcalloc((count), sizeof(type)))
#define RB_ZALLOC(type) RB_ZALLOC_N(type, 1)
#define RB_REALLOC_N(pointer, type, count) ((pointer) = (type *)ruby_xrealloc2((void *)(pointer), (count), sizeof(type)))
#define ALLOCA_N(type, count) ((type *)alloca(balas_array_size((count), sizeof(type))))

/* A temporary buffer that may hold VALUEs: on the stack if it is small, else owned by an object stored in `owner`. */
#define RUBY_ALLOCV_LIMIT 1024
#define RB_ALLOCV(owner, size) \
    ((size_t)(size) < RUBY_ALLOCV_LIMIT ? ((owner) = 0, alloca(size)) : rb_alloc_tmp_buffer(&(owner), (long)(size)))
#define RB_ALLOCV_N(type, owner, count) ((type *)RB_ALLOCV(owner, balas_array_size((count), sizeof(type))))
#define rb_alloc_tmp_buffer2(owner, count, size) rb_alloc_tmp_buffer((owner), (long)balas_array_size((count), (size)))
#define RB_ALLOCV_END(owner) rb_free_tmp_buffer(&(owner))

#define ALLOC RB_ALLOC
#define ALLOC_N RB_ALLOC_N
#define ZALLOC RB_ZALLOC
#define ZALLOC_N RB_ZALLOC_N
#define REALLOC_N RB_REALLOC_N
#define ALLOCV RB_ALLOCV
#define ALLOCV_N RB_ALLOCV_N
#define ALLOCV_END RB_ALLOCV_END

/* Unlike memcpy, this accepts null pointers when there is nothing to copy. */
static inline void *ruby_nonempty_memcpy(void *to, const void *from, size_t size) {
    return size ? memcpy(to, from, size) : to;
}

#define MEMZERO(to, type, count) memset((to), 0, balas_array_size((count), sizeof(type)))
#define MEMCPY(to, from, type, count) ruby_nonempty_memcpy((to), (from), balas_array_size((count), sizeof(type)))
#define MEMMOVE(to, from, type, count) memmove((to), (from), balas_array_size((count), sizeof(type)))
#define MEMCMP(left, right, type, count) memcmp((left), (right), balas_array_size((count), sizeof(type)))

/* Keeps `variable` in the frame, where the collector finds it, up to this point. */
#define RB_GC_GUARD(variable) \
    (*__extension__({ \
        volatile VALUE *balas_guarded = &(variable); \
        __asm__ volatile("" : : "m"(*balas_guarded)); \
        balas_guarded; \
    }))

static inline VALUE balas_written(VALUE owner, VALUE value) {
    if (!RB_SPECIAL_CONST_P(value)) rb_gc_writebarrier(owner, value);
    return owner;
}

static inline VALUE balas_write(VALUE owner, VALUE *slot, VALUE value) {
    *slot = value;
    return balas_written(owner, value);
}

#define USE_RGENGC 1
#define RB_OBJ_WRITE(owner, slot, value) balas_write((VALUE)(owner), (VALUE *)(slot), (VALUE)(value))
#define RB_OBJ_WRITTEN(owner, old, value) ((void)(old), balas_written((VALUE)(owner), (VALUE)(value)))
#define rb_obj_write(owner, slot, value, file, line) RB_OBJ_WRITE(owner, slot, value)
#define rb_obj_written(owner, old, value, file, line) RB_OBJ_WRITTEN(owner, old, value)

static inline VALUE rb_obj_wb_unprotect(VALUE object, const char *file, int line) {
    (void)file, (void)line;
    rb_gc_writebarrier_unprotect(object);
    return object;
}

#define RB_OBJ_WB_UNPROTECT(object) rb_obj_wb_unprotect((object), __FILE__, __LINE__)
#define RB_OBJ_WB_UNPROTECT_FOR(type, object) RB_OBJ_WB_UNPROTECT(object)
#define OBJ_WB_UNPROTECT RB_OBJ_WB_UNPROTECT
#define rb_gc_force_recycle(object) ((void)(object))

#define RGENGC_WB_PROTECTED_ARRAY 1
#define RGENGC_WB_PROTECTED_BIGNUM 1
#define RGENGC_WB_PROTECTED_CLASS 1
#define RGENGC_WB_PROTECTED_COMPLEX 1
#define RGENGC_WB_PROTECTED_FLOAT 1
#define RGENGC_WB_PROTECTED_HASH 1
#define RGENGC_WB_PROTECTED_MATCH 1
#define RGENGC_WB_PROTECTED_NODE_CREF 1
#define RGENGC_WB_PROTECTED_OBJECT 1
#define RGENGC_WB_PROTECTED_RATIONAL 1
#define RGENGC_WB_PROTECTED_REGEXP 1
#define RGENGC_WB_PROTECTED_STRING 1
#define RGENGC_WB_PROTECTED_STRUCT 1

#endif
