//! The one rewriter. A flavour only chooses what is put round each check.

mod applicable;
mod code;
mod edits;
mod entry;
mod guard;
mod harness;
mod library;
mod plan;
mod readable;
mod site_ends;
mod switch;
mod versions;
mod wrap;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

pub use harness::Harnesses;
pub use site_ends::SiteEnds;
pub use switch::Gate;

use crate::layout::{Form, Function, Layout};
use crate::support::CFG;
use crate::tokens::words_in;
use crate::{CheckId, CheckKind, FunctionId, Inventory, Skip};
use code::{Code, Treatment};
use edits::{Edits, Rank};
use entry::Entries;
use plan::Plan;

/// One of the programs that the sources can be turned into.
#[derive(Clone, Copy, Debug)]
pub enum Flavour<'a> {
    /// Counts and times each check.
    Probed,
    /// Shows the prover where each check lies: see [`marks`](crate::marks).
    Marked,
    /// Carries out the skips. Any that [`Inventory::can_apply`] refuses is ignored, and any subset
    /// of sound skips is sound, so one that does not compile can simply be left out.
    Pruned(&'a [Skip]),
    /// Like `Pruned`, and evaluates some checks that are [switched on](Inventory::switch_on) only
    /// when their gates say so. A gate for any other check is ignored.
    Gated {
        /// What is proved.
        skips: &'a [Skip],
        /// What is left to chance.
        gates: &'a BTreeMap<CheckId, Gate>,
    },
    /// Evaluates no check or capture outside tests, but for passages that a release build has too:
    /// only a proof can show that the program does without those.
    Unchecked,
    /// Lets some functions be called from outside, and reports on their contracts.
    Harnessed(&'a Harnesses),
}

impl Inventory {
    /// The new text of each file that changes, by its name. Files in
    /// `left_out` stay as they are, and skips that need them are ignored. Reads nothing from disk.
    pub fn rewrite(
        &self,
        flavour: Flavour,
        left_out: &BTreeSet<String>,
    ) -> BTreeMap<String, String> {
        self.rewrite_only(flavour, left_out, |_| true)
    }

    /// The part of [`Inventory::rewrite`]'s result whose files pass a test.
    pub fn rewrite_only(
        &self,
        flavour: Flavour,
        left_out: &BTreeSet<String>,
        is_wanted: impl Fn(&str) -> bool,
    ) -> BTreeMap<String, String> {
        let mut files = Rewriter::edits(self, flavour, left_out);
        files.retain(|file, _| is_wanted(file));
        self.apply(files)
    }

    fn apply(&self, files: BTreeMap<&str, Edits>) -> BTreeMap<String, String> {
        files
            .into_iter()
            .map(|(file, edits)| (file.to_owned(), edits.apply(&self.layout.files[file].text)))
            .collect()
    }
}

struct Rewriter<'a> {
    inventory: &'a Inventory,
    layout: &'a Layout,
    flavour: Flavour<'a>,
    plan: Plan<'a>,
    entries: Entries,
    /// How many checks of each file can be probed.
    probes: BTreeMap<&'a str, usize>,
}

type Files<'a> = BTreeMap<&'a str, Edits>;

