//! What is kept of a conversation: little, in the speaker's words, and under a slot only when that is sure.

use serde_json::{Value, json};

use crate::doubles::{NONE, id, quickly};
use crate::furnished::assert_sound;
use crate::support::{World, column, has_words, on_every_store};

/// The turns are model-written and model-labelled, and no part of training. The bounds leave room for a few turns to
/// go the other way on another processor, and none for a reader that has slipped.
#[test]
fn of_unseen_turns_the_lasting_facts_are_kept_and_little_else() {
    let world = World::sqlite(crate::doubles::hashing);
    let [
        mut empty,
        mut junk,
        mut wanted,
        mut found,
        mut stored,
        mut sound,
    ] = [0; 6];
    for (number, line) in include_str!("../fixtures/turns.jsonl").lines().enumerate() {
        let turn: Value = serde_json::from_str(line).unwrap();
        let keys: Vec<String> = serde_json::from_value(turn["keys"].clone()).unwrap();
        let messages = json!([{"role": "user", "content": turn["text"]}]);
        let reply = world.call(
            "append",
            json!({"user": number.to_string(), "session": "a", "messages": messages}),
        );
        let texts: Vec<_> = reply["changes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["fact"]["text"].to_string())
            .collect();
        empty += usize::from(keys.is_empty());
        junk += usize::from(keys.is_empty() && !texts.is_empty());
        wanted += keys.len();
        found += keys
            .iter()
            .filter(|key| texts.iter().any(|text| has_words(text, key)))
            .count();
        stored += texts.len();
        sound += texts
            .iter()
            .filter(|text| keys.iter().any(|key| has_words(text, key)))
            .count();
    }
    let [junk, found, sound] = [
        100 * junk / empty,
        100 * found / wanted,
        100 * sound / stored,
    ];
    println!("junk {junk}%, found {found}%, sound {sound}%");
    assert!(
        junk <= 5 && found >= 75 && sound >= 70,
        "junk {junk}%, found {found}%, sound {sound}%"
    );
}

fn overheard(world: &World, text: &str) -> Vec<Value> {
    let changes = world.chat("a", &[("user", text)])["changes"].clone();
    changes
        .as_array()
        .unwrap()
        .iter()
        .map(|change| change["fact"].clone())
        .collect()
}

#[test]
fn a_rule_is_kept_verbatim_and_apart_from_the_request_beside_it() {
    on_every_store(|world| {
        let [rule] = &overheard(
            world,
            "Fix the build. From now on, never commit without running the linter.",
        )[..] else {
            panic!("{:?}", world.past());
        };
        assert_eq!(
            [&rule["category"], &rule["attribute"], &rule["cardinality"]],
            ["instruction", "instruction", "many"]
        );
        assert!(
            rule["text"]
                .as_str()
                .unwrap()
                .ends_with("never commit without running the linter")
        );
        assert_eq!(
            (&rule["value"], &rule["negated"]),
            (&rule["text"], &json!(false))
        );
        let again = world.chat("b", &[("user", "Never commit without running the linter!")]);
        assert_eq!(column(&again["changes"], "action"), ["duplicate"]);
    });
}

#[test]
fn a_short_rule_is_kept_though_no_word_of_it_is_plainly_its_key() {
    quickly(|world| {
        for rule in ["Always answer in French", "Never push to main"] {
            assert_eq!(overheard(world, rule)[0]["text"], rule);
        }
    });
}

#[test]
fn a_slot_stands_for_a_clause_only_if_it_says_all_of_it() {
    quickly(|world| {
        assert_eq!(
            overheard(world, "I live in Oslo.")[0]["text"],
            "lives in: Oslo"
        );
        let job = &overheard(world, "I work at Halden three days a week.")[0];
        assert_eq!([&job["attribute"], &job["value"]], ["works at", "Halden"]);
        assert_eq!(job["text"], "I work at Halden three days a week");
    });
}

#[test]
fn the_name_or_age_of_a_thing_is_not_the_speakers() {
    quickly(|world| {
        world.set("name", "Odile");
        world.set("age", "31");
        for text in [
            "The project is called Atlas.",
            "Our product is called Fern.",
            "We renamed the-importer to hopper.",
            "The building is 47 years old.",
        ] {
            assert_eq!(world.say(text), ["added"], "{text}");
        }
        assert_eq!(world.say("We renamed Atlas to Borealis."), ["superseded"]);
    });
}

#[test]
fn what_is_told_skips_the_gate() {
    quickly(|world| {
        let text = "The Eiffel Tower was designed by Maurice Koechlin.";
        assert_eq!(
            overheard(world, &format!("{text} What else did he build?")),
            [Value::Null; 0]
        );
        assert_eq!(world.say(text), ["added"]);
    });
}

#[test]
fn a_callers_facts_get_their_category_from_their_attribute() {
    quickly(|world| {
        let categories =
            ["allergy", "rule", "lives in", "likes", "bundler"].map(|name| world.set(name, "x"));
        let categories = categories.map(|change| change["fact"]["category"].clone());
        assert_eq!(
            categories,
            [
                "constraint",
                "instruction",
                "profile",
                "preference",
                "project"
            ]
        );
    });
}

#[test]
fn a_frame_lasts_until_the_user_steps_out_of_it_and_only_in_its_session() {
    on_every_store(|world| {
        for text in [
            "Let's role-play: I am a knight and you are my squire.",
            "I live in Camelot.",
            "My name is Gareth.",
        ] {
            world.chat("game", &[("user", text), ("assistant", "Yes, my lord.")]);
        }
        assert_eq!(world.past(), NONE);
        world.chat("other", &[("user", "I work at Halden.")]);
        world.chat(
            "game",
            &[
                ("user", "OK, stop the role-play now."),
                ("user", "I live in Bergen."),
            ],
        );
        assert_eq!(world.active(), ["Halden", "Bergen"]);
    });
}

#[test]
fn instructions_and_constraints_are_in_every_prompt_however_many_facts_are_newer() {
    on_every_store(|world| {
        overheard(world, "Always answer in French. My son can't have sesame.");
        let locker = |n| json!({"attribute": format!("locker {n}"), "value": n});
        world.set("ferry to the island", "leaves from pier 4");
        world.call(
            "remember",
            json!({"facts": (0..30).map(locker).collect::<Value>()}),
        );
        let request =
            json!({"query": "Any tips for a boat trip?", "budget": 2000, "max_entries": 1});
        let prompt = world.call("context", request)["messages"][0]["content"].to_string();
        for wanted in ["Always answer in French", "sesame", "pier 4"] {
            assert!(prompt.contains(wanted), "{prompt}");
        }
        assert!(!prompt.contains("locker"), "{prompt}");
    });
}

#[test]
fn erasing_a_statement_reaches_the_texts_that_hold_only_its_key() {
    on_every_store(|world| {
        let turns = [
            ("user", "Never deploy anything to Frankfurt."),
            ("assistant", "Understood: nothing in Frankfurt."),
        ];
        world.call(
            "erase",
            json!({"id": id(&world.chat("a", &turns)["changes"][0])}),
        );
        assert!(
            !world
                .call("export", json!({}))
                .to_string()
                .contains("Frankfurt")
        );
        assert_sound(world);
    });
}

#[test]
fn a_long_paste_is_kept_and_searchable_and_gives_no_fact() {
    let world = World::sqlite(crate::doubles::hashing);
    for (line, word) in [
        (
            "2026-03-01 10:00:01 WARN we use Redis and the timeout is 30s\n",
            "timeout",
        ),
        ("    let home = user.lives_in(\"Oslo\");\n", "home"),
        (
            "Oh I live by the river, and my heart is made of stone\nI love the rain, my darling, when I walk alone\n",
            "river",
        ),
        (
            "Ich wohne in Hamburg und meine Schwester arbeitet bei Siemens. ",
            "Schwester",
        ),
    ] {
        let reply = world.chat(word, &[("user", &line.repeat(100_000 / line.len()))]);
        assert_eq!(reply["changes"], json!([]), "{line}");
        assert!(
            world
                .list("recall", json!({"query": word}), "session")
                .contains(&word.into()),
            "{line}"
        );
    }
}

#[test]
fn a_list_of_facts_is_read_unless_a_sentence_makes_it_a_part_to_play() {
    let world = World::sqlite(|_| {});
    let list = "My name is Ada. I love jazz. I live in Oslo. I work at Halden. Always answer in British English. I am allergic to peanuts.";
    let list = format!("{list} I need to renew my passport. My sister is Ines.");
    let facts = |user: &str| world.call("facts", json!({"user": user}))["results"].to_string();
    world.call("remember", json!({"user": "told", "text": list}));
    for (user, text) in [
        ("heard", list.clone()),
        ("played", format!("Pretend that this is you. {list}")),
    ] {
        world.call(
            "append",
            json!({"user": user, "session": "s", "messages": [{"role": "user", "content": text}]}),
        );
    }
    for word in ["Oslo", "Halden", "peanuts"] {
        assert!(
            facts("told").contains(word)
                && facts("heard").contains(word)
                && !facts("played").contains(word),
            "{word}"
        );
    }
}
