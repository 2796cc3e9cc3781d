//! `cargo xtask lint`: runs RuboCop on the reference. `.ci/packages` unpacks it from Debian's packages.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::reference::{self, Reference};
use crate::{process, project};

pub fn run(arguments: &[String]) -> Result<()> {
    let reference = Reference::find()?.context(reference::HOW_TO_GET_ONE)?;
    let unpacked = project::root().join("target/debian/rubocop/usr");
    let mut folders = vec![unpacked.join("lib/ruby/vendor_ruby")];
    for gem in fs::read_dir(unpacked.join("share/rubygems-integration/all/gems")).context("run .ci/packages first")? {
        folders.push(gem?.path().join("lib"));
    }
    let mut rubocop = Command::new(reference.executable);
    rubocop.env("RUBYLIB", env::join_paths(folders)?).current_dir(project::root());
    rubocop.args(["-rrubocop", "-e", "exit RuboCop::CLI.new.run", "--", "--cache", "false", "--format", "quiet"]);
    process::check(rubocop.args(arguments))
}
