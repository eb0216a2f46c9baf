//! Policies, the directory, and checking a fact before acting on it.

use serde_json::{Value, json};

use crate::furnished::{furnish, hers, ours};
use crate::support::{World, column, on_every_store};

#[test]
fn every_version_of_the_policy_is_kept() {
    on_every_store(|world| {
        let naming = |name| json!({"policy": {"attributes": [{"name": name}]}});
        assert_eq!(world.call("policy", json!({}))["version"], 0);
        let versions = ["dose", "dose", "ward"]
            .map(|name| world.call("set_policy", naming(name))["version"].clone());
        assert_eq!(versions, [1, 1, 2]);
        assert_eq!(
            world.refusal("set_policy", json!({"policy": {}, "expected_version": 1})),
            "conflict"
        );
        assert_eq!(
            world.call("policy", json!({}))["policy"]["attributes"][0]["name"],
            "ward"
        );
        assert_eq!(
            world.call("policy", json!({"version": 1}))["policy"]["attributes"][0]["name"],
            "dose"
        );
        assert_eq!(world.refusal("policy", json!({"version": 3})), "not_found");
        assert_eq!(
            world.call("policy", json!({"tenant": "rival"}))["version"],
            0
        );
    });
}

#[test]
fn a_policy_that_would_not_do_what_it_says_is_refused() {
    let world = World::sqlite(|_| {});
    for policy in [
        json!({"attributes": [{"name": " "}]}),
        json!({"attributes": [{"name": "dose", "gate": true}]}),
        json!({"attributes": [{"name": "ward"}, {"name": "unit", "aliases": ["ＷＡＲＤ"]}]}),
        json!({"attributes": [{"name": "dose"}, {"name": "dosage", "gated": true}]}),
        json!({"sources": {"propose_only": ["agents"]}}),
        json!({"sources": {"rank": ["actor:"]}}),
        json!({"sources": {"rank": ["agent", "stated", "agent"]}}),
        json!({"retention": {"message_days": 0}}),
    ] {
        assert_eq!(
            world.refusal("set_policy", json!({"policy": policy})),
            "invalid_request",
            "{policy}"
        );
    }
}

#[test]
fn the_example_policies_load_and_gate_what_they_name() {
    on_every_store(|world| {
        for (example, gated) in [
            ("clinic", "allergies"),
            ("support-desk", "email"),
            ("coding-agent", "prod database"),
        ] {
            let path = format!(
                "{}/../../examples/policies/{example}.json",
                env!("CARGO_MANIFEST_DIR")
            );
            let policy: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
            world.call("set_policy", json!({"policy": policy}));
            assert_eq!(world.set(gated, "something")["action"], "flagged");
            assert_eq!(world.set(example, "something")["action"], "added");
        }
    });
}

#[test]
fn spaces_and_stats_count_what_is_in_reach() {
    on_every_store(|world| {
        let her = world.engine.authenticate(&furnish(world)).unwrap();
        world.call(
            "put",
            hers(json!({"agent": "planner", "key": "k", "value": 1})),
        );
        world.set("room", "12");
        let page = world.call("spaces", ours(json!({"limit": 2})));
        let rest = world.call(
            "spaces",
            ours(json!({"limit": 2, "cursor": page["cursor"]})),
        );
        let listed = [
            page["results"].as_array().unwrap().clone(),
            rest["results"].as_array().unwrap().clone(),
        ]
        .concat();
        assert_eq!((listed.len(), rest.get("cursor")), (3, None));
        let own = listed
            .iter()
            .find(|space| space["user"] == "marguerite" && space["agent"].is_null())
            .unwrap();
        let counts = [
            "facts",
            "flags",
            "history",
            "messages",
            "notes",
            "documents",
        ]
        .map(|name| own[name].clone());
        assert_eq!(counts, [2, 1, 1, 49, 1, 1]);

        let totals = |stats: Value| [stats["spaces"].clone(), stats["facts"].clone()];
        assert_eq!(
            totals(world.call_as(&her, "stats", json!({})).unwrap()),
            [2, 3]
        );
        assert_eq!(totals(world.call("stats", ours(json!({})))), [3, 4]);
        assert_eq!(totals(world.call("stats", json!({}))), [4, 5]);
    });
}

