// Each check but the first looks redundant unless what `outsider` may do is taken into account.

use std::hint::black_box;
use std::panic::catch_unwind;

use outsider::{Lookup, Zeroable};

fn front(bytes: &[u8]) -> &[u8] {
    let front = &bytes[..bytes.len() / 2];
    assert!(front.len() <= bytes.len());
    front
}

fn matched_under_another_name(x: u32) {
    if let outsider::Either::Left(y) = outsider::Either::Left(x) {
        assert!(y == 0);
    }
}

mod zeroed {
    pub struct Odd(u32);

    unsafe impl outsider::Zeroable for Odd {}

    impl Odd {
        pub fn one() -> Odd {
            Odd(1)
        }

        pub fn test(&self) {
            assert!(self.0 % 2 == 1);
        }
    }
}

mod finished {
    pub struct Even(u32);

    impl outsider::Finish for Even {
        fn drop(&mut self) {
            assert!(self.0 % 2 == 0);
        }
    }

    pub fn odd() {
        let _odd = Even(1);
    }
}

mod namesake {
    pub trait Lookup {}
}

struct Table([u8; 2]);

impl Lookup for Table {
    fn look_up(&self, index: usize) -> u8 {
        assert!(self.0.is_sorted());
        self.0[index]
    }
}

fn main() {
    front(black_box(&[1, 2]));
    zeroed::Odd::one().test();
    let table = Table(black_box([1, 2]));
    if table.0.is_sorted() {
        table.look_up(0);
    }
    let failures: [fn(); 4] = [
        || matched_under_another_name(black_box(1)),
        || zeroed::Odd::zeroed().test(),
        finished::odd,
        || _ = Table(black_box([2, 1])).look_up(0),
    ];
    let place = |panic: &std::panic::PanicHookInfo| println!("{}", panic.location().unwrap().line());
    std::panic::set_hook(Box::new(place));
    failures.into_iter().for_each(|fail| _ = catch_unwind(fail));
}
