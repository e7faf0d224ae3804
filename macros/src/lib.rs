//! Pipesmith's macros: thin doors into its compiler. Use them through the `pipesmith` crate, with
//! its `macros` feature. A config's path is relative to the package, or else to the calling file.

mod expansion;
mod operator;

use proc_macro::TokenStream;
use quote::quote;
use syn::{ItemFn, LitStr, parse_macro_input};

use crate::expansion::{caller, config_path, module};

/// Compiles a pipeline or dataflow, and makes it this program's `main`.
///
/// With no argument it takes the config that the build script gave to `pipesmith_codegen::build`,
/// which also checks `Cargo.toml`. Without a build script, name the config here.
///
/// ```no_run
/// # mod program {
/// pipesmith::main!("../templates/pipeline/pipeline.yaml");
/// # }
/// # fn main() {}
/// ```
#[proc_macro]
pub fn main(input: TokenStream) -> TokenStream {
    let named = parse_macro_input!(input as Option<LitStr>);
    let scratch = std::env::var_os("OUT_DIR").map(std::path::PathBuf::from);
    let program = config_path(named.as_ref()).and_then(|(config, span)| {
        module(pipesmith_codegen::cargo::main(&caller(), &config, scratch.as_deref()), span)
    });
    match program {
        Ok(program) => quote! {
            #program
            // Operators find `types`, and a package's Rust its `bindings`, at the crate's root.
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

/// Declares a config's types here, as Rust structs and enums with serde's traits, so that a producer
/// can't write a record that the config would refuse. Enable the `records` feature.
///
/// ```
/// pipesmith::types!("../templates/pipeline/pipeline.yaml");
///
/// let order = Order { id: "a-1".into(), quantity: 3, cents: 250 };
/// assert_eq!(serde_json::to_string(&order)?, r#"{"cents":250,"id":"a-1","quantity":3}"#);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[proc_macro]
pub fn types(input: TokenStream) -> TokenStream {
    let config = parse_macro_input!(input as LitStr);
    module(pipesmith_codegen::cargo::types(&caller(), config.value().as_ref()), config.span())
        .map_or_else(
            syn::Error::into_compile_error,
            |module| quote!(#module pub use pipesmith_generated::types::*;),
        )
        .into()
}

/// Marks a function that a dataflow's step, or a pipeline's `rust` processor, names with `uses`.
///
/// Its signature is checked against the config, as inline Rust's is. Its body sees what inline Rust
/// sees, such as state accessors and `sql`. The config is the build script's, or else the argument,
/// and `pipesmith::main!` must be called at the root of the crate.
///
/// ```text
/// use pipesmith::sdfg::Result;
///
/// use crate::types::Reading;
///
/// #[pipesmith::operator]
/// fn is_freezing(reading: Reading) -> Result<bool> {
///     Ok(reading.celsius <= 0.0)
/// }
/// ```
///
/// `pipesmith new NAME --template operators` writes a whole project.
#[proc_macro_attribute]
pub fn operator(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let config = parse_macro_input!(arguments as Option<LitStr>);
    operator::expand(config.as_ref(), parse_macro_input!(item as ItemFn))
        .unwrap_or_else(syn::Error::into_compile_error)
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
    module(pipesmith_codegen::cargo::mapping(&caller(), &bloblang.value()), bloblang.span())
        .map_or_else(
            syn::Error::into_compile_error,
            |module| quote!({ #module pipesmith_generated::compiled() }),
        )
        .into()
}
