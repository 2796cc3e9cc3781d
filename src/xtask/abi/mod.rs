//! `cargo xtask abi`: compares include/ and the library's exports with the reference's, and counts those under test.

mod compare;
mod headers;
mod rust_sizes;
mod symbols;

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};

use crate::project::{self, Product};
use crate::reference::{self, Reference};

/// The percentage of public exports that the tests in ext-tests/ must call.
const LEAST_TESTED: f64 = 90.0;

pub fn run(arguments: &[String]) -> Result<()> {
    let (mut rebuild, mut lists_untested) = (true, false);
    for argument in arguments {
        match argument.as_str() {
            "--no-build" => rebuild = false,
            "--untested" => lists_untested = true,
            option => bail!("unknown option {option}"),
        }
    }
    let reference = Reference::find()?.context(reference::HOW_TO_GET_ONE)?;
    if rebuild {
        Product::DEV.build()?;
    }
    let (reader, scratch) = (headers::Reader::new()?, project::scratch("abi")?);
    let public_headers = headers::public(&reference.header_folders);
    let theirs = reader.read(&public_headers, &reference.header_folders, &scratch)?;
    let ours = reader.read(&public_headers, &[project::root().join("include")], &scratch)?;

    let mut faults = compare::declarations(&ours, &theirs);
    for header in &public_headers {
        faults.extend(headers::compile_alone(header, &scratch).err().map(|error| format!("header {header}: {error}")));
    }

    let mut public = symbols::exports(&reference.library())?;
    public.retain(|name, _| theirs.words.contains(name));
    let exported = symbols::exports(&Product::DEV.library())?;
    for (name, size) in &public {
        match exported.get(name) {
            None => faults.push(format!("missing export {name}")),
            Some(found) if found != size => faults.push(format!("size of {name}: {found:?}, should be {size:?}")),
            Some(_) => {}
        }
    }

    let imported = symbols::imported_by_tests(&scratch)?;
    let untested: BTreeSet<_> = public.keys().filter(|name| !imported.contains(*name)).collect();
    let tested = public.len() - untested.len();
    let share = 100.0 * tested as f64 / public.len() as f64;
    if lists_untested || share < LEAST_TESTED {
        untested.iter().for_each(|name| println!("untested {name}"));
    }
    faults.iter().for_each(|fault| println!("{fault}"));

    let sized = rust_sizes::check(&ours, &scratch)?;
    let (layouts, constants) = (theirs.layouts.len(), theirs.constants.len());
    println!("compared {} headers, {layouts} sizes and offsets, {constants} constants", public_headers.len());
    println!("{sized} Rust functions have the sizes of their prototypes");
    let present = public.keys().filter(|name| exported.contains_key(*name)).count();
    println!("{present} of {} public symbols exported; {tested} called by tests ({share:.1}%)", public.len());
    ensure!(faults.is_empty(), "{} missing or different", faults.len());
    ensure!(share >= LEAST_TESTED, "tests must call {LEAST_TESTED}% of the exports");
    Ok(())
}
