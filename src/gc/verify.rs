//! The heap verifier. It runs between marking and sweeping, and panics on the first fault.
//!
//! It traces every marked object again. Whatever that newly marks was stored without a barrier, and was about to be
//! freed. The client checks the rest of each object.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::heap::heap;
use crate::{Client, Collection, Kind, collect};

static PERIOD: AtomicUsize = AtomicUsize::new(0);
static COLLECTIONS: AtomicUsize = AtomicUsize::new(0);

static IS_RUNNING: AtomicBool = AtomicBool::new(false);

/// Whether it is the verifier that is tracing. Memory that is scanned conservatively must then be left out: a stale word
/// in it comes to point at a young object when the free cell is reused, and no barrier is missing.
pub fn is_verifying() -> bool {
    IS_RUNNING.load(Relaxed)
}

/// Verifies every `period`th collection; 0 turns that off. Returns the previous period.
pub fn set_verify_period(period: usize) -> usize {
    PERIOD.swap(period, Relaxed)
}

/// Verifies the heap now, in a minor collection.
pub fn verify() {
    let period = set_verify_period(1);
    collect(Collection::Minor);
    set_verify_period(period);
}

pub(crate) fn check_if_due(client: Client) {
    if COLLECTIONS.fetch_add(1, Relaxed).checked_rem(PERIOD.load(Relaxed)) != Some(0) {
        return;
    }
    // Pruning may retain more for the next collection, which is not a fault.
    crate::mark::drain();
    IS_RUNNING.store(true, Relaxed);
    for page in heap().all_pages.clone().into_iter().filter(|page| page.header().kind == Kind::Object) {
        let marked = page.header().marked;
        marked.for_each(|index| check(client, page.cell(index)));
    }
    IS_RUNNING.store(false, Relaxed);
}

fn check(client: Client, object: usize) {
    let buffers_marked = heap().buffers_marked;
    (client.trace)(object);
    let fault = match heap().gray.last() {
        Some(child) => Some(format!("got a {} without a write barrier", (client.describe)(*child))),
        None if heap().buffers_marked != buffers_marked => Some("got a buffer without a write barrier".into()),
        None => (client.fault_in)(object).map(String::from),
    };
    if let Some(fault) = fault {
        panic!("heap verification failed: a {} {fault}", (client.describe)(object));
    }
}
