//! Ruby's switches for a host program, which has no script.

use balas_vm::env::Env;
use balas_vm::execution::CURRENT;
use balas_vm::prelude::*;

use super::options::{Options, Origin};
use crate::binding::Binding;

/// Reads the host's switches and those of `RUBYOPT`. It needs no VM.
pub fn parse(mut words: &[Vec<u8>]) -> Result<Options, String> {
    let mut options = Options::default();
    options.parse(&mut words, Origin::CommandLine)?;
    if !words.is_empty() || options.inline_script.is_some() || options.request.is_some() {
        return Err("a host can give only switches that configure Ruby, and no script".into());
    }
    options.parse_environment()?;
    // The locale is the host's to set, and most never do.
    options.external_encoding.get_or_insert_with(|| b"UTF-8".into());
    Ok(options)
}

/// What holds for a host that gives no switches at all.
pub fn apply_defaults() {
    balas_jit::configure(Options::default().jit);
    adopt_top_level();
}

/// The host's own code has no frame. This gives it the `$~` and `$_` of the top level, where `rb_eval_string` runs.
pub fn adopt_top_level() {
    static SCOPE: Root<Option<Env>> = Root::new(None);
    let scope = Binding::top_level().scope.get().home();
    SCOPE.set(Some(scope));
    CURRENT.own_specials.set(Some([scope; 2]));
}

pub fn configure(vm: &mut Vm, options: &Options) -> Result<()> {
    // Ruby cannot know when the host writes, or exits.
    vm.call(crate::io::stdout(), id!("sync="), &[Value::TRUE])?;
    super::settings::change_directory(options)?;
    super::settings::apply(vm, options, b"ruby", &[]).map(drop)
}
