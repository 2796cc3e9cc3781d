//! Backtraces. Capturing one records positions only; labels and lines are worked out when asked for.

use balas_bytecode::{CodeKind, Pc, Target};

use crate::code::RCode;
use crate::execution::CURRENT;
use crate::frame::FrameRef;
use crate::{Body, Context, Gc, Method, Named, RClass, RString, Trace, Value, classes, id};

#[derive(Clone, Copy, Trace)]
pub struct Location {
    /// The program's code at this point. A built-in method borrows the position of its caller, if it has one.
    pub code: Option<RCode>,
    pub pc: Option<Pc>,
    /// Not the frame's context, through which an exception would keep the receiver of an `instance_eval` alive.
    pub method: Option<Method>,
    pub is_builtin: bool,
}

#[derive(Trace)]
pub struct Backtrace(pub Vec<Location>);

impl Backtrace {
    /// At most `limit` of the running stack's locations, after the first `skip`.
    pub fn capture(skip: usize, limit: usize) -> Gc<Self> {
        // SAFETY: the running stack.
        Self::of_frames(unsafe { CURRENT.frames() }, skip, limit)
    }

    /// The running stack with a location for every frame that [`is_shown`], each `<internal:` one at its own line.
    pub fn unabridged(skip: usize) -> Gc<Self> {
        // SAFETY: the running stack.
        Self::gather(unsafe { CURRENT.frames() }, skip, usize::MAX, false)
    }

    /// A method of a library's `<internal:` file, such as RubyGems' `require`, passes for a built-in one.
    /// `Array.new` and `String.new` get a location although they have no frame.
    pub fn of_frames<'a>(frames: impl Iterator<Item = FrameRef<'a>>, skip: usize, limit: usize) -> Gc<Self> {
        Self::gather(frames, skip, limit, true)
    }

    fn gather<'a>(
        frames: impl Iterator<Item = FrameRef<'a>>,
        mut skip: usize,
        limit: usize,
        is_for_program: bool,
    ) -> Gc<Self> {
        let (mut locations, mut placed) = (Vec::<Location>::with_capacity(limit.min(16)), 0);
        let is_internal = |code: RCode| is_for_program && code.source.path.bytes().starts_with(b"<internal:");
        let mut callee = None;
        for frame in frames {
            if let method @ Some(_) = callee.take().and_then(|callee| constructor_between(frame, callee)) {
                if skip > 0 {
                    skip -= 1;
                } else if locations.len() < limit {
                    locations.push(Location { code: None, pc: None, method, is_builtin: true });
                }
            }
            let (code, pc) = (frame.code(), frame.pc());
            let is_builtin = code.is_none_or(|code| code.source.is_builtin);
            let is_internal = !is_builtin && code.is_some_and(is_internal) && frame.method().is_some();
            if is_internal {
                // It stands for the built-in methods that it has called, unless there is no room for it.
                locations.truncate(if locations.len() < limit { placed } else { limit });
            } else if !is_builtin {
                locations[placed..].iter_mut().for_each(|location| (location.code, location.pc) = (code, pc));
                placed = locations.len();
            } else if !is_shown(frame) {
                continue;
            }
            let method = frame.context().found.map(|found| found.method);
            callee = method.filter(|_| is_for_program);
            if skip > 0 {
                skip -= 1;
            } else if locations.len() < limit {
                let code = code.filter(|_| !is_builtin);
                let is_builtin = is_builtin || is_internal;
                locations.push(Location { code, pc, method, is_builtin });
                placed += usize::from(!is_builtin);
            } else if placed == locations.len() {
                break;
            }
        }
        balas_gc::note_external(size_of_val(&locations[..]));
        Gc::new(Self(locations))
    }
}

/// `Array.new` or `String.new`, if that is how `caller` reached `callee`. CRuby gives only these two `new` a frame.
#[inline]
fn constructor_between(caller: FrameRef, callee: Method) -> Option<Method> {
    if callee.name != id!("initialize") || caller.call_site()?.target != Target::Method(id!("new")) {
        return None;
    }
    let class =
        [&classes::Array, &classes::String].into_iter().find(|class| callee.owner.inherits_from(class.get()))?;
    class.get().dispatch_class().lookup(id!("new")).map(Context::method).filter(|new| matches!(new.body, Body::New))
}

/// Backtraces leave out the blocks and the shared steps of builtins.
#[inline]
pub fn is_shown(frame: FrameRef) -> bool {
    let code = frame.code();
    code.is_some_and(|code| !code.source.is_builtin)
        || code.is_none_or(|code| code.bytecode.kind == CodeKind::Method) && !frame.method().is_none_or(is_helper)
}

pub(crate) fn is_helper(method: Method) -> bool {
    method.owner.attached().and_then(Value::cast::<RClass>).is_some_and(is_helper_module)
}

/// A module under `Balas` that holds steps which builtins share.
pub fn is_helper_module(module: RClass) -> bool {
    module.name().and_then(|name| name.bytes().strip_prefix(b"Balas::")).is_some_and(|name| name != b"JIT")
}

/// `Owner#name`, `Owner.name`, or the bare name if the owner has no permanent one.
pub fn qualified_name(method: Method) -> Vec<u8> {
    let attached = method.original_owner.attached().and_then(Value::cast::<RClass>);
    let (owner, separator) = attached.map_or((method.original_owner, b"#"), |module| (module, b"."));
    match owner.name().filter(|_| owner.has_permanent_name()) {
        Some(name) => [name.bytes(), separator, method.original_name.bytes()].concat(),
        None => method.original_name.bytes().to_vec(),
    }
}

/// What a label starts with in a block that is `depth` deep.
pub fn block_prefix(depth: u16) -> String {
    match depth {
        0 => String::new(),
        1 => "block in ".into(),
        depth => format!("block ({depth} levels) in "),
    }
}

impl Location {
    pub fn path(&self) -> Option<RString> {
        self.code.map(|code| code.source.path)
    }

    pub fn line(&self) -> i32 {
        self.code.map_or(0, |code| code.line_at(self.pc))
    }

    pub fn base_label(&self) -> RString {
        let own = self.code.filter(|_| !self.is_builtin).map(|code| code.bytecode.name);
        own.or(self.method.map(|method| method.original_name)).map_or_else(|| RString::ascii(""), Named::name)
    }

    pub fn label(&self) -> RString {
        let own = self.code.filter(|_| !self.is_builtin);
        let is_home = |method: &Method| {
            own.is_none_or(|own| method.def_code().is_some_and(|home| home.bytecode.name == own.bytecode.name))
        };
        let name = self.method.filter(is_home).map_or_else(|| self.base_label().bytes().to_vec(), qualified_name);
        let prefix = block_prefix(own.map_or(0, |code| code.bytecode.block_depth));
        RString::utf8([prefix.as_bytes(), &name].concat())
    }

    /// `path:line:in 'label'`.
    pub fn to_s(&self) -> RString {
        let path = self.path().map_or(&b"ruby"[..], RString::bytes);
        let line = if self.line() == 0 { String::new() } else { format!(":{}", self.line()) };
        RString::utf8([path, line.as_bytes(), b":in '", self.label().bytes(), b"'"].concat())
    }
}
