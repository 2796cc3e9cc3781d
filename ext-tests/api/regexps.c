/* Regexps from C: searching, MatchData's registers, and Onigmo's entry points over a Regexp's pattern. */
#include <ruby.h>
#include <ruby/re.h>

static VALUE offsets(const struct re_registers *registers) {
    VALUE list = rb_ary_new();
    for (int group = 0; group < registers->num_regs; group++)
        rb_ary_push(list, rb_assoc_new(LONG2NUM(registers->beg[group]), LONG2NUM(registers->end[group])));
    return list;
}

static VALUE search(VALUE self, VALUE regexp, VALUE text, VALUE from, VALUE backward) {
    long found = rb_reg_search(regexp, text, NUM2LONG(from), RTEST(backward));
    VALUE match = rb_backref_get();
    if (found < 0) return rb_assoc_new(LONG2NUM(found), match);
    VALUE expanded = rb_reg_regsub(rb_str_new_cstr("<\\1\\0>"), text, RMATCH_REGS(match), regexp);
    return rb_ary_new_from_args(7, LONG2NUM(found), offsets(RMATCH_REGS(match)), expanded, rb_reg_match_pre(match),
                                rb_reg_match_last(match), rb_reg_nth_match(-1, match), rb_reg_nth_defined(2, match));
}

static OnigPosition search_all(regex_t *pattern, VALUE text, struct re_registers *registers, void *unused) {
    const UChar *start = (const UChar *)RSTRING_PTR(text), *end = start + RSTRING_LEN(text);
    return onig_search(pattern, start, end, start, end, registers, ONIG_OPTION_NONE);
}

static int add_name(const UChar *name, const UChar *end, int count, int *groups, regex_t *pattern, void *list) {
    rb_ary_push((VALUE)list, rb_assoc_new(rb_str_new((const char *)name, end - name), INT2FIX(groups[count - 1])));
    return 0;
}

static VALUE onig_find(VALUE self, VALUE regexp, VALUE text) {
    struct re_registers registers = {0};
    OnigPosition found = rb_reg_onig_match(regexp, text, search_all, NULL, &registers);
    VALUE result = rb_ary_new_from_args(2, LONG2NUM(found), found < 0 ? Qnil : offsets(&registers));
    onig_region_free(&registers, 0);
    onig_foreach_name(RREGEXP_PTR(regexp), add_name, (void *)result);
    return result;
}

void Init_regexps(void) {
    rb_define_global_function("search", search, 4);
    rb_define_global_function("onig_find", onig_find, 2);
}
