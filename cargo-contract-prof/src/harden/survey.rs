//! Which debug checks are safe to switch on. Every hardened build asks anew, so the plan is never
//! trusted with that.

use std::collections::BTreeMap;

use anyhow::Result;
use contract_prof_instrument::{Check, CheckId, CheckKind, Inventory};
use contract_prof_prover::{Program, Prover};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::bodies::Build;
use super::divergence::{DebugChecks, Divergence, disturbed};
use super::switches::Switches;
use super::work::least_operations;
use crate::build::analysis::{Analysis, NotAnalysed, Scope};
use crate::build::config::Approvals;
use crate::build::{Builder, Storage};
use crate::digest::Digest;
use crate::workspace::configuration::packages_with_own_dev_profile;
use crate::workspace::request::Request;
use crate::workspace::sources::Sources;
use crate::{files, ui};

/// The stages in which all the checks are switched on.
pub const ALL_ON: &str = "hardening";

/// For each switch that is compiled in a build, why it must stay off, if it must.
type Verdicts = BTreeMap<CheckId, Option<String>>;

type Operations = BTreeMap<CheckId, u32>;

/// What is known of the debug checks of one build.
#[derive(Default)]
pub struct Survey {
    /// For each that is compiled in it, why it must stay off, if it must.
    pub verdicts: Verdicts,
    /// The fewest operations that each takes.
    pub operations: Operations,
    /// What their gates can count in.
    pub storage: Storage,
    /// The program that this is true of.
    pub approvals: Approvals,
}

struct Surveyor<'s> {
    builder: &'s Builder<'s>,
    switches: &'s Switches<'s>,
    extra: &'s [String],
}

impl Survey {
    /// Reads the MIR of the build with its checks switched on, and of its debug twin.
    pub fn of(builder: &Builder, switches: &Switches, extra: &[String]) -> Result<Survey> {
        if switches.all().next().is_none() {
            return Ok(Survey::default());
        }
        ui::status(
            "Surveying",
            ui::count(switches.all().count(), "debug check"),
        );
        let surveyor = Surveyor {
            builder,
            switches,
            extra,
        };
        let mut verdicts = Verdicts::new();
        let (sources, release) = surveyor.all_that_compile(&mut verdicts)?;
        let (request, twin) = (in_dev_profile(builder), release.twin());
        let debug = builder.with(&sources).asking(&request).twinned(&twin);
        let debug = match surveyor.analyse(debug.aside("debug")) {
            Ok(debug) => debug,
            Err(error) => return Ok(Survey::without_twin(switches, &release, error.downcast()?)),
        };
        let examine = || examine(switches, &sources.inventory, &release, &debug);
        let (examined, operations, storage) =
            surveyor.remembered(&sources, [&release, &debug], examine)?;
        verdicts.extend(examined);
        let mut survey = Survey {
            verdicts,
            operations,
            storage,
            approvals: release.approvals(),
        };
        surveyor.refuse_disturbing(&mut survey, &release)?;
        Ok(survey)
    }

    fn without_twin(switches: &Switches, release: &Analysis, failure: NotAnalysed) -> Survey {
        ui::warn(format_args!(
            "every debug check stays off, since there is no debug build to compare with: {failure}"
        ));
        let built = (switches.all()).filter(|it| release.files.contains(&it.position.file));
        let why = || Some("the debug build does not compile".to_owned());
        Survey {
            verdicts: built.map(|it| (it.id, why())).collect(),
            approvals: release.approvals(),
            ..Survey::default()
        }
    }

    /// The checks that can be switched on.
    pub fn safe(&self) -> impl Iterator<Item = CheckId> {
        self.verdicts
            .iter()
            .filter(|it| it.1.is_none())
            .map(|it| *it.0)
    }
}

impl Surveyor<'_> {
    fn analyse(&self, builder: Builder) -> Result<Analysis> {
        Analysis::run(&builder, self.extra, &Scope::whole_program())
    }

    /// Switches on all the checks, but for those that it then finds to break the build.
    fn all_that_compile(&self, verdicts: &mut Verdicts) -> Result<(Sources, Analysis)> {
        let switches = self.switches;
        loop {
            let all = switches.all().map(|it| it.id);
            let sources = switches.switched_on(all.filter(|id| !verdicts.contains_key(id)));
            let analysis = self.analyse(self.builder.with(&sources).aside(ALL_ON));
            let blamed = match &analysis {
                Ok(analysis) => on_broken_lines(&sources.inventory, analysis),
                Err(error) => (error.downcast_ref())
                    .map_or_else(Vec::new, |it| suspects(switches, &sources.inventory, it)),
            };
            let (known, blamed) = (verdicts.len(), blamed.into_iter());
            let why = || Some("it does not compile in a release build".to_owned());
            verdicts.extend(blamed.filter_map(|id| Some((switches.governing(id)?, why()))));
            if verdicts.len() == known {
                return Ok((sources, analysis?));
            }
        }
    }

    /// Keeps off the checks that a release build does not even compile, unless it is the same
    /// program with them.
    fn refuse_disturbing(&self, survey: &mut Survey, all_on: &Analysis) -> Result<()> {
        let inventory = self.switches.inventory();
        let is_new = |id: &CheckId| inventory.check(*id).is_some_and(adds_code);
        let new = Vec::from_iter(survey.safe().filter(is_new));
        if new.is_empty() {
            return Ok(());
        }
        let sources = self.switches.switched_on(survey.safe());
        let is_all = survey.safe().count() == survey.verdicts.len();
        let safe_on = (!is_all).then(|| self.analyse(self.builder.with(&sources).aside("safe")));
        let safe_on = safe_on.transpose()?;
        let hardened = safe_on.as_ref().unwrap_or(all_on);
        let others = (self.switches).switched_on(survey.safe().filter(|it| !is_new(it)));
        let plain = self.analyse(self.builder.with(&others).aside("plain"))?;
        let on = new.iter().copied().collect();
        let compare = || Ok(disturbed(&hardened.program()?, &plain.program()?, &on));
        if let Some(why) = self.remembered(&sources, [hardened, &plain], compare)? {
            (survey.verdicts).extend(new.into_iter().map(|it| (it, Some(why.clone()))));
        }
        Ok(())
    }

    /// What follows from two analyses alone.
    fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        sources: &Sources,
        analyses: [&Analysis; 2],
        find: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let kind = std::any::type_name::<T>();
        let basis = Digest::of(&(
            kind,
            &sources.identity,
            analyses.map(|it| (&it.identity, it.has_native_code())),
        ));
        let folder = self.builder.workspace.scratch.join("surveys");
        let path = folder.join(basis.as_str());
        if let Some(known) = files::unseal(&path) {
            return Ok(known);
        }
        let found = find()?;
        files::seal(&path, &found)?;
        files::keep_newest(&folder, 16)?;
        Ok(found)
    }
}

