//! The quick checks, against the verdict on a parsed document.

use super::*;

static BYTE: Shape = Shape::Integer { name: "u8", min: 0, max: 255 };
static FLOAT: Shape = Shape::Float { name: "f32", max: f32::MAX as f64 };
static PARCEL: Schema = Schema {
    name: "parcel",
    shape: &Shape::Object(&Properties::new(&[
        Member::new("destination", &Shape::String),
        Member::new("destinations", &Shape::Option(&Shape::List(&Shape::Pair(&Shape::String, &BYTE)))),
        Member::new(
            "id",
            &Shape::Option(&Shape::Untagged(&[Member::new("n", &BYTE), Member::new("ok", &Shape::Bool)])),
        ),
        Member::new("kilos", &Shape::Option(&FLOAT)),
        Member::new(
            "state",
            &Shape::Option(&Shape::Tagged(&[Member::new("late", &BYTE), Member::new("sent", &Shape::Null)])),
        ),
    ])),
};

/// What is wrong with a parcel that has these fields beside its destination.
fn problem(fields: &str) -> Option<String> {
    let (arena, text) = (Arena::new(), format!(r#"{{"destination":"Oslo",{fields}}}"#));
    let problem = PARCEL.check_json(text.as_bytes(), &arena).err();
    assert_eq!(problem, PARCEL.check(json::parse(text.as_bytes(), &arena)).err(), "a glance admitted {text}");
    Some(problem?.as_str().strip_prefix("the message doesn't fit `parcel`: ").unwrap().to_owned())
}

#[test]
fn admits_what_fits_whatever_else_it_holds() {
    for fields in [
        r#""other":[1,{}],"kilos":null"#,
        r#""kilos":2,"id":true,"state":"sent""#,
        r#""kilos":1e38,"id":255,"state":{"late":3}"#,
        r#""destinations":[["Bergen",-0]]"#,
        r#""kilos":"repeated keys: the last counts","k\u0069los":1.5"#,
    ] {
        assert_eq!(problem(fields), None, "{fields}");
    }
}

#[test]
fn names_the_path_of_what_does_not() {
    for (fields, expected) in [
        (r#""destination":null"#, "field `destination`: expected string, found null"),
        (r#""kilos":1e39"#, "field `kilos`: expected f32, found a number out of its range"),
        (r#""destinations":[["a",1],["b",1.0]]"#, "field `destinations.1.1`: expected u8, found a fraction"),
        (
            r#""state":{"late":99999999999999999999}"#,
            "field `state.late`: expected u8, found a number out of its range",
        ),
        (r#""state":"late""#, "field `state.late`: expected u8, found no value"),
        (
            r#""state":"lost""#,
            "field `state`: expected one of the variants `late`, `sent`, found another name",
        ),
        (r#""id":"7""#, "field `id`: expected one of the variants `n`, `ok`, found string"),
    ] {
        assert_eq!(problem(fields).as_deref(), Some(expected));
    }
}

#[test]
fn a_glance_knows_an_integer_from_other_numbers() {
    let schema =
        Schema { name: "u64", shape: &Shape::Integer { name: "u64", min: 0, max: u64::MAX as i128 } };
    let admits = |text: &str| {
        json::inspect(text.as_bytes(), &Arena::new(), |number| schema.admits(number, &mut [])).unwrap()
    };
    assert!(["0", "9876543210 ", "18446744073709551615"].into_iter().all(admits));
    for text in ["-1", "1.0", "1e2", "1E+2", "18446744073709551616"] {
        // Where enough text follows a number, it is looked at in one piece.
        assert!(!admits(text) && !admits(&format!("{text:30}")), "{text}");
    }
}

#[test]
fn misses_no_member_of_a_wide_object() {
    let names: Vec<&'static str> = (0..130).map(|index| &*format!("field_{index:03}").leak()).collect();
    let members = names.iter().map(|name| Member::new(name, &BYTE)).collect::<Vec<_>>().leak();
    let schema = Schema {
        name: "wide",
        shape: Box::leak(Box::new(Shape::Object(Box::leak(Box::new(Properties::new(members)))))),
    };
    for missing in [None, Some(0), Some(63), Some(64), Some(129)] {
        let kept = names.iter().enumerate().filter(|(index, _)| Some(*index) != missing);
        let fields: Vec<_> = kept.map(|(_, name)| format!(r#""{name}":1"#)).collect();
        let text = format!("{{{}}}", fields.join(","));
        let admitted =
            json::inspect(text.as_bytes(), &Arena::new(), |document| schema.admits(document, &mut []));
        assert_eq!(admitted, Ok(missing.is_none()));
    }
}

static LINE: Shape = Shape::Object(&Properties::new(&[
    Member::new("count", &Shape::Integer { name: "i32", min: i32::MIN as i128, max: i32::MAX as i128 }),
    Member::new("note", &Shape::Option(&Shape::String)),
]));
static ORDER: Schema = Schema {
    name: "order",
    shape: &Shape::Object(&Properties::new(&[
        Member::new("first", &Shape::Option(&LINE)).slot(0),
        Member::new("lines", &Shape::List(&LINE)).deferred(1),
    ])),
};

fn random_object(
    rng: &mut fastrand::Rng,
    keys: &[&str],
    value: fn(&mut fastrand::Rng, &str) -> String,
) -> String {
    let entries = (0..rng.usize(1..4)).map(|_| {
        let key = keys[rng.usize(..keys.len())];
        format!(r#""{key}":{}"#, value(rng, key))
    });
    format!("{{{}}}", entries.collect::<Vec<_>>().join(","))
}

fn random_line(rng: &mut fastrand::Rng) -> String {
    random_object(rng, &["count", r"c\u006funt", "note", "extra"], |rng, key| {
        let choices: &[&str] = match key {
            "note" => &["null", r#""a\tb""#, r#""plain" "#, "1"],
            _ => &["7", "-0", "999999999", "2147483647", "2147483648", "1.0"],
        };
        choices[rng.usize(..choices.len())].to_owned()
    })
}

#[test]
fn what_a_check_decodes_is_what_parsing_gives() {
    let (mut rng, mut admitted) = (fastrand::Rng::with_seed(1), 0);
    let shown = |value: Value| format!("{value:?}");
    for _ in 0..20_000 {
        let text =
            random_object(&mut rng, &["first", "lines", "also"], |rng, key| match (key, rng.u8(..3)) {
                ("lines", count) => {
                    format!("[{}]", Vec::from_iter((0..count).map(|_| random_line(rng))).join(", "))
                }
                (_, 0) => "null".to_owned(),
                _ => random_line(rng),
            });
        let (arena, text, mut slots) = (Arena::new(), text.as_bytes(), [Value::Null; 2]);
        let parsed = json::parse(text, &arena).unwrap();
        let read = json::inspect(text, &arena, |document| ORDER.read(document)).unwrap();
        assert!(read.is_none_or(|read| ORDER.check(Ok(parsed)).is_ok() && shown(read) == shown(parsed)));
        if json::inspect(text, &arena, |document| ORDER.admits(document, &mut slots)).unwrap() {
            assert_eq!(ORDER.check(Ok(parsed)), Ok(()));
            assert_eq!(shown(slots[0]), shown(parsed.get(b"first").unwrap_or(Value::Null)));
            let lines = json::parse(slots[1].as_text().unwrap(), &arena).unwrap();
            assert_eq!(shown(lines), shown(parsed.get(b"lines").unwrap()));
            admitted += 1;
        }
    }
    assert!(admitted > 1000, "{admitted}");
}

#[test]
fn a_key_is_known_however_it_is_written() {
    static ODD: Properties = Properties::new(&[
        Member::new("", &BYTE),
        Member::new("a\"", &BYTE),
        Member::new("a\\", &BYTE),
        Member::new("a\\n", &BYTE),
        Member::new("created_", &BYTE),
        Member::new("created_at", &BYTE),
        Member::new("größe", &BYTE),
    ]);
    for (key, expected) in [
        ("", Some(0)),
        (r#"a\""#, Some(1)),
        (r"a\\", Some(2)),
        (r"a\\n", Some(3)),
        (r"a\n", None),
        ("created", None),
        ("created_", Some(4)),
        ("created_at", Some(5)),
        (r"\u0063reated_at", Some(5)),
        ("created_by", None),
        ("größe", Some(6)),
    ] {
        for text in [format!(r#"{{"{key}":1}}"#), format!(r#"{{"{key}" : 1234567890}}"#)] {
            let find = |object: View| ODD.find(object.entries().next()?.0).map(|(index, _)| index);
            assert_eq!(json::inspect(text.as_bytes(), &Arena::new(), find), Ok(expected), "{text}");
        }
    }
}
