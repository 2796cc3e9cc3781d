//! Running Ruby code for a host.

use balas_bytecode::{Options, SourceKind};
use balas_vm::call::main_object;

use super::failure::Status;
use super::handles::{Handle, with_values};
use super::names::method_name;
use super::{attempt, produce};
use crate::prelude::*;

#[unsafe(no_mangle)]
pub extern "C" fn balas_eval(source: Text, file_name: Text, result: Out<Handle>) -> Status {
    produce(result, |vm| {
        let options = Options::new(file_name.optional().unwrap_or(b"(host)"), SourceKind::Script);
        balas_core::language::run_file(vm, source.required()?, &options, None, None)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_require(feature: Text) -> Status {
    attempt(|vm| vm.call(main_object(), id!("require"), &[RString::utf8(feature.required()?).value()]).map(drop))
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_call(
    receiver: Handle,
    method: Text,
    arguments: Items<Handle>,
    count: usize,
    result: Out<Handle>,
) -> Status {
    produce(
        result,
        #[inline(always)]
        |vm| {
            with_values(
                arguments,
                count,
                #[inline(always)]
                |values| vm.call(receiver.get()?, method_name(method)?, values),
            )
        },
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_call_with(
    receiver: Handle,
    method: Text,
    arguments: Items<Handle>,
    count: usize,
    keywords: Handle,
    block: Handle,
    result: Out<Handle>,
) -> Status {
    produce(result, |vm| {
        let (receiver, name) = (receiver.get()?, method_name(method)?);
        let mut values = with_values(arguments, count, |values| Ok(Values::from_slice(values)))?;
        let keywords = keywords.optional()?.map(|hash| hash.to::<RHash>(vm)).transpose()?;
        let keywords = keywords.filter(|hash| !hash.is_empty());
        keywords.into_iter().for_each(|hash| values.push(hash.dup()));
        let block = Block::convert(vm, block.optional()?.unwrap_or_default())?;
        vm.call_with(receiver, name, &Args::new(&values).with_keywords(keywords.is_some()).with_block(block))
    })
}
