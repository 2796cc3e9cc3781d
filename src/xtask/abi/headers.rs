//! What a set of headers declares: bindgen's view of it, and the names of its macros.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::{process, project, reference};

/// Details by name.
pub type Facts = BTreeMap<String, String>;

#[derive(Default)]
pub struct Declarations {
    /// Exported or inline. A detail is the result's type and those of the parameters, between semicolons.
    pub functions: Facts,
    pub variables: Facts,
    pub types: Facts,
    pub constants: Facts,
    /// Sizes, alignments and offsets.
    pub layouts: Facts,
    /// The detail is the name of the file that defines it.
    pub macros: Facts,
    /// Every identifier in the preprocessed text. Unlike bindgen, it sees declarations inside an inline function.
    pub words: BTreeSet<String>,
}

/// The headers that an extension may name in an `#include`.
pub fn public(folders: &[PathBuf]) -> BTreeSet<String> {
    let under = |folder: &PathBuf| -> Vec<String> {
        let files = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        files.filter_map(|file| Some(file.path().strip_prefix(folder).ok()?.to_str()?.to_owned())).collect()
    };
    folders.iter().flat_map(under).filter(|name| name.starts_with("ruby") && !name.contains("/internal/")).collect()
}

/// Compiles `header` by itself as C99, unless it is a C++ header, and as C++.
pub fn compile_alone(header: &str, scratch: &Path) -> Result<()> {
    for (file, standard) in [("alone.c", "-std=c99"), ("alone.cpp", "-std=c++11")] {
        if header.ends_with(".h") || file.ends_with(".cpp") {
            let source = scratch.join(file);
            fs::write(&source, format!("#include <{header}>\nint main(void) {{ return 0; }}\n"))?;
            process::output(project::compiler(&source, &project::own_headers()).args([standard, "-fsyntax-only"]))?;
        }
    }
    Ok(())
}

/// bindgen takes long to compile and needs libclang, so it lives in a binary that only this command builds.
pub struct Reader {
    /// `None` leaves it to bindgen to find the system's.
    libclang: Option<OsString>,
}

impl Reader {
    pub fn new() -> Result<Reader> {
        let build = ["build", "--quiet", "--package", "xtask", "--features", "bindgen", "--bin", "read-header"];
        process::check(project::cargo().args(build))?;
        if let Some(libclang) = env::var_os("LIBCLANG_PATH") {
            return Ok(Reader { libclang: Some(libclang) });
        }
        let prefix = project::target().join("libclang");
        let is_present = prefix.join("lib/libclang.so").exists() || reference::install("libclang", &prefix)?;
        Ok(Reader { libclang: is_present.then(|| prefix.join("lib").into()) })
    }

    /// Reads those of `headers` that `folders` have.
    pub fn read(&self, headers: &BTreeSet<String>, folders: &[PathBuf], scratch: &Path) -> Result<Declarations> {
        let exists = |name: &&String| name.ends_with(".h") && folders.iter().any(|folder| folder.join(name).exists());
        let source = scratch.join("all.h");
        let includes: String = headers.iter().filter(exists).map(|name| format!("#include <{name}>\n")).collect();
        fs::write(&source, includes)?;
        reference::write_stdckdint(scratch)?;
        let searched = folders.iter().map(PathBuf::as_path).chain([scratch]);
        let flags: Vec<OsString> = searched.flat_map(|folder| ["-I".into(), folder.into()]).collect();

        // conda-forge's libclang comes without stddef.h and its kin, so it borrows the C compiler's.
        let builtin = process::output(project::compiler(&source, &[]).arg("-print-file-name=include"))?;
        let mut reader = Command::new(project::target().join("debug/read-header"));
        reader.envs(self.libclang.iter().map(|folder| ("LIBCLANG_PATH", folder)));
        reader.arg(&source).arg(r".*/ruby(\.h|/[^.]*\.h)").args(&flags);
        let facts = process::output(reader.args(["-std=gnu11", "-w", "-isystem", builtin.trim()]))?;

        let mut declared = Declarations::default();
        for line in facts.lines() {
            let (kind, rest) = line.split_once('\t').context("a fact has a kind")?;
            let (name, detail) = rest.split_once('\t').context("a fact has a name")?;
            let facts = match kind {
                "function" => &mut declared.functions,
                "variable" => &mut declared.variables,
                "type" => &mut declared.types,
                "constant" => &mut declared.constants,
                _ => &mut declared.layouts,
            };
            facts.insert(name.to_owned(), detail.to_owned());
        }
        let text = process::output(project::compiler(&source, &flags).args(["-E", "-dD"]))?;
        declared.macros = macros(&text, folders);
        let code = text.lines().filter(|line| !line.starts_with('#'));
        let words = code.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        declared.words = words.map(str::to_owned).collect();
        Ok(declared)
    }
}

/// The macros that files under `folders` leave defined, from the output of `cc -E -dD`.
fn macros(preprocessed: &str, folders: &[PathBuf]) -> Facts {
    let (mut macros, mut file) = (Facts::new(), None);
    for line in preprocessed.lines() {
        let mut words = line.split([' ', '(']);
        match (words.next(), words.next()) {
            (Some("#"), _) => {
                let path = Path::new(line.split('"').nth(1).unwrap_or_default());
                file = folders.iter().rev().find_map(|folder| path.strip_prefix(folder).ok());
            }
            (Some("#define"), Some(name)) => macros.extend(file.map(|file| (name.into(), file.display().to_string()))),
            (Some("#undef"), Some(name)) => drop(macros.remove(name)),
            _ => {}
        }
    }
    macros
}

#[cfg(test)]
mod tests {
    #[test]
    fn keeps_only_the_macros_of_the_given_folders() {
        let text = "# 1 \"/usr/a.h\"\n#define A 1\n# 1 \"/ruby/b.h\"\n#define B(x) x\n#define C\n#undef C\n";
        let macros = super::macros(text, &["/ruby".into()]);
        assert_eq!(Vec::from_iter(macros), [("B".to_owned(), "b.h".to_owned())]);
    }
}
