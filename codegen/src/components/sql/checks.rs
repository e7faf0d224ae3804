//! Checks that span fields. What depends on a variable is checked when the executable starts.

use pipesmith_dsn::Driver;
use quote::quote;

use crate::Compilation;
use crate::bloblang::ast::{Expr, ExprKind, Interpolation, Piece, Statement, StatementKind, Target};
use crate::bloblang::parse_interpolation;
use crate::components::checks::require_fixed;
use crate::diagnostic::Diagnostic;
use crate::env::Template;
use crate::graph::{Node, Setting, Value};

/// Links the driver, and reads a literal DSN as it will.
pub fn connection(node: &mut Node, cx: &mut Compilation) {
    let named: Option<Driver> = node.settings.field("driver").text().and_then(|name| name.parse().ok());
    let mut linked = Vec::new();
    for driver in Driver::ALL.into_iter().filter(|driver| named.is_none_or(|named| named == *driver)) {
        let (feature, entry) = match driver {
            Driver::MySql => ("sql-mysql", quote!(MySql, pipesmith::sql_mysql::open)),
            Driver::Postgres => ("sql-postgres", quote!(Postgres, pipesmith::sql_postgres::open)),
            Driver::Sqlite => ("sql-sqlite", quote!(Sqlite, pipesmith::sql_sqlite::open)),
        };
        node.features.push(feature);
        linked.push(quote!((pipesmith::sql::Driver::#entry)));
    }
    node.settings.field_mut("linked").value = Value::Code(quote!(&[#(#linked),*]));

    let dsn = node.settings.field("dsn");
    if let Some((driver, text)) = named.zip(dsn.text())
        && let Err(cause) = driver.check(text)
    {
        cx.report(
            Diagnostic::error(dsn.span, format!("this is no DSN for {driver}")).help(cause.to_string()),
        );
    }
}

pub fn insert(node: &mut Node, cx: &mut Compilation) {
    connection(node, cx);
    let columns = node.settings.field("columns");
    let wanted = columns.items().len();
    if let Some((array, items)) = final_array(node.settings.field("args_mapping"))
        && wanted > 0
        && (items.len() < wanted || items.iter().filter(|item| is_always_there(item)).count() > wanted)
    {
        let message = format!("`columns` has {wanted}, but `args_mapping` gives an array of {}", items.len());
        let error = Diagnostic::error(array.span, message).also(columns.span, "the columns");
        cx.report(error.help("give one value for each column, in their order"));
    }
}

pub fn select(node: &mut Node, cx: &mut Compilation) {
    connection(node, cx);
    let columns = node.settings.field("columns");
    if columns.items().is_empty() {
        cx.report(
            Diagnostic::error(columns.span, "`columns` is empty").help("for all of them, write `['*']`"),
        );
    }
}

pub fn raw(node: &mut Node, cx: &mut Compilation) {
    connection(node, cx);
    let settings = &mut node.settings;
    if settings.field("query").is_absent() {
        let stray = ["args_mapping", "exec_only"].into_iter().find(|name| {
            node.component.own_fields().iter().any(|field| field.name == *name)
                && !settings.field(name).is_absent()
        });
        if settings.field("queries").items().is_empty() {
            cx.report(
                Diagnostic::error(node.span, "`sql_raw` needs `query` or `queries`").help("add one of them"),
            );
        } else if let Some(name) = stray {
            let warning =
                Diagnostic::warning(settings.field(name).span, format!("`{name}` has no `query` beside it"));
            cx.report(warning.help("move it into an item of `queries`"));
        }
    }
    let dynamic = settings.field("unsafe_dynamic_query");
    require_fixed(dynamic, "whether queries are interpolated", cx);
    let is_dynamic = dynamic.bool() == Some(true);
    read_query(settings.field_mut("query"), is_dynamic, cx);
    if let Value::List(items) = &mut settings.field_mut("queries").value {
        items.iter_mut().for_each(|item| read_query(item.field_mut("query"), is_dynamic, cx));
    }
}

/// Whether a `sql_raw` processor is certain to leave its messages as they are.
pub fn keeps_no_rows(node: &Node) -> bool {
    let first = Some(&node.settings).filter(|settings| !settings.field("query").is_absent());
    let queries = first.into_iter().chain(node.settings.field("queries").items());
    let mut from_last = queries.rev().map(|query| query.field("exec_only")).enumerate();
    from_last.all(|(place, exec_only)| exec_only.bool() == Some(true) || place > 0 && exec_only.is_absent())
}

fn read_query(query: &mut Setting, is_dynamic: bool, cx: &mut Compilation) {
    let Value::Raw(yaml) = &query.value else { return };
    let Some(text) = yaml.expect_text("query", cx) else { return };
    let interpolation = if is_dynamic {
        parse_interpolation(text, cx)
    } else {
        if text.as_str().contains("${!") {
            let warning =
                Diagnostic::warning(query.span, "`${! .. }` is sent to the database as it is written");
            cx.report(warning.help("bind the value with `args_mapping`, or else set `unsafe_dynamic_query`"));
        }
        let pieces = vec![Piece::Text(Template::parse(text, 0..text.as_str().len(), cx))];
        Some(Interpolation { span: query.span, pieces })
    };
    query.value = interpolation.map_or(Value::Absent, Value::Interpolation);
}

/// The array literal that a mapping ends by assigning to `root`, and its items.
fn final_array(mapping: &Setting) -> Option<(&Expr, &[Expr])> {
    let sets_no_variable = |statement: &&Statement| {
        !matches!(
            statement.kind,
            StatementKind::Assign { target: Target::Variable(_) | Target::Metadata(_), .. }
        )
    };
    match &mapping.mapping()?.statements.iter().rfind(sets_no_variable)?.kind {
        StatementKind::Assign { target: Target::Root(path), value } if path.is_empty() => match &value.kind {
            ExprKind::Array(items) => Some((value, items)),
            _ => None,
        },
        _ => None,
    }
}

/// An array leaves out an item that is `deleted()`, or a condition that takes no branch.
fn is_always_there(item: &Expr) -> bool {
    let mut may_vanish = false;
    item.walk(&mut |expr| {
        may_vanish |= match &expr.kind {
            ExprKind::If { otherwise: None, .. } | ExprKind::Match { .. } | ExprKind::Variable(_) => true,
            ExprKind::Call(call) => matches!(call.builtin.name, "apply" | "deleted" | "nothing"),
            _ => false,
        };
    });
    !may_vanish
}
