//! Strings, inline or through helpers that keep registers intact.

use std::mem::offset_of;

use balas_bytecode::Reg;
use balas_gc::SizeClass;
use balas_vm::object::string::{CODE_RANGE, CODE_RANGE_SHIFT, ENCODING, NOT_EMBEDDED, NOT_WRITABLE, StringCell};
use balas_vm::prelude::*;
use balas_vm::value::flags;

use super::{Builder, Step};
use crate::helpers;
use crate::ir::{Access, Condition, IntOp, Op, Ref, Regions, Test, Ty};

const LENGTH: Access = Access::word(offset_of!(StringCell, len), Regions::STRING_STORAGE);
const STORAGE: Access = Access::word(offset_of!(StringCell, ptr), Regions::STRING_STORAGE);
pub const CONTENT: Regions =
    Regions::STRING_STORAGE.with(Regions::BYTES).with(Regions::CODE_RANGE).with(Regions::HEADER);
const IS_SEVEN_BIT: Test = Test::Flags { mask: CODE_RANGE, bits: (CodeRange::SevenBit as u64) << CODE_RANGE_SHIFT };
const IS_BINARY: Test = Test::Flags { mask: ENCODING, bits: 0 };

impl Builder<'_> {
    pub(super) fn new_string(&mut self, literal: Ref, chilled: bool) -> Ref {
        if let Some(copy) =
            self.graph.value_of(literal).and_then(Value::cast).and_then(|text| self.small_string(text, chilled))
        {
            return copy;
        }
        let (ty, chilled) = (self.fresh_type(classes::String.get()), self.word(chilled.into()));
        self.leaf(helpers::new_string as _, None, &[literal, chilled], ty)
    }

    pub(super) fn stringify(&mut self, src: Reg, site: u32) -> Step {
        let (value, code, integer) = (self.get(src), self.code(), classes::Integer.get());
        let cache = &code.call_caches[site as usize];
        let keeps_fixnums = cache.classes.iter().any(|class| class == integer)
            && !self.may_be_refined(id!("to_s"))
            && self.has_builtin(integer, id!("to_s"));
        let fast = |this: &mut Self| {
            this.fallback.is_cautious |= cache.classes.iter().any(|class| class != integer || !keeps_fixnums);
            let as_string =
                |this: &mut Self, value| this.require(Test::has_type(Type::String), &[value], super::WRONG_CLASS);
            if keeps_fixnums {
                this.either(Test::Is(Ty::FIXNUM), &[value], |_, n| Some(n), as_string)
            } else {
                as_string(this, value)
            }
        };
        self.attempt(fast, |this| {
            let fixed = [this.constant(code), this.word(site as usize), value];
            Some(this.call_runtime(helpers::stringify as _, &fixed, &[]))
        })
    }

    fn byte_count(&mut self, string: Ref) -> Ref {
        let length = self.load(string, LENGTH, Ty::WORD);
        self.pure(Op::Tag, &[length], Ty::FIXNUM)
    }

    /// The operands that address a byte.
    fn byte_address(&mut self, string: Ref, index: Ref) -> Step<[Ref; 2]> {
        let (index, length) = (self.require_fixnum(index)?, self.byte_count(string));
        let index = self.require(Test::Words(Condition::Below), &[index, length], "bounds")?;
        Some([self.load(string, STORAGE, Ty::WORD), self.emit(Op::Untag, &[index], Ty::WORD)])
    }

    fn get_byte(&mut self, string: Ref, index: Ref) -> Step {
        let address = self.byte_address(string, index)?;
        let byte = self.emit(Op::Load(Access::BYTE), &address, Ty::WORD);
        Some(self.emit(Op::Tag, &[byte], Ty::FIXNUM))
    }

    /// The byte of the character at `index` in ASCII text. Other text is common, so this never guards.
    fn ascii_at(&mut self, string: Ref, index: Ref) -> Step {
        self.fallback.is_cautious = true;
        let index = self.require_fixnum(index)?;
        let string = self.require(IS_SEVEN_BIT, &[string], "multibyte")?;
        let address = self.byte_address(string, index)?;
        Some(self.emit(Op::Load(Access::BYTE), &address, Ty::WORD))
    }

    fn character_at(&mut self, string: Ref, index: Ref) -> Step {
        let byte = self.ascii_at(string, index)?;
        let flags = self.load(string, Access::word(0, Regions::HEADER.with(Regions::CODE_RANGE)), Ty::WORD);
        let kept = self.word((flags::TYPE | NOT_EMBEDDED | ENCODING | CODE_RANGE) as usize);
        let (start, class) = (size_of::<StringCell>(), SizeClass::holding(size_of::<StringCell>() + 8));
        let words = [
            self.emit(Op::Int(IntOp::And), &[flags, kept], Ty::WORD),
            self.constant(classes::String.get()),
            self.word(1),
            self.word(start),
            self.word(class.size() - start - 1),
            byte,
        ];
        let ty = self.fresh_type(classes::String.get());
        Some(self.emit(Op::Allocate { class, self_pointer: Some((offset_of!(StringCell, ptr) / 8) as u8) }, &words, ty))
    }

    /// Strings that differ usually do so in their length or their first byte, which even an empty one has.
    fn equal_strings(&mut self, a: Ref, b: Ref) -> Step {
        let (lengths, unequal) = ([self.byte_count(a), self.byte_count(b)], self.constant(false));
        let compare =
            |this: &mut Self, _| Some(this.leaf(helpers::strings_equal as _, Some(CONTENT), &[a, b], Ty::BOOL));
        let compare_first = |this: &mut Self, _| {
            let first = [a, b].map(|string| {
                let address = [this.load(string, STORAGE, Ty::WORD), this.word(0)];
                this.emit(Op::Load(Access::BYTE), &address, Ty::WORD)
            });
            this.either(Test::Words(Condition::Equal), &first, compare, |_, _| Some(unequal))
        };
        self.either(Test::Words(Condition::Equal), &lengths, compare_first, |_, _| Some(unequal))
    }

    fn set_byte(&mut self, string: Ref, index: Ref, value: Ref) -> Step {
        let value = self.require_fixnum(value)?;
        self.require(Test::Flags { mask: NOT_WRITABLE, bits: 0 }, &[string], "frozen or shared")?;
        let [storage, index] = self.byte_address(string, index)?;
        let byte = self.emit(Op::Untag, &[value], Ty::WORD);
        self.emit(Op::Store(Access::BYTE), &[storage, index, byte], Ty::NOTHING);
        let forget = |this: &mut Self, _| {
            // The third byte of the flags holds the code range, and nothing that is ever hoisted.
            let access = Access { offset: 2, width: 1, scale: 0, region: Regions::CODE_RANGE };
            let (bits, mask) = (this.load(string, access, Ty::WORD), this.word((!CODE_RANGE >> 16) as u8 as usize));
            let cleared = this.emit(Op::Int(IntOp::And), &[bits, mask], Ty::WORD);
            this.emit(Op::Store(access), &[string, cleared], Ty::NOTHING);
            Some(value)
        };
        let if_ascii = |this: &mut Self, _| {
            let limit = this.constant(128);
            this.either(Test::Words(Condition::Below), &[value, limit], |_, _| Some(value), forget)
        };
        let if_known = |this: &mut Self, _| this.either(IS_SEVEN_BIT, &[string], if_ascii, forget);
        self.either(Test::Flags { mask: CODE_RANGE, bits: 0 }, &[string], |_, _| Some(value), if_known)
    }

    pub(super) fn string_intrinsic(&mut self, name: &[u8], string: Ref, args: &[Ref]) -> Option<Step> {
        Some(match (name, args) {
            (b"to_s" | b"to_str", []) if self.known_class(string) == Some(classes::String.get()) => Some(string),
            (b"bytesize", []) => Some(self.byte_count(string)),
            (b"empty?", []) => {
                let operands = [self.byte_count(string), self.constant(0)];
                Some(self.answer(Test::Words(Condition::Equal), &operands, true))
            }
            (b"length" | b"size", []) => {
                self.fallback.is_cautious = true;
                let binary = |this: &mut Self, string| this.require(IS_BINARY, &[string], "multibyte");
                self.either(IS_SEVEN_BIT, &[string], |_, string| Some(string), binary).map(|_| self.byte_count(string))
            }
            (b"getbyte", &[index]) => self.get_byte(string, index),
            (b"setbyte", &[index, value]) => self.set_byte(string, index, value),
            (b"==" | b"===" | b"eql?", &[other]) => {
                self.require_type(other, Type::String).and_then(|other| self.equal_strings(string, other))
            }
            (b"[]" | b"slice", &[index]) if self.ty(index).may_be(Ty::FIXNUM) => self.character_at(string, index),
            (b"ord", []) => {
                let first = self.constant(0);
                self.ascii_at(string, first).map(|byte| self.emit(Op::Tag, &[byte], Ty::FIXNUM))
            }
            (b"<<", &[other]) => {
                self.try_leaf(helpers::string_append as _, None, CONTENT, &[string, other]).map(|_| string)
            }
            _ => return None,
        })
    }
}
