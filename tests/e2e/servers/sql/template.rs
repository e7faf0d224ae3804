//! The project that `pipesmith new` writes from the template `kafka-to-sql`.

use super::server::Server;
use crate::cargo_way::Project;
use crate::servers::kafka::broker::Broker;
use crate::servers::support::start_logged;
use crate::support::{Scratch, eventually};

#[test]
fn the_template_loads_orders_and_sets_the_rest_aside() {
    let scratch = Scratch::with(&[]);
    let project = Project::new(&scratch, "kafka-to-sql");
    project.passes_its_tests();

    let (broker, mariadb) = (Broker::start(), Server::mariadb());
    let order = r#"{"id":"a-1","quantity":3,"cents":250}"#;
    let no_order = r#"{"id":"a-2","quantity":"many","cents":250}"#;
    broker.produce("orders", &[], &[order, no_order, order].join("\n"));
    let mut command = project.shell("exec cargo run");
    command.env("KAFKA", &broker.address).env("DATABASE", mariadb.dsn(""));
    let mut running = start_logged(&scratch, "log", &mut command);

    eventually("the order is in the table", || mariadb.peek("SELECT * FROM orders") == "a-1|750");
    assert_eq!(broker.consume_at_least(1, "refused-orders", "%s"), [no_order]);
    let headers = broker.consume("refused-orders", "%h").concat();
    assert!(headers.starts_with("fallback_error=") && headers.contains("quantity"), "{headers}");
    assert_eq!(running.terminate(), Some(0));
}
