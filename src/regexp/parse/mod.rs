//! Ruby's regexp syntax, by recursive descent over character codes. This file has sequences and quantifiers.

mod bracket;
mod escape;
mod group;

use std::collections::HashMap;

use balas_encoding::Encoding;

use crate::Options;
use crate::class::Class;
use crate::error::{Error, Result, Warning, refuse};
use crate::tree::{Assertion, Name, Node, NodeId, Quantifier, Tree, UNBOUNDED};

const MAX_DEPTH: usize = 4095;
const MAX_STACKED: usize = 16_383;
const MAX_REPEAT: u32 = 100_000;

/// Which characters `\w`, `\b` and the POSIX brackets cover: the options `d`, `a` and `u`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Repertoire {
    Default,
    Ascii,
    Unicode,
}

#[derive(Clone, Copy)]
struct Flags {
    options: Options,
    repertoire: Repertoire,
}

struct Parser<'a> {
    codes: &'a [u32],
    at: usize,
    depth: usize,
    /// How many quantifiers have directly followed another, each of which deepens the tree.
    stacked: usize,
    flags: Flags,
    /// False in a pattern with named groups, where `(...)` only groups.
    plain_groups_capture: bool,
    tree: Tree,
    name_indexes: HashMap<Box<[u8]>, usize>,
    /// Calls by name, resolved at the end because they may precede their group.
    named_calls: Vec<(NodeId, Vec<u8>)>,
    refers_by_number: bool,
    warnings: Vec<Warning>,
}

pub(crate) fn parse(pattern: &[u8], encoding: Encoding, options: Options) -> Result<(Tree, Vec<Warning>)> {
    let reading = reading_encoding(encoding);
    let decode = |char| reading.decode(char).map(|(code, _)| code).ok_or("too short multibyte code string");
    let codes = encoding.chars(pattern).map(decode).collect::<std::result::Result<Vec<_>, _>>()?;
    let run = |plain_groups_capture| {
        let mut parser = Parser {
            codes: &codes,
            at: 0,
            depth: 0,
            stacked: 0,
            flags: Flags { options, repertoire: Repertoire::Default },
            plain_groups_capture,
            tree: Tree { encoding, nodes: Vec::new(), groups: vec![0], names: Vec::new() },
            name_indexes: HashMap::new(),
            named_calls: Vec::new(),
            refers_by_number: false,
            warnings: Vec::new(),
        };
        parser.tree.groups[0] = parser.alternatives()?;
        if parser.next().is_some() { refuse("unmatched close parenthesis") } else { Ok(parser) }
    };
    let mut parser = run(true)?;
    let warnings = std::mem::take(&mut parser.warnings);
    let named_groups: usize = parser.tree.names.iter().map(|name| name.groups.len()).sum();
    if named_groups > 0 && parser.refers_by_number {
        return refuse("numbered backref/call is not allowed. (use name)");
    }
    if named_groups > 0 && named_groups + 1 < parser.tree.groups.len() {
        parser = run(false)?;
    }
    parser.resolve_references()?;
    Ok((parser.tree, warnings))
}

/// A pattern that has become US-ASCII may still have other bytes, after backslashes.
fn reading_encoding(encoding: Encoding) -> Encoding {
    if encoding == Encoding::US_ASCII { Encoding::BINARY } else { encoding }
}

/// The code as a byte for matching against syntax; any other than ASCII becomes a byte that means nothing.
fn syntax(code: u32) -> u8 {
    code.min(0x80) as u8
}

