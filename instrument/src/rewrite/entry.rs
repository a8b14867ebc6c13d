//! Hidden entries, and the calls that are sent to them.
//!
//! A function on a route is split in three layers, of which only the middle one is left in the
//! compiled program:
//!
//! - Its *body* takes tickets, and is always inlined.
//! - Each [`Version`] calls the body, most with constant tickets. It has the attributes of the
//!   original, which is itself the version that skips nothing. So it is inlined, called and
//!   generated just as the original is.
//! - A *hidden entry* picks the version for a call's tickets, and is always inlined.
//!
//! A hidden entry is an associated function, since those can be called from anywhere without an
//! import, whatever modules lie between. That of a free function belongs to a type at its crate's
//! root. Its name holds the function's id, so a call reaches it or does not compile.

use std::collections::{BTreeMap, BTreeSet};

use super::code::Code;
use super::edits::{Edits, Rank};
use super::plan::{Call, Plan, Ticket};
use super::versions::{self, Version};
use super::{Files, Rewriter};
use crate::layout::{Callee, Entry, Function, Home, Layout};
use crate::{FunctionId, SiteId};

const HOLDER: &str = "__ContractProf";

/// The hidden entries that a plan needs.
#[derive(Default)]
pub struct Entries {
    of_functions: BTreeMap<FunctionId, Vec<Hidden>>,
    /// The position of each call's entry among those of its callee.
    of_calls: BTreeMap<SiteId, usize>,
}

#[derive(PartialEq)]
struct Hidden {
    /// What it picks from. The last is taken when no other fits.
    versions: Vec<Version>,
    /// Whether another crate calls it. If not, it must not make the function an exported symbol.
    is_public: bool,
}

impl Entries {
    pub fn of(plan: &Plan, layout: &Layout) -> Self {
        let mut entries = Self::default();
        for (site, mut versions) in versions::of_calls(plan) {
            let step = &plan.calls[&site].step;
            let function = &layout.functions[&step.callee];
            // Each version would return a type of its own.
            if versions.len() > 1 && function.entry.as_ref().is_ok_and(|it| it.returns_opaque) {
                versions = [Version::Open].into();
            }
            let crates = |file| &layout.files[file].targets;
            let hidden = Hidden {
                versions: versions.into_iter().collect(),
                is_public: !crates(&step.site.position.file).is_subset(crates(&function.file)),
            };
            let all = entries.of_functions.entry(step.callee).or_default();
            let position = all.iter().position(|it| *it == hidden);
            entries.of_calls.insert(site, position.unwrap_or(all.len()));
            all.extend(position.is_none().then_some(hidden));
        }
        entries
    }
}

impl<'a> Rewriter<'a> {
    /// The `entry` argument of a function's attribute, if it needs one.
    pub(super) fn entry_request(&self, id: FunctionId, function: &Function) -> Option<String> {
        let writer = Writer {
            code: self.code(&function.file),
            prefix: prefix(id, function),
            entry: function.entry.as_ref().ok()?,
            tickets: self.plan.entries.get(&id)?.len(),
        };
        Some(writer.request(&self.entries.of_functions[&id]))
    }

    pub(super) fn calls(&self, files: &mut Files<'a>) {
        let mut with_free_entries = BTreeSet::new();
        for call in self.plan.calls.values() {
            self.redirect(
                files.entry(&call.step.site.position.file).or_default(),
                call,
            );
            let callee = &self.layout.functions[&call.step.callee];
            with_free_entries.extend(call.step.callee_crate.as_ref().map(|_| &callee.file));
        }
        let roots = with_free_entries.into_iter();
        for root in BTreeSet::from_iter(roots.flat_map(|file| self.inventory.roots_of(file))) {
            // On a line of its own, in case the last is a comment.
            let holder = format!("\n#[doc(hidden)] pub enum {HOLDER} {{}}\n");
            let end = self.layout.files[root].text.len();
            (files.entry(root).or_default()).insert(end, Rank::Before, holder);
        }
    }

    fn redirect(&self, edits: &mut Edits, call: &Call) {
        let (step, place) = (&call.step, call.step.place);
        let function = &self.layout.functions[&step.callee];
        if let Callee::Path { range, cast, .. } = &place.callee {
            if let Some(krate) = &step.callee_crate {
                let path = range.start..place.name_range.start;
                edits.replace(path, format!(" {krate}::{HOLDER}::"));
            }
            let home = function.entry.as_ref().map(|entry| &entry.home);
            if let (Some(cast), Ok(Home::TraitImpl(_))) = (cast, home) {
                edits.replace(cast.clone(), String::new());
            }
        }
        let code = self.code(&step.site.position.file);
        let tickets = (0..self.plan.entries[&step.callee].len())
            .map(|position| code.ticket(call.tickets.get(&position).copied()));
        let number = self.entries.of_calls[&step.site.id];
        let name = format!("{}_entry_{number}", prefix(step.callee, function));
        edits.redirect(place, name, &Vec::from_iter(tickets).join(", "));
    }
}

fn prefix(id: FunctionId, function: &Function) -> String {
    format!("__{}_{id}", function.name)
}

/// Writes the three layers of one function.
struct Writer<'a> {
    code: Code,
    prefix: String,
    entry: &'a Entry,
    tickets: usize,
}

