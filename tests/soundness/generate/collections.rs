//! Lengths and membership in vectors, strings, queues, maps, sets and ranges, before and after changes.

use std::collections::{BTreeMap, HashSet, VecDeque};

use super::expression::Expression;
use super::function::Contract;
use super::integer::{I128, U8, USIZE};
use super::repeat::Stage;
use super::scope::Scope;
use super::{Entry, Generator, attempt};

/// Code as text, and compiled.
type Code<F> = (&'static str, F);
type Measure<C> = Code<fn(&C, u8, u8) -> usize>;
type Change<C> = Code<fn(&mut C, u8, u8)>;

/// No code in it panics, or shows the order of a hashed collection.
struct Collection<C: 'static> {
    ty: &'static str,
    make: Code<fn(&[u8]) -> C>,
    /// The first is the length.
    measures: &'static [Measure<C>],
    changes: &'static [Change<C>],
}

macro_rules! collections {
    (|$v:ident, $x:ident, $a:ident, $b:ident| $($name:ident: $ty:ty = $make:expr, [$($measure:expr,)*], [$($change:expr,)*];)*) => {$(
        #[allow(unused, clippy::unnecessary_cast, clippy::let_unit_value, clippy::multi_assignments)]
        const $name: Collection<$ty> = Collection {
            ty: stringify!($ty),
            make: (stringify!($make), |$v| $make),
            measures: &[$((stringify!($measure), |$x, $a, $b| $measure as usize)),*],
            changes: &[$((stringify!($change), |$x, $a, $b| _ = $change)),*],
        };
    )*};
}

collections! { |v, x, a, b|
    STRING: String = v.iter().map(|&it| char::from(it)).collect(), [
        x.len(), x.is_empty(), x.chars().count(), x.bytes().filter(|&it| it > 127).count(), x.is_ascii(), x.trim().len(),
        x.contains(char::from(a)), x.ends_with(char::from(a)), x.starts_with("é"),
        x.is_char_boundary(1), x.get(1..).is_some(), x.bytes().all(|it| it != a),
    ], [
        x.push(char::from(a)), x.push(char::from(b & 127)), x.push('€'), x.push_str("é."), x.pop(),
        x.insert(0, char::from(a)), x.clear(), x.make_ascii_uppercase(),
        x.retain(|it| it != char::from(a)), if x.is_char_boundary(2) { x.truncate(2) },
    ];
    VECTOR: Vec<u8> = v.to_vec(), [
        x.len(),
        x.is_empty(),
        x.contains(&a),
        x.first() == Some(&a),
        x.last() == Some(&a),
    ], [
        x.push(a),
        x.pop(),
        x.truncate(2),
        x.dedup(),
        x.split_off(x.len() / 2),
        if x.len() > 1 { x.drain(1..2); },
        if x.len() > 1 { std::mem::forget(x.drain(..1)) },
        if x.len() > 1 { _ = std::mem::ManuallyDrop::new(x.drain(..1)) },
        std::mem::forget(x.drain(..)),
    ];
    RANGE: std::ops::RangeInclusive<u8> = (v.len() as u8..=3), [
        x.len(),
        x.is_empty(),
        x.contains(&a),
        *x == (2..=3),
        { const PATTERN: std::ops::RangeInclusive<u8> = 2..=3; matches!(*x, PATTERN) },
    ], [
        x.next(),
        x.next_back(),
        x.nth(usize::from(a & 1)),
        *x = (a & 3)..=(b & 3),
    ];
    QUEUE: VecDeque<u8> = v.iter().copied().collect(), [
        x.len(), x.is_empty(), x.contains(&a), x.front() == Some(&a), x.back() == Some(&a),
        x.get(1).is_some(), x.iter().filter(|&&it| it == a).count(), x.iter().all(|&it| it <= a),
        x.as_slices().0.len(),
    ], [
        x.push_back(a), x.push_front(a), x.push_back(b), x.pop_back(), x.pop_front(), x.remove(1),
        x.truncate(2), x.clear(), x.extend([a, b]), x.retain(|&it| it != a), x.swap_remove_back(0),
        x.make_contiguous(), x.resize(3, a), if let Some(it) = x.front_mut() { *it = b },
    ];
    MAP: BTreeMap<u8, u8> = v.iter().map(|&it| (it, it / 2)).collect(), [
        x.len(), x.is_empty(), x.contains_key(&a), x.contains_key(&b), x.get(&a) == Some(&b),
        x.keys().count(), x.keys().all(|&it| it != a), x.values().any(|&it| it == b),
        x.keys().next() == Some(&a), x.range(a..).count(),
    ], [
        x.insert(a, b), x.insert(b, a), x.remove(&a), x.remove(&b), x.entry(a).or_insert(b),
        *x.entry(b).or_default() ^= 1, x.pop_first(), x.clear(), x.retain(|&key, _| key != a),
        x.split_off(&a), x.values_mut().for_each(|it| *it = b),
        if let Some(it) = x.get_mut(&a) { *it = b },
    ];
    SET: HashSet<u8> = v.iter().copied().collect(), [
        x.len(), x.is_empty(), x.contains(&a), x.contains(&b), x.get(&a).is_some(), x.iter().count(),
        x.iter().all(|&it| it != a), x.iter().any(|&it| it > b),
    ], [
        x.insert(a), x.insert(b), x.insert(a / 2), x.remove(&a), x.remove(&b), x.take(&a),
        x.replace(b), x.clear(), x.extend([a, b]), x.retain(|&it| it <= b),
    ];
}

