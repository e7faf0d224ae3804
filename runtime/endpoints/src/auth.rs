//! `http.basic_auth`: one user, whose password is known by its hash.

use std::sync::{Arc, OnceLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use md5::Md5;
use pipesmith_core::{Result, bail, error};
use pipesmith_serve::header::{AUTHORIZATION, HeaderValue, WWW_AUTHENTICATE};
use pipesmith_serve::tokio::sync::Semaphore;
use pipesmith_serve::tokio::task::spawn_blocking;
use pipesmith_serve::{Handler, Request, StatusCode, refuse};
use sha2::{Digest, Sha256};

#[derive(Default)]
pub struct BasicAuth {
    pub enabled: bool,
    pub realm: String,
    pub username: String,
    pub password_hash: String,
    pub algorithm: Option<Algorithm>,
    pub salt: String,
}

pipesmith_core::choices! {
    pub enum Algorithm { Md5 = "md5", Sha256 = "sha256", Bcrypt = "bcrypt", Scrypt = "scrypt" }
}

struct Account {
    username: String,
    algorithm: Algorithm,
    hash: Vec<u8>,
    salt: Vec<u8>,
    /// The digest of a login that was right, so that a scraper doesn't pay for a slow hash each time.
    known_login: OnceLock<Vec<u8>>,
    /// One slow hash at a time, since scrypt takes 32 MiB.
    turn: Arc<Semaphore>,
}

impl BasicAuth {
    pub(crate) fn wrap(&self, inner: impl Handler) -> Result<Arc<dyn Handler>> {
        if !self.enabled {
            return Ok(Arc::new(inner));
        }
        let challenge = HeaderValue::try_from(format!("Basic realm={:?}, charset=\"UTF-8\"", self.realm))
            .map_err(|_| error!("http.basic_auth.realm can't stand in a header"))?;
        let (account, inner) = (Arc::new(self.account()?), Arc::new(inner));
        Ok(Arc::new(move |request: Request| {
            let (account, inner, challenge) = (Arc::clone(&account), Arc::clone(&inner), challenge.clone());
            async move {
                if let Some(login) = login(&request)
                    && account.admits(login).await
                {
                    return inner.handle(request).await;
                }
                let mut response = refuse(StatusCode::UNAUTHORIZED, "Unauthorized");
                response.headers_mut().insert(WWW_AUTHENTICATE, challenge);
                response
            }
        }))
    }

    fn account(&self) -> Result<Account> {
        let algorithm = self.algorithm.unwrap_or(Algorithm::Sha256);
        if self.username.is_empty() || self.password_hash.is_empty() {
            bail!("http.basic_auth needs a `username` and a `password_hash`");
        }
        if algorithm == Algorithm::Scrypt && self.salt.is_empty() {
            bail!("http.basic_auth needs a `salt` for scrypt");
        }
        let decoded = |text: &str, field| {
            STANDARD.decode(text.trim()).map_err(|_| error!("http.basic_auth.{field} must be base64"))
        };
        Ok(Account {
            username: self.username.clone(),
            algorithm,
            hash: decoded(&self.password_hash, "password_hash")?,
            salt: decoded(&self.salt, "salt")?,
            known_login: OnceLock::new(),
            turn: Arc::new(Semaphore::new(1)),
        })
    }
}

/// `user:password`
fn login(request: &Request) -> Option<Vec<u8>> {
    let (scheme, encoded) = request.headers().get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    STANDARD.decode(encoded).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"))
}

impl Account {
    async fn admits(self: Arc<Self>, login: Vec<u8>) -> bool {
        let digest = Sha256::digest(&login).to_vec();
        if self.known_login.get() == Some(&digest) {
            return true;
        }
        let turn = Arc::clone(&self.turn).acquire_owned().await;
        let checked = spawn_blocking(move || {
            let (_turn, is_right) = (turn, self.is_right(&login));
            if is_right {
                self.known_login.get_or_init(|| digest);
            }
            is_right
        });
        checked.await.unwrap_or(false)
    }

    fn is_right(&self, login: &[u8]) -> bool {
        let Some(colon) = login.iter().position(|&byte| byte == b':') else { return false };
        let (user, password) = (&login[..colon], &login[colon + 1..]);
        let has_password = match self.algorithm {
            Algorithm::Md5 => same(&Md5::digest(password), &self.hash),
            Algorithm::Sha256 => same(&Sha256::digest(password), &self.hash),
            Algorithm::Bcrypt => {
                bcrypt::verify(password, &String::from_utf8_lossy(&self.hash)).unwrap_or(false)
            }
            Algorithm::Scrypt => {
                // Benthos's fixed costs.
                let (costs, mut key) = (scrypt::Params::new(15, 8, 1).expect("they are in range"), [0; 32]);
                scrypt::scrypt(password, &self.salt, &costs, &mut key).is_ok() && same(&key, &self.hash)
            }
        };
        same(user, self.username.as_bytes()) & has_password
    }
}

/// Digests are compared, so the time that it takes tells nothing of where the two differ.
fn same(one: &[u8], other: &[u8]) -> bool {
    Sha256::digest(one) == Sha256::digest(other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_algorithm_takes_only_its_login() {
        let hashes = [
            (Algorithm::Md5, "2BYMmz3CDU6TGutPRSYhVQ=="),
            (Algorithm::Sha256, "Z4OjHqv2jMwGYPk1wIJigr3SJB86gKny0Q1Zrqnrtdg="),
            (
                Algorithm::Bcrypt,
                "JDJiJDA0JGZJS0NPZ2hISUVKOGtGWHBNYTZ0c09URVpuQWtQTS9rVWo4SXc1R2dyRE90QUFvL1JXT3BD",
            ),
            (Algorithm::Scrypt, "bmzU0cEo6GpPwoeeWcXSE3LJTk9zz3nFzj4qYhE7RiE="),
        ];
        for (algorithm, hash) in hashes {
            let (username, password_hash, salt) = ("ann".to_owned(), hash.to_owned(), "c2FsdA==".to_owned());
            let settings = BasicAuth {
                username,
                password_hash,
                salt,
                algorithm: Some(algorithm),
                ..BasicAuth::default()
            };
            let account = settings.account().unwrap();
            let verdicts = ["ann:a:b", "ann:a", "bob:a:b"].map(|login| account.is_right(login.as_bytes()));
            assert_eq!(verdicts, [true, false, false], "{hash}");
        }
    }
}
