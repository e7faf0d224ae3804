//! Which handler answers which path.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use pipesmith_core::{Result, bail};
use pipesmith_host::lock;

use crate::{Answer, Handler, Peer, Request, StatusCode, refuse, runtime};

type Matcher = Box<dyn Fn(&str) -> bool + Send + Sync>;

/// A set of paths, shared by its clones. An exact path wins over a pattern, and an earlier pattern
/// over a later one.
#[derive(Clone, Default)]
pub struct Router(Arc<Mutex<Vec<Arc<Route>>>>);

struct Route {
    path: String,
    pattern: Option<Matcher>,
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
        self.add(path, None, Box::new(handler))
    }

    /// As [`Self::mount`], for the rest of the process, unless the config has its own use for the path.
    pub fn offer(&self, path: &str, handler: impl Handler) {
        _ = self.mount(path, handler);
    }

    /// Serves every path that `matches` takes. `pattern` is how the config wrote it.
    pub fn mount_pattern(
        &self,
        pattern: &str,
        matches: impl Fn(&str) -> bool + Send + Sync + 'static,
        handler: impl Handler,
    ) -> Result<Mount> {
        self.add(pattern, Some(Box::new(matches)), Box::new(handler))
    }

    /// What is mounted, as it was written.
    pub fn paths(&self) -> Vec<String> {
        lock(&self.0).iter().map(|route| route.path.clone()).collect()
    }

    /// Whether something answers this decoded path.
    pub fn serves(&self, path: &str) -> bool {
        self.find(path).is_some()
    }

    fn add(&self, path: &str, pattern: Option<Matcher>, handler: Box<dyn Handler>) -> Result<Mount> {
        let mut routes = lock(&self.0);
        if routes.iter().any(|route| route.path == path) {
            bail!("the path {path} is served twice on one address");
        }
        let route = Arc::new(Route { path: path.to_owned(), pattern, handler, peers: Mutex::default() });
        routes.push(Arc::clone(&route));
        Ok(Mount { route })
    }

    fn find(&self, path: &str) -> Option<Arc<Route>> {
        let routes = lock(&self.0);
        let exact = routes.iter().find(|route| route.pattern.is_none() && route.path == path);
        let matching = |route: &&Arc<Route>| route.pattern.as_ref().is_some_and(|matches| matches(path));
        exact.or_else(|| routes.iter().find(matching)).cloned()
    }
}

impl Handler for Router {
    fn handle(&self, request: Request) -> Answer {
        let Some(route) = self.find(&decoded_path(request.uri())) else {
            return Box::pin(async { refuse(StatusCode::NOT_FOUND, "404 page not found") });
        };
        if let Some(peer) = request.extensions().get::<Peer>() {
            let mut peers = lock(&route.peers);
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
