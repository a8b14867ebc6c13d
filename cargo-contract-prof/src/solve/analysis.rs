//! Builds the marked flavour of a request, and hands its dumps to the prover.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Artifact;
use contract_prof_prover::mir::{BuildFacts, ForeignCrate, Linked};
use contract_prof_prover::{CrateDump, Program};

use super::overflow;
use crate::build::messages::Audience;
use crate::build::stage::{Approvals, Dump, Stage};
use crate::build::toolchain::Toolchain;
use crate::build::{Builder, Built, Variant};
use crate::digest::Digest;
use crate::files;
use crate::ui::{self, Verbosity};
use crate::workspace::root_file;

/// The members of one build, as dumped for the prover.
#[derive(Debug)]
pub struct Analysis {
    /// Of all that an answer of the prover can rest on.
    pub identity: Digest,
    /// The source files of the build.
    pub files: BTreeSet<String>,
    /// Those that the prover cannot see into, and why.
    pub unseen: BTreeMap<String, String>,
    stage: Stage,
    crates: Vec<Crate>,
    /// The names of the libraries of the build that have no dump.
    foreign_crates: BTreeSet<String>,
    overflow_checks: Option<bool>,
}

#[derive(Debug)]
struct Crate {
    name: String,
    record: String,
    dump: Dump,
}

/// Cargo could not build the marked flavour.
#[derive(Debug, thiserror::Error)]
#[error("cannot get MIR: {summary}")]
pub struct NotAnalysed {
    summary: String,
    /// All that cargo said.
    pub log: String,
}

impl Analysis {
    /// Dumps the members that have changed. `extra` is what the real build gives cargo too.
    pub fn run(builder: &Builder, extra: &[String]) -> Result<Analysis> {
        let built = build_marked(builder, extra)?;
        let (workspace, sources) = (builder.workspace, builder.sources);
        let dumps = || built.units.iter().filter_map(|unit| unit.dump.as_ref());
        // When cross-compiling, members that build scripts use are another program.
        let target = dumps().find_map(|dump| dump.target.clone());
        let (mut crates, mut roots) = (Vec::new(), BTreeSet::new());
        let (mut paths, mut unseen) = (BTreeSet::new(), built.broken);
        for unit in built.units {
            match (unit.dump, unit.fallback) {
                (Some(dump), _) if dump.target == target => {
                    roots.insert(unit.root);
                    paths.extend(unit.files);
                    crates.push(Crate {
                        name: unit.name,
                        record: unit.record,
                        dump,
                    });
                }
                (None, Some(fallback)) => {
                    let why = format!("the crate `{}` has no MIR: {}", unit.name, fallback.reason);
                    let files = sources.among(workspace, &unit.files).into_iter();
                    unseen.extend(files.map(|file| (file, why.clone())));
                    paths.extend(unit.files);
                }
                _ => {}
            }
        }
        crates.sort_by(|a, b| a.dump.key.cmp(&b.dump.key));
        let linked: Vec<&Artifact> = (built.heard.artifacts.iter())
            .filter(|it| overflow::is_linked(&it.target))
            .collect();
        let own = crates
            .iter()
            .map(|it| has_overflow_checks(&it.dump))
            .collect();
        let overflow_checks = overflow::common_setting(builder, extra, &linked, &own, &roots);
        let foreign_crates: BTreeSet<String> = (linked.iter())
            .filter(|it| !roots.contains(&root_file(&it.target)))
            .map(|it| it.target.name.replace('-', "_"))
            .collect();
        let contents: Vec<_> = crates
            .iter()
            .map(|it| (it.dump.identity(), &it.dump.cfg))
            .collect();
        let left_out = (sources.excluded(workspace), &unseen);
        let solver = (Digest::of_tool(), contract_prof_prover::solver_version());
        Ok(Analysis {
            identity: Digest::of(&(
                solver,
                &sources.identity,
                left_out,
                contents,
                &foreign_crates,
                overflow_checks,
            )),
            files: sources.among(workspace, &paths),
            stage: builder.stage(Variant::Marked { codegen: false }),
            unseen,
            crates,
            foreign_crates,
            overflow_checks,
        })
    }

