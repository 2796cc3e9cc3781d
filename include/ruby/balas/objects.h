/* The layouts of the built-in objects, and their accessors. */
#ifndef RUBY_BALAS_OBJECTS_H
#define RUBY_BALAS_OBJECTS_H 1

enum ruby_rvalue_flags { RVALUE_EMBED_LEN_MAX = 3 };
enum ruby_robject_flags { ROBJECT_HEAP = RUBY_FL_USER4 };
enum ruby_rmodule_flags { RMODULE_IS_REFINEMENT = RUBY_FL_USER1 };

/* The order of an object's fields is private. */
struct RObject {
    struct RBasic basic;
    union {
        struct {
            VALUE *fields;
        } heap;
        VALUE ary[1];
    } as;
};

#define ROBJECT(object) ((struct RObject *)(object))

static inline VALUE *ROBJECT_FIELDS(VALUE object) {
    return RB_FL_ANY_RAW(object, ROBJECT_HEAP) ? ROBJECT(object)->as.heap.fields : ROBJECT(object)->as.ary;
}

#define RB_OBJ_INIT_COPY(copy, original) ((copy) != (original) && (rb_obj_init_copy((copy), (original)), 1))
#define OBJ_INIT_COPY RB_OBJ_INIT_COPY
#define OBJSETUP rb_obj_setup
#define rb_clone_setup(copy, original) ((void)(copy), (void)(original))
#define rb_dup_setup rb_clone_setup
#define CLONESETUP rb_clone_setup
#define DUPSETUP rb_clone_setup

enum ruby_rstring_flags { RSTRING_NOEMBED = RUBY_FL_USER1, RSTRING_FSTR = RUBY_FL_USER17 };

struct RString {
    struct RBasic basic;
    long len;
    union {
        struct {
            char *ptr;
            union {
                long capa;
                VALUE shared;
            } aux;
        } heap;
        struct {
            char ary[1];
        } embed;
    } as;
};

#define RSTRING(string) ((struct RString *)(string))

static inline char *RSTRING_PTR(VALUE string) {
    if (RB_FL_ANY_RAW(string, RSTRING_NOEMBED)) return RSTRING(string)->as.heap.ptr;
    return (char *)string + offsetof(struct RString, as);
}

static inline long RSTRING_LEN(VALUE string) { return RSTRING(string)->len; }
static inline int RSTRING_LENINT(VALUE string) { return rb_long2int(RSTRING_LEN(string)); }
static inline char *RSTRING_END(VALUE string) { return RSTRING_PTR(string) + RSTRING_LEN(string); }
#define RSTRING_GETMEM(string, pointer, length) ((pointer) = RSTRING_PTR(string), (length) = RSTRING_LEN(string))

#define StringValue(variable) rb_string_value(&(variable))
#define StringValuePtr(variable) rb_string_value_ptr(&(variable))
#define StringValueCStr(variable) rb_string_value_cstr(&(variable))
#define SafeStringValue StringValue
#define ExportStringValue(variable) ((variable) = rb_str_export(StringValue(variable)))
#define FilePathValue(variable) (RB_GC_GUARD(variable) = rb_get_path(variable))
#define FilePathStringValue(variable) ((variable) = rb_get_path(variable))

static inline char RB_NUM2CHR(VALUE value) {
    return RB_TYPE_P(value, T_STRING) && RSTRING_LEN(value) > 0 ? RSTRING_PTR(value)[0] : (char)RB_NUM2INT(value);
}
#define NUM2CHR RB_NUM2CHR

enum ruby_rarray_flags { RARRAY_EMBED_FLAG = RUBY_FL_USER1, RARRAY_EMBED_LEN_MASK = 0x7f << 15 };
enum ruby_rarray_consts { RARRAY_EMBED_LEN_SHIFT = 15 };

struct RArray {
    struct RBasic basic;
    union {
        struct {
            long len;
            union {
                long capa;
                VALUE shared_root;
            } aux;
            const VALUE *ptr;
        } heap;
        VALUE ary[1];
    } as;
};

#define RARRAY(array) ((struct RArray *)(array))

static inline long RARRAY_EMBED_LEN(VALUE array) {
    return (long)(RB_FL_TEST_RAW(array, RARRAY_EMBED_LEN_MASK) >> RARRAY_EMBED_LEN_SHIFT);
}

static inline long rb_array_len(VALUE array) {
    return RB_FL_ANY_RAW(array, RARRAY_EMBED_FLAG) ? RARRAY_EMBED_LEN(array) : RARRAY(array)->as.heap.len;
}

static inline const VALUE *rb_array_const_ptr(VALUE array) {
    if (!RB_FL_ANY_RAW(array, RARRAY_EMBED_FLAG)) return RARRAY(array)->as.heap.ptr;
    return (const VALUE *)(array + offsetof(struct RArray, as));
}

#define FIX_CONST_VALUE_PTR(pointer) (pointer)
#define RARRAY_LEN rb_array_len
#define RARRAY_LENINT(array) rb_long2int(rb_array_len(array))
#define RARRAY_CONST_PTR rb_array_const_ptr
#define RARRAY_AREF(array, index) rb_array_const_ptr(array)[index]

/* Stores through this pointer have no write barrier, so the array is rescanned by every collection from now on. */
static inline VALUE *RARRAY_PTR(VALUE array) {
    rb_gc_writebarrier_unprotect(array);
    return (VALUE *)rb_array_const_ptr(array);
}

#define RARRAY_PTR_USE(array, pointer, statement) \
    do { \
        const VALUE balas_array = (array); \
        VALUE *pointer = rb_ary_ptr_use_start(balas_array); \
        statement; \
        rb_ary_ptr_use_end(balas_array); \
    } while (0)

static inline void RARRAY_ASET(VALUE array, long index, VALUE value) {
    RARRAY_PTR_USE(array, elements, RB_OBJ_WRITE(array, &elements[index], value));
}

#define RHASH_TBL(hash) rb_hash_tbl((hash), __FILE__, __LINE__)
#define RHASH_SIZE rb_hash_size_num
#define RHASH_EMPTY_P(hash) (RHASH_SIZE(hash) == 0)
#define RHASH_SET_IFNONE rb_hash_set_ifnone

#define RSTRUCT_LEN(object) RB_NUM2LONG(rb_struct_size(object))
#define RSTRUCT_GET(object, index) rb_struct_aref((object), RB_INT2NUM(index))
#define RSTRUCT_SET(object, index, value) rb_struct_aset((object), RB_INT2NUM(index), (value))

struct RClass;
#define RCLASS(klass) ((struct RClass *)(klass))
#define RMODULE RCLASS
#define RCLASS_SUPER rb_class_get_superclass

struct RRegexp {
    struct RBasic basic;
    struct re_pattern_buffer *ptr;
    const VALUE src;
    unsigned long usecnt;
};

#define RREGEXP(regexp) ((struct RRegexp *)(regexp))
#define RREGEXP_PTR(regexp) (RREGEXP(regexp)->ptr)
#define RREGEXP_SRC(regexp) (RREGEXP(regexp)->src)
#define RREGEXP_SRC_PTR(regexp) RSTRING_PTR(RREGEXP_SRC(regexp))
#define RREGEXP_SRC_LEN(regexp) RSTRING_LEN(RREGEXP_SRC(regexp))
#define RREGEXP_SRC_END(regexp) RSTRING_END(RREGEXP_SRC(regexp))

struct RFile {
    struct RBasic basic;
    struct rb_io *fptr;
};

#define RFILE(io) ((struct RFile *)(io))

#endif
