//! Which handler answers which path.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use pipesmith_core::{Result, bail};
use pipesmith_host::lock;

use crate::{Answer, Handler, Peer, Request, StatusCode, refuse, runtime};

type Matcher = Box<dyn Fn(&str) -> bool + Send + Sync>;

/// A set of paths, shared by its clones. They are tried by [`Precedence`], and then as they were mounted.
#[derive(Clone, Default)]
pub struct Router(Arc<Mutex<Vec<Arc<Route>>>>);

/// Of two routes that take a path, the one with the greater answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Pattern,
    Folder,
    Exact,
}

struct Route {
    path: String,
    precedence: Precedence,
    matches: Matcher,
    handler: Box<dyn Handler>,
    /// The connections that have used it, by their number.
    peers: Mutex<HashMap<u64, Peer>>,
}

/// A path that is served until the process ends.
pub struct Mount {
    route: Arc<Route>,
}

impl Router {
    /// The paths that belong on the address of the config's `http` section.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Router> = LazyLock::new(Router::default);
        &SHARED
    }

    /// Serves exactly this path.
    pub fn mount(&self, path: &str, handler: impl Handler) -> Result<Mount> {
        let exact = path.to_owned();
        self.add(path, Precedence::Exact, Box::new(move |path| path == exact), Box::new(handler))
    }

    /// As [`Self::mount`], for the rest of the process, unless the config has its own use for the path.
    pub fn offer(&self, path: &str, handler: impl Handler) {
        _ = self.mount(path, handler);
    }

    /// As [`Self::offer`], for a path and all below it. A pattern such as `/` can't hide them.
    pub fn offer_folder(&self, folder: &'static str, handler: impl Handler) {
        let is_inside = move |path: &str| {
            path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        _ = self.add(folder, Precedence::Folder, Box::new(is_inside), Box::new(handler));
    }

    /// Serves every path that `matches` takes. `pattern` is how the config wrote it.
    pub fn mount_pattern(
        &self,
        pattern: &str,
        matches: impl Fn(&str) -> bool + Send + Sync + 'static,
        handler: impl Handler,
    ) -> Result<Mount> {
        self.add(pattern, Precedence::Pattern, Box::new(matches), Box::new(handler))
    }

    /// What is mounted, as it was written.
    pub fn paths(&self) -> Vec<String> {
        lock(&self.0).iter().map(|route| route.path.clone()).collect()
    }

    /// That of the route that answers this decoded path, if one does.
    pub fn precedence(&self, path: &str) -> Option<Precedence> {
        self.find(path).map(|route| route.precedence)
    }

    fn add(
        &self,
        path: &str,
        precedence: Precedence,
        matches: Matcher,
        handler: Box<dyn Handler>,
    ) -> Result<Mount> {
        let mut routes = lock(&self.0);
        if routes.iter().any(|route| route.path == path) {
            bail!("the path {path} is served twice on one address");
        }
        let route =
            Arc::new(Route { path: path.to_owned(), precedence, matches, handler, peers: Mutex::default() });
        let place = routes.partition_point(|other| other.precedence >= precedence);
        routes.insert(place, Arc::clone(&route));
        Ok(Mount { route })
    }

    fn find(&self, path: &str) -> Option<Arc<Route>> {
        lock(&self.0).iter().find(|route| (route.matches)(path)).cloned()
    }
}

impl Handler for Router {
    fn handle(&self, request: Request) -> Answer {
        let Some(route) = self.find(&decoded_path(request.uri())) else {
            return Box::pin(async { refuse(StatusCode::NOT_FOUND, "404 page not found") });
        };
        if let Some(peer) = request.extensions().get::<Peer>() {
            let mut peers = lock(&route.peers);
            // Closed connections are dropped whenever the map would grow, so it stays near the number open.
            if peers.len() == peers.capacity() {
                peers.retain(|_, peer| peer.is_connected());
                let open = peers.len();
                peers.reserve(open);
            }
            peers.entry(peer.number).or_insert_with(|| peer.clone());
        }
        route.handler.handle(request)
    }
}

impl Mount {
    /// Waits at most `patience` for its answers to be sent. The path stays, since a client that is told
    /// 503 tries again later, and one that is told 404 gives up.
    pub fn finish(self, patience: Duration) {
        let peers = std::mem::take(&mut *lock(&self.route.peers));
        peers.values().for_each(Peer::close_after_answer);
        let closed = async {
            for peer in peers.values() {
                peer.closed().await;
            }
        };
        if let Ok(runtime) = runtime() {
            _ = runtime.block_on(async { tokio::time::timeout(patience, closed).await });
        }
    }
}

pub fn decoded_path(uri: &hyper::Uri) -> Cow<'_, str> {
    percent_encoding::percent_decode_str(uri.path()).decode_utf8_lossy()
}
