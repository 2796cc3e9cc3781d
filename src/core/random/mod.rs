//! `Random`, `Random::Formatter`, and `Kernel#rand`.

pub mod foreign;
mod source;
mod twister;

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};

use balas_vm::prelude::*;
use dashu_int::UBig;
use foreign::Foreign;
use source::Draw;
pub use source::{Source, fraction_of};
use twister::{Twister, WORDS};

use crate::integer::Int;

#[derive(Trace)]
pub struct Generator {
    seed: Field<Int>,
    #[untraced]
    twister: RefCell<Box<Twister>>,
}

data_type!(Generator, "random");

static DEFAULT: Root<Option<Data<Generator>>> = Root::new(None);
/// A forked child must not repeat its parent's numbers.
static NEEDS_SEED: AtomicBool = AtomicBool::new(true);

/// The 32-bit words of the magnitude, lowest first.
fn words_of(integer: Int) -> Vec<u32> {
    let magnitude = integer.magnitude();
    let halves = magnitude.as_words().iter().flat_map(|word| [*word as u32, (word >> 32) as u32]);
    halves.take(integer.bits().div_ceil(32)).collect()
}

impl Generator {
    fn create(class: RClass) -> Data<Self> {
        balas_gc::note_external(size_of::<Twister>());
        Data::new(class, Self { seed: Field::new(Int::ZERO), twister: RefCell::new(Box::new(Twister::UNSOWN)) })
    }

    fn sow(&self, seed: Int) {
        self.seed.set(seed);
        **self.twister.borrow_mut() = Twister::new(&words_of(seed));
    }
}

#[init]
fn define_classes(_: &mut Vm) -> Result<()> {
    extern "C" fn after_fork() {
        forget_default_seed();
    }
    // SAFETY: the handler only stores to an atomic.
    unsafe { libc::pthread_atfork(None, None, Some(after_fork)) };

    let random = classes::Random.get();
    let (base, formatter) = (random.define_class("Base", classes::Object.get()), random.define_module("Formatter"));
    base.set_allocator(Allocator::None);
    base.add_to_ancestry(formatter, false);
    base.singleton_class()?.add_to_ancestry(formatter, false);
    random.set_superclass(base);
    random.set_allocator(Allocator::Native(|_, class| Ok(Generator::create(class).value())));
    Ok(())
}

pub fn fill_from_os(mut buffer: &mut [u8]) -> Result<()> {
    while !buffer.is_empty() {
        // SAFETY: the pointer and the length are those of the buffer.
        match usize::try_from(unsafe { libc::getrandom(buffer.as_mut_ptr().cast(), buffer.len(), 0) }) {
            Ok(filled) => buffer = &mut buffer[filled..],
            Err(_) if std::io::Error::last_os_error().kind() == std::io::ErrorKind::Interrupted => {}
            Err(_) => raise!(RuntimeError, "failed to get urandom"),
        }
    }
    Ok(())
}

#[method(Random, singleton)]
fn new_seed(_: Value) -> Result<Int> {
    let mut bytes = [0; 16];
    fill_from_os(&mut bytes).map(|()| UBig::from_le_bytes(&bytes).into())
}

#[inline]
pub fn default_generator() -> Result<Data<Generator>> {
    let generator = DEFAULT.get_or_init(|| Generator::create(classes::Random.get()));
    if NEEDS_SEED.load(Ordering::Relaxed) {
        generator.payload().sow(new_seed(Value::NIL)?);
        NEEDS_SEED.store(false, Ordering::Relaxed);
    }
    Ok(generator)
}

/// Has the default generator take a new seed when it is next used.
pub fn forget_default_seed() {
    NEEDS_SEED.store(true, Ordering::Relaxed);
}

#[method(Random::Base, private)]
fn initialize(vm: &mut Vm, generator: Value, seed: Option<Int>) -> Result<()> {
    generator.check_frozen(vm)?;
    if let Some(foreign) = Foreign::of(generator) {
        return foreign.sow(vm, seed);
    }
    let generator: Data<Generator> = generator.to(vm)?;
    seed.map_or_else(|| new_seed(Value::NIL), Ok).map(|seed| generator.payload().sow(seed))
}

#[method(Random, private)]
fn initialize_copy(vm: &mut Vm, generator: Data<Generator>, original: Data<Generator>) -> Result<Value> {
    generator.value().check_frozen(vm)?;
    let twister = original.payload().twister.borrow().clone();
    generator.payload().twister.replace(twister);
    generator.payload().seed.set(seed(original));
    Ok(generator.value())
}

#[method(Kernel, module_function)]
#[method(Random, singleton)]
fn srand(vm: &mut Vm, _: Value, new: Option<Int>) -> Result<Int> {
    let generator = default_generator()?;
    let old = seed(generator);
    initialize(vm, generator.value(), new).map(|()| old)
}

#[method(Random::Base, "seed")]
fn any_seed(vm: &mut Vm, generator: Value) -> Result<Value> {
    Foreign::of(generator).map_or_else(|| generator.to(vm).map(|own| seed(own).value()), |foreign| Ok(foreign.seed()))
}

fn seed(generator: Data<Generator>) -> Int {
    generator.payload().seed.get()
}

#[method(Random, "seed", singleton)]
fn default_seed(_: Value) -> Result<Int> {
    default_generator().map(seed)
}

fn blank_bytes(count: i64) -> Result<RString> {
    let count = usize::try_from(count).map_err(|_| err!(ArgumentError, "negative string size (or size too big)"))?;
    let string = RString::with_capacity(count, Encoding::BINARY)?;
    string.builder().resize(count).map(|()| string)
}

