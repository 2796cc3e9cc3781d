//! Which direct conversions exist, and the shortest chain of them between two encodings.

use super::Decorator;
use crate::Encoding;
use crate::archive::Archive;

/// Named by the two indexes. The content locates a trie, and is empty for a conversion that is computed.
pub(super) static CONVERSIONS: Archive = Archive(include_bytes!("../tables/conversions.bin"));

/// One element of `Encoding::Converter#convpath`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Step {
    Convert(Encoding, Encoding),
    Decorate(Decorator),
}

impl Step {
    /// Whether decorators and insertions must come before this step, as its output is not plain ASCII or is delayed.
    pub(super) fn leaves_ascii(self) -> bool {
        matches!(self, Step::Convert(from, to) if from == Encoding::UTF8_MAC || ascii_compatible_counterpart(to) == Some(from))
    }
}

fn targets(from: Encoding) -> impl Iterator<Item = Encoding> {
    CONVERSIONS.names().filter(move |name| name[0] == from.index()).filter_map(|name| Encoding::from_index(name[1]))
}

/// `Encoding::Converter.asciicompat_encoding`.
pub fn ascii_compatible_counterpart(encoding: Encoding) -> Option<Encoding> {
    let needs_one = !encoding.is_ascii_compatible() || encoding.name() == "CESU-8";
    needs_one.then(|| targets(encoding).next())?
}

fn shortest_chain(from: Encoding, to: Encoding) -> Option<Vec<Step>> {
    if CONVERSIONS.find(&[from.index(), to.index()]).is_some() {
        return Some(vec![Step::Convert(from, to)]);
    }
    let mut reached_from = [None; Encoding::LIMIT];
    let mut queue = vec![from];
    let mut visited = 0;
    while reached_from[usize::from(to.index())].is_none() {
        let current = *queue.get(visited)?;
        visited += 1;
        for next in targets(current).filter(|&next| next != from) {
            reached_from[usize::from(next.index())].get_or_insert_with(|| {
                queue.push(next);
                current
            });
        }
    }
    let mut steps = Vec::new();
    let mut current = to;
    while let Some(previous) = reached_from[usize::from(current.index())] {
        steps.insert(0, Step::Convert(previous, current));
        current = previous;
    }
    Some(steps)
}

/// `Encoding::Converter.search_convpath`. With no `encodings` the path only decorates. There is no path from an
/// encoding to itself, nor with two newline decorators or two XML escapes.
pub fn search_path(encodings: Option<(Encoding, Encoding)>, decorators: &[Decorator]) -> Option<Vec<Step>> {
    let mut decorators = decorators.to_vec();
    decorators.sort();
    decorators.dedup();
    let both_escapes = decorators.contains(&Decorator::XmlText) && decorators.contains(&Decorator::XmlAttrContent);
    if both_escapes || decorators.iter().filter(|decorator| decorator.is_newline()).count() > 1 {
        return None;
    }
    let mut steps = encodings.map_or(Some(Vec::new()), |(from, to)| shortest_chain(from, to))?;
    let at = steps.len() - usize::from(steps.last().is_some_and(|last| last.leaves_ascii()));
    steps.splice(at..at, decorators.into_iter().map(Step::Decorate));
    Some(steps)
}