impl Parser<'_> {
    fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    fn peek_at(&self, ahead: usize) -> Option<u8> {
        self.codes.get(self.at + ahead).copied().map(syntax)
    }

    fn next(&mut self) -> Option<u32> {
        let code = *self.codes.get(self.at)?;
        self.at += 1;
        Some(code)
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Takes up to `max_digits` digits; the value saturates.
    fn number(&mut self, radix: u32, max_digits: usize) -> Option<u32> {
        let mut value = None;
        for _ in 0..max_digits {
            let Some(digit) = self.peek().and_then(|byte| char::from(byte).to_digit(radix)) else { break };
            value = Some(value.unwrap_or(0u32).saturating_mul(radix).saturating_add(digit));
            self.at += 1;
        }
        value
    }

    /// The bytes of the pattern's characters `from..to`.
    fn text(&self, from: usize, to: usize) -> Vec<u8> {
        let mut bytes = Vec::new();
        for &code in &self.codes[from..to.max(from)] {
            let mut char = [0; 8];
            let len = reading_encoding(self.tree.encoding).encode(code, &mut char).unwrap_or(0);
            bytes.extend(&char[..len]);
        }
        bytes
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.tree.nodes.push(node);
        self.tree.nodes.len() - 1
    }

    fn warn(&mut self, message: String, verbose_only: bool) {
        if self.warnings.iter().all(|warning| warning.message != message) {
            self.warnings.push(Warning { message, verbose_only });
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth > MAX_DEPTH {
            return refuse("parse depth limit over");
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn groups_named(&self, name: &[u8]) -> Result<&[u32]> {
        match self.name_indexes.get(name) {
            Some(&index) => Ok(&self.tree.names[index].groups),
            None => Err(Error::quoting("undefined name <", name, "> reference")),
        }
    }

    fn name_group(&mut self, name: Box<[u8]>, group: u32) {
        let names = &mut self.tree.names;
        let index = *self.name_indexes.entry(name).or_insert_with_key(|name| {
            names.push(Name { name: name.clone(), groups: Vec::new() });
            names.len() - 1
        });
        names[index].groups.push(group);
    }

    fn resolve_references(&mut self) -> Result<()> {
        for (node, name) in std::mem::take(&mut self.named_calls) {
            let &[group] = self.groups_named(&name)? else {
                return Err(Error::quoting("multiplex definition name <", &name, "> call"));
            };
            self.tree.nodes[node] = Node::Call(group);
        }
        let is_missing = |group: &u32| *group as usize >= self.tree.groups.len();
        let mut called =
            self.tree.nodes.iter().filter_map(|node| if let Node::Call(group) = node { Some(group) } else { None });
        if let Some(group) = called.find(|group| is_missing(group)) {
            return refuse(&format!("undefined group <{group}> reference"));
        }
        let reads_missing = |node: &Node| match node {
            Node::Backref { groups, .. } => groups.iter().any(is_missing),
            Node::Conditional { group, .. } => is_missing(group),
            _ => false,
        };
        if self.tree.nodes.iter().any(reads_missing) { refuse("invalid backref number/name") } else { Ok(()) }
    }

    /// Parses up to a `)` or the end.
    fn alternatives(&mut self) -> Result<NodeId> {
        self.nested(|parser| {
            let mut branches = vec![parser.sequence()?];
            while parser.eat(b'|') {
                branches.push(parser.sequence()?);
            }
            Ok(if let [only] = branches[..] { only } else { parser.add(Node::Alternatives(branches)) })
        })
    }

    fn sequence(&mut self) -> Result<NodeId> {
        let mut items = Vec::new();
        loop {
            self.skip_ignored()?;
            if matches!(self.peek(), None | Some(b'|' | b')')) {
                return Ok(if let [only] = items[..] { only } else { self.add(Node::Sequence(items)) });
            }
            if self.quantifier()?.is_some() {
                return refuse("target of repeat operator is not specified");
            }
            let atom = self.atom()?;
            items.push(self.quantified(atom)?);
        }
    }

    /// Skips comments, and white space in extended mode.
    fn skip_ignored(&mut self) -> Result<()> {
        loop {
            match self.peek() {
                Some(b' ' | b'\t' | b'\n' | b'\r' | b'\x0c') if self.flags.options.extended => self.at += 1,
                Some(b'#') if self.flags.options.extended => while self.next().is_some_and(|code| code != 0x0a) {},
                Some(b'(') if self.peek_at(1) == Some(b'?') && self.peek_at(2) == Some(b'#') => {
                    while !self.eat(b')') {
                        self.eat(b'\\');
                        self.next().ok_or("end pattern in group")?;
                    }
                }
                _ => return Ok(()),
            }
        }
    }

    fn atom(&mut self) -> Result<NodeId> {
        let code = self.codes[self.at];
        self.at += 1;
        let node = match syntax(code) {
            b'(' => return self.group(),
            b'\\' => return self.escape(),
            b'[' => self.bracket()?,
            b'^' => Node::Assert(Assertion::LineStart),
            b'$' => Node::Assert(Assertion::LineEnd),
            b'.' => {
                let excluded = Class::from_codes((!self.flags.options.multiline).then_some(0x0a));
                Node::Class { class: excluded.negated(), expands: false }
            }
            byte => {
                if byte == b']' && self.at > 1 {
                    self.warn("regular expression has ']' without escape".into(), false);
                }
                self.char(code)
            }
        };
        Ok(self.add(node))
    }

    fn char(&self, code: u32) -> Node {
        Node::Char { code, ignore_case: self.flags.options.ignore_case }
    }

    fn quantified(&mut self, mut target: NodeId) -> Result<NodeId> {
        let mut is_stacked = false;
        while self.stacked <= MAX_STACKED {
            self.skip_ignored()?;
            let Some((quantifier, possessive)) = self.quantifier()? else { return Ok(target) };
            self.stacked += usize::from(std::mem::replace(&mut is_stacked, true));
            target = self.repeat(target, quantifier);
            if possessive {
                target = self.add(Node::Atomic(target));
            }
        }
        refuse("parse depth limit over")
    }

    /// The quantifier that stands here, if any, and whether it is possessive.
    fn quantifier(&mut self) -> Result<Option<(Quantifier, bool)>> {
        let (min, max) = match self.peek() {
            Some(b'?') => (0, 1),
            Some(b'*') => (0, UNBOUNDED),
            Some(b'+') => (1, UNBOUNDED),
            Some(b'{') => return Ok(self.interval()?.map(|quantifier| (quantifier, false))),
            _ => return Ok(None),
        };
        self.at += 1;
        let greedy = !self.eat(b'?');
        Ok(Some((Quantifier { min, max, greedy }, greedy && self.eat(b'+'))))
    }

    /// A brace that opens no well-formed interval is an ordinary character.
    fn interval(&mut self) -> Result<Option<Quantifier>> {
        let start = self.at;
        self.at += 1;
        let min = self.number(10, usize::MAX);
        let is_range = self.eat(b',');
        let max = if is_range { self.number(10, usize::MAX) } else { min };
        if min.max(max) > Some(MAX_REPEAT) {
            return refuse("too big number for repeat range");
        }
        if min.or(max).is_none() || !self.eat(b'}') {
            self.at = start;
            return Ok(None);
        }
        let (min, max) = (min.unwrap_or(0), max.unwrap_or(UNBOUNDED));
        if min > max {
            return refuse("upper is smaller than lower in repeat range");
        }
        // `a{2}?` is an optional `a{2}`, not a lazy one.
        Ok(Some(Quantifier { min, max, greedy: !(is_range && self.eat(b'?')) }))
    }

    /// Applies `outer` to `target`. Two simple quantifiers in a row are merged, which changes what is captured.
    fn repeat(&mut self, target: NodeId, outer: Quantifier) -> NodeId {
        if (outer.min, outer.max) == (1, 1) {
            return target;
        }
        if let Node::Repeat(body, inner) = self.tree[target]
            && let (Some(inner_name), Some(outer_name)) = (simple_name(inner), simple_name(outer))
            && let Some(merged) = merge(inner_name, outer_name)
        {
            let message = if merged == inner_name {
                format!("regular expression has redundant nested repeat operator '{merged}'")
            } else {
                let operators = format!("'{inner_name}' and '{outer_name}' was replaced with '{merged}'");
                format!("nested repeat operator {operators} in regular expression")
            };
            self.warn(message, false);
            let quantifiers = merged.split(" and ").filter_map(|name| SIMPLE.iter().find(|simple| simple.0 == name));
            return quantifiers.fold(body, |body, simple| self.add(Node::Repeat(body, simple.1)));
        }
        self.add(Node::Repeat(target, outer))
    }
}

const SIMPLE: [(&str, Quantifier); 6] = [
    ("?", Quantifier { min: 0, max: 1, greedy: true }),
    ("*", Quantifier { min: 0, max: UNBOUNDED, greedy: true }),
    ("+", Quantifier { min: 1, max: UNBOUNDED, greedy: true }),
    ("??", Quantifier { min: 0, max: 1, greedy: false }),
    ("*?", Quantifier { min: 0, max: UNBOUNDED, greedy: false }),
    ("+?", Quantifier { min: 1, max: UNBOUNDED, greedy: false }),
];

fn simple_name(quantifier: Quantifier) -> Option<&'static str> {
    SIMPLE.iter().find(|simple| simple.1 == quantifier).map(|simple| simple.0)
}

fn merge(inner: &'static str, outer: &str) -> Option<&'static str> {
    Some(match (inner, outer) {
        ("?", "+?") | ("+", "??") | ("+?", "?" | "*" | "+") => return None,
        ("?", "*" | "+") | ("+", "?" | "*") => "*",
        ("?", "??") => "??",
        ("?", "*?") | ("??", "*" | "+" | "*?" | "+?") | ("+?", "??" | "*?") => "*?",
        ("*", "??" | "*?") | ("+", "*?") => "+ and ??",
        _ => inner,
    })
}
