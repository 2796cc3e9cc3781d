//! Reads Ruby's switches into [`Options`]. It knows no VM: the same parser serves the command line, `RUBYOPT` and a
//! script's `#!` line.

use balas_bytecode::Switches;

type Bytes = Vec<u8>;

/// Where switches came from. Some are refused in `RUBYOPT`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    CommandLine,
    Environment,
    Shebang,
}

/// Something to print in place of running a script.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Request {
    Help,
    Version,
    Copyright,
    CheckSyntax,
    Disassembly,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    Gems,
    ErrorHighlight,
    DidYouMean,
    SyntaxSuggest,
    Rubyopt,
    FrozenStringLiteral,
    Jit,
    /// A feature of another implementation, which is accepted and ignored.
    Foreign,
}

const FEATURES: [(&str, Feature); 9] = [
    ("gems", Feature::Gems),
    ("error_highlight", Feature::ErrorHighlight),
    ("did_you_mean", Feature::DidYouMean),
    ("syntax_suggest", Feature::SyntaxSuggest),
    ("rubyopt", Feature::Rubyopt),
    ("frozen_string_literal", Feature::FrozenStringLiteral),
    ("jit", Feature::Jit),
    ("yjit", Feature::Foreign),
    ("zjit", Feature::Foreign),
];

const WARNING_CATEGORIES: [&str; 4] = ["deprecated", "experimental", "performance", "strict_unused_block"];

#[derive(Clone, Default)]
pub struct Options {
    pub request: Option<Request>,
    pub shows_version: bool,
    /// `-v` and `--verbose` mean that a missing script is no reason to read standard input.
    pub skips_stdin: bool,
    /// The level of `-W`.
    pub verbosity: Option<u8>,
    pub warning_categories: Vec<(&'static str, bool)>,
    pub debug: bool,
    pub debug_frozen_string_literal: bool,
    pub inline_script: Option<Bytes>,
    pub switches: Switches,
    pub searches_path: bool,
    pub defines_globals: bool,
    pub directories: Vec<Bytes>,
    pub load_path: Vec<Bytes>,
    pub libraries: Vec<Bytes>,
    pub external_encoding: Option<Bytes>,
    pub internal_encoding: Option<Bytes>,
    pub source_encoding: Option<Bytes>,
    pub record_separator: Option<Option<Bytes>>,
    pub output_record_separator: Option<Option<Bytes>>,
    pub field_pattern: Option<Bytes>,
    pub in_place_suffix: Option<Bytes>,
    pub backtrace_limit: Option<i64>,
    pub features: [Option<bool>; 8],
    pub jit: balas_jit::Options,
    /// Complaints that do not stop the program.
    pub warnings: Vec<String>,
}

fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

/// Takes up to `most` octal digits from the front of `rest`.
fn take_octal(rest: &mut &[u8], most: usize) -> Option<u32> {
    let count = rest.iter().take(most).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
    let digits = rest.split_off(..count)?;
    (count > 0).then(|| digits.iter().fold(0, |number, digit| number * 8 + u32::from(digit - b'0')))
}

fn set_encoding_once(slot: &mut Option<Bytes>, role: &str, name: &[u8]) -> Result<(), String> {
    match slot {
        _ if name.is_empty() => {}
        Some(old) if !old.eq_ignore_ascii_case(name) => return Err(format!("{role} already set to {}", text(old))),
        _ => *slot = Some(name.to_vec()),
    }
    Ok(())
}

impl Options {
    pub fn feature(&self, feature: Feature) -> Option<bool> {
        self.features[feature as usize]
    }

    pub fn is_enabled(&self, feature: Feature) -> bool {
        self.feature(feature) != Some(false)
    }

    /// Takes the switches from the front of `words`, and leaves the rest.
    pub fn parse(&mut self, words: &mut &[Bytes], origin: Origin) -> Result<(), String> {
        while let Some([b'-', switch @ ..]) = words.first().map(Vec::as_slice).filter(|word| word.len() > 1) {
            *words = &words[1..];
            match switch {
                b"-" => break,
                _ => self.short_switches(switch, words, origin)?,
            }
        }
        Ok(())
    }

    /// Adds `RUBYOPT`, whose settings yield to the command line's.
    pub fn parse_environment(&mut self) -> Result<(), String> {
        let Some(value) = std::env::var_os("RUBYOPT").filter(|_| self.is_enabled(Feature::Rubyopt)) else {
            return Ok(());
        };
        let value = value.as_encoded_bytes();
        let mut words: Vec<Bytes> =
            value.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).map(Vec::from).collect();
        let given = self.clone();
        (self.external_encoding, self.internal_encoding, self.source_encoding) = (None, None, None);
        self.warning_categories.clear();
        let mut done = 0;
        while done < words.len() {
            if words[done][0] != b'-' {
                words[done].insert(0, b'-');
            }
            let mut rest = &words[done..];
            self.parse(&mut rest, Origin::Environment)?;
            done = (words.len() - rest.len()).max(done + 1);
        }
        self.verbosity = given.verbosity.or(self.verbosity);
        self.backtrace_limit = given.backtrace_limit.or(self.backtrace_limit);
        self.external_encoding = given.external_encoding.or(self.external_encoding.take());
        self.internal_encoding = given.internal_encoding.or(self.internal_encoding.take());
        self.source_encoding = given.source_encoding.or(self.source_encoding.take());
        self.warning_categories.extend(given.warning_categories);
        self.features = std::array::from_fn(|index| given.features[index].or(self.features[index]));
        Ok(())
    }

