//! Tables of patterns with what they match, why they are refused, and how much work they may take.

use balas_encoding::Encoding;
use balas_regexp::{Options, Regex, Scratch, Search, Stop, UNSET, preprocess};

fn compile(source: &str) -> Result<Regex, String> {
    let options = Options::default();
    let compiled = preprocess(source.as_bytes(), Encoding::UTF_8, options)
        .and_then(|ready| Regex::new(&ready.pattern, Encoding::UTF_8, options));
    compiled.map(|(regex, _)| regex).map_err(|error| String::from_utf8(error.message).unwrap())
}

/// The groups joined by `|`, with `-` for one that is unset; or `nil`.
fn groups(source: &str, subject: &str) -> String {
    let search = Search::forward(subject.as_bytes(), subject.is_ascii(), 0);
    let mut answers = compile(source).unwrap().search_in_every_way(search, &mut Scratch::default());
    answers.dedup();
    assert_eq!(answers.len(), 1, "/{source}/ on {subject:?}");
    let Some(captures) = &answers[0] else { return "nil".into() };
    let groups = captures.chunks(2).map(|group| if group[1] == UNSET { "-" } else { &subject[group[0]..group[1]] });
    groups.collect::<Vec<_>>().join("|")
}

#[test]
fn matches() {
    for (source, subject, expected) in [
        (r"(\d+)-(\d+)?", "tel 555-", "555-|555|-"),
        (r"(?<a>.)(.)(?<a>.)\k<a>", "xyzx", "xyzx|x|z"),
        (r"(a)(b)\k<-2>", "aba", "aba|a|b"),
        (r"\A(?<p>\((?:[^()]|\g<p>)*\))\z", "(a(b)(c))", "(a(b)(c))|(a(b)(c))"),
        (r"\A(?<a>|.|(?:(?<b>.)\g<a>\k<b+0>))\z", "reer", "reer|reer|e"),
        (r"(?<d>\d){0}\g<d>\g<d>", "a12", "12|2"),
        (r"a\g<0>?b", "aaabb", "aabb"),
        (r"/\*(?~\*/)\*/", "/* a */ b */", "/* a */"),
        (r"(<)?a(?(1)>|;)", "<a; <a>", "a;|-"),
        (r"a\Kb", "ab", "b"),
        (r"(?<=a|bc)d", "bcd", "d"),
        (r"a++a", "aaa", "nil"),
        (r"a{1,2}+", "aaa", "aaa"),
        (r"a{2}?", "a", ""),
        (r"a{,}", "a{,}", "a{,}"),
        (r"a(?i)b|c", "c aC", "aC"),
        (r"(?i)straße", "STRASSE", "STRASSE"),
        (r"(?i)strasse", "Straße", "Straße"),
        (r"(?i)[a-z]", "\u{212a}", "\u{212a}"),
        (r"(?i)[\w]", "\u{212a}", "nil"),
        (r"(?i)\P{Lower}", "A", "nil"),
        (r"\p{Hiragana}+", "aあいb", "あい"),
        (r"[a-z&&[^aeiou]]+", "abcde", "bcd"),
        (r"\u{61 62}+\xC3\xA9\cA", "abbé\x01", "abbé\x01"),
        (r"\R\X", "\r\ne\u{301}x", "\r\ne\u{301}"),
        ("(?x) a # comment\n b(?#c)+", "abb", "abb"),
        (r"(a*)*", "aab", "aa|"),
        (r"(a|\2b|())*", "aaabbb", "aaabbb||"),
        (r"(?:(a)|(?=(b)))*", "ab", "a|a|b"),
        (r"\n^", "a\n", "nil"),
    ] {
        assert_eq!(groups(source, subject), expected, "/{source}/ on {subject:?}");
    }
}

#[test]
fn errors() {
    for (source, expected) in [
        ("(", "end pattern with unmatched parenthesis"),
        (")", "unmatched close parenthesis"),
        ("[a", "premature end of char-class"),
        ("[b-a]", "empty range in char class"),
        ("[[:foo:]]", "invalid POSIX bracket type"),
        ("*", "target of repeat operator is not specified"),
        ("a{100001}", "too big number for repeat range"),
        ("(?<=a*)", "invalid pattern in look-behind"),
        ("(?<1a>.)", "invalid group name <1a>"),
        (r"\1", "invalid backref number/name"),
        (r"(?<a>.)\1", "numbered backref/call is not allowed. (use name)"),
        (r"\k<a>", "undefined name <a> reference"),
        (r"(?<a>a|\g<a>)", "never ending recursion"),
        (r"\p{foo}", "invalid character property name {foo}"),
        (r"\xff", "invalid multibyte escape"),
        (r"\u{110000}", "invalid Unicode range"),
    ] {
        assert_eq!(compile(source).err().as_deref(), Some(expected), "/{source}/");
    }
}

#[test]
fn deep_nesting_needs_no_deep_stack() {
    let on_small_stack = std::thread::Builder::new().stack_size(128 << 10).spawn(|| {
        let nested = |open: &str, close: &str, depth| open.repeat(depth) + "a" + &close.repeat(depth);
        for (open, close) in [("(?:b|", ")"), ("(?>", ")"), ("[", "]"), ("", "{1,2}+")] {
            assert_eq!(groups(&nested(open, close, 2000), "a"), "a");
            assert_eq!(compile(&nested(open, close, 20_000)).err().as_deref(), Some("parse depth limit over"));
        }
    });
    on_small_stack.unwrap().join().unwrap();
}

/// Searches, giving up after `polls` polls; they come at fixed intervals of work.
fn search_within(source: &str, subject: &str, mut polls: u32) -> Result<Option<usize>, Stop> {
    let search = Search::forward(subject.as_bytes(), true, 0);
    compile(source).unwrap().search(search, &mut Scratch::default(), &mut || {
        polls -= 1;
        polls > 0
    })
}

#[test]
fn work_is_linear_where_promised() {
    let subject = "a".repeat(50_000) + "!b";
    for source in ["^(a*)*$", "(a|aa)+$x?!!", "a*a*a*[b-c]{2}", "^(?:(?=a*)a)*$", "^(?:(?>a*)x|a)*$", "^(?:a{1,9}b?)*$"]
    {
        assert!(compile(source).unwrap().is_linear_time());
        assert_eq!(search_within(source, &subject, 1000), Ok(None), "/{source}/");
    }
}

#[test]
fn an_exponential_search_can_be_interrupted() {
    let source = r"^(a*)*\1$";
    assert!(!compile(source).unwrap().is_linear_time());
    assert_eq!(search_within(source, &("a".repeat(100) + "!"), 10), Err(Stop::Interrupted));
}
