//! Makes a finding simpler, one step at a time, for as long as it stays one.

use contract_prof_prover::{Shape, Value};

use super::number::{float, float_of, sign_and_size, signed};

type Values<'a> = Box<dyn Iterator<Item = Value> + 'a>;

/// The simplest value found that `still_fails`, which gives `None` to end the search.
pub fn shrink(
    shape: &Shape,
    mut value: Value,
    mut still_fails: impl FnMut(&Value) -> Option<bool>,
) -> Value {
    loop {
        let found = (in_step(shape, &value).chain(simpler(shape, &value)))
            .filter(|candidate| *candidate != value)
            .map_while(|candidate| Some((still_fails(&candidate)?, candidate)))
            .find(|(fails, _)| *fails);
        match found {
            Some((_, simpler)) => value = simpler,
            None => return value,
        }
    }
}

/// Changes to all parts at once, which keep equal numbers and equal lengths equal.
fn in_step<'a>(shape: &'a Shape, value: &'a Value) -> Values<'a> {
    let lists = shape
        .parts(value)
        .filter(|(shape, _)| shape.item().is_some());
    let shortest = lists.map(|(_, list)| list.parts().len()).min();
    let without = move |position: usize| {
        map_parts(shape, value, |shape, part| match shape.item() {
            Some(_) => cut(part.parts(), position, 1),
            None => part.clone(),
        })
    };
    let halved = std::iter::once_with(|| halved(shape, value));
    Box::new(halved.chain((0..shortest.unwrap_or(0)).map(without)))
}

fn map_parts(shape: &Shape, value: &Value, change: impl Fn(&Shape, &Value) -> Value) -> Value {
    let parts = shape.parts(value).map(|(shape, part)| change(shape, part));
    match value {
        Value::Bits(_) => value.clone(),
        Value::Parts(_) => Value::Parts(parts.collect()),
        Value::Case(case, _) => Value::Case(*case, parts.collect()),
    }
}

fn halved(shape: &Shape, value: &Value) -> Value {
    match (shape.plain(), value) {
        (Shape::Int(ty), Value::Bits(bits)) => {
            let (is_negative, size) = sign_and_size(*ty, *bits);
            signed(*ty, is_negative, size / 2)
        }
        _ => map_parts(shape, value, halved),
    }
}

fn cut(items: &[Value], start: usize, count: usize) -> Value {
    Value::Parts([&items[..start], &items[items.len().min(start + count)..]].concat())
}

/// Values that are each strictly simpler in one part, boldest first.
fn simpler<'a>(shape: &'a Shape, value: &'a Value) -> Values<'a> {
    let own: Values = match (shape.plain(), value) {
        (plain, Value::Bits(bits)) => return Box::new(simpler_scalars(plain, *bits).into_iter()),
        (Shape::Record(cases), Value::Case(case, fields)) => {
            let bare = (0..cases.len()).filter(move |&other| {
                cases[other].fields.is_empty() && (other < *case || !fields.is_empty())
            });
            Box::new(bare.map(|other| Value::Case(other, Vec::new())))
        }
        (_, Value::Parts(items)) if shape.item().is_some() => {
            let counts = halves(items.len() as u128).map(|count| count as usize);
            Box::new(counts.flat_map(move |count| {
                let starts = (0..items.len()).step_by(count);
                starts.map(move |start| cut(items, start, count))
            }))
        }
        _ => Box::new(std::iter::empty()),
    };
    let parts = shape.parts(value).enumerate();
    Box::new(own.chain(parts.flat_map(move |(position, (shape, part))| {
        simpler(shape, part).map(move |part| value.with_part(position, part))
    })))
}

/// A number, its half, and so on down to one.
fn halves(whole: u128) -> impl Iterator<Item = u128> {
    std::iter::successors(Some(whole), |part| Some(part / 2)).take_while(|&part| part > 0)
}

fn simpler_scalars(shape: &Shape, bits: u128) -> Vec<Value> {
    match *shape {
        Shape::Int(ty) => {
            let (is_negative, size) = sign_and_size(ty, bits);
            let smaller = halves(size).map(|step| signed(ty, is_negative, size - step));
            smaller.chain([signed(ty, false, size)]).collect()
        }
        Shape::Float(width) => {
            let number = float_of(width, bits);
            let plain = [0.0, 1.0, -1.0].into_iter();
            let plainer = plain.clone().take_while(|it| *it != number);
            let rounder = [(number / 2.0).trunc(), number.trunc(), number.abs()];
            let is_plain = plain.clone().any(|it| it == number);
            let rounder = rounder.into_iter().filter(|it| it.is_finite() && !is_plain);
            plainer.chain(rounder).map(|it| float(width, it)).collect()
        }
        Shape::Char => vec![Value::Bits('a'.into())],
        _ => vec![Value::Bits(0)],
    }
}

#[cfg(test)]
mod tests {
    use contract_prof_prover::mir::IntTy;

    use super::super::number::int;
    use super::*;

    const I64: IntTy = IntTy {
        bits: 64,
        signed: true,
        pointer_sized: false,
    };

    fn list(numbers: &[i128]) -> Value {
        Value::Parts(numbers.iter().map(|&it| int(I64, it)).collect())
    }

    #[test]
    fn a_number_shrinks_to_the_edge() {
        let fails = |value: &Value| match value {
            Value::Bits(bits) => Some(*bits as i64 <= -1000),
            _ => None,
        };
        let least = int(I64, i64::MIN.into());
        assert_eq!(shrink(&Shape::Int(I64), least, fails), int(I64, -1000));
    }

    #[test]
    fn lists_that_must_be_equal_shrink_together() {
        let shape = Shape::Tuple(vec![Shape::List(Shape::Int(I64).into()); 2]);
        let both = |numbers| Value::Parts(vec![list(numbers); 2]);
        let fails = |value: &Value| {
            let [left, right] = value.parts() else {
                return None;
            };
            Some(left == right && !left.parts().is_empty())
        };
        assert_eq!(shrink(&shape, both(&[9, -70, 4]), fails), both(&[0]));
    }
}
