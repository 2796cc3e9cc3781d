#include "fixtures/check.h"
#include <math.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

GROUP(to_c) {
    CHECK(rb_fix2int(INT(-7)), rb_fix2int(INT(1L << 31)));
    CHECK(rb_num2int(EVAL(-2.9)), rb_num2int(EVAL(-1e10)));
    CHECK(rb_num2long(EVAL(answering(to_int: 3))), rb_num2long(EVAL(0.0 / 0)));
    CHECK(rb_num2long(EVAL(-2**63)), rb_num2long(EVAL(2**63)));
    CHECK(rb_num2short(INT(-32768)), rb_fix2short(INT(5)), rb_num2short(INT(32768)));
    CHECK(rb_num2ushort(INT(-1)), rb_fix2ushort(INT(65535)), rb_num2ushort(INT(65536)));
    CHECK(rb_num2ushort(INT(-32769)));
    CHECK((long)rb_num2uint(INT(-1)), (long)rb_fix2uint(INT(0xffffffff)), (long)rb_num2uint(INT(1L << 32)));
    CHECK((long)rb_num2uint(INT(-(1L << 31) - 1)));
    CHECK((long)rb_num2uint(Qnil));
    CHECK((long)rb_num2ulong(EVAL(1e20)));
    CHECK(rb_num2ll(EVAL(2**63 - 1)), rb_num2ll(EVAL(1e19)));
    CHECK(rb_num2ll(EVAL(answering(to_int: 2**63))));
    CHECK(rb_num2ull(INT(-1)), rb_num2ull(EVAL(2**64 - 1)), rb_num2ull(EVAL(1e19)), rb_num2ull(EVAL(1e20)));
    CHECK(rb_num2ull(EVAL(-2**63 - 1)));
    CHECK(rb_num2ull(Qnil));
    CHECK(rb_num2ull(STR("1")));
    CHECK(rb_num2ull(Qtrue));
    CHECK(rb_big2long(EVAL(2**62)), rb_big2ll(EVAL(-2**63)), rb_big2ull(EVAL(2**63)), ULONG2NUM(rb_big2ulong(EVAL(-2**63))));
    CHECK(rb_big2ll(EVAL(2**64)));
    TRY(rb_out_of_int(-5));
    CHECK(rb_num2fix(EVAL(3.9)), rb_num2fix(EVAL(2**62)));
    CHECK(rb_num2dbl(EVAL(1/4r)), rb_num2dbl(EVAL(2**70)), rb_num2dbl(EVAL(answering(to_f: 1.5))), rb_num2dbl(EVAL([])));
    CHECK(rb_float_value(EVAL(1e300)), rb_float_value(EVAL(-0.0)), rb_float_value(EVAL(0.5)));
}

GROUP(from_c) {
    CHECK(rb_int2inum(-1), rb_int2inum(LONG_MIN), rb_ll2inum(LLONG_MAX), rb_uint2inum(ULONG_MAX), rb_ull2inum(1ULL << 62));
    CHECK(rb_int2big(LONG_MAX), rb_uint2big(ULONG_MAX), rb_big_norm(rb_int2big(5)));
    CHECK(rb_float_new(NAN), rb_float_new_in_heap(1.5), rb_equal(rb_float_new_in_heap(1.5), DBL2NUM(1.5)));
    CHECK(rb_int_positive_pow(-3, 3), rb_int_positive_pow(10, 30), rb_int_positive_pow(0, 0));
    CHECK(rb_dbl_cmp(1, 2), rb_dbl_cmp(0.0, -0.0), rb_dbl_cmp(INFINITY, 2), rb_dbl_cmp(NAN, 2));
}

