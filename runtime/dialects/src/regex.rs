//! Go's regular expressions, read by rewriting them in Rust's dialect.
//!
//! The two differ in what is ASCII (`\d \w \s \b`), in what is literal (a stray `{`, `\<`, and `[`,
//! `&&` or `~~` in a class) and in what exists (`\Q..\E`, octal escapes, repeated group names).

use pipesmith_core::{Result, bail, error};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::Hir;

const MAX_REPEAT: u32 = 1000;

pub struct Syntax {
    pub hir: Hir,
    /// The name of each group, from group 0, which is the whole match.
    pub names: Vec<Option<String>>,
}

pub fn parse(pattern: &[u8]) -> Result<Syntax> {
    translate(pattern).map_err(|cause| {
        cause.context(format_args!("invalid regular expression `{}`", String::from_utf8_lossy(pattern)))
    })
}

fn translate(pattern: &[u8]) -> Result<Syntax> {
    let rest = str::from_utf8(pattern).map_err(|_| error!("it is not UTF-8"))?;
    let mut translator = Translator { rest, out: String::new(), names: vec![None] };
    translator.pattern()?;
    let hir = ParserBuilder::new().utf8(false).build().parse(&translator.out);
    // The parser's full message would quote the rewritten pattern, which the user never saw.
    let hir = hir.map_err(|failure| match failure {
        regex_syntax::Error::Parse(failure) => error!("{}", failure.kind()),
        regex_syntax::Error::Translate(failure) => error!("{}", failure.kind()),
        other => error!("{other}"),
    })?;
    Ok(Syntax { hir, names: translator.names })
}

struct Translator<'p> {
    rest: &'p str,
    out: String,
    names: Vec<Option<String>>,
}

impl<'p> Translator<'p> {
    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: &str) -> Option<&'p str> {
        let (before, after) = self.rest.split_once(end)?;
        self.rest = after;
        Some(before)
    }

    fn literal(&mut self, character: char) {
        if regex_syntax::is_meta_character(character) {
            self.out.push('\\');
        }
        self.out.push(character);
    }

    fn pattern(&mut self) -> Result<()> {
        let mut after_repetition = false;
        loop {
            let repeats = self.repetition()?;
            if repeats && after_repetition {
                bail!("a repetition can't be repeated; put the first in parentheses");
            }
            after_repetition = repeats;
            if repeats || self.named_class()? {
                continue;
            }
            match self.next() {
                None => return Ok(()),
                Some('(') => self.group()?,
                Some('[') => self.class()?,
                Some('\\') => self.escape()?,
                Some(operator @ (')' | '|' | '^' | '$' | '.')) => self.out.push(operator),
                Some(other) => self.literal(other),
            }
        }
    }

    /// Copies a repetition operator, if one is next.
    fn repetition(&mut self) -> Result<bool> {
        let length = match self.rest.as_bytes().first() {
            Some(b'*' | b'+' | b'?') => 1,
            Some(b'{') => match counted_repetition(self.rest) {
                Some((_, most)) if most > MAX_REPEAT => bail!("a repeat count is above {MAX_REPEAT}"),
                Some((length, _)) => length,
                None => return Ok(false),
            },
            _ => return Ok(false),
        };
        let (operator, rest) = self.rest.split_at(length);
        self.out.push_str(operator);
        self.rest = rest;
        if self.eat("?") {
            self.out.push('?');
        }
        Ok(true)
    }

    fn group(&mut self) -> Result<()> {
        if ["?=", "?!", "?<=", "?<!"].iter().any(|opening| self.rest.starts_with(opening)) {
            bail!("look-ahead and look-behind are not supported");
        }
        let name = if self.eat("?P<") || self.eat("?<") {
            let is_word = |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let name = self.until(">").filter(|name| !name.is_empty()).filter(is_word);
            Some(name.ok_or_else(|| error!("a group's name must be letters, digits and underscores"))?)
        } else if self.eat("?") {
            return self.flags();
        } else {
            None
        };
        self.names.push(name.map(str::to_owned));
        self.out.push('(');
        Ok(())
    }

    fn flags(&mut self) -> Result<()> {
        if self.eat(")") {
            return Ok(());
        }
        self.out.push_str("(?");
        loop {
            match self.next() {
                Some(flag @ ('i' | 'm' | 's' | 'U' | '-')) => self.out.push(flag),
                Some(end @ (':' | ')')) => {
                    self.out.push(end);
                    return Ok(());
                }
                _ => bail!("the flags after `(?` are i, m, s and U"),
            }
        }
    }

    fn escape(&mut self) -> Result<()> {
        for (letter, assertion) in [("A", r"\A"), ("z", r"\z"), ("b", r"(?-u:\b)"), ("B", r"(?-u:\B)")] {
            if self.eat(letter) {
                self.out.push_str(assertion);
                return Ok(());
            }
        }
        if self.eat("Q") {
            let quoted = self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
            regex_syntax::escape_into(quoted, &mut self.out);
        } else {
            let character = self.escaped_character()?;
            self.literal(character);
        }
        Ok(())
    }

    fn escaped_character(&mut self) -> Result<char> {
        let is_octal = |character: char| character.is_digit(8);
        let escaped = self.rest;
        let (digits, radix) = match self.next().ok_or_else(|| error!("it ends with a backslash"))? {
            'a' => return Ok('\x07'),
            'f' => return Ok('\x0c'),
            'n' => return Ok('\n'),
            'r' => return Ok('\r'),
            't' => return Ok('\t'),
            'v' => return Ok('\x0b'),
            'x' if self.eat("{") => (self.until("}").unwrap_or_default(), 16),
            'x' => {
                let digits;
                (digits, self.rest) = self.rest.split_at_checked(2).unwrap_or_default();
                (digits, 16)
            }
            '1'..='9' if !self.rest.starts_with(is_octal) => bail!("backreferences are not supported"),
            '0'..='7' => {
                let digits;
                (digits, self.rest) =
                    escaped.split_at(escaped.chars().take(3).take_while(|c| is_octal(*c)).count());
                (digits, 8)
            }
            other if other.is_ascii() && !other.is_ascii_alphanumeric() => return Ok(other),
            other => bail!("there is no escape `\\{other}`"),
        };
        let code = u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'));
        code.and_then(char::from_u32).ok_or_else(|| error!("`\\x{digits}` is not a character"))
    }

    /// Rewrites `\d`, `\pL` or the like, if one is next, in a form that also fits inside a class.
    fn named_class(&mut self) -> Result<bool> {
        let [b'\\', letter, ..] = *self.rest.as_bytes() else { return Ok(false) };
        let negated = letter.is_ascii_uppercase();
        let members = match letter.to_ascii_lowercase() {
            b'd' => "0-9",
            b's' => r"\t\n\f\r ",
            b'w' => "0-9A-Za-z_",
            b'p' => return self.unicode_class(negated).map(|()| true),
            _ => return Ok(false),
        };
        self.rest = &self.rest[2..];
        self.out.extend([if negated { "[^" } else { "[" }, members, "]"]);
        Ok(true)
    }

    fn unicode_class(&mut self, negated: bool) -> Result<()> {
        self.rest = &self.rest[2..];
        let name =
            if self.eat("{") { self.until("}").map(str::to_owned) } else { self.next().map(String::from) };
        let name = name.ok_or_else(|| error!("`\\p` needs the name of a Unicode class"))?;
        let opening = if negated == name.starts_with('^') { r"\p{" } else { r"\P{" };
        self.out.extend([opening, name.strip_prefix('^').unwrap_or(&name), "}"]);
        Ok(())
    }

    fn class(&mut self) -> Result<()> {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out.push_str(opening);
        // The first member may be `]`, so the end is looked for only after it.
        loop {
            if !self.posix_class()? && !self.named_class()? {
                self.class_character()?;
                if !self.rest.starts_with("-]") && self.eat("-") {
                    self.out.push('-');
                    self.class_character()?;
                }
            }
            if self.eat("]") {
                self.out.push(']');
                return Ok(());
            }
        }
    }

    fn posix_class(&mut self) -> Result<bool> {
        let Some((name, rest)) = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) else {
            return Ok(false);
        };
        if regex_syntax::ast::ClassAsciiKind::from_name(name.strip_prefix('^').unwrap_or(name)).is_none() {
            bail!("there is no class `[:{name}:]`");
        }
        self.out.extend(["[:", name, ":]"]);
        self.rest = rest;
        Ok(true)
    }

    fn class_character(&mut self) -> Result<()> {
        let character = match self.next().ok_or_else(|| error!("a `[` is not closed"))? {
            '\\' => self.escaped_character()?,
            other => other,
        };
        self.literal(character);
        Ok(())
    }
}

