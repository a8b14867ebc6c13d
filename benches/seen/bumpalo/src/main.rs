//! Builds expression trees in an arena, evaluates them, and resets the arena.

#[allow(dead_code)]
#[path = "../../../rng.rs"]
mod rng;

use bumpalo::Bump;

enum Expression<'a> {
    Number(u64),
    Sum(&'a Expression<'a>, &'a Expression<'a>),
}

fn grow<'a>(arena: &'a Bump, rng: &mut rng::Rng, depth: u32) -> &'a Expression<'a> {
    arena.alloc(match depth == 0 || rng.below(8) == 0 {
        true => Expression::Number(rng.next() % 100),
        false => Expression::Sum(grow(arena, rng, depth - 1), grow(arena, rng, depth - 1)),
    })
}

fn value(expression: &Expression) -> u64 {
    match expression {
        Expression::Number(number) => *number,
        Expression::Sum(left, right) => value(left) + value(right),
    }
}

fn main() {
    let (mut rng, mut arena, mut sum) = (rng::rng(), Bump::new(), 0);
    for _ in 0..20_000 {
        sum += value(grow(&arena, &mut rng, 10));
        arena.reset();
    }
    println!("{sum}");
}
