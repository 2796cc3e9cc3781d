//! What a method or a Proc takes, as `arity` and `parameters` report it.

use balas_vm::code::RCode;
use balas_vm::object::proc::ProcBody;
use balas_vm::prelude::*;

use crate::method::MethodProc;

#[derive(Clone, Copy)]
pub enum Signature {
    Code(RCode),
    /// Only an arity is known, as for a C method.
    Opaque(i64),
}

/// A kind such as `:req`, and the name if there is one.
pub type Parameter = (Id, Option<Id>);

impl Signature {
    fn of_code(code: RCode) -> Self {
        match code.source.is_builtin {
            true if code.is_simple => Self::Opaque(code.bytecode.parameters.required.into()),
            true => Self::Opaque(-1),
            false => Self::Code(code),
        }
    }

    pub fn of_proc(proc: RProc) -> Self {
        let proc = super::innermost(proc);
        match (proc.body(), proc.native::<MethodProc>()) {
            (_, Some(MethodProc(bound))) => Self::of_method(bound.context.method()),
            (ProcBody::Bytecode { code, .. }, _) => Self::of_code(code),
            (ProcBody::Symbol(_), _) => Self::Opaque(-2),
            (ProcBody::Native(block), _) => Self::Opaque(block.arity()),
        }
    }

    pub fn of_method(method: Method) -> Self {
        match method.body {
            Body::Bytecode(code, _) => Self::of_code(code.get()),
            Body::Proc(proc) => Self::of_proc(proc),
            Body::Native(native) => Self::Opaque(native.arity.into()),
            Body::C(function) => Self::Opaque(function.arity().max(-1).into()),
            Body::IvarReader(_) | Body::MemberReader(_) => Self::Opaque(0),
            Body::IvarWriter(_) | Body::MemberWriter(_) => Self::Opaque(1),
            _ => Self::Opaque(-1),
        }
    }

    /// The fewest and the most arguments, with keywords counting as one.
    pub fn range(self) -> (i64, Option<i64>) {
        let parameters = match self {
            Self::Opaque(arity) if arity < 0 => return (-arity - 1, None),
            Self::Opaque(arity) => return (arity, Some(arity)),
            Self::Code(code) => &code.payload().bytecode.parameters,
        };
        let positional = i64::from(parameters.required) + i64::from(parameters.post);
        let min = positional + i64::from(parameters.keywords.iter().any(|keyword| keyword.required));
        let max = positional + i64::from(parameters.optional) + i64::from(parameters.takes_keywords());
        (min, (!parameters.rest).then_some(max))
    }

    /// A method or a lambda `is_strict`.
    pub fn arity(self, is_strict: bool) -> i64 {
        match self.range() {
            (min, Some(max)) if min == max || !is_strict => min,
            (min, _) => -min - 1,
        }
    }

    pub fn parameters(self, is_strict: bool) -> Vec<Parameter> {
        let Self::Code(code) = self else {
            let (min, max) = self.range();
            let required = std::iter::repeat_n((id!("req"), None), min as usize);
            return required.chain(max.is_none().then(|| (id!("rest"), None))).collect();
        };
        let (parameters, locals) = (&code.bytecode.parameters, &code.bytecode.locals);
        let required = if is_strict { id!("req") } else { id!("opt") };
        let positional = [
            (required, parameters.required),
            (id!("opt"), parameters.optional),
            (id!("rest"), parameters.rest.into()),
            (required, parameters.post),
        ];
        let kinds = positional.into_iter().flat_map(|(kind, count)| std::iter::repeat_n(kind, count.into()));
        let keywords = parameters.keywords.iter().map(|key| if key.required { id!("keyreq") } else { id!("key") });
        let kinds = kinds.chain(keywords).chain(parameters.keyword_rest.then(|| id!("keyrest")));
        let mut list: Vec<Parameter> = kinds.zip(locals.iter().copied()).collect();
        list.extend(parameters.refuses_keywords.then(|| (id!("nokey"), None)));
        list.extend(code.is_ruby2_keywords.get().then(|| (id!("keyrest"), Some(id!("**")))));
        list.extend(parameters.block.map(|register| (id!("block"), locals[usize::from(register) - 1])));
        list
    }

    pub fn to_array(self, is_strict: bool) -> RArray {
        to_array(self.parameters(is_strict))
    }
}

pub fn to_array(parameters: Vec<Parameter>) -> RArray {
    parameters.into_iter().map(|(kind, name)| std::iter::once(kind).chain(name).collect::<RArray>()).collect()
}
