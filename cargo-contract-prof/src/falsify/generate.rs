//! Seeded arguments: small at first, and with the kinds of order that preconditions ask for.
//!
//! No precondition is read. Each input is made in a random [`Style`], and those that get past the
//! preconditions are kept, to be varied into more.

use std::cmp::Ordering;
use std::rc::Rc;

use contract_prof_prover::mir::IntTy;
use contract_prof_prover::{Literals, Shape, Value};
use fastrand::Rng;

use super::number::{extremes, float, float_of, int};

/// The greatest length, and the greatest of the small numbers.
const LARGEST_SIZE: usize = 64;
/// The size may grow by one after each so many inputs.
const INPUTS_PER_SIZE: usize = 8;
const MOST_KEPT: usize = 256;
const UNUSUAL_CHARACTERS: &str = " \t\n\r\0\"'\\,.-+/_éßİıﬁΣ漢\u{301}\u{a0}🦀\u{10ffff}";
const UNUSUAL_FLOATS: [f64; 10] = [
    -0.0,
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::MAX,
    f64::MIN,
    f64::MIN_POSITIVE,
    f64::EPSILON,
    f32::MAX as f64,
    f32::MIN_POSITIVE as f64,
];

/// What all parts of one input have in common.
#[derive(Clone, Copy, Default)]
struct Style {
    size: usize,
    /// The least of the small numbers, unless they may be negative.
    floor: Option<i128>,
    /// Whether numbers may be huge, and characters unusual.
    is_wild: bool,
    order: Option<Order>,
    /// The length of every sequence.
    length: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Rising,
    StrictlyRising,
    Falling,
}

/// An endless supply of values of one shape.
pub struct Generator<'a> {
    shape: Rc<Shape>,
    numbers: Vec<i128>,
    texts: Vec<&'a str>,
    rng: Rng,
    made: usize,
    largest_size: usize,
    may_be_wild: bool,
    style: Style,
    /// The numbers and lengths in the current input, which others in it are often equal to.
    recent: Vec<i128>,
    kept: Vec<Value>,
}

impl<'a> Generator<'a> {
    pub fn new(shape: Shape, literals: &'a Literals, seed: u64) -> Self {
        Generator {
            shape: Rc::new(shape),
            numbers: literals.numbers.iter().copied().collect(),
            texts: literals.texts.iter().map(String::as_str).collect(),
            rng: Rng::with_seed(seed),
            made: 0,
            largest_size: LARGEST_SIZE,
            may_be_wild: true,
            style: Style::default(),
            recent: Vec::new(),
            kept: Vec::new(),
        }
    }

    /// The next input.
    pub fn input(&mut self) -> Value {
        self.made += 1;
        self.recent.clear();
        let rng = &mut self.rng;
        let size = rng.usize(1..=self.largest_size.min(1 + self.made / INPUTS_PER_SIZE));
        let orders = [Order::Rising, Order::StrictlyRising, Order::Falling];
        self.style = Style {
            size,
            floor: [Some(0), Some(1)].get(rng.usize(..5)).copied().flatten(),
            is_wild: self.may_be_wild && size > 2 && rng.bool(),
            order: orders.get(rng.usize(..6)).copied(),
            length: (rng.usize(..4) == 0).then(|| rng.usize(..=size)),
        };
        let shape = Rc::clone(&self.shape);
        match rng.choice(&self.kept).filter(|_| rng.bool()).cloned() {
            Some(kept) => self.varied(&shape, &kept),
            None => self.value(&shape, size),
        }
    }

    /// Notes an input that passed the preconditions.
    pub fn keep(&mut self, input: Value) {
        if self.kept.len() == MOST_KEPT {
            self.kept.swap_remove(self.rng.usize(..MOST_KEPT));
        }
        self.kept.push(input);
    }

    /// Makes smaller inputs from now on, since the last took too long.
    pub fn hold_back(&mut self) {
        if !std::mem::take(&mut self.may_be_wild) {
            self.largest_size = self.largest_size.div_ceil(2);
        }
        self.kept.clear();
    }

