/* The system headers that extensions count on, and compiler attributes under Ruby's names. */
#ifndef RUBY_DEFINES_H
#define RUBY_DEFINES_H 1

#include "ruby/config.h"
#include "ruby/assert.h"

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
#define RB_GNUC_EXTENSION_BLOCK(expression) __extension__({ expression; })
#define COLDFUNC __attribute__((__cold__))
#define WEAK(declaration) __attribute__((__weak__)) declaration
#define DEPRECATED_BY(name, declaration) __attribute__((__deprecated__("use " #name))) declaration
#define DEPRECATED_TYPE(text, definition) definition __attribute__((__deprecated__ text))
#define RUBY_CXX_DEPRECATED(text) __attribute__((__deprecated__(text)))
#define ERRORFUNC(text, declaration) __attribute__((__error__ text)) declaration
#define WARNINGFUNC(text, declaration) __attribute__((__warning__ text)) declaration
#define HAVE_ATTRIBUTE_ERRORFUNC 1
#define HAVE_ATTRIBUTE_WARNINGFUNC 1
#define NORETURN_STYLE_NEW
#define FUNC_MINIMIZED(declaration) __attribute__((__optimize__("Os"))) declaration
#define FUNC_UNOPTIMIZED(declaration) __attribute__((__optimize__("O0"))) declaration
#define NO_SANITIZE(checks, declaration) __attribute__((__no_sanitize__(checks))) declaration
#define NO_SANITIZE_ADDRESS(declaration) NO_SANITIZE("address", declaration)
#define NO_ADDRESS_SAFETY_ANALYSIS NO_SANITIZE_ADDRESS
#define PACKED_STRUCT_UNALIGNED PACKED_STRUCT
#define RUBY_ATTR_ALLOC_SIZE(positions) __attribute__((__alloc_size__ positions))
#define RUBY_ATTR_MALLOC __attribute__((__malloc__))
#define RUBY_ATTR_RETURNS_NONNULL __attribute__((__returns_nonnull__))
#define RUBY_FUNC_NONNULL(positions, declaration) __attribute__((__nonnull__ positions)) declaration
#define RUBY_ALIAS_FUNCTION_TYPE(result, head, target, arguments) result head __attribute__((__alias__(#target)));
#define RUBY_ALIAS_FUNCTION_VOID(head, target, arguments) RUBY_ALIAS_FUNCTION_TYPE(void, head, target, arguments)
#define RUBY_ALIAS_FUNCTION(head, target, arguments) RUBY_ALIAS_FUNCTION_TYPE(VALUE, head, target, arguments)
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

#define TOKEN_PASTE(left, right) left##right
#define RUBY_FUNCTION_NAME_STRING __func__
#define RUBY_MBCHAR_MAXSIZE INT_MAX
#define FLUSH_REGISTER_WINDOWS ((void)0)
#define HAVE_FINITE 1
#define finite(number) isfinite(number)
#ifndef restrict
#define restrict __restrict__
#endif

/* Zero under any compiler but GCC itself. */
#ifdef __clang__
#define BALAS_GCC 0
#else
#define BALAS_GCC (__GNUC__ * 10000 + __GNUC_MINOR__ * 100 + __GNUC_PATCHLEVEL__)
#endif
#define GCC_VERSION_SINCE(major, minor, patch) (BALAS_GCC && BALAS_GCC >= (major) * 10000 + (minor) * 100 + (patch))
#define GCC_VERSION_BEFORE(major, minor, patch) (BALAS_GCC && BALAS_GCC <= (major) * 10000 + (minor) * 100 + (patch))

/* Private to CRuby's headers, but used by gems all the same. */
#define RBIMPL_ATTR_NORETURN() BALAS_NORETURN
#define RBIMPL_ATTR_MAYBE_UNUSED() __attribute__((__unused__))
#define RBIMPL_ATTR_NONNULL(positions) __attribute__((__nonnull__ positions))
#define RBIMPL_ATTR_FORMAT(style, format, first) __attribute__((__format__(style, format, first)))
#define RBIMPL_PRINTF_FORMAT __printf__
#define RBIMPL_CAST(expression) (expression)
#define RBIMPL_HAS_BUILTIN __has_builtin
#define RBIMPL_STATIC_ASSERT(name, condition) typedef char balas_assert_##name[(condition) ? 1 : -1] __attribute__((__unused__))

#endif
