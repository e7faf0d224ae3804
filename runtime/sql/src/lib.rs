//! SQL inputs, processors and outputs. Each driver is a crate of its own, which implements [`Database`].

/// Declares a component's settings: those that say how to reach the database, and then its own.
macro_rules! settings {
    ($($field:ident: $type:ty),* $(,)?) => {
        pub struct Settings {
            pub driver: pipesmith_dsn::Driver,
            pub linked: $crate::Linked,
            pub dsn: String,
            pub init_files: Vec<String>,
            pub init_statement: String,
            pub conn_max_idle_time: Option<std::time::Duration>,
            pub conn_max_life_time: Option<std::time::Duration>,
            pub conn_max_idle: i64,
            pub conn_max_open: i64,
            $(pub $field: $type),*
        }

        impl Settings {
            fn pool(&self, site: pipesmith_core::Site) -> pipesmith_core::Result<$crate::pool::Pool> {
                let limits = $crate::stock::Limits::new(
                    self.conn_max_idle_time,
                    self.conn_max_life_time,
                    self.conn_max_idle,
                    self.conn_max_open,
                );
                let init = $crate::init::Init::read(&self.init_files, &self.init_statement, site)?;
                $crate::pool::Pool::open($crate::driver::open(self.driver, self.linked, &self.dsn)?, init, limits)
            }
        }
    };
}

mod argument;
mod driver;
mod init;
pub mod input;
mod insert;
pub mod output;
mod pool;
pub mod processor;
mod query;
mod session;
mod stock;
pub mod time;

pub use argument::Argument;
pub use driver::{Capacity, Connection, Database, EachRow, Failure, Linked, Open, float, holds_several};
pub use pipesmith_dsn::Driver;
