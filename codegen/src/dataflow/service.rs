//! Reads services: their sources, sinks, and the steps between them.

use std::sync::Arc;

use super::states::{self, Wanted};
use super::step::StepReader;
use super::{File, agreement, topics, window};
use crate::Compilation;
use crate::diagnostic::{Diagnostic, Severity};
use crate::env::Template;
use crate::graph::service::{Operator, Origin, Service, Sink, Source, Step, Topic, Window};
use crate::source::Text;
use crate::yaml::{Section, Yaml};

const KEYS: &[&str] = &["sources", "sinks", "transforms", "states", "window", "partition", "dead-letter"];
const END_KEYS: &[&str] = &["type", "id", "transforms|steps"];
const PARTITION_KEYS: &[&str] = &["assign-key|assign_key", "transforms|steps", "update-state|update_state"];

pub(super) fn read_all(root: &Section, file: &mut File, cx: &mut Compilation) -> Vec<Service> {
    let example = "{copy: {sources: [{type: topic, id: in}], sinks: [{type: topic, id: out}]}}";
    let entries = root.require("services", example, cx).map(|_| root.map("services", cx)).unwrap_or_default();
    let (mut services, wanted): (Vec<_>, Vec<_>) =
        entries.iter().filter_map(|(name, yaml)| read(name, yaml, file, cx)).unzip();
    states::link(&mut services, &wanted, file, cx);
    services
}

fn read(name: &Text, yaml: &Yaml, file: &mut File, cx: &mut Compilation) -> Option<(Service, Wanted)> {
    let errors = cx.error_count();
    let section = Section::open_with(Severity::Error, yaml, name.span(), "a service", KEYS, cx)?;
    // A misspelt key hides its steps, without which the others can't be expected to agree.
    let is_whole = cx.error_count() == errors;
    let (states, mut wanted) = states::read(&section, &mut file.types, cx);
    let mut reader = StepReader { file, cx, wanted: &mut wanted };
    let sources: Vec<_> = section.list("sources", reader.cx).iter().map(|yaml| reader.source(yaml)).collect();
    let mut steps = reader.transforms(&section);
    let window = reader.grouping(&section, &mut steps);
    let sinks = section.list("sinks", reader.cx).iter().map(|yaml| reader.sink(yaml)).collect();
    if sources.is_empty() && cx.error_count() == errors {
        let error = Diagnostic::error(name.span(), format!("the service `{name}` has no source"));
        cx.report(error.help("add one, as in `sources: [{type: topic, id: my-topic}]`"));
    }
    let dead_letter = section.text("dead-letter", cx).map(|id| dead_letter(id, &sources, file, cx));
    let mut service = Service { name: name.clone(), sources, steps, window, sinks, states, dead_letter };
    if is_whole {
        agreement::check(&mut service, cx);
    }
    Some((service, wanted))
}

/// The stored name of the dead-letter topic, which need not be declared.
fn dead_letter(id: &Text, sources: &[Source], file: &File, cx: &mut Compilation) -> Template {
    let name = file.topics.get(id.as_str()).map_or_else(|| topics::name(id, cx), |topic| topic.name.clone());
    // Two entries of `topics` may be stored under one name.
    let is_same = |topic: &Topic| {
        topic.id == id.as_str()
            || name.as_constant().is_some_and(|name| topic.name.as_constant() == Some(name))
    };
    if let Some(source) =
        sources.iter().find(|source| matches!(&source.origin, Origin::Topic(topic) if is_same(topic)))
    {
        let message = format!("a record that fails would go back to `{id}` and fail again, for ever");
        let error = Diagnostic::error(id.span(), message).also(source.id.span(), "the service reads it here");
        cx.report(error.help("send dead letters to another topic"));
    }
    name
}

