#include "fixtures/check.h"

GROUP(making) {
    VALUE list = EVAL([3, 1, 2]), slots[3] = {Qtrue, Qtrue, Qtrue};
    CHECK(rb_ary_new_capa(100), rb_ary_new_capa(0));
    CHECK(rb_ary_new_capa(-1));
    CHECK(rb_ary_new_capa(LONG_MAX));
    CHECK(rb_ary_hidden_new(3), RARRAY_LEN(rb_ary_push(rb_ary_hidden_new(0), Qnil)));
    CHECK((rb_ary_new_from_args)(10, INT(0), INT(1), INT(2), INT(3), INT(4), INT(5), INT(6), INT(7), INT(8), INT(9)));
    CHECK((rb_ary_new_from_args)(-1));
    CHECK(rb_ary_new_from_values(3, NULL));
    CHECK(rb_ary_dup(list), rb_obj_class(rb_ary_dup(EVAL(Class.new(Array).new(2)))));
    CHECK(rb_ary_resurrect(rb_ary_push(rb_ary_hidden_new(1), INT(1))));
    CHECK(rb_check_array_type(list), rb_check_array_type(INT(1)), rb_check_array_type(EVAL(answering(to_ary: [1]))));
    CHECK(rb_check_array_type(EVAL(answering(to_ary: 1))));
    CHECK(rb_ary_to_ary(list) == list, rb_ary_to_ary(Qnil), rb_ary_to_ary(EVAL(1..2)));
    CHECK(rb_Array(Qnil), rb_Array(EVAL(1..2)), rb_Array(EVAL({a: 1})), rb_Array(INT(1)));
    CHECK(rb_Array(EVAL(answering(to_a: 1))));
    CHECK(rb_enum_values_pack(0, NULL), rb_enum_values_pack(ARGS(list)), rb_enum_values_pack(ARGS(INT(1), INT(2))));
    AFTER(rb_mem_clear(slots, 2), rb_ary_new_from_values(3, slots));
}

static VALUE tenfold(VALUE object, long index) { return INT(index * 10); }

GROUP(reading) {
    VALUE list = EVAL([3, 1, 2]), pairs = EVAL([[1, :a], 5, [2, :b]]);
    CHECK((rb_ary_entry)(list, 0), (rb_ary_entry)(list, -1), (rb_ary_entry)(list, 3), (rb_ary_entry)(list, LONG_MIN));
    CHECK(rb_ary_subseq(list, 1, 5), rb_ary_subseq(list, 3, 1), rb_ary_subseq(list, 4, 1), rb_ary_subseq(list, -1, 1));
    CHECK(rb_ary_subseq(list, 0, -1), rb_ary_subseq(list, 1, LONG_MAX));
    CHECK(rb_ary_aref(ARGS(INT(-1)), list), rb_ary_aref(ARGS(INT(1), INT(2)), list), rb_ary_aref(ARGS(EVAL(..1)), list));
    CHECK(rb_ary_aref(0, NULL, list));
    CHECK(rb_ary_to_s(list), rb_ary_to_s(EVAL([])), rb_ary_to_s(EVAL(["é"])));
    CHECK(rb_ary_join(list, STR("-")), rb_ary_join(pairs, Qnil), rb_ary_join(EVAL([]), STR("-")));
    CHECK(rb_ary_join(EVAL(["a".encode("UTF-16LE")] * 2), Qnil));
    CHECK(rb_ary_join(list, INT(1)));
    CHECK(rb_ary_plus(list, pairs));
    CHECK(rb_ary_plus(list, INT(1)));
    CHECK(rb_ary_assoc(pairs, INT(2)), rb_ary_assoc(pairs, INT(5)), rb_ary_rassoc(pairs, SYM(a)), rb_ary_rassoc(pairs, Qnil));
    CHECK(rb_ary_includes(list, DBL2NUM(1.0)), rb_ary_includes(list, Qnil));
    CHECK(rb_ary_cmp(list, EVAL([3, 2])), rb_ary_cmp(list, list), rb_ary_cmp(list, INT(1)));
    CHECK(rb_ary_sort(list), list);
    CHECK(rb_ary_sort(pairs));
    CHECK(rb_ary_each(list));
    CHECK(rb_get_values_at(Qnil, 4, ARGS(INT(1), INT(-1), EVAL(2..5), EVAL(1.9), EVAL(6..7)), tenfold));
    CHECK(rb_get_values_at(Qnil, 4, ARGS(EVAL(-9..1)), tenfold));
    CHECK(rb_get_values_at(Qnil, 4, ARGS(STR("1")), tenfold));
}

