//! Functions with contracts in each dialect, and calls of them.

use std::rc::Rc;

use super::expression::Expression;
use super::integer::Int;
use super::scope::{Access, Exit, Output, Scope, State};
use super::statement::Statement;
use super::{Entry, Generator, attempt, declare_items};

const PARAMETERS: [&str; 3] = ["a", "b", "c"];

/// Gives a function's result, unless it panics.
type Run = Rc<dyn Fn(&mut State) -> Option<u128>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Asserts,
    Contracts,
    Anodized,
}

#[derive(Clone)]
pub struct Function {
    name: String,
    parameters: Vec<Int>,
    /// If it takes `v`, whether it may change it.
    changes_items: Option<bool>,
    output: Output,
    run: Run,
}

impl Function {
    fn call(
        &self,
        callee: &str,
        numbers: impl Iterator<Item = String>,
        items: [&str; 2],
    ) -> String {
        let items = self
            .changes_items
            .map(|it| items[usize::from(it)].to_owned());
        let arguments = Vec::from_iter(numbers.chain(items)).join(", ");
        format!("{callee}({arguments})")
    }
}

impl Output {
    /// The integer in a result.
    fn unwrapped(self, result: &str) -> String {
        format!(
            "{result}{}",
            if self.is_optional {
                ".unwrap_or(0)"
            } else {
                ""
            }
        )
    }
}

impl Generator {
    pub fn dialect(&mut self) -> Dialect {
        let dialects = [
            (if self.is_flat { 24 } else { 5 }, Dialect::Asserts),
            (3, Dialect::Contracts),
            (1, Dialect::Anodized),
        ];
        self.weighted(dialects.into_iter())
    }

    /// Functions that are run on every input, and those that they call.
    pub fn functions_case(&mut self) -> Entry {
        let (first, count) = (self.int(), self.pick(&[1, 1, 2, 2, 2, 3]));
        let parameters =
            Vec::from_iter((0..count).map(|_| if self.chance(70) { first } else { self.int() }));
        let item = (!self.is_flat && self.chance(30)).then_some(first);
        let mut scope = Scope::entry(&PARAMETERS, &parameters, item, self.random.bool());
        scope.can_change_items = self.chance(60);
        let roots = if self.is_flat { 5 } else { 1 };
        let mut entered = Vec::from_iter((0..roots).map(|_| self.function(scope.clone())));
        // A callee that is also run on every input must keep the checks that its callers establish.
        entered.extend(self.callees.clone().into_iter().filter(|_| self.chance(30)));
        let mut body = declare_items(item);
        for function in entered {
            let numbers = (function.parameters.iter().enumerate())
                .map(|(at, int)| format!("input.numbers[{}] as {int}", at % count));
            // Through a pointer, so that this is no call site.
            let blanks = "_, ".repeat(function.parameters.len())
                + ["", "&_", "&mut _"][function.changes_items.map_or(0, |it| 1 + usize::from(it))];
            let pointer = format!("({{ let f: fn({blanks}) -> _ = {}; f }})", function.name);
            let call = function.call(&pointer, numbers, ["&v[..]", "&mut v"]);
            body += &attempt(&call);
        }
        if item.is_some() {
            body += "harness::note(&v);\n";
        }
        Entry {
            parameters,
            item,
            body,
        }
    }

    /// Calls a function of this case, or a new one whose precondition is fitted to the arguments.
    pub fn call(&mut self, scope: &mut Scope) -> Statement {
        let fits = |it: &&Function| {
            it.changes_items
                .is_none_or(|changes| scope.item.is_some() && (scope.can_change_items || !changes))
        };
        let known = self
            .callees
            .iter()
            .rfind(fits)
            .cloned()
            .filter(|_| self.chance(45));
        let arguments = match &known {
            Some(known) => Vec::from_iter(
                known
                    .parameters
                    .iter()
                    .map(|&int| self.expression(scope, int, 0)),
            ),
            None => Vec::from_iter((0..self.random.u8(1..3)).map(|_| {
                let depth = self.pick(&[0, 0, 1]);
                self.any_expression(scope, depth)
            })),
        };
        let texts = Vec::from_iter(arguments.iter().map(|it| it.text.clone()));
        let ints = Vec::from_iter(arguments.iter().map(|it| it.int));
        let enter = move |state: &State| {
            let values = arguments
                .iter()
                .map(|it| it.of(state))
                .collect::<Option<_>>()?;
            Some(State {
                values,
                ..state.clone()
            })
        };
        let function = known.unwrap_or_else(|| {
            let mut entry = Scope {
                item: scope.item.filter(|_| self.chance(60)),
                can_change_items: scope.can_change_items && self.chance(40),
                states: scope.states.iter().filter_map(&enter).collect(),
                depth: scope.depth + 2,
                ..Scope::default()
            };
            for (name, int) in PARAMETERS.into_iter().zip(ints) {
                entry.declare(name, int, Access::Fixed);
            }
            let function = self.function(entry);
            self.callees.push(function.clone());
            function
        });
        let call = function.call(&function.name, texts.into_iter(), ["&v[..]", "v"]);
        let name = self.name("n");
        let text = format!("let {name} = {};\n", function.output.unwrapped(&call));
        let slot = scope.declare(&name, function.output.int, Access::Fixed);
        Statement::new(text, move |state| {
            let mut inner = enter(state).ok_or(Exit::Panic)?;
            state.set(slot, (function.run)(&mut inner).ok_or(Exit::Panic)?);
            state.items = inner.items;
            Ok(())
        })
    }

