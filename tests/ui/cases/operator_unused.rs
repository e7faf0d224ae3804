#[pipesmith::operator("../templates/pipeline/pipeline.yaml")]
fn shout(line: String) -> Result<String> {
    Ok(line.to_uppercase())
}

fn main() {}
