//! Declared types: what `types:` says, in a dataflow, a package or a pipeline.

mod members;
mod model;
pub mod names;
mod primitive;
mod read;
mod state;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

pub use model::{Declaration, Member, Shape, Type};
pub use names::Naming;
pub use primitive::Primitive;
pub(crate) use read::{Reader, is_reserved};

use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::source::{Span, Text};
use crate::yaml::Yaml;

/// Reads the value of a pipeline's `types:`.
pub fn read(yaml: &Yaml, cx: &mut Compilation) -> Types {
    let mut types = Types::default();
    let entries = yaml.expect_map("types", cx).unwrap_or_default();
    Reader::new(&mut types, cx).declare_all(entries);
    types
}

#[derive(Clone, Debug, Default)]
pub struct Types {
    pub naming: Naming,
    /// The names that the file can use.
    pub scope: Scope,
    /// Those of its packages too, each after the ones that it refers to.
    pub declarations: Vec<Arc<Declaration>>,
    /// The declarations that would have each Rust name, but for a suffix.
    namesakes: HashMap<String, Vec<Arc<Declaration>>>,
}

impl Types {
    pub fn new(naming: Naming) -> Self {
        Self { naming, ..Self::default() }
    }

    /// The type of a record that the file calls `name`, or else [`Type::Unknown`] and an error.
    pub fn lookup(&self, name: &Text, cx: &mut Compilation) -> Type {
        let found =
            Type::built_in(name.as_str()).or_else(|| self.scope.get(name.as_str()).cloned().map(Type::Named));
        let unknown = || unknown_type(name, self.scope.names());
        match found.ok_or_else(unknown).and_then(|ty| ty.for_record(name.span())) {
            Ok(ty) => ty,
            Err(error) => {
                cx.report(error);
                Type::Unknown
            }
        }
    }

    /// The one declaration of this name and shape, so that identical types from several files are one.
    fn intern(&mut self, name: &str, span: Span, shape: Shape) -> Arc<Declaration> {
        let rust_name = names::pascal(name);
        let namesakes = self.namesakes.entry(rust_name.clone()).or_default();
        if let Some(same) = namesakes.iter().find(|namesake| namesake.shape == shape) {
            return same.clone();
        }
        let rust_name = match namesakes.len() {
            0 => rust_name,
            earlier => format!("{rust_name}_{}", earlier + 1),
        };
        let declaration = Arc::new(Declaration::new(name, span, rust_name, shape));
        namesakes.push(declaration.clone());
        self.declarations.push(declaration.clone());
        declaration
    }
}

/// The declarations that one file can name, by the name that its Rust calls them.
#[derive(Clone, Debug, Default)]
pub struct Scope(BTreeMap<String, Arc<Declaration>>);

impl Scope {
    /// Finds a declaration by its YAML name, in any spelling.
    pub fn get(&self, name: &str) -> Option<&Arc<Declaration>> {
        self.get_rust(&names::pascal(name))
    }

    pub fn get_rust(&self, rust_name: &str) -> Option<&Arc<Declaration>> {
        self.0.get(rust_name)
    }

    /// Each declaration, after its Rust name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Arc<Declaration>)> {
        self.0.iter().map(|(name, declaration)| (name.as_str(), declaration))
    }

    /// The YAML names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(|declaration| declaration.name.as_str())
    }

    /// Adds a declaration and those it refers to. `at` is blamed if a name already means something else.
    pub(crate) fn add(&mut self, declaration: &Arc<Declaration>, at: Span, cx: &mut Compilation) {
        match self.get(&declaration.name) {
            Some(earlier) if Arc::ptr_eq(earlier, declaration) => {}
            Some(earlier) => {
                let message = format!("`{}` is declared twice, in different ways", declaration.name);
                let error = Diagnostic::error(at, message).also(earlier.span, "the other declaration");
                cx.report(
                    error.help("rename one, or make them identical; types and states share their names"),
                );
            }
            None => {
                self.0.insert(names::pascal(&declaration.name), declaration.clone());
                declaration.shape.parts().for_each(|part| self.add_named_in(part, at, cx));
            }
        }
    }

    /// Adds the declarations that a type refers to.
    pub(crate) fn add_named_in(&mut self, ty: &Type, at: Span, cx: &mut Compilation) {
        match ty {
            Type::Named(declaration) => self.add(declaration, at, cx),
            other => other.parts().for_each(|part| self.add_named_in(part, at, cx)),
        }
    }
}

fn unknown_type<'a>(name: &Text, declared: impl Iterator<Item = &'a str>) -> Diagnostic {
    let error = Diagnostic::error(name.span(), format!("there is no type `{name}`"));
    let mut candidates: Vec<&str> = declared.collect();
    candidates.extend(Primitive::ALL.map(Primitive::name));
    match crate::diagnostic::nearest(name.as_str(), candidates) {
        Some(near) => error.help(format!("did you mean `{near}`?")),
        None => error
            .help("declare it under `types`, or use `string`, `bool`, `bytes`, or a number such as `i64`"),
    }
}
