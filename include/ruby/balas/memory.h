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
#define RB_OBJ_WB_UNPROTECT(object) rb_gc_writebarrier_unprotect(object)

#endif
