//! Numbers, strings, symbols, regexps, ranges, arrays and hashes.

use balas_encoding::Encoding;
use ruby_prism::{InterpolatedStringNode, Node, NodeList, RangeNode, StringNode, SymbolNode};
use ruby_prism_sys::pm_regular_expression_flags as RegexpFlag;

use super::arguments::Arguments;
use super::calls::small_integer;
use super::emit::Operand;
use super::{CHUNK, Compiler, Dest};
use crate::{IntegerLiteral, Literal, Name, Op, Primitive, Reg, SELF, Target};

const FIXED_ENCODING: u32 = 16;
const NO_ENCODING: u32 = 32;

pub(super) fn number(node: &Node<'_>) -> Option<Literal> {
    Some(match_node!(node, {
        as_integer_node(node) => Literal::Integer(IntegerLiteral::of(&node.value())),
        as_float_node(node) => Literal::Float(node.value()),
        as_rational_node(node) => {
            Literal::Rational(IntegerLiteral::of(&node.numerator()), IntegerLiteral::of(&node.denominator()))
        },
        as_imaginary_node(node) => Literal::Imaginary(Box::new(number(&node.numeric())?)),
        _ => return None,
    }))
}

pub(super) fn text(bytes: &[u8], encoding: Encoding) -> Literal {
    Literal::String { bytes: bytes.into(), encoding: encoding.index() }
}

/// A piece of an interpolation.
enum Part<'pr> {
    Text(Vec<u8>, Encoding),
    Code(Node<'pr>),
}

