//! Small types with private fields, whose methods keep an invariant, or nearly do.

use super::expression::Expression;
use super::function::Dialect;
use super::scope::{Access, Scope};
use super::{Entry, Generator, attempt};

impl Generator {
    /// Makes a value, then calls its methods in an order that depends on the input, and goes on
    /// after their panics.
    pub fn structure_case(&mut self) -> Entry {
        let (int, dialect, name) = (self.int(), self.dialect(), self.name("S"));
        let mut scope = Scope::entry(&["self.x", "self.y"], &[int; 2], None, self.random.bool());
        let invariant = self.condition(&scope);
        scope = scope.given(&invariant, true);
        scope.tested.clear();
        for field in &mut scope.variables {
            field.access = Access::Mutable;
        }
        scope.bind("k", &scope.read(1));
        // Half of the types are sound, and the rest have one flaw.
        let flaw = self.random.u8(..18);
        let admits = self.guard(&invariant, flaw == 0).replace("self.", "");
        let (attribute, spec, check) = match dialect {
            Dialect::Asserts => (String::new(), String::new(), self.assertion(&invariant)),
            Dialect::Contracts => (
                format!("#[invariant({invariant})]\n"),
                String::new(),
                String::new(),
            ),
            Dialect::Anodized => (
                "#[spec]\n".into(),
                format!("#[spec(maintains: {invariant})]\n"),
                String::new(),
            ),
        };
        let [look, careful, restoring] = ["f"; 3].map(|it| self.name(it));
        let [x, y] = [0, 1].map(|slot| self.operation_on(&scope, scope.read(slot), 1));
        let allows = self.guard(&invariant, flaw == 1).replace("self.", "");
        let between = match flaw {
            2 => format!("if {} {{ return; }}\n", self.condition(&scope)),
            3 => format!("harness::note(&({} / (k & 1)));\n", self.variable(&scope)),
            4 => format!("harness::attempt(&mut || {{ harness::note(&self.{look}()); }});\n"),
            _ => String::new(),
        };
        let after = if flaw == 5 {
            self.write(&mut scope).text
        } else {
            String::new()
        };
        let (extra, outside) = match flaw {
            6 => (
                format!("pub fn lend(&mut self) -> &mut {int} {{ &mut self.x }}\n"),
                "*it.lend() = k;",
            ),
            7 => (String::new(), "it.x = k;"),
            8 => (
                format!("pub fn raw(x: {int}) -> Self {{ Self {{ x, y: x }} }}\n"),
                "it = Subject::raw(k);",
            ),
            _ => (String::new(), ""),
        };
        let visibility = if flaw == 7 { "pub " } else { "" };
        self.source += &format!(
            "mod private {{
use super::*;
pub struct {name} {{ {visibility}x: {int}, y: {int} }}
impl {name} {{
pub fn new(x: {int}, y: {int}) -> Option<Self> {{ if {admits} {{ Some(Self {{ x, y }}) }} else {{ None }} }}
{extra}}}
{attribute}impl {name} {{
{spec}pub fn {look}(&self) -> {int} {{
{check}self.x ^ self.y
}}
{spec}pub fn {careful}(&mut self, k: {int}) {{
{check}let (x, y) = ({x}, {y});
if {allows} {{ self.x = x; self.y = y; }}
{after}}}
{spec}pub fn {restoring}(&mut self, k: {int}) {{
let saved = self.x;
self.x = k;
{between}if !{invariant} {{ self.x = saved; }}
{check}}}
}}
}}
use private::{name} as Subject;
"
        );
        let user = self.name("f");
        self.source += &format!(
            "fn {user}(x: {int}, y: {int}, k: {int}) -> Option<{int}> {{
let mut it = Subject::new(x, y)?;
let methods: [fn(&mut Subject, {int}); 2] = [Subject::{careful}, Subject::{restoring}];
let look: fn(&Subject) -> {int} = Subject::{look};
harness::attempt(&mut || methods[(y & 1) as usize](&mut it, k));
{outside}
Some(look(&it))
}}
"
        );
        let numbers = [0, 1, 2].map(|at| format!("input.numbers[{at}] as {int}"));
        let body = attempt(&format!("{user}({})", numbers.join(", ")));
        Entry {
            parameters: vec![int; 3],
            item: None,
            body,
        }
    }

    /// The invariant as a test, or one that lets one more value through.
    fn guard(&mut self, invariant: &Expression, is_flawed: bool) -> String {
        match &invariant.sides {
            Some((operator @ ("<" | ">"), a, b)) if is_flawed => format!("({a} {operator}= {b})"),
            _ if is_flawed => format!("({invariant} || self.x == {})", self.random.u8(..3)),
            _ => invariant.text.clone(),
        }
    }
}
