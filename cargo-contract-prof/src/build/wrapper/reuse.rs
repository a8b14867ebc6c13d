//! Copies a dependency that another stage has compiled from the very same inputs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::dep_info::DepInfo;
use super::job::Job;
use crate::build::record::{Inputs, Record};
use crate::digest::Digest;
use crate::files;

/// The place where stages note their compilation of one unit.
pub struct Shelf(PathBuf);

#[derive(Serialize, Deserialize)]
struct Entry {
    inputs: Inputs,
    outputs: BTreeMap<PathBuf, Digest>,
    dep_info: DepInfo,
}

impl Shelf {
    /// There is none for a unit that may read something that rustc does not list.
    pub fn of(job: &Job) -> Option<Shelf> {
        let call = job.call.meaningful();
        // Cargo caps the lints of packages that never change.
        let is_published =
            call.value("--cap-lints").is_some() && call.variable("CARGO_PRIMARY_PACKAGE").is_none();
        let may_read_generated = job.has_macros() && call.variable("OUT_DIR").is_some();
        if !is_published || call.has_native_libraries() || may_read_generated {
            return None;
        }
        let words: Vec<String> = call.words().map(|it| job.stage.anonymous(&it)).collect();
        let externs = call.externs().map(|(_, path)| Digest::of_file(path).ok());
        let externs: Vec<Digest> = externs.collect::<Option<_>>()?;
        let key = Digest::of(&(&job.config.tool, &call.launcher, words, externs));
        Some(Shelf(job.stage.common.join(key.as_str())))
    }

    /// Makes the unit's outputs and lists them, if another stage's are still there and still right.
    pub fn fetch(&self, job: &Job) -> Option<Vec<PathBuf>> {
        let entry: Entry = files::unseal(&self.0)?;
        if shareable(entry.dep_info.inputs(&job.call).ok()?, &entry.dep_info) != entry.inputs {
            return None;
        }
        let copy = |(original, content): (&PathBuf, &Digest)| {
            let copy = job.call.out_dir().join(original.file_name()?);
            (copy != *original).then_some(())?;
            files::remove(&copy).ok()?;
            std::fs::copy(original, &copy).ok()?;
            (Digest::of_file(&copy).ok()? == *content).then_some(copy)
        };
        let outputs = entry.outputs.iter().map(copy).collect::<Option<_>>()?;
        entry.dep_info.write(&job.call.output("d")).ok()?;
        Some(outputs)
    }

    /// Notes a compilation that was just as cargo asked.
    pub fn put(&self, job: &Job, record: &Record, dep_info: &DepInfo) -> Result<()> {
        let inputs = shareable(record.inputs.clone(), dep_info);
        let paths = inputs.files.keys().filter_map(|it| it.to_str());
        let mut texts = paths.chain(inputs.environment.values().flatten().map(String::as_str));
        if texts.any(|text| job.stage.anonymous(text) != text) {
            return Ok(());
        }
        let is_code = |path: &&PathBuf| **path != job.call.output("d");
        let with_content = |path: &Path| Ok((path.to_owned(), Digest::of_file(path)?));
        let outputs = record
            .outputs
            .iter()
            .filter(is_code)
            .map(|it| with_content(it));
        let entry = Entry {
            outputs: outputs.collect::<Result<_>>()?,
            dep_info: dep_info.clone(),
            inputs,
        };
        files::seal(&self.0, &entry)
    }
}

/// The inputs that rustc lists, without those that are only assumed.
fn shareable(mut inputs: Inputs, dep_info: &DepInfo) -> Inputs {
    (inputs.environment).retain(|name, _| dep_info.variables().any(|it| it == name));
    inputs
}
