//! Reads the first line of a body.

use super::Read;
use super::cursor::Cursor;
use super::naming::Naming;
use super::printed::Printed;
use super::sections::header;
use crate::{BodyId, Name, Program, Ty};

/// What the first line of a body says.
pub struct Signature {
    /// The parameter types, and then the result type.
    pub types: Vec<Ty>,
    /// The `impl Trait` arguments that are parameters under their own names.
    pub impl_arguments: Vec<Name>,
}

pub fn printed_signature<'a>(cursor: &mut Cursor<'a>) -> Read<(Vec<Printed<'a>>, &'a str)> {
    let mut types = Vec::new();
    let (is_function, _) = header(cursor)?;
    let start = *cursor;
    if is_function {
        cursor.expect("(")?;
        types = cursor.list(")", |cursor| cursor.until(": ").and_then(|_| cursor.ty()))?;
    }
    let inputs = cursor.since(start);
    cursor.expect(if is_function { " -> " } else { ": " })?;
    // The brace that opens the body must not be taken for the path of a function item.
    cursor.rest = cursor.rest.strip_suffix(" {").unwrap_or(cursor.rest);
    types.push(cursor.ty()?);
    Ok((types, inputs))
}

pub fn first_line(program: &Program, id: BodyId) -> Cursor<'_> {
    Cursor::new(program.text(id).lines().next().unwrap_or_default())
}

pub fn naming(program: &Program, id: BodyId) -> Read<Naming<'_>> {
    let entry = program.entry(id);
    let items = &program.items;
    if let Some(failure) = &items.crates[entry.krate].failure {
        return Err(failure.clone());
    }
    let is_known = |&def: &_| items.generics(def).all(|generics| !generics.is_unknown);
    let inherited = (entry.root != id).then(|| program.signature(entry.root));
    Ok(Naming {
        is_lenient: false,
        mentions: Default::default(),
        items,
        krate: entry.krate,
        dump: &program.dump(entry.krate).mir,
        parameters: entry.def.filter(is_known).map(|def| items.parameters(def)),
        impl_arguments: inherited
            .flatten()
            .map(|it| it.impl_arguments.clone())
            .unwrap_or_default(),
    })
}

pub fn read_signature(program: &Program, id: BodyId) -> Read<Signature> {
    let mut naming = naming(program, id)?;
    let (types, inputs) = printed_signature(&mut first_line(program, id))?;
    if program.entry(id).root == id {
        for (at, _) in inputs.match_indices("impl ") {
            if let Ok(Printed::ImplArgument(name)) = Cursor::new(&inputs[at..]).ty()
                && inputs.matches(name).count() == 1
            {
                naming.impl_arguments.push(name.into());
            }
        }
        // One that is only part of another's bounds could never be bound.
        let lowered = naming.all(&types[..types.len() - 1])?;
        let is_input = |name: &Name| {
            lowered
                .iter()
                .any(|ty| ty.any(&|it| *it == Ty::Param(name.clone())))
        };
        naming.impl_arguments.retain(is_input);
    }
    Ok(Signature {
        types: naming.all(&types)?,
        impl_arguments: naming.impl_arguments,
    })
}
