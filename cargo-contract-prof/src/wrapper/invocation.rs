//! A call of rustc, in a form that can be asked about and edited.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The flags whose values matter here. Every other argument is carried along as it is.
const FLAGS: &[&str] = &[
    "--cap-lints",
    "--cfg",
    "--color",
    "--crate-name",
    "--crate-type",
    "--diagnostic-width",
    "--emit",
    "--error-format",
    "--extern",
    "--json",
    "--out-dir",
    "--remap-path-prefix",
    "--target",
    "-C",
    "-L",
    "-l",
];

/// The flag of an argument that is not in [`FLAGS`].
pub const PLAIN: &str = "";

/// A call of rustc.
#[derive(Clone, Debug)]
pub struct Invocation {
    /// The compiler.
    pub rustc: PathBuf,
    /// Each flag with its value.
    pub arguments: Vec<(&'static str, String)>,
    /// Where it runs, if not where the wrapper does.
    pub folder: Option<PathBuf>,
    /// Variables to set or remove.
    pub environment: BTreeMap<String, Option<String>>,
}

impl Invocation {
    /// Reads the arguments that follow the compiler's path.
    pub fn parse(rustc: PathBuf, words: impl IntoIterator<Item = String>) -> Invocation {
        let mut words = words.into_iter();
        let mut arguments = Vec::new();
        while let Some(word) = words.next() {
            let known = FLAGS
                .iter()
                .find_map(|&flag| match word.strip_prefix(flag)? {
                    "" => Some((flag, words.next()?)),
                    rest if flag.starts_with("--") => {
                        Some((flag, rest.strip_prefix('=')?.to_owned()))
                    }
                    rest => Some((flag, rest.to_owned())),
                });
            arguments.push(known.unwrap_or((PLAIN, word)));
        }
        Invocation {
            rustc,
            arguments,
            folder: None,
            environment: BTreeMap::new(),
        }
    }

    /// The values of a flag.
    pub fn values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        let given = self.arguments.iter().filter(move |(it, _)| *it == flag);
        given.map(|(_, value)| value.as_str())
    }

    /// The last value of a flag.
    pub fn value<'a>(&'a self, flag: &'a str) -> Option<&'a str> {
        self.values(flag).last()
    }

    /// Adds an argument at the end.
    pub fn push(&mut self, flag: &'static str, value: impl Into<String>) {
        self.arguments.push((flag, value.into()));
    }

    /// Drops these flags, and the codegen options of these names.
    pub fn without(mut self, flags: &[&str], codegen_options: &[&str]) -> Invocation {
        self.arguments.retain(|(flag, value)| {
            let option = value.split('=').next().unwrap_or(value);
            !(flags.contains(flag) || *flag == "-C" && codegen_options.contains(&option))
        });
        self
    }

    /// Whether the crate is built as a test or benchmark.
    pub fn is_test(&self) -> bool {
        self.values(PLAIN).any(|word| word == "--test")
            || self.values("--cfg").any(|it| it == "test")
    }

    /// Whether the crate is a procedural macro.
    pub fn is_proc_macro(&self) -> bool {
        self.values("--crate-type").any(|kind| kind == "proc-macro")
    }

    /// Whether other crates can link to it.
    pub fn is_library(&self) -> bool {
        !self.is_test() && self.values("--crate-type").any(|kind| kind != "bin")
    }

    /// The crate's name.
    pub fn name(&self) -> &str {
        self.value("--crate-name").unwrap_or_default()
    }

    /// The folder of the outputs.
    pub fn out_dir(&self) -> &Path {
        Path::new(self.value("--out-dir").unwrap_or_default())
    }

    /// The output file with this extension.
    pub fn output(&self, extension: &str) -> PathBuf {
        let suffix = self
            .values("-C")
            .filter_map(|it| it.strip_prefix("extra-filename="));
        let file = format!(
            "{}{}.{extension}",
            self.name(),
            suffix.last().unwrap_or_default()
        );
        self.out_dir().join(file)
    }

    /// The arguments, as rustc takes them.
    pub fn words(&self) -> Vec<String> {
        let word = |(flag, value): &(&str, String)| match flag.starts_with("--") {
            true => format!("{flag}={value}"),
            false => format!("{flag}{value}"),
        };
        self.arguments.iter().map(word).collect()
    }

    /// The command that makes this call.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.rustc);
        command.args(self.words());
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        for (name, value) in &self.environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Invocation {
        Invocation::parse("rustc".into(), line.split(' ').map(String::from))
    }

    #[test]
    fn each_spelling_of_a_flag_is_the_same_flag() {
        let apart = parse("--crate-name a src/lib.rs --out-dir out -C extra-filename=-1 -C lto");
        let joined = parse("--crate-name=a src/lib.rs --out-dir=out -Cextra-filename=-1 -Clto");
        assert_eq!(apart.arguments, joined.arguments);
        assert_eq!(apart.output("d"), Path::new("out/a-1.d"));
        let kept = apart.without(&["--out-dir"], &["lto", "extra"]).words();
        assert_eq!(
            kept,
            ["--crate-name=a", "src/lib.rs", "-Cextra-filename=-1"]
        );
    }

    #[test]
    fn a_longer_flag_is_not_taken_for_a_known_one() {
        assert_eq!(parse("--target-cpu x").value("--target"), None);
    }
}
