//! The usual laws of the standard traits, checked of types whose impls may break them or have effects.

use super::expression::Expression;
use super::function::Contract;
use super::integer::{BOOL, U8};
use super::{Entry, Generator, attempt};

struct Trait {
    header: &'static str,
    lawful: &'static str,
    flawed: &'static [&'static str],
    /// Conditions on `x` and `y`, which are `&X`. `$old` is a clone of `x` from the function's entry.
    laws: &'static [&'static str],
}

const TRAITS: &[Trait] = &[
    Trait {
        header: "PartialEq for X",
        lawful: "fn eq(&self, o: &X) -> bool { self.0 == o.0 }",
        flawed: &[
            "fn eq(&self, o: &X) -> bool { self.0 == o.0 && self.0 != 7 }",
            "fn eq(&self, o: &X) -> bool { self.0 <= o.0 }",
            "fn eq(&self, o: &X) -> bool { harness::note(&self.0) && self.0 == o.0 }",
            "fn eq(&self, o: &X) -> bool { self.0 == o.0 } fn ne(&self, o: &X) -> bool { self.0 < o.0 }",
        ],
        laws: &[
            "x == x",
            "(*x == *y) == (*y == *x)",
            "(x != y) == !(x == y)",
            "Some(x) == Some(x)",
            "(Some(x) != Some(y)) == (x != y)",
            "((x, 1) != (y, 1)) == !(x == y)",
            "([x] == [y]) == (x == y)",
            "[y, x].contains(&x)",
            "[x, y].starts_with(&[x])",
            "(Holder { held: x } != Holder { held: y }) == (x != y)",
            "{ let mut it = vec![x, x]; it.dedup(); it.len() == 1 }",
        ],
    },
    Trait {
        header: "PartialOrd for X",
        lawful: "fn partial_cmp(&self, o: &X) -> Option<Ordering> { self.0.partial_cmp(&o.0) }",
        flawed: &[
            "fn partial_cmp(&self, o: &X) -> Option<Ordering> { (self.0 != 7).then(|| self.0.cmp(&o.0)) }",
            "fn partial_cmp(&self, o: &X) -> Option<Ordering> { o.0.partial_cmp(&self.0) }",
            "fn partial_cmp(&self, o: &X) -> Option<Ordering> { self.0.partial_cmp(&o.0) } fn lt(&self, o: &X) -> bool { self.0 <= o.0 }",
            "fn partial_cmp(&self, o: &X) -> Option<Ordering> { self.0.partial_cmp(&o.0) } fn le(&self, o: &X) -> bool { self.0 < o.0 }",
        ],
        laws: &[
            "x <= x",
            "x < y || x >= y",
            "(*x < *y) == (*y > *x)",
            "x.partial_cmp(y) == Some(x.cmp(y))",
            "(Some(x) < Some(y)) == (x < y)",
            "((x, 1) <= (y, 1)) == (x <= y)",
            "(Holder { held: x } < Holder { held: y }) == (x < y)",
            "[x, y].is_sorted() == (y >= x)",
            "(x..=x).contains(&x)",
            "x.max(y) >= x",
        ],
    },
    Trait {
        header: "Ord for X",
        lawful: "fn cmp(&self, o: &X) -> Ordering { self.0.cmp(&o.0) }",
        flawed: &[
            "fn cmp(&self, o: &X) -> Ordering { (self.0 / 2).cmp(&(o.0 / 2)) }",
            "fn cmp(&self, o: &X) -> Ordering { self.0.cmp(&o.0).then(Ordering::Less) }",
            "fn cmp(&self, o: &X) -> Ordering { harness::note(&o.0); self.0.cmp(&o.0) }",
            "fn cmp(&self, o: &X) -> Ordering { self.0.cmp(&o.0) } fn max(self, o: X) -> X { o }",
        ],
        laws: &[
            "x.cmp(x).is_eq()",
            "x.cmp(y) == y.cmp(x).reverse()",
            "std::cmp::max(x.clone(), y.clone()) >= *x",
            "[x, y].into_iter().min().unwrap() <= y",
            "[x].binary_search(&x).is_ok()",
            "{ let mut it = [x, y]; it.sort(); it[0].cmp(it[1]).is_le() }",
            "{ let mut it = BTreeSet::new(); it.insert(x); it.contains(x) }",
            "{ let mut it = BTreeSet::new(); it.insert(x); it.insert(y) == (x != y) }",
        ],
    },
    Trait {
        header: "Clone for X",
        lawful: "fn clone(&self) -> X { X(self.0) }",
        flawed: &[
            "fn clone(&self) -> X { X(self.0.min(254)) }",
            "fn clone(&self) -> X { harness::note(&self.0); X(self.0) }",
            "fn clone(&self) -> X { X([self.0; 255][self.0 as usize]) }",
            "fn clone(&self) -> X { X(self.0) } fn clone_from(&mut self, _: &X) {}",
        ],
        laws: &[
            "x.clone() == *x",
            "$old == *x",
            "x.to_owned() == *x",
            "Some(x).cloned().is_some_and(|it| it == *x)",
            "std::slice::from_ref(x).to_vec()[0] == *x",
            "vec![x.clone(); 2].len() == 2",
            "{ let mut it = y.clone(); it.clone_from(x); it == *x }",
            "{ let mut it = vec![y.clone()]; it.fill(x.clone()); it.resize(3, x.clone()); it[1] == *x }",
            "{ let mut it = Some(y.clone()); it.clone_from(&Some(x.clone())); it.as_ref() == Some(x) }",
            "{ let mut it = [y.clone(), y.clone()]; it.fill(x.clone()); it[0] == *x }",
            "[x, y].into_iter().cloned().skip(1).count() == 1",
            "[x.clone()].iter().cloned().zip(0..0).count() == 0",
            "std::iter::repeat(x.clone()).take(2).count() == 2",
            "Box::new(x.clone()).clone().as_ref() == x",
        ],
    },
    Trait {
        header: "Drop for X",
        // Without this impl at all.
        lawful: "",
        flawed: &[
            "fn drop(&mut self) { harness::note(&self.0); }",
            "fn drop(&mut self) { if self.0 == 7 { harness::note(&0); } }",
        ],
        laws: &[
            "x.clone() == *x",
            "$old == *x",
            "{ drop(x.clone()); true }",
            "{ std::mem::forget(x.clone()); true }",
            "Some(x.clone()).filter(|_| a < b).is_some() == (a < b)",
            "Some(x).cloned().and(Some(1)).is_some()",
            "[x, y].into_iter().cloned().count() == 2",
            "Some(x.clone()).zip(None::<u8>).is_none()",
            "Some(x.clone()).is_some_and(|_| true)",
            "Some(x.clone()).map_or(false, |_| true)",
            "Some(x.clone()).xor(Some(y.clone())).is_none()",
            "Some(x.clone()).filter(|_| false).is_none()",
            "Some(a).ok_or(x.clone()).ok().is_some()",
            "Err::<u8, _>(x.clone()).unwrap_or(a) == a",
            "Ok::<_, u8>(x.clone()).err().is_none()",
            "false.then_some(x.clone()).is_none()",
            "vec![x.clone()].into_iter().count() == 1",
            "[x.clone(), y.clone()].into_iter().all(|_| true)",
            "[x, y].into_iter().cloned().find(|_| false).is_none()",
            "[x].into_iter().cloned().skip(1).next().is_none()",
            "[a].iter().map(|_| x.clone()).count() == 1",
            "{ let it = x.clone(); None.map(move |()| it).is_none() }",
            "{ let it = x.clone(); [a].iter().all(move |_| it == it) }",
            "{ let it = (x.clone(), a); it.1 == a }",
            "{ let mut it = Some(x.clone()); it = None; true }",
            "{ let mut it = Some(x.clone()); it.take().is_some() }",
            "{ let it: Box<dyn Fn()> = { let it = x.clone(); Box::new(move || drop(&it)) }; true }",
            "{ let it = std::rc::Rc::new(x.clone()); true }",
        ],
    },
    Trait {
        header: "std::ops::Deref for Steps",
        lawful: "type Target = u8; fn deref(&self) -> &u8 { &self.0 }",
        flawed: &[
            "type Target = u8; fn deref(&self) -> &u8 { harness::note(&0); &self.0 }",
            "type Target = u8; fn deref(&self) -> &u8 { if self.0 == 7 { &0 } else { &self.0 } }",
        ],
        laws: &[
            "*Steps(a) == a",
            "Steps(a).wrapping_add(0) == a",
            "**Box::new(Steps(a)) == a",
            "Some(Steps(a)).as_deref() == Some(&a)",
        ],
    },
    Trait {
        header: "From<u8> for Steps",
        lawful: "fn from(a: u8) -> Steps { Steps(a) }",
        flawed: &[
            "fn from(a: u8) -> Steps { Steps(a.max(1)) }",
            "fn from(a: u8) -> Steps { harness::note(&a); Steps(a) }",
        ],
        laws: &[
            "Into::<Steps>::into(a).0 == a",
            "Steps::try_from(a).is_ok_and(|it| it.0 == a)",
            "Some(a).map(Steps::from).is_some_and(|it| it.0 == a)",
            "(|| Ok::<u8, Steps>(Err(a)?))().is_err_and(|it| it.0 == a)",
        ],
    },
    Trait {
        header: "Iterator for Steps",
        lawful: "type Item = u8; fn next(&mut self) -> Option<u8> { self.0 = self.0.checked_sub(1)?; Some(self.0) }",
        flawed: &[
            "type Item = u8; fn next(&mut self) -> Option<u8> { self.0 = self.0.wrapping_sub(1); (self.0 != 255).then_some(self.0) }",
            "type Item = u8; fn next(&mut self) -> Option<u8> { self.0 = self.0.checked_sub(1)?; harness::note(&0); Some(self.0) }",
            "type Item = u8; fn next(&mut self) -> Option<u8> { self.0 = self.0.checked_sub(1)?; Some(self.0) } fn count(self) -> usize { 1 }",
            "type Item = u8; fn next(&mut self) -> Option<u8> { self.0 = self.0.checked_sub(1)?; Some(self.0) } fn fold<B, F>(self, first: B, _: F) -> B { first }",
            "type Item = u8; fn next(&mut self) -> Option<u8> { self.0 = self.0.checked_sub(1)?; Some(self.0) } fn nth(&mut self, _: usize) -> Option<u8> { None }",
        ],
        laws: &[
            "Steps(a).count() == a as usize",
            "Steps(a).map(|it| it).count() == a as usize",
            "Steps(a).all(|it| it < a)",
            "Steps(a).last().is_some() == (a > 0)",
            "Steps(a).skip(1).next().is_some() == (a > 1)",
            "Steps(2).map(u32::from).sum::<u32>() == 1",
            "{ let mut it = Steps(a); it.next().is_some() || it.next().is_none() }",
            "{ let mut it = Steps(a).chain(None); it.next().is_some() || it.next().is_none() }",
        ],
    },
];

