/* Conversions between Ruby's numbers and C's. */
#ifndef RUBY_BALAS_NUMBERS_H
#define RUBY_BALAS_NUMBERS_H 1

#define RUBY_FIXNUM_MAX (LONG_MAX / 2)
#define RUBY_FIXNUM_MIN (LONG_MIN / 2)
#define FIXNUM_MAX RUBY_FIXNUM_MAX
#define FIXNUM_MIN RUBY_FIXNUM_MIN
#define RB_POSFIXABLE(number) ((number) < RUBY_FIXNUM_MAX + 1)
#define RB_NEGFIXABLE(number) ((number) >= RUBY_FIXNUM_MIN)
#define RB_FIXABLE(number) (RB_POSFIXABLE(number) && RB_NEGFIXABLE(number))

/* A constant expression, so that it can initialize a static or label a case. */
#define RB_INT2FIX(number) (((VALUE)(long)(number) << 1) | RUBY_FIXNUM_FLAG)
#define RB_LONG2FIX RB_INT2FIX
#define RB_CHR2FIX(byte) RB_INT2FIX((unsigned char)(byte))

static inline long RB_FIX2LONG(VALUE fixnum) { return (long)fixnum >> 1; }
static inline unsigned long RB_FIX2ULONG(VALUE fixnum) { return (unsigned long)RB_FIX2LONG(fixnum); }
static inline int RB_FIX2INT(VALUE fixnum) { return (int)rb_fix2int(fixnum); }
static inline unsigned RB_FIX2UINT(VALUE fixnum) { return (unsigned)rb_fix2uint(fixnum); }
static inline short RB_FIX2SHORT(VALUE fixnum) { return rb_fix2short(fixnum); }

static inline VALUE RB_INT2NUM(int number) { return RB_INT2FIX(number); }
static inline VALUE RB_UINT2NUM(unsigned number) { return RB_INT2FIX(number); }
static inline VALUE RB_LONG2NUM(long number) { return RB_FIXABLE(number) ? RB_INT2FIX(number) : rb_int2big(number); }

static inline VALUE RB_ULONG2NUM(unsigned long number) {
    return number <= (unsigned long)RUBY_FIXNUM_MAX ? RB_INT2FIX(number) : rb_uint2big(number);
}

static inline long RB_NUM2LONG(VALUE value) { return RB_FIXNUM_P(value) ? RB_FIX2LONG(value) : rb_num2long(value); }
static inline unsigned long RB_NUM2ULONG(VALUE value) { return RB_FIXNUM_P(value) ? RB_FIX2ULONG(value) : rb_num2ulong(value); }
static inline long long RB_NUM2LL(VALUE value) { return RB_FIXNUM_P(value) ? RB_FIX2LONG(value) : rb_num2ll(value); }
static inline unsigned long long RB_NUM2ULL(VALUE value) { return RB_FIXNUM_P(value) ? RB_FIX2ULONG(value) : rb_num2ull(value); }
static inline unsigned RB_NUM2UINT(VALUE value) { return (unsigned)rb_num2uint(value); }

static inline int RB_NUM2INT(VALUE value) {
    long number = RB_FIX2LONG(value);
    return (int)(RB_FIXNUM_P(value) && number == (int)number ? number : rb_num2int(value));
}

static inline int rb_long2int(long number) {
    if (number != (int)number) rb_out_of_int(number);
    return (int)number;
}

/* Keeps the sign of a hash value, and as many of its low bits as a Fixnum holds. */
static inline VALUE RB_ST2FIX(st_data_t hash) {
    return RB_INT2FIX((long)hash >= 0 ? (long)hash & RUBY_FIXNUM_MAX : (long)hash | RUBY_FIXNUM_MIN);
}

#define RB_NUM2SHORT rb_num2short
#define RB_NUM2USHORT rb_num2ushort
#define RB_LL2NUM RB_LONG2NUM
#define RB_ULL2NUM RB_ULONG2NUM
#define POSFIXABLE RB_POSFIXABLE
#define NEGFIXABLE RB_NEGFIXABLE
#define FIXABLE RB_FIXABLE
#define INT2FIX RB_INT2FIX
#define LONG2FIX RB_LONG2FIX
#define CHR2FIX RB_CHR2FIX
#define ST2FIX RB_ST2FIX
#define FIX2LONG RB_FIX2LONG
#define FIX2ULONG RB_FIX2ULONG
#define FIX2INT RB_FIX2INT
#define FIX2UINT RB_FIX2UINT
#define FIX2SHORT RB_FIX2SHORT
#define INT2NUM RB_INT2NUM
#define UINT2NUM RB_UINT2NUM
#define LONG2NUM RB_LONG2NUM
#define ULONG2NUM RB_ULONG2NUM
#define LL2NUM RB_LL2NUM
#define ULL2NUM RB_ULL2NUM
#define NUM2LONG RB_NUM2LONG
#define NUM2ULONG RB_NUM2ULONG
#define NUM2LL RB_NUM2LL
#define NUM2ULL RB_NUM2ULL
#define NUM2INT RB_NUM2INT
#define NUM2UINT RB_NUM2UINT
#define NUM2SHORT RB_NUM2SHORT
#define NUM2USHORT RB_NUM2USHORT

