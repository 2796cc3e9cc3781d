//! Integer, Float and Math, inline.

use balas_vm::caches::operands;
use balas_vm::prelude::*;

use super::calls::Call;
use super::flow::WRONG_CLASS;
use super::{Builder, Step};
use crate::helpers;
use crate::ir::{Condition, FloatOp, IntOp, Op, Ref, Regions, Test, Ty};
use crate::passes::fold;

#[derive(Clone, Copy)]
enum Arithmetic {
    Compute(IntOp),
    /// The condition, whether the operands change places, and the answer that means true.
    Compare(Condition, bool, bool),
}

impl Arithmetic {
    fn named(name: Id) -> Option<Self> {
        Some(match name.bytes() {
            b"+" => Self::Compute(IntOp::Add),
            b"-" => Self::Compute(IntOp::Sub),
            b"*" => Self::Compute(IntOp::Mul),
            b"/" => Self::Compute(IntOp::Div),
            b"%" | b"modulo" => Self::Compute(IntOp::Mod),
            b"&" => Self::Compute(IntOp::And),
            b"|" => Self::Compute(IntOp::Or),
            b"^" => Self::Compute(IntOp::Xor),
            b"<<" => Self::Compute(IntOp::Shl),
            b">>" => Self::Compute(IntOp::Shr),
            b"<" => Self::Compare(Condition::Less, false, true),
            b"<=" => Self::Compare(Condition::LessOrEqual, false, true),
            b">" => Self::Compare(Condition::Less, true, true),
            b">=" => Self::Compare(Condition::LessOrEqual, true, true),
            b"==" | b"===" => Self::Compare(Condition::Equal, false, true),
            b"!=" => Self::Compare(Condition::Equal, false, false),
            _ => return None,
        })
    }
}

