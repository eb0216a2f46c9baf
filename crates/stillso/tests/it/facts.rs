//! What becomes of what is said: the reconciler's actions, in plain words and in fields.

use serde_json::{Value, json};

use crate::doubles::{NONE, id, quickly};
use crate::furnished::assert_sound;
use crate::support::{column, on_every_store};

#[test]
fn a_switch_supersedes_and_only_the_new_value_is_recalled() {
    on_every_store(|world| {
        assert_eq!(world.say("We use Redux for state management."), ["added"]);
        assert_eq!(
            world.say("We switched from Redux to Zustand."),
            ["superseded"]
        );
        assert_eq!(
            world.recalls("what do we use for state?"),
            ["state management: Zustand"]
        );
        assert_eq!(world.past(), ["Redux superseded", "Zustand active"]);
        assert_eq!(world.recalls("How deep is Lake Baikal?"), NONE);
    });
}

#[test]
fn a_sentence_said_twice_is_one_fact() {
    on_every_store(|world| {
        assert_eq!(world.say("Tamsin keeps bees"), ["added"]);
        assert_eq!(world.say("Tamsin keeps bees"), ["duplicate"]);
        assert_eq!(world.past().len(), 1);
    });
}

#[test]
fn only_the_last_of_three_corrections_is_active() {
    on_every_store(|world| {
        for text in ["Standup is at 9", "make it 10", "sorry, 10:30"] {
            world.say(text);
        }
        assert_eq!(world.active(), ["10:30"]);
    });
}

#[test]
fn a_move_ends_the_old_project_and_joining_another_keeps_it() {
    for (then, active) in [
        ("Yusuf was moved to project Larch", &["Larch"][..]),
        ("Yusuf also joined project Larch", &["Heron", "Larch"]),
    ] {
        on_every_store(|world| {
            world.say("Yusuf is on project Heron");
            world.say(then);
            let projects: Vec<_> = world
                .active()
                .iter()
                .map(|value| value.replace("project ", ""))
                .collect();
            assert_eq!(projects, active);
        });
    }
}

#[test]
fn what_was_removed_is_off_and_the_turn_that_turned_it_on_is_outdated() {
    on_every_store(|world| {
        world.chat("ops", &[("user", "We turned on fast_sync")]);
        assert_eq!(
            column(
                &world.chat("ops", &[("user", "we removed fast_sync")])["changes"],
                "action"
            ),
            ["retracted"]
        );
        assert_eq!(world.active(), NONE);
        let hits = world.call("recall", json!({"query": "Is fast_sync turned on?"}));
        let stale = hits["results"]
            .as_array()
            .unwrap()
            .iter()
            .find(|hit| hit["text"] == "We turned on fast_sync");
        assert_eq!(stale.unwrap()["outdated"][0]["current"], Value::Null);
        assert!(stale.unwrap()["outdated"][0]["fact"].is_string());
    });
}

#[test]
fn what_was_never_true_is_true_at_no_time() {
    on_every_store(|world| {
        assert_eq!(world.say("The backup runs nightly"), ["added"]);
        let between = world.now().to_string();
        assert_eq!(world.say("that was never true"), ["retracted"]);
        assert_eq!(world.true_at(&between), NONE);
        assert_eq!(
            world.list("facts", json!({"known_at": between}), "value"),
            ["nightly"]
        );
    });
}

#[test]
fn a_similar_name_or_code_is_another_entity() {
    on_every_store(|world| {
        world.state(json!({"subject": "Mali", "attribute": "capital", "value": "Bamako"}));
        assert_eq!(world.say("Amalia is my accountant"), ["added"]);
        assert_eq!(
            world.list("history", json!({"subject": "Mali"}), "value"),
            ["Bamako"]
        );
        for (dock, status) in [("Dock 41", "open"), ("Dock 42", "closed")] {
            assert_eq!(
                world.state(json!({"subject": dock, "attribute": "status", "value": status}))["action"],
                "added"
            );
        }
    });
}

#[test]
fn a_repeated_sentence_is_judged_fact_by_fact() {
    on_every_store(|world| {
        assert_eq!(world.say("Alice leads and we use Go"), ["added", "added"]);
        assert_eq!(world.say("Bob leads"), ["superseded"]);
        assert_eq!(
            world.say("Alice leads and we use Go"),
            ["superseded", "duplicate"]
        );
        assert_eq!(world.active(), ["Go", "Alice"]);
    });
}

