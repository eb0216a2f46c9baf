//! Requests to the memory that are made in chat.

use serde_json::json;
use stillso::Extractor;

use crate::doubles::{NONE, scripted};
use crate::furnished::assert_sound;
use crate::support::{World, on_every_store};

const PRIVATE: [(&str, &str); 2] = [
    ("user", "Don't remember this, but I have epilepsy."),
    ("assistant", "With epilepsy, regular sleep matters."),
];

#[track_caller]
fn assert_unknown(world: &World, word: &str) {
    assert_eq!(world.recalls(word), NONE);
    let prompt = world.call(
        "context",
        json!({"session": "other", "query": word, "budget": 2000}),
    );
    assert!(
        !prompt["messages"][0].to_string().contains("<memory>"),
        "{prompt}"
    );
    assert_sound(world);
}

#[test]
fn what_is_off_the_record_stays_in_its_session_alone() {
    on_every_store(|world| {
        let reply = world.chat("a", &PRIVATE);
        assert!(reply["notices"].to_string().contains("not be remembered"));
        for (role, text) in PRIVATE {
            let messages = json!([{"role": role, "content": text}]);
            world.call(
                "append",
                json!({"session": "queued", "messages": messages, "wait": false}),
            );
            world.call("drain", json!({}));
        }
        assert_unknown(world, "epilepsy");
        assert_eq!(
            world.list("messages", json!({"session": "a"}), "content"),
            PRIVATE.map(|turn| turn.1)
        );
    });
}

#[test]
fn what_is_off_the_record_is_sent_to_no_extractor() {
    scripted(Extractor::Llm, |world, llm| {
        world.chat("a", &PRIVATE);
        llm.claims(json!([]));
        world.chat("a", &[("user", "What is for dinner?")]);
        let prompts = llm.prompts();
        assert!(
            prompts.len() == 1 && !prompts[0].contains("epilepsy"),
            "{prompts:?}"
        );
    });
}

#[test]
fn a_turn_can_be_taken_back() {
    let turns = [
        ("user", "I am allergic to shellfish."),
        ("assistant", "Noted: no shellfish."),
        ("user", "Please don't remember what I just told you."),
    ];
    on_every_store(|world| {
        world.chat("at once", &turns);
        assert_unknown(world, "shellfish");
        turns
            .iter()
            .for_each(|turn| drop(world.chat("one by one", &[*turn])));
        assert_unknown(world, "shellfish");
    });
}

#[test]
fn talk_of_other_forgetting_takes_nothing_back() {
    on_every_store(|world| {
        for text in [
            "I can't remember his name.",
            "no, leave that as it is",
            "delete the temp folder",
            "Don't forget the tests.",
        ] {
            let reply = world.chat(text, &[("user", "I live in Ghent."), ("user", text)]);
            assert_eq!(
                (world.active(), &reply["notices"]),
                (vec!["Ghent".into()], &json!(null)),
                "{text}"
            );
        }
    });
}

#[test]
fn a_fact_is_forgotten_on_request_and_no_other() {
    on_every_store(|world| {
        world.chat(
            "a",
            &[("user", "I live in Ghent."), ("user", "I work at Halden.")],
        );
        let reply = world.chat("b", &[("user", "Forget where I work.")]);
        assert!(reply["notices"].to_string().contains("forgotten"));
        assert_eq!(world.active(), ["Ghent"]);
        assert!(!world.recalls("Halden").concat().contains("Halden"));
        world.call("undo", json!({}));
        assert_eq!(world.active(), ["Ghent", "Halden"]);
    });
}
