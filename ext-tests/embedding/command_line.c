/* An embedder that goes through Ruby's own option parser, and reads the data exports by copy relocation. */
#include <ruby.h>

int main(int argc, char **argv) {
    ruby_sysinit(&argc, &argv);
    RUBY_INIT_STACK;
    ruby_init();
    rb_define_const(rb_cObject, "HOST", rb_class_name(rb_eTypeError));
    char *options[] = {"host", "--disable-gems", "-e", "at_exit { puts :bye }; p HOST, ARGV, $0; exit 3", "extra"};
    return ruby_run_node(ruby_options(5, options));
}
