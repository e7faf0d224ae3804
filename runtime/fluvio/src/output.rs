//! The `fluvio` output.

use std::sync::Mutex;

use pipesmith_bloblang::Interpolation;
use pipesmith_connector::{Fault, Reconnect, Refused, Writer};
use pipesmith_core::{Message, Result, Site, error};
use pipesmith_dataflow::Tuning;
use pipesmith_host::{lock, stop};
use pipesmith_pipeline::{Output, chunk};
use pipesmith_topics::{Record, now_millis};

use crate::Attempt;
use crate::client::Address;
use crate::sender::Sender;

pub struct Settings {
    pub address: String,
    pub topic: String,
    pub key: Option<Interpolation>,
    pub compression: Compression,
}

pipesmith_core::choices! {
    pub enum Compression { None = "none", Gzip = "gzip", Lz4 = "lz4", Snappy = "snappy", Zstd = "zstd" }
}

pub fn build(Settings { address, topic, key, compression }: Settings, _: Site) -> Result<Box<dyn Output>> {
    let address = Address::parse(&address)?;
    let early = address.clone();
    pipesmith_connector::connect_early(move || Some(early.connect().map(drop)));
    let connection = Mutex::new((None, address.reconnect()));
    Ok(pipesmith_connector::output(Fluvio { address, topic, key, compression, connection }, 1))
}

struct Fluvio {
    address: Address,
    topic: String,
    key: Option<Interpolation>,
    compression: Compression,
    connection: Mutex<(Option<Sender>, Reconnect)>,
}

impl Writer for Fluvio {
    fn write(&self, messages: &[Message], refused: &Refused) {
        let (sender, reconnect) = &mut *lock(&self.connection);
        let connected = sender.take().map_or_else(|| self.connect(), Ok);
        match connected
            .and_then(|mut connected| self.send(&mut connected, messages, refused).map(|()| connected))
        {
            Ok(connected) => {
                *sender = Some(connected);
                reconnect.succeeded();
            }
            Err(Fault::Down(cause)) => {
                reconnect.pause(&cause, stop::process());
                refused.for_now(messages, &cause);
            }
            Err(Fault::Fatal(cause)) => refused.for_good(messages, &cause),
        }
    }
}

impl Fluvio {
    fn connect(&self) -> Attempt<Sender> {
        let topic = self.address.connect()?.ensure(&self.topic, 1)?;
        Sender::new(topic, Tuning { compression: Some(self.compression.as_str()), ..Tuning::default() })
            .map_err(Fault::Fatal)
    }

    fn send(&self, sender: &mut Sender, messages: &[Message], refused: &Refused) -> Attempt<()> {
        let (timestamp, limit) = (now_millis(), sender.max_record_bytes);
        for (batch, index) in chunk::positions(messages) {
            let value = batch[index].content();
            let key = self.key.as_ref().map(|key| key.bytes(batch, index)).transpose().and_then(|key| {
                match value.len() + key.as_ref().map_or(0, |key| key.len()) {
                    size if size > limit => {
                        Err(error!("a record of {size} bytes is too large for Fluvio, which takes {limit}"))
                    }
                    _ => Ok(key),
                }
            });
            match key {
                Ok(key) => {
                    sender.send(&Record { key: key.as_deref(), value, timestamp, ..Record::default() })?
                }
                Err(cause) => refused.for_good(&batch[index..=index], &cause),
            }
        }
        sender.flush()
    }
}
