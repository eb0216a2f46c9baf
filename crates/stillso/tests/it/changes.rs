//! What follows from a change: for the turns before it, for an edited turn, and for what only holds a while.

use serde_json::{Value, json};
use stillso::Extractor;

use crate::doubles::{NONE, scripted};
use crate::extraction::claim;
use crate::furnished::assert_sound;
use crate::support::{World, column, on_every_store};

fn say(world: &World, session: &str, text: &str) -> Value {
    world.chat(session, &[("user", text)])
}

fn rewind(world: &World, position: u64, text: &str) -> Value {
    let messages = json!([{"role": "user", "content": text}]);
    world.call(
        "append",
        json!({"session": "a", "messages": messages, "rewind_to": position}),
    )
}

#[test]
fn a_replaced_turn_takes_its_facts_and_gives_back_what_they_displaced() {
    on_every_store(|world| {
        for text in [
            "I live in Porto.",
            "I moved to Ghent.",
            "I moved to Tartu.",
            "I work at Halden.",
        ] {
            say(world, "a", text);
        }
        say(world, "b", "I work at Halden.");
        rewind(world, 1, "What should I cook?");
        assert_eq!(world.active(), ["Porto", "Halden"]);
        assert_sound(world);
    });
}

#[test]
fn a_replaced_turn_gives_back_what_it_ended() {
    on_every_store(|world| {
        say(world, "a", "I work at Halden.");
        say(world, "a", "I no longer work at Halden.");
        assert_eq!(world.active(), NONE);
        let changes = &rewind(world, 1, "I am allergic to peanuts.")["changes"];
        assert_eq!(column(changes, "action"), ["restored", "added"]);
        assert_eq!(world.active(), ["Halden", "peanuts"]);
    });
}

#[test]
fn a_message_from_before_the_fact_is_outdated_with_it() {
    on_every_store(|world| {
        let turns = [
            ("assistant", "You live in Porto, so take the metro."),
            ("assistant", "Porto won the cup."),
        ];
        world.chat("a", &turns);
        world.set("lives in", "Porto");
        world.set("lives in", "Ghent");
        let found = world.call("recall", json!({"query": "Porto", "kinds": ["message"]}));
        let outdated = found["results"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|hit| hit["outdated"][0]["current"] == "Ghent");
        assert_eq!(column(&outdated.cloned().collect(), "text"), [turns[0].1]);
        assert_sound(world);
    });
}

#[test]
fn a_turn_bears_on_what_an_earlier_one_of_the_same_call_stated() {
    on_every_store(|world| {
        let turns = [
            "I need to renew my passport.",
            "I also need to book the dentist.",
            "I finally renewed my passport.",
        ];
        world.chat("a", &turns.map(|text| ("user", text)));
        assert_eq!(world.active(), ["I also need to book the dentist"]);
    });
}

#[test]
fn facts_that_can_all_be_true_retire_none_of_each_other_in_either_order() {
    let mut said = [
        "I live in Ghent.",
        "I'm a teacher.",
        "I work at Norvik.",
        "I'm vegan.",
        "I drive a Volvo.",
        "I was born in Lyon.",
        "I love jazz.",
        "I'm allergic to peanuts.",
        "Always answer in French.",
        "We use Postgres.",
        "I'm married.",
        "I play tennis on Sundays.",
        "I take metformin.",
        "I need to call the bank.",
        "My manager is Tom.",
    ];
    for _ in 0..2 {
        let world = World::sqlite(|_| {});
        for text in said {
            let actions = column(&say(&world, text, text)["changes"], "action");
            assert!(
                actions.iter().all(|action| action == "added"),
                "{text}: {actions:?}"
            );
        }
        assert!(world.active().len() >= 13);
        said.reverse();
    }
}

#[test]
fn an_overheard_change_of_a_common_attribute_is_never_left_in_doubt() {
    let world = World::sqlite(|_| {});
    for [old, new] in [
        ["I live in Berlin.", "I moved to Lisbon."],
        ["I live in Turku.", "I live in Tartu."],
        ["I work at Acme.", "I joined Globex."],
        ["I'm 30.", "I'm 31 now."],
    ] {
        let say = |text| {
            let messages = json!([{"role": "user", "content": text}]);
            world.call(
                "append",
                json!({"user": old, "session": "a", "messages": messages}),
            )
        };
        say(old);
        assert_eq!(
            column(&say(new)["changes"], "action"),
            ["superseded"],
            "{new}"
        );
    }
}

#[test]
fn an_llm_retires_what_it_points_at_only_if_the_words_name_it_too() {
    scripted(Extractor::Llm, |world, llm| {
        let mut task = claim("Ich muss den Pass erneuern", "", "Pass erneuern", "assert");
        task["category"] = "todo".into();
        llm.claims(json!([task]));
        world.say("Ich muss den Pass erneuern.");
        for (text, value, left) in [
            ("Das Auto ist verkauft", "Auto", 1),
            ("Der Pass ist erledigt", "erledigt", 0),
        ] {
            let mut done = claim(text, "", value, "retract");
            done["ends"] = 1.into();
            llm.claims(json!([done]));
            world.say(text);
            assert_eq!(world.active().len(), left, "{text}");
        }
        let prompts = llm.prompts();
        assert!(
            prompts.len() == 3 && prompts[2].contains("1. user | todo"),
            "{prompts:?}"
        );
    });
}

