//! Runs each claim of the tables of the standard library.
//!
//! The examples of all rows make one program. Its MIR shows that each example calls the function,
//! or makes the type, that its row names. It is then run on spies: see `samples.rs`.

use std::fmt::Write;
use std::process::Command;

use contract_prof_effects::Effect;
use contract_prof_effects::standard::{FREESTANDING, FUNCTIONS, Row, Shape, TYPES, Traits, rows};
use contract_prof_ir::{Block, Ty};
use contract_prof_reader::Program;
use contract_prof_reader::testing::{FACTS, dump_in, find, no_models};

const SAMPLES: &str = include_str!("program/samples.rs");
const TRIALS: &str = include_str!("program/trials.rs");

/// Claims that are false, one for each thing that is tested. The program must object to all.
const FALSE_CLAIMS: &str = "\
[std::slice] list()[..].
total: split_at(at())
pure: contains(&spy()) as_ptr()
[std::vec::Vec] list().
pure: capacity() truncate(at())
[std::collections::HashMap] table().
pure: keys()
[std::cell::Cell] cell().
reads-shared: set(8)
";

fn applies(row: &Row) -> bool {
    cfg!(target_arch = "x86_64") || !row.path.contains("::x86")
}

/// The families whose use a spy may notice under a claim.
fn allowed(traits: Traits) -> Vec<&'static str> {
    let implied = [
        ("Eq", Traits::EQ | Traits::ORD | Traits::HASH),
        ("Ord", Traits::ORD),
        ("Hash", Traits::HASH),
        ("Clone", Traits::CLONE),
        ("Default", Traits::DEFAULT | Traits::COLLECT),
        ("Format", Traits::FORMAT | Traits::MESSAGE),
        ("Fn", Traits::FN),
        ("Drop", Traits::DROP),
    ];
    let implied = implied.into_iter().filter(|it| traits.intersects(it.1));
    implied.map(|it| it.0).collect()
}

/// The claims that the types in an example add to its function's.
fn with_types(mut traits: Traits, types: &[Ty]) -> Traits {
    for ty in types {
        let own = ty
            .adt_path()
            .and_then(|it| contract_prof_effects::standard::ty(it));
        let is_called = !(traits - Traits::MODIFIERS).is_empty();
        traits |= own.filter(|_| is_called).unwrap_or_default().traits;
        traits = with_types(traits, &Vec::from_iter(ty.parts().into_iter().cloned()));
    }
    traits
}

struct Examples {
    rows: Vec<Row>,
    source: String,
    folder: tempfile::TempDir,
}

impl Examples {
    fn of(rows: impl Iterator<Item = Row>) -> Examples {
        let rows: Vec<Row> = rows.filter(applies).collect();
        let mut source = SAMPLES.to_owned();
        for (number, row) in rows.iter().enumerate() {
            let (setup, value) = row
                .example
                .rsplit_once("); ")
                .unwrap_or(("(", &row.example));
            let code = format!("{setup}); unsafe {{ (&&Shown(&finish({value}))).show() }}");
            writeln!(source, "fn example_{number}() -> String {{ {code} }}").unwrap();
        }
        Examples {
            rows,
            source,
            folder: tempfile::tempdir().unwrap(),
        }
    }

    fn program(&self) -> Program {
        let dump = dump_in(self.folder.path(), "examples", &self.source, &[]);
        Program::read(vec![dump], no_models(), FACTS)
    }

