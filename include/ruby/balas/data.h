/* Objects that wrap an extension's own data. */
#ifndef RUBY_BALAS_DATA_H
#define RUBY_BALAS_DATA_H 1

#define RUBY_DEFAULT_FREE ((RUBY_DATA_FUNC)-1)
#define RUBY_NEVER_FREE ((RUBY_DATA_FUNC)0)
#define RUBY_TYPED_DEFAULT_FREE RUBY_DEFAULT_FREE
#define RUBY_TYPED_NEVER_FREE RUBY_NEVER_FREE
#ifndef RUBY_UNTYPED_DATA_WARNING
#define RUBY_UNTYPED_DATA_WARNING 1
#endif

struct RData {
    struct RBasic basic;
    RUBY_DATA_FUNC dmark, dfree;
    void *data;
};

#define RDATA(object) ((struct RData *)(object))
#define DATA_PTR(object) RDATA(object)->data

static inline void *rb_data_object_get(VALUE object) {
    Check_Type(object, T_DATA);
    return DATA_PTR(object);
}

static inline VALUE rb_data_object_make(VALUE klass, RUBY_DATA_FUNC mark, RUBY_DATA_FUNC release, void **pointer, size_t size) {
    VALUE object = rb_data_object_zalloc(klass, size, mark, release);
    *pointer = DATA_PTR(object);
    return object;
}

#define rb_data_object_alloc rb_data_object_wrap
#define BALAS_DATA_FUNC(function) ((RUBY_DATA_FUNC)(balas_any_func_t)(function))
#define Data_Wrap_Struct(klass, mark, free, pointer) \
    rb_data_object_wrap((klass), (pointer), BALAS_DATA_FUNC(mark), BALAS_DATA_FUNC(free))
#define Data_Get_Struct(object, type, pointer) ((pointer) = (type *)rb_data_object_get(object))
#define Data_Make_Struct0(result, klass, type, size, mark, free, pointer) \
    VALUE result = rb_data_object_zalloc((klass), (size), BALAS_DATA_FUNC(mark), BALAS_DATA_FUNC(free)); \
    (pointer) = (type *)DATA_PTR(result); \
    (void)(pointer)
#define Data_Make_Struct(klass, type, mark, free, pointer) \
    __extension__({ \
        Data_Make_Struct0(balas_made, klass, type, sizeof(type), mark, free, pointer); \
        balas_made; \
    })

#define RUBY_TYPED_FREE_IMMEDIATELY 0x1
#define RUBY_TYPED_EMBEDDABLE 0x2
#define RUBY_TYPED_WB_PROTECTED 0x20
#define RUBY_TYPED_FROZEN_SHAREABLE 0x100
#define RUBY_TYPED_DECL_MARKING 0x4000
#define RUBY_TYPED_FL_IS_TYPED_DATA 0x40
#define TYPED_DATA_EMBEDDED ((VALUE)1)
#define TYPED_DATA_PTR_MASK (~TYPED_DATA_EMBEDDED)

/* With RUBY_TYPED_DECL_MARKING, dmark is a list of the offsets at which the payload holds VALUEs. */
#define RUBY_REF_EDGE(type, member) offsetof(type, member)
#define RUBY_REF_END SIZE_MAX
#define RUBY_REFERENCES(name) static const size_t name[]
#define RUBY_REFERENCES_START(name) RUBY_REFERENCES(name) = {
#define RUBY_REFERENCES_END RUBY_REF_END}
#define REF_EDGE RUBY_REF_EDGE
#define REF_END RUBY_REF_END
#define RUBY_REFERENCE_LIST(offsets) ((RUBY_DATA_FUNC)(offsets))
#define RUBY_REFS_LIST_PTR RUBY_REFERENCE_LIST

struct rb_data_type_struct {
    const char *wrap_struct_name;
    struct {
        RUBY_DATA_FUNC dmark, dfree;
        size_t (*dsize)(const void *data);
        RUBY_DATA_FUNC dcompact;
        void *reserved[1];
    } function;
    const rb_data_type_t *parent;
    void *data;
    VALUE flags;
};

/* The low bit of `type` says that the payload starts at `data`, instead of being pointed to by it. */
struct RTypedData {
    struct RBasic basic;
    VALUE fields_obj;
    const VALUE type;
    void *data;
};

#define RTYPEDDATA(object) ((struct RTypedData *)(object))
#define RTYPEDDATA_DATA(object) RTYPEDDATA(object)->data

static inline bool RTYPEDDATA_P(VALUE object) { return RB_FL_ANY_RAW(object, RUBY_TYPED_FL_IS_TYPED_DATA); }
static inline bool RTYPEDDATA_EMBEDDED_P(VALUE object) { return RTYPEDDATA(object)->type & TYPED_DATA_EMBEDDED; }

static inline const rb_data_type_t *RTYPEDDATA_TYPE(VALUE object) {
    return (const rb_data_type_t *)(RTYPEDDATA(object)->type & ~TYPED_DATA_EMBEDDED);
}

static inline void *RTYPEDDATA_GET_DATA(VALUE object) {
    return RTYPEDDATA_EMBEDDED_P(object) ? (void *)(object + offsetof(struct RTypedData, data)) : RTYPEDDATA_DATA(object);
}

static inline void *balas_typed_data(VALUE value, const rb_data_type_t *type) {
    bool is_exact = RB_TYPE_P(value, T_DATA) && RTYPEDDATA_P(value) && RTYPEDDATA_TYPE(value) == type;
    return RB_LIKELY(is_exact) ? RTYPEDDATA_GET_DATA(value) : rb_check_typeddata(value, type);
}

#define Check_TypedStruct(value, data_type) rb_check_typeddata((VALUE)(value), (data_type))
#define TypedData_Wrap_Struct(klass, data_type, pointer) rb_data_typed_object_wrap((klass), (pointer), (data_type))
#define TypedData_Get_Struct(value, type, data_type, pointer) ((pointer) = (type *)balas_typed_data((value), (data_type)))
#define TypedData_Make_Struct0(result, klass, type, size, data_type, pointer) \
    VALUE result = rb_data_typed_object_zalloc((klass), (size), (data_type)); \
    (pointer) = (type *)RTYPEDDATA_GET_DATA(result); \
    (void)(pointer)
#define TypedData_Make_Struct(klass, type, data_type, pointer) \
    __extension__({ \
        TypedData_Make_Struct0(balas_made, klass, type, sizeof(type), data_type, pointer); \
        balas_made; \
    })

static inline VALUE rb_data_typed_object_make(VALUE klass, const rb_data_type_t *type, void **pointer, size_t size) {
    TypedData_Make_Struct0(object, klass, void, size, type, *pointer);
    return object;
}

#define rb_data_typed_object_alloc rb_data_typed_object_wrap

#endif
