//! NATS and JetStream inputs and outputs, on async-nats.

/// Declares a component's settings: those that say how to reach the servers, and then its own.
macro_rules! settings {
    ($($field:ident: $type:ty),* $(,)?) => {
        pub struct Settings {
            pub urls: Vec<String>,
            pub max_reconnects: Option<i64>,
            pub tls: pipesmith_tls::Settings,
            pub tls_handshake_first: bool,
            pub auth: $crate::Auth,
            $(pub $field: $type),*
        }

        impl Settings {
            fn servers(&self, site: pipesmith_core::Site) -> pipesmith_core::Result<$crate::servers::Servers> {
                let Self { urls, max_reconnects, tls, tls_handshake_first, auth, .. } = self;
                $crate::servers::Servers::new(urls, *max_reconnects, tls, *tls_handshake_first, auth, site)
            }
        }
    };
}

mod auth;
mod backlog;
pub mod input;
pub mod jetstream;
mod message;
pub mod output;
mod servers;
mod session;

pub use auth::Auth;
