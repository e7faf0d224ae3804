//! One suite for each kind of topics, and then what only Kafka promises.

mod endurance;
mod kafka;
mod rig;
mod suite;

use rig::{Place, Rig};

use super::support::fluvio_address;

#[test]
fn the_suite_passes_on_embedded_topics() {
    suite::run(&mut Rig::new(Place::Embedded));
}

#[test]
fn the_suite_passes_on_kafka_through_freezes_restarts_and_losses() {
    let (broker, logins) = kafka::start_broker();
    let mut rig = Rig::new(Place::Kafka(broker));
    rig.run("topics create relayed --partitions 4");
    suite::run(&mut rig);
    kafka::run(&mut rig, &logins);
}

#[test]
fn the_suite_passes_on_fluvio() {
    let Some(address) = fluvio_address() else { return };
    suite::run(&mut Rig::new(Place::Fluvio(address)));
}
