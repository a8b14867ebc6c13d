//! `falsify`: looks for arguments that pass a function's preconditions and break a postcondition.

mod contract;
mod generate;
mod harnesses;
mod number;
mod search;
mod shrink;
mod syntax;
mod text;
mod worker;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Args;
use contract_prof_prover::{Subject, Validity};

use crate::build::Builder;
use crate::build::analysis::{Analysis, Scope};
use crate::cli::parse_seconds;
use crate::exit::Exit;
use crate::formats::prune::CargoCommand;
use crate::schedule::vacuity;
use crate::solve::prover::{CachedProver, with_prover};
use crate::ui;
use crate::workspace::flags::Selection;
use crate::workspace::request::Request;
use crate::workspace::sources::Sources;
use crate::workspace::{Workspace, is_library};
use contract::{Contract, Standing, Verdicts};
use search::{Limits, Search, Trial};
use text::Totals;
use worker::Harness;

const EXAMPLES: &str = "\
The functions are built as `cargo test` builds them. The exit code is 1 if any is refuted.

Examples:
  cargo contract-prof falsify            Try every function that has a postcondition
  cargo contract-prof falsify merge      Only those with `merge` in their path
  cargo contract-prof falsify Log::save  Call this one even if it may touch files";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Part of a function's path. A function whose name is given whole is called even if it may
    /// touch files, the network or processes
    filter: Option<String>,
    /// How many inputs that pass its preconditions each function is to get
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    inputs: u64,
    /// The most time for one function's search, for shrinking one finding, and for one proof
    #[arg(long, value_name = "SECONDS", default_value = "5")]
    #[arg(value_parser = parse_seconds, allow_negative_numbers = true)]
    time: Duration,
    /// Picks the generated inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    selection: Selection,
}

impl Arguments {
    pub fn run(self, workspace: &Workspace) -> Result<Exit> {
        let request = self.request(workspace)?;
        let (_lock, sources) = Sources::locked(workspace, &[])?;
        let builder = Builder::new(workspace, &sources, &request);
        let mut contracts = Contract::all(&sources.inventory, self.filter.as_deref());
        if !contracts.is_empty() {
            ui::status("Analysing", ui::count(contracts.len(), "function"));
            let analysis = Analysis::run(&builder, &[], &Scope::default())?;
            contracts.retain(|it| analysis.files.contains(&it.first().position.file));
            if !contracts.is_empty() {
                let falsify = |solver: &CachedProver| self.falsify(&builder, solver, &contracts);
                return with_prover(&builder, &analysis, falsify)?;
            }
        }
        ensure!(
            self.filter.is_none(),
            "no function of this build has a postcondition and `{}` in its path; \
             `cargo contract-prof list` shows the checks",
            self.filter.unwrap_or_default()
        );
        ui::note("no function of this build has a postcondition, so there is nothing to refute");
        Ok(Exit::Success)
    }

    /// Built for testing, a library has an executable too.
    fn request(&self, workspace: &Workspace) -> Result<Request> {
        let mut request = self.selection.request(workspace, CargoCommand::Test)?;
        if request.targets.is_empty() {
            let names = request.configuration.packages.iter();
            let packages = names.filter_map(|name| workspace.member(name));
            let has_library = (packages.flat_map(|package| &package.targets)).any(is_library);
            request.targets.insert("--bins".into());
            request.targets.extend(has_library.then(|| "--lib".into()));
        }
        Ok(request)
    }

    fn falsify(
        &self,
        builder: &Builder,
        solver: &CachedProver,
        contracts: &[Contract],
    ) -> Result<Exit> {
        let mut totals = Totals::default();
        let mut conclude = |contract: &Contract, trial: Result<Trial, String>| {
            let verdicts = self.verdicts(solver, contract, trial);
            totals.add(&verdicts);
            ui::print(&text::verdicts(contract, &verdicts))
        };
        let mut callable = Vec::new();
        for contract in contracts {
            match self.subject(solver, contract) {
                Ok(subject) => callable.push((contract, subject)),
                Err(why) => conclude(contract, Err(why))?,
            }
        }
        harnesses::with_each(builder, callable, |contract, subject, harness| {
            let trial = harness.and_then(|harness| self.trial(solver, contract, subject, &harness));
            conclude(contract, trial)
        })?;
        ui::print(&totals.text(self.seed))?;
        Ok(Exit::of_gate(totals.refuted == 0))
    }

