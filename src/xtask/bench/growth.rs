//! Which operations grow in a higher order on Balas than on the reference.
//!
//! An operation's order is the exponent `k` for which its time grows as `size**k` between its smallest and largest
//! size: near 0 for O(1), 1 for O(n) and 2 for O(n^2). It counts as higher when it exceeds the reference's by
//! [`MARGIN`]. The sizes must be large enough that fixed costs, which lower an exponent, are a small part of any time
//! that grows.

use std::collections::BTreeMap;

/// Between 0 and the 1 that a higher order adds. A logarithm, or outgrowing a processor's cache, adds up to about 0.5.
const MARGIN: f64 = 0.7;

/// The best time for each label and size.
#[derive(Default)]
pub struct Scales(BTreeMap<String, BTreeMap<u64, f64>>);

pub struct Growth {
    label: String,
    theirs: f64,
    ours: f64,
}

fn parse(line: &str) -> Option<(&str, u64, f64)> {
    let (rest, seconds) = line.strip_prefix("scale ")?.rsplit_once(' ')?;
    let (label, size) = rest.rsplit_once(' ')?;
    Some((label, size.parse().ok()?, seconds.parse().ok()?))
}

impl Scales {
    pub fn absorb(&mut self, stderr: &str) {
        for (label, size, seconds) in stderr.lines().filter_map(parse) {
            let best = self.0.entry(label.to_owned()).or_default().entry(size).or_insert(seconds);
            *best = best.min(seconds);
        }
    }

    fn order(&self, label: &str) -> Option<f64> {
        let mut times = self.0.get(label)?.iter();
        let ((small, quick), (large, slow)) = (times.next()?, times.next_back()?);
        Some((slow / quick).log(*large as f64 / *small as f64))
    }

    /// `self` is the reference's.
    pub fn compare(&self, ours: &Self) -> Vec<Growth> {
        let growth = |label: &String| {
            Some(Growth { label: label.clone(), theirs: self.order(label)?, ours: ours.order(label)? })
        };
        self.0.keys().filter_map(growth).collect()
    }
}

impl Growth {
    fn is_higher(&self) -> bool {
        self.ours - self.theirs > MARGIN
    }
}

pub fn higher_labels(growths: &[Growth]) -> Vec<String> {
    growths.iter().filter(|growth| growth.is_higher()).map(|growth| growth.label.clone()).collect()
}

pub fn report(growths: &[Growth]) {
    if growths.is_empty() {
        return;
    }
    let higher: Vec<_> = growths.iter().filter(|growth| growth.is_higher()).collect();
    println!("\ngrowing in a higher order than on YJIT ({} of {}):", higher.len(), growths.len());
    for Growth { label, theirs, ours } in higher {
        println!("{label:<44} {:>10} {:>10}", format!("n^{theirs:.2}"), format!("n^{ours:.2}"));
    }
    println!();
}

#[cfg(test)]
mod tests {
    use super::Scales;

    fn is_higher(theirs: fn(f64) -> f64, ours: fn(f64) -> f64) -> bool {
        let scales = |cost: fn(f64) -> f64| {
            let mut scales = Scales::default();
            [2000.0, 32_000.0].into_iter().for_each(|n| scales.absorb(&format!("scale a b {n} {}", cost(n))));
            scales
        };
        scales(theirs).compare(&scales(ours))[0].is_higher()
    }

    #[test]
    fn finds_a_higher_order() {
        assert!(is_higher(|_| 50.0, |n| 10.0 + n / 20.0));
        assert!(is_higher(|n| 100.0 * n, |n| n * n / 100.0));
    }

    #[test]
    fn passes_a_lower_fixed_cost_and_a_logarithm() {
        assert!(!is_higher(|n| 5000.0 + n, |n| n));
        assert!(!is_higher(|n| n, |n| n * n.log2()));
    }
}
