//! Has rustc confirm that each export's parameters and result are as large as its C prototype says.
//!
//! cbindgen takes a Rust type's C name from a table, so a prototype can be right while the function is not.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::headers::Declarations;
use crate::{process, project};

/// Returns how many exports were checked.
pub fn check(declared: &Declarations, scratch: &Path) -> Result<usize> {
    let (mut assertions, mut arities, mut count) = (String::new(), BTreeSet::new(), 0);
    for source in project::sources("capi", "rs") {
        let module = source.strip_prefix("capi")?.with_extension("").display().to_string();
        let module = module.trim_end_matches("/mod").replace('/', "::");
        let text = fs::read_to_string(project::root().join(&source))?;
        let names = text.split("extern \"C\" fn ").skip(1).filter_map(|rest| rest.split(['(', '<']).next());
        for (name, signature) in names.filter_map(|name| declared.functions.get_key_value(name)) {
            let sizes = signature.split("; ").map(|of| size(of, declared)).collect::<Result<Vec<_>>>()?;
            let arity = sizes.len() - 1;
            let test = format!("matches!(sizes{arity}({module}::{name}), {sizes:?})");
            writeln!(
                assertions,
                "const _: () = assert!({test}, \"{name}: result and parameters must be {sizes:?}\");"
            )?;
            arities.insert(arity);
            count += 1;
        }
    }
    for arity in arities {
        let list: String = (0..arity).map(|index| format!("P{index},")).collect();
        let sizes: String = (0..arity).map(|index| format!("size_of::<P{index}>(),")).collect();
        let head = format!("const fn sizes{arity}<R, {list}>(_: unsafe extern \"C\" fn({list}) -> R)");
        writeln!(assertions, "{head} -> [usize; {arity} + 1] {{ [size_of::<R>(), {sizes}] }}")?;
    }
    let file = scratch.join("assertions.rs");
    fs::write(&file, assertions)?;
    let mut cargo = project::cargo();
    cargo.args(["rustc", "--package", "balas-capi", "--profile", "check", "--", "--cfg", "abi_check"]);
    process::check(cargo.env("BALAS_ABI_ASSERTIONS", file))?;
    Ok(count)
}

fn size(of: &str, declared: &Declarations) -> Result<usize> {
    Ok(match of {
        "void" | "!" => 0,
        "bool" | "char" | "i8" | "u8" => 1,
        "i16" | "u16" => 2,
        "i32" | "u32" | "f32" => 4,
        "i64" | "u64" | "f64" | "..." => 8,
        _ if of.starts_with('*') || of.starts_with("fn(") => 8,
        _ => declared.layouts.get(&format!("Size of {of}")).with_context(|| format!("no size for {of}"))?.parse()?,
    })
}
