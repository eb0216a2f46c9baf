//! Which operations does a model see, and with which fields?
//!
//! Tools are rows of the table of operations. Their schemas are paid for in every prompt, so the default set
//! is small and trimmed. No tool has a field that names a space.

use std::sync::LazyLock;

use rmcp::model::{Tool, ToolAnnotations};
use schemars::schema_for;
use serde_json::{Map, Value};
use stillso::ops::{Effect, OPERATIONS, OperationInfo, Reach};
use stillso::{Error, Result, Scope};

use super::schema::{plain, trim, typed};

/// The default tools, and the fields that each shows.
const DEFAULT: &[(&str, &str)] = &[
    (
        "remember",
        "text at facts facts.subject facts.attribute facts.scope facts.value facts.cardinality \
         facts.replaces facts.personal",
    ),
    ("recall", "query kinds limit as_of"),
    ("answer", "query as_of"),
    ("facts", "limit cursor"),
    ("history", "subject attribute cursor"),
    ("related", "entity attribute direction depth"),
    ("check", "id subject attribute scope"),
    ("forget", "id query void"),
    ("note", "text tags"),
    ("create_artifact", "name text overwrite"),
    ("read_artifact", "name from_line to_line offset"),
    ("edit_artifact", "name text old"),
];

/// Fields that are not the model's to set, beside those that name the space.
const WITHHELD: [&str; 3] = ["origin", "wait", "near"];

static RESERVED: LazyLock<Vec<String>> = LazyLock::new(|| {
    let scope = Value::from(schema_for!(Scope));
    let scope = scope["properties"]
        .as_object()
        .into_iter()
        .flat_map(Map::keys)
        .cloned();
    scope.chain(WITHHELD.map(String::from)).collect()
});

static FEW: LazyLock<Vec<Offer>> = LazyLock::new(|| {
    let offer = |(name, fields): &(&str, &'static str)| {
        Some(Offer::new(
            stillso::ops::operation(name).ok()?,
            Some(fields),
        ))
    };
    DEFAULT.iter().filter_map(offer).collect()
});

/// A connection is one user's, so it cannot reach a tenant or the store.
static ALL: LazyLock<Vec<Offer>> = LazyLock::new(|| {
    let reachable = OPERATIONS
        .iter()
        .filter(|op| matches!(op.reach, Reach::Space | Reach::Spaces));
    reachable.map(|op| Offer::new(op, None)).collect()
});

pub(super) fn offers(all: bool) -> &'static [Offer] {
    if all { &ALL } else { &FEW }
}

/// An operation as a tool.
pub(super) struct Offer {
    pub op: &'static OperationInfo,
    pub tool: Tool,
    /// The only fields that it takes, if not all.
    shown: Option<&'static str>,
    needs_session: bool,
    /// The reply can list slots like those written, so that the model reuses their names.
    shows_near: bool,
}

impl Offer {
    fn new(op: &'static OperationInfo, shown: Option<&'static str>) -> Self {
        let mut schema = plain(&op.request_schema());
        let shows_near = schema["properties"].get("near").is_some();
        let mut needs_session = false;
        if let Some(Value::Array(required)) = schema.get_mut("required") {
            needs_session = required.iter().any(|name| name == "session");
            required.retain(|name| name != "session");
        }
        trim(&mut schema, "", &|path| {
            let is_shown = shown.is_none_or(|shown| shown.split(' ').any(|field| field == path));
            is_shown && !RESERVED.iter().any(|name| name == path)
        });
        if shown.is_some() {
            typed(&mut schema);
        }
        let mut schema = schema.as_object().cloned().unwrap_or_default();
        schema.entry("properties").or_insert(Map::new().into());
        let about = schema.shift_remove("description");
        let hints = ToolAnnotations::new()
            .read_only(op.effect == Effect::Read)
            .destructive(op.effect == Effect::Remove);
        let tool = Tool::new(
            op.name,
            about
                .as_ref()
                .and_then(Value::as_str)
                .unwrap_or(op.name)
                .to_owned(),
            schema,
        );
        Self {
            op,
            tool: tool.with_annotations(hints.open_world(false)),
            shown,
            needs_session,
            shows_near,
        }
    }

    /// The model's arguments, with what the connection decides.
    pub fn request(
        &self,
        mut arguments: Map<String, Value>,
        scope: &Scope,
        session: &str,
    ) -> Result<Value> {
        drop_blanks(&mut arguments);
        if let Some(name) = RESERVED.iter().find(|name| arguments.contains_key(*name)) {
            return Err(Error::invalid(
                format!("a tool cannot set `{name}`"),
                "Leave it out: the connection sets it.",
            ));
        }
        if let Some(name) = self.unoffered(&arguments) {
            return Err(Error::invalid(
                format!("this tool has no field `{name}`"),
                "Use the fields of its schema.",
            ));
        }
        if self.needs_session {
            arguments.entry("session").or_insert(session.into());
        }
        if self.shows_near {
            arguments.insert("near".into(), true.into());
        }
        if let Value::Object(scope) = serde_json::json!(scope) {
            arguments.extend(scope);
        }
        Ok(arguments.into())
    }

    /// A field that the operation may well have, but that the model was not shown.
    fn unoffered(&self, arguments: &Map<String, Value>) -> Option<String> {
        let shown = self.shown?;
        let facts = arguments
            .get("facts")
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_object);
        let mut paths = arguments.keys().cloned().chain(
            facts
                .flat_map(Map::keys)
                .map(|name| format!("facts.{name}")),
        );
        paths.find(|path| shown.split(' ').all(|field| field != path))
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_default_tool_takes_only_the_fields_that_it_shows() {
        let request = |tool: &str, arguments: Value| {
            let offer = FEW.iter().find(|offer| offer.op.name == tool).unwrap();
            offer.request(
                arguments.as_object().cloned().unwrap(),
                &Scope::user("ana"),
                "s",
            )
        };
        assert!(request("forget", serde_json::json!({"filter": "true"})).is_err());
        assert!(
            request(
                "remember",
                serde_json::json!({"facts": [{"value": 1, "critical": true}]})
            )
            .is_err()
        );
        let blank = request(
            "remember",
            serde_json::json!({"facts": [{"subject": "", "value": 1}], "at": ""}),
        )
        .unwrap();
        assert_eq!(
            (&blank["facts"], blank.get("at")),
            (&serde_json::json!([{"value": 1}]), None)
        );
    }

    #[test]
    fn every_default_tool_and_field_exists() {
        assert_eq!(FEW.len(), DEFAULT.len());
        for (offer, (name, fields)) in FEW.iter().zip(DEFAULT) {
            let schema = offer.tool.schema_as_json_value();
            for field in fields.split(' ') {
                let path = format!(
                    "/properties/{}/type",
                    field.replace('.', "/items/properties/")
                );
                assert!(schema.pointer(&path).is_some(), "{name} has no {field}");
            }
        }
    }
}
