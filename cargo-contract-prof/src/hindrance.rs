//! Why a check is not proved, in a sentence.

use contract_prof_instrument::Inventory;
use contract_prof_prover::{Blocker, Cause, Gap, Hindrance, Obstacle, Refusal, Span, Unknown};

/// No more blockers than this are spelled out.
const MOST_NAMED: usize = 6;

/// Why a decision was not verified.
pub fn refusal(refusal: &Refusal, inventory: &Inventory) -> String {
    match refusal {
        Refusal::NotCompiled => "it is not compiled in this build".into(),
        Refusal::DoesNotHold(why) | Refusal::CouldNotTell(why) => hindrance(why, inventory),
    }
}

/// The inventory says where its calls are now.
pub fn hindrance(hindrance: &Hindrance, inventory: &Inventory) -> String {
    let explained = |blockers| list(blockers, inventory, with_gap);
    match hindrance {
        Hindrance::Breaks(input) => format!("it now fails for {input}"),
        Hindrance::Effects { effects, types } => {
            let effects = list(effects, inventory, subject);
            match types {
                Some(types) => format!("it involves {effects}, where {types}"),
                None => format!("it involves {effects}"),
            }
        }
        Hindrance::UnknownCode { code, values } if values.is_empty() => {
            format!("it involves {}", explained(code))
        }
        Hindrance::UnknownCode { code, values } => {
            let (code, values) = (explained(code), explained(values));
            format!("it involves {code}. It also depends on {values}")
        }
        Hindrance::UnknownResult(all) => format!("it depends on {}", explained(all)),
        Hindrance::UnknownPath(all) => {
            format!("whether it is reached depends on {}", explained(all))
        }
        Hindrance::NoInvariant => "no loop invariant that implies it was found".into(),
        Hindrance::NoProof => "no proof was found".into(),
        Hindrance::Uncovered(why) => obstacle(why),
        Hindrance::WeakPremises => "its premises do not imply it".into(),
        Hindrance::SparesBoundsChecks => {
            "it is cheap, and spares bounds checks in the loop after it".into()
        }
        Hindrance::SolverLimit => "the solver reached its limit".into(),
        Hindrance::Elsewhere(why) => why.clone(),
    }
}

fn obstacle(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::Unreadable(why) | Obstacle::Contract(why) => why.clone(),
        Obstacle::Unsupported { what, .. } => format!("the analysis does not cover {what}"),
        Obstacle::TooLarge { function } => format!("`{function}` is too large to analyse"),
        Obstacle::RouteTooLarge => "the calls that lead to it are too large to follow".into(),
        Obstacle::RouteAstray => "the calls no longer lead to the check".into(),
        Obstacle::TracksCaller { function } => {
            format!("`{function}` may have `#[track_caller]` from its trait")
        }
        Obstacle::ClosureEscapes => "it is in a closure that is handed to unknown code".into(),
        Obstacle::PremiseGone => "what implied it is not in this build".into(),
        Obstacle::PremisesMismatch => "its premises no longer apply to the same values".into(),
        Obstacle::CompiledTwice => "it is compiled more than once into one program".into(),
    }
}

/// What it is, without why it is not understood.
fn subject(unknown: &Unknown) -> String {
    match unknown {
        Unknown::Opaque(Cause::Call { name, .. }) => format!("a call of `{name}`"),
        Unknown::Opaque(Cause::Destructor(ty)) => format!("the destructor of a `{ty}`"),
        Unknown::Opaque(Cause::Construct(words)) => words.to_string(),
        Unknown::Function(name) => format!("`{name}`"),
        Unknown::FromModel => "a result from the standard library".into(),
    }
}

fn with_gap(unknown: &Unknown) -> String {
    let gap = match unknown {
        Unknown::Opaque(Cause::Call { gap, .. }) => match gap {
            Gap::NoModel => "which is not modelled",
            Gap::NoImpl => "whose implementation is not known here",
            Gap::Recursive => "which is recursive",
            Gap::TooFar => "which is too far from the check to follow",
            Gap::TooLarge => "which is too large to follow",
            Gap::Unsafe => "which has unsafe code",
            Gap::Unsupported(what) => &format!("which has {what}"),
        },
        Unknown::Opaque(_) => return subject(unknown),
        Unknown::Function(_) | Unknown::FromModel => "which is not modelled exactly",
    };
    format!("{}, {gap}", subject(unknown))
}

fn place(span: &Span, inventory: &Inventory) -> String {
    match span.site.and_then(|site| inventory.site(site)) {
        Some(site) => format!("at {}", site.position),
        None => format!("in `{}`", span.function),
    }
}

/// Each wording once. Semicolons part them, since they have commas of their own.
fn list(blockers: &[Blocker], inventory: &Inventory, word: fn(&Unknown) -> String) -> String {
    let mut words: Vec<String> = Vec::new();
    for Blocker { what, span } in blockers {
        let own = match span {
            Some(span) => format!("{} ({})", word(what), place(span, inventory)),
            None => word(what),
        };
        words.extend(Some(own).filter(|own| !words.contains(own)));
    }
    if words.len() > MOST_NAMED {
        let rest = words.drain(MOST_NAMED..).count();
        words.push(format!("{rest} more"));
    }
    let last = words.pop().unwrap_or_default();
    match words.is_empty() {
        true => last,
        false => format!("{}; and {last}", words.join("; ")),
    }
}
