//! A position in the text, and the lexical rules. Spaces and line breaks matter in Bloblang, and
//! differently from place to place, so there is no separate tokenizer.

use super::MAX_NESTING;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    source: &'t str,
    pub at: usize,
}

pub(super) fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl<'t> Cursor<'t> {
    pub fn new(source: &'t str) -> Self {
        Self { source, at: 0 }
    }

    pub fn rest(&self) -> &'t str {
        &self.source[self.at..]
    }

    pub fn since(&self, start: usize) -> &'t str {
        &self.source[start..self.at]
    }

    pub fn at_end(&self) -> bool {
        self.at == self.source.len()
    }

    pub fn sees(&self, token: &str) -> bool {
        self.rest().starts_with(token)
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let seen = self.sees(token);
        if seen {
            self.at += token.len();
        }
        seen
    }

    pub fn take_while(&mut self, accept: impl Fn(char) -> bool) -> &'t str {
        let start = self.at;
        self.at += self.rest().find(|c| !accept(c)).unwrap_or(self.rest().len());
        self.since(start)
    }

    /// Runs `read`, and steps back if it finds nothing.
    pub fn attempt(&mut self, read: impl FnOnce(&mut Self) -> bool) -> bool {
        let start = self.at;
        let found = read(self);
        if !found {
            self.at = start;
        }
        found
    }

    /// Runs `read` without moving.
    pub fn ahead<T>(mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        read(&mut self)
    }

    /// Letters, digits and underscores; possibly none.
    pub fn word(&mut self) -> &'t str {
        self.take_while(is_word_char)
    }

    pub fn digits(&mut self) -> bool {
        !self.take_while(|c| c.is_ascii_digit()).is_empty()
    }

    /// Skips spaces and tabs, and tells whether there were any.
    pub fn spaces(&mut self) -> bool {
        !self.take_while(|c| c == ' ' || c == '\t').is_empty()
    }

    /// A word that is only a keyword when a space follows it.
    pub fn keyword(&mut self, keyword: &str) -> bool {
        self.attempt(|c| c.eat(keyword) && c.spaces())
    }

    /// A line break, with the spaces and the comment before it.
    pub fn line_break(&mut self) -> bool {
        self.attempt(|c| {
            c.spaces();
            if c.eat("#") {
                c.take_while(|c| c != '\n');
            }
            c.eat("\n") || c.eat("\r\n")
        })
    }

    /// Skips spaces, line breaks and comments.
    pub fn blanks(&mut self) {
        while self.line_break() {}
        self.spaces();
    }

    /// `token`, later on this line.
    pub fn eat_after_spaces(&mut self, token: &str) -> bool {
        self.attempt(|c| {
            c.spaces();
            c.eat(token)
        })
    }

    /// `token`, on this line or a later one.
    pub fn eat_after_blanks(&mut self, token: &str) -> bool {
        self.attempt(|c| {
            c.blanks();
            c.eat(token)
        })
    }

    /// Moves past the next `token`, if there is one.
    pub fn skip_past(&mut self, token: &str) -> bool {
        let found = self.rest().find(token);
        self.at += found.map_or(0, |offset| offset + token.len());
        found.is_some()
    }

    /// From just inside a quoted string, moves past the quote that closes it on this line.
    pub fn close_quote(&mut self) -> bool {
        let mut escaped = false;
        for (offset, c) in self.rest().char_indices() {
            match c {
                '\n' => break,
                '"' if !escaped => {
                    self.at += offset + 1;
                    return true;
                }
                _ => escaped = c == '\\' && !escaped,
            }
        }
        false
    }

    /// At a `{` after `match`: whether it opens the cases, rather than an object to match on.
    /// Looking for the first `=>` or `:` spares parsing the text both ways.
    pub fn opens_cases(mut self) -> bool {
        let mut depth = 0_usize;
        while let Some(c) = self.rest().chars().next() {
            if self.eat("\"\"\"") {
                self.skip_past("\"\"\"");
                continue;
            }
            self.at += c.len_utf8();
            match c {
                '"' => _ = self.close_quote(),
                '#' => _ = self.skip_past("\n"),
                // The parser is about to refuse it, whichever it is.
                _ if depth > MAX_NESTING => break,
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' | ':' if depth == 1 => return false,
                ')' | ']' | '}' => depth -= 1,
                '=' if depth == 1 && self.sees(">") => break,
                _ => {}
            }
        }
        true
    }
}
