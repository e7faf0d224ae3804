//! Pipesmith's macros: thin doors into its compiler. Use them through the `pipesmith` crate, with
//! its `macros` feature. Every path is relative to the package's `Cargo.toml`.

mod expansion;

use proc_macro::TokenStream;
use quote::quote;
use syn::{LitStr, parse_macro_input};

use crate::expansion::{config_path, module, package};

/// Compiles a pipeline or dataflow, and makes it this program's `main`.
///
/// With no argument it takes the config that the build script gave to `pipesmith_codegen::build`,
/// which also checks `Cargo.toml`. Without a build script, name the config here.
///
/// ```no_run
/// pipesmith::main!("../templates/pipeline/pipeline.yaml");
/// # fn main_is_above() {}
/// ```
#[proc_macro]
pub fn main(input: TokenStream) -> TokenStream {
    let named = parse_macro_input!(input as Option<LitStr>);
    let scratch = std::env::var_os("OUT_DIR").map(std::path::PathBuf::from);
    let program = config_path(named.as_ref()).and_then(|(config, span)| {
        module(pipesmith_codegen::cargo::main(&package(), &config, scratch.as_deref()), span)
    });
    match program {
        Ok(program) => quote! {
            #program
            // A package's Rust looks for its `bindings` at the crate's root.
            #[allow(unused_imports)]
            use pipesmith_generated::*;
            fn main() -> ::std::process::ExitCode {
                pipesmith_generated::main()
            }
        },
        Err(error) => {
            let error = error.into_compile_error();
            quote!(#error fn main() {})
        }
    }
    .into()
}

/// Compiles Bloblang into a `pipesmith::core::Result<pipesmith::bloblang::Mapping>`.
///
/// A mistake in the mapping is a compile error. The result is an `Err` only if the mapping uses a
/// `${VAR}` that is not set. Enable the `bloblang` and `methods` features, and those of any heavier
/// methods, such as `regex` or `time`.
///
/// ```
/// let greet = pipesmith::mapping!(r#"root.greeting = "Hello, " + this.name.uppercase()"#)?;
/// let mut written = Vec::new();
/// greet.write_bytes(br#"{"name":"Ada"}"#, &mut written)?;
/// assert_eq!(written, br#"{"greeting":"Hello, ADA"}"#);
/// # Ok::<(), pipesmith::core::Error>(())
/// ```
#[proc_macro]
pub fn mapping(input: TokenStream) -> TokenStream {
    let bloblang = parse_macro_input!(input as LitStr);
    module(pipesmith_codegen::cargo::mapping(&package(), &bloblang.value()), bloblang.span())
        .map_or_else(
            syn::Error::into_compile_error,
            |module| quote!({ #module pipesmith_generated::compiled() }),
        )
        .into()
}
