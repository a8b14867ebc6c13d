//! Builds the harnesses. One that does not compile is singled out, and costs the others nothing.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use contract_prof_instrument::FunctionId;
use contract_prof_prover::Subject;

use super::contract::Contract;
use super::syntax::{Caller, Naming};
use super::worker::Harness;
use crate::build::BuildFailed;
use crate::build::messages::Audience;
use crate::build::{Builder, Built, Variant};
use crate::{files, ui};

type Callable<'a> = (&'a Contract<'a>, Subject);

/// Functions of one file whose harnesses are built together.
#[derive(Clone, Copy)]
struct Batch<'a> {
    functions: &'a [Callable<'a>],
    naming: Naming,
}

impl Batch<'_> {
    fn closures(self) -> impl Iterator<Item = (FunctionId, String)> {
        self.functions
            .iter()
            .filter_map(move |(contract, subject)| {
                let (name, naming) = (contract.name(), self.naming);
                let closure = Caller {
                    name,
                    subject,
                    naming,
                }
                .closure();
                Some((contract.first().function_id?, closure))
            })
    }

    /// What to try if it does not compile, last first.
    fn retries(self) -> Vec<Self> {
        let bare = Batch {
            naming: Naming::Bare,
            ..self
        };
        // Generic functions are the likeliest cause, and come last.
        let count = self.functions.len();
        let plain = self.functions.partition_point(|(_, it)| !it.is_generic);
        let middle = if (1..count).contains(&plain) {
            plain
        } else {
            count / 2
        };
        match self.functions.split_at(middle) {
            ([], _) => Vec::from_iter(self.closures().ne(bare.closures()).then_some(bare)),
            (first, second) => [second, first]
                .map(|functions| Batch { functions, ..self })
                .into(),
        }
    }
}

/// Lends each function's harness while its executable lasts, or says why there is none.
pub fn with_each<'a>(
    builder: &Builder,
    mut functions: Vec<Callable<'a>>,
    mut work: impl FnMut(&Contract, &Subject, Result<Harness, String>) -> Result<()>,
) -> Result<()> {
    let folder = builder.workspace.scratch.join("falsify");
    files::remove(&folder)?;
    files::create_folder(&folder)?;
    let file = |(contract, _): &Callable<'a>| contract.first().position.file.as_str();
    functions.sort_by_key(|function| (file(function), function.1.is_generic));
    let mut waiting: BTreeMap<&str, Vec<Batch>> = (functions.chunk_by(|a, b| file(a) == file(b)))
        .map(|functions| {
            (
                file(&functions[0]),
                vec![Batch {
                    functions,
                    naming: Naming::Paths,
                }],
            )
        })
        .collect();
    loop {
        let round = waiting
            .iter_mut()
            .filter_map(|(file, it)| Some((*file, it.pop()?)));
        let round: Vec<(&str, Batch)> = round.collect();
        if round.is_empty() {
            return Ok(());
        }
        let built = build(builder, &round)?;
        let homes = homes(&built)?;
        for (file, batch) in round {
            let error = built.broken.get(file);
            let retries = error.map(|_| batch.retries()).unwrap_or_default();
            if !retries.is_empty() {
                waiting.entry(file).or_default().extend(retries);
                continue;
            }
            for (contract, subject) in batch.functions {
                let name = contract.first().function_id.map(FunctionId::harness_name);
                let harness = match (error, name.and_then(|name| homes.get_key_value(&name))) {
                    (Some(error), _) => Err(format!("with a call of it added, {error}")),
                    (None, None) => Err("no test executable of this build holds it".to_owned()),
                    (None, Some((name, executable))) => Ok(Harness {
                        executable: executable.clone(),
                        name: name.clone(),
                        folder: folder.clone(),
                        naming: batch.naming,
                    }),
                };
                work(contract, subject, harness)?;
            }
        }
    }
}

fn build(builder: &Builder, round: &[(&str, Batch)]) -> Result<Built> {
    let harnesses = BTreeMap::from_iter(round.iter().flat_map(|(_, batch)| batch.closures()));
    ui::status(
        "Building",
        format_args!("calls of {}", ui::count(harnesses.len(), "function")),
    );
    let built = builder.attempt(Variant::Harnessed(&harnesses), &[], Audience::Nobody)?;
    if !built.heard.succeeded {
        ui::eprint(&built.heard.log);
        bail!(BuildFailed);
    }
    Ok(built)
}

/// An executable for each harness, by name. One without the harness is never started, since it
/// would run its tests.
fn homes(built: &Built) -> Result<BTreeMap<String, PathBuf>> {
    let pattern = FunctionId(0).harness_name();
    let prefix = pattern.trim_end_matches('0');
    let mut executables = built.executables();
    executables.sort();
    let mut homes = BTreeMap::new();
    for path in executables {
        let image =
            std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        for start in memchr::memmem::find_iter(&image, prefix) {
            let name = image.get(start..start + pattern.len()).unwrap_or_default();
            homes.insert(String::from_utf8_lossy(name).into_owned(), path.clone());
        }
    }
    Ok(homes)
}
