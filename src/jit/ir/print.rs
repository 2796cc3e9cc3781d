//! The IR as text, for `--jit-dump=ir`.

use std::fmt;

use super::{End, Exit, Graph, Op, Ref, Ty};

impl Graph {
    fn operand(&self, node: Ref) -> String {
        match (self[node].op, self.value_of(node)) {
            (Op::Constant(_), Some(value)) => format!("{value:?}"),
            (Op::Constant(bits), _) if self[node].ty == Ty::F64 => format!("{:?}", f64::from_bits(bits)),
            (Op::Constant(bits), _) => format!("{bits:#x}"),
            _ => format!("v{}", node.0),
        }
    }

    fn operands(&self, args: &[Ref]) -> String {
        args.iter().map(|arg| self.operand(*arg)).collect::<Vec<_>>().join(", ")
    }

    fn position(&self, exit: Option<Exit>) -> String {
        let scope = exit.and_then(|exit| self.states[exit.state as usize].scopes.last());
        let show = |scope: &super::ScopeLayout| {
            format!("  ; {}:{}", scope.code.source.path, scope.code.line_at(Some(scope.pc)))
        };
        scope.map(show).unwrap_or_default()
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for id in &self.order {
            let block = &self[*id];
            let from: Vec<_> = block.predecessors.iter().map(|block| block.0).collect();
            writeln!(out, "b{} from {from:?}:", id.0)?;
            for node in block.phis.iter().chain(&block.nodes) {
                let super::Node { op, args, ty, exit, .. } = &self[*node];
                let result = if *ty == Ty::NOTHING { String::new() } else { format!("v{}:{ty:?} = ", node.0) };
                writeln!(out, "  {result}{op:?} {}{}", self.operands(args), self.position(*exit))?;
            }
            match &block.end {
                End::Jump(target) => writeln!(out, "  jump b{}", target.0),
                End::Branch { test, args, yes, no } => {
                    writeln!(out, "  if {test:?} {} then b{} else b{}", self.operands(args), yes.0, no.0)
                }
                End::Return(value) => writeln!(out, "  return {}", self.operand(*value)),
                End::Exit(exit) => writeln!(out, "  exit {:?}{}", exit.kind, self.position(Some(*exit))),
                End::Open => writeln!(out, "  open"),
            }?;
        }
        Ok(())
    }
}
