//! MemoryView: an extension lends a block of typed memory to another.

use std::cell::Cell;
use std::ptr;

use balas_vm::object::data::{Descriptor, RData};

use crate::memory::{Allocation, ruby_xcalloc, ruby_xfree};
use crate::prelude::*;
use crate::st::{self, Table};

/// `rb_memory_view_item_component_t`: a run of like members in an item.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Component {
    format: u8,
    has_native_size: bool,
    is_little_endian: bool,
    offset: usize,
    size: usize,
    repeat: usize,
}

/// `rb_memory_view_t`.
#[repr(C)]
pub struct View {
    object: Value,
    data: *mut c_void,
    byte_size: isize,
    is_read_only: bool,
    format: Text,
    item_size: isize,
    components: Items<Component>,
    component_count: usize,
    dimensions: isize,
    shape: Items<isize>,
    strides: Items<isize>,
    sub_offsets: Items<isize>,
    private_data: *mut c_void,
    provider: Option<&'static Provider>,
}

/// `rb_memory_view_entry_t`.
#[repr(C)]
pub struct Provider {
    get: extern "C" fn(Value, *mut View, c_int) -> bool,
    release: Option<extern "C" fn(Value, *mut View) -> bool>,
    is_available: extern "C" fn(Value) -> bool,
}

