//! The endpoints and the page of `--ui`, as Prometheus's parser, curl and Chromium see them.

mod browser;
mod endpoints;
mod page;
mod readiness;

use std::process::Command;

use crate::support::{Running, Scratch, eventually, finish};

/// An executable that is serving, on a port that the system chose.
struct Served {
    process: Running,
    url: String,
}

struct Answer {
    status: u16,
    body: String,
}

fn built(config: &str, parts: &str) -> Scratch {
    let scratch = Scratch::with(&[("config.yaml", config)]);
    scratch.build_with("config.yaml", &["--with", parts]);
    scratch
}

impl Served {
    fn start(scratch: &Scratch, flags: &str) -> Self {
        let flags: Vec<_> = flags.split(' ').collect();
        Self::by(scratch, &mut scratch.built(&flags))
    }

    fn by(scratch: &Scratch, command: &mut Command) -> Self {
        let mut process = scratch.start_writing_to(command, "log");
        let mut url = None;
        eventually("it listens", || {
            let log = scratch.read("log");
            assert!(process.0.try_wait().unwrap().is_none(), "it ended:\n{log}");
            url = log
                .split_once("listening on ")
                .and_then(|(_, rest)| Some(rest.split_once('"')?.0.to_owned()));
            url.is_some()
        });
        Self { process, url: url.unwrap() }
    }

    fn ask(&self, path: &str, options: &[&str]) -> Answer {
        let mut curl = Command::new("curl");
        curl.args(["--silent", "--show-error", "--noproxy", "*", "--write-out", "%{http_code}"])
            .args(options);
        let mut body = finish(curl.arg(format!("{}{path}", self.url)), "").succeeded();
        Answer { status: body.split_off(body.len() - 3).parse().unwrap(), body }
    }

    /// Waits until `/metrics` has each of these lines, and gives the page.
    fn metrics_with(&self, lines: &str) -> String {
        let (mut page, mut reported) = (String::new(), None);
        eventually("the metrics have every line", || {
            page = self.ask("/metrics", &[]).body;
            let missing = lines.lines().map(str::trim).find(|&line| !page.lines().any(|other| other == line));
            if std::mem::replace(&mut reported, missing) != missing {
                println!("waiting for {missing:?}");
            }
            missing.is_none()
        });
        page
    }
}

/// Runs the shop, with one order that has no price, and one that comes after its window has closed.
fn open_shop(flags: &str) -> (Scratch, Served) {
    let scratch = built(include_str!("dataflow.yaml"), "ui");
    let served = Served::start(&scratch, &format!("--from-beginning {flags}"));
    eventually("it is ready", || served.ask("/ready", &[]).status == 200);
    finish(&mut scratch.built(&["produce", "prices"]), r#"{"sku":"<b>tea</b>","cents":400}"#).succeeded();
    served.metrics_with(r#"dataflow_state_keys{service="keep-prices",state="price-list"} 1"#);
    let orders = [
        (10, "<b>tea</b>", 1),
        (20, "<i>jam</i>", 1),
        (30, "none", 0),
        (500, "<b>tea</b>", 20),
        (40, "<b>tea</b>", 1),
    ];
    let orders = orders.map(|(second, sku, count)| {
        let customer = "<img src=x onerror=alert(1)>";
        serde_json::json!({"second": second, "customer": customer, "sku": sku, "count": count}).to_string()
    });
    finish(&mut scratch.built(&["produce", "web-orders"]), orders.join("\n")).succeeded();
    (scratch, served)
}
