//! The components of NATS, Redis and MQTT.

pub mod mqtt;
pub mod nats;
pub mod redis;

use super::{Field, Type};
use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::Setting;

const MAX_IN_FLIGHT: Field =
    Field::new("max_in_flight", Type::Count, "How many messages are sent before their answers are awaited.")
        .or("64");

/// Reports a literal URL that starts with none of `schemes`. The rest is checked when the executable starts.
fn check_schemes(urls: &[Setting], schemes: &[&str], cx: &mut Compilation) {
    for setting in urls {
        let literals = setting.text().unwrap_or_default().split(',');
        let mut given = literals.filter_map(|url| Some(url.split_once("://")?.0.trim().to_ascii_lowercase()));
        if let Some(scheme) = given.find(|scheme| !schemes.contains(&scheme.as_str())) {
            let error =
                Diagnostic::error(setting.span, format!("the scheme `{scheme}` is not supported here"));
            cx.report(error.help(format!("use one of: {}", schemes.join(", "))));
        }
    }
}
