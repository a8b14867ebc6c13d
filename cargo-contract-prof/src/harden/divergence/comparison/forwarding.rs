//! Recognises a function that only checks more in a debug build, such as a constructor with
//! `if cfg!(debug_assertions) { Self::try_from(parts).unwrap() } else { Self { parts } }`, or one
//! that gives `&items[at]` in one build and `items.get_unchecked(at)` in the other.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use contract_prof_effects::Instance;
use contract_prof_prover::mir::{
    Aggregate, Block, BodyId, Call, CastKind, CrateId, ItemRef, Local, Name, Operand, Place,
    Projection, Resolution, Rvalue, Substitution, Terminator, Ty, split_path,
};

use crate::harden::bodies::{Build, Function, changed_in_place};

const DEEPEST_CALL: usize = 8;
const MOST_ALTERNATIVES: usize = 8;

/// The checked form of each conversion, the variant in which it succeeds, and its unchecked form.
const CONVERSIONS: &[(&str, &str, &str)] = &[
    (
        "std::ptr::NonNull::new",
        "Some",
        "std::ptr::NonNull::new_unchecked",
    ),
    (
        "std::num::NonZero::new",
        "Some",
        "std::num::NonZero::new_unchecked",
    ),
    (
        "std::char::methods::from_u32",
        "Some",
        "std::char::methods::from_u32_unchecked",
    ),
    ("std::str::from_utf8", "Ok", "std::str::from_utf8_unchecked"),
    (
        "std::string::String::from_utf8",
        "Ok",
        "std::string::String::from_utf8_unchecked",
    ),
];

/// A value, in terms of what the outermost function was given.
#[derive(Clone, PartialEq)]
pub enum Value {
    Parameter(Local),
    Bits(u128),
    /// A tuple, a struct, or the variant of this name, with its fields by name.
    Built(Option<Name>, BTreeMap<Name, Value>),
    /// A field, by name, since its position may differ between the builds.
    Member(Box<Value>, Name),
    /// What one of the [`CONVERSIONS`] gives, by the path of its unchecked form.
    Converted(Box<Value>, &'static str),
    /// An integer of one type as one of another. A conversion that succeeds gives what `as` does.
    Cast(Box<Value>, [Ty; 2]),
    /// What any other step from a value leads to.
    Part(Box<Value>, Projection),
    Borrow(Box<Value>),
    /// What an index or a range selects of a slice or a string.
    Selection(Box<[Value; 2]>),
    Unknown,
}

/// The one value that a function gives whenever it returns, if it does nothing else.
pub fn forwarded(build: &Build, function: &Function) -> Option<Value> {
    let (body, krate) = (function.body, function.krate());
    let writes_nothing = |block: &Block| {
        let selects = |call: &Call| {
            call.callee
                .item()
                .is_some_and(|it| only_forwards(build, it))
        };
        !(block.assignments()).any(|it| it.0.projections.contains(&Projection::Deref))
            && !matches!(block.terminator, Terminator::Drop { .. })
            && block
                .call()
                .is_none_or(|it| selects(it) && it.destination.projections.is_empty())
    };
    if !(function.blocks().all(|it| writes_nothing(it.1)) || build.is_idle(function)) {
        return None;
    }
    let parameters = (1..=body.parameters).map(|it| vec![Value::Parameter(it)]);
    let types = Substitution::default();
    let results = result(build, krate, (function.id, &types), parameters.collect(), 0);
    Some(sole(results)).filter(Value::is_known)
}

/// Whether a function of the standard library does nothing but give on its argument, or a part of it.
pub fn only_forwards(build: &Build, item: &ItemRef) -> bool {
    is_selection(build, item)
        || unwrapped_variant(item).is_some()
        || integer_conversion(item).is_some()
        || (CONVERSIONS.iter()).any(|it| [it.0, it.2].contains(&&*item.path))
}

fn unwrapped_variant(item: &ItemRef) -> Option<&'static str> {
    match split_path(&item.path) {
        (_, name) if !["expect", "unwrap", "unwrap_unchecked"].contains(&name) => None,
        ("std::option::Option", _) => Some("Some"),
        ("std::result::Result", _) => Some("Ok"),
        _ => None,
    }
}

