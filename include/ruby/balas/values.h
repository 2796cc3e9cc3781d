/* What a VALUE is: an immediate, or the address of an object that starts with an RBasic. */
#ifndef RUBY_BALAS_VALUES_H
#define RUBY_BALAS_VALUES_H 1

enum ruby_special_consts {
    RUBY_Qfalse = 0x00,
    RUBY_Qnil = 0x04,
    RUBY_Qtrue = 0x14,
    RUBY_Qundef = 0x24,
    RUBY_IMMEDIATE_MASK = 0x07,
    RUBY_FIXNUM_FLAG = 0x01,
    RUBY_FLONUM_MASK = 0x03,
    RUBY_FLONUM_FLAG = 0x02,
    RUBY_SYMBOL_FLAG = 0x0c,
    RUBY_SPECIAL_SHIFT = 8
};

#define USE_FLONUM 1
#define Qfalse ((VALUE)RUBY_Qfalse)
#define Qnil ((VALUE)RUBY_Qnil)
#define Qtrue ((VALUE)RUBY_Qtrue)
#define Qundef ((VALUE)RUBY_Qundef)
#define IMMEDIATE_MASK RUBY_IMMEDIATE_MASK
#define FIXNUM_FLAG RUBY_FIXNUM_FLAG
#define FLONUM_MASK RUBY_FLONUM_MASK
#define FLONUM_FLAG RUBY_FLONUM_FLAG
#define SYMBOL_FLAG RUBY_SYMBOL_FLAG

enum ruby_value_type {
    RUBY_T_NONE = 0x00,
    RUBY_T_OBJECT = 0x01,
    RUBY_T_CLASS = 0x02,
    RUBY_T_MODULE = 0x03,
    RUBY_T_FLOAT = 0x04,
    RUBY_T_STRING = 0x05,
    RUBY_T_REGEXP = 0x06,
    RUBY_T_ARRAY = 0x07,
    RUBY_T_HASH = 0x08,
    RUBY_T_STRUCT = 0x09,
    RUBY_T_BIGNUM = 0x0a,
    RUBY_T_FILE = 0x0b,
    RUBY_T_DATA = 0x0c,
    RUBY_T_MATCH = 0x0d,
    RUBY_T_COMPLEX = 0x0e,
    RUBY_T_RATIONAL = 0x0f,
    RUBY_T_NIL = 0x11,
    RUBY_T_TRUE = 0x12,
    RUBY_T_FALSE = 0x13,
    RUBY_T_SYMBOL = 0x14,
    RUBY_T_FIXNUM = 0x15,
    RUBY_T_UNDEF = 0x16,
    RUBY_T_IMEMO = 0x1a,
    RUBY_T_NODE = 0x1b,
    RUBY_T_ICLASS = 0x1c,
    RUBY_T_ZOMBIE = 0x1d,
    RUBY_T_MOVED = 0x1e,
    RUBY_T_MASK = 0x1f
};

#define T_NONE RUBY_T_NONE
#define T_OBJECT RUBY_T_OBJECT
#define T_CLASS RUBY_T_CLASS
#define T_MODULE RUBY_T_MODULE
#define T_FLOAT RUBY_T_FLOAT
#define T_STRING RUBY_T_STRING
#define T_REGEXP RUBY_T_REGEXP
#define T_ARRAY RUBY_T_ARRAY
#define T_HASH RUBY_T_HASH
#define T_STRUCT RUBY_T_STRUCT
#define T_BIGNUM RUBY_T_BIGNUM
#define T_FILE RUBY_T_FILE
#define T_DATA RUBY_T_DATA
#define T_MATCH RUBY_T_MATCH
#define T_COMPLEX RUBY_T_COMPLEX
#define T_RATIONAL RUBY_T_RATIONAL
#define T_NIL RUBY_T_NIL
#define T_TRUE RUBY_T_TRUE
#define T_FALSE RUBY_T_FALSE
#define T_SYMBOL RUBY_T_SYMBOL
#define T_FIXNUM RUBY_T_FIXNUM
#define T_UNDEF RUBY_T_UNDEF
#define T_IMEMO RUBY_T_IMEMO
#define T_NODE RUBY_T_NODE
#define T_ICLASS RUBY_T_ICLASS
#define T_ZOMBIE RUBY_T_ZOMBIE
#define T_MOVED RUBY_T_MOVED
#define T_MASK RUBY_T_MASK

struct RBasic {
    VALUE flags;
    const VALUE klass;
};

