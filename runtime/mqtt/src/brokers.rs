//! Connecting to the first of a component's brokers that answers.

use std::sync::Arc;
use std::time::Duration;

use pipesmith_connector::{Address, Fault, Schemes};
use pipesmith_core::{Error, Result, bail, error};
use rumqttc::{LastWill, MqttOptions, NetworkOptions, QoS, TlsConfiguration, Transport};

use crate::session::Session;
use crate::topic::check_topic;

const SCHEMES: Schemes = Schemes {
    plain: &["tcp", "mqtt"],
    plain_port: 1883,
    secure: &["ssl", "tls", "mqtts", "mqtt+ssl", "tcps"],
    secure_port: 8883,
};

/// The protocol's limit. The client's own is 10 KiB.
pub const MAX_PACKET_BYTES: usize = 268_435_455;
const NANOID_LENGTH: usize = 21;

pub struct Will {
    pub enabled: bool,
    pub qos: usize,
    pub retained: bool,
    pub topic: String,
    pub payload: String,
}

pipesmith_core::choices! {
    pub enum Suffix { Nanoid = "nanoid" }
}

/// What a client says of itself as it connects.
pub struct Greeting<'a> {
    pub client_id: String,
    pub clean_session: bool,
    pub will: &'a Will,
    pub user: &'a str,
    pub password: &'a str,
    pub keepalive: usize,
}

pub struct Brokers {
    pub name: String,
    pub connect_timeout: Duration,
    each: Vec<MqttOptions>,
    network: NetworkOptions,
}

impl Brokers {
    pub fn new(
        urls: &[String],
        tls: &pipesmith_tls::Settings,
        connect_timeout: Duration,
        greeting: &Greeting,
    ) -> Result<Self> {
        let addresses = Address::parse_all("urls", urls, &SCHEMES)?;
        let options = |address: &Address| {
            let mut options = greeting.options(address)?;
            if tls.enabled || address.is_secure {
                options.set_transport(Transport::Tls(TlsConfiguration::Rustls(Arc::new(tls.client()?))));
            }
            Ok(options)
        };
        let mut network = NetworkOptions::new();
        // The client counts in whole seconds.
        let connect_timeout = connect_timeout.max(Duration::from_secs(1));
        network.set_connection_timeout(connect_timeout.as_secs()).set_tcp_nodelay(true);
        let each = addresses.iter().map(options).collect::<Result<_>>()?;
        Ok(Self { name: Address::describe("MQTT", &addresses), connect_timeout, each, network })
    }

    pub fn connect(&self) -> Result<Session, Fault> {
        let mut last = Error::new("there is no broker");
        for options in &self.each {
            match Session::open(options.clone(), self.network.clone()) {
                Ok(session) => return Ok(session),
                Err(cause) => last = cause,
            }
        }
        Err(Fault::Down(last))
    }
}

impl Greeting<'_> {
    fn options(&self, address: &Address) -> Result<MqttOptions> {
        if self.client_id.is_empty() && !self.clean_session {
            bail!("`clean_session: false` needs a `client_id`, under which the broker keeps the session");
        }
        let keepalive = u16::try_from(self.keepalive).map_err(|_| error!("`keepalive` is at most 65535"))?;
        let (user, password) = if address.user.is_empty() {
            (self.user, self.password)
        } else {
            (&*address.user, &*address.password)
        };
        let mut options = MqttOptions::new(&self.client_id, &address.host, address.port);
        options
            .set_keep_alive(Duration::from_secs(keepalive.into()))
            .set_clean_session(self.clean_session)
            .set_max_packet_size(MAX_PACKET_BYTES, usize::MAX)
            .set_inflight(Session::MAX_IN_FLIGHT + 1)
            .set_manual_acks(true);
        if !user.is_empty() {
            options.set_credentials(user, password);
        }
        if let Will { enabled: true, qos: level, retained, topic, payload } = self.will {
            check_topic(topic).map_err(|cause| cause.context("will.topic"))?;
            if payload.len() > u16::MAX.into() {
                bail!("`will.payload` is at most 65535 bytes");
            }
            options.set_last_will(LastWill::new(
                topic,
                payload.as_str(),
                qos("will.qos", *level)?,
                *retained,
            ));
        }
        Ok(options)
    }
}

pub fn client_id(given: &str, suffix: Option<Suffix>) -> String {
    let letters = suffix.map_or(0, |Suffix::Nanoid| NANOID_LENGTH);
    given.chars().chain(std::iter::repeat_with(fastrand::alphanumeric).take(letters)).collect()
}

pub fn qos(field: &str, level: usize) -> Result<QoS> {
    let qos = u8::try_from(level).ok().and_then(|level| rumqttc::qos(level).ok());
    qos.ok_or_else(|| error!("`{field}` must be 0, 1 or 2"))
}
