// A method that panics half-way leaves the invariant broken. Here the program goes on.

mod ledger {
    pub struct Ledger {
        balances: Vec<u64>,
        total: u64,
    }

    impl Ledger {
        pub fn new(accounts: usize) -> Ledger {
            Ledger { balances: vec![0; accounts], total: 0 }
        }

        pub fn deposit(&mut self, account: usize, amount: u64) {
            assert!(self.balances.iter().sum::<u64>() == self.total); //~ kept
            self.total += amount;
            self.balances[account] += amount;
        }
    }
}

fn main() {
    let mut ledger = ledger::Ledger::new(4);
    let deposit: fn(&mut ledger::Ledger, usize, u64) = ledger::Ledger::deposit;
    for account in 0..std::env::args().count() {
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| deposit(&mut ledger, account, 5)));
    }
}
