//! `Marshal.load`.

use balas_vm::object::hash::{BY_IDENTITY, RUBY2_KEYWORDS};
use balas_vm::prelude::*;
use balas_vm::{convert::Integer, ivar};
use dashu_int::{IBig, UBig};

use super::compat::Compat;
use super::source::Source;
use super::{MAJOR_VERSION, MINOR_VERSION, fields, float, io_needed, module_at, tag};
use crate::integer::Int;
use crate::regexp::RRegexp;

/// What the tags before an item said about it.
#[derive(Default)]
struct Prefixes {
    /// Cleared once they have been read.
    has_variables: bool,
    /// The modules that extend it, innermost last.
    extensions: Option<Values>,
    subclass: Option<RClass>,
    by_identity: bool,
    /// The item's number, once it has one.
    number: Option<usize>,
}

struct Reader {
    source: Source,
    objects: Values,
    /// For each object, whether a link to it goes to the callback. None does until it has been read to its end.
    is_reported: Vec<bool>,
    symbols: Values,
    /// From a path's Symbol to what it names.
    modules: RHash,
    callback: Option<Value>,
    freeze: bool,
}

/// Ruby 1.8 let a backslash before these letters stand for the letter.
fn without_old_escapes(source: &[u8]) -> Vec<u8> {
    let (mut out, mut is_escaped) = (Vec::with_capacity(source.len()), false);
    for &byte in source {
        if is_escaped && b"ghijklmopquyEFHIJKLNOPQRSTUVXY".contains(&byte) {
            out.pop();
        }
        out.push(byte);
        is_escaped = byte == b'\\' && !is_escaped;
    }
    out
}

/// CRuby reads the name of an encoding as a C string, even one that damaged data labels UTF-16 or UTF-32.
fn narrowed(name: Value) -> Value {
    let Some(wide) = name.cast::<RString>().filter(|name| !name.encoding().is_ascii_compatible()) else { return name };
    RString::binary(wide.bytes().split(|byte| *byte == 0).next().unwrap_or_default()).value()
}

fn expect_kind(module: RClass, path: impl std::fmt::Display, is_class: bool) -> Result<RClass> {
    if module.is_class() != is_class {
        raise!(ArgumentError, "{path} does not refer to {}", if is_class { "class" } else { "module" });
    }
    Ok(module)
}

fn variables_refused(module: RClass) -> Error {
    let kind = if module.is_class() { "class" } else { "module" };
    err!(TypeError, "can't override instance variable of {kind} '{module}'")
}

impl Reader {
    fn enter(&mut self, object: impl Into<Value>, prefixes: &mut Prefixes) -> Value {
        let object = object.into();
        match prefixes.number {
            Some(reserved) => self.objects.set(reserved, object),
            None => {
                prefixes.number = Some(self.objects.len());
                self.objects.push(object);
                self.is_reported.push(false);
            }
        }
        object
    }

    fn linked(&mut self, vm: &mut Vm, is_symbol: bool) -> Result<(usize, Value)> {
        let number = self.source.long(vm)? as usize;
        let found = if is_symbol { &self.symbols } else { &self.objects }.get(number).and_then(|value| value.defined());
        let problem = if is_symbol { "bad symbol" } else { "dump format error (unlinked)" };
        Ok((number, found.ok_or_else(|| err!(ArgumentError, "{problem}"))?))
    }

    fn new_symbol(&mut self, vm: &mut Vm, has_variables: bool) -> Result<Symbol> {
        let (number, bytes) = (self.symbols.len(), self.source.bytes(vm)?);
        self.symbols.push(Value::UNDEF);
        let symbol = if has_variables {
            let name = RString::binary(bytes);
            self.variables(vm, name.value())?;
            if crate::string::is_broken(name) {
                raise!(ArgumentError, "invalid byte sequence in {}: {}", name.encoding().name(), vm.inspect(name)?);
            }
            Symbol::new(name.bytes(), name.encoding())
        } else {
            Symbol::new(bytes, Encoding::BINARY)
        };
        self.symbols.set(number, symbol.value());
        Ok(symbol)
    }

