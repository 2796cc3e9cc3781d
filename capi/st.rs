//! `st_table`: an insertion-ordered hash table of machine words, with the caller's own hash and comparison.
//!
//! Unless it is [a Hash's](crate::hash_table), it needs no lock and no VM. A callback may leave by raising, so nothing
//! here holds a resource across one. An iteration's callback may change the table, so no reference into it is held either.

use std::ffi::c_int;
use std::hash::{BuildHasher, Hasher};

use balas_vm::RHash;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::boundary::from_c;
use crate::hash_table::{object, word};
use crate::hashing::SEED;
use crate::pointers::{Out, Text};

pub type StData = usize;
type Visit = extern "C" fn(StData, StData, StData) -> c_int;
type VisitChecked = extern "C" fn(StData, StData, StData, c_int) -> c_int;
type Update = extern "C" fn(&mut StData, &mut StData, StData, c_int) -> c_int;

pub(crate) const CONTINUE: c_int = 0;
pub(crate) const STOP: c_int = 1;
pub(crate) const DELETE: c_int = 2;
const CHECK: c_int = 3;
const REPLACE: c_int = 4;

#[repr(C)]
pub struct StHashType {
    pub(crate) compare: extern "C" fn(StData, StData) -> c_int,
    pub(crate) hash: extern "C" fn(StData) -> StData,
}

pub(crate) static NUMBERS: StHashType = StHashType { compare: rb_st_numcmp, hash: rb_st_numhash };
static STRINGS: StHashType = StHashType { compare: compare_strings::<false>, hash: hash_string::<false> };
static CASELESS_STRINGS: StHashType = StHashType { compare: compare_strings::<true>, hash: hash_string::<true> };

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    /// Grows with each insertion, so an iteration finds its place again after the entries are compacted.
    serial: u64,
    hash: u64,
    key: StData,
    pub(crate) value: StData,
    is_live: bool,
}

impl Entry {
    fn shown((key, value): (balas_vm::Value, balas_vm::Value)) -> Self {
        Self { serial: 0, hash: 0, key: word(key), value: word(value), is_live: true }
    }
}

/// C reads `hash_type` and `len` at these offsets.
#[repr(C)]
#[derive(Clone)]
pub struct Table {
    next_serial: u64,
    hash_type: &'static StHashType,
    len: usize,
    /// No entry before this one is live.
    first: usize,
    entries: Vec<Entry>,
    index: HashTable<usize>,
    /// The Hash that has the entries instead.
    shown: Option<RHash>,
}

impl Table {
    pub(crate) fn new(hash_type: &'static StHashType, capacity: usize) -> Box<Table> {
        let capacity = capacity.min(1 << 20);
        let (entries, index) = (Vec::with_capacity(capacity), HashTable::with_capacity(capacity));
        Box::new(Table { next_serial: 0, hash_type, len: 0, first: 0, entries, index, shown: None })
    }

    pub(crate) fn show(&mut self, hash: RHash, hash_type: &'static StHashType) {
        (self.shown, self.len, self.hash_type) = (Some(hash), hash.len(), hash_type);
    }

    /// If this is a Hash's table, does `change` to that.
    fn change_shown<T>(&mut self, change: impl FnOnce(&mut balas_vm::Vm, RHash) -> balas_vm::Result<T>) -> Option<T> {
        let hash = self.shown?;
        let result = from_c(|vm| change(vm, hash));
        self.len = hash.len();
        Some(result)
    }

    /// Mixed again, because the index takes bits from both ends and a caller's hash may be the identity.
    fn hash(&self, key: StData) -> u64 {
        FixedState::default().hash_one((self.hash_type.hash)(key))
    }

    fn find(&self, hash: u64, key: StData) -> Option<usize> {
        let is_match =
            |entry: &Entry| entry.hash == hash && (entry.key == key || (self.hash_type.compare)(key, entry.key) == 0);
        self.index.find(hash, |&at| is_match(&self.entries[at])).copied()
    }

