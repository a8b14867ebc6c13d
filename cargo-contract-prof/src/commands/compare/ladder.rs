//! The builds that lead from the checked one to one with no check at all, a kind at a time.

use std::collections::{BTreeMap, BTreeSet};

use contract_prof_instrument::Check;

use crate::build::{Builder, Built};
use crate::formats::report::Report;
use crate::workspace::request::Request;

/// The costliest dependencies get a rung each, and the others share one.
const STAGES: [&str; 4] = ["first", "second", "third", "fourth"];

/// One of those builds.
pub struct Rung {
    /// What it lacks that the one before has.
    pub lacks: String,
    /// Its own stage, unless it is the plain unchecked build.
    pub stage: Option<&'static str>,
    /// The files whose checks stay.
    pub spared: BTreeSet<String>,
    pub request: Request,
}

/// The last rung's request has neither debug assertions nor overflow checks.
pub fn rungs(builder: &Builder, checked: &Built, report: Option<&Report>) -> Vec<Rung> {
    let request = builder.request;
    let mut rungs = by_package(builder, report);
    let profiles = || {
        checked
            .heard
            .artifacts
            .iter()
            .filter(|it| it.executable.is_some())
            .map(|it| &it.profile)
    };
    let settings = [
        (
            "debug-assertions",
            profiles().any(|it| it.debug_assertions),
            "std's debug checks, and other debug code",
        ),
        (
            "overflow-checks",
            profiles().any(|it| it.overflow_checks),
            "overflow checks",
        ),
    ];
    let mut request = request.clone();
    for (setting, _, lacks) in settings.into_iter().filter(|it| it.1) {
        let profile = &request.configuration.profile;
        let off = format!("profile.{profile}.{setting}=false");
        request = request.with_config(&off);
        rungs.push(Rung {
            lacks: lacks.to_owned(),
            stage: Some(setting),
            spared: BTreeSet::new(),
            request: request.clone(),
        });
    }
    rungs
}

fn by_package(builder: &Builder, report: Option<&Report>) -> Vec<Rung> {
    let inventory = &builder.sources.inventory;
    let mut costs = BTreeMap::<String, u64>::new();
    for each in report
        .iter()
        .flat_map(|it| &it.checks)
        .filter(|it| it.cost.evaluations > 0)
    {
        let package = inventory.check(each.source.id).map(|it| &it.package);
        if let Some(package) = package.filter(|it| it.is_dependency()) {
            *costs.entry(package.to_string()).or_default() += each.cost.total_ns;
        }
    }
    let mut named = Vec::from_iter(costs.keys());
    named.sort_by_key(|&it| std::cmp::Reverse(costs[it]));
    let has_others = report.is_none() || named.len() >= STAGES.len();
    named.truncate(STAGES.len() - 1);

    let mut left = Vec::from_iter(inventory.checks().filter(|it| it.package.is_dependency()));
    let mut steps = vec![("the workspace's checks".to_owned(), left.clone())];
    for package in named {
        left.retain(|it| it.package.to_string() != *package);
        steps.push((format!("the checks of {package}"), left.clone()));
    }
    if has_others && !left.is_empty() {
        let which = if steps.len() > 1 {
            "other dependencies"
        } else {
            "dependencies"
        };
        steps.push((format!("the checks of {which}"), Vec::new()));
    }
    let last = steps.len() - 1;
    let rung = |(at, (lacks, left)): (usize, (String, Vec<&Check>))| Rung {
        lacks,
        stage: (at < last).then(|| STAGES[at]),
        spared: left
            .iter()
            .filter(|_| at < last)
            .map(|it| it.position.file.clone())
            .collect(),
        request: builder.request.clone(),
    };
    steps.into_iter().enumerate().map(rung).collect()
}
