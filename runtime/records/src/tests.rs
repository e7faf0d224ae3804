use std::fmt::Debug;

use crate::{Arena, Raw, Record, Value, from_json, mapped, object, pack, raw, unpack, variant};

fn refusal<T: Record + Debug>(json: &str) -> String {
    from_json::<T>(json.as_bytes()).unwrap_err().to_string()
}

/// Checks that `value` is written as `serde_json` writes it, and survives both round trips.
fn assert_round_trips<T: Record + serde::Serialize + PartialEq + Debug>(value: T) {
    let mut json = Vec::new();
    value.write_json(&mut json);
    assert_eq!(str::from_utf8(&json).unwrap(), serde_json::to_string(&value).unwrap());
    assert_eq!(from_json::<T>(&json).unwrap(), value);
    assert_eq!(T::from_value(value.to_value(&Arena::new())).unwrap(), value);
}

#[test]
fn values_round_trip_as_serde_json_writes_them() {
    assert_round_trips((u64::MAX, i64::MIN));
    assert_round_trips(vec![0.1f32, -7.0, f32::MAX, f32::MIN_POSITIVE]);
    assert_round_trips(vec![2.0f64, 1e300, 0.1 + 0.2]);
    assert_round_trips(vec![Some("tab\t \"<&>\" \u{2028} \u{7f} 🌿".to_owned()), None]);
    assert_round_trips((vec![0u8, 255], (true, ())));
}

#[test]
fn numbers_must_fit_their_type() {
    assert_eq!(refusal::<u8>("256"), "256 is out of range for u8");
    assert_eq!(refusal::<u64>("-1"), "-1 is out of range for u64");
    assert_eq!(refusal::<u64>("18446744073709551616"), "18446744073709551616 is out of range for u64");
    assert_eq!(refusal::<i32>("1.5"), "expected i32, found the fraction 1.5");
    assert_eq!(refusal::<i32>("\"30\""), "expected i32, found string");
    assert_eq!(refusal::<f32>("1e39"), "1e39 is out of range for f32");
}

#[test]
fn a_mapping_may_give_a_whole_float_for_an_integer_but_never_a_nan() {
    assert_eq!(u8::from_value(Value::Float(6.0)).unwrap(), 6);
    assert!(u8::from_value(Value::Float(6.5)).is_err());
    assert!(i64::from_value(Value::Float(f64::INFINITY)).is_err());
    assert!(f64::from_value(Value::Float(f64::NAN)).is_err());
}

#[test]
fn a_float_that_is_not_finite_survives_packing_but_is_refused_elsewhere() {
    for number in [f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let mut packed = Vec::new();
        pack(&(vec![number], Some(number as f32)), &mut packed);
        let (wide, narrow): (Vec<f64>, f32) = unpack(&packed).unwrap();
        assert_eq!(wide[0].to_bits(), number.to_bits());
        assert_eq!(narrow.to_string(), number.to_string());
        assert!(f64::from_value(Value::Float(number)).is_err());
    }
}

#[test]
fn a_refusal_gives_the_path() {
    let arena = Arena::new();
    let tray = pipesmith_core::json::parse(br#"{"seed-rows":[[1],[2,null]]}"#, &arena).unwrap();
    let unfit = object::field::<Vec<Vec<u8>>>(tray, &["seed_rows", "seed-rows"]).unwrap_err();
    assert_eq!(unfit.to_string(), "field `seed_rows.1.1`: expected u8, found no value");
    assert_eq!(
        variant::unknown(Value::str("sleet"), "sky", "clear, rain").to_string(),
        "expected a variant of `sky` (clear, rain), found `sleet`"
    );
}

#[test]
fn raw_values_are_big_endian_and_of_exact_length() {
    assert_eq!(raw::write_key(Some(0x0102u16)), Some(vec![1, 2]));
    assert_eq!(raw::read_key::<i16>(Some(&[0xff, 0xfe])).unwrap(), Some(-2));
    assert!(!bool::from_raw(b"b").unwrap());
    assert!(String::from_raw(&[0xff]).is_err());
    let error = raw::read_key::<u32>(Some(b"abc")).unwrap_err();
    assert_eq!(error.to_string(), "the key: a raw u32 has a length of 4, not 3");
}

#[test]
fn only_a_filter_map_may_delete() {
    assert_eq!(mapped::filter_map::<u8, u8>(&7, |_, _| Ok(Value::Deleted)).unwrap(), None);
    assert!(mapped::map::<u8, u8>(&7, |_, _| Ok(Value::Deleted)).is_err());
    assert_eq!(mapped::map::<u8, i64>(&7, |_, _| Ok(Value::Nothing)).unwrap(), 7);
}

#[test]
fn a_key_is_any_scalar() {
    assert_eq!(mapped::key::<_, serde_json::Value>(&7u8, |this, _| Ok(this)).unwrap(), 7);
    assert!(mapped::key::<_, serde_json::Value>(&vec![7u8], |this, _| Ok(this)).is_err());
}
