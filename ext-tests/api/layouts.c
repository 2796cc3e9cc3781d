/* Extensions that reach into objects through the macros, hide them, or put their own data under a core class. */
#include "fixtures/check.h"

static const rb_data_type_t number_type = {"number", {NULL, RUBY_DEFAULT_FREE, NULL, NULL, {0}}, NULL, NULL, RUBY_TYPED_FREE_IMMEDIATELY};

static VALUE allocate(VALUE klass) { return rb_data_typed_object_zalloc(klass, sizeof(long), &number_type); }
static VALUE get_number(VALUE self) { return INT(*(long *)rb_check_typeddata(self, &number_type)); }
static VALUE set_number(VALUE self, VALUE number) { return *(long *)rb_check_typeddata(self, &number_type) = NUM2LONG(number), self; }

static void define_data_class(const char *name, VALUE superclass) {
    VALUE klass = rb_define_class(name, superclass);
    rb_define_alloc_func(klass, allocate);
    rb_define_method(klass, "_dump_data", get_number, 0);
    rb_define_method(klass, "_load_data", set_number, 1);
}

GROUP(data_under_core_classes) {
    define_data_class("Fault", rb_eStandardError);
    define_data_class("Quantity", rb_cNumeric);
    define_data_class("Thing", rb_cObject);
    define_data_class("Bare", rb_cBasicObject);
    CHECK(EVAL(Fault.new("made")), EVAL(begin; raise Fault, "raised"; rescue Fault; [$!.message, $!._dump_data, $!.backtrace.first, $!.cause]; end));
    TRY(rb_raise(EVAL(Fault), "from %s", "C"));
    CHECK(EVAL(Fault.new("a").exception("b").then { [it, it._dump_data, it.full_message(highlight: false)] }), EVAL(Fault.new("a") == Fault.new("a")));
    CHECK(EVAL(Quantity.new.then { [it.integer?, it.dup.equal?(it), it.coerce(it).size, (1 + it rescue $!.class)] }));
    CHECK(EVAL(Thing.new._load_data(7).instance_eval { @a = [1]; self }.then { Marshal.load(Marshal.dump([it, it])) }.then { [it[0], it[0]._dump_data, it.uniq.size] }));
    CHECK(EVAL(Thing.new._load_data(7).instance_eval { 20.times { instance_variable_set("@v#{it}", it.to_s) }; GC.start; [@v19, dup._dump_data, clone.instance_variables.size] }));
    CHECK(EVAL(Thing.new.then { |thing| def thing.own = 1; [thing.clone.own, {thing => 1}[thing], ObjectSpace::WeakMap.new.tap { it[thing] = 2 }[thing]] }));
    CHECK(EVAL(Class.new(Thing) { def initialize(n) = _load_data(@n = n) }.then { |klass| Array.new(300) { klass.new(it)._dump_data }.sum }), EVAL(Bare.new._dump_data));
    CHECK(EVAL(Thing.dup.new._dump_data), EVAL(Thing.instance_method(:_dump_data).bind(Thing.allocate).call), EVAL(Thing.new.freeze.instance_variable_set(:@a, 1)));
}

GROUP(flags) {
    VALUE thing = EVAL($thing = Thing.new), object = EVAL($object = Object.new), list = EVAL($list = [1]);
    AFTER(FL_SET(thing, FL_USER0 | FL_USER7 | FL_USER18); EVAL($thing.instance_variable_set(:@a, 1); 4.times { GC.start }; $thing.freeze), FL_ALL(thing, FL_USER0 | FL_USER7 | FL_USER18), FL_ANY(thing, FL_USER1));
    AFTER(OBJ_FREEZE(object), OBJ_FROZEN(object), EVAL($object.instance_variable_set(:@a, 1)));
    AFTER(FL_SET_RAW(list, FL_FREEZE), EVAL(300.times.count { ($list << 1; false) rescue true }));
    CHECK(TYPE(EVAL(1..2)), TYPE(EVAL(Set[])), TYPE(EVAL(IOError.new)), TYPE(EVAL("a".match(/a/))), TYPE(EVAL(Data.define.new)));
    CHECK(FL_TEST(rb_singleton_class(object), FL_SINGLETON) != 0, CLASS_OF(object) == rb_singleton_class(object), RCLASS_SUPER(rb_cInteger), RBASIC_CLASS(list));
}

