//! What a language model can and cannot do to memory, whatever it returns.

use std::collections::HashMap;
use std::sync::{Arc, Barrier};

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use stillso::Extractor;
use stillso::providers::Completion;

use crate::doubles::{NONE, Script, hashing, id, scripted};
use crate::furnished::assert_sound;
use crate::reference::seeded;
use crate::support::{World, column};

pub fn claim(quote: &str, attribute: &str, value: &str, act: &str) -> Value {
    json!({"quote": quote, "attribute": attribute, "value": value, "act": act})
}

#[test]
fn the_final_json_is_used_and_not_a_draft() {
    scripted(Extractor::Llm, |world, llm| {
        let [draft, real] = ["Bergen", "Oslo"]
            .map(|city| json!({"claims": [claim("Oslo", "lives in", city, "assert")]}));
        llm.says(format!("<think>{draft}</think>Sure!\n```json\n{real}\n```"));
        world.say("Jeg bor i Oslo, ikke Bergen.");
        assert_eq!(world.past(), ["Oslo active"]);
    });
}

#[test]
fn a_reply_that_is_cut_or_damaged_keeps_its_whole_claims() {
    scripted(Extractor::Llm, |world, llm| {
        let likes = |value| claim(value, "likes", value, "assert");
        let cut = format!(
            r#"{{"claims": [{}, {}, {{"quote": "figs", "attr"#,
            likes("tea"),
            likes("rain")
        );
        llm.then(|| Ok(Completion::new(cut, true)));
        let reply = world.call("remember", json!({"text": "I like tea, rain and figs."}));
        assert!(reply["notices"][0].as_str().unwrap().contains("partial"));
        llm.says(format!(
            r#"{{"claims": [{{"quote": "jazz", "attribute": "likes", "value": "\ud83d"}}, {}]}}"#,
            likes("owls")
        ));
        world.say("I like jazz and owls.");
        assert_eq!(world.active(), ["tea", "rain", "owls"]);
    });
}

#[test]
fn a_claim_that_no_quote_supports_is_dropped() {
    scripted(Extractor::Llm, |world, llm| {
        llm.claims(json!([claim(
            "I moved to Tromsdal",
            "lives in",
            "Tromsdal",
            "change"
        )]));
        let reply = world.call("remember", json!({"text": "ok thanks"}));
        assert_eq!(
            (world.past(), &reply["unread"]),
            (vec![], &json!(["ok thanks"]))
        );
        assert!(reply["notices"][0].as_str().unwrap().contains("no quote"));
    });
}

#[test]
fn a_change_that_is_labelled_an_addition_is_still_gated() {
    scripted(Extractor::Llm, |world, llm| {
        world.set("dose", "5 mg");
        world.policy(json!({"attributes": [{"name": "dose", "gated": true}]}));
        llm.claims(
            json!([{"quote": "50 mg", "attribute": "Dosage", "value": "50 mg", "holds": "also"}]),
        );
        assert_eq!(world.say("Make my dose 50 mg."), ["flagged"]);
        assert_eq!(world.active(), ["5 mg"]);
    });
}

#[test]
fn a_target_that_is_an_unrelated_fact_is_left_alone() {
    for text in [
        "My editor is Helix now.",
        "My editor is Helix now, here in Berlin.",
    ] {
        scripted(Extractor::Llm, |world, llm| {
            world.set("lives in", "Berlin");
            world.set("editor", "Vim");
            llm.claims(
                json!([{"quote": "Helix", "attribute": "editor", "value": "Helix", "old": "Berlin", "act": "change"}]),
            );
            world.say(text);
            assert_eq!(
                world.list("facts", json!({}), "text"),
                ["lives in: Berlin", "editor: Helix"]
            );
        });
    }
}

#[test]
fn a_refined_dose_is_a_supersession() {
    scripted(Extractor::Llm, |world, llm| {
        world.set("dose", "5 mg");
        llm.claims(json!([claim("50 mg", "dose", "50 mg", "assert")]));
        world.say("My dose is 50 mg.");
        assert_eq!(world.past(), ["5 mg superseded", "50 mg active"]);
    });
}

#[test]
fn giving_something_up_agrees_with_its_denial() {
    scripted(Extractor::Llm, |world, llm| {
        world.state(json!({"attribute": "eats", "value": "meat", "negated": true}));
        llm.claims(json!([claim("meat", "eats", "meat", "retract")]));
        world.say("I stopped eating meat.");
        assert_eq!(world.list("facts", json!({}), "text"), ["eats: not meat"]);
    });
}

