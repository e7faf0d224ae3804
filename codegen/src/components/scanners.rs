//! Scanners.

use super::checks::{check_csv_delimiter, check_regex, require_positive};
use super::{Component, Field, Kind, Type};

const fn scanner(name: &'static str, runtime: &'static str, summary: &'static str) -> Component {
    Component::new(Kind::Scanner, name, runtime, summary)
}

const MAX_BUFFER_SIZE: Field =
    Field::new("max_buffer_size", Type::Count, "The longest message, in place of `--max-message-bytes`.")
        .optional();

const INTO: Field = Field::new("into", Type::Component(Kind::Scanner), "The scanner that reads the result.")
    .or("to_the_end: {}");

pub const PARSE_HEADER_ROW: Field = Field::new(
    "parse_header_row",
    Type::Bool,
    "Whether the first row names the fields. If not, rows are arrays.",
)
.or("true");

pub const LAZY_QUOTES: Field =
    Field::new("lazy_quotes", Type::Bool, "Whether stray quotes are text.").or("false");

pub const SKIP_ROWS: Field =
    Field::new("skip_rows", Type::Count, "How many lines stand above the table.").or("0");

pub const ENCODING: Field = Field::new(
    "encoding",
    Type::Choice(&["utf-8", "utf-16le", "utf-16be", "latin-1", "windows-1252"]),
    "The encoding of text without a byte order mark. Left out, UTF-8 is expected.",
)
.optional();

const ALGORITHMS: &[&str] = &["bzip2", "flate", "gzip", "lz4", "pgzip", "snappy", "zlib", "zstd"];

const CASE: &[Field] = &[
    Field::new("re_match_name", Type::String, "A regular expression for the file's path; empty matches any.")
        .or("''"),
    Field::new("scanner", Type::Component(Kind::Scanner), "The scanner for those files."),
];

pub const ALL: &[Component] = &[
    scanner("lines", "io::scanner::lines", "A message for each line.")
        .fields(&[
            Field::new("custom_delimiter", Type::String, "What ends a line, in place of LF or CRLF.")
                .optional(),
            MAX_BUFFER_SIZE,
            Field::new("omit_empty", Type::Bool, "Whether empty lines are skipped.").or("false"),
            ENCODING,
        ])
        .example("omit_empty: true"),
    scanner("chunker", "io::scanner::chunker", "Messages of a fixed size.")
        .fields(&[Field::new("size", Type::Count, "The bytes in each but the last.")])
        .example("size: 512")
        .finish(|node, cx| require_positive(node, "size", cx)),
    scanner("csv", "io::scanner::csv", "A message for each row, with `@csv_row`. A ragged row is flagged.")
        .fields(&[
            Field::new(
                "custom_delimiter",
                Type::String,
                "The character between fields, in place of a comma.",
            )
            .optional(),
            PARSE_HEADER_ROW,
            LAZY_QUOTES,
            Field::new(
                "continue_on_error",
                Type::Bool,
                "Whether misplaced quotes flag a row, and don't end the run.",
            )
            .or("false"),
            SKIP_ROWS,
            ENCODING,
        ])
        .example("{custom_delimiter: ';', encoding: windows-1252}")
        .finish(|node, cx| check_csv_delimiter(node.settings.field("custom_delimiter"), cx)),
    scanner("decompress", "io_archives::decompress", "Decompresses the stream for another scanner.")
        .fields(&[
            Field::new("algorithm", Type::Choice(ALGORITHMS), "The format. `snappy` is the framed one."),
            INTO,
        ])
        .example("{algorithm: gzip, into: {lines: {}}}"),
    scanner("json_array", "io::scanner::json_array", "A message for each element of a JSON array."),
    scanner(
        "json_documents",
        "io::scanner::json_documents",
        "A message for each of a stream of JSON documents.",
    ),
    scanner("re_match", "io_regex::re_match", "Starts a message at each match of a pattern.")
        .fields(&[Field::new("pattern", Type::String, "The regular expression."), MAX_BUFFER_SIZE])
        .example(r"pattern: '(?m)^\d{4}-'")
        .finish(|node, cx| check_regex(node.settings.field("pattern"), cx)),
    scanner(
        "skip_bom",
        "io::scanner::skip_bom",
        "Removes a byte order mark, and decodes UTF-16, for another scanner.",
    )
    .fields(&[INTO]),
    scanner("switch", "io_regex::switch", "Chooses a scanner by the file's path.")
        .settings(Type::List(&Type::Object("Case", CASE)))
        .example(r"[{re_match_name: '\.csv$', scanner: {csv: {}}}, {scanner: {lines: {}}}]")
        .finish(|node, cx| {
            node.settings.items().iter().for_each(|case| check_regex(case.field("re_match_name"), cx))
        }),
    scanner("tar", "io_archives::tar", "A message for each entry of a tar archive, with `@tar_name`."),
    scanner("to_the_end", "io::scanner::to_the_end", "The whole stream as one message."),
];
