#include "fixtures/check.h"
#include <ruby/ractor.h>
#include <ruby/util.h>

static rb_ractor_local_key_t value_key, pointer_key;

static VALUE own_entries(VALUE self) {
    return LIST(rb_ractor_local_storage_value(value_key), rb_ractor_local_storage_ptr(pointer_key) ? Qtrue : Qfalse);
}

GROUP(storage) {
    VALUE found = Qfalse;
    CHECK(rb_cRactor, rb_ractor_local_storage_value(value_key), rb_ractor_local_storage_value_lookup(value_key, &found), found);
    AFTER(rb_ractor_local_storage_value_set(value_key, STR("kept")); rb_gc(), rb_ractor_local_storage_value_lookup(value_key, &found), found);
    AFTER(rb_ractor_local_storage_ptr_set(pointer_key, ruby_strdup("kept")), (char *)rb_ractor_local_storage_ptr(pointer_key));
    CHECK(EVAL(own_entries), EVAL(Ractor.new { own_entries }.value));
}

GROUP(sharing) {
    VALUE list = EVAL(["a"]);
    CHECK(rb_ractor_shareable_p(list), rb_ractor_shareable_p(rb_ractor_make_shareable_copy(list)), rb_obj_frozen_p(list), rb_ary_entry(rb_ractor_make_shareable(list), 0));
    CHECK(rb_ractor_shareable_p(EVAL(["a".freeze].freeze)), rb_ractor_shareable_p(EVAL(["a"].freeze)));
    CHECK(rb_ractor_stdin(), rb_ractor_stdout(), rb_ractor_stderr());
    AFTER(rb_ractor_stdin_set(EVAL(STDERR)); rb_ractor_stderr_set(EVAL(STDOUT)); rb_ractor_stdout_set(EVAL(STDOUT.dup)), EVAL([$stdin, $stderr, $stdout == STDOUT]));
}

void Init_ractors(void) {
    value_key = rb_ractor_local_storage_value_newkey();
    pointer_key = rb_ractor_local_storage_ptr_newkey(&rb_ractor_local_storage_type_free);
    rb_ext_ractor_safe(true);
    rb_define_global_function("own_entries", own_entries, 0);
    define_checks();
}
