//! Finds, on a sampled stack, the place that called the check's function.

use std::path::{Path, PathBuf};

use contract_prof_instrument::{Check, Inventory, Position};

use super::executable::{Executable, Frame};
use super::raw::{RawProfile, RawStack};

/// The most calls that are kept of a stack, the site included.
const MAX_CALLERS: usize = 4;

/// The call sites in one executable.
pub struct Sites<'data> {
    executable: Executable<'data>,
    inventory: &'data Inventory,
    /// The workspace root as the debug information spells it, which may be another machine's.
    root: Option<PathBuf>,
}

impl<'data> Sites<'data> {
    pub fn new(
        mut executable: Executable<'data>,
        raw: &RawProfile,
        inventory: &'data Inventory,
    ) -> Self {
        let root = raw.checks.iter().find_map(|(&id, check)| {
            let own = inventory
                .check(id)
                .filter(|it| !it.package.is_dependency())?;
            let file = Path::new(&own.position.file);
            let holder =
                above_probes(executable.frames(&check.stacks.first()?.addresses)).next()?;
            let root = holder.file.ancestors().nth(file.components().count())?;
            holder.file.ends_with(file).then(|| root.to_owned())
        });
        Self {
            executable,
            inventory,
            root,
        }
    }

    /// The lines of the sources that led to the check's function being called, nearest first.
    pub fn callers_of(&mut self, check: &Check, stack: &RawStack) -> Vec<Position> {
        let frames = above_probes(self.executable.frames(&stack.addresses));
        let name_of_file = |path: &Path| match self.inventory.file_at(path) {
            Some(file) => Some(file.to_owned()),
            None => inside(self.root.as_ref()?, path),
        };
        callers_among(frames, &check.function, name_of_file).unwrap_or_default()
    }
}

fn inside(root: &Path, file: &Path) -> Option<String> {
    let file = file.strip_prefix(root).ok()?;
    (file.is_relative() && file.file_name().is_some()).then(|| file.to_string_lossy().into_owned())
}

fn above_probes(frames: impl Iterator<Item = Frame>) -> impl Iterator<Item = Frame> {
    frames.skip_while(|frame| {
        let is_ours = |file| frame.file.ends_with(Path::new("probe").join(file));
        // The trampoline has no debug information, and nor have the probes as a rule.
        frame.function.is_empty()
            || name_of(frame) == "leave"
                && [
                    "mod.rs",
                    "in_const.rs",
                    "hot_path.rs",
                    "hot_path_portable.rs",
                ]
                .into_iter()
                .any(is_ours)
    })
}

/// The first of `frames` holds a check that was written in `function`.
fn callers_among(
    mut frames: impl Iterator<Item = Frame>,
    function: &str,
    name_of_file: impl Fn(&Path) -> Option<String>,
) -> Option<Vec<Position>> {
    let mut holder = frames.next()?;
    let callers: Box<dyn Iterator<Item = Frame>> = if is_closure(&holder) {
        let mut stack: Vec<_> = [holder].into_iter().chain(frames).collect();
        let callers = stack.split_off(enclosing_function(&stack, last_name(function)) + 1);
        holder = stack.pop()?;
        Box::new(callers.into_iter())
    } else {
        Box::new(frames)
    };
    let callers = callers.skip_while(|caller| forwards_to(caller, &holder));
    let lines = callers.filter_map(|caller| Some((name_of_file(&caller.file)?, caller.line)));
    let known = lines.map_while(|(file, line)| (line != 0).then_some(Position { file, line }));
    Some(known.take(MAX_CALLERS).collect())
}

/// Which frame is that of the function `name`, in which the closure at the bottom was written.
/// A closure that has outlived its function, and an async function, stand for themselves.
fn enclosing_function(stack: &[Frame], name: &str) -> usize {
    let in_file = || (stack.iter().enumerate()).filter(|(_, frame)| frame.file == stack[0].file);
    let running = in_file().find(|(_, frame)| {
        let own = name_of(frame);
        own == name || is_moved_body(own, name) || own.starts_with("{async_fn")
    });
    // Under its full path, the body of an async function looks like a closure in it.
    let body = || in_file().find(|(_, frame)| path_of(frame).nth_back(1) == Some(name));
    running.or_else(body).map_or(0, |(depth, _)| depth)
}