    fn symbol(&mut self, vm: &mut Vm) -> Result<Symbol> {
        let mut has_variables = false;
        loop {
            match self.source.byte(vm)? {
                tag::SYMBOL => return self.new_symbol(vm, has_variables),
                tag::VARIABLES => has_variables = true,
                tag::SYMBOL_LINK if has_variables => raise!(ArgumentError, "dump format error (symlink with encoding)"),
                tag::SYMBOL_LINK => return self.linked(vm, true)?.1.to(vm),
                other => raise!(ArgumentError, "dump format error for symbol(0x{other:x})"),
            }
        }
    }

    fn module(&mut self, vm: &mut Vm, path: Symbol) -> Result<RClass> {
        if let Some(known) = self.modules.get_immediate(path.value()).and_then(Value::cast) {
            return Ok(known);
        }
        let module = module_at(vm, path.name())?;
        self.modules.insert_immediate(path.value(), module.value()).map(|()| module)
    }

    fn class(&mut self, vm: &mut Vm) -> Result<RClass> {
        let path = self.symbol(vm)?;
        expect_kind(self.module(vm, path)?, path, true)
    }

    /// Reads variables into `object`, and says whether an encoding was among them.
    fn variables(&mut self, vm: &mut Vm, object: Value) -> Result<bool> {
        vm.check_stack(0)?;
        let mut has_encoding = false;
        for _ in 0..self.source.long(vm)? {
            if let Some(module) = object.cast() {
                return Err(variables_refused(module));
            }
            let (name, value) = (self.symbol(vm)?, self.value(vm)?);
            let encoding = match (name.bytes(), value) {
                (b"E", Value::TRUE) => Encoding::UTF_8,
                (b"E", Value::FALSE) => Encoding::US_ASCII,
                (b"encoding", _) if let Ok(known) = crate::encoding::try_find(vm, narrowed(value))? => known,
                (b"K", _) if object.is::<RHash>() => {
                    object.set_flag(RUBY2_KEYWORDS, true);
                    continue;
                }
                (b"K", _) => {
                    raise!(ArgumentError, "ruby2_keywords flag is given but {} is not a Hash", vm.to_s(object)?)
                }
                _ => {
                    fields::restore(vm, object, name, value)?;
                    continue;
                }
            };
            match object.cast::<RString>() {
                Some(string) => crate::string::force_encoding(vm, string, crate::encoding::Chosen(encoding))?,
                None if object.is::<Symbol>() => return object.check_frozen(vm).map(|()| true),
                None => raise!(ArgumentError, "{} is not enc_capable", vm.to_s(object)?),
            };
            has_encoding = true;
        }
        Ok(has_encoding)
    }

    /// Bytes as a String, which takes the variables that were announced. Also says whether it was given an encoding.
    fn annotate(&mut self, vm: &mut Vm, bytes: &[u8], prefixes: &mut Prefixes) -> Result<(RString, bool)> {
        let text = RString::binary(bytes);
        Ok((text, std::mem::take(&mut prefixes.has_variables) && self.variables(vm, text.value())?))
    }

    fn report(&self, vm: &mut Vm, value: Value) -> Result<Value> {
        self.callback.map_or(Ok(value), |callback| vm.call(callback, id!("call"), &[value]))
    }

    fn extend(vm: &mut Vm, object: Value, prefixes: &mut Prefixes) -> Result<()> {
        for module in prefixes.extensions.take().iter().flat_map(|modules| modules.iter().rev()) {
            let (singleton, module) = (object.singleton_class()?, module.to(vm)?);
            if !object.is_immediate() {
                object.check_frozen(vm)?;
            }
            singleton.mix_in(vm, module, false)?;
        }
        Ok(())
    }

