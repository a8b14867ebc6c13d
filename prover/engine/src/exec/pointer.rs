//! Pointers as terms, and the cells of memory that they lead to.

use crate::term::{Handle, Key, Op, Symbol, Term};

/// A piece of memory that overlaps no other.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cell {
    /// By the depth of its frame, and its index.
    Local(usize, usize),
    /// The target of a `&mut` of unknown origin.
    Behind(Term),
}

impl Cell {
    /// What it holds until it is written.
    pub fn unwritten(&self) -> Term {
        match self {
            Cell::Local(..) => Term::undefined(),
            Cell::Behind(reference) => Term::apply(BEHIND, vec![reference.clone()]),
        }
    }
}

/// The function from a `&mut` of unknown origin to what it pointed to at first.
pub const BEHIND: &str = "behind";

/// Whether a term reads through a `&mut` of unknown origin that is newer than a symbol. What that
/// reference points to is not part of its value, so the term is no function of its symbols.
pub fn follows_reference_since(term: &Term, symbol: Symbol) -> bool {
    !term.predates(symbol)
        && term.contains(|part| {
            matches!(part.op(), Op::Apply(name) if &**name == BEHIND) && !part.predates(symbol)
        })
}

/// The cell that a pointer is to, as a whole.
pub(super) fn cell(pointer: &Term) -> Option<Cell> {
    match pointer.op() {
        Op::Handle(Handle::Local(depth, local)) => Some(Cell::Local(*depth, *local)),
        Op::Handle(Handle::Behind) => Some(Cell::Behind(pointer.args()[0].clone())),
        _ => None,
    }
}

/// The pointers among a value's parts.
pub(super) fn pointers_in(value: &Term) -> Vec<Term> {
    let mut pointers = Vec::new();
    value.walk(&mut |part| match part.op() {
        Op::Handle(Handle::Code(_)) => false,
        Op::Handle(_) => {
            pointers.push(part.clone());
            false
        }
        _ => part.has_handle(),
    });
    pointers
}

/// A pointer to a part of a cell.
pub(super) fn pointer_to(cell: &Cell, keys: &[Key]) -> Term {
    let whole = match cell {
        Cell::Local(depth, local) => Term::handle(Handle::Local(*depth, *local), Vec::new()),
        Cell::Behind(reference) => Term::handle(Handle::Behind, vec![reference.clone()]),
    };
    keys.iter().cloned().fold(whole, field)
}

/// What a `&mut` points to. One of unknown origin gets a cell of its own, unless it comes out of
/// a sequence, where two terms can be the same reference.
pub(super) fn target(reference: &Term) -> Term {
    fn is_path(term: &Term) -> bool {
        match term.op() {
            Op::Symbol(_) => true,
            Op::Field(_) | Op::Scrambled => is_path(&term.args()[0]),
            Op::Apply(name) => &**name == BEHIND && is_path(&term.args()[0]),
            _ => false,
        }
    }
    match (reference.op(), reference.args()) {
        (Op::Handle(_), _) => reference.clone(),
        (Op::Ite, [test, then, otherwise]) => test.ite(&target(then), &target(otherwise)),
        _ if is_path(reference) => Term::handle(Handle::Behind, vec![reference.clone()]),
        _ => Term::handle(Handle::Untracked { is_raw: false }, Vec::new()),
    }
}

pub(super) fn field(whole: Term, key: Key) -> Term {
    Term::handle(Handle::Field(key), vec![whole])
}

pub(super) fn element(whole: &Term, index: &Term) -> Term {
    match (whole.op(), whole.args()) {
        (Op::Handle(Handle::Window), [outer, start, _]) => element(outer, &start.add(index)),
        _ => Term::handle(Handle::Element, vec![whole.clone(), index.clone()]),
    }
}

pub(super) fn window(whole: &Term, start: &Term, length: &Term) -> Term {
    match (whole.op(), whole.args()) {
        (Op::Handle(Handle::Window), [outer, offset, _]) => {
            window(outer, &offset.add(start), length)
        }
        _ => Term::handle(
            Handle::Window,
            vec![whole.clone(), start.clone(), length.clone()],
        ),
    }
}

pub(super) fn is_whole(sequence: &Term, start: &Term, length: &Term) -> bool {
    *start == Term::int(0) && length.uncoerced() == sequence.field(&Key::Len).uncoerced()
}

/// Part of a sequence, as a value.
pub(super) fn slice(sequence: &Term, start: &Term, length: &Term) -> Term {
    if is_whole(sequence, start, length) {
        return sequence.clone();
    }
    Term::sequence(
        length.clone(),
        Term::lambda(|i| sequence.element(&i.add(start))),
    )
}
