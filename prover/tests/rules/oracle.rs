//! The trace of each function in `tests/cases` must admit its real executions.
//!
//! A case's functions of numbers and vectors are run natively. The case then gets a function for
//! each of a few executions, which asserts that it does not happen. The prover must keep them all.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use contract_prof_prover::{Effort, Goal, Outcome, Prover};
use quote::ToTokens;

use crate::case::{self, Case};

const RUNS: usize = 12;
/// How many executions of each function are denied. Each has another outcome.
const DENIALS: usize = 3;
const INTEGERS: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize";

/// Runs the function whose number is the argument, and gives up on one that does not end.
const MAIN: &str = r#"
fn sight(run: usize, call: fn() -> String) {
    let outcome = std::panic::catch_unwind(call).unwrap_or("panic".into());
    println!("\nsighted\t{run}\t{outcome}");
}
fn main() {
    std::panic::set_hook(Box::new(|_| ()));
    std::thread::spawn(|| {
        std::thread::sleep(std::time::Duration::from_millis(300));
        std::process::abort()
    });
    SUBJECTS[std::env::args().nth(1).unwrap().parse::<usize>().unwrap()]()
}
"#;

struct Parameter {
    /// That of the number, or of the vector's items.
    scalar: String,
    is_vector: bool,
    borrow: &'static str,
}

impl Parameter {
    fn of(ty: &str) -> Option<Parameter> {
        let borrows = [("&mut", "&mut "), ("&", "&"), ("", "")].into_iter();
        let (ty, borrow) = borrows
            .filter_map(|it| Some((ty.strip_prefix(it.0)?, it.1)))
            .next()?;
        let item = item_of(ty);
        let scalar = item.unwrap_or(ty);
        is_scalar(scalar).then(|| Parameter {
            scalar: scalar.into(),
            is_vector: item.is_some(),
            borrow,
        })
    }

    fn owned_type(&self) -> String {
        match self.is_vector {
            true => format!("Vec<{}>", self.scalar),
            false => self.scalar.clone(),
        }
    }

    /// A value that is its own pattern. It is small, since it may be a length or bound a loop.
    fn value(&self, random: &mut fastrand::Rng) -> String {
        let length = random.usize(..5);
        let mut scalar = || match (&*self.scalar, random.u8(..6)) {
            ("bool", _) => random.bool().to_string(),
            (name, 0) if name.starts_with('i') => random.i8(..0).to_string(),
            ("u8", 0) => random.u8(..).to_string(),
            (_, 1) => random.i8(0..).to_string(),
            _ => random.u8(..5).to_string(),
        };
        match self.is_vector {
            true => format!(
                "[{}]",
                Vec::from_iter((0..length).map(|_| scalar())).join(", ")
            ),
            false => scalar(),
        }
    }

    /// What is matched against such a value.
    fn view(&self, at: usize) -> String {
        format!("a{at}{}", if self.is_vector { "[..]" } else { "" })
    }
}

fn is_scalar(ty: &str) -> bool {
    ty == "bool" || INTEGERS.split(' ').any(|it| it == ty)
}

fn item_of(ty: &str) -> Option<&str> {
    let of_slice = || ty.strip_prefix('[')?.strip_suffix(']');
    of_slice().or_else(|| ty.strip_prefix("Vec<")?.strip_suffix('>'))
}

/// A function that can be called with such values.
struct Subject {
    name: String,
    parameters: Vec<Parameter>,
    /// An expression for what can be seen after `let it = call`, whose `Debug` text is a pattern.
    outcome: String,
    inputs: Vec<Vec<String>>,
}

impl Subject {
    fn of(item: &syn::Item, random: &mut fastrand::Rng) -> Option<Subject> {
        let syn::Item::Fn(syn::ItemFn { sig, attrs, .. }) = item else {
            return None;
        };
        let is_plain = sig.generics.params.is_empty()
            && sig.unsafety.is_none()
            && !(attrs.iter()).any(|it| {
                ["cfg", "target_feature"]
                    .iter()
                    .any(|name| it.path().is_ident(name))
            });
        is_plain.then_some(())?;
        let text = |ty: &syn::Type| ty.to_token_stream().to_string().replace(' ', "");
        let parameter = |input: &syn::FnArg| match input {
            syn::FnArg::Typed(it) => Parameter::of(&text(&it.ty)),
            syn::FnArg::Receiver(_) => None,
        };
        let parameters: Vec<_> = sig.inputs.iter().map(parameter).collect::<Option<_>>()?;
        let is_pattern = |ty: &str| {
            let mut words = ty.split(['(', ')', '<', '>', ',']);
            words.all(|it| matches!(it, "" | "Option") || is_scalar(it))
        };
        let result = match &sig.output {
            syn::ReturnType::Type(_, ty) if sig.asyncness.is_none() => match text(ty) {
                ty if item_of(&ty).is_some_and(is_pattern) => "&it[..]",
                ty if is_pattern(&ty) => "it",
                _ => "()",
            },
            _ => "()",
        };
        let lent = (parameters.iter().enumerate()).filter(|it| it.1.borrow == "&mut ");
        let left = String::from_iter(lent.map(|(at, it)| format!("&{},", it.view(at))));
        let input = |_| Vec::from_iter(parameters.iter().map(|it| it.value(random)));
        Some(Subject {
            name: sig.ident.to_string(),
            outcome: format!("({result}, {left})"),
            inputs: (0..RUNS).map(input).collect(),
            parameters,
        })
    }

