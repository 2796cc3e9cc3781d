//! Character classes in brackets.

use balas_encoding::CType;

use super::{Parser, Repertoire, syntax};
use crate::class::Class;
use crate::error::{Result, refuse};
use crate::tree::Node;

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
            if !self.bracket_closes_after(start + 1) {
                return refuse("empty char-class");
            }
            self.warn_unescaped(']');
        }
        let mut members = Members::default();
        let mut left_operand = None;
        loop {
            if self.at > start && self.eat(b']') {
                return Ok(members.intersected(left_operand));
            }
            if self.at_intersection(0) {
                self.at += 2;
                left_operand = Some(std::mem::take(&mut members).intersected(left_operand));
                continue;
            }
            if self.peek() == Some(b'-') && self.at > start && self.peek_at(1) != Some(b']') {
                self.warn_unescaped('-');
            }
            let added = match self.item()? {
                Item::Char(first) => Class::range(first, self.range_end(first)?).into(),
                Item::Named(_) if self.at_range_dash() => return refuse("unmatched range specifier in char-class"),
                Item::Named(added) | Item::Nested(added) => added,
            };
            if added.all.ranges().iter().any(|&(first, last)| members.all.overlaps(first, last)) {
                self.warn("character class has duplicated range".into(), true);
            }
            members.all.add(&added.all);
            members.crossing.add(&added.crossing);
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

    fn bracket_closes_after(&self, from: usize) -> bool {
        let mut escaped = false;
        self.codes[from..].iter().any(|&code| {
            let closes = !escaped && syntax(code) == b']';
            escaped = !escaped && syntax(code) == b'\\';
            closes
        })
    }

    /// The last character of the range that `first` opens: `first` itself when it opens none.
    fn range_end(&mut self, first: u32) -> Result<u32> {
        if !self.at_range_dash() {
            return Ok(first);
        }
        self.at += 1;
        if self.peek() == Some(b'-') {
            self.warn_unescaped('-');
        }
        match self.item()? {
            Item::Char(last) if last < first => refuse("empty range in char class"),
            Item::Char(last) => Ok(last),
            _ => refuse("char-class value at end of range"),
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
            b'[' => match self.posix_name_end() {
                Some(end) => self.posix_bracket(end).map(Item::Named),
                None => {
                    let negated = self.eat(b'^');
                    let members = self.nested(Self::members)?;
                    let crossing = members.crossing.negated_if(negated);
                    Ok(Item::Nested(Members { all: members.all.negated_if(negated), crossing }))
                }
            },
            _ => Ok(Item::Char(code)),
        }
    }

    /// Where the `:]` is, if the `[` just read opens a POSIX bracket.
    fn posix_name_end(&self) -> Option<usize> {
        self.peek().filter(|&byte| byte == b':')?;
        let close = (self.at + 1..self.codes.len()).find(|&at| syntax(self.codes[at]) == b']')?;
        (close > self.at + 1 && syntax(self.codes[close - 1]) == b':').then_some(close - 1)
    }

    fn posix_bracket(&mut self, end: usize) -> Result<Members> {
        self.at += 1;
        let negated = self.eat(b'^');
        let name: Vec<u8> = self.codes[self.at..end].iter().copied().map(syntax).collect();
        let ctype = CType::from_name(&name).ok_or("invalid POSIX bracket type")?;
        self.at = end + 2;
        Ok(self.ctype_members(ctype, self.flags.repertoire == Repertoire::Ascii, negated))
    }
}
