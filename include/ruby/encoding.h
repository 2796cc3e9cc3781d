/* Encodings, code ranges and transcoding. */
#ifndef RUBY_ENCODING_H
#define RUBY_ENCODING_H 1

#include "ruby/oniguruma.h"

enum ruby_encoding_consts {
    RUBY_ENCODING_INLINE_MAX = 127,
    RUBY_ENCODING_SHIFT = 22,
    RUBY_ENCODING_MASK = 127 << 22,
    RUBY_ENCODING_MAXNAMELEN = 42
};
#define ENCODING_INLINE_MAX RUBY_ENCODING_INLINE_MAX
#define ENCODING_SHIFT RUBY_ENCODING_SHIFT
#define ENCODING_MASK RUBY_ENCODING_MASK
#define ENCODING_MAXNAMELEN RUBY_ENCODING_MAXNAMELEN

enum ruby_coderange_type {
    RUBY_ENC_CODERANGE_UNKNOWN = 0,
    RUBY_ENC_CODERANGE_7BIT = 1 << 20,
    RUBY_ENC_CODERANGE_VALID = 2 << 20,
    RUBY_ENC_CODERANGE_BROKEN = 3 << 20,
    RUBY_ENC_CODERANGE_MASK = 3 << 20
};
#define ENC_CODERANGE_UNKNOWN RUBY_ENC_CODERANGE_UNKNOWN
#define ENC_CODERANGE_7BIT RUBY_ENC_CODERANGE_7BIT
#define ENC_CODERANGE_VALID RUBY_ENC_CODERANGE_VALID
#define ENC_CODERANGE_BROKEN RUBY_ENC_CODERANGE_BROKEN
#define ENC_CODERANGE_MASK RUBY_ENC_CODERANGE_MASK

static inline enum ruby_coderange_type RB_ENC_CODERANGE(VALUE string) {
    return (enum ruby_coderange_type)RB_FL_TEST_RAW(string, ENC_CODERANGE_MASK);
}

static inline void RB_ENC_CODERANGE_CLEAR(VALUE string) { RB_FL_UNSET_RAW(string, ENC_CODERANGE_MASK); }
static inline bool RB_ENC_CODERANGE_ASCIIONLY(VALUE string) { return RB_ENC_CODERANGE(string) == ENC_CODERANGE_7BIT; }
static inline bool RB_ENC_CODERANGE_CLEAN_P(int range) { return range == ENC_CODERANGE_7BIT || range == ENC_CODERANGE_VALID; }

static inline void RB_ENC_CODERANGE_SET(VALUE string, int range) {
    RB_ENC_CODERANGE_CLEAR(string);
    RB_FL_SET_RAW(string, (VALUE)range);
}

/* The code range of two strings joined. */
static inline enum ruby_coderange_type RB_ENC_CODERANGE_AND(int left, int right) {
    if (left == ENC_CODERANGE_7BIT) return (enum ruby_coderange_type)right;
    if (left != ENC_CODERANGE_VALID) return ENC_CODERANGE_UNKNOWN;
    return (enum ruby_coderange_type)(right == ENC_CODERANGE_7BIT ? left : right);
}

static inline int RB_ENCODING_GET_INLINED(VALUE object) { return (int)(RB_FL_TEST_RAW(object, ENCODING_MASK) >> ENCODING_SHIFT); }
static inline bool RB_ENCODING_IS_ASCII8BIT(VALUE object) { return RB_ENCODING_GET_INLINED(object) == 0; }

static inline int RB_ENCODING_GET(VALUE object) {
    int index = RB_ENCODING_GET_INLINED(object);
    return index == ENCODING_INLINE_MAX ? rb_enc_get_index(object) : index;
}

static inline void RB_ENCODING_SET_INLINED(VALUE object, int index) {
    RB_FL_UNSET_RAW(object, ENCODING_MASK);
    RB_FL_SET_RAW(object, (VALUE)index << ENCODING_SHIFT);
}

#define RB_ENCODING_SET rb_enc_set_index

static inline void RB_ENCODING_CODERANGE_SET(VALUE string, int index, int range) {
    RB_ENCODING_SET(string, index);
    RB_ENC_CODERANGE_SET(string, range);
}

