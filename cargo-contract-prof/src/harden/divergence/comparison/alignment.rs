//! Pairs the steps that two builds of one function have in common.
//!
//! A diff proposes the pairs. They are kept only as far as, with all other steps struck out, the two
//! functions are one program: the same steps, on the same variables, in the same graph.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use contract_prof_prover::mir::{BlockId, BodyId};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::outline::{Failure, Outline, Step};
use super::redeclared::Redeclared;
use super::shape::{Mention, Shape};
use crate::harden::bodies::{Point, end_of};

/// What one of the two functions has that the other lacks.
#[derive(Default)]
pub struct Surplus {
    pub steps: BTreeSet<Point>,
    /// Arguments and fields, by position, of steps that both have.
    pub parts: BTreeSet<(Point, usize)>,
    /// The doomed blocks from which on the two may go other ways to their panic.
    pub failures: BTreeSet<BlockId>,
}

pub struct Alignment {
    pub surplus: [Surplus; 2],
    /// The closures that the common steps make.
    pub closures: Vec<[BodyId; 2]>,
    /// The common branches that have a case in which only the first function goes on.
    pub forks: Vec<[Point; 2]>,
}

type Pair<'p> = [&'p Step; 2];

/// Steps that are `apart` are paired with none.
pub fn align(
    outlines: [&Outline; 2],
    apart: [&BTreeSet<Point>; 2],
    redeclared: Redeclared,
) -> Alignment {
    let mut pairs = propose(outlines, apart);
    pairs.retain(|pair| goes_on_no_further(outlines, pair));
    let mut renaming = Renaming::new(outlines, &pairs, redeclared);
    pairs.retain(|pair| renaming.unites(pair.map(|it| &it.shape)));
    while strike_controlled(outlines, &mut pairs) {}
    if !have_one_graph(outlines, &pairs) {
        pairs.clear();
    }
    let mut surplus = [0, 1].map(|side| Surplus {
        steps: unpaired(outlines[side], &pairs, side).collect(),
        ..Surplus::default()
    });
    for pair in &pairs {
        for side in [0, 1] {
            for (position, (key, part)) in pair[side].parts.iter().enumerate() {
                let other = pair[1 - side].parts.iter().find(|it| it.0 == *key);
                let both = other.map(|it| [[part, &it.1], [&it.1, part]][side]);
                if !both.is_some_and(|it| renaming.unites(it)) {
                    surplus[side].parts.insert((pair[side].point, position));
                }
            }
        }
    }
    let branches = pairs
        .iter()
        .filter(|it| it[0].point == end_of(outlines[0].function.body, it[0].point.0));
    for from in branches
        .map(|pair| pair.map(|it| Some(it.point.0)))
        .chain([[None; 2]])
    {
        let failures = [0, 1].map(|side| outlines[side].failures.get(&from[side]));
        let is_whole = |it: &Failure| apart[0].iter().all(|point| !it.blocks.contains(&point.0));
        let is_settled = match failures {
            [Some(ours), _] if ours.is_undefined => true,
            [Some(ours), Some(theirs)] => {
                is_whole(ours) && renaming.unites([&ours.shape, &theirs.shape])
            }
            _ => false,
        };
        if !is_settled {
            for (own, failure) in surplus.iter_mut().zip(failures) {
                own.failures
                    .extend(failure.iter().flat_map(|it| &it.starts));
            }
        }
    }
    let closures = renaming.names[0].iter().filter_map(|pair| match pair {
        (Mention::Closure(ours), Mention::Closure(theirs)) => Some([*ours, *theirs]),
        _ => None,
    });
    let is_fork = |pair: &&Pair| {
        let ways = |side: usize| {
            outlines[side]
                .cases(pair[side])
                .into_iter()
                .flatten()
                .count()
        };
        ways(0) > ways(1)
    };
    Alignment {
        forks: (pairs
            .iter()
            .filter(is_fork)
            .map(|pair| pair.map(|it| it.point)))
        .collect(),
        closures: closures.collect(),
        surplus,
    }
}

fn propose<'p>(outlines: [&'p Outline; 2], apart: [&BTreeSet<Point>; 2]) -> Vec<Pair<'p>> {
    let steps = [0, 1].map(|side| {
        let all = outlines[side].steps.iter();
        Vec::from_iter(all.filter(|it| !apart[side].contains(&it.point)))
    });
    let [ours, theirs] =
        (steps.each_ref()).map(|all| Vec::from_iter(all.iter().map(|it| it.shape.digest)));
    let mut pairs = Vec::new();
    for run in capture_diff_slices(Algorithm::Patience, &ours, &theirs) {
        if let DiffOp::Equal { .. } = run {
            let indices = run.old_range().zip(run.new_range());
            pairs.extend(indices.map(|(old, new)| [steps[0][old], steps[1][new]]));
        }
    }
    pairs
}

