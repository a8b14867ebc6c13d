//! Which calls are taken for the library's function contracts.

use crate::workspace::Workspace;

/// Each check's kind and condition, and whether it gets a probe.
fn found(source: &str) -> Vec<String> {
    let workspace = Workspace::program(source);
    let checks = workspace.checks().into_iter();
    let describe = |check: &contract_prof_instrument::Check| {
        let probed = check.unprobed.is_none();
        format!("{:?} {} {probed}", check.kind, check.condition)
    };
    checks.map(describe).collect()
}

#[test]
fn each_predicate_is_a_check() {
    let source = "use contract_prof_runtime::Contract as Terms;
        static EVEN: LazyLock<Terms<u8, u8>> = LazyLock::new(|| Terms::new(
            even,
            |n, ret| ret > n,
        ));";
    assert_eq!(
        found(source),
        ["Requires even true", "Ensures |n, ret| ret > n true"]
    );
}

#[test]
fn a_contract_in_a_macro_is_listed_without_a_probe() {
    let source = "fn main() { vec![Contract::new(a, b),
        Contract::<u8, Vec<u8>>::new(c, d), Other::<Contract>::new(e, f)]; }";
    assert_eq!(
        found(source),
        ["Requires a, b false", "Requires c, d false"]
    );
}

#[test]
fn a_type_of_the_same_name_is_left_alone() {
    let source = "struct Contract;
        fn main() {
            Contract::new(buyer, seller);
            contract_prof_runtime::Contract::new(even,
                odd);
        }";
    assert_eq!(found(source), ["Requires even true", "Ensures odd true"]);
}
