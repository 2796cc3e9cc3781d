//! `Method#parameters`. Libraries test for a core method's keywords with it, so those that CRuby shows are listed here.

use balas_vm::prelude::*;

use super::MethodObject;
use crate::proc::signature::{self, Parameter, Signature};

/// Methods, and their parameters: `required`, `optional=`, `*rest`, `keyword:` and `&block`.
const WITH_KEYWORDS: &[(&str, &str)] = &[
    ("Array#pack", "fmt buffer:"),
    ("Array#sample", "n= random:"),
    ("Array#shuffle Array#shuffle!", "random:"),
    ("Dir#initialize", "name encoding:"),
    ("Dir.[]", "*args base: sort:"),
    ("Dir.glob", "pattern _flags= flags: base: sort:"),
    ("Dir.open", "name encoding: &block"),
    (
        "GC#garbage_collect GC.start ObjectSpace#garbage_collect ObjectSpace.garbage_collect",
        "full_mark: immediate_mark: immediate_sweep:",
    ),
    ("Hash#initialize", "ifnone= capacity: &block"),
    ("IO#read_nonblock", "len buf= exception:"),
    ("IO#readline", "sep= limit= chomp:"),
    ("IO#write_nonblock", "buf exception:"),
    ("Kernel#Float Kernel.Float", "arg exception:"),
    ("Kernel#Integer Kernel.Integer", "arg base= exception:"),
    ("Kernel#clone", "freeze:"),
    ("Kernel#warn Kernel.warn", "*msgs uplevel: category:"),
    ("Marshal.load Marshal.restore", "source proc= freeze:"),
    ("Pathname#mkpath", "mode:"),
    ("Ractor.make_shareable", "obj copy:"),
    ("Ractor.new", "*args name: &block"),
    ("Ractor.shareable_lambda Ractor.shareable_proc", "self:"),
    ("Ractor::Port#<< Ractor::Port#send", "obj move:"),
    ("String#unpack String#unpack1", "fmt offset:"),
    ("Thread::Queue#deq Thread::Queue#pop Thread::Queue#shift", "non_block= timeout:"),
    ("Thread::SizedQueue#deq Thread::SizedQueue#pop Thread::SizedQueue#shift", "non_block= timeout:"),
    ("Thread::SizedQueue#<< Thread::SizedQueue#enq Thread::SizedQueue#push", "object non_block= timeout:"),
    ("Time#initialize", "year= mon= mday= hour= min= sec= zone= in: precision:"),
    ("Time.at", "time subsec= unit= in:"),
    ("Time.now", "in:"),
    ("TracePoint#enable", "target: target_line: target_thread:"),
];

fn parse(spelling: &str) -> Parameter {
    let kind = match spelling.as_bytes() {
        [b'*', ..] => id!("rest"),
        [b'&', ..] => id!("block"),
        [.., b'='] => id!("opt"),
        [.., b':'] => id!("key"),
        _ => id!("req"),
    };
    let name = spelling.trim_matches(['*', '&', '=', ':']);
    (kind, Some(Symbol::new(name.as_bytes(), Encoding::US_ASCII).id()))
}

fn listed(method: Method) -> Option<&'static str> {
    let name = method.is_builtin.then(|| balas_vm::backtrace::qualified_name(method))?;
    let entry = WITH_KEYWORDS.iter().find(|(methods, _)| methods.split(' ').any(|listed| listed.as_bytes() == name));
    entry.map(|(_, parameters)| *parameters)
}

pub fn of(method: Method) -> Vec<Parameter> {
    listed(method)
        .map_or_else(|| Signature::of_method(method).parameters(true), |all| all.split(' ').map(parse).collect())
}

#[method(Method)]
fn parameters(object: MethodObject) -> RArray {
    signature::to_array(of(object.context.method()))
}
