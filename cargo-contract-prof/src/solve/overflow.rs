//! Whether overflow checks are on, for the standard library's generic arithmetic. That takes the
//! setting of whichever crate instantiates it, so all the crates of a program must agree.

use std::collections::BTreeSet;
use std::path::PathBuf;

use cargo_metadata::{Artifact, Target};
use serde::Deserialize;

use crate::build::{Builder, Variant};
use crate::process;
use crate::workspace::root_file;

/// The setting of every program that holds an analysed crate, if there is just one. `own` are those
/// crates' settings as rustc tells them, and `roots` their root files.
pub fn common_setting(
    builder: &Builder,
    extra: &[String],
    libraries: &[&Artifact],
    own: &BTreeSet<bool>,
    roots: &BTreeSet<PathBuf>,
) -> Option<bool> {
    let agreed = |others: BTreeSet<bool>| {
        let all = &others | own;
        all.first().copied().filter(|_| all.len() == 1)
    };
    // Artifacts do not say which of them only build scripts and procedural macros link to.
    agreed(
        libraries
            .iter()
            .map(|it| it.profile.overflow_checks)
            .collect(),
    )
    .or_else(|| agreed(UnitGraph::of(builder, extra)?.settings_around(roots)?))
}

/// What cargo compiles for a command, as `--unit-graph` prints it.
#[derive(Deserialize)]
struct UnitGraph {
    version: u32,
    units: Vec<Unit>,
}

#[derive(Deserialize)]
struct Unit {
    target: Target,
    profile: Profile,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Profile {
    overflow_checks: bool,
}

#[derive(Deserialize)]
struct Dependency {
    index: usize,
}

impl UnitGraph {
    /// The flag is unstable, so there may be none. The call builds nothing.
    fn of(builder: &Builder, extra: &[String]) -> Option<UnitGraph> {
        let mut cargo = builder.cargo_build(Variant::Marked { codegen: false });
        cargo
            .args(extra)
            .args(["--unit-graph", "-Zunstable-options"]);
        let json = process::output(cargo.env("RUSTC_BOOTSTRAP", "1")).ok()?;
        let graph: UnitGraph = serde_json::from_str(&json).ok()?;
        (graph.version == 1).then_some(graph)
    }

    /// The settings of all that is linked together with a crate that has one of these root files.
    fn settings_around(&self, roots: &BTreeSet<PathBuf>) -> Option<BTreeSet<bool>> {
        let has_root = |unit: &Unit| roots.contains(&root_file(&unit.target));
        let analysed: Vec<bool> = self.units.iter().map(has_root).collect();
        let mut settings = BTreeSet::new();
        for top in 0..self.units.len() {
            let program = self.linked_into(top)?;
            if program.iter().any(|&index| analysed[index]) {
                settings.extend(
                    program
                        .iter()
                        .map(|&it| self.units[it].profile.overflow_checks),
                );
            }
        }
        (!settings.is_empty()).then_some(settings)
    }

    /// A unit and its dependencies, less those that only run while it is built.
    fn linked_into(&self, top: usize) -> Option<BTreeSet<usize>> {
        let (mut linked, mut pending) = (BTreeSet::from([top]), vec![top]);
        while let Some(unit) = pending.pop() {
            for &Dependency { index } in &self.units[unit].dependencies {
                if is_linked(&self.units.get(index)?.target) && linked.insert(index) {
                    pending.push(index);
                }
            }
        }
        Some(linked)
    }
}

/// Whether a target's code becomes part of the crates that depend on it.
pub fn is_linked(target: &Target) -> bool {
    !target.is_custom_build() && !target.is_proc_macro()
}
