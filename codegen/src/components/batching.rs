//! The batching policy that inputs, outputs and buffers share.

use super::{Field, Type};

pub const COUNT: Field =
    Field::new("count", Type::Count, "Ends a batch at this many messages; 0 is off.").or("0");
pub const BYTE_SIZE: Field =
    Field::new("byte_size", Type::Count, "Ends a batch at this many bytes; 0 is off.").or("0");
pub const PERIOD: Field =
    Field::new("period", Type::Duration, "Ends a batch this long after the last.").optional();
pub const CHECK: Field =
    Field::new("check", Type::Mapping, "Ends a batch with a message that passes.").optional();
pub const PROCESSORS: Field =
    Field::new("processors", Type::Processors, "Run on each finished batch; their results are one batch.")
        .or("[]");

pub const POLICY: Type = Type::Object("io::batching::Policy", &[COUNT, BYTE_SIZE, PERIOD, CHECK, PROCESSORS]);

pub const BATCHING: Field = Field::new("batching", POLICY, "How messages are gathered into batches.");
