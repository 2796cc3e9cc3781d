//! Dynamic symbols: those that a library exports, and those that the compiled tests import.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::{process, project};

/// Each export, with its size if it is data.
pub fn exports(library: &Path) -> Result<BTreeMap<String, Option<u64>>> {
    let listing =
        process::output(Command::new("nm").args(["--dynamic", "--defined-only", "--portability"]).arg(library))?;
    let export = |line: &str| {
        let mut fields = line.split(' ');
        let (name, is_code) = (fields.next()?.split('@').next()?, matches!(fields.next()?, "T" | "W"));
        let size = fields.nth(1).and_then(|size| u64::from_str_radix(size, 16).ok());
        Some((name.to_owned(), size.filter(|_| !is_code)))
    };
    Ok(listing.lines().filter_map(export).collect())
}

/// What the C and C++ under ext-tests/ leave undefined once compiled against include/.
pub fn imported_by_tests(scratch: &Path) -> Result<BTreeSet<String>> {
    let (object, mut imports) = (scratch.join("test.o"), BTreeSet::new());
    for source in ["c", "cpp"].into_iter().flat_map(|suffix| project::sources("ext-tests", suffix)) {
        let mut compiler = project::compiler(&project::root().join(source), &project::own_headers());
        process::output(compiler.args(["-c", "-fPIC", "-o"]).arg(&object))?;
        let listing = process::output(Command::new("nm").args(["--undefined-only", "--portability"]).arg(&object))?;
        imports.extend(listing.lines().filter_map(|line| line.split(' ').next()).map(str::to_owned));
    }
    Ok(imports)
}
