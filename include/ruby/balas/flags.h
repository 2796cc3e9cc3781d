/* The flags word of an object: freezing, and the bits that an extension's own data objects may use. */
#ifndef RUBY_BALAS_FLAGS_H
#define RUBY_BALAS_FLAGS_H 1

enum ruby_fl_ushift { RUBY_FL_USHIFT = 12 };

enum ruby_fl_type {
    RUBY_FL_EXIVAR = 0,
    RUBY_FL_TAINT = 0,
    RUBY_FL_UNTRUSTED = 0,
    RUBY_FL_DUPPED = RUBY_T_MASK,
    RUBY_FL_WB_PROTECTED = 1 << 5,
    RUBY_FL_PROMOTED = 1 << 5,
    RUBY_FL_USERPRIV0 = 1 << 6,
    RUBY_FL_FINALIZE = 1 << 7,
    RUBY_FL_SHAREABLE = 1 << 8,
    RUBY_FL_UNUSED9 = 1 << 9,
    RUBY_FL_UNUSED10 = 1 << 10,
    RUBY_FL_FREEZE = 1 << 11,
    RUBY_FL_USER0 = 1 << 12,
    RUBY_FL_USER1 = 1 << 13,
    RUBY_FL_USER2 = 1 << 14,
    RUBY_FL_USER3 = 1 << 15,
    RUBY_FL_USER4 = 1 << 16,
    RUBY_FL_USER5 = 1 << 17,
    RUBY_FL_USER6 = 1 << 18,
    RUBY_FL_USER7 = 1 << 19,
    RUBY_FL_USER8 = 1 << 20,
    RUBY_FL_USER9 = 1 << 21,
    RUBY_FL_USER10 = 1 << 22,
    RUBY_FL_USER11 = 1 << 23,
    RUBY_FL_USER12 = 1 << 24,
    RUBY_FL_USER13 = 1 << 25,
    RUBY_FL_USER14 = 1 << 26,
    RUBY_FL_USER15 = 1 << 27,
    RUBY_FL_USER16 = 1 << 28,
    RUBY_FL_USER17 = 1 << 29,
    RUBY_FL_USER18 = 1 << 30,
    RUBY_FL_USER19 = INT_MIN,
    RUBY_ELTS_SHARED = RUBY_FL_USER0,
    RUBY_FL_SINGLETON = RUBY_FL_USER1
};

#define FL_EXIVAR ((VALUE)RUBY_FL_EXIVAR)
#define FL_TAINT ((VALUE)RUBY_FL_TAINT)
#define FL_UNTRUSTED ((VALUE)RUBY_FL_UNTRUSTED)
#define FL_WB_PROTECTED ((VALUE)RUBY_FL_WB_PROTECTED)
#define FL_FINALIZE ((VALUE)RUBY_FL_FINALIZE)
#define ELTS_SHARED RUBY_ELTS_SHARED
#define FL_PROMOTED ((VALUE)RUBY_FL_PROMOTED)
#define FL_SHAREABLE ((VALUE)RUBY_FL_SHAREABLE)
#define FL_FREEZE ((VALUE)RUBY_FL_FREEZE)
#define FL_SINGLETON ((VALUE)RUBY_FL_SINGLETON)
#define FL_USHIFT ((VALUE)RUBY_FL_USHIFT)
#define FL_USER0 ((VALUE)RUBY_FL_USER0)
#define FL_USER1 ((VALUE)RUBY_FL_USER1)
#define FL_USER2 ((VALUE)RUBY_FL_USER2)
#define FL_USER3 ((VALUE)RUBY_FL_USER3)
#define FL_USER4 ((VALUE)RUBY_FL_USER4)
#define FL_USER5 ((VALUE)RUBY_FL_USER5)
#define FL_USER6 ((VALUE)RUBY_FL_USER6)
#define FL_USER7 ((VALUE)RUBY_FL_USER7)
#define FL_USER8 ((VALUE)RUBY_FL_USER8)
#define FL_USER9 ((VALUE)RUBY_FL_USER9)
#define FL_USER10 ((VALUE)RUBY_FL_USER10)
#define FL_USER11 ((VALUE)RUBY_FL_USER11)
#define FL_USER12 ((VALUE)RUBY_FL_USER12)
#define FL_USER13 ((VALUE)RUBY_FL_USER13)
#define FL_USER14 ((VALUE)RUBY_FL_USER14)
#define FL_USER15 ((VALUE)RUBY_FL_USER15)
#define FL_USER16 ((VALUE)RUBY_FL_USER16)
#define FL_USER17 ((VALUE)RUBY_FL_USER17)
#define FL_USER18 ((VALUE)RUBY_FL_USER18)
#define FL_USER19 ((VALUE)(unsigned)RUBY_FL_USER19)

