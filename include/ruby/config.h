/* The platform: x86-64 Linux with glibc. */
#ifndef RUBY_CONFIG_H
#define RUBY_CONFIG_H 1

#if !defined(__x86_64__) || !defined(__linux__)
#error "Balas supports x86-64 Linux only"
#endif

#ifndef _GNU_SOURCE
#define _GNU_SOURCE 1
#endif

#define RUBY_PLATFORM "x86_64-linux"
#define STDC_HEADERS 1
#define STACK_GROW_DIRECTION -1

#include "ruby/balas/platform.h"

#define HAVE_RB_DATA_TYPE_T_FUNCTION 1
#define HAVE_RB_DATA_TYPE_T_PARENT 1
#define HAVE_RB_DEFINE_ALLOC_FUNC 1
#define HAVE_RB_EXT_RACTOR_SAFE 1
#define HAVE_RB_EXT_RESOLVE_SYMBOL 1
#define HAVE_RB_FD_INIT 1
#define HAVE_RB_IO_T 1
#define HAVE_RB_REG_NEW_STR 1
#define HAVE_RB_SCAN_ARGS_OPTIONAL_HASH 1

#define SIZEOF_INT8_T 1
#define SIZEOF_UINT8_T 1
#define SIZEOF_SHORT 2
#define SIZEOF_INT16_T 2
#define SIZEOF_UINT16_T 2
#define SIZEOF_INT 4
#define SIZEOF_FLOAT 4
#define SIZEOF_INT32_T 4
#define SIZEOF_UINT32_T 4
#define SIZEOF_LONG 8
#define SIZEOF_LONG_LONG 8
#define SIZEOF_DOUBLE 8
#define SIZEOF_INT64_T 8
#define SIZEOF_UINT64_T 8
#define SIZEOF_INTPTR_T 8
#define SIZEOF_UINTPTR_T 8
#define SIZEOF_OFF_T 8
#define SIZEOF_PTRDIFF_T 8
#define SIZEOF_SIZE_T 8
#define SIZEOF_SSIZE_T 8
#define SIZEOF_TIME_T 8
#define SIZEOF_VALUE 8
#define SIZEOF_VOIDP 8
#define SIZEOF_INT128_T 16
#define SIZEOF_UINT128_T 16

#define LONG_LONG long long
#define int128_t __int128
#define uint128_t unsigned __int128
#define rb_pid_t pid_t
#define rb_uid_t uid_t
#define rb_gid_t gid_t
#define rb_off_t off_t
#define rb_mode_t mode_t

#define PRI_INT_PREFIX ""
#define PRI_LONG_PREFIX "l"
#define PRI_LL_PREFIX "ll"
#define PRI_64_PREFIX "l"
#define PRI_SIZE_PREFIX "z"
#define PRI_PTRDIFF_PREFIX "t"
#define PRI_TIMET_PREFIX "l"
#define PRI_VALUE_PREFIX "l"

#define SIZEOF___INT64 0
#define SIZEOF___INT128 16
#define SIZEOF_CLOCK_T 8
#define SIZEOF_DEV_T 8
#define SIZEOF_STRUCT_STAT_ST_BLOCKS 8
#define SIZEOF_STRUCT_STAT_ST_DEV 8
#define SIZEOF_STRUCT_STAT_ST_INO 8
#define SIZEOF_STRUCT_STAT_ST_RDEV 8
#define SIZEOF_STRUCT_STAT_ST_SIZE 8
#define SIZEOF_STRUCT_TIMEVAL_TV_SEC 8

#define SIGNEDNESS_OF_CLOCKID_T (-1)
#define SIGNEDNESS_OF_DEV_T 1
#define SIGNEDNESS_OF_GID_T 1
#define SIGNEDNESS_OF_MODE_T 1
#define SIGNEDNESS_OF_OFF_T (-1)
#define SIGNEDNESS_OF_PID_T (-1)
#define SIGNEDNESS_OF_RLIM_T 1
#define SIGNEDNESS_OF_TIME_T (-1)
#define SIGNEDNESS_OF_UID_T 1

#define rb_clockid_t clockid_t
#define rb_dev_t dev_t
#define rb_rlim_t rlim_t
#define rb_time_t time_t
#define GETGROUPS_T gid_t
#define IOCTL_REQ_TYPE unsigned long
#define NUM2IOCTLREQ RB_NUM2ULONG

#define PRI_SHORT_PREFIX "h"
#define PRI_CLOCKID_PREFIX ""
#define PRI_DEVT_PREFIX "l"
#define PRI_GIDT_PREFIX ""
#define PRI_MODET_PREFIX ""
#define PRI_OFFT_PREFIX "l"
#define PRI_PIDT_PREFIX ""
#define PRI_RLIM_PREFIX "l"
#define PRI_UIDT_PREFIX ""

#define DLEXT ".so"
#define DLEXT_MAXLEN 3
#define SOEXT ".so"
#define PATH_ENV "PATH"
#define CASEFOLD_FILESYSTEM 0
#define NEGATIVE_TIME_T 1
#define POSIX_SIGNAL 1
#define UNALIGNED_WORD_ACCESS 1
#define HAVE_NATIVETHREAD
#define HAVE_PROTOTYPES 1
#define HAVE_STDARG_PROTOTYPES 1
#define HAVE_TRUE_LONG_LONG 1
#define HAVE_TYPE_RB_DATA_TYPE_T 1
#define RUBY_VM 1
#define RUBY_INTEGER_UNIFICATION 1
#define RB_EVENT_HOOKS_HAVE_CALLBACK_DATA 1
#define RB_NUM_COERCE_FUNCS_NEED_OPID 1
#define USE_SYMBOL_AS_METHOD_NAME 1

#endif
