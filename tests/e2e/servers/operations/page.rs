//! The page of `--ui`.

use serde_json::json;

use super::browser::Browser;
use super::{Served, built, open_shop};

const OVERLAPS: &str = "(() => {
    const boxes = [...document.querySelectorAll('.card')].map((card) => card.getBoundingClientRect());
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return boxes.filter((a) => boxes.some((b) => overlap(a, b))).length;
})()";

fn assert_sound(browser: &mut Browser) {
    assert_eq!(
        browser.evaluate("document.querySelectorAll('main :is(img, b, i)').length"),
        0,
        "text became markup"
    );
    assert!(browser.faults.is_empty(), "{:?}", browser.faults);
}

#[test]
fn a_dataflows_records_rows_and_errors_are_shown_as_text() {
    let (scratch, served) = open_shop("--http 127.0.0.1:0 --ui");
    let mut browser = Browser::open(&scratch, &served.url);
    browser.see("#status", "Running");
    browser.see(".label", "ranking");
    browser.see(".head .chip", "1 failed");
    assert_eq!(browser.evaluate("document.querySelectorAll('.node').length"), 23);
    assert_eq!(browser.evaluate(OVERLAPS), 0);

    browser.click(".node", "web-orders");
    browser.see(".record", r#""customer":"<img src=x onerror=alert(1)>""#);
    assert_sound(&mut browser);
    browser.click(".node", "unpriced");
    browser.see(".record .error", "<i>jam</i> has no price");
    assert_sound(&mut browser);
    browser.click(".node", "price-list");
    browser.see("#panel tr", "<b>tea</b>400");
    assert_sound(&mut browser);
    browser.click(".node", "price_order");
    browser.see("#panel .code", "fn price_order(order: Order) -> Result<Sale> {\n  let Order");
    browser.see("#panel .error", "<i>jam</i> has no price");
    assert_sound(&mut browser);

    let grounds = ["light", "dark"].map(|scheme| {
        browser.call(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
        browser.evaluate("getComputedStyle(document.body).backgroundColor")
    });
    assert_ne!(grounds[0], grounds[1]);
    drop(served);
    browser.see("#status", "Unreachable");
}

#[test]
fn a_pipelines_page_is_for_its_own_address_and_only_to_read() {
    let scratch = built(include_str!("pipeline.yaml"), "ui");
    let served = Served::start(&scratch, "-e PORT=0 --ui");
    for path in ["/", "/ui", "/ui/diagram", "/ui/meters/output_resources:bin", "/benthos/ui/counts"] {
        assert_eq!(served.ask(path, &[]).status, 200, "{path}");
        assert_eq!(served.ask(path, &["--header", "Host: elsewhere.example"]).status, 403, "{path}");
        assert_eq!(served.ask(path, &["--header", "Origin: http://elsewhere.example"]).status, 403, "{path}");
        assert_eq!(served.ask(path, &["--request", "POST"]).status, 405, "{path}");
    }

    let mut browser = Browser::open(&scratch, &format!("{}/ui", served.url));
    browser.click(".node.output", "rest");
    browser.see(".record", "<img src=x onerror=alert(1)>");
    assert_sound(&mut browser);
    browser.click(".node", "sift");
    browser.see("#panel .code", "root = if this.n == 2");
    browser.see("#panel .error", "<i>two</i>");
    assert_sound(&mut browser);
    assert_eq!(browser.evaluate(OVERLAPS), 0);
}
