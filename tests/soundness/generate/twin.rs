//! Claims that would be true if one operation were another, as a prover might mistake it.

use super::Generator;
use super::expression::{Expression, operations};
use super::scope::{Scope, State};

/// Operations that agree on many operands. A claim is more often about the first of a pair.
const TWINS: &[[&str; 2]] = &[
    ["($a % $b)", "$a.rem_euclid($b)"],
    ["($a / $b)", "$a.div_euclid($b)"],
    ["($a / $b)", "$a.div_ceil($b)"],
    ["($a >> $n)", "$a.unbounded_shr($n)"],
    ["($a << $n)", "$a.unbounded_shl($n)"],
    ["($a + $b)", "$a.saturating_add($b)"],
    ["($a - $b)", "$a.saturating_sub($b)"],
    ["$a.wrapping_mul($b)", "$a.saturating_mul($b)"],
    ["$a.abs()", "$a.saturating_abs()"],
    ["(($a <= $b) as $t)", "(($a < $b) as $t)"],
    ["(($a >= $b) as $t)", "(($a > $b) as $t)"],
    ["($a as i8 as $t)", "($a as u8 as $t)"],
];

impl Generator {
    /// A claim about an operation that is true of its twin and false of itself.
    pub fn twin_claim(&mut self, scope: &Scope) -> Option<Expression> {
        let mut pair = self.pick(TWINS);
        if self.chance(25) {
            pair.reverse();
        }
        // Most twins part only where one of them would otherwise panic.
        let wrapping = |state: &State| State {
            overflow_panics: false,
            ..state.clone()
        };
        let states = Vec::from_iter(scope.states.iter().map(wrapping));
        (0..12).find_map(|_| {
            let int = self.int();
            let is_listed = |text: &&str| operations(int).any(|it| it.text == *text);
            pair.iter().all(is_listed).then_some(())?;
            let (a, b) = (self.variable(scope).cast(int), self.constant(int));
            let [real, twin] = pair.map(|text| a.clone().operate(text, b.clone()));
            let seen = twin.values(&states);
            let bound = |operator, &it| real.compare(operator, &Expression::constant(int, it));
            let claims = [
                bound(">=", seen.first()?),
                bound("<=", seen.last()?),
                real.compare("==", &twin),
            ];
            (claims.into_iter()).find(|claim| states.iter().any(|it| claim.of(it) == Some(0)))
        })
    }
}