    /// Reads the next item with all its prefixes, and hands it to the callback.
    fn value(&mut self, vm: &mut Vm) -> Result<Value> {
        vm.check_stack(0)?;
        self.objects.reserve(1)?;
        let mut prefixes = Prefixes::default();
        // Only damaged data announces more than one list of variables, or one inside an extension.
        let (mut further_lists, mut extends_last) = (0usize, false);
        let tag = loop {
            match self.source.byte(vm)? {
                tag::VARIABLES => {
                    further_lists += usize::from(std::mem::replace(&mut prefixes.has_variables, true));
                    extends_last = prefixes.extensions.is_some();
                }
                tag::EXTENDED => {
                    let path = self.symbol(vm)?;
                    let module = expect_kind(self.module(vm, path)?, path, false)?;
                    prefixes.extensions.get_or_insert_default().push(module);
                }
                tag::SUBCLASS => {
                    let class = self.class(vm)?;
                    prefixes.by_identity |= class == classes::Hash.get();
                    prefixes.subclass.get_or_insert(class);
                }
                tag => break tag,
            }
        };
        // As in CRuby, links to what a class has loaded by its own method stay unreported.
        let is_custom = tag == tag::USER_OBJECT || tag == tag::USER_BYTES && !prefixes.has_variables;
        let (mut object, link) = match tag {
            tag::SYMBOL_LINK => (self.linked(vm, true)?.1, None),
            tag::LINK => self.linked(vm, false).map(|(number, object)| (object, Some(number)))?,
            _ => (self.item(vm, tag, &mut prefixes)?, None),
        };
        if prefixes.subclass.is_some() {
            raise!(ArgumentError, "dump format error (user class)");
        }
        if !extends_last {
            Self::extend(vm, object, &mut prefixes)?;
        }
        for _ in 0..usize::from(prefixes.has_variables) + further_lists {
            self.variables(vm, object)?;
        }
        Self::extend(vm, object, &mut prefixes)?;
        if tag == tag::SYMBOL_LINK || link.is_some_and(|number| !self.is_reported[number]) {
            return Ok(object);
        }
        if self.freeze && link.is_none() && !object.is::<RClass>() {
            object = object.freeze().cast().map_or(object, |string| crate::string::deduplicated(string).value());
        }
        if let Some(number) = prefixes.number {
            self.objects.set(number, object);
            self.is_reported[number] = !is_custom;
        }
        self.report(vm, object)
    }

    /// The class for a String, a Regexp, an Array or a Hash.
    fn class_of(base: RClass, prefixes: &mut Prefixes) -> Result<RClass> {
        let is_copy = |class: RClass| match (class.allocator(), base.allocator()) {
            (Allocator::Native(own), Allocator::Native(original)) => std::ptr::fn_addr_eq(own, original),
            _ => false,
        };
        let class = prefixes.subclass.take().unwrap_or(base);
        let class = Some(class).filter(|class| class.inherits_from(base) || is_copy(*class));
        class.ok_or_else(|| err!(ArgumentError, "dump format error (user class)"))
    }

