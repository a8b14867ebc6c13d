//! The standard `assert!` family.

use proc_macro2::TokenTree;
use serde::{Deserialize, Serialize};

use crate::tokens::{expressions, text};

/// One of the six macros.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Assert {
    /// Whether only debug assertions turn it on.
    pub is_debug: bool,
    test: Test,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Test {
    True,
    Equal,
    Unequal,
}

impl Assert {
    pub fn named(name: &str) -> Option<Self> {
        let plain = name.strip_prefix("debug_");
        let test = match plain.unwrap_or(name) {
            "assert" => Test::True,
            "assert_eq" => Test::Equal,
            "assert_ne" => Test::Unequal,
            _ => return None,
        };
        Some(Self {
            is_debug: plain.is_some(),
            test,
        })
    }

    /// The one that a path from `std` or `core` names.
    pub fn at(path: &[String]) -> Option<Self> {
        match path {
            [root, name] if root == "std" || root == "core" => Self::named(name),
            _ => None,
        }
    }

    pub fn name(self) -> String {
        let prefix = if self.is_debug { "debug_" } else { "" };
        format!("{prefix}{}", self.release_name())
    }

    /// The name of the macro that does the same in every build.
    pub fn release_name(self) -> &'static str {
        match self.test {
            Test::True => "assert",
            Test::Equal => "assert_eq",
            Test::Unequal => "assert_ne",
        }
    }

    /// What a call with these arguments tests.
    pub fn condition(self, arguments: &[TokenTree]) -> String {
        match (self.test, &expressions(arguments)[..]) {
            (Test::True, [condition, ..]) => text(condition),
            (Test::Equal, [left, right, ..]) => format!("{} == {}", text(left), text(right)),
            (Test::Unequal, [left, right, ..]) => format!("{} != {}", text(left), text(right)),
            _ => text(arguments),
        }
    }

    /// Whether it expands to a bare `match`, whose temporaries live until its statement ends.
    pub fn leaves_temporaries(self) -> bool {
        self.test != Test::True && !self.is_debug
    }
}
