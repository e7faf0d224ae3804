//! Reads the timing of a window.

use std::time::Duration;

use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::service::Window;
use crate::yaml::Section;

pub(super) const KEYS: &[&str] = &[
    "tumbling",
    "sliding",
    "watermark",
    "assign-timestamp|assign_timestamp",
    "transforms|steps",
    "partition",
    "flush",
];

/// The most windows that one record may enter. Each holds a state of its own.
const MAX_OVERLAP: u128 = 100_000;

pub(super) fn read(section: &Section, cx: &mut Compilation) -> Option<Window> {
    let watermark =
        section.section("watermark", "`watermark`", &["idleness", "grace-period|grace_period"], cx);
    let idleness = watermark.and_then(|watermark| watermark.duration("idleness", cx));
    let grace = watermark.and_then(|watermark| watermark.duration("grace-period", cx)).unwrap_or_default();
    let window = Window { idleness, grace, ..extent(section, cx)? };
    if idleness.is_some_and(|idleness| idleness < window.duration) {
        let error = Diagnostic::error(
            watermark?.get("idleness")?.span,
            "`idleness` is less than the window's `duration`",
        );
        cx.report(error.help(format!("make it at least `{}`", humantime::format_duration(window.duration))));
    }
    Some(window)
}

fn extent(window: &Section, cx: &mut Compilation) -> Option<Window> {
    let slides = window.get("sliding").is_some();
    if let Some((key, _)) = window.entry("tumbling").filter(|_| slides) {
        cx.report(
            Diagnostic::error(key.span(), "a window can't be both `tumbling` and `sliding`")
                .help("remove one"),
        );
    }
    let section = if slides {
        window.section("sliding", "a sliding window", &["duration", "slide", "offset"], cx)?
    } else {
        window.require("tumbling", "{duration: 1m}", cx)?;
        window.section("tumbling", "a tumbling window", &["duration", "offset"], cx)?
    };
    let duration = length(&section, "duration", cx);
    let slide = if slides { length(&section, "slide", cx) } else { duration };
    let offset = section.duration("offset", cx).unwrap_or_default();
    let (duration, slide) = (duration?, slide?);
    if duration.as_millis() / slide.as_millis() > MAX_OVERLAP {
        let message = format!("each record would enter more than the limit of {MAX_OVERLAP} windows");
        cx.report(Diagnostic::error(section.span, message).help("lengthen `slide`, or shorten `duration`"));
    }
    Some(Window { duration, slide, offset, grace: Duration::ZERO, idleness: None })
}

fn length(section: &Section, key: &str, cx: &mut Compilation) -> Option<Duration> {
    let length = section.require(key, "1m", cx)?.duration(key, cx)?;
    if length.as_millis() == 0 {
        cx.error(section.get(key)?.span, format!("`{key}` must be at least `1ms`"));
        return None;
    }
    Some(length)
}
