//! The class methods that open a file, use it once and close it.

use balas_vm::convert::Nilable;
use balas_vm::prelude::*;

use super::access::Access;
use super::globals::set_last_line;
use super::lines::{LineRule, all_lines, next_line};
use super::open::{ensuring, open_path};
use super::{RIo, control, read, write};
use crate::file::FilePath;

/// Opens `path` as the keywords say, with `default` flags if they name no mode, and closes it after `body`.
fn using<R>(
    vm: &mut Vm,
    path: FilePath,
    keywords: Keywords,
    default: i32,
    body: impl FnOnce(&mut Vm, RIo) -> Result<R>,
) -> Result<R> {
    let access = match keywords.get(id!("open_args")).and_then(Value::non_nil) {
        Some(arguments) => {
            let values = arguments.to::<RArray>(vm)?.to_values()?;
            let (values, keywords) = Args::new(&values).with_keywords(true).split_keywords();
            if values.len() > 2 {
                return Err(balas_vm::error::arity_error(values.len(), 0, 2));
            }
            Access::parse(vm, values.first().copied().into(), values.get(1).copied().into(), keywords)?
        }
        None if keywords.get(id!("mode")).is_some_and(|mode| !mode.is_nil()) => {
            Access::parse(vm, Value::NIL, Value::NIL, keywords)?
        }
        None => Access::parse(vm, default.into(), Value::NIL, keywords)?,
    };
    let io = open_path(vm, path, &access)?;
    let outcome = body(vm, io);
    ensuring(vm, outcome, |vm| io.state().close(vm))
}

fn read_part(vm: &mut Vm, io: RIo, length: Option<Nilable<i64>>, offset: Option<i64>) -> Result<Option<RString>> {
    offset.map(|offset| control::seek(vm, io, offset, None)).transpose()?;
    read::read(vm, io, length, None)
}

#[method(IO, "read", singleton)]
fn read_file(
    vm: &mut Vm,
    _: Value,
    path: FilePath,
    length: Option<Nilable<i64>>,
    offset: Option<Nilable<i64>>,
    keywords: Keywords,
) -> Result<Option<RString>> {
    let offset = offset.and_then(|offset| offset.0);
    if let Some(offset @ ..0) = offset {
        raise!(ArgumentError, "negative offset {offset} given");
    }
    length.as_ref().and_then(|length| length.0).map(read::checked_length).transpose()?;
    using(vm, path, keywords, libc::O_RDONLY, |vm, io| read_part(vm, io, length, offset))
}

#[method(IO, singleton)]
fn binread(
    vm: &mut Vm,
    _: Value,
    path: FilePath,
    length: Option<Nilable<i64>>,
    offset: Option<Nilable<i64>>,
) -> Result<Option<RString>> {
    using(vm, path, Keywords(None), libc::O_RDONLY, |vm, io| {
        io.state().make_binary();
        read_part(vm, io, length, offset.and_then(|offset| offset.0))
    })
}

fn write_whole(
    vm: &mut Vm,
    path: FilePath,
    text: Value,
    offset: Option<Nilable<i64>>,
    keywords: Keywords,
    is_binary: bool,
) -> Result<usize> {
    let offset = offset.and_then(|offset| offset.0);
    let flags = libc::O_WRONLY | libc::O_CREAT | if offset.is_some() { 0 } else { libc::O_TRUNC };
    using(vm, path, keywords, flags, |vm, io| {
        if is_binary {
            io.state().make_binary();
        }
        offset.map(|offset| control::seek(vm, io, offset, None)).transpose()?;
        write::write(vm, io, &[text])
    })
}

#[method(IO, "write", singleton)]
fn write_file(
    vm: &mut Vm,
    _: Value,
    path: FilePath,
    text: Value,
    offset: Option<Nilable<i64>>,
    keywords: Keywords,
) -> Result<usize> {
    write_whole(vm, path, text, offset, keywords, false)
}

#[method(IO, singleton)]
fn binwrite(
    vm: &mut Vm,
    _: Value,
    path: FilePath,
    text: Value,
    offset: Option<Nilable<i64>>,
    keywords: Keywords,
) -> Result<usize> {
    write_whole(vm, path, text, offset, keywords, true)
}

#[method(IO, singleton)]
fn readlines(vm: &mut Vm, _: Value, path: FilePath, values: &[Value], keywords: Keywords) -> Result<RArray> {
    let rule = LineRule::parse(vm, values, keywords)?;
    using(vm, path, keywords, libc::O_RDONLY, |vm, io| all_lines(vm, io, rule))
}

#[method(IO, singleton)]
fn foreach(vm: &mut Vm, class: Value, args: Args) -> Result<Value> {
    let (given, keywords) = args.split_keywords();
    let Some((path, values)) = given.split_first().filter(|_| given.len() <= 3) else {
        return Err(balas_vm::error::arity_error(given.len(), 1, 3));
    };
    let Some(block) = args.block.proc() else { return Ok(super::enumerator(vm, class, args)) };
    let (rule, path) = (LineRule::parse(vm, values, keywords)?.for_repeating("foreach")?, path.to(vm)?);
    using(vm, path, keywords, libc::O_RDONLY, |vm, io| {
        while let Some(line) = next_line(vm, io, rule)? {
            set_last_line(vm, line.value());
            block.call(vm, &[line.value()])?;
        }
        Ok(set_last_line(vm, Value::NIL))
    })
}
