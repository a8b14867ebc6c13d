//! One condition on both sides of a change, in each arrangement that a rule looks for.

use super::Generator;
use super::expression::Expression;
use super::function::Contract;

/// A function that has the value `x`. A condition calls it `$x` where it must not be a reference.
#[derive(Default)]
pub struct Stage<'a> {
    pub generics: &'a str,
    /// The parameters that a condition may read besides.
    pub numbers: &'a str,
    /// The type of `x`.
    pub ty: &'a str,
    /// Statements that declare `x`. Without them it is the last parameter, a `&mut`.
    pub setup: Option<&'a str>,
}

impl Generator {
    /// Writes the function, whose numbers are `a` and `b`, and returns its name.
    pub fn check_around(&mut self, stage: &Stage, condition: &Expression, change: &str) -> String {
        let Stage {
            generics,
            numbers,
            ty,
            setup,
        } = stage;
        let (parameter, place) = match setup {
            Some(_) => (String::new(), "x"),
            None => (format!(", x: &mut {ty}"), "(*x)"),
        };
        let check = if self.chance(50) {
            self.assertion(condition)
        } else {
            let callee = self.name("f");
            let contract = Contract {
                requires: Some(condition.clone()),
                ..Contract::new(self.dialect())
            };
            let header = format!("fn {callee}{generics}({numbers}, x: &{ty}) -> bool");
            let text = self.under_contract(&contract, &header, "", "true");
            self.source += &text.replace("$x", "(*x)");
            format!("{callee}(a, b, &$x);\n")
        };
        let body = match self.random.u8(..4) {
            0 => format!("{check}{change}{check}"),
            1 => format!("if !{condition} {{ return; }}\n{change}{check}"),
            2 => format!("for _ in 0..3 {{\n{check}{change}}}\n"),
            _ => format!("for at in 0..3 {{\n{check}if at == 1 {{\n{change}}}\n}}\n"),
        };
        let (name, setup) = (
            self.name("f"),
            setup.map_or(String::new(), |it| format!("{it}\n")),
        );
        self.source += &format!("fn {name}{generics}({numbers}{parameter}) {{\n{setup}{body}}}\n")
            .replace("$x", place);
        name
    }
}
