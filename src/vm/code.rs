//! Bytecode loaded into the VM.

use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use balas_bytecode::{Code, CodeKind, IntegerLiteral, Literal, PackedCode, Pc};
use dashu_int::{IBig, UBig};

use crate::caches::{CallCache, ConstantCache, IvarCache, WeakCaches};
use crate::native::NativeFunction;
use crate::{Encoding, Field, Gc, RComplex, RRange, RString, Result, Trace, Value, Vm, heap, id};

/// Where a body came from.
#[derive(Clone, Copy, Trace)]
pub struct Source {
    /// As `__FILE__` gives it.
    pub path: RString,
    /// The absolute path with links resolved; `None` for `eval`.
    pub real_path: Option<RString>,
    /// One of the core library's own files: its methods pass for C methods.
    pub is_builtin: bool,
    /// The file whose folder `__dir__` gives.
    pub anchor: Option<RString>,
    /// All of the source, if `RubyVM.keep_script_lines` was on.
    pub text: Option<RString>,
    /// Tells one compilation from another.
    pub serial: u32,
}

impl Source {
    /// A program's source that is not a file.
    pub fn new(path: RString) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        Self {
            path,
            real_path: None,
            is_builtin: false,
            anchor: Some(path),
            text: None,
            serial: COUNT.fetch_add(1, Relaxed),
        }
    }
}

/// A place where compiled code can take over: the start of a body, or the head of a loop.
#[derive(Trace)]
pub struct EntryPoint {
    /// The JIT's record of the compiled code, which this keeps alive; otherwise nil.
    pub unit: Field<Value>,
    /// For a body this is always callable, and leads to the interpreter until there is compiled code.
    pub address: Cell<usize>,
    pub is_compiled: Cell<bool>,
    /// The compiled loop keeps the frame's locals in its environment.
    pub uses_env: Cell<bool>,
    /// Passes left until it is compiled.
    pub countdown: Cell<u32>,
}

impl EntryPoint {
    fn new(address: usize, countdown: u32) -> Self {
        let (address, countdown) = (Cell::new(address), Cell::new(countdown));
        Self { unit: Field::default(), address, is_compiled: Cell::new(false), uses_env: Cell::new(false), countdown }
    }

    /// Counts one pass, and says whether it is time to compile.
    #[inline(always)]
    pub(crate) fn tick(&self) -> bool {
        self.countdown.set(self.countdown.get().wrapping_sub(1));
        self.countdown.get() == 0
    }
}

#[derive(Trace)]
pub struct LoadedCode {
    /// Its children and methods have moved to the fields below.
    #[untraced]
    pub bytecode: Code,
    pub source: Source,
    /// For a block or an `eval` string, the body around it. A method does not keep its file's script alive.
    pub parent: Field<Option<RCode>>,
    pub children: Box<[RCode]>,
    pub methods: Box<[MethodCode]>,
    /// Undefined until first used.
    literals: Box<[Field<Value>]>,
    pub call_caches: WeakCaches<CallCache>,
    #[untraced]
    pub ivar_caches: Box<[IvarCache]>,
    pub constant_caches: WeakCaches<ConstantCache>,
    #[untraced]
    pub primitives: Box<[Cell<Option<NativeFunction>>]>,
    pub entry: EntryPoint,
    pub loops: Box<[EntryPoint]>,
    /// Only required parameters.
    pub is_simple: bool,
    /// Bit `n` is set if a block that is not a lambda can take `n` arguments just as they are.
    pub direct_yields: u32,
    /// Likewise for a lambda.
    pub direct_calls: u32,
    /// One of its calls has been resolved with refinements in effect.
    pub is_refined: Cell<bool>,
    /// For the JIT: a `break` has left this block, or a block's `return` this body, by way of the runtime.
    pub has_broken: Cell<bool>,
    pub was_returned_from: Cell<bool>,
    pub is_ruby2_keywords: Cell<bool>,
    /// For the core library: the result of a `once` body, or the object that stands for this code.
    pub attachment: Field<Value>,
    /// What the JIT has learned about this body.
    #[untraced]
    pub jit_notes: OnceCell<Box<dyn Any>>,
}

/// In `direct_yields`: the block takes its arguments packed into one, and then their number.
pub const PACKS: u32 = 1 << 31;

pub type RCode = Gc<LoadedCode>;

/// The body of a `def`, which stays packed until something needs it.
#[derive(Trace)]
pub struct Deferred {
    #[untraced]
    packed: Cell<Option<PackedCode>>,
    loaded: Field<Option<RCode>>,
    pub source: Source,
    pub uses_block: bool,
    pub has_regexp: bool,
}

pub type MethodCode = Gc<Deferred>;

