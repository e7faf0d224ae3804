//! The page of `--ui`, which draws a running pipeline or dataflow.
//!
//! Its files, in `page/`, are part of the executable. It fetches the compiler's diagram once, then
//! the counts every second, and the details of whatever is selected.

mod guard;
mod live;

use std::sync::Arc;
use std::time::Instant;

use pipesmith_core::{Bytes, Result};
use pipesmith_metrics::Sample;
use pipesmith_serve::{
    Request, Response, Router, StatusCode, blocking, decoded_path, empty, header, refuse, respond,
};

use crate::guard::Guard;

const HTML: &str = "text/html; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const JSON: &str = "application/json";
const STYLE: &str = "text/css; charset=utf-8";
const INDEX: &str = include_str!("../page/index.html");

const FILES: [(&str, &str, &str); 14] = [
    ("icon.svg", "image/svg+xml", include_str!("../page/icon.svg")),
    ("graph.css", STYLE, include_str!("../page/graph.css")),
    ("page.css", STYLE, include_str!("../page/page.css")),
    ("panel.css", STYLE, include_str!("../page/panel.css")),
    ("cards.js", SCRIPT, include_str!("../page/cards.js")),
    ("code.js", SCRIPT, include_str!("../page/code.js")),
    ("dom.js", SCRIPT, include_str!("../page/dom.js")),
    ("format.js", SCRIPT, include_str!("../page/format.js")),
    ("graph.js", SCRIPT, include_str!("../page/graph.js")),
    ("layout.js", SCRIPT, include_str!("../page/layout.js")),
    ("live.js", SCRIPT, include_str!("../page/live.js")),
    ("main.js", SCRIPT, include_str!("../page/main.js")),
    ("panel.js", SCRIPT, include_str!("../page/panel.js")),
    ("viewport.js", SCRIPT, include_str!("../page/viewport.js")),
];

/// Gives a topic's latest records, the newest first.
pub type ReadTopic = fn(&str) -> Result<Vec<Sample>>;

/// Serves the page, given a router and the address that it is on.
pub type Mounter = Box<dyn FnOnce(&Router, &str) + Send>;

pub struct Page {
    /// The compiler's description of the graph, as JSON.
    pub diagram: &'static str,
    /// The names of the topics, which the diagram refers to by index.
    pub topics: Vec<String>,
    pub read_topic: Option<ReadTopic>,
}

impl Page {
    pub fn mounter(self) -> Mounter {
        Box::new(|router, address| self.mount(router, Guard::new(address)))
    }

    fn mount(self, router: &Router, guard: Guard) {
        let (shared, started) = (Arc::new((self, guard)), Instant::now());
        let handler = move |request: Request| {
            let shared = Arc::clone(&shared);
            blocking(move || {
                let (page, guard) = &*shared;
                guard::sealed(
                    guard
                        .refusal(&request)
                        .unwrap_or_else(|| page.answer(&decoded_path(request.uri()), started)),
                )
            })
        };
        if router.precedence("/").is_none() {
            router.offer("/", handler.clone());
        }
        router.offer_folder("/ui", handler);
    }

    fn answer(&self, path: &str, started: Instant) -> Response {
        let Some(name) = path.strip_prefix("/ui/") else { return respond(StatusCode::OK, HTML, INDEX) };
        let json = |value: serde_json::Value| (JSON, Bytes::from(value.to_string()));
        let found = match name.split_once('/') {
            Some(("meters", key)) => Some(json(live::details(key))),
            Some(("topics", index)) => {
                let topic = index.parse().ok().and_then(|index: usize| self.topics.get(index));
                topic.zip(self.read_topic).map(|(topic, read)| json(live::topic(read(topic))))
            }
            None if name.is_empty() => return to_index(),
            None if name == "diagram" => Some((JSON, self.diagram.into())),
            None if name == "counts" => Some(json(live::counts(&self.topics, started.elapsed()))),
            _ => FILES.iter().find(|file| file.0 == name).map(|&(_, kind, text)| (kind, text.into())),
        };
        match found {
            Some((kind, content)) => respond(StatusCode::OK, kind, content),
            None => refuse(StatusCode::NOT_FOUND, "404 page not found"),
        }
    }
}

/// The page's links are relative, so that it works behind a prefix, and they don't fit `/ui/`.
fn to_index() -> Response {
    let mut response = empty(StatusCode::TEMPORARY_REDIRECT);
    response.headers_mut().insert(header::LOCATION, header::HeaderValue::from_static("../ui"));
    response
}
