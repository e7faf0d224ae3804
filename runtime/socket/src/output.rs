//! `socket`: writes messages to a server, divided as the codec says.

use std::io::{self, ErrorKind, Read};
use std::net::Shutdown;
use std::time::{Duration, Instant};

use pipesmith_connector::Fault;
use pipesmith_connector::publisher::{self, Pending, Publisher};
use pipesmith_core::{Message, Result, Site, bail};
use pipesmith_io::output::Codec;
use pipesmith_pipeline::{Output, chunk};

use crate::Network;
use crate::dialer::Dialer;
use crate::stream::Stream;

/// What UDP carries over IPv4.
const MAX_DATAGRAM_BYTES: usize = 65_507;
/// How long a server that has gone may take to say so, with a reset.
const RESET_DELAY: Duration = Duration::from_millis(250);
/// How long a server has to read to the end.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Settings {
    pub network: Network,
    pub address: String,
    pub codec: String,
    pub tls: pipesmith_tls::Settings,
}

pub fn build(Settings { network, address, codec, tls }: Settings, _: Site) -> Result<Box<dyn Output>> {
    let writer = Writer { dialer: Dialer::new(network, &address, &tls)?, network, codec: codec.parse()? };
    // The end of the connection is what ends a message of `all-bytes`.
    let window = if writer.codec == Codec::AllBytes { 1 } else { chunk::MAX_MESSAGES };
    Ok(publisher::output(writer.dialer.service.clone(), writer, window))
}

struct Writer {
    dialer: Dialer,
    network: Network,
    codec: Codec,
}

struct Connection {
    /// `None` after a message of `all-bytes`.
    stream: Option<Stream>,
    /// The server has ended its own half, and still reads.
    is_half_closed: bool,
}

impl Publisher for Writer {
    type Connection = Connection;
    type Item = Message;

    fn prepare(&self, batch: &[Message], index: usize) -> Result<Message> {
        let message = &batch[index];
        if self.network != Network::Udp {
            return Ok(message.clone());
        }
        let mut datagram = Vec::new();
        self.codec.write([message], &mut datagram)?;
        if datagram.len() > MAX_DATAGRAM_BYTES {
            bail!("the message is longer than the {MAX_DATAGRAM_BYTES} bytes of a datagram");
        }
        Ok(Message::new(datagram))
    }

    fn connect(&mut self) -> Result<Connection, Fault> {
        let stream = Some(self.dialer.dial().map_err(Fault::Down)?);
        Ok(Connection { stream, is_half_closed: false })
    }

    fn publish(&self, connection: &mut Connection, window: &mut [Pending<Message>]) -> Result<()> {
        let mut stream = connection.stream.take().map_or_else(|| self.dialer.dial(), Ok)?;
        if self.network == Network::Udp {
            for Pending { item, answer, .. } in window {
                stream.socket.send(item.content())?;
                *answer = Some(Ok(()));
            }
            connection.stream = Some(stream);
            return Ok(());
        }
        let may_be_gone = has_ended(&mut stream)? && !connection.is_half_closed;
        self.codec.write(window.iter().map(|pending| &pending.item), &mut stream)?;
        // The first write to a server that has gone succeeds. Only the reset that answers it tells.
        if may_be_gone {
            std::thread::sleep(RESET_DELAY);
            stream.socket.take_error()?.map_or(Ok(()), Err)?;
            connection.is_half_closed = true;
        }
        if self.codec == Codec::AllBytes {
            finish(stream);
        } else {
            connection.stream = Some(stream);
        }
        window.iter_mut().for_each(|pending| pending.answer = Some(Ok(())));
        Ok(())
    }

    fn close(&self, connection: Connection) {
        connection.stream.into_iter().filter(|_| self.network != Network::Udp).for_each(finish);
    }
}

/// Ignores what the server has sent, and tells whether that has ended.
fn has_ended(stream: &mut Stream) -> io::Result<bool> {
    stream.socket.set_nonblocking(true)?;
    let outcome = io::copy(&mut stream.socket, &mut io::sink());
    stream.socket.set_nonblocking(false)?;
    match outcome {
        Err(cause) if cause.kind() == ErrorKind::WouldBlock => Ok(false),
        outcome => outcome.map(|_| true),
    }
}

/// Closing with anything unread would reset the connection, and the server could lose the last messages.
fn finish(mut stream: Stream) {
    stream.end_tls();
    let (socket, started, mut ignored) = (&mut stream.socket, Instant::now(), [0; 4096]);
    if socket.shutdown(Shutdown::Write).and_then(|()| socket.set_read_timeout(Some(CLOSE_TIMEOUT))).is_ok() {
        while started.elapsed() < CLOSE_TIMEOUT && socket.read(&mut ignored).is_ok_and(|count| count > 0) {}
    }
}
