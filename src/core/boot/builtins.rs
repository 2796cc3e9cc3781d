//! The sources of the core methods that are written in Ruby.

use std::borrow::Cow;
use std::path::Path;

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/builtins.rs"));

/// Each file's path within `builtins/` and its text, in load order.
pub fn all() -> std::io::Result<Vec<(String, Cow<'static, [u8]>)>> {
    if !cfg!(debug_assertions) {
        return Ok(EMBEDDED.iter().map(|(name, text)| (name.to_string(), Cow::from(*text))).collect());
    }
    let folder = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../builtins"));
    let read = |path: &Path| {
        let name = path.strip_prefix(folder).unwrap_or(path).display().to_string();
        Ok((name, std::fs::read(path)?.into()))
    };
    super::sources::list(folder)?.iter().map(|path| read(path)).collect()
}
