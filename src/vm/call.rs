//! Calling Ruby methods from Rust.

use std::cell::Cell;

use crate::bind::Arguments;
use crate::error::arity_error;
use crate::frame::Activation;
pub use crate::warning::{VERBOSE, WARN_DEPRECATED};
use crate::{Args, Body, Context, Error, Id, Locked, Named, RArray, RClass, RProc, RString, RStruct, Result, Value};
use crate::{Symbol, Values, Visibility, Vm, classes, err, id, interpreter, raise, sym, trace};

static IS_BOOTING: Locked<Cell<bool>> = Locked::new(Cell::new(true));

/// Why a call found no method to run.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Miss {
    Undefined,
    /// Undefined, and called with an implicit receiver.
    Function,
    Variable,
    Private,
    Protected,
    Super,
}

/// The reason for the `method_missing` in progress, in case it calls `super`.
pub static LAST_MISS: Locked<Cell<Miss>> = Locked::new(Cell::new(Miss::Undefined));

fn exact_arguments<const N: usize>(args: &Args) -> Result<[Value; N]> {
    args.values().try_into().map_err(|_| arity_error(args.values().len(), N, N))
}

impl Vm {
    /// True until the core library is in place. Until then, definitions call no hooks.
    pub fn is_booting(&self) -> bool {
        IS_BOOTING.get()
    }

    pub fn finish_boot(&mut self) {
        IS_BOOTING.set(false);
        // Nearly all that boot makes is permanent, so collecting sooner would free nothing.
        crate::heap::start_collecting();
        interpreter::operators::start_watching();
    }

    /// Runs a method that look-up has found.
    pub fn invoke(&mut self, context: Context, receiver: Value, args: &Args) -> Result<Value> {
        match context.method().body {
            Body::Bytecode(..) if let Some(code) = context.code => {
                interpreter::run(self, code, &Activation::plain(context, receiver, args.block), &Arguments::from(args))
            }
            Body::Native(native) => self.in_native_frame(context, receiver, args, |vm| {
                trace::around_native(vm, |_| (native.function)(receiver, args).result())
            }),
            Body::IvarReader(name) => exact_arguments::<0>(args).map(|_| context.ivar_cache.read(&name, receiver)),
            _ => self.invoke_other(context, receiver, args),
        }
    }

    #[inline(never)]
    fn invoke_other(&mut self, context: Context, receiver: Value, args: &Args) -> Result<Value> {
        match context.method().body {
            Body::C(function) => self.in_native_frame(context, receiver, args, |vm| {
                trace::around_native(vm, |vm| function.call(vm, receiver, args))
            }),
            Body::Proc(proc) => proc.call_as(self, receiver, Some(context), args),
            Body::IvarWriter(name) => {
                let [value] = exact_arguments(args)?;
                context.ivar_cache.write(self, &name, receiver, value).map(|()| value)
            }
            Body::MemberReader(index) => {
                exact_arguments::<0>(args)?;
                Ok(receiver.to::<RStruct>(self)?.get(index).unwrap_or_default())
            }
            Body::MemberWriter(index) => {
                let [value] = exact_arguments(args)?;
                receiver.check_frozen(self)?;
                receiver.to::<RStruct>(self)?.set(index, value);
                Ok(value)
            }
            Body::New => receiver.to::<RClass>(self)?.new_instance(self, args),
            Body::Send => {
                self.check_stack(0)?;
                let Some(name) = args.values().first() else { raise!(ArgumentError, "no method name given") };
                let symbol: Symbol = name.to(self)?;
                let Some(name) = symbol.existing_id() else {
                    return self.call_missing(receiver, symbol, &args.skip(1), Miss::Function);
                };
                match self.refined_method(receiver.dispatch_class(), name)?.filter(|it| !it.method().is_undefined()) {
                    Some(refined) => self.invoke(refined, receiver, &args.skip(1)),
                    None => self.call_with(receiver, name, &args.skip(1)),
                }
            }
            Body::CallProc => receiver.to::<RProc>(self)?.call_with(self, args),
            _ => self.call_missing(receiver, context.method().name, args, Miss::Undefined),
        }
    }

    /// Whether `using` affects the innermost frame.
    #[inline]
    pub fn has_refinements(&self) -> bool {
        crate::class::method::USES_REFINEMENTS.get()
            && self.frame().is_some_and(|frame| !frame.context().cref.refinements.get().is_nil())
    }

