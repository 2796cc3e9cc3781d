//! A test: a program beside the transcript that it must produce. tests/README.md describes the form.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::process::Outcome;
use crate::project;

const DEFAULT_GC_STRESS: u32 = 25;
/// Folders of this name hold files that tests load, not tests.
const FIXTURES: &str = "fixtures";

pub struct Case {
    /// From the top of the repository.
    pub source: PathBuf,
    /// Options for Ruby, after `--disable-gems`.
    pub options: Vec<String>,
    pub gc_stress: u32,
    /// The reference cannot answer this one, so its transcript is written by hand.
    pub balas_only: bool,
    pub needs_standard_library: bool,
    /// Its work is done by other processes, so the JIT's modes would only repeat it.
    pub runs_once: bool,
    /// An embedder that is not linked to the library, and opens it itself.
    pub opens_library: bool,
    /// The C or C++ extension of the same name beside a Ruby program.
    pub extension: Option<PathBuf>,
}

impl Case {
    pub fn all(filters: &[String]) -> Result<Vec<Case>> {
        let sources =
            [("tests/ruby", "rb"), ("ext-tests", "rb"), ("ext-tests/embedding", "c"), ("ext-tests/embedding", "cpp")];
        let sources = sources.into_iter().flat_map(|(folder, extension)| project::sources(folder, extension));
        let tests = sources.filter(|source| !source.iter().any(|part| part == FIXTURES));
        tests.filter(|source| project::is_selected(source, filters)).map(Case::read).collect()
    }

    fn read(source: PathBuf) -> Result<Case> {
        let path = project::root().join(&source);
        let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
        let extension = ["c", "cpp"].map(|suffix| path.with_extension(suffix)).into_iter().find(|file| file.exists());
        let own_feature = format!("require {:?}", path.file_stem().unwrap_or_default());
        let is_outside_require =
            |line: &str| line.starts_with("require ") && (extension.is_none() || line != own_feature);
        let mut case = Case {
            options: Vec::new(),
            gc_stress: DEFAULT_GC_STRESS,
            balas_only: false,
            runs_once: false,
            opens_library: false,
            needs_standard_library: text.lines().any(is_outside_require),
            extension: extension.filter(|file| *file != path),
            source,
        };
        for directive in
            text.lines().filter_map(|line| line.strip_prefix("# test: ").or(line.strip_prefix("// test: ")))
        {
            case.obey(directive).with_context(|| format!("{}: bad directive `{directive}`", path.display()))?;
        }
        Ok(case)
    }

    fn obey(&mut self, directive: &str) -> Result<()> {
        match *directive.split_whitespace().collect::<Vec<_>>() {
            ["options", ref options @ ..] => self.options.extend(options.iter().map(|&option| option.to_owned())),
            ["gc-stress", interval] => self.gc_stress = interval.parse()?,
            ["dlopen"] => self.opens_library = true,
            ["once"] => self.runs_once = true,
            ["balas-only"] => self.balas_only = true,
            ["standard-library"] => self.needs_standard_library = true,
            _ => bail!("expected options, gc-stress, dlopen, once, balas-only or standard-library"),
        }
        Ok(())
    }

    pub fn path(&self) -> PathBuf {
        project::root().join(&self.source)
    }

    pub fn transcript_path(&self) -> PathBuf {
        self.path().with_extension("out")
    }

    pub fn is_embedder(&self) -> bool {
        self.source.extension().is_some_and(|extension| extension != "rb")
    }

    /// Tests of the C boundary also run inside the reference's own executable.
    pub fn crosses_c_boundary(&self) -> bool {
        self.source.starts_with("ext-tests")
    }
}

/// A program's standard output; and if it failed, its standard error and how it ended.
/// `scratch` differs between machines, so it is written as `SCRATCH`.
pub fn transcript(outcome: Outcome, scratch: &Path) -> Vec<u8> {
    let mut transcript = outcome.stdout;
    if !outcome.status.success() {
        let complaint = String::from_utf8_lossy(&outcome.stderr).replace(&*scratch.to_string_lossy(), "SCRATCH");
        transcript.extend(format!("[stderr]\n{complaint}[{}]\n", outcome.status).bytes());
    }
    transcript
}

/// Fails with the first line at which two transcripts differ, and what followed it.
pub fn compare(actual: &[u8], expected: &[u8]) -> Result<()> {
    if actual == expected {
        return Ok(());
    }
    let lines = |text| <[u8]>::split_inclusive(text, |&byte| byte == b'\n');
    let same = lines(actual).zip(lines(expected)).take_while(|(ours, theirs)| ours == theirs).count();
    let excerpt = |text, count| -> String {
        let shown = lines(text).skip(same).take(count);
        shown.map(|line| format!("\n    {:.300}", String::from_utf8_lossy(line).trim_end())).collect()
    };
    bail!("line {}\n  expected:{}\n  got:{}", same + 1, excerpt(expected, 1), excerpt(actual, 4))
}

#[cfg(test)]
mod tests {
    use super::compare;

    #[test]
    fn names_the_first_line_that_differs() {
        assert!(compare(b"a\nb\n", b"a\nb\n").is_ok());
        let error = compare(b"a\nc\n", b"a\nb\n").unwrap_err().to_string();
        assert_eq!(error, "line 2\n  expected:\n    b\n  got:\n    c");
        assert!(compare(b"a", b"a\n").is_err());
    }
}
