// Breaks the C API's contract in a way that Rust's bounds checks catch, from under C++ that would notice any unwinding.
#include <ruby.h>

namespace {

struct Witness {
    ~Witness() { fputs("a destructor ran\n", stderr); }
};

VALUE use_invented_id(VALUE self) {
    Witness witness;
    try {
        return INT2FIX(rb_is_const_id(0x7fffffff));
    } catch (...) {
        fputs("C++ caught it\n", stderr);
        return Qnil;
    }
}

VALUE give_up(VALUE self) { rb_bug("%d is too many", 3); }

} // namespace

extern "C" void Init_panic(void) {
    rb_define_global_function("use_invented_id", use_invented_id, 0);
    rb_define_global_function("give_up", give_up, 0);
}
