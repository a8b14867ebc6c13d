//! Data that is the same in every run.

/// The amount of work: the first argument, 10 by default.
pub fn scale() -> usize {
    std::env::args().nth(1).map_or(10, |text| text.parse().expect("a number"))
}

/// Xorshift, so that every run sees the same data.
pub struct Rng(pub u64);

impl Rng {
    pub fn next(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }

    pub fn below(&mut self, n: usize) -> usize {
        (((self.next() >> 32) * n as u64) >> 32) as usize
    }
}

/// Words of a skewed vocabulary, in lines.
pub fn text(rng: &mut Rng, bytes: usize) -> String {
    let words: Vec<String> =
        (0..2000).map(|_| (0..2 + rng.below(8)).map(|_| (b'a' + rng.below(26) as u8) as char).collect()).collect();
    let mut out = String::new();
    while out.len() < bytes {
        let limit = rng.below(words.len()) + 1;
        out.push_str(&words[rng.below(limit)]);
        out.push(if rng.below(10) == 0 { '\n' } else { ' ' });
    }
    out
}
