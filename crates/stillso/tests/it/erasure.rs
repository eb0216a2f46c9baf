//! What an erasure reaches, what it leaves, and what its receipt says.

use serde_json::{Value, json};
use stillso::ops::{Reached, Receipt};
use stillso::providers::Completion;
use stillso::{Caller, Extractor, Location};

use crate::doubles::{NONE, id, quickly, scripted};
use crate::extraction::claim;
use crate::furnished::assert_sound;
use crate::support::{World, column, on_every_store};

/// Everything that the store holds, in the clear, and what both a warm and a cold index give for a word.
fn everything(world: &World, word: &str) -> String {
    let query = json!({"query": word});
    let cold = world
        .reopen()
        .call(&Caller::owner("owner"), "recall", query.clone())
        .unwrap();
    json!([
        world.call("export", json!({})),
        world.call("recall", query),
        cold
    ])
    .to_string()
    .to_lowercase()
}

#[test]
fn erasing_a_condition_takes_the_word_from_everywhere_and_leaves_the_city() {
    on_every_store(|world| {
        let turns = [
            ("user", "I live in Oslo and I have diabetes"),
            ("assistant", "Diabetes can be managed. Oslo is lovely."),
        ];
        let changes = world.chat("a", &turns)["changes"].clone();
        let condition = changes
            .as_array()
            .unwrap()
            .iter()
            .find(|change| change["fact"]["value"] == "diabetes")
            .unwrap();
        world.call(
            "remember",
            json!({"text": "I have diabetes.", "idempotency_key": "again"}),
        );
        world.call(
            "note",
            json!({"text": "Ask about diabetes.", "metadata": {"topic": "diabetes"}}),
        );
        world.call(
            "decide",
            json!({"action": "book a diabetes check", "facts": [id(condition)]}),
        );
        assert!(everything(world, "diabetes").contains("diabetes"));
        let erased = world.call("erase", json!({"id": id(condition)}));
        assert!(!format!("{}{erased}", everything(world, "diabetes")).contains("diabetes"));
        assert_eq!(world.active(), ["Oslo"]);
        world.call("release", json!({"ids": erased["receipt"]["review"]}));
        let left = [
            "I live in Oslo and I have [erased]",
            "[erased] Oslo is lovely.",
        ];
        assert_eq!(
            world.list("messages", json!({"session": "a"}), "content"),
            left
        );
        assert_sound(world);
    });
}

#[test]
fn erasing_the_current_value_revives_no_older_one() {
    quickly(|world| {
        let [_, _, _, ghent] =
            ["Porto", "Ghent", "Turku", "Ghent"].map(|city| world.set("city", city));
        assert_eq!(world.call("erase", json!({"id": id(&ghent)}))["erased"], 2);
        assert_eq!(world.past(), ["Porto superseded", "Turku superseded"]);
        assert_eq!(world.refusal("undo", json!({})), "conflict");
        assert_eq!(
            world.list("recall", json!({"query": "my city"}), "value"),
            NONE
        );
    });
}

#[test]
fn a_text_that_was_still_queued_does_not_bring_an_erased_fact_back() {
    on_every_store(|world| {
        let condition = world.set("condition", "diabetes");
        for text in [
            "I have diabetes.",
            "I live in Oslo and I suffer from diabetes.",
        ] {
            world.call("remember", json!({"text": text, "wait": false}));
        }
        world.call("erase", json!({"id": id(&condition)}));
        assert_eq!(world.call("drain", json!({}))["remaining"], 0);
        assert_eq!(world.past(), ["Oslo active"]);
    });
}

#[test]
fn an_extraction_that_finishes_after_the_erasure_writes_nothing() {
    scripted(Extractor::Llm, |world, llm| {
        world.call(
            "remember",
            json!({"text": "I have diabetes.", "wait": false}),
        );
        let other = world.reopen();
        llm.then(move || {
            other.call(&Caller::owner("owner"), "erase", json!({"all": true}))?;
            Ok(Completion::new(
                json!([claim("diabetes", "condition", "diabetes", "assert")]).to_string(),
                false,
            ))
        });
        assert_eq!(world.call("drain", json!({}))["processed"], 0);
        assert_eq!(world.list("spaces", json!({}), "id"), NONE);
    });
}

