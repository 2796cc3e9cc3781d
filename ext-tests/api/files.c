#include "fixtures/check.h"
#include <ruby/util.h>

static void collect(const char *path, VALUE list, void *encoding) { rb_ary_push(list, rb_enc_str_new_cstr(path, encoding)); }

GROUP(paths) {
    VALUE found = rb_ary_new();
    char *folder;
    CHECK(rb_get_path(STR("a")), rb_get_path(EVAL(answering(to_path: "b"))), rb_get_path_no_checksafe(STR("c")), rb_str_encode_ospath(STR("é")), rb_get_path(STR("a\0")));
    CHECK(rb_get_path(Qnil));
    CHECK(rb_get_path(EVAL("a".encode("UTF-16LE"))));
    CHECK(rb_is_absolute_path("/a"), rb_is_absolute_path("~/a"), rb_is_absolute_path(""));
    CHECK(rb_file_expand_path(STR("../b"), STR("/x/y")), rb_file_expand_path(STR("a"), Qnil), rb_file_absolute_path(STR("~"), STR("/x")));
    CHECK(rb_file_s_expand_path(ARGS(STR("/a/./b"))), rb_file_s_absolute_path(ARGS(STR("~"), STR("/"))), rb_file_s_expand_path(0, NULL));
    CHECK(rb_file_dirname(STR("/a/b/")), rb_file_dirname(STR("a")), rb_file_dirname(INT(1)));
    CHECK(rb_file_directory_p(Qnil, STR(".")), rb_file_directory_p(Qnil, STR("counted.rb")), rb_file_directory_p(Qnil, EVAL(File.open("."))));
    CHECK(rb_file_size(EVAL(File.open("counted.rb"))), rb_file_size(EVAL(answering(size: 3))), rb_file_size(Qnil));
    CHECK(rb_dir_getwd(), folder = ruby_getcwd(), (ruby_xfree(folder), 0));
    AFTER(rb_glob("[cw]*.rb", collect, found), rb_ary_sort(found));
}

GROUP(loading) {
    int state;
    CHECK(rb_provided("counted.rb"), rb_require("counted"), rb_require_string(STR("counted")), rb_f_require(Qnil, STR("counted.rb")), rb_provided("counted.rb"), EVAL($count));
    CHECK(rb_require("none such"));
    CHECK(rb_require_string(INT(1)));
    AFTER(rb_load(STR("counted.rb"), 0); rb_load(STR("wrapped.rb"), 1), EVAL($count), EVAL(defined?(WRAPPED)));
    AFTER(rb_load_protect(STR("none such"), 0, &state), state, rb_errinfo(), (rb_set_errinfo(Qnil), 0));
    AFTER(rb_provide("virtual.so"), rb_provided("virtual"), rb_require("virtual"), EVAL($LOADED_FEATURES.last));
    CHECK(rb_find_file(STR("counted.rb")), rb_find_file(STR("counted")), rb_find_file(STR("./counted.rb")));
    CHECK(rb_eval_string("[__FILE__, 'é', name]"), rb_eval_string_wrap("INSIDE = 1", &state), state, EVAL(defined?(INSIDE)));
    CHECK(rb_ext_resolve_symbol("files", "Init_files") != NULL, rb_ext_resolve_symbol("files", "none") != NULL, rb_ext_resolve_symbol("counted", "Init_files") != NULL);
}

void Init_files(void) { define_checks(); }
