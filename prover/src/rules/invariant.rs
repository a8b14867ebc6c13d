//! `invariant`: every value of a type has a property, since all code that can set its private
//! fields restores it before other code can look.
//!
//! The properties are guessed from the checks in the type's methods. Those that some function
//! fails to keep are dropped until the rest are kept by all.

use std::collections::BTreeSet;

use contract_prof_instrument::{CheckId, CheckKind, When};

use super::Rules;
use super::coverage::Cover;
use crate::exec::{Options, Trace, Watch, execute};
use crate::index::{Mark, is_inside, writes_wildly};
use crate::mir::{
    AdtKind, Body, BodyId, BodyKind, CastKind, Name, Operand, Resolution, Rvalue, Terminator, Ty,
};
use crate::proof::{Obligation, Proof};
use crate::term::{Key, Op, Symbol, Term};
use crate::{Decision, Rule};

/// At most this many checks are tried as the type's invariant, and their functions followed.
const MOST_PROPERTIES: usize = 8;
const MOST_KEEPERS: usize = 200;
/// What a property is said of.
const SUBJECT: Symbol = Symbol(1 << 29);

/// A function that can make or change a value of the type.
struct Keeper {
    id: BodyId,
    trace: Trace,
}

fn without_reference(ty: &Ty) -> &Ty {
    match ty {
        Ty::Shared(target) | Ty::Unique(target) => target,
        _ => ty,
    }
}

/// That the properties hold of each parameter of the type.
fn assumed(body: &Body, ty: &Ty, properties: &[Term]) -> Vec<Term> {
    let parameters = body.locals[1..=body.parameters]
        .iter()
        .zip(0..)
        .filter(|(own, _)| without_reference(own) == ty);
    parameters
        .flat_map(|(_, position)| {
            properties
                .iter()
                .map(move |property| property.assign(SUBJECT, &Term::symbol(Symbol(position))))
        })
        .collect()
}

/// The fields of the subject that a property reads, unless it takes the subject whole.
fn fields_read(property: &Term) -> Option<BTreeSet<usize>> {
    let (mut fields, mut is_whole, subject) = (BTreeSet::new(), false, Term::symbol(SUBJECT));
    property.walk(&mut |term| match (term.op(), term.args()) {
        (Op::Field(Key::Field(index)), [whole]) if *whole == subject => {
            fields.insert(*index);
            false
        }
        _ => {
            is_whole |= *term == subject;
            true
        }
    });
    Some(fields).filter(|fields| !is_whole && !fields.is_empty())
}

