/* <ruby/oniguruma.h>, and the default encoding of patterns. */
#ifndef RUBY_REGEX_H
#define RUBY_REGEX_H 1

#include "ruby/oniguruma.h"

RBIMPL_SYMBOL_EXPORT_BEGIN()
extern OnigEncoding OnigEncDefaultCharEncoding;
RBIMPL_SYMBOL_EXPORT_END()

#define mbclen rb_enc_mbclen

#endif
