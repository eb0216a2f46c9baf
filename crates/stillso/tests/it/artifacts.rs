//! Artifacts, and the tools through which a model reaches them.

use serde_json::{Value, json};
use stillso::{Caller, Role};

use crate::prompts::sent;
use crate::support::*;

/// A request about the artifact `plan.md` of the session `s`, unless `fields` says otherwise.
fn about(fields: Value) -> Value {
    let mut request = json!({"session": "s", "name": "plan.md"});
    request
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    request
}

fn text(world: &World) -> Value {
    world.call("read_artifact", about(json!({})))["text"].take()
}

#[test]
fn an_artifact_is_written_edited_searched_renamed_and_deleted() {
    on_every_store(|world| {
        world.call("create_artifact", about(json!({"text": "one\nthree"})));
        world.call(
            "edit_artifact",
            about(json!({"text": "two", "after_line": 1})),
        );
        world.call("edit_artifact", about(json!({"text": "four"})));
        world.call("edit_artifact", about(json!({"text": "1", "old": "one"})));
        assert_eq!(text(world), "1\ntwo\nthree\nfour");
        assert_eq!(
            world.call(
                "read_artifact",
                about(json!({"from_line": 2, "to_line": 3}))
            )["text"],
            "two\nthree\n"
        );
        let found = world.call(
            "grep_artifacts",
            json!({"session": "s", "pattern": "^t", "limit": 1}),
        );
        assert_eq!(
            found,
            json!({"results": [{"name": "plan.md", "line": 2, "text": "two"}], "left_out": 1})
        );
        assert!(
            sent(&world.call("context", json!({"session": "s", "budget": 200})))
                .contains("plan.md (16 bytes)")
        );
        for elsewhere in [json!({"session": "t"}), json!({"user": "other"})] {
            assert_eq!(
                world.refusal("read_artifact", about(elsewhere)),
                "not_found"
            );
        }
        world.call("rename_artifact", about(json!({"to": "done/plan.md"})));
        assert_eq!(
            column(
                &world.call("artifacts", json!({"session": "s"}))["results"],
                "name"
            ),
            ["done/plan.md"]
        );
        world.call("delete_artifact", about(json!({"name": "done/plan.md"})));
        assert_eq!(
            world.call("artifacts", json!({"session": "s"}))["results"],
            json!([])
        );
    });
}

#[test]
fn bad_requests_are_refused_and_write_nothing() {
    let world = World::sqlite(|_| {});
    world.call("create_artifact", about(json!({"text": "aaa b b"})));
    for (op, fields, code) in [
        ("create_artifact", json!({"text": "x"}), "conflict"),
        (
            "create_artifact",
            json!({"text": "x", "name": "../plan.md"}),
            "invalid_request",
        ),
        (
            "create_artifact",
            json!({"text": "x", "name": "/plan.md"}),
            "invalid_request",
        ),
        (
            "rename_artifact",
            json!({"to": "a/../b"}),
            "invalid_request",
        ),
        (
            "edit_artifact",
            json!({"text": "x", "old": "b"}),
            "invalid_request",
        ),
        (
            "edit_artifact",
            json!({"text": "x", "old": "aa"}),
            "invalid_request",
        ),
        (
            "edit_artifact",
            json!({"text": "x", "old": ""}),
            "invalid_request",
        ),
        (
            "edit_artifact",
            json!({"text": "x", "after_line": 2}),
            "invalid_request",
        ),
        (
            "edit_artifact",
            json!({"text": "x".repeat(6 << 20), "old": "a", "all": true}),
            "too_large",
        ),
        ("read_artifact", json!({"from_line": 0}), "invalid_request"),
        ("read_artifact", json!({"offset": 99}), "invalid_request"),
        (
            "grep_artifacts",
            json!({"pattern": "(a"}),
            "invalid_request",
        ),
        (
            "grep_artifacts",
            json!({"pattern": "(a{999}){999}"}),
            "invalid_request",
        ),
    ] {
        assert_eq!(world.refusal(op, about(fields)), code, "{op}");
    }
    assert_eq!(text(&world), "aaa b b");
    assert_eq!(
        column(
            &world.call("artifacts", json!({"session": "s"}))["results"],
            "name"
        ),
        ["plan.md"]
    );
}

