//! A run's metrics under Benthos's names, in Prometheus's text format or as JSON.

mod families;
mod json;
mod names;
mod process;
mod prometheus;
mod rename;

use std::sync::Arc;

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Result, bail, error};
use pipesmith_metrics::{Detail, run};
pub use prometheus::{Objective, Prometheus};

use crate::families::Families;

/// The config's `metrics` section.
#[derive(Default)]
pub struct Settings {
    pub none: Option<()>,
    pub prometheus: Option<Prometheus>,
    pub json_api: Option<()>,
    pub r#type: Option<Type>,
    pub mapping: Option<Mapping>,
}

pipesmith_core::choices! {
    pub enum Type { None = "none", Prometheus = "prometheus", JsonApi = "json_api" }
}

pub struct Exporter {
    /// Absent for JSON.
    prometheus: Option<Prometheus>,
    mapping: Option<Mapping>,
}

/// Gives nothing if metrics are turned off.
pub fn build(settings: Settings) -> Result<Option<Arc<Exporter>>> {
    let Settings { none, prometheus, json_api, r#type, mapping } = settings;
    let prometheus = match r#type.or(none.map(|()| Type::None)).or(json_api.map(|()| Type::JsonApi)) {
        Some(Type::None) => return Ok(None),
        Some(Type::JsonApi) => None,
        Some(Type::Prometheus) | None => Some(prometheus.unwrap_or_default()),
    };
    if prometheus.iter().any(|settings| !settings.histogram_buckets.is_sorted_by(|a, b| a < b)) {
        bail!("metrics.prometheus.histogram_buckets must be in increasing order");
    }
    let path = prometheus.as_ref().map(|settings| settings.file_output_path.clone()).unwrap_or_default();
    let exporter = Arc::new(Exporter { prometheus, mapping });
    if !path.is_empty() {
        Detail::Metrics.ask_for();
        let exporter = Arc::clone(&exporter);
        run::at_end(move || {
            std::fs::write(&path, exporter.export())
                .map_err(|cause| error!("cannot write the metrics to {path}: {cause}"))
        });
    }
    Ok(Some(exporter))
}

impl Exporter {
    pub fn content_type(&self) -> &'static str {
        if self.prometheus.is_some() {
            "text/plain; version=0.0.4; charset=utf-8"
        } else {
            "application/json"
        }
    }

    /// Every metric, as it is now.
    pub fn export(&self) -> String {
        let mut families = Families::default();
        for series in names::all() {
            match &self.mapping {
                Some(mapping) => families.extend(rename::apply(mapping, series)),
                None => families.extend([series]),
            }
        }
        let Some(settings) = &self.prometheus else { return json::write(&families) };
        if settings.add_process_metrics {
            families.extend(process::series());
        }
        settings.write(&families)
    }
}
