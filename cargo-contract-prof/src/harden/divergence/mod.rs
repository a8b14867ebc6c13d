//! Finds the checks that depend on code which only a debug build runs.
//!
//! Such a check could fail in a release build where a debug build would pass it. Two parts find them:
//! [`comparison`] strikes out steps until the two builds are one program, and [`flow`] finds all that
//! those steps can change. Both err towards keeping a check off.

mod comparison;
mod flow;

use std::collections::BTreeSet;

use contract_prof_instrument::CheckId;
use contract_prof_prover::Program;
use contract_prof_prover::mir::Linked;

use crate::harden::bodies::{Build, dead_ends, declared_constants};
use crate::ui::{self, Verbosity};
use flow::{Causes, Fact, Holder, Side};

/// All that may differ between a release build with its checks switched on, and a debug build.
pub struct Divergence<'a> {
    sides: Vec<(&'a Program, Causes)>,
    /// Why nothing can be told, if that is so.
    blind: Option<String>,
}

/// The checks that have a switch.
#[derive(Default)]
pub struct DebugChecks {
    /// Those that will stay off, and so are debug code like any other.
    pub refused: BTreeSet<CheckId>,
    /// Those that will be on, unless there is an objection.
    pub wanted: BTreeSet<CheckId>,
}

impl<'a> Divergence<'a> {
    /// Compares the two. Code in other languages may have been made by the profile, if there is any.
    pub fn between(builds: [&Build<'a>; 2], checks: &DebugChecks, has_native_code: bool) -> Self {
        let blind = |why| Self {
            sides: Vec::new(),
            blind: Some(why),
        };
        let hidden = || other_declaration(builds).or_else(|| hidden_rest(builds[0], checks));
        if let Some(why) = obstacle(builds).or_else(hidden) {
            return blind(why);
        }
        let differences = comparison::compare(builds, &checks.refused);
        if let Some(why) = excess(builds) {
            return blind(why);
        }
        let spread = |side: usize, known: &[Fact]| {
            let (build, differences) = (builds[side], &differences[side]);
            let is_release = side == 0;
            let side = Side {
                build,
                differences,
                is_release,
                checks,
                has_native_code,
                follows_panics: true,
            };
            Vec::from_iter(side.spread(known).into_iter().map(|it| (build.program, it)))
        };
        let mut sides = spread(1, &[]);
        // What a branch decides shows only in the build that has all its ways.
        let forks =
            (differences[0].forks.iter()).map(|it| it.map(|(id, point)| Fact::Step(id, point)));
        let differing = forks.filter(|[_, twin]| sides.iter().any(|it| it.1.contains_key(twin)));
        let differing = Vec::from_iter(differing.map(|[own, _]| own));
        sides.extend(spread(0, &differing));
        excess(builds).map_or(Self { sides, blind: None }, blind)
    }

    /// Why a check may not see in a release build what it sees in a debug one.
    pub fn objection_to(&self, check: CheckId) -> Option<String> {
        let verdict = Fact::Verdict(check);
        let Some((program, causes)) = self.sides.iter().find(|it| it.1.contains_key(&verdict))
        else {
            return self.blind.clone();
        };
        let chain = std::iter::successors(Some(&verdict), |it| causes[*it].as_ref());
        let name = |it: &Fact| Some(&program.info(it.body()?).name);
        for fact in chain.clone() {
            let place = name(fact).map_or("", |it| it);
            ui::status_at(
                Verbosity::Debug,
                "Differs",
                format_args!("{fact:?} {place}"),
            );
        }
        let field = chain.clone().filter_map(|it| match it {
            Fact::Differs(Holder::Field(field)) => Some(&field.name),
            _ => None,
        });
        let way = (field.last()).map_or(String::new(), |it| format!(", through the field `{it}`"));
        let origin =
            (chain.filter_map(name).last()).map_or(String::new(), |it| format!(" in `{it}`"));
        Some(format!("it depends on debug code{origin}{way}"))
    }
}

/// A function that is not as in the `plain` build, apart from the checks that only the other has
/// `on`. Code that is added can change its types, its captures and the names in scope.
pub fn disturbed(hardened: &Program, plain: &Program, on: &BTreeSet<CheckId>) -> Option<String> {
    let builds = [hardened, plain].map(Build::of);
    if let Some(why) = obstacle(builds.each_ref()) {
        return Some(why);
    }
    let differences = comparison::compare(builds.each_ref(), on);
    if let Some(why) = excess(builds.each_ref()) {
        return Some(why);
    }
    let mut added = differences[0].lone.iter().map(|&it| hardened.info(it));
    if let Some(entry) = added.find(|it| it.is_entry) {
        return Some(format!(
            "such code declares `{}`, which runs unasked",
            entry.name
        ));
    }
    builds.iter().zip(&differences).find_map(|(build, own)| {
        let mut functions = own.surplus.iter().chain(&own.equivalent);
        let (&id, _) = functions.find(|(id, surplus)| {
            let of_checks = build.functions[id].steps_of(on);
            !(surplus.parts.is_empty() && surplus.steps.is_subset(&of_checks))
        })?;
        let name = &build.program.info(id).name;
        Some(format!(
            "compiling such code changes a type, a capture or a callee in `{name}`"
        ))
    })
}

/// Why two builds cannot be compared at all.
fn obstacle(builds: [&Build; 2]) -> Option<String> {
    let [ours, theirs] = builds.map(|it| it.program.crates.iter().map(|it| &it.name));
    if !ours.eq(theirs) {
        return Some("a debug build has other crates".to_owned());
    }
    if let Some(name) = named_in_two_versions(builds[0].program) {
        return Some(format!(
            "a crate names two versions of `{name}`, which its MIR does not tell apart"
        ));
    }
    if comparison::has_other_markers(builds) {
        return Some("a type has a standard trait without methods in one build alone".to_owned());
    }
    builds.iter().find_map(|build| {
        let mut reasons = build.unreadable.iter().map(|&id| {
            let (name, why) = (&build.program.info(id).name, build.program.body(id).err());
            let why = why.map_or(String::new(), |it| format!(" ({it})"));
            format!("the MIR of `{name}` cannot be read{why}, and may hold debug code")
        });
        for reason in reasons.clone() {
            ui::status_at(Verbosity::Debug, "Unread", reason);
        }
        reasons.next()
    })
}

fn named_in_two_versions(program: &Program) -> Option<&str> {
    program.crates.iter().find_map(|user| {
        let dumps = user.externs.iter().filter_map(|it| match it.1 {
            Linked::Dump(krate) => Some(krate),
            Linked::Foreign(_) => None,
        });
        let (dumps, mut names) = (BTreeSet::from_iter(dumps), BTreeSet::new());
        (dumps.into_iter().map(|it| &*program.krate(it).name)).find(|&it| !names.insert(it))
    })
}

fn other_declaration(builds: [&Build; 2]) -> Option<String> {
    let [ours, theirs] = builds.map(declared_constants);
    let (name, _) = (ours.iter()).find(|it| theirs.get(it.0).is_some_and(|other| other != it.1))?;
    let (owner, _) = name.rsplit_once("::")?;
    Some(format!(
        "a constant in the declaration of `{owner}` depends on debug code"
    ))
}

/// A check that can only panic takes the code after it out of the MIR, though that runs if it is off.
fn hidden_rest(release: &Build, checks: &DebugChecks) -> Option<String> {
    let has_switch = |it| checks.wanted.contains(&it) || checks.refused.contains(&it);
    let mut functions = release.functions.values();
    let function = functions.find(|it| dead_ends(it.body, &it.branches).any(has_switch))?;
    let name = &release.program.info(function.id).name;
    Some(format!(
        "debug code in `{name}` always panics, and hides what a release build does next"
    ))
}

fn excess(builds: [&Build; 2]) -> Option<String> {
    let why = "its generic code may call too many functions for debug code to be followed";
    builds
        .into_iter()
        .any(Build::is_too_large)
        .then(|| why.to_owned())
}
