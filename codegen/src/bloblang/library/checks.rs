//! What the checks of constant arguments are made of. Where they can, they use the code that reads the
//! argument at run time.

use pipesmith_core::{Result, error};

use super::Objection;
use crate::bloblang::ast::{Expr, ExprKind, Literal};

/// Refuses a string that `read` rejects.
pub(super) fn refuse<T>(literal: &Literal, read: impl FnOnce(&[u8]) -> Result<T>) -> Result<(), Objection> {
    rejection(literal, read).map_err(Objection::Refused)
}

/// Warns of a string that `read` rejects, where Benthos loads the mapping all the same.
pub(super) fn warn<T>(literal: &Literal, read: impl FnOnce(&[u8]) -> Result<T>) -> Result<(), Objection> {
    rejection(literal, read).map_err(Objection::Doomed)
}

fn rejection<T>(literal: &Literal, read: impl FnOnce(&[u8]) -> Result<T>) -> Result<(), String> {
    match literal {
        Literal::String(text) => read(text).map(drop).map_err(|cause| cause.to_string()),
        _ => Ok(()),
    }
}

pub(super) fn timestamp(literal: &Literal) -> Result<(), Objection> {
    if matches!(literal, Literal::Null | Literal::Bool(_)) {
        return Err(Objection::Refused("expected an RFC 3339 time, or Unix seconds".into()));
    }
    refuse(literal, |text| {
        let time = pipesmith_core::Timestamp::parse_rfc3339(text);
        time.map(drop).ok_or_else(|| error!("expected an RFC 3339 time, such as 2030-01-31T12:00:00Z"))
    })
}

/// An integer argument, or `preset` where it was left out. `None` if it isn't known yet.
pub(super) fn int_or(argument: &Option<Expr>, preset: Option<i64>) -> Option<i64> {
    argument.as_ref().map_or(preset, |argument| argument.as_literal()?.as_int())
}

pub(super) fn refuse_if(wrong: bool, reason: &str) -> Result<(), Objection> {
    if wrong { Err(Objection::Refused(reason.to_owned())) } else { Ok(()) }
}

pub(super) fn is_other_than_string(expr: &Expr) -> bool {
    expr.is_constant() && expr.as_bytes().is_none()
}

/// The items of a constant array.
pub(super) fn items(expr: &Expr) -> Option<&[Expr]> {
    match &expr.kind {
        ExprKind::Array(items) if expr.is_constant() => Some(items),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::Compilation;
    use crate::bloblang::parse_mapping;

    /// The number of errors and of warnings in a call.
    fn objections(call: &str) -> (usize, usize) {
        let (mut cx, text) = Compilation::for_text("mapping", &format!("root = {call}"));
        parse_mapping(&text, &mut cx);
        (cx.error_count(), cx.diagnostics.len() - cx.error_count())
    }

    #[test]
    fn refuses_what_benthos_would_not_load() {
        for call in [
            r#"this.re_match("(")"#,
            r#"this.ts_tz("europe/oslo")"#,
            r#"this.ts_add_iso8601("1D")"#,
            r#"this.ts_sub("noon")"#,
            "this.timestamp(false)",
            r#"this.compress("bzip2")"#,
            r#"this.encode("base32")"#,
            r#"this.hash("hmac_sha1")"#,
            r#"this.encrypt_aes("ctr", "a sixteen-B key.", "short")"#,
            r#"this.json_schema("[]")"#,
            r#"this.json_path("$.")"#,
            r#"nanoid(alphabet: "ab")"#,
            "snowflake_id(1024)",
        ] {
            assert_eq!(objections(call), (1, 0), "{call}");
        }
    }

    #[test]
    fn warns_of_what_would_load_and_then_always_fail() {
        for call in [
            r#"this.ts_strptime("%Q")"#,
            r#"this.parse_csv(delimiter: "||")"#,
            r#"this.hash("crc32", "", "ECMA")"#,
            r#"this.decrypt_aes("gcm", "a sixteen-B key.", "short")"#,
        ] {
            assert_eq!(objections(call), (0, 1), "{call}");
        }
    }
}
