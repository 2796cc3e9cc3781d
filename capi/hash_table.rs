//! `RHASH_TBL`: a Hash seen as an `st_table`.
//!
//! Invariant: such a table holds no entries. Each `st_*` function passes the operation on to the Hash, through here.
//! The count that C may read from the table is as of its last use.

use std::cell::RefCell;

use crate::prelude::*;
use crate::st::{StData, StHashType, Table};

static OBJECTS: StHashType = StHashType { compare: compare_objects, hash: hash_object };

/// Kept by the Hash. Its duplicates copy it, and then find that it is not theirs.
#[derive(Trace)]
struct View {
    hash: RHash,
    #[untraced]
    table: RefCell<Box<Table>>,
}

pub(crate) fn object(word: StData) -> Value {
    // SAFETY: what C puts in the table of a Hash, or looks for there, is a VALUE.
    unsafe { Value::from_bits(word as u64) }
}

pub(crate) fn word(object: Value) -> StData {
    object.bits() as StData
}

extern "C" fn compare_objects(left: StData, right: StData) -> c_int {
    (!from_c(|vm| vm.eql(object(left), object(right)))).into()
}

extern "C" fn hash_object(key: StData) -> StData {
    from_c(|vm| vm.hash_of(object(key))) as StData
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_hash_tbl(hash: RHash, _file: Text, _line: c_int) -> *mut Table {
    let known = hash.ivar(id!("%table")).cast::<Gc<View>>().filter(|view| view.hash == hash);
    let view = known.unwrap_or_else(|| {
        let view = Gc::new(View { hash, table: RefCell::new(Table::new(&OBJECTS, 0)) });
        balas_vm::ivar::store(hash.value(), id!("%table"), view.value());
        view
    });
    let mut table = view.payload().table.borrow_mut();
    table.show(hash, if hash.is_by_identity() { &crate::st::NUMBERS } else { &OBJECTS });
    &raw mut **table
}

/// Runs `body`, which calls C directly and holds nothing to drop, and catches what that raises.
pub(crate) fn guarded(vm: &mut Vm, mut body: &mut dyn FnMut() -> c_int) -> Result<c_int> {
    type Body<'a> = *mut &'a mut dyn FnMut() -> c_int;
    extern "C" fn enter(body: Body) -> c_int {
        // SAFETY: it is the local below.
        unsafe { (*body)() }
    }
    (enter as extern "C" fn(_) -> _).run(vm, (&raw mut body,))
}
