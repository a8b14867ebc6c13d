//! What each flavour puts round an assertion or a passage.

use std::ops::Range;

use super::code::{Code, TOKEN, Treatment};
use super::edits::{Edits, Rank};
use super::{Files, Rewriter};
use crate::CheckId;
use crate::layout::{Assertion, DebugOnly, Form, Passage};
use crate::marks::FENCE;
use crate::support::CFG;

/// The `cfg` predicates under which a check is live. Elsewhere only the original is left.
#[derive(Clone)]
struct Liveness(Vec<String>);

impl Liveness {
    /// Goes before a statement.
    fn attribute(&self) -> String {
        match self.0.is_empty() {
            true => String::new(),
            false => format!("#[cfg(all({}))] ", self.0.join(", ")),
        }
    }

    /// The brackets of a block that may name the predicates, in a crate that does not know them.
    fn block(&self) -> [&'static str; 2] {
        match self.0.is_empty() {
            true => ["{", "}"],
            false => ["{ #[allow(unexpected_cfgs)] {", "} }"],
        }
    }

    fn choose(&self, live: &str, otherwise: &str) -> String {
        let (attribute, all) = (self.attribute(), self.0.join(", "));
        match self.0.is_empty() {
            true => live.to_owned(),
            false => {
                format!("{{ {attribute}{{ {live} }} #[cfg(not(all({all})))] {{ {otherwise} }} }}")
            }
        }
    }
}

impl<'a> Rewriter<'a> {
    pub(super) fn statements(&self, files: &mut Files<'a>) {
        for (&id, place) in &self.layout.checks {
            let Some(treatment) = self.treatment(id) else {
                continue;
            };
            let file = self.inventory.checks[&id].position.file.as_str();
            match &place.form {
                Form::Assertion(call) => {
                    self.assertion(files.entry(file).or_default(), id, treatment, call)
                }
                Form::Passage(passage) => {
                    self.passage(files.entry(file).or_default(), id, treatment, passage)
                }
                Form::Value { range, test } => {
                    let edits = files.entry(file).or_default();
                    value(edits, self.code_of(id), id, treatment, [range, test]);
                }
                _ => {}
            }
        }
    }

    fn assertion(&self, edits: &mut Edits, id: CheckId, treatment: Treatment, call: &Assertion) {
        let (code, exported) = (self.code_of(id), self.layout.checks[&id].exported);
        let is_debug = call.assert.is_debug && !self.inventory.is_switched_on(id);
        let linked = Liveness(Vec::from_iter(exported.then(|| CFG.to_owned())));
        let mut live = linked.clone();
        live.0
            .extend(is_debug.then(|| "debug_assertions".to_owned()));
        // The compiler refuses this if the name means another macro here.
        let confirm = match call.is_from_prelude {
            true => format!(
                "{}{}!({}); ",
                linked.attribute(),
                code.library("is_standard"),
                call.assert.name()
            ),
            false => String::new(),
        };
        let (before, after) = match call.leaves_temporaries {
            true => keeping_temporaries(code, id, treatment, &live, &confirm, linked.block()),
            false => {
                let (before, after) = in_block(code, id, treatment, &live);
                let [open, close] = linked.block();
                (
                    format!("{open} {confirm}{before}"),
                    format!("; {after}{close}"),
                )
            }
        };
        edits.insert(call.range.start, Rank::Before, before);
        edits.insert(call.range.end, Rank::After, after);
    }

