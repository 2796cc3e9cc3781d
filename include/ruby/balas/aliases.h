/* Other names and shorthands for exported functions. */
#ifndef RUBY_BALAS_ALIASES_H
#define RUBY_BALAS_ALIASES_H 1

#define rb_ary_new2 rb_ary_new_capa
#define rb_ary_new3 rb_ary_new_from_args
#define rb_ary_new4 rb_ary_new_from_values
#define rb_ary_tmp_new rb_ary_hidden_new
#define rb_big2int rb_big2long
#define rb_big2uint rb_big2ulong
#define rb_exc_new2 rb_exc_new_cstr
#define rb_exc_new3 rb_exc_new_str
#define rb_funcall2 rb_funcallv
#define rb_funcall3 rb_funcallv_public
#define rb_hash_uint32 rb_st_hash_uint32
#define rb_hash_uint rb_st_hash_uint
#define rb_hash_end rb_st_hash_end
#define rb_int_new rb_int2inum
#define rb_uint_new rb_uint2inum
#define rb_str_new2 rb_str_new_cstr
#define rb_str_new3 rb_str_new_shared
#define rb_str_new4 rb_str_new_frozen
#define rb_str_new5 rb_str_new_with_class
#define rb_str_buf_new2 rb_str_buf_new_cstr
#define rb_usascii_str_new2 rb_usascii_str_new_cstr
#define rb_check_frozen_inline rb_check_frozen
#define rb_check_frozen_internal rb_check_frozen
#define rb_memcmp memcmp
#define RB_RESERVED_FD_P rb_reserved_fd_p
#define rb_defout rb_stdout
#define rb_complex_add rb_complex_plus
#define rb_complex_sub rb_complex_minus
#define rb_complex_nagate rb_complex_uminus

#define rb_strlen_lit(literal) ((long)sizeof(literal "") - 1)
#define rb_str_new_lit(literal) rb_str_new_static((literal), rb_strlen_lit(literal))
#define rb_str_new_literal rb_str_new_lit
#define rb_usascii_str_new_lit(literal) rb_usascii_str_new_static((literal), rb_strlen_lit(literal))
#define rb_usascii_str_new_literal rb_usascii_str_new_lit
#define rb_utf8_str_new_lit(literal) rb_utf8_str_new_static((literal), rb_strlen_lit(literal))
#define rb_utf8_str_new_literal rb_utf8_str_new_lit

#define rb_rational_new1(numerator) rb_rational_new((numerator), RB_INT2FIX(1))
#define rb_rational_new2 rb_rational_new
#define rb_rational_raw1(numerator) rb_rational_raw((numerator), RB_INT2FIX(1))
#define rb_rational_raw2 rb_rational_raw
#define rb_Rational1(numerator) rb_Rational((numerator), RB_INT2FIX(1))
#define rb_Rational2 rb_Rational
#define rb_complex_new1(real) rb_complex_new((real), RB_INT2FIX(0))
#define rb_complex_new2 rb_complex_new
#define rb_complex_raw1(real) rb_complex_raw((real), RB_INT2FIX(0))
#define rb_complex_raw2 rb_complex_raw
#define rb_Complex1(real) rb_Complex((real), RB_INT2FIX(0))
#define rb_Complex2 rb_Complex

#define rb_argv rb_get_argv()
#define rb_fd_ptr(set) ((set)->fdset)
#define rb_fd_max(set) ((set)->maxfd)

#endif
