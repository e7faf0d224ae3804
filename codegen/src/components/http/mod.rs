//! The components of HTTP and WebSockets.

mod auth;
pub mod client;
pub mod server;
pub mod websocket;

use super::{Field, Kind, Type};
use crate::Compilation;
use crate::bloblang::ast::Piece;
use crate::graph::{Setting, Value};

const PROXY_URL: Field = Field::new(
    "proxy_url",
    Type::String,
    "A proxy, as `http://` or `socks5://`. Without it, `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` apply.",
)
.optional();

const fn rate_limit(summary: &'static str) -> Field {
    Field::new("rate_limit", Type::Resource(Kind::RateLimit), summary).optional()
}

/// Reports a URL that is known to start with none of `schemes`. The rest is checked when the executable starts.
fn check_scheme(url: &Setting, schemes: &[&str], cx: &mut Compilation) {
    let (start, is_whole) = match &url.value {
        Value::Interpolation(interpolation) => match &interpolation.pieces[..] {
            [] => (Some(""), true),
            [Piece::Text(text), rest @ ..] => (text.as_constant(), rest.is_empty()),
            _ => return,
        },
        _ => (url.text(), true),
    };
    let Some(start) = start.map(str::to_ascii_lowercase) else { return };
    if !schemes.iter().any(|scheme| start.starts_with(scheme) || (!is_whole && scheme.starts_with(&start))) {
        cx.error(url.span, format!("this URL must start with {}", schemes.join(" or ")));
    }
}

fn check_proxy(settings: &Setting, cx: &mut Compilation) {
    let url = settings.field("proxy_url");
    if url.text().is_some_and(|url| !url.is_empty()) {
        check_scheme(url, &["http://", "socks5://", "socks5h://"], cx);
    }
}
