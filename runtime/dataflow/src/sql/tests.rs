use super::*;
use crate::state::{Layout, ServiceState};
use crate::{State, counter, partition, row};

crate::row! {
    struct Item { "in-stock" => in_stock: bool, "price" => price: i32, "serial" => serial: u64, "weight" => weight: f32 }
}

/// Installs a service with the rows `shop-items` and the counter `views`.
fn stock() {
    let states = [State::row::<Item>("shop-items", None), State::counter("views")].map(|state| state.schema);
    let mut service = ServiceState::default();
    let address = |table| Address { service: 0, table };
    service.visible =
        (0..).zip(&states).map(|(table, schema)| (schema.name.clone(), address(table))).collect();
    service.adopt(Layout { states: states.into(), grid: None }).unwrap();
    context::install(vec![service]);

    for (key, price, serial) in [("pen", 3, 7), ("gone", 1, 0), ("Ink", 20, u64::MAX), ("7", -5, 1 << 63)] {
        let store = || {
            let mut item = row::<Item>("shop-items");
            *item = Item { in_stock: price > 0, price, serial, weight: 0.1 };
            if key == "gone" { item.update().and_then(|()| item.delete()) } else { item.update() }.unwrap();
            Ok(())
        };
        partition(key.to_owned(), store).unwrap();
    }
    for key in ["pen", "pen", "cap"] {
        partition(key.to_owned(), || Ok(_ = counter("views").increment(1))).unwrap();
    }
}

fn show(frame: Result<LazyDf>) -> String {
    let cell = |cell: &Option<Cell>| cell.as_ref().map_or("null".to_owned(), Cell::to_string);
    let line = |row: &Vec<_>| row.iter().map(cell).collect::<Vec<_>>().join(" ");
    frame.map_or_else(
        |cause| cause.to_string(),
        |frame| frame.cells().iter().map(line).collect::<Vec<_>>().join("; "),
    )
}

#[test]
fn queries_see_rows_and_counters() {
    stock();
    for (query, expected) in [
        ("SELECT * FROM shop_items WHERE _key = 'pen';", "pen true 3 7 0.1 0"),
        ("select _key from `shop-items` order by _key", "7; Ink; pen"),
        ("SELECT price FROM shop_items WHERE _key = 7 OR _key = 'gone' OR _key = 'ink'", "-5"),
        ("SELECT _key FROM shop_items WHERE _key LIKE 'i%'", ""),
        ("SELECT serial FROM shop_items ORDER BY serial", "7; 9223372036854775808; 18446744073709551615"),
        ("SELECT sum(price), count(*) FROM shop_items WHERE price > 99", "0 0"),
        (
            "-- running\nSELECT sum(price) OVER (ORDER BY price ROWS 1 PRECEDING) FROM shop_items",
            "-5; -2; 23",
        ),
        (
            "SELECT coalesce(i._key, v._key) AS k, price, value FROM shop_items i
             FULL OUTER JOIN views v ON i._key = v._key ORDER BY k",
            "7 -5 null; Ink 20 null; cap null 1; pen 3 2",
        ),
        ("/*/ a note */ SELECT count(*) FROM views", "2"),
        ("show tables;", "shop_items; views"),
        ("SELECT * FROM item", "sql: no such table: item; the tables are [shop_items, views]"),
    ] {
        assert_eq!(show(sql(query)), expected, "{query}");
    }
}

#[test]
fn only_reading_is_allowed() {
    stock();
    for query in [
        "DELETE FROM views",
        "WITH x AS (SELECT 1) DELETE FROM views",
        "ATTACH ':memory:' AS other",
        "PRAGMA case_sensitive_like = OFF",
        "/*/ SELECT */ PRAGMA case_sensitive_like = OFF",
        "SELECT 1; SELECT 2",
        "SELECT \"prize\" FROM shop_items",
        "",
    ] {
        assert!(sql(query).is_err(), "{query}");
    }
}

#[test]
fn a_join_on_keys_looks_them_up() {
    stock();
    let plan = context::read(|context| {
        let query = "EXPLAIN QUERY PLAN SELECT * FROM shop_items i LEFT JOIN views v ON i._key = v._key";
        let database = connect(context).unwrap();
        let mut statement = database.prepare(query).unwrap();
        statement.query_map([], |row| row.get(3)).unwrap().collect::<rusqlite::Result<Vec<String>>>().unwrap()
    });
    assert!(plan[1].starts_with("SCAN v VIRTUAL TABLE INDEX 1"), "{plan:?}");
}

#[test]
fn getters_check_a_column_and_fit_an_expression() {
    stock();
    let frame = sql(
        "SELECT price, price + 297 AS more, price > 0 AS paid, NULL AS none FROM shop_items WHERE _key = 'pen'",
    );
    let frame = frame.unwrap();
    let [price, more, paid, none] = &frame.schema(["price", "more", "paid", "none"]).unwrap()[..] else {
        panic!()
    };
    let rows = frame.rows().unwrap();
    assert!(rows.i32(price).is_err() && rows.next());

    assert_eq!((rows.i32(price).unwrap(), rows.u16(more).unwrap(), rows.bool(paid).unwrap()), (3, 300, true));
    assert_eq!(rows.i64(price).unwrap_err().to_string(), "the column price is i32, and was read as i64");
    assert_eq!(rows.u8(more).unwrap_err().to_string(), "the column more holds 300, which is no u8");
    assert_eq!(rows.i32(none).unwrap_err().to_string(), "the column none is null");
    assert!(!rows.next() && rows.end() && rows.skip(-1));
}

#[test]
fn twenty_digits_from_an_expression_are_read_as_text_or_as_a_number() {
    stock();
    let frame = sql("SELECT '09223372036854775808' AS code, max(serial) AS last FROM shop_items").unwrap();
    let rows = frame.rows().unwrap();
    assert!(rows.next());
    assert_eq!(rows.str(&frame.col("code").unwrap()).unwrap(), "09223372036854775808");
    assert_eq!(rows.u64(&frame.col("last").unwrap()).unwrap(), u64::MAX);
}

#[test]
fn a_frame_can_be_queried_again() {
    stock();
    let paid = sql("SELECT _key, price FROM shop_items WHERE price > 0 ORDER BY price").unwrap();
    assert_eq!(show(paid.sql("SELECT sum(price) FROM shop_items")), "23");
    assert_eq!(show(sql("SELECT sum(price) FROM shop_items")), "18");
    assert_eq!(show(paid.head(1).and_then(|first| first.select(["price", "_key"]))), "3 pen");
}
