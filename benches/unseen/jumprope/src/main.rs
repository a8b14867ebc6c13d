//! An editing session on a skip list of text.

#[allow(dead_code)]
#[path = "../../../rng.rs"]
mod rng;

fn main() {
    let mut rng = rng::rng();
    let mut rope = jumprope::JumpRope::new_from_seed(1);
    rope.insert(0, &rng.text(50_000));
    for _ in 0..400_000 {
        let at = rng.below(rope.len_chars() - 8);
        match rng.below(2) {
            0 => rope.insert(at, "wörd "),
            _ => rope.remove(at..at + 5),
        }
    }
    println!("{}", rope.len_bytes());
}