#[test]
fn erasing_a_session_takes_the_facts_that_only_it_stated() {
    on_every_store(|world| {
        world.chat(
            "a",
            &[("user", "I live in Oslo. I am allergic to peanuts.")],
        );
        world.chat("b", &[("user", "I live in Oslo.")]);
        world.call("note", json!({"text": "Seemed tired.", "session": "a"}));
        world.call("erase", json!({"session": "a"}));
        assert_eq!(
            (world.past(), world.list("sessions", json!({}), "id")),
            (vec!["Oslo active".into()], vec!["b".into()])
        );
        assert!(
            ["peanuts", "tired"]
                .iter()
                .all(|word| !everything(world, word).contains(word))
        );
        assert_sound(world);
    });
}

#[test]
fn erasure_follows_rollups_both_ways_and_documents_into_old_versions() {
    quickly(|world| {
        let [rope, _] = ["Buy hemp rope.", "Call the yard."]
            .map(|text| world.call("note", json!({"text": text})));
        let rollup = world.call("rollup", json!({"before": "2030-01-01"}));
        world.call("erase", json!({"id": rope["note"]["id"]}));
        assert_eq!(
            world.list("notes", json!({}), "text"),
            ["[erased].\nCall the yard."]
        );
        assert_eq!(
            world.call("erase", json!({"id": rollup["note"]["id"]}))["erased"],
            2
        );
        for text in ["First draft on hemp.", "Second draft."] {
            world.call("ingest", json!({"name": "draft", "text": text}));
        }
        world.call("erase", json!({"filter": "document = 'draft'"}));
        assert!(
            ["hemp", "yard", "draft"]
                .iter()
                .all(|word| !everything(world, word).contains(word))
        );
        assert_sound(world);
    });
}

#[test]
fn erasing_a_user_takes_their_agents_and_runs_and_nobody_else() {
    quickly(|world| {
        for mut scope in [
            json!({"user": "ana"}),
            json!({"user": "ana", "agent": "a", "run": "r"}),
            json!({"user": "bo"}),
            json!({"shared": true}),
        ] {
            (scope["key"], scope["value"]) = ("k".into(), 1.into());
            world.call("put", scope);
        }
        assert_eq!(
            world.call("erase", json!({"user": "ana", "all": true}))["erased"],
            2
        );
        assert_eq!(
            world.list(
                "facts",
                json!({"user": "ana", "agent": "a", "run": "r"}),
                "shared"
            ),
            ["true"]
        );
        assert_eq!(
            world.list("facts", json!({"user": "bo"}), "shared"),
            ["false", "true"]
        );
        assert_eq!(
            world.call("erase_tenant", json!({"confirm": true}))["erased"],
            2
        );
        assert_sound(world);
    });
}

#[test]
fn the_receipt_is_signed_and_says_what_was_not_reached() {
    on_every_store(|world| {
        let condition = world.set("condition", "diabetes");
        let paraphrase =
            world.call("note", json!({"text": "The patient is diabetic."}))["note"]["id"].clone();
        let reply = world.call("erase", json!({"id": id(&condition)}));
        assert_eq!(reply["receipt"]["review"], json!([paraphrase]));
        let mut receipt: Receipt = serde_json::from_value(reply["receipt"].clone()).unwrap();
        let on_file = matches!(world.options.store, Location::File(_));
        assert_eq!(
            receipt.reached,
            if on_file {
                Reached::Scrubbed
            } else {
                Reached::Removed
            }
        );
        assert!(
            receipt.not_reached.concat().contains("backups")
                && receipt.not_reached.concat().contains("WAL") != on_file
        );
        let key = stillso::Engine::create_keyring(world.options.keyring.as_ref().unwrap()).unwrap();
        assert!(receipt.is_signed_by(&key));
        receipt.erased += 1;
        assert!(!receipt.is_signed_by(&key));
    });
}

#[test]
fn undoing_an_import_removes_it_and_puts_back_what_it_replaced() {
    quickly(|world| {
        for (attribute, value) in [("city", "Porto"), ("editor", "Vim"), ("desk", "A")] {
            world.set(attribute, value);
        }
        let facts = json!([
            {"attribute": "city", "value": "Ghent", "key": "1"},
            {"attribute": "editor", "value": "Emacs", "key": "2"},
            {"attribute": "desk", "value": "B", "valid_from": "2026-03-12", "key": "3"},
        ]);
        world.pass_days(1);
        let import = || {
            world.call(
                "remember",
                json!({"facts": facts, "origin": "imported", "batch": "b", "at": "2026-03-11"}),
            )
        };
        import();
        assert_eq!(import()["skipped"], 3);
        world.call(
            "append",
            json!({"session": "old", "messages": [{"role": "assistant", "content": "Hi"}], "batch": "b"}),
        );
        world.set("editor", "Helix");
        assert_eq!(
            column(
                &world.call("undo_import", json!({"batch": "b"}))["changes"],
                "action"
            ),
            ["restored"]
        );
        world.pass_days(5);
        assert_eq!(
            world.past(),
            ["Porto active", "Vim superseded", "A active", "Helix active"]
        );
        assert_eq!(world.list("sessions", json!({}), "id"), NONE);
        assert_eq!(
            world.refusal("undo_import", json!({"batch": "b"})),
            "not_found"
        );
        assert_eq!(import()["skipped"], Value::Null);
        assert_sound(world);
    });
}

