/* Starting and stopping in single steps, with the data that such a program holds its own copies of. */
#include <ruby.h>
#include <ruby/onigmo.h>
#include <ruby/version.h>
#include <ruby/vm.h>

static VALUE compile(VALUE name) { return rb_load_file_str(name) && rb_load_file(RSTRING_PTR(name)) ? Qtrue : Qfalse; }

int main(void) {
    RUBY_INIT_STACK;
    ruby_init();
    ruby_prog_init();
    printf("%.10s, %s, %s\n", ruby_description, ruby_release_date, ruby_copyright);

    const char *scripts[] = {"../api/fixtures/show.rb", "absent.rb"};
    for (int at = 0; at < 2; at++) {
        int state;
        VALUE result = rb_protect(compile, rb_str_new_cstr(scripts[at]), &state);
        printf("%s: %s\n", scripts[at], rb_obj_classname(state ? rb_errinfo() : result));
        rb_set_errinfo(Qnil);
    }

    const UChar source[] = "a\\{2\\}", text[] = "baa";
    OnigRegex regex;
    onig_set_default_syntax(ONIG_SYNTAX_GREP);
    onig_new(&regex, source, source + 6, ONIG_OPTION_NONE, ONIG_ENCODING_ASCII, ONIG_SYNTAX_DEFAULT, NULL);
    printf("%td\n", onig_search(regex, text, text + 3, text, text + 3, NULL, ONIG_OPTION_NONE));
    onig_free(regex);
    onig_set_default_syntax(NULL);
    printf("%d\n", ONIG_SYNTAX_DEFAULT == ONIG_SYNTAX_RUBY);

    int status = ruby_cleanup(0);
    printf("%d\n", ruby_vm_destruct(NULL));
    return status;
}
