//! Carries a false quantifier's witness to the panic of its check.
//!
//! A quantifier is a plain `bool`, so it cannot know whether being false fails its check. It leaves
//! a note on its thread, and a panic hook prints the note if that check is the one that panics.

use std::cell::Cell;
use std::panic::{self, Location, PanicHookInfo};
use std::sync::Once;

thread_local! {
    static LATEST: Cell<Option<Box<Note>>> = const { Cell::new(None) };
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// Why a quantifier was false.
struct Note {
    name: &'static str,
    place: &'static Location<'static>,
    finding: String,
    /// The quantifier in its predicate that was false last.
    inner: Option<Box<Note>>,
}

/// A quantifier that is being evaluated.
///
/// One that is true leaves no trace, of itself or of those inside it, so it can be pruned.
pub(super) struct Quantifier {
    name: &'static str,
    place: &'static Location<'static>,
    earlier: Option<Box<Note>>,
    /// Whether it is in the predicate of another.
    pub(super) is_nested: bool,
}

impl Quantifier {
    #[track_caller]
    #[inline]
    pub(super) fn enter(name: &'static str) -> Self {
        Quantifier {
            name,
            place: Location::caller(),
            earlier: replace_latest(None),
            is_nested: IS_INSIDE.replace(true),
        }
    }

    #[inline]
    pub(super) fn holds(mut self) -> bool {
        replace_latest(self.earlier.take());
        true
    }

    #[cold]
    pub(super) fn fails(self, finding: String) -> bool {
        if !self.is_nested {
            install_hook();
        }
        replace_latest(Some(Box::new(Note {
            name: self.name,
            place: self.place,
            finding,
            inner: replace_latest(None),
        })));
        false
    }
}

impl Drop for Quantifier {
    #[inline]
    fn drop(&mut self) {
        IS_INSIDE.set(self.is_nested);
    }
}

/// Does nothing while the thread's locals are being destroyed.
#[inline]
fn replace_latest(note: Option<Box<Note>>) -> Option<Box<Note>> {
    LATEST.try_with(|latest| latest.replace(note)).ok()?
}

fn install_hook() {
    static INSTALLED: Once = Once::new();
    // Changing the hook while unwinding would abort the process.
    if std::thread::panicking() {
        return;
    }
    INSTALLED.call_once(|| {
        let report_panic = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let latest = replace_latest(None).filter(|note| note.explains(panic));
            report_panic(panic);
            for note in std::iter::successors(latest.as_deref(), |note| note.inner.as_deref()) {
                let (file, line) = (note.place.file(), note.place.line());
                eprintln!(
                    "note: `{}` at {file}:{line} is false {}",
                    note.name, note.finding
                );
            }
        }));
    });
}

impl Note {
    /// Every dialect panics at or above its condition. Further than a line above, the message has
    /// to agree: it quotes the quantifier, or is one of `anodized`, which quotes nothing. A negated
    /// quantifier fails its check by being true, so its note is from an earlier evaluation.
    fn explains(&self, panic: &PanicHookInfo<'_>) -> bool {
        let lines_below = panic
            .location()
            .filter(|check| check.file() == self.place.file())
            .and_then(|check| self.place.line().checked_sub(check.line()));
        let formatted = panic.payload().downcast_ref().map(String::as_str);
        let message = formatted.or(panic.payload().downcast_ref().copied());
        let message = message.unwrap_or_default();
        let is_negated = message
            .replace(' ', "")
            .contains(&format!("!{}(", self.name));
        !is_negated
            && lines_below.is_some_and(|lines| {
                lines <= 1 || message.contains(self.name) || message.ends_with("condition failed")
            })
    }
}
