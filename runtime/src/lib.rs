//! The runtime that executables compiled by Pipesmith link.
//!
//! This crate is only a front. Each part is a crate of its own, so that a build compiles what its
//! config uses and nothing else; the features choose among them.

pub use pipesmith_core as core;
pub use pipesmith_host as host;
#[cfg(feature = "bloblang")]
pub use pipesmith_bloblang as bloblang;
#[cfg(feature = "methods")]
pub use pipesmith_methods as methods;
#[cfg(feature = "pipeline")]
pub use pipesmith_pipeline as pipeline;
#[cfg(feature = "io")]
pub use pipesmith_io as io;
#[cfg(feature = "processors")]
pub use pipesmith_processors as processors;
#[cfg(feature = "dialects")]
pub use pipesmith_dialects as dialects;
#[cfg(feature = "regex")]
pub use pipesmith_regex as regex;
#[cfg(feature = "time")]
pub use pipesmith_time as time;
#[cfg(feature = "compress")]
pub use pipesmith_compress as compress;
#[cfg(feature = "text")]
pub use pipesmith_text as text;
#[cfg(feature = "encoding")]
pub use pipesmith_encoding as encoding;
#[cfg(feature = "ids")]
pub use pipesmith_ids as ids;
#[cfg(feature = "aes")]
pub use pipesmith_aes as aes;
#[cfg(feature = "yaml")]
pub use pipesmith_yaml as yaml;
#[cfg(feature = "json-schema")]
pub use pipesmith_json_schema as json_schema;
#[cfg(feature = "xml")]
pub use pipesmith_xml as xml;
#[cfg(feature = "jwt")]
pub use pipesmith_jwt as jwt;
#[cfg(feature = "passwords")]
pub use pipesmith_passwords as passwords;
#[cfg(feature = "formats")]
pub use pipesmith_formats as formats;
#[cfg(feature = "topics")]
pub use pipesmith_topics as topics;
#[cfg(feature = "dataflow")]
pub use pipesmith_dataflow as dataflow;
#[cfg(feature = "records")]
pub use pipesmith_records as records;
#[cfg(feature = "metrics")]
pub use pipesmith_metrics as metrics;
#[cfg(feature = "caches")]
pub use pipesmith_caches as caches;
#[cfg(feature = "archive")]
pub use pipesmith_archive as archive;
#[cfg(feature = "jq")]
pub use pipesmith_jq as jq;
#[cfg(feature = "jmespath")]
pub use pipesmith_jmespath as jmespath;
#[cfg(feature = "grok")]
pub use pipesmith_grok as grok;
#[cfg(feature = "syslog")]
pub use pipesmith_syslog as syslog;
#[cfg(feature = "validation")]
pub use pipesmith_validation as validation;
#[cfg(feature = "macros")]
pub use pipesmith_macros::*;
#[cfg(feature = "harness")]
pub use pipesmith_harness as harness;
#[cfg(feature = "sdfg")]
pub use pipesmith_sdfg as sdfg;
#[cfg(feature = "sdf-http")]
pub use pipesmith_sdf_http as sdf_http;
#[cfg(feature = "connector")]
pub use pipesmith_connector as connector;
#[cfg(feature = "tls")]
pub use pipesmith_tls as tls;
#[cfg(feature = "conform")]
pub use pipesmith_conform as conform;
#[cfg(feature = "topic-io")]
pub use pipesmith_topic_io as topic_io;
#[cfg(feature = "guard")]
pub use pipesmith_guard as guard;
#[cfg(feature = "operator")]
pub use pipesmith_operator as operator;
#[cfg(feature = "io-archives")]
pub use pipesmith_io_archives as io_archives;
#[cfg(feature = "io-regex")]
pub use pipesmith_io_regex as io_regex;
#[cfg(feature = "io-cron")]
pub use pipesmith_io_cron as io_cron;
#[cfg(feature = "kafka")]
pub use pipesmith_kafka as kafka;
#[cfg(feature = "cluster")]
pub use pipesmith_cluster as cluster;
#[cfg(feature = "serve")]
pub use pipesmith_serve as serve;
