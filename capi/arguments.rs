//! Taking a C method's arguments and keywords apart.

use balas_vm::args::keyword_error;
use balas_vm::error::arity_error;

use crate::block;
use crate::call::rb_keyword_given_p;
use crate::prelude::*;

/// The format of `rb_scan_args`.
struct Signature {
    leading: usize,
    optional: usize,
    has_rest: bool,
    trailing: usize,
    has_keywords: bool,
    has_block: bool,
}

impl Signature {
    fn parse(format: &[u8]) -> Option<Signature> {
        let mut format = format.iter().copied().peekable();
        let count = |digit: Option<u8>| digit.map_or(0, |digit| usize::from(digit - b'0'));
        let signature = Signature {
            leading: count(format.next_if(u8::is_ascii_digit)),
            optional: count(format.next_if(u8::is_ascii_digit)),
            has_rest: format.next_if_eq(&b'*').is_some(),
            trailing: count(format.next_if(u8::is_ascii_digit)),
            has_keywords: format.next_if_eq(&b':').is_some(),
            has_block: format.next_if_eq(&b'&').is_some(),
        };
        format.next().is_none().then_some(signature)
    }
}

const KEYWORDS_AS_CALLED: c_int = 0;

extern "C" fn scan_args_kw(
    keyword_mode: c_int,
    argc: c_int,
    argv: Items<Value>,
    format: Text,
    targets: &mut VaList,
) -> c_int {
    from_c(|vm| {
        let Some(signature) = Signature::parse(format.bytes()) else {
            raise!(Fatal, "bad scan arg format: {}", format.lossy())
        };
        let takes_hash = signature.has_keywords && (keyword_mode != KEYWORDS_AS_CALLED || rb_keyword_given_p() != 0);
        let (values, keywords) = match argv.first(argc) {
            [positional @ .., last] if takes_hash && last.is::<RHash>() => (positional, last.cast().map(RHash::dup)),
            values => (values, None),
        };
        let required = signature.leading + signature.trailing;
        let most = if signature.has_rest { usize::MAX } else { required + signature.optional };
        if !(required..=most).contains(&values.len()) {
            return Err(arity_error(values.len(), required, most));
        }
        let (front, trailing) = values.split_at(values.len() - signature.trailing);
        let named = signature.leading + signature.optional;
        (0..named).for_each(|index| targets.out::<Value>().set(front.get(index).copied().into()));
        if signature.has_rest {
            targets.out().set(RArray::from_slice(front.get(named..).unwrap_or_default()));
        }
        trailing.iter().for_each(|value| targets.out().set(*value));
        if signature.has_keywords {
            targets.out::<Value>().set(keywords.into());
        }
        if signature.has_block {
            targets.out().set(block::current(vm).value());
        }
        Ok(values.len() as c_int)
    })
}

extern "C" fn scan_args(argc: c_int, argv: Items<Value>, format: Text, targets: &mut VaList) -> c_int {
    scan_args_kw(KEYWORDS_AS_CALLED, argc, argv, format, targets)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_scan_args(argc: c_int, argv: Items<Value>, format: Text, rest: Ellipsis) -> c_int {
    variadic!(3, scan_args)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_scan_args_kw(
    keyword_mode: c_int,
    argc: c_int,
    argv: Items<Value>,
    format: Text,
    rest: Ellipsis,
) -> c_int {
    variadic!(4, scan_args_kw)
}

/// A negative `optional` stands for `-1 - optional` of them, and allows other keywords. With `values`, the keywords found
/// are taken out of the Hash.
#[unsafe(no_mangle)]
pub extern "C" fn rb_get_kwargs(
    hash: Value,
    names: Items<CId>,
    required: c_int,
    optional: c_int,
    values: Out<Value>,
) -> c_int {
    from_c(|vm| {
        let (hash, takes) = (hash.cast::<RHash>(), !values.is_null());
        let names = names.first(required + optional.max(-1 - optional));
        let (mut found, mut missing) = (0, None::<Values>);
        for (index, name) in names.iter().map(|name| name.value()).enumerate() {
            let value =
                hash.and_then(|hash| if takes { hash.remove_immediate(name) } else { hash.get_immediate(name) });
            values.item(index).set(value.unwrap_or(Value::UNDEF));
            found += usize::from(value.is_some());
            if value.is_none() && index < required as usize {
                missing.get_or_insert_default().push(name);
            }
        }
        if let Some(missing) = missing {
            return keyword_error(vm, "missing", &missing);
        }
        match hash {
            Some(hash) if optional >= 0 && hash.len() > if takes { 0 } else { found } => {
                let is_unknown = |key: &Value| names.iter().all(|name| name.value() != *key);
                keyword_error(vm, "unknown", &hash.iter().map(|(key, _)| key).filter(is_unknown).collect::<Values>())
            }
            _ => Ok(found as c_int),
        }
    })
}

/// Splits a Hash: returns its pairs with Symbol keys and leaves the others in the variable, each as 0 if there are none.
#[unsafe(no_mangle)]
pub extern "C" fn rb_extract_keywords(variable: &mut Value) -> Value {
    let Some(hash) = variable.cast::<RHash>().filter(|hash| !hash.is_empty()) else {
        return std::mem::replace(variable, Value::FALSE);
    };
    let parts = [RHash::new(), RHash::new()];
    from_c(|vm| hash.each(vm, |vm, key, value| parts[usize::from(key.is::<Symbol>())].insert(vm, key, value)));
    let [others, keywords] = parts.map(|part| if part.is_empty() { Value::FALSE } else { part.value() });
    *variable = others;
    keywords
}

/// The `exception:` option.
#[unsafe(no_mangle)]
pub extern "C" fn rb_opts_exception_p(options: Value, default: c_int) -> c_int {
    from_c(|vm| match Keywords(options.cast()).only(vm, [id!("exception")])? {
        [None] => Ok(default),
        [Some(flag @ (Value::TRUE | Value::FALSE))] => Ok(flag.is_truthy().into()),
        [Some(other)] => raise!(ArgumentError, "expected true or false as exception: {}", vm.inspect(other)?),
    })
}