impl StepReader<'_> {
    fn source(&mut self, yaml: &Yaml) -> Source {
        let section = Section::open(yaml, yaml.span, "a source", END_KEYS, self.cx);
        let steps = section.map(|section| self.transforms(&section)).unwrap_or_default();
        let (id, origin) = section.and_then(|section| self.origin(&section)).unwrap_or_else(|| {
            let id = Text::at("", yaml.span);
            let origin = Origin::Topic(Arc::new(topics::unknown(&id)));
            (id, origin)
        });
        Source { id, origin, steps }
    }

    fn origin(&mut self, source: &Section) -> Option<(Text, Origin)> {
        let kinds = [("topic", true), ("schedule", false)];
        let is_topic = source.require("type", "topic", self.cx)?.choice("type", &kinds, self.cx)?;
        let id = source.required_text("id", "my-topic", self.cx)?;
        if is_topic {
            return Some((id.clone(), Origin::Topic(self.topic(id))));
        }
        let Some(cron) = self.file.schedules.get(id.as_str()) else {
            let error = Diagnostic::error(id.span(), format!("no `schedule` is called `{id}`"));
            self.cx.report(error.suggest(id.as_str(), self.file.schedules.keys()));
            return None;
        };
        Some((id.clone(), Origin::Schedule { cron: cron.clone() }))
    }

    fn sink(&mut self, yaml: &Yaml) -> Sink {
        let section = Section::open(yaml, yaml.span, "a sink", END_KEYS, self.cx);
        let steps = section.map(|section| self.transforms(&section)).unwrap_or_default();
        let span = yaml.get("id").map_or(yaml.span, |id| id.span);
        let unknown = || Some(Arc::new(topics::unknown(&Text::at("", span))));
        Sink { span, topic: section.and_then(|section| self.target(&section)).unwrap_or_else(unknown), steps }
    }

    /// `Some(None)` is `no-target`.
    fn target(&mut self, sink: &Section) -> Option<Option<Arc<Topic>>> {
        let kinds = [("topic", true), ("no-target", false)];
        if !sink.require("type", "topic", self.cx)?.choice("type", &kinds, self.cx)? {
            return Some(None);
        }
        sink.required_text("id", "my-topic", self.cx).map(|id| Some(self.topic(id)))
    }

    fn topic(&mut self, id: &Text) -> Arc<Topic> {
        let topics = &self.file.topics;
        if let Some(topic) = topics.get(id.as_str()) {
            return topic.clone();
        }
        let error = Diagnostic::error(id.span(), format!("there is no topic `{id}` under `topics`"));
        self.cx.report(match topics.values().find(|topic| topic.name.as_constant() == Some(id.as_str())) {
            Some(topic) => {
                error.help(format!("`id` takes a topic's key, not its `name`: write `{}`", topic.id))
            }
            None => error.suggest(id.as_str(), topics.keys()),
        });
        Arc::new(topics::unknown(id))
    }

    /// Appends the steps of the service's `window` or `partition`.
    fn grouping(&mut self, service: &Section, steps: &mut Vec<Step>) -> Option<Window> {
        let Some(section) = service.section("window", "a window", window::KEYS, self.cx) else {
            self.partition(service, steps);
            return None;
        };
        if let Some((key, _)) = service.entry("partition") {
            let error =
                Diagnostic::error(key.span(), "a service can't have both a `window` and a `partition`");
            self.cx.report(
                error.also(section.span, "its window").help("move the `partition` inside the `window`"),
            );
        }
        steps.extend(self.required(&section, Operator::AssignTimestamp));
        steps.extend(self.transforms(&section));
        self.partition(&section, steps);
        steps.extend(self.optional(&section, Operator::Flush));
        window::read(&section, self.cx)
    }

    fn partition(&mut self, parent: &Section, steps: &mut Vec<Step>) {
        let Some(section) = parent.section("partition", "a partition", PARTITION_KEYS, self.cx) else {
            return;
        };
        steps.extend(self.required(&section, Operator::AssignKey));
        steps.extend(self.partition_transforms(&section));
        steps.extend(self.optional(&section, Operator::UpdateState));
    }
}