#[derive(Trace)]
struct Registered(#[untraced] &'static Provider);

/// Wraps an `st_table` of how many views of each object are out. They keep it alive.
#[unsafe(export_name = "rb_memory_view_exported_object_registry")]
static REGISTRY: Locked<Cell<Option<RData>>> = Locked::new(Cell::new(None));

#[unsafe(export_name = "rb_memory_view_exported_object_registry_data_type")]
static REGISTRY_TYPE: Descriptor = Descriptor::foreign(c"memory_view/exported_object_registry", mark_lent_objects);

unsafe extern "C" fn mark_lent_objects(table: *mut c_void) {
    // SAFETY: the registry's table.
    crate::gc::rb_mark_set(unsafe { table.cast::<Table>().as_ref() })
}

#[init]
fn create_registry(_: &mut Vm) -> Result<()> {
    // SAFETY: the descriptor's function takes such a table.
    let registry = unsafe { RData::wrap(None, Box::into_raw(st::rb_st_init_numtable()).cast(), &REGISTRY_TYPE) };
    crate::gc::rb_gc_register_mark_object(registry.value());
    REGISTRY.set(Some(registry));
    Ok(())
}

fn count_view(object: Value, change: isize) {
    // SAFETY: the registry's table, which is used only under the lock.
    let Some(table) = REGISTRY.get().and_then(|registry| unsafe { registry.pointer().cast::<Table>().as_mut() }) else {
        return;
    };
    let key = object.bits() as usize;
    match table.delete(key).map_or(0, |entry| entry.value).saturating_add_signed(change) {
        0 => {}
        count => st::rb_st_add_direct(table, key, count),
    }
}

fn available_provider(object: Value) -> Option<&'static Provider> {
    let provider =
        object.dispatch_class().chain().find_map(|class| class.ivar(id!("%memory_view")).cast::<Gc<Registered>>())?.0;
    from_c(|vm| provider.is_available.run(vm, (object,))).then_some(provider)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memory_view_register(class: Value, provider: &'static Provider) -> bool {
    let checked = class.cast::<RClass>().filter(|class| class.is_class());
    let class = from_c(|_| checked.ok_or_else(|| balas_vm::error::wrong_type(class, "Class")));
    if !class.ivar(id!("%memory_view")).is_nil() {
        from_c(|vm| vm.warn(&format!("Duplicated registration of memory view to {class}")));
        return false;
    }
    balas_vm::ivar::store(class.value(), id!("%memory_view"), Gc::new(Registered(provider)).value());
    true
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memory_view_available_p(object: Value) -> bool {
    available_provider(object).is_some()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memory_view_get(object: Value, view: &mut View, flags: c_int) -> bool {
    let Some(provider) = available_provider(object) else { return false };
    let is_lent = from_c(|vm| provider.get.run(vm, (object, ptr::from_mut(view), flags)));
    if is_lent {
        view.provider = Some(provider);
        count_view(view.object, 1);
    }
    is_lent
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memory_view_release(view: &mut View) -> bool {
    let (object, Some(provider)) = (view.object, view.provider) else { return false };
    if provider.release.is_some_and(|release| !from_c(|vm| release.run(vm, (object, ptr::from_mut(view))))) {
        return false;
    }
    count_view(object, -1);
    view.object = Value::NIL;
    // SAFETY: the components are null, or came from `rb_memory_view_parse_item_format`.
    ruby_xfree(unsafe {
        Allocation::from_raw(std::mem::replace(&mut view.components, Items::NONE).as_ptr().cast_mut().cast())
    });
    true
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memory_view_init_as_byte_array(
    view: Out<View>,
    object: Value,
    data: *mut c_void,
    byte_size: isize,
    is_read_only: bool,
) -> bool {
    view.set(View {
        object,
        data,
        byte_size,
        is_read_only,
        format: Text::NONE,
        item_size: 1,
        components: Items::NONE,
        component_count: 0,
        dimensions: 1,
        shape: Items::NONE,
        strides: Items::NONE,
        sub_offsets: Items::NONE,
        private_data: ptr::null_mut(),
        provider: None,
    });
    true
}

fn is_contiguous(item_size: isize, mut axes: impl Iterator<Item = (&'static isize, &'static isize)>) -> bool {
    axes.try_fold(item_size, |expected, (length, stride)| (*stride == expected).then(|| expected.wrapping_mul(*length)))
        .is_some()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memory_view_is_row_major_contiguous(view: &View) -> bool {
    is_contiguous(
        view.item_size,
        view.shape.first(view.dimensions).iter().zip(view.strides.first(view.dimensions)).rev(),
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memory_view_is_column_major_contiguous(view: &View) -> bool {
    is_contiguous(view.item_size, view.shape.first(view.dimensions).iter().zip(view.strides.first(view.dimensions)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memory_view_fill_contiguous_strides(
    dimensions: isize,
    mut stride: isize,
    shape: Items<isize>,
    is_row_major: bool,
    strides: Out<isize>,
) {
    let shape = shape.first(dimensions);
    for axis in (0..shape.len()).map(|step| if is_row_major { shape.len() - 1 - step } else { step }) {
        strides.item(axis).set(stride);
        stride = stride.wrapping_mul(shape[axis]);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memory_view_get_item_pointer(view: &View, indices: Items<isize>) -> *mut c_void {
    let (indices, count) = (indices.first(view.dimensions), view.dimensions);
    let offset = |(axis, index): (usize, &isize)| {
        let packed =
            || view.shape.first(count).iter().skip(axis + 1).fold(view.item_size, |stride, length| stride * length);
        index * view.strides.first(count).get(axis).copied().unwrap_or_else(packed)
            + view.sub_offsets.first(count).get(axis).unwrap_or(&0)
    };
    view.data.wrapping_byte_offset(indices.iter().enumerate().map(offset).sum())
}

/// The components and size of an item in `pack`'s notation, where a leading `|` asks for C's alignment.
/// An error is the offset at which the format goes wrong.
fn parse_format(format: &[u8]) -> Result<(Vec<Component>, usize), usize> {
    let is_aligned = format.starts_with(b"|");
    let (mut at, mut components, mut total, mut widest) = (usize::from(is_aligned), Vec::new(), 0usize, 1);
    while let Some(&letter) = format.get(at) {
        let start = at;
        let mut take = |accept: fn(&u8) -> bool| {
            let run = format[at + 1..].iter().take_while(|byte| accept(byte)).count();
            at += run;
            &format[at + 1 - run..=at]
        };
        let (modifiers, digits) = (take(|byte| b"_!<>".contains(byte)), take(u8::is_ascii_digit));
        at += 1;
        let has_native_size = modifiers.iter().any(|modifier| b"_!".contains(modifier));
        let size = match letter {
            b' ' | b'\t'..=b'\r' => continue,
            _ if !modifiers.is_empty() && !b"sSiIlLqQjJ".contains(&letter) => return Err(start),
            b'x' | b'c' | b'C' => 1,
            b's' | b'S' | b'n' | b'v' => 2,
            b'l' | b'L' if has_native_size => 8,
            b'i' | b'I' | b'l' | b'L' | b'N' | b'V' | b'f' | b'e' | b'g' => 4,
            b'q' | b'Q' | b'j' | b'J' | b'd' | b'E' | b'G' => 8,
            _ => return Err(start),
        };
        let repeat = if digits.is_empty() {
            1
        } else {
            String::from_utf8_lossy(digits).parse::<u32>().map_err(|_| start)? as usize
        };
        let offset = if is_aligned { total.next_multiple_of(size) } else { total };
        let is_little_endian = !modifiers.contains(&b'>') && !b"nNgG".contains(&letter);
        if letter != b'x' {
            components.push(Component { format: letter, has_native_size, is_little_endian, offset, size, repeat });
        }
        (total, widest) = (offset + size * repeat, widest.max(size));
    }
    Ok((components, if is_aligned { total.next_multiple_of(widest) } else { total }))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memory_view_parse_item_format(
    format: Text,
    components: Out<*mut Component>,
    count: Out<usize>,
    error: Out<*const c_char>,
) -> isize {
    let Some(text) = format.optional() else { return 1 };
    match parse_format(text) {
        Ok((parsed, size)) => {
            if !components.is_null() {
                let copy = ruby_xcalloc(parsed.len(), size_of::<Component>()).cast::<Component>();
                // SAFETY: it was just allocated with room for them.
                unsafe { copy.copy_from_nonoverlapping(parsed.as_ptr(), parsed.len()) };
                components.set(copy);
            }
            count.set(parsed.len());
            size as isize
        }
        Err(at) => {
            error.set(format.as_ptr().wrapping_add(at));
            -1
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memory_view_item_size_from_format(format: Text, error: Out<*const c_char>) -> isize {
    rb_memory_view_parse_item_format(format, Out::NONE, Out::NONE, error)
}

fn member(item: Chars<c_void>, component: &Component, index: usize) -> Value {
    let bytes = item.skip(component.offset + index * component.size).first(component.size);
    let join = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
    let bits = if component.is_little_endian { bytes.iter().rev().fold(0, join) } else { bytes.iter().fold(0, join) };
    let unused = 64 - 8 * component.size.clamp(1, 8);
    match component.format {
        b'f' | b'e' | b'g' => f64::from(f32::from_bits(bits as u32)).into(),
        b'd' | b'E' | b'G' => f64::from_bits(bits).into(),
        b'c' | b's' | b'i' | b'l' | b'q' | b'j' => ((bits as i64) << unused >> unused).into(),
        _ => bits.into(),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memory_view_extract_item_members(
    item: Chars<c_void>,
    components: Items<Component>,
    count: usize,
) -> Value {
    if let (false, false, 1) = (item.is_null(), components.is_null(), count)
        && let [only @ Component { repeat: 1, .. }] = components.first(1)
    {
        return member(item, only, 0);
    }
    let members = components
        .first(count)
        .iter()
        .flat_map(|component| (0..component.repeat).map(move |index| member(item, component, index)));
    (!item.is_null() && !components.is_null() && count > 0).then(|| members.collect::<RArray>()).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memory_view_prepare_item_desc(view: &mut View) {
    if view.components.is_null() {
        let (mut components, mut error) = (ptr::null_mut(), ptr::null());
        let count = Out::from(&mut view.component_count);
        if rb_memory_view_parse_item_format(view.format, Out::from(&mut components), count, Out::from(&mut error)) < 0 {
            let (at, format) = (error.addr() - view.format.as_ptr().addr(), view.format);
            fail(|_| Ok(err!(RuntimeError, "Unable to parse item format at {at} in \"{}\"", format.lossy())));
        }
        // SAFETY: they are as many as the count says, and live until the view is released.
        view.components = unsafe { Items::from_raw(components) };
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memory_view_get_item(view: &mut View, indices: Items<isize>) -> Value {
    // SAFETY: C vouches that the indices are within the view.
    let item = unsafe { Chars::from_raw(rb_memory_view_get_item_pointer(view, indices)) };
    if view.format.optional().is_none() {
        return item.first(1).first().copied().into();
    }
    rb_memory_view_prepare_item_desc(view);
    rb_memory_view_extract_item_members(item, view.components, view.component_count)
}