    /// The method of a refinement that the innermost frame would call instead of the class's own. It may be an
    /// undefined one, which in CRuby only a direct call respects.
    #[inline]
    pub fn refined_method(&mut self, class: RClass, name: Id) -> Result<Option<Context>> {
        if !crate::symbol::entry(name).is_refined.get() || !self.has_refinements() {
            return Ok(None);
        }
        Ok(self.primitive(id!("find_refined_method"), &[class.value(), name.into()])?.cast())
    }

    /// `receiver.__send__(name, *values)`.
    #[inline]
    pub fn call(&mut self, receiver: impl Into<Value>, name: Id, values: &[Value]) -> Result<Value> {
        self.call_with(receiver.into(), name, &Args::new(values))
    }

    /// As [`call`](Self::call), with keywords or a block.
    pub fn call_with(&mut self, receiver: Value, name: Id, args: &Args) -> Result<Value> {
        match receiver.dispatch_class().lookup(name) {
            Some(context) => self.invoke(context, receiver, args),
            None => self.call_missing(receiver, name, args, Miss::Function),
        }
    }

    /// Whether the running frame's `self` is kin to the owner of a protected method.
    pub fn may_call_protected(&self, found: Context) -> bool {
        self.frame().is_some_and(|frame| frame.receiver().is_a(found.method().kin()))
    }

    /// `receiver.public_send(name, ...)`.
    pub fn call_public(&mut self, receiver: Value, name: Id, args: &Args) -> Result<Value> {
        let miss = match receiver.dispatch_class().lookup(name) {
            Some(context) => match context.method().visibility {
                Visibility::Public => return self.invoke(context, receiver, args),
                Visibility::Protected => Miss::Protected,
                Visibility::Private => Miss::Private,
            },
            None => Miss::Undefined,
        };
        self.call_missing(receiver, name, args, miss)
    }

    /// `super` from the method of `context`.
    pub fn call_super(&mut self, context: Context, receiver: Value, args: &Args) -> Result<Value> {
        let Some(found) = context.found else { raise!(RuntimeError, "super called outside of method") };
        match context.super_method() {
            Some(next) => self.invoke(next, receiver, args),
            None => self.call_missing(receiver, found.method.original_name, args, Miss::Super),
        }
    }

    #[cold]
    pub fn call_missing(&mut self, receiver: Value, name: impl Named, args: &Args, miss: Miss) -> Result<Value> {
        self.check_stack(0)?;
        let is_default =
            |found: &Context| found.method().is_stock() && found.method().owner == classes::BasicObject.get();
        let handler = receiver.dispatch_class().lookup(id!("method_missing"));
        match handler.filter(|found| !is_default(found) && name.value() != sym!("method_missing")) {
            Some(handler) => {
                LAST_MISS.set(miss);
                self.invoke(handler, receiver, &args.with_values(&Values::joined(&[&[name.value()], args.values()])?))
            }
            None => Err(self.missing_method_error(receiver, name, args.values(), miss)),
        }
    }

    /// A NoMethodError has `%name`, `%receiver`, `%args` and `%private_call`.
    pub fn missing_method_error(&mut self, receiver: Value, name: impl Named, values: &[Value], miss: Miss) -> Error {
        let (shown, target) = (name.symbol(), self.describe_receiver(receiver));
        let error = match miss {
            Miss::Variable => err!(NameError, "undefined local variable or method '{shown}' for {target}"),
            Miss::Undefined | Miss::Function => err!(NoMethodError, "undefined method '{shown}' for {target}"),
            Miss::Private => err!(NoMethodError, "private method '{shown}' called for {target}"),
            Miss::Protected => err!(NoMethodError, "protected method '{shown}' called for {target}"),
            Miss::Super => err!(NoMethodError, "super: no superclass method '{shown}' for {target}"),
        };
        let error = error.about(receiver, shown).with(id!("%args"), RArray::from_slice(values));
        error.with(id!("%private_call"), matches!(miss, Miss::Function | Miss::Variable))
    }

    /// "nil", "class Foo", "an instance of Foo" and so on.
    pub fn describe_receiver(&mut self, receiver: Value) -> String {
        let mut name_of = |module: RClass| {
            let named = self.try_call(module.value(), id!("name"), &[]).ok().flatten().and_then(Value::cast::<RString>);
            named.map_or_else(|| module.to_string(), |name| name.to_string())
        };
        match receiver.cast::<RClass>() {
            Some(module) => format!("{} {}", if module.is_class() { "class" } else { "module" }, name_of(module)),
            None if matches!(receiver, Value::NIL | Value::TRUE | Value::FALSE) => crate::convert::type_name(receiver),
            None if receiver == main_object() => "main".into(),
            None if receiver.existing_singleton_class().is_some() => receiver.default_description(),
            None => format!("an instance of {}", name_of(receiver.class())),
        }
    }

