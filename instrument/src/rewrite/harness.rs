//! Harnesses: code inside a function that calls it, wherever it is and however private.

use std::collections::BTreeMap;

use super::code::Code;
use crate::support::HARNESS;
use crate::{CheckId, FunctionId, Inventory};

/// For each function, a closure on one line that reads arguments from an `&mut Input` of
/// [`HARNESS`] and calls the function. It may name `std`, even in a `no_std` crate.
pub type Harnesses = BTreeMap<FunctionId, String>;

impl FunctionId {
    /// The name of its harness, which is in every executable that holds that harness.
    pub fn harness_name(self) -> String {
        format!("contract-prof-harness-{self}")
    }
}

impl Inventory {
    /// Why the function of a clause can have no harness.
    pub fn can_harness(&self, clause: CheckId) -> Result<(), String> {
        let check = self.check(clause).ok_or("it is not in the sources")?;
        let id = check.function_id.ok_or("it is written in a macro")?;
        match (&check.unprobed, &self.layout.functions[&id].entry) {
            (Some(why), _) => Err(why.clone()),
            _ if self.layout.checks[&clause].may_be_const => Err("it is a `const fn`".into()),
            (_, Ok(entry)) if entry.is_unsafe => Err("it is `unsafe`".into()),
            _ => Ok(()),
        }
    }
}

/// The part of a function's attribute that gives it a harness.
pub fn request(code: Code, function: FunctionId, call: &str) -> String {
    let (declare, name) = (code.path(HARNESS.name, "harness"), function.harness_name());
    format!("prologue {{ {declare}!({name:?}, {call}); }} ")
}
