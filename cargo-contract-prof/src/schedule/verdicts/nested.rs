//! Credits a check with the evaluations that go when a check round it is skipped.

use std::cell::Cell;
use std::collections::HashMap;

use contract_prof_instrument::{CheckId, Position};

use crate::formats::decision::Rule;
use crate::formats::report::{CheckReport, Cost, Finding, Verdict};
use crate::schedule::nesting::Nesting;

/// What a check's own decisions do.
struct Skipped {
    /// Of its evaluations.
    share: f64,
    is_gone: bool,
    rule: Rule,
    position: Position,
}

struct Credit<'a> {
    nesting: &'a Nesting<'a>,
    skipped: HashMap<CheckId, Skipped>,
}

/// Amends reports that so far count each check's own decisions only.
pub fn credit(checks: &mut [CheckReport], nesting: &Nesting) {
    let skipped = checks.iter().filter_map(
        |CheckReport {
             source,
             finding,
             cost,
             ..
         }| {
            let is_gone = finding.verdict == Verdict::Pruned;
            let skipped = Skipped {
                share: if is_gone {
                    1.0
                } else {
                    cost.saved_ns as f64 / cost.total_ns.max(1) as f64
                },
                rule: finding.rule?,
                position: source.position.clone(),
                is_gone,
            };
            Some((source.id, skipped))
        },
    );
    let credit = Credit {
        skipped: skipped.collect(),
        nesting,
    };
    if credit.skipped.is_empty() {
        return;
    }
    for check in checks {
        let (id, own_ns) = (check.source.id, check.cost.saved_ns);
        credit.amend(id, None, &mut check.finding, &mut check.cost);
        for site in &mut check.sites {
            credit.amend(id, Some(&site.position), &mut site.finding, &mut site.cost);
            site.can_be_established &= site.finding.rule.is_none();
        }
        // Its own skips may be of the very evaluations that go with another check. The calls tell.
        if own_ns > 0 && !check.sites.is_empty() {
            let by_calls: u64 = check.sites.iter().map(|it| it.cost.saved_ns).sum();
            check.cost.saved_ns = by_calls.clamp(own_ns, check.cost.saved_ns);
        }
    }
}

impl Credit<'_> {
    fn amend(
        &self,
        check: CheckId,
        call: Option<&Position>,
        finding: &mut Finding,
        cost: &mut Cost,
    ) {
        // Any one of the checks that contribute will do as the reason.
        let example = Cell::new(None);
        let share = self.nesting.share_gone(check, call, &|outer| {
            let skipped = self.skipped.get(&outer).filter(|it| it.share > 0.0);
            example.set(skipped.or(example.get()));
            skipped.map_or(0.0, |it| it.share)
        });
        let Some(outer) = example.get() else {
            return;
        };
        cost.saved_ns += (cost.remaining_ns() as f64 * share) as u64;
        let mut passages = self
            .nesting
            .passages_round(check)
            .filter_map(|it| self.skipped.get(&it));
        let (verdict, outer, reason) = match (passages.find(|it| it.is_gone), finding.verdict) {
            (_, Verdict::Pruned | Verdict::Inactive) => return,
            (Some(passage), _) => (
                Verdict::Pruned,
                passage,
                "it is part of a passage that is pruned",
            ),
            (None, Verdict::Guarded) => return,
            (None, _) => (
                Verdict::Guarded,
                outer,
                "it runs inside another check, and is skipped with that",
            ),
        };
        finding.verdict = verdict;
        finding.rule = Some(outer.rule);
        finding.reason = format!("{reason}, at {}", outer.position);
    }
}
