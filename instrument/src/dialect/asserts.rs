//! The standard `assert!` family.

use proc_macro2::TokenTree;

use crate::tokens::{expressions, text};

/// One of the six macros.
#[derive(Clone, Copy)]
pub struct Assert {
    /// Whether only debug assertions turn it on.
    pub debug: bool,
    /// The operator between its two operands, if it compares.
    operator: Option<&'static str>,
}

impl Assert {
    pub fn named(name: &str) -> Option<Self> {
        let plain = name.strip_prefix("debug_");
        let operator = match plain.unwrap_or(name) {
            "assert" => None,
            "assert_eq" => Some("=="),
            "assert_ne" => Some("!="),
            _ => return None,
        };
        Some(Self {
            debug: plain.is_some(),
            operator,
        })
    }

    /// What a call with these arguments tests.
    pub fn condition(self, arguments: &[TokenTree]) -> String {
        match (self.operator, &expressions(arguments)[..]) {
            (Some(operator), [left, right, ..]) => {
                format!("{} {operator} {}", text(left), text(right))
            }
            (None, [condition, ..]) => text(condition),
            _ => text(arguments),
        }
    }

    /// Whether it expands to a bare `match`, whose temporaries live until its statement ends.
    pub fn leaves_temporaries(self) -> bool {
        self.operator.is_some() && !self.debug
    }
}
