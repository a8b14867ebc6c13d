//! Random statements: checks, and the writes, branches, loops and calls that come between them.

use std::rc::Rc;

use super::Generator;
use super::expression::Expression;
use super::integer::{U8, USIZE};
use super::scope::{Access, Effect, Exit, Scope, State};

/// Blocks and calls nest no deeper.
pub const DEEPEST: u32 = 3;

pub struct Statement {
    pub text: String,
    pub effect: Effect,
}

impl Statement {
    pub fn new(text: String, effect: impl Fn(&mut State) -> Result<(), Exit> + 'static) -> Self {
        let effect = Rc::new(effect);
        Statement { text, effect }
    }

    pub fn sequence(parts: Vec<Statement>) -> Statement {
        let text = parts.iter().map(|part| part.text.as_str()).collect();
        Statement::new(text, move |state| {
            parts.iter().try_for_each(|it| (it.effect)(state))
        })
    }

    pub fn check(text: String, claim: Expression) -> Statement {
        Statement::new(text, move |state| match claim.of(state) {
            Some(1) => Ok(()),
            _ => Err(Exit::Panic),
        })
    }

    pub fn assign(text: String, slot: usize, value: Expression) -> Statement {
        Statement::new(text, move |state| {
            state.set(slot, value.of(state).ok_or(Exit::Panic)?);
            Ok(())
        })
    }

    fn branch(text: String, condition: Expression, arms: [Effect; 2]) -> Statement {
        Statement::new(text, move |state| {
            arms[1 - condition.of(state).ok_or(Exit::Panic)? as usize](state)
        })
    }
}

impl Generator {
    /// Leaves the scope as it is after the statements.
    pub fn statements(&mut self, scope: &mut Scope, count: usize) -> Statement {
        let parts = (0..count).map(|_| {
            let statement = self.statement(scope);
            scope.advance(&statement.effect);
            statement
        });
        Statement::sequence(parts.collect())
    }

    fn statement(&mut self, scope: &mut Scope) -> Statement {
        let nests = u32::from(scope.depth + 1 < DEEPEST && !self.is_flat);
        type Make = fn(&mut Generator, &mut Scope) -> Statement;
        let kinds: [(u32, Make); 8] = [
            (10, Self::declaration),
            (if scope.is_in_loop { 16 } else { 9 }, Self::write),
            (if scope.is_in_loop { 10 } else { 6 }, Self::check),
            (3, Self::early_exit),
            (3 * nests, Self::branch),
            (3 * nests * u32::from(!scope.is_in_loop), Self::repetition),
            (
                7 * u32::from(scope.depth < DEEPEST && !self.is_flat),
                Self::call,
            ),
            (4 * nests, Self::check_twice),
        ];
        self.weighted(kinds.into_iter())(self, scope)
    }

    fn declaration(&mut self, scope: &mut Scope) -> Statement {
        let depth = self.pick(&[1, 1, 2, 3]);
        let value = self.any_expression(scope, depth);
        self.declare(scope, value)
    }

    /// Keeps a value in some kind of place.
    pub fn declare(&mut self, scope: &mut Scope, value: Expression) -> Statement {
        let name = self.name("n");
        let (holder, place, access) = match self.random.u8(..20) {
            0 => (
                format!("(0u8, {value})"),
                format!("{name}.1"),
                Access::Mutable,
            ),
            1 => (
                format!("[{value}; 2]"),
                format!("{name}[1]"),
                Access::Mutable,
            ),
            2 => (
                format!("Box::new({value})"),
                format!("(*{name})"),
                Access::Mutable,
            ),
            3 => (
                format!("&mut {{ {value} }}"),
                format!("(*{name})"),
                Access::Mutable,
            ),
            4 => (
                format!("Holder {{ held: {value} }}"),
                format!("{name}.held"),
                Access::Mutable,
            ),
            5 => (
                format!("Some({value})"),
                format!("{name}.unwrap()"),
                Access::Fixed,
            ),
            6 => (
                format!("std::cell::Cell::new({value})"),
                name.clone(),
                Access::Shared,
            ),
            _ => (value.text.clone(), name.clone(), Access::Mutable),
        };
        let slot = scope.declare(&place, value.int, access);
        Statement::assign(format!("let mut {name} = {holder};\n"), slot, value)
    }

