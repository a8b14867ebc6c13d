//! The rustc wrapper. Cargo calls it for each member of the workspace, and it compiles the
//! stage's sources in their place. Where that fails, or was not proved safe, it compiles the user's.

mod compilation;
mod dep_info;
mod dump;
mod identity;
mod invocation;
mod shadowed;

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result, bail, ensure};

use crate::build::shadow::Shadow;
use crate::build::stage::{
    Approvals, Dump, Fallback, NOTICE_CODE, Orders, Role, STAGE_VARIABLE, Stage, Unit,
};
use crate::files::{self, Lock};
use crate::ui;
use compilation::{Compilation, Errors, Until};
use dep_info::DepInfo;
use identity::Ingredients;
use invocation::{Invocation, PLAIN};

/// The shadow's sources do not compile.
#[derive(Debug, thiserror::Error)]
#[error("it does not compile once rewritten ({})", .0.first)]
struct Rejected(Errors);

/// The compilation of one crate.
struct Job {
    stage: Stage,
    /// With no link in its path, as rustc sees its working folder.
    shadow: Shadow,
    orders: Orders,
    original: Invocation,
    /// The argument that names the crate's root file.
    input: String,
    record: String,
}

/// A compilation that has gone well so far, with what is known about it.
struct Attempt {
    compilation: Compilation,
    unit: Unit,
    /// What cargo must watch, beside the sources.
    watched: Vec<PathBuf>,
}

/// Acts as rustc, which the first argument names.
pub fn run(stage: Stage) -> Result<ExitStatus> {
    let mut arguments = std::env::args_os().skip(1);
    let rustc = PathBuf::from(arguments.next().context("only cargo should call this")?);
    let arguments: Vec<_> = arguments.collect();
    let mut words = Vec::new();
    for word in arguments.iter().map(|word| word.to_string_lossy()) {
        match word.strip_prefix('@') {
            Some(list) => words.extend(files::read(list.as_ref())?.lines().map(String::from)),
            None => words.push(word.into_owned()),
        }
    }
    let original = Invocation::parse(rustc, words);
    let pass_through = |rustc: &Path| Err(Command::new(rustc).args(&arguments).exec().into());
    if original.value("--json").is_none() || original.value("--out-dir").is_none() {
        return pass_through(&original.rustc);
    }
    let _lock = Lock::shared(&stage.folder)?;
    let orders: Orders = files::load(&stage.orders())
        .context("another `cargo contract-prof` was stopped while it wrote sources; run again")?;
    let is_target = |word: &&str| {
        orders
            .targets
            .contains(&files::normalize(&orders.root.join(word)))
    };
    let Some(input) = original.values(PLAIN).find(is_target).map(String::from) else {
        return pass_through(&original.rustc);
    };
    let job = Job {
        shadow: Shadow {
            top: stage.shadow().top.canonicalize()?,
        },
        record: identity::record_name(&original.output("d"), ""),
        stage,
        orders,
        original,
        input,
    };
    job.run()
}

impl Job {
    fn run(&self) -> Result<ExitStatus> {
        files::remove(&self.stage.record(&self.record))?;
        let attempt = match &self.orders.role {
            _ if self.original.is_proc_macro() => self.compile_macro(),
            Role::Probe | Role::Substitute | Role::Harness => self.compile_rewritten(None),
            Role::Analyse { codegen } => self.analyse(*codegen),
            Role::Prune(approvals) if self.is_expected(approvals) => self.prune(approvals),
            Role::Prune(_) => self.compile_original(None),
        };
        let Attempt {
            compilation,
            mut unit,
            mut watched,
        } = attempt.or_else(|error| self.compile_original(Some(error)))?;
        let dep_info_path = self.original.output("d");
        let Ok(mut dep_info) = DepInfo::read(&dep_info_path) else {
            return compilation.finish();
        };
        unit.files = dep_info
            .files()
            .iter()
            .map(|it| self.users_path(it))
            .collect();
        // Cargo starts on the dependents once it hears of the metadata, and they read this record.
        files::save(&self.stage.record(&self.record), &unit)?;
        let status = compilation.finish()?;
        if status.success() {
            let shadows = unit.files.iter().map(|file| self.shadow.path(file));
            watched.extend(shadows.filter(|path| path.exists()));
            dep_info.add_files(
                watched
                    .into_iter()
                    .chain(unit.files.clone())
                    .chain([self.stage.stamp()]),
            );
            dep_info.add_variable(STAGE_VARIABLE, &self.stage.name());
            dep_info.write(&dep_info_path)?;
            if unit.dump.is_some() || unit.fallback.is_some() {
                notify(&unit);
            }
        }
        Ok(status)
    }

    /// A procedural macro is the same in every stage.
    fn compile_macro(&self) -> Result<Attempt> {
        let mut compilation = Compilation::start(&self.original)?;
        compilation.succeeds(Until::Exit)?;
        let mut attempt = self.attempt(compilation, Vec::new());
        let own_flags = self.original.clone().without(&["--extern"], &[]);
        attempt.unit.identity = Ingredients::of(&own_flags, &self.stage).key;
        Ok(attempt)
    }

