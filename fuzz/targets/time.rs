//! The first line is a layout, a format or a period, and the rest is a time. Nothing panics or overflows.

#![no_main]

use pipesmith_core::{Arena, Value, json};
use pipesmith_time::{self as time, Layout, Period, Strftime, Strptime, Zone};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (pattern, text) = pipesmith_fuzz::split_line(data);
    let arena = Arena::new();
    let (layout, format) = (Layout::prepare(pattern).ok(), Strftime::prepare(pattern).ok());
    let subject = Value::String(text);
    let _ = (time::parse_duration(&arena, subject), time::parse_period(&arena, subject));

    let times = [
        layout.as_ref().and_then(|layout| time::parse(&arena, subject, layout).ok()),
        Strptime::prepare(pattern).and_then(|format| time::strptime(&arena, subject, &format)).ok(),
        time::timestamp(&arena, json::parse(text, &arena).unwrap_or(subject), None).ok(),
    ];
    let zone = Zone::prepare(b"Australia/Lord_Howe").unwrap();
    for moment in times.into_iter().flatten() {
        let _ = (moment.to_text(&arena), time::round(&arena, moment, 3_600_000_000_000));
        let _ = Period::prepare(pattern).and_then(|period| time::add_period(&arena, moment, &period));
        for zone in [None, Some(&zone)] {
            let _ = layout.as_ref().map(|layout| time::format(&arena, moment, layout, zone));
            let _ = format.as_ref().map(|format| time::strftime(&arena, moment, format, zone));
        }
    }
});
