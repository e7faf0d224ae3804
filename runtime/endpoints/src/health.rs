//! The paths that probes and scrapers ask for. Their answers have Benthos's form.

use std::sync::Arc;

use pipesmith_exporter::Exporter;
use pipesmith_metrics::run::{self, Status};
use pipesmith_metrics::{Meter, Role, served};
use pipesmith_serve::{Response, Router, StatusCode, blocking, respond};
use serde_json::{Value, json};

const DESCRIPTIONS: [(&str, &str); 6] = [
    ("/ping", "Answers pong."),
    ("/ready", "200 while every input and output is connected, and otherwise 503."),
    ("/version", "The version of Pipesmith that built this executable."),
    ("/endpoints", "This list."),
    ("/metrics", "The run's metrics."),
    ("/stats", "The same as /metrics."),
];

pub fn mount(router: &Router, exporter: Option<Arc<Exporter>>) {
    let version = json!({"version": env!("CARGO_PKG_VERSION"), "built": "unknown"});
    router.offer("/ping", |_| async { respond(StatusCode::OK, "text/plain; charset=utf-8", "pong") });
    router.offer("/ready", |_| async { ready() });
    router.offer("/version", move |_| std::future::ready(document(StatusCode::OK, &version)));
    router.offer("/endpoints", |_| async { endpoints() });
    let Some(exporter) = exporter else { return };
    for path in ["/metrics", "/stats"] {
        let exporter = Arc::clone(&exporter);
        router.offer(path, move |_| {
            let exporter = Arc::clone(&exporter);
            blocking(move || respond(StatusCode::OK, exporter.content_type(), exporter.export()))
        });
    }
}

fn ready() -> Response {
    let connects = |meter: &&Meter| matches!(meter.role, Role::Input | Role::Output | Role::Broker);
    let mut answer =
        json!({"statuses": Meter::all().into_iter().filter(connects).map(connection).collect::<Value>()});
    let status = run::status();
    match status {
        Status::Starting => answer["error"] = "stream starting".into(),
        Status::Stopping => answer["error"] = "stream terminated".into(),
        Status::Ready | Status::Disconnected => {}
    }
    document(if status == Status::Ready { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }, &answer)
}

fn connection(meter: &Meter) -> Value {
    let is_connected = meter.is_connected();
    let mut status = json!({"label": meter.label, "path": meter.path, "connected": is_connected});
    if let Some(incident) = meter.last_error().filter(|_| !is_connected) {
        status["error"] = served::text(incident.error.as_str()).into();
    }
    status
}

fn endpoints() -> Response {
    let described = Router::shared().paths().into_iter().map(|path| {
        let description = DESCRIPTIONS.iter().find(|(known, _)| *known == path).map_or("", |(_, text)| text);
        (served::text(&path), description)
    });
    document(StatusCode::OK, &described.collect())
}

fn document(status: StatusCode, value: &Value) -> Response {
    respond(status, "application/json", format!("{value}\n"))
}
