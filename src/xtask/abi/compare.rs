//! Where our declarations differ from the reference's, and which differences are meant.

use super::headers::{Declarations, Facts};

/// A line for each thing that the reference declares and we lack, or declare otherwise.
pub fn declarations(ours: &Declarations, theirs: &Declarations) -> Vec<String> {
    let mut faults = Vec::new();
    let mut compare = |kind: &str, of: fn(&Declarations) -> &Facts, agree: fn(&str, &str) -> bool| {
        for (name, wanted) in of(theirs).iter().filter(|(name, _)| is_public(name, theirs)) {
            match of(ours).get(name) {
                Some(found) if agree(found, wanted) => {}
                Some(found) => faults.push(format!("{kind} {name}: {found}, should be {wanted}")),
                None if kind != "constant" && ours.defines(name) => {}
                None => faults.push(format!("missing {kind} {name} ({wanted})")),
            }
        }
    };
    compare("function", |all| &all.functions, signatures_agree);
    compare("variable", |all| &all.variables, str::eq);
    compare("type", |all| &all.types, str::eq);
    compare("constant", |all| &all.constants, str::eq);
    compare("layout", |all| &all.layouts, str::eq);
    compare("macro", |all| &all.macros, |_, _| true);
    faults
}

fn is_public(name: &str, _theirs: &Declarations) -> bool {
    !name.to_lowercase().contains("rbimpl")
}

fn signatures_agree(ours: &str, theirs: &str) -> bool {
    ours == theirs
}
