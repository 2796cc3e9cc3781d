//! What each instruction reads, writes and may jump to.

use std::ops::Range;

use crate::{BlockArgument, Code, Op, Pc, Reg};

fn row(first: Reg, count: impl Into<usize>) -> Range<Reg> {
    first..first + count.into() as Reg
}

impl Code {
    pub fn each_read(&self, op: Op, mut read: impl FnMut(Reg)) {
        match op {
            Op::Move { src, .. }
            | Op::Stringify { src, .. }
            | Op::Destructure { src, .. }
            | Op::SetOuter { src, .. }
            | Op::SetIvar { src, .. }
            | Op::BinaryInt { lhs: src, .. }
            | Op::JumpIf { condition: src, .. }
            | Op::JumpUnless { condition: src, .. }
            | Op::JumpIfNil { value: src, .. }
            | Op::JumpIfGiven { parameter: src, .. }
            | Op::Return { src }
            | Op::ReturnFromBlock { src }
            | Op::Break { src }
            | Op::Rethrow { src } => read(src),
            Op::NewArray { first, count, .. }
            | Op::NewHash { first, count, .. }
            | Op::Interpolate { first, count, .. }
            | Op::Primitive { first, count, .. } => row(first, count).for_each(read),
            Op::Binary { lhs, rhs, .. } => [lhs, rhs].into_iter().for_each(read),
            Op::SetIndex { receiver, index, value, .. } => [receiver, index, value].into_iter().for_each(read),
            Op::Call { site, .. } => {
                let site = &self.call_sites[site as usize];
                if let BlockArgument::Pass(block) = site.block {
                    read(block);
                }
                row(site.first, site.argument_count()).chain([site.receiver]).for_each(read);
            }
            _ => {}
        }
    }
}

impl Op {
    /// The register for the instruction's one result.
    pub fn destination(self) -> Option<Reg> {
        match self {
            Self::Move { dst, .. }
            | Self::LoadNil { dst, .. }
            | Self::LoadBool { dst, .. }
            | Self::LoadInt { dst, .. }
            | Self::LoadLiteral { dst, .. }
            | Self::LoadCode { dst, .. }
            | Self::LoadMethod { dst, .. }
            | Self::NewString { dst, .. }
            | Self::NewArray { dst, .. }
            | Self::NewHash { dst, .. }
            | Self::NewProc { dst, .. }
            | Self::Stringify { dst, .. }
            | Self::Interpolate { dst, .. }
            | Self::GetOuter { dst, .. }
            | Self::GetIvar { dst, .. }
            | Self::GetConstant { dst, .. }
            | Self::OwnBlock { dst, .. }
            | Self::HomeBlock { dst, .. }
            | Self::Call { dst, .. }
            | Self::Binary { dst, .. }
            | Self::BinaryInt { dst, .. }
            | Self::Primitive { dst, .. } => Some(dst),
            _ => None,
        }
    }

    pub fn written(self) -> Range<Reg> {
        match self {
            Self::Destructure { first, before, rest, after, .. } => row(first, before + Reg::from(rest) + after),
            _ => self.destination().map_or(0..0, |dst| row(dst, 1u8)),
        }
    }

    pub fn call_site(self) -> Option<u32> {
        match self {
            Self::Call { site, .. }
            | Self::Binary { site, .. }
            | Self::BinaryInt { site, .. }
            | Self::SetIndex { site, .. }
            | Self::Stringify { site, .. } => Some(site),
            _ => None,
        }
    }

    pub(crate) fn jump_target_mut(&mut self) -> Option<&mut Pc> {
        match self {
            Self::Jump { target }
            | Self::JumpIf { target, .. }
            | Self::JumpUnless { target, .. }
            | Self::JumpIfNil { target, .. }
            | Self::JumpIfGiven { target, .. } => Some(target),
            _ => None,
        }
    }

    pub fn jump_target(mut self) -> Option<Pc> {
        self.jump_target_mut().copied()
    }

    pub(crate) fn falls_through(self) -> bool {
        !matches!(
            self,
            Self::Jump { .. }
                | Self::Return { .. }
                | Self::ReturnFromBlock { .. }
                | Self::Break { .. }
                | Self::Rethrow { .. }
        )
    }

    /// Where control may go from this instruction at `pc`, unless it fails.
    pub fn successors(self, pc: Pc) -> impl Iterator<Item = Pc> {
        self.jump_target().into_iter().chain(self.falls_through().then_some(pc + 1))
    }
}
