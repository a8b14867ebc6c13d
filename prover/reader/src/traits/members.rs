//! The members of trait impls, found by type and not by a call, for code that is not followed.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::impls::Header;
use super::unify::{Fit, Unifier};
use crate::source::{DefId, DefKind};
use crate::{BodyId, CrateId, Doubt, Name, Program, Substitution, Ty};

/// One impl of a trait, with its parameters filled in as far as they are known.
#[derive(Clone)]
pub struct TraitImpl {
    /// The trait's path, if it is surely in the standard library or a dump.
    pub of_trait: Option<Name>,
    /// The dump that the trait is in.
    pub trait_crate: Option<CrateId>,
    /// By name. What a dump's trait provides is among them.
    pub members: Arc<[(Name, Member)]>,
    /// Its associated types, with the arguments of the parts that are in doubt.
    pub mentions: Arc<[Ty]>,
    /// Whether one of those has a part that cannot be read, and so may name any type.
    pub has_unread_mention: bool,
}

/// A member of a [`TraitImpl`].
#[derive(Clone)]
pub enum Member {
    /// A method or a constant.
    Code {
        /// Its code.
        body: BodyId,
        /// A type for each of its parameters, opaque where it is not known.
        types: Substitution,
        /// The type that it gives.
        result: Option<Ty>,
        /// Whether its impl has a parameter that only a bound, or an unread type, fixes.
        has_loose_parameter: bool,
    },
    /// An associated type.
    Type(Ty),
    /// A method or a constant whose code cannot be told.
    Lost,
}

/// An index of all trait impls.
#[derive(Default)]
pub struct TraitImpls {
    /// By the path of their anchor: a type in the header that a dump defines. They apply
    /// only where that type exists.
    anchored: FxHashMap<Name, Vec<Anchored>>,
    others: Vec<Header>,
    /// Those of the others that have a type in doubt, and may be of a standard trait.
    doubtful: Vec<Header>,
    nested: FxHashMap<BodyId, Vec<BodyId>>,
}

/// An impl's anchor, and its header.
type Anchored = (Ty, Header);

/// What to put for a method's own parameter, given the opaque type that it would otherwise be.
type Own<'o> = &'o dyn Fn(Ty) -> Ty;

/// An impl of a standard trait has a type of its crate's own in plain sight, or behind a reference, a
/// `Box` or a `Pin`. That one is preferred, since a call that may mean the impl is sure to ask about it.
fn anchor<'t>(program: &Program, krate: CrateId, header: &'t Header) -> Option<&'t Ty> {
    fn first<'t>(
        ty: &'t Ty,
        is_own: &dyn Fn(&str) -> bool,
        enters: fn(&Ty) -> bool,
    ) -> Option<&'t Ty> {
        match ty {
            Ty::Adt(path, _) if is_own(path) => Some(ty),
            _ if !enters(ty) => None,
            _ => (ty.parts().into_iter()).find_map(|part| first(part, is_own, enters)),
        }
    }
    let is_own = |path: &str| program.defines(krate, path);
    let find = |enters| header.args.iter().find_map(|ty| first(ty, &is_own, enters));
    let is_plain: fn(&Ty) -> bool = |ty| {
        matches!(ty, Ty::Shared(_) | Ty::Unique(_))
            || ty.is_adt("std::boxed::Box")
            || ty.is_adt("std::pin::Pin")
    };
    let may_hide_it = header.args.iter().any(|ty| ty.any(&is_in_doubt));
    find(is_plain).or_else(|| find(|ty| !ty.is_abstract()).filter(|_| !may_hide_it))
}

/// Whether a part of a header may be any one type. A projection there is not resolved.
fn is_in_doubt(part: &Ty) -> bool {
    part.is_doubtful() || matches!(part, Ty::Projection(..))
}

