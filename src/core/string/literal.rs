//! What is said when a program changes a string that it should not: the warning for a chilled one, and the place of
//! a literal under `--debug-frozen-string-literal`.

use std::cell::Cell;

use balas_vm::ivar;
use balas_vm::prelude::*;

/// Whether source is compiled so that its literals remember their place.
pub static ARE_LOCATED: Locked<Cell<bool>> = Locked::new(Cell::new(false));

/// The frozen literal of each place, so that evaluating it again gives the same object.
static LOCATED: Root<Option<RHash>> = Root::new(None);

#[primitive]
fn locate_string(vm: &mut Vm, literal: RString) -> Result<Value> {
    let Some((path, line)) = vm.source_position() else { return Ok(literal.value()) };
    let place = RString::utf8(format!("{path}:{line}")).value();
    let mut located = literal.value();
    if literal.is_frozen() {
        let (known, key) =
            (LOCATED.get_or_init(RHash::new), Value::from((place, (literal, literal.encoding().index()))));
        if let Some(earlier) = known.get(vm, key)? {
            return Ok(earlier);
        }
        located = literal.dup().freeze();
        known.insert(vm, key, located)?;
    }
    ivar::store(located, id!("%created_at"), place);
    Ok(located)
}

#[primitive]
fn warn_chilled_string(vm: &mut Vm, string: RString, is_literal: bool) -> Result<()> {
    const LITERAL: &str = "literal string will be frozen in the future";
    vm.warn_deprecated(&match ivar::remove(string.value(), id!("%created_at")).and_then(Value::cast::<RString>) {
        _ if !is_literal => format!("string returned by :{string}.to_s will be frozen in the future"),
        Some(place) => format!("{LITERAL}\n{place}: info: the string was created here"),
        None => format!("{LITERAL} (run with --debug-frozen-string-literal for more information)"),
    })
}
