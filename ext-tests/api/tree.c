/* A sorted container as a gem would write it, with each kind of typed data: behind write barriers, embedded, and with
 * its references declared. */
#include <ruby.h>

struct node {
    VALUE key, value;
    struct node *children[2];
};

struct tree {
    struct node *root;
    long size;
};

static long live_nodes;

static void mark_nodes(struct node *node) {
    for (; node; node = node->children[1]) {
        rb_gc_mark(node->key);
        rb_gc_mark(node->value);
        mark_nodes(node->children[0]);
    }
}

static void free_nodes(struct node *node) {
    if (!node) return;
    free_nodes(node->children[0]);
    free_nodes(node->children[1]);
    xfree(node);
    live_nodes--;
}

static void mark_tree(void *tree) { mark_nodes(((struct tree *)tree)->root); }
static void free_tree(void *tree) { free_nodes(((struct tree *)tree)->root); }
static size_t tree_memory(const void *tree) { return ((const struct tree *)tree)->size * sizeof(struct node); }

static const rb_data_type_t tree_type = {
    .wrap_struct_name = "Tree",
    .function = {.dmark = mark_tree, .dfree = free_tree, .dsize = tree_memory},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED | RUBY_TYPED_EMBEDDABLE,
};

static struct tree *get_tree(VALUE self) {
    struct tree *tree;
    TypedData_Get_Struct(self, struct tree, &tree_type, tree);
    return tree;
}

static VALUE allocate_tree(VALUE klass) {
    struct tree *tree;
    return TypedData_Make_Struct(klass, struct tree, &tree_type, tree);
}

static VALUE store(VALUE self, VALUE key, VALUE value) {
    rb_check_frozen(self);
    struct node **place = &get_tree(self)->root;
    for (int order; *place && (order = rb_cmpint(rb_funcall(key, rb_intern("<=>"), 1, (*place)->key), key, (*place)->key));) {
        place = &(*place)->children[order > 0];
    }
    if (!*place) {
        struct node *node = ZALLOC(struct node);
        *place = node;
        RB_OBJ_WRITE(self, &node->key, key);
        get_tree(self)->size++;
        live_nodes++;
    }
    RB_OBJ_WRITE(self, &(*place)->value, value);
    return value;
}

static void yield_nodes(struct node *node) {
    for (; node; node = node->children[1]) {
        yield_nodes(node->children[0]);
        rb_yield_values(2, node->key, node->value);
    }
}

static VALUE enumerator_size(VALUE self, VALUE arguments, VALUE enumerator) { return LONG2NUM(get_tree(self)->size); }

static VALUE each(VALUE self) {
    RETURN_SIZED_ENUMERATOR(self, 0, NULL, enumerator_size);
    yield_nodes(get_tree(self)->root);
    return self;
}

static VALUE store_pair(RB_BLOCK_CALL_FUNC_ARGLIST(first, tree)) { return store(tree, argv[0], argv[1]); }

static VALUE initialize_copy(VALUE self, VALUE original) {
    if (OBJ_INIT_COPY(self, original)) rb_block_call(original, rb_intern("each"), 0, NULL, store_pair, self);
    return self;
}

static VALUE count_live_nodes(VALUE klass) { return LONG2NUM(live_nodes); }

/* Too large to embed, although it asks to be. */
struct label {
    VALUE text;
    char padding[1000];
    VALUE next;
};

RUBY_REFERENCES(label_references) = {RUBY_REF_EDGE(struct label, text), RUBY_REF_EDGE(struct label, next), RUBY_REF_END};

static const rb_data_type_t label_type = {
    .wrap_struct_name = "Label",
    .function = {.dmark = (RUBY_DATA_FUNC)label_references, .dfree = RUBY_TYPED_DEFAULT_FREE},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED | RUBY_TYPED_EMBEDDABLE | RUBY_TYPED_DECL_MARKING |
             RUBY_TYPED_FROZEN_SHAREABLE,
};

static VALUE new_label(VALUE klass, VALUE text, VALUE next) {
    struct label *label;
    VALUE self = TypedData_Make_Struct(klass, struct label, &label_type, label);
    RB_OBJ_WRITE(self, &label->text, text);
    RB_OBJ_WRITE(self, &label->next, next);
    return self;
}

static VALUE label_texts(VALUE self) {
    VALUE texts = rb_ary_new();
    for (struct label *label; !NIL_P(self); self = label->next) {
        TypedData_Get_Struct(self, struct label, &label_type, label);
        rb_ary_push(texts, label->text);
    }
    return texts;
}

void Init_tree(void) {
    VALUE tree = rb_define_class("Tree", rb_cObject), label = rb_define_class("Label", rb_cObject);
    rb_include_module(tree, rb_mEnumerable);
    rb_define_alloc_func(tree, allocate_tree);
    rb_define_method(tree, "initialize_copy", initialize_copy, 1);
    rb_define_method(tree, "[]=", store, 2);
    rb_define_method(tree, "each", each, 0);
    rb_define_singleton_method(tree, "live_nodes", count_live_nodes, 0);
    rb_undef_alloc_func(label);
    rb_define_singleton_method(label, "new", new_label, 2);
    rb_define_method(label, "texts", label_texts, 0);
}
