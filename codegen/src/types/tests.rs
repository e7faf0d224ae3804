use super::{Shape, Type, Types, names};
use crate::source::Text;
use crate::{Compilation, yaml};

/// The types of some YAML, and the message of each diagnostic.
fn read(source: &str) -> (Types, Vec<String>) {
    let (mut cx, text) = Compilation::for_text("types.yaml", source);
    let yaml = yaml::load(&text, &mut cx).unwrap();
    let types = super::read(&yaml, &mut cx);
    (types, cx.diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect())
}

fn named(types: &Types, name: &str) -> Type {
    types.lookup(&Text::at(name, Default::default()), &mut Compilation::default())
}

#[test]
fn names_are_spelt_for_rust() {
    let spelt = ["first-name", "firstName", "line-1", "type", "gen", "2fa", "@", "größe"].map(names::snake);
    assert_eq!(spelt, ["first_name", "first_name", "line1", "type_", "gen_", "_2fa", "unnamed", "größe"]);
    assert_eq!(["on-hold", "HTTPCode", "self"].map(names::pascal), ["OnHold", "HttpCode", "Self_"]);
}

#[test]
fn aliases_agree_with_their_targets_but_lookalikes_do_not() {
    let (types, errors) = read(
        "route: {type: list, items: {type: stop}}
stop: {type: place}
place: {type: object, properties: {x: {type: s32}}}
spot: {type: object, properties: {x: {type: s32}}}
blob: {type: list, items: {type: u8}}",
    );
    assert_eq!(errors, [""; 0]);
    assert!(named(&types, "route").agrees(&Type::list(named(&types, "place"))));
    assert!(named(&types, "blob").agrees(&named(&types, "bytes")));
    assert!(!named(&types, "spot").agrees(&named(&types, "place")));
}

#[test]
fn a_nested_name_can_be_used_before_it_is_written() {
    let (types, errors) = read(
        "trip: {type: object, properties: {to: {type: pier}, from: {type: pier, optional: true}}}
boat: {type: object, properties: {home: {type: object, type-name: pier, properties: {}}}}",
    );
    assert_eq!(errors, [""; 0]);
    let trip = named(&types, "trip");
    let Some(Shape::Object(properties)) = trip.shape() else { panic!("not an object") };
    let listed: Vec<_> =
        properties.iter().map(|property| format!("{}: {}", property.name, property.ty)).collect();
    assert_eq!(listed, ["from: optional pier", "to: pier"]);
}

#[test]
fn states_that_share_an_anchor_each_have_their_row() {
    let (types, errors) = read(
        "bids: &state
  type: keyed-state
  properties: {key: {type: string}, value: {type: arrow-row, properties: {n: {type: u32}}}}
asks: *state",
    );
    assert_eq!(errors, [""; 0]);
    let rows = ["bids", "asks"].map(|state| types.scope.get(state).unwrap().row().unwrap().to_string());
    assert_eq!(rows, ["bids-item-value", "asks-item-value"]);
}

#[test]
fn each_mistake_gives_one_error() {
    let cases = [
        ("a: {type: b}\nb: {type: list, items: {type: a}}", "`a` contains itself"),
        ("a: {type: strng}\nb: {type: a}", "there is no type `strng`"),
        ("a: {type: object}", "a type needs `properties`"),
        ("a: {properties: {x: {type: u8}}}", "a type needs `type`"),
        ("a: {type: list, items: {type: enum, oneOf: {x: {}}}}", "a nested `enum` needs a name"),
        ("a: {type: u8, type-name: b}", "only a nested type has a `type-name`"),
        ("a-b: {type: u8}\na_b: {type: u16}", "`a_b` is declared twice, in different ways"),
        ("result: {type: u8}", "`result` is the name of a built-in type"),
        (
            "a: {type: object, properties: {x-y: {type: u8}, xY: {type: u8}}}",
            "`x-y` and `xY` are both `x_y` in Rust",
        ),
        ("a: {type: arrow-row, properties: {x: {type: bytes}}}", "the column `x` can't be of type `bytes`"),
    ];
    for (source, message) in cases {
        assert_eq!(read(source).1, [message], "{source}");
    }
}

#[test]
fn a_long_chain_of_names_is_refused_in_either_order() {
    let mut lines: Vec<_> = (0..1000).map(|link| format!("t{link}: {{type: t{}}}", link + 1)).collect();
    lines.push("t1000: {type: u8}".into());
    for _ in 0..2 {
        assert_eq!(read(&lines.join("\n")).1[0], "types are nested deeper than the limit of 100");
        lines.reverse();
    }
}
