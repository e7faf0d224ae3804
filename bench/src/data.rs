//! The input of the workloads, which is the same in every run.

use fastrand::Rng;
use serde_json::Value;

pub struct Data {
    pub name: &'static str,
    pub count: usize,
    /// The scanner that reads it.
    pub scanner: &'static str,
    header: &'static str,
    record: fn(&mut Rng, usize) -> String,
}

pub const EVENTS: Data = Data::lines("events", 100_000, event);
pub const LOGS: Data = Data::lines("logs", 100_000, log);
pub const PEOPLE: Data = Data::lines("people", 200_000, person);
pub const ORDERS: Data = Data::lines("orders", 1_000, order);
pub const POSTS: Data = Data::lines("posts", 30_000, post);
pub const PRETTY: Data = Data { scanner: "json_documents", ..Data::lines("pretty", 30_000, pretty_event) };
pub const SALES: Data = Data {
    scanner: "csv",
    header: "order,day,customer,country,sku,qty,cents,note\n",
    ..Data::lines("sales", 50_000, sale)
};

impl Data {
    const fn lines(name: &'static str, count: usize, record: fn(&mut Rng, usize) -> String) -> Self {
        Self { name, count, scanner: "lines", header: "", record }
    }

    pub fn text(&self, repeats: usize) -> String {
        self.header.to_owned() + &self.records(self.count).repeat(repeats)
    }

    /// Records that don't repeat, so that their times only rise.
    pub fn records(&self, count: usize) -> String {
        let mut rng = Rng::with_seed(7);
        (0..count).map(|index| (self.record)(&mut rng, index) + "\n").collect()
    }
}

const COUNTRIES: &[&str] = &["DE", "US", "FR", "JP", "BR", "IN", "GB", "SE"];
const TYPES: &[&str] = &["view", "view", "view", "click", "cart", "purchase", "heartbeat"];
const WORDS: &[&str] = &[
    "alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel", "india", "juliet", "kilo",
    "lima",
];
const NAMES: &[&str] =
    &["Ada", "Bruno", "Chidi", "Dalia", "Emeka", "Freya", "Gonzalo", "Hana", "Ines", "Jasper"];
const FOREIGN_WORDS: &[&str] = &[
    "Привет",
    "данные",
    "поток",
    "Δεδομένα",
    "ροή",
    "データ",
    "処理速度",
    "데이터",
    "بيانات",
    "Größe",
    "🚀",
    "été",
];
const AGENT: &str = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/120.0";

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

fn joined(count: usize, separator: &str, item: impl FnMut() -> String) -> String {
    std::iter::repeat_with(item).take(count).collect::<Vec<_>>().join(separator)
}

fn words(rng: &mut Rng, choices: &[&'static str], count: usize, separator: &str) -> String {
    joined(count, separator, || pick(rng, choices).to_owned())
}

/// As a JSON string. One name in twenty needs an escape or isn't ASCII, as in real data.
fn name(rng: &mut Rng) -> Value {
    let last_names = if rng.u8(..20) == 0 { &["Müller", "O\"Neil", "山田"] } else { NAMES };
    format!("{} {}", pick(rng, NAMES), pick(rng, last_names)).into()
}

fn event(rng: &mut Rng, index: usize) -> String {
    let (id, kind, time) = (rng.u128(..), pick(rng, TYPES), 1_700_000_000_000 + index * 7);
    let user = format!(
        r#"{{"id":{},"name":{},"email":"{}{}@example.com","country":"{}","premium":{}}}"#,
        rng.u32(..1_000_000),
        name(rng),
        pick(rng, WORDS),
        rng.u32(..999),
        pick(rng, COUNTRIES),
        rng.u8(..5) == 0,
    );
    let page = format!(
        r#"{{"url":"https://shop.example.com/{}","referrer":"https://www.example.org/?q={}","agent":"{AGENT}"}}"#,
        words(rng, WORDS, 3, "/"),
        pick(rng, WORDS),
    );
    let items = joined(rng.usize(..=4), ",", || {
        let (sku, count, cents) = (rng.u32(..100_000), rng.u8(1..=4), rng.u32(100..20_000));
        format!(r#"{{"sku":"SKU-{sku:05}","qty":{count},"cents":{cents}}}"#)
    });
    let tags = joined(rng.usize(..=3), ",", || format!(r#""{}""#, pick(rng, WORDS)));
    let latency = f64::from(rng.u32(..90_000)) / 100.0;
    format!(
        r#"{{"id":"{id:032x}","type":"{kind}","ts":{time},"user":{user},"page":{page},"items":[{items}],"tags":[{tags}],"latency":{latency:?}}}"#
    )
}

fn pretty_event(rng: &mut Rng, index: usize) -> String {
    format!("{:#}", event(rng, index).parse::<Value>().expect("an event is JSON"))
}

fn log(rng: &mut Rng, index: usize) -> String {
    let second = index / 50;
    format!(
        r#"192.0.2.{} - - [14/Nov/2023:{:02}:{:02}:{:02} +0100] "{} /{} HTTP/1.1" {} {} "-" "{AGENT}""#,
        rng.u8(..),
        second / 3600 % 24,
        second / 60 % 60,
        second % 60,
        pick(rng, &["GET", "GET", "POST"]),
        words(rng, WORDS, 3, "/"),
        pick(rng, &["200", "200", "200", "304", "404", "500"]),
        rng.u32(..50_000),
    )
}

fn person(rng: &mut Rng, _: usize) -> String {
    format!(r#"{{"name":{},"age":{}}}"#, name(rng), rng.u8(..100))
}

fn order(rng: &mut Rng, index: usize) -> String {
    let lines = joined(rng.usize(90..110), ",", || {
        format!(
            r#"{{"sku":"SKU-{:05}","title":"{}","qty":{},"price":{},"stock":{{"site":"{}","count":{}}},"gift":{}}}"#,
            rng.u32(..100_000),
            words(rng, WORDS, 8, " "),
            rng.u8(1..10),
            f64::from(rng.u32(100..20_000)) / 100.0,
            pick(rng, COUNTRIES),
            rng.u8(..8),
            rng.bool(),
        )
    });
    let audit = words(rng, WORDS, 800, " ");
    format!(r#"{{"order":{index},"customer":{},"lines":[{lines}],"audit":"{audit}"}}"#, name(rng))
}

/// One in four is written in ASCII alone, as Python writes JSON by default.
fn post(rng: &mut Rng, index: usize) -> String {
    let [author, title, body] = [2, 5, 50].map(|count| words(rng, FOREIGN_WORDS, count, " "));
    let text = format!(r#"{{"id":{index},"author":"{author}","title":"{title}","body":" {body} "}}"#);
    if rng.u8(..4) > 0 {
        return text;
    }
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(escaped).collect()
}

fn sale(rng: &mut Rng, index: usize) -> String {
    format!(
        "{index},2023-11-{:02},\"{}, {}\",{},SKU-{:05},{},{},{}",
        rng.u8(1..=30),
        pick(rng, NAMES),
        pick(rng, NAMES),
        pick(rng, COUNTRIES),
        rng.u32(..100_000),
        rng.u8(1..=4),
        rng.u32(100..20_000),
        words(rng, WORDS, 3, " "),
    )
}
