//! The inline caches of call sites, instance variables and constants. They are also the JIT's profile.

use std::cell::{Cell, RefCell};
use std::ops::Deref;

use balas_bytecode::{CallSite, Keywords};

use crate::class::constant::Cref;
use crate::ivar::Slot;
use crate::shape::ShapeId;
use crate::{Context, Locked, RClass, Trace, Value, heap};

/// How many classes or shapes a site remembers before it is megamorphic.
pub const PROFILE_WIDTH: usize = 4;

/// The distinct keys that a site has met, most recent first.
#[derive(Default)]
pub struct Seen<T> {
    pub keys: [Cell<Option<T>>; PROFILE_WIDTH],
    pub overflowed: Cell<bool>,
}

impl<T: Copy + PartialEq> Seen<T> {
    pub fn record(&self, key: T) {
        let mut carried = Some(key);
        for slot in &self.keys {
            carried = slot.replace(carried).filter(|displaced| *displaced != key);
            if carried.is_none() {
                return;
            }
        }
        self.overflowed.set(true);
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.keys.iter().filter_map(Cell::get)
    }
}

/// What the operands of a site have been, as bits.
pub mod operands {
    pub const FIXNUMS: u8 = 1;
    pub const FLOATS: u8 = 2;
    pub const FIXNUM_FLOAT: u8 = 4;
    pub const FLOAT_FIXNUM: u8 = 8;
    pub const ARRAY_FIXNUM: u8 = 16;
    pub const SYMBOL: u8 = 32;
    /// The site has made a real call.
    pub const DISPATCHED: u8 = 64;
}

#[derive(Trace)]
pub struct CallCache {
    /// The first key is the class that `target` is for.
    pub classes: Seen<RClass>,
    /// For `super`, the context of the calling method instead.
    pub target: Cell<Option<Context>>,
    /// That of the method's name. For `super`, how many times `target` has changed.
    pub epoch: Cell<u32>,
    pub operands: Cell<u8>,
    /// No splat and no keywords.
    pub is_plain: bool,
    pub argument_count: u16,
    /// Bit `n` is set once the splat has had `n` elements; the last bit stands for all longer ones too.
    splat_lengths: Cell<u8>,
}

impl CallCache {
    pub(crate) fn new(site: &CallSite) -> Self {
        Self {
            classes: Seen { keys: Default::default(), overflowed: Cell::new(false) },
            target: Cell::new(None),
            epoch: Cell::new(0),
            operands: Cell::new(0),
            splat_lengths: Cell::new(0),
            is_plain: !site.splat && site.keywords == Keywords::None,
            argument_count: site.argument_count() as u16,
        }
    }

    pub(crate) fn record_splat(&self, length: usize) {
        self.splat_lengths.update(|seen| seen | 1 << length.min(7));
    }

    pub fn only_splat_length(&self) -> Option<usize> {
        (0..7).find(|length| self.splat_lengths.get() == 1 << length)
    }
}

impl Trace for Seen<RClass> {
    fn trace(&self) {
        self.keys.trace();
    }
}

/// What to do for an object of `shape`.
#[derive(Clone, Copy)]
pub struct IvarAccess {
    pub shape: ShapeId,
    /// `None` for a read of a variable that is not there.
    pub slot: Option<Slot>,
    /// The shape after a write.
    pub next: ShapeId,
}

pub struct IvarCache {
    pub access: Cell<IvarAccess>,
    pub shapes: Seen<ShapeId>,
}

impl Default for IvarCache {
    fn default() -> Self {
        let never = ShapeId(u32::MAX);
        Self { access: Cell::new(IvarAccess { shape: never, slot: None, next: never }), shapes: Seen::default() }
    }
}

#[derive(Clone, Copy, Trace)]
pub struct CachedConstant {
    pub value: Value,
    pub scope: Cref,
    /// The sum of the epochs of the path's names.
    pub epoch: u32,
}

pub type ConstantCache = Cell<Option<CachedConstant>>;

pub trait Weak {
    /// Drops what the running collection has not marked.
    fn forget_dead(&self);
}

impl Weak for CallCache {
    fn forget_dead(&self) {
        let is_dead = |class: RClass| !class.value().is_marked();
        if self.classes.keys[0].get().is_some_and(is_dead)
            || self.target.get().is_some_and(|it| !it.value().is_marked())
        {
            self.target.set(None);
        }
        if self.classes.iter().any(is_dead) {
            let mut living =
                self.classes.keys.each_ref().map(Cell::take).into_iter().flatten().filter(|it| !is_dead(*it));
            self.classes.keys.iter().for_each(|key| key.set(living.next()));
        }
    }
}

impl Weak for ConstantCache {
    fn forget_dead(&self) {
        self.update(|cached| cached.filter(|it| it.value.is_marked() && it.scope.value().is_marked()));
    }
}

/// A body's caches of one kind. A major collection does not trace them, or a site would keep its last receivers alive
/// through their singleton classes, and a class that a reload has replaced.
pub struct WeakCaches<T>(Box<[T]>);

/// Those that the running collection has met.
static UNTRACED: Locked<RefCell<Vec<*const dyn Weak>>> = Locked::new(RefCell::new(Vec::new()));

impl<T: Trace + Weak + 'static> Trace for WeakCaches<T> {
    fn trace(&self) {
        if !heap::is_major_collection() || balas_gc::is_verifying() {
            self.0.trace();
        } else if !self.is_empty() {
            UNTRACED.borrow_mut().push(self as &dyn Weak);
        }
    }
}

impl<T: Weak> Weak for WeakCaches<T> {
    fn forget_dead(&self) {
        self.iter().for_each(T::forget_dead);
    }
}

pub(crate) fn prune() {
    // SAFETY: each lies in a body that this collection has marked, and cells do not move.
    UNTRACED.take().into_iter().for_each(|caches| unsafe { &*caches }.forget_dead());
}

impl<T> Deref for WeakCaches<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> FromIterator<T> for WeakCaches<T> {
    fn from_iter<I: IntoIterator<Item = T>>(caches: I) -> Self {
        Self(caches.into_iter().collect())
    }
}
