#[pipesmith::operator("empty.yaml")]
fn shout(line: String) -> Result<String> {
    Ok(line.to_uppercase())
}

fn main() {}
