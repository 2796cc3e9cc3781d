/* A program that embeds Ruby: it offers a C function to a script, calls the script, and handles its errors. */
#include <ruby.h>

static VALUE host_log(VALUE self, VALUE message) {
    printf("log: %s\n", StringValueCStr(message));
    return Qnil;
}

static VALUE price(VALUE quantity) { return rb_funcall(rb_path2class("Pricing"), rb_intern("total"), 1, quantity); }

static const char script[] =
    "module Pricing\n"
    "  def self.total(quantity)\n"
    "    raise ArgumentError, \"cannot sell #{quantity}\" unless quantity.positive?\n"
    "    log \"pricing #{quantity} on Ruby #{RUBY_VERSION}\"\n"
    "    quantity * (quantity >= 10 ? 90 : 100)\n"
    "  end\n"
    "end\n";

int main(void) {
    RUBY_INIT_STACK;
    ruby_init();
    rb_define_global_function("log", host_log, 1);
    rb_eval_string(script);

    static const int quantities[] = {3, 12, -1};
    for (size_t i = 0; i < sizeof quantities / sizeof *quantities; i++) {
        int state;
        VALUE total = rb_protect(price, INT2FIX(quantities[i]), &state);
        VALUE line = state ? rb_sprintf("error: %+" PRIsVALUE, rb_errinfo()) : rb_sprintf("total: %" PRIsVALUE, total);
        rb_set_errinfo(Qnil);
        puts(StringValueCStr(line));
    }
    return ruby_cleanup(0);
}
