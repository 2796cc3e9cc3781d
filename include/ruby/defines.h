/* The system headers that extensions count on, and compiler attributes under Ruby's names. */
#ifndef RUBY_DEFINES_H
#define RUBY_DEFINES_H 1

#include "ruby/config.h"

#include <alloca.h>
#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>

#define RUBY
#define RUBY_EXTERN extern
#define RUBY_FUNC_EXPORTED __attribute__((__visibility__("default"))) extern
#define RUBY_SYMBOL_EXPORT_BEGIN _Pragma("GCC visibility push(default)")
#define RUBY_SYMBOL_EXPORT_END _Pragma("GCC visibility pop")

#ifdef __cplusplus
#define ANYARGS ...
#define RBIMPL_SYMBOL_EXPORT_BEGIN() RUBY_SYMBOL_EXPORT_BEGIN extern "C" {
#define RBIMPL_SYMBOL_EXPORT_END() } RUBY_SYMBOL_EXPORT_END
#else
#define ANYARGS
#define RBIMPL_SYMBOL_EXPORT_BEGIN() RUBY_SYMBOL_EXPORT_BEGIN
#define RBIMPL_SYMBOL_EXPORT_END() RUBY_SYMBOL_EXPORT_END
#endif

#define BALAS_NORETURN __attribute__((__noreturn__))
#define NORETURN(declaration) BALAS_NORETURN declaration
#define ALWAYS_INLINE(declaration) __attribute__((__always_inline__)) declaration
#define NOINLINE(declaration) __attribute__((__noinline__)) declaration
#define CONSTFUNC(declaration) __attribute__((__const__)) declaration
#define PUREFUNC(declaration) __attribute__((__pure__)) declaration
#define DEPRECATED(declaration) __attribute__((__deprecated__)) declaration
#define MAYBE_UNUSED(declaration) __attribute__((__unused__)) declaration
#define RB_UNUSED_VAR(variable) variable __attribute__((__unused__))
#define WARN_UNUSED_RESULT(declaration) __attribute__((__warn_unused_result__)) declaration
#define PRINTF_ARGS(declaration, format, first) __attribute__((__format__(__printf__, format, first))) declaration
#define PACKED_STRUCT(definition) definition __attribute__((__packed__))
#define RUBY_ALIGNAS(bytes) __attribute__((__aligned__(bytes)))
#define RUBY_ALIGNOF(type) __alignof__(type)
#define RB_GNUC_EXTENSION __extension__
#define RB_THREAD_LOCAL_SPECIFIER __thread

#define RB_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define RB_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define UNREACHABLE __builtin_unreachable()
#define UNREACHABLE_RETURN(value) __builtin_unreachable()
#define ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())

#define STRINGIZE0(text) #text
#define STRINGIZE(text) STRINGIZE0(text)
#define RSHIFT(number, bits) ((number) >> (int)(bits))
#define PATH_SEP ":"
#define PATH_SEP_CHAR ':'
#define _(parameters) parameters
#define __(parameters) parameters

#ifndef TRUE
#define TRUE 1
#endif
#ifndef FALSE
#define FALSE 0
#endif

#include "ruby/assert.h"

#endif
