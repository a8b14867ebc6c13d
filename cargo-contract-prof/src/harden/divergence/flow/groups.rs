//! Joins the calls that name no body to all those that they may enter.

use std::collections::HashSet;

use contract_prof_effects::standard;
use contract_prof_prover::mir::{BodyId, BodyKind, Ty};

use super::access::Access;
use super::facts::{Callee, Fact, Group, Holder, Implications};
use super::statements::granted;
use crate::harden::bodies::{Build, Function};

/// The groups that some step calls.
#[derive(Default)]
pub struct Groups(pub HashSet<Group>);

impl Groups {
    pub fn link(mut self, build: &Build, implications: &mut Implications) {
        self.0.insert(Group::Exported);
        self.link_main(build, implications);
        let values = build.used_as_values();
        for (&id, function) in &build.functions {
            link_symbol(function, implications);
            if build.program.is_destructor(id) && build.program.is_trait_member(id) {
                implications.add(Fact::Panics, Fact::Entered(Callee::Body(id)));
            }
            let groups = groups_of(build, id).chain(values.contains(&id).then_some(Group::Any));
            for group in groups.filter(|it| self.0.contains(it)) {
                let (body, all) = (Callee::Body(id), Callee::Group(group.clone()));
                implications.add(Fact::Runs(all.clone()), Fact::Runs(body.clone()));
                implications.add(Fact::Entered(all.clone()), Fact::Entered(body.clone()));
                implications.add(Fact::Ends(body.clone()), Fact::Ends(all.clone()));
                implications.add(Fact::Fails(body), Fact::Fails(all));
                if group == Group::Exported {
                    link_shown_fields(function, implications);
                }
                for (local, ty) in (0..=function.body.parameters).zip(&function.body.locals) {
                    let own = Holder::Local(id, local);
                    let [from, to] = match local {
                        0 => [own, Holder::Outputs(group.clone())],
                        _ => [Holder::Inputs(group.clone()), own],
                    };
                    implications.share([&from, &to], granted(function, ty));
                    implications.add(Fact::Differs(from), Fact::Differs(to));
                }
            }
        }
        // What the outside is told, it may act on.
        let (exported, world) = (Callee::Group(Group::Exported), Fact::Differs(Holder::World));
        let [inputs, outputs] = [Holder::Inputs, Holder::Outputs].map(|it| it(Group::Exported));
        for holder in [&inputs, &outputs] {
            implications.share([holder, &Holder::World], Some(Access::Unique));
        }
        implications.add(Fact::Differs(outputs), world.clone());
        implications.add(world.clone(), Fact::Differs(inputs));
        implications.add(world.clone(), Fact::Runs(exported.clone()));
        implications.add(world, Fact::Entered(exported));
    }

    /// The standard library reports what `main` returns, and then drops it.
    fn link_main(&mut self, build: &Build, implications: &mut Implications) {
        let has_code = |ty: &Ty| match ty {
            Ty::Adt(path, _) => !standard::is_standard(path),
            _ => ty.is_abstract(),
        };
        for (&id, function) in &build.functions {
            if build.program.is_main(id) && function.body.locals[0].any(&has_code) {
                for group in ["report", "fmt", "drop"].map(|it| Group::Members(it.into())) {
                    let entered = Fact::Entered(Callee::Group(group.clone()));
                    implications.add(Fact::Differs(Holder::Local(id, 0)), entered);
                    self.0.insert(group);
                }
            }
        }
    }
}

/// The outside reads and writes the fields of what it is given. In another language, it needs no
/// name for them.
fn link_shown_fields(function: &Function, implications: &mut Implications) {
    let is_symbol = function.program.info(function.id).is_entry;
    let signature = &function.body.locals[..=function.body.parameters];
    let fields = signature.iter().flat_map(|it| function.fields_in(it));
    for field in fields
        .filter(|it| it.is_public || is_symbol)
        .map(Holder::Field)
    {
        let [field, world] = [field, Holder::World].map(Fact::Differs);
        implications.add(field.clone(), world.clone());
        implications.add(world, field);
    }
}

/// A static may be reached through its symbol, and the loader may call the functions in it.
fn link_symbol(function: &Function, implications: &mut Implications) {
    let (program, id) = (function.program, function.id);
    let value = Holder::Local(id, 0);
    if program.info(id).kind != BodyKind::Constant {
        return;
    }
    let has_symbol = function.has_symbol();
    if has_symbol {
        implications.add(Fact::Differs(Holder::World), Fact::Differs(value.clone()));
    }
    if has_symbol || program.attributes(id).contains("link_section") {
        let written = Fact::Written(value.clone(), Access::Shared);
        implications.add(Fact::Differs(value.clone()), written);
        implications.share([&value, &Holder::World], Some(Access::Shared));
    }
}

fn groups_of(build: &Build, id: BodyId) -> impl Iterator<Item = Group> {
    let (program, info) = (build.program, build.program.info(id));
    let name = info.name.rsplit("::").next().unwrap_or_default();
    let is_function = info.kind == BodyKind::Function;
    let is_constant = info.kind == BodyKind::Constant;
    let is_member = match is_constant {
        true => program.is_trait_member(id),
        false => info.called_implicitly && !info.is_entry,
    };
    let is_resumed = info.kind == BodyKind::Coroutine;
    let has_unseen_users = (info.krate).is_some_and(|it| program.krate(it).has_unseen_users);
    let is_visible = has_unseen_users && (info.visible_in.is_none() || info.called_implicitly);
    let is_symbol = info.is_entry && !program.is_main(id);
    let groups = [
        (is_member || is_constant).then(|| Group::Members(name.into())),
        (is_member || is_resumed).then_some(Group::Any),
        is_constant.then_some(Group::Constants),
        (is_function && is_symbol || !is_resumed && is_visible).then_some(Group::Exported),
    ];
    groups.into_iter().flatten()
}
