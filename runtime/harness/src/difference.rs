//! How two JSON documents differ, path by path.

use pipesmith_core::{Value, json};

/// Whether keys and last items that were not expected are a difference.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extra {
    Allowed,
    Refused,
}

pub(crate) fn differences(path: &str, expected: Value, received: Value, extra: Extra) -> Vec<String> {
    let pairs: Vec<_> = match (expected, received) {
        (Value::Object(wanted), Value::Object(found)) => {
            let others = found.iter().filter(|entry| expected.get(entry.key).is_none());
            let keys = wanted.iter().chain(others).map(|entry| entry.key);
            keys.map(|key| (String::from_utf8_lossy(key).into_owned(), expected.get(key), received.get(key)))
                .collect()
        }
        (Value::Array(wanted), Value::Array(found)) => (0..wanted.len().max(found.len()))
            .map(|index| (index.to_string(), wanted.get(index).copied(), found.get(index).copied()))
            .collect(),
        _ if expected.type_name() == received.type_name() && expected.equals(received) => return Vec::new(),
        _ => return vec![format!("{path}: expected {}, received {}", shown(expected), shown(received))],
    };
    let found = pairs.into_iter().flat_map(|(key, expected, received)| match (expected, received) {
        (Some(expected), Some(received)) => differences(&format!("{path}.{key}"), expected, received, extra),
        (Some(expected), None) => {
            vec![format!("{path}.{key}: expected {}, and it is missing", shown(expected))]
        }
        (None, Some(received)) if extra == Extra::Refused => {
            vec![format!("{path}.{key}: unexpected {}", shown(received))]
        }
        (None, _) => Vec::new(),
    });
    found.collect()
}

pub(crate) fn shown(value: Value) -> String {
    let mut text = Vec::new();
    json::write(value, &mut text)
        .map_or_else(|cause| cause.to_string(), |()| String::from_utf8_lossy(&text).into_owned())
}

#[cfg(test)]
mod tests {
    use pipesmith_core::Arena;

    use super::*;

    #[test]
    fn each_difference_has_its_path() {
        let arena = Arena::new();
        let expected = json::parse(br#"{"a":[1,true],"b":null,"c":"x"}"#, &arena).unwrap();
        let received = json::parse(br#"{"a":[1,1,3],"c":"x","d":4}"#, &arena).unwrap();
        let (wrong, missing) =
            ("root.a.1: expected true, received 1", "root.b: expected null, and it is missing");
        assert_eq!(differences("root", expected, received, Extra::Allowed), [wrong, missing]);
        let all = [wrong, "root.a.2: unexpected 3", missing, "root.d: unexpected 4"];
        assert_eq!(differences("root", expected, received, Extra::Refused), all);
    }
}
