// The only call that breaks the check is in one of two statics that print alike.

pub trait Limit {
    const MOST: u8;
}

pub fn below<L: Limit>() -> u8 {
    assert!(L::MOST < 10); //~ partly
    L::MOST
}

// The program that uses it:

struct Fixed<const N: u8>;

impl<const N: u8> dep::Limit for Fixed<N> {
    const MOST: u8 = N;
}

macro_rules! lazily {
    ($value:expr) => {{
        static IT: std::sync::LazyLock<u8> = std::sync::LazyLock::new(|| $value);
        *IT
    }};
}

fn main() {
    std::hint::black_box(dep::below::<Fixed<1>>());
    std::hint::black_box(lazily!(0) + lazily!(dep::below::<Fixed<20>>()));
}
