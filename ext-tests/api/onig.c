/* Onigmo's interface: patterns that C compiles in each syntax, their settings, and walking over characters. */
#include <ruby.h>
#include <ruby/encoding.h>
#include <ruby/re.h>
#include <ruby/thread.h>

#define START(string) ((const UChar *)RSTRING_PTR(string))
#define END(string) ((const UChar *)RSTRING_END(string))

static OnigSyntaxType like;

static const OnigSyntaxType *syntax_named(VALUE name) {
    const struct {
        const char *name;
        const OnigSyntaxType *syntax;
    } all[] = {{"asis", ONIG_SYNTAX_ASIS},     {"basic", ONIG_SYNTAX_POSIX_BASIC}, {"extended", ONIG_SYNTAX_POSIX_EXTENDED},
               {"emacs", ONIG_SYNTAX_EMACS},   {"grep", ONIG_SYNTAX_GREP},         {"gnu", ONIG_SYNTAX_GNU_REGEX},
               {"java", ONIG_SYNTAX_JAVA},     {"perl58", ONIG_SYNTAX_PERL58},     {"perl58_ng", ONIG_SYNTAX_PERL58_NG},
               {"perl", ONIG_SYNTAX_PERL},     {"python", ONIG_SYNTAX_PYTHON},     {"ruby", ONIG_SYNTAX_RUBY},
               {"like", &like}};
    for (size_t at = 0; at < sizeof all / sizeof *all; at++) {
        if (SYM2ID(name) == rb_intern(all[at].name)) return all[at].syntax;
    }
    return ONIG_SYNTAX_DEFAULT;
}

static VALUE failure(OnigPosition code, OnigErrorInfo *details) {
    UChar message[ONIG_MAX_ERROR_MESSAGE_LEN];
    int length = onig_error_code_to_str(message, code, details);
    return rb_assoc_new(LONG2NUM(code), rb_utf8_str_new((char *)message, length));
}

static VALUE spans(OnigRegion *region) {
    VALUE all = rb_ary_new();
    for (int at = 0; at < region->num_regs; at++) {
        rb_ary_push(all, rb_assoc_new(LONG2NUM(region->beg[at]), LONG2NUM(region->end[at])));
    }
    return all;
}

static VALUE run(OnigRegex regex, VALUE text, OnigOptionType options) {
    OnigRegion *region = onig_region_new();
    OnigPosition at = onig_search(regex, START(text), END(text), START(text), END(text), region, options);
    VALUE result = at >= 0 ? spans(region) : at == ONIG_MISMATCH ? Qnil : failure(at, NULL);
    onig_region_free(region, 1);
    return result;
}

static VALUE search(VALUE self, VALUE syntax, VALUE source, VALUE text, VALUE options, VALUE search_options) {
    OnigRegex regex;
    OnigErrorInfo details = {0};
    int status = onig_new(&regex, START(source), END(source), NUM2UINT(options), rb_enc_get(text), syntax_named(syntax), &details);
    if (status != ONIG_NORMAL) return failure(status, &details);
    VALUE result = run(regex, text, NUM2UINT(search_options));
    onig_free(regex);
    return result;
}

static int add_name(const UChar *name, const UChar *end, int count, int *groups, OnigRegex regex, void *names) {
    rb_hash_aset((VALUE)names, rb_utf8_str_new((const char *)name, end - name), INT2NUM(groups[count - 1]));
    return 0;
}

static VALUE facts(OnigRegex regex, const OnigSyntaxType *syntax) {
    VALUE names = rb_hash_new();
    onig_foreach_name(regex, add_name, (void *)names);
    return rb_ary_new_from_args(9, rb_enc_from_encoding(onig_get_encoding(regex)), UINT2NUM(onig_get_options(regex)),
                                UINT2NUM(onig_get_case_fold_flag(regex)), onig_get_syntax(regex) == syntax ? Qtrue : Qfalse,
                                INT2NUM(onig_number_of_captures(regex)), INT2NUM(onig_number_of_names(regex)),
                                INT2NUM(onig_number_of_capture_histories(regex)),
                                INT2NUM(onig_noname_group_capture_is_active(regex)), names);
}

