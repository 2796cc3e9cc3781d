//! `inspect` and `join`.

use balas_vm::prelude::*;

/// Text built from parts, in the encoding of the first that a program supplied.
pub struct Listing {
    text: RString,
    has_encoding: bool,
}

impl Listing {
    pub fn new(opening: &str) -> Result<Self> {
        let text = RString::with_capacity(40, Encoding::US_ASCII)?;
        let mut listing = Self { text, has_encoding: false };
        listing.punctuate(opening).map(|()| listing)
    }

    /// Appends ASCII text.
    pub fn punctuate(&mut self, ascii: &str) -> Result<()> {
        if self.text.encoding().is_ascii_compatible() {
            self.text.builder().append_known(ascii.as_bytes(), CodeRange::SevenBit)
        } else {
            self.text.builder().concat(RString::ascii(ascii))
        }
    }

    pub fn add(&mut self, part: RString) -> Result<()> {
        if !std::mem::replace(&mut self.has_encoding, true)
            && (self.text.is_empty() || self.text.is_ascii_only() && part.encoding().is_ascii_compatible())
        {
            self.text.builder().set_encoding(part.encoding())?;
        }
        self.text.builder().concat(part)
    }

    pub fn inspect(&mut self, vm: &mut Vm, value: Value) -> Result<()> {
        self.add(inspect_element(vm, value)?)
    }

    /// Inspects each value, with commas between.
    pub fn inspect_all(&mut self, vm: &mut Vm, values: impl Iterator<Item = Value>) -> Result<()> {
        values.enumerate().try_for_each(|(index, value)| {
            self.punctuate(if index > 0 { ", " } else { "" })?;
            self.inspect(vm, value)
        })
    }

    pub fn finish(mut self, closing: &str) -> Result<RString> {
        self.punctuate(closing).map(|()| self.text)
    }
}

/// `value.inspect`, escaped if it could not be joined with text in the default encoding.
pub fn inspect_element(vm: &mut Vm, value: Value) -> Result<RString> {
    let text = vm.inspect(value)?;
    let is_joinable = text.is_ascii_only() || text.encoding() == crate::encoding::for_inspect();
    Ok(if is_joinable { text } else { crate::string::escape::to_ascii(text) })
}

#[method(Array, "inspect", "to_s")]
pub fn inspect(vm: &mut Vm, array: RArray) -> Result<RString> {
    let text = crate::kernel::object::guard_inspect(vm, array.value(), |vm| {
        let mut listing = Listing::new("[")?;
        listing.inspect_all(vm, array.iter())?;
        listing.finish("]")
    })?;
    Ok(text.unwrap_or_else(|| RString::ascii("[...]")))
}

/// Appends the elements of `array`, which `source` is or converts to.
fn join_into(
    vm: &mut Vm,
    listing: &mut Listing,
    source: Value,
    array: RArray,
    separator: Option<RString>,
) -> Result<()> {
    let joined = vm.guard_recursion(id!("join"), source, Value::NIL, |vm| {
        for (index, item) in array.iter().enumerate() {
            if let Some(separator) = separator.filter(|_| index > 0) {
                listing.text.builder().concat(separator)?;
            }
            if let Some(number) = item.as_fixnum().filter(|_| classes::Integer.get().has_builtin(id!("to_s"))) {
                listing.has_encoding = true;
                listing.punctuate(itoa::Buffer::new().format(number))?;
            } else if let Some(inner) = item.cast() {
                join_into(vm, listing, item, inner, separator)?;
            } else if let Some(text) = item.try_string(vm)? {
                listing.add(text)?;
            } else if let Some(inner) = item.try_array(vm)? {
                join_into(vm, listing, item, inner, separator)?;
            } else {
                listing.add(vm.to_s(item)?)?;
            }
        }
        Ok(())
    })?;
    joined.ok_or_else(|| err!(ArgumentError, "recursive array join"))
}

pub fn join(vm: &mut Vm, array: RArray, separator: Option<RString>) -> Result<RString> {
    let gap = separator.map_or(0, RString::len);
    let size = array.iter().map(|item| item.cast().map_or(2, RString::len) + gap).fold(0, usize::saturating_add);
    let mut listing = Listing { text: RString::with_capacity(size, Encoding::US_ASCII)?, has_encoding: false };
    join_into(vm, &mut listing, array.value(), array, separator).map(|()| listing.text)
}

/// `Array#join`, whose separator defaults to `$,`.
#[method(Array, "join")]
pub fn join_with_default(vm: &mut Vm, array: RArray, separator: Option<Value>) -> Result<RString> {
    let mut separator = separator.and_then(Value::non_nil);
    if separator.is_none() {
        separator = crate::io::field_separator().non_nil();
        if separator.is_some() {
            vm.warn_deprecated("$, is set to non-nil value")?;
        }
    }
    let separator = separator.filter(|_| !array.is_empty()).map(|separator| separator.to(vm)).transpose()?;
    join(vm, array, separator)
}