    /// Compiles the user's own sources. If they have errors, these are the ones that cargo shows.
    fn compile_original(&self, cause: Option<anyhow::Error>) -> Result<Attempt> {
        let invocation = match self.orders.role {
            Role::Analyse { codegen: false } => {
                dump::stand_in_for_outputs(&self.original)?;
                dump::without_codegen(self.original.clone())
            }
            _ => self.original.clone(),
        };
        let mut compilation = Compilation::start(&invocation)?;
        compilation.succeeds(Until::Metadata)?;
        let mut attempt = self.attempt(compilation, vec![self.stage.orders()]);
        attempt.unit.fallback = cause.map(|cause| Fallback {
            reason: format!("{cause:#}"),
            suspects: cause.downcast_ref().map(|Rejected(errors)| {
                (errors
                    .files
                    .iter()
                    .map(|file| self.users_path(file.as_ref())))
                .collect()
            }),
        });
        Ok(attempt)
    }

    fn analyse(&self, codegen: bool) -> Result<Attempt> {
        let (marked, libraries) = self.in_shadow()?;
        let (compilation, dump) = dump::analyse(self, marked, codegen)?;
        let mut attempt = self.attempt(compilation, libraries);
        attempt.unit.identity = Some(dump.identity());
        attempt.unit.dump = Some(dump);
        Ok(attempt)
    }

    /// With nothing to skip, or for the host's copy of a crate, there is no approval to look for.
    fn is_expected(&self, approvals: &Approvals) -> bool {
        !approvals.crates.is_empty()
            && approvals.target.as_deref() == self.original.value("--target")
    }

    fn prune(&self, approvals: &Approvals) -> Result<Attempt> {
        let key = Ingredients::of(&self.original, &self.stage).key;
        let analysed = (key.and_then(|key| approvals.crates.get(&key)))
            .context("it is not built as it was analysed")?;
        let mut attempt = self.compile_rewritten(Some(analysed))?;
        if let Some(file) = identity::first_changed(&analysed.inputs) {
            bail!(
                "{} has changed since the proofs were checked",
                self.users_path(file).display()
            );
        }
        attempt.watched.push(analysed.record.clone());
        attempt.unit.identity = Some(analysed.identity());
        Ok(attempt)
    }

    /// Lints stay on at first, so that sources that cargo would refuse are refused here too.
    fn compile_rewritten(&self, analysed: Option<&Dump>) -> Result<Attempt> {
        let (mut rewritten, libraries) = self.in_shadow()?;
        rewritten
            .environment
            .extend(analysed.iter().flat_map(|it| it.environment.clone()));
        rewritten
            .arguments
            .insert(0, (PLAIN, "-Awarnings".to_owned()));
        let mut compilation = Compilation::start(&rewritten)?;
        if !compilation.succeeds(Until::Metadata)? {
            let errors = compilation.errors();
            ensure!(
                errors.only_lints && self.original_passes_lints()?,
                Rejected(errors)
            );
            let mut lenient = rewritten.without(&["--cap-lints"], &[]);
            lenient.push("--cap-lints", "allow");
            compilation = Compilation::start(&lenient)?;
            ensure!(
                compilation.succeeds(Until::Metadata)?,
                Rejected(compilation.errors())
            );
        }
        compilation.drop_warnings();
        Ok(self.attempt(compilation, libraries))
    }

    fn original_passes_lints(&self) -> Result<bool> {
        let scratch = tempfile::tempdir_in(&self.stage.folder)?;
        let mut check = self
            .original
            .clone()
            .without(&["--emit", "--out-dir"], &["incremental"]);
        // Some lints, such as `arithmetic_overflow`, run only once MIR is optimised.
        check.push("--emit", "mir");
        check.push("--out-dir", scratch.path().to_string_lossy());
        Compilation::start(&check)?.succeeds(Until::Exit)
    }

    fn attempt(&self, compilation: Compilation, watched: Vec<PathBuf>) -> Attempt {
        let unit = Unit {
            record: self.record.clone(),
            name: self.original.name().to_owned(),
            root: self.users_path(self.input.as_ref()),
            is_test: self.original.is_test(),
            ..Unit::default()
        };
        Attempt {
            compilation,
            unit,
            watched,
        }
    }

    /// The user's absolute path for a file that rustc names.
    fn users_path(&self, path: &Path) -> PathBuf {
        files::normalize(&match path.strip_prefix(&self.shadow.top) {
            Ok(mirrored) => Path::new("/").join(mirrored),
            Err(_) => self.orders.root.join(path),
        })
    }
}

/// Names the unit's record to the command, in a diagnostic that cargo passes on.
fn notify(unit: &Unit) {
    let reason = unit.fallback.as_ref().map_or("", |it| &it.reason);
    let diagnostic = serde_json::json!({
        "message": unit.record,
        "code": { "code": NOTICE_CODE, "explanation": null },
        "level": "note",
        "spans": [],
        "children": [],
        "rendered": format!("note: `{}` is built from its own sources: {reason}\n", unit.name),
    });
    ui::eprint(&format!("{diagnostic}\n"));
}
