// Code that serves only an assertion is a check with it, if it leaves nothing behind.

pub fn a_temporary_is_only_freed(v: &[u8]) {
    let copy = v.to_vec(); //~ proved
    assert!(copy.len() == v.len());
}

pub struct Loud(u8);

impl Drop for Loud {
    fn drop(&mut self) {
        println!("{}", self.0);
    }
}

fn loud(n: u8) -> Loud {
    Loud(n)
}

pub fn a_temporary_has_a_destructor(n: u8) {
    let made = loud(n); //~ kept
    assert!(made.0 == n);
}
