//! Mistakes that must stop `cargo build`, each beside the error that it gives.

#[test]
fn mistakes_do_not_compile() {
    trybuild::TestCases::new().compile_fail("../tests/ui/cases/*.rs");
}