impl Generator {
    /// Laws of one trait, whose impl is flawed in two cases of three.
    pub fn laws_case(&mut self) -> Entry {
        self.source += "use std::{cmp::Ordering, collections::*};
struct X(u8);
struct Steps(u8);
impl Eq for X {}
";
        let chosen = self.weighted(TRAITS.iter().map(|it| (it.laws.len() as u32, it)));
        for each in TRAITS {
            let is_flawed = each.header == chosen.header && self.chance(67);
            let items = self.pick(if is_flawed {
                each.flawed
            } else {
                std::slice::from_ref(&each.lawful)
            });
            if !items.is_empty() {
                self.source += &format!("impl {} {{ {items} }}\n", each.header);
            }
        }
        let (mut calls, mut laws) = (String::new(), chosen.laws.to_vec());
        self.random.shuffle(&mut laws);
        // The library may use one trait where another would do.
        let other = TRAITS[self.random.usize(..TRAITS.len())].laws;
        for law in laws[..4].iter().chain(&[self.pick(other)]) {
            let (name, mut contract) = (self.name("f"), Contract::new(self.dialect()));
            let mut law = format!("({law})");
            if law.contains("$old") {
                law = law.replace("$old", &contract.capturing(&unevaluated("x.clone()")));
            }
            contract.ensures = Some(unevaluated(&law));
            let generics = self.pick(&["", "", "", "<X: Ord + Clone>"]);
            let header = format!("fn {name}{generics}(a: u8, b: u8, x: &X, y: &X) -> u8");
            let text = self.under_contract(&contract, &header, "", "a");
            self.source += &text;
            calls += &attempt(&format!("{name}(a, b, &X(a), &X(b))"));
        }
        Entry::of_two([U8; 2], None, &calls)
    }
}

/// Nothing is fitted to a law, so its value is never asked for.
fn unevaluated(text: &str) -> Expression {
    Expression::new(BOOL, text.into(), |_| None)
}
