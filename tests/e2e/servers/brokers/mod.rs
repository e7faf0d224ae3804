//! The NATS, Redis and MQTT components. Each config uses all three, so their libraries compile once.

mod copying;
mod nats_client;
mod reading;
pub mod rig;
mod writing;