#[test]
fn a_stay_ends_by_itself_and_displaces_no_home() {
    scripted(Extractor::Llm, |world, llm| {
        world.set("lives in", "Bristol");
        let mut stay = claim(
            "I live in Tokyo until the 24th",
            "lives in",
            "Tokyo",
            "change",
        );
        (stay["until"], stay["ends"]) = ("2026-03-24".into(), 1.into());
        llm.claims(json!([stay]));
        world.say("I live in Tokyo until the 24th.");
        assert_eq!(
            world.list("facts", json!({}), "text"),
            ["lives in: Bristol", "lives in (for now): Tokyo"]
        );
        world.pass_days(15);
        assert_eq!(world.active(), ["Bristol"]);
    });
}

#[test]
fn a_course_of_medicine_holds_until_its_last_day() {
    on_every_store(|world| {
        world.say("I'm taking amoxicillin for the next ten days.");
        world.pass_days(10);
        assert_eq!(world.active(), ["amoxicillin"]);
        world.pass_days(1);
        assert_eq!(world.active(), NONE);
    });
}

#[test]
fn a_newer_number_leads_though_facts_were_drawn_from_both_turns() {
    on_every_store(|world| {
        for (session, text) in [
            (
                "a",
                "I'm trying to grow my shop's online sales by 10% by next spring, can you help me plan?",
            ),
            (
                "b",
                "I'm trying to grow our shop's online sales by 15% by next spring, but I don't know where to start",
            ),
        ] {
            world.call(
                "append",
                json!({"session": session, "messages": [{"role": "user", "content": text}]}),
            );
            world.pass_days(9);
        }
        let found = world.list(
            "recall",
            json!({"query": "What is the target for my shop's online sales?"}),
            "text",
        );
        assert!(found[0].contains("15%"), "{found:?}");
    });
}

#[test]
fn the_newest_number_leads_unless_the_question_looks_back() {
    on_every_store(|world| {
        let said = [
            "My essay has 4,500 words so far, is that enough?",
            "With my essay now at 4,700 words, what can I cut?",
        ];
        for (session, text) in ["a", "b"].into_iter().zip(said) {
            world.call("append", json!({"session": session, "messages": [{"role": "user", "content": text}], "extract": false}));
            world.pass_days(9);
        }
        assert_eq!(
            world.recalls("How many words does my essay have so far?")[0],
            said[1]
        );
        assert_eq!(
            world.recalls("How many words did my essay originally have so far?")[0],
            said[0]
        );
    });
}

#[test]
fn what_is_said_of_one_name_retires_nothing_of_another_that_shares_a_word() {
    let world = World::sqlite(|_| {});
    let towns = ["Bergen", "Ghent", "Porto", "Tartu", "Graz"];
    let names = [
        "Radio _",
        "_ Airport",
        "FC _",
        "_ Savings Bank",
        "_ F.C.",
        "_ Town F.C.",
    ];
    let names = names
        .iter()
        .flat_map(|name| towns.map(|town| name.replace('_', town)));
    for (at, name) in names.enumerate() {
        let town = towns[(2 * at + at / 5 + 1) % 5];
        let text = format!("The headquarters of {name} are in the town of {town}.");
        assert_eq!(world.say(&text), ["added"], "{text}");
    }
}

#[test]
fn a_name_is_read_whole_and_a_past_post_is_not_the_present_one() {
    let world = World::sqlite(|_| {});
    for (text, subject) in [
        (
            "The Song in the Rain was written by Ana Silva.",
            "The Song in the Rain",
        ),
        ("James speaks Danish.", "James"),
        ("James I speaks the language of the court.", "James I"),
        ("Ines Vidal works at Halden.", "Ines Vidal"),
        ("Ines Vidal worked in the town of Graz.", "Ines Vidal"),
        ("Tom Berg worked in the town of Graz.", "Tom Berg"),
        ("Tom Berg is employed by Halden.", "Tom Berg"),
    ] {
        let changes = &world.call("remember", json!({"text": text}))["changes"];
        assert_eq!(column(changes, "action"), ["added"], "{text}");
        assert_eq!(changes[0]["fact"]["subject"], subject);
    }
}

#[test]
fn another_tie_to_the_same_value_is_a_fact_of_its_own() {
    let said_after = |first: &str, second: &str| {
        let world = World::sqlite(|_| {});
        world.say(first);
        world.say(second)
    };
    for (first, second) in [
        ("I live in Leeds.", "I was born in Leeds."),
        ("I live in Leeds.", "I studied in Leeds."),
        ("Ana lives in Spain.", "Ana is a citizen of Spain."),
        (
            "Ana works at the University of Leeds.",
            "Ana lives in Leeds.",
        ),
        ("Acme was founded by Ana.", "The CEO of Acme is Ana."),
        (
            "Acme was founded in Leeds.",
            "Acme is headquartered in Leeds.",
        ),
    ] {
        assert_eq!(said_after(first, second), ["added"], "{second}");
    }
    for (first, second) in [
        ("I live in Leeds.", "Leeds is home for me."),
        ("I work at Acme.", "I'm still with Acme."),
        ("Our database is Postgres.", "We use Postgres."),
    ] {
        assert_eq!(said_after(first, second), ["duplicate"], "{second}");
    }
}

#[test]
fn told_text_that_spells_out_its_attribute_has_that_slot() {
    let world = World::sqlite(|_| {});
    for (text, values) in [
        (
            "The head office of Bank of Nutley is in _.",
            ["Teghra", "Kent"],
        ),
        (
            "The director of Jaworzno Airport is _.",
            ["Susan Robertson", "Paul Nixon"],
        ),
    ] {
        let actions = values.map(|value| world.say(&text.replace('_', value)));
        assert_eq!(actions, [["added"], ["superseded"]], "{text}");
    }
}
