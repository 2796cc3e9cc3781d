//! Hashes, inline or through helpers that keep registers intact.

use std::mem::offset_of;

use balas_vm::object::hash::{Entry, HashCell, builtin_hash};
use balas_vm::object::string::INTERNED;
use balas_vm::prelude::*;

use super::strings::CONTENT;
use super::{Builder, Step};
use crate::helpers;
use crate::ir::{Access, Condition, IntOp, Op, Ref, Regions, Test, Ty};

const READS: Option<Regions> = Some(Regions::HASHES.with(CONTENT));

impl Builder<'_> {
    /// A new Hash of keys and values in turn.
    pub(super) fn new_hash(&mut self, values: &[Ref]) -> Ref {
        let pairs: Option<Vec<_>> =
            values.chunks(2).map(|pair| Some((self.graph.value_of(pair[0])?, pair[1]))).collect();
        pairs
            .and_then(|pairs| self.small_hash(&pairs))
            .unwrap_or_else(|| self.call_on_row(helpers::new_hash as _, values))
    }

    /// A new Hash of keywords.
    pub(super) fn keyword_hash(&mut self, names: &[Id], values: &[Ref]) -> Ref {
        let pairs: Vec<_> = names.iter().map(|name| name.value()).zip(values.iter().copied()).collect();
        self.small_hash(&pairs).unwrap_or_else(|| {
            let count = self.word(names.len());
            let hash = self.leaf(helpers::hash_with_capacity as _, None, &[count], Ty::OBJECT);
            pairs.into_iter().fold(hash, |hash, (name, value)| {
                let key = self.constant(name);
                self.writing_leaf(helpers::add_keyword as _, Regions::HASHES, &[hash, key, value], Ty::OBJECT)
            })
        })
    }

    /// One of the 32-bit counts of a Hash, as a Fixnum.
    fn hash_count(&mut self, hash: Ref, offset: usize) -> Ref {
        let count = self.load(hash, Access::half(offset, Regions::HASHES), Ty::WORD);
        self.pure(Op::Tag, &[count], Ty::FIXNUM)
    }

    fn hash_length(&mut self, hash: Ref) -> Ref {
        match self.known_pairs(hash) {
            Some(pairs) => self.constant(pairs.len()),
            None => self.hash_count(hash, offset_of!(HashCell, len)),
        }
    }

    /// What a fresh Hash has under an immediate constant, if both are such.
    fn known_value(&self, hash: Ref, key: Ref) -> Option<Option<Ref>> {
        let key = self.graph.value_of(key).filter(|key| key.is_immediate())?;
        Some(self.known_pairs(hash)?.into_iter().find(|(other, _)| *other == key).map(|(_, value)| value))
    }

    fn hash_store(&mut self, hash: Ref, key: Ref, value: Ref) -> Step {
        // Copying a String key may share its bytes, which changes its flags.
        let writes = Regions::HASHES.with(Regions::HEADER);
        self.try_leaf(helpers::hash_store as _, None, writes, &[hash, key, value]).map(|_| value)
    }

    pub(super) fn hash_intrinsic(&mut self, class: RClass, name: &[u8], hash: Ref, args: &[Ref]) -> Option<Step> {
        Some(match (name, args) {
            (b"length" | b"size", []) => Some(self.hash_length(hash)),
            (b"empty?", []) => {
                let operands = [self.hash_length(hash), self.constant(0)];
                Some(self.answer(Test::Words(Condition::Equal), &operands, true))
            }
            (b"deconstruct_keys", [_]) | (b"to_hash", []) => Some(hash),
            (b"[]", &[key]) if self.has_builtin(class, id!("default")) => match self.known_value(hash, key) {
                Some(found) => Some(found.unwrap_or_else(|| self.constant(Value::NIL))),
                None if let Some(code) = self
                    .graph
                    .value_of(key)
                    .filter(|key| key.is::<RString>() && key.has_flag(INTERNED))
                    .and_then(builtin_hash) =>
                {
                    let code = self.word(code as usize);
                    self.try_leaf(helpers::hash_at_string as _, READS, Regions::NONE, &[hash, key, code])
                }
                None => self.try_leaf(helpers::hash_at as _, READS, Regions::NONE, &[hash, key]),
            },
            (b"key?" | b"has_key?" | b"include?" | b"member?", &[key]) => match self.known_value(hash, key) {
                Some(found) => Some(self.constant(found.is_some())),
                None => self.try_leaf(helpers::hash_has_key as _, READS, Regions::NONE, &[hash, key]),
            },
            (b"[]=" | b"store", &[key, value]) => self.hash_store(hash, key, value),
            _ => return None,
        })
    }

    /// A field of the entry at `position`, which must hold a pair.
    fn entry_field(&mut self, hash: Ref, position: Ref, offset: usize) -> Step {
        let (position, used) = (self.require_fixnum(position)?, self.hash_count(hash, offset_of!(HashCell, used)));
        let position = self.require(Test::Words(Condition::Below), &[position, used], "bounds")?;
        let (entries, words) = (
            self.load(hash, Access::word(offset_of!(HashCell, entries), Regions::HASHES), Ty::WORD),
            self.constant(size_of::<Entry>() / 8),
        );
        let first_word = self.emit(Op::Int(IntOp::Mul), &[position, words], Ty::FIXNUM);
        let mut field = |offset: usize| {
            let access =
                Access { offset: Access::ELEMENT.offset + offset as i32, region: Regions::HASHES, ..Access::ELEMENT };
            self.emit(Op::Load(access), &[entries, first_word], Ty::ANY)
        };
        let (key, wanted) = (field(offset_of!(Entry, key)), field(offset));
        self.require_answer(Test::Is(Ty::UNDEF), &[key], false, "deleted").map(|_| wanted)
    }

    /// The position of the first pair from `start` on, or -1.
    fn hash_next(&mut self, hash: Ref, start: Ref) -> Step {
        let (start, used) = (self.require_fixnum(start)?, self.hash_count(hash, offset_of!(HashCell, used)));
        let (length, none) = (self.hash_length(hash), self.constant(-1));
        let skip = |this: &mut Self, _| {
            Some(this.leaf(helpers::hash_next as _, Some(Regions::HASHES), &[hash, start], Ty::FIXNUM))
        };
        let if_in_range =
            |this: &mut Self, _| this.either(Test::Words(Condition::Equal), &[length, used], |_, _| Some(start), skip);
        self.either(Test::Words(Condition::Below), &[start, used], if_in_range, |_, _| Some(none))
    }

    fn count_iteration(&mut self, hash: Ref, change: Ref) -> Step {
        let change = self.require_fixnum(change)?;
        self.writing_leaf(helpers::hash_count_iteration as _, Regions::HASHES, &[hash, change], Ty::NOTHING);
        Some(self.constant(Value::NIL))
    }

    /// `{**hash, **other}`, when both are fresh.
    fn double_splat(&mut self, hash: Ref, other: Ref) -> Option<Ref> {
        let pairs = [self.known_pairs(hash)?, self.known_pairs(other)?].concat();
        let merged = self.small_hash(&pairs)?;
        self.renew(hash, |_| merged)
    }

    pub(super) fn hash_primitive(&mut self, name: &[u8], args: &[Ref]) -> Option<Step> {
        let build: &dyn Fn(&mut Self, Ref) -> Step = match (name, args) {
            (b"double_splat", &[hash, other]) => return self.double_splat(hash, other).map(Some),
            (b"when_index", &[subject, table]) => {
                return Some(self.try_leaf(helpers::when_index as _, READS, Regions::NONE, &[subject, table]));
            }
            (b"pattern_check_hash", [_]) => &|_, hash| Some(hash),
            (b"hash_length", [_]) => &|this, hash| Some(this.hash_length(hash)),
            (b"hash_next", [_, _]) => &|this, hash| this.hash_next(hash, args[1]),
            (b"hash_key_at", [_, _]) => &|this, hash| this.entry_field(hash, args[1], offset_of!(Entry, key)),
            (b"hash_value_at", [_, _]) => &|this, hash| this.entry_field(hash, args[1], offset_of!(Entry, value)),
            (b"hash_count_iteration", [_, _]) => &|this, hash| this.count_iteration(hash, args[1]),
            (b"hash_store", [_, _, _]) => &|this, hash| this.hash_store(hash, args[1], args[2]),
            _ => return None,
        };
        Some(self.require_type(args[0], Type::Hash).and_then(|hash| build(self, hash)))
    }
}