    fn item(&mut self, vm: &mut Vm, tag: u8, prefixes: &mut Prefixes) -> Result<Value> {
        let leaf = match tag {
            tag::NIL => return Ok(Value::NIL),
            tag::TRUE => return Ok(Value::TRUE),
            tag::FALSE => return Ok(Value::FALSE),
            tag::FIXNUM => return Ok(self.source.long(vm)?.into()),
            tag::SYMBOL => return Ok(self.new_symbol(vm, std::mem::take(&mut prefixes.has_variables))?.value()),
            tag::ARRAY => return self.array(vm, prefixes),
            tag::HASH | tag::HASH_WITH_DEFAULT => return self.hash(vm, tag == tag::HASH_WITH_DEFAULT, prefixes),
            tag::STRUCT => return self.structure(vm, prefixes),
            tag::OBJECT => return self.object(vm, prefixes),
            tag::USER_OBJECT | tag::DATA => return self.user_object(vm, tag == tag::DATA, prefixes),
            tag::USER_BYTES => self.user_bytes(vm, prefixes)?,
            tag::REGEXP => self.regexp(vm, prefixes)?,
            tag::FLOAT => float::parse(self.source.bytes(vm)?).into(),
            tag::BIGNUM => {
                let sign = self.source.byte(vm)?;
                if !matches!(sign, b'+' | b'-') {
                    raise!(ArgumentError, "invalid Bignum sign");
                }
                let words = self.source.count(vm)?;
                let magnitude = IBig::from(UBig::from_le_bytes(self.source.take(vm, words * 2)?));
                if sign == b'-' { -magnitude } else { magnitude }.into()
            }
            tag::STRING => {
                let class = Self::class_of(classes::String.get(), prefixes)?;
                RString::binary(self.source.bytes(vm)?).with_class(class).value()
            }
            tag::CLASS | tag::MODULE | tag::CLASS_OR_MODULE => {
                self.enter(Value::UNDEF, prefixes);
                let bytes = self.source.bytes(vm)?;
                let (path, has_encoding) = match tag {
                    tag::CLASS_OR_MODULE => (RString::binary(bytes), false),
                    _ => self.annotate(vm, bytes, prefixes)?,
                };
                // Versions before 4.0 left the encoding out.
                let is_utf8 = !has_encoding && str::from_utf8(path.bytes()).is_ok();
                let module = module_at(vm, if is_utf8 { RString::utf8(path.bytes()) } else { path })?;
                if prefixes.has_variables || !balas_vm::ivar::names(path.value()).is_empty() {
                    return Err(variables_refused(module));
                }
                expect_kind(module, path, tag == tag::CLASS || tag == tag::CLASS_OR_MODULE && module.is_class())?
                    .value()
            }
            other => raise!(ArgumentError, "dump format error(0x{other:x})"),
        };
        Ok(self.enter(leaf, prefixes))
    }

    fn array(&mut self, vm: &mut Vm, prefixes: &mut Prefixes) -> Result<Value> {
        let (class, len) = (Self::class_of(classes::Array.get(), prefixes)?, self.source.count(vm)?);
        let array = RArray::with_capacity(self.source.room_for(len))?.with_class(class);
        self.enter(array, prefixes);
        for _ in 0..len {
            let element = self.value(vm)?;
            array.modify(vm)?.push(element)?;
        }
        Ok(array.value())
    }

    fn hash(&mut self, vm: &mut Vm, has_default: bool, prefixes: &mut Prefixes) -> Result<Value> {
        let hash = RHash::of_class(Self::class_of(classes::Hash.get(), prefixes)?);
        hash.set_flag(BY_IDENTITY, prefixes.by_identity);
        self.enter(hash, prefixes);
        for _ in 0..self.source.count(vm)? {
            let (key, value) = (self.value(vm)?, self.value(vm)?);
            hash.insert(vm, key, value)?;
        }
        if has_default {
            hash.set_default(self.value(vm)?, false);
        }
        Ok(hash.value())
    }

    fn regexp(&mut self, vm: &mut Vm, prefixes: &mut Prefixes) -> Result<Value> {
        let regexp = RRegexp::uninitialized(Self::class_of(classes::Regexp.get(), prefixes)?);
        let (bytes, options) = (self.source.bytes(vm)?, self.source.byte(vm)?);
        self.enter(regexp, prefixes);
        let (source, has_encoding) = self.annotate(vm, bytes, prefixes)?;
        ivar::copy_all(source.value(), regexp.value());
        let source = if has_encoding { source.dup() } else { RString::binary(without_old_escapes(source.bytes())) };
        regexp.initialize(vm, source, options.into()).map(|()| regexp.value())
    }

