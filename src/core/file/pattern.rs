//! Shell patterns: `File.fnmatch`, and the matching that `Dir.glob` does for each name.

use balas_vm::prelude::*;

use super::braces::Braces;
use super::{FilePath, check_no_nul};

pub const NO_ESCAPE: i32 = 1;
pub const PATHNAME: i32 = 2;
pub const DOT_MATCH: i32 = 4;
pub const CASE_FOLD: i32 = 8;
pub const BRACES: i32 = 16;

#[derive(Clone, Copy)]
pub struct Matcher {
    pub flags: i32,
    pub encoding: Encoding,
}

impl Matcher {
    fn has(self, flag: i32) -> bool {
        self.flags & flag != 0
    }

    /// Takes one character from the front of `text`.
    pub fn next<'a>(self, text: &mut &'a [u8]) -> Option<&'a [u8]> {
        let len = if text.first()?.is_ascii() { 1 } else { self.encoding.char_len(text) };
        text.split_off(..len)
    }

    /// Takes one character of a pattern, without the backslash that quotes it.
    pub fn next_literal<'a>(self, pattern: &mut &'a [u8]) -> Option<&'a [u8]> {
        if !self.has(NO_ESCAPE) && pattern.len() > 1 && pattern[0] == b'\\' {
            *pattern = &pattern[1..];
        }
        self.next(pattern)
    }

    fn code(self, character: &[u8]) -> u32 {
        let code = self.encoding.decode(character).map_or(character[0].into(), |(code, _)| code);
        if self.has(CASE_FOLD) && code < 128 { (code as u8).to_ascii_uppercase().into() } else { code }
    }

    /// Takes a bracket expression, which follows its `[`. `None` if it is never closed.
    fn bracket(self, pattern: &mut &[u8], character: &[u8]) -> Option<bool> {
        let is_negated = matches!(pattern.first(), Some(b'!' | b'^'));
        *pattern = &pattern[usize::from(is_negated)..];
        let (code, mut is_found) = (self.code(character), false);
        while *pattern.first()? != b']' {
            let (low, mut high) = (self.next_literal(pattern)?, None);
            if matches!(pattern, [b'-', after, ..] if *after != b']') {
                *pattern = &pattern[1..];
                high = self.next_literal(pattern);
            }
            let is_within = |high| high == character || (self.code(low)..=self.code(high)).contains(&code);
            is_found |= low == character || is_within(high.unwrap_or(low));
        }
        *pattern = &pattern[1..];
        Some(is_found != is_negated)
    }

    /// Matches a whole name, in which a slash is like any other character.
    pub fn matches_name(self, mut pattern: &[u8], mut name: &[u8]) -> bool {
        if !self.has(DOT_MATCH) && name.starts_with(b".") && self.next_literal(&mut { pattern }) != Some(b".") {
            return false;
        }
        // Only the last star ever needs to take more, so the time is at worst the product of the lengths.
        let mut star = None;
        loop {
            if let [b'*', rest @ ..] = pattern {
                (pattern, star) = (rest, Some((rest, name)));
                continue;
            }
            let Some(character) = self.next(&mut name) else {
                return pattern.is_empty() || (pattern == b"\\" && !self.has(NO_ESCAPE));
            };
            let is_match = match pattern {
                [b'?', ..] => self.next(&mut pattern).is_some(),
                [b'[', ..] => self.next(&mut pattern).and_then(|_| self.bracket(&mut pattern, character)) == Some(true),
                _ => self.next_literal(&mut pattern).is_some_and(|it| {
                    it == character || (self.has(CASE_FOLD) && self.code(it) == self.code(character))
                }),
            };
            if !is_match {
                let Some((after_star, taken)) = &mut star else { return false };
                self.next(taken);
                (pattern, name) = (after_star, taken);
            }
        }
    }

    /// Splits a pattern at its slashes, quoted or not.
    pub fn components(self, pattern: &[u8]) -> Vec<&[u8]> {
        let (mut parts, mut start, mut rest) = (Vec::new(), pattern, pattern);
        loop {
            let before = rest.len();
            match self.next_literal(&mut rest) {
                Some(b"/") => {
                    parts.push(&start[..start.len() - before]);
                    start = rest;
                }
                Some(_) => {}
                None => return [parts, vec![start]].concat(),
            }
        }
    }

    fn matches(self, pattern: &[u8], path: &[u8]) -> bool {
        if !self.has(PATHNAME) {
            return self.matches_name(pattern, path);
        }
        let (patterns, names) = (self.components(pattern), path.split(|byte| *byte == b'/').collect::<Vec<_>>());
        let (mut at, mut done, mut recursion) = (0, 0, None);
        loop {
            if at + 1 < patterns.len() && patterns[at] == b"**" {
                at += 1;
                recursion = Some((at, done));
            } else if at == patterns.len() && done == names.len() {
                return true;
            } else if patterns
                .get(at)
                .zip(names.get(done))
                .is_some_and(|(pattern, name)| self.matches_name(pattern, name))
            {
                (at, done) = (at + 1, done + 1);
            } else {
                let may_skip = |(_, skipped): &(usize, usize)| {
                    skipped + 1 < names.len() && (self.has(DOT_MATCH) || !names[*skipped].starts_with(b"."))
                };
                let Some((after, skipped)) = recursion.filter(may_skip) else { return false };
                (at, done, recursion) = (after, skipped + 1, Some((after, skipped + 1)));
            }
        }
    }
}

#[method(File, "fnmatch", "fnmatch?", singleton)]
fn fnmatch(vm: &mut Vm, _: Value, pattern: RString, path: FilePath, flags: Option<i32>) -> Result<bool> {
    check_no_nul(pattern)?;
    let Some(encoding) = pattern.compatible_encoding(path.string()) else { return Ok(false) };
    let matcher = Matcher { flags: flags.unwrap_or(0), encoding };
    if matcher.has(BRACES) {
        Braces::parse(matcher, pattern.bytes()).any(vm, |_, pattern| Ok(matcher.matches(pattern, path.bytes())))
    } else {
        Ok(matcher.matches(pattern.bytes(), path.bytes()))
    }
}
