//! Finds the files of `builtins/`, for the build script and for a debug build's boot.

use std::path::{Path, PathBuf};

/// Every Ruby file under `folder`, in load order: `array.rb` comes before `array/sorting.rb`.
pub fn list(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(list(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "rb") {
            files.push(path);
        }
    }
    files.sort_by_key(|path| path.with_extension(""));
    Ok(files)
}
