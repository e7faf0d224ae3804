//! Makes a request until its answer is a success, or the retries run out.

use std::sync::Arc;
use std::time::{Duration, Instant};

use pipesmith_bloblang::Interpolation;
use pipesmith_connector::Throttle;
use pipesmith_connector::headers::{Filter, Include};
use pipesmith_core::{Concurrency, Error, Message, Result, Site, error};
use pipesmith_host::log::{self, Level};
use pipesmith_host::log_warn;
use pipesmith_http_common::{wait_for_turn, within};
use pipesmith_metrics::{Detail, Kind, Metric};
use pipesmith_serve::header::{ACCEPT_ENCODING, AUTHORIZATION, HeaderValue, RANGE};
use pipesmith_serve::hyper::{Method, StatusCode};
use pipesmith_serve::tokio::time::sleep;

use crate::auth::{OAuth2, Signer, Tokens};
use crate::connector::{Connector, Protocol};
use crate::policy::{Policy, Verdict};
use crate::reply::Reply;
use crate::request::{Content, Template};
use crate::transport::{Request, Transport};

const LOG_INTERVAL: Duration = Duration::from_secs(1);

pub struct Config {
    pub url: Interpolation,
    pub verb: String,
    pub headers: Vec<(String, Interpolation)>,
    pub metadata: Include,
    pub dump_level: Option<Level>,
    pub signer: Signer,
    pub oauth2: OAuth2,
    pub tls: pipesmith_tls::Settings,
    pub extract_headers: Include,
    pub proxy_url: Option<String>,
    pub disable_http2: bool,
    pub policy: Policy,
}

pub enum Failure {
    /// No request can be made of the batch.
    Unfit(Error),
    Unanswered(Error),
    Status(StatusCode, Error),
}

impl Failure {
    pub fn cause(&self) -> &Error {
        let (Self::Unfit(cause) | Self::Unanswered(cause) | Self::Status(_, cause)) = self;
        cause
    }
}

pub struct Client {
    template: Template,
    transport: Transport,
    signer: Signer,
    tokens: Option<Tokens>,
    policy: Policy,
    extracted: Filter,
    dump_level: Option<Level>,
    metrics: Option<Metrics>,
    retry_log: Throttle,
}

struct Metrics {
    latency: Arc<Metric>,
    /// From 1xx to 5xx.
    statuses: [Arc<Metric>; 5],
}

impl Metrics {
    fn register(site: Site) -> Self {
        let metric = |name: String, kind| Metric::register(name, kind, Vec::new(), site);
        let of_class = |class| metric(format!("http_request_code_{class}xx"), Kind::Counter);
        Self {
            latency: metric("http_request_latency_ns".to_owned(), Kind::Timing),
            statuses: [1, 2, 3, 4, 5].map(of_class),
        }
    }

    fn record(&self, status: StatusCode, took: Duration) {
        self.latency.record_unlabelled(took.as_nanos() as f64);
        if let Some(counter) = self.statuses.get(usize::from(status.as_u16() / 100 - 1)) {
            counter.record_unlabelled(1.0);
        }
    }
}