    /// Calls `name` on `receiver` only if it is a program's own method.
    fn call_override(&mut self, receiver: Value, name: Id, values: &[Value]) -> Result<Option<Value>> {
        let Some(context) = receiver.dispatch_class().lookup(name).filter(|found| !found.method().is_stock()) else {
            return Ok(None);
        };
        let takes_one = context.code.is_some_and(|code| code.is_simple && code.bytecode.parameters.required == 1);
        let values = if takes_one && name == id!("respond_to?") { &values[..1] } else { values };
        self.invoke(context, receiver, &Args::new(values)).map(Some)
    }

    /// What `respond_to?` answers, be it overridden or not.
    pub fn responds_to(&mut self, receiver: Value, name: Id, include_private: bool) -> Result<bool> {
        let question = [name.value(), include_private.into()];
        if let Some(answer) =
            self.call_override(receiver, id!("respond_to?"), &question[..1 + usize::from(include_private)])?
        {
            return Ok(answer.is_truthy());
        }
        let is_callable = |found: Context| found.method().answers(include_private);
        Ok(receiver.dispatch_class().lookup(name).is_some_and(is_callable)
            || self.call_override(receiver, id!("respond_to_missing?"), &question)?.is_some_and(Value::is_truthy))
    }

    /// Calls the method if the receiver has it, as implicit conversions do.
    pub fn try_call(&mut self, receiver: Value, name: Id, values: &[Value]) -> Result<Option<Value>> {
        self.try_call_with(receiver, name, &Args::new(values))
    }

    pub fn try_call_with(&mut self, receiver: Value, name: Id, args: &Args) -> Result<Option<Value>> {
        let (class, question) = (receiver.dispatch_class(), [name.value(), Value::TRUE]);
        if self.call_override(receiver, id!("respond_to?"), &question)?.is_some_and(|answer| !answer.is_truthy()) {
            return Ok(None);
        }
        if let Some(context) = class.lookup(name) {
            return self.invoke(context, receiver, args).map(Some);
        }
        let claimed = self.call_override(receiver, id!("respond_to_missing?"), &question)?.map(Value::is_truthy);
        if claimed == Some(false) || class.lookup(id!("method_missing")).is_none_or(|found| found.method().is_stock()) {
            return Ok(None);
        }
        match self.call_missing(receiver, name, args, Miss::Function) {
            Err(error) if claimed.is_none() && error.is_a(classes::NoMethodError.get()) => Ok(None),
            result => result.map(Some),
        }
    }

    /// `a == b`, where identical values are equal.
    #[inline]
    pub fn equal(&mut self, a: Value, b: Value) -> Result<bool> {
        if a == b {
            return Ok(true);
        }
        match interpreter::operators::known_equality(a, b) {
            Some(answer) => Ok(answer),
            None => Ok(self.call(a, id!("=="), &[b])?.is_truthy()),
        }
    }

    /// What interpolation makes of a value.
    pub fn to_s(&mut self, value: impl Into<Value>) -> Result<RString> {
        let value = value.into();
        match value.cast() {
            Some(string) => Ok(string),
            None => Ok(string_or_description(self.call(value, id!("to_s"), &[])?, value)),
        }
    }

    pub fn inspect(&mut self, value: impl Into<Value>) -> Result<RString> {
        let shown = self.call(value, id!("inspect"), &[])?;
        self.to_s(shown)
    }
}

/// `converted` if `to_s` returned a String, and otherwise the default description of `original`.
pub fn string_or_description(converted: Value, original: Value) -> RString {
    converted.cast().unwrap_or_else(|| original.default_string())
}

/// `self` at the top level.
pub fn main_object() -> Value {
    static MAIN: crate::Root<Option<Value>> = crate::Root::new(None);
    MAIN.get_or_init(|| crate::object::new_object(classes::Object.get()))
}

impl RClass {
    /// `Class#new`.
    pub fn new_instance(self, vm: &mut Vm, args: &Args) -> Result<Value> {
        let object = self.allocate(vm)?;
        vm.call_with(object, id!("initialize"), args).map(|_| object)
    }
}