/// All that a call may give, if it is of a conversion or unwraps.
fn converted(item: &ItemRef, argument: &Values) -> Option<Values> {
    if let Some(variant) = unwrapped_variant(item) {
        let step = Projection::Downcast(variant.into());
        let passing = argument.iter().filter_map(|it| it.clone().part(&step));
        return Some(passing.map(|it| it.member("0".into())).collect());
    }
    let given = Box::new(sole(argument.clone()));
    let (value, success) = match integer_conversion(item) {
        Some((types, may_fail)) => (Value::Cast(given, types), may_fail.then_some("Ok")),
        None => {
            let &(checked, variant, unchecked) =
                (CONVERSIONS.iter()).find(|it| [it.0, it.2].contains(&&*item.path))?;
            let success = (*item.path == *checked).then_some(variant);
            (Value::Converted(given, unchecked), success)
        }
    };
    let holding = |variant: &str, it| Value::Built(Some(variant.into()), [("0".into(), it)].into());
    Some(match success {
        Some(variant) => vec![
            holding(variant, value),
            holding(failing(variant), Value::Unknown),
        ],
        None => vec![value],
    })
}

/// For a call that converts one integer to another: the two types, and whether it may fail.
fn integer_conversion(item: &ItemRef) -> Option<([Ty; 2], bool)> {
    let item = reversed(item).unwrap_or_else(|| item.clone());
    let may_fail = match &*item.path {
        "std::convert::From::from" => false,
        "std::convert::TryFrom::try_from" => true,
        _ => return None,
    };
    match (item.self_ty?, &item.trait_args?[..]) {
        (to @ Ty::Int(_), [from @ Ty::Int(_)]) => Some(([from.clone(), to], may_fail)),
        _ => None,
    }
}

fn failing(variant: &str) -> &'static str {
    if variant == "Ok" { "Err" } else { "None" }
}

fn is_selection(build: &Build, item: &ItemRef) -> bool {
    match &*item.path {
        "std::ops::Index::index" | "std::ops::IndexMut::index_mut" => {
            matches!(item.self_ty, Some(Ty::Slice(_) | Ty::Str)) && !build.has_own_indexing
        }
        path => ["slice", "str"]
            .iter()
            .any(|module| path.trim_end_matches("_mut") == format!("std::{module}::get_unchecked")),
    }
}

/// The call that the standard library passes a conversion on to.
fn reversed(item: &ItemRef) -> Option<ItemRef> {
    let path = match &*item.path {
        "std::convert::Into::into" => "std::convert::From::from",
        "std::convert::TryInto::try_into" => "std::convert::TryFrom::try_from",
        _ => return None,
    };
    Some(ItemRef {
        path: path.into(),
        self_ty: item.trait_args.as_ref()?.first().cloned(),
        trait_args: Some(vec![item.self_ty.clone()?]),
        ..item.clone()
    })
}

fn sole(values: Values) -> Value {
    <[Value; 1]>::try_from(values).map_or(Value::Unknown, |[it]| it)
}

impl Value {
    /// Nothing, if it is another variant.
    fn part(self, step: &Projection) -> Option<Value> {
        match (self, step) {
            (Value::Built(variant, parts), Projection::Downcast(name)) => {
                (variant.as_ref() == Some(name)).then_some(Value::Built(None, parts))
            }
            (Value::Borrow(target), Projection::Deref) => Some(*target),
            (whole, step) => Some(Value::Part(whole.into(), step.clone())),
        }
    }

    fn member(self, name: Name) -> Value {
        match self {
            Value::Built(None, mut fields) => fields.remove(&name).unwrap_or(Value::Unknown),
            whole => Value::Member(whole.into(), name),
        }
    }

    fn is_known(&self) -> bool {
        match self {
            Value::Built(_, parts) => parts.values().all(Value::is_known),
            Value::Part(whole, _)
            | Value::Member(whole, _)
            | Value::Converted(whole, _)
            | Value::Cast(whole, _)
            | Value::Borrow(whole) => whole.is_known(),
            Value::Selection(parts) => parts.iter().all(Value::is_known),
            other => *other != Value::Unknown,
        }
    }
}

/// All that something may be.
type Values = Vec<Value>;

fn unknown() -> Values {
    vec![Value::Unknown]
}

fn result(
    build: &Build,
    krate: CrateId,
    (id, types): (BodyId, &Substitution),
    arguments: Vec<Values>,
    depth: usize,
) -> Values {
    let function = Function::new(build.program, &build.effects, id, vec![Instance::default()]);
    let fits = |it: &Function| it.body.parameters == arguments.len() && depth < DEEPEST_CALL;
    let Some(function) = function.filter(fits) else {
        return unknown();
    };
    let mut frame = Frame {
        build,
        krate,
        types,
        changed: changed_in_place(function.body, function.branches.order.iter().copied()),
        function: &function,
        arguments,
        depth,
        known: HashMap::new(),
    };
    frame.local(0)
}

/// No value here depends on when it is computed, so a local may be any that it is ever assigned.
struct Frame<'f, 'a> {
    build: &'f Build<'a>,
    krate: CrateId,
    types: &'f Substitution,
    function: &'f Function<'a>,
    changed: BTreeSet<Local>,
    arguments: Vec<Values>,
    depth: usize,
    known: HashMap<Local, Values>,
}

