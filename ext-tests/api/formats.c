#include "fixtures/check.h"
#include <math.h>

/* Formats with each of the functions that take a va_list. */
static VALUE through_lists(const char *format, ...) {
    va_list lists[4];
    char buffer[6];
    for (int i = 0; i < 4; i++) va_start(lists[i], format);
    VALUE wanted = INT(ruby_vsnprintf(buffer, sizeof buffer, format, lists[0]));
    VALUE results = LIST(wanted, rb_str_new_cstr(buffer), rb_vsprintf(format, lists[1]),
                         rb_enc_vsprintf(rb_utf8_encoding(), format, lists[2]), rb_str_vcatf(STR(">"), format, lists[3]));
    for (int i = 0; i < 4; i++) va_end(lists[i]);
    return results;
}

GROUP(integers_and_text) {
    CHECK(through_lists("%s=%.2f", "é", 1.5));
    CHECK(rb_sprintf("%d|%5d|%-5d|%05d|%+d|% d|%.3d|%8.3d", INT_MIN, 42, 42, -42, 42, 42, 7, -7));
    CHECK(rb_sprintf("%ld|%llu|%zu|%zd|%td|%hd|%hu", LONG_MIN, ULLONG_MAX, SIZE_MAX, (ssize_t)-1, (ptrdiff_t)-2, -1, 65537));
    CHECK(rb_sprintf("%x|%#x|%#X|%#010x|%o|%#o|%#x|%#o", 255, 255, 255, 255, 8, 8, 0, 0));
    CHECK(rb_sprintf("%" PRIdVALUE "|%" PRIxVALUE "|%" PRIu64 "|%" PRIuSIZE, (VALUE)-1, (VALUE)255, UINT64_MAX, sizeof(int)));
    CHECK(rb_sprintf("%c|%3c|%-3c|%%|%s|%5s|%-5s|%.2s|%.*s|%*s", 'a', 'b', 'c', "s", "ab", "ab", "abc", 1, "abc", -3, "a"));
    CHECK(rb_sprintf("%p|%p", (void *)0x1234, NULL), RSTRING_LEN(rb_sprintf("%5000d", 1)), rb_sprintf("%c", 0));
}

GROUP(floats) {
    CHECK(rb_sprintf("%f|%.0f|%#.0f|%8.2f|%-8.2f|%08.2f|%+.1f", 1.5, 2.5, 2.0, -1.005, 1.5, -1.5, 0.0));
    CHECK(rb_sprintf("%e|%.2E|%g|%g|%g|%#g|%.17g|%G", 12345.678, 1e-10, 1e5, 1e6, 1e-5, 1.0, 0.1, 1e-10));
    CHECK(rb_sprintf("%a|%.1A|%f|%f|%+f|%5f|%f", 1.5, 200.0, INFINITY, -INFINITY, NAN, NAN, -0.0));
    CHECK(rb_sprintf("%.1A", 1.96875), rb_sprintf("%.0a", 1.5), rb_sprintf("%a", 5e-324), rb_sprintf("%.2a", 1e-310), rb_sprintf("%020a", -1.5), rb_sprintf("%.2f|%.2f", 2.675, 5.015));
    CHECK(rb_sprintf("%g %g %g %g %g %g %g %g %g %g %d", 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11), RSTRING_LEN(rb_sprintf("%.400f", 1e308)));
}

GROUP(values) {
    VALUE text = STR("é"), latin = EVAL("é".encode("ISO-8859-1"));
    CHECK(rb_sprintf("%" PRIsVALUE "|%+" PRIsVALUE "|%+" PRIsVALUE, Qnil, Qnil, text), rb_sprintf("%" PRIsVALUE, INT(1)));
    CHECK(rb_sprintf("%4" PRIsVALUE "|%-4" PRIsVALUE "|%.2" PRIsVALUE, text, SYM(a), STR("abc")));
    CHECK(rb_sprintf("%" PRIsVALUE "%" PRIsVALUE, text, latin), rb_sprintf("é%" PRIsVALUE, text));
    CHECK(rb_sprintf("% " PRIsVALUE "|% " PRIsVALUE, STR("a b"), STR("a\n")), rb_sprintf("%+" PRIsVALUE "|%+" PRIsVALUE, rb_cNilClass, rb_cString));
    CHECK(rb_sprintf("%" PRIsVALUE, EVAL(BasicObject.new)));
    CHECK(rb_enc_sprintf(rb_utf8_encoding(), "%s%" PRIsVALUE, "é", latin), rb_enc_sprintf(NULL, "%d", 1), rb_enc_sprintf(rb_enc_find("UTF-16LE"), "a"));
    CHECK(rb_str_catf(text, "%d%" PRIsVALUE, 1, SYM(a)), rb_enc_str_coderange(rb_str_catf(text, "%c", 255)), rb_str_catf(rb_str_freeze(text), "a"));
    CHECK(rb_str_catf(INT(1), "a"));
    CHECK(rb_f_sprintf(ARGS(STR("%05.1f %s"), INT(1), SYM(a))), rb_f_sprintf(0, NULL));
    CHECK(rb_str_format(ARGS(EVAL({a: 1})), STR("%<a>d")), rb_str_format(0, NULL, STR("%d")));
}

void Init_formats(void) { define_checks(); }
