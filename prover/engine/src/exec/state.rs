//! The state of all the executions that reach one point.

use std::collections::{BTreeMap, BTreeSet};

use super::pointer::{Cell, cell};
use crate::term::{Bounds, Op, Path, Term};

#[derive(Clone, Default)]
pub struct State {
    /// The branches taken, each exactly: states that are alive at once exclude each other.
    pub path: Vec<Term>,
    /// Where on the path the check that is running began. Earlier branches settle none of its own,
    /// so that a check has the same formula wherever it runs.
    pub check_start: usize,
    pub memory: BTreeMap<Cell, Term>,
}

impl State {
    pub fn read(&self, cell: &Cell) -> Term {
        self.memory
            .get(cell)
            .cloned()
            .unwrap_or_else(|| cell.unwritten())
    }

    /// These cells, and those that their pointers lead to in any number of steps.
    pub fn reachable(&self, cells: impl Iterator<Item = Cell>) -> BTreeSet<Cell> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(cells));
        while let Some(next) = pending.pop() {
            let holder = self.memory.get(&next).filter(|value| value.has_handle());
            if let (true, Some(holder)) = (found.insert(next), holder) {
                holder.walk(&mut |part| {
                    pending.extend(cell(part));
                    part.has_handle()
                });
            }
        }
        found
    }

    /// The conditions added since the path had this length.
    pub fn since(&self, length: usize) -> Term {
        Term::all(&self.path[length..])
    }

    /// The truth of a condition, if the path plainly settles it.
    pub fn settles(&self, condition: &Term) -> Option<bool> {
        Path(&self.path).settles(condition)
    }

    pub fn entails(&self, condition: &Term) -> bool {
        self.settles(condition) == Some(true)
    }

    /// The executions of this state in which the condition holds.
    pub fn given(mut self, condition: &Term) -> Option<State> {
        for part in condition.conjuncts() {
            match Path(self.path.get(self.check_start..).unwrap_or_default()).settles(part) {
                Some(false) => return None,
                Some(true) => {}
                None => self.path.push(part.clone()),
            }
        }
        Some(self)
    }

    /// A value without the outermost choices that the path has settled.
    pub fn refine(&self, mut value: Term) -> Term {
        while let (Op::Ite, [test, then, otherwise]) = (value.op(), value.args()) {
            value = match self.settles(test) {
                Some(true) => then.clone(),
                Some(false) => otherwise.clone(),
                None => break,
            };
        }
        value
    }

    /// A number, wrapped round unless the path keeps it within the bounds.
    pub fn wrap(&self, number: &Term, bounds: &Bounds) -> Term {
        let fits = bounds.contains(number.bounds()) || self.entails(&number.lies_in(bounds));
        if fits {
            number.clone()
        } else {
            number.wrapped(bounds)
        }
    }

    /// One state for the executions of all of these.
    pub fn merge(states: Vec<State>) -> Option<State> {
        Self::merge_from(states, 0)
    }

    /// Merges states whose paths agree up to `shared`, undoing the branches in reverse order so
    /// that a value which a branch chose depends on that branch's condition alone.
    fn merge_from(mut states: Vec<State>, mut shared: usize) -> Option<State> {
        if states.len() <= 1 {
            return states.pop();
        }
        let first = &states[0].path;
        while shared < first.len()
            && states
                .iter()
                .all(|state| state.path.get(shared) == first.get(shared))
        {
            shared += 1;
        }
        let mut groups: Vec<Vec<State>> = Vec::new();
        for state in states {
            let next = state.path.get(shared);
            match groups
                .iter_mut()
                .find(|group| next.is_some() && group[0].path.get(shared) == next)
            {
                Some(group) => group.push(state),
                None => groups.push(vec![state]),
            }
        }
        let merged = groups
            .into_iter()
            .filter_map(|group| Self::merge_from(group, shared + 1));
        merged
            .rev()
            .reduce(|otherwise, then| then.or_else(otherwise, shared))
    }

    fn or_else(mut self, other: State, shared: usize) -> State {
        let (own, theirs) = (&self.path[shared..], &other.path[shared..]);
        // A branch on `a && b` gave one side two conditions, and the other their joint negation.
        let split = |one: &[Term], another: &[Term]| {
            let test = another.first()?.not();
            let count = one
                .iter()
                .take_while(|known| test.conjuncts().contains(known))
                .count();
            let covered =
                |part: &Term| self.path[..shared].contains(part) || one[..count].contains(part);
            test.conjuncts()
                .iter()
                .all(covered)
                .then(|| (test, Term::all(&one[count..]), Term::all(&another[1..])))
        };
        let reversed =
            || split(theirs, own).map(|(test, then, otherwise)| (test.not(), otherwise, then));
        let (test, reached) = match split(own, theirs).or_else(reversed) {
            Some((test, then, otherwise)) => (test.clone(), test.ite(&then, &otherwise)),
            None => (Term::all(own), Term::all(own).or(&Term::all(theirs))),
        };
        self.path.truncate(shared);
        self.path.extend_from_slice(reached.conjuncts());
        for (cell, value) in &mut self.memory {
            *value = test.ite(value, &other.read(cell));
        }
        for (cell, value) in other.memory {
            self.memory
                .entry(cell)
                .or_insert_with_key(|cell| test.ite(&cell.unwritten(), &value));
        }
        self
    }
}
