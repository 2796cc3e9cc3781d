//! `String#split`, and `$;`.

use balas_vm::prelude::*;

use super::search::{Needle, check_not_broken};
use super::source::as_ascii;
use super::{RRegexp, Searcher};
use crate::io::globals::{define_exported, rb_fs};

/// Receives the fields.
struct Fields {
    string: RString,
    array: RArray,
    block: Block,
    /// Empty fields that are held back because they may be trailing ones; `None` if those are wanted.
    pending_empty: Option<usize>,
    /// How many more times the string may be cut.
    cuts_left: usize,
}

impl Fields {
    #[inline]
    fn add(&mut self, vm: &mut Vm, start: usize, end: usize) -> Result<()> {
        if let Some(pending) = &mut self.pending_empty {
            if start >= end {
                *pending += 1;
                return Ok(());
            }
            for _ in 0..std::mem::take(pending) {
                self.deliver(vm, 0, 0)?;
            }
        }
        self.deliver(vm, start, end)
    }

    #[inline]
    fn deliver(&self, vm: &mut Vm, start: usize, end: usize) -> Result<()> {
        let field = self.string.byte_slice(start, end.saturating_sub(start))?.value();
        if self.block.is_given() { self.block.call(vm, &[field]).map(drop) } else { self.array.builder().push(field) }
    }

    /// Adds a field that a separator ended.
    #[inline]
    fn cut(&mut self, vm: &mut Vm, start: usize, end: usize) -> Result<()> {
        self.cuts_left -= 1;
        self.add(vm, start, end)
    }

    // Each way of splitting returns where the last field starts.

    fn at_white_space(&mut self, vm: &mut Vm) -> Result<usize> {
        check_not_broken(self.string)?;
        let (bytes, encoding) = (self.string.bytes(), self.string.encoding());
        let is_space = |byte: u8| matches!(byte, b' ' | b'\t'..=b'\r');
        // No ASCII-compatible encoding has white space as a later byte of a character.
        let unit = encoding.min_len();
        let skip = |from: usize, spaces: bool| match unit {
            1 => from + bytes[from..].iter().take_while(|&&byte| is_space(byte) == spaces).count(),
            _ => {
                let is_skipped = |char: &&[u8]| as_ascii(char, encoding).is_some_and(is_space) == spaces;
                from + bytes[from..].chunks(unit).take_while(is_skipped).count() * unit
            }
        };
        let mut start = skip(0, true);
        while self.cuts_left > 0
            && let end = skip(start, false)
            && end < bytes.len()
        {
            self.cut(vm, start, end)?;
            start = skip(end, true);
        }
        Ok(start)
    }

    fn between_chars(&mut self, vm: &mut Vm) -> Result<usize> {
        check_not_broken(self.string)?;
        let mut start = 0;
        for char in self.string.encoding().chars(self.string.bytes()).take(self.cuts_left) {
            self.cut(vm, start, start + char.len())?;
            start += char.len();
        }
        Ok(start)
    }

    fn at_matches(&mut self, vm: &mut Vm, needle: Needle) -> Result<usize> {
        check_not_broken(self.string)?;
        let mut searcher = Searcher::for_needle(vm, needle, self.string)?;
        if self.block.is_given() {
            searcher.detach();
        }
        let (mut start, mut from) = (0, 0);
        while self.cuts_left > 0 && searcher.forward(vm, from)?.is_some() {
            let (match_start, match_end) = searcher.span();
            // An empty match at the start of a field does not end it.
            if match_end == start {
                from = searcher.next_char(from);
                continue;
            }
            self.cut(vm, start, match_start)?;
            (start, from) = (match_end, match_end);
            for (start, end) in (1..searcher.group_count()).filter_map(|group| searcher.captures().span(group)) {
                self.add(vm, start, end)?;
            }
        }
        Ok(start)
    }
}

#[method(String)]
pub fn split(
    vm: &mut Vm,
    string: RString,
    separator: Option<Value>,
    limit: Option<i32>,
    block: Block,
) -> Result<Value> {
    let limit = limit.unwrap_or(0);
    let separator = match separator.and_then(Value::non_nil) {
        _ if limit == 1 => None,
        Some(separator) => Some(separator.to::<Needle>(vm)?),
        None => default_separator(vm)?,
    };
    let mut fields = Fields {
        string: if block.is_given() { string.frozen_copy() } else { string },
        array: RArray::new(),
        block,
        pending_empty: (limit == 0).then_some(0),
        cuts_left: if limit > 0 { limit as usize - 1 } else { usize::MAX },
    };
    if let Some(Needle::Text(text)) = separator {
        check_not_broken(text)?;
    }
    let last_start = match separator {
        _ if limit == 1 => 0,
        None => fields.at_white_space(vm)?,
        Some(Needle::Text(text)) if text.is_empty() => fields.between_chars(vm)?,
        Some(Needle::Text(text)) if is_one_space(text) => fields.at_white_space(vm)?,
        Some(Needle::Regexp(regexp)) if regexp.source()?.is_empty() => fields.between_chars(vm)?,
        Some(needle) => fields.at_matches(vm, needle)?,
    };
    if !fields.string.is_empty() {
        fields.add(vm, last_start, fields.string.len())?;
    }
    Ok(if block.is_given() { string.value() } else { fields.array.value() })
}

fn is_one_space(text: RString) -> bool {
    text.len() == text.encoding().min_len() && as_ascii(text.bytes(), text.encoding()) == Some(b' ')
}

fn default_separator(vm: &mut Vm) -> Result<Option<Needle>> {
    let Some(separator) = rb_fs.get().non_nil() else { return Ok(None) };
    vm.warn_deprecated("$; is set to non-nil value")?;
    separator.to(vm).map(Some)
}

fn admit_field_separator(vm: &mut Vm, name: Id, value: Value) -> Result<Value> {
    let value = match value.non_nil().filter(|value| !value.is::<RRegexp>()) {
        Some(text) => text
            .try_string(vm)?
            .ok_or_else(|| err!(TypeError, "value of {} must be String or Regexp", name.symbol()))?
            .value(),
        None => value,
    };
    if !value.is_nil() {
        vm.warn_deprecated("non-nil '$;' is deprecated")?;
    }
    Ok(value)
}

#[init]
fn define_field_separator(_: &mut Vm) -> Result<()> {
    define_exported!(["$;", "$-F"], rb_fs, admit_field_separator);
    Ok(())
}
