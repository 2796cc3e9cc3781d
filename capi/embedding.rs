//! Starting and stopping Ruby, for `bin/ruby`, for `balas` and for any other host.

use std::cell::{Cell, RefCell};
use std::io::Write;
use std::ptr;

use balas_core::load::search_path;
use balas_core::{boot, cli};

use crate::control::resume;
use crate::prelude::*;

pub type ExitFunction = extern "C" fn(*mut VmHandle);

/// `ruby_vm_t`, which C never reads.
pub struct VmHandle;

static HAS_STARTED: Locked<Cell<bool>> = Locked::new(Cell::new(false));
static EXIT_FUNCTIONS: Locked<RefCell<Vec<ExitFunction>>> = Locked::new(RefCell::new(Vec::new()));

/// Does what Ruby's `main` does, and returns the exit status.
pub fn run_command_line(argc: c_int, argv: Arguments) -> c_int {
    // SAFETY: no other thread is running yet, and the name is a C string.
    unsafe { libc::setlocale(libc::LC_CTYPE, c"".as_ptr()) };
    ruby_sysinit(Out::NONE, ptr::null_mut());
    ruby_init();
    ruby_run_node(ruby_options(argc, argv))
}

/// `char **`: as many C strings as the count beside it says.
pub type Arguments = Items<Text>;

/// Makes any closed standard descriptor a pipe with no other end, so that no file is later mistaken for one.
#[unsafe(no_mangle)]
pub extern "C" fn ruby_sysinit(_argc: Out<c_int>, _argv: *mut *mut *mut c_char) {
    for descriptor in 0..3 {
        // SAFETY: these calls take any number, and `pipe` has room for two.
        unsafe {
            if libc::fcntl(descriptor, libc::F_GETFD) == -1 {
                let mut ends = [0; 2];
                if libc::pipe(ends.as_mut_ptr()) == 0 {
                    libc::dup2(ends[usize::from(descriptor > 0)], descriptor);
                    ends.into_iter().filter(|end| *end != descriptor).for_each(|end| _ = libc::close(end));
                }
            }
        }
    }
}

/// The bounds of the stack come from the system.
#[unsafe(no_mangle)]
pub extern "C" fn ruby_init_stack(_top: *mut c_void) {}