    fn get(&self, key: StData) -> Option<Entry> {
        if let Some(hash) = self.shown {
            return from_c(|vm| hash.get_pair(vm, object(key))).map(Entry::shown);
        }
        self.find(self.hash(key), key).map(|at| self.entries[at])
    }

    fn push(&mut self, hash: u64, key: StData, value: StData) {
        if self.change_shown(|vm, hash| hash.insert(vm, object(key), object(value))).is_some() {
            return;
        }
        if self.entries.len() >= 2 * self.len + 8 {
            self.entries.retain(|entry| entry.is_live);
            self.first = 0;
            self.index.clear();
            (0..self.entries.len()).for_each(|at| self.index_entry(at));
        }
        self.entries.push(Entry { serial: self.next_serial, hash, key, value, is_live: true });
        self.index_entry(self.entries.len() - 1);
        self.next_serial += 1;
        self.len += 1;
    }

    fn index_entry(&mut self, at: usize) {
        self.index.insert_unique(self.entries[at].hash, at, |&at| self.entries[at].hash);
    }

    fn remove(&mut self, at: usize) -> Entry {
        let entry = self.entries[at];
        if let Ok(found) = self.index.find_entry(entry.hash, |&other| other == at) {
            found.remove();
        }
        self.entries[at].is_live = false;
        self.len -= 1;
        while self.entries.get(self.first).is_some_and(|entry| !entry.is_live) {
            self.first += 1;
        }
        entry
    }

    pub(crate) fn delete(&mut self, key: StData) -> Option<Entry> {
        if self.shown.is_none() {
            return self.find(self.hash(key), key).map(|at| self.remove(at));
        }
        self.get(key).inspect(|_| _ = self.change_shown(|vm, hash| hash.remove(vm, object(key))))
    }

    /// The first live entry from `serial` on. `guess` is where it is unless the entries were compacted.
    fn seek(&self, serial: u64, guess: usize) -> Option<usize> {
        let is_before = |entry: &Entry| entry.serial < serial;
        let is_right = self.entries.get(guess).is_some_and(|entry| entry.serial == serial);
        let start = if is_right { guess } else { self.entries.partition_point(is_before) };
        (start.max(self.first)..self.entries.len()).find(|&at| self.entries[at].is_live)
    }

    pub(crate) fn pairs(&self) -> impl Iterator<Item = (StData, StData)> {
        let shown = self.shown.into_iter().flat_map(RHash::iter).map(Entry::shown);
        self.entries.iter().copied().filter(|entry| entry.is_live).chain(shown).map(|entry| (entry.key, entry.value))
    }
}

/// A table that a callback can also reach.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct SharedTable(*mut Table);

impl SharedTable {
    /// `access` must not call back into C, other than to hash and compare.
    fn with<T>(self, access: impl FnOnce(&mut Table) -> T) -> T {
        // SAFETY: C passed a live table, and nothing else uses it during `access`.
        access(unsafe { &mut *self.0 })
    }

    fn position(self, entry: Entry, guess: usize) -> Option<usize> {
        self.with(|table| table.seek(entry.serial, guess).filter(|&at| table.entries[at].serial == entry.serial))
    }

