pipesmith::types!("../tests/ui/configs/sources.yaml");

fn main() {
    let _ = Dog { name: 7 };
}