/// The length and the greatest count of the `{n}`, `{n,}` or `{n,m}` that `text` starts with.
fn counted_repetition(text: &str) -> Option<(usize, u32)> {
    let count = |digits: &str| {
        let canonical = digits == "0" || digits.starts_with(|first| matches!(first, '1'..='9'));
        (canonical && !digits.contains(',')).then(|| digits.parse().unwrap_or(u32::MAX))
    };
    let inside = text.strip_prefix('{')?;
    let (inside, rest) = inside.split_at(inside.find(|c: char| !c.is_ascii_digit() && c != ',')?);
    let most = match inside.split_once(',') {
        None => count(inside)?,
        Some((least, "")) => count(least)?,
        Some((least, most)) => count(least)?.max(count(most)?),
    };
    rest.starts_with('}').then_some((inside.len() + 2, most))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rewrites_what_go_reads_differently() {
        for (go, rust) in [
            (r"\d\S", r"[0-9][^\t\n\f\r ]"),
            (r"\Qa.b\E+", r"a\.b+"),
            (r"\101\x42\x{43}", "ABC"),
            (r"a{,2}b{2,}{", r"a\{,2\}b{2,}\{"),
            (r"\<[a&&b[]", r"<[ab\&\[]"),
            (r"[]\w-][[:^digit:]]", r"[\]0-9A-Za-z_\-][^0-9]"),
            (r"\p{^Greek}\pL", r"\P{Greek}\pL"),
        ] {
            assert_eq!(parse(go.as_bytes()).unwrap().hir, regex_syntax::parse(rust).unwrap(), "{go}");
        }
    }

    #[test]
    fn keeps_repeated_names() {
        let names = parse(b"(?P<n>a)(?:b)(c)(?<n>d)").unwrap().names;
        assert_eq!(names, [None, Some("n".into()), None, Some("n".into())]);
    }

    #[test]
    fn refuses_what_go_refuses() {
        for (pattern, cause) in [
            ("a**", "can't be repeated"),
            ("a{1001}", "above 1000"),
            ("(?=a)", "look-ahead"),
            (r"(a)\1", "backreferences"),
            ("(?x)a", "flags"),
            (r"\u0041", r"no escape `\u`"),
            ("[a", "not closed"),
            ("(a", "unclosed group"),
            ("[[:letter:]]", "no class"),
        ] {
            let message = parse(pattern.as_bytes()).err().unwrap().to_string();
            assert!(message.contains(cause), "{pattern}: {message}");
        }
    }
}
