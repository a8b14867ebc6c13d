//! A call of rustc, in a form that can be asked about and edited.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::build::record::Crate;
use crate::digest::Digest;
use crate::files;
use crate::toolchain::Toolchain;
use crate::workspace::graph::Signature;

/// The flags whose values matter here. Every other argument is carried along as it is.
const FLAGS: &[&str] = &[
    "--cap-lints",
    "--cfg",
    "--codegen",
    "--color",
    "--crate-name",
    "--crate-type",
    "--diagnostic-width",
    "--edition",
    "--emit",
    "--error-format",
    "--extern",
    "--json",
    "--out-dir",
    "--target",
    "-C",
    "-L",
    "-Z",
    "-l",
];

/// The flag of an argument that is not in [`FLAGS`].
pub const PLAIN: &str = "";

/// A call of rustc.
#[derive(Clone, Debug)]
pub struct Invocation {
    /// The user's wrappers, and then the compiler.
    pub launcher: Vec<PathBuf>,
    /// Variables to set or remove.
    pub environment: BTreeMap<String, Option<String>>,
    arguments: Vec<Argument>,
}

#[derive(Clone, Debug)]
struct Argument {
    flag: &'static str,
    value: String,
    /// As cargo wrote it, since the user's wrappers may look for that.
    spelling: Vec<String>,
}

impl Argument {
    fn new(flag: &'static str, value: String) -> Argument {
        let separator = if flag.starts_with("--") { "=" } else { "" };
        Argument {
            spelling: vec![format!("{flag}{separator}{value}")],
            flag,
            value,
        }
    }

    /// The name and value of a codegen option. One without a value is on.
    fn codegen_option(&self) -> Option<(String, &str)> {
        let (name, value) = self.value.split_once('=').unwrap_or((&self.value, "on"));
        match self.flag {
            "-C" | "--codegen" => Some((name.replace('_', "-"), value)),
            PLAIN if name == "-O" => Some(("opt-level".to_owned(), "3")),
            _ => None,
        }
    }
}

impl Invocation {
    /// Reads the arguments that follow the compiler's path.
    pub fn parse(launcher: Vec<PathBuf>, words: impl IntoIterator<Item = String>) -> Invocation {
        let mut words = words.into_iter();
        let mut arguments = Vec::new();
        while let Some(word) = words.next() {
            let known = (FLAGS.iter()).find_map(|&flag| match word.strip_prefix(flag)? {
                "" => Some((flag, words.next()?)),
                rest if flag.starts_with("--") => Some((flag, rest.strip_prefix('=')?.to_owned())),
                rest => Some((flag, rest.to_owned())),
            });
            let (flag, value) = known.unwrap_or((PLAIN, word.clone()));
            let apart = (word == flag && flag != PLAIN).then(|| value.clone());
            arguments.push(Argument {
                spelling: [word].into_iter().chain(apart).collect(),
                flag,
                value,
            });
        }
        Invocation {
            launcher,
            arguments,
            environment: BTreeMap::new(),
        }
    }

