//! Refinements: `refine`, `using`, and the look-up that call sites make where some are active.
//!
//! A lexical scope holds a list of activations. Code before a `using` shares that scope, so each activation says from
//! where it holds.

use balas_bytecode::{CodeKind, Operator};
use balas_vm::class::constant::{Cref, ScopeKind};
use balas_vm::class::method::{self, Found, REDEFINED_OPERATORS, SET_INDEX, USES_REFINEMENTS};
use balas_vm::frame::FrameRef;
use balas_vm::object::proc::NativeBlock;
use balas_vm::prelude::*;

use crate::module::ancestry::expect_module;

#[derive(Trace)]
struct Activation {
    /// The later ones take precedence. Inside `refine` this is the module's own list, which may still grow.
    refinements: RArray,
    since: Option<Position>,
    previous: Option<Gc<Activation>>,
}

#[derive(Clone, Copy, Trace)]
struct Position {
    path: RString,
    line: i32,
    /// Which compilation of a source it is in.
    serial: u32,
    /// Prism numbers the nodes of a source as it reads them, which orders the statements of a line.
    node: u32,
}

impl Position {
    fn of(frame: FrameRef) -> Option<Self> {
        let (code, pc) = (frame.code()?, frame.pc());
        let (path, serial) = (code.source.path, code.source.serial);
        Some(Self { path, line: code.line_at(pc), serial, node: super::node_at(code, pc) })
    }

    fn is_before(self, other: Self) -> bool {
        let is_earlier_in_line = self.line == other.line && self.serial == other.serial && self.node < other.node;
        self.path == other.path && (self.line < other.line || is_earlier_in_line)
    }
}

#[init]
fn remove_mixin_hooks(_: &mut Vm) -> Result<()> {
    for name in [id!("append_features"), id!("prepend_features"), id!("extend_object")] {
        classes::Refinement.get().undefine(name);
    }
    Ok(())
}

/// The module that a refinement refines.
#[method(Refinement)]
pub fn target(refinement: RClass) -> Option<RClass> {
    refinement.ivar(id!("%refined")).cast()
}

/// The module whose `refine` made a refinement.
pub fn holder(refinement: RClass) -> Option<RClass> {
    refinement.ivar(id!("%refiner")).cast()
}

fn own_refinements(module: RClass) -> Option<RArray> {
    module.ivar(id!("%refinements")).cast()
}

/// The refinements in force for `frame`, those that take precedence first.
fn active_in(frame: FrameRef) -> Values {
    let position = Position::of(frame);
    let holds =
        |activation: &Gc<Activation>| position.zip(activation.since).is_none_or(|(here, since)| !here.is_before(since));
    let activations = frame.context().cref.refinements.get().cast::<Gc<Activation>>();
    let activations = std::iter::successors(activations, |activation| activation.previous).filter(holds);
    activations
        .flat_map(|activation| (1..=activation.refinements.len() as i64).map(move |at| activation.refinements.at(-at)))
        .collect()
}

fn search(active: &[Value], class: RClass, name: Id) -> Option<Context> {
    search_entries(active, class, name).filter(|found| !found.method().is_undefined())
}

/// The entry may be one that `undef` made.
fn search_entries(active: &[Value], class: RClass, name: Id) -> Option<Context> {
    let entry_in = |refinement: RClass| {
        refinement
            .lookup(name)
            .map(Context::method)
            .or_else(|| refinement.own_method(name).filter(|it| it.is_undefined()))
    };
    let refined = |host: RClass, module: RClass| {
        let mut candidates =
            active.iter().filter_map(|value| value.cast()).filter(|refinement| target(*refinement) == Some(module));
        let method = candidates.find_map(entry_in)?;
        Some(Context::of(Found { method, host, occurrence: 0 }))
    };
    for host in class.chain() {
        if let Some(found) = refined(host, host) {
            return Some(found);
        }
        for module in host.segment() {
            if let Some(found) = refined(host, module) {
                return Some(found);
            } else if module.own_method(name).is_some_and(|method| !matches!(method.body, Body::Inherited)) {
                return None;
            }
        }
    }
    None
}

/// The refined method that the program's innermost frame would call, if there is one.
pub fn find_for_caller(vm: &Vm, class: RClass, name: Id) -> Option<Context> {
    search(&active_for_caller(vm)?, class, name)
}

