//! Key agreement: multiplies points of a curve by secret numbers.

#[allow(dead_code)]
#[path = "../../../rng.rs"]
mod rng;

use curve25519_dalek::constants::X25519_BASEPOINT;

fn main() {
    let mut rng = rng::rng();
    let mut point = X25519_BASEPOINT;
    for _ in 0..2_000 {
        point = point.mul_clamped(std::array::from_fn(|_| rng.next() as u8));
    }
    println!("{:?}", point.to_bytes());
}
