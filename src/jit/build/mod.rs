//! Builds SSA from bytecode and its profile, inlining methods and blocks on the way.
//!
//! A scope is *virtual*, with its locals in SSA values, unless a block of it leaves the unit: then it has an
//! environment, and its locals are loads and stores. The builder starts by hoping that every scope is virtual. When a
//! block escapes, it notes the scope and is run again.

mod arrays;
mod binding;
mod body;
mod calls;
mod dispatch;
mod flow;
mod fresh;
mod hashes;
mod intrinsics;
mod leaving;
mod numbers;
mod objects;
mod scopes;
mod strings;

pub use flow::{SLOW_PATH, UNREACHED, WRONG_CLASS, WRONG_SHAPE};

use balas_bytecode::Pc;
use balas_vm::code::RCode;
use balas_vm::compiled::ExitKind;
use balas_vm::heap::Map;
use balas_vm::prelude::*;

use self::flow::{Fallback, Frame};
use self::scopes::Scope;
use crate::ir::{Access, BlockId, Callee, Graph, Leaf, OnFailure, Op, Operands, Ref, Regions, Test, Ty};
use crate::units::Assumption;

/// What to compile.
#[derive(Clone, Copy)]
pub struct Request {
    pub code: RCode,
    /// The context of the call that made the body hot. Later calls may have others.
    pub context: Context,
    /// The head of the loop at which to take over from the interpreter, instead of the start of the body.
    pub loop_head: Option<Pc>,
    /// The frame to take over has an environment already.
    pub has_env: bool,
    /// Compile code that has never run, instead of leaving it to the interpreter.
    pub is_eager: bool,
}

pub struct Built {
    pub graph: Graph,
    pub assumptions: Vec<Assumption>,
    /// The outermost scope keeps its locals in an environment.
    pub uses_env: bool,
}

/// A value, or `None` if control does not get past the code that would compute it.
type Step<T = Ref> = Option<T>;

/// Names a scope in the same way in each attempt: the instructions that led to it, hashed.
type ScopeKey = u64;

struct Builder<'a> {
    request: Request,
    graph: Graph,
    block: Option<BlockId>,
    is_placed: Vec<bool>,
    frame: Frame,
    /// The scopes being inlined, outermost first.
    scopes: Vec<Scope>,
    /// The key of every scope so far, by its id.
    keys: Vec<ScopeKey>,
    /// Scopes that need an environment; `None` stands for all.
    with_env: Option<&'a [ScopeKey]>,
    escaped: Vec<ScopeKey>,
    /// The id of the scope and the index of the child, for each literal block.
    known_blocks: Map<Ref, (u32, u32)>,
    fallback: Fallback,
    clause: Option<leaving::Clause>,
    fresh: fresh::Fresh,
    assumptions: Vec<Assumption>,
    replaced_frame: Option<Ref>,
}

const MAX_ATTEMPTS: usize = 5;

pub fn build(request: Request) -> Built {
    let mut with_env = Vec::new();
    for attempt in 0.. {
        let mut builder = Builder {
            request,
            graph: Graph::default(),
            block: None,
            is_placed: Vec::new(),
            frame: Frame::default(),
            scopes: Vec::new(),
            keys: Vec::new(),
            with_env: (attempt < MAX_ATTEMPTS).then_some(&with_env),
            escaped: Vec::new(),
            known_blocks: Map::default(),
            fallback: Fallback::default(),
            clause: None,
            fresh: Default::default(),
            assumptions: Vec::new(),
            replaced_frame: None,
        };
        let uses_env = builder.build_unit();
        let Builder { graph, assumptions, escaped, .. } = builder;
        if escaped.is_empty() {
            return Built { graph, assumptions, uses_env };
        }
        with_env.extend(escaped);
    }
    unreachable!("no block escapes once every scope has an environment")
}

