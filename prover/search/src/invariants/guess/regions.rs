//! The ranges into which a loop cuts the sequences that it works on.

use super::shapes::read_at;
use super::vocabulary::Vocabulary;
use crate::term::{Key, Op, Term};

impl Vocabulary<'_> {
    /// The positions at which the loop works on the sequences that a term reads.
    pub(super) fn positions_in(&self, term: &Term) -> Vec<&Term> {
        let is_read =
            |items: &Term| term.contains(|part| *part.op() == Op::At && part.args()[0] == *items);
        let reads = self
            .reads
            .iter()
            .filter_map(|(read, _)| read_at(read))
            .filter(|(items, _)| is_read(items))
            .map(|(_, index)| index);
        let reads_written =
            term.contains(|part| *part.op() == Op::At && !self.is_fixed(&part.args()[0]));
        let indices: Vec<&Term> = reads
            .chain(self.writes.iter().filter(|_| reads_written))
            .collect();
        let is_used = |position: &&Term| {
            position.symbols().into_iter().any(|symbol| {
                symbol >= self.of.id && indices.iter().any(|index| index.mentions(symbol))
            })
        };
        let used: Vec<&Term> = self.positions.iter().filter(is_used).collect();
        if used.is_empty() {
            self.positions.iter().collect()
        } else {
            used
        }
    }

    /// Where the sequences that a term reads may end. One that the loop builds ends at a position.
    pub(super) fn ends_of(&self, term: &Term) -> Vec<Term> {
        let Some(items) =
            term.find(&mut |part| (*part.op() == Op::At).then(|| self.at_start(&part.args()[0])))
        else {
            return Vec::new();
        };
        let is_own = |limit: &&Term| {
            *limit.uncoerced().op() == Op::Field(Key::Len)
                && limit.uncoerced().args() == items.args()
        };
        match self.limits.iter().find(is_own) {
            Some(length) => vec![length.clone()],
            None if *items.op() == Op::Undefined => Vec::new(),
            None => self.limits.clone(),
        }
    }

    /// The ranges into which the positions cut the sequences that a term reads.
    pub(super) fn ranges(&self, term: &Term) -> Vec<(Term, Term)> {
        let (mut ranges, positions, ends) =
            (Vec::new(), self.positions_in(term), self.ends_of(term));
        for &position in &positions {
            let (start, after) = (self.at_start(position), position.offset(1));
            ranges.extend([
                (Term::int(0), position.clone()),
                (start.clone(), position.clone()),
            ]);
            ranges.extend(
                start
                    .constant()
                    .is_none()
                    .then(|| (position.clone(), start.offset(1))),
            );
            ranges.extend(ends.iter().flat_map(|limit| {
                [
                    (position.clone(), limit.clone()),
                    (after.clone(), limit.clone()),
                ]
            }));
            ranges.extend(
                positions
                    .iter()
                    .filter(|other| **other != position)
                    .map(|other| (position.clone(), (*other).clone())),
            );
            ranges.push((Term::int(0), after));
        }
        ranges.retain(|(lo, hi)| !(self.is_fixed(lo) && self.is_fixed(hi)));
        ranges.sort();
        ranges.dedup();
        ranges
    }
}
