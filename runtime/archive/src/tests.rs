use pipesmith_core::{Arena, Message, Site};

use crate::{File, tar, unpack, zip};

/// Each part as `name=content`, or `None` if the archive was flagged.
fn unpacked(format: &str, archive: &[u8]) -> Option<Vec<String>> {
    let mut messages = vec![Message::new(archive.to_vec())];
    unpack::build(unpack::Settings { format: format.to_owned() }, Site::default())
        .unwrap()
        .process_chunk(&mut messages);
    let arena = Arena::new();
    let shown = |part: &Message| {
        let name =
            part.metadata.get(b"archive_filename", &arena).map_or(&b""[..], |name| name.as_text().unwrap());
        part.failure().is_none().then(|| String::from_utf8([name, b"=", part.content()].concat()).unwrap())
    };
    messages.iter().map(shown).collect()
}

#[test]
fn files_round_trip_with_their_names() {
    let long = "é".repeat(80);
    let files: [File; 3] = [("a/b.txt".to_owned(), b"one"), (long.clone(), b""), (String::new(), b"three")];
    let expected = ["a/b.txt=one".to_owned(), format!("{long}="), "=three".to_owned()];
    assert_eq!(unpacked("tar", &tar::write(&files, 1_700_000_000).unwrap()).unwrap(), expected);
    assert_eq!(unpacked("zip", &zip::write(&files, 1_700_000_000).unwrap()).unwrap(), expected);
}

#[test]
fn an_archive_that_is_cut_short_is_flagged() {
    let files: [File; 1] = [("a".to_owned(), &[b'x'; 600])];
    assert_eq!(unpacked("tar", &tar::write(&files, 0).unwrap()[..700]), None);
    assert_eq!(unpacked("zip", &zip::write(&files, 0).unwrap()[..40]), None);
}

#[test]
fn csv_rows_become_objects() {
    assert_eq!(unpacked("csv:;", b"\xEF\xBB\xBFb;a\n1;2,5\n").unwrap(), [r#"={"a":"2,5","b":"1"}"#]);
    assert_eq!(unpacked("csv", b"\n"), Some(Vec::new()));
    assert_eq!(unpacked("csv", b"a\n1,2\n"), None);
}

#[test]
fn the_limit_is_on_all_the_files_of_an_archive_together() {
    pipesmith_core::limits::set_max_message_bytes(100_000);
    let files: Vec<File> = (0..11).map(|name| (name.to_string(), &[0; 10_000][..])).collect();
    assert_eq!(unpacked("zip", &zip::write(&files[..10], 0).unwrap()).map(|parts| parts.len()), Some(10));
    assert_eq!(unpacked("zip", &zip::write(&files, 0).unwrap()), None);
}