/* The copy must outlive the pattern, which is on the stack. */
static VALUE copy_of_local(VALUE self, VALUE name, VALUE source, VALUE text) {
    regex_t local, *copy;
    const OnigSyntaxType *syntax = syntax_named(name);
    if (onig_new_without_alloc(&local, START(source), END(source), ONIG_OPTION_IGNORECASE, rb_enc_get(text), syntax, NULL) ||
        onig_reg_copy(&copy, &local)) {
        return Qnil;
    }
    onig_free_body(&local);
    VALUE result = rb_assoc_new(facts(copy, syntax), run(copy, text, ONIG_OPTION_NONE));
    onig_free(copy);
    return result;
}

static VALUE copy_of_regexp(VALUE self, VALUE regexp, VALUE text) {
    OnigRegex own = rb_reg_prepare_re(regexp, text), copy;
    onig_reg_copy(&copy, own);
    VALUE result = rb_ary_new_from_args(3, facts(own, ONIG_SYNTAX_RUBY), run(own, text, ONIG_OPTION_NOTBOL), run(copy, text, 0));
    onig_free(copy);
    return result;
}

static VALUE initialized(VALUE self, VALUE options, VALUE encoding) {
    regex_t regex;
    int status = onig_reg_init(&regex, NUM2UINT(options), 0, NIL_P(encoding) ? NULL : rb_to_encoding(encoding), ONIG_SYNTAX_PERL);
    return status ? failure(status, NULL) : rb_sprintf("%x %x", onig_get_options(&regex), onig_get_case_fold_flag(&regex));
}

static int add_match(OnigPosition number, OnigPosition at, OnigRegion *region, void *all) {
    rb_ary_push((VALUE)all, rb_ary_new_from_args(3, LONG2NUM(number), LONG2NUM(at), LONG2NUM(region->end[0])));
    return number == 4 ? -77 : 0;
}

static VALUE scan(VALUE self, VALUE syntax, VALUE source, VALUE text) {
    OnigRegex regex;
    OnigRegion *region = onig_region_new();
    VALUE all = rb_ary_new();
    onig_new(&regex, START(source), END(source), 0, rb_enc_get(text), syntax_named(syntax), NULL);
    rb_ary_push(all, LONG2NUM(onig_scan(regex, START(text), END(text), region, 0, add_match, (void *)all)));
    onig_region_free(region, 1);
    onig_free(regex);
    return all;
}

static void *match_digits(void *length) {
    const UChar source[] = "\\d+", text[] = "a123b";
    OnigRegex regex;
    onig_new(&regex, source, source + 3, 0, ONIG_ENCODING_ASCII, ONIG_SYNTAX_RUBY, NULL);
    *(OnigPosition *)length = onig_match(regex, text, text + 5, text + 1, NULL, 0);
    onig_free(regex);
    return NULL;
}

static VALUE without_lock(VALUE self) {
    OnigPosition length;
    rb_thread_call_without_gvl(match_digits, &length, NULL, NULL);
    return LONG2NUM(length);
}

static VALUE syntax_bits(VALUE self, VALUE name) {
    const OnigSyntaxType *syntax = syntax_named(name);
    return rb_sprintf("%x %x %x %x", onig_get_syntax_op(syntax), onig_get_syntax_op2(syntax),
                      onig_get_syntax_behavior(syntax), onig_get_syntax_options(syntax));
}

/* SQL's LIKE. */
static VALUE define_like(VALUE self) {
    onig_copy_syntax(&like, ONIG_SYNTAX_ASIS);
    onig_set_syntax_op(&like, ONIG_SYN_OP_VARIABLE_META_CHARACTERS);
    onig_set_syntax_op2(&like, 0);
    onig_set_syntax_behavior(&like, ONIG_SYN_ALLOW_INVALID_INTERVAL);
    onig_set_syntax_options(&like, ONIG_OPTION_MULTILINE);
    onig_set_meta_char(&like, ONIG_META_CHAR_ANYCHAR, '_');
    onig_set_meta_char(&like, ONIG_META_CHAR_ANYCHAR_ANYTIME, '%');
    return INT2NUM(onig_set_meta_char(&like, 99, '!'));
}

