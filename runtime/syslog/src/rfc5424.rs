//! RFC 5424: `<PRI>VERSION TIME HOST APP PROCID MSGID [DATA] MESSAGE`.

use pipesmith_core::{Entry, Result, Value};

use crate::line::Line;

/// Each name, with the most bytes that it may have.
const HEADER: [(&str, usize); 4] = [("hostname", 255), ("appname", 48), ("procid", 128), ("msgid", 32)];

pub fn parse(line: &mut Line) -> Result<()> {
    line.priority()?;
    match line.number("a version")? {
        0 => return Err(line.expected("a version")),
        version => line.set("version", Value::Int(version)),
    }
    line.expect(b' ')?;
    if !line.eat(b'-') {
        line.rfc3339(6)?;
    }
    for (name, max) in HEADER {
        line.expect(b' ')?;
        let text = line.token(name, max, u8::is_ascii_graphic)?;
        line.set_text(name, text);
    }
    line.expect(b' ')?;
    if !line.eat(b'-') {
        structured_data(line)?;
    }
    if !line.rest.is_empty() {
        line.expect(b' ')?;
        str::from_utf8(line.rest).map_err(|_| line.expected("a message in UTF-8"))?;
        if !line.rest.is_empty() {
            line.set("message", Value::String(line.rest));
        }
    }
    Ok(())
}

fn structured_data(line: &mut Line) -> Result<()> {
    let mut elements = Vec::new();
    line.expect(b'[')?;
    loop {
        let id = name(line)?;
        let mut parameters = Vec::new();
        while line.eat(b' ') {
            let key = name(line)?;
            line.expect(b'=')?;
            parameters.push(Entry::new(key, quoted(line)?));
        }
        line.expect(b']')?;
        elements.push(Entry::new(id, line.arena.object(parameters)));
        if !line.eat(b'[') {
            break;
        }
    }
    let count = elements.len();
    let data = line.arena.object(elements);
    if data.as_object()?.len() < count {
        return Err(line.expected("each element's id only once"));
    }
    line.set("structureddata", data);
    Ok(())
}

fn name<'a>(line: &mut Line<'a>) -> Result<&'a [u8]> {
    line.token("a name", 32, |byte| byte.is_ascii_graphic() && !b"=]\"".contains(byte))
}

fn quoted<'a>(line: &mut Line<'a>) -> Result<Value<'a>> {
    line.expect(b'"')?;
    let mut text = Vec::new();
    loop {
        let (byte, rest) = match line.rest {
            [b'\\', escaped @ (b'"' | b'\\' | b']'), rest @ ..] => (escaped, rest),
            [] | [b'"' | b'\\' | b']', ..] => return line.expect(b'"').map(|()| line.arena.string(&text)),
            [byte, rest @ ..] => (byte, rest),
        };
        text.push(*byte);
        line.rest = rest;
    }
}
