//! Awkward payloads. Most are objects whose keys tell their types, so that mappings can be well typed.

use super::generator::Generator;

const INTEGERS: &[&str] = &[
    "0",
    "1",
    "2",
    "3",
    "5",
    "-1",
    "-7",
    "12",
    "255",
    "1000000",
    "1700000000",
    "-0",
    "9007199254740993",
    "9223372036854775807",
    "-9223372036854775808",
];
const FLOATS: &[&str] = &["0.5", "1.50", "-2.5", "3.0", "1e2", "1E-7", "0.1", "1234567.125", "-0.75"];
const EXTREME_NUMBERS: &[&str] =
    &["0.0", "-0.0", "1e21", "1e308", "1e999", "18446744073709551615", "123456789012345678901234567890"];
const STRINGS: &[&[u8]] = &[
    b"",
    b"a",
    b"b",
    b"tea, Cake",
    b" padded\\t",
    b"12",
    b"-3.5",
    b"true",
    b"o.s",
    b"<a href='x'>&amp;</a>",
    b"stra\xc3\x9fe \xc3\x89",
    b"\\u00e9\\ud83d\\ude00",
    b"lone \\ud800",
    b"bad \xff\xc3",
    b"q\\\"\\\\\\n\\u2028",
    b"a/b/../c.txt",
    b"010",
];
const TIMES: &[&str] = &[
    "2024-01-31T23:59:59Z",
    "1969-12-31T12:00:00.25+05:30",
    "2030-03-31T00:30:00-08:00",
    "2000-02-29T06:07:08.000009Z",
];
const NOT_OBJECTS: &[&[u8]] = &[
    b"",
    b" ",
    b"plain text",
    b"\xff\xfe",
    b"{\"s\":\"a\"",
    b"{\"i\":1} {}",
    b"{\"i\":1,\"x\":[01]}",
    b"[1,\"a\",{\"i\":2}]",
    b" 12.50 ",
    b"true",
    b"{}",
    b"\xef\xbb\xbf{}",
];
/// Benthos mangles these in a `mutation`.
const BARE_VALUES: &[&[u8]] = &[b"null", b"\"text\""];

impl Generator {
    pub fn document(&mut self) -> Vec<u8> {
        match self.below(24) {
            0 | 1 => self.pick(NOT_OBJECTS).to_vec(),
            2 if !self.avoids_differences => self.pick(BARE_VALUES).to_vec(),
            _ => self.record(&["s", "i", "f", "b", "t", "x", "ns", "ss", "os", "o"]),
        }
    }

    /// Now and then a key is missing, repeated, spelt with an escape, or of another type.
    fn record(&mut self, keys: &[&str]) -> Vec<u8> {
        let mut entries = Vec::new();
        for &key in keys {
            let (spelling, types) = match self.below(60) {
                0 => continue,
                1 => (key.to_owned(), vec!["x"]),
                2 | 3 => (key.to_owned(), vec!["x", key]),
                4 => (format!("\\u{:04x}{}", key.as_bytes()[0], &key[1..]), vec![key]),
                _ => (key.to_owned(), vec![key]),
            };
            for like in types {
                entries.push([format!("\"{spelling}\": ").into_bytes(), self.value_for(like)].concat());
            }
        }
        enclosed(b"{", &entries, b"}")
    }

    fn value_for(&mut self, key: &str) -> Vec<u8> {
        let array = |items: Vec<Vec<u8>>| enclosed(b"[", &items, b"]");
        match key {
            "s" => [b"\"".as_slice(), self.pick(STRINGS), b"\""].concat(),
            "t" => format!("\"{}\"", self.pick(TIMES)).into(),
            "i" if self.one_in(3) => self.pick(INTEGERS).into(),
            "i" => self.below(4).to_string().into(),
            "f" if !self.avoids_differences && self.one_in(5) => self.pick(EXTREME_NUMBERS).into(),
            "f" => self.pick(FLOATS).into(),
            "b" => self.pick(&["true", "false"]).into(),
            "n" => self.value_like(&["i", "f"]),
            "ns" => array(self.several(0, 4, |this| this.value_for("n"))),
            "ss" => array(self.several(0, 3, |this| this.value_for("s"))),
            "os" => array(self.several(0, 2, |this| this.record(&["s", "i"]))),
            "o" => self.record(&["s", "i", "f", "b", "ns"]),
            _ if self.one_in(4) => self.pick(&["null", "null", "{}", "[[],[null,[1]]]"]).into(),
            _ => self.value_like(&["s", "i", "f", "b", "ss", "os"]),
        }
    }

    fn value_like(&mut self, keys: &[&str]) -> Vec<u8> {
        let key = self.pick(keys);
        self.value_for(key)
    }
}

fn enclosed(open: &[u8], parts: &[Vec<u8>], close: &[u8]) -> Vec<u8> {
    [open, parts.join(&b',').as_slice(), close].concat()
}
