//! The names that a host spells as C strings.

use std::cell::Cell;

use super::utf8;
use crate::prelude::*;

/// The method names last seen, by the address of their text. Most hosts pass the same few literals.
static RECENT: Locked<[Cell<Option<Id>>; 256]> = Locked::new([const { Cell::new(None) }; _]);

pub(super) fn symbol(name: Text) -> Result<Symbol> {
    Ok(Symbol::new(utf8(name.required()?)?.as_bytes(), Encoding::UTF_8))
}

#[inline(always)]
pub(super) fn method_name(name: Text) -> Result<Id> {
    let address = name.as_ptr() as usize;
    let recent = &RECENT[(address ^ address >> 8) % RECENT.len()];
    match recent.get() {
        Some(known) if name.spells(known.bytes()) => Ok(known),
        _ => remember(name, recent),
    }
}

#[inline(never)]
fn remember(name: Text, recent: &Cell<Option<Id>>) -> Result<Id> {
    symbol(name).map(Symbol::id).inspect(|id| recent.set(Some(*id)))
}
