//! Keeps secrets that were read from the environment out of whatever is shown.
//!
//! Components leave their credentials out of their own messages. This catches what they can't: a
//! library's error that quotes a URL, or a server that echoes a header.

use std::borrow::Cow;
use std::sync::Mutex;

use crate::lock;

const SECRET_NAMES: [&str; 8] =
    ["PASSWORD", "PASSWD", "PASSPHRASE", "SECRET", "TOKEN", "CREDENTIAL", "API_KEY", "PRIVATE_KEY"];
/// Only at the end, since `PASSENGERS` and the shell's `PWD` are no secrets.
const SECRET_ENDINGS: [&str; 2] = ["_PASS", "_PWD"];
/// Hiding anything shorter would garble ordinary words and numbers.
pub const MIN_BYTES: usize = 6;

/// The longest first, since one may hold another.
static KNOWN: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Remembers a variable's value if its name marks it as a secret, and otherwise any password in it.
pub fn note(name: &str, value: &str) {
    let name = name.to_ascii_uppercase();
    let is_secret = SECRET_NAMES.iter().any(|word| name.contains(word))
        || SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending));
    let whole = is_secret.then_some(value.trim());
    for secret in whole.into_iter().chain(passwords_in(value)).filter(|secret| secret.len() >= MIN_BYTES) {
        let mut known = lock(&KNOWN);
        if !known.iter().any(|other| other == secret) {
            let place = known.partition_point(|other| other.len() > secret.len());
            known.insert(place, secret.to_owned());
        }
    }
}

/// That of `scheme://user:password@host`, with or without the scheme. Either the password or a query may
/// hold another `@`, so both readings count.
fn passwords_in(address: &str) -> impl Iterator<Item = &str> {
    let logins = [address.split_once('@'), address.rsplit_once('@')].into_iter().flatten();
    logins.filter_map(|(login, _)| {
        Some(login.split_once("://").map_or(login, |(_, login)| login).split_once(':')?.1)
    })
}

/// `text` with `***` for each secret.
pub fn hide(text: &str) -> Cow<'_, str> {
    let hide_one =
        |text: Cow<'_, str>, secret: &String| text.contains(secret).then(|| text.replace(secret, "***"));
    lock(&KNOWN)
        .iter()
        .fold(text.into(), |text, secret| hide_one(Cow::Borrowed(&text), secret).map_or(text, Cow::Owned))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_by_name_and_by_place_in_an_address() {
        note("db_password", "marmot");
        note("API_TOKEN", "marmot-burrow\n");
        note("DSN", "postgres://ines:p@ss:word@db/shop");
        note("DB_PASS", "badger");
        note("QUEUE", "nats://ines:weasel@broker?name=a@b");
        note("PWD", "lisbon");
        note("REGION", "lisbon");
        note("TOKEN_LIFETIME", "60");
        assert_eq!(hide("badger weasel"), "*** ***");
        assert_eq!(hide("marmot marmot-burrow ines:p@ss:word@db lisbon 60"), "*** *** ines:***@db lisbon 60");
    }
}
