//! Calls: finding the builtin, matching arguments to its parameters and checking the literal ones.

use super::fold::literal_type;
use super::{MISTAKE, Parsed, Parser};
use crate::bloblang::ast::{Call, Expr, ExprKind, Literal, Name};
use crate::bloblang::library::{self, Builtin, Form, Objection, Parameter, Passed, Presence, Status};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

struct Argument {
    name: Option<Name>,
    value: Expr,
}

impl Parser<'_> {
    pub(super) fn call(&mut self, target: Option<Expr>) -> Parsed<ExprKind> {
        let name = self.name("a function or a method")?;
        self.expect("(")?;
        let arguments = self.list(")", Self::argument)?;
        Ok(self.resolve(&name, target, arguments))
    }

    fn argument(&mut self) -> Parsed<Argument> {
        let named = self.cursor.ahead(|c| !c.word().is_empty() && c.sees(":"));
        let name = if named { Some(self.name("a parameter")?) } else { None };
        self.cursor.attempt(|c| named && c.eat(":"));
        Ok(Argument { name, value: self.expression()? })
    }

    fn resolve(&mut self, name: &Name, target: Option<Expr>, arguments: Vec<Argument>) -> ExprKind {
        let form = if target.is_some() { Form::Method } else { Form::Function };
        let Some(builtin) = library::lookup(form, &name.text) else {
            self.note_error(unknown(form, name));
            return MISTAKE;
        };
        let arguments = match bind(builtin, name.span, arguments) {
            Ok(arguments) => arguments,
            Err(error) => {
                self.note_error(*error);
                return MISTAKE;
            }
        };
        let mut call = Call { builtin, name_span: name.span, target, arguments };
        if self.convert_arguments(&mut call) {
            self.check_arguments(&call);
        }
        self.make_explicit(&mut call);
        ExprKind::Call(Box::new(call))
    }

    /// Gives each literal argument its parameter's type, and tells whether they all could be.
    fn convert_arguments(&mut self, call: &mut Call) -> bool {
        let builtin = call.builtin;
        let mut fit = true;
        for (parameter, argument) in builtin.parameters.iter().cycle().zip(&mut call.arguments) {
            let Some(argument) = argument else { continue };
            if let Err(wanted) = convert(parameter, argument) {
                let found = literal_type(argument).map_or(String::new(), |found| format!(", not {found}"));
                let message = format!("`{}` of `{}` must be {wanted}{found}", parameter.name, builtin.name);
                self.note_error(Diagnostic::error(argument.span, message));
                fit = false;
            }
        }
        fit
    }

    /// Runs the checks that the builtin's description names.
    fn check_arguments(&mut self, call: &Call) {
        // Benthos looks into a call's arguments as it loads only if none of them needs a message.
        let at_load = call
            .given()
            .all(|(parameter, argument)| matches!(parameter.passed, Passed::Query(_)) || argument.is_fixed());
        for (parameter, argument) in call.given() {
            if let Some((check, literal)) = parameter.check.zip(argument.as_literal()) {
                self.object_to(argument.span, check(literal), at_load);
            }
        }
        if let Some(check) = call.builtin.check.filter(|_| at_load) {
            self.object_to(call.name_span, check(&call.arguments), true);
        }
    }

    fn object_to(&mut self, span: Span, verdict: Result<(), Objection>, at_load: bool) {
        match verdict {
            Ok(()) => {}
            Err(Objection::Refused(reason)) if at_load => self.note_error(Diagnostic::error(span, reason)),
            Err(Objection::Refused(reason) | Objection::Doomed(reason)) => {
                self.note_warning(Diagnostic::warning(span, reason).label("this fails whenever it runs"));
            }
        }
    }
}

