//! MQTT.

use super::{MAX_IN_FLIGHT, check_schemes};
use crate::Compilation;
use crate::components::checks::require_items;
use crate::components::inputs::AUTO_REPLAY_NACKS;
use crate::components::network::{STRINGS, TLS};
use crate::components::{Component, Field, Kind, Type};
use crate::graph::Node;

const QOS: Field = Field::new("qos", Type::Count, "The quality of service: 0, 1 or 2.");
const RETAINED: Field =
    Field::new("retained", Type::Bool, "Whether the broker keeps it for later subscribers.").or("false");

const WILL: &[Field] = &[
    Field::new("enabled", Type::Bool, "Whether there is one.").or("false"),
    QOS.or("0"),
    RETAINED,
    Field::new("topic", Type::String, "Its topic.").or("''"),
    Field::new("payload", Type::String, "Its content.").or("''"),
];

/// The fields that say how to reach the broker, and then the given ones.
macro_rules! fields {
    ($($own:expr),* $(,)?) => {
        &[
            Field::new("urls", STRINGS, "Brokers, as `tcp://host:port` or `ssl://host:port`, tried in turn."),
            Field::new("client_id", Type::String, "Its name. A broker allows one connection for each.").or("''"),
            Field::new(
                "dynamic_client_id_suffix",
                Type::Choice(&["nanoid"]),
                "Adds 21 random characters to `client_id`, anew in each run.",
            )
            .optional(),
            Field::new("connect_timeout", Type::Duration, "How long connecting may take.").or("30s"),
            Field::new("will", Type::Object("mqtt::Will", WILL), "What the broker publishes if the connection breaks."),
            Field::new("user", Type::String, "Whom to log in as.").or("''"),
            Field::new("password", Type::String, "Its password.").or("''"),
            Field::new("keepalive", Type::Count, "The seconds between pings; 0 is none.").or("30"),
            TLS,
            QOS.or("1"),
            $($own),*
        ]
    };
}

pub const ALL: &[Component] = &[
    Component::new(Kind::Input, "mqtt", "mqtt::input", "Subscribes to MQTT topics.")
        .fields(fields![
            Field::new("topics", STRINGS, "What to read. Each may hold the wildcards `+` and `#`."),
            Field::new("clean_session", Type::Bool, "If false, the broker keeps messages while it is away.")
                .or("true"),
            AUTO_REPLAY_NACKS,
        ])
        .example(
            "{urls: ['tcp://localhost:1883'], topics: [sensors/#], client_id: logger, clean_session: false}",
        )
        .finish(check_subscription),
    Component::new(Kind::Output, "mqtt", "mqtt::output", "Publishes to an MQTT broker.")
        .fields(fields![
            Field::new("topic", Type::Interpolated, "The message's topic."),
            Field::new(
                "write_timeout",
                Type::Duration,
                "How long a silent broker is waited for, before reconnecting."
            )
            .or("3s"),
            RETAINED,
            Field::new(
                "retained_interpolated",
                Type::Interpolated,
                "Gives true or false, in place of `retained`."
            )
            .optional(),
            MAX_IN_FLIGHT,
        ])
        .example("{urls: ['tcp://localhost:1883'], topic: 'alerts/${! this.room }'}")
        .finish(check_connection),
];

fn check_connection(node: &mut Node, cx: &mut Compilation) {
    let (urls, will) = (node.settings.field("urls"), node.settings.field("will"));
    require_items(node, urls, 1, "one URL", cx);
    check_schemes(urls.items(), &["tcp", "mqtt", "ssl", "tls", "mqtts", "mqtt+ssl", "tcps"], cx);
    for qos in [node.settings.field("qos"), will.field("qos")] {
        if qos.int().is_some_and(|level| level > 2) {
            cx.error(qos.span, "`qos` must be 0, 1 or 2");
        }
    }
    if will.field("enabled").bool() == Some(true) && will.field("topic").text() == Some("") {
        cx.error(will.span, "a `will` needs a `topic`");
    }
}

fn check_subscription(node: &mut Node, cx: &mut Compilation) {
    check_connection(node, cx);
    let field = |name| node.settings.field(name);
    require_items(node, field("topics"), 1, "one topic", cx);
    let is_nameless = field("client_id").text() == Some("") && field("dynamic_client_id_suffix").is_absent();
    if is_nameless && field("clean_session").bool() == Some(false) {
        cx.error(field("clean_session").span, "a session that lasts needs a `client_id`");
    }
}
