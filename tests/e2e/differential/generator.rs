//! Random chains of processors, and the statements of their mappings.

use fastrand::Rng;
use pipesmith_codegen::bloblang::library::{Builtin, Kinds};
use serde_json::{Value, json};

use super::calls;
use super::expressions::Scope;

const DOCUMENTS_PER_CASE: usize = 8;

const TARGETS: &[&str] =
    &["s", "i", "b", "f", "x", "o", "ns", "o.s", "o.i", "o.o.x", "new.deep", "ns.0", "ns.\"-\"", "\"a b\""];

pub enum Dialect {
    Ours,
    /// Only these builtins, and nothing that `docs/compatibility.md` lists as a difference.
    Shared(Vec<String>),
}

pub struct Case {
    pub processors: Value,
    /// How many mappings and checks the processors hold.
    pub mappings: usize,
    pub documents: Vec<Vec<u8>>,
}

pub struct Generator {
    pub rng: Rng,
    pub avoids_differences: bool,
    pub builtins: Vec<&'static Builtin>,
    /// Of the case that is being made.
    mappings: usize,
}

impl Generator {
    pub fn new(seed: u64, dialect: Dialect) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            avoids_differences: matches!(dialect, Dialect::Shared(_)),
            builtins: calls::callable(&dialect),
            mappings: 0,
        }
    }

    /// Draws 32 bits whatever the platform, so that a seed means the same everywhere.
    pub fn below(&mut self, bound: usize) -> usize {
        self.rng.u32(..bound as u32) as usize
    }

    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// From `least` to `most` of something.
    pub fn several<T>(&mut self, least: usize, most: usize, make: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..least + self.below(most - least + 1)).map(|_| make(self)).collect()
    }

    pub fn cases(&mut self, mut mappings: usize) -> Vec<Case> {
        let mut cases = Vec::new();
        while mappings > 0 {
            let most = if self.one_in(3) { 3 } else { 1 };
            let processors = json!(self.several(most.min(2), most, Self::processor));
            let documents = (0..DOCUMENTS_PER_CASE).map(|_| self.document()).collect();
            mappings = mappings.saturating_sub(self.mappings);
            cases.push(Case { processors, mappings: std::mem::take(&mut self.mappings), documents });
        }
        cases
    }

    fn processor(&mut self) -> Value {
        match self.below(12) {
            0 => json!({ "try": self.several(1, 2, Self::processor) }),
            1 if self.mappings > 0 => json!({ "catch": [self.step()] }),
            2 => json!({ "switch": self.several(1, 2, Self::switch_case) }),
            _ => self.step(),
        }
    }

    fn switch_case(&mut self) -> Value {
        let mut case = json!({ "processors": [self.step()], "fallthrough": self.one_in(3) });
        if !self.one_in(4) {
            let check = self.expression(Kinds::BOOL, &Scope::of_mapping(false));
            self.mappings += 1;
            case["check"] = json!(check);
        }
        case
    }

    fn step(&mut self) -> Value {
        let is_mutation = self.one_in(3);
        let mut scope = Scope::of_mapping(is_mutation);
        let mut lines = Vec::new();
        if self.one_in(12) {
            let body = self.statements(&mut scope.clone(), false);
            lines.push(format!("map helper {{\n{body}\n}}"));
            scope.has_map = true;
        }
        if !is_mutation && self.one_in(4) {
            lines.push("root = this".to_owned());
        }
        lines.push(self.statements(&mut scope, true));
        self.mappings += 1;
        json!({ if is_mutation { "mutation" } else { "mapping" }: lines.join("\n") })
    }

    fn statements(&mut self, scope: &mut Scope, sets_metadata: bool) -> String {
        let count = self.pick(&[1, 1, 1, 1, 1, 2, 3]);
        (0..count).map(|_| self.statement(scope, sets_metadata)).collect::<Vec<_>>().join("\n")
    }

    fn statement(&mut self, scope: &mut Scope, sets_metadata: bool) -> String {
        match self.below(24) {
            0..2 => {
                let (name, kind) = (format!("v{}", self.below(2)), self.kind(Kinds::ANY));
                let value = self.expression(kind, scope);
                scope.names.push((format!("${name}"), kind));
                format!("let {name} = {value}\nroot.x = {}", self.expression(kind, scope))
            }
            2..5 if sets_metadata => {
                format!("meta {} = {}", self.pick(&["s", "i", "x", "\"a b\""]), self.assigned(scope))
            }
            5 if sets_metadata => {
                let value = self.expression(Kinds::OBJECT, scope);
                format!("meta = {value}.(all -> {{\"x\": all, \"case\": @case, \"document\": @document}})")
            }
            6 => {
                let branch = |this: &mut Self| {
                    let test = this.expression(Kinds::BOOL, &scope.deeper());
                    format!("if {test} {{\n{}\n}}", this.statement(&mut scope.deeper(), sets_metadata))
                };
                let branches = self.several(1, 2, branch).join(" else ");
                if self.one_in(2) {
                    return branches;
                }
                format!("{branches} else {{\n{}\n}}", self.statement(&mut scope.deeper(), sets_metadata))
            }
            7..10 => format!("root = {}", self.assigned(scope)),
            10 => format!("{} = {}", self.pick(&["s", "o.i"]), self.assigned(scope)),
            _ => format!("root.{} = {}", self.pick(TARGETS), self.assigned(scope)),
        }
    }
}
