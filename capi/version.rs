//! The version of the library, as data and as printed.

use balas_core::boot::identity::{PLATFORM, RELEASE_DATE, RUBY_VERSION};

use crate::prelude::*;

/// A program that links libruby has a copy of each string, of CRuby's size. So ours must fit that.
const fn padded<const SIZE: usize>(parts: &[&str]) -> [u8; SIZE] {
    let (mut text, mut length, mut part) = ([0; SIZE], 0, 0);
    while part < parts.len() {
        let bytes = parts[part].as_bytes();
        text.split_at_mut(length).1.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
        (length, part) = (length + bytes.len(), part + 1);
    }
    assert!(length < SIZE);
    text
}

#[unsafe(no_mangle)]
pub static ruby_description: [u8; 59] =
    padded(&["ruby ", RUBY_VERSION, " (", RELEASE_DATE, ") +BALAS [", PLATFORM, "]"]);
#[unsafe(no_mangle)]
pub static ruby_copyright: [u8; 50] = padded(&["ruby - Copyright (C) 1993-2026 Yukihiro Matsumoto"]);
#[unsafe(no_mangle)]
pub static ruby_release_date: [u8; 11] = padded(&[RELEASE_DATE]);

#[unsafe(no_mangle)]
pub static ruby_version: [u8; 6] = padded(&[RUBY_VERSION]);
#[unsafe(no_mangle)]
pub static ruby_engine: [u8; 5] = padded(&["ruby"]);
#[unsafe(no_mangle)]
pub static ruby_platform: [u8; 13] = padded(&[PLATFORM]);
#[unsafe(no_mangle)]
pub static ruby_api_version: [c_int; 3] = [4, 0, 0];
#[unsafe(no_mangle)]
pub static ruby_patchlevel: c_int = 0;

#[unsafe(no_mangle)]
pub extern "C" fn ruby_show_version() {
    show_constant(id!("RUBY_DESCRIPTION"))
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_show_copyright() {
    show_constant(id!("RUBY_COPYRIGHT"))
}

fn show_constant(name: Id) {
    from_c(|vm| classes::Object.get().constant(vm, name).and_then(|text| call_kernel(vm, id!("puts"), &[text])));
}
