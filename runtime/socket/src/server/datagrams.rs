//! The datagrams of a socket as one stream, which is how Benthos scans them.

use std::io::{self, ErrorKind, Read};
use std::ops::Range;

use pipesmith_host::stop::Stop;
use socket2::Socket;

use crate::stream::wait_readable;

pub struct Datagrams<'a> {
    socket: &'a Socket,
    stop: &'a Stop,
    /// A scanner's own buffer may have too little room, and the rest of a datagram would be lost.
    latest: Vec<u8>,
    unread: Range<usize>,
}

impl<'a> Datagrams<'a> {
    pub fn new(socket: &'a Socket, stop: &'a Stop) -> Self {
        Self { socket, stop, latest: vec![0; 1 << 16], unread: 0..0 }
    }
}

impl Read for Datagrams<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            wait_readable(self.socket, self.stop)?;
            match self.socket.read(&mut self.latest) {
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {}
                length => self.unread = 0..length?,
            }
        }
        let count = (&self.latest[self.unread.clone()]).read(buffer)?;
        self.unread.start += count;
        Ok(count)
    }
}