#[test]
fn one_long_line_is_read_in_parts() {
    let world = World::sqlite(|_| {});
    let long = "青禾书店".repeat(2500);
    world.call("create_artifact", about(json!({"text": long})));
    let (mut parts, mut offset) = (Vec::new(), json!(0));
    while !offset.is_null() {
        let part = world.call(
            "read_artifact",
            about(json!({"offset": offset, "max_bytes": 10_001})),
        );
        parts.push(part["text"].as_str().unwrap().to_owned());
        offset = part["next_offset"].clone();
    }
    assert_eq!((parts.len(), parts.concat()), (4, long));
}

#[test]
fn an_indexed_artifact_is_recalled_in_a_later_session() {
    let world = World::sqlite(|_| {});
    world.call(
        "create_artifact",
        about(json!({"text": "The migration starts with the billing tables."})),
    );
    world.call("index_artifact", about(json!({})));
    let request =
        json!({"session": "later", "query": "Where does the migration start?", "budget": 500});
    assert!(sent(&world.call("context", request)).contains("billing tables"));
}

#[test]
fn tools_have_plain_schemas_in_both_shapes() {
    let world = World::sqlite(|_| {});
    let openai = world.call("tools", json!({}))["tools"].take();
    let anthropic = world.call("tools", json!({"format": "anthropic"}))["tools"].take();
    for (one, other) in openai
        .as_array()
        .unwrap()
        .iter()
        .zip(anthropic.as_array().unwrap())
    {
        assert_eq!(one["function"]["parameters"], other["input_schema"]);
        let fields = other["input_schema"]["properties"].as_object().unwrap();
        assert!(
            other["description"].is_string()
                && fields.values().all(|field| field["type"].is_string())
        );
        assert!(!fields.contains_key("session") && !fields.contains_key("user"));
    }
    assert_eq!(
        anthropic[4]["input_schema"]["properties"]["from_line"]["type"],
        "integer"
    );
}

#[test]
fn a_models_calls_run_with_the_callers_rights_and_its_mistakes_go_back_to_it() {
    let world = World::sqlite(|_| {});
    let request = |name: &str, arguments: Value| json!({"session": "s", "name": name, "arguments": arguments});
    let run = |name, arguments| world.call("call_tool", request(name, arguments));
    let fact = world.set("home", "Lisbon")["fact"]["id"].clone();
    assert_eq!(
        run(
            "create_artifact",
            json!(r#"{"name": "plan.md", "text": "go"}"#)
        )["is_error"],
        false
    );
    assert_eq!(text(&world), "go");
    let recalled = run("recall", json!({"query": "Where is my home?"}))["content"].to_string();
    assert!(
        recalled.contains("Lisbon") && recalled.contains(fact.as_str().unwrap()),
        "{recalled}"
    );
    for (name, arguments) in [
        ("erase", json!({"all": true})),
        ("recall", json!({"query": "home", "user": "other"})),
        ("read_artifact", json!("{\"name\": ")),
        ("read_artifact", json!({"name": "missing"})),
    ] {
        assert_eq!(run(name, arguments)["is_error"], true, "{name}");
    }
    let mut reader = Caller::owner("reader");
    reader.role = Role::Reader;
    assert_eq!(
        world
            .call_as(&reader, "call_tool", request("forget", json!({"id": fact})))
            .unwrap()["is_error"],
        true
    );
    assert_eq!(world.active(), ["Lisbon"]);
    run("forget", json!({"id": fact}));
    assert!(world.active().is_empty());
}