#[method(Random::Base, "bytes")]
fn any_bytes(vm: &mut Vm, generator: Value, count: i64) -> Result<RString> {
    let Some(foreign) = Foreign::of(generator) else { return bytes(generator.to(vm)?, count) };
    let string = blank_bytes(count)?;
    foreign.fill(vm, string.builder().bytes_mut()).map(|()| string)
}

pub fn bytes(generator: Data<Generator>, count: i64) -> Result<RString> {
    let string = blank_bytes(count)?;
    let mut twister = generator.payload().twister.borrow_mut();
    let (words, rest) = string.builder().bytes_mut().as_chunks_mut();
    words.iter_mut().for_each(|word| *word = twister.word().to_le_bytes());
    if !rest.is_empty() {
        rest.copy_from_slice(&twister.word().to_le_bytes()[..rest.len()]);
    }
    Ok(string)
}

#[method(Random, "bytes", singleton)]
fn default_bytes(_: Value, count: i64) -> Result<RString> {
    bytes(default_generator()?, count)
}

#[method(Random, singleton)]
fn urandom(_: Value, count: i64) -> Result<RString> {
    let string = blank_bytes(count)?;
    fill_from_os(string.builder().bytes_mut()).map(|()| string)
}

fn invalid_limit(vm: &mut Vm, limit: Value) -> Result<Value> {
    raise!(ArgumentError, "invalid argument - {}", vm.to_s(limit)?)
}

#[method(Random::Base)]
#[method(Random::Formatter)]
#[method(Random, singleton)]
pub fn rand(vm: &mut Vm, receiver: Value, limit: Option<Value>) -> Result<Value> {
    let source = Source::new(Some(receiver))?;
    let Some(limit) = limit.filter(|limit| limit.as_float() != Some(0.0)) else {
        return source.fraction(vm, true).map(Value::from);
    };
    match source.within(vm, limit)? {
        Draw::Number(number) => Ok(number),
        Draw::NotARange if !limit.is_nil() => limit.to::<i64>(vm).and_then(|_| invalid_limit(vm, limit)),
        _ => invalid_limit(vm, limit),
    }
}

#[method(Random::Formatter)]
fn random_number(vm: &mut Vm, receiver: Value, limit: Option<Value>) -> Result<Value> {
    let source = Source::new(Some(receiver))?;
    match limit.and_then(Value::non_nil).map_or(Ok(Draw::Empty), |limit| source.within(vm, limit))? {
        Draw::Number(number) => Ok(number),
        Draw::Empty => source.fraction(vm, true).map(Value::from),
        Draw::NotARange => invalid_limit(vm, limit.into()),
    }
}

#[method(Kernel, "rand", module_function)]
fn kernel_rand(vm: &mut Vm, _: Value, limit: Option<Value>) -> Result<Value> {
    let source = Source::new(None)?;
    if let Some(limit) = limit.and_then(Value::non_nil) {
        match if limit.is_fixnum() { Draw::NotARange } else { source.in_range(vm, limit)? } {
            Draw::Number(number) => return Ok(number),
            Draw::Empty => return Ok(Value::NIL),
            Draw::NotARange => {}
        }
        let count = limit.to::<Int>(vm)?.abs();
        if let Some(integer) = source.integer(vm, count - Int::ONE)? {
            return Ok(integer.value());
        }
    }
    source.fraction(vm, true).map(Value::from)
}

#[method(Random, "==")]
fn equal(generator: Data<Generator>, other: Value) -> bool {
    let is_same = |other: Data<Generator>| {
        other.payload().twister == generator.payload().twister && seed(other) == seed(generator)
    };
    other.class() == generator.value().class() && other.cast().is_some_and(is_same)
}

#[method(Random, private)]
fn state(generator: Data<Generator>) -> Int {
    let bytes: Vec<_> = generator.payload().twister.borrow().state.iter().flat_map(|word| word.to_le_bytes()).collect();
    UBig::from_le_bytes(&bytes).into()
}

#[method(Random, private)]
fn left(generator: Data<Generator>) -> usize {
    WORDS + 1 - generator.payload().twister.borrow().used
}

#[method(Random, private)]
fn marshal_dump(generator: Data<Generator>) -> RArray {
    let dump = RArray::from_slice(&[state(generator).value(), left(generator).into(), seed(generator).value()]);
    balas_vm::ivar::copy_all(generator.value(), dump.value());
    dump
}

#[method(Random, private)]
fn marshal_load(vm: &mut Vm, generator: Data<Generator>, dump: RArray) -> Result<Value> {
    generator.value().check_frozen(vm)?;
    if !(1..=3).contains(&dump.len()) {
        raise!(ArgumentError, "wrong dump data");
    }
    let mut words = words_of(dump.at(0).to(vm)?).into_iter();
    let left = dump.get(1).map_or(Ok(1), |left| left.to::<i64>(vm))? as usize;
    if !(1..=WORDS).contains(&left) {
        raise!(ArgumentError, "wrong value");
    }
    generator.payload().seed.set(dump.get(2).map_or(Ok(Int::ZERO), |seed| seed.to(vm))?);
    let state = std::array::from_fn(|_| words.next().unwrap_or(0));
    **generator.payload().twister.borrow_mut() = Twister { state, used: WORDS + 1 - left };
    balas_vm::ivar::copy_all(dump.value(), generator.value());
    Ok(generator.value())
}
