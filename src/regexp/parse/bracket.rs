//! Character classes in brackets.

use balas_encoding::CType;

use super::{Parser, Repertoire, syntax};
use crate::class::Class;
use crate::error::{Result, refuse};
use crate::tree::Node;

/// Longer text after `[:` is not taken for a misspelt name.
const POSIX_NAME_LIMIT: usize = 20;

/// A class under construction.
#[derive(Clone, Default)]
pub(super) struct Members {
    pub all: Class,
    /// The members that may fold across the ASCII boundary; see `Class::add_case_variants`.
    crossing: Class,
}

impl From<Class> for Members {
    fn from(class: Class) -> Self {
        Self { all: class.clone(), crossing: class }
    }
}

impl Members {
    pub fn confined(all: Class) -> Self {
        Self { all, crossing: Class::default() }
    }

    pub fn negated(self) -> Self {
        let crossing = if self.crossing.ranges().is_empty() { self.crossing } else { self.crossing.negated() };
        Self { all: self.all.negated(), crossing }
    }

    pub fn negated_if(self, negate: bool) -> Self {
        if negate { self.negated() } else { self }
    }

    fn add(&mut self, other: &Self) {
        self.all.add(&other.all);
        self.crossing.add(&other.crossing);
    }

    fn intersected(self, other: Option<Self>) -> Self {
        let Some(other) = other else { return self };
        Self { all: self.all.intersection(&other.all), crossing: self.crossing.intersection(&other.crossing) }
    }
}

enum Item {
    Char(u32),
    /// `\w`, `\p{...}` or a POSIX bracket.
    Named(Members),
    Nested(Members),
}

/// What a `-` would follow. A nested class does not count, so `[a[d]-c]` has the range `a-c`.
#[derive(Clone, Copy, PartialEq)]
enum Previous {
    Nothing,
    /// It is not among the members yet.
    Char(u32),
    /// A character and a dash.
    OpenRange(u32),
    Named,
}

