//! Resource limits and priorities.

use balas_vm::convert::Integer;
use balas_vm::prelude::*;
use balas_vm::symbol::intern;

use super::name_in;
use crate::io::libc_constants;
use crate::io::sys::{self, OrRaise, Record};

const RESOURCES: [(&str, u32); 15] = [
    ("AS", libc::RLIMIT_AS),
    ("CORE", libc::RLIMIT_CORE),
    ("CPU", libc::RLIMIT_CPU),
    ("DATA", libc::RLIMIT_DATA),
    ("FSIZE", libc::RLIMIT_FSIZE),
    ("MEMLOCK", libc::RLIMIT_MEMLOCK),
    ("MSGQUEUE", libc::RLIMIT_MSGQUEUE),
    ("NICE", libc::RLIMIT_NICE),
    ("NOFILE", libc::RLIMIT_NOFILE),
    ("NPROC", libc::RLIMIT_NPROC),
    ("RSS", libc::RLIMIT_RSS),
    ("RTPRIO", libc::RLIMIT_RTPRIO),
    ("RTTIME", libc::RLIMIT_RTTIME),
    ("SIGPENDING", libc::RLIMIT_SIGPENDING),
    ("STACK", libc::RLIMIT_STACK),
];

/// On Linux these all mean no limit.
const LIMIT_NAMES: [&str; 3] = ["INFINITY", "SAVED_MAX", "SAVED_CUR"];

#[init]
fn define(_: &mut Vm) -> Result<()> {
    let module = classes::Process.get();
    RESOURCES.iter().for_each(|(name, number)| module.insert_constant(intern(&format!("RLIMIT_{name}")), *number));
    LIMIT_NAMES.iter().for_each(|name| module.insert_constant(intern(&format!("RLIM_{name}")), libc::RLIM_INFINITY));
    libc_constants!(module; PRIO_PROCESS PRIO_PGRP PRIO_USER);
    Ok(())
}

pub fn resource_named(name: &[u8]) -> Option<u32> {
    RESOURCES.iter().find(|(known, _)| known.as_bytes() == name).map(|(_, number)| *number)
}

struct Resource(u32);

impl FromValue for Resource {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let Some(name) = name_in(vm, value)? else { return Ok(Self(value.to::<Integer>(vm)?.0.to::<i32>(vm)? as u32)) };
        resource_named(name.bytes()).map(Self).ok_or_else(|| err!(ArgumentError, "invalid resource name: {name}"))
    }
}

pub struct Limit(pub u64);

impl FromValue for Limit {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        match name_in(vm, value)? {
            Some(name) if LIMIT_NAMES.iter().any(|known| known.as_bytes() == name.bytes()) => {
                Ok(Self(libc::RLIM_INFINITY))
            }
            Some(name) => raise!(ArgumentError, "invalid resource value: {name}"),
            None => {
                let Integer(number) = value.to(vm)?;
                let unsigned = number.as_integer().and_then(|number| u64::try_from(number).ok());
                unsigned.map_or_else(|| number.to::<i64>(vm).map(|signed| signed as u64), Ok).map(Self)
            }
        }
    }
}

#[method(Process, module_function)]
fn getrlimit(vm: &mut Vm, _: Value, resource: Resource) -> Result<(u64, u64)> {
    let mut limit = libc::rlimit::zeroed();
    sys::getrlimit(resource.0, &mut limit).or_raise_about(vm, "getrlimit").map(|_| (limit.rlim_cur, limit.rlim_max))
}

#[method(Process, module_function)]
fn setrlimit(
    vm: &mut Vm,
    _: Value,
    resource: Resource,
    soft: Limit,
    hard: Option<balas_vm::convert::Nilable<Limit>>,
) -> Result<()> {
    let limit = libc::rlimit { rlim_cur: soft.0, rlim_max: hard.and_then(|hard| hard.0).unwrap_or(soft).0 };
    sys::setrlimit(resource.0, &limit).or_raise_about(vm, "setrlimit").map(drop)
}

#[method(Process, module_function)]
fn getpriority(vm: &mut Vm, _: Value, which: i32, who: i32) -> Result<i64> {
    // SAFETY: only numbers are passed. The bare call returns 20 less the priority, so -1 is always an error.
    sys::check(unsafe { libc::syscall(libc::SYS_getpriority, which, who) }).or_raise(vm).map(|raw| 20 - raw)
}

#[method(Process, module_function)]
fn setpriority(vm: &mut Vm, _: Value, which: i32, who: i32, priority: i32) -> Result<i32> {
    sys::setpriority(which as u32, who as u32, priority).or_raise_about(vm, "setpriority")
}
