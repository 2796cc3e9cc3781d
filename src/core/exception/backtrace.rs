//! Backtraces as programs see them: `Exception#backtrace`, `caller` and Thread::Backtrace::Location.
//!
//! An exception's `%backtrace` stays a captured [`Backtrace`] until a program asks for it. Then it becomes the Array
//! of lines, and `%locations` takes the capture, until that too is asked for.

use std::cell::Cell;

use balas_vm::backtrace::{Backtrace, Location};
use balas_vm::execution::{CURRENT, Execution};
use balas_vm::ivar;
use balas_vm::prelude::*;

#[derive(Trace)]
pub struct Place(pub Location);

data_type!(Place, "backtrace location");

static LOCATION_CLASS: Root<Option<RClass>> = Root::new(None);

/// How many lines of a backtrace a report shows; negative for all.
pub static LIMIT: Locked<Cell<i64>> = Locked::new(Cell::new(-1));

#[init]
fn define_classes(_: &mut Vm) -> Result<()> {
    let backtrace = classes::Thread.get().define_class("Backtrace", classes::Object.get());
    let location = backtrace.define_class("Location", classes::Object.get());
    LOCATION_CLASS.set(Some(location));
    crate::kernel::forbid_new(backtrace)?;
    crate::kernel::forbid_new(location)
}

fn location_object(location: &Location) -> Value {
    Data::new(LOCATION_CLASS.get().unwrap_or(classes::Object.get()), Place(*location)).value()
}

/// How a backtrace is handed to a program.
#[derive(Clone, Copy)]
pub enum Form {
    Lines,
    Locations,
}

impl Form {
    pub fn present(self, captured: Gc<Backtrace>) -> RArray {
        let present = |location: &Location| match self {
            Self::Lines => location.to_s().value(),
            Self::Locations => location_object(location),
        };
        let array = captured.0.iter().map(present).collect();
        // The locations are on the Rust heap, which does not keep their cell alive.
        std::hint::black_box(captured);
        array
    }
}

/// Takes the running native method off the backtrace of an error that it has just made.
pub fn blame_caller(error: Error) -> Error {
    error.with(id!("%backtrace"), Backtrace::capture(1, usize::MAX))
}

#[method(Exception)]
pub fn backtrace(exception: Value) -> Value {
    if let Some(captured) = exception.ivar(id!("%backtrace")).cast::<Gc<Backtrace>>() {
        ivar::store(exception, id!("%locations"), captured.value());
        ivar::store(exception, id!("%backtrace"), Form::Lines.present(captured).value());
    }
    exception.ivar(id!("%backtrace"))
}

#[method(Exception)]
fn backtrace_locations(exception: Value) -> Value {
    backtrace(exception);
    if let Some(captured) = exception.ivar(id!("%locations")).cast::<Gc<Backtrace>>() {
        ivar::store(exception, id!("%locations"), Form::Locations.present(captured).value());
    }
    exception.ivar(id!("%locations"))
}

#[method(Exception)]
pub fn set_backtrace(vm: &mut Vm, exception: Value, given: Value) -> Result<Value> {
    let (lines, locations) = match given.cast::<RArray>() {
        Some(list) if list.iter().all(Value::is::<RString>) => (given, None),
        Some(list) if list.iter().all(Value::is::<Data<Place>>) => {
            let lines: RArray = list.iter().filter_map(Value::cast).map(to_s).collect();
            (lines.value(), Some(list.dup().value()))
        }
        None if given.is::<RString>() => (RArray::from_slice(&[given]).value(), None),
        None if given.is_nil() => (given, None),
        _ => raise!(TypeError, "backtrace must be an Array of String or an Array of Thread::Backtrace::Location"),
    };
    let captured = Some(exception.ivar(id!("%backtrace"))).filter(|old| old.is::<Gc<Backtrace>>());
    exception.set_ivar(vm, id!("%backtrace"), lines)?;
    locations.or(captured).into_iter().for_each(|locations| ivar::store(exception, id!("%locations"), locations));
    Ok(lines)
}

/// Which frames `caller(start, length)` or `caller(range)` asks for.
pub enum Selection {
    Span(usize, usize),
    Range(Option<i64>, Option<i64>, bool),
}

