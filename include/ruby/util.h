/* Locale-independent replacements for parts of libc. */
#ifndef RUBY_UTIL_H
#define RUBY_UTIL_H 1

#include "ruby/ruby.h"

RBIMPL_SYMBOL_EXPORT_BEGIN()
extern const signed char ruby_digit36_to_number_table[];
extern const char ruby_hexdigits[];
RBIMPL_SYMBOL_EXPORT_END()

#define DECIMAL_SIZE_OF_BITS(bits) (((bits) * 3010 + 9998) / 9999)
#define DECIMAL_SIZE_OF_BYTES(bytes) DECIMAL_SIZE_OF_BITS((bytes) * CHAR_BIT)
#define DECIMAL_SIZE_OF(expression) DECIMAL_SIZE_OF_BYTES(sizeof(expression))
#define scan_oct(start, limit, used) ((int)ruby_scan_oct((start), (limit), (used)))
#define scan_hex(start, limit, used) ((int)ruby_scan_hex((start), (limit), (used)))
#define ruby_qsort qsort_r

#undef strdup
#undef strtod
#define strdup(text) ruby_strdup(text)
#define strtod(text, end) ruby_strtod((text), (end))

#endif
