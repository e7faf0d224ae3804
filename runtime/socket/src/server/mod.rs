//! `socket_server`: scans what each client sends.

mod datagrams;
mod tls;

use std::io::{self, ErrorKind};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, thread};

use pipesmith_core::{Message, Result, Site, error};
use pipesmith_host::stop::Stop;
use pipesmith_host::{log_error, log_info, log_warn, spawn_scoped};
use pipesmith_io::scanner::{Scanner, scan};
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Cache, Context, Input, Sink};
use pipesmith_tls::rustls::{ServerConfig, ServerConnection};
use socket2::Socket;
pub use tls::{ClientAuth, Tls};

use self::datagrams::Datagrams;
use crate::Network;
use crate::address::Address;
use crate::stream::Stream;

const BACKLOG: i32 = 1024;
const ERROR_PAUSE: Duration = Duration::from_millis(100);
/// Holds a burst of datagrams while the pipeline is busy. The system may grant less.
const DATAGRAM_BUFFER_BYTES: usize = 4 << 20;

type Deliver<'a> = &'a (dyn Fn(Vec<Message>) + Sync);

pub struct Settings {
    pub network: Network,
    pub address: String,
    pub address_cache: Option<Arc<dyn Cache>>,
    pub tls: Tls,
    pub scanner: Box<dyn Scanner>,
    pub auto_replay_nacks: bool,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Input>> {
    let Settings { network, address: text, address_cache, tls, scanner, auto_replay_nacks } = settings;
    let address = Address::parse(network, &text)?;
    let tls = (network == Network::Tls).then(|| tls.config()).transpose()?;
    let socket = listen(&address).map_err(|cause| error!("cannot listen on {text}: {cause}"))?;
    let bound = socket.local_addr()?.as_socket().map_or(text, |bound| bound.to_string());
    let announcement = format!("listening for {network} on {bound}");
    // The config's logger is not in place before then.
    pipesmith_metrics::run::at_start(move || {
        log_info!("{announcement}");
        Ok(())
    });
    if let Some(cache) = address_cache {
        let owner = if site.label.is_empty() { "socket_server" } else { site.label };
        cache.set(format!("{owner}_address").as_bytes(), bound.into(), None)?;
    }
    Ok(Box::new(Server { address, socket, tls: tls.map(Arc::new), scanner, auto_replay_nacks }))
}

fn listen(address: &Address) -> io::Result<Socket> {
    if address.network == Network::Unix && is_abandoned(&address.name) {
        fs::remove_file(&address.name)?;
    }
    address.open(|socket, place| {
        // Readiness can be stale, and a stop must never find it blocked.
        socket.set_nonblocking(true)?;
        if address.network == Network::Udp {
            _ = socket.set_recv_buffer_size(DATAGRAM_BUFFER_BYTES);
            return socket.bind(place);
        }
        socket.set_reuse_address(true)?;
        socket.bind(place).and_then(|()| socket.listen(BACKLOG))
    })
}

/// Whether it is the socket of a process that was killed.
fn is_abandoned(path: &str) -> bool {
    fs::symlink_metadata(path).is_ok_and(|file| file.file_type().is_socket())
        && UnixStream::connect(path).is_err_and(|cause| cause.kind() == ErrorKind::ConnectionRefused)
}

struct Server {
    address: Address,
    socket: Socket,
    tls: Option<Arc<ServerConfig>>,
    scanner: Box<dyn Scanner>,
    auto_replay_nacks: bool,
}

impl Input for Server {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let to = replaying(to, self.auto_replay_nacks);
        let deliver = |messages: Vec<Message>| context.send(&*to, messages);
        if self.address.network == Network::Udp {
            self.read_datagrams(context.stop(), &deliver);
            return Ok(());
        }
        self.accept_all(&context.stop().child(), &deliver)
    }

    fn close(&mut self) -> Result<()> {
        if self.address.network == Network::Unix && !self.address.name.starts_with('@') {
            _ = fs::remove_file(&self.address.name);
        }
        Ok(())
    }
}

impl Server {
    fn read_datagrams(&self, stop: &Stop, deliver: Deliver) {
        while !stop.requested() {
            let mut datagrams = Datagrams::new(&self.socket, stop);
            if let Err(cause) = scan(&*self.scanner, &mut datagrams, "", &mut |messages| deliver(messages))
                && !stop.requested()
            {
                log_error!("a datagram is dropped: {cause}");
            }
        }
    }

    fn accept_all(&self, stop: &Stop, deliver: Deliver) -> Result<()> {
        thread::scope(|scope| {
            // The scope waits for its threads, so an error must stop them.
            while stop.wait_readable(&self.socket).inspect_err(|_| stop.request())? {
                let started = self.socket.accept().and_then(|(connection, _)| {
                    spawn_scoped(scope, "connection", move || {
                        if let Err(cause) = self.read(connection, stop, deliver) {
                            log_error!("a connection is dropped: {cause}");
                        }
                    })
                });
                // Usually the process is out of file descriptors or threads, until some connection closes.
                if let Some(cause) = started.err().filter(|cause| cause.kind() != ErrorKind::WouldBlock) {
                    log_warn!("cannot accept a connection: {cause}");
                    stop.sleep(ERROR_PAUSE);
                }
            }
            Ok(())
        })
    }

    fn read(&self, socket: Socket, stop: &Stop, deliver: Deliver) -> Result<()> {
        socket.set_nonblocking(false)?;
        self.address.tune(&socket)?;
        let tls =
            self.tls.clone().map(ServerConnection::new).transpose().map_err(|cause| error!("{cause}"))?;
        Stream { socket, tls: tls.map(Into::into) }
            .scan(&*self.scanner, stop, &mut |messages| deliver(messages))
    }
}
