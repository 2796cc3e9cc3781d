//! The loop that executes instructions.

use balas_bytecode::{BlockArgument, Op, Target};

use super::{operators, send, unwind, variables};
use crate::caches::operands;
use crate::class::method::{REDEFINED_OPERATORS, SET_INDEX};
use crate::env::Env;
use crate::frame::Interpreted;
use crate::{Args, Block, Error, RArray, RHash, RProc, RString, Result, Value, Vm, compiled, trace};

impl Interpreted<'_> {
    /// Runs until the body returns or an instruction fails.
    #[inline(always)]
    pub(crate) fn dispatch<const TRACED: bool>(&self, vm: &mut Vm) -> Result<Value> {
        let code = self.code;
        let start = code.bytecode.ops.as_ptr();
        let mut next = self.position.get();
        // The core library's own loops count as C would, whatever a program does to Integer.
        let watched_operators = if code.source.is_builtin { 0 } else { u32::MAX };
        let is_intact = |bit: u32| REDEFINED_OPERATORS.get() & watched_operators & bit == 0;
        // SAFETY: the compiler numbers the sites that it makes.
        let cache = |site: u32| unsafe { code.payload().call_caches.get_unchecked(site as usize) };
        loop {
            if TRACED {
                trace::report_allocation();
            }
            self.position.set(next);
            if TRACED {
                self.report_line(vm)?;
            }
            // SAFETY: jumps stay within the body, whose last instruction does not fall through.
            let op = unsafe { &*next };
            next = next.wrapping_add(1);
            macro_rules! jump_if {
                ($condition:expr, $target:expr) => {
                    if $condition {
                        next = start.wrapping_add($target as usize);
                    }
                };
            }
            macro_rules! binary {
                ($operator:expr, $dst:expr, $lhs:expr, $rhs:expr, $site:expr) => {{
                    let (lhs, rhs) = ($lhs, $rhs);
                    let applied =
                        if is_intact(1 << $operator as u32) { operators::apply($operator, lhs, rhs) } else { None };
                    let result = match applied {
                        Some((result, kind)) => {
                            cache($site).operands.update(|seen| seen | kind);
                            result
                        }
                        None => send::call_operator(vm, code, $site, lhs, rhs)?,
                    };
                    self.set($dst, result);
                    // A comparison is nearly always followed by its jump, which then needs no dispatch of its own.
                    // SAFETY: an instruction that falls through is not the last.
                    if let Op::JumpUnless { condition, target } = unsafe { *next }
                        && condition == $dst
                        && !TRACED
                    {
                        next = next.wrapping_add(1);
                        jump_if!(!result.is_truthy(), target);
                    }
                }};
            }
            match *op {
                Op::Move { dst, src } => self.set(dst, self.get(src)),
                Op::LoadNil { dst } => self.set(dst, Value::NIL),
                Op::LoadBool { dst, value } => self.set(dst, value.into()),
                Op::LoadInt { dst, value } => self.set(dst, Value::fixnum(value.into())),
                Op::LoadLiteral { dst, literal } => self.set(dst, code.literal(vm, literal)?),
                Op::GetOuter { dst, depth, slot } => {
                    let scope = self.outer(depth);
                    self.set(dst, scope.get(slot));
                    // The operands of one expression tend to come from one scope.
                    // SAFETY: an instruction that falls through is not the last.
                    while let Op::GetOuter { dst, depth: next_depth, slot } = unsafe { *next }
                        && next_depth == depth
                        && !TRACED
                    {
                        self.set(dst, scope.get(slot));
                        next = next.wrapping_add(1);
                    }
                }
                Op::SetOuter { src, depth, slot } => self.outer(depth).set(slot, self.get(src)),
                Op::GetIvar { dst, site } => self.set(dst, variables::get_ivar(code, site, self.activation.receiver)),
                Op::SetIvar { src, site } => {
                    variables::set_ivar(vm, code, site, self.activation.receiver, self.get(src))?
                }
                Op::GetConstant { dst, site } => {
                    self.set(dst, variables::get_constant(vm, code, site, self.activation.context)?);
                }
                Op::OwnBlock { dst } => self.set(dst, self.activation.block.value()),
                Op::HomeBlock { dst } => self.set(dst, self.activation.home_block().value()),
                Op::Call { dst, site } => {
                    self.set(dst, self.call(vm, site)?);
                    if !TRACED && trace::is_active() {
                        self.position.set(next);
                        return self.resume_traced(vm);
                    }
                }
                Op::Binary { operator, dst, lhs, rhs, site } => {
                    binary!(operator, dst, self.get(lhs), self.get(rhs), site)
                }
                Op::BinaryInt { operator, dst, lhs, rhs, site } => {
                    binary!(operator, dst, self.get(lhs), Value::fixnum(rhs.into()), site)
                }
                Op::SetIndex { receiver, index, value, site } => {
                    let (receiver, index, value) = (self.get(receiver), self.get(index), self.get(value));
                    if is_intact(SET_INDEX) && operators::store_element(receiver, index, value) {
                        cache(site).operands.set(cache(site).operands.get() | operands::ARRAY_FIXNUM);
                    } else {
                        send::call_site(vm, code, site, receiver, &[index, value], Block::NONE)?;
                    }
                }
                Op::Primitive { dst, first, count, site } => {
                    self.set(dst, code.primitive(site)?(Value::NIL, &Args::new(self.row(first, count))).result()?);
                }
                Op::Jump { target } => jump_if!(true, target),
                Op::JumpIf { condition, target } => jump_if!(self.get(condition).is_truthy(), target),
                Op::JumpUnless { condition, target } => jump_if!(!self.get(condition).is_truthy(), target),
                Op::JumpIfNil { value, target } => jump_if!(self.get(value).is_nil(), target),
                Op::JumpIfGiven { parameter, target } => jump_if!(!self.get(parameter).is_undef(), target),
                Op::Loop { index } => {
                    vm.poll()?;
                    if trace::is_active() {
                        if TRACED {
                            continue;
                        }
                        return self.resume_traced(vm);
                    }
                    let entry = &code.loops[index as usize];
                    if entry.is_compiled.get() || entry.tick() {
                        match compiled::run_loop(vm, self, index) {
                            compiled::LoopExit::Declined => {}
                            compiled::LoopExit::Resume => next = self.position.get(),
                            compiled::LoopExit::Finished(result) => return result,
                        }
                    }
                }
                Op::Return { src } => return Ok(self.get(src)),
                Op::ReturnFromBlock { src } | Op::Break { src }
                    if self.activation.is_lambda() && code.bytecode.handlers.is_empty() =>
                {
                    return Ok(self.get(src));
                }
                _ => self.execute_uncommon(vm, op)?,
            }
        }
    }

    /// Instructions that allocate or fail anyway, kept apart so that the frame of the main loop stays small.
    #[inline(never)]
    fn execute_uncommon(&self, vm: &mut Vm, op: &Op) -> Result<()> {
        let code = self.code;
        let (dst, value) = match *op {
            Op::LoadCode { dst, child } => (dst, code.children[child as usize].value()),
            Op::LoadMethod { dst, method } => (dst, code.methods[method as usize].value()),
            Op::NewString { dst, literal, chilled } => {
                (dst, operators::new_string(code.literal(vm, literal)?, chilled))
            }
            Op::NewArray { dst, first, count } => (dst, RArray::from_slice(self.row(first, count)).value()),
            Op::NewHash { dst, first, count } => (dst, RHash::from_flat_pairs(vm, self.row(first, count))?.value()),
            Op::NewProc { dst, child, lambda } => (dst, self.new_proc(child).marked_lambda(lambda).value()),
            Op::Stringify { dst, src, site } => (dst, send::stringify(vm, code, site, self.get(src))?),
            Op::Interpolate { dst, first, count } => {
                (dst, operators::interpolate(self.row(first, count)).map(RString::value)?)
            }
            Op::Destructure { src, .. } => {
                let array = operators::to_destructure(vm, self.get(src))?;
                self.complete(op, array.value());
                return Ok(());
            }
            Op::ReturnFromBlock { src } => return Err(unwind::start_return(vm, self, self.get(src))),
            Op::Break { src } => return Err(unwind::start_break(vm, self, self.get(src))),
            Op::Rethrow { src } => return Err(Error::from_value(self.get(src))),
            _ => unreachable!("the main loop executes {op:?}"),
        };
        self.set(dst, value);
        Ok(())
    }

    /// Stores the result of the call that `op` made.
    pub(super) fn complete(&self, op: &Op, result: Value) {
        match (*op, result.cast::<RArray>()) {
            (Op::Destructure { first, before, rest, after, .. }, Some(array)) => {
                let values = operators::spread(array, before.into(), rest, after.into());
                (first..).zip(values).for_each(|(register, value)| self.set(register, value));
            }
            _ => op.destination().into_iter().for_each(|dst| self.set(dst, result)),
        }
    }

    #[inline(always)]
    fn outer(&self, depth: u16) -> Env {
        let outer = self.activation.outer.and_then(|env| env.outward().nth(usize::from(depth) - 1));
        outer.expect("the compiler counts scopes")
    }

    #[inline]
    fn new_proc(&self, child: u32) -> RProc {
        let (code, activation) = (self.code.children[child as usize], self.activation);
        RProc::from_bytecode(code, self.capture(), activation.receiver, activation.context)
    }

    #[inline(always)]
    fn call(&self, vm: &mut Vm, index: u32) -> Result<Value> {
        let site = &self.code.bytecode.call_sites[index as usize];
        let receiver = self.get(site.receiver);
        let block = match site.block {
            BlockArgument::None if matches!(site.target, Target::Method(_)) => Block::NONE,
            BlockArgument::None => self.activation.home_block(),
            BlockArgument::Literal(child) => self.new_proc(child).into(),
            BlockArgument::Pass(register) => send::convert_block(vm, self.get(register))?,
        };
        let values = self.row(site.first, self.code.call_caches[index as usize].argument_count);
        send::call_site(vm, self.code, index, receiver, values, block)
    }
}