impl<'a> Rewriter<'a> {
    fn edits(
        inventory: &'a Inventory,
        flavour: Flavour<'a>,
        left_out: &BTreeSet<String>,
    ) -> Files<'a> {
        let layout = &inventory.layout;
        let untouched = untouched_files(layout, left_out);
        let plan = match flavour {
            Flavour::Pruned(skips) | Flavour::Gated { skips, .. } => {
                Plan::new(inventory, skips, &untouched)
            }
            Flavour::Unchecked => Plan::unchecked(inventory),
            Flavour::Probed | Flavour::Marked | Flavour::Harnessed(_) => Plan::default(),
        };
        let mut probes = BTreeMap::new();
        for check in inventory.checks().filter(|check| check.unprobed.is_none()) {
            *probes.entry(check.position.file.as_str()).or_default() += 1;
        }
        let rewriter = Self {
            inventory,
            layout,
            flavour,
            entries: Entries::of(&plan, layout),
            plan,
            probes,
        };
        let mut files = Files::new();
        rewriter.statements(&mut files);
        rewriter.switches(&mut files);
        rewriter.counters(&mut files);
        rewriter.attributes(&mut files);
        rewriter.predicates(&mut files);
        rewriter.scopes(&mut files);
        rewriter.calls(&mut files);
        files.retain(|file, _| !untouched.contains(file));
        if matches!(flavour, Flavour::Marked) {
            // If a file is built unmarked after all, none of its calls can then pass for another.
            files
                .iter_mut()
                .for_each(|(file, edits)| edits.push_beyond_line_ends(&layout.files[*file].text));
        }
        files
    }

    fn code(&self, file: &str) -> Code {
        Code::new(
            self.layout.edition_of(file),
            self.probes.get(file).copied().unwrap_or(0),
        )
    }

    fn code_of(&self, check: CheckId) -> Code {
        let code = self.code(&self.inventory.checks[&check].position.file);
        code.in_const(self.layout.checks[&check].may_be_const)
    }

    fn treatment(&self, id: CheckId) -> Option<Treatment<'_>> {
        let is_switched_on = self.inventory.is_switched_on(id);
        let gate = match self.flavour {
            Flavour::Gated { gates, .. } if is_switched_on => gates.get(&id),
            _ => None,
        };
        // Only what a release build lacks as a whole may be left out by chance.
        let gate = gate.filter(|_| self.inventory.can_switch_on(id).is_ok());
        let tests = self.plan.tests.get(&id).map_or(&[][..], Vec::as_slice);
        let place = &self.layout.checks[&id];
        let is_foreign = self.inventory.checks[&id].package.is_dependency();
        match self.flavour {
            _ if self.inventory.is_fixed(id) => None,
            Flavour::Probed if self.inventory.is_only_counted(id) => None,
            Flavour::Probed => Some(Treatment::Probe),
            // It is never skipped, and its marks would change what other crates expand to.
            Flavour::Marked if place.exported && is_foreign => None,
            Flavour::Marked => Some(Treatment::Mark),
            _ if self.plan.always.contains(&id) => Some(Treatment::Skip),
            _ if gate.is_some() || !tests.is_empty() => Some(Treatment::SkipIf(tests, gate)),
            // Crates that use the macro must expand to what they did when it was marked.
            _ if place.exported && !is_foreign && self.is_for_shipping() => {
                matches!(place.form, Form::Assertion(_)).then_some(Treatment::Unmarked)
            }
            _ => is_switched_on.then_some(Treatment::Plain),
        }
    }

    /// Whether it makes a pruned or hardened build that differs from cargo's.
    fn is_for_shipping(&self) -> bool {
        matches!(self.flavour, Flavour::Pruned(_) | Flavour::Gated { .. })
            && !(self.plan.skips.is_empty() && self.inventory.switched_on.is_empty())
    }

    fn attributes(&self, files: &mut Files<'a>) {
        let mut insert = |function: &'a Function, attribute: String| {
            let text = match function.exported {
                true => format!(" #[cfg_attr({CFG}, {attribute})] "),
                false => format!(" #[{attribute}] "),
            };
            files
                .entry(&function.file)
                .or_default()
                .insert(function.anchor, Rank::Between, text);
        };
        let mut traits: BTreeMap<_, (&Function, String)> = BTreeMap::new();
        for (&id, function) in &self.layout.functions {
            let code = self.code(&function.file);
            let request = self.request(code, id, function);
            if request.is_empty() {
                continue;
            }
            let attribute = code.attribute("rewrite", &request);
            match function.member_line {
                None => insert(function, attribute),
                Some(line) => {
                    let (_, members) = traits
                        .entry((&function.file, function.anchor))
                        .or_insert((function, String::new()));
                    _ = write!(members, "{:?} {line} {{ {attribute} }} ", function.name);
                }
            }
        }
        for (member, members) in traits.into_values() {
            insert(
                member,
                self.code(&member.file).attribute("members", &members),
            );
        }
    }

    /// The arguments of a function's attribute, if it needs one.
    fn request(&self, code: Code, id: FunctionId, function: &Function) -> String {
        let mut request = String::new();
        let call = match self.flavour {
            Flavour::Harnessed(harnesses) => harnesses.get(&id),
            _ => None,
        };
        request.extend(call.map(|call| harness::request(code, id, call)));
        if function.is_expanded && matches!(self.flavour, Flavour::Marked) {
            request.push_str("expose ");
        }
        if function
            .conditions
            .iter()
            .flatten()
            .any(|&check| call.is_some() || self.treatment(check).is_some())
        {
            if call.is_some() || matches!(self.flavour, Flavour::Probed | Flavour::Marked) {
                request.push_str("observe ");
            }
            for checks in &function.conditions {
                let first = &self.inventory.checks[&checks[0]];
                let keyword = if first.kind == CheckKind::Capture {
                    "capture"
                } else {
                    "check"
                };
                let templates: String = checks
                    .iter()
                    .map(|&check| format!("{{ {} }}", self.template(check)))
                    .collect();
                _ = write!(request, "{keyword} {} [{templates}] ", first.position.line);
            }
        }
        if let Some(guards) = self.plan.guards.get(&id) {
            let guards: String = guards
                .iter()
                .map(|(number, test)| Code::declare_guard(*number, test))
                .collect();
            _ = write!(request, "prologue {{ {guards}}} ");
        }
        request.extend(self.entry_request(id, function));
        request
    }

    fn template(&self, id: CheckId) -> String {
        let code = self.code_of(id);
        if matches!(self.flavour, Flavour::Harnessed(_)) && self.inventory.is_clause(id) {
            return code.watched_condition(id);
        }
        let Some(treatment) = self.treatment(id) else {
            return String::new();
        };
        let place = &self.layout.checks[&id];
        let Form::Condition { reads } = &place.form else {
            return code.capture(id, treatment);
        };
        let is_quantified = words_in(&self.inventory.checks[&id].condition)
            .any(|word| matches!(word, "all" | "any" | "forall" | "exists"));
        let template = match treatment {
            Treatment::Probe if is_quantified && !place.may_be_const => {
                code.quantified_condition(id)
            }
            _ => {
                let skipped = reads.iter().filter(|(it, _)| self.plan.always.contains(it));
                code.condition(
                    id,
                    treatment,
                    &Vec::from_iter(skipped.map(|it| it.1.as_str())),
                )
            }
        };
        let needs_renaming = self.inventory.is_switched_on(id)
            && place
                .switch
                .as_ref()
                .is_ok_and(|it| it.debug_words.is_empty());
        match needs_renaming {
            true => format!("__switched_on {template}"),
            false => template,
        }
    }

    fn scopes(&self, files: &mut Files<'a>) {
        for (&id, place) in &self.layout.scopes {
            let code = self.code(&place.file);
            let text = match (self.flavour, self.plan.flags.get(&id)) {
                (Flavour::Marked, _) => code.scope_mark(id),
                (_, Some(flags)) => flags
                    .iter()
                    .map(|&number| code.declare_flag(number))
                    .collect(),
                (_, None) => continue,
            };
            files
                .entry(&place.file)
                .or_default()
                .insert(place.offset, Rank::Between, text);
        }
    }
}

/// The files that stay as they are.
fn untouched_files<'a>(layout: &'a Layout, left_out: &BTreeSet<String>) -> BTreeSet<&'a str> {
    let files = layout.files.iter();
    let stays = files.filter(|(path, file)| file.frozen.is_some() || left_out.contains(*path));
    stays.map(|(path, _)| path.as_str()).collect()
}
