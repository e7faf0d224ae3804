//! Named maps, and the limits on their recursion.

use pipesmith_core::{Error, Result, Value, error};

use crate::assign::{self, FAILED_ASSIGNMENT};
use crate::frame::Frame;

const MAX_DEPTH: u32 = 5_000;

/// What recursion may take of the stack. The rest is for the callers, and for the deepest map's
/// own work. Only an enormous map, built with `--debug`, meets this before it meets `MAX_DEPTH`.
fn max_stack_bytes() -> usize {
    pipesmith_host::stack_bytes() / 4 * 3
}

/// A compiled map: from its `this` to its `root`.
pub type Map = for<'a> fn(&Frame<'a>, Value<'a>) -> Result<Value<'a>>;

impl<'a> Frame<'a> {
    /// `this.apply(name)`
    pub fn apply(&self, name: &str, map: Map, this: Value<'a>) -> Result<Value<'a>> {
        let depth = self.map_depth.get();
        let stack = (&raw const depth).addr();
        if depth == 0 {
            self.stack_base.set(stack);
        }
        if depth >= MAX_DEPTH || self.stack_base.get().abs_diff(stack) > max_stack_bytes() {
            return Err(too_deep(name, depth));
        }
        self.arena.check()?;

        let line = self.line.get();
        self.map_depth.set(depth + 1);
        let result = map(self, this).map_err(|error| innermost_failure(self.line.get(), &error));
        self.map_depth.set(depth);
        self.line.set(line);
        result
    }

    /// `apply`, with a name that is known only now.
    pub fn apply_named(&self, name: &[u8], maps: &[(&str, Map)], this: Value<'a>) -> Result<Value<'a>> {
        match maps.iter().find(|(known, _)| known.as_bytes() == name) {
            Some(&(name, map)) => self.apply(name, map, this),
            None => Err(error!("map `{}` was not found", String::from_utf8_lossy(name))),
        }
    }
}

#[cold]
fn too_deep(name: &str, depth: u32) -> Error {
    error!("entering map `{name}` goes past {depth} nested maps; is its recursion unbounded?")
}

/// Only the innermost map's line is kept, or the text would grow with every level.
#[cold]
fn innermost_failure(line: u32, error: &Error) -> Error {
    let text = error.as_str();
    match text.find(FAILED_ASSIGNMENT) {
        Some(start) => Error::new(&text[start..]),
        None => assign::failed_at(line, error),
    }
}
