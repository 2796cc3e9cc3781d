// Wrapped C++ objects, and what the collector does with them.
#include <ruby.h>

#include <vector>

namespace {

long live = 0;

struct Bag {
    std::vector<VALUE> items;
    Bag() { live++; }
    ~Bag() { live--; }
};

void mark_bag(void *bag) {
    for (VALUE item : static_cast<Bag *>(bag)->items) rb_gc_mark(item);
}

void free_bag(void *bag) { delete static_cast<Bag *>(bag); }

const rb_data_type_t bag_type = {"Bag", {mark_bag, free_bag, nullptr, nullptr, {}}, nullptr, nullptr, RUBY_TYPED_FREE_IMMEDIATELY};

Bag *get_bag(VALUE self) {
    Bag *bag;
    return TypedData_Get_Struct(self, Bag, &bag_type, bag);
}

VALUE allocate_bag(VALUE klass) { return TypedData_Wrap_Struct(klass, &bag_type, new Bag); }

VALUE add(VALUE self, VALUE item) {
    get_bag(self)->items.push_back(item);
    return self;
}

VALUE items_of(VALUE self, VALUE bag) { return rb_ary_new_from_values(get_bag(bag)->items.size(), get_bag(bag)->items.data()); }
VALUE live_count(VALUE self) { return LONG2NUM(live); }

VALUE kept = Qnil;

VALUE copies(VALUE self, VALUE count) {
    VALUE owner;
    VALUE *strings = ALLOCV_N(VALUE, owner, NUM2LONG(count));
    for (long i = 0; i < NUM2LONG(count); i++) strings[i] = rb_obj_as_string(LONG2NUM(i));
    rb_gc();
    VALUE array = rb_ary_new_from_values(NUM2LONG(count), strings);
    ALLOCV_END(owner);
    return array;
}

} // namespace

extern "C" void Init_data(void) {
    VALUE klass = rb_define_class("Bag", rb_cObject);
    rb_define_alloc_func(klass, allocate_bag);
    rb_define_method(klass, "<<", add, 1);
    rb_define_singleton_method(klass, "items_of", items_of, 1);
    rb_define_singleton_method(klass, "live", live_count, 0);
    rb_define_global_function("copies", copies, 1);
    rb_define_variable("$kept", &kept);
}
