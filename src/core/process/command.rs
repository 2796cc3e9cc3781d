//! Reads the arguments of `spawn`, `exec`, `system` and `popen` into a [`Command`].

use std::ffi::CString;

use balas_vm::convert::Nilable;
use balas_vm::prelude::*;

use super::limits::{Limit, resource_named};
use super::users::{GroupId, UserId};
use crate::file::{FilePath, Unsigned};
use crate::io::RIo;
use crate::io::access::{flags_of_mode, mode_of_string};

/// What one of the child's descriptors is to be.
pub enum Source {
    Parent(i32),
    Child(i32),
    File { path: CString, flags: i32, permissions: u32 },
    Closed,
}

#[derive(Default)]
pub struct Command {
    /// What to look for in `PATH`.
    pub program: CString,
    pub words: Vec<CString>,
    /// What an error names.
    pub shown: Vec<u8>,
    /// `None` removes a variable.
    pub environment: Vec<(CString, Option<CString>)>,
    pub clears_environment: bool,
    pub directory: Option<CString>,
    pub group: Option<i32>,
    pub umask: Option<u32>,
    pub user_id: Option<u32>,
    pub group_id: Option<u32>,
    pub limits: Vec<(u32, libc::rlimit)>,
    pub descriptors: Vec<(i32, Source)>,
    pub closes_others: bool,
    /// `system`'s `exception:`.
    pub raises: Option<bool>,
}

/// The first words that only a shell understands.
const SHELL_WORDS: &str = "! . : alias bg break case cd command continue do done elif else esac eval exec exit export \
    fc fg fi for getopts hash if in jobs read readonly return set shift then times trap type ulimit umask unalias \
    unset until wait while";

pub fn c_string(vm: &mut Vm, value: Value) -> Result<CString> {
    CString::new(value.to::<RString>(vm)?.bytes()).map_err(|_| err!(ArgumentError, "string contains null byte"))
}

fn needs_shell(line: &[u8]) -> bool {
    let first = line.split(|byte| b" \t".contains(byte)).find(|word| !word.is_empty()).unwrap_or_default();
    line.iter().any(|byte| b"*?{}[]<>()~&|\\$;'`\"\n#".contains(byte))
        || first.iter().take_while(|byte| **byte != b'/').any(|byte| *byte == b'=')
        || SHELL_WORDS.split(' ').any(|word| word.as_bytes() == first)
}

fn descriptor(vm: &mut Vm, value: Value) -> Result<i32> {
    let fd = match value.cast::<Symbol>().map(Symbol::bytes) {
        Some(b"in") => 0,
        Some(b"out") => 1,
        Some(b"err") => 2,
        _ if value.is_fixnum() => value.to(vm)?,
        _ => match value.try_convert::<RIo>(vm, "IO", id!("to_io"))? {
            Some(io) if io.for_writing() != io => raise!(ArgumentError, "duplex IO doesn't correspond to an fd"),
            Some(io) => io.state().descriptor()?,
            None => raise!(ArgumentError, "wrong exec redirect"),
        },
    };
    if fd < 0 { Err(err!(ArgumentError, "negative file descriptor")) } else { Ok(fd) }
}

pub fn switch(vm: &mut Vm, name: Symbol, value: Value) -> Result<bool> {
    match value {
        Value::TRUE | Value::FALSE | Value::NIL => Ok(value.is_truthy()),
        _ => raise!(ArgumentError, "expected true or false as {name}: {}", vm.inspect(value)?),
    }
}

impl Command {
    /// Takes `[environment,] program, arguments... [, options]`. A lone String may go to the shell if `may_use_shell`.
    pub fn parse(vm: &mut Vm, mut values: &[Value], may_use_shell: bool) -> Result<Self> {
        let mut take_hash = |end: Option<&Value>| {
            end.filter(|end| !end.is::<RString>() && !end.is::<RArray>()).map_or(Ok(None), |end| end.try_hash(vm))
        };
        let options = take_hash(values.last())?.inspect(|_| values = &values[..values.len() - 1]);
        let environment = take_hash(values.first())?.inspect(|_| values = &values[1..]);
        let [program, arguments @ ..] = values else { return Err(balas_vm::error::arity_error(0, 1, usize::MAX)) };
        let mut command = Self::default();
        let pair = program.try_array(vm)?;
        if pair.is_some_and(|pair| pair.len() != 2) {
            raise!(ArgumentError, "wrong first argument");
        }
        command.program = pair.map_or(*program, |pair| pair.at(0)).to::<FilePath>(vm)?.c().into();
        command.words.push(pair.map_or_else(|| Ok(command.program.clone()), |pair| c_string(vm, pair.at(1)))?);
        for argument in arguments {
            command.words.push(c_string(vm, *argument)?);
        }
        command.shown = command.program.to_bytes().to_vec();
        if may_use_shell && pair.is_none() && arguments.is_empty() {
            command.split_line();
        }
        for (key, value) in options.iter().flat_map(|options| options.iter()) {
            match key.cast::<Symbol>() {
                _ if command.set_option(vm, key, value)? => {}
                Some(name) => raise!(ArgumentError, "wrong exec option symbol: {name}"),
                None => raise!(ArgumentError, "wrong exec option"),
            }
        }
        environment.map_or(Ok(()), |environment| command.set_environment(vm, environment)).map(|()| command)
    }

    /// Only `system` takes `exception:`.
    pub fn refuse_exception_option(&self) -> Result<()> {
        if self.raises.is_some() { Err(err!(ArgumentError, "exception option is not allowed")) } else { Ok(()) }
    }

