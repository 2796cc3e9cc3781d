//! `--make-prefix`, which stands for a script: `make_prefix.rb`, given the header that the original Ruby lacks.

pub fn script() -> Vec<u8> {
    let (program, header) = (include_str!("make_prefix.rb"), include_str!("../../../include/balas.h"));
    format!("{program}\nPrefixMaker.run(<<'END_OF_HEADER', *ARGV)\n{header}END_OF_HEADER\n").into_bytes()
}