impl Writer<'_> {
    fn request(&self, hidden: &[Hidden]) -> String {
        let Entry {
            visibility,
            name,
            home,
            ..
        } = self.entry;
        let versions = BTreeSet::from_iter(hidden.iter().flat_map(|it| &it.versions));
        let versions = versions.into_iter().filter(|it| !is_original(it));
        let mut private = "__common_attributes #[inline(always)] __function ".to_owned();
        private.extend(versions.map(|it| self.version(it)));
        let entries: String = hidden
            .iter()
            .enumerate()
            .map(|it| self.hidden(it))
            .collect();
        // A function stays in the module or with the type of the original, and so in its codegen unit.
        let (inside, beside) = match home {
            Home::Module => (
                format!("{private} impl crate::{HOLDER} {{ {entries} }}"),
                String::new(),
            ),
            Home::TraitImpl(home) => (
                format!(
                    "use {} as _; {} {{ {private} {entries} }}",
                    home.import, home.header
                ),
                String::new(),
            ),
            Home::InherentImpl | Home::Trait => (String::new(), private + &entries),
        };
        let (left_trait, types) = match home {
            Home::TraitImpl(home) => (home.path.as_str(), home.associated_types.join(" ")),
            _ => ("", String::new()),
        };
        let (signature, call) = (
            self.signature(name, false),
            self.call_body(&vec![false; self.tickets]),
        );
        format!(
            "entry {}_body ({}) ({left_trait}) [{types}] \
             {{ __attributes {visibility} {signature} {{ {inside} {call} }} {beside} }} ",
            self.prefix,
            self.parameters()
        )
    }

    fn version(&self, version: &Version) -> String {
        let call = match version {
            Version::Fixed(skips) => self.call_body(skips),
            Version::Open => self.call(&self.sibling("body"), &self.own_tickets()),
        };
        let name = format!("{}_{}", self.prefix, suffix(version));
        let signature = self.signature(&name, *version == Version::Open);
        format!("__attributes {signature} {{ {call} }} ")
    }

    fn hidden(&self, (number, hidden): (usize, &Hidden)) -> String {
        let visibility = match self.entry.home {
            Home::Trait => "",
            _ if hidden.is_public => "pub",
            _ => "pub(crate)",
        };
        let (last, others) = (hidden.versions.split_last()).expect("a call runs some version");
        let branches: String = (others.iter())
            .map(|it| format!("if {} {{ {} }} else ", self.fits(it), self.call_version(it)))
            .collect();
        let signature = self.signature(&format!("{}_entry_{number}", self.prefix), true);
        format!(
            "__common_attributes #[inline(always)] {visibility} {signature} {{ {branches}{{ {} }} }} ",
            self.call_version(last)
        )
    }

    /// Whether the tickets at hand say what a version assumes.
    fn fits(&self, version: &Version) -> String {
        let Version::Fixed(skips) = version else {
            return "true".to_owned();
        };
        let test = |(&skips, ticket)| {
            let test = if skips {
                "Ticket::skips"
            } else {
                "Ticket::always_checks"
            };
            format!("{}({ticket})", self.code.library(test))
        };
        Vec::from_iter(skips.iter().zip(self.own_tickets()).map(test)).join(" && ")
    }

    fn call_version(&self, version: &Version) -> String {
        let name = &self.entry.name;
        match (version, &self.entry.home) {
            (Version::Open, _) => self.call(&self.sibling(&suffix(version)), &self.own_tickets()),
            _ if !is_original(version) => self.call(&self.sibling(&suffix(version)), &[]),
            (_, Home::Module) => self.call(name, &[]),
            (_, Home::TraitImpl(home)) => {
                self.call(&format!("<Self as {}>::{name}", home.path), &[])
            }
            (_, Home::InherentImpl | Home::Trait) => self.call(&format!("Self::{name}"), &[]),
        }
    }

    fn call_body(&self, skips: &[bool]) -> String {
        let ticket = |&skips: &bool| self.code.ticket(skips.then_some(Ticket::Skip));
        self.call(
            &self.sibling("body"),
            &Vec::from_iter(skips.iter().map(ticket)),
        )
    }

    /// The path of the body or of a version.
    fn sibling(&self, suffix: &str) -> String {
        let is_free = matches!(self.entry.home, Home::Module);
        format!(
            "{}{}_{suffix}",
            if is_free { "" } else { "Self::" },
            self.prefix
        )
    }

    fn call(&self, path: &str, tickets: &[String]) -> String {
        let arguments = [&self.entry.arguments, tickets].concat().join(", ");
        let call = format!("{path}{}({arguments})", self.entry.turbofish);
        match self.entry.is_unsafe {
            true => format!("unsafe {{ {call} }}"),
            false => call,
        }
    }

    fn signature(&self, name: &str, takes_tickets: bool) -> String {
        let Entry {
            qualifiers,
            generics,
            parameters,
            result,
            ..
        } = self.entry;
        let tickets = if takes_tickets {
            self.parameters()
        } else {
            String::new()
        };
        format!("{qualifiers} {name}{generics}({parameters} {tickets}) {result}")
    }

    fn own_tickets(&self) -> Vec<String> {
        let ticket = |position| self.code.ticket(Some(Ticket::Parameter(position)));
        (0..self.tickets).map(ticket).collect()
    }

    fn parameters(&self) -> String {
        let ticket = self.code.library("Ticket");
        (self.own_tickets().iter())
            .map(|name| format!("{name}: {ticket}, "))
            .collect()
    }
}

fn is_original(version: &Version) -> bool {
    matches!(version, Version::Fixed(skips) if !skips.contains(&true))
}

fn suffix(version: &Version) -> String {
    match version {
        Version::Fixed(skips) => skips.iter().map(|&it| if it { 's' } else { 'c' }).collect(),
        Version::Open => "open".to_owned(),
    }
}
