//! Objects that the unit has allocated and that nothing else can have seen yet.
//!
//! The builder knows every word of such an object, so reading it costs nothing, and writing it makes a new version of
//! the allocation. One that only states still refer to in the end is never allocated: see `passes::prune`.

use balas_gc::SizeClass;
use balas_vm::heap::Map;
use balas_vm::object::array::ArrayCell;
use balas_vm::object::hash::{self, HashCell, MAX_LINEAR};
use balas_vm::object::string::{self, StringCell};
use balas_vm::prelude::*;

use super::Builder;
use crate::ir::{Access, BlockId, Op, Operands, Ref, Test, Ty};
use crate::passes::fold;

#[derive(Default)]
pub struct Fresh {
    /// Each with its block while it may get a new version: that is, until another object refers to it.
    objects: Map<Ref, Option<BlockId>>,
    versions: Map<Ref, Ref>,
}

impl Fresh {
    /// A later part of a loop may leak an object before the next turn reads it.
    pub fn forget_all(&mut self) {
        self.objects.clear();
    }
}

/// The longest String literal that is copied inline.
const MAX_INLINE_STRING: usize = 55;

impl Builder<'_> {
    /// The newest version of an object, and any other value unchanged.
    pub(super) fn latest(&self, mut value: Ref) -> Ref {
        while let Some(next) = self.fresh.versions.get(&value) {
            value = *next;
        }
        value
    }

    /// Notes that `value` must exist at run time, where anything may happen to it.
    pub(super) fn note_use(&mut self, value: Ref) {
        match self.graph[value].op {
            Op::VirtualBlock { scope, .. } => self.escaped.push(self.keys[scope as usize]),
            Op::Allocate { .. } if self.fresh.objects.remove(&value).is_some() => {
                self.graph[value].args.clone().into_iter().for_each(|word| self.note_use(word));
            }
            _ => {}
        }
    }

    /// A new object whose first words are these.
    pub(super) fn allocate(&mut self, class: SizeClass, self_pointer: Option<u8>, words: &[Ref], ty: Ty) -> Ref {
        let words: Operands = words.iter().map(|word| self.latest(*word)).collect();
        for word in &words {
            match self.fresh.objects.get_mut(word) {
                Some(block) => *block = None,
                None => self.note_use(*word),
            }
        }
        let block = self.block.expect("only reachable code is built");
        let object = self.graph.append(block, Op::Allocate { class, self_pointer }, &words, ty, None);
        self.fresh.objects.insert(object, Some(block));
        object
    }

    pub(super) fn fresh_words(&self, object: Ref) -> Option<&[Ref]> {
        let object = self.latest(object);
        self.fresh.objects.contains_key(&object).then(|| &self.graph[object].args[..])
    }

    /// Makes what `make` allocates stand for `object` from here on, if every later use of it comes through here.
    pub(super) fn renew(&mut self, object: Ref, make: impl FnOnce(&mut Self) -> Ref) -> Option<Ref> {
        let old = self.latest(object);
        self.fresh.objects.get(&old).filter(|block| **block == self.block)?;
        let new = make(self);
        self.fresh.versions.insert(old, new);
        self.frame.state = None;
        Some(new)
    }

    /// Stores a word, or the upper half of the flags, by allocating the object with it instead.
    pub(super) fn store_in_fresh(&mut self, object: Ref, access: Access, value: Ref) -> Option<Ref> {
        let mut words = self.fresh_words(object)?.to_vec();
        let crate::ir::Node { op: Op::Allocate { class, self_pointer }, ty, .. } = self.graph[self.latest(object)]
        else {
            return None;
        };
        let index = access.offset as usize / 8;
        if access.scale != 0 || index > words.len() || self.latest(value) == self.latest(object) {
            return None;
        }
        words.resize(words.len().max(index + 1), value);
        words[index] = match (access.width, access.offset) {
            (8, _) => value,
            (4, 4) => {
                self.word((self.graph.bits_of(words[0])? as u32 as u64 | self.graph.bits_of(value)? << 32) as usize)
            }
            _ => return None,
        };
        self.renew(object, |this| this.allocate(class, self_pointer, &words, ty))
    }

    /// As `fold::decide`, knowing fresh objects too.
    pub(super) fn decide(&self, test: Test, args: &[Ref]) -> Option<bool> {
        let header = self.fresh_words(args[0]).map(|words| [words[0], words[1]].map(|word| self.graph.bits_of(word)));
        match (test, header) {
            (Test::Flags { mask, bits }, Some([Some(flags), _])) => Some(flags & mask == bits),
            (Test::Class { class, .. }, Some([_, Some(own)])) => Some(own == class.bits()),
            _ => fold::decide(&self.graph, test, args),
        }
    }

    fn words_after<T>(&self, object: Ref, of: Type) -> Option<&[Ref]> {
        self.fresh_words(object)
            .filter(|_| self.decide(Test::has_type(of), &[object]) == Some(true))?
            .get(size_of::<T>() / 8..)
    }

    pub(super) fn known_elements(&self, array: Ref) -> Option<Vec<Ref>> {
        self.words_after::<ArrayCell>(array, Type::Array).map(<[Ref]>::to_vec)
    }

    /// The keys, which are constants, and the values.
    pub(super) fn known_pairs(&self, hash: Ref) -> Option<Vec<(Value, Ref)>> {
        let entries = self.words_after::<HashCell>(hash, Type::Hash)?.chunks(size_of::<hash::Entry>() / 8);
        entries.map(|entry| Some((self.graph.value_of(entry[1])?, entry[2]))).collect()
    }

    /// A Hash with its entries in its own cell, if the keys are few, distinct and hash without Ruby code.
    pub(super) fn small_hash(&mut self, pairs: &[(Value, Ref)]) -> Option<Ref> {
        let is_plain = |key: Value| key.is_immediate() || key.has_flag(string::INTERNED) && key.is::<RString>();
        let codes: Vec<_> =
            pairs.iter().map(|(key, _)| hash::builtin_hash(*key).filter(|_| is_plain(*key))).collect::<Option<_>>()?;
        if pairs.len() > MAX_LINEAR || (1..codes.len()).any(|at| codes[..at].contains(&codes[at])) {
            return None;
        }
        let mut words: Vec<_> =
            hash::inline_layout(pairs.len()).into_iter().map(|word| self.word(word as usize)).collect();
        words[1] = self.constant(classes::Hash.get());
        for ((key, value), code) in pairs.iter().zip(codes) {
            words.extend([self.word(code as usize), self.constant(*key), *value]);
        }
        let ty = self.fresh_type(classes::Hash.get());
        Some(self.allocate(
            SizeClass::holding(8 * words.len()),
            Some((std::mem::offset_of!(HashCell, entries) / 8) as u8),
            &words,
            ty,
        ))
    }

    /// A mutable copy of a short literal.
    pub(super) fn small_string(&mut self, literal: RString, chilled: bool) -> Option<Ref> {
        let mut bytes = Some(literal.bytes().to_vec())
            .filter(|bytes| bytes.len() <= MAX_INLINE_STRING && literal.encoding().min_len() == 1)?;
        bytes.resize((bytes.len() + 1).next_multiple_of(8), 0);
        // An empty literal is usually about to grow.
        let class = SizeClass::holding(size_of::<StringCell>() + if literal.is_empty() { 24 } else { bytes.len() });
        let kept = string::NOT_EMBEDDED | string::ENCODING | string::CODE_RANGE | balas_vm::value::flags::TYPE;
        let flags = literal.flags() & kept | if chilled { string::CHILLED_LITERAL } else { 0 };
        let header =
            [flags as usize, 0, literal.len(), size_of::<StringCell>(), class.size() - size_of::<StringCell>() - 1];
        let content = bytes.as_chunks().0.iter().map(|chunk| usize::from_le_bytes(*chunk));
        let mut words: Vec<_> = header.into_iter().chain(content).map(|word| self.word(word)).collect();
        words[1] = self.constant(classes::String.get());
        let ty = self.fresh_type(classes::String.get());
        Some(self.allocate(class, Some((std::mem::offset_of!(StringCell, ptr) / 8) as u8), &words, ty))
    }
}
