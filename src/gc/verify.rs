//! The heap verifier. It runs between marking and sweeping, and panics on the first fault.
//!
//! It traces every marked object again. Whatever that newly marks was stored without a barrier, and was about to be
//! freed. The client checks the rest of each object.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::heap::heap;
use crate::{Client, Collection, Kind, collect};

static PERIOD: AtomicUsize = AtomicUsize::new(0);
static COLLECTIONS: AtomicUsize = AtomicUsize::new(0);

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
    for page in heap().all_pages.clone().into_iter().filter(|page| page.header().kind == Kind::Object) {
        let marked = page.header().marked;
        marked.for_each(|index| check(client, page.cell(index)));
    }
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