impl Parser<'_> {
    /// Parses what follows a `[`.
    pub(super) fn bracket(&mut self) -> Result<Node> {
        let negated = self.eat(b'^');
        let members = self.nested(Self::members)?;
        Ok(self.class_node(members, negated))
    }

    pub(super) fn class_node(&self, members: Members, negated: bool) -> Node {
        let (mut class, ignore_case) = (members.all, self.flags.options.ignore_case);
        if ignore_case {
            class.add_case_variants(&members.crossing, self.tree.encoding);
        }
        let expands = ignore_case && !negated && members.crossing.overlaps(0x80, u32::MAX);
        Node::Class { class: class.negated_if(negated), expands }
    }

    pub(super) fn ctype_members(&self, ctype: CType, ascii_only: bool, negated: bool) -> Members {
        let members = if ascii_only {
            Members::confined(Class::from_codes((0..0x80).filter(|&byte| ctype.matches_ascii(byte)).map(u32::from)))
        } else if ctype == CType::Ascii {
            Members::confined(Class::ascii())
        } else {
            Class::from(self.tree.encoding.ctype_set(ctype)).into()
        };
        members.negated_if(negated)
    }

    /// Parses up to and including the closing `]`.
    fn members(&mut self) -> Result<Members> {
        let start = self.at;
        if self.peek() == Some(b']') {
            if self.closing_bracket(start + 1).is_none() {
                return refuse("empty char-class");
            }
            self.warn_unescaped(']');
        }
        let (mut members, mut left_operand, mut previous) = (Members::default(), None, Previous::Nothing);
        loop {
            let is_end = self.at > start && self.eat(b']');
            if is_end || self.at_intersection(0) {
                self.add_char(&mut members, std::mem::replace(&mut previous, Previous::Nothing));
                let all = std::mem::take(&mut members).intersected(left_operand);
                if is_end {
                    return Ok(all);
                }
                self.at += 2;
                left_operand = Some(all);
                continue;
            }
            match previous {
                Previous::Char(first) if self.at_range_dash() => {
                    self.at += 1;
                    previous = Previous::OpenRange(first);
                    continue;
                }
                Previous::Named if self.at_range_dash() => return refuse("unmatched range specifier in char-class"),
                _ if self.peek() == Some(b'-') && self.at > start && self.peek_at(1) != Some(b']') => {
                    self.warn_unescaped('-');
                }
                Previous::OpenRange(_) if self.peek() == Some(b'-') => self.warn_unescaped('-'),
                _ => {}
            }
            previous = self.add_item(&mut members, previous)?;
        }
    }

    fn add_item(&mut self, members: &mut Members, previous: Previous) -> Result<Previous> {
        match (self.item()?, previous) {
            (Item::Nested(added), _) => {
                // CRuby is silent about most that a nested class repeats beyond ASCII.
                self.warn_of_overlap(members, &added.all.intersection(&Class::ascii()));
                members.add(&added);
                Ok(previous)
            }
            (Item::Char(last), Previous::OpenRange(first)) if last < first => refuse("empty range in char class"),
            (Item::Char(last), Previous::OpenRange(first)) => {
                self.add_members(members, &Class::range(first, last).into());
                Ok(Previous::Nothing)
            }
            (Item::Named(_), Previous::OpenRange(_)) => refuse("char-class value at end of range"),
            (Item::Char(code), _) => {
                self.add_char(members, previous);
                Ok(Previous::Char(code))
            }
            (Item::Named(added), _) => {
                self.add_char(members, previous);
                self.add_members(members, &added);
                Ok(Previous::Named)
            }
        }
    }

    /// Adds a character that has turned out to open no range.
    fn add_char(&mut self, members: &mut Members, previous: Previous) {
        if let Previous::Char(code) = previous {
            self.add_members(members, &Class::range(code, code).into());
        }
    }

    fn add_members(&mut self, members: &mut Members, added: &Members) {
        self.warn_of_overlap(members, &added.all);
        members.add(added);
    }

    fn warn_of_overlap(&mut self, members: &Members, added: &Class) {
        if added.ranges().iter().any(|&(first, last)| members.all.overlaps(first, last)) {
            self.warn("character class has duplicated range".into(), true);
        }
    }

    fn warn_unescaped(&mut self, char: char) {
        self.warn(format!("character class has '{char}' without escape"), false);
    }

    fn at_intersection(&self, ahead: usize) -> bool {
        self.peek_at(ahead) == Some(b'&') && self.peek_at(ahead + 1) == Some(b'&')
    }

    fn at_range_dash(&self) -> bool {
        self.peek() == Some(b'-') && self.peek_at(1) != Some(b']') && !self.at_intersection(1)
    }

    /// Whether a `]` follows, and if so whether the first comes right after a `:`. Escaped characters are neither.
    fn closing_bracket(&self, from: usize) -> Option<bool> {
        let (mut bytes, mut previous) = (self.codes[from..].iter().copied().map(syntax), 0);
        loop {
            match bytes.next()? {
                b']' => return Some(previous == b':'),
                b'\\' => previous = bytes.next().map_or(0, |_| b'\\'),
                byte => previous = byte,
            }
        }
    }

    fn item(&mut self) -> Result<Item> {
        let code = self.next().ok_or("premature end of char-class")?;
        match syntax(code) {
            b'\\' if self.eat(b'b') => Ok(Item::Char(0x08)),
            b'\\' => match self.class_escape()? {
                Some(members) => Ok(Item::Named(members)),
                None => self.char_escape().map(Item::Char),
            },
            b'[' if self.at_posix_bracket() => Ok(self.posix_bracket()?.map_or(Item::Char(code), Item::Named)),
            b'[' => {
                let negated = self.eat(b'^');
                let members = self.nested(Self::members)?;
                let crossing = members.crossing.negated_if(negated);
                Ok(Item::Nested(Members { all: members.all.negated_if(negated), crossing }))
            }
            _ => Ok(Item::Char(code)),
        }
    }

    /// Whether the `[` just read is followed by `:`, and closed by `:]`.
    fn at_posix_bracket(&self) -> bool {
        self.peek() == Some(b':') && self.closing_bracket(self.at + 1) == Some(true)
    }

    /// Reads nothing if what follows is no name, in which case the `[` stands for itself.
    fn posix_bracket(&mut self) -> Result<Option<Members>> {
        let negated = self.peek_at(1) == Some(b'^');
        let start = self.at + 1 + usize::from(negated);
        let text: Vec<u8> = self.codes[start..].iter().take(POSIX_NAME_LIMIT + 2).copied().map(syntax).collect();
        let name = text.split(|byte| matches!(byte, b':' | b']')).next().unwrap_or_default();
        let is_closed = text[name.len()..].starts_with(b":]");
        if let Some(ctype) = CType::from_name(name).filter(|_| is_closed) {
            self.at = start + name.len() + 2;
            return Ok(Some(self.ctype_members(ctype, self.flags.repertoire == Repertoire::Ascii, negated)));
        }
        if is_closed || (1..=name.len()).any(|len| CType::from_name(&name[..len]).is_some()) {
            return refuse("invalid POSIX bracket type");
        }
        self.warn_unescaped('[');
        Ok(None)
    }
}