#define ENC_CODERANGE RB_ENC_CODERANGE
#define ENC_CODERANGE_CLEAR RB_ENC_CODERANGE_CLEAR
#define ENC_CODERANGE_ASCIIONLY RB_ENC_CODERANGE_ASCIIONLY
#define ENC_CODERANGE_CLEAN_P RB_ENC_CODERANGE_CLEAN_P
#define rb_enc_coderange_clean_p RB_ENC_CODERANGE_CLEAN_P
#define ENC_CODERANGE_SET RB_ENC_CODERANGE_SET
#define ENC_CODERANGE_AND RB_ENC_CODERANGE_AND
#define ENCODING_GET RB_ENCODING_GET
#define ENCODING_GET_INLINED RB_ENCODING_GET_INLINED
#define ENCODING_SET RB_ENCODING_SET
#define ENCODING_SET_INLINED RB_ENCODING_SET_INLINED
#define ENCODING_IS_ASCII8BIT RB_ENCODING_IS_ASCII8BIT
#define ENCODING_CODERANGE_SET RB_ENCODING_CODERANGE_SET
#define MBCLEN_CHARFOUND_P ONIGENC_MBCLEN_CHARFOUND_P
#define MBCLEN_CHARFOUND_LEN ONIGENC_MBCLEN_CHARFOUND_LEN
#define MBCLEN_INVALID_P ONIGENC_MBCLEN_INVALID_P
#define MBCLEN_NEEDMORE_P ONIGENC_MBCLEN_NEEDMORE_P
#define MBCLEN_NEEDMORE_LEN ONIGENC_MBCLEN_NEEDMORE_LEN

#define BALAS_BYTES(pointer) ((const OnigUChar *)(pointer))

static inline const char *rb_enc_name(rb_encoding *enc) { return enc->name; }
static inline int rb_enc_mbminlen(rb_encoding *enc) { return enc->min_enc_len; }
static inline int rb_enc_mbmaxlen(rb_encoding *enc) { return enc->max_enc_len; }
static inline bool rb_enc_asciicompat(rb_encoding *enc) { return enc->min_enc_len == 1 && !rb_enc_dummy_p(enc); }
static inline bool rb_enc_str_asciicompat_p(VALUE string) { return rb_enc_asciicompat(rb_enc_get(string)); }
static inline int rb_enc_code_to_mbclen(int code, rb_encoding *enc) { return enc->code_to_mbclen((OnigCodePoint)code, enc); }
static inline int rb_enc_mbcput(unsigned code, void *to, rb_encoding *enc) { return enc->code_to_mbc(code, (OnigUChar *)to, enc); }

#define rb_enc_asciicompat_inline rb_enc_asciicompat
#define rb_enc_codepoint(at, end, enc) rb_enc_codepoint_len((at), (end), NULL, (enc))
#define rb_enc_mbc_to_codepoint(at, end, enc) ONIGENC_MBC_TO_CODE(enc, BALAS_BYTES(at), BALAS_BYTES(end))
#define rb_enc_is_newline(at, end, enc) ONIGENC_IS_MBC_NEWLINE(enc, BALAS_BYTES(at), BALAS_BYTES(end))
#define rb_enc_prev_char(start, at, end, enc) \
    ((char *)onigenc_get_prev_char_head((enc), BALAS_BYTES(start), BALAS_BYTES(at), BALAS_BYTES(end)))
#define rb_enc_left_char_head(start, at, end, enc) \
    ((char *)onigenc_get_left_adjust_char_head((enc), BALAS_BYTES(start), BALAS_BYTES(at), BALAS_BYTES(end)))
#define rb_enc_right_char_head(start, at, end, enc) \
    ((char *)onigenc_get_right_adjust_char_head((enc), BALAS_BYTES(start), BALAS_BYTES(at), BALAS_BYTES(end)))
#define rb_enc_step_back(start, at, end, count, enc) \
    ((char *)onigenc_step_back((enc), BALAS_BYTES(start), BALAS_BYTES(at), BALAS_BYTES(end), (count)))
#define rb_enc_str_new_lit(literal, enc) rb_enc_str_new_static((literal), rb_strlen_lit(literal), (enc))
#define rb_enc_str_new_literal rb_enc_str_new_lit

static inline bool rb_enc_isctype(OnigCodePoint code, OnigCtype ctype, rb_encoding *enc) {
    return ONIGENC_IS_CODE_CTYPE(enc, code, ctype);
}

#define rb_enc_isascii(code, enc) ((OnigCodePoint)(code) < 0x80)
#define rb_enc_isalpha(code, enc) rb_enc_isctype((code), ONIGENC_CTYPE_ALPHA, (enc))
#define rb_enc_islower(code, enc) rb_enc_isctype((code), ONIGENC_CTYPE_LOWER, (enc))
#define rb_enc_isupper(code, enc) rb_enc_isctype((code), ONIGENC_CTYPE_UPPER, (enc))
#define rb_enc_iscntrl(code, enc) rb_enc_isctype((code), ONIGENC_CTYPE_CNTRL, (enc))
#define rb_enc_ispunct(code, enc) rb_enc_isctype((code), ONIGENC_CTYPE_PUNCT, (enc))
#define rb_enc_isalnum(code, enc) rb_enc_isctype((code), ONIGENC_CTYPE_ALNUM, (enc))
#define rb_enc_isprint(code, enc) rb_enc_isctype((code), ONIGENC_CTYPE_PRINT, (enc))
#define rb_enc_isspace(code, enc) rb_enc_isctype((code), ONIGENC_CTYPE_SPACE, (enc))
#define rb_enc_isdigit(code, enc) rb_enc_isctype((code), ONIGENC_CTYPE_DIGIT, (enc))

