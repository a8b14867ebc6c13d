// The program has no destructor of its own, but that of `BufWriter` calls its code after a panic.

use std::io::{BufWriter, Result, Write};

mod sink {
    pub struct Sink {
        depth: u32,
    }

    impl Sink {
        pub fn new() -> Sink {
            Sink { depth: 0 }
        }

        pub fn nest(&mut self, sizes: &[usize], at: usize) -> usize {
            self.depth += 1;
            let size = sizes[at];
            self.depth -= 1;
            size
        }

        pub fn take(&self) {
            assert!(self.depth == 0); //~ kept
        }
    }
}

impl Write for sink::Sink {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.take();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

fn main() {
    let mut out = BufWriter::new(sink::Sink::new());
    let _ = out.write(b"x");
    out.get_mut().nest(&[1, 2], std::env::args().count());
}
