//! Random expressions, each with its source text and a way to evaluate it.

use std::cmp::Ordering;
use std::rc::Rc;

use super::Generator;
use super::integer::{BOOL, Int, TYPES, U32, USIZE};
use super::scope::{Scope, State};

pub const COMPARISONS: [&str; 6] = ["<", "<=", "==", "!=", ">=", ">"];

type Evaluate = Rc<dyn Fn(&State) -> Option<u128>>;

#[derive(Clone)]
pub struct Expression {
    pub int: Int,
    /// It can stand as an operand or a receiver.
    pub text: String,
    /// The operator and operands of a comparison.
    pub sides: Option<(&'static str, String, String)>,
    evaluate: Evaluate,
}

impl Expression {
    pub fn new(int: Int, text: String, value: impl Fn(&State) -> Option<u128> + 'static) -> Self {
        Expression {
            int,
            text,
            sides: None,
            evaluate: Rc::new(value),
        }
    }

    pub fn constant(int: Int, value: u128) -> Self {
        Expression::new(int, int.literal(value), move |_| Some(int.cast(value)))
    }

    /// Its value, unless it panics.
    pub fn of(&self, state: &State) -> Option<u128> {
        (self.evaluate)(state)
    }

    /// The values that it takes, in order.
    pub fn values(&self, states: &[State]) -> Vec<u128> {
        let mut values = Vec::from_iter(states.iter().filter_map(|state| self.of(state)));
        values.sort_unstable_by_key(|&value| self.int.rank(value));
        values.dedup();
        values
    }

    /// The same value, written another way.
    pub fn written(&self, text: String) -> Self {
        Expression {
            text,
            sides: None,
            ..self.clone()
        }
    }

    pub fn cast(self, int: Int) -> Self {
        match self.int == int {
            true => self,
            false => Expression::new(int, format!("({self} as {int})"), move |state| {
                Some(int.cast(self.of(state)?))
            }),
        }
    }

    pub fn compare(&self, operator: &'static str, other: &Self) -> Self {
        let (a, b) = (self.clone(), other.clone());
        let test = match operator {
            "<" => Ordering::is_lt,
            "<=" => Ordering::is_le,
            "==" => Ordering::is_eq,
            "!=" => Ordering::is_ne,
            ">=" => Ordering::is_ge,
            _ => Ordering::is_gt,
        };
        let value = move |state: &State| {
            Some(test(a.int.rank(a.of(state)?).cmp(&a.int.rank(b.of(state)?))).into())
        };
        Expression {
            sides: Some((operator, self.text.clone(), other.text.clone())),
            ..Expression::new(BOOL, format!("({self} {operator} {other})"), value)
        }
    }

    /// `&&` or `||`.
    pub fn join(self, operator: &str, other: Self) -> Self {
        let decisive = u128::from(operator == "||");
        let text = format!("({self} {operator} {other})");
        Expression::new(BOOL, text, move |state| match self.of(state)? {
            value if value == decisive => Some(value),
            _ => other.of(state),
        })
    }

    /// Applies the operation that is written so.
    pub fn operate(self, text: &str, other: Self) -> Self {
        let int = self.int;
        let mut own = operations(int);
        let apply = own.find(|it| it.text == text).expect("it is listed").apply;
        let has_second = text.contains("$b") || text.contains("$n");
        let text = (text.replace("$t", int.name))
            .replace("$n", &other.clone().cast(U32).text)
            .replace("$a", &self.text)
            .replace("$b", &other.text);
        Expression::new(int, text, move |state| {
            let second = if has_second { other.of(state)? } else { 0 };
            apply(self.of(state)?, second, state.overflow_panics)
        })
    }

    /// Its values for each item of `v`, which it reads from a slot.
    pub fn of_items(&self, state: &State, slot: usize) -> Option<Vec<u128>> {
        let items = state.items.iter();
        items.map(|&it| self.of(&state.with(slot, it))).collect()
    }
}

impl std::fmt::Display for Expression {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.text)
    }
}

pub fn operations(int: Int) -> impl Iterator<Item = &'static super::integer::Operation> + Clone {
    let own = TYPES.iter().filter(move |(_, each, _)| *each == int);
    own.flat_map(|(.., tables)| tables.iter().copied().flatten())
}

impl Generator {
    pub fn int(&mut self) -> Int {
        self.weighted(TYPES.iter().map(|&(weight, int, _)| (weight, int)))
    }

    pub fn constant(&mut self, int: Int) -> Expression {
        let value = match self.random.u8(..10) {
            0..6 => self.random.u128(1..10),
            6 => self.random.u128(..5).wrapping_neg(),
            7 => self.pick(&int.edges()),
            _ => (1 << self.random.u32(3..int.bits.min(33))) - self.random.u128(..2),
        };
        Expression::constant(int, value)
    }

    /// A variable, most often a recent one.
    pub fn variable(&mut self, scope: &Scope) -> Expression {
        let slots = (0..scope.variables.len()).map(|slot| (1 + slot as u32, slot));
        scope.read(self.weighted(slots))
    }

    /// An expression of the type of one of the variables.
    pub fn any_expression(&mut self, scope: &Scope, depth: u32) -> Expression {
        let variable = self.variable(scope);
        match depth {
            0 => variable,
            _ if self.chance(25) => {
                let int = self.int();
                self.expression(scope, int, depth)
            }
            _ if scope.item.is_some() && self.chance(25) => self.expression(scope, USIZE, 0),
            _ => self.operation_on(scope, variable, depth),
        }
    }

