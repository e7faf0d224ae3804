//! Compiles and runs a query.

use jaq_core::load::{self, File, Loader};
use jaq_core::{Compiler, Ctx, Filter, Vars};
use jaq_json::Val;
use pipesmith_core::{Arena, Result, Value, error};
use pipesmith_dialects::query::Language;

use crate::budget::{Data, Metered};
use crate::convert::{from_jaq, to_jaq};
use crate::natives;
use crate::value::Json;

pub struct Query(Filter<Data>);

impl Query {
    pub fn compile(code: &str) -> Result<Self> {
        Language::Jq.measure(code).map_err(|excess| error!("the jq query is {}", excess.error))?;
        let malformed = || error!("the jq query is malformed");
        let prelude =
            load::parse(include_str!("prelude.jq"), |parser| parser.defs()).ok_or_else(malformed)?;
        let definitions = jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()).chain(prelude);
        let texts = load::Arena::default();
        let modules =
            Loader::new(definitions).load(&texts, File { code, path: () }).map_err(|_| malformed())?;
        let natives = jaq_core::funs().chain(jaq_std::funs()).chain(natives::all());
        let compiler = Compiler::default().with_funs(natives).with_global_vars(["$metadata", "$ENV"]);
        compiler.compile(modules).map(Self).map_err(|errors| {
            let unknown = errors.iter().flat_map(|(_, undefined)| undefined);
            let names: Vec<_> = unknown.map(|(name, kind)| format!("{} `{name}`", kind.as_str())).collect();
            error!("the jq query uses what isn't defined: {}", names.join(", "))
        })
    }

    pub fn run<'a>(&self, input: Value, metadata: Value, arena: &'a Arena) -> Result<&'a [Value<'a>]> {
        let variables = Vars::new([to_jaq(metadata), Val::obj(Default::default())].map(Json));
        let mut results = arena.vec(1);
        for result in
            self.0.id.run((Ctx::<Data>::new(Metered::new(&self.0.lut), variables), Json(to_jaq(input))))
        {
            let Json(val) =
                result.map_err(|exception| match exception.get_err().map(jaq_core::Error::into_val) {
                    Ok(Json(Val::TStr(text))) => error!("{}", String::from_utf8_lossy(&text)),
                    Ok(other) => error!("{other}"),
                    Err(_) => error!("the jq query halted"),
                })?;
            results.push(from_jaq(&val, arena)?);
        }
        Ok(results.into_bump_slice())
    }
}