fn unknown(form: Form, name: &Name) -> Diagnostic {
    let (noun, text) = (form.noun(), name.text.as_str());
    if let Some(reason) = library::refusal(form, text) {
        return Diagnostic::error(name.span, format!("the {noun} `{text}` is not supported")).help(reason);
    }
    let error = Diagnostic::error(name.span, format!("there is no {noun} `{text}`"));
    match form {
        Form::Function if library::lookup(Form::Method, text).is_some() => {
            error.help(format!("it is a method: write `value.{text}(...)`"))
        }
        Form::Method if library::lookup(Form::Function, text).is_some() => {
            error.help(format!("it is a function: write `{text}(...)` by itself"))
        }
        _ => {
            let known =
                library::all().filter(|known| Form::of(known) == form && known.status != Status::Hidden);
            error.suggest(text, known.map(|known| known.name))
        }
    }
}

fn is_variadic(builtin: &Builtin) -> bool {
    matches!(builtin.parameters, [Parameter { presence: Presence::Variadic, .. }])
}

/// Puts the arguments in the order of the parameters.
fn bind(builtin: &Builtin, at: Span, arguments: Vec<Argument>) -> Result<Vec<Option<Expr>>, Box<Diagnostic>> {
    let Builtin { name: called, parameters, .. } = builtin;
    let names = || parameters.iter().map(|parameter| parameter.name);
    let refuse = |span, message: String| {
        let names: Vec<_> = names().collect();
        Box::new(
            Diagnostic::error(span, message)
                .help(format!("it is called as `{called}({})`", names.join(", "))),
        )
    };
    if let Some(name) = arguments.iter().find_map(|argument| argument.name.as_ref()) {
        if is_variadic(builtin) {
            return Err(Box::new(Diagnostic::error(
                name.span,
                format!("`{called}` takes no named arguments"),
            )));
        }
        if let Some(unnamed) = arguments.iter().find(|argument| argument.name.is_none()) {
            return Err(refuse(unnamed.value.span, "either every argument is named, or none is".to_owned()));
        }
    }
    if is_variadic(builtin) {
        return Ok(arguments.into_iter().map(|argument| Some(argument.value)).collect());
    }
    let mut slots = vec![None; parameters.len()];
    for (position, Argument { name, value }) in arguments.into_iter().enumerate() {
        let Some(Name { text, span }) = name else {
            let too_many = || refuse(value.span, format!("too many arguments for `{called}`"));
            let slot = slots.get_mut(position).ok_or_else(too_many)?;
            *slot = Some(value);
            continue;
        };
        let Some(index) = names().position(|known| known == text) else {
            let error = refuse(span, format!("`{called}` has no parameter `{text}`"));
            return Err(Box::new(error.suggest(&text, names())));
        };
        if slots[index].replace(value).is_some() {
            return Err(Box::new(Diagnostic::error(span, format!("`{text}` is given twice"))));
        }
    }
    let mut pairs = parameters.iter().zip(&slots);
    match pairs.find(|(parameter, slot)| slot.is_none() && matches!(parameter.presence, Presence::Required)) {
        Some((missing, _)) => Err(refuse(at, format!("`{called}` needs the argument `{}`", missing.name))),
        None => Ok(slots),
    }
}

/// Gives a literal argument its parameter's type, or says what the parameter takes.
fn convert(parameter: &Parameter, argument: &mut Expr) -> Result<(), &'static str> {
    if parameter.fixed && !argument.is_fixed() {
        return Err("a literal");
    }
    let Some(found) = literal_type(argument) else { return Ok(()) };
    let scalar = argument.as_literal();
    let (wanted, converted) = match parameter.passed {
        Passed::Any | Passed::Query(_) => return Ok(()),
        Passed::String | Passed::Prepared(_) => ("a string", None),
        Passed::Array => ("an array", None),
        Passed::Int => ("a number", scalar.and_then(Literal::as_int).map(Literal::Int)),
        Passed::Float => ("a number", scalar.and_then(Literal::as_float).map(Literal::Float)),
        Passed::Bool => {
            ("a bool", scalar.and_then(Literal::as_float).map(|number| Literal::Bool(number != 0.0)))
        }
    };
    match converted {
        Some(converted) => argument.kind = ExprKind::Literal(converted),
        None if found != wanted => return Err(wanted),
        None => {}
    }
    Ok(())
}
