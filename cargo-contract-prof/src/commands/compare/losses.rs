//! Finds the skips that make a program slower, by timing it without those of one function at a time.

use std::collections::BTreeMap;

use anyhow::Result;
use contract_prof_instrument::{Check, Inventory, Skip};

use super::timing::Difference;
use crate::formats::prune::{Loss, PruneFile};

/// The checks of each function whose skips cost more than they save. `gain_without` times a build with
/// only some skips against the pruned one.
pub fn find<'a>(
    inventory: &'a Inventory,
    skips: &[Skip],
    mut gain_without: impl FnMut(&Check, &[Skip]) -> Result<Difference>,
) -> Result<Vec<&'a Check>> {
    // A function's skips share its rewrite, and a capture goes only with the checks that read it.
    let mut by_function = BTreeMap::<_, Vec<&Check>>::new();
    for check in skips.iter().filter_map(|it| inventory.check(it.check)) {
        let function = (&check.position.file, &check.function);
        by_function.entry(function).or_default().push(check);
    }
    let mut losses = Vec::new();
    for checks in by_function.into_values() {
        let mut others = skips.to_vec();
        others.retain(|skip| checks.iter().all(|it| it.id != skip.check));
        if is_confirmed(|| gain_without(checks[0], &others))? {
            losses.extend(checks);
        }
    }
    Ok(losses)
}

/// Among many functions, one would seem to be a loss by chance. So a gain has to show twice.
fn is_confirmed(mut gain: impl FnMut() -> Result<Difference>) -> Result<bool> {
    let mut shows = || gain().map(|it| it.is_clear() && it.ns > 0.0);
    Ok(shows()? && shows()?)
}

/// Removes the decisions for some checks, and keeps later runs from making them again.
pub fn take_back(file: &mut PruneFile, checks: &[&Check]) {
    for build in &mut file.builds {
        (build.decisions).retain(|stored| checks.iter().all(|it| it.id != stored.decision.check));
    }
    file.losses.extend(checks.iter().map(|check| Loss {
        file: check.position.file.clone(),
        function: check.function.clone(),
        condition: check.condition.clone(),
        check: check.id,
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loss_must_be_clear_and_show_twice() {
        let confirmed = |gains: &[f64]| {
            let mut gains = gains.iter().map(|&ns| Difference { ns, noise_ns: 5.0 });
            is_confirmed(|| Ok(gains.next().expect("no further race is run"))).unwrap()
        };
        assert!(confirmed(&[9.0, 7.0]));
        assert!(!confirmed(&[9.0, 3.0]));
        assert!(!confirmed(&[3.0]));
        assert!(!confirmed(&[-9.0]));
    }
}
