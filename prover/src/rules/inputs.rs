//! The integers and lengths that a guard can name on entry to a function.

use contract_prof_instrument::{Access, RangeTest};

use super::Rules;
use crate::mir::{AdtKind, BodyId, Ty};
use crate::term::{Key, Op, Symbol, Term};

/// A guard is looked for among at most this many inputs.
const MOST_INPUTS: usize = 6;

/// An integer that a guard can test.
#[derive(Clone)]
pub(super) struct Input {
    pub test: RangeTest,
    pub term: Term,
}

fn is_sequence(ty: &Ty) -> Option<Access> {
    match ty {
        Ty::Slice(_) => Some(Access::Len),
        Ty::Str => Some(Access::StrLen),
        Ty::Adt(path, _) if &**path == "std::vec::Vec" => Some(Access::Len),
        Ty::Adt(path, _) if &**path == "std::string::String" => Some(Access::StrLen),
        _ => None,
    }
}

impl Rules<'_> {
    /// The inputs that some formulas read.
    pub(super) fn inputs_in<'t>(
        &self,
        root: BodyId,
        formulas: impl Iterator<Item = &'t Term>,
    ) -> Vec<Input> {
        let all = Term::apply("formulas", formulas.cloned().collect());
        let is_read = |input: &Input| {
            all.contains(|part| {
                matches!(part.op(), Op::AsInt(_)) && part.uncoerced() == input.term.uncoerced()
            })
        };
        self.inputs(root)
            .unwrap_or_default()
            .into_iter()
            .filter(is_read)
            .take(MOST_INPUTS)
            .collect()
    }

    /// The integers and lengths that can be named on entry to a function.
    pub(super) fn inputs(&self, function: BodyId) -> Option<Vec<Input>> {
        let (program, krate) = (self.index.program, self.index.krate(function));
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
        let parameters = self.predicate_parameters().unwrap_or_else(|| own.collect());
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
            match (&ty, is_sequence(&ty)) {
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
                    visible.for_each(|(index, field)| {
                        descend(field.name.to_string(), index, &field.ty)
                    });
                }
            }
        }
        Some(inputs)
    }
}
