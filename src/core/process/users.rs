//! Users and groups: who the process is, and what the system's databases say of names.

use std::ffi::{CStr, CString};

use balas_vm::prelude::*;

use crate::file::Unsigned;
use crate::io::sys::{self, OrRaise};

pub struct User {
    pub id: u32,
    pub home: Vec<u8>,
}

/// # Safety
/// `entry` is null or what a `getpw` function has just returned. The global lock keeps other Ruby threads from it.
unsafe fn user_from(entry: *const libc::passwd) -> Option<User> {
    // SAFETY: the caller's promise.
    unsafe {
        entry.as_ref().map(|entry| User { id: entry.pw_uid, home: CStr::from_ptr(entry.pw_dir).to_bytes().to_vec() })
    }
}

pub fn find_user(name: &[u8]) -> Option<User> {
    // SAFETY: a C string; the entry is fresh.
    unsafe { user_from(libc::getpwnam(CString::new(name).ok()?.as_ptr())) }
}

pub fn own_home() -> Option<Vec<u8>> {
    // SAFETY: the entry is fresh.
    unsafe { user_from(libc::getpwuid(user_ids()[0])) }.map(|user| user.home)
}

fn ids(ask: fn(&mut u32, &mut u32, &mut u32) -> std::io::Result<i32>) -> [u32; 3] {
    let [mut real, mut effective, mut saved] = [0; 3];
    // It fails only for a bad address.
    let _ = ask(&mut real, &mut effective, &mut saved);
    [real, effective, saved]
}

/// The real, effective and saved ids.
pub fn user_ids() -> [u32; 3] {
    ids(sys::getresuid)
}

pub fn group_ids() -> [u32; 3] {
    ids(sys::getresgid)
}

fn supplementary_groups() -> Vec<u32> {
    // SAFETY: the first call only counts, and the second has that much room.
    unsafe {
        let mut groups = vec![0; libc::getgroups(0, std::ptr::null_mut()).max(0) as usize];
        let count = libc::getgroups(groups.len() as i32, groups.as_mut_ptr());
        groups.truncate(count.max(0) as usize);
        groups
    }
}

pub fn is_member(group: u32, is_effective: bool) -> bool {
    group_ids()[usize::from(is_effective)] == group || supplementary_groups().contains(&group)
}

/// A user's number or name.
pub struct UserId(pub u32);

impl FromValue for UserId {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let Some(name) = value.try_string(vm)? else { return value.to(vm).map(|Unsigned(id)| Self(id)) };
        find_user(name.bytes())
            .map(|user| Self(user.id))
            .ok_or_else(|| err!(ArgumentError, "can't find user for {name}"))
    }
}

/// A group's number or name.
pub struct GroupId(pub u32);

impl FromValue for GroupId {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let Some(name) = value.try_string(vm)? else { return value.to(vm).map(|Unsigned(id)| Self(id)) };
        // SAFETY: a C string; the entry is null or fresh.
        let find = |name: CString| unsafe { libc::getgrnam(name.as_ptr()).as_ref().map(|group| Self(group.gr_gid)) };
        CString::new(name.bytes()).ok().and_then(find).ok_or_else(|| err!(ArgumentError, "can't find group for {name}"))
    }
}

