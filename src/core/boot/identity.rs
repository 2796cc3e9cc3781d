//! The constants by which programs tell what they run on.

use balas_vm::prelude::*;
use balas_vm::symbol::intern;

/// The version of Ruby that Balas implements.
pub const RUBY_VERSION: &str = "4.0.6";
/// The version in the names of the standard library's folders.
pub const LIBRARY_VERSION: &str = "4.0.0";
pub const RELEASE_DATE: &str = "2026-07-14";
pub const PLATFORM: &str = "x86_64-linux";
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Tools key their caches of compiled code on this, so it must differ from CRuby's and change with each release.
pub const REVISION: &str = concat!("balas-", env!("CARGO_PKG_VERSION"));
pub const COPYRIGHT: &str =
    "ruby - Copyright (C) 1993-2026 Yukihiro Matsumoto; Balas - Copyright (C) the Balas authors";

pub fn description() -> String {
    format!("ruby {RUBY_VERSION} ({RELEASE_DATE} revision {REVISION}) +BALAS +PRISM [{PLATFORM}]")
}

#[init]
fn define(_: &mut Vm) -> Result<()> {
    let frozen = |text: &str| RString::ascii(text).freeze();
    let (object, ruby) = (classes::Object.get(), classes::Object.get().define_module("Ruby"));
    let constants = [
        ("VERSION", frozen(RUBY_VERSION)),
        ("RELEASE_DATE", frozen(RELEASE_DATE)),
        ("PLATFORM", frozen(PLATFORM)),
        ("PATCHLEVEL", 0.into()),
        ("REVISION", frozen(REVISION)),
        ("COPYRIGHT", frozen(COPYRIGHT)),
        ("ENGINE", frozen("ruby")),
        ("ENGINE_VERSION", frozen(RUBY_VERSION)),
        ("DESCRIPTION", frozen(&description())),
    ];
    for (name, value) in constants {
        object.insert_constant(intern(&format!("RUBY_{name}")), value);
        ruby.insert_constant(intern(name), value);
    }
    crate::module::boxes::define(ruby);
    classes::Balas.get().insert_constant(id!("VERSION"), frozen(VERSION));
    Ok(())
}
