//! `RubyVM::InstructionSequence`: compiled code as an object.

use std::cell::Cell;

use balas_bytecode::{CodeKind, Options, SourceKind};
use balas_vm::code::RCode;
use balas_vm::convert::Nilable;
use balas_vm::prelude::*;
use balas_vm::trace::event;

#[derive(Trace)]
pub struct Sequence {
    code: RCode,
    /// What `to_binary` keeps: the arguments that compile this again. Only a whole script has them.
    recipe: Option<RArray>,
}

data_type!(Sequence, "T_IMEMO/iseq");

/// What `to_binary` starts with. The rest is Marshal data, so it loads in any later version.
const MAGIC: &[u8] = b"YARB\0BALAS\x01";

/// `compile_option`. Only `frozen_string_literal` is read, since no other changes what code means.
static DEFAULTS: Root<Option<RHash>> = Root::new(None);

pub(super) static KEEPS_SCRIPT_LINES: Locked<Cell<bool>> = Locked::new(Cell::new(false));

#[init]
fn forbid_allocation(_: &mut Vm) -> Result<()> {
    classes::InstructionSequence.get().set_allocator(Allocator::None);
    crate::kernel::forbid_new(classes::RubyVM.get())
}

pub fn wrap(code: RCode) -> Data<Sequence> {
    Data::new(classes::InstructionSequence.get(), Sequence { code, recipe: None })
}

/// The program's own code behind a Proc, a Method or an InstructionSequence.
pub fn code_of(callable: Value) -> Option<RCode> {
    let code = match (callable.cast::<RProc>(), callable.cast::<Data<Sequence>>()) {
        (Some(proc), _) => proc.code,
        (_, Some(sequence)) => Some(sequence.code),
        _ => callable.cast::<crate::method::MethodObject>()?.context.method().code(),
    };
    code.filter(|code| !code.source.is_builtin)
}

/// The code that `InstructionSequence.load_iseq` gives for a file, if a program has defined that to cache or rewrite it.
pub fn supplied_for(vm: &mut Vm, path: RString) -> Result<Option<RCode>> {
    let Some(hook) = classes::InstructionSequence.get().dispatch_class().lookup(id!("load_iseq")) else {
        return Ok(None);
    };
    let answer = vm.invoke(hook, classes::InstructionSequence.get().value(), &Args::new(&[path.value()]))?;
    answer.cast::<Data<Sequence>>().map(|sequence| sequence.script()).transpose()
}

impl Sequence {
    fn script(&self) -> Result<RCode> {
        let is_script = self.code.bytecode.kind == CodeKind::Script;
        is_script.then_some(self.code).ok_or_else(|| err!(TypeError, "attempt to evaluate dummy InstructionSequence"))
    }
}

fn frozen_option(options: Value) -> Option<bool> {
    options.cast::<RHash>()?.get_immediate(sym!("frozen_string_literal"))?.non_nil().map(Value::is_truthy)
}

#[method(RubyVM::InstructionSequence, "compile", "new", "compile_prism", "compile_parsey", singleton)]
fn compile(
    vm: &mut Vm,
    _: Value,
    source: Value,
    path: Option<Nilable<RString>>,
    real_path: Option<Nilable<RString>>,
    line: Option<Nilable<i32>>,
    options: Option<Value>,
) -> Result<Data<Sequence>> {
    compile_as(
        vm,
        id!("<compiled>"),
        source,
        [path, real_path].map(|path| path?.0),
        line.and_then(|line| line.0),
        options,
    )
}

fn compile_as(
    vm: &mut Vm,
    label: Id,
    source: Value,
    [path, real_path]: [Option<RString>; 2],
    line: Option<i32>,
    options: Option<Value>,
) -> Result<Data<Sequence>> {
    let source = if source.is_a(classes::IO.get()) { vm.call(source, id!("read"), &[])? } else { source };
    let source = source.to::<RString>(vm)?.frozen_copy();
    let path = path.unwrap_or_else(|| RString::ascii("<compiled>")).frozen_copy();
    let real_path = real_path.unwrap_or(path).frozen_copy();
    let (line, options) = (line.unwrap_or(1), options.unwrap_or_default());
    let settings = Options {
        path_encoding: path.encoding(),
        line,
        encoding: source.encoding(),
        label: Some((label, 0)),
        frozen_string_literal: frozen_option(options).or_else(|| frozen_option(DEFAULTS.get().into())),
        ..Options::new(path.bytes(), SourceKind::Script)
    };
    let code = super::compile(vm, source.bytes(), &settings, Some(real_path))?.code;
    let options = RHash::from_flat_pairs(vm, &[sym!("frozen_string_literal"), settings.frozen_string_literal.into()])?;
    let recipe = RArray::from_slice(&[
        source.value(),
        path.value(),
        real_path.value(),
        line.into(),
        options.value(),
        code.bytecode.name.into(),
    ]);
    Ok(Data::new(classes::InstructionSequence.get(), Sequence { code, recipe: Some(recipe) }))
}

