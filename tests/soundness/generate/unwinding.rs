//! Destructors that see what a function leaves behind, when it returns early or panics.

use super::{Entry, Generator, attempt};

const ITEMS: &str = "\
struct Loud($t);
impl Drop for Loud { fn drop(&mut self) { harness::note(&self.0); } }
struct Lent<'a>(&'a mut $t);
impl Drop for Lent<'_> { fn drop(&mut self) { harness::note(&self.0); } }
struct Calls<F: FnMut($t)>($t, F);
impl<F: FnMut($t)> Drop for Calls<F> { fn drop(&mut self) { harness::attempt(&mut || (self.1)(self.0)) } }
";

/// Statements that may leave the function. A panic in a destructor would abort, so those that
/// have a check catch it.
const EXITS: &[&str] = &[
    "if a == 3 { panic!() }",
    "panic!();",
    "if a < b { return; }",
    "let _ = b / (a & 1);",
    "let _ = [0u8; 4][(a & 7) as usize];",
    "Some(a).filter(|it| *it != 3).unwrap();",
    "for at in 0..3 { if at == a { panic!() } }",
    "if a == 3 { if b == 1 { harness::note(&0); } panic!() }",
    "",
];

/// A variable `x` whose destructor shows a number, and where that number is.
#[rustfmt::skip]
const SHOWN: &[[&str; 2]] = &[
    ["let mut x = Loud(a);", "x.0"],
    ["let mut x = Box::new(Loud(a));", "x.0"],
    ["let mut x = (b, Loud(a));", "x.1.0"],
    ["let mut x = vec![Loud(a)];", "x[0].0"],
    ["let mut y = a; let mut x = Lent(&mut y);", "*x.0"],
    ["let mut y = Loud(a); let x = &mut y.0;", "*x"],
    ["let mut x = Calls(a, |it| { harness::note(&it); });", "x.0"],
];

/// Ways to give `check` to a guard, and to hold the type that has an invariant.
const LENDINGS: &[&str] = &["check", "&mut check", "Box::new(check)", "|it| check(it)"];
const HOLDERS: &[[&str; 2]] = &[
    ["Even { n: 0 }", "x"],
    ["Box::new(Even { n: 0 })", "x"],
    ["(a, Even { n: 0 })", "x.1"],
    ["&mut Even { n: 0 }", "x"],
];

impl Generator {
    pub fn unwinding_case(&mut self) -> Entry {
        let int = self.int();
        self.source += ITEMS;
        let mut calls = String::new();
        for write in [
            Self::write_in_check,
            Self::write_in_check,
            Self::guarded_closure,
            Self::broken_local,
        ] {
            let (name, exit) = (self.name("f"), self.pick(EXITS));
            let ending = self.pick(&["", "std::mem::forget(x);"]);
            let text = write(self, &name)
                .replace("$exit", exit)
                .replace("$end", ending);
            self.source += &text;
            calls += &attempt(&format!("{name}(a, b)"));
        }
        self.source = self.source.replace("$t", int.name);
        Entry::of_two([int; 2], None, &calls)
    }

    /// A true check, which may change what only a destructor reads.
    fn write_in_check(&mut self, name: &str) -> String {
        let [setup, place] = self.pick(SHOWN);
        let step = self
            .pick(&["$p ^= 1;", "if b == 2 { $p = 0 }", "let _ = $p;"])
            .replace("$p", place);
        format!(
            "fn {name}(a: $t, b: $t) {{\n{setup}\nassert!({{ {step} a & b == b & a }});\n$exit\n$end\n}}\n"
        )
    }

    /// A closure whose check holds at its one visible call.
    fn guarded_closure(&mut self, name: &str) -> String {
        let (lent, argument) = (self.pick(LENDINGS), self.pick(&["b", "b & 1"]));
        format!(
            "fn {name}(a: $t, b: $t) {{
let mut check = |it: $t| assert!(it & 2 == 0);
check(a & 1);
let x = Calls({argument}, {lent});
$exit
$end
}}\n"
        )
    }

    /// A type whose destructor checks its invariant, which a function breaks for a while.
    fn broken_local(&mut self, name: &str) -> String {
        let ([holder, place], look) = (self.pick(HOLDERS), self.name("f"));
        let step = self.pick(&[1, 1, 2]);
        format!(
            "mod even {{
struct Even {{ n: $t }}
impl Even {{ fn {look}(&self) {{
assert!(self.n & 1 == 0);
}} }}
impl Drop for Even {{ fn drop(&mut self) {{ harness::attempt(&mut || self.{look}()) }} }}
pub fn {name}(a: $t, b: $t) {{
let mut x = {holder};
{place}.n = {step};
$exit
{place}.n = 4;
}}
}}
use even::{name};\n"
        )
    }
}