#define USHORT2NUM RB_INT2FIX
#define rb_fix_new RB_INT2FIX
#define rb_fix2long RB_FIX2LONG
#define rb_fix2ulong RB_FIX2ULONG
#define rb_long2int_inline rb_long2int
#define rb_int2num_inline RB_INT2NUM
#define rb_uint2num_inline RB_UINT2NUM
#define rb_long2num_inline RB_LONG2NUM
#define rb_ulong2num_inline RB_ULONG2NUM
#define rb_ll2num_inline RB_LL2NUM
#define rb_ull2num_inline RB_ULL2NUM
#define rb_num2char_inline RB_NUM2CHR
#define rb_num2short_inline RB_NUM2SHORT
#define rb_num2int_inline RB_NUM2INT
#define rb_num2long_inline RB_NUM2LONG
#define rb_num2ulong_inline RB_NUM2ULONG
#define rb_num2ll_inline RB_NUM2LL
#define rb_num2ull_inline RB_NUM2ULL

#define NUM2DBL rb_num2dbl
#define DBL2NUM rb_float_new
#define RFLOAT_VALUE rb_float_value

#define SIZET2NUM RB_ULONG2NUM
#define NUM2SIZET RB_NUM2ULONG
#define SSIZET2NUM RB_LONG2NUM
#define NUM2SSIZET RB_NUM2LONG
#define OFFT2NUM RB_LONG2NUM
#define NUM2OFFT RB_NUM2LONG
#define TIMET2NUM RB_LONG2NUM
#define NUM2TIMET RB_NUM2LONG
#define DEVT2NUM RB_ULONG2NUM
#define NUM2DEVT RB_NUM2ULONG
#define RLIM2NUM RB_ULONG2NUM
#define NUM2RLIM RB_NUM2ULONG
#define PIDT2NUM RB_INT2NUM
#define NUM2PIDT RB_NUM2INT
#define UIDT2NUM RB_UINT2NUM
#define NUM2UIDT RB_NUM2UINT
#define GIDT2NUM RB_UINT2NUM
#define NUM2GIDT RB_NUM2UINT
#define MODET2NUM RB_UINT2NUM
#define NUM2MODET RB_NUM2UINT
#define CLOCKID2NUM RB_INT2NUM
#define NUM2CLOCKID RB_NUM2INT
#define RB_SIZE2NUM SIZET2NUM
#define RB_NUM2SIZE NUM2SIZET
#define RB_SSIZE2NUM SSIZET2NUM
#define RB_NUM2SSIZE NUM2SSIZET
#define PTR2NUM(pointer) RB_ULONG2NUM((unsigned long)(pointer))
#define NUM2PTR(value) ((void *)RB_NUM2ULONG(value))

#define RBIGNUM_SIGN(bignum) (rb_big_sign(bignum) > 0)
#define RBIGNUM_POSITIVE_P RBIGNUM_SIGN
#define RBIGNUM_NEGATIVE_P(bignum) (!RBIGNUM_SIGN(bignum))

/* Flags of rb_integer_pack and rb_integer_unpack. */
#define INTEGER_PACK_MSWORD_FIRST 0x01
#define INTEGER_PACK_LSWORD_FIRST 0x02
#define INTEGER_PACK_MSBYTE_FIRST 0x10
#define INTEGER_PACK_LSBYTE_FIRST 0x20
#define INTEGER_PACK_NATIVE_BYTE_ORDER 0x40
#define INTEGER_PACK_2COMP 0x80
#define INTEGER_PACK_FORCE_BIGNUM 0x100
#define INTEGER_PACK_NEGATIVE 0x200
#define INTEGER_PACK_FORCE_GENERIC_IMPLEMENTATION 0x400
#define INTEGER_PACK_BIG_ENDIAN (INTEGER_PACK_MSWORD_FIRST | INTEGER_PACK_MSBYTE_FIRST)
#define INTEGER_PACK_LITTLE_ENDIAN (INTEGER_PACK_LSWORD_FIRST | INTEGER_PACK_LSBYTE_FIRST)

#endif
