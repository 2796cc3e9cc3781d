/* The dialects and options in which onig_new reads a pattern. */
#ifndef RUBY_BALAS_ONIG_SYNTAX_H
#define RUBY_BALAS_ONIG_SYNTAX_H 1

typedef struct {
    unsigned int esc, anychar, anytime, zero_or_one_time, one_or_more_time, anychar_anytime;
} OnigMetaCharTableType;

typedef struct OnigSyntaxType {
    unsigned int op, op2, behavior, options;
    OnigMetaCharTableType meta_char_table;
} OnigSyntaxType;

RBIMPL_SYMBOL_EXPORT_BEGIN()
extern const OnigSyntaxType OnigSyntaxASIS;
extern const OnigSyntaxType OnigSyntaxPosixBasic;
extern const OnigSyntaxType OnigSyntaxPosixExtended;
extern const OnigSyntaxType OnigSyntaxEmacs;
extern const OnigSyntaxType OnigSyntaxGrep;
extern const OnigSyntaxType OnigSyntaxGnuRegex;
extern const OnigSyntaxType OnigSyntaxJava;
extern const OnigSyntaxType OnigSyntaxPerl58;
extern const OnigSyntaxType OnigSyntaxPerl58_NG;
extern const OnigSyntaxType OnigSyntaxPerl;
extern const OnigSyntaxType OnigSyntaxPython;
extern const OnigSyntaxType OnigSyntaxRuby;
extern const OnigSyntaxType *OnigDefaultSyntax;
RBIMPL_SYMBOL_EXPORT_END()

#define ONIG_SYNTAX_ASIS (&OnigSyntaxASIS)
#define ONIG_SYNTAX_POSIX_BASIC (&OnigSyntaxPosixBasic)
#define ONIG_SYNTAX_POSIX_EXTENDED (&OnigSyntaxPosixExtended)
#define ONIG_SYNTAX_EMACS (&OnigSyntaxEmacs)
#define ONIG_SYNTAX_GREP (&OnigSyntaxGrep)
#define ONIG_SYNTAX_GNU_REGEX (&OnigSyntaxGnuRegex)
#define ONIG_SYNTAX_JAVA (&OnigSyntaxJava)
#define ONIG_SYNTAX_PERL58 (&OnigSyntaxPerl58)
#define ONIG_SYNTAX_PERL58_NG (&OnigSyntaxPerl58_NG)
#define ONIG_SYNTAX_PERL (&OnigSyntaxPerl)
#define ONIG_SYNTAX_PYTHON (&OnigSyntaxPython)
#define ONIG_SYNTAX_RUBY (&OnigSyntaxRuby)
#define ONIG_SYNTAX_DEFAULT OnigDefaultSyntax

#define ONIG_OPTION_NONE 0U
#define ONIG_OPTION_DEFAULT ONIG_OPTION_NONE
#define ONIG_OPTION_IGNORECASE (1U << 0)
#define ONIG_OPTION_EXTEND (1U << 1)
#define ONIG_OPTION_DOTALL (1U << 2)
#define ONIG_OPTION_MULTILINE (1U << 2)
#define ONIG_OPTION_SINGLELINE (1U << 3)
#define ONIG_OPTION_FIND_LONGEST (1U << 4)
#define ONIG_OPTION_FIND_NOT_EMPTY (1U << 5)
#define ONIG_OPTION_NEGATE_SINGLELINE (1U << 6)
#define ONIG_OPTION_DONT_CAPTURE_GROUP (1U << 7)
#define ONIG_OPTION_CAPTURE_GROUP (1U << 8)
#define ONIG_OPTION_NOTBOL (1U << 9)
#define ONIG_OPTION_NOTEOL (1U << 10)
#define ONIG_OPTION_NOTBOS (1U << 11)
#define ONIG_OPTION_NOTEOS (1U << 12)
#define ONIG_OPTION_ASCII_RANGE (1U << 13)
#define ONIG_OPTION_POSIX_BRACKET_ALL_RANGE (1U << 14)
#define ONIG_OPTION_WORD_BOUND_ALL_RANGE (1U << 15)
#define ONIG_OPTION_MAXBIT (1U << 16)
#define ONIG_OPTION_NEWLINE_CRLF (1U << 16)
#define ONIG_OPTION_ON(options, bits) ((options) |= (bits))
#define ONIG_OPTION_OFF(options, bits) ((options) &= ~(bits))
#define ONIG_IS_OPTION_ON(options, bits) ((options) & (bits))