/// A host that opened us with `RTLD_LOCAL` would hide the exports from extensions that do not name the library.
fn make_exports_global() {
    // SAFETY: the name is a C string, and `RTLD_NOLOAD` runs no code.
    unsafe { libc::dlopen(c"libruby.so.4.0".as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL | libc::RTLD_NOLOAD) };
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_setup() -> c_int {
    if HAS_STARTED.replace(true) {
        return 0;
    }
    make_exports_global();
    let started = boot::start();
    // After boot, so that other faults go on to the crash report.
    crate::x86_64::stack_overflow::guard_c_stack();
    crate::io::share_encodings();
    match started {
        Ok(_) => {
            cli::hosted::apply_defaults();
            0
        }
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "balas: cannot start: {}", boot::describe(error));
            1
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_init() {
    if ruby_setup() != 0 {
        std::process::exit(1);
    }
}

/// What `ruby_options` returns: the code of a program to run, or as a Fixnum the status to exit with.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Node(Value);

impl Node {
    /// C may keep it where the collector cannot see, so the program stays for good.
    pub(crate) fn of(cli::Program(code): cli::Program) -> Self {
        crate::gc::rb_gc_register_mark_object(code.value());
        Self(code.value())
    }

    fn program(self) -> Result<cli::Program, c_int> {
        self.0.cast().map(cli::Program).ok_or_else(|| self.0.as_fixnum().unwrap_or(1) as c_int)
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_options(argc: c_int, argv: Arguments) -> Node {
    argv.first(argc).iter().take(1).for_each(|name| name_executable(*name));
    match from_c(|vm| Ok(cli::prepare(vm, words(argc, argv)))) {
        Ok(program) => Node::of(program),
        Err(status) => Node(status.into()),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_executable_node(node: Node, status: Out<c_int>) -> c_int {
    node.program().map_err(|failure| status.set(failure)).is_ok().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_run_node(node: Node) -> c_int {
    balas_vm::execution::CURRENT.own_specials.set(None);
    let status = match node.program() {
        Ok(program) => run_exit_functions(from_c(|vm| Ok(cli::run(vm, program)))),
        Err(status) => run_exit_functions(status),
    };
    balas_core::signal::hosted::let_go_of_interrupt();
    status
}

fn run_exit_functions(status: c_int) -> c_int {
    EXIT_FUNCTIONS.take().into_iter().rev().for_each(|function| function(ptr::null_mut()));
    status
}

/// Ends Ruby as a script with this outcome would, and returns the exit status.
pub(crate) fn finish(outcome: Result<()>) -> c_int {
    run_exit_functions(from_c(|vm| Ok(cli::cleanup(vm, outcome))))
}

/// `state` is 0, or what `rb_protect` gave.
#[unsafe(no_mangle)]
pub extern "C" fn ruby_cleanup(state: c_int) -> c_int {
    let status = finish(if state == 0 { Ok(()) } else { Err(resume(state)) });
    balas_core::signal::hosted::let_go_of_interrupt();
    status
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_finalize() {
    ruby_cleanup(0);
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_stop(state: c_int) -> ! {
    std::process::exit(ruby_cleanup(state))
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_vm_at_exit(function: ExitFunction) {
    EXIT_FUNCTIONS.borrow_mut().push(function)
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_free_at_exit_p() -> bool {
    false
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_script(name: Text) {
    if name.optional().is_some() {
        cli::set_script_name(crate::string_encoding::rb_external_str_new_cstr(name));
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_set_script_name(name: RString) {
    cli::set_script_name(name)
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_set_argv(argc: c_int, argv: Arguments) {
    from_c(|vm| cli::set_arguments(vm, &words(argc, argv)))
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_init_loadpath() {
    from_c(|vm| search_path::initialize(vm, &[]))
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_incpush(folders: Text) {
    for folder in folders.bytes().split(|&byte| byte == b':').filter(|folder| !folder.is_empty()) {
        crate::array::rb_ary_push(search_path::load_path(), balas_core::file::system_string(folder).value());
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_process_options(argc: c_int, argv: Arguments) -> Node {
    ruby_options(argc, argv)
}

fn words(argc: c_int, argv: Arguments) -> Vec<Vec<u8>> {
    argv.first(argc).iter().map(|word| word.bytes().to_vec()).collect()
}

/// Runs the script without ending the program, and returns a state for `ruby_cleanup`.
#[unsafe(no_mangle)]
pub extern "C" fn ruby_exec_node(node: Node) -> c_int {
    let Ok(cli::Program(code)) = node.program() else { return 0 };
    from_c(|vm| {
        let outcome = balas_core::language::run_main(vm, code);
        cli::hosted::adopt_top_level();
        Ok(outcome.err().map_or(0, |error| crate::control::suspend(vm, error)))
    })
}

#[unsafe(export_name = "rb_argv0")]
static EXECUTABLE: Locked<Cell<Value>> = Locked::new(Cell::new(Value::FALSE));

fn name_executable(name: Text) {
    EXECUTABLE.set(balas_core::file::system_string(name.bytes()).freeze());
    crate::gc::rb_gc_register_mark_object(EXECUTABLE.get());
}

/// `ruby_init` defines the variables of the command line with all the others.
#[unsafe(no_mangle)]
pub extern "C" fn ruby_prog_init() {
    ruby_init()
}

/// Runs what `ruby_vm_at_exit` has left to run. The heap stays until the process ends.
#[unsafe(no_mangle)]
pub extern "C" fn ruby_vm_destruct(vm: *mut VmHandle) -> c_int {
    if vm.is_null() { 0 } else { run_exit_functions(0) }
}
