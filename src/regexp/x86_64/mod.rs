//! Machine code for hot patterns: the same program, the same registers, and a backtrack stack of its own.
//!
//! Invariant: the code reads the subject only below its length, and pushes only below `Context::stack_limit` plus one
//! entry for each op. It checks the limit on backward jumps; between two of those no op runs twice.
//!
//! Checked by `Regex::search_in_every_way`, which the tests use to compare it with the interpreter.

mod emit;

use std::mem::MaybeUninit;
use std::sync::{LazyLock, Mutex};

use balas_machine::code_memory::CodeMemory;

use crate::matcher::{Halt, Matcher, UNSET};
use crate::program::{Layout, Op, Pc, Program};

/// Code is never freed, so once this much is used, further patterns stay in the interpreter.
const CODE_SPACE: usize = 64 << 20;
const PAGE_SIZE: usize = 4096;
const MAX_OPS: usize = 20_000;

static MEMORY: LazyLock<Mutex<Option<CodeMemory>>> = LazyLock::new(|| Mutex::new(CodeMemory::reserve(CODE_SPACE)));

/// An entry of the backtrack stack: the address that handles it, and two words for that code.
pub(crate) type StackEntry = MaybeUninit<[usize; 3]>;

/// What the code returns instead of a match's end, besides `UNSET` for a mismatch.
const STACK_FULL: usize = UNSET - 1;
const HALTED: usize = UNSET - 2;

#[repr(C)]
struct Context<'m, 'a, 'p> {
    text: *const u8,
    len: usize,
    search_start: usize,
    registers: *mut usize,
    stack: *mut StackEntry,
    stack_limit: *mut StackEntry,
    fuel: isize,
    /// Where `slow_op` leaves the shortest end of a run.
    floor: usize,
    matcher: &'m mut Matcher<'a, 'p>,
    halt: Option<Halt>,
}

type Entry = unsafe extern "sysv64" fn(*mut Context, usize) -> usize;

#[derive(Clone, Copy)]
pub(crate) struct Code {
    entry: Entry,
}

impl Code {
    /// Returns `None` for the programs that only the interpreter runs. The code points into `program`'s tables.
    pub fn compile(program: &Program) -> Option<Self> {
        let needs_interpreter = |op: &Op| {
            matches!(op, Op::Call(_) | Op::Absent { .. } | Op::Record(_) | Op::ExitIfEmpty { captures: true, .. })
        };
        let is_suitable = program.layout != Layout::Multibyte && program.ops.len() <= MAX_OPS;
        if !is_suitable || program.ops.iter().any(needs_interpreter) || !is_x86_feature_detected!("ssse3") {
            return None;
        }
        let mut bytes = emit::assemble(program)?;
        // With pages of its own, writing this code does not disturb a thread that is running another pattern's.
        bytes.resize(bytes.len().next_multiple_of(PAGE_SIZE), 0xcc);
        let address = MEMORY.lock().ok()?.as_mut()?.append(&bytes)?;
        // SAFETY: `assemble` puts a function of this type at the start, and the memory is never unmapped.
        let entry = unsafe { std::mem::transmute::<usize, Entry>(address) };
        Some(Self { entry })
    }

    /// Does what `Matcher::attempt` does.
    ///
    /// # Safety
    /// This code was compiled from `matcher.program`, and `at` is at most the subject's length.
    #[inline]
    pub unsafe fn attempt(self, matcher: &mut Matcher, at: usize) -> Result<bool, Halt> {
        let slack = matcher.program.ops.len() + 2;
        loop {
            let (scratch, text) = (&mut *matcher.scratch, matcher.text);
            if scratch.native_stack.capacity() <= slack {
                scratch.native_stack.try_reserve(slack * 2)?;
            }
            scratch.registers[0] = at;
            let stack = scratch.native_stack.as_mut_ptr();
            let mut context = Context {
                text: text.bytes.as_ptr(),
                len: text.bytes.len(),
                search_start: text.search_start,
                registers: scratch.registers.as_mut_ptr(),
                stack,
                stack_limit: stack.wrapping_add(scratch.native_stack.capacity() - slack),
                fuel: matcher.meter.fuel,
                floor: 0,
                matcher,
                halt: None,
            };
            // SAFETY: by the caller's promise the program's tables are alive, and `Matcher::reset` has made room for
            // its registers. The module's invariant keeps the code inside the subject and the stack.
            let outcome = unsafe { (self.entry)(&mut context, at) };
            let Context { fuel, halt, .. } = context;
            matcher.meter.fuel = fuel;
            match outcome {
                UNSET | HALTED => return halt.map_or(Ok(false), Err),
                STACK_FULL => {
                    let stack = &mut matcher.scratch.native_stack;
                    stack.try_reserve_exact(stack.capacity() * 4)?;
                    matcher.reset();
                }
                end => {
                    matcher.accept(end);
                    return Ok(true);
                }
            }
        }
    }
}

/// Runs the op at `pc` for the cases that the code does not handle. Returns the new position or `UNSET`.
extern "sysv64" fn slow_op(context: &mut Context, at: usize, pc: Pc) -> usize {
    let (program, text) = (context.matcher.program, context.matcher.text);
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
        Op::Backref { groups, ignore_case, level } => context.matcher.backref(groups, ignore_case, level, at),
        op => unreachable!("{op:?} has no slow path"),
    };
    context.fuel -= next.map_or(0, |next| next.abs_diff(at)) as isize;
    next.unwrap_or(UNSET)
}

/// Returns `UNSET` if the match must halt.
extern "sysv64" fn refuel(context: &mut Context) -> usize {
    let meter = &mut context.matcher.meter;
    meter.fuel = context.fuel;
    context.halt = meter.refuel().err();
    context.fuel = meter.fuel;
    if context.halt.is_some() { UNSET } else { 0 }
}
