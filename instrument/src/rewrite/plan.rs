//! Turns skips into what each check, call, function and scope must do.

use std::collections::{BTreeMap, BTreeSet};

use super::applicable::Step;
use super::guard;
use crate::layout::{DebugOnly, Form};
use crate::{CheckId, FunctionId, Inventory, ScopeId, SiteId, Skip, When};

#[derive(Default)]
pub struct Plan<'a> {
    /// The skips that it carries out.
    pub skips: Vec<&'a Skip>,
    pub always: BTreeSet<CheckId>,
    /// For other checks: the tests of which any one skips them.
    pub tests: BTreeMap<CheckId, Vec<Test>>,
    /// The number and code of each guard that a function evaluates on entry.
    pub guards: BTreeMap<FunctionId, Vec<(usize, String)>>,
    /// The numbers of the flags that a scope declares.
    pub flags: BTreeMap<ScopeId, Vec<usize>>,
    /// Each hidden entry's slots, with their positions among its tickets.
    pub entries: BTreeMap<FunctionId, BTreeMap<Slot<'a>, usize>>,
    pub calls: BTreeMap<SiteId, Call<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Guard(usize),
    Ticket(Ticket),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ticket {
    Skip,
    Flag(usize),
    /// One of the enclosing function's own.
    Parameter(usize),
}

/// What a ticket is for. Routes of different lengths never share a slot, so that a call either
/// starts what it passes in a slot or hands it on, and never has two tickets to merge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot<'a> {
    check: CheckId,
    calls_before: usize,
    calls_after: &'a [SiteId],
}

pub struct Call<'a> {
    pub step: Step<'a>,
    /// By position. The others say "check".
    pub tickets: BTreeMap<usize, Ticket>,
}

impl<'a> Plan<'a> {
    /// Skips every check that can be.
    pub fn unchecked(inventory: &Inventory) -> Self {
        let checks = inventory.layout.checks.iter();
        let skippable = checks.filter(|(_, place)| match &place.form {
            Form::Capture { kept } => kept.is_none(),
            Form::Passage(it) => {
                matches!(it.debug, Some(DebugOnly::Attribute(_) | DebugOnly::Test(_)))
            }
            _ => true,
        });
        Self {
            always: skippable.map(|(id, _)| *id).collect(),
            ..Self::default()
        }
    }

    pub fn new(inventory: &'a Inventory, skips: &'a [Skip], left_out: &BTreeSet<&str>) -> Self {
        let can_apply = |skip: &&Skip| {
            inventory.can_apply(skip).is_ok()
                && inventory.files_changed_by(skip).is_disjoint(left_out)
        };
        let skips: BTreeSet<_> = skips.iter().filter(can_apply).collect();
        let (total, mut partial): (Vec<_>, Vec<_>) =
            skips.into_iter().partition(|skip| skip.is_total());

        let mut plan = Self::default();
        let asked: BTreeSet<_> = total.iter().map(|skip| skip.check).collect();
        for skip in total {
            if inventory.checks[&skip.check]
                .serves
                .iter()
                .all(|reader| asked.contains(reader))
            {
                plan.always.insert(skip.check);
                plan.skips.push(skip);
            }
        }
        partial.retain(|skip| !plan.always.contains(&skip.check));
        // Of two skips along one route, the wider leaves out all that the other does.
        partial.sort_by_key(|skip| (skip.check, &skip.route, narrowness(inventory, skip)));
        partial.dedup_by(|next, kept| {
            !kept.route.is_empty() && (kept.check, &kept.route) == (next.check, &next.route)
        });
        for skip in partial {
            plan.add(inventory, skip);
        }
        plan
    }

    fn add(&mut self, inventory: &'a Inventory, skip: &'a Skip) {
        let steps = inventory.steps(skip).expect("the skip can be applied");
        let mut callees: BTreeMap<_, _> = BTreeMap::new();
        let agrees = |step: &Step| {
            let planned = self
                .calls
                .get(&step.site.id)
                .map_or(step.callee, |call| call.step.callee);
            *callees.entry(step.site.id).or_insert(planned) == step.callee
        };
        if !steps.iter().all(agrees) {
            return;
        }
        let number = self.skips.len();
        self.skips.push(skip);
        let test = match &skip.when {
            // The library tests these itself.
            When::Implied(_) => return,
            _ if inventory.is_predicate(skip.check) => return,
            When::Always => Test::Ticket(self.pass_along(skip, steps, Ticket::Skip)),
            When::AfterFirst(scope) => {
                self.flags.entry(*scope).or_default().push(number);
                Test::Ticket(self.pass_along(skip, steps, Ticket::Flag(number)))
            }
            When::InRange(guard) => {
                let code = inventory
                    .function_of(&inventory.checks[&skip.check])
                    .and_then(|(id, function)| {
                        Ok((id, guard::expression(guard, function.parameters.as_ref()?)?))
                    });
                let (function, code) = code.expect("the skip can be applied");
                self.guards
                    .entry(function)
                    .or_default()
                    .push((number, code));
                Test::Guard(number)
            }
        };
        let tests = self.tests.entry(skip.check).or_default();
        if !tests.contains(&test) {
            tests.push(test);
        }
    }

    /// Hands a ticket down a route, and returns what the check's function knows it as.
    fn pass_along(&mut self, skip: &'a Skip, steps: Vec<Step<'a>>, mut ticket: Ticket) -> Ticket {
        for (index, step) in steps.into_iter().enumerate() {
            let slot = Slot {
                check: skip.check,
                calls_before: index,
                calls_after: &skip.route[index + 1..],
            };
            let slots = self.entries.entry(step.callee).or_default();
            let next = slots.len();
            let position = *slots.entry(slot).or_insert(next);
            let call = self.calls.entry(step.site.id).or_insert_with(|| Call {
                step,
                tickets: BTreeMap::new(),
            });
            call.tickets.insert(position, ticket);
            ticket = Ticket::Parameter(position);
        }
        ticket
    }
}

/// Least for a skip that always applies, and then by how deep its scope lies.
fn narrowness(inventory: &Inventory, skip: &Skip) -> Option<usize> {
    let When::AfterFirst(scope) = &skip.when else {
        return None;
    };
    inventory.sites[skip.route.first()?]
        .scopes
        .iter()
        .position(|each| each == scope)
}
