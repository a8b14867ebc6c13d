//! One line of a fixture's proved function changes under a report that is already written.
//! `higher_order.rs` does the same to its own fixture.

use crate::project::Project;

/// A fixture with a report, and the flags that it was made with.
struct Proved(Project, &'static str);

impl Proved {
    fn new(fixture: &str, flags: &'static str) -> Proved {
        let project = Project::fixture(fixture);
        project.tool(&format!("run --prune-all {flags}")).succeeds();
        Proved(project, flags)
    }

    fn mutated(&self, [file, old, new]: [&str; 3], test: impl FnOnce(&Project)) {
        let original = self.0.read(file);
        self.0.edit(file, old, new);
        test(&self.0);
        self.0.write(file, &original);
    }

    #[track_caller]
    fn brings_back(&self, mutation: [&str; 3], arguments: &str, message: &str) {
        self.mutated(mutation, |project| {
            let ran = project.tool(&format!("run --pruned {} -- {arguments}", self.1));
            ran.exits(101).says("not pruned as recorded").says(message);
        });
    }

    #[track_caller]
    fn stays_true(&self, mutation: [&str; 3]) {
        self.mutated(mutation, |project| drop(project.tool("check").succeeds()));
    }
}

#[test]
fn even_plus_one() {
    let proved = Proved::new("even_plus_one", "");
    let message = "Post-condition of even_plus_one violated";
    proved.brings_back(["src/main.rs", "    n + 1", "    n + 2"], "4", message);
    proved.stays_true(["src/main.rs", "    n + 1", "    n | 1"]);
}

#[test]
fn sites() {
    let (proved, file) = (Proved::new("sites", "--bin buckets"), "src/bin/buckets.rs");
    proved.brings_back([file, "sites::BUCKETS", "17"], "17", "failed: bucket < 16");
    proved.stays_true([file, "sites::BUCKETS", "15"]);

    let mutation = ["src/bin/ranks.rs", "!is_sorted(items)", "items.is_empty()"];
    let message = "failed: is_sorted(items)";
    Proved::new("sites", "--bin ranks").brings_back(mutation, "reversed", message);
}

#[test]
fn awkward() {
    let proved = Proved::new("awkward", "--profile dev");
    proved.brings_back(
        ["old/src/lib.rs", "n % 10", "n % 11"],
        "",
        "failed: digit <= 9",
    );
    let slots = "generated/elsewhere/slots.rs";
    proved.brings_back([slots, "crate::SIZE", "17"], "", "failed: slot < 16");
}