impl Frame<'_, '_> {
    fn local(&mut self, local: Local) -> Values {
        if let Some(values) = self.known.get(&local) {
            return values.clone();
        }
        // It stays so while it is defined by itself.
        self.known.insert(local, unknown());
        if self.changed.contains(&local) {
            return unknown();
        }
        let given = local.checked_sub(1).and_then(|it| self.arguments.get(it));
        let mut all = given.cloned().unwrap_or_default();
        let is_it = |place: &Place| place.local == local && place.projections.is_empty();
        for (_, block) in self.function.blocks() {
            for (place, value) in block.assignments().filter(|it| is_it(it.0)) {
                all.extend(self.value(place, value));
            }
            if let Some(call) = block.call().filter(|it| is_it(&it.destination)) {
                all.extend(self.call(call));
            }
        }
        all.dedup();
        if all.len() > MOST_ALTERNATIVES {
            all = unknown();
        }
        self.known.insert(local, all.clone());
        all
    }

    fn operand(&mut self, operand: &Operand) -> Values {
        match operand.place() {
            Some(place) => self.place(place),
            None => vec![operand.bits().map_or(Value::Unknown, Value::Bits)],
        }
    }

    fn place(&mut self, place: &Place) -> Values {
        let mut values = self.local(place.local);
        for (step, field) in place
            .projections
            .iter()
            .zip(self.function.fields_along(place))
        {
            values = match step {
                Projection::Field(index, _) => {
                    let name = field.map_or_else(|| index.to_string().into(), |it| it.name);
                    values
                        .into_iter()
                        .map(|it| it.member(name.clone()))
                        .collect()
                }
                Projection::Index(at) => {
                    vec![Value::Selection(
                        [sole(values), sole(self.local(*at))].into(),
                    )]
                }
                _ => values.into_iter().filter_map(|it| it.part(step)).collect(),
            };
        }
        values
    }

    fn value(&mut self, place: &Place, value: &Rvalue) -> Values {
        let (variant, operands) = match value {
            Rvalue::Use(operand) => return self.operand(operand),
            Rvalue::Shared(place) | Rvalue::Unique(place) => {
                return vec![Value::Borrow(sole(self.place(place)).into())];
            }
            Rvalue::Cast(CastKind::IntToInt, from, to) => {
                let types = [self.function.body.operand_ty(from), to.clone()];
                return vec![Value::Cast(sole(self.operand(from)).into(), types)];
            }
            Rvalue::Aggregate(Aggregate::Product, operands) => (None, operands),
            Rvalue::Aggregate(Aggregate::Variant(name), operands) => (Some(name), operands),
            _ => return unknown(),
        };
        let fields = self.function.filled(place, value);
        let field = |(index, operand): (usize, &Operand)| {
            let name = (fields.as_ref())
                .map_or_else(|| index.to_string().into(), |it| it[index].name.clone());
            (name, sole(self.operand(operand)))
        };
        let fields = operands.iter().enumerate().map(field).collect();
        vec![Value::Built(variant.cloned(), fields)]
    }

    fn call(&mut self, call: &Call) -> Values {
        let (program, krate) = (self.build.program, self.krate);
        let Some(item) = call.callee.item() else {
            return unknown();
        };
        let item = program.substitute_item(krate, item, self.types);
        let arguments = Vec::from_iter(call.arguments.iter().map(|it| self.operand(it)));
        if let (true, [items, at]) = (is_selection(self.build, &item), &arguments[..]) {
            let items = sole(items.clone()).part(&Projection::Deref);
            // `..n` and `n..` have the same fields.
            let at = match item.signature.get(1).and_then(Ty::adt_path) {
                Some(range) => {
                    Value::Built(Some(range.clone()), [("0".into(), sole(at.clone()))].into())
                }
                None => sole(at.clone()),
            };
            let parts = [items.unwrap_or(Value::Unknown), at];
            return vec![Value::Borrow(Value::Selection(parts.into()).into())];
        }
        if let Some(values) = arguments.first().and_then(|it| converted(&item, it)) {
            return values;
        }
        let is_own = |it: &Resolution| matches!(it, Resolution::Body(it, _) if program.info(*it).krate.is_some());
        let written = program.resolve(krate, &item);
        let passed_on = reversed(&item).filter(|_| !is_own(&written));
        let passed_on = passed_on
            .map(|it| program.resolve(krate, &it))
            .filter(is_own);
        match passed_on.unwrap_or(written) {
            Resolution::Body(body, types) => {
                result(self.build, krate, (body, &types), arguments, self.depth + 1)
            }
            _ => unknown(),
        }
    }
}