GROUP(converting) {
    CHECK(rb_to_int(EVAL(2.9)), rb_to_int(EVAL(2**70)), rb_to_int(Qnil));
    CHECK(rb_to_int(EVAL(answering(to_int: "1"))));
    CHECK(rb_check_to_int(EVAL(2.9)), rb_check_to_int(STR("1")), rb_check_to_int(EVAL(answering(to_int: "1"))));
    CHECK(rb_check_to_integer(STR("12"), "to_i"), rb_check_to_integer(STR("12"), "to_s"), rb_check_to_integer(INT(1), "none"));
    CHECK(rb_Integer(STR(" 0x1f ")), rb_Integer(EVAL(-2.9)), rb_Integer(STR("1x")));
    CHECK(rb_Integer(Qnil));
    CHECK(rb_Float(STR("1_0.5")), rb_Float(INT(2)), rb_Float(STR("")));
    CHECK(rb_to_float(EVAL(1/2r)), rb_to_float(STR("1")));
    CHECK(rb_to_float(Qnil));
    CHECK(rb_check_to_float(INT(1)), rb_check_to_float(STR("1")), rb_check_to_float(EVAL(answering(to_f: 1.0))));
}

GROUP(text) {
    CHECK(rb_fix2str(INT(-255), 16), rb_fix2str(INT(1), 37));
    CHECK(rb_str_to_inum(STR("12z"), 10, 0), rb_str_to_inum(STR("0b11"), 0, 1), rb_str_to_inum(STR("11"), -8, 0), rb_str_to_inum(STR("12z"), 10, 1));
    CHECK(rb_str_to_inum(STR("1\0"), 10, 0), rb_str_to_inum(STR("1\0"), 10, 1));
    CHECK(rb_str_to_inum(STR("1"), 1, 0));
    CHECK(rb_str_to_inum(INT(1), 10, 0));
    CHECK(rb_cstr_to_inum("zz", 36, 1), rb_cstr_to_inum("0x10", 0, 0), rb_cstr_to_inum("", 10, 0), rb_cstr_to_inum("1__2", 10, 1));
    CHECK(rb_str2inum(STR("-1_000_000_000_000_000_000_000"), 10), rb_str2inum(STR("9x"), 10), rb_str2inum(STR("9x"), 0));
    CHECK(rb_cstr2inum("0777", 0), rb_cstr2inum("ff!", 16), rb_cstr2inum("08", 0));
    CHECK(rb_str_to_dbl(STR("1.5e2x"), 0), rb_str_to_dbl(STR("0x1p3"), 0), rb_str_to_dbl(STR("0x1p3"), 1), rb_str_to_dbl(STR("1.5x"), 1));
    CHECK(rb_cstr_to_dbl(" -1_0.25 ", 1), rb_cstr_to_dbl("x", 0));
}

GROUP(coercing) {
    VALUE coercible = EVAL(answering(coerce: [12, 10])), other = STR("a");
    CHECK(rb_num_coerce_bin(INT(1), coercible, '-'), rb_num_coerce_bin(INT(1), other, '+'));
    CHECK(rb_num_coerce_bin(INT(1), EVAL(answering(coerce: 1)), '+'));
    CHECK(rb_num_coerce_bit(INT(1), coercible, '&'), rb_num_coerce_bit(INT(1), EVAL(1.5), '|'));
    CHECK(rb_num_coerce_cmp(INT(1), coercible, NAME(<=>)), rb_num_coerce_cmp(INT(1), other, NAME(<=>)));
    CHECK(rb_num_coerce_relop(INT(1), coercible, '>'), rb_num_coerce_relop(INT(1), other, '<'));
    CHECK(rb_cmpint(INT(-9), Qnil, Qnil), rb_cmpint(EVAL(2**70), Qnil, Qnil), rb_cmpint(EVAL(0.0), Qnil, Qnil), rb_cmpint(Qnil, other, INT(1)));
    TRY(rb_cmperr(INT(1), other));
    TRY(rb_num_zerodiv());
}

GROUP(rationals) {
    CHECK(rb_rational_raw(INT(2), INT(-4)), rb_rational_new(INT(2), INT(-4)), rb_rational_new(INT(1), INT(0)));
    CHECK(rb_Rational(STR("1/3"), INT(2)), rb_Rational(EVAL(0.5), INT(1)), rb_Rational(Qnil, INT(1)));
    CHECK(rb_rational_num(EVAL(-3/4r)), rb_rational_den(EVAL(-3/4r)));
    CHECK(rb_flt_rationalize(EVAL(0.3)), rb_flt_rationalize_with_prec(EVAL(3.14), EVAL(0.01)), rb_flt_rationalize(EVAL(1 / 0.0)));
}