/* Bits of `op`. */
#define ONIG_SYN_OP_VARIABLE_META_CHARACTERS (1U << 0)
#define ONIG_SYN_OP_DOT_ANYCHAR (1U << 1)
#define ONIG_SYN_OP_ASTERISK_ZERO_INF (1U << 2)
#define ONIG_SYN_OP_ESC_ASTERISK_ZERO_INF (1U << 3)
#define ONIG_SYN_OP_PLUS_ONE_INF (1U << 4)
#define ONIG_SYN_OP_ESC_PLUS_ONE_INF (1U << 5)
#define ONIG_SYN_OP_QMARK_ZERO_ONE (1U << 6)
#define ONIG_SYN_OP_ESC_QMARK_ZERO_ONE (1U << 7)
#define ONIG_SYN_OP_BRACE_INTERVAL (1U << 8)
#define ONIG_SYN_OP_ESC_BRACE_INTERVAL (1U << 9)
#define ONIG_SYN_OP_VBAR_ALT (1U << 10)
#define ONIG_SYN_OP_ESC_VBAR_ALT (1U << 11)
#define ONIG_SYN_OP_LPAREN_SUBEXP (1U << 12)
#define ONIG_SYN_OP_ESC_LPAREN_SUBEXP (1U << 13)
#define ONIG_SYN_OP_ESC_AZ_BUF_ANCHOR (1U << 14)
#define ONIG_SYN_OP_ESC_CAPITAL_G_BEGIN_ANCHOR (1U << 15)
#define ONIG_SYN_OP_DECIMAL_BACKREF (1U << 16)
#define ONIG_SYN_OP_BRACKET_CC (1U << 17)
#define ONIG_SYN_OP_ESC_W_WORD (1U << 18)
#define ONIG_SYN_OP_ESC_LTGT_WORD_BEGIN_END (1U << 19)
#define ONIG_SYN_OP_ESC_B_WORD_BOUND (1U << 20)
#define ONIG_SYN_OP_ESC_S_WHITE_SPACE (1U << 21)
#define ONIG_SYN_OP_ESC_D_DIGIT (1U << 22)
#define ONIG_SYN_OP_LINE_ANCHOR (1U << 23)
#define ONIG_SYN_OP_POSIX_BRACKET (1U << 24)
#define ONIG_SYN_OP_QMARK_NON_GREEDY (1U << 25)
#define ONIG_SYN_OP_ESC_CONTROL_CHARS (1U << 26)
#define ONIG_SYN_OP_ESC_C_CONTROL (1U << 27)
#define ONIG_SYN_OP_ESC_OCTAL3 (1U << 28)
#define ONIG_SYN_OP_ESC_X_HEX2 (1U << 29)
#define ONIG_SYN_OP_ESC_X_BRACE_HEX8 (1U << 30)
#define ONIG_SYN_OP_ESC_O_BRACE_OCTAL (1U << 31)