impl Builder<'_> {
    fn constant(&mut self, value: impl Into<Value>) -> Ref {
        self.graph.constant(value)
    }

    fn word(&mut self, bits: usize) -> Ref {
        self.graph.word(bits)
    }

    fn ty(&self, node: Ref) -> Ty {
        self.graph[node].ty
    }

    fn emit_with_exit(&mut self, op: Op, args: &[Ref], ty: Ty, kind: Option<ExitKind>) -> Ref {
        let args: Operands = args.iter().map(|arg| self.latest(*arg)).collect();
        args.iter().for_each(|arg| self.note_use(*arg));
        let exit = kind.map(|kind| self.exit(kind));
        let block = self.block.expect("only reachable code is built");
        self.graph.append(block, op, &args, ty, exit)
    }

    fn emit(&mut self, op: Op, args: &[Ref], ty: Ty) -> Ref {
        self.emit_with_exit(op, args, ty, None)
    }

    /// Emits an operation without effects, unless it can be folded.
    fn pure(&mut self, op: Op, args: &[Ref], ty: Ty) -> Ref {
        crate::passes::fold::simplify(&mut self.graph, op, args).unwrap_or_else(|| self.emit(op, args, ty))
    }

    /// Emits an operation that may fail, after which the interpreter redoes the instruction.
    fn emit_checked(&mut self, op: Op, args: &[Ref], ty: Ty, reason: &'static str) -> Ref {
        self.emit_with_exit(op, args, ty, Some(ExitKind::Failed(reason)))
    }

    fn load(&mut self, base: Ref, access: Access, ty: Ty) -> Ref {
        let base = self.latest(base);
        let index = access.offset as usize / 8;
        // A pointer into the object itself is not known until the object exists.
        let is_plain_word = access.width == 8
            && !matches!(self.graph[base].op, Op::Allocate { self_pointer: Some(at), .. } if usize::from(at) == index);
        if let Some(word) = self.fresh_words(base).and_then(|words| words.get(index)).filter(|_| is_plain_word) {
            return *word;
        }
        if access.region == Regions::NONE && access.width == 8 {
            // Behind an alias is a check that was not decided, so the object may be of another kind, on a dead path.
            let object = &self.graph[base];
            match object.op {
                Op::Allocate { .. } => return object.args[index],
                Op::Constant(address) if address != 0 => {
                    // SAFETY: the constant is an object that has this field, which never changes.
                    let bits = unsafe { *((address + access.offset as u64) as *const u64) };
                    if ty == Ty::WORD {
                        return self.word(bits as usize);
                    }
                    // SAFETY: any other field holds a value.
                    return self.constant(unsafe { Value::from_bits(bits) });
                }
                _ => {}
            }
        }
        self.emit(Op::Load(access), &[base], ty)
    }

    /// Stores a value in an object, with the write barrier.
    fn store(&mut self, owner: Ref, address: &[Ref], access: Access, value: Ref) {
        if address == [owner] && self.store_in_fresh(owner, access, value).is_some() {
            return;
        }
        self.emit(Op::Store(access), &[address, &[value]].concat(), Ty::NOTHING);
        self.emit(Op::Barrier, &[owner, value], Ty::NOTHING);
    }

    /// Calls a helper that only reads memory; with `reads` of `None`, one that makes a new object.
    fn leaf(&mut self, function: *const (), reads: Option<Regions>, args: &[Ref], ty: Ty) -> Ref {
        self.emit(Op::Leaf(Leaf { function: function as usize, reads, writes: Regions::NONE }), args, ty)
    }

    /// Calls a helper that changes memory.
    fn writing_leaf(&mut self, function: *const (), writes: Regions, args: &[Ref], ty: Ty) -> Ref {
        self.emit(Op::Leaf(Leaf { function: function as usize, reads: None, writes }), args, ty)
    }

    /// Calls a helper that returns undefined, having done nothing, when the call needs the slow path.
    fn try_leaf(&mut self, function: *const (), reads: Option<Regions>, writes: Regions, args: &[Ref]) -> Step {
        let result = self.emit(Op::Leaf(Leaf { function: function as usize, reads, writes }), args, Ty::ANY);
        self.require_answer(Test::Is(Ty::UNDEF), &[result], false, SLOW_PATH)
    }

    /// Makes a real call, whose result is that of the instruction.
    fn emit_call(&mut self, callee: Callee, args: &[Ref]) -> Ref {
        self.frame.shapes.clear();
        let landings = self.landings();
        let on_failure = if landings.is_empty() { OnFailure::Exit } else { OnFailure::Continue };
        let result = self.emit_with_exit(Op::Call(callee, on_failure), args, Ty::ANY, Some(ExitKind::AfterCall));
        self.catch_jumps(result, &landings)
    }

    /// Calls a helper with `fixed` as its arguments, followed by the address of `row`.
    fn call_runtime(&mut self, function: *const (), fixed: &[Ref], row: &[Ref]) -> Ref {
        let callee = Callee::Runtime { function: function as usize, in_registers: fixed.len() as u8 };
        self.emit_call(callee, &[fixed, row].concat())
    }

    fn assume(&mut self, assumption: Assumption) {
        if !self.assumptions.contains(&assumption) {
            self.assumptions.push(assumption);
        }
    }

    /// Looks a method up, and makes the unit depend on the answer.
    fn lookup(&mut self, class: RClass, name: Id) -> Option<Context> {
        let found = class.lookup(name);
        self.assume(Assumption::Method { class, name, found });
        found
    }

    fn has_builtin(&mut self, class: RClass, name: Id) -> bool {
        self.lookup(class, name).is_some_and(|found| found.method().is_stock())
    }
}