#[method(RubyVM::InstructionSequence, "compile_file", "compile_file_prism", singleton)]
fn compile_file(vm: &mut Vm, _: Value, path: Value, options: Option<Value>) -> Result<Data<Sequence>> {
    let mut ask = |name| vm.call(classes::File.get(), name, &[path])?.to::<RString>(vm);
    let (source, real_path, path) = (ask(id!("binread"))?, ask(id!("realpath"))?, ask(id!("path"))?);
    let source = RString::utf8(source.bytes()).value();
    compile_as(vm, id!("<main>"), source, [Some(path), Some(real_path)], None, options)
}

#[method(RubyVM::InstructionSequence, singleton)]
fn compile_option(vm: &mut Vm, _: Value) -> Result<RHash> {
    DEFAULTS
        .get()
        .map_or_else(|| RHash::from_flat_pairs(vm, &[sym!("frozen_string_literal"), Value::NIL]), |set| Ok(set.dup()))
}

#[method(RubyVM::InstructionSequence, "compile_option=", singleton)]
fn set_compile_option(vm: &mut Vm, class: Value, options: Value) -> Result<Value> {
    let merged = compile_option(vm, class)?;
    match options.cast::<RHash>() {
        Some(given) => given.each(vm, |vm, key, value| merged.insert(vm, key, value))?,
        None if matches!(options, Value::NIL | Value::TRUE | Value::FALSE) => {}
        None => raise!(TypeError, "wrong compile option type {}", vm.inspect(options)?),
    }
    DEFAULTS.set(Some(merged));
    Ok(options)
}

#[method(RubyVM::InstructionSequence, singleton)]
fn of(_: Value, callable: Value) -> Option<Data<Sequence>> {
    callable.cast().or_else(|| code_of(callable).map(wrap))
}

#[method(RubyVM::InstructionSequence, "disasm", "disassemble", singleton)]
fn disassemble_callable(class: Value, callable: Value) -> Option<String> {
    of(class, callable).map(disassemble)
}

#[method(RubyVM::InstructionSequence, "disasm", "disassemble")]
fn disassemble(sequence: Data<Sequence>) -> String {
    balas_bytecode::disassemble(&sequence.code.unloaded(), &|name| name.symbol().to_string())
}

#[method(RubyVM::InstructionSequence)]
fn eval(vm: &mut Vm, sequence: Data<Sequence>) -> Result<Value> {
    super::run_program(vm, sequence.script()?, None)
}

#[method(RubyVM::InstructionSequence)]
fn to_binary(vm: &mut Vm, sequence: Data<Sequence>, extra: Option<Nilable<RString>>) -> Result<RString> {
    let Some(recipe) = sequence.recipe else { raise!(RuntimeError, "ibf_dump: iseq should be top") };
    let dumped = vm.call(classes::Marshal.get(), id!("dump"), &[(recipe, extra.and_then(|extra| extra.0)).into()])?;
    Ok(RString::binary([MAGIC, dumped.to::<RString>(vm)?.bytes()].concat()))
}

/// The recipe and the extra data.
fn read_binary(vm: &mut Vm, binary: RString) -> Result<RArray> {
    let Some(dumped) = binary.bytes().strip_prefix(MAGIC) else { raise!(RuntimeError, "broken binary format") };
    vm.call(classes::Marshal.get(), id!("load"), &[RString::binary(dumped).value()])?.to(vm)
}

#[method(RubyVM::InstructionSequence, singleton)]
fn load_from_binary(vm: &mut Vm, _: Value, binary: RString) -> Result<Data<Sequence>> {
    let recipe: RArray = read_binary(vm, binary)?.at(0).to(vm)?;
    let paths = [Some(recipe.at(1).to(vm)?), Some(recipe.at(2).to(vm)?)];
    let (line, label) = (recipe.at(3).to(vm)?, recipe.at(5).to(vm)?);
    compile_as(vm, label, recipe.at(0), paths, Some(line), Some(recipe.at(4)))
}

