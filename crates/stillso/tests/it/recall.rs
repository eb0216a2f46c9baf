//! Finding what was said: ranking, the gate, outdated marks, filters and a change of model.

use serde_json::{Value, json};
use stillso::{Caller, Engine};

use crate::doubles::{NONE, hashing};
use crate::furnished::assert_sound;
use crate::support::{column, on_every_store};

#[test]
fn a_customers_turns_are_found_from_a_new_session() {
    on_every_store(|world| {
        let said = [
            "Please deliver order A1001 to my office, not my home",
            "I prefer email over phone for updates",
            "My favourite is the LMP-310 floor lamp",
        ];
        world.chat("monday", &said.map(|text| ("user", text)));
        world.chat("friday", &[("user", "Hello again")]);
        for (query, turn, value) in [
            ("Where should my order be delivered?", said[0], "office"),
            ("How do you contact me?", said[1], "email"),
        ] {
            assert_eq!(
                world.list(
                    "recall",
                    json!({"query": query, "kinds": ["message"], "limit": 1}),
                    "text"
                ),
                [turn]
            );
            assert!(world.recalls(query)[0].contains(value), "{query}");
        }
        assert_eq!(world.recalls("What is the capital of Mongolia?"), NONE);
    });
}

#[test]
fn what_stated_or_echoed_a_retired_value_is_marked_and_ranks_below_the_fact() {
    on_every_store(|world| {
        world.chat(
            "a",
            &[
                ("user", "We use Redux for state management."),
                ("assistant", "Noted, Redux it is."),
            ],
        );
        world.call(
            "note",
            json!({"text": "State management is done with Redux."}),
        );
        world.chat("b", &[("user", "We switched from Redux to Zustand.")]);
        let marks = || {
            let hits = world.call(
                "recall",
                json!({"query": "Do we use Redux for state management?"}),
            );
            assert_eq!(hits["results"][0]["kind"], "fact");
            let marked = hits["results"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|hit| hit["outdated"].is_array());
            let mut marks: Vec<_> = marked
                .map(|hit| format!("{} {}", hit["text"], hit["outdated"][0]["current"]))
                .collect();
            marks.sort();
            marks
        };
        let stale = [
            "Noted, Redux it is.",
            "State management is done with Redux.",
            "We use Redux for state management.",
        ];
        assert_eq!(marks(), stale.map(|text| format!("\"{text}\" \"Zustand\"")));
        world.set("state management", "Redux");
        assert_eq!(
            marks(),
            ["\"We switched from Redux to Zustand.\" \"Redux\""]
        );
    });
}

#[test]
fn asking_what_is_known_gives_the_profile() {
    on_every_store(|world| {
        for (attribute, value) in [
            ("lives in", "Oslo"),
            ("allergy", "peanuts"),
            ("editor", "Vim"),
        ] {
            world.set(attribute, value);
        }
        world.state(json!({"subject": "Mali", "attribute": "capital", "value": "Bamako"}));
        let mut profile = world.list(
            "recall",
            json!({"query": "what do you know about me?"}),
            "value",
        );
        profile.sort();
        assert_eq!(profile, ["Oslo", "Vim", "peanuts"]);
    });
}

#[test]
fn text_in_any_script_is_found_by_keyword() {
    on_every_store(|world| {
        let said = [
            "我下周要去北京出差",
            "周末我们一起吃火锅吧",
            "Встреча перенесена на четверг",
            "東京で寿司を食べました",
        ];
        world.chat("a", &said.map(|text| ("user", text)));
        for (word, text) in ["北京", "火锅", "четверг", "寿司"].into_iter().zip(said) {
            assert_eq!(
                world.list(
                    "recall",
                    json!({"query": word, "kinds": ["message"], "limit": 1}),
                    "text"
                ),
                [text]
            );
        }
    });
}

#[test]
fn a_filter_is_applied_before_the_cut_and_explain_adds_up() {
    on_every_store(|world| {
        for n in 0..12 {
            world.call(
                "note",
                json!({"text": format!("Invoice {n} is overdue."), "metadata": {"n": n}}),
            );
        }
        world.call(
            "note",
            json!({"text": "Somebody should chase that old invoice one day.", "tags": ["later"]}),
        );
        let found = |filter| {
            world.list(
                "recall",
                json!({"query": "overdue invoice", "limit": 1, "filter": filter}),
                "text",
            )
        };
        assert_eq!(found("n = 7"), ["Invoice 7 is overdue."]);
        assert_eq!(
            found("'later' IN tags AND kind = 'note'"),
            ["Somebody should chase that old invoice one day."]
        );
        assert_eq!(found("NOT (misspelt = 1)"), NONE);
        world.set("lives in", "Oslo");
        let hit = &world.call(
            "recall",
            json!({"query": "Where do I live?", "explain": true}),
        )["results"][0];
        let parts: f64 = hit["explain"]
            .as_object()
            .unwrap()
            .values()
            .filter_map(Value::as_f64)
            .sum();
        assert!((parts - hit["score"].as_f64().unwrap()).abs() < 0.01);
    });
}

#[test]
fn after_a_change_of_model_keywords_work_until_everything_is_embedded_again() {
    on_every_store(|world| {
        world.set("harbour", "Tromsø");
        world.chat("a", &[("assistant", "The harbour closes at dusk.")]);
        world.call("note", json!({"text": "Pay the harbour dues."}));
        world.call(
            "ingest",
            json!({"name": "guide", "text": "Enter the harbour from the north."}),
        );
        let mut options = world.options.clone();
        hashing(&mut options);
        let engine = Engine::open(options).unwrap();
        let call = |op, request| engine.call(&Caller::owner("owner"), op, request).unwrap();
        let before = call("recall", json!({"query": "harbour"}));
        assert_eq!(column(&before["results"], "id").len(), 4);
        assert!(before["notices"][0].as_str().unwrap().contains("reembed"));
        assert_eq!(
            call("reembed", json!({"limit": 1})),
            json!({"model": "hashing", "reembedded": 1, "finished": false})
        );
        assert_eq!(
            call("reembed", json!({})),
            json!({"model": "hashing", "reembedded": 3, "finished": true})
        );
        let after = call("recall", json!({"query": "harbour"}));
        assert_eq!(
            (column(&after["results"], "id").len(), &after["notices"]),
            (4, &Value::Null)
        );
        assert_sound(world);
    });
}
