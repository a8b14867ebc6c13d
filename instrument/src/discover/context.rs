//! What encloses a piece of code.

use std::rc::Rc;

use crate::attribute::{Attribute, Meta, mark_test_code, metas};
use crate::dialect::Spec;
use crate::layout::Home;
use crate::{CheckId, FunctionId};

#[derive(Clone)]
pub struct Context {
    /// The path of the enclosing item within its file.
    pub path: Rc<str>,
    pub function: Option<FunctionId>,
    pub in_test_code: bool,
    /// Whether it runs only with debug assertions.
    pub is_debug: bool,
    /// Whether its function is `unsafe`, or holds an `unsafe` block.
    pub near_unsafe: bool,
    pub within: Option<Within>,
    pub time: Time,
    pub quoted: Option<Quotation>,
    /// Whether it is in the definition of a macro.
    pub in_macro: bool,
    pub exported: bool,
    /// Where the `;`s lie that may end the macro's expansion.
    pub last_semicolons: Rc<[usize]>,
}

/// The innermost passage round some code.
#[derive(Clone, Copy)]
pub struct Within {
    pub passage: CheckId,
    /// Whether a `cfg` keeps all of it out of a release build.
    pub is_guarded: bool,
    /// How many loops and closures enclose it.
    pub repeats: usize,
}

/// When code runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Time {
    Run,
    /// In a `const fn`, or in a macro, which may be called in one.
    Either,
    Compile,
}

/// Code whose text may end up in a message, and so cannot be edited.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quotation {
    MacroArguments,
    /// It is in an item that an attribute macro is given.
    Attribute,
    Condition,
}

/// The `impl` or trait that a function is in.
pub struct Container {
    /// Or why its methods can have no hidden entry.
    pub home: Result<Home, String>,
    /// Those of its attributes that belong to a dialect.
    pub specs: Vec<Spec>,
    /// For a trait that wraps its methods, where our attribute goes.
    pub anchor: Option<usize>,
    /// An attribute that may change its methods in any way.
    pub foreign_attribute: Option<String>,
}

impl Context {
    pub fn file(in_test_code: bool) -> Self {
        Self {
            path: "".into(),
            function: None,
            in_test_code,
            is_debug: false,
            near_unsafe: false,
            within: None,
            time: Time::Run,
            quoted: None,
            in_macro: false,
            exported: false,
            last_semicolons: Rc::default(),
        }
    }

    /// Inside something that has these attributes.
    pub fn under(&self, attributes: &[Attribute]) -> Self {
        Self {
            in_test_code: self.in_test_code || mark_test_code(attributes),
            is_debug: self.is_debug || metas(attributes).any(Meta::implies_debug),
            ..self.clone()
        }
    }

    /// Inside an item of this name.
    pub fn item(&self, name: &str) -> Self {
        let path = if self.path.is_empty() {
            name.into()
        } else {
            format!("{}::{name}", self.path).into()
        };
        Self {
            path,
            function: None,
            within: None,
            ..self.clone()
        }
    }

    pub fn at(&self, time: Time) -> Self {
        Self {
            time,
            ..self.clone()
        }
    }

    pub fn quoting(&self, quotation: Quotation) -> Self {
        let quoted = if self.quoted == Some(Quotation::Condition) {
            self.quoted
        } else {
            Some(quotation)
        };
        Self {
            quoted,
            ..self.clone()
        }
    }

    /// Whether it is in a passage that a `cfg` keeps out of a release build.
    pub fn is_guarded(&self) -> bool {
        self.within.is_some_and(|it| it.is_guarded)
    }

    /// Why no flavour may touch a check here.
    pub fn fixed(&self) -> Option<&'static str> {
        Some(match self.quoted {
            _ if self.in_test_code => "it is test code",
            Some(Quotation::MacroArguments) => {
                "it is in the arguments of another macro, which may quote them"
            }
            Some(Quotation::Attribute) => "it is under an attribute macro, which may quote it",
            Some(Quotation::Condition) => "it is inside another check, whose message quotes it",
            None if self.time == Time::Compile => "it runs at compile time",
            None => return None,
        })
    }
}
