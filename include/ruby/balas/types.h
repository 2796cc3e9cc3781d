/* The types that the prototypes mention. */
#ifndef RUBY_BALAS_TYPES_H
#define RUBY_BALAS_TYPES_H 1

typedef unsigned long VALUE;
typedef unsigned long ID;
#define SIGNED_VALUE long

/* A conversion that prints a VALUE: its to_s, or with the + flag its inspect. */
#define PRIsVALUE "li\v"
#define PRIdVALUE "ld"
#define PRIuVALUE "lu"
#define PRIoVALUE "lo"
#define PRIxVALUE "lx"
#define PRIXVALUE "lX"
#define PRIdSIZE "zd"
#define PRIuSIZE "zu"
#define PRIxSIZE "zx"
#define PRIiSIZE "zi"
#define PRIoSIZE "zo"
#define PRIXSIZE "zX"
#define PRIdPTRDIFF "td"
#define PRIiPTRDIFF "ti"
#define PRIoPTRDIFF "to"
#define PRIuPTRDIFF "tu"
#define PRIxPTRDIFF "tx"
#define PRIXPTRDIFF "tX"
#define RUBY_PRI_VALUE_MARK "\v"

typedef unsigned long st_data_t;
typedef st_data_t st_index_t;
typedef struct st_table st_table;
struct st_hash_type;
typedef int st_foreach_callback_func(st_data_t key, st_data_t value, st_data_t argument);
typedef int st_foreach_check_callback_func(st_data_t key, st_data_t value, st_data_t argument, int error);
typedef int st_update_callback_func(st_data_t *key, st_data_t *value, st_data_t argument, int existing);

typedef struct rb_data_type_struct rb_data_type_t;
typedef const struct OnigEncodingTypeST rb_encoding;
typedef struct rb_econv_t rb_econv_t;
typedef struct rb_io rb_io_t;
typedef struct rb_trace_arg_struct rb_trace_arg_t;
typedef struct rb_debug_inspector_struct rb_debug_inspector_t;
typedef struct rb_ractor_local_key_struct *rb_ractor_local_key_t;
typedef struct rb_vm_struct ruby_vm_t;
typedef struct rb_random_struct rb_random_t;
typedef struct rb_fiber_scheduler_blocking_operation rb_fiber_scheduler_blocking_operation_t;
struct OnigErrorInfo;
struct OnigSyntaxType;
struct rb_execarg;
struct rb_fiber_scheduler_blocking_operation_state;
struct rb_thread_struct;
struct rb_io_encoding;
struct rb_memory_view_t;
struct rb_memory_view_entry;
struct rb_memory_view_item_component_t;
struct rb_ractor_local_storage_type;
struct re_pattern_buffer;
struct re_registers;

#define RB_BLOCK_CALL_FUNC_STRICT 1
#define RUBY_BLOCK_CALL_FUNC_TAKES_BLOCKARG 1
#define RB_BLOCK_CALL_FUNC_ARGLIST(yielded, data) VALUE yielded, VALUE data, int argc, const VALUE *argv, VALUE blockarg
typedef VALUE rb_block_call_func(RB_BLOCK_CALL_FUNC_ARGLIST(yielded, data));
typedef rb_block_call_func *rb_block_call_func_t;

/* A method's function takes as many VALUEs as its arity says. */
typedef void (*balas_any_func_t)(void);
typedef VALUE (*balas_method_func_t)(ANYARGS);
typedef VALUE (*rb_alloc_func_t)(VALUE klass);
typedef VALUE rb_enumerator_size_func(VALUE receiver, VALUE arguments, VALUE enumerator);
typedef VALUE rb_gvar_getter_t(ID name, VALUE *variable);
typedef void rb_gvar_setter_t(VALUE value, ID name, VALUE *variable);
typedef void rb_gvar_marker_t(VALUE *variable);
typedef VALUE rb_hash_update_func(VALUE key, VALUE old, VALUE value);
typedef int ruby_glob_func(const char *path, VALUE data, void *encoding);
typedef VALUE rb_blocking_function_t(void *data);
typedef void rb_unblock_function_t(void *data);
typedef void (*RUBY_DATA_FUNC)(void *data);
typedef VALUE (*balas_body_func_t)(VALUE data);
typedef VALUE (*balas_rescue_func_t)(VALUE data, VALUE exception);
typedef VALUE (*balas_recursive_func_t)(VALUE object, VALUE data, int is_recursive);
typedef void (*balas_exit_func_t)(ruby_vm_t *vm);
typedef void *(*balas_pointer_func_t)(void *data);
typedef uint32_t rb_event_flag_t;
typedef void (*rb_event_hook_func_t)(rb_event_flag_t event, VALUE data, VALUE self, ID name, VALUE klass);