    fn set_verbosity(&mut self, level: u8) {
        self.verbosity = Some(level);
        if level == 0 {
            self.warning_categories.push(("experimental", false));
        }
        self.warning_categories.push(("deprecated", level >= 2));
    }

    fn short_switches(&mut self, mut rest: &[u8], words: &mut &[Bytes], origin: Origin) -> Result<(), String> {
        while let Some(&letter) = rest.split_off_first() {
            if origin == Origin::Environment && b"aplnehcsSixCXF0y".contains(&letter) {
                return Err(format!("invalid switch in RUBYOPT: -{}", letter as char));
            }
            let is_category = letter == b'W' && rest.starts_with(b":");
            let mut argument = |missing: &str| match std::mem::take(&mut rest) {
                [] => words.split_off_first().cloned().ok_or_else(|| missing.to_string()),
                attached => Ok(attached.to_vec()),
            };
            match letter {
                b'a' => self.switches.split = true,
                b'p' => (self.switches.print, self.switches.each_line) = (true, true),
                b'n' => self.switches.each_line = true,
                b'd' => (self.debug, self.verbosity) = (true, Some(2)),
                b'y' | b'\r' => {}
                b'v' => {
                    (self.shows_version, self.skips_stdin) = (true, true);
                    self.set_verbosity(2);
                }
                b'w' => self.set_verbosity(2),
                b'W' if is_category => self.warning_category(&std::mem::take(&mut rest)[1..]),
                b'W' => self.set_verbosity(take_octal(&mut rest, 1).unwrap_or(2).min(2) as u8),
                b'c' => self.request = Some(Request::CheckSyntax),
                b's' => self.defines_globals = true,
                b'h' => self.request = Some(Request::Help),
                b'l' => {
                    self.switches.chomp = true;
                    self.output_record_separator = self.record_separator.clone().or(Some(Some(b"\n".to_vec())));
                }
                b'S' => self.searches_path = true,
                b'e' => {
                    let code = argument("no code specified for -e")?;
                    self.inline_script.get_or_insert_default().extend(code.iter().chain(b"\n"));
                    self.switches.inline = true;
                }
                b'r' => self.libraries.extend(argument("").ok()),
                b'i' => self.in_place_suffix = Some(std::mem::take(&mut rest).to_vec()),
                b'x' => {
                    self.switches.skip_to_shebang = true;
                    self.directories.extend(Some(std::mem::take(&mut rest).to_vec()).filter(|path| !path.is_empty()));
                }
                b'C' | b'X' => self.directories.push(argument("Can't chdir")?),
                b'F' => self.field_pattern = Some(std::mem::take(&mut rest).to_vec()).filter(|it| !it.is_empty()),
                b'E' => self.encodings("-E", &argument("missing argument for -E")?)?,
                b'U' => set_encoding_once(&mut self.internal_encoding, "default_internal", b"UTF-8")?,
                b'K' => {
                    let name: &[u8] = match rest.split_off_first().map(u8::to_ascii_lowercase) {
                        Some(b'e') => b"EUC-JP",
                        Some(b's') => b"Windows-31J",
                        Some(b'u') => b"UTF-8",
                        Some(b'n' | b'a') => b"ASCII-8BIT",
                        _ => continue,
                    };
                    self.source_encoding = Some(name.to_vec());
                    self.external_encoding.get_or_insert(name.to_vec());
                }
                b'I' => {
                    let paths = argument("missing argument for -I")?;
                    self.load_path.extend(paths.split(|byte| *byte == b':').filter(|it| !it.is_empty()).map(Vec::from));
                }
                b'0' => {
                    self.record_separator = Some(match take_octal(&mut rest, 3) {
                        Some(0) => Some(Vec::new()),
                        code => u8::try_from(code.unwrap_or(0)).ok().map(|byte| vec![byte]),
                    });
                }
                b'-' => self.long_switch(std::mem::take(&mut rest), words, origin)?,
                _ => return Err(format!("invalid option -{}  (-h will show valid options)", [letter].escape_ascii())),
            }
        }
        Ok(())
    }

    fn warning_category(&mut self, name: &[u8]) {
        let (name, wanted) = name.strip_prefix(b"no-").map_or((name, true), |name| (name, false));
        match WARNING_CATEGORIES.into_iter().find(|known| known.as_bytes().starts_with(name) && !name.is_empty()) {
            Some(category) => self.warning_categories.push((category, wanted)),
            None => self.warnings.push(format!("unknown warning category: '{}'", text(name))),
        }
    }

