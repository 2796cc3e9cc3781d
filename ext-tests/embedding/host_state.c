/* What a host's own code, which has no Ruby frame, shares with the code that it evaluates. */
#include <ruby.h>
#include <signal.h>

static VALUE shout(VALUE self, VALUE text) { return printf("<%s>", StringValueCStr(text)), Qnil; }

int main(void) {
    char *options[] = {"host", "--disable-gems", "-e", ""};
    setvbuf(stdout, NULL, _IONBF, 0);
    ruby_init();
    ruby_options(4, options);
    rb_eval_string("STDOUT.sync = true");

    rb_lastline_set(rb_str_new_cstr("line"));
    rb_eval_string("p $_; $_ = $_.upcase");
    rb_p(rb_lastline_get());
    rb_funcall(rb_eval_string("/b(.)/"), rb_intern("match"), 1, rb_str_new_cstr("abc"));
    rb_p(rb_backref_get());
    rb_eval_string("p $1; 'xy' =~ /y/");
    rb_p(rb_backref_get());

    rb_stdout = rb_obj_alloc(rb_cObject);
    rb_define_singleton_method(rb_stdout, "write", shout, 1);
    rb_eval_string("GC.start; print 'redirected'; $stdout = STDOUT; puts");
    rb_p(rb_stdout);
    rb_output_rs = rb_str_new_cstr("!\n");
    rb_eval_string("GC.start; print 'separated'; $\\ = nil");
    rb_p(rb_output_rs);

    int state;
    rb_eval_string("local = 1");
    rb_eval_string_wrap("def wrapped = 2; p self, wrapped, defined?(local)", &state);
    rb_eval_string("p defined?(local), defined?(wrapped), TOPLEVEL_BINDING.local_variables");
    puts(rb_sourcefile());

    signal(SIGINT, SIG_DFL);
    rb_eval_string("trap(:INT) { }");
    state = ruby_cleanup(0);
    printf("%d\n", signal(SIGINT, SIG_DFL) == SIG_DFL);
    return state;
}
