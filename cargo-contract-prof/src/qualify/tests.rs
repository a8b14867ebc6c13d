//! The suite itself, on the compiler that runs the tests.

use contract_prof_prover::STACK_BYTES;
use contract_prof_qualify::Seen;

use super::*;

#[test]
fn the_claims_pass_cover_every_model_and_have_power() {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(examine).unwrap().join().unwrap();
}

fn examine() {
    let toolchain = Toolchain::new("rustc".as_ref(), None).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let examinations = examination::all(&toolchain, folder.path()).unwrap();
    let failures = failures(&qualify(toolchain.name(), &examinations));
    assert!(
        failures.is_empty(),
        "see prover/qualify/claims:\n{failures}"
    );

    let program = (examinations[0].program)();
    let unreadable = program
        .model_bodies()
        .filter_map(|id| program.body(id).err());
    assert_eq!(Vec::from_iter(unreadable), [""; 0]);

    let claims = examinations
        .iter()
        .flat_map(|it| it.suite.claims().zip(it.confirmed()));
    let claims = Vec::from_iter(claims.filter(|(it, _)| it.expected == Some(Seen::Value(true))));
    let open = Vec::from_iter(claims.iter().filter(|it| !it.1).map(|it| it.0.expression));
    println!(
        "{} of {} true claims are not proved: {open:#?}",
        open.len(),
        claims.len()
    );
    assert!(5 * open.len() < claims.len());
}