fn active_for_caller(vm: &Vm) -> Option<Values> {
    if !USES_REFINEMENTS.get() {
        return None;
    }
    vm.caller_frame().filter(|frame| !frame.context().cref.refinements.get().is_nil()).map(active_in)
}

#[primitive]
fn find_refined_method(vm: &mut Vm, class: RClass, name: Id) -> Option<Context> {
    search_entries(&active_for_caller(vm)?, class, name)
}

/// `super` in a refinement first tries the others that are active where it is written.
#[primitive]
fn find_refined_super(vm: &mut Vm) -> Option<Context> {
    let frame = vm.frame()?;
    let Found { method, host, .. } = frame.context().found?;
    target(method.owner)?;
    let others: Values = active_in(frame).iter().copied().filter(|other| *other != method.owner.value()).collect();
    search(&others, host, method.original_name)
}

/// `&:name` where refinements are active.
#[derive(Trace)]
struct RefinedSymbol {
    name: Id,
    active: Values,
}

impl NativeBlock for RefinedSymbol {
    fn call(&self, vm: &mut Vm, _: Option<Value>, args: &Args) -> Result<Value> {
        let Some(&receiver) = args.values().first() else { raise!(ArgumentError, "no receiver given") };
        match search(&self.active, receiver.dispatch_class(), self.name) {
            Some(refined) => vm.invoke(refined, receiver, &args.skip(1)),
            None => vm.call_public(receiver, self.name, &args.skip(1)),
        }
    }

    fn arity(&self) -> i64 {
        -2
    }
}

/// What `&value` converts where refinements are active.
#[primitive]
fn refined_block(vm: &mut Vm, value: Value) -> Result<Value> {
    let active = vm.frame().map(active_in).unwrap_or_default();
    if let Some(to_proc) = search(&active, value.dispatch_class(), id!("to_proc")) {
        return vm.invoke(to_proc, value, &Args::new(&[]));
    }
    let is_refined =
        |name: &Id| active.iter().filter_map(|it| it.cast::<RClass>()).any(|it| it.lookup(*name).is_some());
    Ok(match value.cast::<Symbol>().and_then(Symbol::existing_id).filter(is_refined) {
        Some(name) => RProc::from_native(RefinedSymbol { name, active }).marked_lambda(true).value(),
        None => value,
    })
}

/// Makes call sites, and the operators that the interpreter answers itself, look again.
fn announce(refinement: RClass) {
    for name in refinement.own_methods().iter().map(|method| method.name) {
        balas_vm::symbol::entry(name).is_refined.set(true);
        method::changed(name);
        let operator = Operator::ALL.iter().find(|(_, text)| text.as_bytes() == name.bytes());
        let bit =
            operator.map_or(if name == id!("[]=") { SET_INDEX } else { 0 }, |(operator, _)| 1 << *operator as u32);
        REDEFINED_OPERATORS.set(REDEFINED_OPERATORS.get() | bit);
    }
}

fn activate(cref: Cref, refinements: RArray, since: Option<Position>) {
    USES_REFINEMENTS.set(true);
    let previous = cref.refinements.get().cast();
    cref.refinements.set(Gc::new(Activation { refinements, since, previous }).value());
    balas_vm::compiled::name_changed(id!("using"));
    refinements.iter().filter_map(Value::cast).for_each(announce);
}

#[method(Module, private)]
fn refine(vm: &mut Vm, module: RClass, refined: Value, block: Block) -> Result<RClass> {
    let Some(body) = block.proc() else { raise!(ArgumentError, "no block given") };
    let written = vm.caller_frame().and_then(FrameRef::call_site).map(|site| site.block);
    let Some(context) = body.context.filter(|_| !matches!(written, Some(balas_bytecode::BlockArgument::Pass(_))))
    else {
        raise!(ArgumentError, "can't pass a Proc as a block to Module#refine");
    };
    let refined: RClass = refined.cast().ok_or_else(|| balas_vm::error::wrong_type(refined, "Class or Module"))?;
    let all = own_refinements(module).unwrap_or_default();
    module.set_ivar(vm, id!("%refinements"), all)?;
    let refinement = match all.iter().filter_map(Value::cast).find(|known| target(*known) == Some(refined)) {
        Some(known) => known,
        None => {
            let refinement = RClass::new_module(classes::Refinement.get());
            refinement.set_ivar(vm, id!("%refined"), refined)?;
            refinement.set_ivar(vm, id!("%refiner"), module)?;
            all.builder().push(refinement)?;
            refinement
        }
    };
    let cref = context.cref.nested(refinement, ScopeKind::Evaluated);
    activate(cref, all, None);
    body.call_as(vm, refinement.value(), Some(context.with_cref(cref)), &Args::new(&[]))?;
    announce(refinement);
    Ok(refinement)
}

