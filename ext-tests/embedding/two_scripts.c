/* Each compiled script keeps its own node. */
// test: balas-only
#include <ruby.h>

static void *compile(const char *name, const char *source) {
    VALUE path = rb_sprintf("%s/%s", getenv("SCRATCH"), name);
    rb_funcall(rb_cFile, rb_intern("write"), 2, path, rb_str_new_cstr(source));
    return rb_load_file_str(path);
}

int main(void) {
    ruby_init();
    void *first = compile("first.rb", "p :first"), *second = compile("second.rb", "p :second");
    rb_gc();
    return ruby_exec_node(first) ? 1 : ruby_run_node(second);
}
