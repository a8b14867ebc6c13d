//! One function's contract, and what becomes of it.

use std::collections::BTreeMap;

use contract_prof_instrument::{Check, CheckId, CheckKind, Inventory, Position};

/// The clauses of a function that has a postcondition. An invariant counts as both kinds.
#[derive(Debug, Default)]
pub struct Contract<'a> {
    pub preconditions: Vec<&'a Check>,
    /// At least one, in the order of the sources.
    pub postconditions: Vec<&'a Check>,
}

/// What is known about a contract in the end.
#[derive(Debug, Default)]
pub struct Verdicts {
    /// One for each postcondition.
    pub standings: Vec<Standing>,
    /// Ways in which its clauses are vacuous.
    pub warnings: Vec<(Position, String)>,
    /// What else went wrong when the function was called.
    pub notes: Vec<String>,
}

/// What is known about one postcondition.
#[derive(Debug)]
pub enum Standing {
    Proved,
    Refuted(Refutation),
    /// It passed for so many different inputs.
    Untouched(u64),
    /// No input reached it, for this reason.
    Untried(String),
}

/// Arguments that have broken a postcondition in a process of their own.
#[derive(Clone, Debug)]
pub struct Refutation {
    /// As in `left = &[], right = &[0]`.
    pub arguments: String,
    /// The message, if the condition panicked and was not simply false.
    pub panic: Option<String>,
    /// A test that fails until the function or its contract is mended.
    pub test: String,
}

impl<'a> Contract<'a> {
    /// Those outside tests whose function's path holds the filter, in the order of the sources.
    pub fn all(inventory: &'a Inventory, filter: Option<&str>) -> Vec<Contract<'a>> {
        let is_wanted = |check: &&Check| {
            inventory.is_clause(check.id)
                && !check.in_test_code
                && check.function.contains(filter.unwrap_or_default())
        };
        let mut checks: Vec<&Check> = inventory.checks().filter(is_wanted).collect();
        checks.sort_by_key(|check| (&check.position, &check.condition));
        let mut contracts = BTreeMap::<_, Contract>::new();
        for check in checks {
            let function = (&check.position.file, &check.function, check.function_id);
            let contract = contracts.entry(function).or_default();
            match check.kind {
                CheckKind::Ensures | CheckKind::InvariantExit => {
                    contract.postconditions.push(check)
                }
                _ => contract.preconditions.push(check),
            }
        }
        let mut contracts: Vec<Contract> = contracts.into_values().collect();
        contracts.retain(|contract| !contract.postconditions.is_empty());
        contracts.sort_by_key(|contract| &contract.first().position);
        contracts
    }

    /// Its first postcondition.
    pub fn first(&self) -> &'a Check {
        self.postconditions[0]
    }

    /// The function's own name.
    pub fn name(&self) -> &'a str {
        let path = &self.first().function;
        path.rsplit("::").next().unwrap_or(path)
    }

    /// Whether a name is the function's path, or whole segments at its end.
    pub fn is_named(&self, name: &str) -> bool {
        let before = self.first().function.strip_suffix(name);
        !name.is_empty() && before.is_some_and(|it| it.is_empty() || it.ends_with("::"))
    }

    pub fn clauses(&self) -> impl Iterator<Item = &'a Check> {
        self.preconditions
            .iter()
            .chain(&self.postconditions)
            .copied()
    }

    pub fn is_precondition(&self, id: CheckId) -> bool {
        self.preconditions.iter().any(|check| check.id == id)
    }

    pub fn is_postcondition(&self, id: CheckId) -> bool {
        self.postconditions.iter().any(|check| check.id == id)
    }
}