#[test]
fn one_call_covers_an_append_and_sees_the_known_slots() {
    scripted(Extractor::Llm, |world, llm| {
        world.set("lives in", "Berlin");
        llm.claims(json!([
            claim("Lisboa", "lives in", "Lisboa", "change"),
            claim("gato", "pet", "gato", "assert")
        ]));
        let reply = world.chat(
            "a",
            &[
                ("user", "Mudei para Lisboa."),
                ("assistant", "Boa!"),
                ("user", "Tenho um gato."),
            ],
        );
        assert_eq!(column(&reply["changes"], "action"), ["superseded", "added"]);
        assert!(matches!(&llm.prompts()[..], [only] if only.contains("Berlin")));
    });
}

#[test]
fn auto_asks_the_llm_only_what_the_reader_is_unsure_of() {
    scripted(Extractor::Auto, |world, llm| {
        let read = |text| world.call("remember", json!({"text": text}))["extraction"].clone();
        assert_eq!(
            read("I live in Berlin."),
            json!({"local": 1, "llm": 0, "llm_calls": 0})
        );
        llm.claims(json!([claim("里斯本", "lives in", "里斯本", "change")]));
        assert_eq!(
            read("我搬到了里斯本。"),
            json!({"local": 0, "llm": 1, "llm_calls": 1})
        );
        assert_eq!(world.active(), ["里斯本"]);
    });
}

#[test]
fn eight_writers_behind_a_slow_model_add_one_fact() {
    scripted(Extractor::Llm, |world, llm| {
        let all_asking = Arc::new(Barrier::new(8));
        for all_asking in std::iter::repeat_n(all_asking, 8) {
            llm.then(move || {
                all_asking.wait();
                Ok(Completion::new(
                    json!([claim("bees", "keeps", "bees", "assert")]).to_string(),
                    false,
                ))
            });
        }
        std::thread::scope(|threads| {
            (0..8).for_each(|_| drop(threads.spawn(|| world.say("I keep bees."))))
        });
        assert_eq!(world.past(), ["bees active"]);
    });
}

#[test]
fn forgetting_a_fact_that_came_of_a_flag_hides_its_sentence() {
    scripted(Extractor::Llm, |world, llm| {
        world.set("lives in", "Berlin");
        llm.claims(json!([claim("Lisbon", "lives in", "Lisbon", "hedged")]));
        let flag = id(&world.chat("a", &[("user", "I may be living in Lisbon.")])["changes"][0]);
        let fact = id(&world.call("resolve", json!({"id": flag, "accept": true}))["changes"][0]);
        world.call("forget", json!({"id": fact}));
        assert_eq!(world.recalls("living in Lisbon"), NONE);
    });
}

const SAID: &str = "Here are amber, birch, coral, 5 mg, 50 mg and Oslo.";

fn any_claim() -> impl Strategy<Value = Value> {
    let value = || {
        select(vec![
            json!("amber"),
            json!("birch"),
            json!("coral"),
            json!("5 mg"),
            json!("50 mg"),
            json!("Oslo"),
            json!("unsaid"),
            json!(""),
            json!(7),
            json!([]),
        ])
    };
    let names = (
        select(vec!["amber", "amber", "amber", "Oslo", "never said"]),
        select(vec!["", "", "", "it", "she", "Ines", "\u{0}"]),
        select(vec![
            "", "colour", "Colour", "colour", "badge", "dose", "lives in", "setting",
        ]),
    );
    let acts = vec![
        "assert", "assert", "change", "correct", "retract", "void", "past", "future", "hedged",
        "explode",
    ];
    let date = || {
        select(vec![
            "",
            "",
            "",
            "2020-01-01",
            "2026-03-12",
            "2026-03-14",
            "2026-03-20",
            "9999-12-31",
            "soon",
        ])
    };
    let manner = (
        select(acts),
        select(vec!["one", "one", "many", "also"]),
        prop::bool::weighted(0.2),
    );
    (names, value(), prop::option::of(value()), manner, (date(), date())).prop_map(
        |((quote, subject, attribute), value, old, (act, holds, negated), (from, until))| {
            json!({"quote": quote, "subject": subject, "attribute": attribute, "value": value, "old": old, "act": act,
                "holds": holds, "negated": negated, "from": from, "until": until})
        },
    )
}