    pub fn write(&mut self, scope: &mut Scope) -> Statement {
        if let Some(item) = scope
            .item
            .filter(|_| scope.can_change_items && self.chance(40))
        {
            let value = self.operand(scope, item, 1);
            return self.change_items(value);
        }
        let slots =
            (0..scope.variables.len()).filter(|&it| scope.variables[it].access != Access::Fixed);
        let slots = Vec::from_iter(slots);
        if slots.is_empty() {
            return self.declaration(scope);
        }
        let [slot, other] = [(); 2].map(|()| self.pick(&slots));
        let [own, second] = [slot, other].map(|slot| scope.variables[slot].clone());
        let value = match self.chance(70) {
            true => self.operation_on(scope, scope.read(slot), 1),
            false => self.operand(scope, own.int, 1),
        };
        let place = &own.place;
        let can_alias = slot != other && own.int == second.int && second.access == Access::Mutable;
        let text = match self.random.u8(..14) {
            _ if own.access == Access::Shared => format!("{place}.set({value});\n"),
            0..4 if can_alias => {
                let (condition, second) = (self.condition(scope), second.place);
                let target = format!("if {condition} {{ &mut {place} }} else {{ &mut {second} }}");
                let text = format!("{{ let it = {value}; let to = {target}; *to = it; }}\n");
                let arms = [slot, other]
                    .map(|it| Statement::assign(String::new(), it, value.clone()).effect);
                return Statement::branch(text, condition, arms);
            }
            4 => format!("{{ let it = {value}; harness::set(&mut {place}, it); }}\n"),
            5 => format!("{{ let it = {value}; std::mem::replace(&mut {place}, it); }}\n"),
            6 => format!("(|| {place} = {value})();\n"),
            7 => format!("assert!({{ {place} = {value}; true }});\n"),
            _ => format!("{place} = {value};\n"),
        };
        Statement::assign(text, slot, value)
    }

