//@ -Cdebug-assertions=on
//! Statements that only check, proved or kept as one.

pub struct Bits {
    words: Vec<u64>,
    count: u32,
}

impl Bits {
    pub fn new(words: Vec<u64>, count: u32) -> Bits {
        Bits { words, count }
    }

    fn recount(&self) -> u32 {
        self.words.iter().map(|word| word.count_ones()).sum()
    }

    fn validate(&self) {
        let mut seen = 0;
        for word in &self.words {
            seen += word.count_ones();
        }
        assert!(seen == self.count);
    }

    fn in_block(&self) {
        if cfg!(debug_assertions) {
            u32::checked_sub(self.recount(), self.count).unwrap();
        }
        std::hint::black_box(());
    }

    fn by_checker(&self) -> u32 {
        self.validate();
        self.count
    }
}

pub fn repeated_block(bits: &Bits, rounds: u32) {
    for _ in 0..rounds {
        bits.in_block(); //~ once
    }
}

pub fn repeated_checker(bits: &Bits, rounds: u32) {
    for _ in 0..rounds {
        bits.by_checker(); //~ once
    }
}

fn half(n: u32) -> u32 {
    n / 2
}

pub fn computed(n: u32) {
    let low = half(n); //~ body
    assert!(low <= n); //~ body
}

pub fn by_hand(n: u32) {
    if n % 10 > 9 { panic!("not a digit") } //~ body
    if n % 10 > 8 { panic!("nine") } //~ kept
}

fn at(values: &[u32], index: usize) -> u32 {
    values[index] % 10
}

pub fn value_that_can_panic(values: &[u32], index: usize) {
    let digit = at(values, index); //~ partly
    assert!(digit < 10); //~ body
}

fn next(counter: &std::cell::Cell<u32>) -> u32 {
    counter.take() % 10
}

pub fn value_with_a_hidden_effect(counter: &std::cell::Cell<u32>) {
    let digit = next(counter); //~ kept
    assert!(digit < 10); //~ body
}

struct Loud(u32);

impl Drop for Loud {
    fn drop(&mut self) {
        println!("dropped");
    }
}

fn loud() -> Loud {
    Loud(1)
}

pub fn value_with_a_destructor() {
    let value = loud(); //~ kept
    assert!(value.0 == 1); //~ body
}

pub fn value_that_takes_a_destructor(given: Option<String>) {
    let value = Some(loud()).filter(|_| given.is_some()); //~ kept
    assert!(value.is_some() || value.is_none());
}

pub fn value_that_allocates(n: u8) {
    let copies = vec![n; 2].to_vec(); //~ proved
    assert!(copies.len() == 2);
}

pub fn debug_block_with_an_effect(calls: &mut u32) {
    if cfg!(debug_assertions) { //~ kept
        *calls = 1;
        assert!(*calls == 1); //~ body
    }
}

macro_rules! below {
    ($value:expr, $limit:expr) => {
        assert!($value < $limit)
    };
}

pub fn uses_of_a_macro(n: u32) {
    below!(n % 4, 4); //~ body
    below!(n % 4, 3); //~ kept
}

pub struct Transaction(bool);

impl Transaction {
    fn commit(mut self) -> bool {
        self.0 = true;
        true
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if !self.0 {
            unreachable!()
        }
    }
}

pub fn by_hand_with_a_move() {
    let (first, second) = (Transaction(false), Transaction(false));
    if !first.commit() { panic!("first") }
    std::hint::black_box(());
    if !second.commit() { panic!("second") } //~ kept
}
