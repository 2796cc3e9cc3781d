//! `case` with `when` clauses.

use ruby_prism::{CaseNode, Node, WhenNode};

use super::body::Label;
use super::calls::small_integer;
use super::emit::Operand;
use super::{Compiler, Dest};
use crate::{Literal, Operator, Primitive, Reg, Span};

/// A look-up in a table costs about as much as this many comparisons of immediates, or a quarter as many of Strings.
const TABLE_COST: usize = 20;

impl<'pr> Compiler<'_, 'pr> {
    pub(super) fn case(&mut self, node: &CaseNode<'pr>, dst: Dest) {
        let subject = node.predicate().map(|predicate| self.fresh(&predicate));
        let clauses: Vec<_> =
            node.conditions().iter().filter_map(|clause| Some((clause.as_when_node()?, self.label()))).collect();
        let (otherwise, done) = (self.label(), self.label());
        if let Some(subject) = subject {
            self.dispatch_by_table(subject, &clauses, otherwise);
        }
        for (clause, matched) in &clauses {
            for condition in &clause.conditions() {
                self.scoped(|this| this.when_test(&condition, subject, *matched));
            }
        }
        self.jump(otherwise);
        let fork = self.fork("case", &node.location());
        for (clause, matched) in clauses {
            self.bind(matched);
            self.cover_branch(fork, "when", || {
                Span::of_statements(clause.statements()).or(Some(Span::of(&clause.location())))
            });
            self.statements(clause.statements(), dst);
            self.jump(done);
        }
        self.bind(otherwise);
        let alternative = node.else_clause().map(|clause| clause.as_node());
        self.cover_branch(fork, "else", || alternative.as_ref().map(Span::of_alternative));
        self.optional(alternative, dst);
        self.bind(done);
    }

    fn when_test(&mut self, condition: &Node<'pr>, subject: Option<Reg>, matched: Label) {
        self.at(&condition.location());
        let result = self.temporary();
        if let Some(splat) = condition.as_splat_node() {
            self.splat(&splat, result);
            let operands: Vec<_> = [result].into_iter().chain(subject).map(Operand::Reg).collect();
            self.primitive(Some(result), Primitive::WhenAny, &operands);
        } else if let Some(subject) = subject {
            let pattern = self.shared_operand(condition, result);
            self.binary(Some(result), Operator::CaseEq, pattern, subject, true);
        } else {
            return self.branch(condition, true, matched);
        }
        self.jump_when(result, true, matched);
    }

    /// Where every condition is a literal and there are many, tries a table before the tests one by one.
    fn dispatch_by_table(&mut self, subject: Reg, clauses: &[(WhenNode<'pr>, Label)], otherwise: Label) -> Option<()> {
        let (mut entries, mut cost) = (Vec::new(), 0);
        for (index, (clause, _)) in clauses.iter().enumerate() {
            for condition in &clause.conditions() {
                let key = self.table_key(&condition)?;
                cost += if matches!(key, Literal::String { .. }) { 4 } else { 1 };
                entries.push((key, i16::try_from(index).ok()?));
            }
        }
        if cost < TABLE_COST {
            return None;
        }
        let (index, test, one_by_one) = (self.temporary(), self.temporary(), self.label());
        self.load_literal(Some(index), Literal::CaseTable(entries.into()));
        self.primitive(Some(index), Primitive::WhenIndex, &[Operand::Reg(subject), Operand::Reg(index)]);
        self.jump_if_nil(index, one_by_one);
        let targets: Vec<_> = std::iter::once(otherwise).chain(clauses.iter().map(|(_, label)| *label)).collect();
        self.bisect(index, test, -1, &targets);
        self.bind(one_by_one);
        Some(())
    }

    fn table_key(&mut self, condition: &Node<'pr>) -> Option<Literal> {
        match_node!(condition, {
            as_symbol_node(symbol) => Some(Literal::Symbol(self.symbol_name(&symbol))),
            as_string_node(string) => Some(self.string_literal(&string)),
            _ => small_integer::<i64>(condition).and_then(|_| super::literals::number(condition)),
        })
    }

    /// Jumps to `targets[index - first]`.
    fn bisect(&mut self, index: Reg, test: Reg, first: i16, targets: &[Label]) {
        if let [only] = targets {
            return self.jump(*only);
        }
        let ((low, high), upper) = (targets.split_at(targets.len() / 2), self.label());
        let middle = first + low.len() as i16;
        self.binary_int(Some(test), Operator::Lt, index, middle, false);
        self.jump_when(test, false, upper);
        self.bisect(index, test, first, low);
        self.bind(upper);
        self.bisect(index, test, middle, high);
    }
}