impl Builder<'_> {
    /// A binary operator whose receiver is a Fixnum or a Float.
    pub(super) fn arithmetic(&mut self, class: RClass, name: Id, call: Call) -> Option<Step> {
        let is_integer = class == classes::Integer.get();
        let (Some(operation), &[rhs]) = (Arithmetic::named(name), call.positional) else { return None };
        if !is_integer && class != classes::Float.get() {
            return None;
        }
        let (lhs, seen) = (call.receiver, call.operands.unwrap_or(0));
        let [with_fixnum, with_float] = if is_integer {
            [operands::FIXNUMS, operands::FIXNUM_FLOAT]
        } else {
            [operands::FLOAT_FIXNUM, operands::FLOATS]
        };
        // The interpreter makes a real call only for what the fast paths do not cover.
        let was_called = |cache: &balas_vm::caches::CallCache| cache.classes.iter().any(|other| other == class);
        self.fallback.is_cautious |= call.operands.is_some() && self.current_call_cache().is_some_and(was_called);
        let on_fixnum = |this: &mut Self, rhs| match is_integer {
            true => this.on_fixnums(operation, lhs, rhs),
            false => this.on_floats(operation, lhs, rhs),
        };
        let on_float = |this: &mut Self, rhs| {
            let rhs = this.require_float(rhs)?;
            this.on_floats(operation, lhs, rhs)
        };
        let (expects_fixnum, expects_float) = match (seen & with_fixnum != 0, seen & with_float != 0) {
            (false, false) => (true, !is_integer || self.fallback.is_cautious),
            expected => expected,
        };
        Some(if expects_fixnum && expects_float {
            self.either(Test::Is(Ty::FIXNUM), &[rhs], on_fixnum, on_float)
        } else if (expects_fixnum && self.ty(rhs).may_be(Ty::FIXNUM)) || self.ty(rhs).is(Ty::FIXNUM) {
            self.require_fixnum(rhs).and_then(|rhs| on_fixnum(self, rhs))
        } else {
            on_float(self, rhs)
        })
    }

    fn current_call_cache(&self) -> Option<&'static balas_vm::caches::CallCache> {
        let site = self.code().bytecode.ops[self.scope().pc as usize].call_site()?;
        Some(&self.code().payload().call_caches[site as usize])
    }

    fn compare(&mut self, test: Test, [lhs, rhs]: [Ref; 2], is_swapped: bool, wanted: bool) -> Step {
        Some(self.answer(test, &if is_swapped { [rhs, lhs] } else { [lhs, rhs] }, wanted))
    }

    fn on_fixnums(&mut self, operation: Arithmetic, lhs: Ref, rhs: Ref) -> Step {
        match operation {
            Arithmetic::Compute(op) => self.int(op, lhs, rhs),
            Arithmetic::Compare(condition, is_swapped, wanted) => {
                self.compare(Test::Words(condition), [lhs, rhs], is_swapped, wanted)
            }
        }
    }

    pub(super) fn int(&mut self, op: IntOp, lhs: Ref, rhs: Ref) -> Step {
        if let Some(known) = fold::int(&mut self.graph, op, lhs, rhs) {
            return Some(known);
        }
        let (zero, most) = (self.constant(0), self.constant(63));
        let rhs = match op {
            IntOp::Div | IntOp::Mod => {
                self.require_answer(Test::Words(Condition::LessOrEqual), &[rhs, zero], false, "divisor")?
            }
            IntOp::Shl | IntOp::Shr => self.require(Test::Words(Condition::Below), &[rhs, most], "shift")?,
            _ => rhs,
        };
        if !matches!(op, IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::Shl) {
            return Some(self.emit(Op::Int(op), &[lhs, rhs], Ty::FIXNUM));
        }
        if self.fallback.is_cautious {
            let lhs = self.require_answer(Test::Overflows(op), &[lhs, rhs], false, "overflow")?;
            return Some(self.emit(Op::Int(op), &[lhs, rhs], Ty::FIXNUM));
        }
        Some(self.emit_checked(Op::Int(op), &[lhs, rhs], Ty::FIXNUM, "overflow"))
    }

    fn int_with(&mut self, op: IntOp, lhs: Ref, rhs: i64) -> Step {
        let rhs = self.constant(rhs);
        self.int(op, lhs, rhs)
    }

    /// As `require`, but the check is the one that unboxing makes anyway.
    pub(super) fn require_float(&mut self, value: Ref) -> Step {
        let test = Test::Is(Ty::FLOAT);
        if self.fallback.is_cautious || fold::decide(&self.graph, test, &[value]).is_some() {
            return self.require(test, &[value], WRONG_CLASS);
        }
        self.emit_checked(Op::UnboxFloat, &[value], Ty::F64, WRONG_CLASS);
        let alias = self.emit(Op::Refine(test, true), &[value], Ty::FLOAT);
        self.frame.values.iter_mut().filter(|held| **held == value).for_each(|held| *held = alias);
        Some(alias)
    }

    /// A Float that is not NaN.
    pub(super) fn require_ordered_float(&mut self, value: Ref) -> Step {
        let float = self.require_float(value)?;
        let raw = self.unbox(float);
        self.require(Test::Floats(Condition::Equal), &[raw, raw], "domain").map(|_| float)
    }

    /// The unboxed float of a value that is known to be a Float, or known to be a Fixnum.
    pub(super) fn unbox(&mut self, value: Ref) -> Ref {
        let op = if self.ty(value).is(Ty::FIXNUM) { Op::FixnumToFloat } else { Op::UnboxFloat };
        fold::simplify(&mut self.graph, op, &[value]).unwrap_or_else(|| self.emit(op, &[value], Ty::F64))
    }

    fn float(&mut self, op: FloatOp, args: &[Ref]) -> Step {
        let raw = self.emit(Op::Float(op), args, Ty::F64);
        Some(self.emit(Op::BoxFloat, &[raw], Ty::FLOAT))
    }

    fn on_floats(&mut self, operation: Arithmetic, lhs: Ref, rhs: Ref) -> Step {
        let op = match operation {
            Arithmetic::Compute(IntOp::Add) => FloatOp::Add,
            Arithmetic::Compute(IntOp::Sub) => FloatOp::Sub,
            Arithmetic::Compute(IntOp::Mul) => FloatOp::Mul,
            Arithmetic::Compute(IntOp::Div) => FloatOp::Div,
            Arithmetic::Compute(_) => return self.give_up(),
            Arithmetic::Compare(condition, is_swapped, wanted) => {
                // Beyond 2^53 an integer has no exact float, and comparisons must be exact.
                if let Some(integer) = [lhs, rhs].into_iter().find(|operand| self.ty(*operand).is(Ty::FIXNUM)) {
                    let (low, high) = (self.constant(-1i64 << 53), self.constant(1i64 << 53));
                    self.require(Test::Words(Condition::Less), &[low, integer], "precision")?;
                    self.require(Test::Words(Condition::Less), &[integer, high], "precision")?;
                }
                let raw = [self.unbox(lhs), self.unbox(rhs)];
                return self.compare(Test::Floats(condition), raw, is_swapped, wanted);
            }
        };
        let raw = [self.unbox(lhs), self.unbox(rhs)];
        self.float(op, &raw)
    }

    pub(super) fn integer_intrinsic(&mut self, name: &[u8], receiver: Ref, args: &[Ref]) -> Option<Step> {
        let (zero, equal, less) = (self.constant(0), Test::Words(Condition::Equal), Test::Words(Condition::Less));
        let has_low_bit = |this: &mut Self, wanted: bool| {
            let bit = this.int_with(IntOp::And, receiver, 1)?;
            Some(this.answer(equal, &[bit, zero], !wanted))
        };
        Some(match (name, args) {
            (b"-@", []) => self.int(IntOp::Sub, zero, receiver),
            (b"~", []) => self.int_with(IntOp::Xor, receiver, -1),
            (b"succ" | b"next", []) => self.int_with(IntOp::Add, receiver, 1),
            (b"pred", []) => self.int_with(IntOp::Sub, receiver, 1),
            (b"abs" | b"magnitude", []) => {
                self.either(less, &[receiver, zero], |this, n| this.int(IntOp::Sub, zero, n), |_, n| Some(n))
            }
            (b"zero?", []) => Some(self.answer(equal, &[receiver, zero], true)),
            (b"even?", []) => has_low_bit(self, false),
            (b"odd?", []) => has_low_bit(self, true),
            (b"to_i" | b"to_int" | b"ord" | b"floor" | b"ceil" | b"round", []) => Some(receiver),
            (b"to_f", []) => {
                let raw = self.unbox(receiver);
                Some(self.emit(Op::BoxFloat, &[raw], Ty::FLOAT))
            }
            (b"[]", &[bit]) => (|| {
                let bit = self.require_fixnum(bit)?;
                let shifted = self.int(IntOp::Shr, receiver, bit)?;
                self.int_with(IntOp::And, shifted, 1)
            })(),
            (b"**" | b"pow", &[exponent]) if self.graph.fixnum_of(exponent) == Some(2) => {
                self.int(IntOp::Mul, receiver, receiver)
            }
            (b"divmod", &[divisor]) if self.ty(divisor).may_be(Ty::FIXNUM) => (|| {
                let divisor = self.require_fixnum(divisor)?;
                let parts = [self.int(IntOp::Div, receiver, divisor)?, self.int(IntOp::Mod, receiver, divisor)?];
                Some(self.new_array(&parts))
            })(),
            (b"<=>", &[other]) => self.require_fixnum(other).and_then(|other| {
                let (below, above) = (self.constant(-1), self.constant(1));
                let otherwise =
                    |this: &mut Self, _| this.either(equal, &[receiver, other], |_, _| Some(zero), |_, _| Some(above));
                self.either(less, &[receiver, other], |_, _| Some(below), otherwise)
            }),
            _ => return None,
        })
    }

    /// The methods that Integer inherits, which are written in terms of its own comparisons.
    pub(super) fn integer_comparison(&mut self, name: &[u8], receiver: Ref, args: &[Ref]) -> Option<Step> {
        let (zero, less) = (self.constant(0), Test::Words(Condition::Less));
        let mut keeps = |name| self.has_builtin(classes::Integer.get(), name);
        Some(match (name, args) {
            (b"positive?", []) if keeps(id!(">")) => Some(self.answer(less, &[zero, receiver], true)),
            (b"negative?", []) if keeps(id!("<")) => Some(self.answer(less, &[receiver, zero], true)),
            (b"between?" | b"clamp", &[low, high]) if keeps(id!("<=>")) => (|| {
                let (low, high) = (self.require_fixnum(low)?, self.require_fixnum(high)?);
                let [below, inside, above] = if name == b"clamp" {
                    self.require(Test::Words(Condition::LessOrEqual), &[low, high], "domain")?;
                    [low, receiver, high]
                } else {
                    [false, true, false].map(|answer| self.constant(answer))
                };
                let otherwise =
                    |this: &mut Self, _| this.either(less, &[high, receiver], |_, _| Some(above), |_, _| Some(inside));
                self.either(less, &[receiver, low], |_, _| Some(below), otherwise)
            })(),
            _ => return None,
        })
    }

    pub(super) fn float_intrinsic(&mut self, name: &[u8], receiver: Ref, args: &[Ref]) -> Option<Step> {
        let (raw, zero) = (self.unbox(receiver), self.graph.float(0.0));
        let to_fixnum =
            |this: &mut Self, raw| Some(this.emit_checked(Op::FloatToFixnum, &[raw], Ty::FIXNUM, "overflow"));
        let rounded = |this: &mut Self, helper: *const ()| {
            let whole = this.leaf(helper, Some(Regions::NONE), &[raw], Ty::F64);
            to_fixnum(this, whole)
        };
        let may_fail = !self.fallback.is_cautious;
        Some(match (name, args) {
            (b"-@", []) => self.float(FloatOp::Negate, &[raw]),
            (b"abs" | b"magnitude", []) => self.float(FloatOp::Abs, &[raw]),
            (b"to_f", []) => Some(receiver),
            (b"zero?", []) => Some(self.answer(Test::Floats(Condition::Equal), &[raw, zero], true)),
            (b"nan?", []) => Some(self.answer(Test::Floats(Condition::Equal), &[raw, raw], false)),
            (b"to_i" | b"to_int" | b"truncate", []) if may_fail => to_fixnum(self, raw),
            (b"floor", []) if may_fail => rounded(self, helpers::floor as _),
            (b"ceil", []) if may_fail => rounded(self, helpers::ceil as _),
            (b"**", &[exponent]) if self.graph.fixnum_of(exponent) == Some(2) => self.float(FloatOp::Mul, &[raw, raw]),
            (b"**", &[exponent]) if self.ty(exponent).is(Ty::FLOAT) => {
                // A negative base may give a Complex.
                self.require(Test::Floats(Condition::LessOrEqual), &[zero, raw], "domain").map(|_| {
                    let operands = [raw, self.unbox(exponent)];
                    let result = self.leaf(helpers::power as _, Some(Regions::NONE), &operands, Ty::F64);
                    self.emit(Op::BoxFloat, &[result], Ty::FLOAT)
                })
            }
            _ => return None,
        })
    }

    pub(super) fn math_intrinsic(&mut self, name: &[u8], args: &[Ref]) -> Option<Step> {
        let (&[operand], b"sqrt" | b"sin" | b"cos" | b"exp") = (args, name) else { return None };
        let from_float = |this: &mut Self, value| this.require_float(value).map(|float| this.unbox(float));
        let raw = self.either(Test::Is(Ty::FIXNUM), &[operand], |this, n| Some(this.unbox(n)), from_float);
        Some(raw.and_then(|raw| {
            let helper: *const () = match name {
                b"sin" => helpers::sin as _,
                b"cos" => helpers::cos as _,
                b"exp" => helpers::exp as _,
                _ => {
                    // In Ruby the square root of -0.0 is 0.0, hence the absolute value.
                    let zero = self.graph.float(0.0);
                    self.require(Test::Floats(Condition::LessOrEqual), &[zero, raw], "domain")?;
                    let signless = self.emit(Op::Float(FloatOp::Abs), &[raw], Ty::F64);
                    return self.float(FloatOp::Sqrt, &[signless]);
                }
            };
            let result = self.leaf(helper, Some(Regions::NONE), &[raw], Ty::F64);
            Some(self.emit(Op::BoxFloat, &[result], Ty::FLOAT))
        }))
    }
}
