//! OAuth 2.0's client credentials and refresh token grants (RFC 6749).

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use pipesmith_core::{Arena, Result, Value, bail, json};
use pipesmith_http_common::{body, within};
use pipesmith_serve::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue};
use pipesmith_serve::hyper::{Method, StatusCode};
use pipesmith_serve::tokio::sync::Mutex;

use super::{authorization, basic};
use crate::transport::{Request, Transport};
use crate::url::Url;

/// A token is replaced this long before it expires.
const MARGIN: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: usize = 1 << 20;

pub struct OAuth2 {
    pub enabled: bool,
    pub client_key: String,
    pub client_secret: String,
    pub token_url: String,
    pub scopes: Vec<String>,
    pub endpoint_params: Vec<(String, Vec<String>)>,
}

/// One token that all requests share.
pub struct Tokens {
    url: Url,
    key: String,
    secret: String,
    state: Mutex<State>,
}

struct State {
    form: BTreeMap<String, Vec<String>>,
    /// Servers differ in where they take the client's login. What worked last is tried first.
    has_login_in_form: bool,
    /// With when to replace it, if it expires.
    token: Option<(HeaderValue, Option<Instant>)>,
}

/// The fields of the provider's answer, as text.
type Grant = BTreeMap<String, String>;

impl Tokens {
    pub fn new(settings: OAuth2) -> Result<Option<Self>> {
        if !settings.enabled {
            return Ok(None);
        }
        let url = Url::parse(&settings.token_url).map_err(|cause| cause.context("oauth2.token_url"))?;
        let mut form = BTreeMap::from([("grant_type".to_owned(), vec!["client_credentials".to_owned()])]);
        if !settings.scopes.is_empty() {
            form.insert("scope".to_owned(), vec![settings.scopes.join(" ")]);
        }
        form.extend(settings.endpoint_params);
        let state = Mutex::new(State { form, has_login_in_form: false, token: None });
        Ok(Some(Self { url, key: settings.client_key, secret: settings.client_secret, state }))
    }

    /// A request's `Authorization`.
    pub async fn current(&self, transport: &Transport, timeout: Duration) -> Result<HeaderValue> {
        // Without a bound on the whole wait, each waiting request would sit out the failures of all before it.
        within(timeout, self.current_or_new(transport)).await?
    }

    /// After a server has turned it down.
    pub async fn forget(&self, token: &HeaderValue) {
        self.state.lock().await.token.take_if(|(current, _)| current == token);
    }

    async fn current_or_new(&self, transport: &Transport) -> Result<HeaderValue> {
        let mut state = self.state.lock().await;
        if let Some((token, expiry)) = &state.token
            && expiry.is_none_or(|expiry| Instant::now() < expiry)
        {
            return Ok(token.clone());
        }
        let (mut status, mut grant) = self.ask(transport, &state).await?;
        if status.is_client_error() || grant.contains_key("error") {
            state.has_login_in_form = !state.has_login_in_form;
            (status, grant) = self.ask(transport, &state).await?;
        }
        let field = |name: &str| grant.get(name).map(String::as_str).filter(|value| !value.is_empty());
        let Some(token) = field("access_token").filter(|_| status.is_success()) else {
            bail!("{} answered {status}: {}", self.url.origin(), field("error").unwrap_or("no token"));
        };
        let scheme = field("token_type").filter(|scheme| !scheme.eq_ignore_ascii_case("bearer"));
        let token = authorization(scheme.unwrap_or("Bearer"), token)?;
        let lifetime =
            field("expires_in").and_then(|seconds| Duration::try_from_secs_f64(seconds.parse().ok()?).ok());
        let lifetime = lifetime.filter(|lifetime| !lifetime.is_zero());
        let expiry =
            lifetime.and_then(|lifetime| Instant::now().checked_add(lifetime.saturating_sub(MARGIN)));
        if let Some((old, new)) = state.form.get_mut("refresh_token").zip(field("refresh_token")) {
            *old = vec![new.to_owned()];
        }
        state.token = Some((token.clone(), expiry));
        Ok(token)
    }

    async fn ask(&self, transport: &Transport, state: &State) -> Result<(StatusCode, Grant)> {
        let (head, answer) = transport.send(self.request(state)).await?.into_parts();
        Ok((head.status, grant(&body::read(answer, MAX_ANSWER_BYTES).await?)))
    }

    fn request(&self, state: &State) -> Request {
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.extend_pairs(
            state.form.iter().flat_map(|(name, values)| values.iter().map(move |value| (name, value))),
        );
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
        if state.has_login_in_form {
            let login = [("client_id", &self.key), ("client_secret", &self.secret)];
            form.extend_pairs(login.into_iter().filter(|(_, value)| !value.is_empty()));
        } else {
            let escaped = |text: &str| String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()));
            headers.insert(
                AUTHORIZATION,
                basic(escaped(&self.key).as_bytes(), escaped(&self.secret).as_bytes()),
            );
        }
        Request { verb: Method::POST, url: self.url.clone(), headers, body: form.finish().into() }
    }
}

/// It should be JSON, but some providers answer with a form.
fn grant(answer: &[u8]) -> Grant {
    let arena = Arena::new();
    let Ok(Value::Object(entries)) = json::parse(answer, &arena) else {
        return form_urlencoded::parse(answer).into_owned().collect();
    };
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let given = entries.iter().filter(|entry| !matches!(entry.value, Value::Null));
    given.filter_map(|entry| Some((text(entry.key), text(entry.value.to_text(&arena).ok()?)))).collect()
}
