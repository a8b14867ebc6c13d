//! Brings a stage up to date with the sources, rewriting them only if something has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use contract_prof_instrument::{Flavour, Inventory};

use super::config::{CrateSources, Rewrite, Role, WrapperConfig};
use super::stage::Stage;
use super::{Builder, Variant};
use crate::digest::Digest;
use crate::files::{self, Lock};
use crate::workspace::configuration;

type Crates = BTreeMap<PathBuf, CrateSources>;

/// Writes a variant's rewritten sources, and returns what its wrapper is to be told.
pub fn prepare(builder: &Builder, variant: Variant) -> Result<WrapperConfig> {
    let graph = builder.graph();
    let (flavour, mut role) = variant.flavour_and_role(builder);
    let stage = builder.stage(variant);
    let _lock = Lock::exclusive(&stage.folder)?;
    // A dump that one command does not need is kept for the next, which may.
    if let (Role::Analyse(wanted), Some(Role::Analyse(before))) = (
        &mut role,
        files::unseal(&stage.config()).map(|it: WrapperConfig| it.role),
    ) {
        wanted.extend(before);
    }
    // A command of the user's own may set variables, and doctests get those of the stage's scripts.
    if let Role::Prune(approvals) = &mut role
        && builder.has_unseen_users()
    {
        (approvals.0.values_mut()).for_each(|it| it.environment.clear());
    }
    let mut left_out = builder.sources.excluded(builder.workspace);
    let in_dylibs = graph.in_several_dylibs();
    for (_, files) in (builder.sources.inventory.crates()).filter(|it| in_dylibs.contains(&it.0)) {
        left_out.extend(files.into_iter().map(String::from));
    }
    if let Variant::Unchecked(spared) = variant {
        left_out.extend(spared.iter().cloned());
    }
    let dumped = match &role {
        Role::Analyse(roots) => Some(roots),
        _ => None,
    };
    let sources = &builder.sources.identity;
    let basis = Digest::of(&(sources, variant.digest(), &left_out, dumped));
    let path = stage.folder.join("rewritten");
    let mut crates = match files::unseal::<(Digest, Crates)>(&path) {
        Some((known, crates)) if known == basis && are_whole(&stage, &crates) => crates,
        _ => {
            files::remove(&stage.config())?;
            let is_wanted = |root: &Path| dumped.is_none_or(|it| it.contains(root));
            let inventory = &builder.sources.inventory;
            let crates = rewrite(&stage, inventory, flavour, &left_out, is_wanted)?;
            files::seal(&path, &(basis, &crates))?;
            crates
        }
    };
    for root in graph
        .crates
        .keys()
        .cloned()
        .chain(builder.workspace.root_files())
    {
        crates.entry(root).or_default();
    }
    files::link(&std::env::current_exe()?, &stage.wrapper())?;
    Ok(WrapperConfig {
        tool: Digest::of_tool().clone(),
        users_wrapper: configuration::rustc_wrapper(builder.workspace, builder.request)?,
        purposes: graph.purposes.clone(),
        gates: match variant {
            Variant::Hardened { storage, .. } => Some(storage),
            _ => None,
        },
        twin: builder.twin.cloned(),
        role,
        crates,
    })
}

fn texts(crates: &Crates) -> BTreeSet<&Digest> {
    let rewrites = crates.values().flat_map(|it| it.rewritten.values());
    rewrites.map(|it| &it.text).collect()
}

fn are_whole(stage: &Stage, crates: &Crates) -> bool {
    (texts(crates).into_iter())
        .all(|text| Digest::of_file(&stage.text(text)).is_ok_and(|it| it == *text))
}

fn rewrite(
    stage: &Stage,
    inventory: &Inventory,
    flavour: Flavour,
    left_out: &BTreeSet<String>,
    is_wanted: impl Fn(&Path) -> bool,
) -> Result<Crates> {
    let wanted: Vec<_> = inventory
        .crates()
        .filter(|(root, _)| is_wanted(root))
        .collect();
    let files: BTreeSet<&str> = wanted.iter().flat_map(|(_, it)| it).copied().collect();
    let rewritten = inventory.rewrite_only(flavour, left_out, |file| files.contains(file));
    let mut rewrites = BTreeMap::new();
    for (file, original) in inventory.files() {
        if let Some(text) = rewritten.get(file) {
            let [original, content] = [original, text].map(|it| Digest::of_bytes(it.as_bytes()));
            files::write_if_changed(&stage.text(&content), text)?;
            rewrites.insert(
                file,
                Rewrite {
                    original,
                    text: content,
                },
            );
        }
    }
    let always_probed = always_probed(inventory);
    let sources = |(root, files): (PathBuf, Vec<&str>)| {
        let rewrite = |file: &&str| Some((inventory.path_of(file), rewrites.get(file)?.clone()));
        let sources = CrateSources {
            rewritten: files.iter().filter_map(rewrite).collect(),
            needs_debug_assertions: matches!(flavour, Flavour::Probed)
                && !files.iter().any(|it| always_probed.contains(it)),
        };
        (root, sources)
    };
    let crates: Crates = wanted.into_iter().map(sources).collect();
    let used: BTreeSet<PathBuf> = texts(&crates)
        .into_iter()
        .map(|it| stage.text(it))
        .collect();
    for path in files::entries(&stage.texts()).filter(|it| !used.contains(it)) {
        files::remove(&path)?;
    }
    Ok(crates)
}

/// The files that get probes even without debug assertions.
fn always_probed(inventory: &Inventory) -> BTreeSet<&str> {
    let checks = inventory.checks().filter(|it| {
        !(it.is_debug && it.package.is_dependency())
            || inventory.is_switched_on(it.id)
            || inventory.is_only_counted(it.id)
    });
    checks.map(|it| it.position.file.as_str()).collect()
}
