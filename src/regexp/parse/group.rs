//! Everything that opens with a parenthesis, and the references to groups.

use balas_encoding::CType;

use super::{Flags, Parser, Repertoire, syntax};
use crate::error::{Error, Result, refuse};
use crate::tree::{Node, NodeId};

const MAX_GROUPS: usize = 32_767;

enum Reference {
    Name(Vec<u8>),
    Number(u32),
}

/// The character that closes a name opened by `open`.
pub(super) fn name_closer(open: Option<u8>) -> Option<u8> {
    match open? {
        b'<' => Some(b'>'),
        b'\'' => Some(b'\''),
        _ => None,
    }
}

impl Parser<'_> {
    /// Parses what follows a `(`.
    pub(super) fn group(&mut self) -> Result<NodeId> {
        if !self.eat(b'?') {
            return if self.plain_groups_capture { self.capture(None) } else { self.scope(self.flags, true) };
        }
        let kind = syntax(self.next().ok_or("end pattern in group")?);
        let node = match (kind, self.peek()) {
            (b':', _) => return self.body(),
            (b'=' | b'!', _) => Node::Look { body: self.body()?, behind: false, negated: kind == b'!' },
            (b'>', _) => Node::Atomic(self.body()?),
            (b'~', _) => Node::Absent(self.body()?),
            (b'<', None) => return refuse("end pattern with unmatched parenthesis"),
            (b'<', Some(sense @ (b'=' | b'!'))) => {
                self.at += 1;
                Node::Look { body: self.body()?, behind: true, negated: sense == b'!' }
            }
            (b'<' | b'\'', _) => {
                let name = self.group_name(if kind == b'<' { b'>' } else { kind })?;
                return self.capture(Some(name));
            }
            (b'(', Some(_)) => self.conditional()?,
            (b'-' | b'i' | b'm' | b'x' | b'a' | b'd' | b'u', _) => {
                self.at -= 1;
                return self.options();
            }
            _ => return refuse("undefined group option"),
        };
        Ok(self.add(node))
    }

    fn body(&mut self) -> Result<NodeId> {
        let body = self.alternatives()?;
        if self.eat(b')') { Ok(body) } else { refuse("end pattern with unmatched parenthesis") }
    }

    fn capture(&mut self, name: Option<Vec<u8>>) -> Result<NodeId> {
        let group = self.tree.groups.len();
        if group > MAX_GROUPS {
            return refuse("too many capture groups are specified");
        }
        self.tree.groups.push(0);
        if let Some(name) = name {
            self.name_group(name.into(), group as u32);
        }
        let body = self.body()?;
        self.tree.groups[group] = self.add(Node::Capture { group: group as u32, body });
        Ok(self.tree.groups[group])
    }

    fn options(&mut self) -> Result<NodeId> {
        let (mut flags, mut enable) = (self.flags, true);
        loop {
            match syntax(self.next().ok_or("end pattern in group")?) {
                b'-' => enable = false,
                b'i' => flags.options.ignore_case = enable,
                b'm' => flags.options.multiline = enable,
                b'x' => flags.options.extended = enable,
                b'a' if enable => flags.repertoire = Repertoire::Ascii,
                b'd' if enable => flags.repertoire = Repertoire::Default,
                b'u' if enable => flags.repertoire = Repertoire::Unicode,
                b':' => return self.scope(flags, true),
                // `(?i)` takes all that is left of the enclosing group, later alternatives included.
                b')' => return self.scope(flags, false),
                _ => return refuse("undefined group option"),
            }
        }
    }

    fn scope(&mut self, flags: Flags, is_parenthesized: bool) -> Result<NodeId> {
        let outer = std::mem::replace(&mut self.flags, flags);
        let body = if is_parenthesized { self.body()? } else { self.alternatives()? };
        self.flags = outer;
        Ok(self.add(Node::Scope(body)))
    }

    fn conditional(&mut self) -> Result<Node> {
        let reference = match name_closer(self.peek()) {
            Some(close) => {
                self.at += 1;
                let (reference, _) = self.backward_reference(close)?;
                if self.eat(b')') { reference } else { return refuse("undefined group option") }
            }
            None if self.peek().is_some_and(|byte| byte.is_ascii_digit()) => match self.backward_reference(b')')? {
                (reference, None) => reference,
                // Only a bracketed name may have a level.
                _ => return refuse("invalid char in group name"),
            },
            None => return refuse("invalid conditional pattern"),
        };
        let group = self.referred_groups(reference)?[0];
        let body = self.body()?;
        let branches = match &self.tree[body] {
            Node::Alternatives(branches) => branches[..].try_into().or(refuse("invalid conditional pattern"))?,
            _ => [body, self.add(Node::Sequence(Vec::new()))],
        };
        Ok(Node::Conditional { group, branches })
    }

    /// Parses the name and the closer of `\k<name>`.
    pub(super) fn named_backref(&mut self, close: u8) -> Result<Node> {
        let (reference, level) = self.backward_reference(close)?;
        Ok(Node::Backref {
            groups: self.referred_groups(reference)?,
            ignore_case: self.flags.options.ignore_case,
            level,
        })
    }

    fn referred_groups(&mut self, reference: Reference) -> Result<Vec<u32>> {
        match reference {
            Reference::Name(name) => Ok(self.groups_named(&name)?.to_vec()),
            Reference::Number(group) => {
                self.refers_by_number = true;
                Ok(vec![group])
            }
        }
    }

    /// Parses the name and the closer of `\g<name>`.
    pub(super) fn call(&mut self, close: u8) -> Result<NodeId> {
        let start = self.at;
        let opened = self.tree.groups.len() as u32;
        let group = if self.peek() == Some(b'0') && self.peek_at(1) == Some(close) {
            self.at += 2;
            return Ok(self.add(Node::Call(0)));
        } else if self.eat(b'+') {
            self.group_number(start, close)?.saturating_add(opened - 1)
        } else if self.eat(b'-') {
            self.group_before(start, close)?
        } else if self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            self.group_number(start, close)?
        } else {
            let name = self.group_name(close)?;
            let node = self.add(Node::Call(0));
            self.named_calls.push((node, name));
            return Ok(node);
        };
        self.refers_by_number = true;
        if self.eat(close) { Ok(self.add(Node::Call(group))) } else { Err(self.invalid_name(start, close)) }
    }

    /// A name, a number or a negative number; then an optional level; then `close`.
    fn backward_reference(&mut self, close: u8) -> Result<(Reference, Option<i32>)> {
        let start = self.at;
        let reference = match self.peek() {
            Some(b'0'..=b'9') => Reference::Number(self.group_number(start, close)?),
            Some(b'-') => {
                self.at += 1;
                Reference::Number(self.group_before(start, close)?)
            }
            _ => Reference::Name(self.name_up_to(close, b"+-)")?),
        };
        let mut level = None;
        if let Some(sign @ (b'+' | b'-')) = self.peek() {
            self.at += 1;
            let depth = self.number(10, usize::MAX).ok_or_else(|| self.invalid_name(start, close))?;
            let depth = i32::try_from(depth).or(refuse("too big number"))?;
            level = Some(if sign == b'-' { -depth } else { depth });
        }
        if self.eat(close) { Ok((reference, level)) } else { Err(self.invalid_name(start, close)) }
    }

    fn group_number(&mut self, start: usize, close: u8) -> Result<u32> {
        match self.number(10, usize::MAX) {
            Some(0) | None => Err(self.invalid_name(start, close)),
            Some(number) if i32::try_from(number).is_err() => refuse("too big number"),
            Some(number) => Ok(number),
        }
    }

    /// Reads a count of groups back from here.
    fn group_before(&mut self, start: usize, close: u8) -> Result<u32> {
        match (self.tree.groups.len() as u32).checked_sub(self.group_number(start, close)?) {
            Some(0) | None => refuse("invalid backref number/name"),
            Some(group) => Ok(group),
        }
    }

    /// Parses a name and its closer.
    fn group_name(&mut self, close: u8) -> Result<Vec<u8>> {
        let start = self.at;
        let is_numeric = |&code: &u32| syntax(code) == b'-' || self.tree.encoding.is_ctype(code, CType::Digit);
        if self.codes.get(start).is_some_and(is_numeric) {
            return Err(self.invalid_name(start, close));
        }
        let name = self.name_up_to(close, b")")?;
        if self.eat(close) { Ok(name) } else { Err(self.invalid_name(start, close)) }
    }

    /// Any character may open a name, even one of `stops`.
    fn name_up_to(&mut self, close: u8, stops: &[u8]) -> Result<Vec<u8>> {
        let start = self.at;
        if self.next().is_none_or(|code| syntax(code) == close) {
            return refuse("group name is empty");
        }
        while self.peek().is_some_and(|byte| byte != close && !stops.contains(&byte)) {
            self.at += 1;
        }
        Ok(self.text(start, self.at))
    }

    fn invalid_name(&self, start: usize, close: u8) -> Error {
        let len = self.codes[start..].iter().take_while(|&&code| syntax(code) != close).count();
        Error::quoting("invalid group name <", &self.text(start, start + len), ">")
    }
}
