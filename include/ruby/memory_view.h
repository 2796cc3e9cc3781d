/* MemoryView: sharing a block of typed memory between extensions. */
#ifndef RUBY_MEMORY_VIEW_H
#define RUBY_MEMORY_VIEW_H 1

#include "ruby/ruby.h"

enum ruby_memory_view_flags {
    RUBY_MEMORY_VIEW_SIMPLE = 0x00,
    RUBY_MEMORY_VIEW_WRITABLE = 0x01,
    RUBY_MEMORY_VIEW_FORMAT = 0x02,
    RUBY_MEMORY_VIEW_MULTI_DIMENSIONAL = 0x04,
    RUBY_MEMORY_VIEW_STRIDES = 0x0c,
    RUBY_MEMORY_VIEW_ROW_MAJOR = 0x1c,
    RUBY_MEMORY_VIEW_COLUMN_MAJOR = 0x2c,
    RUBY_MEMORY_VIEW_ANY_CONTIGUOUS = 0x3c,
    RUBY_MEMORY_VIEW_INDIRECT = 0x4c
};

typedef struct rb_memory_view_item_component_t {
    char format;
    bool native_size_p, little_endian_p;
    size_t offset, size, repeat;
} rb_memory_view_item_component_t;

typedef struct rb_memory_view_t {
    VALUE obj;
    void *data;
    ssize_t byte_size;
    bool readonly;
    const char *format;
    ssize_t item_size;
    struct {
        const rb_memory_view_item_component_t *components;
        size_t length;
    } item_desc;
    ssize_t ndim;
    const ssize_t *shape, *strides, *sub_offsets;
    void *private_data;
    const struct rb_memory_view_entry *_memory_view_entry;
} rb_memory_view_t;

typedef bool (*rb_memory_view_get_func_t)(VALUE object, rb_memory_view_t *view, int flags);
typedef bool (*rb_memory_view_release_func_t)(VALUE object, rb_memory_view_t *view);
typedef bool (*rb_memory_view_available_p_func_t)(VALUE object);

typedef struct rb_memory_view_entry {
    rb_memory_view_get_func_t get_func;
    rb_memory_view_release_func_t release_func;
    rb_memory_view_available_p_func_t available_p_func;
} rb_memory_view_entry_t;

RBIMPL_SYMBOL_EXPORT_BEGIN()
extern VALUE rb_memory_view_exported_object_registry;
extern const rb_data_type_t rb_memory_view_exported_object_registry_data_type;
RBIMPL_SYMBOL_EXPORT_END()

#define rb_memory_view_is_contiguous(view) \
    (rb_memory_view_is_row_major_contiguous(view) || rb_memory_view_is_column_major_contiguous(view))

#endif