static inline bool RB_FL_ABLE(VALUE value) { return !RB_SPECIAL_CONST_P(value); }
static inline VALUE RB_FL_TEST_RAW(VALUE object, VALUE flags) { return RBASIC(object)->flags & flags; }
static inline bool RB_FL_ANY_RAW(VALUE object, VALUE flags) { return RB_FL_TEST_RAW(object, flags) != 0; }
static inline bool RB_FL_ALL_RAW(VALUE object, VALUE flags) { return RB_FL_TEST_RAW(object, flags) == flags; }
static inline void RB_FL_SET_RAW(VALUE object, VALUE flags) { RBASIC(object)->flags |= flags; }
static inline void RB_FL_UNSET_RAW(VALUE object, VALUE flags) { RBASIC(object)->flags &= ~flags; }
static inline void RB_FL_REVERSE_RAW(VALUE object, VALUE flags) { RBASIC(object)->flags ^= flags; }

static inline VALUE RB_FL_TEST(VALUE value, VALUE flags) { return RB_FL_ABLE(value) ? RB_FL_TEST_RAW(value, flags) : 0; }
static inline bool RB_FL_ANY(VALUE value, VALUE flags) { return RB_FL_TEST(value, flags) != 0; }
static inline bool RB_FL_ALL(VALUE value, VALUE flags) { return RB_FL_TEST(value, flags) == flags; }
static inline void RB_FL_SET(VALUE value, VALUE flags) { if (RB_FL_ABLE(value)) RB_FL_SET_RAW(value, flags); }
static inline void RB_FL_UNSET(VALUE value, VALUE flags) { if (RB_FL_ABLE(value)) RB_FL_UNSET_RAW(value, flags); }
static inline void RB_FL_REVERSE(VALUE value, VALUE flags) { if (RB_FL_ABLE(value)) RB_FL_REVERSE_RAW(value, flags); }

static inline VALUE RB_OBJ_FROZEN_RAW(VALUE object) { return RB_FL_TEST_RAW(object, FL_FREEZE); }
static inline bool RB_OBJ_FROZEN(VALUE value) { return !RB_FL_ABLE(value) || RB_OBJ_FROZEN_RAW(value); }
static inline void RB_OBJ_FREEZE_RAW(VALUE object) { RB_FL_SET_RAW(object, FL_FREEZE); }
static inline bool RB_OBJ_PROMOTED(VALUE value) { return RB_FL_ANY(value, FL_PROMOTED); }
static inline bool RB_OBJ_PROMOTED_RAW(VALUE object) { return RB_FL_ANY_RAW(object, FL_PROMOTED); }
#define RB_OBJ_FREEZE(value) rb_obj_freeze_inline((VALUE)(value))

#define FL_ABLE RB_FL_ABLE
#define FL_TEST RB_FL_TEST
#define FL_TEST_RAW RB_FL_TEST_RAW
#define FL_ANY RB_FL_ANY
#define FL_ANY_RAW RB_FL_ANY_RAW
#define FL_ALL RB_FL_ALL
#define FL_ALL_RAW RB_FL_ALL_RAW
#define FL_SET RB_FL_SET
#define FL_SET_RAW RB_FL_SET_RAW
#define FL_UNSET RB_FL_UNSET
#define FL_UNSET_RAW RB_FL_UNSET_RAW
#define FL_REVERSE RB_FL_REVERSE
#define FL_REVERSE_RAW RB_FL_REVERSE_RAW
#define OBJ_FROZEN RB_OBJ_FROZEN
#define OBJ_FROZEN_RAW RB_OBJ_FROZEN_RAW
#define OBJ_FREEZE RB_OBJ_FREEZE
#define OBJ_FREEZE_RAW RB_OBJ_FREEZE_RAW

#define OBJ_PROMOTED RB_OBJ_PROMOTED
#define OBJ_PROMOTED_RAW RB_OBJ_PROMOTED_RAW

/* Ruby no longer has taint. */
#define RB_OBJ_TAINT(value) ((void)(value))
#define RB_OBJ_TAINTED(value) ((void)(value), false)
#define RB_OBJ_INFECT(to, from) ((void)(to), (void)(from))
#define RB_OBJ_TAINT_RAW RB_OBJ_TAINT
#define RB_OBJ_UNTRUST RB_OBJ_TAINT
#define RB_OBJ_TAINTED_RAW RB_OBJ_TAINTED
#define RB_OBJ_TAINTABLE RB_OBJ_TAINTED
#define RB_OBJ_UNTRUSTED RB_OBJ_TAINTED
#define RB_OBJ_INFECT_RAW RB_OBJ_INFECT
#define OBJ_TAINT RB_OBJ_TAINT
#define OBJ_TAINT_RAW RB_OBJ_TAINT_RAW
#define OBJ_TAINTED RB_OBJ_TAINTED
#define OBJ_TAINTED_RAW RB_OBJ_TAINTED_RAW
#define OBJ_TAINTABLE RB_OBJ_TAINTABLE
#define OBJ_UNTRUST RB_OBJ_UNTRUST
#define OBJ_UNTRUSTED RB_OBJ_UNTRUSTED
#define OBJ_INFECT RB_OBJ_INFECT
#define OBJ_INFECT_RAW RB_OBJ_INFECT_RAW

#endif
