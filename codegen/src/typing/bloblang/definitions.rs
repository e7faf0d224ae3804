//! What each variable was last set to, for when it is tested or used as a condition.

use std::collections::HashMap;

use super::scope::{Place, Scope};
use crate::bloblang::ast::Expr;
use crate::typing::ty::Ty;

/// How many variables that copy one path are remembered as its copies.
const MAX_COPIES: usize = 64;

#[derive(Default)]
pub struct Definitions<'a> {
    values: HashMap<&'a str, &'a Expr>,
    /// The variables that have been set to each path, the latest first. The slot is left out, since
    /// the one that `root` reads can change.
    copies: HashMap<Vec<String>, Vec<&'a str>>,
}

impl<'a> Definitions<'a> {
    pub fn set(&mut self, name: &'a str, value: &'a Expr) {
        self.values.insert(name, value);
        if let Some(place) = Scope::new(Ty::unknown(), Ty::unknown()).place(value) {
            let copies = self.copies.entry(place.path().to_vec()).or_default();
            copies.retain(|&copy| copy != name);
            copies.insert(0, name);
            copies.truncate(MAX_COPIES);
        }
    }

    pub fn get(&self, name: &str) -> Option<&'a Expr> {
        self.values.get(name).copied()
    }

    /// The variables that may be `place` or a copy of it, each with its value.
    pub fn near(&self, place: &Place) -> impl Iterator<Item = (&str, &'a Expr)> {
        let itself = place.path().first().and_then(|name| self.values.get_key_value(name.as_str()));
        let copies = self.copies.get(place.path()).into_iter().flatten();
        let copies = copies.filter_map(|name| self.values.get_key_value(name));
        itself.into_iter().chain(copies).map(|(&name, &value)| (name, value))
    }
}
