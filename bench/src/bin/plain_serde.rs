//! What `merge` is measured against: it decodes and encodes each record, and makes nothing durable.

use std::io::{BufRead, BufWriter, Write};

use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
struct Person {
    name: String,
    age: i32,
}

fn main() -> anyhow::Result<()> {
    let (mut input, mut output) = (std::io::stdin().lock(), BufWriter::new(std::io::stdout().lock()));
    let mut line = String::new();
    while input.read_line(&mut line)? > 0 {
        serde_json::to_writer(&mut output, &serde_json::from_str::<Person>(&line)?)?;
        output.write_all(b"\n")?;
        line.clear();
    }
    Ok(output.flush()?)
}
