//! What every test program shares.

/// Prints its name, and fails if that is the program's argument.
pub fn seen(name: &str) -> bool {
    println!("?{}", name);
    ::std::env::args().nth(1).unwrap() != name
}

/// Prints its name when it is dropped.
#[derive(Debug, PartialEq)]
pub struct Noisy(pub &'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("~{}", self.0);
    }
}
