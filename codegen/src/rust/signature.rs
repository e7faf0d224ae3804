//! Reads what a Rust function takes and returns as declared types, and checks that against its operator.

use syn::spanned::Spanned;

use super::syntax::span_of;
use crate::diagnostic::Diagnostic;
use crate::graph::service::{Operator, Signature, Typed};
use crate::source::{Span, Text};
use crate::types::{Primitive, Scope, Type};

type Result<T> = std::result::Result<T, Diagnostic>;

pub(crate) fn read(
    function: &syn::Signature,
    operator: Operator,
    text: &Text,
    scope: &Scope,
) -> Result<Signature> {
    let reader = Reader { function, operator, text, scope };
    if let Some(keyword) = &function.asyncness {
        return Err(reader.error(keyword, "can't be `async`").help("remove `async`: a step may block"));
    }
    if let Some(keyword) = &function.unsafety {
        return Err(reader.error(keyword, "can't be `unsafe`").help("use an `unsafe` block in its body"));
    }
    if let Some(name) = function.ident.to_string().strip_prefix("r#") {
        return Err(reader
            .error(&function.ident, "can't have a raw name")
            .help(format!("call it `{name}_`")));
    }
    if !function.generics.params.is_empty() {
        return Err(reader.error(&function.generics, "can't be generic").help("name the record's type"));
    }
    let (key, input) = reader.parameters()?;
    let (output_key, output) = reader.result()?;
    let signature = Signature { key, input, output, output_key };
    check(&signature, operator, &function.ident.to_string())?;
    Ok(signature)
}

/// The rules that hold however a signature is written: in Rust, or in a package's YAML.
pub(crate) fn check(signature: &Signature, operator: Operator, name: &str) -> Result<()> {
    let Typed { ty: output, span } = &signature.output;
    let fits = match operator.fixed_output() {
        Some(fixed) => output.agrees(&fixed),
        None if operator == Operator::AssignKey => {
            output.is_raw() && output.primitive() != Some(Primitive::Bytes)
        }
        None => true,
    };
    if !fits {
        return Err(wrong_result(operator, name, *span));
    }
    let taken = signature.key.as_ref().map(|key| (&key.ty, key.span));
    let mut keys = taken.into_iter().chain(signature.output_key.as_ref().map(|key| (key, *span)));
    match keys.find(|(key, _)| !key.is_raw()) {
        Some((key, span)) => Err(Diagnostic::error(span, format!("`{name}` has a key of type `{key}`"))
            .help("keys are stored raw: use a number, `bool`, `string` or `bytes`")),
        None => Ok(()),
    }
}

fn wrong_result(operator: Operator, name: &str, at: Span) -> Diagnostic {
    let (wanted, help) = match operator {
        Operator::Map | Operator::Flush => {
            ("`Result<T>`", "write `-> Result<T>`, and end the function with `Ok(..)`")
        }
        Operator::Filter => {
            ("`Result<bool>`", "`true` keeps the record; to change it too, use a `filter-map`")
        }
        Operator::FilterMap => {
            ("`Result<Option<T>>`", "`None` drops the record; to keep every one, use a `map`")
        }
        Operator::FlatMap => {
            ("`Result<Vec<T>>`", "each item becomes a record; to make just one, use a `map`")
        }
        Operator::AssignKey => ("a `Result` of a string, number or bool", "the value selects the state"),
        Operator::UpdateState => ("`Result<()>`", "the record goes on unchanged; to change it, use a `map`"),
        Operator::AssignTimestamp => ("`Result<i64>`", "the value is in milliseconds since the epoch"),
    };
    Diagnostic::error(at, format!("the `{operator}` step `{name}` must return {wanted}")).help(help)
}

struct Reader<'a> {
    function: &'a syn::Signature,
    operator: Operator,
    text: &'a Text,
    scope: &'a Scope,
}

