//! Copying and comparing short runs of bytes without a call.

use std::cmp::Ordering;
use std::ptr;

/// Most strings are short enough that calling `memmove` would cost more than the copy.
///
/// # Safety
/// `target` has room for the bytes.
#[inline(always)]
pub(crate) unsafe fn copy_bytes(bytes: &[u8], target: *mut u8) {
    #[inline(always)]
    unsafe fn both_ends<T>(bytes: &[u8], target: *mut u8) {
        let last = bytes.len() - size_of::<T>();
        // SAFETY: there is at least one `T` of bytes, and room for all.
        unsafe {
            let (head, tail) =
                (bytes.as_ptr().cast::<T>().read_unaligned(), bytes.as_ptr().add(last).cast::<T>().read_unaligned());
            target.cast::<T>().write_unaligned(head);
            target.add(last).cast::<T>().write_unaligned(tail);
        }
    }
    // SAFETY: the caller's promise.
    unsafe {
        match bytes.len() {
            0 => {}
            1 => both_ends::<u8>(bytes, target),
            2..4 => both_ends::<u16>(bytes, target),
            4..8 => both_ends::<u32>(bytes, target),
            8..16 => both_ends::<u64>(bytes, target),
            16..=32 => both_ends::<u128>(bytes, target),
            len => ptr::copy(bytes.as_ptr(), target, len),
        }
    }
}

/// `a == b`, without a call of `memcmp` for short strings.
#[inline(always)]
pub fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn both_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            0..2 => a.first() == b.first(),
            2..4 => both_ends::<2>(a, b),
            4..8 => both_ends::<4>(a, b),
            8..16 => both_ends::<8>(a, b),
            16..=32 => both_ends::<16>(a, b),
            _ => a == b,
        }
}

/// `a.cmp(b)`, without a call of `memcmp` when the first bytes settle it.
#[inline(always)]
pub fn order_of_bytes(a: &[u8], b: &[u8]) -> Ordering {
    match a.iter().zip(b).take(4).find(|(x, y)| x != y) {
        Some((x, y)) => x.cmp(y),
        None if a.len().min(b.len()) <= 4 => a.len().cmp(&b.len()),
        None => a.cmp(b),
    }
}
