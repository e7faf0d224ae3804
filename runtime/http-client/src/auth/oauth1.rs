//! OAuth 1.0 with HMAC-SHA1 (RFC 5849).

use std::time::SystemTime;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use pipesmith_core::{Result, error};
use pipesmith_serve::header::CONTENT_TYPE;
use ring::hmac;
use ring::rand::{SecureRandom, SystemRandom};

use crate::transport::Request;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub struct OAuth1 {
    pub enabled: bool,
    pub consumer_key: String,
    pub consumer_secret: String,
    pub access_token: String,
    pub access_token_secret: String,
}

impl OAuth1 {
    pub(super) fn credentials(&self, request: &Request) -> Result<String> {
        let mut nonce = [0; 16];
        SystemRandom::new().fill(&mut nonce).map_err(|_| error!("the system gives no random numbers"))?;
        let nonce = format!("{:032x}", u128::from_ne_bytes(nonce));
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().to_string();
        let own = [
            ("oauth_consumer_key", self.consumer_key.as_str()),
            ("oauth_nonce", &nonce),
            ("oauth_signature_method", "HMAC-SHA1"),
            ("oauth_timestamp", &now),
            ("oauth_token", &self.access_token),
            ("oauth_version", "1.0"),
        ];
        let signature = self.signature(request, &own);
        let all = own.into_iter().chain([("oauth_signature", signature.as_str())]);
        Ok(Vec::from_iter(all.map(|(name, value)| format!("{name}=\"{}\"", escaped(value)))).join(", "))
    }

    fn signature(&self, Request { verb, url, headers, body }: &Request, own: &[(&str, &str)]) -> String {
        let content_type = headers.get(CONTENT_TYPE).map(|value| value.as_bytes()).unwrap_or_default();
        let form =
            if content_type.starts_with(b"application/x-www-form-urlencoded") { &body[..] } else { &[] };
        let sent = [url.uri.query().unwrap_or_default().as_bytes(), form]
            .into_iter()
            .flat_map(form_urlencoded::parse);
        let mut parameters = Vec::from_iter(sent.map(|(name, value)| (escaped(&name), escaped(&value))));
        parameters.extend(own.iter().map(|(name, value)| (escaped(name), escaped(value))));
        parameters.sort();
        let parameters =
            Vec::from_iter(parameters.iter().map(|(name, value)| format!("{name}={value}"))).join("&");
        let origin = url.origin().to_ascii_lowercase();
        let origin = origin.strip_suffix(if url.is_secure() { ":443" } else { ":80" }).unwrap_or(&origin);
        let base = format!("{verb}&{}{}&{}", escaped(origin), escaped(url.uri.path()), escaped(&parameters));
        let key = format!("{}&{}", escaped(&self.consumer_secret), escaped(&self.access_token_secret));
        let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, key.as_bytes());
        BASE64_STANDARD.encode(hmac::sign(&key, base.as_bytes()))
    }
}

fn escaped(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::url::Url;

    #[test]
    fn gives_the_signature_of_the_example_in_the_rfc() {
        let oauth1 = OAuth1 {
            enabled: true,
            consumer_key: "dpf43f3p2l4k3l03".into(),
            consumer_secret: "kd94hf93k423kf44".into(),
            access_token: "nnch734d00sl2jdk".into(),
            access_token_secret: "pfkkdhi9sl3r4s00".into(),
        };
        let url = Url::parse("http://photos.example.net:80/photos?size=original&file=vacation.jpg").unwrap();
        let request =
            Request { verb: Default::default(), url, headers: Default::default(), body: Default::default() };
        let own = [
            ("oauth_consumer_key", oauth1.consumer_key.as_str()),
            ("oauth_token", &oauth1.access_token),
            ("oauth_signature_method", "HMAC-SHA1"),
            ("oauth_timestamp", "137131202"),
            ("oauth_nonce", "chapoH"),
        ];
        assert_eq!(oauth1.signature(&request, &own), "MdpQcU8iPSUjWoN/UDMsK2sui9I=");
    }
}
