//! Sizes such as `50MiB`.

use pipesmith_core::{Result, error};

pub fn parse(text: &str, field: &str) -> Result<usize> {
    bytes(text).ok_or_else(|| error!("`{field}` must be a size, such as 1024, 32KB or 1.5MiB"))
}

fn bytes(text: &str) -> Option<usize> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.trim_end().to_ascii_lowercase();
    let scale: u32 = match unit.strip_suffix('b').unwrap_or(&unit) {
        "" => 1,
        "k" => 1_000,
        "m" => 1_000_000,
        "g" => 1_000_000_000,
        "ki" => 1 << 10,
        "mi" => 1 << 20,
        "gi" => 1 << 30,
        _ => return None,
    };
    let number: f64 = number.trim().parse().ok()?;
    (number >= 0.0).then_some((number * f64::from(scale)) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_decimal_or_binary() {
        let sizes = ["7", "1B", "32KB", "1.5 MiB", "2g"].map(bytes);
        assert_eq!(sizes, [7, 1, 32_000, 3 << 19, 2_000_000_000].map(Some));
        assert_eq!(["", "MB", "-1", "1e3", "1 parsec"].map(bytes), [None; 5]);
    }
}