    fn encodings(&mut self, switch: &str, names: &[u8]) -> Result<(), String> {
        let mut names = names.splitn(3, |byte| *byte == b':');
        set_encoding_once(&mut self.external_encoding, "default_external", names.next().unwrap_or_default())?;
        set_encoding_once(&mut self.internal_encoding, "default_internal", names.next().unwrap_or_default())?;
        match names.next().filter(|extra| !extra.is_empty()) {
            Some(extra) => Err(format!("extra argument for {switch}: {}", text(extra))),
            None => Ok(()),
        }
    }

    fn set_features(&mut self, switch: &str, names: &str) {
        for name in names.split([',', ' ']).filter(|name| !name.is_empty()) {
            let spelling = name.to_ascii_lowercase().replace('-', "_");
            let is_meant = |(known, _): &&(&str, _)| spelling == "all" || known.starts_with(&spelling);
            let meant: Vec<_> = FEATURES.iter().filter(is_meant).collect();
            if meant.is_empty() {
                self.warnings.push(format!("unknown argument for --{switch}: '{name}'"));
            }
            meant.iter().for_each(|(_, feature)| self.features[*feature as usize] = Some(switch == "enable"));
        }
    }

    fn long_switch(&mut self, switch: &[u8], words: &mut &[Bytes], origin: Origin) -> Result<(), String> {
        let switch = text(switch.strip_suffix(b"\r").unwrap_or(switch));
        let has_dashed_argument = ["enable-", "disable-", "debug-", "dump-"].iter().any(|it| switch.starts_with(it));
        let split = switch.split_once(if has_dashed_argument { '-' } else { '=' });
        let (name, attached) = split.map_or((&*switch, None), |(name, attached)| (name, Some(attached)));
        if origin == Origin::Environment
            && matches!(name, "copyright" | "version" | "dump" | "yydebug" | "help" | "make-prefix")
        {
            return Err(format!("invalid switch in RUBYOPT: --{switch}"));
        }
        let mut argument = || {
            let given = attached.map(String::from).or_else(|| words.split_off_first().map(|word| text(word).into()));
            given.filter(|given| !given.is_empty()).ok_or_else(|| format!("missing argument for --{switch}"))
        };
        match name {
            "copyright" => self.request = Some(Request::Copyright),
            "version" => self.request = Some(Request::Version),
            "make-prefix" if attached.is_none() => {
                (self.inline_script, self.switches.inline) = (Some(super::make_prefix::script()), true);
                self.set_features("disable", "gems,rubyopt");
            }
            "help" => self.request = Some(Request::Help),
            "verbose" => (self.verbosity, self.skips_stdin) = (Some(2), true),
            "debug" => match attached {
                None => (self.debug, self.verbosity) = (true, Some(2)),
                Some("frozen-string-literal" | "frozen_string_literal") => self.debug_frozen_string_literal = true,
                Some(other) => self.warnings.push(format!("unknown argument for --debug: '{other}'")),
            },
            "enable" | "disable" => self.set_features(name, &argument()?),
            "encoding" => self.encodings("--encoding", argument()?.as_bytes())?,
            "external-encoding" => {
                set_encoding_once(&mut self.external_encoding, "default_external", argument()?.as_bytes())?
            }
            "internal-encoding" => {
                set_encoding_once(&mut self.internal_encoding, "default_internal", argument()?.as_bytes())?
            }
            "backtrace-limit" => {
                let limit = argument()?.parse().ok().filter(|limit| *limit >= -1);
                self.backtrace_limit = Some(limit.ok_or("wrong limit for backtrace length")?);
            }
            "dump" => match argument()?.as_str() {
                "insns" => self.request = Some(Request::Disassembly),
                "syntax" => self.request = Some(Request::CheckSyntax),
                "version" => self.request = Some(Request::Version),
                "copyright" => self.request = Some(Request::Copyright),
                "usage" | "help" => self.request = Some(Request::Help),
                other => self.warnings.push(format!("don't know how to dump '{other}' (insns, syntax)")),
            },
            "parser" => match argument()?.as_str() {
                "prism" | "parse.y" => {}
                other => return Err(format!("unknown parser {other}")),
            },
            "crash-report" => drop(argument()?),
            "jit" => self.features[Feature::Jit as usize] = Some(true),
            "jit-threshold" => {
                self.jit.threshold = Some(argument()?.parse().map_err(|_| "wrong count for --jit-threshold")?)
            }
            "jit-stats" => self.jit.stats = true,
            "jit-stress" => self.jit.stress = true,
            "jit-perf" => self.jit.perf = true,
            "jit-dump" => {
                for item in argument()?.split(',') {
                    match item {
                        "ir" => self.jit.dump_ir = true,
                        "asm" => self.jit.dump_asm = true,
                        _ => return Err(format!("unknown argument for --jit-dump: '{item}'")),
                    }
                }
            }
            _ if name == "yydebug" || name.starts_with("yjit") || name.starts_with("zjit") => {}
            _ => return Err(format!("invalid option --{switch}  (-h will show valid options)")),
        }
        Ok(())
    }
}
