#include "fixtures/check.h"

static VALUE pair_up(VALUE key, VALUE old, VALUE new) { return LIST(key, old, new); }
static int add_key(VALUE key, VALUE value, VALUE hash) { return rb_hash_aset(hash, value, key), ST_CONTINUE; }
static int show_first(VALUE key, VALUE value, VALUE unused) { return show_value(key), ST_STOP; }

GROUP_WITH_BLOCK(hashes, proc { |key, value| value == 1 }) {
    VALUE hash = EVAL(Hash.new { |_, key| [key] }.update(a: 1, b: 2)), frozen = rb_hash_freeze(EVAL({a: 1})), key = STR("key");
    CHECK(rb_hash_new_capa(100), rb_hash_size(hash), (long)rb_hash_size_num(hash), rb_hash_aref(rb_hash_dup(hash), INT(1)), rb_obj_frozen_p(rb_hash_dup(frozen)));
    CHECK(rb_check_hash_type(EVAL(answering(to_hash: {a: 1}))), rb_check_hash_type(key), rb_check_hash_type(EVAL(answering(to_hash: 1))));
    CHECK(rb_Hash(Qnil), rb_Hash(rb_ary_new()), rb_Hash(frozen), rb_Hash(LIST(key)));
    CHECK(rb_hash(key) == rb_hash(STR("key")), FIXNUM_P(rb_hash(EVAL(answering(hash: 2**99)))), rb_hash(EVAL(answering(hash: "1"))));
    CHECK(rb_hash_aref(hash, SYM(a)), rb_hash_aref(hash, SYM(z)), rb_hash_lookup(hash, SYM(z)), rb_hash_lookup2(hash, SYM(z), Qundef), rb_hash_lookup2(hash, SYM(b), Qundef));
    CHECK(rb_hash_aref(EVAL(Class.new(Hash) { def default(key) = :overridden }.new), key));
    CHECK(rb_hash_fetch(hash, SYM(a)), rb_hash_fetch(hash, key));
    CHECK(rb_hash_aset(hash, key, INT(3)), rb_ary_entry(rb_funcall(hash, NAME(keys), 0), 2), key);
    AFTER(rb_hash_bulk_insert(4, (VALUE[]){SYM(a), INT(7), key, INT(8)}, hash), hash);
    CHECK(rb_hash_delete(hash, SYM(a)), rb_hash_delete(hash, SYM(a)), hash, rb_hash_clear(hash));
    CHECK(rb_hash_delete_if(hash));
    CHECK(rb_hash_aref(rb_hash_set_ifnone(rb_hash_new(), INT(0)), key));
    CHECK(rb_hash_update_by(hash, EVAL({b: 3, c: 4}), pair_up), rb_hash_update_by(hash, EVAL({b: 5}), NULL), rb_hash_update_by(hash, key, NULL));
    TRY(rb_hash_foreach(hash, show_first, Qnil));
    TRY(rb_hash_foreach(hash, add_key, hash));
    CHECK(rb_hash_aset(frozen, key, key));
    CHECK(rb_hash_delete(frozen, SYM(a)), rb_hash_clear(frozen));
    CHECK(rb_hash_delete_if(frozen));
}

GROUP(without_a_block) {
    CHECK(rb_hash_delete_if(EVAL({a: 1})), rb_hash_fetch(EVAL({a: 1}), STR("key")));
}

static int drop_one(VALUE element, VALUE seen) { return rb_ary_push(seen, element), element == INT(1) ? ST_DELETE : ST_CONTINUE; }

GROUP(sets) {
    VALUE set = EVAL(Set[1, 2]), seen = rb_ary_new();
    CHECK(rb_set_new(), rb_set_new_capa(100), (long)rb_set_size(set), rb_set_lookup(set, INT(1)), rb_set_lookup(set, DBL2NUM(1)));
    CHECK(rb_set_add(set, INT(3)), rb_set_add(set, INT(3)), rb_set_delete(set, INT(1)), rb_set_delete(set, INT(1)), set, rb_set_clear(set));
    AFTER(rb_set_foreach(set, drop_one, seen), seen, set);
    CHECK(rb_set_add(rb_obj_freeze(set), Qnil));
    CHECK((long)rb_set_size(seen));
}

GROUP(merging_nothing) {
    CHECK(rb_hash_update_by(EVAL({}.freeze), rb_hash_new(), NULL));
}

void Init_hashes(void) { define_checks(); }
