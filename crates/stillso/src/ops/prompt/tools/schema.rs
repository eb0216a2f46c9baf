//! What JSON Schema does every provider and MCP client accept?
//!
//! A small dialect: no references, no formats and no unions with null. Clients drop a tool, or the whole
//! server, over any of those. The engine checks each request itself, so a looser schema lets nothing through.

use serde_json::{Map, Value, json};

/// A recursive type is cut off at this depth.
const DEPTH: usize = 10;

/// What becomes of the line breaks in a description.
#[derive(Clone, Copy)]
pub(super) enum Lines {
    Kept,
    Joined,
}

/// `root` in the small dialect.
pub(super) fn plain(root: &Value, lines: Lines) -> Value {
    simplify(root, root, lines, DEPTH).into()
}

fn simplify(schema: &Value, root: &Value, lines: Lines, room: usize) -> Map<String, Value> {
    let (Some(keywords), Some(room)) = (schema.as_object(), room.checked_sub(1)) else {
        return Map::new();
    };
    let inner = |schema: &Value| simplify(schema, root, lines, room);
    let target = schema["$ref"]
        .as_str()
        .and_then(|path| root.pointer(path.strip_prefix('#')?));
    let mut plain = target.map(inner).unwrap_or_default();
    if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        plain.extend(union(
            choices
                .iter()
                .filter(|choice| choice["type"] != "null")
                .map(inner)
                .collect(),
        ));
    }
    for (keyword, value) in keywords {
        let (keyword, value) = match (keyword.as_str(), value) {
            ("type", Value::Array(types)) => match without(types, &json!("null")).as_slice() {
                [only] => ("type", only.clone()),
                _ => continue,
            },
            ("enum", Value::Array(values)) => ("enum", without(values, &Value::Null).into()),
            ("const", _) => ("enum", json!([value])),
            ("description", Value::String(text)) => match lines {
                Lines::Kept => ("description", value.clone()),
                Lines::Joined => (
                    "description",
                    text.split_whitespace().collect::<Vec<_>>().join(" ").into(),
                ),
            },
            ("items", _) => ("items", inner(value).into()),
            ("properties", Value::Object(fields)) => (
                "properties",
                fields
                    .iter()
                    .map(|(name, field)| (name.clone(), Value::from(inner(field))))
                    .collect(),
            ),
            (keyword @ ("type" | "required"), _) => (keyword, value.clone()),
            _ => continue,
        };
        plain.insert(keyword.into(), value);
    }
    if plain.get("type").is_some_and(|kind| kind == "array") {
        plain.entry("items").or_insert(json!({}));
    }
    plain
}

fn without(values: &[Value], unwanted: &Value) -> Vec<Value> {
    values
        .iter()
        .filter(|value| *value != unwanted)
        .cloned()
        .collect()
}

/// One schema for several choices. Lists of words become one list.
fn union(mut choices: Vec<Map<String, Value>>) -> Map<String, Value> {
    if choices.len() == 1 {
        return choices.remove(0);
    }
    let words: Option<Vec<_>> = choices
        .iter()
        .map(|choice| choice.get("enum")?.as_array().cloned())
        .collect();
    match words {
        Some(words) => Map::from_iter([
            ("type".into(), "string".into()),
            ("enum".into(), words.concat().into()),
        ]),
        None => Map::from_iter([("anyOf".into(), choices.into())]),
    }
}

/// Drops the fields whose paths `keep` refuses. A field of a list's items has a path like `facts.value`.
pub(super) fn trim(schema: &mut Value, prefix: &str, keep: &dyn Fn(&str) -> bool) {
    if let Some(items) = schema.get_mut("items") {
        trim(items, prefix, keep);
    }
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|name| keep(&format!("{prefix}{}", name.as_str().unwrap_or_default())));
    }
    if let Some(Value::Object(fields)) = schema.get_mut("properties") {
        fields.retain(|name, field| {
            trim(field, &format!("{prefix}{name}."), keep);
            keep(&format!("{prefix}{name}"))
        });
    }
}

/// Asks for text wherever any JSON would do, as some models' APIs refuse a field that has no type.
pub(super) fn typed(schema: &mut Value) {
    let Value::Object(keywords) = schema else {
        return;
    };
    if !keywords.contains_key("anyOf") {
        keywords.entry("type").or_insert("string".into());
    }
    keywords.get_mut("items").into_iter().for_each(typed);
    keywords
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(Map::values_mut)
        .for_each(typed);
}

/// A typed schema as a provider's function takes it: only `fields`, in that order, each a type and a description.
pub(super) fn closed(schema: &Value, fields: &[&str]) -> Value {
    let property = |name: &&str| {
        let field = &schema["properties"][name];
        let mut plain = json!({"type": field["type"].as_str().unwrap_or("string")});
        if let Some(description) = field.get("description") {
            plain["description"] = description.clone();
        }
        (name.to_string(), plain)
    };
    let properties: Map<_, _> = fields.iter().map(property).collect();
    let required: Vec<_> = fields
        .iter()
        .filter(|name| requires(schema, name))
        .collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

pub(super) fn requires(schema: &Value, field: &str) -> bool {
    schema["required"]
        .as_array()
        .is_some_and(|names| names.iter().any(|name| name == field))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Lines, plain};

    #[test]
    fn references_nulls_and_formats_go_and_fields_of_the_same_names_stay() {
        let schema = json!({
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "type": "object",
            "properties": {
                "format": {"type": ["integer", "null"], "format": "uint"},
                "size": {"description": "How\nbig.", "anyOf": [{"$ref": "#/$defs/Size"}, {"type": "null"}]},
                "parent": {"$ref": "#"},
            },
            "$defs": {"Size": {"description": "A size.", "oneOf": [{"enum": ["s", "m"]}, {"const": "l"}]}},
        });
        let plain = plain(&schema, Lines::Joined);
        assert_eq!(plain["properties"]["format"], json!({"type": "integer"}));
        let size = json!({"type": "string", "enum": ["s", "m", "l"], "description": "How big."});
        assert_eq!(plain["properties"]["size"], size);
        assert!(!plain.to_string().contains('$'));
    }
}
