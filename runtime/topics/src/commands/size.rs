//! Sizes, as people write and read them.

use std::fmt::Display;
use std::str::FromStr;

/// A number of bytes, such as `512`, `64KiB` or `1.5GB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Size(pub u64);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "write a size such as 4096, 64KiB or 10GB";
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let unit = unit.to_ascii_lowercase();
        let unit = unit.strip_suffix('b').unwrap_or(&unit);
        let (base, prefix) = unit.strip_suffix('i').map_or((1000f64, unit), |prefix| (1024.0, prefix));
        let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix).ok_or(EXPECTED)?;
        let bytes = number.trim().parse::<f64>().map_err(|_| EXPECTED)? * base.powi(power as i32);
        if (0.0..i64::MAX as f64).contains(&bytes) { Ok(Self(bytes as u64)) } else { Err(EXPECTED) }
    }
}

impl Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.0.checked_ilog(1000).unwrap_or(0).min(4) {
            0 => write!(f, "{} B", self.0),
            power => {
                let unit = ["kB", "MB", "GB", "TB"][power as usize - 1];
                write!(f, "{:.1} {unit}", self.0 as f64 / 1000f64.powi(power as i32))
            }
        }
    }
}
