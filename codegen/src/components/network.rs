//! Fields that network components share.

use super::{Field, Type};

pub const STRINGS: Type = Type::List(&Type::String);
pub const NO_TRACING: Type = Type::Refused("tracing is not supported");

pub const TLS: Field = Field::new(
    "tls",
    Type::Object(
        "tls::Settings",
        &[
            Field::new("enabled", Type::Bool, "Whether to use these settings.").or("false"),
            Field::new("skip_cert_verify", Type::Bool, "Accept any certificate from the server.").or("false"),
            Field::new(
                "enable_renegotiation",
                Type::Refused("renegotiation is unsafe, and not supported"),
                "",
            )
            .or("false"),
            Field::new("root_cas", Type::String, "The authorities to trust, in PEM.").or("''"),
            Field::new("root_cas_file", Type::String, "A file of the authorities to trust.").or("''"),
            Field::new("client_certs", Type::List(&IDENTITY), "The certificate to show; at most one.")
                .or("[]"),
        ],
    ),
    "Encryption. Without `root_cas`, the system's authorities are trusted, or else bundled ones.",
);

const IDENTITY: Type = Type::Object(
    "tls::Identity",
    &[
        Field::new("cert", Type::String, "The certificate chain, in PEM.").or("''"),
        Field::new("key", Type::String, "Its private key, in PEM.").or("''"),
        Field::new("cert_file", Type::String, "A file of the certificate chain.").or("''"),
        Field::new("key_file", Type::String, "A file of the private key.").or("''"),
        Field::new("password", Type::Refused("decrypt the key first, with `openssl pkey`"), "").or("''"),
    ],
);

/// A filter that passes all metadata but some.
pub const EXCLUDE: Type = Type::Object(
    "connector::headers::Exclude",
    &[Field::new("exclude_prefixes", STRINGS, "Keys that start with one of these are left out.").or("[]")],
);

/// A filter that passes only some metadata.
pub const INCLUDE: Type = Type::Object(
    "connector::headers::Include",
    &[
        Field::new("include_prefixes", STRINGS, "Keys that start with one of these pass.").or("[]"),
        Field::new("include_patterns", STRINGS, "Keys that match one of these regular expressions pass.")
            .or("[]"),
    ],
);
