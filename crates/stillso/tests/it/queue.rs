//! Text that is stored before it is read: by request, or because the model failed.

use serde_json::json;
use stillso::{Caller, Extractor};

use crate::doubles::{NONE, scripted};
use crate::extraction::claim;
use crate::furnished::assert_sound;
use crate::support::on_every_store;

#[test]
fn a_queued_text_is_searchable_at_once_and_read_in_order_after_a_restart() {
    on_every_store(|world| {
        for (text, at) in [
            ("I moved to Lisbon.", "2026-03-02"),
            ("I live in Berlin.", "2026-03-01"),
        ] {
            assert_eq!(
                world.call("remember", json!({"text": text, "at": at, "wait": false}))["queued"],
                1
            );
        }
        let waiting = world.call("recall", json!({"query": "Lisbon"}));
        assert_eq!(
            [&waiting["queued"], &waiting["results"][0]["kind"]],
            [&json!(2), &json!("message")]
        );
        assert!(
            world.call("facts", json!({}))["notices"][0]
                .as_str()
                .unwrap()
                .contains("not been read")
        );
        let drained = world
            .reopen()
            .call(&Caller::owner("worker"), "drain", json!({}))
            .unwrap();
        assert_eq!([&drained["processed"], &drained["remaining"]], [2, 0]);
        assert_eq!(world.past(), ["Berlin superseded", "Lisbon active"]);
        assert_eq!(world.list("facts", json!({}), "actor"), ["owner"]);
        assert_eq!(world.recalls("Where do I live?"), ["lives in: Lisbon"]);
    });
}

#[test]
fn a_queued_text_does_not_overrule_what_was_said_after_it() {
    on_every_store(|world| {
        world.call(
            "append",
            json!({"session": "a", "messages": [{"role": "user", "content": "I live in Berlin."}], "wait": false}),
        );
        world.set("lives in", "Lisbon");
        assert_eq!(world.act("drain", json!({})), ["backfilled"]);
        assert_eq!(world.active(), ["Lisbon"]);
    });
}

#[test]
fn a_failure_is_visible_and_the_text_is_kept_for_a_retry() {
    scripted(Extractor::Llm, |world, llm| {
        llm.says("I'm sorry, I can't help with that.");
        let reply = world.call("remember", json!({"text": "I live in Oslo."}));
        assert!(reply["queued"] == 1 && reply["notices"][0].as_str().unwrap().contains("kept"));
        llm.says("<think>Oslo, surely.</think>");
        let failed = world.call("drain", json!({}));
        assert!(
            failed["remaining"] == 1
                && failed["notices"][0]
                    .as_str()
                    .unwrap()
                    .contains("tried again")
        );
        llm.claims(json!([claim("Oslo", "lives in", "Oslo", "assert")]));
        assert_eq!(
            (world.act("drain", json!({})), llm.prompts().len()),
            (vec![], 2)
        );
        world.pass_days(1);
        assert_eq!(world.act("drain", json!({})), ["added"]);
        assert_sound(world);
    });
}

#[test]
fn the_reader_takes_over_from_a_model_that_keeps_failing() {
    scripted(Extractor::Llm, |world, _| {
        world.say("I live in Oslo.");
        for _ in 0..6 {
            assert_eq!(world.act("drain", json!({"retry": true})), NONE);
        }
        let drained = world.call("drain", json!({"retry": true}));
        assert!(
            drained["notices"][0]
                .as_str()
                .unwrap()
                .contains("built-in reader")
        );
        assert_eq!(world.active(), ["Oslo"]);
    });
}

#[test]
fn a_text_that_cannot_go_in_holds_up_no_other_space_and_makes_a_check_unsafe() {
    on_every_store(|world| {
        world.policy(json!({"attributes": [{"name": "allergy", "critical": true}]}));
        world.set("allergy", &"x".repeat(stillso::limits::PROTECTED - 20));
        for user in ["ana", "bo", "default", "kit", "lu"] {
            world.call(
                "remember",
                json!({"user": user, "text": "I'm allergic to peanuts.", "wait": false}),
            );
        }
        let drained = world.call("drain", json!({}));
        assert_eq!([&drained["processed"], &drained["remaining"]], [4, 1]);
        assert_eq!(
            world.call("check", json!({"attribute": "allergy"}))["reasons"],
            json!(["queued"])
        );
        assert!((0..8).any(|_| world.call("drain", json!({"retry": true}))["remaining"] == 0));
    });
}
