//! The paths of one component, on its own address or on the shared one.

use std::sync::Arc;
use std::time::Duration;

use pipesmith_core::{Result, bail};
use pipesmith_host::log_info;
use pipesmith_http_common::within;
use pipesmith_metrics::run;
use pipesmith_serve::tokio::sync::watch;
use pipesmith_serve::{Cors, Identity, Mount, Request, Response, Router, listen, runtime};

use crate::path::Template;

/// How long the last answers have to reach their clients.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Endpoints {
    router: Router,
    /// Empty for the shared address.
    origin: String,
    cors: Cors,
    mounts: Vec<Mount>,
    sessions: Sessions,
}

/// The WebSockets that are open, which their listener no longer knows of.
#[derive(Clone, Default)]
pub struct Sessions(watch::Sender<bool>);

/// Held for as long as a WebSocket is open.
pub struct Session(watch::Receiver<bool>);

impl Sessions {
    pub fn begin(&self) -> Session {
        Session(self.0.subscribe())
    }
}

impl Session {
    pub async fn must_end(&mut self) {
        _ = self.0.wait_for(|is_closing| *is_closing).await;
    }
}

impl Endpoints {
    pub fn open(address: &str, cert_file: String, key_file: String, cors: Cors) -> Result<Self> {
        let uses_tls = !cert_file.is_empty() || !key_file.is_empty();
        let (router, origin) = match address {
            "" if uses_tls => bail!("`cert_file` and `key_file` need an `address`"),
            "" => (Router::shared().clone(), String::new()),
            _ => {
                let identity = uses_tls.then(|| Identity { cert_file, key_file, ..Identity::default() });
                let listener = listen(address, identity.as_ref())?;
                let opened = listener.clone();
                run::at_start(move || {
                    opened.start();
                    Ok(())
                });
                (
                    listener.router,
                    format!("{}://{}", if uses_tls { "https" } else { "http" }, listener.address),
                )
            }
        };
        Ok(Self { router, origin, cors, mounts: Vec::new(), sessions: Sessions::default() })
    }

    pub fn sessions(&self) -> Sessions {
        self.sessions.clone()
    }

    /// An empty path is not served.
    pub fn serve<S: Send + Sync + 'static, A: Future<Output = Response> + Send + 'static>(
        &mut self,
        path: &str,
        server: &Arc<S>,
        answer: fn(Arc<S>, Arc<Template>, Request) -> A,
    ) -> Result<()> {
        if path.is_empty() {
            return Ok(());
        }
        let server = Arc::clone(server);
        let template = Arc::new(Template::parse(path)?);
        let matcher = Arc::clone(&template);
        let handler = self
            .cors
            .wrap(move |request: Request| answer(Arc::clone(&server), Arc::clone(&template), request))?;
        self.mounts.push(if matcher.is_plain() {
            self.router.mount(path, handler)?
        } else {
            self.router.mount_pattern(path, move |path| matcher.matches(path), handler)?
        });
        let url = format!("{}{path}", self.origin);
        // The config's logger is not in place before then.
        run::at_start(move || {
            log_info!("serving {url}");
            Ok(())
        });
        Ok(())
    }

    /// Components that share an address rarely all change a path that they don't use. The first keeps it.
    pub fn unless_taken<'a>(&self, path: &'a str, default: &str) -> &'a str {
        if path == default && self.router.paths().iter().any(|taken| taken == path) { "" } else { path }
    }

    pub fn close(&mut self) -> Result<()> {
        self.sessions.0.send_replace(true);
        self.mounts.drain(..).for_each(|mount| mount.finish(CLOSE_TIMEOUT));
        _ = runtime()?.block_on(within(CLOSE_TIMEOUT, self.sessions.0.closed()));
        Ok(())
    }
}