#[method(RubyVM::InstructionSequence, singleton)]
fn load_from_binary_extra_data(vm: &mut Vm, _: Value, binary: RString) -> Result<Value> {
    Ok(read_binary(vm, binary)?.at(1).non_nil().unwrap_or_else(|| RString::binary("").value()))
}

#[method(RubyVM::InstructionSequence)]
fn path(sequence: Data<Sequence>) -> RString {
    sequence.code.source.path
}

#[method(RubyVM::InstructionSequence)]
fn absolute_path(sequence: Data<Sequence>) -> Option<RString> {
    sequence.code.source.real_path
}

#[method(RubyVM::InstructionSequence)]
fn base_label(sequence: Data<Sequence>) -> RString {
    sequence.code.bytecode.name.name()
}

#[method(RubyVM::InstructionSequence)]
pub(super) fn label(sequence: Data<Sequence>) -> String {
    format!("{}{}", balas_vm::backtrace::block_prefix(sequence.code.bytecode.block_depth), base_label(sequence))
}

#[method(RubyVM::InstructionSequence)]
fn first_lineno(sequence: Data<Sequence>) -> i32 {
    // A file that was run or loaded starts at 0, where debuggers put their first breakpoint.
    let is_loaded_file = sequence.code.bytecode.kind == CodeKind::Script && sequence.recipe.is_none();
    if is_loaded_file { 0 } else { sequence.code.bytecode.span.first_line }
}

#[method(RubyVM, singleton)]
fn keep_script_lines(_: Value) -> bool {
    KEEPS_SCRIPT_LINES.get()
}

#[method(RubyVM, "keep_script_lines=", singleton)]
fn set_keep_script_lines(_: Value, setting: Value) -> Value {
    KEEPS_SCRIPT_LINES.set(setting.is_truthy());
    setting
}

/// As in CRuby, an empty line follows a final newline.
#[method(RubyVM::InstructionSequence)]
fn script_lines(sequence: Data<Sequence>) -> Option<RArray> {
    let text = sequence.code.source.text?;
    let bytes = text.bytes().to_vec();
    let lines = bytes.split_inclusive(|byte| *byte == b'\n').chain(bytes.ends_with(b"\n").then_some(&b""[..]));
    Some(lines.map(|line| RString::new(line, text.encoding())).collect())
}

#[method(RubyVM::InstructionSequence)]
fn inspect(sequence: Data<Sequence>) -> String {
    format!("<RubyVM::InstructionSequence:{}@{}:{}>", label(sequence), path(sequence), first_lineno(sequence))
}

#[method(RubyVM::InstructionSequence)]
fn each_child(vm: &mut Vm, sequence: Data<Sequence>, block: Block) -> Result<Data<Sequence>> {
    for child in sequence.code.inner_bodies() {
        block.call(vm, &[wrap(child).value()])?;
    }
    Ok(sequence)
}

#[method(RubyVM::InstructionSequence)]
fn trace_points(sequence: Data<Sequence>) -> RArray {
    let code = &sequence.code.payload().bytecode;
    let (entry, exit) = match code.kind {
        CodeKind::Method => (Some(id!("call")), Some(id!("return"))),
        CodeKind::Block => (Some(id!("b_call")), Some(id!("b_return"))),
        CodeKind::Module => (Some(id!("class")), Some(id!("end"))),
        CodeKind::Script | CodeKind::Eval => (None, None),
    };
    let lines = code.line_starts.iter().map(|pc| (code.lines[*pc as usize], id!("line")));
    let (entry, exit) = (entry.map(|name| (code.span.first_line, name)), exit.map(|name| (code.span.last_line, name)));
    entry.into_iter().chain(lines).chain(exit).collect()
}

/// Reports a `script_compiled` event. A file has no `source`.
pub(super) fn announce(vm: &mut Vm, source: Option<RString>, code: RCode) -> Result<()> {
    if !balas_vm::trace::is_active() || code.source.is_builtin {
        return Ok(());
    }
    balas_vm::trace::fire(vm, event::SCRIPT_COMPILED, (source, wrap(code)).into())
}

/// Prism's number for the node that a backtrace location is at.
#[primitive]
fn location_node_id(location: Value) -> Result<Option<u32>> {
    let Some(place) = location.cast::<Data<crate::exception::backtrace::Place>>() else {
        raise!(TypeError, "Thread::Backtrace::Location object expected");
    };
    Ok(place.0.code.map(|code| super::node_at(code, place.0.pc)))
}
