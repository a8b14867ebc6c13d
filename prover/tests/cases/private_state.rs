// A library's user chooses the arguments, but not the private fields.

pub struct Stack {
    len: usize,
}

impl Stack {
    pub fn new(text: &str) -> Stack {
        let len = text.trim().parse().unwrap_or(0);
        Stack { len }
    }

    pub fn read(&self) {
        assert!(self.len < 100); //~ no-caller
    }

    pub fn get(&self, at: usize) {
        assert!(at < self.len); //~ needed
    }
}

pub struct Open {
    pub len: usize,
}

impl Open {
    pub fn read(&self) {
        assert!(self.len < 100); //~ needed
    }
}
