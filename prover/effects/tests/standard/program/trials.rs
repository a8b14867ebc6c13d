// Runs each example, and prints whatever it does that its claim rules out.

struct Claim {
    path: &'static str,
    run: fn() -> String,
    panics: bool,
    varies: bool,
    has_pointers: bool,
    writes: bool,
    returns: bool,
    calls: &'static [&'static str],
}

const SEEDS: u64 = 60;

fn shared_state() -> (i32, i32, usize) {
    (cell().get(), *borrowable().borrow(), counter().load(Relaxed))
}

/// What an example gives, unless it panics.
fn attempt(claim: &Claim, seed: u64, slack: usize) -> Result<Option<String>, String> {
    SEED.store(seed, Relaxed);
    SLACK.store(slack, Relaxed);
    CALLED.lock().unwrap().clear();
    SEEN.lock().unwrap().clear();
    let before = shared_state();
    let result = std::panic::catch_unwind(claim.run);
    if let Some(family) = SEEN.lock().unwrap().iter().find(|it| !claim.calls.contains(it)) {
        return Err(format!("it calls {family}"));
    }
    match result {
        _ if shared_state() != before && !claim.writes => Err("it changes shared state".into()),
        Ok(_) if !claim.returns => Err("it returns".into()),
        Ok(shown) => Ok(Some(shown)),
        Err(payload) if claim.panics || payload.is::<Unsupported>() => Ok(None),
        Err(_) => Err("it panics".into()),
    }
}

fn try_claim(claim: &Claim, seed: u64) -> Result<(), String> {
    let first = attempt(claim, seed, 0)?;
    // The second run's memory must lie elsewhere.
    let _held = [list(), list(), list()];
    let second = attempt(claim, seed, 50)?;
    // A pointer is shown as its address, which code can only see by a function that varies.
    let is_pointer = first.as_ref().is_some_and(|shown| claim.has_pointers && shown.contains("0x"));
    match claim.varies || is_pointer || first == second {
        true => Ok(()),
        false => Err(format!("it gives both {first:?} and {second:?}")),
    }
}

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    for claim in CLAIMS {
        if let Err(objection) = (0..SEEDS).try_for_each(|seed| try_claim(claim, seed)) {
            println!("{}: {objection}", claim.path);
        }
    }
}
