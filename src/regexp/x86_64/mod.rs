//! Machine code for hot patterns: the same program, the same registers, and a backtrack stack of its own.
//!
//! Invariant: the code reads the subject only below its length, and pushes only below `Context::stack_limit` plus one
//! entry for each op. It checks the limit on backward jumps; between two of those no op runs twice.
//!
//! Checked by `Regex::search_in_every_way`, which the tests use to compare it with the interpreter.

mod emit;

use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;
use std::sync::{LazyLock, Mutex};

use balas_machine::code_memory::CodeMemory;

use crate::Search;
use crate::matcher::{Halt, Matcher, Meter, Scratch, TANK, UNSET};
use crate::prefilter::Prefilter;
use crate::program::{Layout, Op, Pc, Program};
use crate::text::Text;

/// While this much code is alive, further patterns stay in the interpreter.
const CODE_SPACE: usize = 64 << 20;
const PAGE_SIZE: usize = 4096;
const MAX_OPS: usize = 20_000;

static MEMORY: LazyLock<Mutex<Option<CodeMemory>>> = LazyLock::new(|| Mutex::new(CodeMemory::reserve(CODE_SPACE)));

/// An entry of the backtrack stack: the address that handles it, and two words for that code.
pub(crate) type StackEntry = MaybeUninit<[usize; 3]>;

/// What the code returns in place of where a match starts, besides `UNSET` for no match.
const STACK_FULL: usize = UNSET - 1;
const GAVE_UP: usize = UNSET - 2;

#[repr(C)]
struct Context<'a, 'p> {
    bytes: *const u8,
    len: usize,
    /// The position of the current attempt, and the last one to try.
    start: usize,
    last: usize,
    attempts_left: usize,
    registers: *mut usize,
    stack: *mut StackEntry,
    stack_limit: *mut StackEntry,
    fuel: isize,
    /// Where `slow_op` leaves the shortest end of a run.
    floor: usize,
    program: &'a Program,
    search_start: usize,
    /// Without one, the code gives up when its fuel runs out.
    meter: Option<&'a mut Meter<'p>>,
    halt: Option<Halt>,
}

impl<'a> Context<'a, '_> {
    #[inline(always)]
    fn new(program: &'a Program, search: &Search, scratch: &mut Scratch) -> Self {
        let stack = scratch.native_stack.as_mut_ptr();
        Self {
            bytes: search.text.as_ptr(),
            len: search.text.len(),
            start: search.first,
            last: search.last,
            attempts_left: 0,
            registers: scratch.registers.as_mut_ptr(),
            stack,
            stack_limit: stack.wrapping_add(scratch.native_stack.capacity() - slack(program)),
            fuel: TANK,
            floor: 0,
            program,
            search_start: search.search_start,
            meter: None,
            halt: None,
        }
    }
}

/// The entries that can be pushed between two checks of the stack's limit.
#[inline(always)]
fn slack(program: &Program) -> usize {
    program.ops.len() + 2
}

#[inline(always)]
fn has_room(program: &Program, scratch: &Scratch) -> bool {
    scratch.native_stack.capacity() > slack(program) && scratch.registers.len() >= program.registers
}

type Entry = unsafe extern "sysv64" fn(*mut Context, usize) -> usize;

pub(crate) struct Code {
    entry: Entry,
    room: Range<usize>,
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(memory) = MEMORY.lock().ok().as_deref_mut().and_then(Option::as_mut) {
            // SAFETY: running the code borrows it.
            unsafe { memory.remove(self.room.clone()) }
        }
    }
}

pub(crate) enum Quick {
    Done(Option<usize>),
    /// No match starts before this position.
    Unfinished(usize),
}

impl Code {
    /// Returns `None` for the programs that only the interpreter runs. The code points into `program`'s tables.
    pub fn compile(program: &Program, prefilter: &Prefilter) -> Option<Self> {
        let needs_interpreter = |op: &Op| {
            matches!(
                op,
                Op::Call(_)
                    | Op::Absent { .. }
                    | Op::Backref { level: Some(_), .. }
                    | Op::Record(_)
                    | Op::ExitIfEmpty { captures: true, .. }
            )
        };
        let is_suitable = program.layout != Layout::Multibyte && program.ops.len().max(program.registers) <= MAX_OPS;
        if !is_suitable || program.ops.iter().any(needs_interpreter) || !is_x86_feature_detected!("ssse3") {
            return None;
        }
        let mut bytes = emit::assemble(program, prefilter)?;
        // With pages of its own, writing this code does not disturb a thread that is running another pattern's.
        bytes.resize(bytes.len().next_multiple_of(PAGE_SIZE), 0xcc);
        let room = MEMORY.lock().ok()?.as_mut()?.add(bytes.len(), |_| Some(bytes))?;
        // SAFETY: `assemble` puts a function of this type at the start, which stays until this is dropped.
        let entry = unsafe { std::mem::transmute::<usize, Entry>(room.start) };
        Some(Self { entry, room })
    }

