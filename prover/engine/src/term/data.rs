//! Records and sequences.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{Bounds, Op, Sort, Term, Variable};
use crate::mir::Name;

/// Names a part of a value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    /// An enum's discriminant.
    Tag,
    /// A field of a struct, tuple or closure.
    Field(usize),
    /// A field of one variant of an enum.
    Variant(Name, usize),
    /// A sequence's length.
    Len,
    /// A sequence's elements, by index.
    Items,
    /// What a `Box`, an `Rc` or an `Arc` points to.
    Pointee,
    /// What a closure runs.
    Code,
}

impl Key {
    /// Whether one type can have both parts.
    fn is_akin_to(&self, other: &Key) -> bool {
        let kind = |key: &Key| match key {
            Key::Tag | Key::Variant(..) => Key::Tag,
            Key::Field(_) | Key::Code => Key::Code,
            Key::Len | Key::Items => Key::Len,
            Key::Pointee => Key::Pointee,
        };
        kind(self) == kind(other)
    }
}

/// A pointer or a piece of code. These mean something to the executor only.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Handle {
    /// A local, by the depth of its frame and its index.
    Local(usize, usize),
    /// `[reference]`: the target of a `&mut` of unknown origin.
    Behind,
    /// `[value]`: the target of a shared reference.
    Frozen,
    /// Memory that is not tracked, and whether it was reached through a raw pointer.
    Untracked { is_raw: bool },
    /// `[pointer]`.
    Field(Key),
    /// `[pointer, index]`.
    Element,
    /// `[pointer, start, length]`.
    Window,
    /// An entry in the executor's table of functions and closures.
    Code(usize),
}

/// The function that gives the heap behind a value after a wild write.
const OVERWRITTEN: &str = "overwritten";
/// The function that wraps an integer round into whichever type it is read as.
const IN_RANGE: &str = "in range";

impl Term {
    pub fn undefined() -> Term {
        Term::node(Op::Undefined, Vec::new(), Sort::Value)
    }

    pub fn apply(name: impl Into<Name>, args: Vec<Term>) -> Term {
        Term::node(Op::Apply(name.into()), args, Sort::Value)
    }

    pub fn handle(handle: Handle, args: Vec<Term>) -> Term {
        Term::node(Op::Handle(handle), args, Sort::Value)
    }

    pub fn record(fields: impl IntoIterator<Item = (Key, Term)>) -> Term {
        Term::undefined().with(fields)
    }

    pub fn tuple(fields: impl IntoIterator<Item = Term>) -> Term {
        Term::record(
            fields
                .into_iter()
                .enumerate()
                .map(|(index, value)| (Key::Field(index), value)),
        )
    }

    pub fn sequence(len: Term, items: Term) -> Term {
        Term::record([(Key::Len, len), (Key::Items, items)])
    }

    /// What this value has, apart from the fields that it spells out.
    pub fn base(&self) -> &Term {
        if let Op::Record(_) = self.op() {
            &self.args()[0]
        } else {
            self
        }
    }

    /// The fields that this value spells out.
    pub fn fields(&self) -> impl Iterator<Item = (&Key, &Term)> {
        let keys = if let Op::Record(keys) = self.op() {
            keys.as_slice()
        } else {
            &[]
        };
        keys.iter().zip(self.args().iter().skip(1))
    }

    /// The fields that either value spells out.
    pub fn keys_with<'a>(&'a self, other: &'a Term) -> BTreeSet<&'a Key> {
        self.fields()
            .chain(other.fields())
            .map(|(key, _)| key)
            .collect()
    }

    /// This value with some fields replaced.
    pub fn with(&self, changes: impl IntoIterator<Item = (Key, Term)>) -> Term {
        let base = self.base();
        let mut fields: BTreeMap<_, _> =
            self.fields().map(|(k, v)| (k.clone(), v.clone())).collect();
        fields.extend(changes);
        fields.retain(|key, value| *value.uncoerced() != base.field(key));
        if fields.is_empty() {
            return base.clone();
        }
        let (keys, mut args): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        args.insert(0, base.clone());
        Term::node(Op::Record(keys), args, Sort::Value)
    }

