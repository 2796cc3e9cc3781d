//! Running a block or a String with another `self` and another place for `def`.

use balas_vm::class::constant::{Cref, ScopeKind};
use balas_vm::convert::Nilable;
use balas_vm::error::arity_error;
use balas_vm::prelude::*;

/// Where `def` goes.
#[derive(Clone, Copy)]
enum Definee {
    Module(RClass),
    SingletonOf(Value),
}

impl Definee {
    fn receiver(self) -> Value {
        match self {
            Self::Module(module) => module.value(),
            Self::SingletonOf(object) => object,
        }
    }

    fn nest(self, cref: Cref, kind: ScopeKind) -> Cref {
        match self {
            Self::Module(module) => cref.nested(module, kind),
            Self::SingletonOf(object) => cref.nested_in_singleton(object, kind),
        }
    }

    fn exec(self, vm: &mut Vm, args: Args) -> Result<Value> {
        let proc = crate::proc::needed(args.block)?;
        let context = proc.context.map(|context| context.with_cref(self.nest(context.cref, ScopeKind::Evaluated)));
        proc.call_as(vm, self.receiver(), context, &args.with_block(Block::NONE))
    }

    fn eval(self, vm: &mut Vm, values: &[Value], block: Block) -> Result<Value> {
        match (block.is_given(), values.len()) {
            (true, 0) => self.exec(vm, Args::new(&[self.receiver()]).with_block(block)),
            (true, count) => Err(arity_error(count, 0, 0)),
            (false, 1..=3) => {
                let source = values[0].to(vm)?;
                let line = values.get(2).map(|line| line.to(vm)).transpose()?;
                let Nilable(path) = values.get(1).copied().unwrap_or_default().to(vm)?;
                let nest = |cref| self.nest(cref, ScopeKind::Lexical);
                crate::language::eval_under(vm, self.receiver(), nest, source, path, line)
            }
            (false, count) => Err(arity_error(count, 1, 3)),
        }
    }
}

#[method(Module, "module_exec", "class_exec")]
pub fn module_exec(vm: &mut Vm, module: RClass, args: Args) -> Result<Value> {
    Definee::Module(module).exec(vm, args)
}

#[method(Module, "module_eval", "class_eval")]
pub fn module_eval(vm: &mut Vm, module: RClass, values: &[Value], block: Block) -> Result<Value> {
    Definee::Module(module).eval(vm, values, block)
}

#[method(BasicObject)]
pub fn instance_exec(vm: &mut Vm, object: Value, args: Args) -> Result<Value> {
    Definee::SingletonOf(object).exec(vm, args)
}

#[method(BasicObject)]
pub fn instance_eval(vm: &mut Vm, object: Value, values: &[Value], block: Block) -> Result<Value> {
    Definee::SingletonOf(object).eval(vm, values, block)
}
