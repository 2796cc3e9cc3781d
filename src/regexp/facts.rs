//! What can be known about a pattern from its tree: lengths, recursion, and the rules that the parser cannot check.

use crate::error::{Result, refuse};
use crate::tree::{Node, NodeId, Tree, UNBOUNDED};

/// The size up to which a repeated body is written out instead of counted. Copies have no check for an empty turn, so
/// the limit shows in what is captured; it and the sizes in `Extent` are chosen to agree with the reference.
pub(crate) const UNROLL_LIMIT: u32 = 50;

#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    /// The fewest and the most characters that the node spans, as written.
    pub min: u32,
    pub max: u32,
    /// A measure of the node's code, for `UNROLL_LIMIT`.
    pub size: u32,
    pub has_captures: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Group {
    pub is_called: bool,
    pub is_recursive: bool,
    /// Whether a backreference or a conditional reads it.
    pub is_read: bool,
    pub is_read_by_level: bool,
}

pub(crate) struct Facts {
    extents: Vec<Option<Extent>>,
    pub groups: Vec<Group>,
    /// Whether success from a point of the pattern depends on nothing but the position, so that it can be memoized.
    pub is_memoizable: bool,
}

impl Facts {
    pub fn of(tree: &Tree) -> Result<Self> {
        let groups = vec![Group::default(); tree.groups.len()];
        let mut facts = Self { extents: vec![None; tree.nodes.len()], groups, is_memoizable: true };
        tree.nodes.iter().for_each(|node| facts.note_uses(node));
        facts.measure(tree, tree.root());
        for group in 0..tree.groups.len() {
            if facts.groups[group].is_called {
                facts.check_recursion(tree, group)?;
            }
        }
        for node in &tree.nodes {
            if let &Node::Look { body, behind: true, negated } = node {
                facts.check_look_behind(tree, body, negated)?;
            }
        }
        Ok(facts)
    }

    pub fn extent(&self, node: NodeId) -> Extent {
        self.extents[node].unwrap_or_default()
    }

    fn note_uses(&mut self, node: &Node) {
        match node {
            Node::Call(group) => self.groups[*group as usize].is_called = true,
            Node::Conditional { group, .. } => self.groups[*group as usize].is_read = true,
            Node::Backref { groups, level, .. } => groups.iter().for_each(|&group| {
                self.groups[group as usize].is_read = true;
                self.groups[group as usize].is_read_by_level |= level.is_some();
            }),
            Node::Absent(_) => {}
            _ => return,
        }
        self.is_memoizable = false;
    }

    fn measure(&mut self, tree: &Tree, node: NodeId) -> Extent {
        if let Some(extent) = self.extents[node] {
            return extent;
        }
        let leaf = |min, max, size| Extent { min, max, size, has_captures: false };
        // What a recursive call sees.
        self.extents[node] = Some(leaf(0, UNBOUNDED, 5));
        let parts: Vec<Extent> = tree[node].children().iter().map(|&child| self.measure(tree, child)).collect();
        let sum = |field: fn(&Extent) -> u32| parts.iter().map(field).fold(0, u32::saturating_add);
        let (min, max) = (sum(|part| part.min), sum(|part| part.max));
        let own = match tree[node] {
            Node::Char { .. } => leaf(1, 1, 2),
            Node::Class { ref class, .. } => leaf(1, 1, if class.covers(0x0b, u32::MAX) { 1 } else { 33 }),
            Node::Grapheme => leaf(1, UNBOUNDED, 100),
            Node::Assert(_) | Node::Keep => leaf(0, 0, 1),
            Node::Backref { .. } => leaf(0, UNBOUNDED, 2),
            Node::Absent(_) => leaf(0, UNBOUNDED, 7),
            Node::Look { .. } => leaf(0, 0, 5),
            Node::Sequence(_) | Node::Scope(_) => leaf(min, max, 0),
            Node::Atomic(_) => leaf(min, max, 2),
            Node::Capture { .. } => Extent { has_captures: true, ..leaf(min, max, 6) },
            Node::Call(group) => Extent { size: 5, ..self.measure(tree, tree.groups[group as usize]) },
            Node::Repeat(_, count) => {
                let copies = if count.max == UNBOUNDED { count.min } else { count.max - count.max.min(1) };
                let size = 10 + parts[0].size.saturating_mul(copies).min(UNROLL_LIMIT);
                leaf(min.saturating_mul(count.min), max.saturating_mul(count.max), size)
            }
            Node::Alternatives(_) | Node::Conditional { .. } => {
                let (mins, maxes) = (parts.iter().map(|part| part.min), parts.iter().map(|part| part.max));
                leaf(mins.min().unwrap_or(0), maxes.max().unwrap_or(0), 10 * (parts.len() as u32 - 1))
            }
        };
        let size = own.size.saturating_add(sum(|part| part.size));
        let has_captures = own.has_captures || parts.iter().any(|part| part.has_captures);
        *self.extents[node].insert(Extent { size, has_captures, ..own })
    }

