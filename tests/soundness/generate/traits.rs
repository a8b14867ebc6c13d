//! Calls of a trait's methods, with checks that are true of all of its impls, or of all but one.

use super::expression::Expression;
use super::function::Contract;
use super::repeat::Stage;
use super::scope::Scope;
use super::{Entry, Generator, attempt};

/// Types that are easily taken for each other, and a value of each.
const TYPES: [[&str; 2]; 6] = [
    ["Unit", "Unit"],
    ["&'static Unit", "&Unit"],
    ["Holder<u8>", "Holder { held: 0u8 }"],
    ["Holder<i8>", "Holder { held: 0i8 }"],
    ["[u8; 1]", "[0u8]"],
    ["[u8; 2]", "[0u8; 2]"],
];

/// Generic impls that compute with a constant: the impl, the constant, and a type that sets it to `$k`.
#[rustfmt::skip]
const FAMILIES: [[&str; 3]; 2] = [
    ["impl<const N: $t> Rule for Fixed<N>", "N", "Fixed::<{ $k }>"],
    ["impl<L: Limit> Rule for Option<L>", "L::LIMIT", "None::<Fixed<{ $k }>>"],
];

/// Ways to take any impl: the generics, and the type.
const OPEN: [[&str; 2]; 5] = [
    ["<R: Rule>", "R"],
    ["<R: Rule>", "R"],
    ["<R: Rule + ?Sized>", "R"],
    ["", "impl Rule"],
    ["", "dyn Rule"],
];

/// A value that has the trait.
#[derive(Clone)]
struct Implementor {
    /// Absent for an instance of a generic impl.
    ty: Option<&'static str>,
    value: String,
    /// Its variables are `a` and the results of the two methods.
    scope: Scope,
}

impl Implementor {
    fn new(
        ty: Option<&'static str>,
        value: &str,
        entry: &Scope,
        results: [&Expression; 2],
    ) -> Self {
        let (value, mut scope) = (value.into(), entry.clone());
        scope.bind("x.base(a)", results[0]);
        scope.bind("x.derived(a)", results[1]);
        Implementor { ty, value, scope }
    }
}

fn method(name: &str, body: &str) -> String {
    format!("fn {name}(&self, a: $t) -> $t {{ {body} }}\n")
}

impl Generator {
    /// The trait has a required method `base`, a provided one, `derived`, that calls it, and another
    /// that checks them.
    pub fn traits_case(&mut self) -> Entry {
        let (int, checking) = (self.int(), self.name("f"));
        let entry = Scope::entry(&["a"], &[int], None, false);
        let mut inner = entry.clone();
        inner.bind("self.base(a)", &entry.read(0));
        let provided = self.operation_on(&inner, inner.read(1), 1);
        let (mut all, mut calls) = self.plain_impls(&entry, &provided);
        self.generic_impls(&entry, &provided, &mut all);
        let scope = self.most_of(&all);
        let claim = self.claim_about_methods(&scope);
        let check = self.assertion(&claim);
        self.source += &format!(
            "struct Unit;\ntrait Rule {{\nfn base(&self, a: $t) -> $t;\n{}{}}}\n",
            method("derived", &provided.text),
            method(&checking, &format!("let x = self;\n{check}a")),
        );
        for Implementor { value, .. } in &all {
            let receiver = self.pick(&["", " as &dyn Rule"]);
            calls += &attempt(&format!("Rule::{checking}(&{value}{receiver}, a)"));
        }
        for _ in 0..2 {
            let one = [self.pick(&all)];
            let ([generics, ty], callers, scope) = match one[0].ty {
                Some(ty) if self.chance(20) => (["", ty], &one[..], self.pick(&all).scope),
                Some(ty) if self.chance(25) => (["", ty], &one[..], one[0].scope.clone()),
                _ => (self.pick(&OPEN), &all[..], self.most_of(&all)),
            };
            let name = self.user_of_trait(&scope, generics, ty);
            for Implementor { value, .. } in callers {
                calls += &attempt(&format!("{name}(a, b, &mut {value})"));
            }
        }
        // It may hold a check, so its name must tell the case.
        let base = self.name("f");
        let fill = |text: &str| text.replace("$t", int.name).replace("base", &base);
        self.source = fill(&self.source);
        Entry::of_two([int; 2], None, &fill(&calls))
    }

