/* Encodings, patterns and matches, under the names that Onigmo gives them. */
#ifndef RUBY_ONIGMO_H
#define RUBY_ONIGMO_H 1

#include "ruby/ruby.h"
#include "ruby/balas/onig_errors.h"
#include "ruby/balas/onig_syntax.h"

#define ONIGMO_VERSION_MAJOR 6
#define ONIGMO_VERSION_MINOR 1
#define ONIGMO_VERSION_TEENY 3
#define ONIG_EXTERN extern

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

typedef struct {
    int byte_len, code_len;
    OnigCodePoint code[3];
} OnigCaseFoldCodeItem;

typedef int (*OnigApplyAllCaseFoldFunc)(OnigCodePoint from, OnigCodePoint *to, int length, void *data);
typedef void (*OnigWarnFunc)(const char *message);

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
    int (*apply_all_case_fold)(OnigCaseFoldType flags, OnigApplyAllCaseFoldFunc visit, void *data, OnigEncoding encoding);
    int (*get_case_fold_codes_by_str)(OnigCaseFoldType flags, const OnigUChar *at, const OnigUChar *end,
                                      OnigCaseFoldCodeItem items[], OnigEncoding encoding);
    int (*property_name_to_ctype)(OnigEncoding encoding, const OnigUChar *name, const OnigUChar *end);
    int (*is_code_ctype)(OnigCodePoint code, OnigCtype ctype, OnigEncoding encoding);
    int (*get_ctype_code_range)(OnigCtype ctype, OnigCodePoint *first_wide, const OnigCodePoint *ranges[], OnigEncoding encoding);
    OnigUChar *(*left_adjust_char_head)(const OnigUChar *start, const OnigUChar *at, const OnigUChar *end,
                                        OnigEncoding encoding);
    int (*is_allowed_reverse_match)(const OnigUChar *at, const OnigUChar *end, OnigEncoding encoding);
    int (*case_map)(OnigCaseFoldType *flags, const OnigUChar **at, const OnigUChar *end, OnigUChar *to, OnigUChar *to_end,
                    OnigEncoding encoding);
    int ruby_encoding_index;
    unsigned int flags;
};

/* Byte offsets of each group; -1 for one that did not match. */
struct re_registers {
    int allocated, num_regs;
    OnigPosition *beg, *end;
};

/* The part of a pattern that an error's message quotes. */
typedef struct OnigErrorInfo {
    OnigEncoding enc;
    OnigUChar *par, *par_end;
} OnigErrorInfo;

typedef struct {
    int lower, upper;
} OnigRepeatRange;

typedef struct {
    int num_of_elements;
    OnigEncoding pattern_enc, target_enc;
    const OnigSyntaxType *syntax;
    OnigOptionType option;
    OnigCaseFoldType case_fold_flag;
} OnigCompileInfo;

/* A compiled pattern. Read it through the onig_get_* functions: the fields only give it Onigmo's size. */
struct re_pattern_buffer {
    unsigned char *p;
    unsigned int used, alloc;
    int num_mem, num_repeat, num_null_check, num_comb_exp_check, num_call;
    unsigned int capture_history, bt_mem_start, bt_mem_end;
    int stack_pop_level, repeat_range_alloc;
    OnigOptionType options;
    OnigRepeatRange *repeat_range;
    OnigEncoding enc;
    const OnigSyntaxType *syntax;
    void *name_table;
    OnigCaseFoldType case_fold_flag;
    int optimize, threshold_len, anchor;
    OnigDistance anchor_dmin, anchor_dmax;
    int sub_anchor;
    unsigned char *exact, *exact_end, map[256];
    int *int_map, *int_map_backward;
    OnigDistance dmin, dmax;
    uint64_t timelimit;
    struct re_pattern_buffer *chain;
};

RBIMPL_SYMBOL_EXPORT_BEGIN()
extern const OnigEncodingType OnigEncodingASCII;
extern OnigCaseFoldType OnigDefaultCaseFoldFlag;
RBIMPL_SYMBOL_EXPORT_END()