    /// Visits the entries, and obeys each answer. Returns 1 if the visitor asked to check an entry, and a compaction
    /// has swept that away.
    fn each(self, mut visit: impl FnMut(&mut Entry) -> c_int) -> c_int {
        if let Some(hash) = self.with(|table| table.shown) {
            crate::hash::each_pair(hash, |vm, key, value| {
                let mut entry = Entry::shown((key, value));
                // The visitor may raise, and the Hash must then learn that the iteration is over.
                let answer = crate::hash_table::guarded(vm, &mut || visit(&mut entry))?;
                if answer == REPLACE {
                    hash.insert(vm, key, object(entry.value))?;
                }
                Ok(answer)
            });
            self.with(|table| table.len = hash.len());
            return 0;
        }
        let (mut serial, mut guess) = (0, 0);
        while let Some((at, mut entry)) = self.with(|table| table.seek(serial, guess).map(|at| (at, table.entries[at])))
        {
            match (visit(&mut entry), self.position(entry, at)) {
                (STOP, _) => break,
                (CHECK, None)
                    if self.with(|table| table.entries.get(at).is_none_or(|now| now.serial != entry.serial)) =>
                {
                    return 1;
                }
                (DELETE, Some(at)) => drop(self.with(|table| table.remove(at))),
                (REPLACE, Some(at)) => self.with(|table| table.entries[at] = entry),
                _ => {}
            }
            (serial, guess) = (entry.serial + 1, at + 1);
        }
        0
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_init_table_with_size(hash_type: &'static StHashType, size: StData) -> Box<Table> {
    Table::new(hash_type, size)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_init_table(hash_type: &'static StHashType) -> Box<Table> {
    Table::new(hash_type, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_init_numtable_with_size(size: StData) -> Box<Table> {
    Table::new(&NUMBERS, size)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_init_numtable() -> Box<Table> {
    Table::new(&NUMBERS, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_init_strtable_with_size(size: StData) -> Box<Table> {
    Table::new(&STRINGS, size)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_init_strtable() -> Box<Table> {
    Table::new(&STRINGS, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_init_strcasetable_with_size(size: StData) -> Box<Table> {
    Table::new(&CASELESS_STRINGS, size)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_init_strcasetable() -> Box<Table> {
    Table::new(&CASELESS_STRINGS, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_copy(table: &mut Table) -> Box<Table> {
    if table.shown.is_none() {
        return Box::new(table.clone());
    }
    let mut copy = Table::new(table.hash_type, table.len);
    table.pairs().for_each(|(key, value)| rb_st_add_direct(&mut copy, key, value));
    copy
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_free_table(table: Box<Table>) {
    drop(table);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_clear(table: &mut Table) {
    table.shown.into_iter().for_each(RHash::clear);
    table.entries.clear();
    table.index.clear();
    (table.len, table.first) = (0, 0);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_table_size(table: &Table) -> usize {
    table.shown.map_or(table.len, RHash::len)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_memsize(table: &Table) -> usize {
    size_of::<Table>() + table.entries.capacity() * size_of::<Entry>() + table.index.allocation_size()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_lookup(table: &Table, key: StData, value: Out<StData>) -> c_int {
    table.get(key).map(|entry| value.set(entry.value)).is_some().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_get_key(table: &Table, key: StData, stored: Out<StData>) -> c_int {
    table.get(key).map(|entry| stored.set(entry.key)).is_some().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_insert(table: &mut Table, key: StData, value: StData) -> c_int {
    rb_st_insert2(table, key, value, None)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_insert2(
    table: &mut Table,
    key: StData,
    value: StData,
    copy_key: Option<extern "C" fn(StData) -> StData>,
) -> c_int {
    if table.shown.is_some() {
        let is_known = table.get(key).is_some();
        table.push(0, copy_key.filter(|_| !is_known).map_or(key, |copy| copy(key)), value);
        return is_known.into();
    }
    let hash = table.hash(key);
    let found = table.find(hash, key);
    match found {
        Some(at) => table.entries[at].value = value,
        None => table.push(hash, copy_key.map_or(key, |copy| copy(key)), value),
    }
    found.is_some().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_add_direct(table: &mut Table, key: StData, value: StData) {
    table.push(table.hash(key), key, value);
}

fn hand_over(entry: Option<Entry>, key: Out<StData>, value: Out<StData>) -> c_int {
    value.set(entry.map_or(0, |entry| entry.value));
    entry.map(|entry| key.set(entry.key)).is_some().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_delete(table: &mut Table, key: Out<StData>, value: Out<StData>) -> c_int {
    hand_over(key.get().and_then(|key| table.delete(key)), key, value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_delete_safe(table: &mut Table, key: Out<StData>, value: Out<StData>, _never: StData) -> c_int {
    rb_st_delete(table, key, value)
}

/// Every deletion is already safe during an iteration, so nothing is left to clean up.
#[unsafe(no_mangle)]
pub extern "C" fn rb_st_cleanup_safe(_table: &mut Table, _never: StData) {}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_shift(table: &mut Table, key: Out<StData>, value: Out<StData>) -> c_int {
    let entry = match table.shown {
        Some(hash) => hash.iter().next().and_then(|(key, _)| table.delete(word(key))),
        None => (table.len > 0).then(|| table.remove(table.first)),
    };
    hand_over(entry, key, value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_update(table: SharedTable, mut key: StData, update: Update, argument: StData) -> c_int {
    let (hash, found) = table.with(|table| (table.hash(key), table.get(key)));
    let mut value = 0;
    if let Some(entry) = found {
        (key, value) = (entry.key, entry.value);
    }
    let answer = update(&mut key, &mut value, argument, found.is_some().into());
    match (answer, found.and_then(|entry| table.position(entry, 0))) {
        (CONTINUE, Some(at)) => table.with(|table| table.entries[at] = Entry { key, value, ..table.entries[at] }),
        (CONTINUE, None) => table.with(|table| table.push(hash, key, value)),
        (DELETE, Some(at)) => drop(table.with(|table| table.remove(at))),
        (DELETE, None) => drop(table.with(|table| table.shown.and_then(|_| table.delete(key)))),
        _ => {}
    }
    found.is_some().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_foreach(table: SharedTable, visit: Visit, argument: StData) -> c_int {
    table.each(|entry| match visit(entry.key, entry.value, argument) {
        CHECK => STOP,
        answer => answer,
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_foreach_safe(table: SharedTable, visit: Visit, argument: StData) {
    table.each(|entry| visit(entry.key, entry.value, argument));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_foreach_check(
    table: SharedTable,
    visit: VisitChecked,
    argument: StData,
    _never: StData,
) -> c_int {
    let has_vanished = table.each(|entry| visit(entry.key, entry.value, argument, 0));
    if has_vanished != 0 {
        visit(0, 0, argument, 1);
    }
    has_vanished
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_foreach_with_replace(
    table: SharedTable,
    visit: VisitChecked,
    replace: Update,
    argument: StData,
) -> c_int {
    table.each(|entry| {
        let answer = visit(entry.key, entry.value, argument, 0);
        if answer == REPLACE {
            replace(&mut entry.key, &mut entry.value, argument, 1);
        }
        answer
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_keys(table: &Table, keys: Out<StData>, size: StData) -> StData {
    keys.fill(table.pairs().map(|(key, _)| key).take(size))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_keys_check(table: &Table, keys: Out<StData>, size: StData, _never: StData) -> StData {
    rb_st_keys(table, keys, size)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_values(table: &Table, values: Out<StData>, size: StData) -> StData {
    values.fill(table.pairs().map(|(_, value)| value).take(size))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_values_check(table: &Table, values: Out<StData>, size: StData, _never: StData) -> StData {
    rb_st_values(table, values, size)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_numcmp(left: StData, right: StData) -> c_int {
    (left != right).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_st_numhash(key: StData) -> StData {
    key
}

fn key_text(key: StData) -> Text {
    // SAFETY: the keys of a string table are C strings.
    unsafe { Text::from_address(key) }
}

extern "C" fn compare_strings<const CASELESS: bool>(left: StData, right: StData) -> c_int {
    let (left, right) = (key_text(left).bytes(), key_text(right).bytes());
    (!if CASELESS { left.eq_ignore_ascii_case(right) } else { left == right }).into()
}

extern "C" fn hash_string<const CASELESS: bool>(key: StData) -> StData {
    let (text, mut hasher) = (key_text(key).bytes(), SEED.build_hasher());
    if CASELESS {
        text.iter().for_each(|byte| hasher.write_u8(byte.to_ascii_lowercase()));
    } else {
        hasher.write(text);
    }
    hasher.finish() as StData
}
