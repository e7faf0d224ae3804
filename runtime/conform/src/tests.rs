use super::*;

static BYTE: Shape = Shape::Integer { name: "u8", min: 0, max: 255 };
static FLOAT: Shape = Shape::Float { name: "f32", max: f32::MAX as f64 };
static PARCEL: Schema = Schema {
    name: "parcel",
    shape: &Shape::Object(&[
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
    ]),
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
    let admits =
        |text: &str| json::inspect(text.as_bytes(), &Arena::new(), |number| schema.admits(number)).unwrap();
    assert!(["0", "9876543210 ", "18446744073709551615"].into_iter().all(admits));
    assert!(!["-1", "1.0", "1e2", "1E+2", "18446744073709551616"].into_iter().any(admits));
}

#[test]
fn misses_no_member_of_a_wide_object() {
    let names: Vec<&'static str> = (0..130).map(|index| &*format!("field_{index}").leak()).collect();
    let members = names.iter().map(|name| Member::new(name, &BYTE)).collect::<Vec<_>>().leak();
    let schema = Schema { name: "wide", shape: Box::leak(Box::new(Shape::Object(members))) };
    for missing in [None, Some(0), Some(63), Some(64), Some(129)] {
        let kept = names.iter().enumerate().filter(|(index, _)| Some(*index) != missing);
        let fields: Vec<_> = kept.map(|(_, name)| format!(r#""{name}":1"#)).collect();
        let text = format!("{{{}}}", fields.join(","));
        let admitted = json::inspect(text.as_bytes(), &Arena::new(), |document| schema.admits(document));
        assert_eq!(admitted, Ok(missing.is_none()));
    }
}
