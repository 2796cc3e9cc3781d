#include "fixtures/check.h"

GROUP(types) {
    VALUE text = STR("a"), listy = EVAL(answering(to_ary: [1], to_a: nil, to_s: 1));
    TRY(rb_check_type(text, T_STRING));
    TRY(rb_check_type(Qnil, T_HASH));
    TRY(rb_check_type(EVAL(2**70), T_FIXNUM));
    TRY(rb_check_type(EVAL(Time.at(0)), T_DATA));
    TRY(rb_unexpected_type(text, T_FILE));
    CHECK(rb_convert_type(listy, T_ARRAY, "Array", "to_ary"), rb_convert_type(text, T_ARRAY, "Array", "to_ary"));
    CHECK(rb_convert_type(Qnil, T_ARRAY, "List", "to_list"));
    CHECK(rb_convert_type(listy, T_ARRAY, "Array", "to_a"));
    CHECK(rb_check_convert_type(text, T_ARRAY, "Array", "to_ary"), rb_check_convert_type(listy, T_ARRAY, "Array", "to_a"), rb_check_convert_type(listy, T_STRING, "String", "to_s"));
    CHECK(rb_obj_classname(INT(1)), rb_obj_classname(EVAL(answering)), rb_obj_classname(EVAL(Class.new.new)));
    CHECK(rb_singleton_class(rb_cString), rb_singleton_class(Qnil), rb_singleton_class(INT(1)));
    CHECK(rb_obj_is_kind_of(text, rb_mComparable), rb_obj_is_kind_of(text, rb_cArray), rb_obj_is_kind_of(text, text));
    CHECK(rb_obj_is_instance_of(text, rb_cString), rb_obj_is_instance_of(text, rb_cObject), rb_obj_is_instance_of(text, Qnil));
    CHECK(rb_obj_hide(text), rb_obj_reveal(text, rb_cString), rb_obj_hide(INT(1)), rb_obj_reveal(Qnil, rb_cString));
}

GROUP_WITH_BLOCK(making, proc { :block }) {
    VALUE recorder = EVAL(Recorder), keywords = EVAL({a: 1}), object = rb_obj_alloc(recorder);
    CHECK(rb_class_new_instance(ARGS(INT(1), keywords), recorder), rb_class_new_instance_pass_kw(ARGS(keywords), recorder));
    CHECK(rb_class_new_instance_kw(ARGS(INT(1), keywords), recorder, RB_PASS_KEYWORDS));
    CHECK(rb_class_new_instance(0, NULL, rb_cInteger));
    CHECK(rb_class_new_instance(0, NULL, rb_mKernel));
    CHECK(rb_obj_alloc(rb_singleton_class(object)));
    CHECK(rb_obj_alloc(rb_cString), rb_obj_alloc(rb_cArray), rb_obj_alloc(rb_cHash), rb_obj_alloc(rb_cProc));
    AFTER(rb_obj_call_init(object, ARGS(keywords)), object);
    AFTER(rb_obj_call_init_kw(object, ARGS(keywords), RB_PASS_KEYWORDS), object);
}

GROUP(copying_and_freezing) {
    VALUE text = STR("a"), special = EVAL(answering(size: 1).freeze), singleton = rb_singleton_class(text);
    CHECK(rb_obj_clone(special), rb_obj_frozen_p(rb_obj_clone(special)), rb_obj_dup(special), rb_obj_dup(INT(1)));
    CHECK(rb_obj_class(rb_obj_dup(EVAL(Class.new(BasicObject) { def initialize_dup(_) = nil }.new))) != rb_cObject);
    CHECK(rb_obj_init_copy(text, STR("b")), rb_obj_init_copy(text, INT(1)));
    CHECK(rb_obj_frozen_p(text), rb_obj_freeze(text), rb_obj_frozen_p(singleton), rb_obj_freeze(INT(1)));
    AFTER(rb_obj_freeze_inline(text), text);
    AFTER(rb_freeze_singleton_class(text), rb_obj_frozen_p(singleton), text);
    TRY((rb_check_frozen)(text));
    TRY((rb_check_frozen)(special));
    TRY((rb_check_frozen)(rb_str_locktmp(text)));
    TRY(rb_check_copyable(special, text));
    TRY(rb_check_copyable(INT(1), text));
    TRY(rb_error_frozen_object(EVAL([1])));
    TRY(rb_error_frozen("thing"));
}

GROUP(comparing_and_showing) {
    VALUE text = STR("a"), nan = EVAL(0.0 / 0);
    CHECK(rb_obj_id(INT(1)), rb_obj_id(Qnil), rb_obj_id(text) == rb_funcall(text, NAME(object_id), 0), rb_obj_id(text) == rb_obj_id(nan));
    CHECK(rb_equal(rb_memory_id(text), rb_memory_id(text)), rb_equal(rb_memory_id(text), rb_memory_id(nan)));
    CHECK(rb_equal(INT(1), EVAL(1.0)), rb_equal(nan, nan), rb_equal(EVAL(answering("==": 0)), Qnil), rb_eql(INT(1), EVAL(1.0)), rb_eql(text, STR("a")));
    CHECK(rb_inspect(text), rb_inspect(EVAL(answering(inspect: 1))), rb_inspect(EVAL(answering(inspect: "é".encode("UTF-16LE")))));
    CHECK(rb_any_to_s(text), rb_any_to_s(EVAL(Class.new.new)));
    TRY(rb_p(text));
    AFTER(rb_extend_object(text, rb_mEnumerable), rb_obj_is_kind_of(text, rb_mEnumerable));
    TRY(rb_extend_object(INT(1), rb_mEnumerable));
    TRY(rb_extend_object(text, rb_cArray));
    TRY(rb_extend_object(text, INT(1)));
    CHECK(rb_obj_instance_eval(ARGS(STR("[upcase, __FILE__, __LINE__]"), STR("name"), INT(7)), text), rb_obj_instance_eval(0, NULL, text));
    CHECK(rb_marshal_dump(text, Qnil), rb_marshal_load(rb_marshal_dump(EVAL({a: [1.5]}), Qnil)), rb_marshal_load(INT(1)));
    CHECK(rb_marshal_dump(text, INT(1)));
}

