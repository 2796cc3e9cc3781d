//! Answers that need no code. The builder and the passes share these rules.

use balas_bytecode::Operator;
use balas_vm::compiled::UNBOXED_NIL;
use balas_vm::interpreter::operators;
use balas_vm::prelude::*;
use balas_vm::value::flags;

use crate::ir::{Condition, Graph, IntOp, Op, Operands, Ref, Test, Ty};

/// The type of every instance of `class`, for the classes whose type is often tested.
fn instance_type(class: RClass) -> Option<Type> {
    let known = [(&classes::Array, Type::Array), (&classes::String, Type::String), (&classes::Hash, Type::Hash)];
    let inherited = known.into_iter().find(|(builtin, _)| class.inherits_from(builtin.get())).map(|(_, of)| of);
    inherited.or(matches!(class.allocator(), Allocator::Object).then_some(Type::Object))
}

/// The answer to a test, if it is the same whenever the test is reached.
pub fn decide(graph: &Graph, test: Test, args: &[Ref]) -> Option<bool> {
    let (ty, constant) = (graph[args[0]].ty, graph.value_of(args[0]));
    let by_type = |kind: Ty| if ty.is(kind) { Some(true) } else { (!ty.may_be(kind)).then_some(false) };
    match test {
        Test::Is(kind) => by_type(kind),
        Test::Class { class, is_stable: true } => {
            constant.map(|value| value.dispatch_class() == class).or(by_type(Ty::instance_of(class)))
        }
        Test::Class { class, .. } => by_type(Ty::instance_of(class)),
        Test::Flags { .. } if !ty.may_be(Ty::HEAP) => Some(false),
        Test::Flags { mask, bits } => {
            let built = match graph[graph.root(args[0])].op {
                Op::Allocate { .. } => graph.bits_of(graph[graph.root(args[0])].args[0]),
                Op::VirtualBlock { .. } => Some(Type::Data as u64),
                _ => None,
            };
            let by_class = || ty.exact_class().and_then(instance_type).map(|of| of as u64);
            let type_bits = constant.map(Value::flags).or(built).or_else(by_class)? & flags::TYPE;
            let agrees = (type_bits ^ bits) & mask & flags::TYPE == 0;
            (!agrees || mask == flags::TYPE).then_some(agrees)
        }
        Test::Words(condition) => match (graph.bits_of(args[0]), graph.bits_of(args[1])) {
            (Some(a), Some(b)) => Some(match condition {
                Condition::Equal => a == b,
                Condition::Less => (a as i64) < b as i64,
                Condition::LessOrEqual => a as i64 <= b as i64,
                Condition::Below => a < b,
            }),
            _ => {
                let are_values = ty.is(Ty::ANY) && graph[args[1]].ty.is(Ty::ANY);
                (condition == Condition::Equal && are_values && !ty.may_be(graph[args[1]].ty)).then_some(false)
            }
        },
        Test::Floats(_) | Test::Overflows(_) => None,
    }
}

/// A test of whether a boolean is falsy is a test of what made it. Also says whether the two have the same answer.
pub fn see_through(graph: &Graph, test: Test, args: &[Ref]) -> (Test, Operands, bool) {
    let source = &graph[graph.root(args[0])];
    match source.op {
        // A test that reads memory might answer differently by now.
        Op::Answer(inner, wanted) if test == Test::Is(Ty::FALSY) && inner.reads().0 == 0 => {
            (inner, source.args.clone(), !wanted)
        }
        _ => (test, args.into(), true),
    }
}

pub fn int(graph: &mut Graph, op: IntOp, lhs: Ref, rhs: Ref) -> Option<Ref> {
    let operator = match op {
        IntOp::Add => Operator::Add,
        IntOp::Sub => Operator::Sub,
        IntOp::Mul => Operator::Mul,
        IntOp::Div => Operator::Div,
        IntOp::Mod => Operator::Mod,
        IntOp::And => Operator::And,
        IntOp::Or => Operator::Or,
        IntOp::Xor => Operator::Xor,
        IntOp::Shl => Operator::Shl,
        IntOp::Shr => Operator::Shr,
    };
    match (op, graph.fixnum_of(lhs), graph.fixnum_of(rhs)?) {
        (_, Some(a), b) => {
            operators::apply(operator, Value::fixnum(a), Value::fixnum(b)).map(|(result, _)| graph.constant(result))
        }
        (IntOp::Add | IntOp::Sub | IntOp::Or | IntOp::Xor | IntOp::Shl | IntOp::Shr, _, 0)
        | (IntOp::Mul | IntOp::Div, _, 1) => Some(lhs),
        _ => None,
    }
}

/// An existing node that equals `op(args)`.
pub fn simplify(graph: &mut Graph, op: Op, args: &[Ref]) -> Option<Ref> {
    let first = *args.first()?;
    let source = &graph[graph.root(first)];
    match (op, source.op) {
        (Op::Guard(test, wanted), _) => (decide(graph, test, args)? == wanted).then_some(first),
        (Op::Answer(test, wanted), _) => decide(graph, test, args).map(|answer| graph.constant(answer == wanted)),
        (Op::Int(op), _) => int(graph, op, first, args[1]),
        (Op::UnboxFloat, Op::BoxFloat) | (Op::Tag, Op::Untag) => Some(source.args[0]),
        // A check on the tagged value must stay in front of whatever uses the untagged one.
        (Op::Untag, Op::Tag) if graph.root(first) == first => Some(source.args[0]),
        (Op::Tag, Op::Constant(bits)) => Some(graph.constant(bits)),
        (Op::UnboxFloat, _) => graph
            .value_of(first)?
            .as_float()
            .filter(|float| float.to_bits() << 1 != UNBOXED_NIL << 1)
            .map(|float| graph.float(float)),
        (Op::FixnumToFloat, _) => graph.fixnum_of(first).map(|n| graph.float(n as f64)),
        _ => None,
    }
}
