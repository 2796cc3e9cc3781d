#include "fixtures/check.h"
#include <ruby/re.h>

GROUP(making) {
    CHECK(rb_reg_new("a.b", 2, ONIG_OPTION_IGNORECASE), rb_reg_new_str(STR("é/"), ONIG_OPTION_MULTILINE), rb_reg_regcomp(STR("a+")), rb_reg_new("(", 1, 0));
    CHECK(rb_enc_get(rb_enc_reg_new("\xe9", 1, rb_enc_find("ISO-8859-1"), 0)), rb_enc_get(rb_reg_new("\xe9", 1, 0)), rb_enc_reg_new("\xe9", 1, rb_utf8_encoding(), 0));
    CHECK(rb_reg_init_str(rb_reg_alloc(), STR("a"), ONIG_OPTION_EXTEND), rb_reg_options(rb_reg_alloc()));
    CHECK(rb_reg_options(EVAL(/a/mi)), rb_reg_options(EVAL(/é/)), rb_reg_options(EVAL(/a/n)), RREGEXP_SRC(EVAL(/a/)));
    CHECK(rb_reg_quote(STR("a.b c\n")), rb_reg_quote(STR("é*")));
}

GROUP(matches) {
    VALUE regexp = EVAL(/(?<first>l)(?<second>x)?/), text = STR("héllo"), found = rb_funcall(regexp, NAME(match), 1, text);
    CHECK(rb_reg_match(regexp, text), rb_backref_get(), rb_reg_match(regexp, Qnil), rb_backref_get(), rb_reg_match(regexp, SYM(l)), rb_reg_match(regexp, INT(1)));
    AFTER(rb_lastline_set(text), rb_lastline_get(), rb_reg_match2(regexp));
    AFTER(rb_backref_set(found); rb_match_busy(found), rb_reg_search(regexp, text, 4, 0), rb_reg_match_pre(found), rb_reg_match_pre(rb_backref_get()));
    CHECK(rb_reg_search(regexp, text, 6, 1), rb_reg_search(regexp, text, 7, 0), rb_reg_search(regexp, STR("\xff"), 0, 0));
    CHECK(rb_reg_last_match(found), rb_reg_match_post(found), rb_reg_match_last(found), rb_reg_last_match(Qnil), rb_reg_match_post(Qnil));
    CHECK(rb_reg_nth_match(-2, found), rb_reg_nth_match(3, found), rb_reg_nth_defined(2, found), rb_reg_nth_defined(3, found));
    CHECK(rb_reg_backref_number(found, SYM(second)), rb_reg_backref_number(found, STR("first")), rb_reg_backref_number(found, INT(1)), rb_reg_backref_number(found, SYM(none)));
    CHECK(rb_reg_adjust_startpos(EVAL(/é/), text, 2, 0), rb_reg_adjust_startpos(EVAL(/é/), text, 2, 1), rb_reg_adjust_startpos(EVAL(/é/), text, 3, 0));
}

static VALUE spans(struct re_registers *region) {
    VALUE list = rb_ary_new();
    for (int i = 0; i < region->num_regs; i++) rb_ary_push(list, LIST(INT(region->beg[i]), INT(region->end[i])));
    return list;
}

GROUP(the_engine) {
    VALUE text = STR("aab"), regexp = rb_reg_new_str(STR("\\G(?<n>a)(?:(?<n>b)|(?<other>é))"), 0);
    const OnigUChar *start = (const OnigUChar *)RSTRING_PTR(text), *end = start + 3, *name = (const OnigUChar *)"n";
    struct re_pattern_buffer *pattern = rb_reg_prepare_re(regexp, text);
    struct re_registers region, *copy = onig_region_new();
    int *numbers;
    onig_region_init(&region);
    CHECK(onig_match(pattern, start, end, start, NULL, 0), onig_match(pattern, start, end, start + 1, &region, 0), spans(&region), onig_name_to_backref_number(pattern, name, name + 1, &region));
    CHECK(onig_search_gpos(pattern, start, end, start + 1, start, end, &region, 0), onig_search_gpos(pattern, start, end, start, start, end, &region, 0));
    CHECK(onig_name_to_group_numbers(pattern, name, name + 1, &numbers), numbers[0], numbers[1], onig_name_to_group_numbers(pattern, start, end, &numbers));
    CHECK(onig_number_of_names(pattern), onig_number_of_captures(pattern), onig_noname_group_capture_is_active(pattern));
    CHECK(onig_check_linear_time(pattern), onig_check_linear_time(rb_reg_prepare_re(rb_reg_new_str(STR("(é)\\1"), 0), text)));
    CHECK(onig_region_resize(&region, 2), (onig_region_clear(&region), onig_region_set(&region, 1, 3, 4)), spans(&region), onig_region_set(&region, -1, 0, 0));
    AFTER(onig_region_set(&region, 0, 1, 2); onig_region_copy(copy, &region), spans(copy));
    AFTER(onig_region_set(&region, 0, 3, 4), rb_reg_region_copy(copy, &region), spans(copy));
    onig_region_free(copy, 1);
    RB_GC_GUARD(text);
}

void Init_matching(void) { define_checks(); }