#[test]
fn the_word_goes_from_keys_tags_and_escaped_arguments_and_what_keeps_it_is_listed() {
    quickly(|world| {
        let arguments = json!({"note": "Conditions:\ndiabetes"}).to_string();
        let call = json!({"id": "c", "type": "function", "function": {"name": "file", "arguments": arguments}});
        let messages = json!([{"role": "assistant", "tool_calls": [call]}]);
        world.call(
            "append",
            json!({"session": "s", "messages": messages, "state": {"diabetes": true}}),
        );
        world.call("note", json!({"text": "Call back.", "tags": ["diabetes"]}));
        world.call(
            "create_artifact",
            json!({"session": "s", "name": "diabetes.md", "text": "A plan."}),
        );
        let erased = world.call(
            "erase",
            json!({"id": id(&world.set("condition", "diabetes"))}),
        );
        let [artifact] = &erased["receipt"]["review"].as_array().unwrap()[..] else {
            panic!("{erased}")
        };
        world.call("erase", json!({"id": artifact}));
        assert!(!everything(world, "diabetes").contains("diabetes"));
    });
}

#[test]
fn a_fact_goes_with_the_last_session_that_stated_it() {
    on_every_store(|world| {
        for session in ["a", "b"] {
            world.chat(session, &[("user", "I have diabetes.")]);
        }
        world.call("erase", json!({"session": "a"}));
        assert_eq!(world.active(), ["diabetes"]);
        world.call("erase", json!({"session": "b"}));
        assert_eq!(world.active(), NONE);
    });
}

#[test]
fn no_stored_reply_keeps_what_was_erased_in_another_space() {
    on_every_store(|world| {
        world.call(
            "remember",
            json!({"text": "I have diabetes.", "wait": false}),
        );
        world.call("drain", json!({"idempotency_key": "drain"}));
        let limit =
            json!({"shared": true, "facts": [{"attribute": "supplier", "value": "Zanzibar"}]});
        let shared = id(&world.call("remember", limit)["changes"][0]);
        world.call("decide", json!({"user": "bo", "action": "order", "facts": [shared], "idempotency_key": "decide"}));
        world.call("erase", json!({"all": true}));
        world.call("erase", json!({"shared": true, "id": shared}));
        let left = world.call("export", json!({})).to_string();
        assert!(!left.contains("diabetes") && !left.contains("Zanzibar"));
    });
}

#[test]
fn a_filter_reads_documents_whole_and_kinds_never_go_unheeded() {
    quickly(|world| {
        world.call(
            "ingest",
            json!({"name": "chart", "text": "# History\n\nHas diabetes."}),
        );
        assert_eq!(
            world.refusal("erase", json!({"all": true, "kinds": ["note"]})),
            "invalid_request"
        );
        assert_eq!(
            world.refusal("erase", json!({"filter": "document = \"chart\""})),
            "invalid_filter"
        );
        assert_eq!(
            world.call("erase", json!({"filter": "text LIKE '%diabetes%'"}))["erased"],
            1
        );
        assert!(
            world.call("erase", json!({"filter": "text LIKE '%diabetes%'"}))["notices"][0]
                .is_string()
        );
    });
}

#[test]
fn a_sentence_stays_unserved_when_its_retired_fact_has_aged_out() {
    on_every_store(|world| {
        world.chat("a", &[("user", "We use Redux for state management.")]);
        world.say("We switched from Redux to Zustand.");
        world.policy(json!({"retention": {"history_days": 1}}));
        world.pass_days(3);
        assert_eq!(world.call("maintain", json!({}))["erased"], 1);
        assert!(
            !world
                .recalls("What do we use for state management?")
                .concat()
                .contains("Redux")
        );
    });
}

#[test]
fn undoing_an_import_leaves_what_the_user_has_said_since() {
    on_every_store(|world| {
        world.call(
            "remember",
            json!({"text": "I live in Oslo.", "origin": "imported", "batch": "b"}),
        );
        world.say("I live in Oslo.");
        world.call("undo_import", json!({"batch": "b"}));
        assert_eq!(world.active(), ["Oslo"]);
    });
}
