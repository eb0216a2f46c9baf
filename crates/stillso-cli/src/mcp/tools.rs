//! Which operations does a model see, and with which fields?
//!
//! Tools are rows of the table of operations. Their schemas are paid for in every prompt, so the default set
//! is small and trimmed. No tool has a field that names a space.

use std::sync::LazyLock;

use rmcp::model::ToolAnnotations;
use stillso::ops::{
    Effect, OPERATIONS, Operation, Reach, Release, Share, Tool, Withheld, operation,
};

/// The default tools, and the fields that each shows.
const DEFAULT: &[(&str, &[&str])] = &[
    (
        "remember",
        &[
            "text",
            "at",
            "this_branch",
            "file",
            "facts",
            "facts.subject",
            "facts.attribute",
            "facts.scope",
            "facts.value",
            "facts.cardinality",
            "facts.replaces",
            "facts.personal",
        ],
    ),
    (
        "recall",
        &["query", "kinds", "limit", "as_of", "all_projects"],
    ),
    ("answer", &["query", "as_of"]),
    ("facts", &["limit", "cursor"]),
    ("history", &["subject", "attribute", "cursor"]),
    ("related", &["entity", "attribute", "direction", "depth"]),
    ("check", &["id", "subject", "attribute", "scope"]),
    ("forget", &["id", "query", "void"]),
    ("note", &["text", "tags"]),
    ("learn", &["task", "text", "outcome"]),
    ("feedback", &["id", "helped"]),
    ("create_artifact", &["name", "text", "overwrite"]),
    ("read_artifact", &["name", "from_line", "to_line", "offset"]),
    ("edit_artifact", &["name", "text", "old"]),
];

/// The writes that can replace a text, and keep no history of it.
const OVERWRITING: [&str; 4] = [
    "create_artifact",
    "edit_artifact",
    "rename_artifact",
    "set_state",
];

static FEW: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    DEFAULT
        .iter()
        .filter_map(|&(name, fields)| Some(Tool::mcp(operation(name).ok()?, Some(fields))))
        .collect()
});

/// A connection is one user's, so it cannot reach a tenant or the store. What an erasure withheld, and sharing, are for
/// people alone.
static ALL: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let reachable = OPERATIONS
        .iter()
        .filter(|op| matches!(op.reach, Reach::Space | Reach::Spaces))
        .filter(|op| ![Withheld::NAME, Release::NAME, Share::NAME].contains(&op.name));
    reachable.map(|op| Tool::mcp(op, None)).collect()
});

pub(super) fn offers(all: bool) -> &'static [Tool] {
    if all { &ALL } else { &FEW }
}

/// A tool as `tools/list` gives it.
pub(super) fn listed(tool: &Tool) -> rmcp::model::Tool {
    let op = tool.operation();
    let hints = ToolAnnotations::new()
        .read_only(op.effect == Effect::Read)
        .destructive(op.effect == Effect::Remove || OVERWRITING.contains(&op.name))
        .open_world(false);
    rmcp::model::Tool::new(
        op.name,
        tool.description().to_owned(),
        tool.schema().clone(),
    )
    .with_annotations(hints)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;
    use stillso::Scope;

    use super::{DEFAULT, FEW, listed};

    #[test]
    fn a_default_tool_takes_only_the_fields_that_it_shows() {
        let request = |tool: &str, arguments: Value| {
            let offer = FEW
                .iter()
                .find(|offer| offer.operation().name == tool)
                .unwrap();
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
            let schema = listed(offer).schema_as_json_value();
            for field in *fields {
                let path = format!(
                    "/properties/{}/type",
                    field.replace('.', "/items/properties/")
                );
                assert!(schema.pointer(&path).is_some(), "{name} has no {field}");
            }
        }
    }
}