typedef enum {
    RUBY_EVENT_HOOK_FLAG_SAFE = 0x1,
    RUBY_EVENT_HOOK_FLAG_DELETED = 0x2,
    RUBY_EVENT_HOOK_FLAG_RAW_ARG = 0x4
} rb_event_hook_flag_t;

typedef struct rb_internal_thread_event_data {
    VALUE thread;
} rb_internal_thread_event_data_t;
typedef struct rb_internal_thread_event_hook rb_internal_thread_event_hook_t;
typedef void (*rb_internal_thread_event_callback)(rb_event_flag_t event, const rb_internal_thread_event_data_t *about,
                                                  void *data);
typedef int rb_internal_thread_specific_key_t;

typedef enum {
    RB_WARN_CATEGORY_NONE,
    RB_WARN_CATEGORY_DEPRECATED,
    RB_WARN_CATEGORY_EXPERIMENTAL,
    RB_WARN_CATEGORY_PERFORMANCE,
    RB_WARN_CATEGORY_STRICT_UNUSED_BLOCK,
    RB_WARN_CATEGORY_DEFAULT_BITS = 0x06,
    RB_WARN_CATEGORY_ALL_BITS = 0x1e
} rb_warning_category_t;

typedef enum {
    econv_invalid_byte_sequence,
    econv_undefined_conversion,
    econv_destination_buffer_full,
    econv_source_buffer_empty,
    econv_finished,
    econv_after_output,
    econv_incomplete_input
} rb_econv_result_t;

enum rb_io_mode {
    RUBY_IO_MODE_READABLE = 0x1,
    RUBY_IO_MODE_WRITABLE = 0x2,
    RUBY_IO_MODE_READABLE_WRITABLE = 0x3,
    RUBY_IO_MODE_BINARY = 0x4,
    RUBY_IO_MODE_SYNCHRONISED = 0x8,
    RUBY_IO_MODE_TTY = 0x10,
    RUBY_IO_MODE_DUPLEX = 0x20,
    RUBY_IO_MODE_APPEND = 0x40,
    RUBY_IO_MODE_CREATE = 0x80,
    RUBY_IO_MODE_EXCLUSIVE = 0x400,
    RUBY_IO_MODE_TRUNCATE = 0x800,
    RUBY_IO_MODE_TEXT = 0x1000,
    RUBY_IO_MODE_EXTERNAL = 0x10000,
    RUBY_IO_MODE_TEXT_SET_ENCODING_FROM_BOM = 0x100000
};

enum rb_io_buffer_flags {
    RB_IO_BUFFER_EXTERNAL = 1,
    RB_IO_BUFFER_INTERNAL = 2,
    RB_IO_BUFFER_MAPPED = 4,
    RB_IO_BUFFER_SHARED = 8,
    RB_IO_BUFFER_LOCKED = 32,
    RB_IO_BUFFER_PRIVATE = 64,
    RB_IO_BUFFER_READONLY = 128,
    RB_IO_BUFFER_FILE = 256
};

enum rb_io_wait_readwrite { RB_IO_WAIT_READABLE, RB_IO_WAIT_WRITABLE };

typedef struct {
    VALUE begin, end, step;
    int exclude_end;
} rb_arithmetic_sequence_components_t;

typedef struct {
    int maxfd;
    fd_set *fdset;
} rb_fdset_t;

#endif
