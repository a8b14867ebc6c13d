//! Splits a log into lines and fields, and looks for a word.

#[allow(dead_code)]
#[path = "../../rng.rs"]
mod rng;

fn main() {
    let text = rng::rng().text(200_000);
    let mut sum = 0;
    for _ in 0..60 {
        let bytes = std::hint::black_box(text.as_bytes());
        sum += memchr::memchr_iter(b'\n', bytes).sum::<usize>();
        sum += memchr::memchr2_iter(b',', b'4', bytes).sum::<usize>();
        sum += memchr::memmem::find_iter(bytes, "of errors").count();
    }
    println!("{sum}");
}
