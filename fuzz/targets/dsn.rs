//! No DSN makes a parser panic, and a password comes back as it was written, whatever it holds.

#![no_main]

use pipesmith_dsn::{Driver, mysql, postgres};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for driver in Driver::ALL {
        let _ = driver.check(text);
    }
    let dsn = mysql::Dsn::parse(&format!("ann:{text}@tcp(db)/shop")).unwrap();
    assert_eq!((&*dsn.password, &*dsn.address.to_string()), (text, "db:3306"));

    let escaped: String = text.bytes().map(|byte| format!("%{byte:02X}")).collect();
    let quoted = text.replace('\\', "\\\\").replace('\'', "\\'");
    for written in [format!("postgres://ann:{escaped}@db/shop"), format!("password='{quoted}' host=db")] {
        match postgres::Dsn::parse(&written, |_| None) {
            Ok(dsn) => assert_eq!((&*dsn.password, &*dsn.address.to_string()), (text, "db:5432")),
            Err(_) => assert!(text.contains('\0')),
        }
    }
});
