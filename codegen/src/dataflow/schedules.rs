//! Reads `schedule`: the cron expressions that a service can take as sources.

use std::collections::BTreeMap;

use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::env::Template;
use crate::graph::service::Version;
use crate::source::Text;
use crate::yaml::{Section, Yaml};

pub(super) fn read(root: &Section, version: Version, cx: &mut Compilation) -> BTreeMap<String, Template> {
    if let Some((key, _)) = root.entry("schedule").filter(|_| version < Version::V6) {
        let help = "set `apiVersion: 0.6.0`, in which JSON names follow the YAML spelling";
        cx.report(Diagnostic::error(key.span(), "`schedule` needs apiVersion 0.6.0").help(help));
    }
    let schedules = root.map("schedule", cx).iter();
    schedules
        .map(|(id, yaml)| (id.to_string(), cron(id, yaml, cx).unwrap_or(Template::constant(""))))
        .collect()
}

fn cron(id: &Text, yaml: &Yaml, cx: &mut Compilation) -> Option<Template> {
    let section = Section::open(yaml, id.span(), "a schedule", &["cron"], cx)?;
    let text = section.required_text("cron", "\"*/5 * * * *\"", cx)?;
    let template = Template::parse(text, 0..text.as_str().len(), cx);
    if let Some(Err(cause)) = template.as_constant().map(|cron| croner::Cron::new(cron).parse()) {
        let error = Diagnostic::error(text.span(), format!("`{text}` is not a cron expression")).label(cause);
        cx.report(error.help("write five fields: minute, hour, day of month, month and day of week"));
    }
    Some(template)
}
