//! Guesses what has become of a decision whose function was moved or renamed, or whose package was
//! upgraded. Ids change with any of those. A guess is worth nothing until it is verified.

use std::cell::OnceCell;
use std::collections::HashMap;

use contract_prof_instrument::{
    CallSite, Check, CheckKind, Inventory, ScopeId, SiteId, Skip, When,
};
use contract_prof_prover::Decision;

use crate::formats::prune::{StoredCall, StoredDecision};
use crate::workspace::dependency_file::DependencyFile;

/// The most checks, and the most routes to each, that are tried for one decision.
const MOST_GUESSES: usize = 8;

/// Finds checks and calls by what they look like.
pub struct Moves<'a> {
    inventory: &'a Inventory,
    by_text: OnceCell<HashMap<(CheckKind, String), Vec<&'a Check>>>,
}

impl<'a> Moves<'a> {
    /// Costs nothing until a guess is asked for.
    pub fn new(inventory: &'a Inventory) -> Self {
        Moves {
            inventory,
            by_text: OnceCell::new(),
        }
    }

    /// The decision with today's ids, in each way that the rewriter could carry out.
    pub fn guesses(&self, stored: &StoredDecision) -> Vec<Decision> {
        let old = Decision::from(&stored.decision);
        let mut guesses = Vec::new();
        for check in self.checks_like(stored) {
            for route in self.routes(stored, check) {
                let root = route.first().and_then(|&it| self.inventory.site(it));
                let scopes = root.map_or(&check.scopes, |site| &site.scopes);
                guesses.extend(conditions(&old.skip.when, scopes).map(|when| Decision {
                    skip: Skip {
                        check: check.id,
                        route: route.clone(),
                        when,
                    },
                    ..old.clone()
                }));
            }
        }
        guesses.retain(|it| self.inventory.can_apply(&it.skip).is_ok());
        guesses
    }

    fn checks_like(&self, stored: &StoredDecision) -> Vec<&'a Check> {
        if let Some(unmoved) = self.inventory.check(stored.decision.check) {
            return vec![unmoved];
        }
        let by_text = self.by_text.get_or_init(|| {
            let mut all: HashMap<_, Vec<_>> = HashMap::new();
            for check in self.inventory.checks() {
                let text = (check.kind, squeezed(&check.condition));
                all.entry(text).or_default().push(check);
            }
            all
        });
        let alike = by_text.get(&(stored.kind, squeezed(&stored.condition)));
        let old = (stored.file.as_str(), stored.function.as_str());
        // Code moves between members, but not into a dependency or out of one.
        let is_possible = |check: &&Check| match (&stored.version, check.package.is_dependency()) {
            (Some(_), _) => stored.package.as_ref() == Some(&check.package.name),
            (None, is_dependency) => !is_dependency,
        };
        let alike = alike.into_iter().flatten().copied().filter(is_possible);
        nearest(alike, |check| {
            likeness(old, (&check.position.file, &check.function))
        })
    }

    /// Goes outwards from the check, and keeps each call that is still there.
    fn routes(&self, stored: &StoredDecision, check: &Check) -> Vec<Vec<SiteId>> {
        let mut routes = vec![Vec::new()];
        for (at, &old) in stored.decision.route.iter().enumerate().rev() {
            let longer = routes.iter().flat_map(|inner| {
                let calls = match self.inventory.site(old) {
                    Some(unmoved) => vec![unmoved],
                    None => self.calls_like(stored.calls.get(at), check, inner),
                };
                calls.into_iter().map(|it| [&[it.id], &inner[..]].concat())
            });
            routes = longer.take(MOST_GUESSES).collect();
        }
        routes
    }

    /// The calls that can lead into a route, and look most like one that is gone.
    fn calls_like(
        &self,
        old: Option<&StoredCall>,
        check: &Check,
        inner: &[SiteId],
    ) -> Vec<&'a CallSite> {
        let callee = match inner.first().and_then(|&it| self.inventory.site(it)) {
            Some(next) => last_name(&next.function),
            None => last_name(&check.function),
        };
        let calls = self.inventory.sites().filter(|it| it.callee == callee);
        nearest(calls, |site| {
            old.map(|old| {
                likeness(
                    (&old.file, &old.caller),
                    (&site.position.file, &site.function),
                )
            })
        })
    }
}

/// A skip's condition, for each loop that it could now be about.
fn conditions(old: &When, scopes: &[ScopeId]) -> impl Iterator<Item = When> {
    match old {
        When::AfterFirst(scope) if !scopes.contains(scope) => {
            scopes.iter().copied().map(When::AfterFirst).collect()
        }
        same => vec![same.clone()],
    }
    .into_iter()
}

/// Those with the greatest likeness.
fn nearest<T: Copy, L: Ord>(all: impl Iterator<Item = T>, likeness: impl Fn(T) -> L) -> Vec<T> {
    let all: Vec<(L, T)> = all.map(|it| (likeness(it), it)).collect();
    let greatest = all.iter().map(|(likeness, _)| likeness).max();
    let nearest = all.iter().filter(|(it, _)| Some(it) == greatest);
    nearest.map(|(_, it)| *it).take(MOST_GUESSES).collect()
}

/// Of two functions, each given by its file and its path. The name counts for most.
fn likeness(old: (&str, &str), new: (&str, &str)) -> [bool; 3] {
    [
        last_name(old.1) == last_name(new.1),
        old.1 == new.1,
        within_package(old.0) == within_package(new.0),
    ]
}

fn within_package(file: &str) -> &str {
    DependencyFile::parse(file).map_or(file, |it| it.path)
}

fn last_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

fn squeezed(condition: &str) -> String {
    condition.split_whitespace().collect()
}
