//! Compares the engine with Oniguruma on random patterns, from the part of Ruby's syntax that means the same to both.
//!
//! Left out, since they differ: repeating what may be empty, `\b` and `\w` beyond ASCII, and folding to several characters.

use balas_encoding::Encoding;
use balas_regexp::{Options, Regex, Scratch, Search, UNSET};
use onig::{Region, SearchOptions};
use proptest::prelude::*;
use proptest::sample::select;

/// A pattern that consumes at least one character, so that it may be repeated.
fn consuming() -> impl Strategy<Value = String> {
    let atoms =
        vec!["a", "b", "c", "é", "1", " ", r"\n", ".", "[ab]", "[^a]", "[a-c&&[^b]]", r"\d", r"\S", r"\p{Alpha}"];
    select(atoms).prop_map(String::from).prop_recursive(4, 24, 2, |inner| {
        let group = select(vec!["(", "(?:", "(?>", "(?i:", "(?m:"]);
        let at_least_once = select(vec!["+", "+?", "++", "{2}", "{1,2}", "{2,}?"]);
        prop_oneof![
            (inner.clone(), inner.clone()).prop_map(|(left, right)| left + &right),
            (group.clone(), inner.clone(), inner.clone())
                .prop_map(|(open, left, right)| format!("{open}{left}|{right})")),
            (group, inner.clone(), at_least_once)
                .prop_map(|(open, body, times)| format!("(?:{open}{body}){times}c|a)")),
            (possibly_empty(inner.clone()), inner.clone()).prop_map(|(left, right)| left + &right),
            (inner.clone(), possibly_empty(inner)).prop_map(|(left, right)| left + &right),
        ]
    })
}

fn possibly_empty(body: impl Strategy<Value = String> + Clone) -> impl Strategy<Value = String> {
    let assertions = vec!["$", r"\A", r"\z", r"\Z", r"\G", "(?<=a)", "(?<!b|cc)"];
    prop_oneof![
        select(assertions).prop_map(String::from),
        (select(vec!["(?=", "(?!"]), body.clone()).prop_map(|(open, body)| format!("{open}{body})")),
        (body, select(vec!["?", "??", "*", "*?", "*+", "{,2}"])).prop_map(|(body, times)| format!("({body}){times}")),
    ]
}

fn oniguruma_offsets(pattern: &str, subject: &str) -> Option<Vec<usize>> {
    let (regex, mut region) = (onig::Regex::new(pattern).unwrap(), Region::new());
    regex.search_with_options(subject, 0, subject.len(), SearchOptions::SEARCH_OPTION_NONE, Some(&mut region))?;
    Some((0..region.len()).flat_map(|group| region.pos(group).map_or([UNSET; 2], <[usize; 2]>::from)).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn random_patterns_match_as_in_oniguruma(
        first in consuming(),
        rest in prop_oneof![Just(String::new()), consuming(), consuming().prop_map(|between| between + r"\1")],
        subjects in prop::collection::vec("[aabbcAé1 \n]{0,12}", 6),
    ) {
        let pattern = format!("({first}){rest}");
        let (regex, _) = Regex::new(pattern.as_bytes(), Encoding::UTF_8, Options::default()).unwrap();
        for subject in &subjects {
            let expected = oniguruma_offsets(&pattern, subject);
            let search = Search::forward(subject.as_bytes(), subject.is_ascii(), 0);
            for found in regex.search_in_every_way(search, &mut Scratch::default()) {
                prop_assert_eq!(&found, &expected, "/{}/ on {:?}", pattern, subject);
            }
        }
    }
}
