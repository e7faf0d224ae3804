//! A line being read, and the fields that were found in it.

use pipesmith_core::{Arena, Entry, Error, Result, Timestamp, Value, error};

const MAX_PRIORITY: i64 = 191;

pub struct Line<'a> {
    pub rest: &'a [u8],
    pub arena: &'a Arena,
    length: usize,
    fields: Vec<Entry<'a>>,
}

impl<'a> Line<'a> {
    pub fn new(text: &'a [u8], arena: &'a Arena) -> Self {
        Self { rest: text, arena, length: text.len(), fields: Vec::with_capacity(11) }
    }

    pub fn into_document(self) -> Value<'a> {
        self.arena.object(self.fields)
    }

    pub fn expected(&self, what: &str) -> Error {
        error!("not syslog: expected {what} near byte {}", self.length - self.rest.len())
    }

    pub fn eat(&mut self, byte: u8) -> bool {
        self.rest.first() == Some(&byte) && self.rest.split_off_first().is_some()
    }

    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(byte)))) }
    }

    /// From one to `max` bytes that are `allowed`.
    pub fn token(&mut self, what: &str, max: usize, allowed: fn(&u8) -> bool) -> Result<&'a [u8]> {
        let length = self.rest.iter().take_while(|byte| allowed(byte)).count();
        if !(1..=max).contains(&length) {
            return Err(self.expected(what));
        }
        let token;
        (token, self.rest) = self.rest.split_at(length);
        Ok(token)
    }

    /// Up to three digits, with no leading zero.
    pub fn number(&mut self, what: &str) -> Result<i64> {
        match self.token(what, 3, u8::is_ascii_digit)? {
            [b'0', _, ..] => Err(self.expected(what)),
            digits => Ok(digits.iter().fold(0, |number, digit| number * 10 + i64::from(digit - b'0'))),
        }
    }

    pub fn priority(&mut self) -> Result<()> {
        self.expect(b'<')?;
        let priority = self.number("a priority")?;
        if priority > MAX_PRIORITY {
            return Err(self.expected("a priority from 0 to 191"));
        }
        self.set("priority", Value::Int(priority));
        self.set("facility", Value::Int(priority / 8));
        self.set("severity", Value::Int(priority % 8));
        self.expect(b'>')
    }

    /// An RFC 3339 time of at most `fraction_digits` places.
    pub fn rfc3339(&mut self, fraction_digits: usize) -> Result<()> {
        let text = self.token("a timestamp", usize::MAX, u8::is_ascii_graphic)?;
        let fraction =
            text.iter().skip_while(|&&byte| byte != b'.').skip(1).take_while(|byte| byte.is_ascii_digit());
        let time = Timestamp::parse_rfc3339(text).filter(|_| fraction.count() <= fraction_digits);
        self.set_timestamp(&time.ok_or_else(|| self.expected("a timestamp"))?);
        Ok(())
    }

    pub fn set(&mut self, name: &'static str, value: Value<'a>) {
        self.fields.push(Entry::new(name.as_bytes(), value));
    }

    /// A lone `-` means that the field is absent.
    pub fn set_text(&mut self, name: &'static str, text: &'a [u8]) {
        if !matches!(text, b"" | b"-") {
            self.set(name, Value::String(text));
        }
    }

    pub fn set_timestamp(&mut self, time: &Timestamp) {
        let mut text = Vec::new();
        time.write_rfc3339(&mut text);
        self.set("timestamp", self.arena.string(&text));
    }
}
