/* Defining and calling methods. */
#ifndef RUBY_BALAS_CALLS_H
#define RUBY_BALAS_CALLS_H 1

#define UNLIMITED_ARGUMENTS (-1)

#define RB_NO_KEYWORDS 0
#define RB_PASS_KEYWORDS 1
#define RB_PASS_CALLED_KEYWORDS (!!rb_keyword_given_p())
#define RB_SCAN_ARGS_PASS_CALLED_KEYWORDS 0
#define RB_SCAN_ARGS_KEYWORDS 1
#define RB_SCAN_ARGS_LAST_HASH_KEYWORDS 3

#define RUBY_METHOD_FUNC(function) ((balas_method_func_t)(balas_any_func_t)(function))
#define rb_define_method(owner, name, function, arity) \
    rb_define_method((owner), (name), RUBY_METHOD_FUNC(function), (arity))
#define rb_define_method_id(owner, name, function, arity) \
    rb_define_method_id((owner), (name), RUBY_METHOD_FUNC(function), (arity))
#define rb_define_private_method(owner, name, function, arity) \
    rb_define_private_method((owner), (name), RUBY_METHOD_FUNC(function), (arity))
#define rb_define_protected_method(owner, name, function, arity) \
    rb_define_protected_method((owner), (name), RUBY_METHOD_FUNC(function), (arity))
#define rb_define_singleton_method(owner, name, function, arity) \
    rb_define_singleton_method((owner), (name), RUBY_METHOD_FUNC(function), (arity))
#define rb_define_module_function(owner, name, function, arity) \
    rb_define_module_function((owner), (name), RUBY_METHOD_FUNC(function), (arity))
#define rb_define_global_function(name, function, arity) \
    rb_define_global_function((name), RUBY_METHOD_FUNC(function), (arity))

static inline int rb_check_arity(int argc, int min, int max) {
    if (argc < min || (max != UNLIMITED_ARGUMENTS && argc > max)) rb_error_arity(argc, min, max);
    return argc;
}

static inline ID rb_intern_const(const char *name) { return rb_intern2(name, (long)strlen(name)); }

/* An ID lives for ever, so that of a literal is looked up once. */
#define rb_intern(name) \
    (__builtin_constant_p(name) ? __extension__({ \
        static ID balas_id; \
        balas_id ? balas_id : (balas_id = rb_intern_const(name)); \
    }) : (rb_intern)(name))
#define RUBY_CONST_ID(variable, name) ((variable) = rb_intern(name))
#define CONST_ID RUBY_CONST_ID
#define RUBY_CONST_ID_CACHE(before, name) { before rb_intern(name); }
#define CONST_ID_CACHE RUBY_CONST_ID_CACHE

#ifndef __cplusplus
/* Spares the callee a walk over variadic arguments. The leading element lets the list be empty. */
#define BALAS_VALUES(...) ((const VALUE[]){0, __VA_ARGS__} + 1)
#define rb_funcall(receiver, name, ...) BALAS_FUNCALL(receiver, name, __VA_ARGS__, )
#define BALAS_FUNCALL(receiver, name, count, ...) rb_funcallv((receiver), (name), (count), BALAS_VALUES(__VA_ARGS__))
#endif

#define BALAS_SIZE_FUNC(function) ((rb_enumerator_size_func *)(balas_any_func_t)(function))
#define rb_enumeratorize_with_size(receiver, name, argc, argv, size) \
    rb_enumeratorize_with_size((receiver), (name), (argc), (argv), BALAS_SIZE_FUNC(size))
#define rb_enumeratorize_with_size_kw(receiver, name, argc, argv, size, keywords) \
    rb_enumeratorize_with_size_kw((receiver), (name), (argc), (argv), BALAS_SIZE_FUNC(size), (keywords))
#define SIZED_ENUMERATOR_KW(receiver, argc, argv, size, keywords) \
    rb_enumeratorize_with_size_kw(receiver, rb_id2sym(rb_frame_this_func()), argc, argv, size, keywords)
