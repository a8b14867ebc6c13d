//! A stored implication is proved again in every part, so editing it removes no needed check.

use contract_prof_instrument::{Premises, When};
use contract_prof_prover::{Decision, Goal, Outcome, Prover};

use crate::case::{Case, decide};

const SOURCE: &str = "//@ -Coverflow-checks=on
use contract_prof_runtime::Contract;
pub fn contracts() -> [Contract<u64, ()>; 3] {[
    Contract::new(|n: &u64| n % 2 == 0, |_, _| true),
    Contract::new(|n: &u64| (n + 2) % 2 == 0 && (n + 4) % 2 == 0, |_, _| true),
    Contract::new(|n: &u64| n % 3 == 0, |_, _| true),
]}";

#[test]
fn no_part_of_an_implication_is_trusted() {
    let case = Case::compile(SOURCE);
    let prover = Prover::new(&case.program, &case.inventory);
    let [even, overflows, unrelated] = ["n % 2", "n + 2", "n % 3"].map(|text| {
        let mut checks = case.inventory.checks();
        checks.find(|it| it.condition.contains(text)).unwrap().id
    });
    let found = |check| match decide(&prover, Goal::Check(check)) {
        Outcome::Skippable { decisions, .. } => decisions[0].clone(),
        outcome => panic!("{outcome:?}"),
    };
    let holds_after = |mut decision: Decision, edit: &dyn Fn(&mut Premises)| {
        let When::Implied(premises) = &mut decision.skip.when else {
            panic!("{decision:?}");
        };
        edit(premises);
        prover.check(&decision, crate::case::deadline()).is_ok()
    };

    assert!(holds_after(found(even), &|_| {}));
    // A premise that can panic must keep its turn.
    assert!(!holds_after(found(even), &|it| it.movable = true));
    assert!(!holds_after(found(even), &|it| it.predicates = vec![unrelated]));
    assert!(!holds_after(found(even), &|it| it.predicates.clear()));

    assert!(holds_after(found(overflows), &|it| it.movable = true));
    assert!(!holds_after(found(overflows), &|it| it.guard = None));
}
