//! Reads `imports`, and the packages that they lead to.

mod function;
mod rust_crate;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use function::Function;

use super::header::Header;
use super::{states, step};
use crate::diagnostic::Diagnostic;
use crate::graph::service::{Body, Package};
use crate::rust::dependencies::Dependencies;
use crate::source::Text;
use crate::types::{Reader, Types};
use crate::yaml::{Section, Yaml};
use crate::{Compilation, yaml};

const MANIFEST: &str = "sdf-package.yaml";
const PACKAGE_KEYS: &[&str] = &["apiVersion", "meta", "imports", "types", "states", "functions", "dev"];
const IMPORT_KEYS: &[&str] = &["pkg", "path", "types", "states", "functions"];

/// A function that `uses` can name.
pub(super) struct Imported {
    pub function: Function,
    pub body: Body,
}

/// Brings what a dataflow imports into `types`, and gives its packages and imported functions.
/// After an error nothing is given, as every name from the package would be another one.
pub(super) fn import(
    root: &Section,
    header: &Header,
    types: &mut Types,
    dependencies: &mut Dependencies,
    cx: &mut Compilation,
) -> Option<(Vec<Package>, BTreeMap<String, Imported>)> {
    let errors = cx.error_count();
    let mut loader = Loader { types, dependencies, cx, loaded: Vec::new(), importers: Vec::new() };
    let imported = loader.imports(root, header);
    let packages = loader.loaded.into_iter().map(|loaded| loaded.package).collect();
    (cx.error_count() == errors).then_some((packages, imported))
}

struct Loader<'a> {
    /// Its scope is that of the file being read.
    types: &'a mut Types,
    dependencies: &'a mut Dependencies,
    cx: &'a mut Compilation,
    loaded: Vec<Loaded>,
    /// The dataflow, and each package on the way from it to the file being read.
    importers: Vec<Importer>,
}

struct Loaded {
    package: Package,
    folder: PathBuf,
    functions: Vec<Function>,
}

struct Importer {
    /// `namespace/name`.
    name: String,
    /// Its `dev.imports`: the folder of each package, by name.
    folders: BTreeMap<String, PathBuf>,
}