impl Client {
    pub fn new(config: Config, site: Site) -> Result<Self> {
        let verb =
            Method::from_bytes(config.verb.as_bytes()).map_err(|_| error!("`verb` is not an HTTP method"))?;
        // HTTP/2 names the host in the URL's place, so a `Host` header would have no effect.
        let names_host = config.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("host"));
        let protocol = if config.disable_http2 || names_host { Protocol::Http1 } else { Protocol::Newest };
        let template = Template {
            verb,
            url: config.url,
            headers: config.headers,
            metadata: config.metadata.try_into()?,
        };
        template.check()?;
        Ok(Self {
            template,
            transport: Transport::new(Connector::new(config.tls, config.proxy_url, protocol)?),
            signer: config.signer,
            tokens: Tokens::new(config.oauth2)?,
            policy: config.policy,
            extracted: config.extract_headers.try_into()?,
            dump_level: config.dump_level,
            metrics: Detail::Metrics.is_wanted().then(|| Metrics::register(site)),
            retry_log: Throttle::once_in(LOG_INTERVAL),
        })
    }

    pub fn concurrency(&self) -> Concurrency {
        self.template.concurrency().max(Concurrency::Waits)
    }

    /// The messages of the answer: one, or one for each part.
    pub async fn exchange(&self, batch: &[Message], content: Content<'_>) -> Result<Vec<Message>, Failure> {
        self.send(batch, content).await?.into_messages(&self.extracted).await.map_err(Failure::Unanswered)
    }

    /// The request is made afresh for each attempt, so that its time and its signature are fresh.
    pub async fn send(&self, batch: &[Message], content: Content<'_>) -> Result<Reply, Failure> {
        let (mut retries, mut pause) = (0, self.policy.retry_period);
        loop {
            if let Some(limit) = &self.policy.rate_limit {
                wait_for_turn(&**limit).await;
            }
            let mut request = self.template.make(batch, content).map_err(Failure::Unfit)?;
            self.signer.sign(&mut request).map_err(Failure::Unfit)?;
            let origin = request.url.origin();
            let (verdict, failure) = match self.attempt(request).await {
                Ok(reply) => match (self.policy.judge(reply.status()), reply.status()) {
                    (Verdict::Success, _) => return Ok(reply),
                    (verdict, status) => {
                        (verdict, Failure::Status(status, reply.into_error().await.context(origin)))
                    }
                },
                Err(cause) => (Verdict::Retry, Failure::Unanswered(cause.context(origin))),
            };
            if verdict == Verdict::GiveUp || retries >= self.policy.retries {
                return Err(failure);
            }
            if verdict == Verdict::BackOff && retries > 0 {
                pause = pause.saturating_mul(2).min(self.policy.max_retry_backoff).max(pause);
            }
            if self.retry_log.take_turn() {
                let cause = failure.cause();
                log_warn!("a request failed, and is tried again in {} ms: {cause}", pause.as_millis());
            }
            sleep(pause).await;
            retries += 1;
        }
    }

    async fn attempt(&self, mut request: Request) -> Result<Reply> {
        let timeout = self.policy.timeout;
        let mut token = None;
        if let Some(tokens) = &self.tokens {
            let current =
                tokens.current(&self.transport, timeout).await.map_err(|cause| cause.context("oauth2"))?;
            request.headers.insert(AUTHORIZATION, token.insert(current).clone());
        }
        let asks_for_gzip = ![ACCEPT_ENCODING, RANGE].iter().any(|name| request.headers.contains_key(name))
            && request.verb != Method::HEAD;
        if asks_for_gzip {
            request.headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
        }
        let (started, origin, length) = (Instant::now(), request.url.origin(), request.body.len());
        let response = match self.policy.follow_redirects {
            true => within(timeout, self.transport.send_and_follow(request)).await??,
            false => within(timeout, self.transport.send(request)).await??,
        };
        let (status, took) = (response.status(), started.elapsed());
        if let Some(metrics) = &self.metrics {
            metrics.record(status, took);
        }
        if let Some(level) = self.dump_level {
            let verb = &self.template.verb;
            log::write(
                level,
                format_args!("{verb} {origin} with {length} bytes got {status} in {took:.1?}"),
                &[],
            );
        }
        if let (StatusCode::UNAUTHORIZED, Some(tokens), Some(token)) = (status, &self.tokens, &token) {
            tokens.forget(token).await;
        }
        // Zero stands for no timeout, so one that is used up must not become zero.
        let time_left = if timeout.is_zero() {
            timeout
        } else {
            timeout.saturating_sub(took).max(Duration::from_millis(1))
        };
        Ok(Reply::new(response, origin, asks_for_gzip, time_left))
    }
}
