//! Whether a skip can be carried out without changing anything else.

use std::collections::BTreeSet;

use super::guard;
use crate::layout::{Callee, Entry, Form, Function, Home, Nesting, SitePlace};
use crate::{CallSite, Check, FunctionId, Inventory, ScopeId, Skip, TargetKind, When};

/// One call of a route.
pub struct Step<'a> {
    pub site: &'a CallSite,
    pub place: &'a SitePlace,
    pub callee: FunctionId,
    /// For a free function, the crate that holds it, as the caller names it.
    pub callee_crate: Option<String>,
}

impl Inventory {
    /// Whether the pruned flavour can carry out a skip, and if not, why.
    pub fn can_apply(&self, skip: &Skip) -> Result<(), String> {
        self.steps(skip)?;
        let frozen = |file| {
            self.layout
                .files
                .get(file)
                .and_then(|file| file.frozen.clone())
        };
        self.files_changed_by(skip)
            .into_iter()
            .find_map(frozen)
            .map_or(Ok(()), Err)
    }

    /// The files that carrying out a skip changes.
    pub fn files_changed_by(&self, skip: &Skip) -> BTreeSet<&str> {
        let mut files = BTreeSet::from_iter(
            self.check(skip.check)
                .map(|check| check.position.file.as_str()),
        );
        files.extend(self.files_of_premises(skip));
        for step in self.steps(skip).unwrap_or_default() {
            files.insert(&step.site.position.file);
            if step.callee_crate.is_some() {
                files.extend(self.roots_of(&self.layout.functions[&step.callee].file));
            }
        }
        files
    }

    /// The root files of the crates that a file is part of.
    pub(super) fn roots_of(&self, file: &str) -> impl Iterator<Item = &str> {
        let targets = self.layout.files[file].targets.iter();
        targets.map(|&target| self.layout.roots[target].as_str())
    }

