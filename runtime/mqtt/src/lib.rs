//! The MQTT 3.1.1 input and output, on rumqttc.

/// Declares a component's settings: those that say how to reach the broker, and then its own.
macro_rules! settings {
    ($($field:ident: $type:ty),* $(,)?) => {
        pub struct Settings {
            pub urls: Vec<String>,
            pub client_id: String,
            pub dynamic_client_id_suffix: Option<$crate::Suffix>,
            pub connect_timeout: std::time::Duration,
            pub will: $crate::Will,
            pub user: String,
            pub password: String,
            pub keepalive: usize,
            pub tls: pipesmith_tls::Settings,
            $(pub $field: $type),*
        }

        impl Settings {
            fn brokers(&self, clean_session: bool) -> pipesmith_core::Result<$crate::brokers::Brokers> {
                let greeting = $crate::brokers::Greeting {
                    client_id: $crate::brokers::client_id(&self.client_id, self.dynamic_client_id_suffix),
                    clean_session,
                    will: &self.will,
                    user: &self.user,
                    password: &self.password,
                    keepalive: self.keepalive,
                };
                $crate::brokers::Brokers::new(&self.urls, &self.tls, self.connect_timeout, &greeting)
            }
        }
    };
}

mod brokers;
pub mod input;
pub mod output;
mod session;
mod topic;

pub use brokers::{Suffix, Will};