impl Selection {
    pub fn parse(vm: &mut Vm, start: Value, length: Option<Value>) -> Result<Self> {
        let length = length.and_then(Value::non_nil);
        if let Some(range) = start.cast::<RRange>().filter(|_| length.is_none()) {
            let mut end = |end: Value| end.non_nil().map(|end| end.to::<i64>(vm)).transpose();
            return Ok(match (end(range.first())?, end(range.last())?) {
                (Some(first @ 0..), Some(last @ 0..)) => {
                    let length = (last - first).saturating_add((!range.is_exclusive()).into());
                    Self::Span(first as usize, length.max(0) as usize)
                }
                (first, last) => Self::Range(first, last, range.is_exclusive()),
            });
        }
        match (start.to::<i64>(vm)?, length.map_or(Ok(i64::MAX), |length| length.to(vm))?) {
            (start @ ..0, _) => raise!(ArgumentError, "negative level ({start})"),
            (_, length @ ..0) => raise!(ArgumentError, "negative size ({length})"),
            (start, length) => Ok(Self::Span(start as usize, length as usize)),
        }
    }

    /// The selected frames of `stack`, not counting its innermost `hidden`; `None` if it has too few.
    ///
    /// # Safety
    /// The stack is the running one, or is suspended.
    pub unsafe fn capture(&self, stack: &Execution, hidden: usize) -> Option<Gc<Backtrace>> {
        // SAFETY: the caller's promise.
        let take = |skip, limit| Backtrace::of_frames(unsafe { stack.frames() }, skip, limit);
        let (start, length) = match *self {
            Self::Span(start, length) => (start, length),
            Self::Range(first, last, is_exclusive) => {
                let depth = take(hidden, usize::MAX).0.len() as i64;
                let absolute = |index: i64| if index < 0 { index + depth } else { index };
                let start = absolute(first.unwrap_or(0));
                let end = last.map_or(depth, |last| absolute(last).saturating_add((!is_exclusive).into()));
                (usize::try_from(start).ok()?, end.saturating_sub(start).max(0) as usize)
            }
        };
        let selected = take(hidden + start, length);
        (start == 0 || !selected.0.is_empty() || !take(hidden + start - 1, 1).0.is_empty()).then_some(selected)
    }
}

fn callers(vm: &mut Vm, start: Option<Value>, length: Option<Value>) -> Result<Option<Gc<Backtrace>>> {
    let selection = Selection::parse(vm, start.unwrap_or(Value::fixnum(1)), length)?;
    // SAFETY: `CURRENT` is the running stack.
    Ok(unsafe { selection.capture(&CURRENT, 1) })
}

#[method(Kernel, module_function)]
fn caller(vm: &mut Vm, _: Value, start: Option<Value>, length: Option<Value>) -> Result<Option<RArray>> {
    Ok(callers(vm, start, length)?.map(|captured| Form::Lines.present(captured)))
}

#[method(Kernel, module_function)]
fn caller_locations(vm: &mut Vm, _: Value, start: Option<Value>, length: Option<Value>) -> Result<Option<RArray>> {
    Ok(callers(vm, start, length)?.map(|captured| Form::Locations.present(captured)))
}

#[method(Thread, singleton)]
fn each_caller_location(
    vm: &mut Vm,
    this: Value,
    start: Option<Value>,
    length: Option<Value>,
    keywords: Keywords,
    block: Block,
) -> Result<()> {
    keywords.only(vm, [])?;
    let locations = caller_locations(vm, this, start, length)?.unwrap_or_default();
    locations.iter().try_for_each(|location| crate::proc::needed(block)?.call(vm, &[location]).map(drop))
}

#[method(Thread::Backtrace, singleton)]
fn limit(_: Value) -> i64 {
    LIMIT.get()
}

#[method(Thread::Backtrace::Location)]
fn path(place: Data<Place>) -> Option<RString> {
    place.0.path()
}

#[method(Thread::Backtrace::Location)]
fn absolute_path(place: Data<Place>) -> Option<RString> {
    place.0.code?.source.real_path
}

#[method(Thread::Backtrace::Location)]
fn lineno(place: Data<Place>) -> i32 {
    place.0.line()
}

#[method(Thread::Backtrace::Location)]
fn label(place: Data<Place>) -> RString {
    place.0.label()
}

#[method(Thread::Backtrace::Location)]
fn base_label(place: Data<Place>) -> RString {
    place.0.base_label()
}

#[method(Thread::Backtrace::Location)]
fn to_s(place: Data<Place>) -> RString {
    place.0.to_s()
}

#[method(Thread::Backtrace::Location)]
fn inspect(vm: &mut Vm, place: Data<Place>) -> Result<RString> {
    vm.inspect(place.0.to_s())
}
