//! How does an operation become a model's tool?
//!
//! A [`Tool`] is a row of the table of operations and the fields of it that a model may give. From those come the
//! schema that the model is shown, and the request that its arguments become. The model never names the space: its
//! host does. Which tools there are is data, kept by whoever offers them.

use serde_json::{Map, Value, json};

use super::schema::{self, Lines};
use crate::engine::OperationInfo;
use crate::model::{Error, Result, Scope};

/// Fields that are not the model's to set, beside those that name the space.
const WITHHELD: [&str; 3] = ["origin", "wait", "near"];

fn reserved() -> impl Iterator<Item = &'static str> {
    Scope::FIELDS.into_iter().chain(WITHHELD)
}

/// An operation as a model's tool.
pub struct Tool {
    op: &'static OperationInfo,
    offered: Offered,
    description: String,
    schema: Map<String, Value>,
    needs_session: bool,
    /// The reply can list slots like those written, so that the model reuses their names.
    shows_near: bool,
}

/// How a tool is offered, and with which fields. A field of a list's items has a path like `facts.value`.
#[derive(Clone, Copy)]
enum Offered {
    /// To a provider, as a function with flat fields.
    Function(&'static [&'static str]),
    /// Over MCP, with some fields or all.
    Mcp(Option<&'static [&'static str]>),
}

impl Tool {
    /// `op` as an MCP tool that shows only `fields`, or with `None` all that a model may set. A field of a list's
    /// items is named like `facts.value`. Arguments that a model has filled with nothing count as left out.
    pub fn mcp(op: &'static OperationInfo, fields: Option<&'static [&'static str]>) -> Self {
        Self::new(op, Offered::Mcp(fields))
    }

    /// `op` as a function in a provider's API.
    pub(super) fn function(op: &'static OperationInfo, fields: &'static [&'static str]) -> Self {
        Self::new(op, Offered::Function(fields))
    }

    fn new(op: &'static OperationInfo, offered: Offered) -> Self {
        let (shown, lines) = match offered {
            Offered::Function(fields) => (Some(fields), Lines::Kept),
            Offered::Mcp(fields) => (fields, Lines::Joined),
        };
        let mut schema = schema::plain(&op.request_schema(), lines);
        let description = schema["description"].as_str().unwrap_or(op.name).to_owned();
        let shows_near = schema["properties"].get("near").is_some();
        let needs_session = schema::requires(&schema, "session");
        if let Some(Value::Array(required)) = schema.get_mut("required") {
            required.retain(|name| name != "session");
        }
        schema::trim(&mut schema, "", &|path| {
            shown.is_none_or(|shown| shown.contains(&path)) && reserved().all(|name| name != path)
        });
        if shown.is_some() {
            schema::typed(&mut schema);
        }
        if let Offered::Function(fields) = offered {
            schema = schema::closed(&schema, fields);
        }
        let mut schema = schema.as_object().cloned().unwrap_or_default();
        schema.entry("properties").or_insert(Map::new().into());
        schema.shift_remove("description");
        Self {
            op,
            offered,
            description,
            schema,
            needs_session,
            shows_near,
        }
    }

    /// The operation that it runs, whose name is the tool's too.
    pub fn operation(&self) -> &'static OperationInfo {
        self.op
    }

    /// What the model is told that it does.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The JSON Schema of its arguments, with no references, formats or unions with null.
    pub fn schema(&self) -> &Map<String, Value> {
        &self.schema
    }

    /// The request for [`Engine::call`](crate::Engine::call): the model's `arguments` in the space `scope`, and in
    /// `session` if the operation needs one and is given none. A field that the model was not shown is an error.
    pub fn request(
        &self,
        mut arguments: Map<String, Value>,
        scope: &Scope,
        session: &str,
    ) -> Result<Value> {
        unquote(&mut arguments, &self.schema);
        match self.offered {
            Offered::Function(fields) if unoffered(&arguments, fields).is_some() => {
                return Err(unsuitable(fields));
            }
            Offered::Function(_) => {}
            Offered::Mcp(fields) => {
                drop_blanks(&mut arguments);
                check_named(&arguments, fields)?;
            }
        }
        if self.needs_session {
            arguments.entry("session").or_insert(session.into());
        }
        if self.shows_near {
            arguments.insert("near".into(), true.into());
        }
        if let Value::Object(scope) = json!(scope) {
            arguments.extend(scope);
        }
        Ok(arguments.into())
    }
}

/// How a function refuses its arguments.
pub(super) fn unsuitable(fields: &[&str]) -> Error {
    let hint = format!(
        "Give a JSON object with only these fields: {}.",
        fields.join(", ")
    );
    Error::invalid("the arguments do not suit the tool", hint)
}

/// Refuses the first field that the model may not give, by its name.
fn check_named(arguments: &Map<String, Value>, shown: Option<&[&str]>) -> Result<()> {
    if let Some(name) = reserved().find(|name| arguments.contains_key(*name)) {
        return Err(Error::invalid(
            format!("a tool cannot set `{name}`"),
            "Leave it out: the connection sets it.",
        ));
    }
    match shown.and_then(|shown| unoffered(arguments, shown)) {
        Some(name) => Err(Error::invalid(
            format!("this tool has no field `{name}`"),
            "Use the fields of its schema.",
        )),
        None => Ok(()),
    }
}

/// A field that the operation may well have, but that the model was not shown.
fn unoffered(arguments: &Map<String, Value>, shown: &[&str]) -> Option<String> {
    let facts = arguments.get("facts").and_then(Value::as_array);
    let nested = facts
        .into_iter()
        .flatten()
        .filter_map(Value::as_object)
        .flat_map(Map::keys)
        .map(|name| format!("facts.{name}"));
    let mut paths = arguments.keys().cloned().chain(nested);
    paths.find(|path| !shown.contains(&path.as_str()))
}

/// Models often fill the fields that they mean to leave out with nothing.
fn drop_blanks(fields: &mut Map<String, Value>) {
    let meant = |name: &str, value: &Value| match value {
        Value::Null => name == "value",
        Value::String(text) => {
            !text.is_empty()
                || ![
                    "subject", "scope", "cursor", "replaces", "id", "at", "as_of",
                ]
                .contains(&name)
        }
        Value::Array(items) => !items.is_empty() || !["facts", "kinds"].contains(&name),
        _ => true,
    };
    fields.retain(|name, value| meant(name, value));
    let facts = fields
        .get_mut("facts")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten();
    facts.filter_map(Value::as_object_mut).for_each(drop_blanks);
}

/// Some clients send a number, a switch or a list as a string. Where the field takes no string, that has one meaning.
fn unquote(arguments: &mut Map<String, Value>, schema: &Map<String, Value>) {
    for (name, value) in arguments {
        let Some(field) = schema.get("properties").and_then(|fields| fields.get(name)) else {
            continue;
        };
        let meant = value
            .as_str()
            .and_then(|text| serde_json::from_str::<Value>(text).ok());
        match (field["type"].as_str(), meant) {
            (Some("integer" | "number"), Some(meant @ Value::Number(_)))
            | (Some("boolean"), Some(meant @ Value::Bool(_)))
            | (Some("array"), Some(meant @ Value::Array(_)))
            | (Some("object"), Some(meant @ Value::Object(_))) => *value = meant,
            _ => {}
        }
        let items = value
            .as_array_mut()
            .into_iter()
            .flatten()
            .filter_map(Value::as_object_mut);
        for (item, schema) in items.zip(field["items"].as_object().into_iter().cycle()) {
            unquote(item, schema);
        }
    }
}