#[test]
fn a_told_sentence_that_spells_out_a_filled_slot_replaces_its_value_however_odd_it_sounds() {
    quickly(|world| {
        for (subject, attribute, value) in [
            ("Ottoman Empire", "head of state", "Gandalf"),
            ("Roman Empire", "head of government", "Henry VIII"),
            ("Norrland Mills", "chief engineer", "Wednesday"),
        ] {
            world.call(
                "remember",
                json!({"facts": [{"subject": subject, "attribute": attribute, "value": "Rudolf"}]}),
            );
            let text = format!("The name of the current {attribute} in {subject} is {value}.");
            assert_eq!(
                world.act("remember", json!({"text": text})),
                ["superseded"],
                "{text}"
            );
        }
    });
}

#[test]
fn a_told_aside_that_names_a_filled_slot_replaces_its_value() {
    quickly(|world| {
        world.call("remember", json!({"text": "my accountant is Mr Okoro"}));
        let text = "one more email pls, keep it short. my accountant is Mr Lindqvist and i want to ask about his fees";
        world.call("remember", json!({"text": text}));
        let active = world.active().join(" ");
        assert!(
            active.contains("Lindqvist") && !active.contains("Okoro"),
            "{active}"
        );
    });
}

#[test]
fn a_word_for_what_a_value_measures_names_no_other_slot() {
    quickly(|world| {
        for (first, second, action) in [
            (
                "The monthly rent is $900.",
                "Monthly rent amount: $950",
                "superseded",
            ),
            (
                "The max upload is 5 MB.",
                "Max upload size: 10 MB",
                "superseded",
            ),
            (
                "The monthly rent is $900.",
                "Monthly rent deposit: $1800",
                "added",
            ),
            (
                "The order number is 1042.",
                "The order size is 12.",
                "added",
            ),
            ("The batch size is 32.", "The batch count is 8.", "added"),
        ] {
            world.call("remember", json!({"user": second, "text": first}));
            assert_eq!(
                world.act("remember", json!({"user": second, "text": second})),
                [action],
                "{second}"
            );
        }
    });
}

#[test]
fn spellings_of_an_attribute_are_one_slot() {
    quickly(|world| {
        world.set("Database", "MySQL");
        assert_eq!(world.set("database", "PostgreSQL")["action"], "superseded");
        assert_eq!(
            world.set("ｄａｔａｂａｓｅ", "Postgres")["action"],
            "duplicate"
        );
        world.set("Home_City", "Porto");
        assert_eq!(
            world.set("residence", "Ghent")["previous"]["value"],
            "Porto"
        );
    });
}

#[test]
fn the_old_home_is_found_among_sixty_facts_though_no_word_is_shared() {
    on_every_store(|world| {
        world.say("my home is Berlin");
        let shelf = |n| json!({"subject": format!("shelf {n}"), "attribute": "holds", "value": format!("crate {n}")});
        world.call(
            "remember",
            json!({"facts": (0..60).map(shelf).collect::<Value>()}),
        );
        let change = &world.call("remember", json!({"text": "relocated to Lisbon"}))["changes"][0];
        assert_eq!(
            [&change["previous"]["value"], &change["fact"]["value"]],
            ["Berlin", "Lisbon"]
        );
    });
}

#[test]
fn forget_removes_only_a_fact_that_its_words_name() {
    on_every_store(|world| {
        world.state(json!({"subject": "Pia", "attribute": "locker", "value": "B12"}));
        let missed = world.call("forget", json!({"query": "Pia's bicycle"}));
        assert_eq!(
            (&missed["forgotten"], column(&missed["near"], "value")),
            (&json!(0), vec!["B12".into()])
        );
        assert_eq!(world.active(), ["B12"]);
        assert_eq!(
            world.act("forget", json!({"query": "Pia's locker"})),
            ["retracted"]
        );
    });
}

#[test]
fn a_value_is_kept_as_written() {
    on_every_store(|world| {
        world.set("favourite bookshop", "青禾书店");
        assert_eq!(
            world.list("recall", json!({"query": "书店"}), "value"),
            ["青禾书店"]
        );
        let fact = &world.set("seats", "twelve")["fact"];
        assert_eq!(
            [&fact["value"], &fact["normalized"]],
            [&json!("twelve"), &json!(12)]
        );
    });
}

#[test]
fn in_a_slot_of_many_values_only_a_named_one_is_retired() {
    quickly(|world| {
        for allergy in ["peanuts", "penicillin", "latex"] {
            assert_eq!(world.set("allergy", allergy)["action"], "added");
        }
        world.state(
            json!({"attribute": "allergy", "value": "amoxicillin", "replaces": "penicillin"}),
        );
        assert_eq!(
            world.state(json!({"attribute": "allergy", "value": "latex", "act": "retract"}))["action"],
            "retracted"
        );
        assert_eq!(world.active(), ["peanuts", "amoxicillin"]);
    });
}

