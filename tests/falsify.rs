//! `falsify`, on the case study and on functions of every kind.

use crate::project::Project;

const SUBJECTS: &str = include_str!("programs/subjects.rs");
/// The limit on time is out of the way, so that a busy machine finds the same.
const FALSIFY: &str = "falsify --inputs 500 --time 120";

/// What was printed for one function, on one line.
#[track_caller]
fn section(output: &str, function: &str) -> String {
    let is_heading = |line: &&str| !(line.is_empty() || line.starts_with(' '));
    let is_its = |line: &&str| is_heading(line) && line.contains(&format!("{function}  src/"));
    let lines = output.lines().skip_while(|line| !is_its(line)).skip(1);
    let words = lines.take_while(|line| !is_heading(line));
    let words: Vec<&str> = words.flat_map(str::split_whitespace).collect();
    assert!(!words.is_empty(), "no `{function}` in:\n{output}");
    words.join(" ")
}

#[test]
fn false_contracts_are_refuted_and_true_ones_are_not() {
    // One project, so that its dependencies are compiled once.
    let project = Project::fixture("case-study");
    the_twins_are_refuted_by_tests_that_fail(&project);
    project.write("src/lib.rs", SUBJECTS);
    each_kind_of_function_gets_its_verdict(&project);
    a_function_that_writes_is_called_only_by_name(&project);
}

fn the_twins_are_refuted_by_tests_that_fail(project: &Project) {
    let before = project.users_files();
    let output = project
        .tool(FALSIFY)
        .exits(1)
        .prints("4 refuted, 10 proved.")
        .stdout;
    assert_eq!(project.users_files(), before);
    for (twin, finding) in [
        ("binary_search_first", "refuted ensures is_first_index"),
        ("absolutes", "by values = &[-1]"),
        ("sorted_merge", "refuted ensures is_permutation"),
        ("key_of", "by id = 1762427404172227295"),
    ] {
        let section = section(&output, &format!("broken::{twin}"));
        assert!(section.contains(finding), "{section}");
    }
    assert!(!output.contains("vacuous"), "{output}");

    let from_each_test = output.split("    #[test]").skip(1);
    let tests =
        from_each_test.map(|rest| format!("#[test]{}\n", rest.split("\n\n").next().unwrap()));
    let pasted = project.read("src/broken.rs") + &tests.collect::<String>();
    project.write("src/broken.rs", &pasted);
    let tested = project
        .cargo("test")
        .exits(101)
        .prints("0 passed; 4 failed");
    assert_eq!(tested.stdout.matches("Post-condition of").count(), 4);
}

fn each_kind_of_function_gets_its_verdict(project: &Project) {
    let output = project.tool(&format!("{FALSIFY} --lib")).exits(1).stdout;
    for (start, mark) in SUBJECTS.match_indices("//~ ").skip(1) {
        let (text, rest) = SUBJECTS[start + mark.len()..].split_once('\n').unwrap();
        let function = rest
            .split("fn ")
            .nth(1)
            .unwrap()
            .split(['(', '<'])
            .next()
            .unwrap();
        let section = section(&output, function);
        assert!(
            section.contains(text),
            "{function}: no `{text}` in `{section}`"
        );
    }
    assert_eq!(output.matches("vacuous").count(), 4, "{output}");
}

fn a_function_that_writes_is_called_only_by_name(project: &Project) {
    let journal = project.root.join("journal");
    project
        .tool("falsify --lib logge")
        .succeeds()
        .prints("1 untried");
    assert!(!journal.exists());
    project
        .tool("falsify --lib logged")
        .exits(1)
        .prints("by n = 0");
    assert!(journal.exists());
    project
        .tool("falsify no_such_function")
        .exits(2)
        .says("list");
}
