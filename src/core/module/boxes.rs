//! `Ruby::Box`, as CRuby has it when started without `RUBY_BOX=1`: present, and disabled.

use std::cell::Cell;

use balas_vm::prelude::*;

#[unsafe(export_name = "rb_cBox")]
static CLASS: Locked<Cell<Option<RClass>>> = Locked::new(Cell::new(None));

pub fn define(ruby: RClass) {
    CLASS.set(Some(ruby.define_class("Box", classes::Module.get())));
    balas_vm::heap::add_root_marker(|| CLASS.get().trace());
}

#[method(Ruby::Box, "enabled?", singleton)]
fn is_enabled(_: Value) -> bool {
    false
}

#[method(Ruby::Box, singleton)]
fn current(_: Value) {}

#[method(Ruby::Box, private)]
fn initialize(_: Value) -> Result<()> {
    raise!(RuntimeError, "Ruby Box is disabled. Balas does not support it.")
}