    /// What the program prints when it tries each example against its claim.
    fn objections(&self, claims: impl Iterator<Item = (usize, Effect, Traits)>) -> String {
        let mut source = format!("{}{TRIALS}\nconst CLAIMS: &[Claim] = &[\n", self.source);
        for (number, effect, traits) in claims {
            let [panics, varies, writes] = [Effect::PANICS, Effect::VARIES, Effect::WRITES_SHARED]
                .map(|it| effect.contains(it));
            let has_pointers = effect.contains(Effect::READS_RAW);
            let (row, allowed) = (&self.rows[number], allowed(traits));
            let (path, returns) = (&row.path, !row.claim.only_panics);
            writeln!(
                source,
                "Claim {{ path: {path:?}, run: example_{number}, panics: {panics}, varies: {varies}, \
                 has_pointers: {has_pointers}, writes: {writes}, returns: {returns}, calls: &{allowed:?} }},"
            )
            .unwrap();
        }
        std::fs::write(self.folder.path().join("trials.rs"), source + "];").unwrap();
        let run = |command: &mut Command| {
            let output = command.current_dir(self.folder.path()).output().unwrap();
            assert!(
                output.status.success(),
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
            String::from_utf8(output.stdout).unwrap()
        };
        let flags = ["trials.rs", "--edition=2024", "--cap-lints=allow"];
        run(Command::new("rustc")
            .env("RUSTC_BOOTSTRAP", "1")
            .args(flags));
        run(&mut Command::new(self.folder.path().join("trials")))
    }
}

/// The faults of a table of functions.
fn faults(table: &'static str) -> String {
    let examples = Examples::of(rows(table));
    let (program, mut claims, mut faults) = (examples.program(), Vec::new(), String::new());
    for (number, row) in examples.rows.iter().enumerate() {
        let body = program.body(find(&program, &format!("example_{number}")));
        let items = body.iter().flat_map(|it| &it.blocks).flat_map(Block::items);
        // A crate prints these under one path or the other, by whether it names `core`.
        let spelling = |path: &str| path.replace("std::rt::panic_", "std::panicking::panic_");
        let Some(item) = items
            .into_iter()
            .find(|item| spelling(&item.path) == spelling(&row.path))
        else {
            writeln!(
                faults,
                "{}: its example does not call it {:?}",
                row.path,
                body.err()
            )
            .unwrap();
            continue;
        };
        let types = Vec::from_iter(item.generic_args().cloned());
        let mut traits = with_types(row.claim.traits, &types);
        let is_owned = |ty: &Ty| !matches!(ty, Ty::Shared(_) | Ty::Unique(_)) && ty.any(&is_spy);
        if item.signature.iter().rev().skip(1).any(is_owned) {
            traits |= Traits::DROP;
        }
        // There is nothing to test in a claim that it may leave the process.
        if !row
            .claim
            .effect
            .intersects(Effect::PROCESS | Effect::SYSTEM)
        {
            claims.push((number, row.claim.effect, traits));
        }
    }
    faults + &examples.objections(claims.into_iter())
}

fn is_spy(ty: &Ty) -> bool {
    ty.is_adt("examples::Spy")
}

#[test]
fn functions_do_no_more_than_is_claimed() {
    let faults = faults(FUNCTIONS);
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn false_claims_are_noticed() {
    let faults = faults(FALSE_CLAIMS);
    for row in rows(FALSE_CLAIMS) {
        assert!(
            faults.contains(&format!("{}: ", row.path)),
            "{}\n{faults}",
            row.path
        );
    }
}

#[test]
fn types_are_as_claimed() {
    let with_trial = |mut row: Row| {
        let trial = if row.claim.shape == Shape::Borrows {
            "drop_borrower"
        } else {
            "keep"
        };
        row.example = format!("{trial}({})", row.example);
        row
    };
    let examples = Examples::of(rows(TYPES).map(with_trial));
    let (program, mut claims) = (examples.program(), Vec::new());
    for (number, row) in examples.rows.iter().enumerate() {
        let body = program
            .body(find(&program, &format!("example_{number}")))
            .unwrap();
        let makes = body
            .locals
            .iter()
            .any(|ty| ty.any(&|it| it.is_adt(&row.path)));
        assert!(makes, "the example of {} does not make one", row.path);
        if !row
            .claim
            .effect
            .intersects(Effect::PROCESS | Effect::SYSTEM)
        {
            claims.push((number, row.claim.effect, Traits::ANY));
        }
    }
    assert_eq!(examples.objections(claims.into_iter()), "");
}

#[test]
fn no_path_has_two_rows() {
    for table in [FUNCTIONS, TYPES] {
        let mut seen = std::collections::BTreeSet::new();
        let twice = rows(table)
            .map(|row| row.path)
            .filter(|path| !seen.insert(path.clone()));
        assert_eq!(twice.collect::<Vec<_>>(), [""; 0]);
    }
}

#[test]
fn freestanding_modules_exist_without_std() {
    let mut source = "#![no_std]\n#![feature(core_intrinsics)]\nextern crate alloc;\n".to_owned();
    source +=
        "mod both { pub use core::*; pub use ::alloc::{boxed, collections, rc, string, vec}; }\n";
    for module in FREESTANDING {
        writeln!(source, "use both::{module} as _;").unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    assert!(
        dump_in(folder.path(), "freestanding", &source, &[])
            .expanded
            .contains("both::vec")
    );
}
