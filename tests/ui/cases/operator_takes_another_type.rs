#[pipesmith::operator("../tests/ui/configs/operator.yaml")]
fn is_good(cat: Cat) -> Result<bool> {
    Ok(!cat.name.is_empty())
}

fn main() {}
