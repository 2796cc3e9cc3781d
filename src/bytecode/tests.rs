//! Source goes in; verified bytecode or an error comes out.

use std::path::Path;

use crate::bundle::Names;
use crate::{Options, SourceKind, compile, disassemble};

fn listing(source: impl AsRef<[u8]>) -> Result<String, String> {
    let mut names = Names::default();
    let compiled = compile(source.as_ref(), &Options::new("test.rb", SourceKind::Script), &mut names)
        .map_err(|error| String::from_utf8_lossy(&error.message).into_owned())?;
    compiled.code.verify()?;
    Ok(disassemble(&compiled.code, &|name| String::from_utf8_lossy(&names.0[name.0 as usize]).into_owned()))
}

/// The instructions of the last body in `source`.
fn instructions(source: &str) -> Vec<String> {
    let text = listing(source).unwrap();
    let lines = text.rsplit("== disasm").next().unwrap().lines().filter(|line| line.starts_with('0'));
    lines.map(|line| line[5..].split("  ").next().unwrap().to_owned()).collect()
}

#[test]
fn locals_are_operands_and_destinations() {
    assert_eq!(
        instructions("def f(a, n); i = 0; while i < n; a[i] = i; i += 1; end; a; end"),
        ["i = 0", "loop 0", "%4 = i < n", "jump 0007 unless %4", "a[i] = i", "i = i + 1", "jump 0001", "return a"]
    );
}

#[test]
fn a_later_assignment_forces_a_copy() {
    assert_eq!(instructions("def f(a) = a + (a = 1)"), ["%2 = a", "a = 1", "%3 = a", "%2 = %2 + %3", "return %2"]);
}

#[test]
fn a_swap_builds_no_array() {
    assert_eq!(instructions("def f(a, b); a, b = b, a; a; end"), ["%3 = b", "%4 = a", "a = %3", "b = %4", "return a"]);
}

#[test]
fn errors_quote_the_source() {
    let message = listing("x = (1\n").unwrap_err();
    assert!(message.starts_with("test.rb:1: syntax error") && message.contains("> 1 | x = (1\n"), "{message}");
}

#[test]
fn deep_nesting_is_an_error() {
    for source in ["[".repeat(50_000), format!("1{}", "+1".repeat(2_000_000)), "->{".repeat(3000) + &"}".repeat(3000)] {
        assert!(listing(source).unwrap_err().contains("nesting too deep"));
    }
}

#[test]
fn huge_literals_fit_in_the_registers() {
    listing(format!(
        "[{0}]; f({0}); {{{1}}}; \"{2}\"",
        "f,".repeat(70_000),
        "f=>1,".repeat(70_000),
        "#{f}".repeat(70_000)
    ))
    .unwrap();
}

fn check_tree(path: &Path, failures: &mut Vec<String>) {
    if let Ok(entries) = path.read_dir() {
        entries.for_each(|entry| check_tree(&entry.unwrap().path(), failures));
    } else if path.extension().is_some_and(|extension| extension == "rb")
        && let Err(message) = listing(std::fs::read(path).unwrap())
        && !message.contains("syntax error")
    {
        failures.push(format!("{}: {message}", path.display()));
    }
}

/// `BALAS_CORPUS` names one more directory of Ruby files.
#[test]
fn real_programs_verify() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut failures = Vec::new();
    for path in
        [root.join("tests"), root.join("builtins")].into_iter().chain(std::env::var_os("BALAS_CORPUS").map(Into::into))
    {
        check_tree(&path, &mut failures);
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