#define RBASIC(object) ((struct RBasic *)(object))

static inline VALUE RBASIC_CLASS(VALUE object) { return RBASIC(object)->klass; }
static inline bool RB_TEST(VALUE value) { return (value & ~Qnil) != 0; }
static inline bool RB_NIL_P(VALUE value) { return value == Qnil; }
static inline bool RB_UNDEF_P(VALUE value) { return value == Qundef; }
static inline bool RB_NIL_OR_UNDEF_P(VALUE value) { return value == Qnil || value == Qundef; }
static inline bool RB_FIXNUM_P(VALUE value) { return value & RUBY_FIXNUM_FLAG; }
static inline bool RB_FLONUM_P(VALUE value) { return (value & RUBY_FLONUM_MASK) == RUBY_FLONUM_FLAG; }
static inline bool RB_STATIC_SYM_P(VALUE value) { return (value & 0xff) == RUBY_SYMBOL_FLAG; }
static inline bool RB_IMMEDIATE_P(VALUE value) { return value & RUBY_IMMEDIATE_MASK; }
static inline bool RB_SPECIAL_CONST_P(VALUE value) { return value == Qfalse || RB_IMMEDIATE_P(value); }
static inline VALUE rb_special_const_p(VALUE value) { return RB_SPECIAL_CONST_P(value) ? Qtrue : Qfalse; }

static inline enum ruby_value_type RB_BUILTIN_TYPE(VALUE object) {
    return (enum ruby_value_type)(RBASIC(object)->flags & RUBY_T_MASK);
}

static inline enum ruby_value_type rb_type(VALUE value) {
    if (!RB_SPECIAL_CONST_P(value)) return RB_BUILTIN_TYPE(value);
    if (RB_FIXNUM_P(value)) return T_FIXNUM;
    if (RB_FLONUM_P(value)) return T_FLOAT;
    if (RB_STATIC_SYM_P(value)) return T_SYMBOL;
    return value == Qnil ? T_NIL : value == Qtrue ? T_TRUE : value == Qfalse ? T_FALSE : T_UNDEF;
}

static inline VALUE rb_class_of(VALUE value) {
    if (!RB_SPECIAL_CONST_P(value)) return RBASIC_CLASS(value);
    if (RB_FIXNUM_P(value)) return rb_cInteger;
    if (RB_FLONUM_P(value)) return rb_cFloat;
    if (RB_STATIC_SYM_P(value)) return rb_cSymbol;
    return value == Qnil ? rb_cNilClass : value == Qtrue ? rb_cTrueClass : rb_cFalseClass;
}

static inline bool RB_TYPE_P(VALUE value, int type) { return (int)rb_type(value) == type; }
static inline bool RB_INTEGER_TYPE_P(VALUE value) { return RB_FIXNUM_P(value) || RB_TYPE_P(value, T_BIGNUM); }
static inline bool RB_FLOAT_TYPE_P(VALUE value) { return RB_TYPE_P(value, T_FLOAT); }
static inline bool RB_SYMBOL_P(VALUE value) { return RB_TYPE_P(value, T_SYMBOL); }
static inline bool RB_DYNAMIC_SYM_P(VALUE value) { return RB_SYMBOL_P(value) && !RB_STATIC_SYM_P(value); }

/* Typed data is not T_DATA for this check: its payload is not where Data_Get_Struct would look. */
static inline void Check_Type(VALUE value, int type) {
    if (RB_UNLIKELY(!RB_TYPE_P(value, type) || type == T_DATA)) rb_check_type(value, type);
}

#define NIL_P RB_NIL_P
#define FIXNUM_P RB_FIXNUM_P
#define FLONUM_P RB_FLONUM_P
#define SYMBOL_P RB_SYMBOL_P
#define STATIC_SYM_P RB_STATIC_SYM_P
#define DYNAMIC_SYM_P RB_DYNAMIC_SYM_P
#define IMMEDIATE_P RB_IMMEDIATE_P
#define SPECIAL_CONST_P RB_SPECIAL_CONST_P
#define BUILTIN_TYPE RB_BUILTIN_TYPE
#define RTEST RB_TEST
#define TYPE(value) ((int)rb_type(value))
#define CLASS_OF rb_class_of
#define rb_type_p RB_TYPE_P
#define rb_integer_type_p RB_INTEGER_TYPE_P
#define RB_ID2SYM rb_id2sym
#define RB_SYM2ID rb_sym2id
#define ID2SYM RB_ID2SYM
#define SYM2ID RB_SYM2ID

#endif
