//! Makes the executable pass for libruby: it takes the library's SONAME and exports its symbols.
//!
//! An extension names `libruby.so.4.0` as a dependency. Without the SONAME, the loader would follow the extension's
//! RPATH and map CRuby beside us.

fn main() {
    let exports = concat!(env!("CARGO_MANIFEST_DIR"), "/exports.map");
    println!("cargo::rerun-if-changed=exports.map");
    println!("cargo::rustc-link-arg-bins=-Wl,-soname,libruby.so.4.0");
    println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic");
    println!("cargo::rustc-link-arg-bins=-Wl,--version-script={exports}");
}