fn use_module(frame: FrameRef, module: Value) -> Result<()> {
    let module = expect_module(module)?;
    if target(module).is_some() {
        raise!(ArgumentError, "refinement module is not allowed");
    }
    let active = active_in(frame);
    let refinements = module.ancestors().into_iter().rev().filter_map(own_refinements).flat_map(RArray::iter);
    activate(frame.context().cref, refinements.filter(|new| !active.contains(new)).collect(), Position::of(frame));
    Ok(())
}

#[method(Module, private)]
fn using(vm: &mut Vm, this: Value, module: Value) -> Result<Value> {
    let Some(frame) = vm.caller_frame().filter(|frame| !super::methods::is_in_method_body(frame.context())) else {
        raise!(RuntimeError, "Module#using is not permitted in methods");
    };
    if frame.receiver() != this {
        raise!(RuntimeError, "Module#using is not called on self");
    }
    let in_plain_block = frame.code().is_some_and(|code| code.bytecode.kind == CodeKind::Block)
        && frame.context().cref.kind == ScopeKind::Lexical;
    if in_plain_block {
        raise!(RuntimeError, "Module#using is not permitted in blocks");
    }
    use_module(frame, module).map(|()| this)
}

/// `main.using`.
#[primitive]
fn use_at_top_level(vm: &mut Vm, module: Value) -> Result<()> {
    let is_top = |frame: &FrameRef| {
        frame.method().is_none()
            && frame.code().is_some_and(|code| match code.bytecode.kind {
                CodeKind::Block => frame.context().cref.parent.is_none(),
                kind => matches!(kind, CodeKind::Script | CodeKind::Eval),
            })
    };
    match vm.caller_frame().filter(is_top) {
        Some(frame) => use_module(frame, module),
        None => raise!(RuntimeError, "main.using is permitted only at toplevel"),
    }
}

#[method(Module)]
fn refinements(module: RClass) -> RArray {
    own_refinements(module).unwrap_or_default().dup()
}

#[method(Module, singleton)]
fn used_refinements(vm: &mut Vm, _: Value) -> Values {
    vm.caller_frame().map(active_in).unwrap_or_default()
}

#[method(Module, singleton)]
fn used_modules(vm: &mut Vm, this: Value) -> Values {
    let mut modules = Values::new();
    for module in used_refinements(vm, this).iter().filter_map(|refinement| holder(refinement.cast()?)) {
        if !modules.contains(&module) {
            modules.push(module);
        }
    }
    modules
}

#[method(Refinement, private)]
fn import_methods(vm: &mut Vm, refinement: RClass, modules: &[Value]) -> Result<RClass> {
    for &module in modules {
        let module = expect_module(module)?;
        if module.segment().len() > 1 {
            vm.warn(&format!("{module} has ancestors, but Refinement#import_methods doesn't import their methods"))?;
        }
    }
    let active = vm.caller_frame().map_or(Value::NIL, |frame| frame.context().cref.refinements.get());
    for module in modules.iter().filter_map(|module| module.cast::<RClass>()) {
        for method in module.own_methods() {
            let (Body::Bytecode(code, cref), false) = (method.body, method.is_builtin) else {
                raise!(
                    ArgumentError,
                    "Can't import method which is not defined with Ruby code: {module}#{}",
                    method.name.symbol()
                );
            };
            let cref = cref.copy();
            cref.refinements.set(active);
            let body = Body::Bytecode(code.fresh_copy(), cref);
            refinement.add_method(vm, Method::create(refinement, method.name, body, method.visibility, false))?;
        }
    }
    Ok(refinement)
}
