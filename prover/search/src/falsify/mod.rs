//! What it takes to try a function on concrete arguments: their shapes, and what it may touch.

mod arguments;
mod model;
mod reach;
mod shape;

use contract_prof_instrument::CheckId;

pub use arguments::telling_arguments;
pub use reach::{Literals, Reach};
pub use shape::{Case, Shape, Value};

use crate::index::Index;
use crate::mir::{Block, Body, BodyId, BodyKind, Ty};
use shape::Shaper;

/// A function that arguments can be made for.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The type or the `<Type as Trait>` that it is a member of, as its module would write that.
    pub owner: Option<String>,
    /// The path of the trait that it implements a method of.
    pub of_trait: Option<String>,
    /// In order, `self` included.
    pub parameters: Vec<Parameter>,
    /// Whether it has generic parameters, for which types were chosen.
    pub is_generic: bool,
    /// What the code that it can run holds.
    pub reach: Reach,
}

/// One parameter of a [`Subject`].
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name, or one made from its position.
    pub name: String,
    /// Its type, for people.
    pub ty: String,
    /// How its values are put together.
    pub shape: Shape,
}

impl Subject {
    /// The function that holds a check, or why it cannot be called.
    pub(crate) fn of(index: &Index, check: CheckId) -> Result<Subject, String> {
        let bodies = index.bodies_with(check)?;
        let functions: Vec<BodyId> = bodies.iter().map(|&body| index.function(body)).collect();
        let &function = functions.first().ok_or("it is not part of this build")?;
        let program = index.program;
        let is_coroutine = |id| program.info(id).kind == BodyKind::Coroutine;
        if index.nesting(bodies[0]).any(is_coroutine) {
            return Err("it is `async`".into());
        }
        if program.is_declared_in_trait(function) {
            return Err("it is declared in a trait, and so has no one type for `Self`".into());
        }
        let shaper = Shaper::new(index, function);
        let body = program.body(function)?;
        let parameter = |local: usize| {
            let mut names = body.names.iter();
            let named = names.find(|(_, it)| it.local == local && it.projections.is_empty());
            let name = named.map_or(format!("argument_{local}"), |(name, _)| name.to_string());
            let ty = shaper.instance(&body.locals[local]);
            let shape = (shaper.shape(&ty, &[]))
                .map_err(|why| format!("no value can be made for `{name}`: {why}"))?;
            let ty = crate::describe::ty(&ty);
            Ok(Parameter { name, ty, shape })
        };
        let parameters = (1..=body.parameters).map(parameter);
        let parameters = parameters.collect::<Result<_, String>>()?;
        if let Some(bound) = unmet_bound(body) {
            return Err(format!(
                "no type is generated for a parameter that needs `{bound}`"
            ));
        }
        Ok(Subject {
            owner: program.impl_label(function).map(str::to_owned),
            of_trait: program.trait_of(function).map(|it| shaper.path(&it, None)),
            parameters,
            is_generic: program.is_generic(function),
            reach: Reach::of(index, &functions),
        })
    }
}

/// A standard trait that a function uses on a type parameter, and that numbers do not have.
fn unmet_bound(body: &Body) -> Option<&'static str> {
    const NOT_FOR_NUMBERS: [&str; 6] = [
        "std::ops::Fn",
        "std::ops::Deref",
        "std::ops::Index",
        "std::convert::AsRef",
        "std::iter::IntoIterator",
        "std::iter::Iterator",
    ];
    let items = body.blocks.iter().flat_map(Block::items);
    let mut on_parameters = items.filter(|item| matches!(item.self_ty, Some(Ty::Param(_))));
    on_parameters.find_map(|item| {
        NOT_FOR_NUMBERS
            .into_iter()
            .find(|it| item.path.starts_with(it))
    })
}