    /// The values of a flag.
    pub fn values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        let given = self.arguments.iter().filter(move |it| it.flag == flag);
        given.map(|it| it.value.as_str())
    }

    /// The last value of a flag.
    pub fn value<'a>(&'a self, flag: &'a str) -> Option<&'a str> {
        self.values(flag).last()
    }

    fn codegen_option(&self, name: &str) -> Option<&str> {
        let mut options = self.arguments.iter().filter_map(Argument::codegen_option);
        Some(options.rfind(|(it, _)| it == name)?.1)
    }

    fn switch(&self, name: &str) -> Option<bool> {
        (self.codegen_option(name)).map(|it| matches!(it, "y" | "yes" | "on" | "true"))
    }

    /// Adds an argument at the end.
    pub fn push(&mut self, flag: &'static str, value: impl Into<String>) {
        self.arguments.push(Argument::new(flag, value.into()));
    }

    /// Adds words at the end.
    pub fn extend(&mut self, words: &[&str]) {
        words.iter().for_each(|&word| self.push(PLAIN, word));
    }

    /// Adds an argument that those of cargo and the user outrank.
    pub fn push_front(&mut self, flag: &'static str, value: impl Into<String>) {
        self.arguments.insert(0, Argument::new(flag, value.into()));
    }

    /// Drops these flags, and the codegen options of these names.
    pub fn without(mut self, flags: &[&str], codegen_options: &[&str]) -> Invocation {
        self.arguments.retain(|it| {
            let is_named = |(name, _): (String, _)| codegen_options.contains(&&*name);
            !(flags.contains(&it.flag) || it.codegen_option().is_some_and(is_named))
        });
        self
    }

    /// The same call, with no lint.
    pub fn without_lints(self) -> Invocation {
        let mut call = self.without(&["--cap-lints"], &[]);
        call.push("--cap-lints", "allow");
        call
    }

    /// The same call, less what only shapes rustc's messages.
    pub fn meaningful(&self) -> Invocation {
        let cosmetic = ["--color", "--diagnostic-width", "--error-format", "--json"];
        let mut call = self.clone().without(&cosmetic, &[]);
        call.arguments.retain(|it| it.value != "--verbose");
        call
    }

    /// A call with only the flags that choose a target and the code that is made for it.
    pub fn target_and_codegen_options(&self) -> Invocation {
        let mut call = (self.clone()).without(&[], &["metadata", "extra-filename", "incremental"]);
        let is_kept = |it: &Argument| matches!(it.flag, "--target" | "-Z");
        (call.arguments).retain(|it| is_kept(it) || it.codegen_option().is_some());
        call
    }

    /// The crate's root file, if this is one of cargo's calls that compile a crate. It follows the
    /// crate's name and edition.
    pub fn root(&self) -> Option<PathBuf> {
        self.value("--json")?;
        let input = self.values(PLAIN).find(|word| !word.starts_with('-'))?;
        Some(files::normalize(&std::path::absolute(input).ok()?))
    }

    /// Each crate that it is given as a file, by the name that it is given under.
    pub fn externs(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.values("--extern").filter_map(|value| {
            let (name, path) = value.split_once('=')?;
            Some((name.rsplit(':').next()?, path.as_ref()))
        })
    }

    /// Whether this is among the crate's types.
    pub fn is_of_type(&self, kind: &str) -> bool {
        self.values("--crate-type").any(|it| it == kind)
    }

    fn is_test(&self) -> bool {
        self.values(PLAIN).any(|word| word == "--test")
            || self.values("--cfg").any(|it| it == "test")
    }

    /// Whether other crates can link to it.
    pub fn is_library(&self) -> bool {
        !self.is_test() && self.values("--crate-type").any(|kind| kind != "bin")
    }

    /// Whether `debug_assert!` does anything.
    pub fn has_debug_assertions(&self) -> bool {
        self.profile_has_debug_assertions()
            || self.values("--cfg").any(|it| it == "debug_assertions")
    }

    fn profile_has_debug_assertions(&self) -> bool {
        let is_optimised = self.codegen_option("opt-level").is_some_and(|it| it != "0");
        self.switch("debug-assertions").unwrap_or(!is_optimised)
    }

    /// Whether its flags ask for overflow checks.
    pub fn has_overflow_checks(&self) -> bool {
        (self.switch("overflow-checks")).unwrap_or_else(|| self.profile_has_debug_assertions())
    }

    /// The crate's name.
    pub fn name(&self) -> &str {
        self.value("--crate-name").unwrap_or_default()
    }

    fn features(&self) -> BTreeSet<String> {
        let values = self
            .values("--cfg")
            .filter_map(|it| it.strip_prefix("feature="));
        values.map(|it| it.trim_matches('"').to_owned()).collect()
    }

    /// What cargo's plan knows the unit by. The user's own flags follow cargo's `-C metadata`.
    pub fn signature(&self, root: &Path) -> Digest {
        let options = self.arguments.iter().filter_map(Argument::codegen_option);
        let mut cargos = options.take_while(|(name, _)| name != "metadata");
        let level = cargos.find(|(name, _)| name == "opt-level");
        Digest::of(&Signature {
            root,
            features: &self.features(),
            opt_level: level.map_or("0", |(_, level)| level),
            has_target: self.value("--target").is_some(),
        })
    }

    /// What the flags say about the crate.
    pub fn describe(&self) -> Crate {
        Crate {
            name: self.name().to_owned(),
            rustc: self.rustc().to_owned(),
            host_linker: self.host_linker().map(From::from),
            target: self.value("--target").map(From::from),
            features: self.features(),
            is_2015: self.value("--edition").is_none_or(|it| it == "2015"),
            is_test: self.is_test(),
            is_library: self.is_library(),
            is_dylib: self.is_of_type("dylib"),
            has_native_code: self.may_link_native_code(),
            has_overflow_checks: self.has_overflow_checks(),
        }
    }

    /// Whether a wrapper of the user's stands before the compiler.
    pub fn is_wrapped(&self) -> bool {
        self.launcher.len() > 1
    }

    /// Whether it names a native library, or a folder to search for one that a `#[link]` may name.
    pub fn has_native_libraries(&self) -> bool {
        self.value("-l").is_some() || self.values("-L").any(|it| !it.starts_with("dependency="))
    }

    fn may_link_native_code(&self) -> bool {
        let mut options = self.arguments.iter().filter_map(Argument::codegen_option);
        self.has_native_libraries()
            || options.any(|(name, value)| name.starts_with("link-arg") && !value.starts_with("-f"))
    }

    fn rustc(&self) -> &Path {
        self.launcher.last().expect("a call names its compiler")
    }

    /// The compiler, for the call's target.
    pub fn toolchain(&self) -> Result<Toolchain> {
        self.describe().toolchain()
    }

    fn host_linker(&self) -> Option<&str> {
        (self.codegen_option("linker")).filter(|_| self.value("--target").is_none())
    }

    /// The folder of the outputs.
    pub fn out_dir(&self) -> &Path {
        Path::new(self.value("--out-dir").unwrap_or_default())
    }

    /// The output file with this extension.
    pub fn output(&self, extension: &str) -> PathBuf {
        let suffix = self.codegen_option("extra-filename").unwrap_or_default();
        (self.out_dir()).join(format!("{}{suffix}.{extension}", self.name()))
    }

    /// The value that rustc sees for a variable.
    pub fn variable(&self, name: &str) -> Option<String> {
        let own = self.environment.get(name).cloned();
        own.unwrap_or_else(|| std::env::var(name).ok())
    }

    /// Sets a variable.
    pub fn set_variable(&mut self, name: &str, value: impl Into<String>) {
        (self.environment).insert(name.to_owned(), Some(value.into()));
    }

    /// The arguments, as rustc takes them.
    pub fn words(&self) -> impl Iterator<Item = String> {
        self.arguments.iter().flat_map(|it| it.spelling.clone())
    }

    /// The command that makes this call.
    pub fn command(&self) -> Result<Command> {
        /// Every system takes a command line, and a single argument, of this many bytes.
        const LONGEST_LINE: usize = 100_000;
        let mut command = Command::new(&self.launcher[0]);
        command.args(&self.launcher[1..]);
        let list = Vec::from_iter(self.words()).join("\n");
        if list.len() <= LONGEST_LINE {
            command.args(self.words());
        } else {
            let name = format!("contract-prof-{}.args", Digest::of(&list));
            let path = self.out_dir().join(name);
            files::write(&path, list)?;
            command.arg(format!("@{}", path.display()));
        }
        for (name, value) in &self.environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Ok(command)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Invocation {
        Invocation::parse(vec!["rustc".into()], line.split(' ').map(String::from))
    }

    #[test]
    fn each_spelling_of_a_flag_is_the_same_flag_and_is_kept() {
        for line in [
            "--crate-name a src/lib.rs --out-dir out -C extra-filename=-1 --codegen lto",
            "--crate-name=a src/lib.rs --out-dir=out -Cextra_filename=-1 -Clto",
        ] {
            let call = parse(line);
            assert_eq!(call.output("d"), Path::new("out/a-1.d"));
            assert_eq!(Vec::from_iter(call.words()).join(" "), line);
            let kept = call.without(&["--out-dir", "--crate-name"], &["lto", "extra-filename"]);
            assert_eq!(Vec::from_iter(kept.words()), ["src/lib.rs"]);
        }
    }

    #[test]
    fn a_longer_flag_is_not_taken_for_a_known_one() {
        assert_eq!(parse("--target-cpu x").value("--target"), None);
    }

    #[test]
    fn overflow_checks_follow_debug_assertions_which_follow_the_level() {
        for (line, expected) in [
            ("a.rs", true),
            ("-O", false),
            ("-Copt-level=3 -Copt-level=0", true),
            ("-Copt-level=s -Cdebug-assertions", true),
            ("-Cdebug-assertions=on -Coverflow-checks=off", false),
            ("-O --cfg debug_assertions", false),
        ] {
            assert_eq!(parse(line).has_overflow_checks(), expected, "{line}");
        }
    }
}
