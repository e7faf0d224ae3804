//! A JSON Schema of pipeline files, for editors.

use serde_json::{Value, json};

use crate::components::{self, Field, Kind, Presence, Type, root};
use crate::pipeline::{self, RESOURCE_SECTIONS};
use crate::source::Span;

pub fn json_schema() -> Value {
    let mut schema = object(root::FIELDS);
    for (section, kind) in RESOURCE_SECTIONS {
        let labelled = json!({"allOf": [of_type(Type::Component(kind)), {"required": ["label"]}]});
        schema["properties"][section] = json!({"type": "array", "items": labelled});
    }
    schema["properties"]["types"] = json!({"type": "object", "description": "Declared types, by name."});
    schema["properties"]["tests"] = json!({"type": "array", "description": "Cases for `pipesmith test`."});
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("Pipesmith pipeline");
    schema["definitions"] = Kind::ALL.into_iter().map(|kind| (kind.name(), component(kind))).collect();
    schema
}

fn component(kind: Kind) -> Value {
    let common = pipeline::beside(kind).iter().map(|&key| match key {
        "processors" => (key, of_type(Type::Processors)),
        "plugin" | "meta" => (key, json!({})),
        _ => (key, json!({"type": "string"})),
    });
    let named = components::of_kind(kind).map(|found| (found.name, described(found.settings, found.summary)));
    json!({"type": "object", "properties": common.chain(named).collect::<Value>(), "additionalProperties": false})
}

fn object(fields: &[Field]) -> Value {
    let fields = || fields.iter().filter(|field| !matches!(field.ty, Type::Derived));
    let properties = fields().map(|field| {
        let mut schema = described(field.ty, field.summary);
        if let Presence::Default(default) = field.presence {
            schema["default"] = pipeline::parse_default(default, Span::default()).to_json();
        }
        (field.name, schema)
    });
    let required = fields().filter(|field| {
        matches!(field.presence, Presence::Required)
            && !matches!(field.ty, Type::Object(..) | Type::Refused(_))
    });
    json!({
        "type": ["object", "null"],
        "properties": properties.collect::<Value>(),
        "required": required.map(|field| field.name).collect::<Value>(),
        "additionalProperties": false,
    })
}

fn described(ty: Type, summary: &str) -> Value {
    let mut schema = of_type(ty);
    schema["description"] = summary.into();
    schema
}

fn of_type(ty: Type) -> Value {
    let or_variable = |schema: Value| json!({"anyOf": [schema, {"type": "string", "pattern": "\\$\\{"}]});
    match ty {
        Type::Bool => or_variable(json!({"type": "boolean"})),
        Type::Int => or_variable(json!({"type": "integer"})),
        Type::Count => or_variable(json!({"type": "integer", "minimum": 0})),
        Type::Float => or_variable(json!({"type": "number"})),
        Type::Choice(names) => or_variable(json!({"enum": names})),
        Type::String | Type::Duration | Type::Interpolated | Type::Mapping | Type::Resource(_) => {
            json!({"type": ["string", "number", "boolean"]})
        }
        Type::Json | Type::Raw | Type::Derived | Type::Refused(_) => json!({}),
        Type::Component(kind) => json!({"$ref": format!("#/definitions/{}", kind.name())}),
        Type::Processors => json!({"type": "array", "items": of_type(Type::Component(Kind::Processor))}),
        Type::List(item) => json!({"type": "array", "items": of_type(*item)}),
        Type::Map(value) => json!({"type": "object", "additionalProperties": of_type(*value)}),
        Type::Object(_, fields) => object(fields),
    }
}
