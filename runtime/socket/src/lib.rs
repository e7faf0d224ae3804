//! Inputs and outputs on TCP, UDP and Unix sockets.

mod address;
mod dialer;
pub mod input;
pub mod output;
pub mod server;
mod stream;

pipesmith_core::choices! {
    /// `tls` is a server's word for TCP with TLS.
    pub enum Network { Unix = "unix", Tcp = "tcp", Udp = "udp", Tls = "tls" }
}
