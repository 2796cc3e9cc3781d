//! Binding: a scope as an object.

mod caller;

use balas_bytecode::{Code, CodeKind, OuterScope, Reg};
use balas_vm::class::constant::Cref;
use balas_vm::code::{RCode, Source};
use balas_vm::env::Env;
use balas_vm::frame::{Activation, FrameRef};
use balas_vm::prelude::*;

use crate::kernel::copy;

#[derive(Clone, Trace)]
pub struct Captured {
    /// Each local that is added later brings a new innermost scope.
    pub scope: Field<Env>,
    pub receiver: Value,
    pub context: Context,
    pub position: (RString, i32),
}

data_type!(Captured, "binding");

/// A handle to a Binding object.
#[derive(Clone, Copy, Trace)]
pub struct Binding(Data<Captured>);

impl std::ops::Deref for Binding {
    type Target = Captured;

    fn deref(&self) -> &Captured {
        &self.0
    }
}

impl From<Binding> for Value {
    fn from(binding: Binding) -> Self {
        binding.0.value()
    }
}

impl FromValue for Binding {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        value.to(vm).map(Self)
    }
}

/// A scope with nothing but these locals.
fn bare_scope(kind: CodeKind, name: Id, locals: &[Id], source: Source) -> RCode {
    let locals: Vec<_> = locals.iter().copied().map(Some).collect();
    RCode::load(Code { register_count: 1 + locals.len() as Reg, locals, ..Code::empty(kind, name) }, source)
}

fn is_numbered_parameter(name: Id) -> bool {
    matches!(name.bytes(), [b'_', b'1'..=b'9'])
}

/// The names that a program can use as locals in `code` and the bodies around it, innermost first.
fn visible_names(codes: impl Iterator<Item = RCode>) -> Values {
    let names: indexmap::IndexSet<Id> =
        codes.flat_map(|code| code.payload().bytecode.locals.iter().flatten().copied()).collect();
    names
        .into_iter()
        .filter(|name| !matches!(name.bytes(), b"*" | b"**" | b"&" | b"...") && !is_numbered_parameter(*name))
        .collect()
}

impl Binding {
    fn new(scope: Env, receiver: Value, context: Context, position: (RString, i32)) -> Self {
        Self(Data::new(classes::Binding.get(), Captured { scope: Field::new(scope), receiver, context, position }))
    }

    /// An empty scope at the top level.
    fn blank() -> Self {
        let (path, main) = (RString::ascii("<main>").frozen_copy(), balas_vm::call::main_object());
        let code = bare_scope(CodeKind::Script, id!("<main>"), &[], Source::new(path));
        let context = Context::create(Cref::top_level(), None);
        Self::new(Env::new(code, None, context, main, Block::NONE), main, context, (path, 0))
    }

    /// `TOPLEVEL_BINDING`.
    pub fn top_level() -> Self {
        static TOP_LEVEL: Root<Option<Binding>> = Root::new(None);
        TOP_LEVEL.get_or_init(Self::blank)
    }

    /// `None` for a native frame.
    pub fn of_frame(frame: FrameRef) -> Option<Self> {
        let code = frame.code()?;
        Some(Self::new(frame.env()?, frame.receiver(), frame.context(), (code.source.path, code.line_at(frame.pc()))))
    }

    /// The Binding of the program's innermost frame.
    pub fn of_caller(vm: &Vm) -> Self {
        vm.caller_frame().and_then(Self::of_frame).unwrap_or_else(Self::blank)
    }

    /// `None` unless the Proc was written in a program's Ruby code.
    pub fn of_proc(proc: RProc) -> Option<Self> {
        if let Some(crate::method::MethodProc(bound)) = proc.native() {
            let (Body::Bytecode(code, _), Some(place)) =
                (bound.context.method().body, crate::method::source_location(*bound))
            else {
                return None;
            };
            let scope = Env::new(code.get(), None, bound.context, bound.receiver, Block::NONE);
            return Some(Self::new(scope, bound.receiver, bound.context, place));
        }
        let code = proc.code.filter(|code| !code.source.is_builtin)?;
        Some(Self::new(proc.scope()?, proc.receiver, proc.context?, (code.source.path, code.bytecode.span.first_line)))
    }

    /// The same scope, without the locals that either gains from now on.
    pub fn fork(self) -> Self {
        Self(Data::new(classes::Binding.get(), Captured::clone(&self)))
    }

    pub(crate) fn with_receiver(self, receiver: Value) -> Self {
        if receiver == self.receiver {
            self
        } else {
            Self::new(self.scope.get(), receiver, self.context, self.position)
        }
    }

    pub(crate) fn activation(self) -> Activation {
        Activation::plain(self.context, self.receiver, Block::NONE)
    }

    pub(crate) fn outer_scopes(self) -> Vec<OuterScope> {
        let describe = |code: &Code| OuterScope {
            kind: code.kind,
            locals: code.locals.iter().map(|local| local.map(|name| (name, name.bytes().to_vec()))).collect(),
            parameters: code.parameters.clone(),
        };
        self.scope.get().outward().map(|scope| describe(&scope.code().bytecode)).collect()
    }

    pub fn variable_names(self) -> Values {
        visible_names(self.scope.get().outward().map(Env::code))
    }

