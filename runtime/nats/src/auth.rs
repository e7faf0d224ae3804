//! Logging in with an NKey, a user's JWT, or what a URL holds.

use async_nats::ConnectOptions;
use pipesmith_connector::Address;
use pipesmith_core::{Result, bail, error};

#[derive(Clone, Default)]
pub struct Auth {
    pub nkey_file: String,
    pub nkey: String,
    pub user_credentials_file: String,
    pub user_jwt: String,
    pub user_nkey_seed: String,
}

impl Auth {
    /// Files are read each time, so that a reconnection takes renewed credentials.
    pub(crate) fn options(&self, addresses: &[Address]) -> Result<ConnectOptions> {
        let Self { nkey_file, nkey, user_credentials_file, user_jwt, user_nkey_seed } = self;
        let options = match addresses.iter().find(|address| !address.user.is_empty()) {
            None => ConnectOptions::new(),
            Some(Address { user, password, .. }) if password.is_empty() => {
                ConnectOptions::with_token(user.clone())
            }
            Some(Address { user, password, .. }) => {
                ConnectOptions::with_user_and_password(user.clone(), password.clone())
            }
        };
        if user_jwt.is_empty() != user_nkey_seed.is_empty() {
            bail!("auth.user_jwt and auth.user_nkey_seed go together; give both or neither");
        }
        if !nkey_file.is_empty() {
            return Ok(options.nkey(seed("nkey_file", &read("nkey_file", nkey_file)?)?));
        }
        if !nkey.is_empty() {
            return Ok(options.nkey(seed("nkey", nkey)?));
        }
        let credentials = if !user_credentials_file.is_empty() {
            read("user_credentials_file", user_credentials_file)?
        } else if !user_jwt.is_empty() {
            block("NATS USER JWT", user_jwt) + &block("USER NKEY SEED", user_nkey_seed)
        } else {
            return Ok(options);
        };
        options
            .credentials(&credentials)
            .map_err(|_| error!("auth: the user's JWT or NKey seed is malformed"))
    }
}

fn read(field: &str, path: &str) -> Result<String> {
    std::fs::read_to_string(path).map_err(|cause| error!("cannot read auth.{field} {path}: {cause}"))
}

/// The seed stands alone, or among the lines of a credentials file.
fn seed(field: &str, text: &str) -> Result<String> {
    let line = text.lines().map(str::trim).find(|line| line.starts_with("SU"));
    line.map(str::to_owned)
        .ok_or_else(|| error!("auth.{field} holds no user's NKey seed, which starts with SU"))
}

/// A part of a credentials file.
fn block(title: &str, text: &str) -> String {
    format!("-----BEGIN {title}-----\n{}\n------END {title}------\n", text.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unusable_credentials_name_their_field_and_not_their_value() {
        let refusal = |auth: Auth| auth.options(&[]).err().unwrap().to_string();
        let nkey = Auth { nkey: "hush".into(), ..Auth::default() };
        assert_eq!(refusal(nkey), "auth.nkey holds no user's NKey seed, which starts with SU");
        let jwt = Auth { user_jwt: "hush".into(), ..Auth::default() };
        assert!(refusal(jwt.clone()).contains("go together"));
        let both = Auth { user_nkey_seed: "hush".into(), ..jwt };
        assert_eq!(refusal(both), "auth: the user's JWT or NKey seed is malformed");
    }
}