    fn split_line(&mut self) {
        if needs_shell(&self.shown) {
            self.words = vec![c"sh".into(), c"-c".into(), std::mem::replace(&mut self.program, c"/bin/sh".into())];
        } else {
            let words = self.shown.split(|byte| b" \t".contains(byte)).filter(|word| !word.is_empty());
            self.words = words.filter_map(|word| CString::new(word).ok()).collect();
            self.program = self.words.first().cloned().unwrap_or_default();
            self.shown = self.program.to_bytes().to_vec();
        }
    }

    pub fn set_environment(&mut self, vm: &mut Vm, variables: RHash) -> Result<()> {
        for (name, value) in variables.iter() {
            let name = c_string(vm, name)?;
            if name.to_bytes().contains(&b'=') {
                raise!(ArgumentError, "environment name contains a equal : {}", name.to_string_lossy());
            }
            self.environment.push((name, value.non_nil().map(|value| c_string(vm, value)).transpose()?));
        }
        Ok(())
    }

    /// False if the key is not an option.
    pub fn set_option(&mut self, vm: &mut Vm, key: Value, value: Value) -> Result<bool> {
        let Some(name) = key.cast::<Symbol>() else {
            let is_descriptor = key.is_fixnum() || key.is::<RArray>() || vm.responds_to(key, id!("to_io"), true)?;
            return if is_descriptor { self.add_redirection(vm, key, value).map(|()| true) } else { Ok(false) };
        };
        match name.bytes() {
            b"in" | b"out" | b"err" => self.add_redirection(vm, key, value)?,
            b"unsetenv_others" => self.clears_environment = switch(vm, name, value)?,
            b"close_others" => self.closes_others = switch(vm, name, value)?,
            b"exception" => self.raises = Some(switch(vm, name, value)?),
            b"chdir" => self.directory = Some(value.to::<FilePath>(vm)?.c().into()),
            b"umask" => self.umask = Some(value.to::<Unsigned>(vm)?.0),
            b"uid" => self.user_id = Some(value.to::<UserId>(vm)?.0),
            b"gid" => self.group_id = Some(value.to::<GroupId>(vm)?.0),
            b"pgroup" if !value.is_truthy() => self.group = None,
            b"pgroup" => match if value == Value::TRUE { 0 } else { value.to(vm)? } {
                group @ ..0 => raise!(ArgumentError, "negative process group ID : {group}"),
                group => self.group = Some(group),
            },
            other => {
                let resource = other.strip_prefix(b"rlimit_").filter(|it| it.iter().all(u8::is_ascii_lowercase));
                let Some(resource) = resource.and_then(|it| resource_named(&it.to_ascii_uppercase())) else {
                    return Ok(false);
                };
                let pair = value.try_array(vm)?.unwrap_or_else(|| RArray::from_slice(&[value]));
                if !(1..=2).contains(&pair.len()) {
                    raise!(ArgumentError, "wrong exec rlimit option");
                }
                let limit =
                    libc::rlimit { rlim_cur: pair.at(0).to::<Limit>(vm)?.0, rlim_max: pair.at(-1).to::<Limit>(vm)?.0 };
                self.limits.push((resource, limit));
            }
        }
        Ok(true)
    }

    fn add(&mut self, fd: i32, source: Source) -> Result<()> {
        if self.descriptors.iter().any(|(taken, _)| *taken == fd) {
            raise!(ArgumentError, "fd {fd} specified twice");
        }
        self.descriptors.push((fd, source));
        Ok(())
    }

    /// Makes the child's `fd` a copy of this process's `source`.
    pub fn redirect(&mut self, fd: i32, source: i32) -> Result<()> {
        self.add(fd, Source::Parent(source))
    }

    fn add_redirection(&mut self, vm: &mut Vm, key: Value, value: Value) -> Result<()> {
        let keys = key.cast().unwrap_or_else(|| RArray::from_slice(&[key]));
        let targets = keys.iter().map(|key| descriptor(vm, key)).collect::<Result<Vec<_>>>()?;
        let source = match (value.cast::<Symbol>(), value.cast::<RArray>()) {
            (Some(name), _) => match name.bytes() {
                b"close" => return targets.into_iter().try_for_each(|fd| self.add(fd, Source::Closed)),
                b"in" | b"out" | b"err" => Source::Parent(descriptor(vm, value)?),
                _ => raise!(ArgumentError, "wrong exec redirect symbol: {name}"),
            },
            (_, Some(parts)) if parts.at(0) == sym!("child") => match parts.len() {
                2 => Source::Child(descriptor(vm, parts.at(1))?),
                _ => raise!(ArgumentError, "wrong exec redirect child fd"),
            },
            (_, Some(parts)) => Source::File {
                path: parts.at(0).to::<FilePath>(vm)?.c().into(),
                flags: match parts.at(1).cast::<RString>() {
                    Some(text) => flags_of_mode(mode_of_string(text.bytes())?),
                    None => parts.at(1).to::<Nilable<i32>>(vm)?.0.unwrap_or(libc::O_RDONLY),
                },
                permissions: parts.at(2).to::<Nilable<Unsigned>>(vm)?.0.map_or(0o644, |given| given.0),
            },
            _ if value.is::<RString>() => {
                let is_output = targets.iter().all(|fd| matches!(fd, 1 | 2));
                let flags = if is_output { libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC } else { libc::O_RDONLY };
                Source::File { path: value.to::<FilePath>(vm)?.c().into(), flags, permissions: 0o644 }
            }
            _ if value.is_fixnum() || vm.responds_to(value, id!("to_io"), true)? => {
                Source::Parent(descriptor(vm, value)?)
            }
            _ => raise!(ArgumentError, "wrong exec redirect action"),
        };
        let Some((&first, others)) = targets.split_first() else { return Ok(()) };
        self.add(first, source)?;
        others.iter().try_for_each(|fd| self.add(*fd, Source::Child(first)))
    }
}