    /// A scope with the states of all implementors, or of all but one.
    fn most_of(&mut self, all: &[Implementor]) -> Scope {
        let left_out = self.random.usize(..2 * all.len());
        let kept = all.iter().enumerate().filter(|(at, _)| *at != left_out);
        Scope {
            states: kept.flat_map(|(_, it)| it.scope.states.clone()).collect(),
            ..all[0].scope.clone()
        }
    }

    fn claim_about_methods(&mut self, scope: &Scope) -> Expression {
        let subject = scope.read(self.pick(&[1, 2, 2]));
        self.claim_about(scope, subject)
    }

    /// Writes a function with a check of `x`, and returns its name.
    fn user_of_trait(&mut self, scope: &Scope, generics: &str, ty: &str) -> String {
        let numbers = "a: $t, b: $t";
        if self.chance(25) {
            let stage = Stage {
                generics,
                numbers,
                ty,
                setup: None,
            };
            let condition = self.condition(scope);
            return self.check_around(&stage, &condition, "x.base(b);\n");
        }
        let (name, mut contract) = (self.name("f"), Contract::new(self.dialect()));
        let claim = Some(self.claim_about_methods(scope));
        match self.random.bool() {
            true => contract.requires = claim,
            false => contract.ensures = claim,
        }
        let header = format!("fn {name}{generics}({numbers}, x: &{ty}) -> $t");
        let text = self.under_contract(&contract, &header, "", "x.derived(b)");
        self.source += &text;
        name
    }

    /// Also returns calls that establish the impls' preconditions, as indirect ones do not.
    fn plain_impls(&mut self, entry: &Scope, provided: &Expression) -> (Vec<Implementor>, String) {
        let (mut all, mut calls, mut types) = (Vec::new(), String::new(), TYPES);
        self.random.shuffle(&mut types);
        for &[ty, value] in &types[..self.random.usize(2..4)] {
            let base = self.narrowed(entry.read(0));
            let first = match self.random.u8(..8) {
                0 => "harness::note(&a);".into(),
                1 => {
                    let requires = self.condition(entry);
                    calls += &attempt(&format!(
                        "{requires} && <{ty} as Rule>::base(&{value}, a) > 0"
                    ));
                    self.assertion(&requires)
                }
                _ => String::new(),
            };
            let mut methods = method("base", &format!("{first}{base}"));
            let mut derived = provided.clone();
            if self.chance(45) {
                derived = self.narrowed(entry.read(0));
                methods += &method("derived", &derived.text);
            }
            let text = format!("impl Rule for {ty} {{\n{methods}}}\n");
            let name = self.name("later");
            self.source += &match self.random.u8(..6) {
                0 => format!("const _: () = {{\n{text}}};\n"),
                1 => format!("fn {name}() {{\n{text}}}\n"),
                2 if first.is_empty() => {
                    format!("macro_rules! {name} {{ () => {{\n{text}}} }}\n{name}!();\n")
                }
                _ => text,
            };
            all.push(Implementor::new(Some(ty), value, entry, [&base, &derived]));
        }
        if self.chance(30) {
            // An inherent method goes before the trait's, but only where the type is known.
            let shadow = method("derived", &self.narrowed(entry.read(0)).text);
            self.source += &format!("impl Unit {{\n{shadow}}}\n");
        }
        (all, calls)
    }

    fn generic_impls(&mut self, entry: &Scope, provided: &Expression, all: &mut Vec<Implementor>) {
        if self.chance(35) {
            let [header, constant, value] = self.pick(&FAMILIES);
            self.source += &format!(
                "struct Fixed<const N: $t>;
trait Limit {{ const LIMIT: $t = 0; }}
impl<const N: $t> Limit for Fixed<N> {{ const LIMIT: $t = N; }}
{header} {{\n{}}}\n",
                method("base", &format!("a.min({constant})"))
            );
            for limit in [(); 2].map(|()| self.constant(provided.int)) {
                let value = value.replace("$k", &limit.text);
                let base = entry.read(0).operate("$a.min($b)", limit);
                all.push(Implementor::new(None, &value, entry, [&base, provided]));
            }
        }
        if self.chance(20) {
            // It does not pass on an override.
            let base = method("base", "(**self).base(a)");
            self.source += &format!("impl<R: Rule> Rule for Box<R> {{\n{base}}}\n");
            let Implementor {
                value, mut scope, ..
            } = all[0].clone();
            for state in &mut scope.states {
                state.set(2, provided.of(state).unwrap_or(0));
            }
            let value = format!("Box::new({value})");
            all.push(Implementor {
                ty: None,
                value,
                scope,
            });
        }
    }
}