    fn check_recursion(&mut self, tree: &Tree, group: usize) -> Result<()> {
        let target = tree.groups[group];
        let mut walk = RecursionWalk { tree, facts: self, target, seen: vec![[None; 2]; tree.groups.len()] };
        let reach = if group == 0 { walk.enter(target, true) } else { walk.visit(tree[target].children()[0], true) };
        self.groups[group].is_recursive = reach.sometimes;
        if reach.always || reach.at_once { refuse("never ending recursion") } else { Ok(()) }
    }

    /// Each top-level alternative of a look-behind must have one length, and only some constructs are allowed.
    fn check_look_behind(&self, tree: &Tree, body: NodeId, negated: bool) -> Result<()> {
        let is_fixed = |&branch: &NodeId| self.extent(branch).min == self.extent(branch).max;
        let is_valid = look_behind_branches(tree, &body).iter().all(is_fixed) && allowed_behind(tree, body, negated);
        if is_valid { Ok(()) } else { refuse("invalid pattern in look-behind") }
    }

    /// `Regexp.linear_time?`
    pub fn is_linear(&self, tree: &Tree) -> bool {
        self.is_memoizable && self.is_linear_from(tree, tree.root(), false, false)
    }

    fn is_linear_from(&self, tree: &Tree, node: NodeId, mut in_cut: bool, mut in_count: bool) -> bool {
        match tree[node] {
            Node::Capture { .. } | Node::Keep if in_cut => return false,
            Node::Atomic(_) | Node::Look { behind: false, .. } => in_cut = true,
            Node::Repeat(body, count) => {
                let copies = if count.max == UNBOUNDED { count.min } else { count.max };
                let is_counted = copies > 1 && self.extent(body).size.saturating_mul(copies) > UNROLL_LIMIT;
                if is_counted && std::mem::replace(&mut in_count, true) {
                    return false;
                }
            }
            _ => {}
        }
        tree[node].children().iter().all(|&child| self.is_linear_from(tree, child, in_cut, in_count))
    }
}

pub(crate) fn look_behind_branches<'a>(tree: &'a Tree, body: &'a NodeId) -> &'a [NodeId] {
    match &tree[*body] {
        Node::Alternatives(branches) => branches,
        _ => std::slice::from_ref(body),
    }
}

fn allowed_behind(tree: &Tree, node: NodeId, negated: bool) -> bool {
    use crate::tree::Assertion::{LastLineEnd, TextEnd};
    match tree[node] {
        Node::Look { behind: false, .. } | Node::Assert(TextEnd | LastLineEnd) => false,
        Node::Atomic(_) | Node::Conditional { .. } | Node::Backref { .. } | Node::Absent(_) => false,
        Node::Capture { .. } if negated => false,
        Node::Repeat(_, count) if count.min != count.max => false,
        ref node => node.children().iter().all(|&child| allowed_behind(tree, child, negated)),
    }
}

/// How the paths through a node come back to the group being checked.
#[derive(Clone, Copy, Default)]
struct Reach {
    sometimes: bool,
    always: bool,
    /// Some path does so before it has consumed anything.
    at_once: bool,
}

struct RecursionWalk<'a> {
    tree: &'a Tree,
    facts: &'a Facts,
    target: NodeId,
    /// The answer for each called group, away from the start and at it.
    seen: Vec<[Option<Reach>; 2]>,
}

impl RecursionWalk<'_> {
    fn visit(&mut self, node: NodeId, at_start: bool) -> Reach {
        if node == self.target {
            Reach { sometimes: true, always: true, at_once: at_start }
        } else {
            self.enter(node, at_start)
        }
    }

    fn enter(&mut self, node: NodeId, mut at_start: bool) -> Reach {
        let tree = self.tree;
        if let Node::Call(group) = tree[node] {
            let (group, context) = (group as usize, usize::from(at_start));
            if let Some(reach) = self.seen[group][context] {
                return reach;
            }
            self.seen[group][context] = Some(Reach::default());
            let reach = self.visit(tree.groups[group], at_start);
            return *self.seen[group][context].insert(reach);
        }
        let is_choice = matches!(tree[node], Node::Alternatives(_) | Node::Conditional { .. });
        let mut all = Reach { always: is_choice, ..Reach::default() };
        for &child in tree[node].children() {
            let reach = self.visit(child, at_start);
            all.sometimes |= reach.sometimes;
            all.at_once |= reach.at_once;
            all.always = if is_choice { all.always && reach.always } else { all.always || reach.always };
            at_start &= is_choice || self.facts.extent(child).min == 0;
        }
        all.always &= !matches!(tree[node], Node::Repeat(_, count) if count.min == 0);
        all
    }
}