impl Loader<'_> {
    fn imports(&mut self, root: &Section, header: &Header) -> BTreeMap<String, Imported> {
        let folders = self.dev_folders(root);
        self.importers.push(Importer { name: header.full_name(), folders });
        let mut imported = BTreeMap::new();
        for yaml in root.list("imports", self.cx) {
            self.import(yaml, &mut imported);
        }
        self.importers.pop();
        imported
    }

    fn dev_folders(&mut self, root: &Section) -> BTreeMap<String, PathBuf> {
        let cx = &mut *self.cx;
        let dev = root.section("dev", "`dev`", &["imports", "converter", "topics"], cx);
        let items = dev.map(|dev| dev.list("imports", cx)).unwrap_or_default();
        let folder = |yaml: &Yaml| {
            let section = Section::open(yaml, yaml.span, "an import", IMPORT_KEYS, cx)?;
            let (_, name) = package_name(&section, cx)?;
            let path = section.required_text("path", "packages/my-package", cx)?;
            Some((name.to_owned(), cx.resolve(path.as_str(), path.span())))
        };
        items.iter().filter_map(folder).collect()
    }

    fn import(&mut self, yaml: &Yaml, imported: &mut BTreeMap<String, Imported>) -> Option<()> {
        let section = Section::open(yaml, yaml.span, "an import", IMPORT_KEYS, self.cx)?;
        let index = self.find(&section)?;
        for (key, kind) in [("types", "type"), ("states", "state")] {
            for name in step::names(&section, key, self.cx) {
                let Package { scope, name: package, .. } = &self.loaded[index].package;
                match scope.get(name.as_str()) {
                    Some(declaration) => self.types.scope.add(declaration, name.span(), self.cx),
                    None => self.cx.report(lacks(package, kind, name).suggest(name.as_str(), scope.names())),
                }
            }
        }
        for yaml in section.list("functions", self.cx) {
            self.import_function(index, yaml, imported);
        }
        Some(())
    }

    fn import_function(
        &mut self,
        package: usize,
        yaml: &Yaml,
        imported: &mut BTreeMap<String, Imported>,
    ) -> Option<()> {
        let cx = &mut *self.cx;
        let section = Section::open(yaml, yaml.span, "an imported function", &["name", "alias"], cx)?;
        let name = section.required_text("name", "my-function", cx)?;
        let loaded = &mut self.loaded[package];
        let names = || loaded.functions.iter().map(|function| function.name.as_str());
        let Some(index) = names().position(|known| known == name.as_str()) else {
            cx.report(lacks(&loaded.package.name, "function", name).suggest(name.as_str(), names()));
            return None;
        };
        if loaded.package.rust.is_none() {
            loaded.package.rust = Some(rust_crate::read(loaded, name.span(), self.dependencies, cx)?);
        }
        let function = loaded.functions[index].clone();
        function.types().for_each(|ty| self.types.scope.add_named_in(&ty, name.span(), cx));
        let alias = section.text("alias", cx).unwrap_or(name);
        let body = Body::Imported { package, function: index };
        if imported.insert(alias.to_string(), Imported { function, body }).is_some() {
            let error =
                Diagnostic::error(alias.span(), format!("two imported functions are called `{alias}`"));
            cx.report(error.help("give one an `alias`"));
        }
        Some(())
    }

    /// The index of the package that an import names, which is read if it is new.
    fn find(&mut self, import: &Section) -> Option<usize> {
        let (pkg, name) = package_name(import, self.cx)?;
        let own = import.text("path", self.cx).map(|path| self.cx.resolve(path.as_str(), path.span()));
        let mut listed = self.importers.iter().rev().map(|importer| importer.folders.get(name).cloned());
        let folder = listed.next().flatten().or(own).or_else(|| listed.flatten().next());
        let error = |message: String| Diagnostic::error(pkg.span(), message);
        let is_named =
            |loaded: &Loaded| format!("{}/{}", loaded.package.namespace, loaded.package.name) == name;
        let error = match (self.importers.iter().position(|importer| importer.name == name), folder) {
            (Some(0), _) => {
                error(format!("the dataflow and a package are both called `{name}`")).help("rename one")
            }
            (Some(_), _) => error(format!("the package `{name}` imports itself, in a circle")),
            (None, None) => error(format!("nothing says where the package `{name}` is")).help(
                "there is no hub to fetch it from: add `path: FOLDER` here, or list it under `dev.imports`",
            ),
            (None, Some(folder)) => match self.loaded.iter().position(is_named) {
                None => return self.load(&folder, pkg, name),
                Some(index) if is_same_folder(&self.loaded[index].folder, &folder) => return Some(index),
                Some(index) => error(format!("the package `{name}` is in two places")).help(format!(
                    "use either {} or {}",
                    self.loaded[index].folder.display(),
                    folder.display()
                )),
            },
        };
        self.cx.report(error);
        None
    }

    fn load(&mut self, folder: &Path, pkg: &Text, name: &str) -> Option<usize> {
        let errors = self.cx.error_count();
        let yaml = yaml::load(&self.cx.read(folder.join(MANIFEST), pkg.span())?, self.cx)?;
        let root = Section::open(&yaml, yaml.span, "a package", PACKAGE_KEYS, self.cx)?;
        let header = Header::read(&root, self.cx);
        if self.cx.error_count() == errors && header.full_name() != name {
            let message =
                format!("the package in {} is `{}`, not `{name}`", folder.display(), header.full_name());
            self.cx.report(Diagnostic::error(pkg.span(), message).help("mend the name here, or the `path`"));
            return None;
        }
        let outer = std::mem::take(&mut self.types.scope);
        self.imports(&root, &header);
        let functions = (self.cx.error_count() == errors).then(|| self.declarations(&root));
        let scope = std::mem::replace(&mut self.types.scope, outer);
        let functions = functions.filter(|_| self.cx.error_count() == errors)?;
        let package = Package { namespace: header.namespace, name: header.name, scope, rust: None };
        self.loaded.push(Loaded { package, folder: folder.to_owned(), functions });
        Some(self.loaded.len() - 1)
    }

    /// Declares a package's types and states, and gives its functions.
    fn declarations(&mut self, root: &Section) -> Vec<Function> {
        let (types, cx) = (&mut *self.types, &mut *self.cx);
        let declared = root.map("types", cx);
        Reader::new(types, cx).declare_all(declared);
        for (name, yaml) in states::entries(root, cx) {
            states::declare(&name, &yaml, types, cx);
        }
        root.map("functions", cx)
            .iter()
            .filter_map(|(name, yaml)| function::read(name, yaml, types, cx))
            .collect()
    }
}

/// An import's `pkg`, and its `namespace/name` without the version.
fn package_name<'a>(import: &Section<'a>, cx: &mut Compilation) -> Option<(&'a Text, &'a str)> {
    let pkg = import.required_text("pkg", "my-team/my-package@0.1.0", cx)?;
    let name = pkg.as_str().split_once('@').map(|(name, _)| name).filter(|name| name.contains('/'));
    if name.is_none() {
        let error = Diagnostic::error(pkg.span(), format!("`{pkg}` does not name a package"));
        cx.report(error.help("write `namespace/name@version`"));
    }
    Some((pkg, name?))
}

fn lacks(package: &str, kind: &str, name: &Text) -> Diagnostic {
    Diagnostic::error(name.span(), format!("the package `{package}` has no {kind} `{name}`"))
}

fn is_same_folder(one: &Path, other: &Path) -> bool {
    one.join(MANIFEST).canonicalize().ok() == other.join(MANIFEST).canonicalize().ok()
}