/* CRuby allows one of these in a call of a C method, and loses the block with it. */
#define WITH_OWN_FRAME(name, call) \
    static VALUE name(VALUE self) { return call; }
WITH_OWN_FRAME(evaluate_in_object, rb_obj_instance_eval(0, NULL, INT(1)))
WITH_OWN_FRAME(execute_in_object, rb_obj_instance_exec(ARGS(INT(2), INT(3)), INT(1)))
WITH_OWN_FRAME(evaluate_in_module, rb_mod_module_eval(0, NULL, rb_cArray))
WITH_OWN_FRAME(execute_in_module, rb_mod_module_exec(ARGS(INT(2)), rb_cArray))

GROUP(evaluating_a_block) {
    rb_define_global_function("evaluate_in_object", evaluate_in_object, 0);
    rb_define_global_function("execute_in_object", execute_in_object, 0);
    rb_define_global_function("evaluate_in_module", evaluate_in_module, 0);
    rb_define_global_function("execute_in_module", execute_in_module, 0);
    CHECK(EVAL(evaluate_in_object { |*given| [self, given] }), EVAL(execute_in_object { |*given| [self, given] }));
    CHECK(EVAL(evaluate_in_module { |*given| [self, given] }), EVAL(execute_in_module { |*given| [self, given] }));
}

static int collect_two(ID name, VALUE value, st_data_t list) {
    return RARRAY_LEN(rb_ary_push(list, LIST(ID2SYM(name), value))) < 2 ? ST_CONTINUE : ST_STOP;
}

GROUP(instance_variables) {
    VALUE object = EVAL(Object.new.instance_eval { @a = 1; self }), text = STR("a"), seen = rb_ary_new(), error = EVAL(RuntimeError.new("why"));
    CHECK(rb_ivar_get(object, NAME(@a)), rb_attr_get(object, NAME(@b)), rb_iv_get(object, "@a"), rb_ivar_get(INT(1), NAME(@a)));
    CHECK(rb_ivar_set(text, NAME(@a), INT(2)), rb_iv_set(text, "secret", INT(3)), rb_iv_get(text, "secret"), rb_obj_instance_variables(text), (long)rb_ivar_count(text));
    CHECK(rb_ivar_set(INT(1), NAME(@a), Qnil));
    CHECK(rb_ivar_defined(object, NAME(@a)), rb_ivar_defined(object, NAME(a)), rb_ivar_defined(Qnil, NAME(@a)), (long)rb_ivar_count(Qnil));
    CHECK(rb_iv_get(error, "mesg"), rb_iv_set(error, "mesg", text), error);
    AFTER(rb_iv_set(object, "b", Qnil); rb_iv_set(object, "@c", Qnil); rb_ivar_foreach(object, collect_two, seen), seen, object);
    AFTER(rb_ivar_foreach(rb_exc_new_cstr(rb_eIOError, "closed"), collect_two, seen), seen);
    AFTER(rb_iv_set(text, "@b", INT(2)); rb_copy_generic_ivar(seen, text), rb_obj_instance_variables(seen));
    AFTER(rb_iv_set(text, "@b", INT(2)); rb_free_generic_ivar(text), rb_obj_instance_variables(text));
    CHECK(rb_obj_remove_instance_variable(object, SYM(@a)), rb_obj_remove_instance_variable(object, STR("@a")));
    CHECK(rb_iv_set(object, "secret", INT(3)), rb_iv_get(rb_obj_dup(object), "secret"), rb_iv_get(rb_marshal_load(rb_marshal_dump(object, Qnil)), "secret"));
}

GROUP(class_variables) {
    VALUE child = EVAL(Child), front = 0;
    CHECK(rb_cvar_defined(child, NAME(@@inherited)), rb_cvar_defined(child, NAME(@@none)), rb_cvar_get(child, NAME(@@inherited)));
    CHECK(rb_cvar_get(child, NAME(@@none)));
    CHECK(rb_cvar_find(child, NAME(@@inherited), &front), front);
    AFTER(rb_cvar_set(child, NAME(@@inherited), INT(2)), rb_cv_get(EVAL(Parent), "@@inherited"));
    AFTER(rb_cv_set(child, "@@own", INT(3)); rb_define_class_variable(child, "@@other", INT(4)), rb_mod_class_variables(0, NULL, child), rb_mod_class_variables(ARGS(Qfalse), child));
    CHECK(rb_cv_get(child, "own"));
    CHECK(rb_mod_remove_cvar(child, SYM(@@own)), rb_mod_remove_cvar(child, SYM(@@inherited)));
}

void Init_objects(void) { define_checks(); }