    pub fn field(&self, key: &Key) -> Term {
        match (self.op(), self.args()) {
            (Op::Record(keys), args) => match keys.binary_search(key) {
                Ok(index) => args[index + 1].clone(),
                // Reading a value as one of another kind is a fault of ours, and must prove nothing.
                Err(_)
                    if *args[0].op() == Op::Undefined
                        && !keys.iter().any(|it| it.is_akin_to(key)) =>
                {
                    Term::node(Op::Field(key.clone()), vec![self.clone()], Sort::Value)
                }
                Err(_) => args[0].field(key),
            },
            (Op::Scrambled, [value, event]) if matches!(key, Key::Items | Key::Pointee) => {
                Term::apply(OVERWRITTEN, vec![value.field(key), event.clone()])
            }
            (Op::Scrambled, [value, event]) => value.field(key).scrambled(event),
            _ => self.through_choices(|v| v.field(key), Op::Field(key.clone()), &[], Sort::Value),
        }
    }

    pub fn at(&self, index: &Term) -> Term {
        match self.op() {
            Op::Lambda(_) => self.body_at(index),
            _ => self.through_choices(
                |v| v.at(index),
                Op::At,
                std::slice::from_ref(index),
                Sort::Value,
            ),
        }
    }

    /// The length of a sequence whose element type is not at hand.
    pub fn len(&self) -> Term {
        self.field(&Key::Len).as_int(&Bounds::of_width(64, false))
    }

    pub fn element(&self, index: &Term) -> Term {
        self.field(&Key::Items).at(index)
    }

    /// These items, with one replaced.
    pub fn store(&self, index: &Term, value: &Term) -> Term {
        Term::lambda(|j| j.equals(index).ite(value, &self.at(j)))
    }

    /// The one index at which these items may differ from others, if that is plain to see.
    pub fn only_change_from(&self, before: &Term) -> Option<Term> {
        let Op::Lambda(_) = self.op() else {
            return None;
        };
        Variable::with(|anywhere| {
            let (new, old) = (self.at(&anywhere.index), before.at(&anywhere.index));
            anywhere.singled_out(&new).into_iter().find(|index| {
                let elsewhere = [(anywhere.index.equals(index), Term::bool(false))];
                new.replace(&elsewhere).uncoerced() == old.replace(&elsewhere).uncoerced()
            })
        })
    }

    /// Reads a value as an integer of a type that has these bounds.
    pub fn as_int(&self, bounds: &Bounds) -> Term {
        match self.op() {
            _ if self.is_int() => self.clone(),
            Op::Undefined => Term::int(bounds.lo.clone()),
            Op::Scrambled => self.args()[0].as_int(bounds),
            Op::Apply(name) if &**name == IN_RANGE => self.args()[0].wrapped(bounds),
            _ if *self.sort() == Sort::Bool => self.indicator(),
            _ => self.through_choices(
                |v| v.as_int(bounds),
                Op::AsInt(bounds.clone()),
                &[],
                Sort::Int(bounds.clone()),
            ),
        }
    }

    /// This value, with each integer that lies in an enum's variant sure to be read within its type.
    pub fn with_variants_in_range(&self, is_in_variant: bool) -> Term {
        let is_variant = |key: &Key| matches!(key, Key::Variant(..));
        let has_variant = |term: &Term| term.fields().any(|(key, _)| is_variant(key));
        self.rewrite(&mut |term| match term.op() {
            Op::Int(_) => Some(term.clone()),
            _ if is_in_variant && term.is_int() => Some(Term::apply(IN_RANGE, vec![term.clone()])),
            _ if term.is_scalar() || !(is_in_variant || term.contains(has_variant)) => {
                Some(term.clone())
            }
            Op::Record(_) => Some(term.with(term.fields().map(|(key, value)| {
                let value = value.with_variants_in_range(is_in_variant || is_variant(key));
                (key.clone(), value)
            }))),
            Op::Ite | Op::Lambda(_) => None,
            _ => Some(term.clone()),
        })
    }

