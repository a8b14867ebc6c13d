//! Data that is the same in every run.

/// A linear congruential generator.
pub struct Rng(pub u64);

impl Rng {
    pub fn next(&mut self) -> u64 {
        self.0 = (self.0.wrapping_mul(6364136223846793005)).wrapping_add(1442695040888963407);
        self.0 ^ self.0 >> 32
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (((self.next() >> 32) * limit as u64) >> 32) as usize
    }

    /// Lines of words from a small vocabulary.
    pub fn text(&mut self, words: usize) -> String {
        const WORDS: [&str; 8] = [
            "the ",
            "queue ",
            "is ",
            "drained\n",
            "naïve ",
            "of ",
            "42 ",
            "errors, ",
        ];
        (0..words).map(|_| WORDS[self.below(WORDS.len())]).collect()
    }
}

/// Seeded by the first argument, so that a program can be run on other data than it was profiled on.
pub fn rng() -> Rng {
    Rng(std::env::args()
        .nth(1)
        .map_or(1, |seed| seed.parse().expect("the seed is a number")))
}