impl TraitImpls {
    /// Indexes a program's impls, less those of the models.
    pub fn new(program: &Program) -> TraitImpls {
        let (items, mut index) = (&program.items, TraitImpls::default());
        let is_wanted =
            |it: &&Header| it.of_trait.is_some() && items[it.def].krate != items.models();
        for header in program.impls().all().filter(is_wanted).cloned() {
            let krate = items[header.def].krate;
            match anchor(program, krate, &header).cloned() {
                Some(ref ty @ Ty::Adt(ref path, _)) => {
                    index
                        .anchored
                        .entry(path.clone())
                        .or_default()
                        .push((ty.clone(), header));
                }
                _ => index.others.push(header),
            }
        }
        let is_doubtful = |header: &&Header| {
            let path = header.of_trait.as_ref().and_then(|it| it.path());
            let solver = program.solver(items[header.def].krate);
            let is_own =
                |path: &Name| !path.starts_with("std::") && solver.workspace_trait(path).is_some();
            header.args.iter().any(|it| it.any(&is_in_doubt)) && !path.is_some_and(is_own)
        };
        index.doubtful = index.others.iter().filter(is_doubtful).cloned().collect();
        for (&(owner, _), &inner) in &program.links.nested {
            index.nested.entry(owner).or_default().push(inner);
        }
        index.nested.values_mut().for_each(|inner| inner.sort());
        index
    }

    /// The closures, coroutines and unnamed constants that are written directly in a body.
    pub fn nested_in(&self, body: BodyId) -> &[BodyId] {
        self.nested.get(&body).map_or(&[], Vec::as_slice)
    }

    /// The impls in sight whose anchor may be this type. To fill one in takes time, so those are left
    /// out whose trait is known and not wanted.
    pub fn about(
        &self,
        program: &Program,
        (krate, ty): (CrateId, &Ty),
        is_wanted: &dyn Fn(&str) -> bool,
        own: Own,
    ) -> Vec<TraitImpl> {
        let anchored = ty.adt_path().and_then(|path| self.anchored.get(path));
        let fill = |(anchor, header): &Anchored| {
            (program
                .sure_trait(krate, header)
                .is_none_or(|it| is_wanted(it)))
            .then_some(())?;
            let mut unifier = Unifier::default();
            (unifier.unify(anchor, ty) != Fit::No).then_some(())?;
            program.trait_impl(krate, header, unifier.bindings, own)
        };
        anchored.into_iter().flatten().filter_map(fill).collect()
    }

    /// The impls in sight that have no anchor, with their parameters left open.
    pub fn for_any_type(&self, program: &Program, krate: CrateId) -> Vec<TraitImpl> {
        let open = |header| program.trait_impl(krate, header, Substitution::default(), &|it| it);
        self.others.iter().filter_map(open).collect()
    }

    /// The other impls in sight, likewise.
    pub fn for_any_anchor(&self, program: &Program, krate: CrateId) -> Vec<TraitImpl> {
        let mut headers = Vec::from_iter(self.anchored.values().flatten().map(|it| &it.1));
        headers.sort_by_key(|header| header.def.0);
        let open = |header| program.trait_impl(krate, header, Substitution::default(), &|it| it);
        headers.into_iter().filter_map(open).collect()
    }

    /// The impls without an anchor that may be of a standard trait for this type, through a part of
    /// the header that is in doubt.
    pub fn in_doubt(&self, program: &Program, krate: CrateId, ty: &Ty, own: Own) -> Vec<TraitImpl> {
        let may_be_it =
            |part: &Ty| is_in_doubt(part) && Unifier::default().unify(part, ty) != Fit::No;
        let doubtful =
            (self.doubtful.iter()).filter(|it| it.args.iter().any(|arg| arg.any(&may_be_it)));
        let open = |header| program.trait_impl(krate, header, Substitution::default(), own);
        doubtful.filter_map(open).collect()
    }
}

impl Program {
    /// An opaque type for each generic parameter of a body.
    pub fn open_types(&self, body: BodyId) -> Substitution {
        self.opened(body, Substitution::default(), &|it| it)
    }

    fn opened(&self, body: BodyId, mut types: Substitution, own: Own) -> Substitution {
        let (entry, items) = (self.entry(body), &self.items);
        let Some(def) = entry.def else { return types };
        let outer = items
            .container(def)
            .map(|it| items.parameters(it))
            .unwrap_or_default();
        let unnamed = self
            .signature(entry.root)
            .map(|it| it.impl_arguments.clone());
        for name in items
            .parameters(def)
            .into_iter()
            .chain(unnamed.unwrap_or_default())
        {
            if types.get(&name).is_none() {
                let open = Ty::Opaque(format!("the `{name}` of {}", items[def].path).into());
                let ty = if outer.contains(&name) {
                    open
                } else {
                    own(open)
                };
                types.0.push((name, ty));
            }
        }
        types
    }

