//! Compares the engine with the reference Ruby, named by `BALAS_REFERENCE_RUBY`. `cases.rb` makes the patterns and
//! subjects from a seed (`BALAS_SEED`), and prints them with the reference's answers.

use std::process::Command;

use balas_encoding::Encoding;
use balas_regexp::{Options, Regex, Scratch, Search, preprocess};

fn unhex(field: &str) -> Vec<u8> {
    (0..field.len()).step_by(2).map(|at| u8::from_str_radix(&field[at..at + 2], 16).unwrap()).collect()
}

fn answer(source: &[u8], subject: &[u8], encoding: Encoding, backward: bool) -> String {
    let options = Options::default();
    let compiled =
        preprocess(source, encoding, options).and_then(|ready| Regex::new(&ready.pattern, encoding, options));
    let regex = match compiled {
        Ok((regex, _)) => regex,
        Err(_) => return "error".into(),
    };
    let mut scratch = Scratch::default();
    let is_ascii = encoding.is_ascii_compatible() && subject.is_ascii();
    let search = if backward {
        Search::backward(subject, is_ascii, subject.len())
    } else {
        Search::forward(subject, is_ascii, 0)
    };
    let mut answers = regex.search_in_every_way(search, &mut scratch);
    answers.dedup();
    let show = |captures: Option<Vec<usize>>| match captures {
        Some(captures) => captures.iter().map(|&at| (at as isize).to_string()).collect::<Vec<_>>().join(","),
        None => "nil".into(),
    };
    answers.into_iter().map(show).collect::<Vec<_>>().join(" or ")
}

#[test]
fn random_patterns_match_as_on_the_reference() {
    let Some(ruby) = std::env::var_os("BALAS_REFERENCE_RUBY") else {
        return eprintln!("skipped: BALAS_REFERENCE_RUBY is not set");
    };
    let output = Command::new(ruby).arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases.rb")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let cases = String::from_utf8(output.stdout).unwrap();
    assert!(cases.lines().count() > 10_000);
    let mut differences = Vec::new();
    for line in cases.lines() {
        let [encoding, source, subject, direction, expected, shown] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("malformed case: {line}");
        };
        let encoding = Encoding::find(encoding.as_bytes()).unwrap();
        let actual = answer(&unhex(source), &unhex(subject), encoding, direction == "backward");
        if actual != expected {
            differences.push(format!("{shown} {} {direction}: expected {expected}, got {actual}", encoding.name()));
        }
    }
    differences.sort_by_key(String::len);
    assert!(
        differences.is_empty(),
        "{} differences:\n{}",
        differences.len(),
        differences[..differences.len().min(40)].join("\n")
    );
}