    /// The calls of a skip's route, if nothing stands in the way of the skip.
    pub(super) fn steps(&self, skip: &Skip) -> Result<Vec<Step<'_>>, String> {
        let check = self
            .check(skip.check)
            .ok_or("the check is no longer in the sources")?;
        let place = &self.layout.checks[&check.id];
        if let Some(reason) = &check.unprobed {
            return Err(reason.clone());
        }
        if place.exported && (check.package.is_dependency() || !self.all_users_are_proved) {
            return Err(
                "it is in an exported macro, which crates that were not read may expand".to_owned(),
            );
        }
        if self.is_predicate(check.id) || matches!(skip.when, When::Implied(_)) {
            return self.can_tell_library(skip).map(|()| Vec::new());
        }
        match (&place.form, skip.is_total()) {
            (Form::Capture { kept: Some(reason) }, _) => return Err(reason.clone()),
            (Form::Value { .. }, _) => return Err(Form::VALUE_DIFFERS.to_owned()),
            (Form::Assertion(call), _) if call.leaves_temporaries => {
                return Err(
                    "its temporaries may be dropped after it ends; put it in braces with a `;`"
                        .to_owned(),
                );
            }
            (_, true) => return Ok(Vec::new()),
            (Form::Capture { .. }, _) => {
                return Err("a capture is skipped always or never".to_owned());
            }
            _ => {}
        }
        let steps = self.route(skip, check)?;
        let needs_frame = !steps.is_empty() || matches!(skip.when, When::InRange(_));
        if needs_frame && place.nesting.detached {
            return Err(
                "it is in a closure, an `async` block or a trait's wrapped default".to_owned(),
            );
        }
        match (&skip.when, steps.first()) {
            (When::Always | When::Implied(_), _) => {}
            (When::InRange(guard), None) => {
                _ = guard::expression(guard, self.function_of(check)?.1.parameters.as_ref()?)?
            }
            (When::InRange(_), Some(_)) => {
                return Err("a guard cannot be limited to a route".to_owned());
            }
            (When::AfterFirst(scope), None) => reaches(*scope, &check.scopes, place.nesting)?,
            (When::AfterFirst(scope), Some(root)) => {
                reaches(*scope, &root.site.scopes, root.place.nesting)?
            }
        }
        Ok(steps)
    }

    pub(super) fn function_of(&self, check: &Check) -> Result<(FunctionId, &Function), String> {
        let id = check
            .function_id
            .ok_or("it is in a macro or a constant, and has no function of its own")?;
        Ok((id, &self.layout.functions[&id]))
    }

    fn route(&self, skip: &Skip, check: &Check) -> Result<Vec<Step<'_>>, String> {
        let site = |id| {
            self.site(id)
                .ok_or("a call of its route is no longer in the sources")
        };
        let mut steps = Vec::new();
        for (index, &id) in skip.route.iter().enumerate() {
            let (caller, place) = (
                site(id)?,
                self.layout.sites.get(&id).expect("each call has a place"),
            );
            let at = &caller.position;
            if index > 0 && place.nesting.detached {
                return Err(format!(
                    "the call at {at} is in a closure, which could outlive its ticket"
                ));
            }
            // In one of them it may name a constructor or a pointer, and MIR then shows no call.
            let is_shared = self.roots_of(&at.file).count() > 1;
            if is_shared && matches!(place.callee, Callee::Path { .. }) {
                return Err(format!(
                    "the call at {at} is in a file of several crates, and may mean something else in each"
                ));
            }
            let callee = match skip.route.get(index + 1) {
                Some(&next) => site(next)?.function_id,
                None => self.function_of(check)?.0,
            };
            let function = &self.layout.functions[&callee];
            let callee_crate = function
                .entry
                .as_ref()
                .map_err(String::clone)
                .and_then(|entry| self.reach(caller, place, function, entry));
            let callee_crate = callee_crate.map_err(|cause| {
                format!(
                    "the call at {at} cannot be sent to a hidden entry of `{}`: {cause}",
                    function.name
                )
            })?;
            steps.push(Step {
                site: caller,
                place,
                callee,
                callee_crate,
            });
        }
        Ok(steps)
    }

    /// Whether a call can name the function's hidden entry, and through which crate if it must say.
    fn reach(
        &self,
        site: &CallSite,
        place: &SitePlace,
        function: &Function,
        entry: &Entry,
    ) -> Result<Option<String>, String> {
        let aliases = &self.layout.aliases;
        let is_free = matches!(entry.home, Home::Module);
        if place.name != function.name
            && !(is_free
                && aliases
                    .meanings(&place.name)
                    .contains(&function.name.as_str()))
        {
            return Err("it does not name that function".to_owned());
        }
        match (&entry.home, &place.callee) {
            (Home::Module, Callee::Path { cast: None, .. }) => self
                .crate_path(&site.position.file, &function.file)
                .map(Some),
            (Home::Module, _) => Err("it calls a method".to_owned()),
            (
                Home::TraitImpl(home),
                Callee::Path {
                    parent: Some(parent),
                    ..
                },
            ) if aliases.meanings(parent).contains(&home.name.as_str()) => {
                Err("it names the trait and not the type".to_owned())
            }
            (
                Home::TraitImpl(_),
                Callee::Path {
                    is_cast_generic: true,
                    ..
                },
            ) => Err(
                "it gives the trait arguments, from which other types may be inferred".to_owned(),
            ),
            _ => Ok(None),
        }
    }

    /// What one file calls the crate of another, if that is the same wherever it is compiled.
    fn crate_path(&self, from: &str, to: &str) -> Result<String, String> {
        let layout = &self.layout;
        let root = super::code::root(layout.edition_of(from));
        let mut paths = BTreeSet::new();
        for &index in &layout.files[from].targets {
            let user = &layout.targets[index];
            let libraries = layout
                .targets_of(to)
                .filter(|holder| holder.kind == TargetKind::Library && *holder != user);
            let names = libraries.flat_map(|library| {
                let own = (library.package == user.package).then_some(&library.name);
                let dependencies = user.dependencies.iter();
                let named =
                    dependencies.filter(move |it| own.is_none() && it.package == library.package);
                named.map(|dependency| &dependency.name).chain(own)
            });
            let mut names: Vec<_> = names
                .map(|name| format!("{root}{}", name.replace('-', "_")))
                .collect();
            names.extend(
                layout.files[to]
                    .targets
                    .contains(&index)
                    .then(|| "crate".to_owned()),
            );
            names.sort();
            names.dedup();
            paths.insert(names);
        }
        match Vec::from_iter(paths).as_slice() {
            [names] if names.len() == 1 => Ok(names[0].clone()),
            _ => Err(
                "its crate is not a direct dependency, or its file is part of several".to_owned(),
            ),
        }
    }
}

/// Whether a flag that is declared at the scope can be borrowed at a point within it.
fn reaches(scope: ScopeId, enclosing: &[ScopeId], nesting: Nesting) -> Result<(), String> {
    match enclosing.iter().position(|&each| each == scope) {
        None => Err("the scope's loop does not enclose it".to_owned()),
        Some(index) if index < nesting.sealed_scopes => {
            Err("a `move` closure or `async` block lies between it and its scope".to_owned())
        }
        Some(_) => Ok(()),
    }
}
