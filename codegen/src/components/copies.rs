//! The `copies` of a `broker`, which are made at build time.

use super::checks::require_fixed;
use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::{Node, Setting, Value};

/// More copies of a broker's children than this are surely a mistake.
const MAX_COPIES: usize = 1024;
/// The copies of nested brokers multiply, so what they come to is bounded too.
const MAX_COMPONENTS: usize = 65_536;

/// Repeats the items of the field `children` as often as `copies` says.
pub fn make(node: &mut Node, children: &str, cx: &mut Compilation) {
    let setting = node.settings.field("copies");
    require_fixed(setting, "`copies`", cx);
    let Some(copies) = setting.int() else { return };
    let Ok(copies @ 1..=MAX_COPIES) = usize::try_from(copies) else {
        return cx.error(setting.span, format!("`copies` must be from 1 to {MAX_COPIES}"));
    };
    if copies == 1 {
        return;
    }
    if copies * count_components(node.settings.field(children)) > MAX_COMPONENTS {
        let message = format!("these copies come to more than the limit of {MAX_COMPONENTS} components");
        return cx
            .report(Diagnostic::error(setting.span, message).help("the copies of nested brokers multiply"));
    }
    if let Value::List(items) = &mut node.settings.field_mut(children).value {
        *items = std::iter::repeat_n(items.clone(), copies).flatten().collect();
    }
}

fn count_components(within: &Setting) -> usize {
    let mut count = 0;
    within.visit(&mut |setting| count += usize::from(setting.component().is_some()));
    count
}
