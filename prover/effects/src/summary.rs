//! The effects of some code, together with those of all that it calls.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use contract_prof_ir::{BodyId, CrateId, ItemRef, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{Facts, When};
use crate::{Cause, Code, Effect, Effects, standard};

/// Code that calls more pieces than this may do anything.
const MOST_CALLED: usize = 20_000;

/// What running some code may do.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// What it may do, and then return.
    pub passing: Effect,
    /// What it may do in all, on the way to a panic too.
    pub all: Effect,
    /// The crates whose code writes through raw pointers.
    pub(crate) raw_writers: BTreeSet<CrateId>,
    /// The nearest cause of each effect in `passing`.
    causes: Vec<(Effect, Cause)>,
    /// A call that may end the process, even if a panic would follow it.
    pub ending: Option<Cause>,
    /// The closures that it calls and does not make.
    given_closures: Vec<Ty>,
}

impl Summary {
    /// That of code in a crate, of which only the effects are known.
    pub fn of(effect: Effect, krate: CrateId) -> Summary {
        Summary {
            passing: effect,
            all: effect,
            raw_writers: BTreeSet::from_iter(effect.contains(Effect::WRITES_RAW).then_some(krate)),
            ..Summary::default()
        }
    }

    /// Whether it only computes: if it returns, equal arguments give equal results, and it has
    /// changed nothing but the targets of its `&mut`s. If it panics it has written nothing wildly.
    pub fn is_pure(&self) -> bool {
        Effect::PANICS.contains(self.passing) && !self.all.contains(Effect::WRITES_RAW)
    }

    /// The nearest cause of one of these effects, with those that it has.
    pub fn cause(&self, effects: Effect) -> Option<&(Effect, Cause)> {
        self.causes.iter().find(|(own, _)| own.intersects(effects))
    }

    fn add(&mut self, effect: Effect, when: When, cause: &Cause) {
        self.all |= effect;
        if when == When::Passing && !self.passing.contains(effect) {
            self.passing |= effect;
            self.causes.push((effect, cause.clone()));
        }
    }

    fn absorb(&mut self, other: &Summary) {
        for (effect, cause) in &other.causes {
            self.add(*effect, When::Passing, cause);
        }
        self.all |= other.all;
        self.ending = self.ending.take().or_else(|| other.ending.clone());
        self.raw_writers.extend(&other.raw_writers);
    }
}

/// A breadth-first search of what some code calls.
#[derive(Default)]
pub(crate) struct Search {
    summary: Summary,
    pending: VecDeque<(Code, When)>,
    seen: FxHashMap<Code, When>,
    closures_made: FxHashMap<Ty, Code>,
    closures_called: Vec<(Ty, When)>,
    /// With a list here, a call of a method of the program's own traits for a type that is not known
    /// is not indirect, but is listed for the searcher to follow.
    pub open_calls: Option<Vec<(Arc<ItemRef>, When)>>,
    /// The search ends at the first of these that the code may have and then return.
    decisive: Effect,
}

impl Search {
    pub fn reach(&mut self, code: &Code, when: When) {
        if when != When::Later && self.seen.get(code).is_none_or(|seen| when < *seen) {
            self.seen.insert(code.clone(), when);
            self.pending.push_back((code.clone(), when));
        }
    }

    pub fn take(&mut self, facts: &Facts, when: When) {
        for finding in facts.findings.iter().filter(|it| it.when != When::Later) {
            if let (Some(open), Cause::Call(item)) = (&mut self.open_calls, &finding.cause)
                && finding.effect == Effect::INDIRECT
                && !standard::is_standard(&item.path)
            {
                open.push((item.clone(), finding.when.max(when)));
                continue;
            }
            (self.summary).add(finding.effect, finding.when.max(when), &finding.cause);
            if finding.may_end_process() {
                self.summary.ending = Some(finding.cause.clone());
            }
            if finding.effect.contains(Effect::WRITES_RAW) {
                self.summary.raw_writers.insert(finding.krate);
            }
        }
        for (code, own) in &facts.edges {
            self.reach(code, when.max(*own));
        }
        self.closures_made.extend(facts.closures_made.clone());
        let called = facts.closures_called.iter();
        (self.closures_called).extend(called.map(|(ty, own)| (ty.clone(), when.max(*own))));
    }

