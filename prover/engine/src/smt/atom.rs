//! Scalars that Z3 has no operator for, as applications of uninterpreted functions.
//!
//! The function is the term with holes where it has scalar parts of its own, and those parts are
//! the arguments. So `v[i].x` is one function of `i`, and equal indices give equal values.
//!
//! The bounds of a read are part of the function's name. They hold only on the path that made the
//! read, so they must say nothing of the same value where it is read as another type.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use siphasher::sip128::{Hasher128, SipHasher13};

use crate::term::{Op, Term};

/// Names a term with holes.
pub type Shape = u128;

/// The shape of a term, and what fills its holes.
pub fn split(term: &Term) -> (Shape, Vec<Term>) {
    let mut splitter = Splitter::default();
    splitter.read(term);
    (splitter.hasher.finish128().as_u128(), splitter.holes)
}

#[derive(Default)]
struct Splitter<'a> {
    hasher: SipHasher13,
    holes: Vec<Term>,
    /// Parts that have been written, by their order, so that sharing does not blow up.
    written: FxHashMap<&'a Term, usize>,
}

impl<'a> Splitter<'a> {
    fn read(&mut self, term: &'a Term) {
        if let (Op::AsInt(bounds), false) = (term.op(), term.is_untyped_read()) {
            bounds.hash(&mut self.hasher);
        }
        self.node(term.uncoerced());
    }

    fn node(&mut self, term: &'a Term) {
        let earlier = self.written.get(term).copied();
        earlier.hash(&mut self.hasher);
        if earlier.is_some() {
            return;
        }
        self.written.insert(term, self.written.len());
        (term.op(), term.args().len()).hash(&mut self.hasher);
        for arg in term.args() {
            let is_hole = arg.is_scalar() && arg.is_closed();
            is_hole.then(|| arg.is_int()).hash(&mut self.hasher);
            match arg.op() {
                _ if is_hole => self.holes.push(arg.clone()),
                Op::AsInt(_) => self.read(arg),
                _ => self.node(arg),
            }
        }
    }
}
