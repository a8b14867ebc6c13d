//! Hidden entries, and the calls that are sent to them.
//!
//! A hidden entry is always an associated function, since those can be called from anywhere
//! without an import, whatever modules lie between. That of a free function belongs to a type at
//! its crate's root. Its name holds the function's id, so a call reaches it or does not compile.

use super::code::Code;
use super::edits::Edits;
use super::plan::{Call, Ticket};
use crate::FunctionId;
use crate::layout::{Callee, Entry, Function, Home};

const HOLDER: &str = "__ContractProf";

/// Goes at the end of a crate's root, on a line of its own in case the last is a comment.
pub fn holder() -> String {
    format!("\n#[doc(hidden)] pub enum {HOLDER} {{}}\n")
}

fn hidden_name(id: FunctionId, function: &Function) -> String {
    format!("__{}_{id}", function.name)
}

/// The `entry` argument of our attribute.
pub fn request(
    code: Code,
    id: FunctionId,
    function: &Function,
    entry: &Entry,
    tickets: usize,
) -> String {
    let name = hidden_name(id, function);
    let parameter = |position| {
        format!(
            "{}: {}, ",
            code.ticket(Some(Ticket::Parameter(position))),
            code.library("Ticket")
        )
    };
    let parameters: String = (0..tickets).map(parameter).collect();

    let arguments = [entry.arguments.clone(), vec![code.ticket(None); tickets]]
        .concat()
        .join(", ");
    let owner = if matches!(entry.home, Home::Module) {
        format!("crate::{HOLDER}")
    } else {
        "Self".to_owned()
    };
    let call = format!("{owner}::{name}{}({arguments})", entry.generics);
    let call = if entry.is_unsafe {
        format!("unsafe {{ {call} }}")
    } else {
        call
    };

    let hidden = "{ __attributes pub __function }";
    let (inside, beside) = match &entry.home {
        Home::Module => (format!("impl {owner} {hidden}"), ""),
        Home::TraitImpl(home) => (
            format!("use {} as _; {} {hidden}", home.import, home.header),
            "",
        ),
        Home::InherentImpl => (String::new(), "__attributes pub __function"),
        Home::Trait => (String::new(), "__attributes __function"),
    };
    let (left_trait, types) = match &entry.home {
        Home::TraitImpl(home) => (home.path.as_str(), home.associated_types.join(" ")),
        _ => ("", String::new()),
    };
    let template = format!(
        "__attributes {} {{ {inside} {call} }} {beside}",
        entry.signature
    );
    format!("entry {name} ({parameters}) ({left_trait}) [{types}] {{ {template} }} ")
}

/// Sends a call to the hidden entry of `function`, which takes this many tickets.
pub fn redirect(edits: &mut Edits, code: Code, call: &Call, function: &Function, tickets: usize) {
    let (step, place) = (&call.step, call.step.place);
    if let Callee::Path { range, cast, .. } = &place.callee {
        if let Some(holder) = &step.callee_crate {
            edits.replace(
                range.start..place.name_range.start,
                format!(" {holder}::{HOLDER}::"),
            );
        }
        if let (
            Some(cast),
            Ok(Entry {
                home: Home::TraitImpl(_),
                ..
            }),
        ) = (cast, &function.entry)
        {
            edits.replace(cast.clone(), String::new());
        }
    }
    let tickets: Vec<_> = (0..tickets)
        .map(|position| code.ticket(call.tickets.get(&position).copied()))
        .collect();
    edits.redirect(
        place,
        hidden_name(step.callee, function),
        &tickets.join(", "),
    );
}
