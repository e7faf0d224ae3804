//! TLS and SASL, as librdkafka's properties.

use pipesmith_core::{Result, bail, choices};
use rdkafka::ClientConfig;

choices! {
    pub enum Mechanism {
        None = "none",
        Plain = "PLAIN",
        ScramSha256 = "SCRAM-SHA-256",
        ScramSha512 = "SCRAM-SHA-512",
    }
}

/// The `sasl` of `kafka`.
pub struct Sasl {
    pub mechanism: Mechanism,
    pub user: String,
    pub password: String,
}

/// An item of the `sasl` of `kafka_franz` and `redpanda`.
pub struct Login {
    pub mechanism: Mechanism,
    pub username: String,
    pub password: String,
}

impl From<Sasl> for Login {
    fn from(Sasl { mechanism, user, password }: Sasl) -> Self {
        Self { mechanism, username: user, password }
    }
}

pub(crate) fn configure(
    config: &mut ClientConfig,
    tls: &pipesmith_tls::Settings,
    logins: &[Login],
) -> Result<()> {
    let mut logins = logins.iter().filter(|login| login.mechanism != Mechanism::None);
    let login = logins.next();
    if logins.next().is_some() {
        bail!("sasl: only one mechanism is supported; keep the one that this cluster takes");
    }
    let protocol = match (login.is_some(), tls.enabled) {
        (false, false) => "plaintext",
        (false, true) => "ssl",
        (true, false) => "sasl_plaintext",
        (true, true) => "sasl_ssl",
    };
    config.set("security.protocol", protocol);
    if let Some(Login { mechanism, username, password }) = login {
        if username.is_empty() || password.is_empty() {
            bail!("sasl: {} needs a user and a password", mechanism.as_str());
        }
        config.set("sasl.mechanism", mechanism.as_str());
        config.set("sasl.username", username).set("sasl.password", password);
    }
    if tls.enabled { encrypt(config, tls) } else { Ok(()) }
}

fn encrypt(config: &mut ClientConfig, tls: &pipesmith_tls::Settings) -> Result<()> {
    match tls.root_pem()? {
        Some(pem) => config.set("ssl.ca.pem", String::from_utf8_lossy(&pem)),
        None => config.set("ssl.ca.location", "probe"),
    };
    if tls.skip_cert_verify {
        config.set("enable.ssl.certificate.verification", "false");
        config.set("ssl.endpoint.identification.algorithm", "none");
    }
    if let Some(identity) = tls.identity()? {
        let (chain, key) = identity.pem()?;
        config.set("ssl.certificate.pem", String::from_utf8_lossy(&chain));
        config.set("ssl.key.pem", String::from_utf8_lossy(&key));
    }
    Ok(())
}