    /// Probes and marks go beside its statements, so that no scope changes. To be skipped they must
    /// go in a block, and its variables are then declared before that, to be dropped when they were.
    fn passage(&self, edits: &mut Edits, id: CheckId, treatment: Treatment, passage: &Passage) {
        let code = self.code_of(id);
        let predicate = passage.debug.as_ref().map(DebugOnly::predicate);
        let live = Liveness(Vec::from_iter(predicate.map(|it| self.predicate(id, it))));
        let attribute = live.attribute();
        let (before, after) = match treatment {
            Treatment::Plain | Treatment::Unmarked => return,
            Treatment::Probe => probed(code, id, &attribute),
            Treatment::Mark => marked(code, id, &attribute),
            Treatment::Skip | Treatment::SkipIf(..) => {
                let (runs, passed) = code.runs(treatment);
                // If it is not compiled, the statement before it may be its block's value.
                let is_compiled = match passage.debug {
                    Some(DebugOnly::Attribute(_)) => attribute.as_str(),
                    _ => "",
                };
                let mut before = String::new();
                for binding in &passage.bindings {
                    before += &format!("{is_compiled}let {}; ", binding.declaration);
                    edits.replace(binding.head.clone(), format!("{{ {} ", binding.target));
                    edits.insert(binding.end, Rank::After, " }".to_owned());
                }
                before += &format!("{is_compiled}if {} {{ ", live.choose(&runs, "true"));
                (before, format!("{passed}}}"))
            }
        };
        let end = if passage.needs_semicolon { "; " } else { " " };
        edits.insert(passage.range.start, Rank::BeforePassage, before);
        // The `;` would throw a value away, so the compiler confirms that there is none.
        if let Some(start) = passage.doubtful_unit {
            edits.insert(start, Rank::BeforePassage, "let () = { ".to_owned());
        }
        let fence = format!("{attribute}let _ = {FENCE}; ");
        for call in (passage.macro_calls.iter()).filter(|_| matches!(treatment, Treatment::Mark)) {
            match passage.doubtful_unit.filter(|it| call.contains(it)) {
                Some(start) => edits.insert(start, Rank::BeforePassage, fence.clone()),
                None => {
                    edits.insert(call.start, Rank::BeforePassage, fence.clone());
                    edits.insert(call.end, Rank::AfterPassage, fence.clone());
                }
            }
        }
        if passage.doubtful_unit.is_some() {
            edits.insert(passage.range.end, Rank::AfterPassage, " }".to_owned());
        }
        edits.insert(
            passage.range.end,
            Rank::AfterPassage,
            format!("{end}{after}"),
        );
    }
}

/// The value is all that its block holds, so its temporaries are dropped when they were.
fn value(
    edits: &mut Edits,
    code: Code,
    id: CheckId,
    treatment: Treatment,
    [range, test]: [&Range<usize>; 2],
) {
    let (before, after) = match treatment {
        Treatment::Probe => probed(code, id, ""),
        Treatment::Mark => marked(code, id, ""),
        // Only the unchecked flavour, which then does as a release build does.
        Treatment::Skip => return edits.replace(test.clone(), "false".to_owned()),
        Treatment::Plain | Treatment::Unmarked | Treatment::SkipIf(..) => return,
    };
    let name = "__contract_prof_value";
    edits.insert(
        range.start,
        Rank::BeforePassage,
        format!("{before}let {name} = "),
    );
    edits.insert(range.end, Rank::AfterPassage, format!("; {after}{name}"));
}

fn marked(code: Code, id: CheckId, attribute: &str) -> (String, String) {
    let (begin, end) = (code.begin(id), code.end(id, "true"));
    (
        format!("{attribute}{begin}; "),
        format!("{attribute}{end}; "),
    )
}

fn probed(code: Code, id: CheckId, attribute: &str) -> (String, String) {
    let (enter, leave) = code.probe(id);
    (
        format!("{attribute}let {TOKEN} = {enter}; "),
        format!("{attribute}{leave}; "),
    )
}

/// The statements before and after an assertion, in a block of their own.
fn in_block(code: Code, id: CheckId, treatment: Treatment, live: &Liveness) -> (String, String) {
    let attribute = live.attribute();
    let (runs, after) = match treatment {
        Treatment::Unmarked => (live.choose("true", "true"), String::new()),
        Treatment::Plain => return Default::default(),
        Treatment::Probe => return probed(code, id, &attribute),
        Treatment::Mark => (
            live.choose(&code.begin(id), "true"),
            format!("{attribute}{}; ", code.end(id, "true")),
        ),
        Treatment::Skip => (live.choose("false", "true"), String::new()),
        Treatment::SkipIf(..) => code.runs(treatment),
    };
    (format!("if {runs} {{ "), format!("{after}}} "))
}

/// A block round the call would drop the operands' temporaries early. Only the unchecked flavour skips such a call.
fn keeping_temporaries(
    code: Code,
    id: CheckId,
    treatment: Treatment,
    live: &Liveness,
    confirm: &str,
    [open, close]: [&str; 2],
) -> (String, String) {
    let (first, last) = match treatment {
        Treatment::Probe => code.probe(id),
        Treatment::Mark => (code.begin(id), code.end(id, "true")),
        Treatment::Skip => {
            let runs = live.choose("false", "true");
            return (
                format!("match {open} {confirm}{runs} {close} {{ false => (), true => "),
                " }".to_owned(),
            );
        }
        Treatment::Unmarked => (String::new(), "()".to_owned()),
        Treatment::Plain | Treatment::SkipIf(..) => return Default::default(),
    };
    (
        format!(
            "match ({open} {confirm}{} {close}, ",
            live.choose(&first, "")
        ),
        format!(
            ") {{ ({TOKEN}, ()) => {open} {}{last}; {close} }}",
            live.attribute()
        ),
    )
}