#[test]
fn the_policy_sets_cardinality_and_else_the_caller() {
    quickly(|world| {
        world.policy(json!({"attributes": [{"name": "badge", "cardinality": "many"}]}));
        let state = |attribute, value, holds| {
            world.state(json!({"attribute": attribute, "value": value, "cardinality": holds}))["action"].clone()
        };
        assert_eq!(
            [state("badge", "red", "one"), state("badge", "blue", "one")],
            ["added", "added"]
        );
        assert_eq!(
            [state("desk", "A", "one"), state("desk", "B", "many")],
            ["added", "added"]
        );
        assert_eq!(state("desk", "C", "one"), "superseded");
        assert_eq!(world.active(), ["red", "blue", "C"]);
    });
}

#[test]
fn a_denial_ends_only_the_value_that_it_names() {
    quickly(|world| {
        let deny = |city| {
            world.state(json!({"attribute": "lives in", "value": city, "negated": true}))["action"]
                .clone()
        };
        world.set("lives in", "Berlin");
        assert_eq!(deny("Paris"), "backfilled");
        assert_eq!(
            world.set("lives in", "Lisbon")["previous"]["value"],
            "Berlin"
        );
        assert_eq!(deny("Lisbon"), "retracted");
        assert_eq!(world.active(), NONE);
    });
}

#[test]
fn a_hedge_is_a_flag_that_follows_its_fact_until_a_clear_statement_settles_it() {
    on_every_store(|world| {
        let berlin = world.set("lives in", "Berlin");
        let hedge =
            || world.state(json!({"attribute": "lives in", "value": "Lisbon", "act": "hedged"}));
        let flag = hedge();
        assert_eq!(
            [&flag["fact"]["conflicts_with"], &flag["fact"]["doubt"]],
            [&id(&berlin), &json!("hedged")]
        );
        assert_eq!(id(&hedge()), id(&flag));
        assert_eq!(
            world.list("recall", json!({"query": "Where do I live?"}), "status"),
            ["active", "flagged"]
        );
        assert_eq!(
            world.call("pending", json!({}))["results"][0]["current"]["value"],
            "Berlin"
        );
        world.set("lives in", "Berlin");
        assert_eq!(world.list("pending", json!({}), "id"), NONE);
    });
}

#[test]
fn a_flag_is_accepted_or_rejected_once() {
    quickly(|world| {
        world.set("editor", "Vim");
        let hedge = |value| {
            id(&world.state(json!({"attribute": "editor", "value": value, "act": "hedged"})))
        };
        let (emacs, helix) = (hedge("Emacs"), hedge("Helix"));
        assert_eq!(
            world.act("resolve", json!({"id": emacs, "accept": false})),
            ["rejected"]
        );
        assert_eq!(
            world.act("resolve", json!({"id": helix, "accept": true})),
            ["superseded"]
        );
        assert_eq!(
            world.refusal("resolve", json!({"id": emacs, "accept": true})),
            "not_found"
        );
        assert_eq!(world.active(), ["Helix"]);
    });
}

#[test]
fn an_edit_makes_the_old_value_never_true() {
    quickly(|world| {
        let typo =
            world.state(json!({"attribute": "street", "value": "Elm Stret", "tags": ["home"], "critical": true}));
        let between = world.now().to_string();
        let edit = json!({"id": id(&typo), "value": "Elm Street", "critical": false});
        let fixed = &world.call("edit", edit)["changes"][0];
        assert_eq!(
            [&fixed["fact"]["tags"], &fixed["fact"]["critical"]],
            [&json!(["home"]), &json!(false)]
        );
        assert_eq!(world.true_at(&between), ["Elm Street"]);
        assert_eq!(
            world.act("edit", json!({"id": id(fixed), "metadata": {"floor": 2}})),
            ["amended"]
        );
        assert_eq!(
            world.refusal("edit", json!({"id": id(fixed)})),
            "invalid_request"
        );
        assert_eq!(
            world.refusal("edit", json!({"id": id(&typo), "value": "Oak Street"})),
            "conflict"
        );
    });
}

