/* Taking paths apart, finding files, and a few small services. */
#include <ruby.h>
#include <ruby/encoding.h>

static VALUE parts(VALUE self, VALUE path) {
    const char *start = RSTRING_PTR(path), *end = RSTRING_END(path);
    rb_encoding *encoding = rb_enc_get(path);
    const char *last = rb_enc_path_last_separator(start, end, encoding);
    return rb_ary_new_from_args(4, LONG2NUM(rb_enc_path_skip_prefix(start, end, encoding) - start),
                                LONG2NUM(rb_enc_path_next(start, end, encoding) - start),
                                last ? LONG2NUM(last - start) : Qnil,
                                LONG2NUM(rb_enc_path_end(start, end, encoding) - start));
}

static VALUE find(VALUE self, VALUE name) {
    static const char *const suffixes[] = {".txt", ".rb", NULL};
    int found = rb_find_file_ext(&name, suffixes);
    return rb_assoc_new(INT2NUM(found), rb_funcall(rb_cFile, rb_intern("basename"), 1, name));
}

static VALUE deprecate(VALUE self) {
    rb_category_compile_warn(RB_WARN_CATEGORY_DEPRECATED, "old.rb", 7, "%d is old", 3);
    return Qnil;
}

static VALUE copy_module(VALUE self, VALUE original) {
    return rb_mod_init_copy(rb_obj_alloc(rb_cModule), original);
}

void Init_paths(void) {
    rb_define_global_function("parts", parts, 1);
    rb_define_global_function("find", find, 1);
    rb_define_global_function("deprecate", deprecate, 0);
    rb_define_global_function("copy_module", copy_module, 1);
}