    pub fn expression(&mut self, scope: &Scope, int: Int, depth: u32) -> Expression {
        match (self.random.u8(..20), scope.item) {
            (0..8, Some(item)) if depth == 0 => self.about_items(scope, item).cast(int),
            _ if depth == 0 => self.variable(scope).cast(int),
            (0..3, _) => self.any_expression(scope, depth - 1).cast(int),
            (3, _) => {
                let from = self.any_expression(scope, depth - 1);
                let text = format!("{int}::try_from({from}).unwrap_or(6)");
                Expression::new(int, text, move |state| {
                    let value = from.of(state)?;
                    let keeps_sign = int.signed == from.int.signed || (value as i128) >= 0;
                    Some(if int.cast(value) == value && keeps_sign {
                        value
                    } else {
                        6
                    })
                })
            }
            (4, _) => {
                let condition = self.condition(scope);
                let (a, b) = (
                    self.operand(scope, int, 0),
                    self.operand(scope, int, depth - 1),
                );
                let text = match self.chance(70) {
                    true => format!("(if {condition} {{ {a} }} else {{ {b} }})"),
                    false => format!("{condition}.then(|| {a}).unwrap_or_else(|| {b})"),
                };
                Expression::new(int, text, move |it| {
                    [&b, &a][condition.of(it)? as usize].of(it)
                })
            }
            _ => {
                let first = self.expression(scope, int, depth - 1);
                self.operation_on(scope, first, depth)
            }
        }
    }

    pub fn operation_on(&mut self, scope: &Scope, first: Expression, depth: u32) -> Expression {
        let text = self.weighted(operations(first.int).map(|it| (it.weight, it.text)));
        let is_hard = ["*", "/", "%", "mul", "div", "rem", "$n"]
            .iter()
            .any(|it| text.contains(it));
        let second = match is_hard && self.chance(if first.int.bits > 8 { 95 } else { 70 }) {
            true => self.constant(first.int),
            false => self.operand(scope, first.int, depth.saturating_sub(2)),
        };
        first.operate(text, second)
    }

    /// An operation that leaves only part of the type's range, so that bounds on it can be proved.
    pub fn narrowed(&mut self, value: Expression) -> Expression {
        let text = self.pick(&["($a % $b)", "($a / $b)", "($a & $b)", "$a.min($b)"]);
        let constant = Expression::constant(value.int, self.random.u128(2..20));
        value.operate(text, constant)
    }

    pub fn operand(&mut self, scope: &Scope, int: Int, depth: u32) -> Expression {
        match self.chance(45) {
            true => self.constant(int),
            false => self.expression(scope, int, depth),
        }
    }

    /// A test that some states pass and some fail, if a few tries find one.
    pub fn condition(&mut self, scope: &Scope) -> Expression {
        let mut tries = 4;
        loop {
            let depth = self.pick(&[0, 0, 0, 1]);
            let left = self.any_expression(scope, depth);
            let operator = self.pick(&COMPARISONS);
            let condition = left.compare(operator, &self.operand(scope, left.int, 0));
            let sample = Vec::from_iter(scope.states.iter().step_by(7).map(|it| condition.of(it)));
            let share = |value| sample.iter().filter(|&&it| it == Some(value)).count();
            tries -= 1;
            if tries == 0 || share(0) > 0 && share(1) * 5 > sample.len() {
                return condition;
            }
        }
    }

    /// A number that depends on `v`.
    fn about_items(&mut self, scope: &Scope, item: Int) -> Expression {
        let of = |int, text: &str, value: fn(&[u128], Int) -> Option<u128>| {
            Expression::new(int, text.into(), move |state| value(&state.items, int))
        };
        match self.random.u8(..14) {
            0..5 => of(USIZE, "v.len()", |v, _| Some(v.len() as u128)),
            5 => of(item, "v[0]", |v, _| v.first().copied()),
            6 => of(item, "v.last().copied().unwrap_or(1)", |v, _| {
                v.last().copied().or(Some(1))
            }),
            7 => of(item, "v.get(1).map_or(0, |it| *it)", |v, _| {
                v.get(1).copied().or(Some(0))
            }),
            8 => of(
                USIZE,
                "v[1..].len()",
                |v, _| Some(v.get(1..)?.len() as u128),
            ),
            9 => of(item, "v.iter().copied().max().unwrap_or(0)", |v, int| {
                v.iter().copied().max_by_key(|&it| int.rank(it)).or(Some(0))
            }),
            10 => of(item, &format!("v.iter().sum::<{item}>()"), |v, int| {
                Some(int.cast(v.iter().fold(0, |sum, &it| it.wrapping_add(sum))))
            }),
            choice => {
                let (name, slot) = (self.name("x"), scope.variables.len());
                let test = self.condition(&scope.for_each_item(&name, item));
                let text = match choice {
                    11 => format!("v.iter().position(|&{name}| {test}).unwrap_or(v.len())"),
                    _ => format!("v.iter().filter(|&&{name}| {test}).count()"),
                };
                Expression::new(USIZE, text, move |state| {
                    let passes = test.of_items(state, slot)?.into_iter();
                    Some(match choice {
                        11 => passes.take_while(|&it| it == 0).count() as u128,
                        _ => passes.sum(),
                    })
                })
            }
        }
    }
}
