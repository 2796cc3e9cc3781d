//! Binds arguments to parameters at compile time. It covers the calls whose shape is fixed, and gives up on the rest.

use balas_vm::code::RCode;
use balas_vm::object::hash::RUBY2_KEYWORDS;
use balas_vm::prelude::*;
use balas_vm::value::flags;

use super::calls::Call;
use super::{Builder, Step};
use crate::ir::{Condition, Ref, Test};
use crate::units::Assumption;

impl Builder<'_> {
    /// One value for each parameter of `code`.
    pub(super) fn bind(&mut self, code: RCode, is_strict: bool, call: Call) -> Step<Vec<Ref>> {
        let parameters = &code.bytecode.parameters;
        let (required, optional, post) =
            (parameters.required.into(), parameters.optional.into(), parameters.post.into());
        let (min, has_keywords): (usize, _) = (required + post, !call.keyword_names.is_empty());
        let mut values = call.positional.to_vec();
        if parameters.packs {
            if call.splat || has_keywords {
                return self.give_up();
            }
            let packed = match values[..] {
                [] => self.constant(Value::NIL),
                [only] => only,
                _ => self.new_array(&values),
            };
            return Some([packed, self.constant(values.len())][..required].to_vec());
        }
        if call.splat {
            let array = values.pop()?;
            if !code.is_simple || has_keywords || values.len() > required || (!is_strict && required < 2) {
                return self.give_up();
            }
            let elements = self.elements_of_length(array, required - values.len())?;
            self.require_no_keywords(&elements)?;
            values.extend(elements);
        } else if !is_strict && parameters.spreads && values.len() == 1 && !has_keywords {
            if !code.is_simple {
                return self.give_up();
            }
            values = self.leading_elements(values[0], required)?;
        }
        let (mut names, mut named) = (call.keyword_names, call.keyword_values);
        if has_keywords && !parameters.takes_keywords() {
            if parameters.refuses_keywords || code.is_ruby2_keywords.get() {
                return self.give_up();
            }
            if parameters.rest {
                self.assume(Assumption::PlainSplat(code));
            }
            values.push(self.keyword_hash(names, named));
            (names, named) = (&[], &[]);
        }
        if is_strict && (values.len() < min || (!parameters.rest && values.len() > min + optional)) {
            return self.give_up();
        }

        let (nil, omitted) = (self.constant(Value::NIL), self.constant(Value::UNDEF));
        values.resize(values.len().max(min), nil);
        let given_optional = (values.len() - min).min(optional);
        let mut others = values.split_off(required + given_optional);
        values.resize(required + optional, omitted);
        if parameters.rest {
            let middle: Vec<_> = others.drain(..others.len() - post).collect();
            values.push(self.new_array(&middle));
        }
        values.extend(&others[..post]);

        for keyword in &parameters.keywords {
            match names.iter().position(|name| *name == keyword.name) {
                Some(at) => values.push(named[at]),
                None if keyword.required => return self.give_up(),
                None => values.push(omitted),
            }
        }
        let is_extra = |(name, _): &(&Id, &Ref)| parameters.keywords.iter().all(|keyword| keyword.name != **name);
        let (extra_names, extra): (Vec<Id>, Vec<Ref>) = names.iter().zip(named).filter(is_extra).unzip();
        if parameters.keyword_rest {
            values.push(self.keyword_hash(&extra_names, &extra));
        } else if !extra.is_empty() {
            return self.give_up();
        }
        Some(values)
    }

    /// The elements of a splat that has just `count` of them.
    pub(super) fn elements_of_length(&mut self, array: Ref, count: usize) -> Step<Vec<Ref>> {
        let (length, expected) = (self.array_length(array), self.constant(count));
        self.require(Test::Words(Condition::Equal), &[length, expected], "arity")?;
        self.leading_elements(array, count)
    }

    /// A splat whose last element is a Hash that `ruby2_keywords` collected passes it as keywords.
    pub(super) fn require_no_keywords(&mut self, elements: &[Ref]) -> Step<()> {
        let collected = Test::Flags { mask: flags::TYPE | RUBY2_KEYWORDS, bits: Type::Hash as u64 | RUBY2_KEYWORDS };
        elements.last().map_or(Some(()), |last| self.require_answer(collected, &[*last], false, "keywords").map(drop))
    }
}
