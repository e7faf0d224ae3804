fn main() {
    pipesmith_codegen::build("{{config}}");
}
