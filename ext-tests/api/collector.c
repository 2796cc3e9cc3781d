#include "fixtures/check.h"

/* One reference for each way of marking. */
struct holder {
    VALUE pinned, movable, maybe, row[2];
    st_table *values, *unpinned, *keys, *pairs;
    int was_marked_in_collection;
};

static void mark_holder(void *data) {
    struct holder *holder = data;
    holder->was_marked_in_collection = rb_during_gc();
    rb_gc_mark(holder->pinned);
    rb_gc_mark_movable(holder->movable);
    rb_gc_mark_maybe(holder->maybe);
    rb_gc_mark_maybe((VALUE)holder);
    rb_gc_mark_locations(holder->row, holder->row + 2);
    rb_mark_tbl(holder->values);
    rb_mark_tbl_no_pin(holder->unpinned);
    rb_mark_set(holder->keys);
    rb_mark_hash(holder->pairs);
}

static void follow_moves(void *data) {
    struct holder *holder = data;
    holder->movable = rb_gc_location(holder->movable);
    rb_gc_update_tbl_refs(holder->unpinned);
}

static const rb_data_type_t holder_type = {"holder", {mark_holder, RUBY_DEFAULT_FREE, NULL, follow_moves, {0}}, NULL, NULL, 0};
static const rb_data_type_t derived_type = {"derived", {0}, &holder_type, NULL, 0};
static const rb_data_type_t lazy_embedded_type = {"lazy", {0}, NULL, NULL, RUBY_TYPED_EMBEDDABLE};

static struct holder *holder;
static VALUE wrapper, registered, immortal;

static void fill(void) {
    rb_global_variable(&wrapper);
    wrapper = TypedData_Make_Struct(rb_cObject, struct holder, &holder_type, holder);
    holder->pinned = STR("pinned");
    holder->movable = STR("movable");
    holder->maybe = STR("maybe");
    holder->row[1] = STR("row");
    st_insert(holder->values = st_init_numtable(), 0, STR("value"));
    st_insert(holder->unpinned = st_init_numtable(), 0, STR("unpinned"));
    st_insert(holder->keys = st_init_numtable(), STR("key"), 0);
    st_insert(holder->pairs = st_init_numtable(), STR("left"), STR("right"));
    rb_gc_register_address(&registered);
    registered = STR("registered");
    rb_gc_register_mark_object(immortal = STR("immortal"));
}

static VALUE only_pair(st_table *table) {
    st_data_t key, value;
    st_keys(table, &key, 1);
    st_values(table, &value, 1);
    return LIST(key, value);
}

#define CHURN EVAL(3.times { GC.start; Array.new(1000) { "garbage" } })

GROUP(marking) {
    TRY(fill());
    AFTER(CHURN, holder->pinned, holder->movable, holder->maybe, holder->row[1], registered, immortal);
    CHECK(only_pair(holder->values), only_pair(holder->unpinned), only_pair(holder->keys), only_pair(holder->pairs));
    AFTER(follow_moves(holder), holder->movable, only_pair(holder->unpinned), holder->was_marked_in_collection, rb_during_gc());
    TRY(holder->pinned = STR("young, in an old object"));
    AFTER(EVAL(GC.start(full_mark: false); Array.new(1000) { "garbage" }), holder->pinned);
    AFTER(rb_gc_unregister_address(&registered); registered = 8, rb_gc_start());
}

GROUP(wrapping) {
    static int number = 7;
    VALUE untyped = rb_data_object_wrap(rb_cObject, &number, NULL, NULL), derived = rb_data_typed_object_wrap(rb_cObject, &number, &derived_type);
    CHECK(*(int *)DATA_PTR(untyped), RTYPEDDATA_P(untyped), *(long *)DATA_PTR(rb_data_object_zalloc(0, 8, NULL, RUBY_DEFAULT_FREE)));
    CHECK(rb_typeddata_inherited_p(&derived_type, &holder_type), rb_typeddata_inherited_p(&holder_type, &derived_type));
    CHECK(rb_typeddata_is_kind_of(derived, &holder_type), rb_typeddata_is_kind_of(untyped, &holder_type), rb_typeddata_is_kind_of(Qnil, &holder_type));
    CHECK(*(int *)(rb_check_typeddata)(derived, &holder_type), (rb_check_typeddata)(wrapper, &derived_type) != NULL);
    CHECK((rb_check_typeddata)(untyped, &holder_type) != NULL);
    CHECK((rb_check_typeddata)(EVAL(Time.at(0)), &holder_type) != NULL);
    CHECK(rb_data_typed_object_zalloc(rb_cObject, 8, &lazy_embedded_type));
    CHECK(rb_obj_alloc(rb_obj_class(rb_data_object_wrap(rb_define_class("Plain", rb_cObject), NULL, NULL, NULL))));
    CHECK(rb_marshal_dump(derived, Qnil));
}

static int collects_after_growth(void) {
    size_t before = rb_gc_count();
    for (int i = 0; i < 100 && rb_gc_count() == before; i++) {
        rb_gc_adjust_memory_usage(64 << 20);
        rb_data_object_zalloc(0, 8, NULL, RUBY_DEFAULT_FREE);
    }
    return rb_gc_count() > before;
}

GROUP(controlling) {
    size_t before = rb_gc_count();
    VALUE hash = rb_hash_new(), text = STR("a"), copy = STR("b"), finalizer = EVAL(proc { puts "finalized" });
    CHECK(rb_gc_start(), rb_gc_count() > before, rb_gc_stat(SYM(count)) > before, (long)rb_gc_stat(hash), RHASH_SIZE(hash) > 5);
    CHECK((long)rb_gc_stat(SYM(none)));
    CHECK((long)rb_gc_stat(Qnil));
    CHECK(rb_gc_latest_gc_info(Qnil));
    CHECK(rb_gc_disable(), rb_gc_disable(), rb_gc_enable(), rb_gc_enable(), collects_after_growth());
    CHECK(rb_gc_latest_gc_info(hash) == hash, rb_funcall(hash, NAME(key?), 1, SYM(state)), rb_gc_latest_gc_info(SYM(none)));
    CHECK(rb_gc_location(text), rb_gc_location(INT(1)));
    AFTER(rb_gc_register_mark_object(copy), rb_define_finalizer(text, finalizer), (rb_gc_copy_finalizer(copy, text), rb_undefine_finalizer(text)));
    CHECK(rb_define_finalizer(text, INT(1)));
    CHECK(rb_define_finalizer(rb_obj_freeze(text), finalizer));
}

void Init_collector(void) { define_checks(); }