    /// Writes a function whose parameters are the scope's variables.
    fn function(&mut self, mut scope: Scope) -> Function {
        let (name, dialect, is_root) = (self.name("f"), self.dialect(), scope.depth == 0);
        let parameters = Vec::from_iter(scope.variables.iter().map(|it| it.int));
        let output = Output {
            int: if self.chance(75) {
                parameters[0]
            } else {
                self.int()
            },
            is_optional: self.chance(15),
        };
        let mut signature = Vec::new();
        for variable in &mut scope.variables {
            let is_mutable = self.chance(35);
            variable.access = if is_mutable {
                Access::Mutable
            } else {
                Access::Fixed
            };
            signature.push(format!(
                "{}{}: {}",
                if is_mutable { "mut " } else { "" },
                variable.place,
                variable.int
            ));
        }
        signature.extend(scope.item.map(|item| match scope.can_change_items {
            true => format!("v: &mut Vec<{item}>"),
            false => format!("v: &[{item}]"),
        }));
        let mut contract = Contract::new(dialect);
        let mut parts = Vec::new();
        if !is_root || self.chance(if self.is_flat { 10 } else { 40 }) {
            let claim = if is_root {
                self.condition(&scope)
            } else {
                self.claim(&scope)
            };
            scope = scope.given(&claim, true);
            parts.push(Statement::check(String::new(), claim.clone()));
            contract.requires = Some(claim);
        }
        let mut exit = scope.clone();
        if self.chance(if self.is_flat { 5 } else { 20 }) {
            let value = self.any_expression(&scope, 1);
            exit.declare(&contract.capturing(&value), value.int, Access::Fixed);
            // The body cannot name the capture, so its slot stands for a parameter there.
            let slot = scope.declare(&format!("(a as {})", value.int), value.int, Access::Fixed);
            parts.push(Statement::assign(String::new(), slot, value));
            scope.advance(&parts[parts.len() - 1].effect);
        }
        scope.output = Some(output);
        if is_root && !self.is_flat && self.chance(if scope.item.is_some() { 60 } else { 10 }) {
            for make in [Self::accumulator, Self::repetition] {
                parts.push(make(self, &mut scope));
                scope.advance(&parts[parts.len() - 1].effect);
            }
        }
        let count = self.random.usize(if self.is_flat {
            0..2
        } else if is_root && parts.len() < 2 {
            1..5
        } else {
            0..2
        });
        parts.push(self.statements(&mut scope, count));
        let depth = self.pick(&[0, 1, 1, 2]);
        let result = self.expression(&scope, output.int, depth);
        let tail = if output.is_optional {
            format!("Some({result})")
        } else {
            result.text.clone()
        };
        let Statement { text: body, effect } = Statement::sequence(parts);
        let run = Rc::new(move |state: &mut State| match effect(state) {
            Ok(()) => result.of(state),
            Err(Exit::Return(value)) => Some(value),
            Err(_) => None,
        });
        if is_root || self.chance(50) {
            let slot = exit.declare(&output.unwrapped("ret"), output.int, Access::Fixed);
            exit.states
                .retain_mut(|state| run(state).map(|value| state.set(slot, value)).is_some());
            contract.ensures = Some(match self.chance(60) {
                true => self.claim_about(&exit, exit.read(slot)),
                false => self.claim(&exit),
            });
        }
        let result = if output.is_optional {
            format!("Option<{}>", output.int)
        } else {
            output.int.to_string()
        };
        let header = format!("fn {name}({}) -> {result}", signature.join(", "));
        let text = self.under_contract(&contract, &header, &body, &tail);
        self.source += &text;
        Function {
            name,
            parameters,
            changes_items: scope.item.map(|_| scope.can_change_items),
            output,
            run,
        }
    }

    pub fn under_contract(
        &mut self,
        contract: &Contract,
        header: &str,
        body: &str,
        tail: &str,
    ) -> String {
        let Contract {
            dialect,
            requires,
            capture,
            ensures,
        } = contract;
        let each = |clause: &Option<Expression>, before: &str, after: &str| {
            clause
                .as_ref()
                .map_or(String::new(), |it| format!("{before}{it}{after}\n"))
        };
        let attributes = match dialect {
            Dialect::Asserts => {
                let [requires, ensures] = [requires, ensures]
                    .map(|it| it.as_ref().map_or(String::new(), |it| self.assertion(it)));
                let capture = each(capture, "let before = ", ";");
                return format!(
                    "{header} {{\n{requires}{capture}{body}let ret = {tail};\n{ensures}ret\n}}\n"
                );
            }
            Dialect::Contracts => {
                let mode = self.weighted([(12, "#["), (1, "#[debug_"), (1, "#[test_")].into_iter());
                each(requires, &format!("{mode}requires("), ")]")
                    + &each(ensures, "#[ensures(", ")]")
            }
            Dialect::Anodized => format!(
                "#[spec(\n{}{}{})]\n",
                each(requires, "requires: ", ","),
                each(capture, "captures: before = ", ","),
                each(ensures, "ensures: |ret| ", ","),
            ),
        };
        format!("{attributes}{header} {{\n{body}{tail}\n}}\n")
    }
}

pub struct Contract {
    pub dialect: Dialect,
    pub requires: Option<Expression>,
    /// A value from the entry, for the postcondition.
    pub capture: Option<Expression>,
    pub ensures: Option<Expression>,
}

impl Contract {
    pub fn new(dialect: Dialect) -> Contract {
        Contract {
            dialect,
            requires: None,
            capture: None,
            ensures: None,
        }
    }

    /// Captures a value, and returns what the postcondition calls it.
    pub fn capturing(&mut self, value: &Expression) -> String {
        self.capture = Some(value.clone());
        match self.dialect {
            Dialect::Contracts => format!("old({value})"),
            _ => "before".into(),
        }
    }
}
