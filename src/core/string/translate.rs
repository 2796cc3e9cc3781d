//! The methods that go through a string with selectors: `count`, `delete`, `squeeze`, `tr` and `tr_s`.

use balas_vm::error::arity_error;
use balas_vm::heap::{Map, new_map};
use balas_vm::prelude::*;

use super::position::is_bytewise;
use super::selector::{CharList, Selector};
use super::{invalid_bytes, push_code, update};

/// Visits the code and the bytes of each character.
#[inline(always)]
fn each_code(string: RString, mut visit: impl FnMut(u32, &[u8])) -> Result<()> {
    let (mut rest, encoding) = (string.bytes(), string.encoding());
    if is_bytewise(string) {
        rest.iter().for_each(|byte| visit((*byte).into(), &[*byte]));
        return Ok(());
    }
    while !rest.is_empty() {
        let (code, len) = encoding.decode(rest).ok_or_else(|| invalid_bytes(encoding))?;
        visit(code, &rest[..len]);
        rest = &rest[len..];
    }
    Ok(())
}

/// The characters that pass `keep`, or `None` if all do.
#[inline(always)]
fn filtered(string: RString, mut keep: impl FnMut(u32) -> bool) -> Result<Option<RString>> {
    let copy = RString::new(string.bytes(), string.encoding());
    let (out, mut len) = (copy.builder().bytes_mut(), 0);
    each_code(string, |code, character| {
        let step = usize::from(keep(code));
        for byte in character {
            out[len] = *byte;
            len += step;
        }
    })?;
    copy.builder().resize(len)?;
    if string.is_ascii_only() {
        copy.set_code_range(CodeRange::SevenBit);
    }
    Ok((len < string.len()).then_some(copy))
}

fn required_selector(vm: &mut Vm, string: RString, selectors: &[Value]) -> Result<Selector> {
    if selectors.is_empty() { Err(arity_error(0, 1, usize::MAX)) } else { Selector::parse(vm, string, selectors) }
}

/// The one ASCII character of `text`, if that byte can be nothing else in `string`.
fn lone_byte(string: RString, text: RString) -> Option<u8> {
    let is_unambiguous = || string.encoding().is_utf8_like() || is_bytewise(string) && !string.encoding().is_dummy();
    match text.bytes() {
        [byte] if text.is_ascii_only() && is_unambiguous() => Some(*byte),
        _ => None,
    }
}

#[method(String)]
pub fn count(vm: &mut Vm, string: RString, selectors: &[Value]) -> Result<usize> {
    if let [only] = selectors
        && let Some(byte) = only.cast().and_then(|text| lone_byte(string, text))
        && !super::is_broken(string)
    {
        return Ok(memchr::memchr_iter(byte, string.bytes()).count());
    }
    let (selector, mut count) = (required_selector(vm, string, selectors)?, 0);
    each_code(string, |code, _| count += usize::from(selector.contains(code))).map(|()| count)
}

fn deleted(vm: &mut Vm, string: RString, selectors: &[Value]) -> Result<Option<RString>> {
    if string.is_empty() {
        return Ok(None);
    }
    let selector = required_selector(vm, string, selectors)?;
    filtered(string, |code| !selector.contains(code))
}

fn squeezed(vm: &mut Vm, string: RString, selectors: &[Value]) -> Result<Option<RString>> {
    let (selector, mut previous) = (Selector::parse(vm, string, selectors)?, u64::MAX);
    if is_bytewise(string) {
        return squeezed_bytes(string, &selector);
    }
    filtered(string, move |code| {
        (std::mem::replace(&mut previous, code.into()) != code.into()) | !selector.contains(code)
    })
}

/// Eight bytes with no two equal neighbours are copied at once.
fn squeezed_bytes(string: RString, selector: &Selector) -> Result<Option<RString>> {
    const LOW_BITS: u64 = 0x0101_0101_0101_0101;
    let (bytes, copy) = (string.bytes(), RString::new(string.bytes(), string.encoding()));
    let (out, mut len, mut at) = (copy.builder().bytes_mut(), bytes.len().min(1), 1);
    while at < bytes.len() {
        if let (Some(word), Some(before)) = (bytes[at..].first_chunk::<8>(), bytes[at - 1..].first_chunk()) {
            let changes = u64::from_le_bytes(*word) ^ u64::from_le_bytes(*before);
            let distinct = (changes.wrapping_sub(LOW_BITS) & !changes & LOW_BITS << 7).trailing_zeros() as usize / 8;
            out[len..len + 8].copy_from_slice(word);
            if distinct == 8 {
                (len, at) = (len + 8, at + 8);
                continue;
            }
            (len, at) = (len + distinct, at + distinct);
        }
        out[len] = bytes[at];
        len += usize::from(bytes[at] != bytes[at - 1] || !selector.contains(bytes[at].into()));
        at += 1;
    }
    copy.builder().resize(len)?;
    Ok((len < string.len()).then_some(copy))
}

