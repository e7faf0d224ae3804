use pipesmith_core::Message;

use super::*;

fn parsed(format: Format, line: &str) -> Option<String> {
    let (default_year, default_timezone) = ("2023".to_owned(), "Asia/Tokyo".to_owned());
    let settings = Settings { format, allow_rfc3339: true, default_year, default_timezone };
    let mut messages = vec![Message::new(line.to_owned())];
    build(settings, Site::default()).unwrap().process_chunk(&mut messages);
    messages[0].failure().is_none().then(|| String::from_utf8_lossy(messages[0].content()).into_owned())
}

#[test]
fn rfc5424_gives_the_fields_that_are_present() {
    assert_eq!(
        parsed(Format::Rfc5424, r#"<14>1 2024-05-06T07:08:09.10Z kiln - 7 - [heat at="9\]"][idle] firing"#)
            .unwrap(),
        concat!(
            r#"{"facility":1,"hostname":"kiln","message":"firing","priority":14,"procid":"7","severity":6,"#,
            r#""structureddata":{"heat":{"at":"9]"},"idle":{}},"timestamp":"2024-05-06T07:08:09.1Z","version":1}"#
        )
    );
}

#[test]
fn rfc3164_takes_the_given_year_and_zone() {
    assert_eq!(
        parsed(Format::Rfc3164, "<9>Feb 29 01:02:03 kiln fan[42]: on: full").unwrap(),
        concat!(
            r#"{"appname":"fan","facility":1,"hostname":"kiln","message":"on: full","priority":9,"procid":"42","#,
            r#""severity":1,"timestamp":"2023-03-01T10:02:03+09:00"}"#
        )
    );
}

#[test]
fn malformed_lines_are_flagged() {
    for line in [
        "",
        "<192>1 - - - - - -",
        "<01>1 - - - - - -",
        "<1>0 - - - - - -",
        "<1>1 - - - - - [a][a]",
        "<1>1 - - - - - [a b=\"c",
    ] {
        assert_eq!(parsed(Format::Rfc5424, line), None, "{line}");
    }
    for line in ["<1>", "<1>Apr 31 00:00:00 h m", "<1>Apr  1 24:00:00 h m", "<1>Apr  1 00:00:00 h"] {
        assert_eq!(parsed(Format::Rfc3164, line), None, "{line}");
    }
}
