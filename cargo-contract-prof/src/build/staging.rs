//! Brings a stage up to date with the sources, rewriting them only if something has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::stage::{Orders, Role, Stage, Unit};
use super::toolchain::Toolchain;
use super::{Builder, Variant};
use crate::digest::Digest;
use crate::files::{self, Lock};

/// What a stage's shadow holds.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Staged {
    /// Of everything that the shadow was written from.
    content: Digest,
    /// Of the tool and the skips. Files that did not compile are tried again when it changes.
    rewriter: Digest,
    /// The files whose text differs from the user's.
    rewritten: BTreeSet<String>,
    /// The files that did not compile once rewritten.
    broken: BTreeMap<String, Broken>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Broken {
    /// The file is tried again when its text changes.
    text: Digest,
    error: String,
}

impl Staged {
    /// What an earlier run left, less what it learnt about files that have changed since.
    pub fn load(stage: &Stage, builder: &Builder, variant: Variant) -> Staged {
        let mut staged: Staged = files::load(&Staged::path(stage)).unwrap_or_default();
        let rewriter = Digest::of(&(Digest::of_tool(), variant.skips(), variant.harnesses()));
        let texts = builder.texts();
        staged.broken.retain(|file, broken| {
            let text = texts.get(file.as_str());
            staged.rewriter == rewriter && text.is_some_and(|text| Digest::of(text) == broken.text)
        });
        staged.rewriter = rewriter;
        staged
    }

    fn path(stage: &Stage) -> PathBuf {
        stage.folder.join("staged.json")
    }

    /// Each file that did not compile once rewritten, with the error.
    pub fn broken(&self) -> BTreeMap<String, String> {
        let errors = self.broken.iter();
        errors
            .map(|(file, it)| (file.clone(), it.error.clone()))
            .collect()
    }

    /// Writes the shadow and the orders.
    pub fn update(&mut self, stage: &Stage, builder: &Builder, variant: Variant) -> Result<()> {
        let Builder {
            workspace, sources, ..
        } = builder;
        let Some((flavour, role)) = variant.flavour_and_role() else {
            return Ok(());
        };
        let mut left_out = sources.excluded(workspace);
        left_out.extend(self.broken.keys().cloned());
        let content = Digest::of(&(&sources.identity, &self.rewriter, &left_out));
        let (root, shadow, texts) = (workspace.root(), stage.shadow(), builder.texts());

        let _lock = Lock::exclusive(&stage.folder)?;
        let is_current = content == self.content
            && stage.orders().exists()
            && texts.keys().all(|file| shadow.has(root, file));
        if !is_current {
            files::remove(&stage.orders())?;
        }
        shadow.lay_out(root, &texts)?;
        if !is_current {
            prepare_libraries(builder, &role)?;
            let rewritten = sources.inventory.rewrite(flavour, &left_out);
            for (&file, &text) in &texts {
                shadow.write(root, file, rewritten.get(file).map_or(text, String::as_str))?;
            }
            self.rewritten = rewritten.into_keys().collect();
            self.content = content;
            files::save(&Staged::path(stage), self)?;
        }
        files::link(&std::env::current_exe()?, &stage.wrapper())?;
        let has_codegen = matches!(role, Role::Analyse { codegen: true });
        files::save(&stage.stamp(), &(Digest::of_tool(), has_codegen))?;
        let orders = Orders {
            root: root.to_owned(),
            targets: workspace.root_files(),
            offline: workspace.flags.is_offline(),
            role,
        };
        files::save(&stage.orders(), &orders)
    }

    /// Gives up on the rewritten files that kept a crate from compiling: those that its errors
    /// point at or, failing that or if `thoroughly`, all of them. Returns whether there were any.
    pub fn blame(&mut self, builder: &Builder, unit: &Unit, thoroughly: bool) -> bool {
        let Some((reason, Some(suspects))) =
            (unit.fallback.as_ref()).map(|it| (&it.reason, &it.suspects))
        else {
            return false;
        };
        let rewritten_among =
            |paths| &builder.sources.among(builder.workspace, paths) & &self.rewritten;
        let mut guilty = rewritten_among(suspects);
        if guilty.is_empty() || thoroughly {
            guilty.extend(rewritten_among(&unit.files));
        }
        let texts = builder.texts();
        for file in &guilty {
            let broken = Broken {
                text: Digest::of(&texts[file.as_str()]),
                error: reason.clone(),
            };
            self.broken.insert(file.clone(), broken);
        }
        !guilty.is_empty()
    }
}

/// Builds what rewritten crates link to. The wrapper would do so too, and does if cargo's
/// configuration names another compiler or target, but there the user sees no progress.
fn prepare_libraries(builder: &Builder, role: &Role) -> Result<()> {
    let rustc = PathBuf::from(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    let toolchain = Toolchain::new(&rustc, builder.request.configuration.target.as_deref())?;
    toolchain.support()?;
    if matches!(role, Role::Probe) {
        toolchain.compile(crate::profile::build::PROBES)?;
    }
    Ok(())
}