#define SIZED_ENUMERATOR(receiver, argc, argv, size) \
    SIZED_ENUMERATOR_KW(receiver, argc, argv, size, RB_PASS_CALLED_KEYWORDS)
#define RETURN_SIZED_ENUMERATOR_KW(receiver, argc, argv, size, keywords) \
    do { \
        if (!rb_block_given_p()) return SIZED_ENUMERATOR_KW(receiver, argc, argv, size, keywords); \
    } while (0)
#define RETURN_SIZED_ENUMERATOR(receiver, argc, argv, size) \
    RETURN_SIZED_ENUMERATOR_KW(receiver, argc, argv, size, RB_PASS_CALLED_KEYWORDS)
#define RETURN_ENUMERATOR_KW(receiver, argc, argv, keywords) RETURN_SIZED_ENUMERATOR_KW(receiver, argc, argv, 0, keywords)
#define RETURN_ENUMERATOR(receiver, argc, argv) RETURN_SIZED_ENUMERATOR(receiver, argc, argv, 0)

#define RUBY_UBF_IO ((rb_unblock_function_t *)-1)
#define RUBY_UBF_PROCESS RUBY_UBF_IO
#define RB_EXT_RACTOR_SAFE(is_safe) rb_ext_ractor_safe(is_safe)
#define RUBY_INIT_STACK \
    VALUE balas_stack_top; \
    ruby_init_stack(&balas_stack_top);

#define RUBY_GLOBAL_SETUP
#define ruby_start_main(function, argc, argv) function(argc, argv)
#define InitVM(name) \
    { \
        void InitVM_##name(void); \
        InitVM_##name(); \
    }

#define rb_orig_errno errno
#define rb_orig_errno_ptr() (&errno)

#define ruby_verbose (*rb_ruby_verbose_ptr())
#define ruby_debug (*rb_ruby_debug_ptr())

#define RUBY_EVENT_NONE 0x0000
#define RUBY_EVENT_LINE 0x0001
#define RUBY_EVENT_CLASS 0x0002
#define RUBY_EVENT_END 0x0004
#define RUBY_EVENT_CALL 0x0008
#define RUBY_EVENT_RETURN 0x0010
#define RUBY_EVENT_C_CALL 0x0020
#define RUBY_EVENT_C_RETURN 0x0040
#define RUBY_EVENT_RAISE 0x0080
#define RUBY_EVENT_ALL 0x00ff
#define RUBY_EVENT_B_CALL 0x0100
#define RUBY_EVENT_B_RETURN 0x0200
#define RUBY_EVENT_THREAD_BEGIN 0x0400
#define RUBY_EVENT_THREAD_END 0x0800
#define RUBY_EVENT_FIBER_SWITCH 0x1000
#define RUBY_EVENT_SCRIPT_COMPILED 0x2000
#define RUBY_EVENT_RESCUE 0x4000
#define RUBY_EVENT_TRACEPOINT_ALL 0xffff

#define RUBY_EVENT_RESERVED_FOR_INTERNAL_USE 0x30000
#define RUBY_EVENT_SWITCH 0x40000
#define RUBY_INTERNAL_EVENT_SWITCH 0x40000
#define RUBY_INTERNAL_EVENT_NEWOBJ 0x100000
#define RUBY_INTERNAL_EVENT_FREEOBJ 0x200000
#define RUBY_INTERNAL_EVENT_GC_START 0x400000
#define RUBY_INTERNAL_EVENT_GC_END_MARK 0x800000
#define RUBY_INTERNAL_EVENT_GC_END_SWEEP 0x1000000
#define RUBY_INTERNAL_EVENT_GC_ENTER 0x2000000
#define RUBY_INTERNAL_EVENT_GC_EXIT 0x4000000
#define RUBY_INTERNAL_EVENT_OBJSPACE_MASK 0x7f00000
#define RUBY_INTERNAL_EVENT_MASK 0xffff0000

#endif
