//! What the reader is given.

use std::collections::BTreeSet;

use crate::{CrateId, ItemRef, Ty};

/// What one call of rustc printed about one crate.
#[derive(Clone, Debug)]
pub struct CrateDump {
    /// The crate's name. A package's library, binaries and test builds may share one.
    pub name: String,
    /// Whether other crates can link to it.
    pub is_library: bool,
    /// Its package as `name@version`, if that comes from cargo's default registry.
    pub release: Option<String>,
    /// Whether it is the user's own, and no dependency.
    pub is_member: bool,
    /// Whether a crate that is not among the dumps may link to it.
    pub has_unseen_users: bool,
    /// Whether such a crate may be the workspace's own, and have unsafe code.
    pub has_unsafe_users: bool,
    /// The other dumps that are made from its root file, as a library's test build is.
    pub other_builds: Vec<CrateId>,
    /// The other dumps that it links to, directly or not.
    pub dependencies: Vec<CrateId>,
    /// Each crate without a dump that it may link to, directly or not, apart from the standard
    /// library.
    pub foreign_crates: Vec<ForeignCrate>,
    /// Its `--extern` flags: the names that its source knows other crates by.
    pub externs: Vec<(String, Linked)>,
    /// Whether it was built with overflow checks.
    pub overflow_checks: bool,
    /// Whether a panic aborts.
    pub panic_aborts: bool,
    /// The output of `--emit=mir` under [`CrateDump::MIR_FLAGS`], perhaps
    /// [condensed](CrateDump::condense).
    pub mir: String,
    /// The output of rustc under [`CrateDump::EXPANDED_FLAGS`].
    pub expanded: String,
}

/// A crate that is linked, but has no dump.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ForeignCrate {
    /// The name that it was compiled under, which is what rustc prints.
    pub name: String,
    /// What tells it from other crates of that name, such as other versions.
    pub id: String,
    /// Whether it surely exports nothing but macros.
    pub is_proc_macro: bool,
    /// Whether it may be of the 2015 edition, whose rules the paths in its macros then follow.
    pub is_2015: bool,
}

/// The crate behind an `--extern` flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linked {
    /// One of the dumps.
    Dump(CrateId),
    /// One of [`CrateDump::foreign_crates`], by index.
    Foreign(usize),
}

impl ForeignCrate {
    /// A crate of which only the name is known, and that no other crate has it.
    pub fn named(name: &str) -> ForeignCrate {
        ForeignCrate {
            name: name.to_owned(),
            id: String::new(),
            is_proc_macro: false,
            is_2015: true,
        }
    }
}

impl CrateDump {
    /// Flags for the MIR dump. They need `RUSTC_BOOTSTRAP=1`.
    pub const MIR_FLAGS: &[&str] = &[
        "-Ztrim-diagnostic-paths=no",
        "-Zmir-opt-level=0",
        "-Zinline-mir=no",
        "-Zmir-include-spans=on",
        "-Zverbose-internals",
        // These checks fail on undefined behaviour only.
        "-Zmir-enable-passes=-CheckAlignment,-CheckNull,-CheckEnums",
    ];
    /// Flags that print the expanded source. They need `RUSTC_BOOTSTRAP=1`.
    pub const EXPANDED_FLAGS: &[&str] = &["-Zunpretty=expanded"];

    /// A library of the user's that links to the standard library alone, built without overflow checks.
    pub fn library(name: &str, mir: String, expanded: String) -> CrateDump {
        CrateDump {
            name: name.to_owned(),
            is_library: true,
            release: None,
            is_member: true,
            has_unseen_users: true,
            has_unsafe_users: false,
            other_builds: Vec::new(),
            dependencies: Vec::new(),
            foreign_crates: Vec::new(),
            externs: Vec::new(),
            overflow_checks: false,
            panic_aborts: false,
            mir,
            expanded,
        }
    }

    /// The same crate with an `--extern` flag for a crate that has no dump.
    pub fn with_foreign(mut self, written: &str, foreign: ForeignCrate) -> CrateDump {
        let linked = Linked::Foreign(self.foreign_crates.len());
        self.externs.push((written.to_owned(), linked));
        self.foreign_crates.push(foreign);
        self
    }
}

/// What the reader must not rely on, because the compiler does not behave as expected there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Distrust {
    /// The compiler, for people.
    pub compiler: String,
    /// Whether no body is read at all.
    pub everything: bool,
    /// Operations and casts of MIR, as printed. A body that has one is not read.
    pub operations: BTreeSet<String>,
    /// The paths of functions that get no model, and of types whose functions get none.
    pub paths: BTreeSet<String>,
}

impl Distrust {
    /// Why a body with this text is not read.
    pub(crate) fn refusal(&self, text: &str) -> Option<String> {
        let is_used = |name: &&String| {
            text.contains(&format!("= {name}(")) || text.contains(&format!(" ({name})"))
        };
        let compiler = &self.compiler;
        match self.operations.iter().find(is_used) {
            _ if self.everything => Some(format!("{compiler} fails the prover's self-test")),
            found => {
                found.map(|name| format!("`{name}` of {compiler} fails the prover's self-test"))
            }
        }
    }

    /// Whether a call gets no model.
    pub(crate) fn covers(&self, item: &ItemRef) -> bool {
        let is_listed = |ty: &Ty| {
            ty.adt_path()
                .is_some_and(|path| self.paths.contains(&**path))
        };
        !self.paths.is_empty()
            && (self.paths.contains(&*item.path)
                || item.signature.iter().any(|ty| ty.any(&is_listed)))
    }
}
