//! `format`, which is Go's `Sprintf`. A verb that doesn't suit its argument is printed, and never fails.

mod numbers;
mod values;

use pipesmith_core::{Arena, Result, Value};
use pipesmith_methods::runes::Runes;

const MAX_WIDTH: usize = 1_000_000;

/// A verb's flags, width and precision.
#[derive(Clone, Copy, Default)]
struct Spec {
    left: bool,
    plus: bool,
    space: bool,
    sharp: bool,
    /// `%#v`, for Go's own syntax.
    as_source: bool,
    zeros: bool,
    width: usize,
    precision: Option<usize>,
}

struct Printer<'a> {
    arena: &'a Arena,
    spec: Spec,
    out: Vec<u8>,
}

/// What is left of the template, and which argument is next.
struct Template<'t, 'a> {
    rest: &'t [u8],
    arguments: &'t [Value<'a>],
    next: usize,
    reordered: bool,
    bad_index: bool,
}

pub fn format<'a>(arena: &'a Arena, target: Value<'a>, arguments: &[Value<'a>]) -> Result<Value<'a>> {
    arguments.iter().try_for_each(|argument| argument.check_extent())?;
    let mut template =
        Template { rest: target.spelled(arena)?, arguments, next: 0, reordered: false, bad_index: false };
    let mut printer =
        Printer { arena, spec: Spec::default(), out: Vec::with_capacity(template.rest.len() + 32) };
    while let Some(percent) = template.rest.iter().position(|&byte| byte == b'%') {
        printer.out.extend_from_slice(&template.rest[..percent]);
        template.rest = &template.rest[percent + 1..];
        template.verb(&mut printer)?;
        printer.check_size()?;
    }
    printer.out.extend_from_slice(template.rest);
    if !template.reordered && template.next < arguments.len() {
        printer.spec = Spec::default();
        for (index, &extra) in arguments[template.next..].iter().enumerate() {
            printer.write(if index == 0 { "%!(EXTRA " } else { ", " });
            printer.with_type(extra)?;
        }
        printer.write(")");
    }
    printer.check_size()?;
    Ok(arena.string(&printer.out))
}

impl<'a> Template<'_, 'a> {
    fn eat(&mut self, byte: u8) -> bool {
        self.rest.strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }

    fn argument(&mut self) -> Option<Value<'a>> {
        self.arguments.get(self.next).copied().inspect(|_| self.next += 1)
    }

    /// Reads what follows a `%`, and prints it.
    fn verb(&mut self, printer: &mut Printer<'a>) -> Result<()> {
        self.bad_index = false;
        printer.spec = self.spec(printer);
        self.index();
        let Some(verb) = self.character() else {
            printer.write("%!(NOVERB)");
            return Ok(());
        };
        if verb == '%' {
            printer.write("%");
        } else if self.bad_index {
            printer.write(&format!("%!{verb}(BADINDEX)"));
        } else if let Some(argument) = self.argument() {
            if verb == 'v' {
                printer.spec =
                    Spec { as_source: printer.spec.sharp, sharp: false, plus: false, ..printer.spec };
            }
            printer.argument(argument, verb)?;
        } else {
            printer.write(&format!("%!{verb}(MISSING)"));
        }
        Ok(())
    }

    fn character(&mut self) -> Option<char> {
        let (character, bytes) = Runes(self.rest).next()?;
        self.rest = &self.rest[bytes.len()..];
        Some(character)
    }

    fn spec(&mut self, printer: &mut Printer) -> Spec {
        let mut spec = Spec::default();
        while let Some((flag, rest)) = self.rest.split_first() {
            *match flag {
                b'-' => &mut spec.left,
                b'+' => &mut spec.plus,
                b' ' => &mut spec.space,
                b'#' => &mut spec.sharp,
                b'0' => &mut spec.zeros,
                _ => break,
            } = true;
            self.rest = rest;
        }
        match self.count() {
            Some(width) => (spec.width, spec.left) = (width.unsigned_abs() as usize, spec.left || width < 0),
            None => printer.write("%!(BADWIDTH)"),
        }
        if self.rest.len() > 1 && self.eat(b'.') {
            spec.precision = self.count().and_then(|precision| precision.try_into().ok());
            if spec.precision.is_none() {
                printer.write("%!(BADPREC)");
            }
        }
        spec.zeros &= !spec.left;
        spec
    }

    /// A width or precision: digits, or `*` for an argument. `None` if it is not a small integer.
    fn count(&mut self) -> Option<i64> {
        self.index();
        let count = if self.eat(b'*') { self.argument()?.numeric() } else { Value::Int(self.digits()) };
        match count {
            Value::Int(count) if count.unsigned_abs() <= MAX_WIDTH as u64 => Some(count),
            _ => None,
        }
    }

    fn digits(&mut self) -> i64 {
        let digits;
        (digits, self.rest) =
            self.rest.split_at(self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        digits
            .iter()
            .fold(0, |number: i64, digit| number.saturating_mul(10).saturating_add((digit - b'0').into()))
    }

    /// `[2]` makes the second argument the next.
    fn index(&mut self) {
        if !self.eat(b'[') {
            return;
        }
        self.reordered = true;
        let index = self.digits() as usize;
        if self.rest.starts_with(b"]") && (1..=self.arguments.len()).contains(&index) {
            self.next = index - 1;
        } else {
            self.bad_index = true;
        }
        self.rest = &self.rest[self.rest.iter().position(|&byte| byte == b']').map_or(0, |end| end + 1)..];
    }
}

