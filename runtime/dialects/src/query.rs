//! Bounds on jq and JMESPath queries. The libraries that read them recurse on brackets and on
//! operators alike, so a query is measured before they see it.

use pipesmith_core::{Error, Result, error};

const MAX_NESTING: usize = 100;
/// An unoptimised parser takes up to 15 KiB of stack for each.
const MAX_PARTS: usize = 10_000;
/// A comma takes far less stack, and a table of data has many.
const COMMAS_PER_PART: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Jq,
    JmesPath,
}

/// A limit that a query passes, and the byte at which it does.
#[derive(Debug)]
pub struct Excess {
    pub at: usize,
    pub error: Error,
}

/// The whole query, or what is in one pair of brackets. Sizes are in commas.
#[derive(Default)]
struct Level {
    size: usize,
    /// Of the brackets in it, only the largest count: no path down the tree enters two.
    largest_inner: usize,
    /// Whether it is a `\(..)`, after which its string goes on.
    is_in_string: bool,
}

impl Language {
    /// Refuses a query whose tree could be too deep. Strings, numbers and comments count for nothing.
    pub fn measure(self, query: &str) -> Result<(), Excess> {
        let (mut level, mut outer) = (Level::default(), Vec::new());
        let mut rest = query.as_bytes();
        while let [byte, after @ ..] = rest {
            let at = query.len() - rest.len();
            rest = after;
            let mut quote = None;
            match byte {
                b'"' => quote = Some(b'"'),
                b'\'' | b'`' if self == Self::JmesPath => quote = Some(*byte),
                b'#' if self == Self::Jq => rest = after_comment(rest),
                b'(' | b'[' | b'{' => level.open(&mut outer, false),
                b')' | b']' | b'}' => quote = level.close(&mut outer).then_some(b'"'),
                b',' => level.size += 1,
                b'.' if rest.first().is_some_and(u8::is_ascii_digit) => {}
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                    let word = rest.iter().take_while(|&&next| next.is_ascii_alphanumeric() || next == b'_');
                    rest = &rest[word.count()..];
                    level.size += COMMAS_PER_PART;
                }
                _ if byte.is_ascii_punctuation() && *byte != b':' => level.size += COMMAS_PER_PART,
                _ => {}
            }
            if quote.is_some_and(|quote| self.skip_string(&mut rest, quote)) {
                level.open(&mut outer, true);
            }
            if outer.len() > MAX_NESTING {
                return Err(Excess { at, error: error!("nested deeper than the limit of {MAX_NESTING}") });
            }
            level.check(at)?;
        }
        // A parser descends into brackets before it finds that they are never closed.
        while !outer.is_empty() {
            level.close(&mut outer);
        }
        level.check(query.len())
    }

    /// Skips to the end of a string, or else to a query inside it. Gives whether it found a query.
    fn skip_string(self, rest: &mut &[u8], quote: u8) -> bool {
        while let Some(&byte) = rest.split_off_first().filter(|&&byte| byte != quote) {
            if byte == b'\\' && rest.split_off_first() == Some(&b'(') && self == Self::Jq {
                return true;
            }
        }
        false
    }
}

impl Level {
    fn total(&self) -> usize {
        self.size + self.largest_inner
    }

    fn open(&mut self, outer: &mut Vec<Self>, is_in_string: bool) {
        self.size += COMMAS_PER_PART;
        outer.push(std::mem::replace(self, Self { is_in_string, ..Self::default() }));
    }

    /// Gives whether a string goes on.
    fn close(&mut self, outer: &mut Vec<Self>) -> bool {
        let Some(enclosing) = outer.pop() else { return false };
        let inner = std::mem::replace(self, enclosing);
        self.largest_inner = self.largest_inner.max(inner.total());
        inner.is_in_string
    }

    fn check(&self, at: usize) -> Result<(), Excess> {
        if self.total() <= MAX_PARTS * COMMAS_PER_PART {
            return Ok(());
        }
        let error = error!("longer than the limit of {MAX_PARTS} names, operators and brackets in a row");
        Err(Excess { at, error })
    }
}

/// A jq comment goes on past a line that ends in an odd number of backslashes.
fn after_comment(mut rest: &[u8]) -> &[u8] {
    loop {
        rest = match rest {
            [b'\\', b'\r', b'\n', more @ ..] | [b'\\', _, more @ ..] => more,
            [b'\n', ..] | [] => return rest,
            [_, more @ ..] => more,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::Language::{JmesPath, Jq};

    #[test]
    fn a_query_is_refused_where_it_passes_a_limit() {
        for (language, start, repeated, at) in [
            (Jq, "", "[", 100),
            (Jq, "", r#"(")"+"#, 500),
            (Jq, "", r#""\("#, 300),
            (Jq, "", "-", 10_000),
            (Jq, "", "try ", 40_000),
            (Jq, "", "1,", 200_001),
            (Jq, "# \\\n\"\n", "-", 10_006),
            (JmesPath, r"'\'('", "!", 10_005),
            (JmesPath, "", "[:]", 30_002),
        ] {
            let query = start.to_owned() + &repeated.repeat(200_000);
            assert_eq!(language.measure(&query).unwrap_err().at, at, "{repeated}");
        }
    }

    #[test]
    fn what_is_in_brackets_adds_to_what_is_around_them() {
        let half = "-".repeat(6000);
        assert!(Jq.measure(&format!("({half}1) + ({half}1)")).is_ok());
        assert!(Jq.measure(&format!("{half}({half}1)")).is_err());
        assert!(Jq.measure(&format!("{half}({half}1")).is_err());
    }

    #[test]
    fn a_large_table_of_data_is_within_the_limits() {
        let entries = r#""a-b": "(c/d", "e": 1.5, "#.repeat(40_000);
        assert!(Jq.measure(&format!(r#"{{{entries}}}["\(.id)-x"]"#)).is_ok());
        assert!(JmesPath.measure(&format!("`[{}]`", "[true],".repeat(50_000))).is_ok());
    }
}
