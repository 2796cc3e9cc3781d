/* The version of Ruby that the library implements. */
#ifndef RUBY_VERSION_H
#define RUBY_VERSION_H 1

#include "ruby/defines.h"

#define RUBY_API_VERSION_MAJOR 4
#define RUBY_API_VERSION_MINOR 0
#define RUBY_API_VERSION_TEENY 0
#define RUBY_API_VERSION_CODE 40000

/* Of the language. */
#define RUBY_AUTHOR "Yukihiro Matsumoto"
#define RUBY_BIRTH_YEAR 1993
#define RUBY_BIRTH_MONTH 2
#define RUBY_BIRTH_DAY 24

RBIMPL_SYMBOL_EXPORT_BEGIN()
extern const int ruby_api_version[3];
extern const int ruby_patchlevel;
extern const char ruby_version[], ruby_platform[], ruby_engine[];
extern const char ruby_release_date[], ruby_description[], ruby_copyright[];
RBIMPL_SYMBOL_EXPORT_END()

#endif
