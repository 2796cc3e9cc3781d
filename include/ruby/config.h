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

#define HAVE_ALLOCA_H 1
#define HAVE_DIRENT_H 1
#define HAVE_FCNTL_H 1
#define HAVE_FLOAT_H 1
#define HAVE_GRP_H 1
#define HAVE_INTTYPES_H 1
#define HAVE_LANGINFO_H 1
#define HAVE_LIMITS_H 1
#define HAVE_LOCALE_H 1
#define HAVE_MALLOC_H 1
#define HAVE_PTHREAD_H 1
#define HAVE_PWD_H 1
#define HAVE_STDBOOL_H 1
#define HAVE_STDINT_H 1
#define HAVE_STDIO_H 1
#define HAVE_STDLIB_H 1
#define HAVE_STRING_H 1
#define HAVE_STRINGS_H 1
#define HAVE_SYS_EPOLL_H 1
#define HAVE_SYS_FILE_H 1
#define HAVE_SYS_IOCTL_H 1
#define HAVE_SYS_PARAM_H 1
#define HAVE_SYS_RESOURCE_H 1
#define HAVE_SYS_SELECT_H 1
#define HAVE_SYS_SOCKET_H 1
#define HAVE_SYS_STAT_H 1
#define HAVE_SYS_TIME_H 1
#define HAVE_SYS_TYPES_H 1
#define HAVE_SYS_UIO_H 1
#define HAVE_SYS_WAIT_H 1
#define HAVE_TIME_H 1
#define HAVE_UNISTD_H 1

#define HAVE_ALLOCA 1
#define HAVE_CLOCK_GETTIME 1
#define HAVE_FCNTL 1
#define HAVE_FORK 1
#define HAVE_GETTIMEOFDAY 1
#define HAVE_GMTIME_R 1
#define HAVE_INT8_T 1
#define HAVE_INT16_T 1
#define HAVE_INT32_T 1
#define HAVE_INT64_T 1
#define HAVE_INT128_T 1
#define HAVE_INTPTR_T 1
#define HAVE_LONG_LONG 1
#define HAVE_MEMMEM 1
#define HAVE_MEMMOVE 1
#define HAVE_MEMRCHR 1
#define HAVE_MMAP 1
#define HAVE_OFF_T 1
#define HAVE_POLL 1
#define HAVE_SSIZE_T 1
#define HAVE_STRUCT_TIMESPEC 1
#define HAVE_STRUCT_TIMEVAL 1
#define HAVE_STRUCT_TM_TM_GMTOFF 1
#define HAVE_TIMEGM 1
#define HAVE_UINT8_T 1
#define HAVE_UINT16_T 1
#define HAVE_UINT32_T 1
#define HAVE_UINT64_T 1
#define HAVE_UINT128_T 1
#define HAVE_UINTPTR_T 1
#define HAVE_WORKING_FORK 1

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

#endif
