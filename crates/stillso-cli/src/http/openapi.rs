//! How is the HTTP interface described to other programs?
//!
//! The OpenAPI 3.1 document is made from the table of operations, so it cannot drift from the routes.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use axum::routing::get;
use axum::{Json, Router};
use schemars::schema_for;
use serde_json::{Map, Value, json};
use stillso::ops::{Effect, OperationInfo};
use stillso::{Error, Scope};

use super::Server;
use super::operations::served;

pub(super) static DOCUMENT: LazyLock<Value> = LazyLock::new(document);

pub(super) fn routes() -> Router<Arc<Server>> {
    Router::new().route("/openapi.json", get(async || Json(&*DOCUMENT)))
}

fn document() -> Value {
    let mut schemas = Schemas::default();
    let mut error = Value::from(schema_for!(Error));
    error["properties"]["request_id"] = json!({"type": "string", "description": "As in the server's log and the header X-Request-Id."});
    let error = schemas.add("Error", error);
    let failure = json!({"type": "object", "properties": {"error": error}, "required": ["error"]});
    let failure = schemas.add("Failure", failure);
    let mut paths: Map<_, _> = served()
        .map(|op| {
            (
                format!("/v1/{}", op.name),
                json!({"post": describe(op, &mut schemas)}),
            )
        })
        .collect();
    let health = json!({"type": "object", "properties": {"ok": {"type": "boolean"}, "version": {"type": "string"}}});
    let health = json!({
        "operationId": "health",
        "summary": "Whether the server and its store are up.",
        "security": [],
        "responses": responses(schemas.add("Health", health)),
    });
    paths.insert("/health".into(), json!({"get": health}));
    let (about, version) = (env!("CARGO_PKG_DESCRIPTION"), env!("CARGO_PKG_VERSION"));
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Stillso", "description": about, "version": version},
        "security": [{"key": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer", "description": "See `stillso key`."}},
            "parameters": {"IdempotencyKey": {
                "name": "Idempotency-Key",
                "in": "header",
                "description": "The same as the field `idempotency_key`.",
                "schema": {"type": "string", "minLength": 1, "maxLength": stillso::limits::NAME},
            }},
            "responses": {"Failure": body("A failure, with a stable code and a next step.", failure)},
            "schemas": schemas.0,
        },
    })
}

fn describe(op: &OperationInfo, schemas: &mut Schemas) -> Value {
    let (mut request, reply) = (op.request_schema(), op.reply_schema());
    let about = request["description"]
        .as_str()
        .unwrap_or_default()
        .to_owned();
    let (summary, rest) = about.split_once("\n\n").unwrap_or((&about, ""));
    for (name, field) in Value::from(schema_for!(Scope))["properties"]
        .as_object()
        .into_iter()
        .flatten()
    {
        request["properties"][name] = field.clone();
    }
    let name: String = op.name.split('_').flat_map(capitalised).collect();
    let reply_name = reply["title"]
        .as_str()
        .map_or_else(|| format!("{name}Reply"), Into::into);
    let mut request = body(
        "The operation's fields, and those that name the space.",
        schemas.add(&format!("{name}Request"), request),
    );
    request["required"] = true.into();
    let idempotency = (op.effect != Effect::Read)
        .then(|| json!({"$ref": "#/components/parameters/IdempotencyKey"}));
    json!({
        "operationId": op.name,
        "summary": summary.replace('\n', " "),
        "description": format!("{rest}\n\nNeeds the role `{}`.", op.role).trim_start(),
        "x-role": op.role,
        "x-effect": op.effect,
        "x-reach": op.reach,
        "parameters": idempotency.as_slice(),
        "requestBody": request,
        "responses": responses(schemas.add(&reply_name, reply)),
    })
}

fn capitalised(word: &str) -> impl Iterator<Item = char> {
    word.chars().enumerate().map(|(at, letter)| {
        if at == 0 {
            letter.to_ascii_uppercase()
        } else {
            letter
        }
    })
}

fn body(description: &str, schema: Value) -> Value {
    json!({"description": description, "content": {"application/json": {"schema": schema}}})
}

fn responses(reply: Value) -> Value {
    json!({"200": body("The reply.", reply), "default": {"$ref": "#/components/responses/Failure"}})
}

/// The document's named schemas. A type that many operations use appears once.
#[derive(Default)]
struct Schemas(Map<String, Value>);

impl Schemas {
    /// Takes in a schema with its definitions, and gives a reference to it.
    fn add(&mut self, name: &str, mut root: Value) -> Value {
        let mut take = |keyword| {
            root.as_object_mut()
                .and_then(|root| root.shift_remove(keyword))
        };
        let [definitions, ..] = ["$defs", "$schema", "title"].map(&mut take);
        let definitions = definitions
            .as_ref()
            .and_then(Value::as_object)
            .into_iter()
            .flatten();
        let mut parts: Vec<_> = definitions
            .map(|(name, part)| (format!("#/$defs/{name}"), name.as_str(), part))
            .collect();
        parts.push(("#".into(), name, &root));

        // Two types may share a name. Renaming one changes the schemas that refer to it, so go round again.
        let mut names: HashMap<_, _> = parts
            .iter()
            .map(|(path, name, _)| (path.as_str(), component(name)))
            .collect();
        while let Some((path, ..)) = parts.iter().find(|(path, _, part)| {
            self.0
                .get(&names[path.as_str()])
                .is_some_and(|known| *known != relinked(part, &names))
        }) {
            names.entry(path).and_modify(|name| name.push('_'));
        }
        for (path, _, part) in &parts {
            self.0
                .insert(names[path.as_str()].clone(), relinked(part, &names));
        }
        relinked(&json!({"$ref": "#"}), &names)
    }
}

fn component(name: &str) -> String {
    name.chars()
        .filter(|letter| letter.is_ascii_alphanumeric() || *letter == '_')
        .collect()
}

fn relinked(schema: &Value, names: &HashMap<&str, String>) -> Value {
    let field = |(key, value): (&String, &Value)| match value
        .as_str()
        .and_then(|path| names.get(path))
    {
        Some(name) if key == "$ref" => (key.clone(), format!("#/components/schemas/{name}").into()),
        _ => (key.clone(), relinked(value, names)),
    };
    match schema {
        Value::Object(fields) => Value::Object(fields.iter().map(field).collect()),
        Value::Array(items) => items.iter().map(|item| relinked(item, names)).collect(),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_that_share_a_name_stay_apart() {
        let list =
            |kind| json!({"items": {"$ref": "#/$defs/Entry"}, "$defs": {"Entry": {"type": kind}}});
        let mut schemas = Schemas::default();
        let added = ["string", "integer", "string"]
            .map(|kind| schemas.add("List", list(kind))["$ref"].take());
        assert_eq!(
            added,
            ["List", "List_", "List"].map(|name| format!("#/components/schemas/{name}"))
        );
        assert_eq!(
            schemas.0["List_"]["items"]["$ref"],
            "#/components/schemas/Entry_"
        );
        assert_eq!(schemas.0["Entry_"]["type"], "integer");
    }
}
