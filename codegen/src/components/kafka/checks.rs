//! Checks that span fields. What depends on a variable is checked when the executable starts.

use super::connection::NO_EFFECT;
use crate::Compilation;
use crate::components::checks::check_regex;
use crate::diagnostic::Diagnostic;
use crate::graph::{Node, Setting, Value};

pub fn connection(node: &mut Node, cx: &mut Compilation) {
    for field in node.component.own_fields().iter().filter(|field| field.summary == NO_EFFECT) {
        let setting = node.settings.field(field.name);
        if !setting.is_absent() {
            let warning = Diagnostic::warning(setting.span, format!("`{}` has no effect", field.name));
            cx.report(warning.help("it tunes a Go client, and this one is librdkafka; remove it"));
        }
    }
    if needs_openssl(&node.settings) {
        node.features.push("kafka-openssl");
    }
}

/// A variable may turn TLS or SCRAM on.
fn needs_openssl(settings: &Setting) -> bool {
    let sasl = settings.field("sasl");
    let logins = if let Value::List(logins) = &sasl.value { &logins[..] } else { std::slice::from_ref(sasl) };
    let may_be_scram = |login: &Setting| !matches!(login.field("mechanism").text(), Some("none" | "PLAIN"));
    settings.field("tls").field("enabled").bool() != Some(false) || logins.iter().any(may_be_scram)
}

pub fn group_for_whole_topics(node: &Node, cx: &mut Compilation) {
    if node.settings.field("consumer_group").text() == Some("")
        && let Some(topic) = find_topic(node, |name| !name.contains(':'))
    {
        let error = Diagnostic::error(topic.span, "a topic without partitions needs a `consumer_group`");
        cx.report(error.help("add `consumer_group`, or give partitions, as in `name:0-3`"));
    }
}

pub fn franz_topics(node: &Node, cx: &mut Compilation) {
    let has_group = node.settings.field("consumer_group").text().is_some_and(|group| !group.is_empty());
    match node.settings.field("regexp_topics").bool() {
        Some(true) => node.settings.field("topics").items().iter().for_each(|topic| check_regex(topic, cx)),
        Some(false) if has_group => {
            if let Some(topic) = find_topic(node, |name| name.contains(':')) {
                let error =
                    Diagnostic::error(topic.span, "partitions can't be given with a `consumer_group`");
                cx.report(error.help("the group shares them out; remove the partitions or the group"));
            }
        }
        _ => {}
    }
}

fn find_topic(node: &Node, is_wanted: impl Fn(&str) -> bool) -> Option<&Setting> {
    let holds_one = |item: &str| item.split(',').filter(|name| !name.trim().is_empty()).any(&is_wanted);
    node.settings.field("topics").items().iter().find(|item| item.text().is_some_and(holds_one))
}

pub fn manual_partition(node: &Node, cx: &mut Compilation) {
    let (partitioner, partition) = (node.settings.field("partitioner"), node.settings.field("partition"));
    let has_partition = matches!(&partition.value, Value::Interpolation(text) if !text.pieces.is_empty());
    let is_manual = partitioner.text() == Some("manual");
    if is_manual && !has_partition {
        cx.report(
            Diagnostic::error(partitioner.span, "`manual` needs a `partition`").help("add `partition`"),
        );
    } else if has_partition && !is_manual && !matches!(partitioner.value, Value::Variable(_)) {
        let error = Diagnostic::error(partition.span, "`partition` needs the `manual` partitioner");
        cx.report(error.help("add `partitioner: manual`, or remove `partition`"));
    }
}
