// Checks that look redundant unless every way to reach memory is followed.

pub fn reference_moves_on_in_loop(times: u32) {
    let (mut first, mut second) = (0u32, 0u32);
    let mut current = &mut first;
    for _ in 0..times {
        *current = 7;
        second += 1;
        current = &mut second;
    }
    assert!(second == times); //~ partly
}

pub fn check_writes_through_loop_state<'a>(mut a: (&'a mut u8,), mut b: (&'a mut u8,), times: usize) {
    assert!({ for _ in 0..times { (a, b) = (b, a); *a.0 = 1 } true }); //~ partly
}

pub fn counter_that_runs_out(times: u64) -> Option<u8> {
    let mut next = Some(0u8);
    for round in 0..times {
        next = match next {
            Some(last) if last < 255 => Some(last + 1),
            _ => None,
        };
        assert!(round < 1000); //~ partly
    }
    next
}

pub fn total_that_runs_out(steps: &[u8]) -> Option<u8> {
    let mut total = Some(0u8);
    for (round, &step) in steps.iter().enumerate() {
        total = match total {
            Some(sum) => sum.checked_add(step.max(1)),
            None => None,
        };
        assert!(round < 1000); //~ partly
    }
    total
}

pub fn last_that_fits(times: u64) -> Option<u8> {
    let (mut last, mut round) = (Some(0u8), 0);
    while round < times {
        round += 1;
        last = u8::try_from(round).ok();
    }
    assert!(last.is_none_or(|last| u64::from(last) == round) && round < 1000); //~ partly
    last
}

pub struct Loud;

impl Drop for Loud {
    fn drop(&mut self) {
        println!("dropped");
    }
}

fn acquire() -> Option<Loud> {
    Some(Loud)
}

pub fn drops_what_has_no_size() {
    assert!(acquire().is_some()); //~ kept
}

pub fn drops_nothing() {
    assert!({ let none: Option<Loud> = None; none.is_none() }); //~ body
}

pub union Bits {
    pub signed: i8,
    pub unsigned: u8,
}

pub fn reads_other_field_of_union(x: i8) {
    let bits = Bits { signed: x };
    assert!(unsafe { bits.unsigned } == 0); //~ uncovered
}

pub fn builds_second_field_of_union(x: u8) {
    let bits = Bits { unsigned: x };
    assert!(unsafe { bits.signed } >= 0); //~ uncovered
}

pub fn writes_other_field_of_union(bits: &mut Bits) {
    bits.signed = 1;
    bits.unsigned = 2;
    assert!(unsafe { bits.signed } == 1); //~ uncovered
}

pub fn borrows_other_field_of_union(bits: &mut Bits) {
    assert!(unsafe { bits.signed } == 1);
    let other = unsafe { &mut bits.unsigned };
    *other = 2;
    assert!(unsafe { bits.signed } == 1); //~ uncovered
}

pub fn sizeless<T>(v: &Vec<T>) {
    assert!(v.len() <= isize::MAX as usize); //~ partly
}

pub fn middle_of_array(mut a: [u8; 5]) {
    a[3] = 1;
    let [_, middle @ .., _] = &mut a;
    middle[2] = 2;
    assert!(a[3] == 1); //~ kept
}

pub fn either(first: bool) {
    let (mut a, mut b) = (1, 1);
    *(if first { &mut a } else { &mut b }) = 0;
    assert!(b == 1); //~ kept
}

pub fn through_cell() {
    let mut x = 1;
    std::cell::Cell::from_mut(&mut x).set(2);
    assert!(x == 1); //~ kept
}

pub fn swapped_references<'a>(p: &mut &'a mut u8, q: &mut &'a mut u8) {
    let before = **p;
    std::mem::swap(p, q);
    assert!(**p == before); //~ kept
}

impl Loud {
    pub fn is_loud(&self) -> bool {
        true
    }
}

fn loud() -> Loud {
    Loud
}

#[contracts::ensures(old(loud()).is_loud() && x > 0)] //~ partly
pub fn captures_destructor(x: u8) {}

#[contracts::ensures(old(&loud()).is_loud() && x > 0)] //~ partly
pub fn captures_reference_to_destructor(x: u8) {}

#[derive(Clone, Copy)]
pub enum Coded {
    Seven = 7,
    Eight,
    Shifted = 1 << 5,
}

pub fn discriminants_are_not_the_functions_own_constants() -> usize {
    let (own, seven) = (const { 3 }, Coded::Seven as isize);
    assert!(own == 3); //~ body
    assert!(Coded::Eight as isize == 8 && Coded::Shifted as isize == 32); //~ body
    assert!(seven == 3); //~ needed
    [0u8; 3].len()
}

pub fn nor_are_those_of_another_crate() -> isize {
    let own = const { 3 };
    assert!(std::cmp::Ordering::Greater as i8 == 3); //~ unknown
    own
}

#[allow(overflowing_literals)]
#[repr(i32)]
#[derive(Clone, Copy)]
pub enum Status {
    Fine = 0,
    Failed = 0x8000_4005,
}

pub fn discriminant_wraps_round(status: Status) {
    let failed = Status::Failed;
    assert!(status as i32 >= 0); //~ needed
    assert!(failed as i32 >= 0); //~ needed
}

pub fn parameter_is_not_its_own_pointee<'a>(p: &mut &'a &'a mut u8, r: &mut &'a &'a mut u8, q: &'a &'a mut u8) {
    let (a, b) = (*p, *r);
    (*p, *r) = (q, q);
    assert!(**a == **b); //~ kept
}

pub fn heap_behind_an_unknown_reference<'a>(lend: fn() -> (&'a mut Vec<u8>, *mut u8)) {
    let (bytes, pointer) = lend();
    let before = bytes[0];
    unsafe { *pointer = 3 };
    assert!(bytes[0] == before); //~ kept
}

pub fn second_owner(v: &mut Vec<u32>) {
    let mut alias = unsafe { Vec::from_raw_parts(v.as_mut_ptr(), v.len(), v.capacity()) };
    if v[0] == 1 && alias[1] == 1 {
        alias[0] = 2;
        assert!(v[0] == 1); //~ kept
        v[1] = 2;
        assert!(alias[1] == 1); //~ kept
        assert!(v.len() > 1); //~ body
    }
    std::mem::forget(alias);
}
