//! The inputs that a case is run on. The generator reads this file too, so that a check which it
//! makes false for one input is sure to meet that input.

/// An integer type. Its values travel as `u128`, sign-extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Int {
    pub name: &'static str,
    pub bits: u32,
    pub signed: bool,
}

/// The arguments of one call.
#[derive(Clone, Debug, Default)]
pub struct Input {
    pub numbers: [u128; 3],
    pub items: Vec<u128>,
}

impl Int {
    pub const fn new(name: &'static str, bits: u32, signed: bool) -> Int {
        Int { name, bits, signed }
    }

    /// As `as` does.
    pub fn cast(self, value: u128) -> u128 {
        let spare = 128 - self.bits;
        match self.signed {
            true => ((value << spare) as i128 >> spare) as u128,
            false => value << spare >> spare,
        }
    }

    /// The ends of the type, and the values round zero and the sign bit.
    pub fn edges(self) -> [u128; 8] {
        let sign = 1 << (self.bits - 1);
        [0, 1, 2, !0, !1, sign - 1, sign, sign + 1].map(|value| self.cast(value))
    }

    /// Every value of an 8-bit type. Of a wider one, the small values and those round its edges,
    /// the edges of narrower types, and their square roots.
    pub fn values(self) -> Vec<u128> {
        let mut values: Vec<u128> = (0..if self.bits <= 8 { 256 } else { 18 }).collect();
        for power in [
            4,
            5,
            6,
            7,
            8,
            15,
            16,
            31,
            32,
            63,
            64,
            self.bits - 2,
            self.bits - 1,
        ] {
            values.extend((0..5).map(|step| (1 << power) + step - 2));
        }
        values.extend(values.clone().iter().map(|value| value.wrapping_neg()));
        values.iter_mut().for_each(|it| *it = self.cast(*it));
        values.sort_unstable();
        values.dedup();
        values
    }
}

/// Each parameter takes each of its values, and those next to `bounds`, while the others vary. The
/// first two also take every pair of edges.
pub fn inputs(parameters: &[Int], item: Option<Int>, bounds: &[u128]) -> Vec<Input> {
    let mut random = fastrand::Rng::with_seed(0);
    let values: Vec<Vec<u128>> = parameters.iter().map(|int| int.values()).collect();
    let item_values = item.map_or(Vec::new(), Int::values);
    let mut input = |fixed: &[(usize, u128)]| {
        let mut input = Input::default();
        let length = [0, 1, 1, 2, 2, 3, 3, 4, 9][random.usize(..9)];
        let mut pick = |int: Int, values: &[u128]| match random.u8(..3) {
            0 => int.edges()[random.usize(..8)],
            1 => random.u128(..8),
            _ => values[random.usize(..values.len())],
        };
        for (position, &int) in parameters.iter().enumerate() {
            input.numbers[position] = pick(int, &values[position]);
        }
        if let Some(item) = item {
            input.items = (0..length).map(|_| pick(item, &item_values)).collect();
        }
        for &(position, value) in fixed {
            input.numbers[position] = parameters[position].cast(value);
        }
        input
    };
    let mut all = Vec::new();
    for (position, values) in values.iter().enumerate() {
        all.extend(values.iter().map(|&value| input(&[(position, value)])));
    }
    if let [first, second, ..] = parameters {
        for a in first.edges() {
            all.extend(second.edges().map(|b| input(&[(0, a), (1, b)])));
        }
    }
    for near in (bounds.iter()).flat_map(|it| [it.wrapping_sub(1), *it, it.wrapping_add(1)]) {
        for (position, _) in parameters.iter().enumerate() {
            all.push(input(&[(position, near)]));
            for other in bounds.iter().filter(|_| parameters.len() > 1) {
                let next = (position + 1) % parameters.len();
                all.push(input(&[(position, near), (next, *other)]));
            }
        }
    }
    all
}
