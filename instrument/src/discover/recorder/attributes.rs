//! Records functions, and the checks in their attributes.

use std::collections::BTreeSet;
use std::ops::Range;

use proc_macro2::{Span, TokenTree};

use super::{Found, Recorder};
use crate::attribute::{Attribute, metas};
use crate::dialect::{Mode, Role, Spec};
use crate::discover::context::{Container, Context, Quotation, Time};
use crate::discover::unparsed;
use crate::layout::{Entry, Form, Function, Home};
use crate::{CheckId, CheckKind, FunctionId, tokens};

/// A function, as a scanner sees it.
pub struct Declaration<'a> {
    pub name: String,
    pub name_span: Span,
    /// Where its first attribute, or else its signature, starts.
    pub start: usize,
    pub attributes: &'a [Attribute],
    pub container: Option<&'a Container>,
    pub takes_self: bool,
    pub is_const: bool,
    pub has_unsafe: bool,
    pub parameters: Result<Vec<Option<String>>, String>,
    pub entry: Result<Entry, String>,
}

impl Recorder<'_> {
    pub fn container(
        &self,
        attributes: &[Attribute],
        is_trait: bool,
        home: Result<Home, String>,
    ) -> Container {
        let (specs, end) = self.specs(attributes);
        let wraps_methods = specs.iter().any(|spec| spec.wraps_methods);
        let home = match home {
            Ok(Home::TraitImpl(_)) if wraps_methods => {
                Err("it is reached only through its trait's wrapper".to_owned())
            }
            home => home,
        };
        let anchor = end.filter(|_| is_trait && wraps_methods);
        Container {
            home,
            specs,
            anchor,
            foreign_attribute: self.foreign_attribute(attributes),
        }
    }

    /// Returns the context of its body.
    pub fn function(&mut self, context: &Context, declaration: Declaration) -> Context {
        let Declaration {
            name,
            attributes,
            container,
            ..
        } = declaration;
        let time = if declaration.is_const {
            Time::Either
        } else {
            Time::Run
        };
        let mut context = self.inside(context, attributes).item(&name).at(time);
        let id = FunctionId(self.name(&context, &["fn"]));
        context.function = Some(id);
        context.near_unsafe = declaration.has_unsafe;
        let entry = (
            self.item_path(&context),
            tokens::line(declaration.name_span),
        );
        let file = self.inventory.layout.files.get_mut(&self.file);
        let functions = &mut file.expect("it is open").functions;
        functions.extend((!context.in_test_code).then_some(entry));

        let inherited = container
            .filter(|_| declaration.takes_self)
            .map_or(&[][..], |container| &container.specs);
        let (own, end) = self.specs(attributes);
        let specs: Vec<_> = inherited.iter().chain(&own).collect();
        let trait_anchor = container.and_then(|container| container.anchor);
        let fixed = match trait_anchor {
            Some(_) if name.starts_with('$') => Some("its method's name is a macro variable"),
            _ => specs.iter().any(|spec| starts_with_variable(spec)).then_some(
                "one of its function's conditions starts with a macro variable, which hides it in the expansion",
            ),
        };
        let mut conditions: Vec<_> = specs
            .iter()
            .flat_map(|spec| self.spec(&context, spec, fixed))
            .collect();
        conditions.sort_by_key(|checks| self.inventory.layout.checks[&checks[0]].offset);

        let foreign = self
            .foreign_attribute(attributes)
            .or(container.and_then(|each| each.foreign_attribute.clone()));
        let obstacle = foreign.map_or(Ok(()), |name| Err(format!("it is under `#[{name}]`")));
        let function = Function {
            file: self.file.clone(),
            name: name.trim_start_matches("r#").to_owned(),
            anchor: trait_anchor.or(end).unwrap_or(declaration.start),
            member_line: trait_anchor.map(|_| tokens::line(declaration.name_span)),
            exported: context.exported,
            is_expanded: !(own.is_empty() && container.is_none_or(|each| each.specs.is_empty()))
                && context.fixed().is_none(),
            conditions,
            parameters: obstacle.clone().and(declaration.parameters),
            entry: obstacle.and(declaration.entry),
        };
        self.inventory.layout.functions.insert(id, function);
        context
    }

    /// Lists the clauses of an attribute on a type or a loop.
    pub fn stray_attributes(&mut self, context: &Context, attributes: &[Attribute]) {
        for spec in self.specs(attributes).0 {
            self.spec(
                context,
                &spec,
                Some("it belongs to a type or a loop, and not to a function"),
            );
        }
    }

    /// What the dialects' attributes ask for, and where the last of them ends.
    fn specs(&self, attributes: &[Attribute]) -> (Vec<Spec>, Option<usize>) {
        let (mut specs, mut end) = (Vec::new(), None);
        for attribute in attributes {
            for spec in attribute
                .metas
                .iter()
                .filter_map(|meta| self.dialects.read(meta))
            {
                specs.push(spec);
                end = Some(attribute.range.end);
            }
        }
        (specs, end)
    }

    fn foreign_attribute(&self, attributes: &[Attribute]) -> Option<String> {
        let foreign = metas(attributes)
            .find(|meta| !meta.is_inert() && self.dialects.read(meta).is_none())?;
        Some(foreign.path.join("::"))
    }

    /// Inside an item with these attributes. A macro would be given the rewritten text.
    pub fn inside(&self, context: &Context, attributes: &[Attribute]) -> Context {
        let context = context.under(attributes);
        match metas(attributes)
            .all(|meta| meta.ignores_code() || self.dialects.read(meta).is_some())
        {
            true => context,
            false => context.quoting(Quotation::Attribute),
        }
    }

    fn switch_clause(&mut self, id: CheckId, debug_words: &Option<Vec<Range<usize>>>) {
        match debug_words {
            // The dialect compiles the clause in every build, so it names nothing that one lacks.
            Some(words) => self.switch(id, words.clone(), &BTreeSet::new()),
            None => self.keep_off(id, "it shares its `cfg` with other checks".to_owned()),
        }
    }

    /// Returns the checks of each clause and capture.
    fn spec(&mut self, context: &Context, spec: &Spec, fixed: Option<&str>) -> Vec<Vec<CheckId>> {
        let found = |kind, tokens: &[TokenTree], form, is_debug| Found {
            kind,
            label: None,
            macro_name: None,
            condition: tokens::text(tokens),
            start: tokens[0].span(),
            form,
            is_debug,
            fixed,
        };
        let mut conditions = Vec::new();
        for clause in &spec.clauses {
            let check = |&kind| {
                let form = Form::Condition { reads: Vec::new() };
                let is_debug = clause.mode != Mode::Always;
                let id = self.check(context, found(kind, &clause.condition, form, is_debug));
                if let Mode::Configured(words) = &clause.mode {
                    self.switch_clause(id, words);
                }
                id
            };
            conditions.push(clause.role.kinds().iter().map(check).collect::<Vec<_>>());
            unparsed::scan(
                self,
                &context.quoting(Quotation::Condition),
                &clause.condition,
            );
        }
        for capture in &spec.captures {
            let kept = capture.name.as_ref().err().map(|&reason| reason.to_owned());
            let id = self.check(
                context,
                found(
                    CheckKind::Capture,
                    &capture.value,
                    Form::Capture { kept },
                    false,
                ),
            );
            let on_exit = |&clause: &usize| {
                conditions[clause][usize::from(spec.clauses[clause].role == Role::Invariant)]
            };
            let serves: Vec<_> = capture.readers.iter().map(on_exit).collect();
            for reader in &serves {
                let form = self
                    .inventory
                    .layout
                    .checks
                    .get_mut(reader)
                    .map(|place| &mut place.form);
                if let (Some(Form::Condition { reads }), Ok(name)) = (form, &capture.name) {
                    reads.push((id, name.clone()));
                }
            }
            self.inventory
                .checks
                .entry(id)
                .and_modify(|check| check.serves = serves);
            conditions.push(vec![id]);
        }
        conditions
    }
}

/// A check is recognised by the place of its first token, which would then be at the macro's call.
fn starts_with_variable(spec: &Spec) -> bool {
    let conditions = spec.clauses.iter().map(|clause| &clause.condition);
    let mut all = conditions.chain(spec.captures.iter().map(|capture| &capture.value));
    all.any(|tokens| {
        tokens::is_punct(tokens.first(), '$') && !tokens::is_word(tokens.get(1), "crate")
    })
}
