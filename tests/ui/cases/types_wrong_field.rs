pipesmith::types!("sources.yaml");

fn main() {
    let _ = Dog { name: 7 };
}