    fn value(&mut self, shape: &Shape, size: usize) -> Value {
        match shape {
            Shape::Bool => Value::Bits(self.rng.bool().into()),
            Shape::Char => Value::Bits(self.character().into()),
            Shape::Int(ty) => self.integer(*ty),
            Shape::Float(width) => float(*width, self.real(*width)),
            Shape::Text => self.text(size),
            Shape::Tuple(parts) => {
                Value::Parts(parts.iter().map(|it| self.value(it, size)).collect())
            }
            Shape::Array(item, length) => Value::Parts(self.items(item, *length, size)),
            Shape::List(item) | Shape::Collection(_, item) => {
                let length = self.length(size);
                let mut items = self.items(item, length, size);
                if self.style.order == Some(Order::StrictlyRising) {
                    items.dedup();
                }
                Value::Parts(items)
            }
            Shape::Boxed(target) | Shape::Borrowed { target, .. } => self.value(target, size),
            Shape::Record(cases) => {
                let case = self.rng.usize(..cases.len());
                let fields = cases[case].fields.iter();
                Value::Case(case, fields.map(|(_, it)| self.value(it, size)).collect())
            }
        }
    }

    fn length(&mut self, size: usize) -> usize {
        let longest = self.rng.usize(..=size);
        let length = self.style.length.unwrap_or(longest).min(size);
        self.recent.push(length as i128);
        length
    }

    fn items(&mut self, item: &Shape, length: usize, size: usize) -> Vec<Value> {
        // Sequences inside sequences get shorter, so that the whole stays small.
        let mut items: Vec<Value> = (0..length)
            .map(|_| self.value(item, size.isqrt()))
            .collect();
        if self.style.order.is_some() {
            items.sort_by(|a, b| compare(item, a, b));
        }
        if self.style.order == Some(Order::Falling) {
            items.reverse();
        }
        items
    }

    fn small(&mut self) -> i128 {
        let size = self.style.size as i128;
        self.rng.i128(self.style.floor.unwrap_or(-size)..=size)
    }

    fn integer(&mut self, ty: IntTy) -> Value {
        let nudge = [0, 0, 1, -1][self.rng.usize(..4)];
        let near = match (self.rng.usize(..10), self.style.is_wild) {
            (0, _) => self.rng.choice(&self.recent).copied(),
            (1, true) => self.rng.choice(&self.numbers).copied(),
            (2, true) => Some(extremes(ty)[self.rng.usize(..2)] as i128),
            (3, true) => Some(1 << self.rng.u32(..ty.bits)),
            (4 | 5, true) => Some(self.rng.i128(..) >> (128 - self.rng.u32(1..=ty.bits))),
            _ => None,
        };
        let number = match near.map(|it| it.wrapping_add(nudge)) {
            Some(number) if self.style.is_wild || ty.signed => number,
            Some(number) => number.max(0),
            None if ty.signed => self.small(),
            None => self.small().abs(),
        };
        self.recent.push(number);
        int(ty, number)
    }

    fn real(&mut self, width: u32) -> f64 {
        match (self.rng.usize(..6), self.style.is_wild) {
            (0, true) => UNUSUAL_FLOATS[self.rng.usize(..UNUSUAL_FLOATS.len())],
            (1, true) => float_of(width, self.rng.u128(..)),
            (2, _) => self.rng.f64(),
            (3, _) => self.small() as f64 * self.rng.f64(),
            _ => self.small() as f64,
        }
    }

    fn character(&mut self) -> char {
        let unusual = match (self.rng.usize(..8), self.style.is_wild) {
            (0 | 1, true) => self.rng.choice(Vec::from_iter(UNUSUAL_CHARACTERS.chars())),
            (2, true) => (self.rng.choice(&self.numbers))
                .and_then(|&number| char::from_u32(number.try_into().ok()?)),
            (3, true) => Some(self.rng.char(' '..='~')),
            _ => None,
        };
        unusual.unwrap_or_else(|| match self.style.floor {
            Some(0) => self.rng.digit(10),
            Some(_) => self.rng.alphanumeric(),
            None => self.rng.char('a'..='c'),
        })
    }

