//! URLs and query strings.

use std::collections::BTreeMap;

use pipesmith_core::{Arena, Entry, Result, Value, bail};
use pipesmith_dialects::url::{Url, cut, unescape};

pub fn parse_url<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let url = Url::parse(target.spelled(arena)?)?;
    let text = |key: &'static str, text: &[u8]| Entry::new(key.as_bytes(), arena.string(text));
    let user = url.user.map(|(name, password)| {
        let password = password.map(|password| text("password", &password));
        Entry::new(b"user", arena.object([text("name", &name)].into_iter().chain(password)))
    });
    let parts = [
        text("fragment", &url.fragment.decoded),
        text("host", &url.host),
        text("opaque", url.opaque),
        text("path", &url.path.decoded),
        text("raw_fragment", url.fragment.raw),
        text("raw_path", url.path.raw),
        text("raw_query", url.raw_query),
        text("scheme", &url.scheme),
    ];
    Ok(arena.object(parts.into_iter().chain(user)))
}

pub fn parse_form<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let query: Vec<u8> =
        target.as_text()?.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
    if query.contains(&b';') {
        bail!("a `;` in a query must be escaped as %3B");
    }
    let mut fields = BTreeMap::new();
    for pair in query.split(|&byte| byte == b'&').filter(|pair| !pair.is_empty()) {
        let (key, value) = cut(pair, b'=');
        let values = fields.entry(arena.bytes(&unescape(key)?)).or_insert_with(|| arena.vec(1));
        values.push(arena.string(&unescape(value.unwrap_or_default())?));
        arena.check()?;
    }
    Ok(arena.object(fields.into_iter().map(|(key, values)| match values.into_bump_slice() {
        [only] => Entry::new(key, *only),
        several => Entry::new(key, Value::Array(several)),
    })))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::shown;

    #[test]
    fn splits_without_normalising() {
        let arena = Arena::new();
        assert_eq!(
            shown(parse_url(&arena, Value::str("FTP://a%40b:@Tide.example:21/x%2Fy/../?q=%zz#f%20g"))),
            r#"{"fragment":"f g","host":"Tide.example:21","opaque":"","path":"/x/y/../","raw_fragment":"","#
                .to_owned()
                + r#""raw_path":"/x%2Fy/../","raw_query":"q=%zz","scheme":"ftp","user":{"name":"a@b","password":""}}"#
        );
        for url in [":x", "a://b:port", "a://[::1", "a://b c", "/%g0", "\n"] {
            assert!(parse_url(&arena, Value::str(url)).is_err(), "{url}");
        }
    }

    #[test]
    fn an_error_shows_no_part_of_a_password() {
        let arena = Arena::new();
        for url in ["db://ann:kelp/9@host", "db://ann:kelp#9@host", "db://ann:kelp?9@host"] {
            assert_eq!(shown(parse_url(&arena, Value::str(url))), "the URL's port is not a number");
        }
    }

    #[test]
    fn gathers_repeated_keys() {
        let arena = Arena::new();
        assert_eq!(shown(parse_form(&arena, Value::str("b=1+%2B&&a&b=="))), r#"{"a":"","b":["1 +","="]}"#);
    }
}
