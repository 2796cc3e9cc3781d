// A C++ binding in the usual style: Ruby's errors become C++ exceptions so that destructors run, and the reverse.
#include <ruby.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct RubyJump {
    int state;
};

long open_guards = 0;

struct Guard {
    Guard() { open_guards++; }
    ~Guard() { open_guards--; }
};

template <typename Body> VALUE into_ruby(Body body) {
    int state;
    VALUE result = rb_protect([](VALUE data) { return (*reinterpret_cast<Body *>(data))(); }, reinterpret_cast<VALUE>(&body), &state);
    if (state) throw RubyJump{state};
    return result;
}

template <typename Body> VALUE from_ruby(Body body) {
    int state = 0;
    VALUE error = Qnil;
    try {
        return body();
    } catch (const RubyJump &jump) {
        state = jump.state;
    } catch (const std::exception &exception) {
        error = rb_exc_new_cstr(rb_eRangeError, exception.what());
    }
    if (state) rb_jump_tag(state);
    rb_exc_raise(error);
}

VALUE sort_numbers(VALUE self, VALUE list) {
    Check_Type(list, T_ARRAY);
    return from_ruby([&] {
        Guard guard;
        std::vector<VALUE> numbers(RARRAY_CONST_PTR(list), RARRAY_CONST_PTR(list) + RARRAY_LEN(list));
        if (!std::all_of(numbers.begin(), numbers.end(), [](VALUE item) { return FIXNUM_P(item); })) {
            throw std::invalid_argument("not all of " + std::to_string(numbers.size()) + " are small integers");
        }
        std::stable_sort(numbers.begin(), numbers.end(), [](VALUE left, VALUE right) {
            Guard inner;
            return RTEST(into_ruby([&] { return rb_yield_values(2, left, right); }));
        });
        return rb_ary_new_from_values(numbers.size(), numbers.data());
    });
}

struct Cleanup {
    VALUE callable;
    ~Cleanup() {
        try {
            into_ruby([&] { return rb_funcall(callable, rb_intern("call"), 0); });
        } catch (const RubyJump &) {
        }
    }
};

// The destructor runs Ruby code while an error of Ruby's waits to be resumed.
VALUE with_cleanup(VALUE self, VALUE callable) {
    return from_ruby([&] {
        Cleanup cleanup{callable};
        return into_ruby([] { return rb_yield(Qnil); });
    });
}

} // namespace

extern "C" void Init_unwinding(void) {
    rb_define_global_function("sort_numbers", sort_numbers, 1);
    rb_define_global_function("with_cleanup", with_cleanup, 1);
    rb_define_global_function("open_guards", +[](VALUE) { return LONG2NUM(open_guards); }, 0);
}