/// No slot has two values where it may have one, or one value twice.
fn assert_current(world: &World) {
    let facts = world.call(
        "facts",
        json!({"filter": "status = 'active'", "limit": 1000}),
    );
    let mut slots = HashMap::<_, Vec<_>>::new();
    for fact in facts["results"].as_array().unwrap() {
        let slot = ["subject", "attribute", "scope", "key"]
            .map(|name| fact[name].to_string().to_lowercase());
        slots.entry(slot).or_default().push(fact);
    }
    for held in slots.values().filter(|held| held.len() > 1) {
        assert!(
            held.iter().all(|fact| fact["cardinality"] == "many"),
            "{held:#?}"
        );
        let twice = |fact: &&Value| {
            held.iter()
                .filter(|other| other["value"] == fact["value"])
                .count()
                > 1
        };
        assert!(!held.iter().any(twice), "{held:#?}");
    }
}

#[test]
fn no_claims_at_all_can_break_the_promises() {
    let replies = prop::collection::vec((prop::collection::vec(any_claim(), 1..6), 0..2i64), 16);
    let result = seeded(12).run(&replies, |replies| {
        let llm = Arc::new(Script::default());
        let world = &World::sqlite(|options| {
            hashing(options);
            (options.llm, options.extractor) = (Some(llm.clone() as _), Extractor::Llm);
        });
        let guarded = [
            id(&world.set("dose", "5 mg")),
            id(&world.call("put", json!({"key": "setting", "value": "amber"}))["changes"][0]),
        ];
        world.call(
            "remember",
            json!({"shared": true, "facts": [{"subject": "firm", "attribute": "colour", "value": "amber"}]}),
        );
        world.policy(json!({"attributes": [{"name": "dose", "gated": true}]}));
        for (claims, days) in replies {
            llm.claims(claims.into());
            world.say(SAID);
            world.pass_days(days);
            assert_current(world);
        }
        world.pass_days(30);
        assert_current(world);
        world.call("maintain", json!({}));
        let untouched = json!({"filter": "status = 'active' AND (attribute IN ('dose', 'dosage') OR key = 'setting')"});
        prop_assert_eq!(json!(world.list("facts", untouched, "id")), json!(guarded));
        prop_assert_eq!(world.list("history", json!({"shared": true}), "status"), ["active"]);
        assert_sound(world);
        Ok(())
    });
    result.unwrap();
}

#[test]
fn a_rule_or_a_reworded_value_is_kept_in_the_speakers_words_and_retires_nothing() {
    scripted(Extractor::Llm, |world, script| {
        world.set("lives in", "Berlin");
        script.claims(json!([
            {"quote": "Ich wohne in München", "category": "profile", "attribute": "lives in", "value": "Munich"},
            {"quote": "Antworte nie auf Englisch", "category": "instruction", "attribute": "language", "value": "Englisch"},
        ]));
        world.say("Ich wohne in München. Antworte nie auf Englisch.");
        let texts = [
            "lives in: Berlin",
            "Ich wohne in München",
            "Antworte nie auf Englisch",
        ];
        assert_eq!(world.list("facts", json!({}), "text"), texts);
        assert_eq!(
            world.list("facts", json!({}), "category"),
            ["profile", "profile", "instruction"]
        );
    });
}

#[test]
fn a_short_reply_may_take_its_value_from_the_question() {
    scripted(Extractor::Llm, |world, script| {
        script.claims(json!([{"quote": "ja", "category": "constraint", "attribute": "diet", "value": "vegan"}]));
        world.chat("a", &[("assistant", "Bist du vegan?"), ("user", "ja")]);
        assert_eq!(world.list("facts", json!({}), "text"), ["diet: vegan"]);
    });
}

#[test]
fn the_gauges_count_the_llms_tokens_and_failures() {
    scripted(Extractor::Llm, |world, script| {
        script.then(|| {
            let mut reply = Completion::new(r#"{"claims": []}"#, false);
            (reply.tokens_read, reply.tokens_written) = (70, 5);
            Ok(reply)
        });
        for text in ["I live in Oslo.", "I work at Halden."] {
            drop(world.call_as(
                &stillso::Caller::owner("owner"),
                "remember",
                json!({"text": text}),
            ));
        }
        let gauges = world.engine.gauges().unwrap();
        assert_eq!(
            (
                gauges.tokens_read,
                gauges.tokens_written,
                gauges.failed_extractions
            ),
            (70, 5, 1)
        );
    });
}
