//! `socket`: scans what a server sends, and connects again when it closes.

use std::io::Write;

use pipesmith_bloblang::Mapping;
use pipesmith_connector::{Fault, Reconnect};
use pipesmith_core::{Arena, Error, Result, Site, Value, bail};
use pipesmith_io::scanner::Scanner;
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Context, Input, Sink};

use crate::Network;
use crate::dialer::Dialer;
use crate::stream::Stream;

pub struct Settings {
    pub network: Network,
    pub address: String,
    pub open_message_mapping: Option<Mapping>,
    pub tls: pipesmith_tls::Settings,
    pub scanner: Box<dyn Scanner>,
    pub auto_replay_nacks: bool,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    let dialer = Dialer::new(settings.network, &settings.address, &settings.tls)?;
    Ok(Box::new(Reader { dialer, settings }))
}

struct Reader {
    dialer: Dialer,
    settings: Settings,
}

impl Input for Reader {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let (to, stop) = (replaying(to, self.settings.auto_replay_nacks), context.stop());
        let mut reconnect = Reconnect::new(&self.dialer.service);
        while let Some(mut stream) = reconnect.until(stop, || self.connect())? {
            let outcome =
                stream.scan(&*self.settings.scanner, stop, &mut |messages| context.send(&*to, messages));
            drop(stream);
            if !stop.requested() {
                reconnect.pause(&outcome.err().unwrap_or_else(|| Error::new("it was closed")), stop);
            }
        }
        Ok(())
    }
}

impl Reader {
    fn connect(&self) -> Result<Stream, Fault> {
        let opening = self.settings.open_message_mapping.as_ref().map(opening).transpose();
        let opening = opening.map_err(|cause| Fault::Fatal(cause.context("open_message_mapping")))?;
        let mut stream = self.dialer.dial().map_err(Fault::Down)?;
        stream.write_all(&opening.unwrap_or_default()).map_err(|cause| Fault::Down(cause.into()))?;
        Ok(stream)
    }
}

fn opening(mapping: &Mapping) -> Result<Vec<u8>> {
    Arena::with(|arena| match mapping.map_value(Value::Null, arena)?.as_text()? {
        [] => bail!("it gave an empty string"),
        text => Ok(text.to_vec()),
    })
}
