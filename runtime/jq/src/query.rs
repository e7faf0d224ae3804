//! Compiles and runs a query.

use jaq_core::data::JustLut;
use jaq_core::load::lex::{Lexer, StrPart, Tok, Token};
use jaq_core::load::{self, File, Loader};
use jaq_core::{Compiler, Ctx, Filter, RunPtr, Vars, native};
use jaq_json::Val;
use pipesmith_core::{Arena, Result, Value, error, json};

use crate::convert::{from_jaq, to_jaq};

type Data = JustLut<Val>;

pub struct Query(Filter<Data>);

impl Query {
    pub fn compile(query: &str) -> Result<Self> {
        let code = with_explicit_formats(query);
        let malformed = || error!("the jq query is malformed");
        let prelude =
            load::parse(include_str!("prelude.jq"), |parser| parser.defs()).ok_or_else(malformed)?;
        let definitions = jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()).chain(prelude);
        let texts = load::Arena::default();
        let modules = Loader::new(definitions)
            .load(&texts, File { code: &*code, path: () })
            .map_err(|_| malformed())?;
        let to_json: RunPtr<Data> = |(_, val)| native::bome(to_json(&val).map_err(jaq_json::Error::str));
        let natives = jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs());
        let natives = natives.chain([native::run::<Data>(("_tojson", native::v(0), to_json))]);
        let compiler = Compiler::default().with_funs(natives).with_global_vars(["$metadata", "$ENV"]);
        compiler.compile(modules).map(Self).map_err(|errors| {
            let unknown = errors.iter().flat_map(|(_, undefined)| undefined);
            let names: Vec<_> = unknown.map(|(name, kind)| format!("{} `{name}`", kind.as_str())).collect();
            error!("the jq query uses what isn't defined: {}", names.join(", "))
        })
    }

    pub fn run<'a>(&self, input: Value, metadata: Value, arena: &'a Arena) -> Result<&'a [Value<'a>]> {
        let variables = Vars::new([to_jaq(metadata), Val::obj(Default::default())]);
        let mut results = arena.vec(1);
        for result in self.0.id.run((Ctx::<Data>::new(&self.0.lut, variables), to_jaq(input))) {
            let val =
                result.map_err(|exception| match exception.get_err().map(jaq_json::Error::into_val) {
                    Ok(Val::TStr(text)) => error!("{}", String::from_utf8_lossy(&text)),
                    Ok(other) => error!("{other}"),
                    Err(_) => error!("the jq query halted"),
                })?;
            results.push(from_jaq(&val, arena)?);
        }
        Ok(results.into_bump_slice())
    }
}

/// With sorted keys, and whole floats written as integers.
fn to_json(val: &Val) -> Result<Val> {
    let mut text = Vec::new();
    Arena::with(|arena| json::write(from_jaq(val, arena)?, &mut text))?;
    Ok(Val::utf8_str(text))
}

/// Turns `"\(x)"` into `@text "\(x)"`, so that the prelude's `tostring` shows `x`, not jaq's.
fn with_explicit_formats(query: &str) -> String {
    let mut strings = Vec::new();
    find_bare_interpolations(&Lexer::new(query).lex().unwrap_or_default(), &mut strings);
    let mut code = query.to_owned();
    for string in strings.iter().rev() {
        code.insert_str(string.as_ptr().addr() - query.as_ptr().addr(), "@text ");
    }
    code
}

fn find_bare_interpolations<'q>(tokens: &[Token<&'q str>], found: &mut Vec<&'q str>) {
    for (index, Token(text, kind)) in tokens.iter().enumerate() {
        match kind {
            Tok::Block(inner) => find_bare_interpolations(inner, found),
            Tok::Str(parts) => {
                let terms = parts
                    .iter()
                    .filter_map(|part| if let StrPart::Term(term) = part { Some(term) } else { None });
                let has_format = matches!(tokens[..index].last(), Some(Token(_, Tok::Fmt)));
                found.extend(terms.clone().next().filter(|_| !has_format).map(|_| *text));
                terms.for_each(|term| find_bare_interpolations(std::slice::from_ref(term), found));
            }
            _ => {}
        }
    }
}
