//! Finds the paths that are read from the incoming payload, so that nothing else is decoded.
//!
//! A wrong guess here costs only time: a read that has no slot parses the whole payload, and one
//! that comes after the payload has changed walks the new document.

use std::collections::BTreeSet;

use crate::bloblang::ast::{Call, Expr, ExprKind, Mapping, Pattern, Statement, StatementKind, Target};
use crate::bloblang::library::{Given, Passed};
use crate::graph::chain::Step;

/// What lies deeper is decoded whole. The emitted selection nests as deep as its paths.
const MAX_DEPTH: usize = 32;

/// Sorted paths, of which none begins another. The index of each is its slot.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Selection {
    pub paths: Vec<Vec<String>>,
    /// For each path, whether only some messages have it read, so that decoding it can wait until then.
    pub deferred: Vec<bool>,
    /// Whether all of the payload is parsed instead.
    pub whole: bool,
}

#[derive(Clone, Copy)]
pub struct Slot<'s> {
    pub index: usize,
    pub path: &'s [String],
    pub is_deferred: bool,
}

impl Slot<'_> {
    /// The same slot, seen from within the first key of its path.
    pub fn below(&self) -> Self {
        Self { path: &self.path[1..], ..*self }
    }
}

impl Selection {
    pub fn of_mapping(mapping: &Mapping) -> Self {
        let mut reads = Reads::default();
        reads.statements(&mapping.statements);
        reads.into_selection()
    }

    pub fn of_steps(steps: &[Step]) -> Self {
        let mut reads = Reads::default();
        reads.steps(steps);
        reads.into_selection()
    }

    /// Each path with its slot, in order.
    pub fn slots(&self) -> Vec<Slot<'_>> {
        let paths = self.paths.iter().zip(&self.deferred).enumerate();
        paths.map(|(index, (path, &is_deferred))| Slot { index, path, is_deferred }).collect()
    }

    /// The slot that holds `path` or a parent of it, and how many segments that covers.
    pub fn slot(&self, path: &[&str]) -> Option<(usize, usize)> {
        let after = self
            .paths
            .partition_point(|selected| selected.iter().map(String::as_str).le(path.iter().copied()));
        let slot = after.checked_sub(1).filter(|&slot| begins_with(path, &self.paths[slot]))?;
        Some((slot, self.paths[slot].len()))
    }
}

fn begins_with(path: &[impl AsRef<str>], start: &[String]) -> bool {
    path.len() >= start.len() && start.iter().zip(path).all(|(left, right)| left == right.as_ref())
}

#[derive(Default)]
struct Reads {
    paths: BTreeSet<Vec<String>>,
    /// Those that are read by steps which only some messages take.
    occasional: BTreeSet<Vec<String>>,
    /// All of the payload is parsed anyway, so a selection would only scan it twice.
    whole: bool,
}

/// Whether `this` is the payload, and whether it is once a lambda has named the context.
#[derive(Clone, Copy)]
struct Context {
    this: bool,
    outer: bool,
}

impl Context {
    const PAYLOAD: Self = Self { this: true, outer: true };

    fn rebound(self) -> Self {
        Self { this: false, outer: self.this }
    }
}

impl Reads {
    fn into_selection(self) -> Selection {
        if self.whole {
            return Selection { whole: true, ..Selection::default() };
        }
        let mut paths: Vec<_> = self.paths.union(&self.occasional).cloned().collect();
        paths.dedup_by(|path, kept| begins_with(path, kept));
        let is_deferred = |path: &Vec<String>| {
            !self.paths.range(path.clone()..).next().is_some_and(|usual| begins_with(usual, path))
        };
        Selection { deferred: paths.iter().map(is_deferred).collect(), paths, whole: false }
    }

    /// Gives whether later steps may still see the incoming payload.
    fn steps(&mut self, steps: &[Step]) -> bool {
        steps.iter().all(|step| match step {
            Step::Mapping(_, mapping) => {
                self.statements(&mapping.statements);
                !mapping.statements.iter().any(always_sets_root)
            }
            Step::Mutation(..) => {
                self.whole = true;
                false
            }
            Step::Try(_, steps) => self.steps(steps),
            Step::Check(..) => true,
            Step::Catch(_, steps) => {
                self.occasional(steps);
                true
            }
            Step::Switch(_, cases) => {
                for case in cases {
                    case.check.iter().for_each(|check| self.statements(&check.statements));
                    self.occasional(&case.steps);
                }
                true
            }
        })
    }

    /// Steps that only some messages take don't get to make the others parse everything.
    fn occasional(&mut self, steps: &[Step]) {
        let mut reads = Self::default();
        reads.steps(steps);
        self.occasional.extend(reads.into_selection().paths);
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Assign { value, .. } => self.expr(value, Context::PAYLOAD),
                StatementKind::If { branches, otherwise } => {
                    for (test, body) in branches {
                        self.expr(test, Context::PAYLOAD);
                        self.statements(body);
                    }
                    self.statements(otherwise);
                }
            }
        }
    }

    fn expr(&mut self, expr: &Expr, context: Context) {
        let (base, segments) = expr.as_path();
        match &base.kind {
            ExprKind::This if context.this => self.read(&segments),
            ExprKind::Lambda(_, body) => {
                self.whole |= context.this;
                self.expr(body, Context { this: context.outer, outer: true });
            }
            ExprKind::Scoped(target, body) => {
                self.expr(target, context);
                self.expr(body, context.rebound());
            }
            ExprKind::Match { subject, cases } => {
                subject.iter().for_each(|subject| self.expr(subject, context));
                let inner = if subject.is_some() { context.rebound() } else { context };
                for (pattern, then) in cases {
                    self.whole |= inner.this && matches!(pattern, Pattern::Equals(_));
                    pattern.expr().into_iter().chain([then]).for_each(|expr| self.expr(expr, inner));
                }
            }
            ExprKind::Call(call) => self.call(call, context),
            _ => base.children().into_iter().for_each(|child| self.expr(child, context)),
        }
    }

    fn call(&mut self, call: &Call, context: Context) {
        if call.builtin.name == "json" {
            self.read(&call.json_path().unwrap_or_default());
        }
        call.target.iter().for_each(|target| self.expr(target, context));
        for (index, argument) in call.arguments.iter().enumerate() {
            let passed = call.builtin.parameters.get(index).map(|parameter| parameter.passed);
            let rebinds = matches!(passed, Some(Passed::Query(given)) if given != Given::Unchanged);
            let context = if rebinds { context.rebound() } else { context };
            argument.iter().for_each(|argument| self.expr(argument, context));
        }
    }

    fn read(&mut self, segments: &[&str]) {
        // What follows a `*` is looked up in each item, so the array is needed whole.
        let keys = segments.iter().take(MAX_DEPTH).take_while(|key| **key != "*");
        let path: Vec<_> = keys.map(|key| (*key).to_owned()).collect();
        self.whole |= path.is_empty();
        self.paths.insert(path);
    }
}

fn always_sets_root(statement: &Statement) -> bool {
    matches!(&statement.kind, StatementKind::Assign { target: Target::Root(_), value }
        if !matches!(value.kind, ExprKind::If { .. } | ExprKind::Match { .. }))
}
