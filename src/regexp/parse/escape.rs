//! What follows a backslash.

use balas_encoding::CType;

use super::bracket::Members;
use super::group::name_closer;
use super::{Parser, Repertoire, syntax};
use crate::class::Class;
use crate::error::{Error, Result, refuse};
use crate::preprocess::control_char;
use crate::tree::{Assertion, Node, NodeId};

impl Parser<'_> {
    /// Parses an escape outside brackets.
    pub(super) fn escape(&mut self) -> Result<NodeId> {
        let letter = self.peek().ok_or("end pattern at escape")?;
        if let Some(members) = self.class_escape()? {
            let node = match letter {
                b'p' => self.class_node(members, false),
                // The complement is taken after folding, so that `/\P{Lower}/i` matches no letter.
                b'P' => self.class_node(members.negated(), true),
                _ => Node::Class { class: members.all, expands: false },
            };
            return Ok(self.add(node));
        }
        let start = self.at;
        self.at += 1;
        let node = match (letter, name_closer(self.peek())) {
            (b'A', _) => Node::Assert(Assertion::TextStart),
            (b'z', _) => Node::Assert(Assertion::TextEnd),
            (b'Z', _) => Node::Assert(Assertion::LastLineEnd),
            (b'G', _) => Node::Assert(Assertion::SearchStart),
            (b'b' | b'B', _) => {
                let ascii = self.flags.repertoire == Repertoire::Ascii;
                Node::Assert(Assertion::WordBoundary { ascii, negated: letter == b'B' })
            }
            (b'K', _) => Node::Keep,
            (b'X', _) => Node::Grapheme,
            (b'R', _) => self.line_break(),
            (b'k', Some(close)) => {
                self.at += 1;
                self.named_backref(close)?
            }
            (b'g', Some(close)) => {
                self.at += 1;
                return self.call(close);
            }
            (b'k' | b'g', None) => self.char(letter.into()),
            _ => {
                self.at = start;
                match self.numbered_backref() {
                    Some(node) => node,
                    None => self.char_escape().map(|code| self.char(code))?,
                }
            }
        };
        Ok(self.add(node))
    }

    /// `\10` and above are octal unless that many groups have been opened.
    fn numbered_backref(&mut self) -> Option<Node> {
        let start = self.at;
        let opened = self.tree.groups.len().min(1001) as u32;
        let group = self.number(10, usize::MAX)?;
        if syntax(self.codes[start]) == b'0' || group >= opened.max(10) {
            self.at = start;
            return None;
        }
        self.refers_by_number = true;
        Some(Node::Backref { groups: vec![group], ignore_case: self.flags.options.ignore_case, level: None })
    }

    fn line_break(&mut self) -> Node {
        let pair = [0x0d, 0x0a].map(|code| self.add(Node::Char { code, ignore_case: false }));
        let mut class = Class::range(0x0a, 0x0d);
        if self.tree.encoding.is_unicode() {
            class.add(&Class::from_codes([0x85, 0x2028, 0x2029]));
        }
        let choices = [Node::Sequence(pair.into()), Node::Class { class, expands: false }].map(|node| self.add(node));
        Node::Atomic(self.add(Node::Alternatives(choices.into())))
    }

    /// Parses `\w`, `\p{...}` or one of their kin, if that is what follows the backslash.
    pub(super) fn class_escape(&mut self) -> Result<Option<Members>> {
        let letter = self.peek().ok_or("end pattern at escape")?;
        let ctype = match letter.to_ascii_lowercase() {
            b'w' => CType::Word,
            b'd' => CType::Digit,
            b's' => CType::Space,
            b'h' => CType::XDigit,
            b'p' if self.peek_at(1) == Some(b'{') => {
                self.at += 2;
                let negated = self.eat(b'^') != (letter == b'P');
                return Ok(Some(self.property()?.negated_if(negated)));
            }
            _ => return Ok(None),
        };
        self.at += 1;
        let ascii_only = self.flags.repertoire != Repertoire::Unicode;
        Ok(Some(self.ctype_members(ctype, ascii_only, letter.is_ascii_uppercase())))
    }

    fn property(&mut self) -> Result<Members> {
        let start = self.at;
        while self.peek().is_some_and(|byte| !b"}(){|".contains(&byte)) {
            self.at += 1;
        }
        let name: Vec<u8> = self.codes[start..self.at].iter().copied().map(syntax).collect();
        let end = self.at.min(self.codes.len() - 1);
        let Some(set) = self.tree.encoding.property(&name).filter(|_| self.eat(b'}')) else {
            return Err(Error::quoting("invalid character property name {", &self.text(start, end), "}"));
        };
        Ok(if name.eq_ignore_ascii_case(b"ascii") { Members::confined(set.into()) } else { Class::from(set).into() })
    }

    /// Parses an escape that stands for one character. As in CRuby, only `preprocess` knows `\u`.
    pub(super) fn char_escape(&mut self) -> Result<u32> {
        if let Some(code) = self.number(8, 3) {
            return self.multibyte(code);
        }
        let code = self.next().ok_or("end pattern at escape")?;
        Ok(match syntax(code) {
            b'x' => {
                let byte = self.number(16, 2).unwrap_or(0);
                self.multibyte(byte)?
            }
            b'M' => self.modified_char("meta", true)? & 0xff | 0x80,
            letter @ (b'C' | b'c') => match self.modified_char("control", letter == b'C')? {
                0x3f => 0x7f,
                code => code & 0x9f,
            },
            letter @ (b'p' | b'P') => {
                self.warn(format!("invalid Unicode Property \\{}", char::from(letter)), false);
                code
            }
            letter => control_char(letter).map(u32::from).unwrap_or_else(|| {
                if letter.is_ascii_alphabetic() {
                    self.warn(format!("Unknown escape \\{} is ignored", char::from(letter)), true);
                }
                code
            }),
        })
    }

    /// Completes a character of which `first` is only the first byte, from the `\x` escapes that follow.
    fn multibyte(&mut self, first: u32) -> Result<u32> {
        let encoding = self.tree.encoding;
        if encoding.is_single_byte() {
            return Ok(first & 0xff);
        }
        let mut bytes = vec![first as u8];
        loop {
            if let Some((code, _)) = encoding.decode(&bytes) {
                return Ok(code);
            }
            if bytes.len() >= encoding.max_len() || !(self.eat(b'\\') && self.eat(b'x')) {
                return refuse("too short multibyte code string");
            }
            bytes.push(self.number(16, 2).unwrap_or(0) as u8);
        }
    }

    fn modified_char(&mut self, kind: &str, has_dash: bool) -> Result<u32> {
        if has_dash && self.next().is_some_and(|code| syntax(code) != b'-') {
            return refuse(&format!("invalid {kind}-code syntax"));
        }
        match self.next() {
            Some(0x5c) => self.nested(Self::char_escape),
            Some(code) => Ok(code),
            None => refuse(&format!("end pattern at {kind}")),
        }
    }
}
