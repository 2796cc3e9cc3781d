//! `upcase`, `downcase`, `capitalize` and `swapcase`.

use balas_encoding::{Case, CaseOptions};
use balas_vm::prelude::*;

use super::{check_not_dummy, update};

fn parse_options(mut case: Case, options: &[Value]) -> Result<(Case, CaseOptions)> {
    let mut parsed = CaseOptions::default();
    let Some((first, rest)) = options.split_first() else { return Ok((case, parsed)) };
    match (first.cast::<Symbol>().map_or(&[][..], Symbol::bytes), rest) {
        (b"turkic", []) => parsed.turkic = true,
        (b"lithuanian", []) => {}
        (b"turkic", [second]) if *second == sym!("lithuanian") => parsed.turkic = true,
        (b"lithuanian", [second]) if *second == sym!("turkic") => parsed.turkic = true,
        (b"turkic" | b"lithuanian", [_]) => raise!(ArgumentError, "invalid second option"),
        (_, [_, ..]) => raise!(ArgumentError, "too many options"),
        (b"ascii", _) => parsed.ascii = true,
        (b"fold", _) if case == Case::Lower => case = Case::Fold,
        (b"fold", _) => raise!(ArgumentError, "option :fold only allowed for downcasing"),
        _ => raise!(ArgumentError, "invalid option"),
    }
    Ok((case, parsed))
}

/// A new String in that case.
pub fn mapped(string: RString, case: Case, options: CaseOptions) -> Result<RString> {
    let encoding = string.encoding();
    if encoding != Encoding::BINARY && (options.turkic || !string.is_ascii_only()) {
        let bytes = check_not_dummy(encoding)?.map_case(string.bytes(), case, options);
        return Ok(RString::new(&bytes.ok_or_else(|| err!(ArgumentError, "input string invalid"))?, encoding));
    }
    let copy = RString::new(string.bytes(), encoding);
    let bytes = copy.builder().bytes_mut();
    match case {
        Case::Upper => bytes.make_ascii_uppercase(),
        Case::Swap => bytes.iter_mut().for_each(|byte| *byte ^= u8::from(byte.is_ascii_alphabetic()) << 5),
        _ => bytes.make_ascii_lowercase(),
    }
    if let (Case::Title, Some(first)) = (case, bytes.first_mut()) {
        first.make_ascii_uppercase();
    }
    copy.set_code_range(string.known_code_range());
    Ok(copy)
}

fn mapped_with(string: RString, case: Case, options: &[Value]) -> Result<RString> {
    let (case, options) = parse_options(case, options)?;
    mapped(string, case, options)
}

fn map_in_place(vm: &mut Vm, string: RString, case: Case, options: &[Value]) -> Result<Option<RString>> {
    let (case, options) = parse_options(case, options)?;
    string.check_modifiable(vm)?;
    update(vm, string, Some(mapped(string, case, options)?).filter(|new| new.bytes() != string.bytes()))
}

macro_rules! case_methods {
    ($($name:ident $in_place:ident $bang:literal $case:ident;)*) => {$(
        #[method(String, copies)]
        pub fn $name(string: RString, options: &[Value]) -> Result<RString> {
            mapped_with(string, Case::$case, options)
        }

        #[method(String, $bang, copies)]
        fn $in_place(vm: &mut Vm, string: RString, options: &[Value]) -> Result<Option<RString>> {
            map_in_place(vm, string, Case::$case, options)
        }
    )*};
}

case_methods! {
    upcase upcase_in_place "upcase!" Upper;
    downcase downcase_in_place "downcase!" Lower;
    capitalize capitalize_in_place "capitalize!" Title;
    swapcase swapcase_in_place "swapcase!" Swap;
}
