//! Prometheus's standard metrics of a process, from Linux's `/proc`. Elsewhere there are none.

use std::fs;

use crate::families::{Labels, Series, Value};

/// The unit of times in `/proc`, on every platform that Rust targets.
const TICKS_PER_SECOND: f64 = 100.0;

pub fn series() -> impl Iterator<Item = Series> {
    let [stat, status, limits, system] = ["self/stat", "self/status", "self/limits", "stat"]
        .map(|name| fs::read_to_string(format!("/proc/{name}")).unwrap_or_default());
    // Fields are numbered as in proc(5). The second is the program's name, which may hold spaces.
    let seconds = |field: usize| {
        Some(stat.rsplit_once(") ")?.1.split(' ').nth(field - 3)?.parse::<f64>().ok()? / TICKS_PER_SECOND)
    };
    let bytes = |name| number_after(&status, name).map(|kibibytes| Value::Gauge(kibibytes * 1024.0));
    let sum = |one: Option<f64>, other: Option<f64>| Some(one? + other?);
    let open_files = fs::read_dir("/proc/self/fd").ok().map(|files| files.count() as f64);
    let all = [
        ("cpu_seconds_total", "User and system time.", sum(seconds(14), seconds(15)).map(Value::Counter)),
        ("resident_memory_bytes", "Memory in use.", bytes("VmRSS:")),
        ("virtual_memory_bytes", "Address space in use.", bytes("VmSize:")),
        ("open_fds", "Open file descriptors.", open_files.map(Value::Gauge)),
        ("max_fds", "The limit on those.", number_after(&limits, "Max open files").map(Value::Gauge)),
        (
            "start_time_seconds",
            "Since 1970.",
            sum(number_after(&system, "btime"), seconds(22)).map(Value::Gauge),
        ),
    ];
    all.into_iter().filter_map(|(name, help, value)| {
        Some(Series { name: format!("process_{name}"), help, labels: Labels::new(), value: value? })
    })
}

fn number_after(text: &str, name: &str) -> Option<f64> {
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}
