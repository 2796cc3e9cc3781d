//! Finds which bytes can come next at each op, and uses that to spare the matcher choices that cannot succeed.
//!
//! Invariant: if the next byte is not in an op's set, running from that op fails without passing a `Cut` that was
//! entered earlier. (Reaching a cut is an effect even when what follows fails, so there every byte counts.)

use std::collections::HashMap;

use balas_encoding::CType;

use crate::program::{ByteSet, END, Op, Pc, Program, Set, TRY_FIRST, TRY_SECOND, Table};
use crate::tree::Assertion;

/// Fills in the tables of `Branch` and `Run`, and `Program::first`.
pub(crate) fn specialized(mut program: Program) -> Program {
    let boundaries = program.boundaries();
    let next: Vec<ByteSet> = next_bytes(&program).into_iter().map(|set| set & boundaries).collect();
    program.first = next[0];
    let mut tables = Vec::new();
    let mut indexes = HashMap::new();
    let mut table = |first: ByteSet, second: ByteSet| {
        *indexes.entry((first, second)).or_insert_with(|| {
            let mut table: Table = [0; END + 1];
            first.iter().for_each(|byte| table[byte] |= TRY_FIRST);
            second.iter().for_each(|byte| table[byte] |= TRY_SECOND);
            tables.push(table);
            tables.len() as u32 - 1
        })
    };
    for pc in 0..program.ops.len() {
        program.ops[pc] = match program.ops[pc] {
            Op::Branch { first, second, .. } => {
                let is_last_word = cannot_fail(&program, first);
                let fallback = if is_last_word { ByteSet::EMPTY } else { next[second as usize] };
                Op::Branch { first, second, table: table(next[first as usize], fallback) }
            }
            Op::Run { set, min, max, retreat: Some(_) } => {
                let members = &program.sets[set as usize];
                // A position given back is before a member, so only members need be in the table.
                let worthwhile = members.first & next[pc + 1];
                let after = pc as Pc + 1;
                let is_futile = worthwhile == ByteSet::EMPTY
                    || cannot_fail(&program, after)
                    || (min > 0 && ends_word(&program, members, after));
                Op::Run { set, min, max, retreat: (!is_futile).then(|| table(worthwhile, ByteSet::EMPTY)) }
            }
            op => op,
        };
    }
    Program { tables, ..program }
}

/// The first op from `pc` on that tests or consumes anything.
fn next_test(program: &Program, mut pc: Pc) -> Op {
    loop {
        match program.ops[pc as usize] {
            Op::Open { .. } | Op::Close(_) => pc += 1,
            Op::Jump(to) => pc = to,
            op => return op,
        }
    }
}

/// Whether no choice made before `pc` can be taken up again.
fn cannot_fail(program: &Program, pc: Pc) -> bool {
    matches!(next_test(program, pc), Op::Match | Op::Cut { .. })
}

/// Whether a run of word characters is followed by `\b`, which cannot hold between two of them.
fn ends_word(program: &Program, run: &Set, pc: Pc) -> bool {
    matches!(next_test(program, pc), Op::Assert(Assertion::WordBoundary { negated: false, .. }))
        && run.is_bytewise
        && run.first.iter().all(|byte| CType::Word.matches_ascii(byte as u8))
}

fn next_bytes(program: &Program) -> Vec<ByteSet> {
    let mut next = vec![ByteSet::EMPTY; program.ops.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for pc in (0..next.len()).rev() {
            let set = next_at(program, &next, pc);
            changed |= std::mem::replace(&mut next[pc], set) != set;
        }
    }
    next
}

fn next_at(program: &Program, next: &[ByteSet], pc: usize) -> ByteSet {
    let only = |byte: u8| ByteSet::from_iter([byte.into()]);
    let at = |pc: Pc| next[pc as usize];
    let after = next.get(pc + 1).copied().unwrap_or_default();
    let is_ascii_compatible = program.encoding.is_ascii_compatible();
    match program.ops[pc] {
        Op::Fail => ByteSet::EMPTY,
        Op::Byte(byte) => only(byte),
        Op::Literal(index) => only(program.literals[index as usize][0]),
        Op::Set(set) | Op::Run { set, min: 1.., .. } => program.sets[set as usize].first,
        Op::Run { set, .. } => program.sets[set as usize].first | after,
        Op::Folded(list) if is_ascii_compatible => folded_first(program.code_lists[list as usize][0]),
        Op::Assert(Assertion::TextEnd) => after & ByteSet::from_iter([END]),
        Op::Assert(Assertion::LineEnd | Assertion::LastLineEnd) if is_ascii_compatible => {
            after & ByteSet::from_iter([b'\n'.into(), END])
        }
        Op::Jump(to) | Op::Call(to) | Op::Enter { end: to, consumes_ahead: false, .. } => at(to),
        Op::Branch { first, second, .. } => at(first) | at(second),
        Op::JumpIfUnset { to, .. } | Op::JumpIfBelow { to, .. } | Op::ExitIfEmpty { exit: to, .. } => at(to) | after,
        Op::Assert(_) | Op::Open { .. } | Op::Close(_) | Op::CloseRecursive { .. } | Op::Record(_) => after,
        Op::SavePosition(_) | Op::ResetCount(_) | Op::Increment(_) | Op::Enter { .. } | Op::Memo { .. } => after,
        Op::Folded(_) | Op::Grapheme | Op::Back(_) | Op::Backref { .. } => ByteSet::ALL,
        Op::Match | Op::Cut { .. } | Op::Absent { .. } | Op::Return => ByteSet::ALL,
    }
}

/// The bytes that can start a character whose folded form starts with `code`, in an ASCII-compatible encoding.
pub(crate) fn folded_first(code: u32) -> ByteSet {
    let letter = code.min(0x80) as u8;
    [letter, letter.to_ascii_uppercase()].into_iter().map(usize::from).chain(0x80..END).collect()
}
