#include "fixtures/check.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

GROUP(without_a_block) {
    CHECK(rb_block_given_p(), rb_yield(Qnil));
    TRY(rb_need_block());
    CHECK(rb_block_proc());
    CHECK(rb_block_lambda());
    CHECK(rb_each(EVAL([1])));
}

GROUP_WITH_BLOCK(yielding, proc { |*given, **keywords| [given, keywords] }) {
    VALUE keywords = EVAL({a: 1});
    AFTER(rb_need_block(), rb_block_given_p(), rb_yield(Qundef), rb_yield(LIST(INT(1), INT(2))), rb_yield(keywords));
    CHECK((rb_yield_values)(0), (rb_yield_values)(2, INT(1), INT(2)), rb_yield_values2(ARGS(INT(1), keywords)));
    CHECK(rb_yield_values_kw(ARGS(INT(1), keywords), RB_PASS_KEYWORDS));
    CHECK(rb_yield_splat(LIST(INT(1), keywords)), rb_yield_splat_kw(LIST(INT(1), keywords), RB_PASS_KEYWORDS), rb_yield_splat(INT(1)));
    CHECK(rb_yield_block(Qnil, Qnil, ARGS(INT(1), INT(2)), Qnil));
    CHECK(rb_block_call(EVAL([1, 2]), NAME(map), 0, NULL, NULL, Qnil), rb_block_call(EVAL([3]), NAME(map), 0, NULL, rb_yield_block, Qnil));
    CHECK(rb_proc_arity(rb_block_proc()), rb_proc_lambda_p(rb_block_proc()), rb_block_proc() == rb_block_proc());
}

GROUP_WITH_BLOCK(yielding_to_a_lambda, lambda { |a, b| Checks.show(a + b); 0 }) {
    CHECK(rb_yield_values(2, INT(1), INT(2)), rb_yield_splat(LIST(INT(3), INT(4))), rb_proc_lambda_p(rb_block_lambda()));
    CHECK(rb_yield(LIST(INT(1), INT(2))));
    CHECK(rb_each(EVAL(Class.new { def each = yield(5, 6) }.new)));
}

static VALUE describe(RB_BLOCK_CALL_FUNC_ARGLIST(first, data)) {
    return LIST(first, data, rb_ary_new_from_values(argc, argv), rb_keyword_given_p() ? Qtrue : Qfalse, rb_obj_is_proc(blockarg));
}

static VALUE stop(RB_BLOCK_CALL_FUNC_ARGLIST(first, data)) { rb_iter_break(); }
static VALUE stop_with_item(RB_BLOCK_CALL_FUNC_ARGLIST(first, data)) { rb_iter_break_value(first); }
static VALUE first_of(RB_BLOCK_CALL_FUNC_ARGLIST(row, data)) { return rb_block_call(row, NAME(each), 0, NULL, stop_with_item, Qnil); }

static VALUE each_item(VALUE list) { return rb_each(list); }

GROUP(functions_as_blocks) {
    VALUE relay = EVAL(Relay.new), keywords = EVAL({a: 1}), proc = rb_proc_new(describe, SYM(data));
    CHECK(rb_block_call(relay, NAME(pass), 0, NULL, describe, SYM(data)), rb_block_call(relay, NAME(pass), ARGS(INT(1), INT(2)), describe, Qnil));
    CHECK(rb_block_call_kw(relay, NAME(pass), ARGS(keywords), describe, Qnil, RB_PASS_KEYWORDS));
    CHECK(rb_block_call(keywords, NAME(map), 0, NULL, describe, Qnil), rb_block_call(EVAL([:a].each_with_index), NAME(map), 0, NULL, describe, Qnil));
    CHECK(rb_block_call(EVAL(1..), NAME(each), 0, NULL, stop, Qnil), rb_block_call(EVAL([[1, 2], [3, 4]]), NAME(map), 0, NULL, first_of, Qnil));
    CHECK(rb_iterate(each_item, EVAL([5, 6]), stop_with_item, Qnil));
    CHECK(rb_block_call(relay, NAME(ensuring), ARGS(INT(7)), stop_with_item, Qnil));
    CHECK(rb_proc_call(proc, LIST(INT(1), INT(2))), rb_proc_call_with_block(proc, 0, NULL, proc), rb_proc_arity(proc), rb_proc_lambda_p(proc));
    CHECK(rb_funcall(proc, NAME(source_location), 0), rb_funcall(proc, NAME(parameters), 0), proc);
}

GROUP(procs_and_methods) {
    VALUE proc = EVAL(proc { |*given, **keywords, &block| [given, keywords, block&.call] }), method = EVAL(method(:echo));
    VALUE keywords = EVAL({a: 1}), block = EVAL(proc { :given });
    CHECK(rb_obj_is_proc(proc), rb_obj_is_proc(method), rb_proc_arity(EVAL(proc { |a, b| })), rb_proc_arity(EVAL(->(a, b = 1) {})), rb_proc_lambda_p(EVAL(-> {})));
    CHECK(rb_proc_call(proc, LIST(keywords)), rb_proc_call_kw(proc, LIST(keywords), RB_PASS_KEYWORDS), rb_proc_call(EVAL(-> {}), LIST(Qnil)));
    CHECK(rb_proc_call_with_block(proc, ARGS(keywords), block), rb_proc_call_with_block_kw(proc, ARGS(keywords), Qnil, RB_PASS_KEYWORDS));
    CHECK(rb_method_call(ARGS(keywords), method), rb_method_call_kw(ARGS(keywords), method, RB_PASS_KEYWORDS));
    CHECK(rb_method_call_with_block(0, NULL, method, block), rb_method_call_with_block_kw(ARGS(keywords), method, block, RB_PASS_KEYWORDS));
    CHECK(rb_method_call(0, NULL, proc));
    CHECK(rb_method_call(0, NULL, EVAL(Kernel.instance_method(:itself))));
    CHECK(rb_funcall(rb_binding_new(), NAME(receiver), 0), rb_funcall(rb_binding_new(), NAME(local_variable_get), 1, SYM(name)));
}

static VALUE size_of(VALUE receiver, VALUE arguments, VALUE enumerator) { return LIST(receiver, arguments, rb_obj_class(enumerator)); }

GROUP(enumerators) {
    VALUE list = EVAL([1, 2, 3]), made;
    CHECK(made = rb_enumeratorize(list, SYM(each_cons), ARGS(INT(2))), rb_funcall(made, NAME(to_a), 0), rb_funcall(made, NAME(size), 0));
    CHECK(made = (rb_enumeratorize_with_size)(list, SYM(each_slice), ARGS(INT(2)), size_of), rb_funcall(made, NAME(next), 0), rb_funcall(made, NAME(size), 0));
    CHECK(rb_funcall(rb_enumeratorize_with_size(list, STR("each"), 0, NULL, size_of), NAME(size), 0));
    CHECK((rb_enumeratorize_with_size_kw)(list, SYM(each), ARGS(EVAL({a: 1})), NULL, RB_PASS_KEYWORDS));
    CHECK(rb_enumeratorize(EVAL([1].lazy), SYM(each_slice), ARGS(INT(2))));
}

void Init_blocks(void) { define_checks(); }
