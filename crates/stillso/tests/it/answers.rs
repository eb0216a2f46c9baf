//! An answer rests on what was recalled, or there is none.

use serde_json::{Value, json};
use stillso::Extractor;

use crate::doubles::{id, scripted};
use crate::support::on_every_store;

fn home() -> Value {
    json!({"query": "Where do I live?"})
}

#[test]
fn with_no_llm_the_answer_is_the_best_fact_with_its_rival() {
    on_every_store(|world| {
        assert_eq!(
            world.call("answer", home()),
            json!({"answer": "I don't know.", "known": false, "citations": []})
        );
        world.set("lives in", "Berlin");
        let lisbon = world.set("lives in", "Lisbon");
        let answered = world.call("answer", home());
        assert_eq!(
            [&answered["answer"], &answered["citations"]],
            [&json!("lives in: Lisbon"), &json!([id(&lisbon)])]
        );
        let with_history = world.call(
            "answer",
            json!({"query": "Where do I live?", "history": true}),
        );
        assert_eq!(
            with_history["answer"],
            "lives in: Lisbon; earlier, until 2026-03-10: lives in: Berlin"
        );
        world.state(json!({"attribute": "lives in", "value": "Faro", "act": "hedged"}));
        assert_eq!(
            world.call("answer", home())["answer"],
            "lives in: Lisbon (disputed: it may be Faro)"
        );
        assert_eq!(
            world.call("answer", json!({"query": "How deep is Lake Baikal?"}))["known"],
            false
        );
    });
}

#[test]
fn the_llm_sees_no_retired_value_and_its_citations_are_checked() {
    scripted(Extractor::Local, |world, llm| {
        world.chat(
            "a",
            &[
                ("user", "I live in Berlin."),
                ("assistant", "Noted, Berlin it is."),
            ],
        );
        let lisbon = world.set("lives in", "Lisbon");
        llm.says(json!({"evidence": [1, 99], "answer": "In Lisbon."}));
        let answered = world.call("answer", home());
        assert_eq!(
            [&answered["answer"], &answered["citations"]],
            [&json!("In Lisbon."), &json!([id(&lisbon)])]
        );
        assert!(
            answered["notices"][0]
                .as_str()
                .unwrap()
                .contains("not given")
        );
        assert!(matches!(&llm.prompts()[..], [only] if !only.contains("Berlin")));
        llm.says(json!({"evidence": [], "answer": "In Atlantis."}));
        assert_eq!(world.call("answer", home())["answer"], "I don't know.");
        llm.says("Lisbon, I think!");
        assert_eq!(
            [
                world.refusal("answer", home()),
                world.refusal("answer", home())
            ],
            ["provider_failed"; 2]
        );
    });
}

#[test]
fn a_fact_about_one_subject_answers_no_question_about_another() {
    on_every_store(|world| {
        world.say("My name is Sam. I am allergic to peanuts.");
        for (service, owner) in [("billing", "Ines"), ("search", "Ravi")] {
            world.state(json!({"subject": service, "attribute": "owner", "value": owner}));
        }
        let known = |query: &str| world.call("answer", json!({"query": query}))["known"] == true;
        assert!(known("What is my name?") && known("Who owns billing?"));
        for query in [
            "what is my dog's name?",
            "Is my son allergic to peanuts?",
            "Who is the owner of mailer?",
        ] {
            assert!(!known(query), "{query}");
        }
    });
}
