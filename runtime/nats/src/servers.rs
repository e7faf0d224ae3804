//! Connecting to one of a component's servers.

use std::sync::Arc;
use std::time::Duration;

use async_nats::{Client, Event};
use pipesmith_connector::{Address, Fault, Schemes, Throttle};
use pipesmith_core::{Result, Site, error};
use pipesmith_host::log_error;
use pipesmith_tls::rustls::ClientConfig;

use crate::Auth;
use crate::session::{self, Session};

const SCHEMES: Schemes =
    Schemes { plain: &["nats", "tcp"], plain_port: 4222, secure: &["tls"], secure_port: 4222 };

/// A server is given up after three pings without an answer.
const PING_INTERVAL: Duration = Duration::from_secs(10);
const LOG_INTERVAL: Duration = Duration::from_secs(1);
const DEFAULT_BACKLOG: usize = 1 << 16;
/// Well within what a channel can be asked to hold without a panic.
pub const MAX_BACKLOG: usize = 1 << 28;

pub struct Servers {
    /// How many messages a subscription holds before it drops more.
    pub backlog: usize,
    pub log: Arc<EventLog>,
    addresses: Vec<Address>,
    max_reconnects: Option<usize>,
    tls: ClientConfig,
    needs_tls: bool,
    tls_first: bool,
    auth: Auth,
    label: &'static str,
    /// It reconnects by itself, also to the servers that a cluster has announced.
    client: Option<Client>,
}

impl Servers {
    pub fn new(
        urls: &[String],
        max_reconnects: Option<i64>,
        tls: &pipesmith_tls::Settings,
        tls_first: bool,
        auth: &Auth,
        site: Site,
    ) -> Result<Self> {
        let addresses = Address::parse_all("urls", urls, &SCHEMES)?;
        auth.options(&addresses)?;
        Ok(Self {
            backlog: DEFAULT_BACKLOG,
            log: Arc::new(EventLog {
                service: Address::describe("NATS", &addresses),
                throttle: Throttle::once_in(LOG_INTERVAL),
            }),
            // The client takes 0 for no limit.
            max_reconnects: max_reconnects.and_then(|max| usize::try_from(max).ok()).map(|max| max.max(1)),
            tls: tls.client()?,
            needs_tls: tls.enabled || tls_first || addresses.iter().any(|address| address.is_secure),
            tls_first,
            addresses,
            auth: auth.clone(),
            label: site.label,
            client: None,
        })
    }

    pub fn name(&self) -> String {
        self.log.service.clone()
    }

    /// While the client is still searching it tries a new one, which says why it fails.
    pub fn connect(&mut self) -> Result<Session, Fault> {
        if let Some(session) = self.client.clone().map(Session::new).filter(|session| session.check().is_ok())
        {
            return Ok(session);
        }
        let client = self.new_client().map_err(Fault::Down)?;
        Ok(Session::new(self.client.insert(client).clone()))
    }

    fn new_client(&self) -> Result<Client> {
        let log = Arc::clone(&self.log);
        let mut options = (self.auth.options(&self.addresses)?)
            .name(self.label)
            .max_reconnects(self.max_reconnects)
            .ping_interval(PING_INTERVAL)
            .subscription_capacity(self.backlog)
            .tls_client_config(self.tls.clone())
            .event_callback(move |event| {
                log.note(event);
                async {}
            });
        if self.tls_first {
            options = options.tls_first();
        }
        // A server may ask for TLS by itself.
        options = if self.needs_tls { options.require_tls(true) } else { options.tls_optional() };
        let urls = Vec::from_iter(self.addresses.iter().map(|address| format!("nats://{address}")));
        session::runtime()?.block_on(options.connect(urls)).map_err(|cause| error!("{cause}"))
    }
}

/// Logs the losses that no call returns.
pub struct EventLog {
    service: String,
    throttle: Throttle,
}

impl EventLog {
    fn note(&self, event: Event) {
        match event {
            Event::ServerError(error) => self.write(&error.to_string()),
            Event::SlowConsumer(_) => self.note_dropped(),
            _ => {}
        }
    }

    pub fn note_dropped(&self) {
        self.write("messages are dropped, because too many wait to be read");
    }

    fn write(&self, trouble: &str) {
        if self.throttle.take_turn() {
            log_error!("{}: {trouble}", self.service);
        }
    }
}