/* Bits of `op2`. */
#define ONIG_SYN_OP2_ESC_CAPITAL_Q_QUOTE (1U << 0)
#define ONIG_SYN_OP2_QMARK_GROUP_EFFECT (1U << 1)
#define ONIG_SYN_OP2_OPTION_PERL (1U << 2)
#define ONIG_SYN_OP2_OPTION_RUBY (1U << 3)
#define ONIG_SYN_OP2_PLUS_POSSESSIVE_REPEAT (1U << 4)
#define ONIG_SYN_OP2_PLUS_POSSESSIVE_INTERVAL (1U << 5)
#define ONIG_SYN_OP2_CCLASS_SET_OP (1U << 6)
#define ONIG_SYN_OP2_QMARK_LT_NAMED_GROUP (1U << 7)
#define ONIG_SYN_OP2_ESC_K_NAMED_BACKREF (1U << 8)
#define ONIG_SYN_OP2_ESC_G_SUBEXP_CALL (1U << 9)
#define ONIG_SYN_OP2_ATMARK_CAPTURE_HISTORY (1U << 10)
#define ONIG_SYN_OP2_ESC_CAPITAL_C_BAR_CONTROL (1U << 11)
#define ONIG_SYN_OP2_ESC_CAPITAL_M_BAR_META (1U << 12)
#define ONIG_SYN_OP2_ESC_V_VTAB (1U << 13)
#define ONIG_SYN_OP2_ESC_U_HEX4 (1U << 14)
#define ONIG_SYN_OP2_ESC_GNU_BUF_ANCHOR (1U << 15)
#define ONIG_SYN_OP2_ESC_P_BRACE_CHAR_PROPERTY (1U << 16)
#define ONIG_SYN_OP2_ESC_P_BRACE_CIRCUMFLEX_NOT (1U << 17)
#define ONIG_SYN_OP2_ESC_H_XDIGIT (1U << 19)
#define ONIG_SYN_OP2_INEFFECTIVE_ESCAPE (1U << 20)
#define ONIG_SYN_OP2_ESC_CAPITAL_R_LINEBREAK (1U << 21)
#define ONIG_SYN_OP2_ESC_CAPITAL_X_EXTENDED_GRAPHEME_CLUSTER (1U << 22)
#define ONIG_SYN_OP2_ESC_V_VERTICAL_WHITESPACE (1U << 23)
#define ONIG_SYN_OP2_ESC_H_HORIZONTAL_WHITESPACE (1U << 24)
#define ONIG_SYN_OP2_ESC_CAPITAL_K_KEEP (1U << 25)
#define ONIG_SYN_OP2_ESC_G_BRACE_BACKREF (1U << 26)
#define ONIG_SYN_OP2_QMARK_SUBEXP_CALL (1U << 27)
#define ONIG_SYN_OP2_QMARK_VBAR_BRANCH_RESET (1U << 28)
#define ONIG_SYN_OP2_QMARK_LPAREN_CONDITION (1U << 29)
#define ONIG_SYN_OP2_QMARK_CAPITAL_P_NAMED_GROUP (1U << 30)
#define ONIG_SYN_OP2_QMARK_TILDE_ABSENT (1U << 31)

/* Bits of `behavior`. */
#define ONIG_SYN_CONTEXT_INDEP_REPEAT_OPS (1U << 0)
#define ONIG_SYN_CONTEXT_INVALID_REPEAT_OPS (1U << 1)
#define ONIG_SYN_ALLOW_UNMATCHED_CLOSE_SUBEXP (1U << 2)
#define ONIG_SYN_ALLOW_INVALID_INTERVAL (1U << 3)
#define ONIG_SYN_ALLOW_INTERVAL_LOW_ABBREV (1U << 4)
#define ONIG_SYN_STRICT_CHECK_BACKREF (1U << 5)
#define ONIG_SYN_DIFFERENT_LEN_ALT_LOOK_BEHIND (1U << 6)
#define ONIG_SYN_CAPTURE_ONLY_NAMED_GROUP (1U << 7)
#define ONIG_SYN_ALLOW_MULTIPLEX_DEFINITION_NAME (1U << 8)
#define ONIG_SYN_FIXED_INTERVAL_IS_GREEDY_ONLY (1U << 9)
#define ONIG_SYN_ALLOW_MULTIPLEX_DEFINITION_NAME_CALL (1U << 10)
#define ONIG_SYN_USE_LEFT_MOST_NAMED_GROUP (1U << 11)
#define ONIG_SYN_NOT_NEWLINE_IN_NEGATIVE_CC (1U << 20)
#define ONIG_SYN_BACKSLASH_ESCAPE_IN_CC (1U << 21)
#define ONIG_SYN_ALLOW_EMPTY_RANGE_IN_CC (1U << 22)
#define ONIG_SYN_ALLOW_DOUBLE_RANGE_OP_IN_CC (1U << 23)
#define ONIG_SYN_WARN_CC_OP_NOT_ESCAPED (1U << 24)
#define ONIG_SYN_WARN_REDUNDANT_NESTED_REPEAT (1U << 25)
#define ONIG_SYN_WARN_CC_DUP (1U << 26)
#define ONIG_SYN_CONTEXT_INDEP_ANCHORS (1U << 31)

/* For onig_set_meta_char. */
#define ONIG_META_CHAR_ESCAPE 0
#define ONIG_META_CHAR_ANYCHAR 1
#define ONIG_META_CHAR_ANYTIME 2
#define ONIG_META_CHAR_ZERO_OR_ONE_TIME 3
#define ONIG_META_CHAR_ONE_OR_MORE_TIME 4
#define ONIG_META_CHAR_ANYCHAR_ANYTIME 5
#define ONIG_INEFFECTIVE_META_CHAR 0

#endif
