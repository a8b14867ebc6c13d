//! Builds that have decisions, and that cargo can no longer be asked for.

use cargo_metadata::Package;

use super::JSON;
use crate::formats::prune::{Configuration, PruneFile};
use crate::view::words::cargo_command;
use crate::workspace::flags::options;
use crate::workspace::{self, Workspace};
use crate::{process, ui};

/// Removes each such build, with a note.
pub fn drop_from(file: &mut PruneFile, workspace: &Workspace) {
    file.builds.retain(|build| {
        let Some(why) = why_vanished(workspace, &build.configuration) else {
            return true;
        };
        ui::note(format_args!(
            "{JSON} no longer has the {} for `{}`: {why}",
            ui::count(build.decisions.len(), "decision"),
            cargo_command(build)
        ));
        false
    });
}

/// What a build needs that the workspace is shown to lack. In doubt, it still exists.
pub fn why_vanished(workspace: &Workspace, build: &Configuration) -> Option<String> {
    let members = build.packages.iter().filter_map(|it| workspace.member(it));
    let packages: Vec<&Package> = members.collect();
    if packages.is_empty() && !build.packages.is_empty() {
        return Some("none of its packages is in the workspace any more".to_owned());
    }
    let is_known = |feature: &&String| packages.iter().any(|it| accepts(it, feature));
    if let Some(feature) = build.features.iter().find(|it| !is_known(it)) {
        return Some(format!("there is no feature `{feature}` any more"));
    }
    lacks_profile(workspace, &build.profile)
        .then(|| format!("there is no profile `{}` any more", build.profile))
}

/// Whether `--features` may name this for a package.
fn accepts(package: &Package, feature: &str) -> bool {
    let Some((owner, name)) = feature.split_once('/') else {
        return package.features.contains_key(feature);
    };
    let owner = owner.trim_end_matches('?');
    let mut dependencies = package.dependencies.iter();
    package.name == owner && package.features.contains_key(name)
        || dependencies.any(|it| it.name == owner || it.rename.as_deref() == Some(owner))
}

/// Profiles come from manifests, configuration files and the environment, so cargo is asked. A dry
/// run of `clean` is its cheapest command that looks one up.
fn lacks_profile(workspace: &Workspace, profile: &str) -> bool {
    if ["dev", "release", "test", "bench"].contains(&profile) {
        return false;
    }
    let manifest = workspace.root().join("Cargo.toml");
    let answer = process::output(
        workspace::cargo()
            .args(["clean", "--dry-run", "--offline"])
            .args(options("--profile", [profile]))
            .args(options("--manifest-path", [manifest.display()]))
            .args(options(
                "--target-dir",
                [workspace.scratch.join("nothing").display()],
            ))
            .args(options("--config", &workspace.flags.config)),
    );
    let undefined = format!("profile `{profile}` is not defined");
    answer.is_err_and(|error| error.to_string().contains(&undefined))
}