enum ruby_econv_flag_type {
    RUBY_ECONV_ERROR_HANDLER_MASK = 0xff,
    RUBY_ECONV_INVALID_MASK = 0xf,
    RUBY_ECONV_INVALID_REPLACE = 0x2,
    RUBY_ECONV_UNDEF_MASK = 0xf0,
    RUBY_ECONV_UNDEF_REPLACE = 0x20,
    RUBY_ECONV_UNDEF_HEX_CHARREF = 0x30,
    RUBY_ECONV_DECORATOR_MASK = 0x1ff00,
    RUBY_ECONV_NEWLINE_DECORATOR_MASK = 0x7f00,
    RUBY_ECONV_NEWLINE_DECORATOR_READ_MASK = 0xf00,
    RUBY_ECONV_NEWLINE_DECORATOR_WRITE_MASK = 0x7000,
    RUBY_ECONV_UNIVERSAL_NEWLINE_DECORATOR = 0x100,
    RUBY_ECONV_CRLF_NEWLINE_DECORATOR = 0x1000,
    RUBY_ECONV_CR_NEWLINE_DECORATOR = 0x2000,
    RUBY_ECONV_LF_NEWLINE_DECORATOR = 0x4000,
    RUBY_ECONV_XML_TEXT_DECORATOR = 0x8000,
    RUBY_ECONV_XML_ATTR_CONTENT_DECORATOR = 0x10000,
    RUBY_ECONV_STATEFUL_DECORATOR_MASK = 0xf00000,
    RUBY_ECONV_XML_ATTR_QUOTE_DECORATOR = 0x100000,
    RUBY_ECONV_DEFAULT_NEWLINE_DECORATOR = 0x0,
    RUBY_ECONV_PARTIAL_INPUT = 0x20000,
    RUBY_ECONV_AFTER_OUTPUT = 0x40000,
    RUBY_ECONV_FLAGS_PLACEHOLDER
};
#define ECONV_ERROR_HANDLER_MASK RUBY_ECONV_ERROR_HANDLER_MASK
#define ECONV_INVALID_MASK RUBY_ECONV_INVALID_MASK
#define ECONV_INVALID_REPLACE RUBY_ECONV_INVALID_REPLACE
#define ECONV_UNDEF_MASK RUBY_ECONV_UNDEF_MASK
#define ECONV_UNDEF_REPLACE RUBY_ECONV_UNDEF_REPLACE
#define ECONV_UNDEF_HEX_CHARREF RUBY_ECONV_UNDEF_HEX_CHARREF
#define ECONV_DECORATOR_MASK RUBY_ECONV_DECORATOR_MASK
#define ECONV_NEWLINE_DECORATOR_MASK RUBY_ECONV_NEWLINE_DECORATOR_MASK
#define ECONV_NEWLINE_DECORATOR_READ_MASK RUBY_ECONV_NEWLINE_DECORATOR_READ_MASK
#define ECONV_NEWLINE_DECORATOR_WRITE_MASK RUBY_ECONV_NEWLINE_DECORATOR_WRITE_MASK
#define ECONV_UNIVERSAL_NEWLINE_DECORATOR RUBY_ECONV_UNIVERSAL_NEWLINE_DECORATOR
#define ECONV_CRLF_NEWLINE_DECORATOR RUBY_ECONV_CRLF_NEWLINE_DECORATOR
#define ECONV_CR_NEWLINE_DECORATOR RUBY_ECONV_CR_NEWLINE_DECORATOR
#define ECONV_LF_NEWLINE_DECORATOR RUBY_ECONV_LF_NEWLINE_DECORATOR
#define ECONV_XML_TEXT_DECORATOR RUBY_ECONV_XML_TEXT_DECORATOR
#define ECONV_XML_ATTR_CONTENT_DECORATOR RUBY_ECONV_XML_ATTR_CONTENT_DECORATOR
#define ECONV_STATEFUL_DECORATOR_MASK RUBY_ECONV_STATEFUL_DECORATOR_MASK
#define ECONV_XML_ATTR_QUOTE_DECORATOR RUBY_ECONV_XML_ATTR_QUOTE_DECORATOR
#define ECONV_DEFAULT_NEWLINE_DECORATOR RUBY_ECONV_DEFAULT_NEWLINE_DECORATOR
#define ECONV_PARTIAL_INPUT RUBY_ECONV_PARTIAL_INPUT
#define ECONV_AFTER_OUTPUT RUBY_ECONV_AFTER_OUTPUT

#endif