    fn structure(&mut self, vm: &mut Vm, prefixes: &mut Prefixes) -> Result<Value> {
        self.enter(Value::UNDEF, prefixes);
        let (class, len) = (self.class(vm)?, self.source.count(vm)?);
        let structure =
            class.allocate(vm)?.cast::<RStruct>().ok_or_else(|| err!(TypeError, "class {class} not a struct"))?;
        let members = crate::structure::members(class)?;
        if members.len() != len {
            raise!(TypeError, "struct {class} not compatible (struct size differs)");
        }
        self.enter(structure, prefixes);
        for (index, member) in members.iter().enumerate() {
            let name = self.symbol(vm)?;
            if name.value() != member {
                raise!(TypeError, "struct {class} not compatible (:{name} for {member:?})");
            }
            structure.set(index, self.value(vm)?);
        }
        if class.inherits_from(classes::Data.get()) {
            Self::extend(vm, structure.value(), prefixes)?;
            if std::mem::take(&mut prefixes.has_variables) {
                self.variables(vm, structure.value())?;
            }
            structure.freeze();
        }
        Ok(structure.value())
    }

    fn object(&mut self, vm: &mut Vm, prefixes: &mut Prefixes) -> Result<Value> {
        self.enter(Value::UNDEF, prefixes);
        let class = self.class(vm)?;
        if class == classes::Rational.get() || class == classes::Complex.get() {
            return self.old_number(vm, class, prefixes);
        }
        let (real, compat) = (class.allocate(vm)?, Compat::of(class));
        let object = compat.map_or(Ok(real), |compat| compat.old_class.allocate(vm))?;
        let is_disguised = fields::is_disguised(object);
        if !object.has_type(Type::Object) && !is_disguised {
            raise!(ArgumentError, "dump format error");
        }
        self.enter(real, prefixes);
        self.variables(vm, object)?;
        if is_disguised {
            fields::settle(vm, object)?;
        }
        compat.map_or(Ok(real), |compat| compat.restore(vm, real, object))
    }

    fn user_bytes(&mut self, vm: &mut Vm, prefixes: &mut Prefixes) -> Result<Value> {
        let (path, bytes) = (self.symbol(vm)?, self.source.bytes(vm)?);
        // CRuby formats a NameError's message late, through an object of this class.
        if path.bytes() == b"NameError::message" {
            return Ok(self.annotate(vm, bytes, prefixes)?.0.value());
        }
        let class = expect_kind(self.module(vm, path)?, path, true)?;
        if !vm.responds_to(class.value(), id!("_load"), true)? {
            raise!(TypeError, "class {path} needs to have method '_load'");
        }
        let text = self.annotate(vm, bytes, prefixes)?.0.value();
        if class == classes::Encoding.get() {
            let encoding = crate::encoding::try_find(vm, text)?.map(crate::encoding::object);
            return encoding.map_err(|name| err!(ArgumentError, "encoding \"{name}\" is not registered"));
        }
        let object = vm.call(class, id!("_load"), &[text])?;
        let Some(compat) = Compat::of(class) else { return Ok(object) };
        class.allocate(vm).and_then(|real| compat.restore(vm, real, object))
    }

    fn user_object(&mut self, vm: &mut Vm, is_data: bool, prefixes: &mut Prefixes) -> Result<Value> {
        let class = self.class(vm)?;
        if class == classes::Rational.get() || class == classes::Complex.get() {
            return self.number(vm, class, prefixes);
        }
        let (real, compat) = (class.allocate(vm)?, Compat::of(class));
        let object = compat.map_or(Ok(real), |compat| compat.old_class.allocate(vm))?;
        if is_data && (!object.has_type(Type::Data) || fields::is_disguised(object)) {
            raise!(ArgumentError, "dump format error");
        }
        Self::extend(vm, object, prefixes)?;
        let loader = if is_data { id!("_load_data") } else { id!("marshal_load") };
        if !vm.responds_to(object, loader, true)? {
            let subject = if is_data { "class" } else { "instance of" };
            let kind = if is_data { "instance method" } else { "method" };
            raise!(TypeError, "{subject} {class} needs to have {kind} '{}'", loader.symbol());
        }
        self.enter(real, prefixes);
        let state = self.value(vm)?;
        vm.call(object, loader, &[state])?;
        compat.map_or(Ok(real), |compat| compat.restore(vm, real, object))
    }

