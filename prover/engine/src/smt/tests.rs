//! Random formulas mean the same after simplifying, and in each encoding.

use std::time::{Duration, Instant};

use num_bigint::BigInt;
use num_integer::Integer;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Grounding, Limits, Session, Theory, finite, lemmas, satisfy};
use crate::term::{Bounds, Op, Symbol, Term};

#[derive(Clone, Debug)]
enum Expression {
    Input(usize),
    Constant(i32),
    Apply(u8, Box<[Expression; 3]>),
}

const INPUTS: [(i32, i32); 3] = [(-128, 127), (0, 255), (0, 9)];

fn expressions() -> impl Strategy<Value = Expression> {
    let constants = prop_oneof![
        -9..10,
        (0..9).prop_map(|bit| 1 << bit),
        (1..9).prop_map(|bit| (1 << bit) - 1),
        Just(0xf0)
    ];
    let leaves = prop_oneof![
        (0..INPUTS.len()).prop_map(Expression::Input),
        constants.prop_map(Expression::Constant)
    ];
    leaves.prop_recursive(3, 16, 3, |parts| {
        (0..16u8, [parts.clone(), parts.clone(), parts])
            .prop_map(|(op, parts)| Expression::Apply(op, parts.into()))
    })
}

fn input(position: usize) -> Term {
    Term::symbol(Symbol(position as u32))
        .as_int(&Bounds::new(INPUTS[position].0, INPUTS[position].1))
}

