/* A wrapped struct that holds output until it is freed. */
#include <ruby.h>

static void flush_note(void *note) {
    puts(note);
    xfree(note);
}

static const rb_data_type_t note_type = {.wrap_struct_name = "note", .function = {.dfree = flush_note}};

static VALUE note(VALUE self, VALUE text) {
    char *copy = ALLOC_N(char, RSTRING_LEN(text) + 1);
    return TypedData_Wrap_Struct(rb_cObject, &note_type, strcpy(copy, StringValueCStr(text)));
}

void Init_free_at_exit(void) { rb_define_global_function("note", note, 1); }