    fn each(&self, write: impl Fn(usize, &Parameter) -> String) -> String {
        (self.parameters.iter().enumerate())
            .map(|(at, it)| write(at, it))
            .collect()
    }

    fn call(&self) -> String {
        let arguments = self.each(|at, it| format!("{}a{at},", it.borrow));
        format!("{}({arguments})", self.name)
    }

    /// A closure that prints the outcome for each input.
    fn sighting(&self) -> String {
        let run = |(run, input): (usize, &Vec<String>)| {
            let setup = self.each(|at, it| {
                let maker = if it.is_vector { "vec!" } else { "" };
                format!("let mut a{at}: {} = {maker}{};", it.owned_type(), input[at])
            });
            let (call, outcome) = (self.call(), &self.outcome);
            format!(
                "sight({run}, || {{ {setup} let it = {call}; format!(\"{{:?}}\", {outcome}) }});\n"
            )
        };
        format!(
            "|| {{ {} }},",
            String::from_iter(self.inputs.iter().enumerate().map(run))
        )
    }

    /// A function on one line, whose check fails on one input.
    fn denial(&self, run: usize, outcome: &str) -> String {
        let parameters = self.each(|at, it| format!("mut a{at}: {},", it.owned_type()));
        let tests =
            self.each(|at, it| format!(" && matches!({}, {})", it.view(at), self.inputs[run][at]));
        let (name, call, seen) = (&self.name, self.call(), &self.outcome);
        let denial = match outcome {
            "panic" => format!("assert!(!is_input || {{ {call}; true }});"),
            _ => format!("let it = {call}; assert!(!(is_input && matches!({seen}, {outcome})));"),
        };
        format!("pub fn deny_{name}_{run}({parameters}) {{ let is_input = true{tests}; {denial} }}")
    }
}

/// The denials of a case's executions, a line each.
fn denials(source: &str) -> String {
    let mut random = fastrand::Rng::with_seed(0);
    let items = syn::parse_file(source).unwrap().items;
    let subjects = Vec::from_iter(items.iter().filter_map(|it| Subject::of(it, &mut random)));
    let table = String::from_iter(subjects.iter().map(Subject::sighting));
    let program = case::native(&format!(
        "{source}{MAIN}const SUBJECTS: &[fn()] = &[{table}];"
    ));
    let mut lines = String::new();
    for (number, subject) in subjects.iter().enumerate() {
        let printed = Command::new(&program)
            .arg(number.to_string())
            .output()
            .unwrap()
            .stdout;
        let printed = String::from_utf8_lossy(&printed);
        let sightings = printed
            .lines()
            .filter_map(|it| it.strip_prefix("sighted\t")?.split_once('\t'));
        let runs = BTreeMap::from_iter(sightings.map(|(run, outcome)| (outcome, run)));
        for (outcome, run) in random.choose_multiple(runs, DENIALS) {
            writeln!(lines, "{}", subject.denial(run.parse().unwrap(), outcome)).unwrap();
        }
    }
    lines
}

#[derive(Debug, Default)]
struct Tally {
    denials: usize,
    /// Those for which the prover finds the execution.
    admitted: usize,
    /// Those that it takes to be true.
    faults: Vec<String>,
}

impl Tally {
    fn try_case(&mut self, source: &str) {
        let extended = format!("{source}{}", denials(source));
        let lines = Vec::from_iter(extended.lines());
        let case = Case::compile(&extended);
        let prover = Prover::new(&case.program, &case.inventory);
        for check in case.inventory.checks() {
            let line = lines[check.position.line as usize - 1];
            if line.starts_with("pub fn deny_") {
                self.denials += 1;
                match prover.decide(Goal::Check(check.id), Effort::LEAST, case::deadline()) {
                    Outcome::Skippable {
                        completely: true, ..
                    } => self.faults.push(line.into()),
                    Outcome::Needed(_) => self.admitted += 1,
                    _ => {}
                }
            }
        }
    }
}

fn try_cases(is_wanted: fn(&str) -> bool) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut tally = Tally::default();
    for file in folder.read_dir().unwrap().map(|it| it.unwrap().path()) {
        let (name, source) = (
            file.file_stem().unwrap().display().to_string(),
            std::fs::read_to_string(&file).unwrap(),
        );
        if is_wanted(&name) && case::is_for_this_machine(&name) && case::is_one_library(&source) {
            case::with_stack(|| tally.try_case(&source));
            println!("after {name}: {tally:?}");
        }
    }
    assert!(tally.faults.is_empty(), "{:#?}", tally.faults);
    assert!(4 * tally.admitted > tally.denials, "{tally:?}");
}

#[test]
fn some_cases_admit_their_executions() {
    try_cases(|name| ["body", "traps_loops"].contains(&name));
}

#[test]
#[ignore = "scripts/soundness runs it"]
fn all_cases_admit_their_executions() {
    try_cases(|_| true);
}