    fn find(self, name: Id) -> Option<(Env, Reg)> {
        self.scope.get().outward().find_map(|scope| {
            let index = scope.code().bytecode.locals.iter().position(|local| *local == Some(name))?;
            Some((scope, 1 + index as Reg))
        })
    }

    fn checked_name(self, vm: &mut Vm, name: Value) -> Result<Id> {
        let name: Id = name.to(vm)?;
        let (bytes, encoding) = (name.bytes(), name.name().encoding());
        let is_plain = !bytes.is_empty()
            && name.name().is_ascii_only()
            && bytes.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'_'));
        let problem = if is_numbered_parameter(name) {
            format!("numbered parameter '{}' is not a local variable", name.symbol())
        } else if !is_plain && !balas_bytecode::is_local_name(bytes, encoding) {
            format!("wrong local variable name '{}' for {}", name.symbol(), vm.to_s(self)?)
        } else {
            return Ok(name);
        };
        Err(err!(NameError, "{problem}").about(self, name))
    }

    /// The registers of `it` or of `_1` and its kin, which belong to the innermost block alone.
    fn implicit_parameters(self) -> (Env, Vec<Id>) {
        let innermost = self.scope.get();
        let scope = innermost.outward().find(|scope| scope.code().bytecode.kind != CodeKind::Eval).unwrap_or(innermost);
        let code = &scope.code().payload().bytecode;
        let numbered = code.locals.iter().flatten().copied().filter(|name| is_numbered_parameter(*name));
        (scope, if code.parameters.is_it { vec![id!("it")] } else { numbered.collect() })
    }

    fn implicit_parameter(self, vm: &mut Vm, name: Value) -> Result<Option<Value>> {
        let name: Id = name.to(vm)?;
        if name != id!("it") && !is_numbered_parameter(name) {
            return Err(err!(NameError, "'{}' is not an implicit parameter", name.symbol()).about(self, name));
        }
        let (scope, names) = self.implicit_parameters();
        Ok(names.iter().position(|known| *known == name).map(|index| scope.get(1 + index as Reg)))
    }
}

#[init]
fn define_top_level_binding(_: &mut Vm) -> Result<()> {
    classes::Object.get().insert_constant(id!("TOPLEVEL_BINDING"), Binding::top_level());
    crate::kernel::forbid_new(classes::Binding.get())
}

#[method(Binding)]
fn dup(vm: &mut Vm, binding: Binding) -> Result<Value> {
    copy::finish_dup(vm, binding.into(), binding.fork().into())
}

#[method(Binding, "clone")]
fn clone_binding(vm: &mut Vm, binding: Binding) -> Result<Value> {
    copy::finish_clone(vm, binding.into(), binding.fork().into(), None)
}

#[method(Binding)]
fn receiver(binding: Binding) -> Value {
    binding.receiver
}

#[method(Binding)]
fn source_location(binding: Binding) -> (RString, i32) {
    binding.position
}

#[method(Binding)]
fn local_variables(binding: Binding) -> Values {
    binding.variable_names()
}

#[method(Binding, "local_variable_defined?")]
fn is_local_variable_defined(vm: &mut Vm, binding: Binding, name: Value) -> Result<bool> {
    Ok(binding.find(binding.checked_name(vm, name)?).is_some())
}

#[method(Binding)]
fn local_variable_get(vm: &mut Vm, binding: Binding, name: Value) -> Result<Value> {
    let name = binding.checked_name(vm, name)?;
    let Some((scope, slot)) = binding.find(name) else {
        let error = err!(NameError, "local variable '{}' is not defined for {}", name.symbol(), vm.inspect(binding)?);
        return Err(error.about(binding, name));
    };
    Ok(scope.get(slot).defined().unwrap_or_default())
}

#[method(Binding)]
fn local_variable_set(vm: &mut Vm, binding: Binding, name: Value, value: Value) -> Result<Value> {
    let name = binding.checked_name(vm, name)?;
    Value::from(binding).check_frozen(vm)?;
    let (scope, slot) = binding.find(name).unwrap_or_else(|| {
        let outer = binding.scope.get();
        let code = bare_scope(CodeKind::Eval, outer.code().bytecode.name, &[name], outer.code().source);
        binding.scope.set(Env::new(code, Some(outer), binding.context, binding.receiver, Block::NONE));
        (binding.scope.get(), 1)
    });
    scope.set(slot, value);
    Ok(value)
}

#[method(Binding)]
fn implicit_parameters(binding: Binding) -> RArray {
    binding.implicit_parameters().1.into_iter().collect()
}

#[method(Binding, "implicit_parameter_defined?")]
fn is_implicit_parameter_defined(vm: &mut Vm, binding: Binding, name: Value) -> Result<bool> {
    Ok(binding.implicit_parameter(vm, name)?.is_some())
}

#[method(Binding)]
fn implicit_parameter_get(vm: &mut Vm, binding: Binding, name: Value) -> Result<Value> {
    let name: Symbol = name.to(vm)?;
    match binding.implicit_parameter(vm, name.into())? {
        Some(value) => Ok(value),
        None => Err(err!(NameError, "implicit parameter '{name}' is not defined for {}", vm.inspect(binding)?)
            .about(binding, name)),
    }
}

#[method(Proc, "binding")]
fn proc_binding(proc: RProc) -> Result<Binding> {
    Binding::of_proc(proc).ok_or_else(|| err!(ArgumentError, "Can't create Binding from C level Proc"))
}
