//! Topics and filters. A broker closes the connection on a bad one, so it would be sent for ever.

use pipesmith_core::{Result, bail};

pub fn check_topic(topic: &str) -> Result<()> {
    check(topic, "a topic", rumqttc::valid_topic(topic), "no `+` or `#`")
}

pub fn check_filter(filter: &str) -> Result<()> {
    check(filter, "a topic filter", rumqttc::valid_filter(filter), "`+` and a last `#` only as whole levels")
}

fn check(text: &str, what: &str, has_fit_wildcards: bool, rule: &str) -> Result<()> {
    let is_noncharacter = |c: char| matches!(c, '\u{fdd0}'..='\u{fdef}') || u32::from(c) & 0xfffe == 0xfffe;
    let is_text = !text.contains(|c: char| c.is_control() || is_noncharacter(c));
    if !(has_fit_wildcards && is_text && (1..=usize::from(u16::MAX)).contains(&text.len())) {
        let shown = text.escape_debug().to_string();
        bail!("`{shown:.100}` can't be {what}: use 1 to 65535 bytes of text, with {rule}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_filter_has_wildcards_and_neither_has_control_characters() {
        assert!(check_topic("a/é b").is_ok() && check_filter("a/+/#").is_ok());
        for topic in ["", "a/+", "#", "a\n", "\u{ffff}", &"x".repeat(65536)] {
            assert!(check_topic(topic).is_err(), "{topic:?}");
        }
        assert!(check_filter("a/#/b").is_err() && check_filter("a\0").is_err());
    }
}
