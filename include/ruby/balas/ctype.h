/* Character classes of ASCII, whatever the locale. */
#ifndef RUBY_BALAS_CTYPE_H
#define RUBY_BALAS_CTYPE_H 1

static inline int rb_isascii(int c) { return 0 <= c && c <= 0x7f; }
static inline int rb_isupper(int c) { return 'A' <= c && c <= 'Z'; }
static inline int rb_islower(int c) { return 'a' <= c && c <= 'z'; }
static inline int rb_isdigit(int c) { return '0' <= c && c <= '9'; }
static inline int rb_isalpha(int c) { return rb_islower(c | 0x20); }
static inline int rb_isalnum(int c) { return rb_isalpha(c) || rb_isdigit(c); }
static inline int rb_isxdigit(int c) { return rb_isdigit(c) || (rb_isalpha(c) && (c | 0x20) <= 'f'); }
static inline int rb_isblank(int c) { return c == ' ' || c == '\t'; }
static inline int rb_isspace(int c) { return c == ' ' || ('\t' <= c && c <= '\r'); }
static inline int rb_isprint(int c) { return ' ' <= c && c <= '~'; }
static inline int rb_isgraph(int c) { return rb_isprint(c) && c != ' '; }
static inline int rb_ispunct(int c) { return rb_isgraph(c) && !rb_isalnum(c); }
static inline int rb_iscntrl(int c) { return rb_isascii(c) && !rb_isprint(c); }
static inline int rb_tolower(int c) { return rb_isupper(c) ? c + 0x20 : c; }
static inline int rb_toupper(int c) { return rb_islower(c) ? c - 0x20 : c; }

#ifndef ISPRINT
#define ISASCII rb_isascii
#define ISUPPER rb_isupper
#define ISLOWER rb_islower
#define ISDIGIT rb_isdigit
#define ISALPHA rb_isalpha
#define ISALNUM rb_isalnum
#define ISXDIGIT rb_isxdigit
#define ISBLANK rb_isblank
#define ISSPACE rb_isspace
#define ISPRINT rb_isprint
#define ISGRAPH rb_isgraph
#define ISPUNCT rb_ispunct
#define ISCNTRL rb_iscntrl
#endif
#define TOLOWER rb_tolower
#define TOUPPER rb_toupper
#define STRCASECMP rb_st_locale_insensitive_strcasecmp
#define STRNCASECMP rb_st_locale_insensitive_strncasecmp
#define STRTOUL ruby_strtoul

#endif