    fn change_items(&mut self, value: Expression) -> Statement {
        // Each with the least length that it does not panic for.
        type Change = (&'static str, usize, fn(&mut Vec<u128>, u128));
        let changes: [Change; 7] = [
            ("v.push(it)", 0, |v, it| v.push(it)),
            ("v.pop()", 0, |v, _| _ = v.pop()),
            ("v[0] = it", 1, |v, it| v[0] = it),
            ("v.truncate(2)", 0, |v, _| v.truncate(2)),
            ("v.reverse()", 0, |v, _| v.reverse()),
            ("v.fill(it)", 0, |v, it| v.fill(it)),
            ("v.insert(1, it)", 1, |v, it| v.insert(1, it)),
        ];
        let (text, least, change) = self.pick(&changes);
        Statement::new(format!("{{ let it = {value}; {text}; }}\n"), move |state| {
            let value = value.of(state).filter(|_| state.items.len() >= least);
            change(&mut state.items, value.ok_or(Exit::Panic)?);
            Ok(())
        })
    }

    pub fn check(&mut self, scope: &mut Scope) -> Statement {
        let claim = self.claim(scope);
        scope.tested.push(claim.clone());
        Statement::check(self.assertion(&claim), claim)
    }

    /// One check on both sides of a write, which may or may not touch what it reads.
    fn check_twice(&mut self, scope: &mut Scope) -> Statement {
        let claim = self.condition(scope);
        let [before, after] =
            [(); 2].map(|()| Statement::check(self.assertion(&claim), claim.clone()));
        scope.advance(&before.effect);
        Statement::sequence(vec![before, self.write(scope), after])
    }

    fn early_exit(&mut self, scope: &mut Scope) -> Statement {
        let Some(output) = scope.output else {
            return self.write(scope);
        };
        let stays = self.condition(scope);
        let value = self.operand(scope, output.int, 0);
        let breaks = scope.is_in_loop && self.chance(60);
        let text = match output.is_optional {
            _ if breaks => format!("if !{stays} {{ break; }}\n"),
            true => format!("{stays}.then_some(())?;\n"),
            false => format!("if !{stays} {{ return {value}; }}\n"),
        };
        scope.tested.push(stays.clone());
        Statement::new(text, move |state| {
            match stays.of(state).ok_or(Exit::Panic)? {
                1 => Ok(()),
                _ if breaks => Err(Exit::Break),
                _ if output.is_optional => Err(Exit::Return(0)),
                _ => Err(value.of(state).map_or(Exit::Panic, Exit::Return)),
            }
        })
    }

    fn branch(&mut self, scope: &mut Scope) -> Statement {
        let condition = self.condition(scope);
        let [yes, no] = [(true, 1..3), (false, 0..2)].map(|(value, count)| {
            let (mut arm, count) = (scope.given(&condition, value), self.random.usize(count));
            arm.depth += 1;
            self.statements(&mut arm, count)
        });
        let text = format!("if {condition} {{\n{}}} else {{\n{}}}\n", yes.text, no.text);
        Statement::branch(text, condition, [yes.effect, no.effect])
    }

    /// A loop. The checks in its body are fitted to the first time round, and one that may head it
    /// to every time.
    pub fn repetition(&mut self, scope: &mut Scope) -> Statement {
        let (name, mut inner) = (self.name("i"), scope.clone());
        (inner.depth, inner.is_in_loop) = (scope.depth + 1, true);
        let item = scope.item.filter(|_| self.chance(75));
        let slot = inner.declare(&name, item.unwrap_or(U8), Access::Fixed);
        let times = (self.variable(scope).cast(U8)).operate(
            "($a % $b)",
            Expression::constant(U8, self.random.u128(3..7)),
        );
        let (mut head, mut tail, mut stored) = (String::new(), String::new(), None);
        match (item, self.random.u8(..4)) {
            (Some(item), 0 | 1) if scope.can_change_items => {
                (inner.item, inner.can_change_items) = (None, false);
                // Any of them may read `v`, which this loop has borrowed.
                inner.tested.clear();

                let value = self.operation_on(&inner, inner.read(slot), 1);
                head = format!("for at in v.iter_mut() {{\nlet {name}: {item} = *at;\n");
                (tail, stored) = (format!("*at = {value};\n"), Some(value));
            }
            (Some(_), 2) => head = format!("for at in 0..v.len() {{\nlet {name} = v[at];\n"),
            (Some(_), _) => {
                inner.can_change_items = false;
                head += &format!("for &{name} in v.iter() {{\n");
            }
            (None, 0) => {
                head = format!(
                    "let (mut {name}, {name}_end) = (0u8, {times});\nwhile {name} < {name}_end {{\n"
                );
                tail += &format!("{name} += 1;\n");
            }
            (None, _) => head = format!("for {name} in 0..{times} {{\n"),
        }
        let steps = move |state: &State| match item {
            Some(_) => state.items.clone(),
            None => Vec::from_iter(0..times.of(state).unwrap_or(0)),
        };
        let first = |state: &State| Some(state.with(slot, *steps(state).first()?));
        inner.states = scope.states.iter().filter_map(first).collect();
        let (mut top, count) = (inner.clone(), self.random.usize(1..4));
        let body = self.statements(&mut inner, count);
        let run = move |state: &mut State, visit: &mut dyn FnMut(&State)| {
            for (at, step) in steps(state).into_iter().enumerate() {
                state.set(slot, step);
                visit(state);
                match (body.effect)(state) {
                    Err(Exit::Break) => break,
                    other => other?,
                }
                if let Some(value) = &stored {
                    state.items[at] = value.of(state).ok_or(Exit::Panic)?;
                }
            }
            Ok(())
        };
        if self.chance(40) {
            top.states.clear();
            for state in scope.states.iter().step_by(2) {
                let _ = run(&mut state.clone(), &mut |it| top.states.push(it.clone()));
            }
            head += &self.check(&mut top).text;
        }
        let text = format!("{head}{}{tail}}}\n", body.text);
        Statement::new(text, move |state| run(state, &mut |_| ()))
    }

    /// A counter or total for a loop to work on.
    pub fn accumulator(&mut self, scope: &mut Scope) -> Statement {
        let int = self.pick(&[USIZE, U8, scope.item.unwrap_or(U8)]);
        let start = Expression::constant(int, self.random.u128(..2));
        self.declare(scope, start)
    }
}
