//! An editing session: inserts, deletions and jumps to lines.

#[allow(dead_code)]
#[path = "../../rng.rs"]
mod rng;

fn main() {
    let mut rng = rng::rng();
    let mut rope = ropey::Rope::from_str(&rng.text(100_000));
    let mut sum = 0;
    for _ in 0..150_000 {
        let at = rng.below(rope.len_chars() - 8);
        match rng.below(3) {
            0 => rope.insert(at, "wörd "),
            1 => rope.remove(at..at + 5),
            _ => sum += rope.line_to_char(rope.char_to_line(at)),
        }
    }
    println!("{sum} {}", rope.len_bytes());
}
