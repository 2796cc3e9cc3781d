//! Finds and reads the main script.

use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use balas_vm::prelude::*;

use super::options::{Options, Origin};
use crate::io::{RIo, mode, sys};

pub struct Script {
    /// As the user gave it: a path, `-e` or `-`.
    pub name: Vec<u8>,
    pub source: Vec<u8>,
    pub real_path: Option<Vec<u8>>,
    /// How many bytes `-x` skipped.
    skipped: usize,
    /// The number that the first line of `source` has in the file.
    pub first_line: i32,
    file: Option<std::fs::File>,
}

/// Where `-S` finds `name`.
fn search(name: &[u8]) -> Option<Vec<u8>> {
    let lists = ["RUBYPATH", "PATH"].into_iter().filter_map(std::env::var_os).filter(|_| !name.starts_with(b"/"));
    let folders: Vec<_> = lists.flat_map(|list| std::env::split_paths(&list).collect::<Vec<_>>()).collect();
    let found = folders.iter().map(|folder| folder.join(OsStr::from_bytes(name))).find(|path| path.is_file());
    found.map(|path| path.into_os_string().into_vec())
}

fn lines(source: &[u8]) -> impl Iterator<Item = &[u8]> {
    source.split_inclusive(|byte| *byte == b'\n')
}

fn is_ruby_shebang(line: &[u8]) -> bool {
    line.starts_with(b"#!") && memchr::memmem::find(line, b"ruby").or(memchr::memmem::find(line, b"balas")).is_some()
}

impl Script {
    pub fn inline(source: Vec<u8>) -> Self {
        Self { name: b"-e".to_vec(), source, real_path: None, skipped: 0, first_line: 1, file: None }
    }

    pub fn read(name: &[u8], options: &Options) -> Result<Self> {
        let name = options.searches_path.then(|| search(name)).flatten().unwrap_or_else(|| name.to_vec());
        let mut script = Self { name, ..Self::inline(Vec::new()) };
        let path = OsStr::from_bytes(&script.name);
        let read = if script.name == b"-" {
            std::io::stdin().read_to_end(&mut script.source).map(drop)
        } else {
            script.real_path = std::fs::canonicalize(path).ok().map(|path| path.into_os_string().into_vec());
            std::fs::File::open(path)
                .and_then(|file| script.file.insert(file).read_to_end(&mut script.source).map(drop))
        };
        read.map_err(|error| crate::load::unreadable(&error, &script.name)).map(|()| script)
    }

    /// Applies the switches of the `#!` line. With `-x`, or when that line names another program, the script starts
    /// at the first such line that names Ruby.
    pub fn obey_shebang(&mut self, options: &mut Options) -> Result<()> {
        let first = lines(&self.source).next().unwrap_or_default();
        if std::mem::take(&mut options.switches.skip_to_shebang)
            || (first.starts_with(b"#!") && first.len() > 2 && !is_ruby_shebang(first))
        {
            self.skipped = lines(&self.source).take_while(|line| !is_ruby_shebang(line)).map(<[u8]>::len).sum();
            self.first_line += lines(&self.source[..self.skipped]).count() as i32;
            self.source.drain(..self.skipped);
            if self.source.is_empty() {
                raise!(LoadError, "no Ruby script found in input");
            }
        }
        // The parser makes the same check, and knows only the one name.
        let first = lines(&self.source).next().filter(|line| line.starts_with(b"#!")).unwrap_or_default();
        if let Some(at) = memchr::memmem::rfind(first, b"balas") {
            self.source[at..at + 5].copy_from_slice(b"_ruby");
        }
        let Some(line) = lines(&self.source).next().filter(|line| is_ruby_shebang(line)) else { return Ok(()) };
        let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let after_program = words.skip_while(|word| !is_ruby_shebang(&[b"#!", *word].concat()));
        let words: Vec<Vec<u8>> = after_program.skip_while(|word| !word.starts_with(b"-")).map(Vec::from).collect();
        options.parse(&mut &words[..], Origin::Shebang).map_err(|message| err!(RuntimeError, "{message}"))
    }

    /// Defines `DATA` over the text from `offset` on. A stream that cannot seek gets that text back in its buffer.
    pub fn define_data(self, offset: usize, encoding: Encoding) -> Result<()> {
        use std::os::fd::IntoRawFd;
        let io = match self.file {
            Some(file) => {
                let io = RIo::over(classes::File.get(), file.into_raw_fd(), mode::READABLE);
                io.state().path.set(crate::file::system_string(&self.name).freeze());
                io
            }
            None => match crate::io::stdin().cast::<RIo>().filter(|_| self.name == b"-") {
                Some(stdin) => stdin,
                None => return Ok(()),
            },
        };
        let stream = io.state();
        stream.set_encodings(crate::io::Encodings { strings: Some(encoding), ..Default::default() });
        if self.name == b"-" || sys::lseek(stream.fd.get(), (self.skipped + offset) as i64, libc::SEEK_SET).is_err() {
            stream.read_buffer.append(&self.source[offset..])?;
        }
        classes::Object.get().insert_constant(id!("DATA"), io);
        Ok(())
    }
}