impl Expression {
    /// Its term, and its value by plain arithmetic.
    fn meaning(&self, inputs: &[i32]) -> (Term, BigInt) {
        let (op, [(a, x), (b, y), (c, z)]) = match self {
            Expression::Input(position) => return (input(*position), inputs[*position].into()),
            Expression::Constant(value) => return (Term::int(*value), (*value).into()),
            Expression::Apply(op, parts) => (op, parts.each_ref().map(|part| part.meaning(inputs))),
        };
        let (zero, eight) = (BigInt::ZERO, Term::int(8));
        let (divisor, by) = (b.larger(&Term::int(0)), y.clone().max(zero.clone()));
        let (amount, shift) = (
            b.modulo(&eight),
            u8::try_from(y.mod_floor(&8.into())).unwrap(),
        );
        match op {
            0 => (a.add(&b), x + y),
            1 => (a.sub(&b), x - y),
            2 => (a.mul(&b), x * y),
            3 => (
                a.div(&divisor),
                if by == zero { zero } else { x.div_floor(&by) },
            ),
            4 => (
                a.modulo(&divisor),
                if by == zero { x } else { x.mod_floor(&by) },
            ),
            5 => (a.bitwise(Op::BitAnd, &b), x & y),
            6 => (a.bitwise(Op::BitOr, &b), x | y),
            7 => (a.bitwise(Op::BitXor, &b), x ^ y),
            8 => (a.shl(&amount), x << shift),
            9 => (a.shr(&amount), x >> shift),
            10 => (
                a.wrapped(&Bounds::of_width(8, true)),
                (x + 128u8).mod_floor(&256.into()) - 128,
            ),
            11 => (
                a.wrapped(&Bounds::of_width(4, false)),
                x.mod_floor(&16.into()),
            ),
            12 => (a.le(&b).ite(&c, &a), if x <= y { z } else { x }),
            13 => (
                a.equals(&b).or(&c.lt(&a)).indicator(),
                (x == y || z < x).into(),
            ),
            14 => (a.smaller(&b), x.min(y)),
            _ => {
                let sum = Term::sum(&Term::int(1), &input(2), |i| {
                    i.lt(&a).ite(&b, &i.equals(&amount).ite(&c, &Term::int(1)))
                });
                let term = |i: i32| {
                    if BigInt::from(i) < x {
                        y.clone()
                    } else if i == i32::from(shift) {
                        z.clone()
                    } else {
                        1.into()
                    }
                };
                (
                    sum,
                    if inputs[2] == 0 {
                        -term(0)
                    } else {
                        (1..inputs[2]).map(term).sum()
                    },
                )
            }
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn terms_keep_their_value(expression in expressions(), inputs in INPUTS.map(|(lo, hi)| prop_oneof![lo..=hi, Just(lo), Just(hi)])) {
        let (term, value) = expression.meaning(&inputs);
        let values: Vec<_> = (0..).map(Symbol).zip(inputs.map(Term::int)).collect();
        prop_assert!(term.bounds().contains(&Bounds::new(value.clone(), value.clone())));
        prop_assert_eq!(term.assign_all(&values), Term::int(value.clone()));

        let items = Term::symbol(Symbol(9));
        let reads = items.at(&term).as_bool().iff(&term.le(&Term::int(1)));
        prop_assert_eq!(finite::by_cases(&reads).assign_all(&values), reads.assign_all(&values));

        let limits = Limits { level: 3, deadline: Instant::now() + Duration::from_secs(600) };
        let mut formulas: Vec<Term> = (0..INPUTS.len()).map(|position| input(position).lies_in(&Bounds::new(inputs[position], inputs[position]))).collect();
        formulas.push(term.equals(&Term::int(value)));
        let may_hold = |formulas: &[Term], theory| Session::of(&Grounding::of(formulas, &[], 1, 0), formulas, &[], theory, limits).check(&[]);
        for theory in [Theory::Linear, Theory::Nonlinear, Theory::BitVector] {
            prop_assert_eq!(may_hold(&formulas, theory), Ok(true), "{:?} rules out the true value", theory);
        }
        prop_assert!(satisfy(&formulas, limits).is_ok_and(|session| session.is_some()));
        formulas[INPUTS.len()] = formulas[INPUTS.len()].not();
        prop_assert_eq!(may_hold(&formulas, Theory::BitVector), Ok(false));
        let ground = Grounding::of(&formulas, &[], 1, 0);
        if ground.has_bit_operations && !ground.has_vague_bits && !ground.has_products {
            prop_assert_eq!(may_hold(&formulas, Theory::Linear), Ok(false));
        }
    }
}

#[test]
fn counts_of_bits_keep_their_laws() {
    let word = Term::symbol(Symbol(9))
        .at(&Term::int(0))
        .as_int(&Bounds::new(0, 255));
    let mask = Term::int(1).shl(&input(2).modulo(&Term::int(8)));
    let hole = Term::int(255).sub(&mask);
    for (op, operand) in [(Op::BitOr, &mask), (Op::BitXor, &mask), (Op::BitAnd, &hole)] {
        let formulas = [word.bitwise(op, operand).ones().is_zero()];
        let laws = Grounding::of(&formulas, &[], 1, 0).arithmetic_laws;
        assert!(laws.iter().any(|law| law.contains(|it| *it == word.ones())));
        for (value, place) in (0..256).step_by(5).zip((0..10).cycle()) {
            let values = [
                (word.clone(), Term::int(value)),
                (input(2), Term::int(place)),
            ];
            assert!(Term::all(&laws).replace(&values).is_true());
        }
    }
}

#[test]
fn a_bit_operation_has_the_value_that_its_definition_gives() {
    let masks = [3, 30, 0x55, -4, -0x56].map(Term::int);
    for op in [Op::BitAnd, Op::BitOr, Op::BitXor] {
        for mask in masks.iter().chain([&input(2)]) {
            let term = input(0).bitwise(op.clone(), mask);
            // A mask of one run is arithmetic from the start.
            if *term.op() != op {
                continue;
            }
            let law = lemmas::definition(&term).unwrap().equals(&term);
            for (value, small) in (-128..128).zip((0..10).cycle()) {
                let values = [(Symbol(0), Term::int(value)), (Symbol(2), Term::int(small))];
                assert!(law.assign_all(&values).is_true(), "{term:?} at {value}");
            }
        }
    }
}
