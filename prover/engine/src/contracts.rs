//! Where the runtime's function contracts are in a program: their predicates, and what they wrap.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use contract_prof_instrument::{CheckId, CheckKind, SiteId, marks};

use crate::index::{CallPoint, Index, Mark};
use crate::mir::{Aggregate, Block, Body, BodyId, Call, ItemRef, Local, Operand, Rvalue, Ty};

const NEW: &str = "contract_prof_runtime::Contract::new";
const WRAP: &str = "contract_prof_runtime::Contract::wrap";

/// A predicate or a wrapped function, as one crate compiles it.
pub struct Part {
    /// The call of `Contract::new` or `wrap` that is given it.
    pub call: CallPoint,
    pub role: Role,
    pub callable: Callable,
    /// The contract's argument and result.
    pub types: [Ty; 2],
}

/// In the order in which they run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Pre,
    Function,
    Post,
}

pub enum Callable {
    Item(Arc<ItemRef>),
    Closure(BodyId),
}

/// Each compiled copy of one place in the sources, or why one of them cannot be followed.
pub type Copies = Result<Vec<Part>, String>;

#[derive(Default)]
pub struct Contracts {
    pub predicates: BTreeMap<CheckId, Copies>,
    pub functions: BTreeMap<SiteId, Copies>,
}

impl Contracts {
    pub fn of(index: &Index) -> Contracts {
        let mut found = Contracts::default();
        for id in index.program.bodies() {
            let Ok(body) = index.program.body(id) else {
                continue;
            };
            for (block, call) in calls(body) {
                if let Some(check) = marked(call) {
                    let part = index
                        .bodies_with(check)
                        .and_then(|_| predicate(index, (id, body), call, check));
                    add(
                        found.predicates.entry(check).or_insert(Ok(Vec::new())),
                        part,
                    );
                } else if let Some(site) = index
                    .site(CallPoint { body: id, block })
                    .filter(|_| is_call_of(call, WRAP))
                {
                    found
                        .functions
                        .entry(site)
                        .or_insert_with(|| functions(index, site));
                }
            }
        }
        found
    }
}

fn add(copies: &mut Copies, part: Result<Part, String>) {
    match (copies.as_mut(), part) {
        (Ok(parts), Ok(part)) => parts.push(part),
        (_, Err(why)) => *copies = Err(why),
        (Err(_), Ok(_)) => {}
    }
}

fn calls(body: &Body) -> impl Iterator<Item = (usize, &Call)> {
    (body.blocks.iter().enumerate()).filter_map(|(id, block)| Some((id, block.call()?)))
}

fn is_call_of(call: &Call, path: &str) -> bool {
    call.callee.item().is_some_and(|item| &*item.path == path)
}

/// The predicate that a mark names.
fn marked(call: &Call) -> Option<CheckId> {
    let (name, id) = Mark::parts(call)?;
    (name == marks::PREDICATE).then_some(CheckId(id))
}

fn local(operand: &Operand) -> Option<Local> {
    match operand {
        Operand::Place(place) if place.projections.is_empty() => Some(place.local),
        _ => None,
    }
}

fn predicate<'b>(
    index: &Index,
    (id, body): (BodyId, &'b Body),
    mark: &'b Call,
    check: CheckId,
) -> Result<Part, String> {
    let source = |(_, mark): &(usize, &'b Call)| {
        let contract = marked(mark).and(mark.arguments.get(1)).and_then(local)?;
        calls(body).find(|(_, call)| call.destination.local == contract)
    };
    let made = std::iter::successors(Some((0, mark)), source)
        .take(3)
        .last();
    let (block, _) = made
        .filter(|(_, call)| is_call_of(call, NEW))
        .ok_or("it is not the library's `Contract`")?;
    let role = match index.inventory.check(check).map(|check| check.kind) {
        Some(CheckKind::Requires) => Role::Pre,
        _ => Role::Post,
    };
    part(index, CallPoint { body: id, block }, role)
}

/// What every copy of a call of `wrap` is given.
fn functions(index: &Index, site: SiteId) -> Copies {
    match index.unreadable_with(|text| text.contains("::wrap::<")) {
        Some(why) => Err(why),
        None => index
            .points(site)
            .iter()
            .map(|&call| part(index, call, Role::Function))
            .collect(),
    }
}

fn part(index: &Index, point: CallPoint, role: Role) -> Result<Part, String> {
    // Two values of one predicate could stand for different generic arguments.
    if index.program.is_generic(point.body) {
        return Err("the contract is made in generic code".into());
    }
    let (path, position) = match role {
        Role::Pre => (NEW, 0),
        Role::Post => (NEW, 1),
        Role::Function => (WRAP, 1),
    };
    let body = index.program.body(point.body)?;
    let found = || {
        let call = index.call(point).filter(|it| is_call_of(it, path))?;
        let Some(Ty::Adt(_, types)) = &call.callee.item()?.self_ty else {
            return None;
        };
        let callable = match body.operand_ty(call.arguments.get(position)?) {
            Ty::FnItem(item) => Callable::Item(item),
            Ty::Closure(..) => Callable::Closure(closure(body, local(&call.arguments[position])?)?),
            _ => return None,
        };
        Some(Part {
            call: point,
            role,
            callable,
            types: types.to_vec().try_into().ok()?,
        })
    };
    found().ok_or_else(|| "it is a function value that is not known here".into())
}

/// The code of a closure that is written in this body. Its type fixes that, so any source will do.
fn closure(body: &Body, mut holder: Local) -> Option<BodyId> {
    for _ in &body.locals {
        match (body.blocks.iter().flat_map(Block::assignments))
            .find(|(place, _)| place.local == holder && place.projections.is_empty())?
        {
            (_, Rvalue::Aggregate(Aggregate::Closure(code), _)) => return *code,
            (_, Rvalue::Use(source)) => holder = local(source)?,
            _ => return None,
        }
    }
    None
}

/// The calls of `wrap` on a contract, if it is used for nothing else.
pub fn only_wrappings(index: &Index, made: CallPoint) -> Option<BTreeSet<SiteId>> {
    let body = index.program.body(made.body).ok()?;
    let new = index.call(made)?;
    let (mut pending, mut holders, mut sites) =
        (vec![&new.destination], BTreeSet::new(), BTreeSet::new());
    while let Some(holder) = pending.pop() {
        // Local zero is the body's result.
        (holder.local != 0 && holder.projections.is_empty()).then_some(())?;
        if !holders.insert(holder.local) {
            continue;
        }
        let is_it = |operand: &Operand| matches!(operand, Operand::Place(place) if place.local == holder.local);
        for (target, value) in body.blocks.iter().flat_map(Block::assignments) {
            match value {
                Rvalue::Use(operand) | Rvalue::Repeat(operand, _) | Rvalue::Cast(_, operand, _)
                    if is_it(operand) =>
                {
                    pending.push(target)
                }
                Rvalue::Shared(place) | Rvalue::Unique(place) | Rvalue::Raw(place)
                    if place.local == holder.local =>
                {
                    pending.push(target)
                }
                Rvalue::Aggregate(_, parts) if parts.iter().any(is_it) => return None,
                _ => {}
            }
        }
        for (block, call) in calls(body).filter(|(_, call)| call.arguments.iter().any(is_it)) {
            if marked(call).is_some() {
                pending.push(&call.destination);
            } else {
                let site = index.site(CallPoint { block, ..made });
                sites.insert(site.filter(|_| is_call_of(call, WRAP))?);
            }
        }
    }
    Some(sites)
}
