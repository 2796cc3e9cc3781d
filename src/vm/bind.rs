//! Binding arguments to the parameters of a body of bytecode.

use crate::args::keyword_error;
use crate::code::RCode;
use crate::error::arity_message;
use crate::object::hash::RUBY2_KEYWORDS;
use crate::{Args, Error, Id, Named, RArray, RHash, Result, Value, Values, Vm, err, raise};

/// Like [`Args`], but keywords that were written out need no Hash.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub positional: &'a [Value],
    pub keywords: Given<'a>,
}

#[derive(Clone, Copy)]
pub enum Given<'a> {
    None,
    Named(&'a [Id], &'a [Value]),
    Hash(RHash),
}

impl<'a> From<&Args<'a>> for Arguments<'a> {
    #[inline(always)]
    fn from(args: &Args<'a>) -> Self {
        let (positional, keywords) = args.split_keywords();
        Self { positional, keywords: keywords.0.map_or(Given::None, Given::Hash) }
    }
}

impl Given<'_> {
    fn len(self) -> usize {
        match self {
            Self::None => 0,
            Self::Named(names, _) => names.len(),
            Self::Hash(hash) => hash.len(),
        }
    }

    fn get(self, name: Id) -> Option<Value> {
        match self {
            Self::None => None,
            Self::Named(names, values) => names.iter().position(|given| *given == name).map(|at| values[at]),
            Self::Hash(hash) => hash.get_immediate(name.value()),
        }
    }

    /// A new Hash of the keywords.
    pub fn to_hash(self) -> Result<RHash> {
        match self {
            Self::None => Ok(RHash::new()),
            Self::Hash(hash) => Ok(hash.dup()),
            Self::Named(names, values) => {
                let hash = RHash::with_capacity(names.len())?;
                names.iter().zip(values).try_for_each(|(name, value)| hash.insert_immediate(name.value(), *value))?;
                Ok(hash)
            }
        }
    }
}

/// Fills `slots`, one for each parameter and all nil so far. A `strict` body (a method or a lambda) checks the count.
pub fn bind(vm: &mut Vm, code: RCode, strict: bool, arguments: &Arguments, slots: &mut [Value]) -> Result<()> {
    let parameters = &code.bytecode.parameters;
    let Arguments { mut positional, mut keywords } = *arguments;
    let (required, post) = (usize::from(parameters.required), usize::from(parameters.post));
    let (optional, min) = (usize::from(parameters.optional), required + post);

    let has_keywords = !matches!(keywords, Given::None);
    if has_keywords && parameters.refuses_keywords {
        raise!(ArgumentError, "no keywords accepted");
    }
    let widened;
    if has_keywords && !parameters.takes_keywords() {
        let hash = std::mem::replace(&mut keywords, Given::None).to_hash()?;
        hash.set_flag(RUBY2_KEYWORDS, code.is_ruby2_keywords.get());
        widened = Values::joined(&[positional, &[hash.value()]])?;
        positional = &widened;
    } else if let [only] = positional
        && !strict
        && !has_keywords
        && parameters.spreads
        && let Some(array) = only.try_array(vm)?
    {
        // Nothing runs Ruby code from here until the elements have been copied.
        positional = array.elements();
    }

    if parameters.packs {
        slots.copy_from_slice(&packed(positional)[..slots.len()]);
        return Ok(());
    }

    let max = if parameters.rest { usize::MAX } else { min + optional };
    if strict && !(min..=max).contains(&positional.len()) {
        return Err(wrong_count(code, positional.len(), min, max));
    }
    let (lead, others) = positional.split_at(required.min(positional.len()));
    let spare = others.len().saturating_sub(post);
    let (given_optional, others) = others.split_at(optional.min(spare));
    let (middle, tail) = others.split_at(if parameters.rest { spare - given_optional.len() } else { 0 });
    let (slots, keyword_slots) = slots.split_at_mut(parameters.positional_slots());
    slots[..lead.len()].copy_from_slice(lead);
    for index in 0..optional {
        slots[required + index] = given_optional.get(index).copied().unwrap_or(Value::UNDEF);
    }
    let post_start = slots.len() - post;
    slots[post_start..].iter_mut().zip(tail).for_each(|(slot, value)| *slot = *value);
    if parameters.rest {
        slots[required + optional] = RArray::try_from_slice(middle)?.value();
    }
    if parameters.takes_keywords() { bind_keywords(vm, code, keywords, keyword_slots) } else { Ok(()) }
}

fn bind_keywords(vm: &mut Vm, code: RCode, given: Given, slots: &mut [Value]) -> Result<()> {
    let parameters = &code.bytecode.parameters;
    let (mut matched, mut is_complete) = (0, true);
    for (keyword, slot) in parameters.keywords.iter().zip(&mut *slots) {
        *slot = given.get(keyword.name).unwrap_or(Value::UNDEF);
        matched += usize::from(!slot.is_undef());
        is_complete &= !(keyword.required && slot.is_undef());
    }
    if !is_complete {
        return keyword_error(vm, "missing", &missing_keywords(code, given));
    }
    if matched == given.len() && !parameters.keyword_rest {
        return Ok(());
    }
    let others = if matched == given.len() { RHash::new() } else { given.to_hash()? };
    parameters.keywords.iter().for_each(|keyword| _ = others.remove_immediate(keyword.name.value()));
    match slots.get_mut(parameters.keywords.len()) {
        Some(rest) => *rest = others.value(),
        None => return keyword_error(vm, "unknown", &others.iter().map(|(key, _)| key).collect::<Values>()),
    }
    Ok(())
}

fn missing_keywords(code: RCode, given: Given) -> Values {
    let required = code.bytecode.parameters.keywords.iter().filter(|keyword| keyword.required);
    required.map(|keyword| keyword.name).filter(|name| given.get(*name).is_none()).collect()
}

#[cold]
fn wrong_count(code: RCode, count: usize, min: usize, max: usize) -> Error {
    let required = code.bytecode.parameters.keywords.iter().filter(|keyword| keyword.required);
    let names: Vec<_> = required.map(|keyword| keyword.name.symbol().to_string()).collect();
    let hint = match names.len() {
        0 => String::new(),
        1 => format!("; required keyword: {}", names[0]),
        _ => format!("; required keywords: {}", names.join(", ")),
    };
    err!(ArgumentError, "{}{hint})", arity_message(count, min, max))
}

/// The parameters of a builtin's block `|packed, count|`.
#[inline(always)]
pub(crate) fn packed(values: &[Value]) -> [Value; 2] {
    let all = if values.len() > 1 { Some(RArray::from_slice(values).value()) } else { values.first().copied() };
    [all.into(), values.len().into()]
}