impl MethodCode {
    fn defer(packed: PackedCode, source: Source) -> Self {
        let PackedCode { uses_block, has_regexp, .. } = packed;
        balas_gc::note_external(packed.size());
        Self::new(Deferred {
            packed: Cell::new(Some(packed)),
            loaded: Field::new(None),
            source,
            uses_block,
            has_regexp,
        })
    }

    #[inline]
    pub fn get(self) -> RCode {
        self.loaded.get().unwrap_or_else(|| self.unpack())
    }

    #[cold]
    fn unpack(self) -> RCode {
        let packed = self.packed.take().expect("a body is packed until it is loaded");
        let code = loading(|| RCode::load_tree(packed.unpack(), self.source));
        self.loaded.set(Some(code));
        code
    }

    fn repacked(self) -> PackedCode {
        PackedCode::of(&self.get().unloaded())
    }

    /// The same body with empty caches, to run where calls may mean something else.
    pub fn fresh_copy(self) -> Self {
        Self::defer(self.repacked(), self.source)
    }
}

fn repeated<T>(count: usize, make: impl FnMut() -> T) -> Box<[T]> {
    std::iter::repeat_with(make).take(count).collect()
}

impl RCode {
    pub fn load(bytecode: Code, source: Source) -> Self {
        let code = loading(|| Self::load_tree(bytecode, source));
        balas_gc::collect_if_due();
        code
    }

    /// The bytecode with its children, as it was before loading.
    pub fn unloaded(self) -> Code {
        let children = self.children.iter().map(|child| child.unloaded()).collect();
        Code {
            children,
            methods: self.methods.iter().map(|method| method.repacked()).collect(),
            ..self.bytecode.clone()
        }
    }

    /// The blocks, class bodies and methods that are written directly in this body.
    pub fn inner_bodies<'a>(self) -> impl Iterator<Item = Self> + 'a {
        self.payload().children.iter().copied().chain(self.payload().methods.iter().map(|method| method.get()))
    }

    /// Whether this is `outer`, or is written or evaluated inside it.
    pub fn is_within(self, outer: Self) -> bool {
        let is_written_inside = |code: Self| {
            code.source.serial == outer.source.serial
                && matches!(code.bytecode.kind, CodeKind::Method | CodeKind::Module)
                && outer.bytecode.span.contains(code.bytecode.span)
        };
        std::iter::successors(Some(self), |code| code.parent.get()).any(|code| code == outer || is_written_inside(code))
    }

    fn load_tree(mut bytecode: Code, source: Source) -> Self {
        let children = std::mem::take(&mut bytecode.children).into_iter().map(|child| Self::load_tree(child, source));
        let methods = std::mem::take(&mut bytecode.methods).into_iter().map(|body| MethodCode::defer(body, source));
        let parameters = &bytecode.parameters;
        let (is_simple, required) = (parameters.is_simple(), u32::from(parameters.required));
        let at_least_required = u32::MAX.checked_shl(required).filter(|_| is_simple).unwrap_or(0);
        let at_least_required = if parameters.packs { at_least_required & 0b10 } else { at_least_required };
        let threshold = crate::compiled::threshold();
        balas_gc::note_external(bytecode.ops.len() * 48);
        let code = Self::new(LoadedCode {
            source,
            parent: Field::new(None),
            children: children.collect(),
            methods: methods.collect(),
            literals: repeated(bytecode.literals.len(), || Field::new(Value::UNDEF)),
            call_caches: bytecode.call_sites.iter().map(CallCache::new).collect(),
            ivar_caches: repeated(bytecode.ivar_sites.len(), IvarCache::default),
            constant_caches: bytecode.constant_sites.iter().map(|_| Cell::new(None)).collect(),
            primitives: repeated(bytecode.primitives.len(), Cell::default),
            entry: EntryPoint::new(crate::compiled::interpreter_entry(bytecode.kind), threshold.calls),
            loops: repeated(bytecode.loop_count as usize, || EntryPoint::new(0, threshold.iterations)),
            is_simple,
            direct_yields: at_least_required & !(u32::from(parameters.spreads) << 1) & !PACKS
                | if parameters.packs { PACKS } else { 0 },
            direct_calls: at_least_required & at_least_required.wrapping_neg() & !PACKS,
            is_refined: Cell::new(false),
            has_broken: Cell::new(false),
            was_returned_from: Cell::new(false),
            is_ruby2_keywords: Cell::new(false),
            attachment: Field::new(Value::UNDEF),
            jit_notes: OnceCell::new(),
            bytecode,
        });
        code.children.iter().filter(|child| child.is_nested()).for_each(|child| child.parent.set(Some(code)));
        code
    }

