//! Messages on a socket, and what the server's errors mean.

use std::io::{self, Read, Write};

use bytes::BytesMut;
use fallible_iterator::FallibleIterator;
use pipesmith_core::{Error, error};
use pipesmith_sql::Failure;
use postgres_protocol::message::backend::{ErrorResponseBody, Message};
use postgres_protocol::message::frontend;

pub trait Stream: Read + Write + Send {}

impl<T: Read + Write + Send> Stream for T {}

pub struct Wire {
    stream: Box<dyn Stream>,
    received: BytesMut,
    block: Vec<u8>,
}

impl Wire {
    pub fn new(stream: Box<dyn Stream>) -> Self {
        Self { stream, received: BytesMut::new(), block: vec![0; 32 << 10] }
    }

    /// Sends all that `encode` writes, or nothing.
    pub fn send(&mut self, encode: impl FnOnce(&mut BytesMut) -> io::Result<()>) -> Result<(), Failure> {
        let mut out = BytesMut::new();
        encode(&mut out).map_err(|cause| error!("the statement can't be sent: {cause}"))?;
        self.stream.write_all(&out).and_then(|()| self.stream.flush()).map_err(outage)
    }

    /// The next message, apart from those that may come at any time.
    pub fn receive(&mut self) -> Result<Message, Failure> {
        loop {
            match Message::parse(&mut self.received).map_err(outage)? {
                Some(
                    Message::NoticeResponse(_)
                    | Message::NotificationResponse(_)
                    | Message::ParameterStatus(_),
                ) => {}
                Some(message) => return Ok(message),
                None => match self.stream.read(&mut self.block) {
                    Ok(0) => return Err(outage(io::ErrorKind::UnexpectedEof.into())),
                    Ok(count) => self.received.extend_from_slice(&self.block[..count]),
                    Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                    Err(cause) => return Err(outage(cause)),
                },
            }
        }
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        let _ = self.send(|out| {
            frontend::terminate(out);
            Ok(())
        });
    }
}

pub fn outage(cause: io::Error) -> Failure {
    Failure::Outage(match cause.kind() {
        io::ErrorKind::UnexpectedEof => Error::new("the server closed the connection"),
        io::ErrorKind::WouldBlock => Error::new("the server didn't answer in time"),
        _ => error!("{cause}"),
    })
}

/// It leaves out the error's detail, which quotes whole rows.
pub fn refusal(body: &ErrorResponseBody) -> Failure {
    let field = |tag: u8| {
        let found = body.fields().find(|field| Ok(field.type_() == tag)).ok().flatten();
        found.map(|field| String::from_utf8_lossy(field.value_bytes()).into_owned()).unwrap_or_default()
    };
    let (code, ends_session) = (field(b'C'), matches!(&*field(b'V'), "FATAL" | "PANIC"));
    let kind = match (code.get(..2).unwrap_or_default(), code.as_str()) {
        _ if ends_session => Failure::Outage,
        // The wrong number of arguments, and a syntax error.
        (_, "08P01" | "42601") => Failure::Unfit,
        // A connection, resources, a read-only standby and a lock.
        ("08" | "53", _) | (_, "25006" | "55P03") => Failure::Outage,
        (_, "40001" | "40P01") => Failure::Conflict,
        // A foreign key.
        (_, "23503") => Failure::Refused,
        // One row changed twice, a value, a constraint and a limit.
        ("21" | "22" | "23" | "54", _) => Failure::Unfit,
        _ => Failure::Refused,
    };
    kind(error!("{} (SQLSTATE {code})", field(b'M')))
}