/// What `tr` makes of each character.
struct Translation {
    low: [u32; 256],
    high: Map<u32, u32>,
    /// For the codes that are in neither.
    others: u32,
}

impl Translation {
    const UNCHANGED: u32 = u32::MAX;

    fn new(from: &CharList, to: &CharList, encoding: Encoding) -> Self {
        let last = to.ranges.last().map_or(Self::UNCHANGED, |range| *range.end());
        let others = if from.is_negated { last } else { Self::UNCHANGED };
        let mut translation = Self { low: [others; 256], high: new_map(), others };
        let mut targets = to.codes(encoding);
        for code in from.codes(encoding) {
            let target = if from.is_negated { Self::UNCHANGED } else { targets.next().unwrap_or(last) };
            match translation.low.get_mut(code as usize) {
                Some(slot) => *slot = target,
                None => drop(translation.high.insert(code, target)),
            }
        }
        translation
    }

    #[inline]
    fn get(&self, code: u32) -> Option<u32> {
        let target = *self.low.get(code as usize).or_else(|| self.high.get(&code)).unwrap_or(&self.others);
        (target != Self::UNCHANGED).then_some(target)
    }
}

/// Replaces bytes one for one. `None` if `map` picks none.
#[inline]
fn bytes_mapped(string: RString, map: impl Fn(u8) -> Option<u8>) -> Option<RString> {
    let first = string.bytes().iter().position(|byte| map(*byte).is_some())?;
    let copy = RString::new(string.bytes(), string.encoding());
    copy.builder().bytes_mut()[first..].iter_mut().for_each(|byte| *byte = map(*byte).unwrap_or(*byte));
    Some(copy)
}

fn translated(vm: &mut Vm, string: RString, from: RString, to: RString, squeeze: bool) -> Result<Option<RString>> {
    if string.is_empty() || from.is_empty() || to.is_empty() {
        return deleted(vm, string, &[from.value()]);
    }
    if !squeeze
        && let (Some(from), Some(to)) = (lone_byte(string, from), lone_byte(string, to))
        && !super::is_broken(string)
    {
        let copy = bytes_mapped(string, |byte| (byte == from).then_some(to));
        return Ok(copy.inspect(|copy| copy.set_code_range(string.known_code_range())));
    }
    let (first, second) = (string.check_encoding(from)?, string.check_encoding(to)?);
    let encoding = if first == second { first } else { from.check_encoding(to)? };
    let (sources, targets) = (CharList::parse(from, encoding, true)?, CharList::parse(to, encoding, false)?);
    let translation = Translation::new(&sources, &targets, encoding);
    if !squeeze && is_bytewise(string) && (to.is_ascii_only() || encoding.is_single_byte()) {
        let copy = bytes_mapped(string, |byte| translation.get(byte.into()).map(|code| code as u8));
        return copy.map(|copy| copy.builder().set_encoding(encoding).map(|()| copy)).transpose();
    }
    let (mut out, mut previous, mut is_changed) = (Vec::with_capacity(string.len()), None, false);
    each_code(string, |code, character| {
        let target = translation.get(code);
        match target {
            None => out.extend_from_slice(character),
            Some(_) if squeeze && target == previous => {}
            Some(target) => push_code(&mut out, encoding, target),
        }
        is_changed |= target.is_some();
        previous = target;
    })?;
    Ok(is_changed.then(|| RString::new(&out, encoding)))
}

/// Defines a method and its bang form from an expression that gives the changed text, if any.
macro_rules! changing_methods {
    ($($name:ident $in_place:ident $bang:literal |$vm:ident, $string:ident $(, $argument:ident: [$($kind:tt)+])*| $changed:expr;)*) => {$(
        #[method(String, copies)]
        pub fn $name($vm: &mut Vm, $string: RString $(, $argument: $($kind)+)*) -> Result<RString> {
            Ok($changed?.unwrap_or_else(|| $string.dup()))
        }

        #[method(String, $bang, copies)]
        pub fn $in_place($vm: &mut Vm, $string: RString $(, $argument: $($kind)+)*) -> Result<Option<RString>> {
            let changed = $changed?;
            $string.check_modifiable($vm)?;
            update($vm, $string, changed)
        }
    )*};
}

changing_methods! {
    delete delete_in_place "delete!" |vm, string, selectors: [&[Value]]| deleted(vm, string, selectors);
    squeeze squeeze_in_place "squeeze!" |vm, string, selectors: [&[Value]]| squeezed(vm, string, selectors);
    tr tr_in_place "tr!" |vm, string, from: [RString], to: [RString]| translated(vm, string, from, to, false);
    tr_s tr_s_in_place "tr_s!" |vm, string, from: [RString], to: [RString]| translated(vm, string, from, to, true);
}
