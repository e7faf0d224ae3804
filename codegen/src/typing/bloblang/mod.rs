//! The type checker for Bloblang. It follows a mapping once, with types in place of values.

mod call;
mod complaint;
mod containers;
mod definitions;
mod expression;
mod narrow;
mod operator;
mod scope;
mod statement;

use std::collections::{HashMap, HashSet};

use self::definitions::Definitions;
use self::scope::{KEPT, PAYLOAD, ROOT, Scope};
use super::ty::Ty;
use crate::bloblang::ast::{Interpolation, Mapping, NamedMap, Piece, Statement, StatementKind, Target};
use crate::bloblang::library::Kinds;
use crate::diagnostic::Diagnostic;
use crate::source::{Sources, Span};

/// Maps and folds are followed more than once, for up to this many times the work of one pass.
const PASSES: usize = 64;

/// What `root` starts as.
pub enum Start {
    Unset,
    /// The payload, whose fields are then edited in place.
    Payload,
    Other(Ty),
}

pub struct Checker<'a> {
    sources: &'a Sources,
    /// Whether a schema types the mapping. If none does, only what is certain to fail is reported, as a warning.
    typed: bool,
    maps: HashMap<&'a str, &'a NamedMap>,
    /// The maps that are being followed, one inside another.
    open_maps: Vec<&'a str>,
    definitions: Definitions<'a>,
    /// How many more expressions may be visited before maps and folds give unknown.
    budget: usize,
    /// Whether this pass is only a trial, which reports nothing.
    quiet: bool,
    blamed: HashSet<Span>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Checker<'a> {
    pub fn new(sources: &'a Sources, typed: bool) -> Self {
        Self {
            sources,
            typed,
            maps: HashMap::new(),
            open_maps: Vec::new(),
            definitions: Definitions::default(),
            budget: 0,
            quiet: false,
            blamed: HashSet::new(),
            diagnostics: Vec::new(),
        }
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.diagnostics
    }

    /// The type of the documents that a mapping makes. It has the kind `DELETED` if it may delete one.
    pub fn mapping(&mut self, mapping: &'a Mapping, this: &Ty, start: Start) -> Ty {
        let scope = self.run(mapping, this, start);
        let (root, kept) = (&scope.slots[ROOT], &scope.slots[KEPT]);
        if scope.unreachable {
            Ty::default()
        } else {
            root.clone().without(Kinds::NOTHING).or_unchanged(root, kept)
        }
    }

    /// Checks a mapping that must give a bool. Gives the type of the documents that pass it, and of the others.
    pub fn condition(&mut self, mapping: &'a Mapping, this: &Ty) -> [Ty; 2] {
        let scope = self.run(mapping, this, Start::Unset);
        let verdict = scope.slots[ROOT].clone().without(Kinds::NOTHING);
        // Text is read as JSON.
        let accepted = if self.typed { Kinds::BOOL } else { Kinds::BOOL.or(Kinds::TEXT) };
        let at = verdict.source(verdict.offending(accepted).unwrap_or_default()).unwrap_or(mapping.span);
        self.demand(at, &verdict, accepted, "a check", &scope);
        [true, false].map(|holds| match mapping.statements.last() {
            Some(Statement { kind: StatementKind::Assign { target: Target::Root(path), value }, .. })
                if path.is_empty() && !scope.unreachable =>
            {
                self.assuming(value, holds, &scope).slots.swap_remove(PAYLOAD)
            }
            _ => this.clone(),
        })
    }

    pub fn interpolation(&mut self, interpolation: &'a Interpolation, this: &Ty) {
        interpolation.walk(&mut |_| self.budget += PASSES);
        let scope = Scope::new(this.clone(), Ty::unknown());
        for piece in &interpolation.pieces {
            if let Piece::Query(query) = piece {
                self.expr(query, &scope);
            }
        }
    }

    fn run(&mut self, mapping: &'a Mapping, this: &Ty, start: Start) -> Scope<'a> {
        mapping.walk(&mut |_| self.budget += PASSES);
        self.maps = mapping.maps.iter().map(|map| (map.name.text.as_str(), map)).collect();
        let mut scope = Scope::new(this.clone(), Ty::of(Kinds::NOTHING));
        match start {
            Start::Unset => {}
            Start::Payload => scope.in_place = true,
            Start::Other(root) => scope.slots[ROOT] = root,
        }
        self.statements(&mapping.statements, scope)
    }

    /// Runs `trial` for its result alone.
    fn quietly<T>(&mut self, trial: impl FnOnce(&mut Self) -> T) -> T {
        let was_quiet = std::mem::replace(&mut self.quiet, true);
        let result = trial(self);
        self.quiet = was_quiet;
        result
    }
}
