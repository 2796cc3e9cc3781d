/* What a C method sees of its call, and what Ruby sees of a C method, however the two meet. */
#include "fixtures/check.h"

#define BOOL(condition) ((condition) ? Qtrue : Qfalse)

static VALUE received(int argc, VALUE *argv, VALUE self) {
    return LIST(rb_ary_new_from_values(argc, argv), BOOL(rb_keyword_given_p()), BOOL(rb_block_given_p()));
}

static VALUE one(VALUE self, VALUE argument) { return LIST(argument, BOOL(rb_keyword_given_p())); }
static VALUE empty_hash(VALUE self, VALUE hash) { return rb_hash_clear(hash); }
static VALUE empty_array(VALUE self, VALUE arguments) { return rb_ary_clear(arguments); }
static VALUE overwrite(int argc, VALUE *argv, VALUE self) { return argv[0] = Qnil; }
static VALUE yield_then_read(int argc, VALUE *argv, VALUE self) { return rb_yield(Qnil), argv[argc - 1]; }

GROUP(arguments) {
    rb_define_global_function("received", received, -1);
    rb_define_global_function("one", one, 1);
    rb_define_global_function("empty_hash", empty_hash, 1);
    rb_define_global_function("empty_array", empty_array, -2);
    rb_define_global_function("overwrite", overwrite, -1);
    rb_define_global_function("yield_then_read", yield_then_read, -1);
    CHECK(EVAL(received(**{})), EVAL(received(*[1], **{a: 1}, &:x)), EVAL(received(*[{a: 1}])), EVAL(one(a: 1)), EVAL(one(**{})));
    CHECK(EVAL(send(:received, a: 1)), EVAL(method(:received).call(a: 1) {}), EVAL(method(:received).to_proc.call(a: 1)), EVAL(:received.to_proc.call(Kernel, a: 1)));
    CHECK(EVAL(relay(1, a: 1) {}), EVAL(flagged(a: 1)), EVAL(flagged({a: 1})), EVAL(Kernel.instance_method(:received).bind_call(1, a: 1)));
    CHECK(EVAL([[1, 2]].map(&method(:received))), EVAL({a: 1}.map(&method(:one))), EVAL(method(:one).curry[1]), EVAL(method(:one).to_proc.lambda?));
    CHECK(EVAL(given = {a: 1}; empty_hash(**given); given), EVAL(Array.new(2) { empty_hash(a: 1).store(it, 1) }), EVAL(given = [1]; empty_array(*given); given));
    CHECK(EVAL(given = [1] * 200; overwrite(*given); given[0]), EVAL(kept = 1; overwrite(kept); kept), EVAL(Array.new(3) { overwrite(1); received(1) }.last));
    CHECK(EVAL(given = Array.new(200, &:to_s); yield_then_read(*given) { given.clear; GC.start }), EVAL(received(*1..200_000)[0].size));
    CHECK(EVAL(%i[one received empty_array].map { [method(it).arity, method(it).parameters, method(it).source_location] }));
    CHECK(EVAL(method(:one) == method(:one)), EVAL(method(:one).unbind == method(:empty_hash).unbind), EVAL([method(:one)]));
    CHECK(EVAL(Class.new { define_method(:copy, Kernel.instance_method(:one)) }.new.copy(1)));
}

static VALUE pass_up(int argc, VALUE *argv, VALUE self) { return LIST(rb_call_super_kw(argc, argv, RB_PASS_CALLED_KEYWORDS)); }
static VALUE super_in_block(RB_BLOCK_CALL_FUNC_ARGLIST(item, unused)) { return rb_call_super(1, &item); }
static VALUE pass_each_up(VALUE self, VALUE list) { return rb_block_call(list, NAME(map), 0, NULL, super_in_block, Qnil); }

GROUP(calling_super) {
    VALUE child = EVAL($child = Class.new(Base)), mixin = EVAL($mixin = Module.new);
    rb_define_method(mixin, "call", pass_up, -1);
    CHECK(EVAL($child.include($mixin).new.call(1, a: 2) { 3 }), EVAL($child.prepend($mixin).new.extend($mixin.dup).call));
    AFTER(rb_define_method(child, "call", pass_up, -1), EVAL(Class.new($child) { alias other call }.new.other(1)), EVAL($child.clone.new.call));
    AFTER(rb_define_method(child, "call", pass_each_up, 1), EVAL($child.new.call([1, 2])));
    AFTER(rb_define_singleton_method(child, "new", pass_up, -1), EVAL($child.new.map(&:class) == [$child]));
    AFTER(rb_define_singleton_method(child, "inherited", pass_up, -1), EVAL(Class.new($child).superclass == $child));
    AFTER(rb_define_method(child, "method_missing", pass_up, -1), EVAL($child.new.none(1)));
    AFTER(rb_define_method(child, "method_missing", pass_up, -1), EVAL($child.new.instance_eval { none }));
    AFTER(rb_define_method(child, "method_missing", received, -1), EVAL($child.new.any(1, a: 2) {}), EVAL($child.new.puts));
}