    /// The path of an impl's trait, if that is surely in the standard library or a dump.
    fn sure_trait<'h>(&self, krate: CrateId, header: &'h Header) -> Option<&'h Name> {
        let path = header.of_trait.as_ref()?.path()?;
        let is_standard = path.starts_with("std::") && !path.contains("prelude");
        (is_standard || self.solver(krate).workspace_trait(path).is_some()).then_some(path)
    }

    fn trait_impl(
        &self,
        krate: CrateId,
        header: &Header,
        mut types: Substitution,
        own: Own,
    ) -> Option<TraitImpl> {
        let (items, solver) = (&self.items, self.solver(krate));
        solver.is_in_sight(header).then_some(())?;
        for name in items.parameters(header.def) {
            if types.get(&name).is_none() {
                let open = format!("the `{name}` of {}", items[header.def].path);
                types.0.push((name, Ty::Opaque(open.into())));
            }
        }
        let path = header.of_trait.as_ref()?.path();
        let declaration = path.and_then(|path| solver.workspace_trait(path));
        let is_in_header = |name: &Name| {
            let parameter = Ty::Param(name.clone());
            (header.args.iter()).any(|ty| ty.any(&|part| *part == parameter))
        };
        let has_loose_parameter = !items.parameters(header.def).iter().all(is_in_header);
        let member = |def: DefId, types: &Substitution| {
            let member = match (&items[def].kind, self.body_of(def)) {
                (DefKind::Alias(written), _) => {
                    Member::Type(self.substitute(krate, &items.ty(def, written.as_ref()?), types))
                }
                (_, Some(body)) => {
                    let types = self.opened(body, types.clone(), own);
                    let result = self.signature(body).and_then(|it| it.types.last());
                    let result = result.map(|ty| self.substitute(krate, ty, &types));
                    Member::Code {
                        body,
                        types,
                        result,
                        has_loose_parameter,
                    }
                }
                (DefKind::Function(it), None) if it.has_body => Member::Lost,
                (DefKind::Constant(it), None) if it.has_body => Member::Lost,
                _ => return None,
            };
            Some((items[def].name.clone(), member))
        };
        let children = |owner: DefId| items[owner].children.iter().copied();
        let mut members: Vec<_> = children(header.def)
            .filter_map(|it| member(it, &types))
            .collect();
        if let (Some(path), Some(declaration)) = (path, declaration) {
            let args = header
                .args
                .iter()
                .map(|ty| self.substitute(krate, ty, &types));
            let types = items.bind(declaration, &solver.complete(path, args.collect(), 0));
            let is_provided = |&def: &DefId| members.iter().all(|it| it.0 != items[def].name);
            let provided: Vec<_> = children(declaration).filter(is_provided).collect();
            members.extend(provided.into_iter().filter_map(|it| member(it, &types)));
        }
        let written = children(header.def).filter_map(|def| match &items[def].kind {
            DefKind::Alias(Some(written)) => Some(items.pattern(def, written)),
            _ => None,
        });
        let written = Vec::from_iter(written);
        let is_unread = |part: &Ty| match part {
            Ty::Unsure(Doubt::Foreign, path, _) => !path.starts_with("std::"),
            Ty::Projection(path, _) => {
                items.crate_of(krate, path).is_none() && !path.starts_with("std::")
            }
            _ => part.is_doubtful() || matches!(part, Ty::FnPointer(_)),
        };
        Some(TraitImpl {
            of_trait: self.sure_trait(krate, header).cloned(),
            trait_crate: declaration.map(|it| items[it].krate),
            members: members.into(),
            has_unread_mention: written.iter().any(|ty| ty.any(&is_unread)),
            mentions: written.iter().map(|ty| ty.replace(&types)).collect(),
        })
    }
}
