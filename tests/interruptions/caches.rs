//! What we keep between commands saves work, and can never change a result.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::project::{HALF, PRUNE_FILE, Project, Ran, TOOL};

/// Our own files under a folder, by their kind: the path without the parts that are digests or the
/// names of crates. Cargo's folders are left out.
fn kinds_of_file(top: &Path) -> BTreeMap<String, Vec<PathBuf>> {
    let is_ours =
        |it: &walkdir::DirEntry| !it.path().join("CACHEDIR.TAG").exists() || it.depth() == 0;
    let entries = walkdir::WalkDir::new(top).sort_by_file_name().into_iter();
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for entry in entries
        .filter_entry(is_ours)
        .flatten()
        .filter(|it| it.file_type().is_file())
    {
        let general = |part: &std::ffi::OsStr| {
            let part = part.to_str().unwrap();
            let (stem, ending) = part.split_once('.').unwrap_or((part, ""));
            let stem = if stem.contains(|it: char| it.is_ascii_digit()) {
                "*"
            } else {
                stem
            };
            format!("/{stem}.{ending}")
        };
        let kind: String = entry
            .path()
            .strip_prefix(top)
            .unwrap()
            .iter()
            .map(general)
            .collect();
        if !kind.contains("/src.") && !kind.contains("/release.") {
            kinds.entry(kind).or_default().push(entry.into_path());
        }
    }
    kinds
}

fn damage(path: &Path, random: &mut fastrand::Rng) -> &'static str {
    let mut bytes = fs::read(path).unwrap();
    let at = random.usize(..bytes.len().max(1));
    fs::remove_file(path).unwrap();
    let how = match random.u8(..3) {
        0 => return "deleted",
        1 if !bytes.is_empty() => {
            bytes[at] ^= 1;
            "altered"
        }
        _ => {
            bytes.truncate(at);
            "truncated"
        }
    };
    fs::write(path, bytes).unwrap();
    how
}

#[test]
fn damage_to_any_kind_of_file_that_we_keep_changes_nothing() {
    let second = "fn last(v: &[u32]) -> u32 { let v = v.to_vec(); let n = v.iter().count(); assert!(n == v.len()); v[n - 1] }";
    let project = Project::with_main(&format!(
        "{}{second}",
        HALF.replace("half(n))", "last(&[half(n)]))")
    ));
    let cache = project.root.join("target/cache");
    let tool = |line| {
        Ran::from(
            project
                .command(TOOL, line)
                .env("CONTRACT_PROF_CACHE", &cache),
        )
        .succeeds()
    };
    let report = || [PRUNE_FILE, "contract-prof/prune.md"].map(|file| project.read(file));
    tool("run --prune-all");
    tool("build").says("with 2 skips");
    let decided = report();

    let mut random = fastrand::Rng::with_seed(1);
    let scratch = project.root.join("target/contract-prof");
    for top in [&scratch, &cache] {
        let kinds = kinds_of_file(top);
        assert!(kinds.len() > 3, "{kinds:?}");
        for kind in kinds.keys() {
            for path in kinds_of_file(top).remove(kind).unwrap_or_default() {
                eprintln!("{} {}", damage(&path, &mut random), path.display());
            }
            // What cargo finds fresh would hide the damage.
            project.write("src/main.rs", &project.read("src/main.rs"));
            tool("run --pruned")
                .says("with 2 skips")
                .prints("4")
                .never_says("warning");
            tool("run").prints("4").never_says("warning");
            assert_eq!(report(), decided, "{kind}");
        }
    }
}

#[test]
fn an_edit_redoes_only_the_proofs_and_failed_searches_that_read_it() {
    let other = "fn digit(n: u32) -> u32 { let d = n % 10; assert!(d < 10); d }\n";
    let project = Project::with_main(&format!(
        "{other}{}",
        HALF.replace("half(n))", "digit(half(n)))")
    ));
    project.tool("run --prune-all").succeeds();
    let asked = |line: &str, verb: &str| {
        let ran = project.tool(line).succeeds();
        let lines = ran
            .stderr
            .lines()
            .filter(|it| it.trim_start().starts_with(verb));
        lines.map(String::from).collect::<Vec<_>>()
    };
    project.edit(
        "src/main.rs",
        "fn digit",
        "// A comment moves every line.\nfn digit",
    );
    assert_eq!(asked("build -vv", "Read the MIR"), [""; 0]);
    assert_eq!(asked("run -vv --prune-all", "Decided"), [""; 0]);

    project.edit("src/main.rs", "n % 10", "n % 9");
    let verified = asked("build -vv", "Verified");
    assert_eq!(verified.len(), 1, "{verified:#?}");
    project.edit("src/main.rs", "n % 9", "n % 11");
    project.tool("check").exits(1).says("`d < 10`");
}

#[test]
fn a_comment_that_changes_what_a_line_number_is_brings_a_check_back() {
    let project = Project::with_main("fn main() { let at = line!(); assert!(at < 2); }");
    project.tool("run --prune-all").succeeds();
    project.tool("build").succeeds().says("with 1 skip");
    project.edit("src/main.rs", "fn main", "// One line down.\nfn main");
    project.tool("run --pruned").exits(101).says("at < 2");
}

#[test]
fn an_interrupt_ends_proving_and_the_finished_proofs_are_kept() {
    let function =
        |n| format!("fn f{n}(x: u64) -> u64 {{ let r = x / {n}; assert!(r * {n} <= x); r }}\n");
    let functions: String = (2..1000).map(function).collect();
    let project = Project::with_main(&format!("#![allow(dead_code)]\n{functions}fn main() {{}}"));
    project.tool("run --budget 0").succeeds();
    let proofs_until_interrupt = || {
        let mut command = project.command(TOOL, "prune --prune-all -vv -j1");
        let mut prune = command.stderr(Stdio::piped()).spawn().unwrap();
        // The pipe holds a part of the lines only, so the command cannot end while we read none.
        let mut lines = BufReader::new(prune.stderr.take().unwrap())
            .lines()
            .map(Result::unwrap);
        let decided = lines.by_ref().filter(|line| line.contains("Decided"));
        let places = decided.map(|line| line.split(" at ").next().unwrap().to_owned());
        let places: Vec<String> = places.take(3).collect();
        super::signal(prune.id() as i32, libc::SIGINT);
        assert_eq!(prune.wait().unwrap().signal(), Some(libc::SIGINT));
        places
    };
    let (first, second) = (proofs_until_interrupt(), proofs_until_interrupt());
    assert!(
        first[..2].iter().all(|it| !second.contains(it)),
        "{first:?} {second:?}"
    );
}