    fn text(&mut self, size: usize) -> Value {
        let mut text = Vec::new();
        for _ in 0..self.length(size) {
            match self
                .rng
                .choice(&self.texts)
                .filter(|_| self.rng.usize(..8) == 0)
            {
                Some(literal) if literal.len() <= LARGEST_SIZE => text.extend(literal.chars()),
                _ => text.push(self.character()),
            }
        }
        Value::Parts(text.into_iter().map(|it| Value::Bits(it.into())).collect())
    }

    /// A value with one part changed. A sequence that was sorted stays so.
    fn varied(&mut self, shape: &Shape, value: &Value) -> Value {
        let parts: Vec<_> = shape.parts(value).collect();
        let is_enum = matches!(shape.plain(), Shape::Record(cases) if cases.len() > 1);
        if parts.is_empty() || (is_enum && self.rng.bool()) {
            return self.value(shape, self.style.size);
        }
        let position = self.rng.usize(..parts.len());
        let (part_shape, part) = parts[position];
        let changed = self.varied(part_shape, part);
        let Some(item) = shape.item() else {
            return value.with_part(position, changed);
        };
        let mut items = value.parts().to_vec();
        let was_sorted = items.is_sorted_by(|a, b| compare(item, a, b).is_le());
        match self.rng.usize(..3) {
            0 => drop(items.remove(position)),
            1 => items.insert(position, changed),
            _ => items[position] = changed,
        }
        if was_sorted && *shape.plain() != Shape::Text {
            items.sort_by(|a, b| compare(item, a, b));
        }
        Value::Parts(items)
    }
}

/// The order that `#[derive(Ord)]` would give.
fn compare(shape: &Shape, a: &Value, b: &Value) -> Ordering {
    match (shape.plain(), a, b) {
        (Shape::Int(ty), Value::Bits(a), Value::Bits(b)) => {
            let [least, _] = extremes(*ty);
            (a ^ least).cmp(&(b ^ least))
        }
        (Shape::Float(width), Value::Bits(a), Value::Bits(b)) => {
            float_of(*width, *a).total_cmp(&float_of(*width, *b))
        }
        (_, Value::Bits(a), Value::Bits(b)) => a.cmp(b),
        (_, Value::Case(a, _), Value::Case(b, _)) if a != b => a.cmp(b),
        _ => (shape.parts(a).zip(b.parts()))
            .map(|((shape, a), b)| compare(shape, a, b))
            .find(|order| order.is_ne())
            .unwrap_or(a.parts().len().cmp(&b.parts().len())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const I8: IntTy = IntTy {
        bits: 8,
        signed: true,
        pointer_sized: false,
    };

    fn inputs(shape: &Shape, seed: u64) -> Vec<Value> {
        let literals = Literals::default();
        let mut generator = Generator::new(shape.clone(), &literals, seed);
        let next = |_| {
            let input = generator.input();
            generator.keep(input.clone());
            input
        };
        (0..500).map(next).collect()
    }

    #[test]
    fn the_seed_alone_picks_the_inputs() {
        let shape = Shape::Tuple(vec![Shape::Text, Shape::Float(32), Shape::Int(I8)]);
        assert_eq!(inputs(&shape, 1), inputs(&shape, 1));
        assert_ne!(inputs(&shape, 1), inputs(&shape, 2));
    }

    #[test]
    fn long_lists_come_sorted_across_zero_and_unsorted() {
        let lists = inputs(&Shape::List(Shape::Int(I8).into()), 0);
        let numbers = lists.iter().map(|list| {
            let number = |item: &Value| match item {
                Value::Bits(bits) => *bits as i8,
                other => panic!("{other:?} is not a number"),
            };
            list.parts().iter().map(number).collect::<Vec<_>>()
        });
        let long: Vec<_> = numbers.filter(|it| it.len() > 7 && it[0] < 0).collect();
        assert!(long.iter().any(|it| it.is_sorted() && it[7] > 0));
        assert!(long.iter().any(|it| !it.is_sorted()));
    }

    #[test]
    fn an_array_keeps_its_length() {
        let arrays = inputs(&Shape::Array(Shape::Bool.into(), 5), 0);
        assert!(arrays.iter().all(|array| array.parts().len() == 5));
    }
}
