//! The process's own time zone, as the C library reads it from `TZ`.

use std::cell::RefCell;
use std::ffi::{CStr, CString};

use balas_vm::prelude::*;

use super::calendar::{CYCLE_SECONDS, DAY};
use crate::integer::Int;

unsafe extern "C" {
    safe fn tzset();
}

pub struct Period {
    pub offset: i32,
    pub is_dst: bool,
    name: *const libc::c_char,
}

/// `TZ` as it was at the last `tzset`.
static SEEN: Locked<RefCell<Option<Option<CString>>>> = Locked::new(RefCell::new(None));

/// Call it when `TZ` is assigned. It may be changed back before the next look, with an extension's `tzset` in between.
pub fn forget_zone() {
    SEEN.take();
}

/// `tzset` may read files, so it runs only when `TZ` has changed.
fn follow_environment() {
    // SAFETY: the environment changes only under the VM's lock, and `getenv` gives null or a C string.
    let current = unsafe { c_text(libc::getenv(c"TZ".as_ptr())) };
    if SEEN.borrow().as_ref().map(Option::as_deref) != Some(current) {
        SEEN.replace(Some(current.map(CStr::to_owned)));
        tzset();
    }
}

/// # Safety
/// `start` is null, or a C string that outlives the result.
unsafe fn c_text<'a>(start: *const libc::c_char) -> Option<&'a CStr> {
    // SAFETY: the caller's promise.
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) })
}

impl Period {
    pub fn at(seconds: Int) -> Self {
        follow_environment();
        // Far from the present, a zone's rules repeat with the calendar.
        let seconds = seconds.fixnum().filter(|it| it.abs() < 1 << 40).unwrap_or_else(|| {
            let within_cycle = seconds.mod_floor(CYCLE_SECONDS.into()).fixnum().unwrap_or_default();
            within_cycle + CYCLE_SECONDS * if seconds.is_negative() { -4 } else { 4 }
        });
        // SAFETY: all zeros is a valid `tm`, and both pointers are to locals.
        let fields = unsafe {
            let mut fields: libc::tm = std::mem::zeroed();
            libc::localtime_r(&seconds, &mut fields);
            fields
        };
        Self { offset: fields.tm_gmtoff as i32, is_dst: fields.tm_isdst > 0, name: fields.tm_zone }
    }

    pub fn name(&self) -> RString {
        // SAFETY: the C library keeps the names of zones for the life of the process.
        let name = unsafe { c_text(self.name) }.unwrap_or_default().to_bytes();
        RString::new(name, if name.is_ascii() { Encoding::US_ASCII } else { crate::encoding::locale() })
    }
}

/// When the clock shows `wall`. If it does so twice, `prefers_later` decides; if never, the earlier offset applies.
pub fn instant_showing(wall: Int, prefers_later: bool) -> Int {
    let offset_at = |seconds| Int::small(Period::at(seconds).offset);
    let [before, after] = [-DAY, DAY].map(|distance| offset_at(wall + Int::small(distance)));
    let candidates = if prefers_later { [after, before] } else { [before, after] };
    wall - candidates.into_iter().find(|offset| offset_at(wall - *offset) == *offset).unwrap_or(before)
}
