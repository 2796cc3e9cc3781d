//! The native half of the `prism` library, which CRuby builds into libruby. `prism.rb` is its public face.

mod nodes;
mod parser;

use std::ffi::CString;

use balas_vm::prelude::*;
use balas_vm::symbol::intern;

use self::parser::{Parse, Settings, Span, Token};

struct Builder {
    module: RClass,
    /// The `Prism::Source` that every location refers to.
    source: Value,
    encoding: Encoding,
    freezes: bool,
}

/// A location as the node classes accept it, until someone asks for the object.
fn packed(start: u32, length: u32) -> Value {
    (u64::from(start) << 32 | u64::from(length)).into()
}

/// The type that the standard library's release has for a token which later ones tell apart.
fn token_type(token: &Token) -> Option<&[u8]> {
    Some(match token.kind.to_bytes() {
        b"NEWLINE_TERMINATOR" => b"NEWLINE",
        b"BRACE_LEFT_ARGUMENT" | b"BRACE_LEFT_HASH" => b"BRACE_LEFT",
        b"KEYWORD_DO_BLOCK" | b"KEYWORD_DO_LAMBDA" => b"KEYWORD_DO",
        b"PARENTHESIS_LEFT_GROUPING" => b"PARENTHESIS_LEFT",
        b"XSTRING_BEGIN" => b"BACKTICK",
        b"WORDS_SEP_IMPLICIT" => return None,
        other => other,
    })
}

impl Builder {
    fn instance(&self, vm: &mut Vm, class: &str, values: &[Value]) -> Result<Value> {
        let class: RClass = self.module.constant(vm, intern(class))?.to(vm)?;
        let object = class.new_instance(vm, &Args::new(values))?;
        if !self.freezes {
            return Ok(object);
        }
        vm.call(self.module, id!("settle"), &[object])
    }

    fn location(&self, vm: &mut Vm, (start, length): Span) -> Result<Value> {
        self.instance(vm, "Location", &[self.source, start.into(), length.into()])
    }

    fn tokens(&self, vm: &mut Vm, parse: &Parse, text: &[u8]) -> Result<Values> {
        let mut tokens = Values::new();
        let mut remaining = parse.tokens.iter().peekable();
        while let Some(token) = remaining.next() {
            let Some(kind) = token_type(token) else { continue };
            let (start, mut length) = token.span;
            // In the standard library's release, a comment includes the end of its line.
            let ends_comment = |next: &&Token| {
                kind == b"COMMENT"
                    && next.span.0 == start + length
                    && token_type(next).is_some_and(|kind| kind.ends_with(b"NEWLINE"))
            };
            length += remaining.next_if(ends_comment).map_or(0, |newline| newline.span.1);
            let value =
                RString::new(text.get(start as usize..(start + length) as usize).unwrap_or_default(), self.encoding);
            let values =
                [self.source, Symbol::new(kind, Encoding::US_ASCII).into(), value.value(), packed(start, length)];
            tokens.push((self.instance(vm, "Token", &values)?, token.state));
        }
        Ok(tokens)
    }

    fn diagnostics(&self, vm: &mut Vm, parse: &Parse, errors: bool) -> Result<Values> {
        let (class, levels): (_, &[_]) = if errors {
            ("ParseError", &["syntax", "argument", "load"])
        } else {
            ("ParseWarning", &["default", "verbose"])
        };
        let build = |diagnostic: parser::Diagnostic| {
            let kind = Symbol::new(diagnostic.kind.to_bytes(), Encoding::US_ASCII);
            let message = RString::new(diagnostic.message.to_bytes(), self.encoding).freeze();
            let values =
                [kind.into(), message, self.location(vm, diagnostic.span)?, intern(levels[diagnostic.level]).into()];
            self.instance(vm, class, &values)
        };
        parse.diagnostics(errors).into_iter().map(build).collect()
    }