    /// Makes the first few attempts of a forward search, with nothing to set up. Most searches need no more.
    ///
    /// # Safety
    /// This code was compiled from `program`, and `search.first` is at most the subject's length.
    #[inline(always)]
    pub unsafe fn quick_search(&self, program: &Program, search: &Search, scratch: &mut Scratch) -> Quick {
        if !has_room(program, scratch) {
            return Quick::Unfinished(search.first);
        }
        let mut context = Context::new(program, search, scratch);
        // SAFETY: by the caller's promise the program's tables are alive, and there is room for its registers. The
        // module's invariant keeps the code inside the subject and the stack.
        match unsafe { (self.entry)(&mut context, search.first) } {
            UNSET => Quick::Done(None),
            STACK_FULL | GAVE_UP => Quick::Unfinished(context.start),
            start => Quick::Done(Some(start)),
        }
    }

    /// Does what `Matcher::attempt` does.
    ///
    /// # Safety
    /// This code was compiled from `matcher.program`, and `at` is at most the subject's length.
    #[inline]
    pub unsafe fn attempt(&self, matcher: &mut Matcher, at: usize) -> Result<bool, Halt> {
        let Matcher { program, text, scratch, meter, .. } = matcher;
        let search = Search { search_start: text.search_start, ..Search::anchored(text.bytes, false, at) };
        let mut wanted = slack(program) * 2;
        loop {
            if scratch.native_stack.capacity() < wanted {
                scratch.native_stack.try_reserve_exact(wanted)?;
            }
            let mut context =
                Context { fuel: meter.fuel, meter: Some(meter), ..Context::new(program, &search, scratch) };
            // SAFETY: as in `quick_search`; `Matcher::reset` has made room for the registers.
            let outcome = unsafe { (self.entry)(&mut context, at) };
            let Context { fuel, halt, .. } = context;
            meter.fuel = fuel;
            match outcome {
                UNSET | GAVE_UP => return halt.map_or(Ok(false), Err),
                STACK_FULL => wanted = scratch.native_stack.capacity() * 4,
                _ => return Ok(true),
            }
        }
    }
}

/// Runs the op at `pc` for the cases that the code does not handle. Returns the new position or `UNSET`.
extern "sysv64" fn slow_op(context: &mut Context, at: usize, pc: Pc) -> usize {
    let program = context.program;
    // SAFETY: these came from slices that outlive the code's run, and the code is not writing to them meanwhile.
    let (bytes, registers) = unsafe {
        (slice::from_raw_parts(context.bytes, context.len), slice::from_raw_parts(context.registers, program.registers))
    };
    let text = Text::new(program, bytes, context.search_start);
    let next = match program.ops[pc as usize] {
        Op::Set(set) => text.member(&program.sets[set as usize], at),
        Op::Run { set, min, max, .. } => text.run(&program.sets[set as usize], at, min, max).map(|(floor, end)| {
            context.floor = floor;
            end
        }),
        Op::Folded(list) => text.folded(at, &program.code_lists[list as usize]),
        Op::Grapheme => text.grapheme(at),
        Op::Assert(assertion) => text.holds(assertion, at).then_some(at),
        Op::Back(chars) => text.back(at, chars),
        Op::Backref { groups, ignore_case, .. } => {
            text.backref(&program.code_lists[groups as usize], registers, at, ignore_case)
        }
        op => unreachable!("{op:?} has no slow path"),
    };
    context.fuel -= next.map_or(0, |next| next.abs_diff(at)) as isize;
    next.unwrap_or(UNSET)
}

/// Returns `UNSET` if the code must give up.
extern "sysv64" fn refuel(context: &mut Context) -> usize {
    let Some(meter) = &mut context.meter else { return UNSET };
    meter.fuel = context.fuel;
    context.halt = meter.refuel().err();
    context.fuel = meter.fuel;
    if context.halt.is_some() { UNSET } else { 0 }
}