impl Printer<'_> {
    /// A width makes a few bytes of template into a megabyte, so this follows every verb and member.
    fn check_size(&self) -> Result<()> {
        self.arena.reserve(self.out.len())
    }

    fn write(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    fn pad(&mut self, text: &[u8]) {
        self.pad_with(text, if self.spec.zeros { b'0' } else { b' ' });
    }

    fn pad_with(&mut self, text: &[u8], padding: u8) {
        let missing =
            if self.spec.width == 0 { 0 } else { self.spec.width.saturating_sub(Runes(text).count()) };
        let (before, after) = if self.spec.left { (0, missing) } else { (missing, 0) };
        self.out.resize(self.out.len() + before, padding);
        self.out.extend_from_slice(text);
        self.out.resize(self.out.len() + after, padding);
    }
}

#[cfg(test)]
mod tests {
    use pipesmith_core::{Entry, Timestamp, limits};

    use super::*;

    fn check(template: &str, argument: Value, expected: &str) {
        let arena = Arena::new();
        let arguments = vec![argument; template.matches('%').count()];
        let text = format(&arena, Value::str(template), &arguments).unwrap();
        assert_eq!(String::from_utf8_lossy(text.as_text().unwrap()), expected);
    }

    #[test]
    fn prints_each_kind() {
        check("%+06d|%-4d|%#x|%.4b|%c|%q|%U", Value::Int(75), "+00075|75  |0x4b|1001011|K|'K'|U+004B");
        check("%08.2f|%.1e|%g|%.2g|%v", Value::Float(-1234.5), "-1234.50|-1.2e+03|-1234.5|-1.2e+03|-1234.5");
        check("%#.3g|%x|%.0x", Value::Float(1.5), "1.50|0x1.8p+00|0x1p+01");
        check("%4s|%.1s|%q|%+q|% X", Value::str("øy"), r#"  øy|ø|"øy"|"\u00f8y"|C3 B8 79"#);
        let entries = [Entry::new(b"k", Value::Array(&[Value::Null, Value::Bool(true)]))];
        check("%v %T", Value::Object(&entries), "map[k:[<nil> true]] map[string]interface {}");
        check("%v", Value::Timestamp(&Timestamp::utc(61, 0)), "1970-01-01 00:01:01 +0000 UTC");
    }

    #[test]
    fn payload_numbers_suit_numeric_verbs() {
        check("%v|%.1f|%d", Value::Number(b"2.50"), "2.50|2.5|%!d(json.Number=2.50)");
        check("%03d|%.2f", Value::Number(b"7"), "007|7.00");
    }

    #[test]
    fn a_result_past_the_memory_limit_is_refused() {
        limits::set_max_message_bytes(1 << 20);
        let text = "x".repeat(8192);
        for (template, argument) in
            [("%8192v", Value::Null), ("%q", Value::str(&text)), ("%#v", Value::str(&text))]
        {
            let arena = Arena::new();
            let _nearly_all = arena.vec::<u8>(limits::max_working_bytes() - 4096);
            let result = format(&arena, Value::str(template), &[argument]);
            assert_eq!(result.err(), Some(limits::too_big()), "{template}");
        }
    }

    #[test]
    fn mistakes_are_printed() {
        check("%t %[9]d %", Value::Int(1), "%!t(int64=1) %!d(BADINDEX) %!(NOVERB)");
        check("%99999999d", Value::Int(1), "%!(BADWIDTH)1");
    }
}