fn on_broken_lines(inventory: &Inventory, analysis: &Analysis) -> Vec<CheckId> {
    let lines = (analysis.broken_lines.iter())
        .flat_map(|(file, all)| all.iter().map(move |line| (file, *line)));
    (lines.flat_map(|(file, line)| inventory.switched_on_at(file, line))).collect()
}

/// The checks that may have failed a whole build. A constant in generic code is evaluated only in
/// the crate that uses it, where no rewritten file is to blame.
fn suspects(switches: &Switches, inventory: &Inventory, failure: &NotAnalysed) -> Vec<CheckId> {
    let all = Vec::from_iter((switches.all()).filter(|it| inventory.is_switched_on(it.id)));
    let is_named = |check: &Check| {
        let file = check.position.file.rsplit('/').next().unwrap_or_default();
        failure.log.contains(&format!("{file}:"))
    };
    let suspicion = |it: &Check| 2 * u8::from(is_named(it)) + u8::from(adds_code(it));
    let most = all.iter().map(|it| suspicion(it)).fold(1, u8::max);
    let suspects = all.into_iter().filter(|it| suspicion(it) == most);
    suspects.map(|it| it.id).collect()
}

/// The same request in the `dev` profile, so that build scripts take it for a debug build too.
fn in_dev_profile(builder: &Builder) -> Request {
    let mut request = builder.request.clone();
    request.configuration.profile = "dev".to_owned();
    let mut packages = packages_with_own_dev_profile(builder.workspace, &request);
    packages.insert("*".to_owned());
    let request = request.with_config("profile.dev.debug-assertions=true");
    packages.into_iter().fold(request, |request, package| {
        request.with_config(&format!(
            "profile.dev.package.{package:?}.debug-assertions=true"
        ))
    })
}

/// Whether a check may be code that a release build does not even compile. A `debug_assert!` and
/// the clauses of contracts are always compiled.
fn adds_code(check: &Check) -> bool {
    check.kind == CheckKind::Assert
        && (check.macro_name.as_ref()).is_none_or(|it| !it.starts_with("debug_"))
}

fn examine(
    switches: &Switches,
    inventory: &Inventory,
    release: &Analysis,
    debug: &Analysis,
) -> Result<(Verdicts, Operations, Storage)> {
    let is_built = |file| release.files.contains(file);
    let built = switches
        .all()
        .filter(|it| inventory.is_switched_on(it.id) && is_built(&it.position.file));
    if let Some(why) = [release, debug]
        .into_iter()
        .find_map(|it| it.blind_spot.as_ref())
    {
        let why = format!("{why}, and may hold debug code");
        let verdicts = built.map(|it| (it.id, Some(why.clone())));
        return Ok((verdicts.collect(), Operations::new(), Storage::default()));
    }
    let program = release.program()?;
    let prover = Prover::new(&program, inventory);
    let mut verdicts = Verdicts::new();
    for check in built {
        let file = &check.position.file;
        let footprints = match release.unseen.get(file).or(debug.unseen.get(file)) {
            Some(why) => Err(why.clone()),
            None => (switches.parts(check.id).map(|it| prover.footprint(it))).collect(),
        };
        let is_compiled = Result::<Option<Vec<_>>, _>::transpose(footprints);
        verdicts.extend(is_compiled.map(|it| (check.id, it.err())));
    }
    let twin = debug.program()?;
    let builds = [&program, &twin].map(Build::of);
    // What such code does to the types round it is seen only on the ways that return.
    for check in builds[0].doomed_checks() {
        if let Some(verdict @ None) = verdicts.get_mut(&check)
            && inventory.check(check).is_some_and(adds_code)
        {
            *verdict = Some("it adds code on the way to a panic".to_owned());
        }
    }
    let mut checks = DebugChecks::default();
    for (&check, objection) in &verdicts {
        match objection {
            Some(_) => checks.refused.insert(check),
            None => checks.wanted.insert(check),
        };
    }
    let has_assembly = |it: &Program| it.crate_ids().any(|krate| it.has_global_assembly(krate));
    let has_native_code = [release, debug].into_iter().any(Analysis::has_native_code)
        || [&program, &twin].into_iter().any(has_assembly);
    let divergence = Divergence::between(builds.each_ref(), &checks, has_native_code);
    for (&check, verdict) in verdicts.iter_mut().filter(|it| it.1.is_none()) {
        *verdict = (switches.parts(check)).find_map(|it| divergence.objection_to(it));
    }
    let storage = match program.is_freestanding() {
        true => Storage::Shared,
        false => Storage::PerThread,
    };
    Ok((verdicts, least_operations(&builds[0]), storage))
}
