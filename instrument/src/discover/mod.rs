//! Reads a workspace's sources into an [`Inventory`].
//!
//! Two passes: [`modules`] follows `mod` declarations from each crate root, and learns the names
//! that the second pass needs. That one records each file's checks, from its syntax tree where it
//! has one ([`syntax`]) and from bare tokens elsewhere ([`unparsed`]).

mod context;
mod modules;
mod outline;
mod recorder;
mod signature;
mod source;
mod statements;
mod syntax;
mod unparsed;

use std::collections::BTreeSet;
use std::path::Path;

pub use source::{MAX_FILE_BYTES, MAX_NESTING};

use crate::dialect::library::WRAP;
use crate::layout::Form;
use crate::{Inventory, Target};
use context::Context;
use recorder::Recorder;

/// Holds the deepest recursion that the limits in [`source`] allow, in an unoptimised build.
/// Only the part that is used takes memory.
const STACK_BYTES: usize = 512 << 20;

/// Reads every module of the targets. What cannot be read becomes a [`Warning`](crate::Warning).
///
/// Give it all the workspace's targets, whichever are built: ids do not depend on the choice, but
/// what is safe to rewrite does. The root must be an absolute path.
pub fn discover(workspace_root: &Path, targets: &[Target]) -> Inventory {
    std::thread::scope(|threads| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let reader = thread.spawn_scoped(threads, || read_workspace(workspace_root, targets));
        reader
            .expect("a thread can be started")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn read_workspace(root: &Path, targets: &[Target]) -> Inventory {
    let mut inventory = Inventory::default();
    inventory.layout.root = root.to_owned();
    inventory.layout.targets = targets.to_vec();
    let (modules, names) = modules::walk(&mut inventory);
    let mut recorder = Recorder::new(inventory, &names);
    for (file, module) in modules {
        let tokens = source::lex(recorder.open(file, module.path)).expect("it was lexed before");
        let context = Context::file(module.in_test_code);
        match source::parse(&tokens) {
            Some(tree) => syntax::scan(&mut recorder, context, &tree),
            None => unparsed::scan(&mut recorder, &context, &tokens),
        }
    }
    let mut inventory = recorder.finish();
    inventory.layout.aliases = names.aliases;
    drop_unused_places(&mut inventory);
    inventory
}

/// Most calls reach no function of the workspace, and most functions hold nothing of interest.
fn drop_unused_places(inventory: &mut Inventory) {
    let Inventory {
        checks,
        sites,
        layout,
        ..
    } = inventory;
    let names: BTreeSet<_> = layout
        .functions
        .values()
        .map(|function| &function.name)
        .collect();
    layout.sites.retain(|_, site| {
        names.contains(&site.name) || layout.aliases.0.contains_key(&site.name) || site.name == WRAP
    });
    sites.retain(|id, _| layout.sites.contains_key(id));

    let is_assertion = |id| matches!(layout.checks[id].form, Form::Assertion { .. });
    let asserts = checks
        .iter()
        .filter(|(id, _)| is_assertion(id))
        .map(|(_, check)| check);
    let users = asserts
        .map(|check| (check.function_id, &check.scopes))
        .chain(
            sites
                .values()
                .map(|site| (Some(site.function_id), &site.scopes)),
        );
    let (mut functions, mut scopes) = (BTreeSet::new(), BTreeSet::<&_>::new());
    for (function, enclosing) in users {
        functions.extend(function);
        scopes.extend(enclosing);
    }
    layout
        .functions
        .retain(|id, function| functions.contains(id) || function.is_expanded);
    layout.scopes.retain(|id, _| scopes.contains(id));
}

impl Inventory {
    /// Whether discovery would read the same files with the same text now. The caller compares
    /// the targets.
    pub fn is_current(&self, workspace_root: &Path) -> bool {
        let read = |file: &str| source::read(&workspace_root.join(file)).ok().flatten();
        self.layout.root == workspace_root
            && self
                .files()
                .all(|(file, text)| read(file).as_deref() == Some(text))
            && self.layout.unread.iter().all(|file| read(file).is_none())
    }
}