#[test]
fn undo_puts_a_slot_back_unless_it_has_changed_since() {
    quickly(|world| {
        let porto = world.set("city", "Porto");
        let ghent = world.set("city", "Ghent");
        world.set("editor", "Vim");
        assert_eq!(
            world.act("undo", json!({"id": id(&ghent)})),
            ["restored", "retracted"]
        );
        assert_eq!(world.active(), ["Porto", "Vim"]);
        world.call("forget", json!({"id": id(&porto)}));
        world.set("city", "Turku");
        assert_eq!(world.refusal("undo", json!({"id": id(&porto)})), "conflict");
        assert_eq!(world.act("undo", json!({})), ["retracted"]);
        assert_eq!(world.active(), ["Vim"]);
        assert_sound(world);
    });
}

#[test]
fn forgetting_or_disabling_a_fact_takes_its_sentence_out_of_recall() {
    on_every_store(|world| {
        let home = id(
            &world.chat("a", &[("user", "I live in Oslo. Is the Oslo ferry late?")])["changes"][0],
        );
        let recalled = || world.recalls("Oslo").join(" | ");
        for (out, back) in [("disable", "enable"), ("forget", "undo")] {
            world.call(out, json!({"id": home}));
            assert_eq!(recalled(), "Is the Oslo ferry late?");
            world.call(back, json!({"id": home}));
            assert!(
                recalled().contains("I live in Oslo.") && recalled().contains("lives in: Oslo")
            );
        }
    });
}

#[test]
fn a_disabled_memory_captures_and_recalls_nothing_and_says_so() {
    on_every_store(|world| {
        world.set("lives in", "Oslo");
        world.call("disable", json!({"all": true}));
        for (op, request) in [
            ("remember", json!({"text": "I moved to Bergen."})),
            (
                "remember",
                json!({"facts": [{"attribute": "lives in", "value": "Bergen"}]}),
            ),
            (
                "append",
                json!({"session": "a", "messages": [{"role": "user", "content": "I moved to Bergen."}]}),
            ),
            ("put", json!({"key": "city", "value": "Bergen"})),
            ("note", json!({"text": "Bergen"})),
            ("ingest", json!({"name": "trip", "text": "Bergen"})),
            ("recall", json!({"query": "Where do I live?"})),
            ("answer", json!({"query": "Where do I live?"})),
            ("related", json!({"entity": "user"})),
        ] {
            let reply = world.call(op, request);
            assert!(
                reply["notices"][0].as_str().unwrap().contains("disabled"),
                "{op}"
            );
            assert!(!reply.to_string().contains("Oslo"), "{op}");
        }
        world.call("enable", json!({"all": true}));
        assert_eq!(world.recalls("Where do I live?"), ["lives in: Oslo"]);
        assert!(
            !world
                .call("export", json!({}))
                .to_string()
                .contains("Bergen")
        );
    });
}

#[test]
fn a_sentence_that_gives_no_fact_is_listed_and_searchable() {
    on_every_store(|world| {
        let reply = world.call(
            "remember",
            json!({"text": "I live in Oslo. Could the boiler be leaking?"}),
        );
        assert_eq!(reply["unread"], json!(["Could the boiler be leaking?"]));
        assert_eq!(
            world.recalls("leaking boiler"),
            ["Could the boiler be leaking?"]
        );
        assert_eq!(
            world.list("facts", json!({"quotes": true}), "quote"),
            ["I live in Oslo."]
        );
    });
}

#[test]
fn case_counts_in_a_path_and_in_a_declared_change() {
    quickly(|world| {
        let actions =
            ["/srv/App", "/srv/app"].map(|path| world.set("folder", path)["action"].clone());
        assert_eq!(actions, ["added", "superseded"]);
        world.set("code", "Tulip42");
        assert_eq!(world.set("code", "tulip42")["action"], "duplicate");
        assert_eq!(
            world.state(json!({"attribute": "code", "value": "tulip42", "act": "change"}))["action"],
            "superseded"
        );
    });
}

#[test]
fn a_plan_is_recalled_by_its_sentence_until_it_is_due() {
    on_every_store(|world| {
        assert_eq!(world.say("Starting in June I work at Acme."), ["scheduled"]);
        assert_eq!(world.recalls("Acme"), ["Starting in June I work at Acme."]);
    });
}

#[test]
fn what_a_model_writes_loses_its_secrets_in_values_and_tags() {
    quickly(|world| {
        let tag = format!("ghp_{}", "aB3x".repeat(9));
        let fact = json!({"attribute": "db password", "value": "hunter2secret", "tags": [tag]});
        let reply = world
            .call_as(
                &crate::doubles::agent(),
                "remember",
                json!({"facts": [fact]}),
            )
            .unwrap();
        let fact = &reply["changes"][0]["fact"];
        assert_eq!([&fact["value"], &fact["tags"][0]], ["[redacted]"; 2]);
    });
}
