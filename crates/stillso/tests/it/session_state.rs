//! What a session and a tenant carry into every prompt, and what `append` does beside storing messages.

use serde_json::json;
use stillso::{Caller, Role, limits};

use crate::context::{log, stock_turns};
use crate::prompts::*;
use crate::support::*;

#[test]
fn state_changes_by_merge_patch_and_only_from_the_expected_version() {
    on_every_store(|world| {
        let patch = |patch, version: u64| json!({"session": "s", "patch": patch, "expected_version": version});
        world.call(
            "set_state",
            patch(json!({"cart": {"lamp": 1, "bulb": 2}, "step": "pick"}), 0),
        );
        world.call(
            "set_state",
            patch(
                json!({"cart": {"bulb": null}, "step": {"pay": true, "x": null}}),
                1,
            ),
        );
        assert_eq!(
            world.refusal("set_state", patch(json!({"step": null}), 1)),
            "conflict"
        );
        assert_eq!(
            world.refusal(
                "set_state",
                patch(json!({"x": "x".repeat(limits::PROTECTED)}), 2)
            ),
            "too_large"
        );
        let expected = json!({"state": {"cart": {"lamp": 1}, "step": {"pay": true}}, "version": 2});
        assert_eq!(world.call("state", json!({"session": "s"})), expected);
    });
}

#[test]
fn a_turn_and_its_state_are_committed_together_or_not_at_all() {
    on_every_store(|world| {
        let turn = |text| json!({"session": "s", "messages": [user(text)], "state": {"n": 1}, "expected_version": 0});
        assert_eq!(
            world.call("append", turn("I live in Oslo."))["state_version"],
            1
        );
        assert_eq!(
            world.refusal("append", turn("I moved to Lisbon.")),
            "conflict"
        );
        assert_eq!(
            column(
                &world.call("messages", json!({"session": "s"}))["results"],
                "content"
            ),
            ["I live in Oslo."]
        );
        assert_eq!(world.active(), ["Oslo"]);
    });
}

#[test]
fn a_session_keeps_its_history_mode() {
    let world = World::sqlite(|_| {});
    log(&world, "s", stock_turns(0..3));
    let held = |mut mode: serde_json::Value| {
        (mode["session"], mode["messages"]) = (json!("s"), json!([user("Thanks.")]));
        world.call("append", mode);
        world.call(
            "context",
            json!({"session": "s", "budget": 9000, "query": ""}),
        )["messages"]
            .as_array()
            .unwrap()
            .len()
    };
    // The window would begin with a result whose call is outside it.
    assert_eq!(held(json!({"window": 3})), 2);
    assert_eq!(held(json!({})), 3);
    assert_eq!(held(json!({"history": "stateless"})), 0);
    assert_eq!(held(json!({"history": "full"})), 19);
}

#[test]
fn an_oversized_tool_result_moves_to_an_artifact() {
    on_every_store(|world| {
        let rows: String = (0..100_000).map(|n| format!("row {n} is fine\n")).collect();
        log(
            world,
            "s",
            vec![user("List the rows."), calling(&["a"]), result("a", &rows)],
        );
        let name = world.call("artifacts", json!({"session": "s"}))["results"][0]["name"].take();
        let reply = world.call("context", json!({"session": "s", "budget": 900}));
        let preview = reply["messages"][3]["content"].as_str().unwrap();
        assert!(
            [name.as_str().unwrap(), "read_artifact", "row 0 is"]
                .iter()
                .all(|part| preview.contains(part))
        );
        let last = world.call(
            "read_artifact",
            json!({"session": "s", "name": name, "from_line": 100_000}),
        );
        assert_eq!(last["text"], "row 99999 is fine\n");
        let message =
            world.call("messages", json!({"session": "s", "last": 1}))["results"][0]["item"].take();
        world.call("erase", json!({"id": message}));
        assert_eq!(
            world.refusal("read_artifact", json!({"session": "s", "name": name})),
            "not_found"
        );
    });
}

#[test]
fn rewinding_replaces_the_end_of_a_session_and_its_summaries() {
    on_every_store(|world| {
        log(world, "s", stock_turns(0..6));
        let ask = || {
            world.call(
                "context",
                json!({"session": "s", "budget": 2000, "history_share": 0, "query": "LMP-3?"}),
            )
        };
        assert!(sent(&ask()).contains("LMP-3?"));
        world.call(
            "append",
            json!({"session": "s", "messages": [user("Start over.")], "rewind_to": 10}),
        );
        let reply = ask();
        assert_sound(&reply, "openai", 11);
        assert!(
            sent(&reply).contains("LMP-1?") && !sent(&reply).contains("3 left"),
            "{reply}"
        );
        assert_eq!(world.call("verify", json!({}))["ok"], true);
    });
}

#[test]
fn instructions_are_versioned_capped_and_an_admins_to_set() {
    on_every_store(|world| {
        world.call("set_instructions", json!({"text": "Be kind."}));
        assert_eq!(
            world.call(
                "set_instructions",
                json!({"text": "Be brief.", "expected_version": 1})
            )["version"],
            2
        );
        assert_eq!(
            world.refusal(
                "set_instructions",
                json!({"text": "x", "expected_version": 1})
            ),
            "conflict"
        );
        assert_eq!(
            world.refusal(
                "set_instructions",
                json!({"text": "x".repeat(limits::PROTECTED + 1)})
            ),
            "too_large"
        );
        let mut writer = Caller::owner("writer");
        writer.role = Role::Writer;
        assert!(
            world
                .call_as(&writer, "set_instructions", json!({"text": "x"}))
                .is_err()
        );
        assert_eq!(
            world
                .call_as(&writer, "instructions", json!({"version": 1}))
                .unwrap()["text"],
            "Be kind."
        );
        let prompt = |tenant| {
            world.call(
                "context",
                json!({"tenant": tenant, "user": "u", "budget": 99}),
            )["messages"]
                .take()
        };
        assert_eq!(
            (prompt("default"), prompt("other")),
            (
                json!([{"role": "system", "content": "Be brief."}]),
                json!([])
            )
        );
    });
}

#[test]
fn critical_facts_are_capped() {
    let world = World::sqlite(|_| {});
    let fact = |name: &str, size, critical| json!({"facts": [{"attribute": name, "value": name.repeat(size), "critical": critical, "cardinality": "one"}]});
    world.call("remember", fact("a", 10_000, true));
    assert_eq!(
        world.refusal("remember", fact("b", 10_000, true)),
        "too_large"
    );
    world.call("remember", fact("a", 11_000, true));
    let id = world.call("remember", fact("b", 10_000, false))["changes"][0]["fact"]["id"].take();
    assert_eq!(
        world.refusal("edit", json!({"id": id, "critical": true})),
        "too_large"
    );
}

#[test]
fn a_rewind_that_is_sent_again_keeps_its_own_message() {
    crate::doubles::quickly(|world| {
        world.chat("s", &[("assistant", "one"), ("assistant", "two")]);
        let again = json!([{"role": "assistant", "content": "three", "key": "k"}]);
        for _ in 0..2 {
            world.call(
                "append",
                json!({"session": "s", "rewind_to": 1, "messages": again}),
            );
        }
        assert_eq!(
            world.list("messages", json!({"session": "s"}), "content"),
            ["one", "three"]
        );
    });
}
