//! Where our declarations differ from the reference's, and which differences are meant.

use super::headers::{Declarations, Facts};

/// Names in the reference's headers that are no part of its interface, a `*` standing for any start or end.
const PRIVATE: &str = include_str!("private_names.txt");

/// A line for each thing that the reference declares and we lack, or declare otherwise.
pub fn declarations(ours: &Declarations, theirs: &Declarations) -> Vec<String> {
    let mut faults = Vec::new();
    let mut compare = |kind: &str, of: fn(&Declarations) -> &Facts, agree: fn(&str, &str) -> bool| {
        for (name, wanted) in of(theirs).iter().filter(|(name, _)| is_public(name)) {
            match of(ours).get(name) {
                Some(found) if agree(found, wanted) => {}
                Some(found) => faults.push(format!("{kind} {name}: {found}, should be {wanted}")),
                None if kind == "function" && ours.macros.contains_key(name) => {}
                None => faults.push(format!("missing {kind} {name} ({wanted})")),
            }
        }
    };
    compare("function", |all| &all.functions, signatures_agree);
    compare("variable", |all| &all.variables, str::eq);
    compare("type", |all| &all.types, str::eq);
    compare("constant", |all| &all.constants, str::eq);
    compare("layout", |all| &all.layouts, str::eq);
    // Extensions ask for a macro with `#ifdef`, so a function of that name will not do.
    compare("macro", |all| &all.macros, |_, _| true);
    faults
}

/// A layout's name ends with that of its struct, or with `STRUCT::FIELD`.
fn is_public(fact: &str) -> bool {
    let name = fact.rsplit(' ').next().and_then(|last| last.split("::").next()).unwrap_or(fact);
    let is_include_guard = name.ends_with("_H") && !name.starts_with("HAVE_");
    let mut patterns = PRIVATE.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
    let matches = |pattern: &str| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == pattern,
    };
    !is_include_guard && !patterns.any(matches)
}

/// Whether every call that compiles against `theirs` compiles against `ours` and means the same.
fn signatures_agree(ours: &str, theirs: &str) -> bool {
    let [ours, theirs] = [ours, theirs].map(|signature| signature.split("; ").collect::<Vec<_>>());
    let results_agree = ours[0] == theirs[0] || theirs[0] == "!" || (ours[0], theirs[0]) == ("!", "void");
    results_agree && ours.len() == theirs.len() && ours.iter().zip(&theirs).skip(1).all(|(a, b)| accepts(a, b))
}

/// A parameter of ours may add `const`, or take an `int` or an untyped pointer where theirs takes an enum.
fn accepts(ours: &str, theirs: &str) -> bool {
    let adds_const = ours.strip_prefix("*const ").is_some_and(|target| theirs.strip_prefix("*mut ") == Some(target));
    ours == theirs || adds_const || matches!((ours, theirs), ("i32", "u32") | ("*mut void", "*mut u32"))
}

#[cfg(test)]
mod tests {
    use super::{is_public, signatures_agree};

    #[test]
    fn a_parameter_may_only_be_more_lenient() {
        assert!(signatures_agree("i32; *const u8", "i32; *mut u8"));
        assert!(!signatures_agree("i32; *mut u8", "i32; *const u8"));
        assert!(!signatures_agree("i32; i32", "i32; i64"));
        assert!(!signatures_agree("i32", "u32"));
        assert!(!signatures_agree("void; u64", "void; u64; ..."));
    }

    #[test]
    fn private_names_are_patterns() {
        assert!(is_public("RSTRING_PTR") && is_public("HAVE_UNISTD_H") && is_public("Offset of field: RBasic::flags"));
        assert!(!is_public("RBIMPL_CAST") && !is_public("RUBY_IO_H") && !is_public("Offset of field: stat::st_dev"));
    }
}
