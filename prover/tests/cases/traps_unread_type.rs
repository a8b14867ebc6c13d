// A type is named only inside an associated type that the reader cannot take apart.

fn below<const K: u32>(a: u32) {
    assert!(a % 10 < K); //~ partly
}

trait Act {
    fn act();
}

enum Strict {}
impl Act for Strict {
    fn act() {
        below::<0>(1)
    }
}

impl<T: Act> Act for Box<dyn Fn(T)> {
    fn act() {
        T::act()
    }
}

trait Config {
    type Policy: Act;
}

impl Config for u8 {
    type Policy = Box<dyn Fn(Strict)>;
}

fn go<C: Config>() {
    C::Policy::act()
}

fn main() {
    let a = std::env::args().count() as u32;
    below::<10>(a);
    if a > 1 {
        go::<u8>();
    }
}
