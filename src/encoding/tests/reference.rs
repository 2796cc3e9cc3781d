//! Compares this crate with the Ruby named by `BALAS_REFERENCE_RUBY`, which answers through `reference.rb`.

use std::io::Write;
use std::process::{Command, Stdio};

use balas_encoding::transcode::{self, Converter, Decorator, Flags, OnUndefined, Options, Outcome, Step};
use balas_encoding::{CType, Case, CaseOptions, CharLen, CodeRange, Encoding};

/// A question for the reference, and our answer.
type Claim = (String, Vec<String>);

fn compare(claims: impl FnOnce(&mut Vec<Claim>)) {
    let Some(ruby) = std::env::var_os("BALAS_REFERENCE_RUBY") else {
        let _ = writeln!(std::io::stderr(), "comparison skipped: BALAS_REFERENCE_RUBY is not set");
        return;
    };
    let mut all = Vec::new();
    claims(&mut all);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference.rb");
    let mut child = Command::new(ruby).arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let questions: String = all.iter().flat_map(|(question, _)| [question, "\n"]).collect();
    std::thread::spawn(move || stdin.write_all(questions.as_bytes()));
    let answers = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(answers.lines().count(), all.len());
    let mut differences: Vec<_> = (all.iter().zip(answers.lines()))
        .filter(|((_, ours), theirs)| ours.join(" ") != *theirs)
        .map(|((question, ours), theirs)| (question, ours, theirs))
        .collect();
    let count = differences.len();
    differences.sort_by_key(|(question, ..)| question.len());
    let mut subjects = std::collections::HashSet::new();
    differences.retain(|(question, ..)| subjects.insert(question.split(',').take(2).collect::<String>()));
    for (question, ours, theirs) in differences.iter().take(12) {
        println!("{question:.200}\n  ours   {:.900}\n  theirs {theirs:.900}", ours.join(" "));
    }
    assert_eq!(count, 0, "of {} answers differ", all.len());
}

fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

fn about(topic: &str, encoding: Encoding, bytes: &[u8]) -> String {
    format!("{topic},{},{}", encoding.index(), hex(bytes))
}

fn text(encoding: Encoding, codes: impl IntoIterator<Item = u32>) -> Vec<u8> {
    let mut buffer = [0; 8];
    codes
        .into_iter()
        .flat_map(|code| encoding.encode(code, &mut buffer).map(|len| buffer[..len].to_vec()))
        .flatten()
        .collect()
}

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    /// Text in `encoding`, with a few bytes damaged.
    fn rough_text(&mut self, encoding: Encoding) -> Vec<u8> {
        let letters: Vec<char> = "ab\r\n<&\"'éße\u{301}ЖΩあ漢字ｶﾊﾞﾟｱ한か\u{3099}€☀😀\u{20B9F}".chars().collect();
        let sample: String = (0..self.below(7)).map(|_| letters[self.below(letters.len())]).collect();
        let options = Options { undefined: OnUndefined::Replace, ..Options::default() };
        let converted = transcode::convert(sample.as_bytes(), Encoding::UTF_8, encoding, &options);
        let mut bytes = converted.and_then(Result::ok).unwrap_or(sample.into_bytes());
        let telling = b"\0\x0E\x0F\x1B$(05\x81\x84\x8E\x8F\x90\x92\x9A\x9C\xA1\xB0\xD8\xDC\xE3\xED\xF0\xFE\xFF";
        for _ in 0..self.below(4) {
            let at = self.below(bytes.len() + 1);
            match self.below(3) {
                0 => bytes.insert(at, self.below(256) as u8),
                1 if at < bytes.len() => _ = bytes.remove(at),
                _ => bytes.insert(at, telling[self.below(telling.len())]),
            }
        }
        // The reference takes UTF-32 units of 2**31 and more for characters.
        if encoding.min_len() == 4 {
            let top = if encoding == Encoding::UTF_32BE { 0 } else { 3 };
            bytes.iter_mut().skip(top).step_by(4).for_each(|byte| *byte &= 0x7F);
        }
        bytes
    }
}

fn pairs() -> impl Iterator<Item = (Encoding, Encoding)> {
    Encoding::all().flat_map(|from| Encoding::all().map(move |to| (from, to)))
}

fn direct_conversions() -> impl Iterator<Item = (Encoding, Encoding)> {
    pairs().filter(|&(from, to)| Converter::with_path(&[Step::Convert(from, to)]).is_some())
}

