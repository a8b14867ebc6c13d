//! A path that is built without allocating.

/// A path with a zero byte after it. All zeros is the empty path.
pub struct Path {
    length: usize,
    bytes: [u8; 4096],
}

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
impl Path {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    pub fn as_ptr(&self) -> *const std::ffi::c_char {
        self.bytes.as_ptr().cast()
    }

    pub fn push(&mut self, part: &[u8]) -> Option<()> {
        let end = Some(self.length + part.len()).filter(|&end| end < self.bytes.len())?;
        self.bytes[self.length..end].copy_from_slice(part);
        self.bytes[end] = 0;
        self.length = end;
        Some(())
    }

    /// Lets a system call write into an empty path. It gets the room that leaves the last zero.
    pub fn fill(&mut self, call: impl FnOnce(*mut std::ffi::c_char, usize)) {
        call(self.bytes.as_mut_ptr().cast(), self.bytes.len() - 1);
        self.length = self.bytes.iter().take_while(|&&byte| byte != 0).count();
    }

    /// Shows `visit` each folder above the path, outermost first.
    pub fn for_each_folder(&mut self, visit: impl Fn(*const std::ffi::c_char)) {
        for end in 1..self.length {
            if self.bytes[end] == b'/' {
                self.bytes[end] = 0;
                visit(self.as_ptr());
                self.bytes[end] = b'/';
            }
        }
    }
}

impl std::fmt::Write for Path {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.push(text.as_bytes()).ok_or(std::fmt::Error)
    }
}
