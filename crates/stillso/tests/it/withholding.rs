//! An erasure rewrites only what is about its fact, and sets aside what it cannot judge.

use serde_json::{Value, json};
use stillso::Caller;

use crate::furnished::assert_sound;
use crate::support::{World, column, on_every_store};

fn chat(world: &World, turns: &[(&str, &str)]) {
    let messages: Vec<_> = turns
        .iter()
        .map(|(role, text)| json!({"role": role, "content": text}))
        .collect();
    world.call("append", json!({"session": "chat", "messages": messages}));
}

fn texts(world: &World, op: &str, request: Value, field: &str) -> Vec<String> {
    column(&world.call(op, request)["results"], field)
}

#[test]
fn a_chance_match_is_withheld_whole_and_comes_back_unchanged() {
    on_every_store(|world| {
        let notes = [
            "Mark the invoice as paid.",
            "Put the name Mark on the badge.",
        ];
        notes
            .iter()
            .for_each(|text| drop(world.call("note", json!({"text": text}))));
        let name = world.set("name", "Mark");
        let receipt = world.call("erase", json!({"id": name["fact"]["id"]}))["receipt"].clone();
        assert_eq!(
            texts(world, "notes", json!({}), "text"),
            ["Put the name [erased] on the badge."]
        );
        assert_eq!(texts(world, "withheld", json!({}), "text"), [notes[0]]);

        let mut model = Caller::owner("agent");
        model.is_model = true;
        assert!(world.call_as(&model, "withheld", json!({})).is_err());
        assert_eq!(
            world.call("release", json!({"ids": receipt["review"]}))["released"],
            1
        );
        assert_eq!(
            texts(
                world,
                "recall",
                json!({"query": "invoice", "limit": 1}),
                "text"
            ),
            [notes[0]]
        );
        assert_sound(world);
    });
}

#[test]
fn what_was_said_in_reply_is_not_served() {
    on_every_store(|world| {
        let reply = "With your blood sugar condition, go easy on the juice.";
        chat(
            world,
            &[
                ("user", "I have diabetes."),
                ("assistant", reply),
                ("user", "Thanks. When is sunset?"),
                ("assistant", "At six."),
            ],
        );
        world.call("erase", json!({"filter": "value = 'diabetes'"}));
        let session = json!({"session": "chat"});
        assert_eq!(
            texts(world, "messages", session.clone(), "content"),
            ["[erased]", "Thanks. When is sunset?", "At six."]
        );
        let prompt = world.call(
            "context",
            json!({"session": "chat", "query": "blood sugar", "budget": 2000}),
        );
        assert!(!prompt["messages"].to_string().contains("juice"));
        let ids = texts(world, "withheld", json!({}), "id");
        world.call("release", json!({"ids": ids}));
        assert_eq!(texts(world, "messages", session, "content")[1], reply);
        assert_eq!(texts(world, "sessions", json!({}), "messages"), ["4"]);
    });
}

#[test]
fn a_short_value_goes_from_all_that_stated_it() {
    on_every_store(|world| {
        world.call(
            "remember",
            json!({"facts": [{"attribute": "locker", "value": 4821}]}),
        );
        world.call(
            "note",
            json!({"text": "My locker is 4821.", "metadata": {"locker": 4821, "floor": 48}}),
        );
        chat(world, &[("user", "My locker changed from 4821 to 9930.")]);
        world.call("erase", json!({"filter": "value = 4821"}));
        let exported = world.call("export", json!({}));
        let records = column(&exported["spaces"][0]["items"], "record").concat();
        assert!(
            !crate::support::has_words(&records, "4821") && records.contains("48"),
            "{records}"
        );
    });
}

#[test]
fn a_filter_reaches_the_users_agents_and_all_revokes_their_keys() {
    on_every_store(|world| {
        for agent in [None, Some("helper")] {
            world.call(
                "put",
                json!({"user": "ana", "agent": agent, "key": "pin", "value": "one"}),
            );
        }
        let keys = ["ana", "bo"].map(|user| {
            world.call(
                "create_access_key",
                json!({"user": user, "role": "reader", "actor": user}),
            )
        });
        let erased = world.call("erase", json!({"user": "ana", "filter": "value = 'one'"}));
        assert_eq!(
            (
                &erased["erased"],
                erased["receipt"]["events"].as_array().unwrap().len()
            ),
            (&json!(2), 2)
        );
        world.call("erase", json!({"user": "ana", "all": true}));
        assert_eq!(
            keys.map(|key| world
                .engine
                .authenticate(key["key"].as_str().unwrap())
                .is_ok()),
            [false, true]
        );
        assert!(
            !world
                .call("access_keys", json!({}))
                .to_string()
                .contains("ana")
        );
    });
}

#[test]
fn a_restored_key_works_only_if_that_is_asked_for() {
    let source = World::sqlite(|_| {});
    let key = source.call("create_access_key", json!({"role": "admin"}));
    let page = source.call("export", json!({}));
    for keys in [false, true] {
        on_every_store(|world| {
            world.call("restore", json!({"page": page, "keys": keys}));
            assert_eq!(
                world
                    .engine
                    .authenticate(key["key"].as_str().unwrap())
                    .is_ok(),
                keys
            );
            assert_sound(world);
        });
    }
}

#[test]
fn the_id_of_a_remembered_text_works_where_a_facts_does() {
    on_every_store(|world| {
        let id = world.call("remember", json!({"text": "I live in Porto."}))["message"].clone();
        assert_eq!(
            texts(world, "history", json!({"id": id}), "value"),
            ["Porto"]
        );
        assert_eq!(world.call("check", json!({"id": id}))["safe"], true);
        world.call("decide", json!({"action": "ship", "facts": [id]}));
        world.call("edit", json!({"id": id, "tags": ["home"]}));
        world.call("forget", json!({"id": id}));
        assert_eq!(world.active(), [""; 0]);
    });
}
