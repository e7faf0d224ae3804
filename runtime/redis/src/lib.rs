//! Redis inputs, outputs and cache, on the blocking connections of redis-rs.

/// Declares a component's settings: those that say how to reach the server, and then its own.
macro_rules! settings {
    ($($field:ident: $type:ty),* $(,)?) => {
        pub struct Settings {
            pub url: String,
            pub kind: $crate::Kind,
            pub master: String,
            pub tls: pipesmith_tls::Settings,
            $(pub $field: $type),*
        }

        impl Settings {
            fn server(&self) -> pipesmith_core::Result<$crate::server::Server> {
                $crate::server::Server::new(&self.url, self.kind, &self.master, &self.tls)
            }
        }
    };
}

pub mod cache;
mod connection;
pub mod input;
pub mod output;
mod server;

pub use server::Kind;
