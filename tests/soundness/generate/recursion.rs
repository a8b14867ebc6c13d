//! Recursive functions, with checks that are true at every depth, or only near the ends.

use super::expression::Expression;
use super::function::Contract;
use super::integer::{Int, U8};
use super::repeat::Stage;
use super::scope::{Access, Scope, State};
use super::{Entry, Generator, attempt};

/// The parameter `n` starts below this, which is more than the prover unrolls.
const DEEPEST: u128 = 20;

/// `f(n, a)` is `base` if `n` is 0, and otherwise `combined`, which reads `f(smaller, next)`.
struct Recurrence {
    smaller: Expression,
    next: Expression,
    base: Expression,
    combined: Expression,
}

impl Recurrence {
    /// The state of each call that returns, from the innermost, with its result in slot 2.
    fn calls(&self, mut state: State) -> Option<Vec<State>> {
        if state.values[0] == 0 {
            return Some(vec![state.with(2, self.base.of(&state)?)]);
        }
        let (n, a) = (self.smaller.of(&state)?, self.next.of(&state)?);
        let mut calls = self.calls(state.with(0, n).with(1, a))?;
        state.set(2, calls.last()?.values[2]);
        calls.push(state.with(2, self.combined.of(&state)?));
        Some(calls)
    }
}

impl Generator {
    pub fn recursion_case(&mut self) -> Entry {
        let int = self.int();
        let calls = [(); 2].map(|()| self.recursive_functions(int)).concat();
        Entry::of_two([U8, int], None, &calls)
    }

    /// Writes one function that calls itself or two that call each other, and returns calls of them.
    fn recursive_functions(&mut self, int: Int) -> String {
        let mut entry = Scope::entry(&["n", "a"], &[U8, int], None, self.random.bool());
        (entry.states.iter_mut()).for_each(|state| state.values[0] %= DEEPEST);
        let (operator, bound) = (self.pick(&["<=", ">=", "!="]), self.constant(int));
        let requires = (self.chance(50)).then(|| entry.read(1).compare(operator, &bound));
        if let Some(requires) = &requires {
            entry = entry.given(requires, true);
        }
        // `?` leaves without checking the postcondition, so induction may not assume that.
        let leaves = self.chance(25).then(|| self.condition(&entry));
        let (output, result, some, exit_early) = match leaves {
            Some(stays) => (
                format!("Option<{int}>"),
                format!("ret.unwrap_or({})", self.constant(int)),
                "Some",
                format!("{stays}.then_some(())?;\n"),
            ),
            None => (int.to_string(), "ret".into(), "", String::new()),
        };
        let mut exit = entry.clone();
        exit.declare(&result, int, Access::Fixed);
        let recurrence = self.recurrence(&entry, &exit);
        let depth = self.pick(&[1, 2, 3, usize::MAX, usize::MAX, usize::MAX]);
        let calls = (entry.states.iter()).filter_map(|state| recurrence.calls(state.clone()));
        exit.states = calls.flat_map(|it| it.into_iter().take(depth)).collect();
        let ensures = self.claim_about(&exit, exit.read(2));

        let Recurrence {
            smaller,
            next,
            base,
            combined,
        } = recurrence;
        let effect = self.pick(&["", "", "harness::note(&a); "]);
        let names = Vec::from_iter((0..self.pick(&[1, 1, 2])).map(|_| self.name("f")));
        for (at, name) in names.iter().enumerate() {
            let contract = Contract {
                requires: requires.clone().filter(|_| at == 0 || self.chance(50)),
                ensures: (at == 0 || self.chance(50)).then(|| ensures.clone()),
                ..Contract::new(self.dialect())
            };
            let callee = &names[(at + 1) % names.len()];
            let again = self.chance(40).then(|| self.assertion(&ensures));
            let tail = format!(
                "if n == 0 {{ {effect}{some}({base}) }} else {{
let ret = {callee}({smaller}, {next});
{}{some}({combined})
}}",
                again.unwrap_or_default()
            );
            let header = format!("fn {name}(n: u8, a: {int}) -> {output}");
            let text = self.under_contract(&contract, &header, &exit_early, &tail);
            self.source += &text;
        }

        // What the innermost call does is out of sight from this depth.
        let call = result.replace("ret", &format!("{}(a % 4 + 4, $x)", names[0]));
        let condition = (exit.read(2).written(call)).compare("!=", &self.constant(int));
        let stage = Stage {
            numbers: &format!("a: u8, b: {int}"),
            ty: int.name,
            setup: Some("let mut x = b;"),
            ..Stage::default()
        };
        let change = self.pick(&["", "", "x ^= 1;\n"]);
        let user = self.check_around(&stage, &condition, change);
        attempt(&format!("{}(a % {DEEPEST}, b)", names[0])) + &attempt(&format!("{user}(a, b)"))
    }

    fn recurrence(&mut self, entry: &Scope, exit: &Scope) -> Recurrence {
        let (step, by) = self.pick(&[
            ("($a - $b)", 1),
            ("($a / $b)", 2),
            ("$a.saturating_sub($b)", 3),
        ]);
        let [next, combined] = [(entry, 1), (exit, 2)].map(|(scope, slot)| {
            let value = scope.read(slot);
            match self.random.u8(..4) {
                0 => value,
                1 => self.narrowed(value),
                _ => self.operation_on(scope, value, 1),
            }
        });
        Recurrence {
            smaller: entry.read(0).operate(step, Expression::constant(U8, by)),
            next,
            base: self.narrowed(entry.read(1)),
            combined,
        }
    }
}