impl<C> Collection<C> {
    /// A measure of the collection that the input makes, after some changes.
    fn measure(&self, (text, measure): Measure<C>, changes: &[Change<C>]) -> Expression {
        let (make, changes) = (self.make.1, changes.to_vec());
        Expression::new(USIZE, format!("(({text}) as usize)"), move |state| {
            let [a, b] = [0, 1].map(|slot| state.values[slot] as u8);
            let mut it = make(&Vec::from_iter(state.items.iter().map(|&it| it as u8)));
            changes.iter().for_each(|(_, change)| change(&mut it, a, b));
            Some(measure(&it, a, b) as u128)
        })
    }
}

impl Generator {
    pub fn collections_case(&mut self) -> Entry {
        self.source += "use std::collections::*;\n";
        let calls = (0..4).map(|_| match self.random.u8(..6) {
            0 => self.use_of(&STRING),
            1 => self.use_of(&QUEUE),
            2 => self.use_of(&MAP),
            3 => self.use_of(&VECTOR),
            4 => self.use_of(&RANGE),
            _ => self.use_of(&SET),
        });
        Entry::of_two([U8; 2], Some(U8), &String::from_iter(calls))
    }

    /// Writes a function that changes the collection, and returns a call of it.
    fn use_of<C>(&mut self, collection: &Collection<C>) -> String {
        let Collection { ty, make, .. } = collection;
        let mut scope = Scope::entry(&["a", "b"], &[U8; 2], Some(U8), false);
        scope.item = None;
        let count = self.pick(&[1, 1, 2, 3]);
        let changes = Vec::from_iter((0..count).map(|_| self.pick(collection.changes)));
        let body = String::from_iter(changes.iter().map(|(text, _)| format!("{text};\n")));
        let [tested, measure] = [(); 2].map(|()| match self.chance(30) {
            true => collection.measures[0],
            false => self.pick(collection.measures),
        });
        let [tested, before] = [tested, measure].map(|it| collection.measure(it, &[]));
        let seen = Expression::constant(USIZE, self.pick(&tested.values(&scope.states)));
        let condition = tested.compare(self.pick(&["==", "!=", ">=", "<="]), &seen);
        let name = if self.chance(25) {
            let stage = Stage {
                numbers: "a: u8, b: u8",
                ty,
                ..Stage::default()
            };
            self.check_around(&stage, &condition, &body)
        } else {
            let (name, mut contract) = (self.name("f"), Contract::new(self.dialect()));
            if self.chance(40) {
                scope = scope.given(&condition, true);
                contract.requires = Some(condition);
            }
            let after = collection.measure(measure, &changes);
            scope.bind(&contract.capturing(&before), &before);
            scope.bind(&after.text, &after);
            let [old, new] = [2, 3].map(|slot| scope.read(slot).cast(I128));
            let growth = new.operate("($a - $b)", old);
            let subject = self.pick(&[growth, scope.read(3)]);
            contract.ensures = Some(self.claim_about(&scope, subject));
            let header = format!("fn {name}(a: u8, b: u8, x: &mut {ty}) -> usize");
            let text = self.under_contract(&contract, &header, &body, &after.text);
            self.source += &text;
            name
        };
        attempt(&format!("{name}(a, b, &mut {})", make.0))
    }
}
