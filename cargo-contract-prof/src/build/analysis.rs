//! Builds the marked variant of a request, and hands its dumps to the prover.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use contract_prof_prover::Program;
use contract_prof_prover::mir::BuildFacts;

use super::config::{Approval, Approvals, Twin};
use super::messages::Audience;
use super::program::Units;
use super::record::Record;
use super::stage::Stage;
use super::{Builder, Built, Session, SourcesChanged, Variant};
use crate::digest::Digest;
use crate::toolchain::Toolchain;
use crate::ui::{self, Verbosity};

/// How much source is dumped below a crate with a check at stake, for the sake of what it calls.
const BYTES_BELOW: u64 = 1 << 20;

/// What an analysis is for.
#[derive(Debug, Default)]
pub struct Scope {
    /// The files that hold the checks and calls at stake.
    pub files: BTreeSet<String>,
    /// Whether every crate is to be read, and only this build's own programs use them.
    pub is_whole_program: bool,
    /// When to give up on getting MIR.
    pub deadline: Option<Instant>,
}

/// The crates of one build, as dumped for the prover.
#[derive(Debug)]
pub struct Analysis {
    /// Of all that an answer of the prover can rest on.
    pub identity: Digest,
    /// The same, less comments and layout, and so less the lines that things are on.
    pub shape: Digest,
    /// Of the part of that which is not the program: the tool, the solver, the compiler and the target.
    pub context: Digest,
    /// The source files of the build.
    pub files: BTreeSet<String>,
    /// Those that the prover cannot see into, and why.
    pub unseen: BTreeMap<String, String>,
    /// The lines of those that did not compile once rewritten.
    pub broken_lines: BTreeMap<String, BTreeSet<u32>>,
    /// Why a crate that was to be read has no MIR. A proof may fail for that alone.
    pub mishap: Option<String>,
    /// The same, where no other build of that crate has any.
    pub blind_spot: Option<String>,
    stage: Stage,
    /// The compiler, if any crate has MIR.
    toolchain: Option<Toolchain>,
    units: Units,
}

/// Cargo could not build the marked variant.
#[derive(Debug, thiserror::Error)]
#[error("cannot get MIR: {summary}")]
pub struct NotAnalysed {
    summary: String,
    /// All that cargo said.
    pub log: String,
}

impl Scope {
    /// For some files, however long it takes.
    pub fn of<'a>(files: impl IntoIterator<Item = &'a str>) -> Scope {
        Scope {
            files: files.into_iter().map(From::from).collect(),
            ..Scope::default()
        }
    }

    /// For all of one build.
    pub fn whole_program() -> Scope {
        Scope {
            is_whole_program: true,
            ..Scope::default()
        }
    }

    /// The root files of the members, the crates with something at stake, all that may call those,
    /// and some that they call.
    pub fn crates(&self, builder: &Builder) -> BTreeSet<PathBuf> {
        let (graph, crates) = (builder.graph(), builder.sources.inventory.crates());
        let at_stake = crates.filter(|(_, files)| files.iter().any(|&it| self.files.contains(it)));
        let at_stake: BTreeSet<PathBuf> = at_stake.map(|(root, _)| root).collect();
        let below = (at_stake.iter()).flat_map(|root| graph.below(root, BYTES_BELOW));
        let mut wanted: BTreeSet<PathBuf> = below.chain(builder.workspace.root_files()).collect();
        wanted.extend(graph.above(at_stake));
        wanted.extend((graph.crates.keys().filter(|_| self.is_whole_program)).cloned());
        wanted
    }
}

