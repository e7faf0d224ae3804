use std::time::Duration;

use super::*;

#[test]
fn mysql_splits_at_the_last_separators() {
    let text = "ann:p@ss/w:o(r)d%@tcp([::1]:7)/sh%2Fop?parseTime=true&loc=Europe%2FOslo&timeout=2s&tls=preferred&time_zone=%27UTC%27";
    let mysql::Dsn { user, password, address, database, options } = mysql::Dsn::parse(text).unwrap();
    assert_eq!([user, password, address.to_string(), database], ["ann", "p@ss/w:o(r)d%", "[::1]:7", "sh/op"]);
    assert!(options.parse_time && options.allows_plaintext && options.tls == mysql::Tls::Unverified);
    assert_eq!((&*options.location, options.connect_timeout), ("Europe/Oslo", Some(Duration::from_secs(2))));
    assert_eq!(options.variables, [("time_zone".to_owned(), "'UTC'".to_owned())]);

    let address = |text| mysql::Dsn::parse(text).unwrap().address.to_string();
    let forms = ["/", "ann@/shop", "tcp(db)/", "ann@unix(/run/my.sock)/shop"];
    assert_eq!(forms.map(address), ["127.0.0.1:3306", "127.0.0.1:3306", "db:3306", "/run/my.sock"]);
}

#[test]
fn postgres_reads_urls_and_pairs_over_the_environment() {
    let environment = |name: &str| ["PGPORT", "PGHOST"].contains(&name).then(|| "6432".to_owned());
    for text in [
        "postgresql://ann:it's%20%2F@db/shop?sslmode=verify-ca&search_path=a+b",
        r"user=ann password = 'it\'s /' host=db  dbname=shop sslmode=verify-ca search_path=a\ b",
    ] {
        let postgres::Dsn { user, password, address, tls, parameters, .. } =
            postgres::Dsn::parse(text, environment).unwrap();
        assert_eq!([user, password, address.to_string()], ["ann", "it's /", "db:6432"]);
        assert_eq!(tls.mode, postgres::Mode::VerifyCa);
        assert_eq!([&parameters["database"], &parameters["search_path"]], ["shop", "a b"]);
        assert!(!parameters.contains_key("password"));
    }
    let local = postgres::Dsn::parse("postgres:///shop?host=/run/pg", |_| None).unwrap();
    assert_eq!(local.address.to_string(), "/run/pg/.s.PGSQL.5432");
    assert_eq!(local.tls.mode, postgres::Mode::Require);
}

#[test]
fn postgres_checks_the_server_when_told_to_trust_the_system() {
    for text in ["sslrootcert=system", "postgres://db/shop?sslmode=require&sslrootcert=system"] {
        let tls = postgres::Dsn::parse(text, |_| None).unwrap().tls;
        assert_eq!((tls.mode, &*tls.root_cert), (postgres::Mode::VerifyFull, ""), "{text}");
    }
    let plain = postgres::Dsn::parse("sslmode=disable sslrootcert=system", |_| None).unwrap();
    assert_eq!(plain.tls.mode, postgres::Mode::Disable);
}

#[test]
fn sqlite_keeps_its_own_options_in_a_uri() {
    let uri = "file:a%20b.db?mode=ro&_pragma=foreign_keys(1)&_journal=WAL";
    let dsn = sqlite::Dsn::parse(uri).unwrap();
    assert_eq!([dsn.location, dsn.path], [uri, "a b.db"]);
    assert_eq!(dsn.pragmas, ["foreign_keys(1)", "journal_mode(WAL)"]);
    assert_eq!(sqlite::Dsn::parse("50%.db?_time_format=sqlite").unwrap().location, "50%.db");
}

#[test]
fn an_error_names_the_fault_and_never_the_password() {
    for (driver, dsn, fault) in [
        (Driver::MySql, "mysql://ann:hush@db/shop", "it is a URL"),
        (Driver::MySql, "ann:hush@tcp(db)", "no `/`"),
        (Driver::MySql, "ann:hush/x@tcp(db)", "not inside `tcp(..)`"),
        (Driver::MySql, "ann:hush@db:3306/shop", "not inside `tcp(..)`"),
        (Driver::MySql, "ann:hush@tcp(db/shop", "doesn't end with `)/`"),
        (Driver::MySql, "ann:hush@tcp(db:70000)/shop", "port"),
        (Driver::MySql, "ann:hush@tcp(db)/shop?loc=Europe/Oslo", "`%2F`"),
        (Driver::MySql, "ann:hush@/shop?tls=hush", "`tls` must be"),
        (Driver::MySql, "ann:hush@/shop?autocommit=0", "must stay on"),
        (Driver::Postgres, "postgres://ann:hush/x@db/shop", "`%2F`"),
        (Driver::Postgres, "postgres://ann:12/hush@db/shop", "`%2F`"),
        (Driver::Postgres, "postgres://ann:12#hush@db/shop", "`%2F`"),
        (Driver::Postgres, "postgres://a:1,b:2/shop", "several hosts"),
        (Driver::Postgres, "ann:hush@tcp(db)/shop?tls=true", "neither a URL"),
        (Driver::Postgres, "password='hush", "never closed"),
        (Driver::Postgres, "sslmode=hush", "`sslmode`: expected one of"),
        (Driver::Sqlite, "sqlite://data.db", "neither a path"),
        (Driver::Sqlite, "file://data.db", "taken for a host"),
        (Driver::Sqlite, "data.db?mode=ro", "needs `file:`"),
        (Driver::Sqlite, "file:data.db?_auth_pass=hush", "`_auth_pass` is not supported"),
    ] {
        let error = driver.check(dsn).unwrap_err().to_string();
        assert!(error.contains(fault) && !error.contains("hush"), "{dsn}: {error}");
    }
}
