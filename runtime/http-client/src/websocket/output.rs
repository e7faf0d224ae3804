//! Writes each message to a WebSocket, as a binary frame.

use futures_util::stream::SplitSink;
use futures_util::{SinkExt, StreamExt};
use pipesmith_connector::Fault;
use pipesmith_connector::publisher::{self, Pending, Publisher};
use pipesmith_core::{Bytes, Message, Result, Site, bail};
use pipesmith_http_common::websocket::{self, CLOSE_TIMEOUT, Frame, Socket};
use pipesmith_http_common::{explained, within};
use pipesmith_pipeline::{Output, chunk};
use pipesmith_serve::runtime;
use pipesmith_serve::tokio::runtime::Runtime;
use pipesmith_serve::tokio::task::JoinHandle;

use super::Dialer;
use crate::auth::{Basic, Jwt, OAuth1, Signer};

pub struct Settings {
    pub url: String,
    pub proxy_url: Option<String>,
    pub tls: pipesmith_tls::Settings,
    pub oauth: OAuth1,
    pub basic_auth: Basic,
    pub jwt: Jwt,
}

pub fn build(
    Settings { url, proxy_url, tls, oauth, basic_auth, jwt }: Settings,
    _: Site,
) -> Result<Box<dyn Output>> {
    let dialer = Dialer::new(&url, proxy_url, tls, Signer::new(oauth, basic_auth, jwt)?)?;
    Ok(publisher::output(dialer.service(), Writer { dialer, runtime: runtime()? }, chunk::MAX_MESSAGES))
}

struct Writer {
    dialer: Dialer,
    runtime: &'static Runtime,
}

struct Connection {
    sink: SplitSink<Socket, Frame>,
    /// Answers pings, and ends when the server closes.
    reader: JoinHandle<()>,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

impl Publisher for Writer {
    type Connection = Connection;
    type Item = Bytes;

    fn prepare(&self, batch: &[Message], index: usize) -> Result<Bytes> {
        Ok(batch[index].content().clone())
    }

    fn connect(&mut self) -> Result<Connection, Fault> {
        let (sink, mut stream) = self.runtime.block_on(self.dialer.dial()).map_err(Fault::Down)?.split();
        Ok(Connection {
            sink,
            reader: self.runtime.spawn(async move { websocket::ignore_rest(&mut stream).await }),
        })
    }

    fn publish(&self, connection: &mut Connection, window: &mut [Pending<Bytes>]) -> Result<()> {
        if connection.reader.is_finished() {
            bail!("it was closed");
        }
        let sending = async {
            for pending in &*window {
                connection.sink.feed(Frame::Binary(pending.item.clone())).await?;
            }
            connection.sink.flush().await
        };
        self.runtime.block_on(sending).map_err(|cause| explained(&cause))?;
        window.iter_mut().for_each(|pending| pending.answer = Some(Ok(())));
        Ok(())
    }

    fn close(&self, mut connection: Connection) {
        _ = self.runtime.block_on(within(CLOSE_TIMEOUT, async {
            _ = connection.sink.send(websocket::farewell()).await;
            _ = (&mut connection.reader).await;
        }));
    }
}
