fn main() {
    let _ = pipesmith::mapping!("root = this.name.upercase()");
}
