//! The ways in which a client logs in.

use crate::Compilation;
use crate::components::network::STRINGS;
use crate::components::{Field, Type};
use crate::graph::Setting;

const ENABLED: Field = Field::new("enabled", Type::Bool, "Whether it is used.").or("false");
const SIGNING_METHODS: [&str; 4] = ["RS256", "RS384", "RS512", "EdDSA"];

const fn text(name: &'static str, summary: &'static str) -> Field {
    Field::new(name, Type::String, summary).or("''")
}

pub const BASIC: Field = Field::new(
    "basic_auth",
    Type::Object(
        "http_client::auth::Basic",
        &[ENABLED, text("username", "The user."), text("password", "Its password.")],
    ),
    "A user and password.",
);

pub const OAUTH1: Field = Field::new(
    "oauth",
    Type::Object(
        "http_client::auth::OAuth1",
        &[
            ENABLED,
            text("consumer_key", "Names the client."),
            text("consumer_secret", "The client's secret."),
            text("access_token", "Names the user's grant."),
            text("access_token_secret", "The grant's secret."),
        ],
    ),
    "Signs each request by OAuth 1.0, with HMAC-SHA1.",
);

pub const OAUTH2: Field = Field::new(
    "oauth2",
    Type::Object(
        "http_client::auth::OAuth2",
        &[
            ENABLED,
            text("client_key", "Names the client."),
            text("client_secret", "The client's secret."),
            text("token_url", "Where tokens are asked for."),
            Field::new("scopes", STRINGS, "The permissions to ask for.").or("[]"),
            Field::new(
                "endpoint_params",
                Type::Map(&STRINGS),
                "More fields of the request, such as `grant_type`.",
            )
            .or("{}"),
        ],
    ),
    "Gets a token by OAuth 2.0's client credentials or refresh token grant.",
);

pub const JWT: Field = Field::new(
    "jwt",
    Type::Object(
        "http_client::auth::Jwt",
        &[
            ENABLED,
            text("private_key_file", "A file of the key, in PEM."),
            text("signing_method", "RS256, RS384, RS512 or EdDSA."),
            Field::new("claims", Type::Json, "What the token states.").or("{}"),
            Field::new("headers", Type::Json, "More fields of its header.").or("{}"),
        ],
    ),
    "Sends a JSON Web Token that it signs itself.",
);

pub fn check_jwt(settings: &Setting, cx: &mut Compilation) {
    let jwt = settings.field("jwt");
    if jwt.field("enabled").bool() != Some(true) {
        return;
    }
    let method = jwt.field("signing_method");
    if method.text().is_some_and(|method| !SIGNING_METHODS.contains(&method)) {
        cx.error(method.span, format!("`signing_method` must be one of: {}", SIGNING_METHODS.join(", ")));
    }
    for name in ["claims", "headers"] {
        if jwt.field(name).text().is_some_and(|json| !json.starts_with('{')) {
            cx.error(jwt.field(name).span, format!("`{name}` must be a map"));
        }
    }
}
