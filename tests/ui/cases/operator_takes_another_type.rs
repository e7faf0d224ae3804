#[pipesmith::operator("operator.yaml")]
fn is_good(cat: Cat) -> Result<bool> {
    Ok(!cat.name.is_empty())
}

fn main() {}