GROUP(changing) {
    VALUE list = EVAL([3, 1, 2]), long_list = EVAL((1..40).to_a);
    AFTER(rb_ary_store(list, 5, Qtrue), list);
    AFTER(rb_ary_store(list, -3, Qtrue), list);
    TRY(rb_ary_store(list, -4, Qtrue));
    TRY(rb_ary_store(list, LONG_MAX, Qtrue));
    CHECK(rb_ary_cat(list, (VALUE[]){Qtrue, Qfalse}, 2), rb_ary_cat(list, NULL, 0));
    CHECK(rb_ary_concat(list, list), rb_ary_concat(list, EVAL(answering(to_ary: [0]))));
    CHECK(rb_ary_concat(list, Qnil));
    CHECK(rb_ary_unshift(list, Qnil), rb_ary_pop(list), rb_ary_shift(list), list);
    CHECK(rb_ary_clear(list), rb_ary_pop(list), rb_ary_shift(list));
    CHECK(rb_ary_resize(list, 5), rb_ary_resize(list, 1), rb_ary_resize(long_list, 2));
    CHECK(rb_ary_resize(list, LONG_MAX));
    CHECK(rb_ary_reverse(list), list);
    CHECK(rb_ary_rotate(list, 1), rb_ary_rotate(list, -2), rb_ary_rotate(list, 0), rb_ary_rotate(list, 3));
    CHECK(rb_ary_sort_bang(list), list);
    CHECK(rb_ary_delete(list, DBL2NUM(1.0)), rb_ary_delete(list, Qtrue), list);
    CHECK(rb_ary_delete_at(list, -1), rb_ary_delete_at(list, 7), rb_ary_delete_at(list, LONG_MIN), list);
    CHECK(rb_ary_replace(list, EVAL([:a])), rb_ary_replace(list, list));
    CHECK(rb_ary_replace(list, INT(1)));
    AFTER(rb_ary_store(rb_ary_subseq(long_list, 1, 30), 0, Qnil), rb_ary_entry(long_list, 1));
    AFTER(RARRAY_PTR(list)[1] = STR("unprotected"), rb_gc_start(), list);
}

GROUP(frozen) {
    VALUE list = rb_ary_freeze(EVAL([3, 1, 2]));
    CHECK(list, rb_obj_frozen_p(list));
    TRY(rb_ary_store(list, 0, Qnil));
    CHECK(rb_ary_push(list, Qnil));
    CHECK(rb_ary_cat(list, NULL, 0));
    CHECK(rb_ary_pop(list));
    CHECK(rb_ary_clear(list));
    CHECK(rb_ary_resize(list, 3));
    CHECK(rb_ary_rotate(list, 0));
    CHECK(rb_ary_delete(list, Qnil), rb_ary_delete_at(list, 9));
    CHECK(rb_ary_delete_at(list, 0));
}

/* Extensions keep their own lists in hidden Arrays, which have no class to find a method in. */
GROUP(hidden) {
    VALUE list = rb_ary_cat(rb_ary_hidden_new(4), (VALUE[]){INT(3), INT(1), INT(2)}, 3);
    CHECK(rb_ary_includes(list, INT(1)), rb_ary_delete(list, INT(1)), rb_ary_delete_at(list, 0), rb_ary_dup(list));
    CHECK(rb_ary_dup(rb_ary_sort_bang(list)), rb_ary_dup(rb_ary_reverse(list)), rb_ary_dup(rb_ary_rotate(list, 1)));
    CHECK(rb_ary_join(list, STR(",")), rb_ary_plus(list, list), rb_ary_subseq(list, 1, 1));
}

GROUP_WITH_BLOCK(with_a_block, proc { |a, b| Checks.show([a, b]) unless b; b <=> a }) {
    VALUE list = EVAL([3, 1, 2]);
    CHECK(rb_ary_each(list));
    CHECK(rb_ary_sort(list), rb_ary_sort_bang(list));
    CHECK(rb_ary_delete(list, INT(7)));
}

/* The C functions are not looked up by name, so redefining the methods does not affect them. */
GROUP(redefined) {
    VALUE list = EVAL([3, 1, 2]);
    TRY(EVAL(class Array; def rassoc(_) = :redefined; undef rotate!; prepend(Module.new { def assoc(_) = :prepended }) end));
    CHECK(rb_ary_rassoc(list, Qnil), rb_ary_assoc(list, Qnil), rb_ary_rotate(list, 1));
    TRY(EVAL(def Marshal.dump(_) = :redefined; def Kernel.Rational(*) = :redefined));
    CHECK(rb_marshal_dump(list, Qnil), rb_Rational(INT(1), INT(2)));
}

GROUP(adding_nothing) {
    CHECK(rb_ary_concat(EVAL([1].freeze), rb_ary_new()));
}

void Init_arrays(void) { define_checks(); }