    pub fn run(&mut self, effects: &Effects, krate: CrateId) {
        while !self.summary.passing.intersects(self.decisive)
            && let Some((code, when)) = self.pending.pop_front()
        {
            if self.seen.len() > MOST_CALLED {
                self.summary
                    .add(Effect::all(), When::Passing, &Cause::TooLarge);
                self.summary.raw_writers.insert(krate);
                return;
            }
            self.take(&effects.facts(krate, &code), when);
            if self.pending.is_empty() {
                self.follow_closures();
            }
        }
    }

    pub fn follow_closures(&mut self) {
        for (ty, when) in std::mem::take(&mut self.closures_called) {
            match self.closures_made.get(&ty).cloned() {
                Some(code) => self.reach(&code, when),
                None => self.closures_called.push((ty, when)),
            }
        }
    }

    /// The bodies that may run without a panic.
    pub fn passing_bodies(&self) -> impl Iterator<Item = BodyId> {
        self.seen.iter().filter_map(|entry| match entry {
            (Code::Body(body, _), When::Passing) => Some(*body),
            _ => None,
        })
    }

    pub fn into_summary(self) -> Summary {
        let called = self
            .closures_called
            .into_iter()
            .filter(|it| it.1 != When::Later);
        Summary {
            given_closures: called.map(|(ty, _)| ty).collect(),
            ..self.summary
        }
    }
}

impl Effects<'_> {
    /// What some code may do. `closure` finds the code of a closure that it is given: one that is
    /// not found is an indirect call.
    pub fn summary(
        &self,
        krate: CrateId,
        code: &Code,
        closure: &dyn Fn(&Ty) -> Option<Code>,
    ) -> Arc<Summary> {
        let open = self.open_summary(krate, code);
        match open.given_closures.is_empty() {
            true => open,
            false => Arc::new(self.with_closures(krate, (*open).clone(), closure)),
        }
    }

    /// Whether the `passing` of that summary has any of these effects. A yes comes sooner this way.
    pub fn may_have(
        &self,
        effects: Effect,
        (krate, code): (CrateId, &Code),
        closure: &dyn Fn(&Ty) -> Option<Code>,
    ) -> bool {
        let mut search = Search {
            decisive: effects,
            ..Search::default()
        };
        search.reach(code, When::Passing);
        search.run(self, krate);
        let summary = search.into_summary();
        summary.passing.intersects(effects)
            || (self.with_closures(krate, summary, closure).passing).intersects(effects)
    }

    fn open_summary(&self, krate: CrateId, code: &Code) -> Arc<Summary> {
        self.summaries.get((krate, code.clone()), || {
            let mut search = Search::default();
            search.reach(code, When::Passing);
            search.run(self, krate);
            Arc::new(search.into_summary())
        })
    }

    pub(crate) fn with_closures(
        &self,
        krate: CrateId,
        mut summary: Summary,
        closure: &dyn Fn(&Ty) -> Option<Code>,
    ) -> Summary {
        let mut seen = FxHashSet::default();
        while let Some(ty) = summary.given_closures.pop() {
            if !seen.insert(ty.clone()) {
                continue;
            }
            match closure(&ty).map(|code| self.open_summary(krate, &code)) {
                Some(own) => {
                    summary.absorb(&own);
                    summary
                        .given_closures
                        .extend_from_slice(&own.given_closures);
                }
                None => summary.add(Effect::INDIRECT, When::Passing, &Cause::Type(ty)),
            }
        }
        summary
    }

    /// What any of several pieces of code may do, the closures that they are given aside.
    pub(crate) fn joint_summary(&self, krate: CrateId, all: &[Code]) -> Summary {
        let mut search = Search::default();
        all.iter()
            .for_each(|code| search.reach(code, When::Passing));
        search.run(self, krate);
        search.into_summary()
    }
}
