//! `Marshal.dump`.

use balas_vm::heap::{Map, new_map};
use balas_vm::object::hash::{DEFAULT_IS_PROC, RUBY2_KEYWORDS};
use balas_vm::prelude::*;
use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, Sign};

use super::compat::Compat;
use super::{MAJOR_VERSION, MINOR_VERSION, fields, float, io_needed, module_at, tag};
use crate::regexp::RRegexp;

/// Numbers values in order of first appearance, and keeps them alive so that no address is used twice.
struct Numbering {
    numbers: Map<u64, usize>,
    values: Values,
}

impl Numbering {
    fn new() -> Self {
        Self { numbers: new_map(), values: Values::new() }
    }

    fn get(&self, value: Value) -> Option<usize> {
        self.numbers.get(&value.bits()).copied()
    }

    fn add(&mut self, value: Value) {
        self.numbers.insert(value.bits(), self.values.len());
        self.values.push(value);
    }
}

struct Writer {
    out: Vec<u8>,
    objects: Numbering,
    symbols: Numbering,
    /// The modules whose names are known to lead back to them.
    reachable: Numbering,
    /// Objects whose `_dump` result is being written; they get their numbers afterwards.
    unnumbered: Vec<u64>,
}

/// How much deeper the dump may go; negative for no limit.
type Depth = i32;

impl Writer {
    fn long(&mut self, long: i64) {
        match long {
            0 => self.out.push(0),
            1..123 => self.out.push(long as u8 + 5),
            -123..0 => self.out.push((long - 5) as u8),
            _ => {
                let len = (if long < 0 { !long } else { long } | 1).ilog2() as usize / 8 + 1;
                self.out.push(if long < 0 { (len as u8).wrapping_neg() } else { len as u8 });
                self.out.extend_from_slice(&long.to_le_bytes()[..len]);
            }
        }
    }

    fn count(&mut self, count: usize) -> Result<()> {
        let count = i32::try_from(count).map_err(|_| err!(ArgumentError, "long too big to dump"))?;
        self.long(count.into());
        Ok(())
    }

    fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.count(bytes.len())?;
        // With room for the tags that follow, so that they do not double a huge buffer.
        self.out.try_reserve(bytes.len() + (1 << 10)).map_err(|_| balas_vm::error::no_memory())?;
        self.out.extend_from_slice(bytes);
        Ok(())
    }

    fn bignum(&mut self, integer: &IBig) -> Result<()> {
        self.out.extend([tag::BIGNUM, if integer.sign() == Sign::Negative { b'-' } else { b'+' }]);
        let bytes = integer.unsigned_abs().to_le_bytes();
        self.count(bytes.len().div_ceil(2))?;
        self.out.extend(bytes.iter().chain(&[0][..bytes.len() % 2]));
        Ok(())
    }

    fn symbol(&mut self, vm: &mut Vm, symbol: Symbol) -> Result<()> {
        if let Some(number) = self.symbols.get(symbol.value()) {
            self.out.push(tag::SYMBOL_LINK);
            return self.count(number);
        }
        self.symbols.add(symbol.value());
        self.name(vm, tag::SYMBOL, symbol.name())
    }

    /// A symbol's or a module's name, with its encoding if that matters.
    fn name(&mut self, vm: &mut Vm, tag: u8, name: RString) -> Result<()> {
        let encoding = Some(name.encoding()).filter(|encoding| *encoding != Encoding::BINARY && !name.is_ascii_only());
        self.out.extend(encoding.map(|_| tag::VARIABLES));
        self.out.push(tag);
        self.bytes(name.bytes())?;
        encoding.map_or(Ok(()), |_| self.variables(vm, encoding, &[], -1))
    }

    fn variables(&mut self, vm: &mut Vm, encoding: Option<Encoding>, fields: &[Value], depth: Depth) -> Result<()> {
        self.count(usize::from(encoding.is_some()) + fields.len() / 2)?;
        match encoding {
            None => {}
            Some(Encoding::UTF_8 | Encoding::US_ASCII) => {
                self.symbol(vm, id!("E").symbol())?;
                self.out.push(if encoding == Some(Encoding::UTF_8) { tag::TRUE } else { tag::FALSE });
            }
            Some(other) => {
                self.symbol(vm, id!("encoding").symbol())?;
                self.value(vm, RString::interned(other.name().as_bytes(), Encoding::BINARY).value(), -1)?;
            }
        }
        fields.iter().try_for_each(|field| self.value(vm, *field, depth))
    }

    fn path(&mut self, vm: &mut Vm, module: RClass, kind: &str) -> Result<RString> {
        let path = module.name().filter(|name| !name.bytes().starts_with(b"#"));
        let path = path.ok_or_else(|| err!(TypeError, "can't dump anonymous {kind} {module}"))?;
        if self.reachable.get(module.value()).is_none() {
            if module_at(vm, path)? != module {
                raise!(TypeError, "{path} can't be referred to");
            }
            self.reachable.add(module.value());
        }
        Ok(path)
    }

    fn tagged_class(&mut self, vm: &mut Vm, tag: u8, class: RClass) -> Result<()> {
        let path = self.path(vm, class, "class")?;
        self.out.push(tag);
        self.symbol(vm, Symbol::new(path.bytes(), path.encoding()))
    }

    fn extensions(&mut self, vm: &mut Vm, object: Value) -> Result<()> {
        let Some(singleton) = object.existing_singleton_class() else { return Ok(()) };
        let has_variables = balas_vm::ivar::names(singleton.value()).into_iter().any(balas_vm::ivar::is_visible);
        if has_variables || !singleton.own_methods().is_empty() {
            raise!(TypeError, "singleton can't be dumped");
        }
        let mut modules = singleton.segment().into_iter().filter(|module| *module != singleton);
        modules.try_for_each(|module| self.tagged_class(vm, tag::EXTENDED, module))
    }

    /// What precedes a String, a Regexp, an Array or a Hash that is more than that.
    fn subclass(&mut self, vm: &mut Vm, object: Value, base: RClass) -> Result<()> {
        self.extensions(vm, object)?;
        if object.class() == base { Ok(()) } else { self.tagged_class(vm, tag::SUBCLASS, object.class()) }
    }

    fn value(&mut self, vm: &mut Vm, value: Value, depth: Depth) -> Result<()> {
        if depth == 0 {
            raise!(ArgumentError, "exceed depth limit");
        }
        match (value, value.as_fixnum()) {
            (Value::NIL, _) => self.out.push(tag::NIL),
            (Value::TRUE, _) => self.out.push(tag::TRUE),
            (Value::FALSE, _) => self.out.push(tag::FALSE),
            (_, Some(small @ -0x4000_0000..0x4000_0000)) => {
                self.out.push(tag::FIXNUM);
                self.long(small);
            }
            (_, Some(large)) => {
                self.objects.add(value);
                self.bignum(&large.into())?;
            }
            _ => match (value.cast::<Symbol>(), self.objects.get(value)) {
                (Some(symbol), _) => self.symbol(vm, symbol)?,
                (_, Some(number)) => {
                    self.out.push(tag::LINK);
                    self.count(number)?;
                }
                _ => self.new_object(vm, value, if depth > 0 { depth - 1 } else { depth })?,
            },
        }
        Ok(())
    }

    fn new_object(&mut self, vm: &mut Vm, object: Value, depth: Depth) -> Result<()> {
        vm.check_stack(0)?;
        if let Some(number) = object.as_float() {
            self.objects.add(object);
            self.out.push(tag::FLOAT);
            return self.bytes(float::text(number).as_bytes());
        }
        if vm.responds_to(object, id!("marshal_dump"), true)? {
            self.objects.add(object);
            let state = vm.call(object, id!("marshal_dump"), &[])?;
            self.tagged_class(vm, tag::USER_OBJECT, object.class())?;
            return self.value(vm, state, depth);
        }
        if vm.responds_to(object, id!("_dump"), true)? {
            return self.user_bytes(vm, object, depth);
        }
        self.objects.add(object);
        if let Some(module) = object.cast::<RClass>() {
            if module.is_singleton() {
                raise!(TypeError, "singleton class can't be dumped");
            }
            let (tag, kind) = if module.is_class() { (tag::CLASS, "class") } else { (tag::MODULE, "module") };
            return self.path(vm, module, kind).and_then(|path| self.name(vm, tag, path));
        }
        let real = object;
        let object = Compat::of(real.class()).map_or(Ok(real), |compat| compat.to_old(vm, real))?;
        let mut fields = fields::of(vm, object)?;
        if object.has_type(Type::Object) || fields::is_disguised(object) {
            self.extensions(vm, real)?;
            self.tagged_class(vm, tag::OBJECT, real.class())?;
            return self.variables(vm, None, &fields, depth);
        }
        if object.is::<RHash>() && object.has_flag(RUBY2_KEYWORDS) {
            fields = Values::joined(&[&[sym!("K"), Value::TRUE], &fields])?;
        }
        let encoding = crate::encoding::of(object).filter(|encoding| *encoding != Encoding::BINARY);
        let has_variables = encoding.is_some() || !fields.is_empty();
        self.out.extend(has_variables.then_some(tag::VARIABLES));
        self.contents(vm, object, real, depth)?;
        if has_variables { self.variables(vm, encoding, &fields, depth) } else { Ok(()) }
    }

    fn user_bytes(&mut self, vm: &mut Vm, object: Value, depth: Depth) -> Result<()> {
        if self.unnumbered.contains(&object.bits()) {
            raise!(RuntimeError, "can't dump recursive object using _dump interface");
        }
        let text = vm.call(object, id!("_dump"), &[depth.into()])?.cast::<RString>();
        let text = text.ok_or_else(|| err!(TypeError, "_dump() must return string"))?;
        let encoding = Some(text.encoding()).filter(|encoding| *encoding != Encoding::BINARY);
        let fields = fields::of(vm, text.value())?;
        let has_variables = encoding.is_some() || !fields.is_empty();
        self.out.extend(has_variables.then_some(tag::VARIABLES));
        self.tagged_class(vm, tag::USER_BYTES, object.class())?;
        self.bytes(text.bytes())?;
        if has_variables {
            self.unnumbered.push(object.bits());
            self.variables(vm, encoding, &fields, depth)?;
            self.unnumbered.pop();
        }
        self.objects.add(object);
        Ok(())
    }

    /// `real` is the object that `object` is the older form of, or else `object` itself.
    fn contents(&mut self, vm: &mut Vm, object: Value, real: Value, depth: Depth) -> Result<()> {
        if let Some(string) = object.cast::<RString>() {
            self.subclass(vm, object, classes::String.get())?;
            self.out.push(tag::STRING);
            self.bytes(string.bytes())
        } else if let Some(array) = object.cast::<RArray>() {
            self.subclass(vm, object, classes::Array.get())?;
            self.out.push(tag::ARRAY);
            let len = array.len();
            self.count(len)?;
            (0..len).try_for_each(|index| {
                self.value(vm, array.at(index as i64), depth)?;
                if array.len() == len { Ok(()) } else { Err(err!(RuntimeError, "array modified during dump")) }
            })
        } else if let Some(hash) = object.cast::<RHash>() {
            self.hash(vm, hash, depth)
        } else if let Some(bignum) = object.cast::<RBignum>() {
            self.bignum(bignum.get())
        } else if let Some(regexp) = object.cast::<RRegexp>() {
            self.subclass(vm, object, classes::Regexp.get())?;
            self.out.push(tag::REGEXP);
            self.bytes(regexp.source()?.bytes())?;
            regexp.options().map(|options| self.out.push(options as u8))
        } else if let Some(structure) = object.cast::<RStruct>() {
            self.extensions(vm, object)?;
            self.tagged_class(vm, tag::STRUCT, object.class())?;
            let members = crate::structure::members(object.class())?;
            let fields: Values = members.iter().zip(structure.iter()).flat_map(<[Value; 2]>::from).collect();
            self.variables(vm, None, &fields, depth)
        } else if object.has_type(Type::Match) || object.has_type(Type::File) {
            Err(if object.has_type(Type::File) { io_needed() } else { err!(TypeError, "can't dump MatchData") })
        } else if vm.responds_to(object, id!("_dump_data"), true)? {
            let state = vm.call(object, id!("_dump_data"), &[])?;
            self.extensions(vm, real)?;
            self.tagged_class(vm, tag::DATA, real.class())?;
            self.value(vm, state, depth)
        } else {
            raise!(TypeError, "no _dump_data is defined for class {}", object.class())
        }
    }

    fn hash(&mut self, vm: &mut Vm, hash: RHash, depth: Depth) -> Result<()> {
        self.subclass(vm, hash.value(), classes::Hash.get())?;
        if hash.has_flag(DEFAULT_IS_PROC) {
            raise!(TypeError, "can't dump hash with default proc");
        }
        if hash.is_by_identity() {
            self.tagged_class(vm, tag::SUBCLASS, classes::Hash.get())?;
        }
        let default = hash.default_slot().non_nil();
        self.out.push(if default.is_some() { tag::HASH_WITH_DEFAULT } else { tag::HASH });
        let (len, mut written) = (hash.len(), 0);
        self.count(len)?;
        hash.each(vm, |vm, key, value| {
            written += 1;
            self.value(vm, key, depth).and_then(|()| self.value(vm, value, depth))
        })?;
        if written != len {
            raise!(RuntimeError, "hash modified during dump");
        }
        default.map_or(Ok(()), |default| self.value(vm, default, depth))
    }
}

#[method(Marshal, module_function)]
pub fn dump(vm: &mut Vm, _: Value, object: Value, second: Option<Value>, third: Option<Value>) -> Result<Value> {
    let (io, depth) = match (second, third) {
        (Some(depth), None) if depth.is_fixnum() => (None, Some(depth)),
        other => other,
    };
    let depth = depth.and_then(Value::non_nil).map_or(Ok(-1), |depth| depth.to(vm))?;
    if let Some(io) = io {
        if io.is_nil() || !vm.responds_to(io, id!("write"), false)? {
            return Err(io_needed());
        }
        vm.try_call(io, id!("binmode"), &[])?;
    }
    let mut writer = Writer {
        out: vec![MAJOR_VERSION, MINOR_VERSION],
        objects: Numbering::new(),
        symbols: Numbering::new(),
        reachable: Numbering::new(),
        unnumbered: Vec::new(),
    };
    writer.value(vm, object, depth)?;
    let bytes = RString::try_new(&writer.out, Encoding::BINARY)?.value();
    io.map_or(Ok(bytes), |io| vm.call(io, id!("write"), &[bytes]).map(|_| io))
}
