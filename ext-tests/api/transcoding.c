#include "fixtures/check.h"

/* A converter that is good until the next is opened. */
static rb_econv_t *converter(rb_econv_t *opened) {
    static rb_econv_t *previous;
    if (previous) rb_econv_close(previous);
    return previous = opened;
}

/* Converts a byte at a time into a buffer of `room` bytes. Gives the output, and the results other than "more input". */
static VALUE trickle(rb_econv_t *converter, const char *text, int room) {
    VALUE output = rb_str_new(NULL, 0), results = LIST(output);
    const unsigned char *at = (const unsigned char *)text;
    for (rb_econv_result_t result = econv_source_buffer_empty; result != econv_finished;) {
        unsigned char buffer[8], *out = buffer;
        result = rb_econv_convert(converter, &at, *at ? at + 1 : at, &out, buffer + room, *at ? ECONV_PARTIAL_INPUT : 0);
        rb_str_cat(output, (char *)buffer, out - buffer);
        if (result != econv_source_buffer_empty && result != econv_destination_buffer_full) rb_ary_push(results, LIST(INT(result), rb_econv_make_exception(converter)));
    }
    return results;
}

GROUP(opening) {
    VALUE options;
    CHECK(rb_econv_prepare_opts(Qnil, &options), options, rb_econv_prepare_opts(EVAL({invalid: :replace, replace: "?", xml: :attr}), &options), options);
    CHECK(rb_econv_prepare_options(EVAL({crlf_newline: true}), &options, ECONV_UNDEF_REPLACE), options, rb_econv_prepare_opts(EVAL({undef: 1}), &options));
    CHECK(rb_str_encode(STR("é€"), STR("ISO-8859-1"), ECONV_UNDEF_HEX_CHARREF, Qnil), rb_str_encode(STR("€"), EVAL(Encoding::ISO_8859_1), 0, Qnil));
    CHECK(rb_econv_has_convpath_p("EUC-JP", "UTF-16LE"), rb_econv_has_convpath_p("UTF-8", "UTF-7"));
    CHECK(rb_econv_asciicompat_encoding("UTF-16LE"), rb_econv_asciicompat_encoding("ISO-2022-JP"), rb_econv_asciicompat_encoding("UTF-8"));
    CHECK(rb_econv_open("UTF-8", "none", 0) == NULL, rb_econv_open_exc("UTF-8", "none", ECONV_UNIVERSAL_NEWLINE_DECORATOR));
    AFTER(rb_econv_prepare_opts(EVAL({replace: "*"}), &options), rb_econv_str_convert(converter(rb_econv_open_opts("UTF-8", "US-ASCII", ECONV_UNDEF_REPLACE, options)), STR("aé"), 0));
}

GROUP(streaming) {
    rb_econv_t *latin = converter(rb_econv_open("UTF-8", "ISO-8859-1", 0));
    unsigned char back[2] = "";
    CHECK(trickle(latin, "aé€\xff" "b\xc3", 8));
    CHECK(trickle(converter(rb_econv_open("UTF-8", "UTF-16BE", 0)), "a😀", 1), trickle(converter(rb_econv_open("UTF-8", "ISO-2022-JP", 0)), "aあ", 2));
    CHECK(trickle(converter(rb_econv_open("", "", ECONV_UNIVERSAL_NEWLINE_DECORATOR)), "a\r\nb\r", 8));
    CHECK(rb_econv_append(latin, "a\xc3", 2, Qnil, ECONV_PARTIAL_INPUT), rb_econv_str_append(latin, STR("\xa9"), EVAL("so far ".b), 0));
    CHECK(rb_econv_substr_convert(latin, STR("aéb"), 1, 2, ECONV_PARTIAL_INPUT), rb_econv_substr_append(latin, STR("aé€"), 3, 3, Qnil, 0));
    CHECK(rb_econv_make_exception(latin), (rb_econv_check_error(latin), rb_econv_encoding_to_insert_output(latin)));
    CHECK(rb_econv_insert_output(latin, (const unsigned char *)"é", 2, "UTF-8"), rb_econv_str_convert(latin, STR("a"), 0));
    AFTER(latin = converter(rb_econv_open("UTF-8", "ISO-8859-1", ECONV_UNDEF_REPLACE)), rb_econv_set_replacement(latin, (const unsigned char *)"é", 2, "UTF-8"), rb_econv_str_convert(latin, STR("€"), 0));
    AFTER(rb_econv_binmode(latin = converter(rb_econv_open("UTF-8", "ISO-8859-1", ECONV_CRLF_NEWLINE_DECORATOR))), rb_econv_str_convert(latin, STR("a\n"), 0));
    const unsigned char *at = (const unsigned char *)"\xc3z";
    unsigned char buffer[8], *out = buffer;
    CHECK((int)rb_econv_convert(latin, &at, at + 2, &out, buffer + 8, 0), rb_econv_putbackable(latin), (rb_econv_putback(latin, back, 1), (char *)back), (rb_econv_check_error(latin), 0));
}

void Init_transcoding(void) { define_checks(); }
