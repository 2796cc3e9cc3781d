/* Reading the items of a MemoryView, and adding decorators to a converter. */
#include <ruby.h>
#include <ruby/encoding.h>
#include <ruby/memory_view.h>

static const ssize_t shape[] = {2, 2}, strides[] = {6, 3};

static bool get(VALUE object, rb_memory_view_t *view, int flags) {
    static char bytes[] = "\1\2\3\4\5\6\7\10\11\12\13\14";
    VALUE format = rb_iv_get(object, "@format");
    rb_memory_view_init_as_byte_array(view, object, bytes, 12, true);
    view->format = NIL_P(format) ? NULL : RSTRING_PTR(format);
    view->item_size = 3;
    view->ndim = 2;
    view->shape = shape;
    view->strides = strides;
    return true;
}

static bool release(VALUE object, rb_memory_view_t *view) { return true; }
static bool is_available(VALUE object) { return true; }
static const rb_memory_view_entry_t provider = {get, release, is_available};

static VALUE views_out(VALUE object) {
    st_table *counts = rb_check_typeddata(rb_memory_view_exported_object_registry, &rb_memory_view_exported_object_registry_data_type);
    st_data_t count;
    return st_lookup(counts, object, &count) ? SIZET2NUM(count) : Qnil;
}

static VALUE item(VALUE self, VALUE grid, VALUE row, VALUE column) {
    rb_memory_view_t view, second;
    ssize_t indices[] = {NUM2SSIZET(row), NUM2SSIZET(column)};
    rb_memory_view_get(grid, &view, 0);
    rb_memory_view_get(grid, &second, 0);
    VALUE result = rb_ary_new_from_args(2, rb_memory_view_get_item(&view, indices), views_out(grid));
    if (second.format) {
        rb_memory_view_prepare_item_desc(&second);
        rb_ary_push(result, SIZET2NUM(second.item_desc.length));
    }
    rb_memory_view_release(&view);
    rb_memory_view_release(&second);
    return rb_ary_push(result, views_out(grid));
}

static VALUE decorated(VALUE self, VALUE text, VALUE to, VALUE first, VALUE last) {
    rb_econv_t *converter = rb_econv_open(rb_enc_name(rb_enc_get(text)), RSTRING_PTR(to), 0);
    int at_first = rb_econv_decorate_at_first(converter, RSTRING_PTR(first));
    int at_last = rb_econv_decorate_at_last(converter, RSTRING_PTR(last));
    VALUE converted = rb_funcall(rb_econv_str_convert(converter, text, 0), rb_intern("b"), 0);
    int too_late = rb_econv_decorate_at_last(converter, "crlf_newline");
    rb_econv_close(converter);
    return rb_ary_new_from_args(4, INT2NUM(at_first), INT2NUM(at_last), converted, INT2NUM(too_late));
}

void Init_typed_items(void) {
    rb_memory_view_register(rb_define_class("Grid", rb_cObject), &provider);
    rb_define_global_function("item", item, 3);
    rb_define_global_function("decorated", decorated, 4);
}