    /// The crates that may be given pruned sources.
    pub fn approvals(&self) -> Approvals {
        let dumps = self.crates.iter().map(|it| &it.dump);
        Approvals {
            target: self.crates.first().and_then(|it| it.dump.target.clone()),
            crates: dumps.map(|dump| (dump.key.clone(), dump.clone())).collect(),
        }
    }

    /// Says where the dumps are, to those who asked.
    pub fn announce(&self) {
        for krate in &self.crates {
            let [mir, _] = self.stage.dump_files(&krate.record);
            ui::status_at(Verbosity::Debug, "MIR", mir.display());
        }
    }

    /// Reads the dumps.
    pub fn program(&self) -> Result<Program> {
        let first = &self.crates.first().context("no crate has MIR")?.dump;
        let width = first
            .cfg
            .iter()
            .find_map(|it| it.strip_prefix("target_pointer_width="));
        let facts = BuildFacts {
            pointer_bits: width
                .context("rustc gives no pointer width")?
                .trim_matches('"')
                .parse()?,
            overflow_checks: self.overflow_checks,
        };
        let models = Toolchain::new(&first.rustc, first.target.as_deref())?.models()?;
        let crates = self.crates.iter().map(|krate| self.read(krate));
        Ok(Program::read(crates.collect::<Result<_>>()?, models, facts))
    }

    fn read(&self, krate: &Crate) -> Result<CrateDump> {
        let texts = self.stage.read_dump(&krate.record)?;
        ensure!(
            Dump::content_of(&texts) == krate.dump.content,
            "{} is damaged; run `cargo contract-prof clean`",
            self.stage.dump_files(&krate.record)[0].display()
        );
        let [mir, expanded] = texts;
        let dependencies = self.all_dependencies(krate);
        let linked = |&other: &usize| (self.crates[other].name.clone(), Linked::Dump(other));
        let dump = CrateDump {
            is_library: krate.dump.is_library,
            externs: dependencies.iter().map(linked).collect(),
            dependencies,
            overflow_checks: has_overflow_checks(&krate.dump),
            panic_aborts: !krate.dump.cfg.contains(r#"panic="unwind""#),
            ..CrateDump::library(&krate.name, mir, expanded)
        };
        let link =
            |dump: CrateDump, name: &String| dump.with_foreign(name, ForeignCrate::named(name));
        Ok(self.foreign_crates.iter().fold(dump, link))
    }

    fn all_dependencies(&self, krate: &Crate) -> Vec<usize> {
        let mut found = BTreeSet::new();
        let mut pending: Vec<&String> = krate.dump.dependencies.iter().collect();
        while let Some(record) = pending.pop() {
            let index = self.crates.iter().position(|it| it.record == *record);
            if let Some(index) = index.filter(|&index| found.insert(index)) {
                pending.extend(&self.crates[index].dump.dependencies);
            }
        }
        found.into_iter().collect()
    }
}

/// Libraries get no machine code, unless it turns out that something else is built from them.
fn build_marked(builder: &Builder, extra: &[String]) -> Result<Built> {
    let attempt = |codegen| builder.attempt(Variant::Marked { codegen }, extra, Audience::Nobody);
    let needs_codegen = builder.workspace.scratch.join("marked-with-codegen");
    let codegen = needs_codegen.exists();
    let mut built = attempt(codegen)?;
    let is_users_error = built.heard.errors.iter().any(|error| error.code.is_some());
    if !(built.heard.succeeded || codegen || is_users_error) {
        built = attempt(true)?;
        if built.heard.succeeded {
            files::write(&needs_codegen, "")?;
        }
    }
    let heard = &built.heard;
    ensure!(
        heard.succeeded,
        NotAnalysed {
            summary: (heard.errors.first())
                .map_or("cargo failed".to_owned(), |it| it.message.clone()),
            log: heard.log.clone(),
        }
    );
    Ok(built)
}

fn has_overflow_checks(dump: &Dump) -> bool {
    dump.cfg.contains("overflow_checks")
}