fn characters(encoding: Encoding, bytes: &[u8]) -> Claim {
    let range = encoding.scan(bytes);
    let (mut at, mut answer, mut valid) = (0, Vec::new(), true);
    for (index, character) in encoding.chars(bytes).enumerate() {
        assert_eq!(encoding.char_offset(bytes, range, index), Some(at));
        if range != CodeRange::Broken {
            assert_eq!(encoding.char_head(bytes, at + character.len() - 1), at);
        }
        at += character.len();
        answer.push(match encoding.decode(character) {
            Some((code, _)) => {
                assert_eq!(text(encoding, [code]), character);
                format!("{}={code}", hex(character))
            }
            None => {
                valid = false;
                hex(character)
            }
        });
    }
    assert_eq!(range != CodeRange::Broken, valid);
    assert_eq!(encoding.count_chars(bytes, range), answer.len());
    assert_eq!(encoding.char_offset(bytes, range, answer.len()), Some(bytes.len()));
    assert_eq!(encoding.char_offset(bytes, range, answer.len() + 1), None);
    (about("chars", encoding, bytes), answer)
}

/// `settings` are the way to recover, the decorator and the output limit, each 0 for none.
fn conversion((from, to): (Encoding, Encoding), settings: [usize; 3], pieces: &[&[u8]]) -> Claim {
    let [recovery, decorator, limit] = settings;
    let options = Options {
        replace_invalid: recovery == 1,
        undefined: [OnUndefined::Stop, OnUndefined::Replace, OnUndefined::HexCharRef][recovery],
        decorators: (decorator > 0).then(|| Decorator::ALL[decorator]).into_iter().collect(),
    };
    let mut converter = Converter::new(from, to, &options).unwrap();
    let mut question = format!("convert,{},{},{recovery},{decorator},{limit}", from.index(), to.index());
    let mut stops = Vec::new();
    for (index, mut input) in pieces.iter().copied().enumerate() {
        question += &format!(",{}", hex(input));
        let flags = Flags { partial_input: index + 1 < pieces.len(), ..Flags::default() };
        for _ in 0..100 {
            let mut out = Vec::new();
            let outcome = converter.convert(&mut input, &mut out, (limit > 0).then_some(limit), flags);
            let error = converter.last_error().map_or(String::new(), |error| {
                let [source, target] = error.step_names();
                format!(":{source}:{target}:{}:{}", hex(&error.bytes), hex(&error.read_again))
            });
            // In a chain of steps the reference may read ahead of an error.
            let left = if converter.path().count() == 1 { input.len().to_string() } else { String::new() };
            stops.push(format!("{}:{}:{left}{error}", outcome.name(), hex(&out)));
            if matches!(outcome, Outcome::Finished | Outcome::SourceBufferEmpty) {
                break;
            }
        }
    }
    (question, stops)
}

#[test]
fn names_and_paths() {
    compare(|claims| {
        for encoding in Encoding::all() {
            let mut answer = vec![encoding.name().to_owned()];
            answer.extend(encoding.aliases().iter().map(|&alias| alias.to_owned()));
            assert!(answer.iter().all(|name| Encoding::find(name.to_lowercase().as_bytes()) == Some(encoding)));
            answer.extend([encoding.is_dummy(), encoding.is_ascii_compatible()].map(|flag| flag.to_string()));
            answer.push(transcode::ascii_compatible_counterpart(encoding).map_or("-", Encoding::name).to_owned());
            claims.push((format!("names,{}", encoding.index()), answer));
        }
        for (from, to) in pairs() {
            let steps = transcode::search_path(Some((from, to)), &[]).into_iter().flatten();
            let names = steps.map(|step| match step {
                Step::Convert(_, to) => to.name().to_owned(),
                Step::Decorate(decorator) => decorator.name().to_owned(),
            });
            claims.push((format!("path,{},{}", from.index(), to.index()), names.collect()));
        }
    });
}

#[test]
fn character_boundaries() {
    compare(|claims| {
        let mut random = Random(1);
        for encoding in Encoding::all() {
            for lead in 0..=255 {
                claims.push(characters(encoding, &[lead]));
                if matches!(encoding.precise_len(&[lead]), CharLen::Incomplete(_)) && encoding.min_len() < 4 {
                    let all: Vec<u8> = (0..=255).flat_map(|trail| [lead, trail, b' ', b' ']).collect();
                    claims.push(characters(encoding, &all));
                }
            }
            claims.extend((0..500).map(|_| characters(encoding, &random.rough_text(encoding))));
        }
    });
}

