//! The ways to fill in a request's `Authorization`.

mod jwt;
mod oauth1;
mod oauth2;

use base64::prelude::{BASE64_STANDARD, Engine};
pub use jwt::Jwt;
pub use oauth1::OAuth1;
pub use oauth2::OAuth2;
pub(crate) use oauth2::Tokens;
use pipesmith_core::Result;
use pipesmith_http_common::headers::checked;
use pipesmith_serve::header::{AUTHORIZATION, HeaderValue};

use crate::transport::Request;

pub struct Basic {
    pub enabled: bool,
    pub username: String,
    pub password: String,
}

pub(crate) enum Signer {
    None,
    Fixed(HeaderValue),
    OAuth1(OAuth1),
}

impl Signer {
    /// Where several are enabled, the one that Benthos applies last wins.
    pub fn new(oauth1: OAuth1, login: Basic, jwt: Jwt) -> Result<Self> {
        Ok(if login.enabled {
            Self::Fixed(basic(login.username.as_bytes(), login.password.as_bytes()))
        } else if jwt.enabled {
            Self::Fixed(authorization("Bearer", &jwt.token().map_err(|cause| cause.context("jwt"))?)?)
        } else if oauth1.enabled {
            Self::OAuth1(oauth1)
        } else {
            Self::None
        })
    }

    pub fn sign(&self, request: &mut Request) -> Result<()> {
        let value = match self {
            Self::None => return Ok(()),
            Self::Fixed(value) => value.clone(),
            Self::OAuth1(oauth1) => authorization("OAuth", &oauth1.credentials(request)?)?,
        };
        request.headers.insert(AUTHORIZATION, value);
        Ok(())
    }
}

pub(crate) fn basic(user: &[u8], password: &[u8]) -> HeaderValue {
    authorization("Basic", &BASE64_STANDARD.encode([user, b":", password].concat()))
        .expect("base64 fits a header")
}

fn authorization(scheme: &str, credentials: &str) -> Result<HeaderValue> {
    Ok(checked(b"Authorization", format!("{scheme} {credentials}").as_bytes())?.1)
}
