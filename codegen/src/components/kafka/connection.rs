//! The fields that say how to reach a cluster.

use crate::components::network::STRINGS;
use crate::components::{Field, Type};

const BROKERS: &str = "Brokers to start from, as `host:port`. An item may hold several, between commas.";
const NO_OAUTH: Type = Type::Refused("OAUTHBEARER is not supported; use PLAIN or SCRAM");

/// The summary of a field that tunes a Go client. Giving one is a warning.
pub const NO_EFFECT: &str = "Has no effect.";

pub const fn inert(name: &'static str, ty: Type) -> Field {
    Field::new(name, ty, NO_EFFECT).optional().compile_time()
}

pub const ADDRESSES: Field = Field::new("addresses", STRINGS, BROKERS);
pub const SEED_BROKERS: Field = Field::new("seed_brokers", STRINGS, BROKERS);
pub const CLIENT_ID: Field =
    Field::new("client_id", Type::String, "The name that brokers know it by.").or("benthos");
pub const RACK_ID: Field = Field::new("rack_id", Type::String, "The rack that it runs in.").or("''");
pub const TARGET_VERSION: Field = inert("target_version", Type::String);
pub const CONN_IDLE_TIMEOUT: Field = inert("conn_idle_timeout", Type::Duration);
pub const METADATA_MAX_AGE: Field =
    Field::new("metadata_max_age", Type::Duration, "How often to look for new topics and partitions.")
        .or("5m");
pub const REQUEST_TIMEOUT_OVERHEAD: Field = Field::new(
    "request_timeout_overhead",
    Type::Duration,
    "How long a reply may take beyond what its request allows.",
)
.or("10s");

const MECHANISM: Field = Field::new(
    "mechanism",
    Type::Choice(&["none", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]),
    "How to log in.",
);
const PASSWORD: Field = Field::new("password", Type::String, "Its password.").or("''");

pub const SASL: Field = Field::new(
    "sasl",
    Type::Object(
        "kafka::security::Sasl",
        &[
            MECHANISM.or("none"),
            Field::new("user", Type::String, "Whom to log in as.").or("''"),
            PASSWORD,
            Field::new("access_token", NO_OAUTH, "").or("''"),
            Field::new("token_cache", NO_OAUTH, "").or("''"),
            Field::new("token_key", NO_OAUTH, "").or("''"),
        ],
    ),
    "The login.",
);

const LOGIN: Type = Type::Object(
    "kafka::security::Login",
    &[
        MECHANISM,
        Field::new("username", Type::String, "Whom to log in as.").or("''"),
        PASSWORD,
        Field::new("token", NO_OAUTH, "").or("''"),
        Field::new("extensions", NO_OAUTH, "").optional(),
        Field::new("aws", Type::Refused("AWS_MSK_IAM is not supported; use PLAIN or SCRAM"), "").optional(),
    ],
);

pub const LOGINS: Field = Field::new("sasl", Type::List(&LOGIN), "The login; at most one.").or("[]");