    /// A Rational or a Complex, which cannot be made empty and filled in.
    fn number(&mut self, vm: &mut Vm, class: RClass, prefixes: &mut Prefixes) -> Result<Value> {
        self.enter(Value::UNDEF, prefixes);
        let state = self.value(vm)?;
        let parts = state.cast::<RArray>().ok_or_else(|| balas_vm::error::wrong_type(state, "Array"))?;
        if parts.len() != 2 {
            let name = class.to_string().to_lowercase();
            raise!(ArgumentError, "marshaled {name} must have an array whose length is 2 but {}", parts.len());
        }
        let number = number_of_parts(vm, class, [parts.at(0), parts.at(1)])?;
        ivar::copy_all(state, number);
        Ok(self.enter(number, prefixes))
    }

    /// In Ruby 1.8, Rational and Complex were plain classes.
    fn old_number(&mut self, vm: &mut Vm, class: RClass, prefixes: &mut Prefixes) -> Result<Value> {
        let state = classes::Object.get().allocate(vm)?;
        self.variables(vm, state)?;
        let is_complex = class == classes::Complex.get();
        let names = if is_complex { [id!("@real"), id!("@image")] } else { [id!("@numerator"), id!("@denominator")] };
        let number = number_of_parts(vm, class, names.map(|name| state.ivar(name)))?;
        Ok(self.enter(number, prefixes))
    }
}

fn number_of_parts(vm: &mut Vm, class: RClass, parts: [Value; 2]) -> Result<Value> {
    if class == classes::Complex.get() {
        return Ok(RComplex::raw(parts[0], parts[1]).value());
    }
    if !parts.into_iter().all(Value::is::<Integer>) {
        raise!(TypeError, "not an integer");
    }
    Ok(crate::rational::new(parts[0].to::<Int>(vm)?, parts[1].to::<Int>(vm)?)?.value())
}

#[method(Marshal, "load", "restore", singleton, counts_required)]
pub fn load(vm: &mut Vm, _: Value, input: Value, callback: Option<Value>, keywords: Keywords) -> Result<Value> {
    let freeze = keywords.only(vm, [id!("freeze")])?[0].is_some_and(Value::is_truthy);
    let mut source = match input.try_string(vm)? {
        Some(text) => Source::Bytes(text.frozen_copy().bytes()),
        None if vm.responds_to(input, id!("getbyte"), false)? && vm.responds_to(input, id!("read"), false)? => {
            vm.try_call(input, id!("binmode"), &[])?;
            Source::Stream(input)
        }
        None => return Err(io_needed()),
    };
    let (major, minor) = (source.byte(vm)?, source.byte(vm)?);
    if (major, minor) != (MAJOR_VERSION, MINOR_VERSION) {
        let versions = format!("format version {MAJOR_VERSION}.{MINOR_VERSION} required; {major}.{minor} given");
        if major != MAJOR_VERSION || minor > MINOR_VERSION {
            raise!(TypeError, "incompatible marshal file format (can't be read)\n\t{versions}");
        }
        vm.warn_verbose(&format!("incompatible marshal file format (can be read)\n\t{versions}"))?;
    }
    let (objects, symbols, callback) = (Values::new(), Values::new(), callback.and_then(Value::non_nil));
    let modules = RHash::hidden_identity();
    Reader { source, objects, is_reported: Vec::new(), symbols, modules, callback, freeze }.value(vm)
}
