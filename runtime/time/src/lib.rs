//! Bloblang's time methods.

mod civil;
mod cursor;
mod layout;
mod methods;
mod strftime;
mod strptime;
mod zone;

pub use layout::Layout;
pub use methods::*;
pub use pipesmith_dialects::period::Period;
pub use strftime::Strftime;
pub use strptime::Strptime;
pub use zone::Zone;