/// Defines the same functions for users and for groups.
macro_rules! identity_functions {
    ($module:ident, $namespace:ident, $id:ident, $current:ident, $($name:literal $call:ident($($part:ident)*))*;
     $real:literal $effective:literal $set_real:literal $set_effective:literal
     $get:literal $get_effective:literal $set_all:ident) => {
        mod $module {
            use super::*;

            #[method(Process, $real, module_function)]
            #[method(Process::Sys, $get, module_function)]
            #[method(Process::$namespace, "rid", module_function)]
            fn real(_: Value) -> u32 {
                $current()[0]
            }

            #[method(Process, $effective, module_function)]
            #[method(Process::Sys, $get_effective, module_function)]
            #[method(Process::$namespace, "eid", module_function)]
            fn effective(_: Value) -> u32 {
                $current()[1]
            }

            #[method(Process, $set_real, module_function)]
            fn set_real(vm: &mut Vm, _: Value, id: $id) -> Result<u32> {
                sys::$set_all(id.0, u32::MAX, u32::MAX).or_raise(vm).map(|_| id.0)
            }

            #[method(Process, $set_effective, module_function)]
            fn set_effective(vm: &mut Vm, _: Value, id: $id) -> Result<u32> {
                sys::$set_all(u32::MAX, id.0, u32::MAX).or_raise(vm).map(|_| id.0)
            }

            #[method(Process::$namespace, "grant_privilege", "eid=", module_function)]
            fn grant_privilege(vm: &mut Vm, _: Value, id: $id) -> Result<u32> {
                let saved = if id.0 == $current()[0] { u32::MAX } else { id.0 };
                sys::$set_all(u32::MAX, id.0, saved).or_raise(vm).map(|_| id.0)
            }

            #[method(Process::$namespace, module_function)]
            fn change_privilege(vm: &mut Vm, _: Value, id: $id) -> Result<u32> {
                sys::$set_all(id.0, id.0, id.0).or_raise(vm).map(|_| id.0)
            }

            #[method(Process::$namespace, module_function)]
            fn re_exchange(vm: &mut Vm, _: Value) -> Result<u32> {
                let [real, effective, _] = $current();
                sys::$set_all(effective, real, real).or_raise(vm).map(|_| real)
            }

            #[method(Process::$namespace, "re_exchangeable?", "sid_available?", module_function)]
            fn is_supported(_: Value) -> bool {
                true
            }

            #[method(Process::$namespace, module_function)]
            fn from_name(_: Value, id: $id) -> u32 {
                id.0
            }

            #[method(Process::$namespace, module_function)]
            fn switch(vm: &mut Vm, receiver: Value, block: Block) -> Result<Value> {
                let [real, effective, saved] = $current();
                let other = [real, saved].into_iter().find(|id| *id != effective);
                let other = other.ok_or_else(|| sys::error(vm, libc::EPERM, "", Value::NIL))?;
                set_effective(vm, receiver, $id(other))?;
                let Some(block) = block.proc() else { return Ok(effective.into()) };
                let result = block.call(vm, &[]);
                set_effective(vm, receiver, $id(effective)).and(result)
            }

            $(
                #[method(Process::Sys, $name, module_function)]
                fn $call(vm: &mut Vm, _: Value, $($part: $id),*) -> Result<()> {
                    sys::$call($($part.0),*).or_raise(vm).map(drop)
                }
            )*
        }
    };
}

identity_functions!(user, UID, UserId, user_ids,
    "setuid" setuid(id) "seteuid" seteuid(id) "setreuid" setreuid(real effective)
    "setresuid" setresuid(real effective saved);
    "uid" "euid" "uid=" "euid=" "getuid" "geteuid" setresuid);
identity_functions!(group, GID, GroupId, group_ids,
    "setgid" setgid(id) "setegid" setegid(id) "setregid" setregid(real effective)
    "setresgid" setresgid(real effective saved);
    "gid" "egid" "gid=" "egid=" "getgid" "getegid" setresgid);

const GROUP_LIMIT: i32 = 65536;
static MAX_GROUPS: Locked<std::cell::Cell<i32>> = Locked::new(std::cell::Cell::new(GROUP_LIMIT));

#[init]
fn define(_: &mut Vm) -> Result<()> {
    for name in ["UID", "GID", "Sys"] {
        classes::Process.get().define_module(name);
    }
    Ok(())
}

#[method(Process, module_function)]
fn groups(_: Value) -> RArray {
    supplementary_groups().into_iter().collect()
}

#[method(Process, "groups=", module_function)]
fn set_groups(vm: &mut Vm, receiver: Value, list: RArray) -> Result<RArray> {
    if list.len() > MAX_GROUPS.get() as usize {
        raise!(ArgumentError, "too many groups, {} max", MAX_GROUPS.get());
    }
    let ids = list.iter().map(|group| group.to(vm).map(|GroupId(id)| id)).collect::<Result<Vec<_>>>()?;
    // SAFETY: a slice and its length.
    sys::check(unsafe { libc::setgroups(ids.len(), ids.as_ptr()) }).or_raise(vm).map(|_| groups(receiver))
}

#[method(Process, module_function)]
fn initgroups(vm: &mut Vm, receiver: Value, user: crate::file::FilePath, group: GroupId) -> Result<RArray> {
    sys::initgroups(user.c(), group.0).or_raise(vm).map(|_| groups(receiver))
}

#[method(Process, module_function)]
fn maxgroups(_: Value) -> i32 {
    MAX_GROUPS.get()
}

#[method(Process, "maxgroups=", module_function)]
fn set_maxgroups(_: Value, count: i32) -> Result<i32> {
    if count <= 0 {
        raise!(ArgumentError, "maxgroups {count} should be positive");
    }
    MAX_GROUPS.set(count.min(GROUP_LIMIT));
    Ok(MAX_GROUPS.get())
}
