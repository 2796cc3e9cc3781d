//! `RubyVM::InstructionSequence#to_a`. The frame of CRuby's format, which tools read for a body's place, locals and
//! parameters, around Balas's own instructions.

use balas_bytecode::{Code, CodeKind};
use balas_vm::prelude::*;

use super::instruction_sequence::{Sequence, code_of};

fn parameters(vm: &mut Vm, code: &Code) -> Result<RHash> {
    let given = &code.parameters;
    let rest_start = given.required + given.optional;
    let post_start = rest_start + u16::from(given.rest);
    let keywords: RArray =
        (given.keywords.iter())
            .map(|keyword| {
                if keyword.required {
                    keyword.name.value()
                } else {
                    RArray::from_slice(&[keyword.name.value()]).value()
                }
            })
            .collect();
    let fields: [(Value, Option<Value>); 8] = [
        (sym!("lead_num"), (given.required > 0).then(|| given.required.into())),
        (sym!("post_num"), (given.post > 0).then(|| given.post.into())),
        (sym!("post_start"), (given.post > 0).then(|| post_start.into())),
        (sym!("rest_start"), given.rest.then(|| rest_start.into())),
        (sym!("block_start"), given.block.map(|register| (register - 1).into())),
        (sym!("keyword"), given.takes_keywords().then(|| keywords.value())),
        (sym!("kwrest"), given.keyword_rest.then(|| (given.slot_count() - 1).into())),
        (sym!("use_block"), code.uses_block.then_some(Value::TRUE)),
    ];
    let hash = RHash::new();
    for (name, value) in fields {
        value.map_or(Ok(()), |value| hash.insert(vm, name, value))?;
    }
    Ok(hash)
}

/// Each instruction is `[name]`, after its line if that is new, and after a mark if it starts a statement.
fn instructions(code: &Code) -> RArray {
    let (mut body, mut last_line) = (Values::new(), None);
    if code.kind == CodeKind::Method {
        body.extend_from_slice(&[code.span.first_line.into(), sym!("RUBY_EVENT_CALL")]);
    }
    for (pc, (op, &line)) in code.ops.iter().zip(&code.lines).enumerate() {
        if last_line.replace(line) != Some(line) {
            body.push(Value::from(line));
        }
        if code.line_starts.binary_search(&(pc as _)).is_ok() {
            body.push(sym!("RUBY_EVENT_LINE"));
        }
        let name: String = format!("{op:?}").chars().take_while(char::is_ascii_alphanumeric).collect();
        body.push(RArray::from_slice(&[balas_vm::symbol::intern(&name).value()]).value());
    }
    RArray::from_slice(&body)
}

#[method(RubyVM::InstructionSequence)]
fn to_a(vm: &mut Vm, sequence: Data<Sequence>) -> Result<Option<RArray>> {
    let Some(loaded) = code_of(sequence.value()) else { return Ok(None) };
    let code = &loaded.payload().bytecode;
    let span = code.span;
    let place = [span.first_line.into(), span.first_column.into(), span.last_line.into(), span.last_column.into()];
    let facts = [
        [sym!("arg_size"), (code.parameters.slot_count() + usize::from(code.parameters.block.is_some())).into()],
        [sym!("local_size"), code.locals.len().into()],
        [sym!("stack_max"), code.register_count.into()],
        [sym!("code_location"), RArray::from_slice(&place).value()],
        [sym!("parser"), sym!("prism")],
    ];
    let kind = match code.kind {
        CodeKind::Script => sym!("top"),
        CodeKind::Eval => sym!("eval"),
        CodeKind::Module => sym!("class"),
        CodeKind::Method => sym!("method"),
        CodeKind::Block => sym!("block"),
    };
    let locals: RArray =
        code.locals.iter().enumerate().map(|(index, name)| name.map_or(index.into(), |name| name.value())).collect();
    Ok(Some(RArray::from_slice(&[
        RString::ascii("YARVInstructionSequence/SimpleDataFormat").value(),
        Value::fixnum(4),
        Value::fixnum(0),
        Value::fixnum(1),
        RHash::from_flat_pairs(vm, facts.as_flattened())?.value(),
        super::instruction_sequence::label(sequence).into(),
        loaded.source.path.value(),
        loaded.source.real_path.into(),
        span.first_line.into(),
        kind,
        locals.value(),
        parameters(vm, code)?.value(),
        RArray::new().value(),
        instructions(code).value(),
    ])))
}
