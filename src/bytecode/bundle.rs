//! The core library's Ruby files, compiled before any VM exists.

use std::path::{Path, PathBuf};
use std::{fs, io};

use balas_encoding::Encoding;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::{Host, Name, Options, PackedCode, SourceKind};

#[derive(Serialize, Deserialize)]
pub struct Bundle<'a> {
    /// The spelling of each name, by its number. The VM must intern these before any other.
    #[serde(borrow)]
    pub names: Vec<&'a [u8]>,
    /// Each file's `__FILE__` and its script, in load order.
    pub files: Vec<(&'a str, PackedCode)>,
}

/// Numbers names in the order that they appear, where there is no VM to intern them.
#[derive(Default)]
pub(crate) struct Names(pub IndexSet<Vec<u8>>);

impl Host for Names {
    fn intern(&mut self, bytes: &[u8], _: Encoding) -> Name {
        Name(self.0.insert_full(bytes.to_vec()).0 as u32)
    }
}

impl<'a> Bundle<'a> {
    /// Compiles every Ruby file under `folder`, into what [`Bundle::read`] takes.
    pub fn compile(folder: &Path) -> io::Result<Vec<u8>> {
        // Each ASCII character is the name of its own code, as C extensions expect.
        let mut names = Names((0..128).map(|byte| vec![byte]).collect());
        let mut files = Vec::new();
        for file in ruby_files(folder)? {
            let path =
                format!("<internal:{}>", file.strip_prefix(folder).unwrap_or(&file).with_extension("").display());
            let options = Options { builtin: true, ..Options::new(path.as_str(), SourceKind::Script) };
            let compiled = crate::compile(&fs::read(&file)?, &options, &mut names)
                .map_err(|error| io::Error::other(String::from_utf8_lossy(&error.message)))?;
            files.push((path, PackedCode::of(&compiled.code)));
        }
        let bundle = Bundle {
            names: names.0.iter().map(Vec::as_slice).collect(),
            files: files.iter().map(|(path, code)| (path.as_str(), code.clone())).collect(),
        };
        postcard::to_allocvec(&bundle).map_err(io::Error::other)
    }

    pub fn read(bytes: &'a [u8]) -> Self {
        postcard::from_bytes(bytes).expect("these bytes were a bundle")
    }
}

/// In load order: `array.rb` comes before `array/sorting.rb`.
fn ruby_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(ruby_files(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "rb") {
            files.push(path);
        }
    }
    files.sort_by_key(|path| path.with_extension(""));
    Ok(files)
}
