//! Tests of the reader against the real compiler.

mod bodies;
mod cross_checks;
mod damage;
mod identity;
mod items;
mod models;
mod names;
mod resolution;

use super::testing::*;
use super::*;

fn read(source: &str) -> Program {
    read_dump(dump("app", source, &[]))
}

fn read_dump(dump: CrateDump) -> Program {
    Program::read(vec![dump], no_models(), FACTS)
}

fn code<'a>(program: &'a Program, name: &str) -> &'a Body {
    program.body(find(program, name)).unwrap()
}

fn refusal<'a>(program: &'a Program, name: &str) -> &'a str {
    program.body(find(program, name)).unwrap_err()
}

/// The blocks on the way that takes each first successor.
fn trunk(body: &Body) -> impl Iterator<Item = &Block> {
    let next = |block: &&Block| Some(&body.blocks[block.successors().next()?]);
    std::iter::successors(body.blocks.first(), next)
}

fn calls(body: &Body) -> Vec<&ItemRef> {
    let callees = trunk(body).filter_map(|block| match &block.terminator {
        Terminator::Call(Call {
            callee: Operand::Constant(_, Ty::FnItem(item)),
            ..
        }) => Some(&**item),
        _ => None,
    });
    callees.collect()
}

fn paths(body: &Body) -> Vec<&str> {
    calls(body).into_iter().map(|item| &*item.path).collect()
}

fn assignments(body: &Body) -> impl Iterator<Item = (&Place, &Rvalue)> {
    let statements = body.blocks.iter().flat_map(|block| &block.statements);
    statements.filter_map(|statement| match statement {
        Statement::Assign(place, value) => Some((place, value)),
        Statement::RawWrite => None,
    })
}

/// The types of a function's parameters.
fn inputs<'a>(program: &'a Program, name: &str) -> &'a [Ty] {
    let body = code(program, name);
    &body.locals[1..=body.parameters]
}

/// The number that a body returns, or else its name, and then its bindings.
fn describe(program: &Program, resolution: Resolution) -> String {
    let Resolution::Body(id, substitution) = resolution else {
        return format!("{resolution:?}");
    };
    let number = assignments(program.body(id).unwrap()).find_map(|assignment| match assignment {
        (Place { local: 0, .. }, Rvalue::Use(Operand::Constant(Constant::Bits(bits), _))) => {
            Some(bits.to_string())
        }
        _ => None,
    });
    let mut bindings: Vec<_> = substitution
        .0
        .iter()
        .map(|(name, ty)| format!(" {name}={ty}"))
        .collect();
    bindings.sort();
    number.unwrap_or_else(|| program.info(id).name.to_string()) + &bindings.concat()
}

/// What each call of a function resolves to.
fn targets(program: &Program, name: &str) -> Vec<String> {
    let krate = program.info(find(program, name)).krate.unwrap();
    let calls = calls(code(program, name)).into_iter();
    calls
        .map(|item| describe(program, program.resolve(krate, item)))
        .collect()
}
