/* snprintf is Ruby's own, as it is for an extension built against CRuby. */
#ifndef RUBY_SUBST_H
#define RUBY_SUBST_H 1

#if !defined(RUBY_DONT_SUBST) && !defined(__cplusplus)
#undef snprintf
#undef vsnprintf
#define snprintf ruby_snprintf
#define vsnprintf ruby_vsnprintf
#endif

#endif
