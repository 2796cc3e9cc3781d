# test: balas-only
# test: once
# mkmf asks our library which functions exist.
require "rbconfig"

# The prefix may name a compiler that is not installed.
[RbConfig::CONFIG, RbConfig::MAKEFILE_CONFIG].each { it.update("CC" => +"cc", "CFLAGS" => +"", "LDFLAGS" => +"", "CPPFLAGS" => +"") }
Dir.chdir(ENV.fetch("SCRATCH"))
File.write("stdckdint.h", "#define ckd_add(r, a, b) __builtin_add_overflow(a, b, r)\n#define ckd_mul(r, a, b) __builtin_mul_overflow(a, b, r)\n")
require "mkmf"

%w[rb_hash_new_capa onig_new balas_eval rb_ast_new].each { have_func(it) }
