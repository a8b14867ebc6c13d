//! A workspace in a temporary folder, and what commands do in it.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const TOOL: &str = env!("CARGO_BIN_EXE_cargo-contract-prof");
pub const PRUNE_FILE: &str = "contract-prof/prune.json";

/// A program with one redundant check, on line 4, and one that an odd argument breaks, on line 2.
pub const HALF: &str = r#"fn half(n: u32) -> u32 {
    assert!(n % 2 == 0);
    let half = n / 2;
    assert!(half <= n);
    half
}

fn main() {
    let n = std::env::args().nth(1).map_or(8, |n| n.parse().unwrap());
    println!("{}", half(n));
}
"#;

pub struct Project {
    pub root: PathBuf,
    _folder: Option<TempDir>,
}

#[derive(Debug)]
pub struct Ran {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

impl Project {
    /// Its path holds a space and an accent, as people's do.
    pub fn empty() -> Project {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().join("my café");
        fs::create_dir(&root).unwrap();
        Project {
            root,
            _folder: Some(folder),
        }
    }

    /// One that outlives the test.
    pub fn at(root: &Path) -> Project {
        Project {
            root: root.into(),
            _folder: None,
        }
    }

    /// A copy of a fixture, less what the command has written in it.
    pub fn fixture(name: &str) -> Project {
        let project = Project::empty();
        for (file, text) in users_files(&repository().join("fixtures").join(name)) {
            project.write(file, &text);
        }
        project
    }

    /// A package named `demo` with one binary.
    pub fn with_main(main: &str) -> Project {
        let project = Project::empty();
        project.write_manifest("");
        project.write("src/main.rs", main);
        project
    }

    pub fn write_manifest(&self, tables: &str) {
        let package = "[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"2021\"";
        self.write("Cargo.toml", &format!("{package}\n[workspace]\n{tables}"));
    }

    /// Adds a library that is named after its folder. `rest` follows the first keys of its `[package]`.
    pub fn write_library(&self, folder: &str, rest: &str, source: &str) {
        let name = folder.trim_start_matches("../");
        let manifest = format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n{rest}");
        self.write(format!("{folder}/Cargo.toml"), &manifest);
        self.write(format!("{folder}/src/lib.rs"), source);
    }

    pub fn write(&self, file: impl AsRef<Path>, text: &str) {
        let path = self.root.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn write_script(&self, file: &str, text: &str) {
        self.write(file, text);
        fs::set_permissions(self.root.join(file), Permissions::from_mode(0o755)).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.root.join(file)).unwrap()
    }

    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "{file} has no `{old}`:\n{text}");
        self.write(file, &text.replace(old, new));
    }

    pub fn users_files(&self) -> BTreeMap<PathBuf, String> {
        users_files(&self.root)
    }

    /// A command that sees none of the settings that these tests were built with.
    pub fn command(&self, program: impl AsRef<Path>, line: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .args(line.split_whitespace())
            .current_dir(&self.root);
        for name in [
            "CARGO_TARGET_DIR",
            "CARGO_TERM_COLOR",
            "RUST_BACKTRACE",
            "RUSTFLAGS",
            "GITHUB_WORKSPACE",
        ] {
            command.env_remove(name);
        }
        command.env("CONTRACT_PROF_CACHE", env!("CARGO_TARGET_TMPDIR"));
        // Tests that a script starts in the background would pass on that Ctrl-C is ignored.
        // SAFETY: the default handler is no code of ours.
        unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
        command.stdin(Stdio::null());
        command
    }

    pub fn tool(&self, line: &str) -> Ran {
        Ran::from(&mut self.command(TOOL, line))
    }

    pub fn cargo(&self, line: &str) -> Ran {
        Ran::from(&mut self.command(env!("CARGO"), line))
    }

    /// Runs a program from the workspace root.
    pub fn program(&self, path: &str, arguments: &str) -> Ran {
        Ran::from(&mut self.command(self.root.join(path), arguments))
    }

    /// The checks of the last report.
    pub fn checks(&self) -> Vec<Value> {
        self.tool("report --format json").succeeds().json()["checks"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// The check of the last report whose condition is this.
    #[track_caller]
    pub fn check(&self, condition: &str) -> Value {
        let checks = self.checks();
        let found = checks.iter().find(|check| check["condition"] == condition);
        found
            .unwrap_or_else(|| panic!("no `{condition}` in {checks:#?}"))
            .clone()
    }
}

impl From<&mut Command> for Ran {
    fn from(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        Ran {
            status: output.status,
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(
            self.status.code(),
            Some(code),
            "{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Ran {
        self.exits(0)
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Ran {
        assert!(
            self.stdout.contains(text),
            "no `{text}` in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(
            self.stderr.contains(text),
            "no `{text}` in:\n{}",
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Ran {
        assert!(!self.stderr.contains(text), "`{text}` in:\n{}", self.stderr);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// The promise: the same output, exit status, and panic message at the same file and line.
    #[track_caller]
    pub fn behaves_as(self, checked: &Ran) -> Ran {
        let (ours, theirs) = (
            (self.status, &self.stdout, self.panic()),
            (checked.status, &checked.stdout, checked.panic()),
        );
        assert_eq!(ours, theirs, "{}", self.stderr);
        self
    }

    fn panic(&self) -> Option<(&str, &str)> {
        let mut lines = self.stderr.split_once(" panicked at ")?.1.lines();
        let (without_column, _) = lines.next()?.trim_end_matches(':').rsplit_once(':')?;
        Some((without_column, lines.next()?))
    }
}

fn users_files(root: &Path) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    let mut pending = vec![root.to_owned()];
    while let Some(path) = pending.pop() {
        if path.is_file() {
            files.insert(
                path.strip_prefix(root).unwrap().into(),
                fs::read_to_string(&path).unwrap(),
            );
        } else if !path.ends_with("target") && !path.ends_with("contract-prof") {
            pending.extend(
                fs::read_dir(path)
                    .unwrap()
                    .map(|entry| entry.unwrap().path()),
            );
        }
    }
    files
}
