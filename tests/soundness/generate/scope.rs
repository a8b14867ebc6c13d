//! What code at one point can name, and the states in which the inputs reach that point.

use std::rc::Rc;

use super::expression::Expression;
use super::inputs::inputs;
use super::integer::Int;

/// The memory of one run. It only steers the generator: the builds are compared with each other.
#[derive(Clone)]
pub struct State {
    pub values: Vec<u128>,
    /// The vector `v`.
    pub items: Vec<u128>,
    pub overflow_panics: bool,
}

/// How a statement ends, if not by going on to the next.
pub enum Exit {
    Panic,
    Break,
    Return(u128),
}

pub type Effect = Rc<dyn Fn(&mut State) -> Result<(), Exit>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Fixed,
    Mutable,
    /// The variable is a `Cell`.
    Shared,
}

#[derive(Clone)]
pub struct Variable {
    pub place: String,
    pub int: Int,
    pub access: Access,
}

/// A function's result: an integer, perhaps in an `Option`.
#[derive(Clone, Copy)]
pub struct Output {
    pub int: Int,
    pub is_optional: bool,
}

#[derive(Clone, Default)]
pub struct Scope {
    /// Each one's value lies at the same position in a state.
    pub variables: Vec<Variable>,
    /// The type of the items of `v`, if there is such a vector.
    pub item: Option<Int>,
    pub can_change_items: bool,
    pub states: Vec<State>,
    /// The conditions that have been tested on the way here.
    pub tested: Vec<Expression>,
    /// Absent where code may not return.
    pub output: Option<Output>,
    pub is_in_loop: bool,
    /// The blocks and calls round this point.
    pub depth: u32,
}

impl State {
    pub fn set(&mut self, slot: usize, value: u128) {
        self.values.resize(self.values.len().max(slot + 1), 0);
        self.values[slot] = value;
    }

    pub fn with(&self, slot: usize, value: u128) -> State {
        let mut state = self.clone();
        state.set(slot, value);
        state
    }
}

impl Scope {
    /// Variables with these names, which take all of their inputs.
    pub fn entry(names: &[&str], ints: &[Int], item: Option<Int>, overflow_panics: bool) -> Scope {
        let states = inputs(ints, item, &[]).into_iter().map(|input| State {
            values: input.numbers.into(),
            items: input.items,
            overflow_panics,
        });
        let mut scope = Scope {
            item,
            states: states.collect(),
            ..Scope::default()
        };
        for (&name, &int) in names.iter().zip(ints) {
            scope.declare(name, int, Access::Fixed);
        }
        scope
    }

    /// Returns the variable's slot, which each state must then be given.
    pub fn declare(&mut self, place: &str, int: Int, access: Access) -> usize {
        let place = place.into();
        self.variables.push(Variable { place, int, access });
        self.variables.len() - 1
    }

    /// Declares a variable that stands for an expression, or for 0 where that panics.
    pub fn bind(&mut self, place: &str, value: &Expression) {
        let slot = self.declare(place, value.int, Access::Fixed);
        for state in &mut self.states {
            state.set(slot, value.of(state).unwrap_or(0));
        }
    }

    pub fn read(&self, slot: usize) -> Expression {
        let Variable { place, int, access } = &self.variables[slot];
        let text = match access {
            Access::Shared => format!("{place}.get()"),
            _ => place.clone(),
        };
        Expression::new(*int, text, move |state| state.values.get(slot).copied())
    }

    /// The scope of code that runs only where a condition has this value.
    pub fn given(&self, condition: &Expression, value: bool) -> Scope {
        let mut scope = self.clone();
        (scope.states).retain(|state| condition.of(state) == Some(value.into()));
        scope.tested.push(condition.clone());
        scope
    }

    /// The scope of a closure that is given each item of `v` by this name.
    pub fn for_each_item(&self, name: &str, item: Int) -> Scope {
        let mut scope = self.clone();
        let slot = scope.declare(name, item, Access::Fixed);
        let each =
            |state: &State| Vec::from_iter(state.items.iter().map(|&it| state.with(slot, it)));
        scope.states = self.states.iter().step_by(2).flat_map(each).collect();
        scope.item = None;
        scope
    }

    pub fn advance(&mut self, effect: &Effect) {
        self.states.retain_mut(|state| effect(state).is_ok());
    }
}
