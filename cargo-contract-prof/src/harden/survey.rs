//! Which debug checks are safe to switch on. Every hardened build asks anew, so the plan is never
//! trusted with that.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use contract_prof_effects::Footprint;
use contract_prof_instrument::{Check, CheckId, Inventory};
use contract_prof_prover::Prover;

use super::divergence::{Divergence, Switched, extends};
use super::switches::Switches;
use crate::build::Builder;
use crate::build::analysis::{Analysis, Scope};
use crate::build::config::Approvals;
use crate::digest::Digest;
use crate::workspace::request::Request;
use crate::{files, ui};

/// The stages in which all the checks are switched on.
pub const ALL_ON: &str = "hardening";

/// For each switch that is compiled in a build, why it must stay off, if it must.
type Verdicts = BTreeMap<CheckId, Option<String>>;

/// What is known of the debug checks of one build.
#[derive(Default)]
pub struct Survey {
    /// For each that is compiled in it, why it must stay off, if it must.
    pub verdicts: Verdicts,
    /// The program that this is true of.
    pub approvals: Approvals,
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
        let scope = Scope::of(switches.all().map(|it| it.position.file.as_str()));
        let mut verdicts = Verdicts::new();
        let (sources, release) = loop {
            let open = switches
                .all()
                .map(|it| it.id)
                .filter(|id| !verdicts.contains_key(id));
            let sources = switches.switched_on(open);
            let analysis = Analysis::run(&builder.with(&sources).aside(ALL_ON), extra, &scope)?;
            let lines = (analysis.broken_lines.iter())
                .flat_map(|(file, all)| all.iter().map(move |line| (file, *line)));
            let blamed =
                lines.flat_map(|(file, line)| sources.inventory.switched_on_at(file, line));
            let known = verdicts.len();
            let why = || Some("it does not compile in a release build".to_owned());
            verdicts.extend(blamed.filter_map(|id| Some((switches.governing(id)?, why()))));
            if verdicts.len() == known {
                break (sources, analysis);
            }
        };
        let twin = debug_twin(builder);
        let debug = Analysis::run(&builder.asking(&twin).aside("debug"), extra, &scope)?;

        let needs_plain = switches.all().any(adds_code);
        let plain = needs_plain
            .then(|| Analysis::run(builder, extra, &scope))
            .transpose()?;

        let analyses = [Some(&release), Some(&debug), plain.as_ref()];
        let basis = Digest::of(&(
            &sources.identity,
            analyses.map(|it| it.map(|it| &it.identity)),
        ));
        let path = builder
            .workspace
            .scratch
            .join("surveys")
            .join(basis.as_str());
        let examined = match files::unseal(&path) {
            Some(known) => known,
            None => {
                let found = examine(
                    switches,
                    &sources.inventory,
                    &release,
                    &debug,
                    plain.as_ref(),
                )?;
                files::seal(&path, &found)?;
                files::keep_newest(path.parent().expect("it is in a folder"), 8)?;
                found
            }
        };
        verdicts.extend::<Verdicts>(examined);
        Ok(Survey {
            verdicts,
            approvals: release.approvals(),
        })
    }

    /// The checks that can be switched on.
    pub fn safe(&self) -> impl Iterator<Item = CheckId> {
        self.verdicts
            .iter()
            .filter(|it| it.1.is_none())
            .map(|it| *it.0)
    }
}

/// The same build with debug assertions on in every package, whatever the profile says of each.
fn debug_twin(builder: &Builder) -> Request {
    let locked = builder.workspace.locked_packages().into_iter().flatten();
    let packages = BTreeSet::from_iter(locked.map(|it| it.0).chain(["*".to_owned()]));
    let tables = packages
        .iter()
        .map(|name| format!("package.{name:?}."))
        .chain([String::new()]);
    let profile = &builder.request.configuration.profile;
    let settings = tables.map(|table| format!("profile.{profile}.{table}debug-assertions=true"));
    settings.fold(builder.request.clone(), |request, it| {
        request.with_config(&it)
    })
}

const DISTURBS: &str =
    "compiling such debug code changes a type, a capture or a callee of the release build";

/// Whether a release build may not even compile a check, as it does a `debug_assert!`.
fn adds_code(check: &Check) -> bool {
    check
        .macro_name
        .as_ref()
        .is_none_or(|it| !it.starts_with("debug_"))
}

fn examine(
    switches: &Switches,
    inventory: &Inventory,
    release: &Analysis,
    debug: &Analysis,
    plain: Option<&Analysis>,
) -> Result<Verdicts> {
    let is_built = |file| release.files.contains(file);
    let built = switches
        .all()
        .filter(|it| inventory.is_switched_on(it.id) && is_built(&it.position.file));
    let program = release.program()?;
    let prover = Prover::new(&program, inventory);
    let is_disturbed = match plain {
        Some(plain) => !extends(&program, &plain.program()?),
        None => false,
    };
    let mut footprints = BTreeMap::<CheckId, Result<Vec<(CheckId, Footprint)>, String>>::new();
    for check in built {
        let parts = [check.id]
            .into_iter()
            .chain(switches.captures(check.id).iter().copied());
        let unseen = [release, debug]
            .into_iter()
            .find_map(|it| it.unseen.get(&check.position.file));
        let footprint = match unseen {
            Some(why) => Err(why.clone()),
            None => parts
                .map(|part| Ok(prover.footprint(part)?.map(|it| (part, it))))
                .collect(),
        };
        if let Some(footprint) = Result::transpose(footprint) {
            footprints.insert(check.id, footprint);
        }
    }
    let parts = footprints.values().flatten().flatten();
    let harmless: BTreeSet<CheckId> = parts.map(|it| it.0).collect();
    let refused = footprints
        .iter()
        .filter(|it| it.1.is_err())
        .map(|it| *it.0)
        .collect();
    let switched = Switched {
        harmless: &harmless,
        refused: &refused,
    };
    let twin = debug.program()?;
    let divergence = Divergence::between(&program, &twin, &switched);
    let verdict = |(check, footprint): (_, Result<Vec<(CheckId, Footprint)>, String>)| {
        let objection = |parts: Vec<_>| {
            parts
                .iter()
                .find_map(|(id, it)| divergence.objection_to(*id, it))
        };
        let disturbs = is_disturbed && inventory.check(check).is_some_and(adds_code);
        let disturbance = || disturbs.then(|| DISTURBS.to_owned());
        (
            check,
            footprint.map_or_else(Some, objection).or_else(disturbance),
        )
    };
    Ok(footprints.into_iter().map(verdict).collect())
}
