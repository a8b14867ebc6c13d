//! Packages, and the names of their files.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A package outside the workspace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Package {
    /// As in its manifest.
    pub name: String,
    /// Likewise.
    pub version: String,
    /// The absolute path of the folder that holds its manifest.
    pub folder: PathBuf,
}

/// What a package is called on any machine: `name`, or `name@version` for a dependency.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct PackageName {
    /// As in its manifest.
    pub name: String,
    /// A member of the workspace has none.
    pub version: Option<String>,
}

impl PackageName {
    /// Whether it lies outside the workspace.
    pub fn is_dependency(&self) -> bool {
        self.version.is_some()
    }
}

impl fmt::Display for PackageName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.version.iter().try_for_each(|it| write!(f, "@{it}"))
    }
}

/// The sources that one run of discovery reads: the workspace's, or those of one dependency.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tree {
    pub folder: PathBuf,
    pub dependency: Option<PackageName>,
}

impl Tree {
    pub fn of(package: &Package) -> Self {
        Self {
            folder: package.folder.clone(),
            dependency: Some(PackageName {
                name: package.name.clone(),
                version: Some(package.version.clone()),
            }),
        }
    }

    /// The name of a file, given a path that is absolute or starts at the folder.
    pub fn name_of(&self, path: &Path) -> String {
        let (path, folder) = (normalize(&self.folder.join(path)), normalize(&self.folder));
        let pairs = folder.components().zip(path.components());
        let shared = pairs.take_while(|(a, b)| a == b).count();
        let package = self.dependency.iter().map(|it| it.to_string().into());
        let up = folder.components().skip(shared).map(|_| "..".into());
        let down = (path.components().skip(shared)).map(|it| it.as_os_str().to_string_lossy());
        package.chain(up).chain(down).collect::<Vec<_>>().join("/")
    }

    /// The inverse of [`Tree::name_of`].
    pub fn path_of(&self, file: &str) -> PathBuf {
        let relative = match (&self.dependency, file.split_once('/')) {
            (Some(_), Some((_, relative))) => relative,
            _ => file,
        };
        normalize(&self.folder.join(relative))
    }
}

/// Resolves `.` and `..` without looking at the disk.
pub fn normalize(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if result.file_name().is_some() => _ = result.pop(),
            _ => result.push(part),
        }
    }
    result
}
