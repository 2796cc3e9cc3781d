//! Appends instructions, and hands out the registers, labels and table entries that they need.

use super::body::{Instruction, Label, Variable};
use super::{Compiler, Dest};
use crate::{Literal, Name, Op, Primitive, Reg};

/// Nested `ensure` clauses multiply, so a short source could otherwise fill all memory.
const MAX_INSTRUCTIONS: usize = 1 << 25;

pub(super) fn append<T>(table: &mut Vec<T>, entry: T) -> u32 {
    table.push(entry);
    table.len() as u32 - 1
}

/// One argument of a primitive.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Reg(Reg),
    Symbol(Name),
    Bool(bool),
    Int(i32),
    Code(u32),
    Method(u32),
}

impl Compiler<'_, '_> {
    pub(super) fn emit(&mut self, op: Op) {
        let starts_line = std::mem::take(&mut self.body.starts_line);
        self.body.instructions.push(Instruction {
            op,
            line: self.line,
            node_id: self.node_id,
            region: self.body.region,
            starts_line,
        });
        self.emitted += 1;
        if self.emitted > MAX_INSTRUCTIONS {
            self.fail("program is too large to compile");
        }
    }

    pub(super) fn temporaries(&mut self, count: usize) -> Reg {
        let first = self.body.next_temporary;
        match Reg::try_from(usize::from(first) + count) {
            Ok(next) => {
                self.body.next_temporary = next;
                self.body.code.register_count = self.body.code.register_count.max(next);
                first
            }
            Err(_) => {
                self.fail("expression is too complex to compile");
                0
            }
        }
    }

    pub(super) fn temporary(&mut self) -> Reg {
        self.temporaries(1)
    }

    /// Frees the temporaries that `build` takes.
    pub(super) fn scoped<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.body.next_temporary;
        let result = build(self);
        self.body.next_temporary = mark;
        result
    }

    /// A register for the final write of an instruction that cannot drop its result.
    pub(super) fn sink(&mut self, dst: Dest) -> Reg {
        dst.unwrap_or_else(|| self.temporary())
    }

    /// A register for a partial result, to be copied to `dst` in the end.
    pub(super) fn scratch(&mut self, dst: Dest) -> Reg {
        self.sink(dst.filter(|&reg| self.body.is_temporary(reg)))
    }

    pub(super) fn copy(&mut self, dst: Dest, src: Reg) {
        if let Some(dst) = dst.filter(|&dst| dst != src) {
            self.emit(Op::Move { dst, src });
        }
    }

    pub(super) fn load_nil(&mut self, dst: Dest) {
        if let Some(dst) = dst {
            self.emit(Op::LoadNil { dst });
        }
    }

    pub(super) fn load_bool(&mut self, dst: Dest, value: bool) {
        if let Some(dst) = dst {
            self.emit(Op::LoadBool { dst, value });
        }
    }

    pub(super) fn literal(&mut self, literal: Literal) -> u32 {
        let literals = &mut self.body.code.literals;
        match literal {
            Literal::Symbol(name) => *self.body.symbols.entry(name).or_insert_with(|| append(literals, literal)),
            _ => append(literals, literal),
        }
    }

    pub(super) fn load_literal(&mut self, dst: Dest, literal: Literal) {
        if let Some(dst) = dst {
            let literal = self.literal(literal);
            self.emit(Op::LoadLiteral { dst, literal });
        }
    }

    pub(super) fn load_variable(&mut self, dst: Dest, Variable { depth, slot }: Variable) {
        match dst {
            Some(dst) if depth > 0 => self.emit(Op::GetOuter { dst, depth, slot }),
            _ => self.copy(dst, slot),
        }
    }

    pub(super) fn store_variable(&mut self, Variable { depth, slot }: Variable, src: Reg) {
        match depth {
            0 => self.copy(Some(slot), src),
            _ => self.emit(Op::SetOuter { src, depth, slot }),
        }
    }

    pub(super) fn load_operand(&mut self, dst: Reg, operand: Operand) {
        match operand {
            Operand::Reg(src) => self.copy(Some(dst), src),
            Operand::Symbol(name) => self.load_literal(Some(dst), Literal::Symbol(name)),
            Operand::Bool(value) => self.emit(Op::LoadBool { dst, value }),
            Operand::Int(value) => self.emit(Op::LoadInt { dst, value }),
            Operand::Code(child) => self.emit(Op::LoadCode { dst, child }),
            Operand::Method(method) => self.emit(Op::LoadMethod { dst, method }),
        }
    }

    /// Puts operands in consecutive registers, unless they already are, and returns the first.
    pub(super) fn window(&mut self, operands: &[Operand]) -> Reg {
        if let Some(&Operand::Reg(first)) = operands.first()
            && (usize::from(first)..)
                .zip(operands)
                .all(|(wanted, operand)| matches!(operand, Operand::Reg(reg) if usize::from(*reg) == wanted))
        {
            return first;
        }
        let first = self.temporaries(operands.len());
        for (&operand, dst) in operands.iter().zip(first..=Reg::MAX) {
            self.load_operand(dst, operand);
        }
        first
    }

    pub(super) fn emit_primitive(&mut self, dst: Dest, name: Name, first: Reg, count: usize) {
        let (dst, site) = (self.sink(dst), append(&mut self.body.code.primitives, name));
        self.emit(Op::Primitive { dst, first, count: count as u16, site });
    }

    pub(super) fn primitive(&mut self, dst: Dest, primitive: Primitive, operands: &[Operand]) {
        self.scoped(|this| {
            let (name, first) = (this.known_name(primitive.name()), this.window(operands));
            this.emit_primitive(dst, name, first, operands.len());
        });
    }

    /// Calls a primitive into a new temporary.
    pub(super) fn primitive_value(&mut self, primitive: Primitive, operands: &[Operand]) -> Reg {
        let result = self.temporary();
        self.primitive(Some(result), primitive, operands);
        result
    }

    pub(super) fn label(&mut self) -> Label {
        Label(append(&mut self.body.labels, u32::MAX))
    }

    pub(super) fn bind(&mut self, label: Label) {
        self.body.labels[label.0 as usize] = self.body.instructions.len() as u32;
    }

    /// Starts a loop. Layout drops the header if nothing jumps back to it.
    pub(super) fn bind_loop(&mut self, label: Label) {
        let starts_line = std::mem::take(&mut self.body.starts_line);
        self.bind(label);
        self.emit(Op::Loop { index: 0 });
        self.body.starts_line = starts_line;
    }

    pub(super) fn jump(&mut self, label: Label) {
        self.emit(Op::Jump { target: label.0 });
    }

    /// Jumps when the truthiness of `condition` is `when`.
    pub(super) fn jump_when(&mut self, condition: Reg, when: bool, Label(target): Label) {
        self.emit(if when { Op::JumpIf { condition, target } } else { Op::JumpUnless { condition, target } });
    }

    pub(super) fn jump_if_nil(&mut self, value: Reg, label: Label) {
        self.emit(Op::JumpIfNil { value, target: label.0 });
    }
}
