//! The integers and lengths that a guard can name on entry to a function.

use contract_prof_instrument::marks::PREDICATE_PARAMETERS;
use contract_prof_instrument::{Access, Guard, RangeTest};
use num_bigint::BigInt;

use super::Coverage;
use crate::contracts::Role;
use crate::mir::{AdtKind, BodyId, Name, Ty};
use crate::term::{Bounds, Key, Symbol, Term};

/// An integer that a guard can test.
#[derive(Clone)]
pub struct Input {
    pub test: RangeTest,
    pub term: Term,
}

/// How a guard reads the length of a sequence of this type.
fn length_access(ty: &Ty) -> Option<Access> {
    match ty {
        Ty::Slice(_) => Some(Access::Len),
        Ty::Str => Some(Access::StrLen),
        Ty::Adt(path, _) if &**path == "std::vec::Vec" => Some(Access::Len),
        Ty::Adt(path, _) if &**path == "std::string::String" => Some(Access::StrLen),
        _ => None,
    }
}

/// The range that a guard leaves to each input of a function that it tests, if all are inputs.
pub fn ranges(coverage: &Coverage, function: BodyId, guard: &Guard) -> Option<Vec<(Term, Bounds)>> {
    let inputs = of(coverage, function).filter(|_| coverage.index().maker(function).is_none())?;
    let range = |test: &RangeTest| {
        let unbounded = RangeTest {
            min: None,
            max: None,
            ..test.clone()
        };
        let input = inputs.iter().find(|input| input.test == unbounded)?;
        let own = input.term.bounds();
        let end = |text: &Option<String>, own: &BigInt| {
            (text.as_ref()).map_or(Some(own.clone()), |text| text.parse().ok())
        };
        let range = Bounds::new(end(&test.min, &own.lo)?, end(&test.max, &own.hi)?);
        (own.contains(&range) && range.lo <= range.hi).then(|| (input.term.clone(), range))
    };
    guard.0.iter().map(range).collect()
}

/// The integers and lengths that can be named on entry to a function.
pub fn of(coverage: &Coverage, function: BodyId) -> Option<Vec<Input>> {
    let index = coverage.index();
    let (program, krate) = (index.program, index.krate(function));
    let (body, module) = (program.body(function).ok()?, &program.info(function).module);
    let named = body.names.iter().filter(|(_, place)| {
        (1..=body.parameters).contains(&place.local) && place.projections.is_empty()
    });
    let own = named.map(|(name, place)| {
        (
            place.local - 1,
            name.clone(),
            body.locals[place.local].clone(),
        )
    });
    let parameters = predicate_parameters(coverage).unwrap_or_else(|| own.collect());
    let mut pending: Vec<(Input, Ty)> = parameters
        .into_iter()
        .rev()
        .map(|(parameter, name, ty)| {
            let test = RangeTest {
                parameter,
                name: name.to_string(),
                access: Vec::new(),
                min: None,
                max: None,
            };
            (
                Input {
                    test,
                    term: Term::symbol(Symbol(u32::try_from(parameter).unwrap_or(u32::MAX))),
                },
                ty,
            )
        })
        .collect();
    let mut inputs = Vec::new();
    while let Some((input, ty)) = pending.pop() {
        let step = |access: Access, term: Term| {
            let access = [input.test.access.as_slice(), &[access]].concat();
            Input {
                test: RangeTest {
                    access,
                    ..input.test.clone()
                },
                term,
            }
        };
        let mut descend = |name: String, index: usize, ty: &Ty| {
            pending.push((
                step(Access::Field(name), input.term.field(&Key::Field(index))),
                ty.clone(),
            ))
        };
        match (&ty, length_access(&ty)) {
            _ if input.test.access.len() > 4 => {}
            (Ty::Int(int), _) => inputs.push(Input {
                term: input.term.as_int(&(*int).into()),
                ..input
            }),
            (_, Some(length)) => inputs.push(step(
                length,
                input.term.field(&Key::Len).as_int(&program.usize().into()),
            )),
            (Ty::Shared(target), _) => {
                pending.push((step(Access::Deref, input.term.clone()), (**target).clone()))
            }
            (Ty::Unique(target), _) if input.test.access.is_empty() => {
                pending.push((step(Access::Deref, input.term.clone()), (**target).clone()))
            }
            (Ty::Tuple(parts), _) => parts
                .iter()
                .enumerate()
                .for_each(|(index, part)| descend(index.to_string(), index, part)),
            _ => {
                let fields = program
                    .adt(krate, &ty)
                    .filter(|adt| adt.kind == AdtKind::Struct && adt.krate.is_some())
                    .into_iter()
                    .flat_map(|adt| adt.variants)
                    .flat_map(|variant| variant.fields);
                let visible = fields.enumerate().filter(|(_, field)| {
                    field
                        .visible_in
                        .as_ref()
                        .is_none_or(|scope| crate::index::is_inside(module, scope))
                });
                visible
                    .for_each(|(index, field)| descend(field.name.to_string(), index, &field.ty));
            }
        }
    }
    Some(inputs)
}

/// The position, name and type of each parameter, if the check is a predicate.
fn predicate_parameters(coverage: &Coverage) -> Option<Vec<(usize, Name, Ty)>> {
    let part = coverage.engine.first_copy(coverage.check)?;
    let count = if part.role == Role::Pre { 1 } else { 2 };
    let parameter = |at: usize| {
        (
            at,
            PREDICATE_PARAMETERS[at].into(),
            Ty::Shared(part.types[at].clone().into()),
        )
    };
    Some((0..count).map(parameter).collect())
}