GROUP(complexes) {
    VALUE z = EVAL(3 + 4i);
    CHECK(rb_complex_raw(INT(1), INT(0)), rb_complex_new(INT(1), EVAL(0.5)), rb_dbl_complex_new(1, -2));
    CHECK(rb_complex_new(z, z));
    CHECK(rb_complex_new_polar(INT(2), INT(0)), rb_complex_polar(INT(2), EVAL(Math::PI)));
    CHECK(rb_Complex(STR("1+2i"), INT(1)), rb_Complex(Qnil, INT(1)));
    CHECK(rb_complex_real(z), rb_complex_imag(z), rb_complex_abs(z), rb_complex_arg(z), rb_complex_uminus(z), rb_complex_conjugate(z));
    CHECK(rb_complex_plus(z, INT(1)), rb_complex_minus(z, z), rb_complex_mul(z, z), rb_complex_div(z, INT(2)), rb_complex_pow(z, INT(2)));
    CHECK(rb_complex_plus(z, Qnil));
}

GROUP(big_integers) {
    VALUE big = EVAL(2**64 + 5), negative = EVAL(-2**70);
    unsigned long words[2] = {0, 0};
    size_t zeros;
    int zero_bits;
    CHECK(rb_big_plus(big, INT(1)), rb_big_minus(big, big), rb_big_mul(big, EVAL(0.5)), rb_big_pow(big, INT(2)), rb_big_plus(big, Qnil));
    CHECK(rb_big_div(negative, big), rb_big_div(big, EVAL(2.0)), rb_big_idiv(big, EVAL(2.0)), rb_big_modulo(negative, big), rb_big_divmod(big, INT(-7)));
    CHECK(rb_big_div(big, INT(0)));
    CHECK(rb_big_and(big, INT(7)), rb_big_or(negative, INT(1)), rb_big_xor(big, big), rb_big_lshift(big, INT(-64)), rb_big_rshift(negative, INT(99)));
    CHECK(rb_big_cmp(big, negative), rb_big_cmp(big, Qnil), rb_big_eq(negative, EVAL(-2.0**70)), rb_big_eql(negative, EVAL(-2.0**70)), rb_big_eql(big, EVAL(2**64 + 5)));
    CHECK(rb_big2str(negative, 32), rb_big2dbl(big), rb_dbl2big(-1e20), rb_dbl2big(2.9), rb_dbl2big(NAN));
    CHECK(rb_big_sign(big), rb_big_sign(negative), rb_bigzero_p(big), rb_big_norm(big));
    AFTER(rb_big_pack(negative, words, 2), ULONG2NUM(words[0]), ULONG2NUM(words[1]), rb_big_unpack(words, 2));
    CHECK((long)rb_absint_size(big, &zero_bits), zero_bits, (long)rb_absint_size(INT(0), &zero_bits), zero_bits, (long)rb_absint_size(INT(-256), NULL));
    CHECK((long)rb_absint_numwords(big, 7, &zeros), (long)zeros, (long)rb_absint_numwords(big, 0, NULL), (long)rb_absint_numwords(Qnil, 8, NULL));
    CHECK(rb_absint_singlebit_p(negative), rb_absint_singlebit_p(big), rb_absint_singlebit_p(INT(0)), rb_absint_singlebit_p(EVAL(4.5)));
    CHECK(rb_integer_pack(big, words, 1, 8, 0, INTEGER_PACK_LITTLE_ENDIAN), (long)words[0], rb_integer_pack(big, words, 2, 8, 0, 0));
    CHECK(rb_integer_unpack("\x01\x02", 2, 1, 0, INTEGER_PACK_BIG_ENDIAN | INTEGER_PACK_NEGATIVE), rb_integer_unpack("\x01", 1, 1, 8, INTEGER_PACK_BIG_ENDIAN));
}

GROUP(unknown_flags) {
    long word;
    CHECK(rb_integer_pack(INT(1), &word, 1, sizeof word, 0, INTEGER_PACK_LITTLE_ENDIAN | 0x1000));
}

void Init_numbers(void) { define_checks(); }