    /// A contract's function, unless it cannot or must not be called.
    fn subject(&self, solver: &CachedProver, contract: &Contract) -> Result<Subject, String> {
        let check = contract.first();
        solver.inventory.can_harness(check.id)?;
        if let Some(why) = solver.analysis.unseen.get(&check.position.file) {
            return Err(why.clone());
        }
        let subject = solver.ask(|prover| prover.subject(check.id)).flatten()?;
        let is_named = (self.filter.as_deref()).is_some_and(|name| contract.is_named(name));
        match &subject.reach.way_out {
            Some(how) if !is_named => Err(format!(
                "it may touch files, the network or processes, since {how}; \
                 to allow that, name it: cargo contract-prof falsify {}",
                text::shell_word(&check.function)
            )),
            _ => Ok(subject),
        }
    }

    fn trial(
        &self,
        solver: &CachedProver,
        contract: &Contract,
        subject: &Subject,
        harness: &Harness,
    ) -> Result<Trial, String> {
        let limits = Limits {
            inputs: self.inputs,
            time: self.time,
        };
        let shapes = Vec::from_iter(subject.parameters.iter().map(|it| it.shape.clone()));
        let mut search = Search::new(contract, subject, harness, limits, self.seed);
        let deadline = self.deadline();
        for check in &contract.postconditions {
            let models = solver.ask(|prover| prover.telling_arguments(check.id, &shapes, deadline));
            search.try_each(models.unwrap_or_default())?;
        }
        search.generate()
    }

    /// Proofs come last: on a false contract, looking for one takes longest.
    fn verdicts(
        &self,
        solver: &CachedProver,
        contract: &Contract,
        trial: Result<Trial, String>,
    ) -> Verdicts {
        let mut verdicts = Verdicts::default();
        let mut is_unsatisfiable = false;
        for check in contract.clauses() {
            let proved = solver.ask(|prover| prover.vacuity(check.id, self.deadline()));
            let proved = proved.ok().flatten();
            is_unsatisfiable |= proved.is_some() && contract.is_precondition(check.id);
            // A refutation may have cut the search short.
            let unrefuted = trial.as_ref().ok().filter(|it| it.refutations.is_empty());
            let tally = unrefuted.map(|it| it.tally(check.id));
            let seen = tally.and_then(|it| vacuity::of_quantifier(it.passed, it.idle));
            let warnings = proved.into_iter().chain(seen);
            (verdicts.warnings).extend(warnings.map(|it| (check.position.clone(), it)));
        }
        for check in &contract.postconditions {
            let validity = || solver.ask(|prover| prover.validity(check.id, self.deadline()));
            let refutation = (trial.as_ref().ok()).and_then(|it| it.refutations.get(&check.id));
            verdicts.standings.push(match refutation {
                Some(refutation) => Standing::Refuted(refutation.clone()),
                None if is_unsatisfiable => Standing::Untried("no call can reach it".into()),
                None => match (validity(), &trial) {
                    (Ok(Validity::Proved), _) => Standing::Proved,
                    (Ok(Validity::Inactive), _) => {
                        Standing::Untried("it is compiled out of this build".into())
                    }
                    (_, Ok(trial)) => trial.standing(check.id),
                    (_, Err(why)) => {
                        Standing::Untried(format!("the function was not called: {why}"))
                    }
                },
            });
        }
        verdicts.notes = trial.map(|it| it.notes()).unwrap_or_default();
        verdicts
    }

    fn deadline(&self) -> Instant {
        Instant::now() + self.time
    }
}