#define ONIG_ENCODING_ASCII (&OnigEncodingASCII)
#define ONIG_ENCODING_UNDEF ((OnigEncoding)0)
#define ONIG_NULL_WARN onig_null_warn
#define ONIG_INFINITE_DISTANCE (~(OnigDistance)0)
#define ONIG_REGION_NOTPOS (-1)
#define ONIG_CHAR_TABLE_SIZE 256
#define ONIG_MAX_BACKREF_NUM 1000
#define ONIG_MAX_CAPTURE_GROUP_NUM 32767
#define ONIG_MAX_CAPTURE_HISTORY_GROUP 31
#define ONIG_MAX_ERROR_MESSAGE_LEN 90
#define ONIG_MAX_MULTI_BYTE_RANGES_NUM 10000
#define ONIG_MAX_REPEAT_NUM 100000
#define ONIG_NREGION 4
#define ONIG_TRAVERSE_CALLBACK_AT_BOTH 3
#define ONIG_TRAVERSE_CALLBACK_AT_FIRST 1
#define ONIG_TRAVERSE_CALLBACK_AT_LAST 2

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
#define ONIGENC_MAX_STD_CTYPE ONIGENC_CTYPE_ASCII

#define ONIGENC_CASE_UPCASE (1 << 13)
#define ONIGENC_CASE_DOWNCASE (1 << 14)
#define ONIGENC_CASE_TITLECASE (1 << 15)
#define ONIGENC_CASE_UP_SPECIAL (1 << 16)
#define ONIGENC_CASE_DOWN_SPECIAL (1 << 17)
#define ONIGENC_CASE_MODIFIED (1 << 18)
#define ONIGENC_CASE_FOLD (1 << 19)
#define ONIGENC_CASE_FOLD_TURKISH_AZERI (1 << 20)
#define ONIGENC_CASE_FOLD_LITHUANIAN (1 << 21)
#define ONIGENC_CASE_ASCII_ONLY (1 << 22)
#define ONIGENC_CASE_IS_TITLECASE (1 << 23)
#define INTERNAL_ONIGENC_CASE_FOLD_MULTI_CHAR (1 << 30)
#define ONIGENC_CASE_FOLD_MIN (1 << 30)
#define ONIGENC_CASE_FOLD_DEFAULT OnigDefaultCaseFoldFlag

#define ONIGENC_FLAG_NONE 0U
#define ONIGENC_FLAG_UNICODE 1U
#define ONIGENC_MAX_COMP_CASE_FOLD_CODE_LEN 3
#define ONIGENC_CODE_TO_MBC_MAXLEN 7
#define ONIGENC_MBC_CASE_FOLD_MAXLEN 18
#define ONIGENC_GET_CASE_FOLD_CODES_MAX_NUM 13

#define ONIGENC_CONSTRUCT_MBCLEN_CHARFOUND(length) (length)
#define ONIGENC_CONSTRUCT_MBCLEN_INVALID() (-1)
#define ONIGENC_CONSTRUCT_MBCLEN_NEEDMORE(count) (-1 - (count))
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

#define ONIGENC_IS_ALLOWED_REVERSE_MATCH(enc, at, end) (enc)->is_allowed_reverse_match((at), (end), (enc))
#define ONIGENC_APPLY_ALL_CASE_FOLD(enc, flags, visit, data) (enc)->apply_all_case_fold((flags), (visit), (data), (enc))
#define ONIGENC_GET_CASE_FOLD_CODES_BY_STR(enc, flags, at, end, items) \
    (enc)->get_case_fold_codes_by_str((flags), (at), (end), (items), (enc))
#define ONIGENC_PROPERTY_NAME_TO_CTYPE(enc, name, end) (enc)->property_name_to_ctype((enc), (name), (end))
#define ONIGENC_GET_CTYPE_CODE_RANGE(enc, ctype, first_wide, ranges) \
    (enc)->get_ctype_code_range((ctype), (first_wide), (ranges), (enc))

