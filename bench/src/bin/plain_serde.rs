//! What `merge` is measured against: it decodes and encodes each record, and makes nothing durable.

use std::io::{BufRead, BufReader, BufWriter, Write};

use serde::{Deserialize, Serialize};

const BUFFER_BYTES: usize = 128 << 10;

#[derive(Deserialize, Serialize)]
struct Person {
    age: i32,
    name: String,
}

fn main() -> anyhow::Result<()> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, std::io::stdin().lock());
    let mut output = BufWriter::with_capacity(BUFFER_BYTES, std::io::stdout().lock());
    let mut line = String::new();
    while input.read_line(&mut line)? > 0 {
        serde_json::to_writer(&mut output, &serde_json::from_str::<Person>(&line)?)?;
        output.write_all(b"\n")?;
        line.clear();
    }
    Ok(output.flush()?)
}