impl Reader<'_> {
    fn error(&self, at: &impl Spanned, problem: &str) -> Diagnostic {
        let message = format!("the `{}` step `{}` {problem}", self.operator, self.function.ident);
        Diagnostic::error(span_of(self.text, at), message)
    }

    /// The key, if it takes one, and the record.
    fn parameters(&self) -> Result<(Option<Typed>, Typed)> {
        let mut parameters =
            self.function.inputs.iter().map(|input| self.parameter(input)).collect::<Result<Vec<_>>>()?;
        let name = &self.function.ident;
        let miscounted = |wanted: &str, example: &str| {
            self.error(name, &format!("must take {wanted}")).help(format!("write `fn {name}({example})`"))
        };
        if self.operator == Operator::Flush {
            let nothing = Typed { ty: Type::Null, span: span_of(self.text, name) };
            return if parameters.is_empty() {
                Ok((None, nothing))
            } else {
                Err(miscounted("no parameters", ""))
            };
        }
        if self.operator == Operator::AssignTimestamp
            && !parameters.pop().is_some_and(|time| time.ty.agrees(&Type::I64) && !parameters.is_empty())
        {
            return Err(miscounted("a record and its time, an `i64`", "record: T, written: i64"));
        }
        match parameters.as_slice() {
            [input] => Ok((None, input.clone())),
            [Typed { ty: Type::Option(key), span }, input] => {
                Ok((Some(Typed { ty: (**key).clone(), span: *span }), input.clone()))
            }
            [key, _] => Err(Diagnostic::error(key.span, format!("the key of `{name}` must be an `Option`"))
                .help(format!("a record may have no key: write `Option<{}>`", key.ty.rust_spelling()))),
            _ => Err(miscounted("a record, or a key and a record", "record: T")),
        }
    }

    fn parameter(&self, input: &syn::FnArg) -> Result<Typed> {
        let syn::FnArg::Typed(parameter) = input else { return Err(self.error(input, "can't take `self`")) };
        if !matches!(*parameter.pat, syn::Pat::Ident(_) | syn::Pat::Wild(_)) {
            let help = "give it a plain name, and take it apart in the body";
            return Err(self.error(&parameter.pat, "has a pattern for a parameter").help(help));
        }
        let ty = self.declared(&parameter.ty)?;
        if matches!(ty, Type::List(_)) && ty.primitive().is_none() {
            let help = "declare a `type: list` under `types`, and take that";
            return Err(self.error(&parameter.ty, "can't take a `Vec`, other than `Vec<u8>`").help(help));
        }
        Ok(Typed { ty, span: span_of(self.text, &parameter.ty) })
    }

    /// The key, if it returns one, and the record.
    fn result(&self) -> Result<(Option<Type>, Typed)> {
        let wrong = |span| wrong_result(self.operator, &self.function.ident.to_string(), span);
        let syn::ReturnType::Type(_, written) = &self.function.output else {
            return Err(wrong(span_of(self.text, &self.function.ident)));
        };
        let inner = generic(written, "Result").ok_or_else(|| wrong(span_of(self.text, written)))?;
        let (returned, span) = (self.declared(inner)?, span_of(self.text, inner));
        let record = match (self.operator, returned.resolved()) {
            (Operator::FilterMap, Type::Option(record)) | (Operator::FlatMap, Type::List(record)) => {
                (**record).clone()
            }
            (Operator::FlatMap, Type::Primitive(Primitive::Bytes)) => Type::Primitive(Primitive::U8),
            (_, Type::Unknown) => Type::Unknown,
            (Operator::FilterMap | Operator::FlatMap, _) => return Err(wrong(span)),
            _ => returned,
        };
        if let (true, Type::Pair(pair)) = (self.operator.makes_records(), &record)
            && let [Type::Option(key), value] = &**pair
        {
            return Ok((Some((**key).clone()), Typed { ty: value.clone(), span }));
        }
        Ok((None, Typed { ty: record, span }))
    }

    fn declared(&self, written: &syn::Type) -> Result<Type> {
        if let Some(item) = generic(written, "Vec") {
            return self.declared(item).map(Type::list);
        }
        if let Some(inner) = generic(written, "Option") {
            return self.declared(inner).map(Type::option);
        }
        match written {
            syn::Type::Paren(inner) => self.declared(&inner.elem),
            syn::Type::Tuple(tuple) if tuple.elems.is_empty() => Ok(Type::Null),
            syn::Type::Tuple(tuple) if tuple.elems.len() == 2 => {
                Ok(Type::pair(self.declared(&tuple.elems[0])?, self.declared(&tuple.elems[1])?))
            }
            syn::Type::Reference(_) => Err(self
                .error(written, "must take and return owned values")
                .help("remove the `&`; `&str` becomes `String`")),
            _ => match last_segment(written).filter(|segment| segment.arguments.is_none()) {
                Some(segment) => self.named(&segment.ident),
                None => Err(self
                    .error(written, "uses a type that no record can have")
                    .help("declare one under `types`")),
            },
        }
    }

    fn named(&self, ident: &syn::Ident) -> Result<Type> {
        let (name, span) = (ident.to_string(), span_of(self.text, ident));
        if let Some(primitive) = Primitive::ALL.into_iter().find(|primitive| primitive.rust_name() == name) {
            return Ok(Type::Primitive(primitive));
        }
        if let Some(declaration) = self.scope.get_rust(&name) {
            return Type::Named(declaration.clone()).for_record(span);
        }
        let error = self.error(ident, &format!("uses `{name}`, which is not a declared type"));
        let known = self.scope.iter().map(|(name, _)| name).chain(Primitive::ALL.map(Primitive::rust_name));
        Err(match crate::diagnostic::nearest(&name, known) {
            Some(near) => error.help(format!("did you mean `{near}`?")),
            None => error.help(
                "declare it under `types`, or use `String`, `bool`, `Bytes`, or a number such as `i64`",
            ),
        })
    }
}

fn last_segment(written: &syn::Type) -> Option<&syn::PathSegment> {
    if let syn::Type::Path(path) = written { path.path.segments.last() } else { None }
}

/// The first argument of a type such as `Vec<T>`, if the type is called `name`.
fn generic<'a>(written: &'a syn::Type, name: &str) -> Option<&'a syn::Type> {
    let segment = last_segment(written).filter(|segment| segment.ident == name)?;
    let syn::PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    if let syn::GenericArgument::Type(first) = arguments.args.first()? { Some(first) } else { None }
}
