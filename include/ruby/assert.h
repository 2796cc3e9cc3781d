/* Assertions that are checked when RUBY_DEBUG is set. */
#ifndef RUBY_ASSERT_H
#define RUBY_ASSERT_H 1

#ifndef RUBY_DEBUG
#define RUBY_DEBUG 0
#endif

/* As in CRuby, C's own assert is off too. */
#if RUBY_DEBUG
#undef NDEBUG
#elif !defined(NDEBUG)
#define NDEBUG
#endif
#undef RUBY_NDEBUG
#define RUBY_NDEBUG (!RUBY_DEBUG)

#define RUBY_ASSERT_FAIL(text) rb_assert_failure(__FILE__, __LINE__, __func__, text)
#define RUBY_ASSERT_MESG(condition, text) ((condition) ? (void)0 : RUBY_ASSERT_FAIL(text))
#define RUBY_ASSERT_ALWAYS(condition, ...) RUBY_ASSERT_MESG(condition, #condition)
#define RUBY_ASSERT_WHEN(enabled, condition, ...) RUBY_ASSERT_MESG(!(RUBY_DEBUG || (enabled)) || (condition), #condition)

#if RUBY_DEBUG
#define RUBY_ASSERT(...) RUBY_ASSERT_ALWAYS(__VA_ARGS__, 0)
#else
#define RUBY_ASSERT(...) ((void)0)
#endif

#define RUBY_ASSERT_NDEBUG RUBY_ASSERT
#define RUBY_ASSERT_MESG_WHEN(enabled, condition, text) RUBY_ASSERT_MESG(!(RUBY_DEBUG || (enabled)) || (condition), text)
#define RUBY_ASSERT_BUILTIN_TYPE(value, type) RUBY_ASSERT(RB_TYPE_P(value, type))

#endif