impl<'pr> Compiler<'_, 'pr> {
    pub(super) fn try_literal(&mut self, node: &Node<'pr>, dst: Dest) -> bool {
        if let Some(value) = small_integer(node) {
            self.load_int(dst, value);
            return true;
        }
        match_node!(node, {
            as_nil_node(_) => self.load_nil(dst),
            as_true_node(_) => self.load_bool(dst, true),
            as_false_node(_) => self.load_bool(dst, false),
            as_symbol_node(node) => {
                let name = self.symbol_name(&node);
                self.load_literal(dst, Literal::Symbol(name))
            },
            as_string_node(node) => {
                self.string(dst, self.string_literal(&node), node.is_frozen(), node.is_mutable())
            },
            as_source_file_node(node) => {
                let path = text(&self.options.path, self.options.path_encoding);
                self.string(dst, path, node.is_frozen(), node.is_mutable())
            },
            as_source_line_node(_) => self.load_int(dst, self.line),
            as_source_encoding_node(_) => self.load_literal(dst, Literal::Encoding(self.encoding.index())),
            as_interpolated_string_node(node) => self.interpolated_string(&node, dst),
            as_interpolated_symbol_node(node) => {
                let string = self.interpolation(&node.parts());
                self.primitive(dst, Primitive::DynamicSymbol, &[Operand::Reg(string)])
            },
            as_x_string_node(node) => {
                let command = self.temporary();
                let encoding = self.forced(node.is_forced_utf8_encoding(), node.is_forced_binary_encoding());
                self.load_literal(Some(command), text(node.unescaped(), encoding));
                self.backquote(command, dst)
            },
            as_interpolated_x_string_node(node) => {
                let command = self.interpolation(&node.parts());
                self.backquote(command, dst)
            },
            as_regular_expression_node(node) => self.regexp(node.unescaped(), node.flags(), dst),
            as_interpolated_regular_expression_node(typed) => {
                self.dynamic_regexp(node, &typed.parts(), typed.flags(), dst)
            },
            as_match_last_line_node(node) => {
                self.match_last_line(dst, |this, regexp| this.regexp(node.unescaped(), node.flags(), regexp))
            },
            as_interpolated_match_last_line_node(typed) => {
                let (parts, flags) = (typed.parts(), typed.flags());
                self.match_last_line(dst, |this, regexp| this.dynamic_regexp(node, &parts, flags, regexp))
            },
            as_range_node(node) => self.range(&node, dst),
            as_array_node(node) => self.array(&node.elements().iter().collect::<Vec<_>>(), dst),
            as_splat_node(_) => self.array(std::slice::from_ref(node), dst),
            as_hash_node | as_keyword_hash_node(node) => self.hash(&node.elements().iter().collect::<Vec<_>>(), dst),
            _ => match number(node) {
                Some(literal) => self.load_literal(dst, literal),
                None => return false,
            },
        });
        true
    }

    fn load_int(&mut self, dst: Dest, value: i32) {
        if let Some(dst) = dst {
            self.emit(Op::LoadInt { dst, value });
        }
    }

    /// The source's encoding, unless an escape forces another.
    fn forced(&self, utf8: bool, binary: bool) -> Encoding {
        match (utf8, binary) {
            (true, _) => Encoding::UTF_8,
            (_, true) => Encoding::BINARY,
            _ => self.encoding,
        }
    }

    fn string_encoding(&self, node: &StringNode<'pr>) -> Encoding {
        let high_bytes = self.encoding == Encoding::US_ASCII && !node.unescaped().is_ascii();
        self.forced(node.is_forced_utf8_encoding(), node.is_forced_binary_encoding() || high_bytes)
    }

    pub(super) fn string_literal(&self, node: &StringNode<'pr>) -> Literal {
        text(node.unescaped(), self.string_encoding(node))
    }

    pub(super) fn symbol_name(&mut self, node: &SymbolNode<'pr>) -> Name {
        let encoding = self.forced(node.is_forced_utf8_encoding(), node.is_forced_binary_encoding());
        self.host.intern(node.unescaped(), if node.unescaped().is_ascii() { Encoding::US_ASCII } else { encoding })
    }

    fn string(&mut self, dst: Dest, literal: Literal, frozen: bool, mutable: bool) {
        match dst {
            Some(dst) if !frozen => {
                let literal = self.literal(literal);
                self.emit(Op::NewString { dst, literal, chilled: !mutable });
            }
            _ => self.load_literal(dst, literal),
        }
        if let Some(string) = dst.filter(|_| self.options.locates_strings && !mutable) {
            self.primitive(dst, Primitive::LocateString, &[Operand::Reg(string)]);
        }
    }

    /// Evaluates `node` where a String literal need not be a copy.
    pub(super) fn shared_operand(&mut self, node: &Node<'pr>, spare: Reg) -> Reg {
        let Some(string) = node.as_string_node() else { return self.operand(node, true, Some(spare)) };
        self.load_literal(Some(spare), self.string_literal(&string));
        spare
    }

    /// Flattens nested literals and joins neighbouring text.
    fn gather_parts(&self, nodes: &NodeList<'pr>, parts: &mut Vec<Part<'pr>>) {
        // As in CRuby, `"#{a}"` starts in the source's encoding, but `"#{a}#{b}"` in that of `a`.
        if parts.is_empty() && nodes.len() <= 1 {
            parts.push(self.empty_text());
        }
        for node in nodes {
            if let Some(nested) = node.as_interpolated_string_node() {
                self.gather_parts(&nested.parts(), parts);
            } else if let Some(string) = node.as_string_node() {
                let (more, encoding) = (string.unescaped(), self.string_encoding(&string));
                match parts.last_mut() {
                    Some(Part::Text(bytes, last)) if *last == encoding || more.is_ascii() => bytes.extend(more),
                    Some(Part::Text(bytes, last)) if bytes.is_ascii() => {
                        bytes.extend(more);
                        *last = encoding;
                    }
                    _ => parts.push(Part::Text(more.to_vec(), encoding)),
                }
            } else {
                parts.push(Part::Code(node));
            }
        }
    }

    fn empty_text(&self) -> Part<'pr> {
        Part::Text(Vec::new(), self.encoding)
    }

    /// The parts of a String or a Symbol.
    fn parts(&self, nodes: &NodeList<'pr>) -> Vec<Part<'pr>> {
        // What a builtin formats never takes its encoding from an ASCII-only part.
        let mut parts = Vec::from_iter(self.options.builtin.then(|| self.empty_text()));
        self.gather_parts(nodes, &mut parts);
        parts
    }

    fn load_part(&mut self, part: &Part<'pr>) {
        let dst = self.temporary();
        match part {
            Part::Text(bytes, encoding) => self.load_literal(Some(dst), text(bytes, *encoding)),
            Part::Code(node) => self.scoped(|this| {
                let only = node.as_embedded_statements_node().and_then(|embedded| embedded.statements());
                let only = only.filter(|only| only.body().len() == 1).and_then(|only| only.body().first());
                let src = this.operand(only.as_ref().unwrap_or(node), true, Some(dst));
                let to_s = Target::Method(this.known_name("to_s"));
                let site = this.site(to_s, src, Arguments::NONE, true);
                this.at(&node.location());
                this.emit(Op::Stringify { dst, src, site });
            }),
        }
    }

    fn join(&mut self, parts: &[Part<'pr>], dst: Dest) {
        let first = self.body.next_temporary;
        for part in parts {
            if usize::from(self.body.next_temporary - first) == CHUNK {
                self.emit(Op::Interpolate { dst: first, first, count: CHUNK as u16 });
                self.body.next_temporary = first + 1;
            }
            self.load_part(part);
        }
        self.emit(Op::Interpolate { dst: dst.unwrap_or(first), first, count: self.body.next_temporary - first });
    }

    fn interpolation(&mut self, nodes: &NodeList<'pr>) -> Reg {
        let result = self.temporary();
        self.join(&self.parts(nodes), Some(result));
        result
    }

    fn interpolated_string(&mut self, node: &InterpolatedStringNode<'pr>, dst: Dest) {
        match &self.parts(&node.parts())[..] {
            [Part::Text(bytes, encoding)] => {
                self.string(dst, text(bytes, *encoding), node.is_frozen(), node.is_mutable())
            }
            parts => self.join(parts, dst),
        }
    }

    fn backquote(&mut self, command: Reg, dst: Dest) {
        let target = Target::Method(self.known_name("`"));
        self.emit_call(dst, target, SELF, Arguments::plain(command, 1), true);
    }

    /// The bits of `Regexp#options`, and the encoding of the source text.
    fn regexp_options(&self, flags: u16) -> (u32, Encoding) {
        let has = |flag: RegexpFlag| flags & flag as u16 != 0;
        let options = u32::from(has(RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_IGNORE_CASE))
            | u32::from(has(RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_EXTENDED)) << 1
            | u32::from(has(RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_MULTI_LINE)) << 2;
        let named = [
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_ASCII_8BIT, NO_ENCODING, "BINARY"),
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_UTF_8, FIXED_ENCODING, "UTF-8"),
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_EUC_JP, FIXED_ENCODING, "EUC-JP"),
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_WINDOWS_31J, FIXED_ENCODING, "Windows-31J"),
        ];
        if let Some((_, bit, name)) = named.into_iter().find(|&(flag, ..)| has(flag)) {
            return (options | bit, Encoding::find(name.as_bytes()).expect("a built-in encoding"));
        }
        let utf8 = has(RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_FORCED_UTF8_ENCODING);
        (options, self.forced(utf8, has(RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_FORCED_BINARY_ENCODING)))
    }

    fn regexp(&mut self, source: &[u8], flags: u16, dst: Dest) {
        let (options, encoding) = self.regexp_options(flags);
        self.load_literal(dst, Literal::Regexp { source: source.into(), encoding: encoding.index(), options });
    }

    fn dynamic_regexp(&mut self, node: &Node<'pr>, nodes: &NodeList<'pr>, flags: u16, dst: Dest) {
        let once = RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_ONCE as u16;
        if flags & once != 0 {
            return self.once(&node.location(), dst, |this, result| {
                this.dynamic_regexp(node, nodes, flags & !once, Some(result));
            });
        }
        let (options, encoding) = self.regexp_options(flags);
        let mut parts = vec![self.empty_text()];
        self.gather_parts(nodes, &mut parts);
        for part in &mut parts {
            if let Part::Text(_, own) = part
                && (options & (FIXED_ENCODING | NO_ENCODING) != 0 || *own == self.encoding)
            {
                *own = if encoding == Encoding::US_ASCII { Encoding::BINARY } else { encoding };
            }
        }
        let array = self.temporary();
        for (index, chunk) in parts.chunks(CHUNK).enumerate() {
            self.array_chunk(array, index == 0, |this| chunk.iter().for_each(|part| this.load_part(part)));
        }
        self.primitive(dst, Primitive::DynamicRegexp, &[Operand::Int(options as i32), Operand::Reg(array)]);
    }

    /// A regexp literal as a condition matches `$_`.
    fn match_last_line(&mut self, dst: Dest, load: impl FnOnce(&mut Self, Dest)) {
        let (regexp, name) = (self.temporary(), self.known_name("$_"));
        load(self, Some(regexp));
        let line = self.primitive_value(Primitive::GetGlobal, &[Operand::Symbol(name)]);
        self.send(dst, regexp, "=~", &[Operand::Reg(line)]);
    }

    fn range(&mut self, node: &RangeNode<'pr>, dst: Dest) {
        let constant = |end: Option<Node<'pr>>| match end {
            None | Some(Node::NilNode { .. }) => Some(None),
            Some(end) => small_integer(&end).map(Some),
        };
        let exclusive = node.is_exclude_end();
        if let (Some(first), Some(last)) = (constant(node.left()), constant(node.right())) {
            return self.load_literal(dst, Literal::Range { first, last, exclusive });
        }
        let [first, last, flag] = [(); 3].map(|()| self.temporary());
        self.optional(node.left(), Some(first));
        self.optional(node.right(), Some(last));
        self.load_bool(Some(flag), exclusive);
        self.primitive(dst, Primitive::RangeNew, &[first, last, flag].map(Operand::Reg));
    }

    /// Starts or extends `array` with the temporaries that `load` takes.
    fn array_chunk(&mut self, array: Reg, starts: bool, load: impl FnOnce(&mut Self)) {
        self.scoped(|this| {
            let first = this.body.next_temporary;
            load(this);
            let count = this.body.next_temporary - first;
            if starts {
                return this.emit(Op::NewArray { dst: array, first, count });
            }
            if count != 1 {
                this.emit(Op::NewArray { dst: first, first, count });
            }
            let append = if count == 1 { Primitive::ArrayPush } else { Primitive::ArrayConcat };
            this.primitive(Some(array), append, &[Operand::Reg(array), Operand::Reg(first)]);
        });
    }

    pub(super) fn array(&mut self, mut elements: &[Node<'pr>], dst: Dest) {
        let is_single = |node: &&Node<'pr>| super::arguments::is_single(node);
        self.scoped(|this| {
            let whole = elements.len() <= CHUNK && elements.iter().all(|node| is_single(&node));
            let array = if whole { this.sink(dst) } else { this.scratch(dst) };
            let mut starts = true;
            while starts || !elements.is_empty() {
                let (singles, rest) = elements.split_at(elements.iter().take(CHUNK).take_while(is_single).count());
                elements = rest;
                if starts || !singles.is_empty() {
                    this.array_chunk(array, std::mem::take(&mut starts), |this| {
                        for node in singles {
                            this.fresh(node);
                        }
                    });
                    continue;
                }
                let (node, skip) = (&rest[0], this.label());
                elements = &rest[1..];
                this.scoped(|this| {
                    let more = this.temporary();
                    let operands = [Operand::Reg(array), Operand::Reg(more)];
                    if this.try_splat(node, more) {
                        return this.primitive(Some(array), Primitive::ArrayConcat, &operands);
                    }
                    // Keywords that turn out empty add no element.
                    let empty = this.temporary();
                    this.expression(node, Some(more));
                    this.send(Some(empty), more, "empty?", &[]);
                    this.jump_when(empty, true, skip);
                    this.primitive(Some(array), Primitive::ArrayPush, &operands);
                });
                this.bind(skip);
            }
            this.copy(dst, array);
        });
    }

    pub(super) fn hash(&mut self, mut elements: &[Node<'pr>], dst: Dest) {
        let is_pair = |node: &&Node<'pr>| node.as_assoc_node().is_some();
        self.scoped(|this| {
            let whole = elements.len() <= CHUNK / 2 && elements.iter().all(|node| is_pair(&node));
            let hash = if whole { this.sink(dst) } else { this.scratch(dst) };
            let mut starts = true;
            while starts || !elements.is_empty() {
                let count = elements.iter().take(CHUNK / 2).take_while(is_pair).count();
                let (taken, rest) = elements.split_at(if starts { count } else { count.max(1) });
                elements = rest;
                this.scoped(|this| {
                    if std::mem::take(&mut starts) {
                        return this.pairs(taken, hash);
                    }
                    let more = match taken[0].as_assoc_splat_node().map(|splat| splat.value()) {
                        Some(Some(value)) => this.value(&value),
                        Some(None) => this.anonymous("**"),
                        None => {
                            let more = this.temporary();
                            this.pairs(taken, more);
                            more
                        }
                    };
                    this.primitive(Some(hash), Primitive::DoubleSplat, &[Operand::Reg(hash), Operand::Reg(more)]);
                });
            }
            this.copy(dst, hash);
        });
    }

    fn pairs(&mut self, pairs: &[Node<'pr>], dst: Reg) {
        let first = self.body.next_temporary;
        for pair in pairs.iter().filter_map(Node::as_assoc_node) {
            let slot = self.temporary();
            let key = self.shared_operand(&pair.key(), slot);
            self.copy(Some(slot), key);
            self.fresh(&pair.value());
        }
        self.emit(Op::NewHash { dst, first, count: self.body.next_temporary - first });
    }
}