    pub fn as_bool(&self) -> Term {
        match self.op() {
            _ if *self.sort() == Sort::Bool => self.clone(),
            Op::Undefined => Term::bool(false),
            Op::Scrambled => self.args()[0].as_bool(),
            _ if self.is_int() => self.is_zero().not(),
            _ => self.through_choices(Term::as_bool, Op::AsBool, &[], Sort::Bool),
        }
    }

    /// The value that this scalar was read from.
    pub fn uncoerced(&self) -> &Term {
        if let Op::AsInt(_) | Op::AsBool = self.op() {
            &self.args()[0]
        } else {
            self
        }
    }

    /// This value once `event` may have overwritten whatever it owns on the heap.
    pub fn scrambled(&self, event: &Term) -> Term {
        match self.op() {
            Op::Undefined | Op::Handle(_) => self.clone(),
            _ if self.is_scalar() => self.clone(),
            Op::Record(_) => {
                self.base()
                    .scrambled(event)
                    .with(self.fields().map(|(key, value)| match key {
                        Key::Items | Key::Pointee => (
                            key.clone(),
                            Term::apply(OVERWRITTEN, vec![value.clone(), event.clone()]),
                        ),
                        _ => (key.clone(), value.scrambled(event)),
                    }))
            }
            _ => self.through_choices(
                |v| v.scrambled(event),
                Op::Scrambled,
                std::slice::from_ref(event),
                Sort::Value,
            ),
        }
    }

    /// Applies an operator to each side of a choice, or else to the term itself.
    fn through_choices(
        &self,
        each: impl Fn(&Term) -> Term,
        op: Op,
        rest: &[Term],
        sort: Sort,
    ) -> Term {
        match (self.op(), self.args()) {
            (Op::Undefined, _) => self.clone(),
            (Op::Ite, _) => self.map_sides(&each, &mut FxHashMap::default()),
            _ => Term::node(
                op,
                std::iter::once(self).chain(rest).cloned().collect(),
                sort,
            ),
        }
    }

    /// Choices share their sides, so each is visited once.
    fn map_sides(&self, each: &dyn Fn(&Term) -> Term, done: &mut FxHashMap<Term, Term>) -> Term {
        let [then, otherwise] = [1, 2].map(|position| {
            let side = &self.args()[position];
            match done.get(side) {
                Some(known) => known.clone(),
                None if *side.op() != Op::Ite || side.is_scalar() => each(side),
                None => {
                    let mapped = side.map_sides(each, done);
                    done.insert(side.clone(), mapped.clone());
                    mapped
                }
            }
        });
        self.args()[0].ite(&then, &otherwise)
    }

    /// Moves a choice inside values that have parts, so that the parts that agree stay as they are.
    pub(super) fn ite_by_parts(&self, then: &Term, otherwise: &Term) -> Option<Term> {
        if then.uncoerced() == otherwise.uncoerced() {
            return Some(then.uncoerced().clone());
        }
        match (then.op(), otherwise.op()) {
            _ if then.is_scalar() || otherwise.is_scalar() => None,
            (Op::Record(_), _) | (_, Op::Record(_)) => {
                let keys = then.keys_with(otherwise).into_iter();
                let fields = keys.map(|key| {
                    (
                        key.clone(),
                        self.ite(&then.field(key), &otherwise.field(key)),
                    )
                });
                Some(self.ite(then.base(), otherwise.base()).with(fields))
            }
            (Op::Lambda(_), _) | (_, Op::Lambda(_)) => {
                Some(Term::lambda(|j| self.ite(&then.at(j), &otherwise.at(j))))
            }
            _ => None,
        }
    }
}
