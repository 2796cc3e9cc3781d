#include "fixtures/check.h"
#include <ruby/memory_view.h>

GROUP(layouts) {
    static const ssize_t shape[] = {2, 3};
    static short cells[] = {1, 2, 3, 4, 5, 6};
    ssize_t strides[2];
    rb_memory_view_t view = {.data = cells, .item_size = 2, .ndim = 2, .shape = shape, .strides = strides};
    const char *error = NULL;
    CHECK(rb_memory_view_available_p(INT(1)), rb_memory_view_available_p(STR("a")));
    AFTER(rb_memory_view_fill_contiguous_strides(2, 2, shape, true, strides), strides[0], strides[1], rb_memory_view_is_row_major_contiguous(&view), rb_memory_view_is_column_major_contiguous(&view), *(short *)rb_memory_view_get_item_pointer(&view, (ssize_t[]){1, 0}));
    AFTER(rb_memory_view_fill_contiguous_strides(2, 2, shape, false, strides), strides[0], strides[1], rb_memory_view_is_row_major_contiguous(&view), rb_memory_view_is_column_major_contiguous(&view), *(short *)rb_memory_view_get_item_pointer(&view, (ssize_t[]){1, 0}));
    CHECK(rb_memory_view_item_size_from_format(NULL, &error), rb_memory_view_item_size_from_format("cd", &error), rb_memory_view_item_size_from_format("|cd", &error), rb_memory_view_item_size_from_format("l!3s>x", &error));
    CHECK(rb_memory_view_item_size_from_format("cZ", &error), error, rb_memory_view_item_size_from_format("d!", &error), error);
}

void Init_views(void) { define_checks(); }
