//! A connection, with or without TLS.

use std::io::{self, ErrorKind, Read, Write};

use pipesmith_core::{Message, Result};
use pipesmith_host::stop::Stop;
use pipesmith_io::scanner::{Scanner, scan};
use pipesmith_tls::rustls::Connection as Tls;
use socket2::Socket;

pub struct Stream {
    pub socket: Socket,
    pub tls: Option<Tls>,
}

impl Stream {
    /// Scans it until it ends or a stop is requested.
    pub fn scan(
        &mut self,
        scanner: &dyn Scanner,
        stop: &Stop,
        deliver: &mut dyn FnMut(Vec<Message>),
    ) -> Result<()> {
        let outcome = scan(scanner, &mut Reading { stream: self, stop }, "", deliver);
        self.end_tls();
        if stop.requested() { Ok(()) } else { outcome }
    }

    pub fn end_tls(&mut self) {
        if let Some(tls) = &mut self.tls {
            tls.send_close_notify();
            _ = send_records(tls, &self.socket);
        }
    }
}

fn send_records(tls: &mut Tls, mut socket: &Socket) -> io::Result<()> {
    while tls.wants_write() {
        tls.write_tls(&mut socket)?;
    }
    Ok(())
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(tls) = &mut self.tls else { return self.socket.write(bytes) };
        let count = tls.writer().write(bytes)?;
        send_records(tls, &self.socket).map(|()| count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A stop reads as an error and not as the end, so that half a line is not taken for a message.
pub fn wait_readable(socket: &Socket, stop: &Stop) -> io::Result<()> {
    if stop.wait_readable(socket)? { Ok(()) } else { Err(io::Error::other("stopped")) }
}

struct Reading<'a> {
    stream: &'a mut Stream,
    stop: &'a Stop,
}

impl Read for Reading<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Stream { socket, tls } = &mut *self.stream;
        let Some(tls) = tls else {
            return wait_readable(socket, self.stop).and_then(|()| socket.read(buffer));
        };
        // This also drives a server's handshake.
        loop {
            match tls.reader().read(buffer) {
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {}
                // Many peers just hang up, which Go takes for the end too.
                Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => return Ok(0),
                outcome => return outcome,
            }
            wait_readable(socket, self.stop)?;
            tls.read_tls(socket)?;
            let processed = tls.process_new_packets();
            // A peer that has written all and gone takes no session ticket, and that is no fault.
            _ = send_records(tls, socket);
            processed.map_err(io::Error::other)?;
        }
    }
}