#[test]
fn case_types_and_graphemes() {
    compare(|claims| {
        let mut random = Random(2);
        for encoding in Encoding::all().filter(|encoding| !encoding.is_dummy()) {
            let blocks = if encoding == Encoding::UTF_8 { 0x200 } else { 0x100 };
            let blocks = (0..blocks).filter(|block| encoding == Encoding::UTF_8 || block % 0x21 == 0);
            let mut texts: Vec<_> = blocks.map(|block| text(encoding, block << 8..(block + 1) << 8)).collect();
            texts.retain(|bytes| !bytes.is_empty());
            for bytes in &texts {
                let codes = || encoding.chars(bytes).filter_map(|character| encoding.decode(character));
                let count =
                    |&ctype: &CType| codes().filter(|&(code, _)| encoding.is_ctype(code, ctype)).count().to_string();
                claims.push((about("ctypes", encoding, bytes), CType::ALL[1..].iter().map(count).collect()));
            }
            texts.extend((0..100).map(|_| random.rough_text(encoding)));
            for bytes in &texts {
                let options =
                    [(false, false), (true, false), (false, true)].map(|(ascii, turkic)| CaseOptions { ascii, turkic });
                let requests = options.into_iter().flat_map(|options| {
                    [Case::Upper, Case::Lower, Case::Title, Case::Swap].map(|case| (case, options))
                });
                let answers = requests.chain([(Case::Fold, options[0])]).map(|(case, options)| {
                    encoding.map_case(bytes, case, options).map_or("invalid".to_owned(), |mapped| hex(&mapped))
                });
                claims.push((about("cases", encoding, bytes), answers.collect()));
                if encoding.is_unicode() && encoding.scan(bytes) != CodeRange::Broken {
                    let mut rest = &bytes[..];
                    let lens = std::iter::from_fn(|| rest.split_off(..encoding.grapheme_len(rest)).map(<[u8]>::len));
                    let lens = lens.take_while(|&len| len > 0).map(|len| len.to_string());
                    claims.push((about("graphemes", encoding, bytes), lens.collect()));
                }
            }
        }
    });
}

/// Second bytes are tried after each first byte that is not settled by itself.
#[test]
fn short_sequences_of_every_conversion() {
    compare(|claims| {
        for pair in direct_conversions() {
            for lead in 0..=255 {
                let claim = conversion(pair, [0; 3], &[&[lead]]);
                if claim.1[0].starts_with("incomplete") {
                    claims.extend((0..=255).map(|trail| conversion(pair, [0; 3], &[&[lead, trail]])));
                }
                claims.push(claim);
            }
        }
    });
}

#[test]
fn every_character_of_three_planes() {
    compare(|claims| {
        let planes = text(Encoding::UTF_8, 0..0x30000);
        for (from, to) in direct_conversions().filter(|(from, _)| from.is_utf8_like()) {
            claims.push(conversion((from, to), [1, 0, 0], &[&planes]));
            let options = Options { undefined: OnUndefined::Replace, ..Options::default() };
            let converted = transcode::convert(&planes, from, to, &options).unwrap().unwrap();
            claims.push(conversion((to, from), [1, 0, 0], &[&converted]));
        }
    });
}

#[test]
fn damaged_streams() {
    compare(|claims| {
        let mut random = Random(3);
        let direct: Vec<_> = direct_conversions().collect();
        for round in 0..60_000 {
            let (from, mut to) = direct[round % direct.len()];
            if random.below(2) == 0 {
                to = direct[random.below(direct.len())].1;
            }
            if from != to {
                let bytes = random.rough_text(from);
                // The reference loses the head of a split or re-read character that a step only copies.
                let copies = from.name().starts_with("UTF8")
                    || to.name().starts_with("UTF8")
                    || [from, to].iter().any(|encoding| {
                        encoding.name() == "CESU-8"
                            || encoding.name().contains("JP-KDDI")
                            || encoding.name().starts_with("SJIS-")
                    });
                if copies {
                    continue;
                }
                let (head, tail) = bytes.split_at(random.below(bytes.len() + 1));
                let (recovery, decorator) = (random.below(3), random.below(8) * random.below(2));
                // With these settings the reference reads ahead of a full destination.
                let reads_ahead = recovery > 0
                    && (Decorator::ALL[decorator] == Decorator::XmlAttrQuote
                        || !to.is_ascii_compatible()
                        || to.name() == "CESU-8"
                        || from == Encoding::UTF8_MAC);
                // It can also loop for ever when it replaces between a decorator and such an encoder.
                let decorator = if reads_ahead { 0 } else { decorator };
                // With little room, its CP50220 encoder can repeat an escape sequence.
                let unlimited = reads_ahead || to.name() == "CP50220";
                let settings = [recovery, decorator, if unlimited { 0 } else { random.below(4) * random.below(2) }];
                claims.push(conversion((from, to), settings, &[head, tail]));
            }
        }
    });
}