impl Rules<'_> {
    pub(super) fn by_type_invariant(&self, covers: &[Cover]) -> Option<Decision> {
        let (mut proof, mut name) = (Proof::default(), String::new());
        for cover in covers {
            let body = self
                .index
                .program
                .body(cover.root)
                .ok()
                .filter(|body| body.parameters > 0 && self.index.maker(cover.root).is_none())?;
            let ty = without_reference(&body.locals[1]);
            let prove_from = |properties: &[Term]| {
                self.note(
                    self.prover(cover.root, &cover.trace, &assumed(body, ty, properties))
                        .prove(&cover.obligations(), || true),
                )
            };
            let mut properties = self.properties(cover.root, ty)?;
            prove_from(&properties)?;
            proof.absorb(self.keep_inductive(cover.root, ty, &mut properties)?);
            proof.absorb(prove_from(&properties)?);
            name = crate::describe::ty(ty);
        }
        self.decision(
            &[],
            When::Always,
            Rule::Invariant,
            format!("every way to make or change a `{name}` keeps what it needs"),
            proof,
        )
    }

    /// The module outside which some fields of a struct cannot be named.
    fn privacy(&self, krate: usize, ty: &Ty, fields: &BTreeSet<usize>) -> Option<Name> {
        let adt = self
            .index
            .program
            .adt(krate, ty)
            .filter(|adt| adt.kind == AdtKind::Struct && adt.krate == Some(krate))?;
        let scopes = fields
            .iter()
            .map(|&index| adt.variants.first()?.fields.get(index)?.visible_in.clone());
        scopes
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .min_by_key(|scope| scope.len())
    }

    /// What the checks in the type's methods say of their `self` alone, this check first.
    fn properties(&self, method: BodyId, ty: &Ty) -> Option<Vec<Term>> {
        let (program, krate) = (self.index.program, self.index.krate(method));
        let Ty::Adt(_, arguments) = ty else {
            return None;
        };
        program.adt(krate, ty).filter(|adt| {
            adt.krate == Some(krate)
                && arguments
                    .iter()
                    .all(|argument| matches!(argument, Ty::Param(_)))
        })?;
        let is_method = |id: &BodyId| {
            program
                .body(*id)
                .is_ok_and(|body| body.parameters > 0 && without_reference(&body.locals[1]) == ty)
        };
        let methods = self.index.checked_bodies(krate).filter(is_method);
        let checks = methods.flat_map(|id| {
            self.index
                .checks_in(id)
                .iter()
                .map(move |&check| (id, check))
        });
        let mut conditions = BTreeSet::new();
        let is_new = |(_, check): &(BodyId, CheckId)| {
            self.index.inventory.check(*check).is_some_and(|check| {
                check.kind != CheckKind::Capture && conditions.insert(&check.condition)
            })
        };
        let sources = [(method, self.check)]
            .into_iter()
            .chain(checks)
            .filter(is_new)
            .take(4 * MOST_PROPERTIES);
        let mut properties: Vec<Term> = Vec::new();
        for property in sources
            .filter_map(|(id, check)| self.isolate(id, check))
            .flat_map(|formula| formula.conjuncts().to_vec())
        {
            let is_foreign = |part: &Term| match part.op() {
                Op::Symbol(symbol) => *symbol != SUBJECT,
                Op::Apply(name) => {
                    !arguments.contains(&Ty::Param(name.clone()))
                        && !["loop", "state"].contains(&crate::describe::function_name(name))
                }
                _ => false,
            };
            let is_private = fields_read(&property)
                .is_some_and(|fields| self.privacy(krate, ty, &fields).is_some());
            if is_private && !property.contains(is_foreign) && !properties.contains(&property) {
                properties.push(property);
            }
        }
        properties.truncate(2 * MOST_PROPERTIES);
        Some(properties).filter(|properties| !properties.is_empty())
    }

    /// A check's formula for an arbitrary `self`.
    fn isolate(&self, method: BodyId, check: CheckId) -> Option<Term> {
        let trace = execute(
            self.index,
            method,
            Options {
                isolate: Some(check),
                ..Options::default()
            },
        )
        .ok()?;
        Some(
            trace
                .evaluations
                .last()
                .filter(|each| each.check == check)?
                .returns
                .assign(trace.isolated?, &Term::symbol(SUBJECT)),
        )
    }

    /// Drops the properties that some function does not keep.
    fn keep_inductive(&self, method: BodyId, ty: &Ty, properties: &mut Vec<Term>) -> Option<Proof> {
        let krate = self.index.krate(method);
        let sees_unwinding = self.sees_unwinding(krate);
        // A field that something sets unseen takes only the properties that read it along.
        let mut verdicts = std::collections::BTreeMap::new();
        properties.retain(|property| {
            fields_read(property).is_some_and(|fields| {
                *verdicts
                    .entry(fields.clone())
                    .or_insert_with(|| self.keepers(method, ty, fields).is_some())
            })
        });
        let keepers = self.keepers(
            method,
            ty,
            properties
                .iter()
                .filter_map(fields_read)
                .flatten()
                .collect(),
        )?;
        loop {
            let (before, mut proof) = (properties.len(), Proof::default());
            for keeper in &keepers {
                let assumptions = assumed(self.index.program.body(keeper.id).ok()?, ty, properties);
                let prover = self.prover(keeper.id, &keeper.trace, &assumptions);
                let handovers = || {
                    keeper
                        .trace
                        .handovers
                        .iter()
                        .filter(|handover| sees_unwinding || !handover.by_unwinding)
                };
                properties.retain(|property| {
                    let goals = handovers().map(|handover| Obligation {
                        at: handover.at.clone(),
                        goal: property.assign(SUBJECT, &handover.value),
                    });
                    let open: Vec<Obligation> = goals
                        .filter(|obligation| !assumptions.contains(&obligation.goal))
                        .collect();
                    self.note(prover.prove(&open, || true))
                        .map(|own| proof.absorb(own))
                        .is_some()
                });
            }
            if properties.len() == before {
                return Some(proof);
            }
        }
    }

    /// Traces of all the functions that can make a value or change these fields of it.
    fn keepers(&self, method: BodyId, ty: &Ty, fields: BTreeSet<usize>) -> Option<Vec<Keeper>> {
        let (program, krate) = (self.index.program, self.index.krate(method));
        let module = self.privacy(krate, ty, &fields)?;
        let mut watch = Watch {
            ty: ty.clone(),
            fields,
            helpers: BTreeSet::new(),
        };
        let is_insider = |id: BodyId| {
            self.index.krate(id) == krate && is_inside(&program.info(id).module, &module)
        };
        let name = crate::describe::ty(&Ty::Adt(
            if let Ty::Adt(path, _) = ty {
                path.clone()
            } else {
                return None;
            },
            [].into(),
        ));
        let mut touching = BTreeSet::new();
        for id in program.bodies().filter(|&id| {
            self.index
                .linked(self.index.krate(id))
                .any(|linked| linked == krate)
        }) {
            match program.body(id) {
                Ok(body) if self.can_forge(id, body, &watch, is_insider(id)) => return None,
                Ok(body) if is_insider(id) && touches(body, &watch) => drop(touching.insert(id)),
                Err(_) if program.text(id).contains(&name) => {
                    return None;
                }
                _ => {}
            }
        }
        let is_helper = |id: BodyId| {
            let info = program.info(id);
            let is_private = info
                .visible_in
                .as_ref()
                .is_some_and(|scope| is_inside(scope, &module))
                && self.index.hidden_caller(id).is_none();
            id != method
                && is_private
                && self.index.callers(id).iter().all(|point| {
                    point.body != id && program.info(point.body).kind == BodyKind::Function
                })
        };
        watch.helpers = program
            .bodies()
            .filter(|&id| is_insider(id) && is_helper(id))
            .collect();
        let (mut roots, mut pending) = (BTreeSet::new(), Vec::from_iter(touching.clone()));
        while let Some(id) = pending.pop() {
            match watch.helpers.contains(&id) {
                true => pending.extend(
                    self.index
                        .callers(id)
                        .iter()
                        .map(|point| point.body)
                        .filter(|&caller| touching.insert(caller)),
                ),
                false => drop(roots.insert(id)),
            }
        }
        let keeper = |id: BodyId| {
            let trace = execute(
                self.index,
                id,
                Options {
                    watch: Some(watch.clone()),
                    ..Options::default()
                },
            )
            .ok()?;
            let is_helper_call = |point| {
                self.index
                    .callee(point)
                    .is_some_and(|callee| watch.helpers.contains(&callee))
            };
            let skips_helper = trace.unentered.iter().any(|chain| {
                chain.iter().copied().all(is_helper_call)
                    && chain
                        .last()
                        .and_then(|&point| self.index.callee(point))
                        .is_some_and(|callee| {
                            touching.contains(&callee) || self.takes(callee, &watch)
                        })
            });
            (!skips_helper).then_some(Keeper { id, trace })
        };
        roots
            .iter()
            .all(|&id| self.index.maker(id).is_none())
            .then_some(())
            .filter(|()| roots.len() <= MOST_KEEPERS)?;
        roots.into_iter().map(keeper).collect()
    }

    fn takes(&self, function: BodyId, watch: &Watch) -> bool {
        self.index.program.body(function).map_or(true, |body| {
            body.locals[1..=body.parameters]
                .iter()
                .any(|ty| self.may_hold(self.index.krate(function), ty, watch, 6))
        })
    }

    /// Whether a body may make or change a value of the type in a way that is not followed.
    fn can_forge(&self, id: BodyId, body: &Body, watch: &Watch, is_insider: bool) -> bool {
        let (program, krate) = (self.index.program, self.index.krate(id));
        let is_constructor = |operand: &Operand| {
            operand.item().is_some_and(|item| {
                item.signature.last().is_some_and(|ty| watch.is_kind(ty))
                    && matches!(program.resolve(krate, item), Resolution::Constructor(_))
            })
        };
        let mut is_unsafe = false;
        for block in &body.blocks {
            let callee = if let Terminator::Call(call) = &block.terminator {
                Some(&call.callee)
            } else {
                None
            };
            if block.operands().chain(callee).any(is_constructor) {
                return true;
            }
            is_unsafe |= writes_wildly(body, block)
                || block.assignments().any(|(_, value)| {
                    matches!(value, Rvalue::Raw(_) | Rvalue::Cast(CastKind::Other, ..))
                });
        }
        is_unsafe
            && (is_insider
                || body
                    .locals
                    .iter()
                    .any(|ty| self.may_hold(krate, ty, watch, 6)))
    }

    fn may_hold(&self, krate: usize, ty: &Ty, watch: &Watch, depth: u32) -> bool {
        let holds = |part: &Ty| depth == 0 || self.may_hold(krate, part, watch, depth - 1);
        match ty {
            Ty::Param(_) | Ty::Projection(..) => true,
            Ty::Array(part, _)
            | Ty::Slice(part)
            | Ty::Shared(part)
            | Ty::Unique(part)
            | Ty::Raw(part) => holds(part),
            Ty::Tuple(parts) | Ty::Closure(_, parts, _) => parts.iter().any(holds),
            Ty::Adt(_, parts) => {
                let own = self
                    .index
                    .program
                    .adt(krate, ty)
                    .filter(|adt| adt.krate.is_some());
                watch.is_kind(ty)
                    || parts.iter().any(holds)
                    || own
                        .iter()
                        .flat_map(|adt| &adt.variants)
                        .flat_map(|variant| &variant.fields)
                        .any(|field| holds(&field.ty))
            }
            _ => false,
        }
    }

    /// Whether any code can run, and look at a value, after a panic. It cannot in a program that
    /// has no destructor of its own, catches nothing, starts no thread and calls no other crate.
    fn sees_unwinding(&self, krate: usize) -> bool {
        let program = self.index.program;
        if program.crates[krate].is_library {
            return true;
        }
        let linked: Vec<usize> = self.index.linked(krate).collect();
        let may_outlive_panic = |id: BodyId| {
            let Ok(body) = program.body(id) else {
                return true;
            };
            let callees = body
                .blocks
                .iter()
                .filter_map(|block| match &block.terminator {
                    Terminator::Call(call) if Mark::of(call).is_none() => Some(&call.callee),
                    _ => None,
                });
            let is_ours = |path: &str| {
                linked
                    .iter()
                    .any(|&each| path.split("::").next() == Some(&program.crates[each].name))
            };
            let is_foreign_type = |ty: &Ty| matches!(without_reference(ty), Ty::Adt(path, _) if !path.starts_with("std::") && !is_ours(path));
            let mut items = body
                .blocks
                .iter()
                .flat_map(|block| block.operands())
                .chain(callees)
                .filter_map(Operand::item);
            // A panic's message is formatted from values as they then are.
            let name = &program.info(id).name;
            name.ends_with("::drop")
                || (name.ends_with("::fmt") && self.index.reaches_check(id))
                || body.locals.iter().any(is_foreign_type)
                || items.any(|item| match item.path.strip_prefix("std::") {
                    Some(path) => {
                        path.starts_with("thread::")
                            || path.starts_with("panic::")
                            || path.contains("catch_unwind")
                    }
                    None => !is_ours(&item.path),
                })
        };
        !program.crates[krate].panic_aborts
            && program
                .bodies()
                .any(|id| linked.contains(&self.index.krate(id)) && may_outlive_panic(id))
    }
}

fn touches(body: &Body, watch: &Watch) -> bool {
    body.blocks.iter().any(|block| {
        block
            .assignments()
            .any(|(place, value)| !watch.touched_by(body, place, value).is_empty())
            || block
                .terminator
                .places()
                .0
                .is_some_and(|place| !watch.touched_through(body, place).is_empty())
    })
}