static VALUE set_default_syntax(VALUE self, VALUE name) {
    return INT2NUM(onig_set_default_syntax(NIL_P(name) ? NULL : syntax_named(name)));
}

static VALUE set_limits(VALUE self, VALUE depth, VALUE stack, VALUE folding) {
    onig_set_parse_depth_limit(NUM2UINT(depth));
    onig_set_match_stack_limit_size(NUM2UINT(stack));
    onig_set_default_case_fold_flag(NUM2UINT(folding));
    return rb_sprintf("%u %u %x %x", onig_get_parse_depth_limit(), onig_get_match_stack_limit_size(),
                      onig_get_default_case_fold_flag(), OnigDefaultCaseFoldFlag);
}

static VALUE silence(VALUE self) {
    onig_set_warn_func(onig_null_warn);
    onig_set_verb_warn_func(onig_null_warn);
    return Qnil;
}

static VALUE swap_default_encoding(VALUE self, VALUE encoding) {
    OnigEncoding old = onigenc_get_default_encoding();
    onigenc_set_default_encoding(rb_to_encoding(encoding));
    return rb_sprintf("%s, then %s", old->name, OnigEncDefaultCharEncoding->name);
}

static VALUE lengths(VALUE self, VALUE text) {
    OnigEncodingType copy;
    const UChar *previous;
    onig_copy_encoding(&copy, rb_enc_get(text));
    const UChar *head = onigenc_get_right_adjust_char_head_with_prev(&copy, START(text), START(text) + 1, END(text), &previous);
    return rb_ary_new_from_args(5, INT2NUM(onigenc_strlen(&copy, START(text), END(text))),
                                INT2NUM(onigenc_strlen_null(&copy, START(text))), INT2NUM(onigenc_str_bytelen_null(&copy, START(text))),
                                LONG2NUM(head - START(text)), previous ? LONG2NUM(previous - START(text)) : Qnil);
}

static VALUE map_case(VALUE self, VALUE text, VALUE how) {
    OnigCaseFoldType flags = NUM2UINT(how);
    UChar out[64];
    const UChar *at = START(text);
    int length = onigenc_ascii_only_case_map(&flags, &at, END(text), out, out + 32, rb_enc_get(text));
    return rb_ary_new_from_args(3, length < 0 ? INT2NUM(length) : rb_enc_str_new((char *)out, length, rb_enc_get(text)),
                                UINT2NUM(flags), LONG2NUM(at - START(text)));
}

static VALUE start_and_end(VALUE self) {
    OnigEncoding used[] = {ONIG_ENCODING_ASCII};
    return rb_sprintf("%d %d %d %d", onig_init(), onigenc_init(), onig_initialize(used, 1), onig_end());
}

void Init_onig(void) {
    rb_define_global_function("search", search, 5);
    rb_define_global_function("copy_of_local", copy_of_local, 3);
    rb_define_global_function("copy_of_regexp", copy_of_regexp, 2);
    rb_define_global_function("initialized", initialized, 2);
    rb_define_global_function("scan", scan, 3);
    rb_define_global_function("without_lock", without_lock, 0);
    rb_define_global_function("syntax_bits", syntax_bits, 1);
    rb_define_global_function("define_like", define_like, 0);
    rb_define_global_function("set_default_syntax", set_default_syntax, 1);
    rb_define_global_function("set_limits", set_limits, 3);
    rb_define_global_function("silence", silence, 0);
    rb_define_global_function("swap_default_encoding", swap_default_encoding, 1);
    rb_define_global_function("lengths", lengths, 1);
    rb_define_global_function("map_case", map_case, 2);
    rb_define_global_function("start_and_end", start_and_end, 0);
}
