//! The code that each flavour puts round a check.
//!
//! Words that start with two underscores and no `contract_prof` are placeholders, which
//! `support/macros` fills in.

use super::Gate;
use super::plan::{Test, Ticket};
use crate::marks::{BEGIN, END, END_CAPTURE, SCOPE};
use crate::support::{HARNESS, LIBRARY, MACROS, RUNTIME};
use crate::{CheckId, ScopeId};

/// An inlined probe takes several times as long to compile as a small check does.
const MAX_INLINED_PROBES: usize = 256;

const BY_CALL: &str = ", by_call";

const WAS_IDLE: &str = "__is_quantified && __contract_prof_met.is_lowered()";

pub const TOKEN: &str = "__contract_prof_token";

/// What is done to one check.
#[derive(Clone, Copy)]
pub enum Treatment<'a> {
    /// Nothing but to switch it on.
    Plain,
    /// It always runs, in the shape that its marks gave it.
    Unmarked,
    Probe,
    Mark,
    Skip,
    /// It is skipped if any test holds, or if its gate is shut.
    SkipIf(&'a [Test], Option<&'a Gate>),
}

/// What goes before the name of a crate. In 2015 a leading `::` would mean this crate's root, and
/// later it is what `no_implicit_prelude` needs.
pub fn root(edition: u16) -> &'static str {
    if edition == 2015 { "" } else { "::" }
}

/// An id, as generated code spells it.
pub fn literal(id: u64) -> String {
    format!("{id:#018x}_u64")
}

/// Writes code for one file.
#[derive(Clone, Copy)]
pub struct Code {
    root: &'static str,
    /// What a probe takes after the id.
    probe: &'static str,
}

impl Code {
    pub fn new(edition: u16, probes: usize) -> Self {
        Self {
            root: root(edition),
            probe: if probes > MAX_INLINED_PROBES {
                BY_CALL
            } else {
                ""
            },
        }
    }

    /// For a check that may be evaluated at compile time, or not.
    pub fn in_const(self, may_be_const: bool) -> Self {
        let probe = if may_be_const {
            ", in_const"
        } else {
            self.probe
        };
        Self { probe, ..self }
    }

    /// For a check that may be skipped: whether to evaluate it, and the statements that follow it
    /// once it has passed.
    pub fn runs(self, treatment: Treatment) -> (String, String) {
        let Treatment::SkipIf(tests, gate) = treatment else {
            return ("false".to_owned(), String::new());
        };
        let mut runs: Vec<_> = tests
            .iter()
            .map(|it| format!("!{}", self.test(it)))
            .collect();
        let mut passed = self.passed(tests);
        // With debug assertions on, the check is one of the build's own, and no gate may stop it.
        if let Some(Gate { test, after }) = gate {
            let release = "#[cfg(not(debug_assertions))]";
            runs.push(format!(
                "({{ #[cfg(debug_assertions)] {{ true }} {release} {{ {test} }} }})"
            ));
            passed += &format!("{release} {{ {after}; }} ");
        }
        (runs.join(" && "), passed)
    }

    pub fn begin(self, id: CheckId) -> String {
        self.mark(BEGIN, id.0, "")
    }

    pub fn end(self, id: CheckId, passed: &str) -> String {
        self.mark(END, id.0, &format!(", {passed}"))
    }

    /// The template of a condition in an attribute. It names the skipped captures that it reads.
    pub fn condition(self, id: CheckId, treatment: Treatment, skipped_captures: &[&str]) -> String {
        match treatment {
            Treatment::Probe => {
                let (enter, leave) = self.probe(id);
                format!("{{ let {TOKEN} = {enter}; __evaluate; {leave}; __passed }}")
            }
            Treatment::Plain | Treatment::Unmarked => "{ __evaluate; __passed }".to_owned(),
            Treatment::Mark => {
                let (begin, end) = (self.begin(id), self.end(id, "__passed"));
                format!("if {begin} {{ __evaluate; {end} }} else {{ true }}")
            }
            Treatment::Skip => {
                let recall = |name| {
                    format!(
                        "let {name} = {}(&{name}); ",
                        self.library("Capture::recall")
                    )
                };
                let recalls: String = skipped_captures.iter().map(recall).collect();
                format!("if false {{ {recalls}__evaluate; __passed }} else {{ true }}")
            }
            Treatment::SkipIf(..) => {
                let (runs, passed) = self.runs(treatment);
                format!(
                    "if {runs} {{ __evaluate; if __passed {{ {passed}}} __passed }} else {{ true }}"
                )
            }
        }
    }

