//! A position in one line of the dump.

use std::str::FromStr;

use super::Read;
use crate::SourcePoint;

/// How deeply a type or place may nest.
const MAX_DEPTH: usize = 96;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a str,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(rest: &'a str) -> Self {
        Cursor { rest, depth: 0 }
    }

    pub fn error<T>(&self, expected: &str) -> Read<T> {
        let found: String = self.rest.chars().take(60).collect();
        Err(format!(
            "expected {expected} in its MIR, but found `{found}`"
        ))
    }

    pub fn sees(&self, text: &str) -> bool {
        self.rest.starts_with(text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let rest = self.rest.strip_prefix(text);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    pub fn expect(&mut self, text: &str) -> Read<()> {
        match self.eat(text) {
            true => Ok(()),
            false => self.error(&format!("`{text}`")),
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    pub fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|it| !test(it)).unwrap_or(self.rest.len()))
    }

    /// Takes the text before `end`, and skips `end`.
    pub fn until(&mut self, end: &str) -> Read<&'a str> {
        let taken = self.take(self.rest.find(end).unwrap_or(0));
        self.expect(end).map(|()| taken)
    }

    /// The text that was taken since `start`.
    pub fn since(&self, start: Cursor<'a>) -> &'a str {
        &start.rest[..start.rest.len() - self.rest.len()]
    }

    pub fn number<T: FromStr>(&mut self) -> Read<T> {
        let digits = self.take_while(|it| it.is_ascii_digit());
        digits.parse().or_else(|_| self.error("a number"))
    }

    pub fn hexadecimal(&mut self) -> Read<u128> {
        self.expect("0x")?;
        let digits = self.take_while(|it| it.is_ascii_hexdigit());
        u128::from_str_radix(digits, 16).or_else(|_| self.error("a number"))
    }

    /// An identifier, with its `#n` if it has one.
    pub fn word(&mut self) -> Read<&'a str> {
        let after = self.rest.strip_prefix("r#");
        if after.is_some_and(|it| !it.starts_with(|it: char| it.is_ascii_digit())) {
            self.eat("r#");
        }
        match self.take_while(|it| {
            it.is_ascii_alphanumeric() || matches!(it, '_' | '#') || !it.is_ascii()
        }) {
            "" => self.error("a name"),
            word => Ok(word),
        }
    }

    /// One segment of a path: a word, `{closure#0}` or `promoted[0]`.
    pub fn segment(&mut self) -> Read<&'a str> {
        let start = *self;
        if self.sees("{") {
            self.until("}")?;
        } else if self.sees("promoted[") {
            self.until("]")?;
        } else {
            return self.word();
        }
        Ok(self.since(start))
    }

    /// Takes text up to a bracket that it does not open, or to where `stop` holds outside brackets.
    pub fn balanced(&mut self, stop: impl Fn(&str, &str) -> bool) -> &'a str {
        let mut depth = 0_usize;
        let text = self.rest;
        let end = text.char_indices().find(|&(at, letter)| {
            let (before, after) = text.split_at(at);
            let closes =
                matches!(letter, ')' | ']' | '}') || (letter == '>' && !before.ends_with('-'));
            if depth == 0 && (closes || stop(before, after)) {
                return true;
            }
            depth =
                depth + usize::from(matches!(letter, '(' | '[' | '{' | '<')) - usize::from(closes);
            false
        });
        self.take(end.map_or(text.len(), |(at, _)| at))
    }

    /// Takes text up to a bracket that it does not open, or to a semicolon outside brackets.
    pub fn last_element(&mut self) -> &'a str {
        let (mut depth, mut previous) = (0_usize, 0);
        for (at, &byte) in self.rest.as_bytes().iter().enumerate() {
            match byte {
                b'(' | b'[' | b'{' | b'<' => depth += 1,
                b'>' if previous == b'-' => {}
                b')' | b']' | b'}' | b'>' | b';' if depth == 0 => return self.take(at),
                b')' | b']' | b'}' | b'>' => depth -= 1,
                _ => {}
            }
            previous = byte;
        }
        self.take(self.rest.len())
    }

    /// Takes the rest of an open bracket, and its end.
    pub fn close(&mut self, end: &str) -> Read<&'a str> {
        let inside = self.balanced(|_, _| false);
        self.expect(end).map(|()| inside)
    }

    /// Elements between commas, up to and including `end`.
    pub fn list<T>(
        &mut self,
        end: &str,
        mut element: impl FnMut(&mut Self) -> Read<T>,
    ) -> Read<Vec<T>> {
        let mut elements = Vec::new();
        while !self.eat(end) {
            elements.push(element(self)?);
            if !self.eat(", ") && !self.eat(",") && !self.sees(end) {
                return self.error(&format!("`{end}`"));
            }
        }
        Ok(elements)
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        if self.depth == MAX_DEPTH {
            return Err(format!(
                "a type or place in it nests more than {MAX_DEPTH} deep"
            ));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Takes `file:1:2: 3:4`, and returns where it ends. A file's name may hold any character.
    pub fn span(&mut self) -> Read<SourcePoint> {
        let numbers = |cursor: &mut Cursor| -> Option<(u32, u32)> {
            let mut number = |before| cursor.eat(before).then(|| cursor.number::<u32>().ok())?;
            number(":")?;
            number(":")?;
            Some((number(": ")?, number(":")?))
        };
        for (at, _) in self.rest.match_indices(':') {
            let mut after = Cursor::new(&self.rest[at..]);
            if let Some((line, column)) = numbers(&mut after) {
                let file = self.rest[..at].into();
                self.rest = after.rest;
                return Ok(SourcePoint { file, line, column });
            }
        }
        self.error("a span")
    }
}