static VALUE send_from_c(int argc, VALUE *argv, VALUE self) { return rb_funcallv(argv[0], SYM2ID(argv[1]), argc - 2, argv + 2); }
static VALUE send_publicly(VALUE self, VALUE receiver, VALUE name) { return rb_funcallv_public(receiver, SYM2ID(name), 0, NULL); }
static VALUE first_group(RB_BLOCK_CALL_FUNC_ARGLIST(text, unused)) { return rb_reg_nth_match(1, rb_backref_get()); }
static VALUE keep_groups(VALUE self, VALUE text, VALUE regexp) { return rb_block_call(text, NAME(gsub), 1, &regexp, first_group, Qnil); }
static VALUE evaluate(VALUE self, VALUE source) { return rb_eval_string(StringValueCStr(source)); }

static VALUE define_in_scope(VALUE self) {
    rb_define_method(self, "method_from_c", one, 1);
    rb_attr(self, NAME(obedient), 1, 0, 1);
    rb_attr(self, NAME(defiant), 1, 0, 0);
    return Qnil;
}

GROUP(the_scope_of_the_caller) {
    rb_define_global_function("send_from_c", send_from_c, -1);
    rb_define_global_function("keep_groups", keep_groups, 2);
    rb_define_global_function("evaluate", evaluate, 1);
    rb_define_method(rb_cObject, "send_publicly", send_publicly, 2);
    rb_define_method(rb_cModule, "define_in_scope", define_in_scope, 0);
    CHECK(EVAL(send_from_c("abc", :=~, /b/); $~), EVAL(keep_groups("a1b2", /[a-z](.)/)), EVAL("xy" =~ /y/; send_from_c(Regexp, :last_match)));
    CHECK(EVAL(local = 1; evaluate("local += 1"); local), EVAL(local = 2; send_from_c(self, :eval, "local")), EVAL(local = 3; send_from_c(7, :instance_eval, "self + local")));
    CHECK(EVAL(send_from_c(self, :binding)));
    CHECK(EVAL(send_from_c(self, :caller_locations, 0, 2).map(&:label)), EVAL(send_from_c(self, :block_given?)));
    CHECK(EVAL((send_from_c(1, :%, 0) rescue $!.backtrace.first(2))), EVAL((send_from_c(self, :raise, "x") rescue $!.backtrace.first)));
    CHECK(EVAL(Base.new.send_publicly(Base.new, :guarded)), EVAL(send_publicly(Base.new, :guarded)));
    CHECK(EVAL(Class.new { private; define_in_scope }.private_instance_methods(false)));
}

static VALUE yield_pair(RB_BLOCK_CALL_FUNC_ARGLIST(item, unused)) { return rb_yield(LIST(item, BOOL(rb_block_given_p()))); }
static VALUE yield_from_block(VALUE self) { return rb_block_call(EVAL([1, 2]), NAME(map), 0, NULL, yield_pair, Qnil); }
static VALUE yielding_proc(VALUE self) { return rb_proc_new(yield_pair, Qnil); }
static VALUE own_self(RB_BLOCK_CALL_FUNC_ARGLIST(item, data)) { return LIST(rb_current_receiver(), data, INT(argc)); }
static VALUE self_proc(VALUE self) { return rb_proc_new(own_self, STR("kept alive")); }
static VALUE keep_block(VALUE self) { return rb_block_proc(); }
static int yield_key(VALUE key, VALUE value, VALUE unused) { return rb_yield(key), ST_CONTINUE; }
static VALUE each_key_of(VALUE self, VALUE hash) { return rb_hash_foreach(hash, yield_key, Qnil), hash; }
static VALUE swallow(VALUE self) { return rb_protect(rb_yield, Qnil, NULL); }

GROUP(blocks_that_cross) {
    rb_define_global_function("yield_from_block", yield_from_block, 0);
    rb_define_global_function("yielding_proc", yielding_proc, 0);
    rb_define_global_function("self_proc", self_proc, 0);
    rb_define_global_function("keep_block", keep_block, 0);
    rb_define_global_function("each_key_of", each_key_of, 1);
    rb_define_global_function("swallow", swallow, 0);
    CHECK(EVAL(yield_from_block { it }), EVAL(yield_from_block { break it }), EVAL(yield_from_block(&:first)), EVAL(enum_for(:yield_from_block).next));
    CHECK(EVAL(yielding_proc { [it] }.call(1)));
    CHECK(EVAL(self_proc.tap { GC.start }.call(1, 2)), EVAL(5.instance_exec(&self_proc)), EVAL(Thread.new(1, &self_proc).value));
    CHECK(EVAL(Class.new(String) { define_method(:made, &self_proc) }.new("s").made(1)), EVAL((self_proc >> :last.to_proc).call));
    CHECK(EVAL(local = 1; keep_block { local += 1 }.tap(&:call).call), EVAL(keep_block(&:upcase).call("a")), EVAL(keep_block { break }.call));
    CHECK(EVAL(hash = {a: 1}; each_key_of(hash) { break }; (each_key_of(hash) { raise } rescue nil); hash[:b] = 2; hash));
    CHECK(EVAL(hash = {a: 1, b: 2, c: 3}; each_key_of(hash) { hash.delete(:b); hash[it] = 0 }), EVAL(hash = {a: 1}; each_key_of(hash) { hash.rehash }));
    CHECK(EVAL(swallow { raise "left over" }; [$!, (raise "next" rescue $!.cause)]), (rb_set_errinfo(Qnil), EVAL($!)));
    CHECK(EVAL(begin; raise "outer"; rescue; swallow { raise "inner" }; $!; end), (rb_set_errinfo(Qnil), EVAL($!)));
}

void Init_frames(void) { define_checks(); }
