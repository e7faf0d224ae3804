//! Methods of numbers.

use super::{Builtin, Kinds, Parameter, Passed, Returns};

const fn float(name: &'static str, runtime: &'static str, summary: &'static str) -> Builtin {
    Builtin::method(name, Kinds::NUMBER, runtime, summary).gives(Kinds::FLOAT)
}

const fn whole(name: &'static str, runtime: &'static str, summary: &'static str) -> Builtin {
    Builtin::method(name, Kinds::NUMBER, runtime, summary).gives(Kinds::INT)
}

const fn bitwise(name: &'static str, runtime: &'static str, summary: &'static str) -> Builtin {
    const PARAMETERS: &[Parameter] = &[Parameter::new("value", Passed::Int)];
    whole(name, runtime, summary).takes(PARAMETERS)
}

const fn sized(name: &'static str, runtime: &'static str) -> Builtin {
    let summary =
        "Converts a whole number, or text with an optional `0x`, `0o` or `0b`, and fails if it doesn't fit.";
    Builtin::method(name, Kinds::NUMBER.or(Kinds::TEXT), runtime, summary).gives(Kinds::INT)
}

const FLOAT32: Builtin = Builtin::method(
    "float32",
    Kinds::NUMBER.or(Kinds::TEXT),
    "methods::conversions::float32",
    "Converts a number or text to a 32-bit float.",
)
.gives(Kinds::FLOAT)
.example("root = this.ratio.float32()", r#"{"ratio":0.123456789}"#, "0.12345679");

/// Takes the place of `float32` where its result goes straight into a calculation.
pub const FLOAT32_WIDENED: Builtin = Builtin { runtime: "methods::conversions::float32_widened", ..FLOAT32 };

/// Takes the place of `float32` where its result goes straight into text.
pub const FLOAT32_SPELLED: Builtin =
    Builtin { runtime: "methods::conversions::float32_spelled", ..FLOAT32 }.gives(Kinds::STRING);

pub const ALL: &[Builtin] = &[
    Builtin::method("abs", Kinds::NUMBER, "methods::numbers::abs", "Drops the sign.")
        .returns(Returns::Target)
        .example("root = (this.planned - this.actual).abs()", r#"{"planned":3,"actual":10}"#, "7"),
    bitwise("bitwise_and", "methods::numbers::bitwise_and", "Keeps the bits that both integers have.")
        .example("root = this.mode.bitwise_and(7)", r#"{"mode":493}"#, "5"),
    bitwise("bitwise_or", "methods::numbers::bitwise_or", "Keeps the bits that either integer has.").example(
        "root = this.flags.bitwise_or(8)",
        r#"{"flags":3}"#,
        "11",
    ),
    bitwise("bitwise_xor", "methods::numbers::bitwise_xor", "Keeps the bits in which two integers differ.")
        .example("root = this.flags.bitwise_xor(1)", r#"{"flags":3}"#, "2"),
    whole("ceil", "methods::numbers::ceil", "Rounds up.").example(
        "root.pages = (this.rows / 20).ceil()",
        r#"{"rows":41}"#,
        r#"{"pages":3}"#,
    ),
    float("cos", "methods::numbers::cos", "Gives the cosine of an angle in radians.").example(
        "root = this.angle.cos()",
        r#"{"angle":1}"#,
        "0.5403023058681398",
    ),
    FLOAT32,
    Builtin::method(
        "float64",
        Kinds::NUMBER.or(Kinds::TEXT),
        "methods::conversions::float64",
        "Converts a number or text to a 64-bit float.",
    )
    .gives(Kinds::FLOAT)
    .example("root = this.mass.float64()", r#"{"mass":"1.25e2"}"#, "125"),
    whole("floor", "methods::numbers::floor", "Rounds down.").example(
        "root.hours = (this.minutes / 60).floor()",
        r#"{"minutes":170}"#,
        r#"{"hours":2}"#,
    ),
    sized("int8", "methods::conversions::int8").example(
        "root = this.n.int8().catch(127)",
        r#"{"n":200}"#,
        "127",
    ),
    sized("int16", "methods::conversions::int16").example("root = this.n.int16()", r#"{"n":"-0b101"}"#, "-5"),
    sized("int32", "methods::conversions::int32").example("root = this.n.int32() + 1", r#"{"n":"41"}"#, "42"),
    sized("int64", "methods::conversions::int64").example("root = this.n.int64()", r#"{"n":5.0}"#, "5"),
    float("log", "methods::numbers::log", "Gives the natural logarithm.").example(
        "root = this.growth.log()",
        r#"{"growth":2}"#,
        "0.6931471805599453",
    ),
    float("log10", "methods::numbers::log10", "Gives the logarithm to base 10.").example(
        "root.decibels = 10 * this.gain.log10()",
        r#"{"gain":100}"#,
        r#"{"decibels":20}"#,
    ),
    Builtin::method(
        "max",
        Kinds::ARRAY,
        "methods::numbers::max",
        "Gives the greatest of an array of numbers.",
    )
    .gives(Kinds::FLOAT)
    .example("root = [this.stock, 0].max()", r#"{"stock":-4}"#, "0"),
    Builtin::method("min", Kinds::ARRAY, "methods::numbers::min", "Gives the least of an array of numbers.")
        .gives(Kinds::FLOAT)
        .example("root = this.bids.min()", r#"{"bids":[12,9.5,11]}"#, "9.5"),
    float("pow", "methods::numbers::pow", "Raises the number to a power.")
        .takes(&[Parameter::new("exponent", Passed::Float)])
        .example("root.delay = 2.pow(this.attempt)", r#"{"attempt":5}"#, r#"{"delay":32}"#),
    whole("round", "methods::numbers::round", "Rounds to the nearest integer; a half goes away from zero.")
        .example("root = this.map_each(n -> n.round())", "[2.5,-2.5,0.4]", "[3,-3,0]"),
    float("sin", "methods::numbers::sin", "Gives the sine of an angle in radians.").example(
        "root = this.angle.sin()",
        r#"{"angle":1}"#,
        "0.8414709848078965",
    ),
    Builtin::method(
        "sum",
        Kinds::ARRAY.or(Kinds::NUMBER),
        "methods::numbers::sum",
        "Adds up an array of numbers.",
    )
    .gives(Kinds::FLOAT)
    .example("root = this.weights.sum()", r#"{"weights":[1,2.5,4]}"#, "7.5"),
    float("tan", "methods::numbers::tan", "Gives the tangent of an angle in radians.").example(
        "root = (this.angle.tan() * 100).round()",
        r#"{"angle":1}"#,
        "156",
    ),
    sized("uint8", "methods::conversions::uint8").example(
        "root = this.red.uint8()",
        r#"{"red":"0x80"}"#,
        "128",
    ),
    sized("uint16", "methods::conversions::uint16").example(
        "root = this.port.uint16()",
        r#"{"port":"8080"}"#,
        "8080",
    ),
    sized("uint32", "methods::conversions::uint32").example(
        "root = this.n.uint32().catch(0)",
        r#"{"n":-1}"#,
        "0",
    ),
    sized("uint64", "methods::conversions::uint64").example(
        "root = this.id.uint64()",
        r#"{"id":10000000000000000001}"#,
        "10000000000000000001",
    ),
];
