//@ -Coverflow-checks=on
//! crates differ in overflow checks

// A crate without overflow checks generates its own copy of this, in which the sum wraps round.
#[inline]
pub fn deposit(balance: u32, amount: u32) -> u32 {
    let total = balance + amount;
    assert!(total >= balance); //~ kept
    total
}

#[inline]
pub fn deposit_checked(balance: u32, amount: u32) -> u32 {
    let total = balance.checked_add(amount).unwrap();
    assert!(total >= balance); //~ proved
    total
}
