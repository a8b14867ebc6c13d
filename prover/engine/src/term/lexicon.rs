//! Keeps a guessed term from smuggling in an assumption.
//!
//! Two things in a term are believed without proof: that a length or discriminant lies within the
//! bounds that it is read at, and that the solver's own constants are new. So a guess may use only
//! the bounds and the unknown functions that the program's own terms do.

use rustc_hash::FxHashSet;

use super::{Bounds, Key, Op, Term};
use crate::mir::Name;

/// The reads and functions of some terms that are trusted.
#[derive(Default)]
pub struct Lexicon {
    reads: FxHashSet<Vec<Op>>,
    functions: FxHashSet<Name>,
}

impl Lexicon {
    pub fn of<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Lexicon {
        let (mut lexicon, mut seen) = (Lexicon::default(), FxHashSet::default());
        for term in terms {
            term.walk(&mut |part| {
                if let Op::Apply(name) = part.op() {
                    lexicon.functions.insert(name.clone());
                }
                lexicon.reads.extend(untyped_read(part));
                seen.insert(part.clone())
            });
        }
        lexicon
    }

    /// A guess with any other bounds widened to those that always hold, unless it has a new function.
    pub fn admit(&self, guess: &Term) -> Option<Term> {
        let is_new =
            |part: &Term| matches!(part.op(), Op::Apply(name) if !self.functions.contains(name));
        (!guess.contains(is_new)).then(|| self.widened(guess))
    }

    fn widened(&self, guess: &Term) -> Term {
        let is_new =
            |part: &Term| untyped_read(part).is_some_and(|read| !self.reads.contains(&read));
        if !guess.contains(is_new) {
            return guess.clone();
        }
        guess.rewrite(&mut |part| {
            let is_length = *part.uncoerced().op() == Op::Field(Key::Len);
            let widest = || {
                if is_length {
                    Bounds::of_width(64, false)
                } else {
                    Bounds::wide()
                }
            };
            is_new(part).then(|| self.widened(part.uncoerced()).as_int(&widest()))
        })
    }
}

impl Term {
    /// Whether it reads a length or a discriminant, which is the same number at any bounds.
    pub fn is_untyped_read(&self) -> bool {
        matches!(self.op(), Op::AsInt(_))
            && matches!(self.uncoerced().op(), Op::Field(Key::Len | Key::Tag))
    }
}

/// Such a read's bounds and the way to it. Indices are left out, since they do not change its type.
fn untyped_read(term: &Term) -> Option<Vec<Op>> {
    let way = std::iter::successors(Some(term), |part| part.args().first());
    term.is_untyped_read()
        .then(|| way.map(|part| part.op().clone()).collect())
}
