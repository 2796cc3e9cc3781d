//! Gives the library libruby's SONAME.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libruby.so.4.0");
    // Functions only: an embedder holds copy relocations of the data exports, and its copies are the live ones.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic-functions");
}