    /// What every kind of result takes after its value.
    fn findings(&self, vm: &mut Vm, parse: &Parse) -> Result<[Value; 6]> {
        let (mut comments, mut magic_comments) = (Values::new(), Values::new());
        for (span, is_block) in parse.comments() {
            let location = self.location(vm, span)?;
            comments.push(self.instance(vm, if is_block { "EmbDocComment" } else { "InlineComment" }, &[location])?);
        }
        for (key, value) in parse.magic_comments() {
            let locations = [self.location(vm, key)?, self.location(vm, value)?];
            magic_comments.push(self.instance(vm, "MagicComment", &locations)?);
        }
        let data = parse.data().map(|span| self.location(vm, span)).transpose()?;
        let (errors, warnings) = (self.diagnostics(vm, parse, true)?, self.diagnostics(vm, parse, false)?);
        Ok([comments.into(), magic_comments.into(), data.into(), errors.into(), warnings.into(), self.source])
    }
}

/// Reads options that `prism.rb` has checked and put in their simplest form.
fn settings(vm: &mut Vm, options: RHash) -> Result<Settings> {
    let get = |name| options.get_immediate(intern(name).value()).and_then(Value::non_nil);
    let bytes = |value: Value| value.cast::<RString>().map_or_else(Vec::new, |text| text.bytes().to_vec());
    let c_string = |value| CString::new(bytes(value)).map_err(|_| err!(ArgumentError, "string contains null byte"));
    let list = |value: Value| value.cast::<RArray>().unwrap_or_default();
    let scope =
        |scope: RArray| (list(scope.at(0)).iter().map(bytes).collect(), scope.at(1).as_fixnum().unwrap_or(0) as u8);
    Ok(Settings {
        path: get("filepath").map(c_string).transpose()?.unwrap_or_default(),
        line: get("line").map_or(Ok(1), |line| line.to(vm))?,
        encoding: get("encoding").filter(|name| name.is_truthy()).map(c_string).transpose()?,
        is_encoding_locked: get("encoding") == Some(Value::FALSE),
        frozen_string_literal: get("frozen_string_literal").map(Value::is_truthy),
        command_line: get("command_line").and_then(Value::as_fixnum).unwrap_or(0) as u8,
        version: get("version").map(bytes).unwrap_or_default(),
        is_main_script: get("main_script").is_some_and(Value::is_truthy),
        is_partial_script: get("partial_script").is_some_and(Value::is_truthy),
        scopes: get("scopes").map(|scopes| list(scopes).iter().map(list).map(scope).collect()),
    })
}

/// Returns the tree and the tokens, each if wanted, and then the other arguments of a `Prism::Result`.
#[primitive]
fn prism_parse(
    vm: &mut Vm,
    module: RClass,
    text: RString,
    options: RHash,
    wants_tree: bool,
    wants_tokens: bool,
) -> Result<Values> {
    if i32::try_from(text.len()).is_err() {
        raise!(ArgumentError, "source is larger than 2 GiB");
    }
    let (settings, text) = (settings(vm, options)?, text.bytes().to_vec());
    let parse = Parse::new(&text, &settings, wants_tokens)?;
    let (encoding, (first_line, offsets)) = (parse.encoding(), parse.lines());
    let (class, offsets) = (module.constant(vm, id!("Source"))?, offsets.iter().copied().collect::<RArray>());
    let source =
        vm.call(class, id!("for"), &[RString::new(&text, encoding).value(), first_line.into(), offsets.value()])?;
    let builder = Builder {
        module,
        source,
        encoding,
        freezes: options.get_immediate(sym!("freeze")).is_some_and(Value::is_truthy),
    };
    let tree = if wants_tree { nodes::build(vm, &builder, &parse.root())? } else { Value::NIL };
    let tokens = builder.tokens(vm, &parse, &text)?;
    Values::joined(&[&[tree, tokens.into()], &builder.findings(vm, &parse)?])
}

/// `question` is `:local`, `:constant` or `:method_name`.
#[primitive]
fn prism_string_query(question: Id, text: RString) -> Result<bool> {
    let query = ruby_prism::StringQuery::new(text.bytes()).encoding(text.encoding().name());
    let answer = match question.bytes() {
        b"local" => query.is_local(),
        b"constant" => query.is_constant(),
        _ => query.is_method_name(),
    };
    answer.map_err(|_| err!(ArgumentError, "Invalid or non ascii-compatible encoding"))
}