impl Analysis {
    /// Dumps the crates that are needed and have changed. `extra` is what the real build gives
    /// cargo too.
    pub fn run(builder: &Builder, extra: &[String], scope: &Scope) -> Result<Analysis> {
        let wanted = scope.crates(builder);
        let stage = builder.stage(Variant::Marked(&wanted));
        let built = build_marked(builder, extra, &wanted, scope.deadline)?;
        let (files, mut unseen) = (built.files(builder), built.left_alone(builder));
        let units = Units::new(built.records, &wanted, builder, scope);
        let (mut mishap, mut blind_spot) = (unseen.values().next().cloned(), None);
        for record in units.unread() {
            let why = match built.fallbacks.get(&record.name) {
                Some(why) => format!("the crate `{}` has no MIR: {why}", record.krate.name),
                None => format!("the crate `{}` was not analysed", record.krate.name),
            };
            if wanted.contains(&record.unit.root) {
                mishap = Some(why.clone());
                let is_read = units.read().any(|it| it.unit.root == record.unit.root);
                blind_spot = blind_spot.or((!is_read).then(|| why.clone()));
            }
            unseen.extend(
                builder
                    .files_of(record)
                    .into_iter()
                    .map(|it| (it, why.clone())),
            );
        }
        // Whether an overflow panics then depends on which crate generates the code, and to leave
        // out a check can move that to another.
        if units.overflow_checks().is_none() && !scope.is_whole_program {
            let why = "the crates of this build differ in `overflow-checks`; give them one setting";
            unseen.extend(files.iter().map(|it| (it.clone(), why.to_owned())));
        }
        let toolchain = units.read().next().map(|it| it.krate.toolchain());
        let toolchain = toolchain.transpose()?;
        let context = Digest::of(&(
            Digest::of_tool(),
            contract_prof_prover::solver_version(),
            &toolchain,
            units.overflow_checks(),
        ));
        let inventory = &builder.sources.inventory;
        let checks = inventory.checks().map(|it| (it.id, &it.position));
        let sites = inventory.sites().map(|it| (it.id, &it.position));
        let is_seen = |file: &String| files.contains(file) && !unseen.contains_key(file);
        let places = (
            Vec::from_iter(checks.filter(|(_, at)| is_seen(&at.file))),
            Vec::from_iter(sites.filter(|(_, at)| is_seen(&at.file))),
        );
        let ids = (
            Vec::from_iter(places.0.iter().map(|(id, _)| id)),
            Vec::from_iter(places.1.iter().map(|(id, _)| id)),
        );
        Ok(Analysis {
            shape: Digest::of(&(&context, units.digest(|it| &it.tokens), ids)),
            identity: Digest::of(&(&context, units.digest(|it| &it.content), places)),
            context,
            files,
            unseen,
            mishap,
            blind_spot,
            broken_lines: built.broken_lines,
            stage,
            toolchain,
            units,
        })
    }

    /// The program that a pruned build must be.
    pub fn approvals(&self) -> Approvals {
        let approval = |record: &Record| {
            let approval = Approval {
                identity: record.identity.clone()?,
                environment: record.inputs.environment.clone(),
                macro_reads: record.changes.macro_reads.clone(),
                sight: self.units.sight(record),
            };
            Some((record.unit.key.clone()?, approval))
        };
        Approvals(
            self.units
                .libraries_and_programs()
                .filter_map(approval)
                .collect(),
        )
    }

    /// What a debug twin of the build takes from it.
    pub fn twin(&self) -> Twin {
        self.units.twin()
    }

    /// Whether the build may hold code in other languages that is not the system's.
    pub fn has_native_code(&self) -> bool {
        (self.units.libraries_and_programs()).any(|it| it.krate.has_native_code)
    }

    /// Says where the dumps are, to those who asked.
    pub fn announce(&self) {
        for record in self.units.read() {
            let [mir, _] = self.stage.dump_files(&record.name);
            ui::status_at(Verbosity::Debug, "MIR", mir.display());
        }
    }

    /// Reads the dumps.
    pub fn program(&self) -> Result<Program> {
        let first = self.units.read().next().zip(self.toolchain.as_ref());
        let (first, toolchain) = first.context("no crate has MIR")?;
        let mut cfg = first.changes.dump.iter().flat_map(|it| &it.cfg);
        let width = cfg.find_map(|it| it.strip_prefix("target_pointer_width="));
        let facts = BuildFacts {
            pointer_bits: (width
                .context("rustc gives no pointer width")?
                .trim_matches('"'))
            .parse()?,
            overflow_checks: self.units.overflow_checks(),
        };
        let program = Program::read(self.units.dumps(&self.stage)?, toolchain.models()?, facts);
        Ok(program.distrusting(crate::qualify::distrust(&toolchain.on_host())?))
    }
}

fn build_marked(
    builder: &Builder,
    extra: &[String],
    wanted: &BTreeSet<PathBuf>,
    deadline: Option<Instant>,
) -> Result<Built> {
    let variant = Variant::Marked(wanted);
    let build = || Session::open(*builder, variant)?.build(extra, Audience::Nobody, deadline);
    let (stage, mut built) = (builder.stage(variant), build()?);
    let damaged = built.records.values().filter(|it| {
        wanted.contains(&it.unit.root) && it.changes.dump.is_some() && !it.has_whole_dump(&stage)
    });
    let damaged: Vec<&String> = damaged.map(|it| &it.name).collect();
    if !damaged.is_empty() {
        (damaged.iter()).try_for_each(|name| Record::discard(&stage, name))?;
        built = build()?;
    }
    ensure!(
        !(built.is_outdated && builder.workspace.may_restart),
        SourcesChanged
    );
    ensure!(!built.is_outdated, "the sources change in every build");
    let heard = &built.heard;
    ensure!(
        heard.succeeded,
        NotAnalysed {
            summary: (heard.errors.first()).map_or("cargo failed".to_owned(), |it| it
                .diagnostic
                .message
                .clone()),
            log: heard.log.clone(),
        }
    );
    Ok(built)
}
