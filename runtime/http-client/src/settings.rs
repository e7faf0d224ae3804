//! The fields that the input, the output and the processor all have.

/// Declares a component's `Settings`: the common fields, then its own, which `split` gives as `Own`.
macro_rules! settings {
    ($($field:ident: $ty:ty,)*) => {
        pub struct Settings {
            pub url: pipesmith_bloblang::Interpolation,
            pub verb: String,
            pub headers: Vec<(String, pipesmith_bloblang::Interpolation)>,
            pub metadata: pipesmith_connector::headers::Include,
            pub dump_request_log_level: Option<pipesmith_host::log::Level>,
            pub oauth: $crate::auth::OAuth1,
            pub oauth2: $crate::auth::OAuth2,
            pub basic_auth: $crate::auth::Basic,
            pub jwt: $crate::auth::Jwt,
            pub tls: pipesmith_tls::Settings,
            pub extract_headers: pipesmith_connector::headers::Include,
            pub rate_limit: Option<std::sync::Arc<dyn pipesmith_pipeline::RateLimit>>,
            pub timeout: std::time::Duration,
            pub retry_period: std::time::Duration,
            pub max_retry_backoff: std::time::Duration,
            pub retries: i64,
            pub follow_redirects: bool,
            pub backoff_on: Vec<i64>,
            pub drop_on: Vec<i64>,
            pub successful_on: Vec<i64>,
            pub proxy_url: Option<String>,
            pub disable_http2: bool,
            $(pub $field: $ty,)*
        }

        struct Own {
            $($field: $ty,)*
        }

        impl Settings {
            fn split(self, site: pipesmith_core::Site) -> pipesmith_core::Result<($crate::client::Client, Own)> {
                let config = $crate::client::Config {
                    url: self.url,
                    verb: self.verb,
                    headers: self.headers,
                    metadata: self.metadata,
                    dump_level: self.dump_request_log_level,
                    signer: $crate::auth::Signer::new(self.oauth, self.basic_auth, self.jwt)?,
                    oauth2: self.oauth2,
                    tls: self.tls,
                    extract_headers: self.extract_headers,
                    proxy_url: self.proxy_url,
                    disable_http2: self.disable_http2,
                    policy: $crate::policy::Policy {
                        rate_limit: self.rate_limit,
                        timeout: self.timeout,
                        retry_period: self.retry_period,
                        max_retry_backoff: self.max_retry_backoff,
                        retries: self.retries,
                        follow_redirects: self.follow_redirects,
                        backoff_on: self.backoff_on,
                        drop_on: self.drop_on,
                        successful_on: self.successful_on,
                    },
                };
                Ok(($crate::client::Client::new(config, site)?, Own { $($field: self.$field,)* }))
            }
        }
    };
}

pub(crate) use settings;
