//! Turns what the scanners meet into entries of the inventory, and names them.

mod attributes;
mod library;
mod macros;
mod passages;

use std::collections::HashMap;

use proc_macro2::Span;

pub use attributes::Declaration;
pub use macros::MacroCall;

use super::context::{Context, Time};
use super::names::Names;
use crate::dialect::Dialects;
use crate::layout::{CheckPlace, Form, Nesting, ScopePlace, SitePlace, Switch};
use crate::{
    CallSite, Check, CheckId, CheckKind, FunctionId, Inventory, Position, ScopeId, SiteId, tokens,
};

pub struct Recorder<'a> {
    inventory: Inventory,
    pub names: &'a Names,
    dialects: Dialects<'a>,
    file: String,
    module: Vec<String>,
    /// How often each description has been given a name.
    ordinals: HashMap<blake3::Hash, u32>,
}

/// A check that is yet to be named.
struct Found<'a> {
    kind: CheckKind,
    /// What goes into its id in place of the kind.
    label: Option<&'a str>,
    condition: String,
    macro_name: Option<String>,
    start: Span,
    form: Form,
    is_debug: bool,
    /// Why it cannot be touched, apart from its context.
    fixed: Option<&'a str>,
}

impl<'a> Recorder<'a> {
    pub fn new(inventory: Inventory, names: &'a Names) -> Self {
        let mut dependencies = inventory
            .layout
            .targets
            .iter()
            .flat_map(|target| &target.dependencies);
        let depends_on_contracts = dependencies.any(|dependency| dependency.package == "contracts");
        Self {
            inventory,
            names,
            dialects: Dialects {
                aliases: &names.aliases,
                depends_on_contracts,
            },
            file: String::new(),
            module: Vec::new(),
            ordinals: HashMap::new(),
        }
    }

    /// What has been recorded so far.
    pub fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    /// Starts on another file, and returns its text.
    pub fn open(&mut self, file: String, module: Vec<String>) -> &str {
        (self.file, self.module) = (file, module);
        &self.inventory.layout.files[&self.file].text
    }

    /// The name of the file at hand.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The oldest edition in which the file is compiled.
    pub fn edition(&self) -> u16 {
        self.inventory.layout.edition_of(&self.file)
    }

    /// Settles what depends on more than one file.
    pub fn finish(mut self) -> Inventory {
        self.inventory.fix_checks_of_frozen_files();
        self.inventory
    }

    /// A hash of the file, the item, what is described, and how many equals came before it.
    fn name(&mut self, context: &Context, description: &[&str]) -> u64 {
        let mut hasher = blake3::Hasher::new();
        for part in [self.file.as_str(), &context.path]
            .iter()
            .chain(description)
        {
            hasher.update(part.as_bytes()).update(&[0]);
        }
        let ordinal = self.ordinals.entry(hasher.finalize()).or_default();
        hasher.update(&ordinal.to_le_bytes());
        *ordinal += 1;
        u64::from_le_bytes(
            *hasher
                .finalize()
                .as_bytes()
                .first_chunk()
                .expect("a hash has 32 bytes"),
        )
    }

    /// The path of the enclosing item, for people.
    fn item_path(&self, context: &Context) -> String {
        let parts = self
            .module
            .iter()
            .map(String::as_str)
            .chain([&*context.path]);
        Vec::from_iter(parts.filter(|part| !part.is_empty())).join("::")
    }

    fn position(&self, span: Span) -> Position {
        Position {
            file: self.file.clone(),
            line: tokens::line(span),
        }
    }

    fn check(&mut self, context: &Context, found: Found) -> CheckId {
        // Formatting the sources must not rename a check.
        let condition: String = found.condition.split_whitespace().collect();
        let kind = format!("{:?}", found.kind);
        let id = CheckId(self.name(context, &[found.label.unwrap_or(&kind), &condition]));
        let fixed = found.fixed.or(context.fixed());
        let switch = switch(context, &found);
        let check = Check {
            id,
            position: self.position(found.start),
            package: self.inventory.layout.package_of(&self.file),
            function: self.item_path(context),
            function_id: context.function.filter(|_| !context.in_macro),
            kind: found.kind,
            condition: found.condition,
            macro_name: found.macro_name,
            within: context.within.map(|within| within.passage),
            scopes: Vec::new(),
            serves: Vec::new(),
            in_test_code: context.in_test_code,
            is_debug: found.is_debug || context.is_debug,
            near_unsafe: context.near_unsafe,
            unprobed: fixed.map(str::to_owned),
        };
        let place = CheckPlace {
            offset: tokens::start(found.start),
            form: found.form,
            nesting: Nesting::default(),
            exported: context.exported,
            may_be_const: context.time == Time::Either,
            switch,
        };
        self.inventory.checks.insert(id, check);
        self.inventory.layout.checks.insert(id, place);
        id
    }

    /// Says what lies between an assertion or a passage and its function.
    pub fn enclose(&mut self, id: CheckId, scopes: Vec<ScopeId>, nesting: Nesting) {
        self.inventory
            .checks
            .entry(id)
            .and_modify(|check| check.scopes = scopes);
        self.inventory
            .layout
            .checks
            .entry(id)
            .and_modify(|place| place.nesting = nesting);
    }

    pub fn site(
        &mut self,
        context: &Context,
        function_id: FunctionId,
        name: Span,
        scopes: Vec<ScopeId>,
        place: SitePlace,
    ) {
        let id = SiteId(self.name(context, &["call", &place.name]));
        let site = CallSite {
            id,
            position: self.position(name),
            function: self.item_path(context),
            callee: place.name.clone(),
            function_id,
            scopes,
        };
        self.inventory.sites.insert(id, site);
        self.inventory.layout.sites.insert(id, place);
    }

    pub fn scope(&mut self, context: &Context, offset: usize) -> ScopeId {
        let id = ScopeId(self.name(context, &["scope"]));
        self.inventory.layout.scopes.insert(
            id,
            ScopePlace {
                file: self.file.clone(),
                offset,
            },
        );
        id
    }
}

/// How a check is switched on, unless it turns out to be under a `cfg` of its own.
fn switch(context: &Context, found: &Found) -> Result<Switch, String> {
    Err(match found.form {
        _ if context.is_guarded() => "it is switched with the debug code round it",
        Form::Value { .. } => Form::VALUE_DIFFERS,
        Form::Passage(_) if found.is_debug => "its assertions are switched one by one",
        _ if found.is_debug => return Ok(Switch::default()),
        _ if context.is_debug => "it runs whenever the debug code round it does",
        _ => "a release build evaluates it already",
    }
    .to_owned())
}
