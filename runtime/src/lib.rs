//! The runtime that executables compiled by Pipesmith link.
//!
//! Pipesmith compiles a Benthos pipeline or an SDF dataflow into a small static executable. The
//! `pipesmith` command, in the crate `pipesmith-cli`, does that with no Cargo project, and
//! `pipesmith new` writes a project that uses this crate. With the feature `macros`, it has:
//!
//! | Macro | Gives |
//! |---|---|
//! | `main!` | a config as the program's `main` |
//! | `#[operator]` | a Rust function as a step, checked against the config |
//! | `types!` | a config's declared types, as structs |
//! | `mapping!` | Bloblang, compiled into any program |
//!
//! The modules are what generated code calls. They may change in any release.
//!
//! This crate is only a front. Each part is a crate of its own, so that a build compiles what its
//! config uses and nothing else; the features choose among them.

#[cfg(feature = "aes")]
pub use pipesmith_aes as aes;
#[cfg(feature = "archive")]
pub use pipesmith_archive as archive;
#[cfg(feature = "bloblang")]
pub use pipesmith_bloblang as bloblang;
#[cfg(feature = "caches")]
pub use pipesmith_caches as caches;
#[cfg(feature = "cluster")]
pub use pipesmith_cluster as cluster;
#[cfg(feature = "compress")]
pub use pipesmith_compress as compress;
#[cfg(feature = "conform")]
pub use pipesmith_conform as conform;
#[cfg(feature = "connector")]
pub use pipesmith_connector as connector;
pub use pipesmith_core as core;
#[cfg(feature = "dataflow")]
pub use pipesmith_dataflow as dataflow;
#[cfg(feature = "dialects")]
pub use pipesmith_dialects as dialects;
#[cfg(feature = "encoding")]
pub use pipesmith_encoding as encoding;
#[cfg(feature = "endpoints")]
pub use pipesmith_endpoints as endpoints;
#[cfg(feature = "exporter")]
pub use pipesmith_exporter as exporter;
#[cfg(feature = "fluvio")]
pub use pipesmith_fluvio as fluvio;
#[cfg(feature = "formats")]
pub use pipesmith_formats as formats;
#[cfg(feature = "grok")]
pub use pipesmith_grok as grok;
#[cfg(feature = "guard")]
pub use pipesmith_guard as guard;
#[cfg(feature = "harness")]
pub use pipesmith_harness as harness;
pub use pipesmith_host as host;
#[cfg(feature = "http-client")]
pub use pipesmith_http_client as http_client;
#[cfg(feature = "http-server")]
pub use pipesmith_http_server as http_server;
#[cfg(feature = "ids")]
pub use pipesmith_ids as ids;
#[cfg(feature = "io")]
pub use pipesmith_io as io;
#[cfg(feature = "io-archives")]
pub use pipesmith_io_archives as io_archives;
#[cfg(feature = "io-cron")]
pub use pipesmith_io_cron as io_cron;
#[cfg(feature = "io-regex")]
pub use pipesmith_io_regex as io_regex;
#[cfg(feature = "jmespath")]
pub use pipesmith_jmespath as jmespath;
#[cfg(feature = "jq")]
pub use pipesmith_jq as jq;
#[cfg(feature = "json-schema")]
pub use pipesmith_json_schema as json_schema;
#[cfg(feature = "jwt")]
pub use pipesmith_jwt as jwt;
#[cfg(feature = "kafka")]
pub use pipesmith_kafka as kafka;
#[cfg(feature = "macros")]
pub use pipesmith_macros::*;
#[cfg(feature = "methods")]
pub use pipesmith_methods as methods;
#[cfg(feature = "metrics")]
pub use pipesmith_metrics as metrics;
#[cfg(feature = "mqtt")]
pub use pipesmith_mqtt as mqtt;
#[cfg(feature = "nats")]
pub use pipesmith_nats as nats;
#[cfg(feature = "operator")]
pub use pipesmith_operator as operator;
#[cfg(feature = "passwords")]
pub use pipesmith_passwords as passwords;
#[cfg(feature = "pipeline")]
pub use pipesmith_pipeline as pipeline;
#[cfg(feature = "processors")]
pub use pipesmith_processors as processors;
#[cfg(feature = "records")]
pub use pipesmith_records as records;
#[cfg(feature = "redis")]
pub use pipesmith_redis as redis;
#[cfg(feature = "regex")]
pub use pipesmith_regex as regex;
#[cfg(feature = "sdf-http")]
pub use pipesmith_sdf_http as sdf_http;
#[cfg(feature = "sdfg")]
pub use pipesmith_sdfg as sdfg;
#[cfg(feature = "serve")]
pub use pipesmith_serve as serve;
#[cfg(feature = "socket")]
pub use pipesmith_socket as socket;
#[cfg(feature = "sql")]
pub use pipesmith_sql as sql;
#[cfg(feature = "sql-mysql")]
pub use pipesmith_sql_mysql as sql_mysql;
#[cfg(feature = "sql-postgres")]
pub use pipesmith_sql_postgres as sql_postgres;
#[cfg(feature = "sql-sqlite")]
pub use pipesmith_sql_sqlite as sql_sqlite;
#[cfg(feature = "syslog")]
pub use pipesmith_syslog as syslog;
#[cfg(feature = "text")]
pub use pipesmith_text as text;
#[cfg(feature = "time")]
pub use pipesmith_time as time;
#[cfg(feature = "tls")]
pub use pipesmith_tls as tls;
#[cfg(feature = "topic-io")]
pub use pipesmith_topic_io as topic_io;
#[cfg(feature = "topics")]
pub use pipesmith_topics as topics;
#[cfg(feature = "ui")]
pub use pipesmith_ui as ui;
#[cfg(feature = "validation")]
pub use pipesmith_validation as validation;
#[cfg(feature = "xml")]
pub use pipesmith_xml as xml;
#[cfg(feature = "yaml")]
pub use pipesmith_yaml as yaml;