    /// The probed template of a condition that may hold a quantifier. An evaluation in which that
    /// meets no item is also counted under [`CheckId::idle`].
    pub fn quantified_condition(self, id: CheckId) -> String {
        let (declare, (enter, leave)) = (self.declare_met(), self.probe(id));
        let (idle, _) = Code {
            probe: BY_CALL,
            ..self
        }
        .probe(id.idle());
        format!(
            "{{ {declare}let {TOKEN} = {enter}; __evaluate_noting; {leave}; \
             if {WAS_IDLE} {{ let {TOKEN} = {idle}; {leave}; }} __passed }}"
        )
    }

    /// The template of a condition of a function that has a harness.
    pub fn watched_condition(self, id: CheckId) -> String {
        let [begin, end] = [BEGIN, END].map(|name| self.path(HARNESS.name, name));
        let (declare, id) = (self.declare_met(), literal(id.0));
        format!(
            "{{ {declare}{begin}({id}); __evaluate_noting; {end}({id}, __passed, {WAS_IDLE}) }}"
        )
    }

    fn declare_met(self) -> String {
        format!(
            "let __contract_prof_met = &{}(); ",
            self.library("Met::lowered")
        )
    }

    /// The template of a capture.
    pub fn capture(self, id: CheckId, treatment: Treatment) -> String {
        match treatment {
            Treatment::Probe => {
                let (enter, leave) = self.probe(id);
                format!("let {TOKEN} = {enter}; let __name = __value; {leave};")
            }
            Treatment::Mark => {
                let (begin, end) = (self.begin(id), self.mark(END_CAPTURE, id.0, ", &__name"));
                format!("{begin}; let __name = __value; {end};")
            }
            Treatment::Skip => {
                let capture = self.library("Capture");
                format!(
                    "let __name = if false {{ {capture}::Taken(__value) }} else {{ {capture}::Skipped }};"
                )
            }
            Treatment::Plain | Treatment::Unmarked | Treatment::SkipIf(..) => {
                unreachable!("a capture is skipped always or never")
            }
        }
    }

    pub fn scope_mark(self, id: ScopeId) -> String {
        format!("{}; ", self.mark(SCOPE, id.0, ""))
    }

    pub fn declare_flag(self, number: usize) -> String {
        format!(
            "let __contract_prof_flag_{number} = {}(); ",
            self.library("Flag::lowered")
        )
    }

    pub fn declare_guard(number: usize, test: &str) -> String {
        format!("let __contract_prof_guard_{number} = {test}; ")
    }

    /// With none, the ticket that says "check".
    pub fn ticket(self, ticket: Option<Ticket>) -> String {
        match ticket {
            None => self.library("Ticket::CHECK"),
            Some(Ticket::Skip) => self.library("Ticket::SKIP"),
            Some(Ticket::Flag(number)) => format!(
                "{}(&__contract_prof_flag_{number})",
                self.library("Flag::ticket")
            ),
            Some(Ticket::Parameter(position)) => format!("__contract_prof_ticket_{position}"),
        }
    }

    /// What goes between the brackets of one of our attributes.
    pub fn attribute(self, name: &str, arguments: &str) -> String {
        format!("{}{}::{name}({arguments})", self.root, MACROS.name)
    }

    pub fn library(self, path: &str) -> String {
        self.path(LIBRARY.name, path)
    }

    pub fn path(self, krate: &str, path: &str) -> String {
        format!("{}{krate}::{path}", self.root)
    }

    fn mark(self, name: &str, id: u64, rest: &str) -> String {
        format!("{}({}{rest})", self.library(name), literal(id))
    }

    pub fn probe(self, id: CheckId) -> (String, String) {
        let (root, how) = (self.root, self.probe);
        (
            format!("{root}{RUNTIME}::enter!({}{how})", literal(id.0)),
            format!("{root}{RUNTIME}::leave!({TOKEN})"),
        )
    }

    fn test(self, test: &Test) -> String {
        match *test {
            Test::Guard(number) => format!("__contract_prof_guard_{number}"),
            Test::Ticket(ticket) => format!(
                "{}({})",
                self.library("Ticket::skips"),
                self.ticket(Some(ticket))
            ),
        }
    }

    fn passed(self, tests: &[Test]) -> String {
        let code = |test: &Test| match *test {
            Test::Guard(_) => String::new(),
            Test::Ticket(ticket) => format!(
                "{}({}); ",
                self.library("Ticket::passed"),
                self.ticket(Some(ticket))
            ),
        };
        tests.iter().map(code).collect()
    }
}
