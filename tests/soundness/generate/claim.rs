//! Conditions for checks. Each is fitted to the states that reach it, so that it is true of all of
//! them, or of all but the few at an edge.

use super::Generator;
use super::expression::{COMPARISONS, Expression};
use super::integer::{BOOL, I128};
use super::scope::Scope;

/// The percentage of fitted claims that are made to fail at an edge.
const NEARLY_TRUE: u8 = 40;

impl Generator {
    pub fn claim(&mut self, scope: &Scope) -> Expression {
        match (self.random.u8(..100), scope.item) {
            (0..22, _) if !scope.tested.is_empty() => self.pick(&scope.tested),
            (22..50, Some(item)) => {
                let (name, slot) = (self.name("x"), scope.variables.len());
                let inner = scope.for_each_item(&name, item);
                let each = self.claim_about(&inner, inner.read(slot));
                let text = match self.random.u8(..6) {
                    0 => format!("(!v.iter().any(|&{name}| !{each}))"),
                    1 => format!("forall(v.iter(), |&{name}| {each})"),
                    2 => format!("(0..v.len()).all(|at| {{ let {name} = v[at]; {each} }})"),
                    _ => format!("v.iter().all(|&{name}| {each})"),
                };
                Expression::new(BOOL, text, move |state| {
                    Some((!each.of_items(state, slot)?.contains(&0)).into())
                })
            }
            (50..58, _) => {
                let condition = self.condition(scope);
                let rest = self.claim(&scope.given(&condition, false));
                condition.join("||", rest)
            }
            (58..62, _) => self.claim(scope).join("&&", self.claim(scope)),
            (62..65, _) => {
                let (value, claim) = (self.variable(scope), self.claim(scope));
                claim.written(format!("({claim} && harness::note(&{value}))"))
            }
            (65..73, _) => self.no_overflow(scope),
            (73..83, _) if let Some(claim) = self.twin_claim(scope) => claim,
            (83..86, _) => self.threshold(scope),
            _ => {
                let depth = self.pick(&[0, 0, 0, 1, 1, 2]);
                let subject = self.any_expression(scope, depth);
                self.claim_about(scope, subject)
            }
        }
    }

    /// That an operation gives the same in a wider type, which tends to hold in a range.
    fn no_overflow(&mut self, scope: &Scope) -> Expression {
        let a = scope.read(0);
        let b = self.operand(scope, a.int, 0);
        let wide = if a.int.bits < 32 {
            super::integer::Int::new("i32", 32, true)
        } else {
            I128
        };
        let (narrow, exact) = self.pick(&[
            ("$a.wrapping_add($b)", "($a + $b)"),
            ("$a.saturating_sub($b)", "($a - $b)"),
            ("($a - $b)", "($a - $b)"),
            ("$a.saturating_add($b)", "($a + $b)"),
        ]);
        let exact = a.clone().cast(wide).operate(exact, b.clone().cast(wide));
        a.operate(narrow, b).cast(wide).compare("==", &exact)
    }

    /// A claim that holds on one side of some value of a parameter, and costs more than a guard.
    fn threshold(&mut self, scope: &Scope) -> Expression {
        let a = scope.read(0);
        let divisor = Expression::constant(a.int, self.random.u128(3..8));
        let bound = self.constant(a.int);
        (a.operate("($a / $b)", divisor)).compare(self.pick(&["<", "<=", ">="]), &bound)
    }

    pub fn claim_about(&mut self, scope: &Scope, subject: Expression) -> Expression {
        let int = subject.int;
        let is_near = self.chance(NEARLY_TRUE);
        if self.chance(35)
            && let Some(relation) = self.relation(scope, &subject, is_near)
        {
            return relation;
        }
        let seen = subject.values(&scope.states);
        let (Some(&least), Some(&most)) = (seen.first(), seen.last()) else {
            return subject.compare("!=", &self.constant(int));
        };
        let bound = |operator, value| subject.compare(operator, &Expression::constant(int, value));
        let gap = seen
            .windows(2)
            .map(|it| (it[0].wrapping_add(1), it[1]))
            .find(|(next, seen)| next != seen);
        let is_inside = |value: u128| int.cast(value) == value;
        match (self.random.u8(..5), is_near, gap) {
            (0 | 1, true, _) if seen.len() < 4 => bound("==", self.pick(&seen)),
            (0, true, _) => bound("!=", self.pick(&seen)),
            (0, false, Some((unseen, _))) if int.bits == 8 => bound("!=", unseen),
            (1 | 2, true, _) => bound(">", least),
            (1 | 2, false, _) if (least != 0 || int.signed) && is_inside(least.wrapping_sub(1)) => {
                bound(">=", least)
            }
            (_, true, _) => bound("<", most),
            _ if least == most => bound("==", most),
            _ => bound("<=", most),
        }
    }

    /// A comparison with another expression that fails in no state, or in few.
    fn relation(
        &mut self,
        scope: &Scope,
        subject: &Expression,
        is_near: bool,
    ) -> Option<Expression> {
        (0..3).find_map(|_| {
            let depth = self.pick(&[0, 0, 1]);
            let other = self.expression(scope, subject.int, depth);
            let sample = || scope.states.iter().step_by(3);
            let failures =
                |it: &Expression| sample().filter(|state| it.of(state) != Some(1)).count();
            let mut claims = COMPARISONS.map(|operator| subject.compare(operator, &other));
            self.random.shuffle(&mut claims);
            claims
                .into_iter()
                .filter(|_| other.text != subject.text)
                .find(|claim| match failures(claim) {
                    0 => !is_near,
                    failures => is_near && failures * 8 < sample().len(),
                })
        })
    }

    /// A statement that checks a claim.
    pub fn assertion(&mut self, claim: &Expression) -> String {
        let prefix = if self.chance(8) { "debug_" } else { "" };
        match &claim.sides {
            Some(("==", a, b)) if self.chance(70) => format!("{prefix}assert_eq!({a}, {b});\n"),
            Some(("!=", a, b)) if self.chance(50) => format!("{prefix}assert_ne!({a}, {b});\n"),
            _ if self.chance(10) => format!("{prefix}assert!({claim}, \"{}\");\n", self.name("m")),
            _ => format!("{prefix}assert!({claim});\n"),
        }
    }
}