/// Whether the second function goes on from a step only in cases in which the first does. It may
/// panic in more of them: what the first does then need not be like anything.
fn goes_on_no_further(outlines: [&Outline; 2], pair: &Pair) -> bool {
    let [ours, theirs] = [0, 1].map(|side| outlines[side].cases(pair[side]));
    (ours.iter().zip(theirs)).all(|(ours, theirs)| ours.is_some() || theirs.is_none())
}

fn unpaired(outline: &Outline, pairs: &[Pair], side: usize) -> impl Iterator<Item = Point> {
    let paired = BTreeSet::from_iter(pairs.iter().map(|it| it[side].point));
    let all = outline.steps.iter().map(|it| it.point);
    all.filter(move |it| !paired.contains(it))
}

/// Parts the steps that depend on a branch which only one function has. Says whether there were any.
fn strike_controlled(outlines: [&Outline; 2], pairs: &mut Vec<Pair>) -> bool {
    let count = pairs.len();
    for (side, outline) in outlines.into_iter().enumerate() {
        let function = outline.function;
        let branches = |point: &Point| {
            *point == end_of(function.body, point.0) && function.branches.next(point.0).len() > 1
        };
        let lone = unpaired(outline, pairs, side).filter(branches);
        let controlled = BTreeSet::from_iter(lone.flat_map(|it| function.controlled_by(it.0)));
        pairs.retain(|it| !controlled.contains(&it[side].point));
    }
    pairs.len() < count
}

/// Whether the same pair comes first in both functions, and the same one after each pair.
fn have_one_graph(outlines: [&Outline; 2], pairs: &[Pair]) -> bool {
    let [ours, theirs] = [0, 1].map(|side| {
        let function = outlines[side].function;
        let numbers: BTreeMap<Point, usize> =
            pairs.iter().map(|it| it[side].point).zip(0..).collect();
        let first_from = |start: Point| {
            let (mut found, mut seen, mut pending) =
                (BTreeSet::new(), BTreeSet::new(), vec![start]);
            while let Some((at, index)) = pending.pop() {
                match numbers.range((at, index)..(at + 1, 0)).next() {
                    Some((_, &number)) => _ = found.insert(number),
                    None => {
                        let next = function.branches.next(at).iter();
                        pending.extend(next.filter(|it| seen.insert(**it)).map(|&it| (it, 0)));
                    }
                }
            }
            found
        };
        let after = |pair: &Pair| {
            let (at, index) = pair[side].point;
            let [own, second] = [side, 1].map(|it| outlines[it].cases(pair[it]));
            let common = own.iter().zip(second).filter_map(|(own, it)| it.and(*own));
            match own.is_empty() {
                true => vec![first_from((at, index + 1))],
                false => common.map(|it| first_from((it, 0))).collect(),
            }
        };
        let rest = pairs.iter().map(after);
        (first_from((0, 0)), Vec::from_iter(rest))
    });
    ours == theirs
}

/// Which variable of one function is which of the other, as far as that has been seen.
struct Renaming<'r, 'o, 'a> {
    outlines: [&'r Outline<'o, 'a>; 2],
    redeclared: Redeclared,
    names: [HashMap<Mention, Mention>; 2],
    /// For each statement, how many paired steps come before it.
    times: [HashMap<Point, usize>; 2],
}

impl<'r, 'o, 'a> Renaming<'r, 'o, 'a> {
    fn new(outlines: [&'r Outline<'o, 'a>; 2], pairs: &[Pair], redeclared: Redeclared) -> Self {
        let times = [0, 1].map(|side| {
            let (mut times, mut time) = (HashMap::new(), 0);
            for (at, block) in outlines[side].function.blocks() {
                for point in (0..=block.statements.len()).map(|index| (at, index)) {
                    times.insert(point, time);
                    time += usize::from(pairs.get(time).is_some_and(|it| it[side].point == point));
                }
            }
            times
        });
        Self {
            outlines,
            redeclared,
            names: Default::default(),
            times,
        }
    }

    /// Whether two shapes can be taken for one. From then on they are.
    fn unites(&mut self, [ours, theirs]: [&Shape; 2]) -> bool {
        if ours.digest != theirs.digest
            || ours.mentions.len() != theirs.mentions.len()
            || self.outlines[0].is_exposed_to(self.redeclared, ours)
        {
            return false;
        }
        let other_meanings = self.outlines[1].meanings(theirs);
        let agrees = |(key, meaning)| other_meanings.get(&key).is_none_or(|it| *it == meaning);
        let mut mentions = ours.mentions.iter().zip(&theirs.mentions);
        self.outlines[0].meanings(ours).into_iter().all(agrees)
            && mentions.all(|(&ours, &theirs)| match (ours, theirs) {
                (Mention::Read(ours), Mention::Read(theirs)) => {
                    self.times[0][&ours] == self.times[1][&theirs]
                }
                _ => {
                    *self.names[1].entry(theirs).or_insert(ours) == ours
                        && *self.names[0].entry(ours).or_insert(theirs) == theirs
                }
            })
    }
}
