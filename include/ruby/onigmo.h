/* The records of encodings and matches, under the names that Onigmo gives them. */
#ifndef RUBY_ONIGMO_H
#define RUBY_ONIGMO_H 1

#include "ruby/ruby.h"

typedef unsigned char OnigUChar;
typedef unsigned int OnigCodePoint, OnigCtype, OnigOptionType, OnigCaseFoldType;
typedef size_t OnigDistance;
typedef ptrdiff_t OnigPosition;
typedef struct OnigEncodingTypeST OnigEncodingType;
typedef const OnigEncodingType *OnigEncoding;
typedef struct re_pattern_buffer OnigRegexType, *OnigRegex;
typedef struct re_registers OnigRegion;

#ifndef ONIG_ESCAPE_UCHAR_COLLISION
#define UChar OnigUChar
#endif
#ifndef ONIG_ESCAPE_REGEX_T_COLLISION
typedef OnigRegexType regex_t;
#endif

struct OnigEncodingTypeST {
    int (*precise_mbc_enc_len)(const OnigUChar *at, const OnigUChar *end, OnigEncoding encoding);
    const char *name;
    int max_enc_len, min_enc_len;
    int (*is_mbc_newline)(const OnigUChar *at, const OnigUChar *end, OnigEncoding encoding);
    OnigCodePoint (*mbc_to_code)(const OnigUChar *at, const OnigUChar *end, OnigEncoding encoding);
    int (*code_to_mbclen)(OnigCodePoint code, OnigEncoding encoding);
    int (*code_to_mbc)(OnigCodePoint code, OnigUChar *to, OnigEncoding encoding);
    int (*mbc_case_fold)(OnigCaseFoldType flags, const OnigUChar **at, const OnigUChar *end, OnigUChar *to,
                         OnigEncoding encoding);
    void *private_folding[3];
    int (*is_code_ctype)(OnigCodePoint code, OnigCtype ctype, OnigEncoding encoding);
    void *private_ranges;
    OnigUChar *(*left_adjust_char_head)(const OnigUChar *start, const OnigUChar *at, const OnigUChar *end,
                                        OnigEncoding encoding);
    void *private_mapping[2];
    int ruby_encoding_index;
    unsigned int flags;
};

/* Byte offsets of each group; -1 for one that did not match. */
struct re_registers {
    int allocated, num_regs;
    OnigPosition *beg, *end;
};

#define ONIG_NORMAL 0
#define ONIG_MISMATCH (-1)
#define ONIG_REGION_NOTPOS (-1)
#define ONIGERR_MEMORY (-5)
#define ONIGERR_TIMEOUT (-23)

#define ONIG_OPTION_NONE 0U
#define ONIG_OPTION_DEFAULT ONIG_OPTION_NONE
#define ONIG_OPTION_IGNORECASE 1U
#define ONIG_OPTION_EXTEND 2U
#define ONIG_OPTION_MULTILINE 4U

#define ONIGENC_CTYPE_NEWLINE 0
#define ONIGENC_CTYPE_ALPHA 1
#define ONIGENC_CTYPE_BLANK 2
#define ONIGENC_CTYPE_CNTRL 3
#define ONIGENC_CTYPE_DIGIT 4
#define ONIGENC_CTYPE_GRAPH 5
#define ONIGENC_CTYPE_LOWER 6
#define ONIGENC_CTYPE_PRINT 7
#define ONIGENC_CTYPE_PUNCT 8
#define ONIGENC_CTYPE_SPACE 9
#define ONIGENC_CTYPE_UPPER 10
#define ONIGENC_CTYPE_XDIGIT 11
#define ONIGENC_CTYPE_WORD 12
#define ONIGENC_CTYPE_ALNUM 13
#define ONIGENC_CTYPE_ASCII 14

#define ONIGENC_FLAG_UNICODE 1U
#define ONIGENC_CASE_FOLD (1 << 19)
#define ONIGENC_CODE_TO_MBC_MAXLEN 7
#define ONIGENC_MBC_CASE_FOLD_MAXLEN 18
#define ONIGENC_GET_CASE_FOLD_CODES_MAX_NUM 13

#define ONIGENC_MBCLEN_CHARFOUND_P(result) ((result) > 0)
#define ONIGENC_MBCLEN_CHARFOUND_LEN(result) (result)
#define ONIGENC_MBCLEN_INVALID_P(result) ((result) == -1)
#define ONIGENC_MBCLEN_NEEDMORE_P(result) ((result) < -1)
#define ONIGENC_MBCLEN_NEEDMORE_LEN(result) (-1 - (result))

#define ONIGENC_NAME(enc) ((enc)->name)
#define ONIGENC_IS_UNICODE(enc) ((enc)->flags & ONIGENC_FLAG_UNICODE)
#define ONIGENC_MBC_MINLEN(enc) ((enc)->min_enc_len)
#define ONIGENC_MBC_MAXLEN(enc) ((enc)->max_enc_len)
#define ONIGENC_PRECISE_MBC_ENC_LEN(enc, at, end) (enc)->precise_mbc_enc_len((at), (end), (enc))
#define ONIGENC_IS_MBC_NEWLINE(enc, at, end) (enc)->is_mbc_newline((at), (end), (enc))
#define ONIGENC_MBC_TO_CODE(enc, at, end) (enc)->mbc_to_code((at), (end), (enc))
#define ONIGENC_CODE_TO_MBCLEN(enc, code) (enc)->code_to_mbclen((code), (enc))
#define ONIGENC_CODE_TO_MBC(enc, code, to) (enc)->code_to_mbc((code), (to), (enc))
#define ONIGENC_MBC_CASE_FOLD(enc, flags, at, end, to) \
    (enc)->mbc_case_fold((flags), (const OnigUChar **)(at), (end), (to), (enc))
#define ONIGENC_IS_CODE_CTYPE(enc, code, ctype) (enc)->is_code_ctype((code), (ctype), (enc))
#define ONIGENC_LEFT_ADJUST_CHAR_HEAD(enc, start, at, end) (enc)->left_adjust_char_head((start), (at), (end), (enc))

#endif