#[track_caller]
fn reasons(world: &World, request: Value) -> Vec<String> {
    let checked = world.call("check", request);
    let reasons: Vec<String> = serde_json::from_value(checked["reasons"].clone()).unwrap();
    assert_eq!(checked["safe"], reasons.is_empty());
    reasons
}

#[test]
fn check_says_why_a_fact_is_not_safe() {
    on_every_store(|world| {
        let (slot, day) = (json!({"attribute": "dosage"}), 86_400);
        let aged = json!({"attribute": "dose", "min_age": day, "max_age": 30 * day});
        assert_eq!(reasons(world, slot.clone()), ["missing"]);
        let old = json!({"id": world.set("dose", "5 mg")["fact"]["id"]});
        assert_eq!(reasons(world, aged.clone()), ["just_changed"]);
        world.pass_days(31);
        assert_eq!(reasons(world, aged.clone()), ["too_old"]);
        world.set("dose", "5 mg");
        assert!(
            reasons(world, aged).is_empty(),
            "confirming a fact is no change"
        );

        let new = json!({"id": world.set("dose", "10 mg")["fact"]["id"]});
        assert_eq!(reasons(world, old), ["not_current"]);
        assert_eq!(
            reasons(world, json!({"user": "bob", "id": new["id"]})),
            ["missing"]
        );
        world.call("disable", new.clone());
        assert_eq!(
            [reasons(world, new.clone()), reasons(world, slot.clone())],
            [["disabled"]; 2]
        );
        world.call("enable", new.clone());
        assert!(reasons(world, new.clone()).is_empty());

        world.call(
            "set_policy",
            json!({"policy": {"attributes": [{"name": "dose", "gated": true}]}}),
        );
        world.set("dose", "100 mg");
        for request in [new, slot] {
            assert_eq!(reasons(world, request.clone()), ["flagged"]);
            assert_eq!(
                column(&world.call("check", request)["flags"], "value"),
                ["100 mg"]
            );
        }
        assert_eq!(world.refusal("check", json!({})), "invalid_request");
    });
}

#[test]
fn a_decision_shows_its_facts_as_they_were_until_they_are_erased() {
    on_every_store(|world| {
        let limit = |value| json!({"shared": true, "facts": [{"attribute": "refund limit", "value": value}]});
        let shared = world.call("remember", limit("50 euros"))["changes"][0]["fact"]["id"].clone();
        let own = world.set("deliver to", "Dock 41")["fact"]["id"].clone();
        let made = world.call(
            "decide",
            json!({"action": "refund and resend", "facts": [own, shared]}),
        );
        world.call("decide", json!({"action": "say goodbye", "facts": []}));
        world.set("deliver to", "Dock 42");
        world.call("remember", limit("80 euros"));

        assert_eq!(column(&made["facts"], "value"), ["Dock 41", "50 euros"]);
        assert_eq!(column(&made["facts"], "status"), ["active", "active"]);
        assert_eq!(
            world.call("decisions", json!({"id": own}))["results"],
            json!([made])
        );
        assert_eq!(
            world.call("decisions", json!({}))["results"][0]["action"],
            "say goodbye"
        );
        assert_eq!(
            world.refusal(
                "decide",
                json!({"user": "bob", "action": "pry", "facts": [own]})
            ),
            "not_found"
        );

        world.call("erase", json!({"id": own}));
        world.call("erase", json!({"shared": true, "id": shared}));
        let after = &world.call("decisions", json!({"id": made["id"]}))["results"][0];
        assert_eq!((&after["facts"], &after["erased"]), (&json!([]), &json!(2)));
        let exported = world.call("export", json!({})).to_string();
        assert!(!exported.contains("Dock 41") && !exported.contains("50 euros"));
    });
}
