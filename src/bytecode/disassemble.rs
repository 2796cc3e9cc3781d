//! Prints a body and its children as text.

use std::fmt::Write;

use crate::{BlockArgument, CallSite, Code, Keywords, Literal, Name, Op, Operator, PackedCode, Reg, SELF, Target};

/// `spell` gives the text of a name.
pub fn disassemble(code: &Code, spell: &dyn Fn(Name) -> String) -> String {
    let mut text = String::new();
    let mut pending = vec![code.clone()];
    while let Some(code) = pending.pop() {
        Listing { code: &code, spell }.write(&mut text).expect("writing to a String cannot fail");
        pending.extend(code.children.into_iter().chain(code.methods.iter().map(PackedCode::unpack)).rev());
    }
    text
}

struct Listing<'a> {
    code: &'a Code,
    spell: &'a dyn Fn(Name) -> String,
}

impl Listing<'_> {
    fn write(&self, text: &mut String) -> std::fmt::Result {
        let code = self.code;
        let (name, span) = ((self.spell)(code.name), code.span);
        writeln!(text, "== disasm: {:?} {name} (lines {}-{})", code.kind, span.first_line, span.last_line)?;
        if !code.locals.is_empty() {
            writeln!(text, "local table: {}", self.list(1, code.locals.len()))?;
        }
        for handler in &code.handlers {
            let (start, end, target) = (handler.start, handler.end, handler.target);
            writeln!(text, "catch table: {:?} {start:04}...{end:04} -> {target:04}", handler.kind)?;
        }
        let mut last_line = None;
        for (pc, (&op, &line)) in code.ops.iter().zip(&code.lines).enumerate() {
            match last_line.replace(line) {
                Some(last) if last == line => writeln!(text, "{pc:04} {}", self.op(op))?,
                _ => writeln!(text, "{pc:04} {:<56} ({line})", self.op(op))?,
            }
        }
        Ok(())
    }

    fn reg(&self, reg: Reg) -> String {
        if reg == SELF {
            return "self".into();
        }
        self.code.locals.get(usize::from(reg) - 1).copied().flatten().map_or_else(|| format!("%{reg}"), self.spell)
    }

    fn list(&self, first: Reg, count: impl Into<usize>) -> String {
        (first..).take(count.into()).map(|reg| self.reg(reg)).collect::<Vec<_>>().join(", ")
    }

    fn literal(&self, index: u32) -> String {
        match &self.code.literals[index as usize] {
            Literal::Symbol(name) => format!(":{}", (self.spell)(*name)),
            Literal::String { bytes, .. } => format!("\"{}\"", bytes.escape_ascii()),
            Literal::Regexp { source, .. } => format!("/{}/", String::from_utf8_lossy(source)),
            Literal::Float(value) => format!("{value:?}"),
            other => format!("{other:?}"),
        }
    }

    fn call(&self, site: &CallSite) -> String {
        let mut registers = (site.first..).map(|reg| self.reg(reg));
        let mut arguments: Vec<String> = registers.by_ref().take(site.positional.into()).collect();
        if let Some(last) = arguments.last_mut().filter(|_| site.splat) {
            last.insert(0, '*');
        }
        match &site.keywords {
            Keywords::None => {}
            Keywords::Named(names) => {
                arguments
                    .extend(names.iter().zip(registers).map(|(&name, reg)| format!("{}: {reg}", (self.spell)(name))));
            }
            Keywords::Hash => arguments.extend(registers.next().map(|reg| format!("**{reg}"))),
        }
        match site.block {
            BlockArgument::None => {}
            BlockArgument::Literal(child) => arguments.push(format!("&child {child}")),
            BlockArgument::Pass(reg) => arguments.push(format!("&{}", self.reg(reg))),
        }
        let target = match site.target {
            Target::Method(name) => format!("{}.{}", self.reg(site.receiver), (self.spell)(name)),
            Target::Super { .. } => "super".into(),
            Target::Yield => "yield".into(),
        };
        format!("{target}({})", arguments.join(", "))
    }

    fn op(&self, op: Op) -> String {
        let code = self.code;
        let reg = |reg| self.reg(reg);
        let symbol = |operator: Operator| Operator::ALL[operator as usize].1;
        let (dst, value) = match op {
            Op::Move { dst, src } => (dst, reg(src)),
            Op::LoadNil { dst } => (dst, "nil".into()),
            Op::LoadBool { dst, value } => (dst, value.to_string()),
            Op::LoadInt { dst, value } => (dst, value.to_string()),
            Op::LoadLiteral { dst, literal } => (dst, self.literal(literal)),
            Op::LoadCode { dst, child } => (dst, format!("child {child}")),
            Op::LoadMethod { dst, method } => (dst, format!("method {method}")),
            Op::NewString { dst, literal, .. } => (dst, format!("string {}", self.literal(literal))),
            Op::NewArray { dst, first, count } => (dst, format!("[{}]", self.list(first, count))),
            Op::NewHash { dst, first, count } => (dst, format!("{{{}}}", self.list(first, count))),
            Op::NewProc { dst, child, lambda } => {
                (dst, format!("{} child {child}", if lambda { "lambda" } else { "proc" }))
            }
            Op::Stringify { dst, src, .. } => (dst, format!("stringify {}", reg(src))),
            Op::Interpolate { dst, first, count } => (dst, format!("interpolate {}", self.list(first, count))),
            Op::GetOuter { dst, depth, slot } => (dst, format!("outer {depth}:{slot}")),
            Op::GetIvar { dst, site } => (dst, (self.spell)(code.ivar_sites[site as usize])),
            Op::GetConstant { dst, site } => {
                let path = &code.constant_sites[site as usize];
                let names: Vec<String> = path.names.iter().copied().map(self.spell).collect();
                (dst, format!("{}{}", if path.from_root { "::" } else { "" }, names.join("::")))
            }
            Op::OwnBlock { dst } => (dst, "own_block".into()),
            Op::HomeBlock { dst } => (dst, "home_block".into()),
            Op::Call { dst, site } => (dst, self.call(&code.call_sites[site as usize])),
            Op::Binary { operator, dst, lhs, rhs, .. } => {
                (dst, format!("{} {} {}", reg(lhs), symbol(operator), reg(rhs)))
            }
            Op::BinaryInt { operator, dst, lhs, rhs, .. } => (dst, format!("{} {} {rhs}", reg(lhs), symbol(operator))),
            Op::Primitive { dst, first, count, site } => (
                dst,
                format!("Primitive.{}({})", (self.spell)(code.primitives[site as usize]), self.list(first, count)),
            ),
            Op::Destructure { src, first, before, rest, after } => {
                let count = usize::from(before) + usize::from(rest) + usize::from(after);
                return format!("{} = destructure {}", self.list(first, count), reg(src));
            }
            Op::SetOuter { src, depth, slot } => return format!("outer {depth}:{slot} = {}", reg(src)),
            Op::SetIvar { src, site } => {
                return format!("{} = {}", (self.spell)(code.ivar_sites[site as usize]), reg(src));
            }
            Op::SetIndex { receiver, index, value, .. } => {
                return format!("{}[{}] = {}", reg(receiver), reg(index), reg(value));
            }
            Op::Jump { target } => return format!("jump {target:04}"),
            Op::JumpIf { condition, target } => return format!("jump {target:04} if {}", reg(condition)),
            Op::JumpUnless { condition, target } => return format!("jump {target:04} unless {}", reg(condition)),
            Op::JumpIfNil { value, target } => return format!("jump {target:04} if_nil {}", reg(value)),
            Op::JumpIfGiven { parameter, target } => return format!("jump {target:04} if_given {}", reg(parameter)),
            Op::Loop { index } => return format!("loop {index}"),
            Op::Return { src } => return format!("return {}", reg(src)),
            Op::ReturnFromBlock { src } => return format!("return_from_block {}", reg(src)),
            Op::Break { src } => return format!("break {}", reg(src)),
            Op::Rethrow { src } => return format!("rethrow {}", reg(src)),
        };
        format!("{} = {value}", reg(dst))
    }
}
