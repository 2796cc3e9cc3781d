//! Streams to and from a child process.

use balas_vm::error::Jump;
use balas_vm::prelude::*;

use super::access::Access;
use super::open::ensuring;
use super::sys::{self, OrRaise};
use super::{RIo, mode};
use crate::process::command::Command;
use crate::process::{self, launch};

/// Starts `command`, or forks if there is none. The child of a fork gets `None`.
fn open(vm: &mut Vm, command: Option<Command>, access: &Access) -> Result<Option<RIo>> {
    // Each end is an IO at once, so that any failure leaves it to be closed.
    let mut pipe = |wanted: i32, own_end: usize| -> Result<Option<(RIo, RIo)>> {
        if access.mode & wanted == 0 {
            return Ok(None);
        }
        let ends = sys::with_room(|| sys::pipe(0)).or_raise(vm)?;
        let pair = (
            RIo::over(classes::IO.get(), ends[own_end], wanted | mode::SYNC),
            RIo::over(classes::IO.get(), ends[1 - own_end], 0),
        );
        sys::set_nonblocking(ends[own_end], true).or_raise(vm).map(|()| Some(pair))
    };
    let (output, input) = (pipe(mode::READABLE, 0)?, pipe(mode::WRITABLE, 1)?);
    let links = || [(output, 1), (input, 0)].into_iter().filter_map(|(pair, fd)| Some((pair?, fd)));
    let started = match command {
        Some(mut command) => links()
            .try_for_each(|((_, far), fd)| command.redirect(fd, far.state().fd.get()))
            .and_then(|()| launch::spawn(vm, &command)),
        None => process::call_fork(vm),
    };
    for ((near, far), fd) in links() {
        if started == Ok(0) {
            sys::dup2(far.state().fd.get(), fd).or_raise(vm)?;
            super::stdout().cast::<RIo>().iter().for_each(|io| io.state().set_mode(mode::SYNC, true));
        }
        far.state().close(vm)?;
        if !started.is_ok_and(|pid| pid > 0) {
            near.state().close(vm)?;
        }
    }
    let (pid @ 1.., Some((io, _))) = (started?, output.or(input)) else { return Ok(None) };
    io.state().pid.set(pid);
    io.state().set_mode(access.mode & (mode::BINARY | mode::TEXT) | mode::DUPLEX, true);
    io.state().set_encodings(access.encodings);
    if let Some((writer, _)) = output.and(input) {
        writer.state().set_encodings(access.encodings);
        writer.state().set_mode(mode::DUPLEX, true);
        io.state().tied_for_writing.set(Some(writer));
    }
    Ok(Some(io))
}

#[method(IO, singleton)]
fn popen(vm: &mut Vm, class: RClass, values: &[Value], block: Block) -> Result<Value> {
    let mut values = values;
    let mut take_hash = |end: Option<&Value>| end.map_or(Ok(None), |end| end.try_hash(vm));
    let options =
        take_hash(values.last().filter(|_| values.len() > 1))?.inspect(|_| values = &values[..values.len() - 1]);
    let environment = take_hash(values.first().filter(|_| values.len() > 1))?.inspect(|_| values = &values[1..]);
    let (program, given) = match *values {
        [program] => (program, Value::NIL),
        [program, given] => (program, given),
        _ => return Err(balas_vm::error::arity_error(values.len(), 1, 2)),
    };
    let mut command = match program.try_array(vm)? {
        Some(words) => Some(Command::parse(vm, &words.to_values()?, false)?),
        None => match program.to::<RString>(vm)? {
            line if line.bytes() == b"-" => None,
            line => Some(Command::parse(vm, &[line.value()], true)?),
        },
    };
    if let Some(command) = &mut command {
        environment.map_or(Ok(()), |environment| command.set_environment(vm, environment))?;
        for (key, value) in options.iter().flat_map(|options| options.iter()) {
            command.set_option(vm, key, value)?;
        }
    }
    let access = Access::parse(vm, given, Value::NIL, Keywords(options))?;
    let io = open(vm, command, &access)?;
    io.iter().for_each(|io| io.set_class(Some(class)));
    let Some(block) = block.proc() else { return Ok(io.into()) };
    let outcome = block.call(vm, &[io.into()]);
    match io {
        Some(io) => {
            // A thread that is being killed, as at exit, does not wait for the child.
            if outcome.is_err_and(|error| matches!(error.as_jump(), Some(Jump::Kill))) {
                io.state().pid.set(0);
            }
            ensuring(vm, outcome, |vm| super::open::close(vm, io))
        }
        None => {
            // As in CRuby, no error leaves the block, or the child would run on in its parent's code.
            let _ = super::write::flush_standard_streams(vm);
            // SAFETY: it takes any status, and does not return.
            unsafe { libc::_exit(0) }
        }
    }
}

#[method(Kernel, "`", module_function)]
fn capture(vm: &mut Vm, _: Value, line: RString) -> Result<RString> {
    process::status::set_last(Value::NIL);
    let command = Command::parse(vm, &[line.value()], true)?;
    let io = open(vm, Some(command), &Access::of_flags(libc::O_RDONLY))?.ok_or_else(super::read::end_of_file)?;
    let output = io.state().read_all(vm, RString::binary(""));
    ensuring(vm, output, |vm| io.state().close(vm))
}