/* A list of ranges starts with their number. */
#define ONIGENC_CODE_RANGE_NUM(ranges) ((int)(ranges)[0])
#define ONIGENC_CODE_RANGE_FROM(ranges, index) (ranges)[1 + 2 * (index)]
#define ONIGENC_CODE_RANGE_TO(ranges, index) (ranges)[2 + 2 * (index)]

#define ONIGENC_STEP_BACK onigenc_step_back
#define ONIGENC_MBC_MAXLEN_DIST ONIGENC_MBC_MAXLEN
#define ONIGENC_MBC_ENC_LEN(enc, at, end) onigenc_mbclen((at), (end), (enc))
#define onig_enc_len ONIGENC_MBC_ENC_LEN
#define ONIGENC_IS_UNDEF(enc) (!(enc))
#define ONIGENC_IS_SINGLEBYTE(enc) ((enc)->max_enc_len == 1)
#define ONIGENC_IS_MBC_HEAD(enc, at, end) (onig_enc_len(enc, at, end) != 1)
#define ONIGENC_IS_MBC_ASCII(at) ONIGENC_IS_CODE_ASCII(*(at))
#define ONIGENC_IS_MBC_WORD(enc, at, end) ONIGENC_IS_CODE_WORD(enc, ONIGENC_MBC_TO_CODE(enc, at, end))
#define ONIGENC_IS_MBC_ASCII_WORD(enc, at, end) ONIGENC_IS_CODE_WORD(ONIG_ENCODING_ASCII, ONIGENC_MBC_TO_CODE(enc, at, end))
#define ONIGENC_IS_CODE_ASCII(code) ((code) < 0x80)
#define ONIGENC_IS_CODE_NEWLINE(enc, code) ONIGENC_IS_CODE_CTYPE(enc, code, ONIGENC_CTYPE_NEWLINE)
#define ONIGENC_IS_CODE_ALPHA(enc, code) ONIGENC_IS_CODE_CTYPE(enc, code, ONIGENC_CTYPE_ALPHA)
#define ONIGENC_IS_CODE_BLANK(enc, code) ONIGENC_IS_CODE_CTYPE(enc, code, ONIGENC_CTYPE_BLANK)
#define ONIGENC_IS_CODE_CNTRL(enc, code) ONIGENC_IS_CODE_CTYPE(enc, code, ONIGENC_CTYPE_CNTRL)
#define ONIGENC_IS_CODE_DIGIT(enc, code) ONIGENC_IS_CODE_CTYPE(enc, code, ONIGENC_CTYPE_DIGIT)
#define ONIGENC_IS_CODE_GRAPH(enc, code) ONIGENC_IS_CODE_CTYPE(enc, code, ONIGENC_CTYPE_GRAPH)
#define ONIGENC_IS_CODE_LOWER(enc, code) ONIGENC_IS_CODE_CTYPE(enc, code, ONIGENC_CTYPE_LOWER)
#define ONIGENC_IS_CODE_PRINT(enc, code) ONIGENC_IS_CODE_CTYPE(enc, code, ONIGENC_CTYPE_PRINT)
#define ONIGENC_IS_CODE_PUNCT(enc, code) ONIGENC_IS_CODE_CTYPE(enc, code, ONIGENC_CTYPE_PUNCT)
#define ONIGENC_IS_CODE_SPACE(enc, code) ONIGENC_IS_CODE_CTYPE(enc, code, ONIGENC_CTYPE_SPACE)
#define ONIGENC_IS_CODE_UPPER(enc, code) ONIGENC_IS_CODE_CTYPE(enc, code, ONIGENC_CTYPE_UPPER)
#define ONIGENC_IS_CODE_XDIGIT(enc, code) ONIGENC_IS_CODE_CTYPE(enc, code, ONIGENC_CTYPE_XDIGIT)
#define ONIGENC_IS_CODE_WORD(enc, code) ONIGENC_IS_CODE_CTYPE(enc, code, ONIGENC_CTYPE_WORD)
#define ONIGENC_IS_CODE_ALNUM(enc, code) ONIGENC_IS_CODE_CTYPE(enc, code, ONIGENC_CTYPE_ALNUM)

#endif