    /// `ruby2_keywords`: from now on, the splat flags the keywords that it collects.
    pub fn flag_keywords(self) {
        self.is_ruby2_keywords.set(true);
        crate::compiled::name_changed(id!("ruby2_keywords"));
    }

    /// A block or an `eval` string: it has an outer scope, and yields to its home's block.
    #[inline(always)]
    pub fn is_nested(self) -> bool {
        matches!(self.bytecode.kind, CodeKind::Block | CodeKind::Eval)
    }

    /// Whether `count` positional arguments need no binding: the parameters are just the first of them.
    #[inline(always)]
    pub fn takes_directly(self, count: usize, is_strict: bool) -> bool {
        count < 31 && if is_strict { self.direct_calls } else { self.direct_yields } >> count & 1 != 0
    }

    /// `self` and the locals: the registers that outlive the frame.
    #[inline(always)]
    pub fn variable_count(self) -> usize {
        1 + self.bytecode.locals.len()
    }

    /// Before the first instruction, it is the line of the definition.
    pub fn line_at(self, pc: Option<Pc>) -> i32 {
        pc.and_then(|pc| self.bytecode.lines.get(pc as usize).copied()).unwrap_or(self.bytecode.span.first_line)
    }

    /// The literal, if it has been used before.
    fn built_literal(self, index: u32) -> Option<Value> {
        self.literals[index as usize].get().defined()
    }

    /// The literal, unless building it could raise or warn.
    pub fn plain_literal(self, index: u32) -> Option<Value> {
        // SAFETY: only the lock's holder has code, and these kinds run no Ruby code.
        let vm = unsafe { Vm::assume_locked() };
        match self.bytecode.literals[index as usize] {
            Literal::Regexp { .. } => self.built_literal(index),
            _ => self.literal(vm, index).ok(),
        }
    }

    #[inline(always)]
    pub fn literal(self, vm: &mut Vm, index: u32) -> Result<Value> {
        self.built_literal(index).map_or_else(|| self.build_literal(vm, index as usize), Ok)
    }

    #[cold]
    fn build_literal(self, vm: &mut Vm, index: usize) -> Result<Value> {
        let value = build(vm, &self.bytecode.literals[index])?;
        self.literals[index].set(value);
        Ok(value)
    }

    #[inline(always)]
    pub fn primitive(self, site: u32) -> Result<NativeFunction> {
        let cached = &self.primitives[site as usize];
        if let Some(function) = cached.get() {
            return Ok(function);
        }
        let function = crate::native::required_primitive(self.bytecode.primitives[site as usize])?;
        cached.set(Some(function));
        Ok(function)
    }
}

pub fn integer(literal: &IntegerLiteral) -> Value {
    let bytes: Vec<u8> = literal.digits.iter().flat_map(|digit| digit.to_le_bytes()).collect();
    let magnitude = IBig::from(UBig::from_le_bytes(&bytes));
    if literal.negative { -magnitude } else { magnitude }.into()
}

fn build(vm: &mut Vm, literal: &Literal) -> Result<Value> {
    let text = |bytes, index: &u8| RString::interned(bytes, Encoding::from_index(*index).unwrap_or(Encoding::BINARY));
    Ok(match literal {
        Literal::Integer(digits) => integer(digits),
        Literal::Float(float) => (*float).into(),
        Literal::Rational(top, bottom) => vm.primitive(id!("rational_literal"), &[integer(top), integer(bottom)])?,
        Literal::Imaginary(part) => RComplex::raw(Value::fixnum(0), build(vm, part)?).value(),
        Literal::Symbol(name) => (*name).into(),
        Literal::String { bytes, encoding } => text(bytes, encoding).value(),
        Literal::Regexp { source, encoding, options } => {
            vm.primitive(id!("regexp_literal"), &[text(source, encoding).value(), (*options).into()])?
        }
        Literal::Range { first, last, exclusive } => {
            RRange::new(vm, (*first).into(), (*last).into(), *exclusive)?.value()
        }
        Literal::CaseTable(entries) => {
            let table = crate::RHash::with_capacity(entries.len())?;
            for (key, clause) in entries.iter().rev() {
                let key = build(vm, key)?;
                table.insert(vm, key, Value::fixnum((*clause).into()))?;
            }
            table.value()
        }
        Literal::Encoding(index) => vm.primitive(id!("encoding_object"), &[(*index).into()])?,
    })
}

/// Loading recurses as deeply as the bodies nest, which what is left of a fiber's stack might not bear.
fn loading(load: impl FnOnce() -> RCode) -> RCode {
    heap::without_collection(|| balas_bytecode::on_parser_stack(load)).unwrap_or_else(|_| heap::out_of_memory())
}