GROUP(string_bytes) {
    VALUE text = EVAL($text = "abc".dup), long_text = EVAL($long = "x" * 1000), made;
    char *bytes;
    AFTER(EVAL($text.ascii_only?; $text.hash); rb_str_modify(text); memcpy(RSTRING_PTR(text), "é", 2), EVAL([$text.size, $text.ascii_only?, $text.hash == "éc".hash]));
    AFTER(made = rb_str_new(NULL, 2); memcpy(RSTRING_PTR(made), "é", 2); ENCODING_SET(made, rb_utf8_encindex()), made, rb_str_length(made));
    AFTER(ENCODING_CODERANGE_SET(text, rb_usascii_encindex(), ENC_CODERANGE_7BIT), text, ENC_CODERANGE(text), ENCODING_GET(text));
    AFTER(EVAL($copy = $long.dup); rb_str_modify(long_text); RSTRING_PTR(long_text)[0] = 'y', EVAL([$long[0], $copy[0]]));
    AFTER(bytes = RSTRING_PTR(long_text); EVAL($long.dup; $long[1..]; $long.to_sym; $long.match?(/y/); {$long => 1}; $long.freeze; GC.start; Array.new(99) { "z" * 1000 }), bytes[0], bytes[999], bytes[1000]);
    AFTER(bytes = RSTRING_PTR(text); EVAL($text.dup; -$text; $text.encode("UTF-16LE"); GC.start), bytes, bytes == RSTRING_PTR(text));
    AFTER(rb_str_modify_expand(text, 100); memcpy(RSTRING_END(text), "def", 3); rb_gc(); rb_str_set_len(text, 6), text, RSTRING_PTR(text));
    AFTER(made = rb_str_buf_new(100); memcpy(RSTRING_PTR(made), "abc", 3); rb_str_resize(made, 3), made);
    AFTER(made = rb_str_buf_new(0); rb_str_set_len(made, rb_str_capacity(made)), RSTRING_END(made)[0]);
    CHECK(RSTRING_PTR(EVAL("ab cd".split[0])), RSTRING_PTR(EVAL(("ab" * 99)[0, 3])), RSTRING_PTR(EVAL(("ab" * 99).match(/ba/)[0])), RSTRING_END(EVAL(("ab" * 99).chop!))[0]);
}

GROUP(array_elements) {
    VALUE list = EVAL($list = Array.new(100, &:to_s)), slice = EVAL($list[10, 50]);
    AFTER(EVAL(5.times { $list.shift }; $list.unshift(:front)), RARRAY_AREF(list, 0), RARRAY_AREF(list, 1), RARRAY_LEN(list), RARRAY_CONST_PTR(slice)[49]);
    AFTER(EVAL(4.times { GC.start }); rb_ary_modify(list); RARRAY_ASET(list, 10, STR("young")); EVAL(GC.start(full_mark: false); Array.new(999, &:to_s)), RARRAY_AREF(list, 10), RARRAY_AREF(slice, 0));
    AFTER(rb_ary_modify(list); RARRAY_PTR_USE(list, items, MEMMOVE(items, items + 1, VALUE, 99)), EVAL($list.first(2)), RARRAY_AREF(slice, 0));
}

static int count_pair(VALUE key, VALUE value, VALUE count) { return ++*(int *)count, ST_CONTINUE; }

GROUP(hidden_objects) {
    VALUE hash = rb_obj_hide(EVAL({a: 1})), text = rb_obj_hide(STR("é"));
    int count = 0;
    CHECK(rb_hash_aref(hash, SYM(a)), rb_hash_aref(hash, SYM(b)), rb_hash_aset(hash, STR("b"), INT(2)), rb_hash_fetch(hash, SYM(a)), rb_hash_delete(hash, SYM(a)), rb_hash_size(hash));
    CHECK(rb_hash_aref(rb_hash_set_ifnone(hash, INT(0)), SYM(b)), rb_hash_lookup(hash, SYM(b)), rb_hash_size(rb_hash_dup(hash)), rb_hash_fetch(hash, SYM(b)));
    AFTER(rb_hash_foreach(hash, count_pair, (VALUE)&count), count, rb_hash_clear(hash), rb_obj_reveal(hash, rb_cHash));
    CHECK(rb_str_concat(text, INT(97)), rb_str_resurrect(text), rb_str_plus(text, text), rb_str_subseq(text, 0, 2), rb_str_inspect(text), rb_str_intern(text));
    CHECK(rb_str_append(STR(""), text), rb_str_equal(text, STR("é")), rb_str_substr(text, 0, 1), rb_obj_class(text), rb_sprintf("%s", StringValueCStr(text)));
    CHECK(rb_str_new_frozen(text), rb_str_resurrect(rb_str_new_frozen(text)));
    CHECK(EVAL(ObjectSpace.each_object(Hash).all?(&:class)), rb_hash_size(hash));
}

void Init_layouts(void) { define_checks(); }