/// Whether a dialect moved the body of `caller` into `callee`, as it does for trait methods.
fn forwards_to(caller: &Frame, callee: &Frame) -> bool {
    is_moved_body(name_of(callee), name_of(caller))
}

fn is_moved_body(hidden: &str, name: &str) -> bool {
    let prefix = hidden.strip_suffix(name);
    prefix.is_some_and(|prefix| prefix.starts_with("__") && prefix.ends_with('_'))
}

fn is_closure(frame: &Frame) -> bool {
    let name = name_of(frame);
    name.starts_with('{') && !name.starts_with("{async_fn")
}

fn name_of(frame: &Frame) -> &str {
    last_name(&frame.function)
}

fn path_of(frame: &Frame) -> std::vec::IntoIter<&str> {
    names(&frame.function).into_iter()
}

fn last_name(path: &str) -> &str {
    names(path).pop().unwrap_or_default()
}

/// The parts of a path, without anything in angle brackets.
fn names(path: &str) -> Vec<&str> {
    let (mut depth, mut previous) = (0u32, ' ');
    let is_separator = |letter: char| {
        let closes = letter == '>' && previous != '-';
        depth = (depth + u32::from(letter == '<')).saturating_sub(closes.into());
        previous = letter;
        depth > 0 || closes || letter == ':'
    };
    let parts = path.split(is_separator).filter(|part| !part.is_empty());
    parts.map(|part| part.trim_start_matches("r#")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The line of the site of a check in `Tree::insert`. Line `n` is in the `n`th frame.
    fn site_line(stack: &[(&str, &str)]) -> Option<u32> {
        let frames = stack
            .iter()
            .zip(1..)
            .map(|(&(function, file), line)| Frame {
                function: function.to_owned(),
                file: file.into(),
                line,
            });
        Some(
            callers_among(frames, "Tree::insert", |file| {
                inside("/project".as_ref(), file)
            })?
            .first()?
            .line,
        )
    }

    const OURS: &str = "/project/src/lib.rs";
    const STD: &str = "/rustc/library/core/src/lib.rs";

    #[test]
    fn the_site_is_the_nearest_caller_in_the_workspace() {
        assert_eq!(
            site_line(&[("insert<u8>", OURS), ("insert<u8>", OURS)]),
            Some(2)
        );
        assert_eq!(
            site_line(&[("insert", OURS), ("fold", STD), ("main", OURS)]),
            Some(3)
        );
        assert_eq!(site_line(&[("insert", OURS), ("lang_start", STD)]), None);
    }

    #[test]
    fn a_closure_belongs_to_the_function_that_holds_it() {
        let closure = ("{closure#0}<fn() -> u8>", OURS);
        let stack = [
            closure,
            ("helper", OURS),
            ("insert<fn() -> u8>", OURS),
            ("main", OURS),
        ];
        assert_eq!(site_line(&stack), Some(4));
        let closure = ("<a::Tree<T> as a::Set>::insert::{{closure}}", OURS);
        let stack = [
            closure,
            ("<a::Tree<T> as a::Set>::insert", OURS),
            ("a::main", OURS),
        ];
        assert_eq!(site_line(&stack), Some(3));
    }

    #[test]
    fn a_closure_that_outlived_its_function_is_called_where_it_is_called() {
        assert_eq!(site_line(&[("{closure#0}", OURS), ("main", OURS)]), Some(2));
    }

    #[test]
    fn an_async_function_is_called_where_it_is_awaited() {
        let stack = [
            ("{async_block#0}", OURS),
            ("{async_fn#0}", OURS),
            ("{async_fn#0}", OURS),
        ];
        assert_eq!(site_line(&stack), Some(3));
        let block = ("a::insert::{{closure}}::{{closure}}", OURS);
        let stack = [
            block,
            ("a::insert::{{closure}}", OURS),
            ("a::run::{{closure}}", OURS),
        ];
        assert_eq!(site_line(&stack), Some(3));
    }

    #[test]
    fn a_wrapper_of_the_dialects_making_is_not_a_caller() {
        let stack = [
            ("__contracts_impl_insert", OURS),
            ("insert", OURS),
            ("main", OURS),
        ];
        assert_eq!(site_line(&stack), Some(3));
    }
}
