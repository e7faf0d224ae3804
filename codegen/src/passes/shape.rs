//! Finds mappings whose `root` has a shape that is known at build time.
//!
//! Their fields can wait in locals and be put together once, with the keys already sorted, where
//! an assignment would otherwise copy every object on its path.

use crate::bloblang::ast::{ExprKind, Statement, Target};

/// The sorted paths that are assigned below `root`, if none of the assignments can affect another
/// or be read back.
pub fn fields(statements: &[Statement]) -> Option<Vec<Vec<&str>>> {
    let mut reads_root = false;
    let mut paths: Vec<Vec<&str>> = Vec::new();
    for statement in statements {
        statement.walk(&mut |expr| reads_root |= matches!(expr.kind, ExprKind::Root));
        statement.walk_targets(&mut |target| {
            if let Target::Root(path) = target {
                paths.push(path.iter().map(|name| name.text.as_str()).collect());
            }
        });
    }
    paths.sort();
    // A deeper field that is set and then deleted leaves its parent behind, which a local can't record.
    paths.dedup_by(|path, kept| path == kept && path.len() == 1);
    let overlap = paths.windows(2).any(|pair| pair[1].starts_with(&pair[0]));
    let has_fields = paths.first().is_some_and(|first| !first.is_empty());
    (has_fields && !overlap && !reads_root).then_some(paths)
}
