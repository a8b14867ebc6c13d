// A type invariant, and the ways to break one.

pub mod sorted {
    use contracts::invariant;

    #[derive(Clone, Default)]
    pub struct Set {
        items: Vec<u32>,
    }

    #[invariant(self.items.windows(2).all(|w| w[0] < w[1]))] //~ proved
    impl Set {
        pub fn insert(&mut self, value: u32) {
            if let Err(at) = self.items.binary_search(&value) {
                self.items.insert(at, value);
            }
        }

        pub fn pop(&mut self) -> Option<u32> {
            self.items.pop()
        }
    }
}

pub mod kept_by_all {
    #[derive(Clone, Debug, PartialEq)]
    pub struct Range {
        low: u32,
        high: u32,
    }

    impl Range {
        pub fn new(low: u32, high: u32) -> Option<Range> {
            if low >= high {
                return None;
            }
            Some(Range { low, high })
        }

        pub fn width(&self) -> u32 {
            assert!(self.low < self.high); //~ invariant
            self.high - self.low
        }

        pub fn shift(&mut self, by: u32) {
            if self.high.checked_add(by).is_some() {
                self.low += by;
                self.raise(by);
            }
        }

        fn raise(&mut self, by: u32) {
            self.high += by;
        }
    }
}

pub mod public_field {
    pub struct Range {
        pub low: u32,
        high: u32,
    }

    impl Range {
        pub fn new(low: u32, high: u32) -> Option<Range> {
            if low >= high {
                return None;
            }
            Some(Range { low, high })
        }

        pub fn width(&self) -> u32 {
            assert!(self.low < self.high); //~ kept
            self.high - self.low
        }
    }
}

pub mod derived_default {
    #[derive(Default)]
    pub struct Range {
        low: u32,
        high: u32,
    }

    impl Range {
        pub fn new(low: u32, high: u32) -> Option<Range> {
            if low >= high {
                return None;
            }
            Some(Range { low, high })
        }

        pub fn width(&self) -> u32 {
            assert!(self.low < self.high); //~ kept
            self.high - self.low
        }
    }
}

pub mod careless_method {
    pub struct Range {
        low: u32,
        high: u32,
    }

    impl Range {
        pub fn new(low: u32, high: u32) -> Option<Range> {
            if low >= high {
                return None;
            }
            Some(Range { low, high })
        }

        pub fn width(&self) -> u32 {
            assert!(self.low < self.high); //~ kept
            self.high - self.low
        }

        pub fn narrow(&mut self) {
            self.high -= 1;
        }
    }
}

pub mod escaping_field {
    pub struct Range {
        low: u32,
        high: u32,
    }

    impl Range {
        pub fn new(low: u32, high: u32) -> Option<Range> {
            if low >= high {
                return None;
            }
            Some(Range { low, high })
        }

        pub fn width(&self) -> u32 {
            assert!(self.low < self.high); //~ kept
            self.high - self.low
        }

        pub fn low_mut(&mut self) -> &mut u32 {
            &mut self.low
        }
    }
}

pub mod early_return {
    pub struct Range {
        low: u32,
        high: u32,
    }

    impl Range {
        pub fn new(low: u32, high: u32) -> Option<Range> {
            if low >= high {
                return None;
            }
            Some(Range { low, high })
        }

        pub fn width(&self) -> u32 {
            assert!(self.low < self.high); //~ kept
            self.high - self.low
        }

        pub fn reset(&mut self, high: Option<u32>) -> Option<()> {
            (self.low, self.high) = (0, 0);
            self.high = high?.max(1);
            Some(())
        }
    }
}

pub mod unwinding {
    pub struct Range {
        low: u32,
        high: u32,
    }

    impl Range {
        pub fn new(low: u32, high: u32) -> Option<Range> {
            if low >= high {
                return None;
            }
            Some(Range { low, high })
        }

        pub fn width(&self) -> u32 {
            assert!(self.low < self.high); //~ kept
            self.high - self.low
        }

        pub fn reset(&mut self, highs: &[u32]) {
            (self.low, self.high) = (0, 0);
            self.high = highs[0].max(1);
        }
    }
}

pub mod callback {
    pub struct Range {
        low: u32,
        high: u32,
    }

    impl Range {
        pub fn new(low: u32, high: u32) -> Option<Range> {
            if low >= high {
                return None;
            }
            Some(Range { low, high })
        }

        pub fn width(&self) -> u32 {
            assert!(self.low < self.high); //~ kept
            self.high - self.low
        }

        pub fn reset(&mut self, notify: fn(&Range)) {
            (self.low, self.high) = (0, 0);
            notify(self);
            self.high = 1;
        }
    }
}

pub mod called_while_broken {
    pub struct Range {
        low: u32,
        high: u32,
    }

    impl Range {
        pub fn new(low: u32, high: u32) -> Option<Range> {
            if low >= high {
                return None;
            }
            Some(Range { low, high })
        }

        pub fn width(&self) -> u32 {
            assert!(self.low < self.high); //~ kept
            self.high - self.low
        }

        pub fn reset(&mut self) {
            (self.low, self.high) = (0, 0);
            self.width();
            self.high = 1;
        }
    }
}

pub mod closure {
    pub struct Range {
        low: u32,
        high: u32,
    }

    impl Range {
        pub fn new(low: u32, high: u32) -> Option<Range> {
            if low >= high {
                return None;
            }
            Some(Range { low, high })
        }

        pub fn width(&self) -> u32 {
            assert!(self.low < self.high); //~ kept
            self.high - self.low
        }

