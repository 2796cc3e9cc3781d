//! `cargo xtask demo`: the examples, with nothing but Rust and a C compiler.

use std::process::Command;

use anyhow::{Result, bail};

use crate::process;
use crate::project::{self, Product};

pub fn run(arguments: &[String]) -> Result<()> {
    let product = Product::DEV;
    match arguments {
        [] => product.build()?,
        [option] if option == "--no-build" => {}
        _ => bail!("usage: cargo xtask demo [--no-build]"),
    }
    let (examples, scratch) = (project::root().join("examples"), project::scratch("demo")?);

    println!("== A C extension, called from compiled Ruby (examples/extension)");
    project::extension(&examples.join("extension/stats.c"), &project::own_headers(), &scratch)?;
    let mut balas = Command::new(product.executable());
    process::check(balas.args(["--jit-stats", "-I"]).arg(&scratch).arg(examples.join("extension/main.rb")))?;

    println!("\n== A C program that embeds the library (examples/embedding)");
    let host =
        project::embedder(&examples.join("embedding/host.c"), &project::own_headers(), &product.library(), &scratch)?;
    process::check(&mut Command::new(host))
}
