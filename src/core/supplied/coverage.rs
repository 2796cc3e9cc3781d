//! The counters behind Coverage. The compiler adds them to whatever it compiles during a measurement.

use std::collections::HashMap;

use balas_bytecode::{CodeKind, CoverageRequest, Options, Probe, SourceKind, Span};
use balas_vm::code::RCode;
use balas_vm::heap::OrderedMap;
use balas_vm::prelude::*;
use balas_vm::symbol::intern;

#[derive(Trace)]
struct File {
    code: RCode,
    line_count: usize,
    #[untraced]
    probes: Vec<Probe>,
    counts: Vec<u64>,
    /// For each method's owner and name.
    calls: OrderedMap<(RClass, Id), u64>,
}

#[derive(Trace)]
struct Measurement {
    #[untraced]
    request: CoverageRequest,
    covers_eval: bool,
    is_running: bool,
    /// Numbers are never reused, since code from an earlier measurement may still run.
    files: OrderedMap<i32, File>,
    /// The number under which each path was last loaded.
    #[untraced]
    loaded: HashMap<Vec<u8>, i32>,
}

static MEASUREMENT: Root<Option<Measurement>> = Root::new(None);
static NEXT_FILE: Locked<std::cell::Cell<i32>> = Locked::new(std::cell::Cell::new(0));

/// What to count in a source that is about to be compiled.
pub fn request_for(options: &Options) -> Option<CoverageRequest> {
    MEASUREMENT.with(|measurement| {
        let measurement = measurement.as_ref().filter(|_| !options.builtin)?;
        (options.kind != SourceKind::Eval || measurement.covers_eval)
            .then(|| CoverageRequest { file: NEXT_FILE.replace(NEXT_FILE.get() + 1), ..measurement.request })
    })
}

pub fn register(request: CoverageRequest, code: RCode, line_count: usize, probes: Vec<Probe>) {
    let file = File { code, line_count, counts: vec![0; probes.len()], probes, calls: OrderedMap::default() };
    MEASUREMENT.with(|measurement| {
        let Some(Measurement { files, loaded, .. }) = measurement else { return };
        // A file that is loaded again may have changed, so it starts afresh.
        if code.bytecode.kind != CodeKind::Eval
            && let Some(earlier) = loaded.insert(code.source.path.bytes().to_vec(), request.file)
        {
            files.shift_remove(&earlier);
        }
        files.insert(request.file, file);
    });
}

fn update(file: i32, change: impl FnOnce(&mut File)) {
    MEASUREMENT.with(|it| it.as_mut().filter(|it| it.is_running).and_then(|it| it.files.get_mut(&file)).map(change));
}

#[primitive]
fn cover(file: i32, probe: i32) {
    update(file, |file| file.counts[probe as usize] += 1);
}

#[primitive]
fn cover_method(vm: &mut Vm, file: i32) {
    if let Some(method) = vm.frame().and_then(|frame| frame.method().filter(|method| method.code() == frame.code())) {
        update(file, |file| *file.calls.entry((method.original_owner, method.original_name)).or_default() += 1);
    }
}

#[primitive]
fn coverage_begin(lines: bool, branches: bool, methods: bool, covers_eval: bool) {
    let request = CoverageRequest { file: 0, lines, branches, methods };
    let (files, loaded) = Default::default();
    MEASUREMENT.set(Some(Measurement { request, covers_eval, is_running: false, files, loaded }));
}

#[primitive]
fn coverage_run(is_running: bool) {
    MEASUREMENT.with(|it| it.as_mut().map(|it| it.is_running = is_running));
}

#[primitive]
fn coverage_end() {
    MEASUREMENT.set(None);
}

#[primitive]
fn coverage_clear() {
    MEASUREMENT.with(|it| {
        for file in it.iter_mut().flat_map(|it| it.files.values_mut()) {
            file.counts.fill(0);
            file.calls.clear();
        }
    });
}

fn described(head: &[Value], span: Span) -> Value {
    let corners = [span.first_line.into(), span.first_column.into(), span.last_line.into(), span.last_column.into()];
    head.iter().copied().chain(corners).collect::<RArray>().value()
}

fn report(file: &File, methods: &[Method]) -> RArray {
    let (mut lines, mut branches) = (Values::new(), Values::new());
    for (probe, &count) in file.probes.iter().zip(&file.counts) {
        match *probe {
            Probe::Line(line) => lines.push((line, count)),
            Probe::Branch { fork, branch } => {
                let [fork, branch] = [fork, branch].map(|(kind, span)| described(&[intern(kind).into()], span));
                branches.push(RArray::from_slice(&[fork, branch, count.into()]));
            }
        }
    }
    let calls = methods.iter().filter_map(|method| {
        let code = method.code().filter(|code| code.source.serial == file.code.source.serial)?;
        let count = file.calls.get(&(method.owner, method.name)).copied().unwrap_or(0);
        Some((described(&[method.owner.value(), method.name.into()], code.bytecode.span), count))
    });
    let (path, calls) = (file.code.source.path, calls.collect::<RArray>());
    RArray::from_slice(&[path.value(), file.line_count.into(), lines.into(), branches.into(), calls.value()])
}

/// For each source: its path, its number of lines, and its counts of lines, branches and methods.
#[primitive]
fn coverage_counts() -> RArray {
    balas_vm::heap::without_collection(|| {
        MEASUREMENT.with(|measurement| {
            let Some(measurement) = measurement else { return RArray::new() };
            let modules = balas_vm::class::select(|_| measurement.request.methods);
            let methods = modules.iter().filter_map(|module| module.cast()).flat_map(RClass::own_methods);
            let mut by_path = OrderedMap::<RString, Vec<Method>>::default();
            for method in methods.filter(|method| !method.is_builtin && method.name == method.original_name) {
                method.code().into_iter().for_each(|code| by_path.entry(code.source.path).or_default().push(method));
            }
            let methods_of = |file: &File| by_path.get(&file.code.source.path).map_or(&[][..], Vec::as_slice);
            measurement.files.values().map(|file| report(file, methods_of(file))).collect()
        })
    })
}