        pub fn breaker(&mut self) -> impl FnMut() {
            move || self.high = 0
        }
    }
}

pub mod child_module {
    pub struct Range {
        low: u32,
        high: u32,
    }

    impl Range {
        pub fn new(low: u32, high: u32) -> Option<Range> {
            if low >= high {
                return None;
            }
            Some(Range { low, high })
        }

        pub fn width(&self) -> u32 {
            assert!(self.low < self.high); //~ kept
            self.high - self.low
        }
    }

    pub mod child {
        pub const EMPTY: super::Range = super::Range { low: 0, high: 0 };
    }
}

pub mod inside_another {
    pub struct Range {
        low: u32,
        high: u32,
    }

    impl Range {
        pub fn new(low: u32, high: u32) -> Option<Range> {
            if low >= high {
                return None;
            }
            Some(Range { low, high })
        }

        pub fn width(&self) -> u32 {
            assert!(self.low < self.high); //~ kept
            self.high - self.low
        }
    }

    pub fn flatten(ranges: &mut [Range]) {
        ranges[0].high = 0;
    }
}

pub mod transmuted {
    pub struct Range {
        low: u32,
        high: u32,
    }

    impl Range {
        pub fn new(low: u32, high: u32) -> Option<Range> {
            if low >= high {
                return None;
            }
            Some(Range { low, high })
        }

        pub fn width(&self) -> u32 {
            assert!(self.low < self.high); //~ kept
            self.high - self.low
        }
    }

    pub fn from_bits(bits: u64) -> Range {
        unsafe { std::mem::transmute(bits) }
    }
}

pub mod tuple {
    pub struct Even(u32);

    impl Even {
        pub fn doubled(half: u32) -> Even {
            Even(half.wrapping_mul(2))
        }

        pub fn half(&self) -> u32 {
            assert!(self.0 % 2 == 0); //~ invariant
            self.0 / 2
        }
    }

    pub struct Odd(u32);

    impl Odd {
        pub fn all(numbers: Option<u32>) -> Option<Odd> {
            numbers.map(Odd)
        }

        pub fn half(&self) -> u32 {
            assert!(self.0 % 2 == 1); //~ kept
            self.0 / 2
        }
    }
}

pub mod about_each_cell {
    /// The cells from `start` on are full, as far as `filled` reaches round the end.
    pub struct Wheel {
        cells: Vec<Option<u8>>,
        start: usize,
        filled: usize,
    }

    impl Wheel {
        pub fn with_one(value: u8, spare: u8) -> Wheel {
            let mut cells = vec![None; usize::from(spare) + 1];
            cells[0] = Some(value);
            Wheel {
                cells,
                start: 0,
                filled: 1,
            }
        }

        fn is_in_order(&self) -> bool {
            let (size, start) = (self.cells.len(), self.start);
            let distance = |at| {
                if at < start {
                    at + size - start
                } else {
                    at - start
                }
            };
            start < size
                && self.filled <= size
                && (0..size).all(|at| self.cells[at].is_some() == (distance(at) < self.filled))
        }

        pub fn turn(&mut self) -> Option<u8> {
            let first = self.cells[self.start].take()?;
            self.filled -= 1;
            self.start = (self.start + 1) % self.cells.len();
            assert!(self.is_in_order()); //~ invariant
            Some(first)
        }
    }
}

pub mod bit_set {
    use contracts::invariant;

    pub struct Bits {
        words: Vec<u64>,
        count: usize,
    }

    #[invariant(self.count == self.words.iter().map(|word| word.count_ones() as usize).sum())] //~ proved
    impl Bits {
        pub fn new(words: usize) -> Bits {
            Bits { words: vec![0; words], count: 0 }
        }

        pub fn insert(&mut self, at: usize) {
            let mask = 1 << (at % 64);
            if self.words[at / 64] & mask == 0 {
                self.words[at / 64] |= mask;
                self.count += 1;
            }
        }

        pub fn remove(&mut self, at: usize) {
            self.count -= (self.words[at / 64] >> (at % 64) & 1) as usize;
            self.words[at / 64] &= !(1 << (at % 64));
        }
    }

    pub fn counts_a_bit_twice(words: &mut [u64], at: usize) {
        let before = words[0].count_ones();
        words[0] |= 1 << (at % 64);
        assert!(words[0].count_ones() > before); //~ needed
    }
}

pub mod sliding_window {
    #[derive(Default)]
    pub struct Window {
        recent: std::collections::VecDeque<u32>,
        total: u64,
        highs: Vec<u32>,
        highest: u32,
    }

    impl Window {
        pub fn push(&mut self, value: u32) {
            assert!(self.recent.iter().map(|&it| u64::from(it)).sum::<u64>() == self.total); //~ invariant
            self.recent.push_back(value);
            self.total += u64::from(value);
            if self.recent.len() > 100 {
                self.total -= self.recent.pop_front().map_or(0, u64::from);
            }
        }

        pub fn raise(&mut self, value: u32) {
            assert!(self.highs.iter().copied().max().unwrap_or(0) == self.highest); //~ kept
            self.highs.push(value);
            self.highest = value;
        }
    }
}

pub mod running_maximum {
    use contracts::invariant;

    #[derive(Default)]
    pub struct Peaks {
        values: Vec<u32>,
        highest: u32,
    }

    #[invariant(self.values.iter().copied().max().unwrap_or(0) == self.highest)] //~ proved
    impl Peaks {
        pub fn push(&mut self, value: u32) {
            self.values.push(value);
            self.highest = self.highest.max(value);
        }
    }
}
