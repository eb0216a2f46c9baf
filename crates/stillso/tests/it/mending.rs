//! Putting a memory right: a fact in the wrong place, two names of one thing, two users who are one.

use serde_json::{Value, json};
use stillso::Caller;

use crate::furnished::{assert_sound, furnish, hers, ours};
use crate::support::{World, column, on_every_store};

fn texts(world: &World, scope: Value) -> Vec<String> {
    column(&world.call("facts", scope)["results"], "text")
}

fn newest(world: &World) -> Value {
    world.call("facts", json!({"newest_first": true}))["results"][0]["id"].clone()
}

#[test]
fn a_fact_about_somebody_else_moves_and_what_it_displaced_comes_back() {
    on_every_store(|world| {
        world.say("I live in Porto.");
        world.say("I moved to Lisbon.");
        let changes =
            world.call("edit", json!({"id": newest(world), "subject": "Rui"}))["changes"].clone();
        assert_eq!(
            column(&changes, "action"),
            ["added", "retracted", "restored"]
        );
        assert_eq!(
            texts(world, json!({})),
            ["lives in: Porto", "Rui · lives in: Lisbon"]
        );
        world.call("undo", json!({}));
        assert_eq!(texts(world, json!({})), ["lives in: Lisbon"]);

        world.call("edit", json!({"id": newest(world), "attribute": "works in", "scope": "summer", "negated": true}));
        assert_eq!(
            texts(world, json!({})),
            ["lives in: Porto", "works in (summer): not Lisbon"]
        );
        world.call("erase", json!({"id": newest(world)}));
        assert!(
            !world
                .call("recall", json!({"query": "moved to Lisbon"}))
                .to_string()
                .contains("Lisbon")
        );
        assert_sound(world);
    });
}

#[test]
fn a_category_changes_unless_the_attribute_settles_it() {
    on_every_store(|world| {
        world.say("Always answer in short sentences.");
        for _ in 0..2 {
            let edited = world.call(
                "edit",
                json!({"id": newest(world), "category": "preference"}),
            );
            assert_eq!(edited["changes"][0]["fact"]["category"], "preference");
            world.set("sprint length", "two weeks");
        }
        assert_eq!(
            texts(world, json!({})),
            [
                "Always answer in short sentences",
                "sprint length: two weeks"
            ]
        );
        world.set("allergy", "latex");
        assert_eq!(
            world.refusal("edit", json!({"id": newest(world), "category": "event"})),
            "invalid_request"
        );
        assert_eq!(world.active().len(), 3);
    });
}

#[test]
fn a_move_into_a_gated_slot_waits_and_loses_nothing() {
    on_every_store(|world| {
        world.call(
            "set_policy",
            json!({"policy": {"attributes": [{"name": "dose", "gated": true}]}}),
        );
        let id = world.set("amount", "5 mg")["fact"]["id"].clone();
        assert_eq!(
            column(
                &world.call("edit", json!({"id": id, "attribute": "dose"}))["changes"],
                "action"
            ),
            ["flagged"; 2]
        );
        assert_eq!(world.active(), ["5 mg"]);
    });
}

#[test]
fn never_true_brings_back_what_was_displaced_and_plain_forgetting_does_not() {
    on_every_store(|world| {
        for (void, left) in [(true, &["Porto"][..]), (false, &[])] {
            world.set("lives in", "Porto");
            world.set("lives in", "Lisbon");
            world.call("forget", json!({"id": newest(world), "void": void}));
            assert_eq!(world.active(), left);
        }
        for city in ["Oslo", "Bergen", "Tromso"] {
            world.set("lives in", city);
        }
        world.call("forget", json!({"id": newest(world), "void": true}));
        assert_eq!(world.active(), ["Bergen"]);
    });
}

#[test]
fn two_names_become_one_entity_and_can_be_parted_again() {
    on_every_store(|world| {
        let state = |subject, attribute, value| {
            world.pass_days(1);
            world.call(
                "remember",
                json!({"facts": [{"subject": subject, "attribute": attribute, "value": value}]}),
            )
        };
        state("Bob", "desk", "north wing");
        state("Robert Okafor", "desk", "annex");
        state("Robert Okafor", "team", "billing");
        state("Bob", "team", "search");
        let before = texts(world, json!({}));
        let link = world.call(
            "alias",
            json!({"entity": "Bob", "same_as": "Robert Okafor"}),
        )["changes"][0]["fact"]["id"]
            .clone();
        assert_eq!(
            texts(world, json!({})),
            [
                "Robert Okafor · desk: annex",
                "Bob · same as: Robert Okafor",
                "Robert Okafor · team: search"
            ]
        );
        assert_eq!(
            world.call("recall", json!({"query": "Where is Bob's desk?"}))["results"][0]["value"],
            "annex"
        );
        assert!(
            world.call("answer", json!({"query": "What is the desk of Bob?"}))["answer"]
                .as_str()
                .unwrap()
                .contains("annex")
        );
        assert_eq!(
            world.refusal(
                "alias",
                json!({"entity": "Robert Okafor", "same_as": "Bob"})
            ),
            "invalid_request"
        );
        world.call("undo", json!({"id": link}));
        assert_eq!(texts(world, json!({})), before);

        world.call(
            "alias",
            json!({"entity": "Bob", "same_as": "Robert Okafor"}),
        );
        assert_eq!(
            state("bob", "desk", "roof")["changes"][0]["previous"]["value"],
            "annex"
        );
        assert_sound(world);
    });
}

#[test]
fn a_visitor_signs_in_and_the_later_word_holds() {
    on_every_store(|world| {
        let say = |user, text| {
            world.pass_days(1);
            world.call("append", json!({"user": user, "session": "chat", "messages": [{"role": "user", "content": text}]}))
        };
        say("visitor", "I work at Halden.");
        say("ana", "I live in Porto and I work at Norrsken.");
        say("visitor", "I live in Lisbon.");
        world.call(
            "note",
            json!({"user": "visitor", "text": "Came by an advert.", "internal": true}),
        );
        let (ana, merge) = (
            json!({"user": "ana"}),
            json!({"user": "ana", "from": "visitor"}),
        );
        let mut bound = Caller::owner("ana");
        bound.user = Some("ana".into());
        assert!(world.call_as(&bound, "merge", merge.clone()).is_err());
        let rehearsed = world.call(
            "merge",
            json!({"user": "ana", "from": "visitor", "dry_run": true}),
        );
        assert_eq!(
            column(&rehearsed["changes"], "action"),
            ["backfilled", "superseded"]
        );
        assert_eq!(texts(world, json!({"user": "visitor"})).len(), 2);

        assert_eq!(
            column(&world.call("merge", merge)["changes"], "action"),
            ["backfilled", "superseded"]
        );
        let facts = world.call("facts", json!({"user": "ana", "quotes": true}))["results"].clone();
        assert_eq!(
            (column(&facts, "value"), &facts[1]["quote"]),
            (
                vec!["Norrsken".into(), "Lisbon".into()],
                &json!("I live in Lisbon.")
            )
        );
        assert_eq!(
            column(&world.call("sessions", ana.clone())["results"], "id"),
            ["chat (merged)", "chat"]
        );
        assert_eq!(
            world.call("notes", ana.clone())["results"][0]["internal"],
            true
        );
        assert_eq!(
            world.call("spaces", json!({"named": "VISIT"}))["results"],
            json!([])
        );
        assert_eq!(world.refusal("undo", ana), "conflict");
        assert_sound(world);
    });
}

#[test]
fn every_kind_of_item_moves_and_can_still_be_erased() {
    on_every_store(|world| {
        furnish(world);
        let counts = |user| {
            let mut stats = world.call("stats", ours(json!({"user": user})));
            stats["events"].take();
            stats
        };
        let before = counts("marguerite");
        world.call("merge", ours(json!({"user": "heir", "from": "marguerite"})));
        assert_eq!(
            (
                counts("heir"),
                world.call("facts", hers(json!({"filter": "NOT shared"})))["results"].clone()
            ),
            (before, json!([]))
        );
        let call = |op, mut request: Value| {
            request["user"] = "heir".into();
            world.call(op, ours(request))
        };
        assert!(
            call("document", json!({"name": "handbook"}))["text"]
                .as_str()
                .unwrap()
                .contains("quarantine")
        );
        assert!(
            call("recall", json!({"query": "Where is the lighthouse key?"}))
                .to_string()
                .contains("under the mat")
        );
        call(
            "erase",
            json!({"filter": "value = 'Valparaiso'", "kinds": ["fact"]}),
        );
        assert!(!call("export", json!({})).to_string().contains("Valparaiso"));
        assert_sound(world);
    });
}

fn state(world: &World, user: &str, fact: Value) -> Value {
    world.pass_days(1);
    world.call("remember", json!({"user": user, "facts": [fact]}))["changes"][0]["fact"].clone()
}

#[test]
fn erasing_a_moved_fact_takes_the_rows_that_it_came_from() {
    on_every_store(|world| {
        for undone in [false, true] {
            state(
                world,
                "default",
                json!({"subject": "Bob", "attribute": "locker", "value": "KX-4471"}),
            );
            world.call("edit", json!({"id": newest(world), "subject": "Rob"}));
            world.call("edit", json!({"id": newest(world), "attribute": "cubby"}));
            if undone {
                world.call("undo", json!({}));
            }
            world.call("erase", json!({"id": newest(world)}));
            assert!(
                !world
                    .call("export", json!({}))
                    .to_string()
                    .to_lowercase()
                    .contains("4471")
            );
        }
        assert_sound(world);
    });
}

#[test]
fn a_sentence_is_as_current_as_the_fact_that_was_made_of_it() {
    on_every_store(|world| {
        let outdated = || {
            world
                .call("messages", json!({"session": "s"}))
                .to_string()
                .contains("\"was\"")
                || world
                    .call(
                        "recall",
                        json!({"query": "moved to Lisbon", "kinds": ["message"]}),
                    )
                    .to_string()
                    .contains("\"was\"")
        };
        world.call("append", json!({"session": "s", "messages": [{"role": "user", "content": "I moved to Lisbon."}]}));
        world.call("edit", json!({"id": newest(world), "subject": "Rui"}));
        assert!(!outdated());
        world.call("undo", json!({}));
        assert!(!outdated());
        world.set("lives in", "Ghent");
        assert!(outdated());
    });
}

#[test]
fn what_one_write_made_and_displaced_comes_back_too() {
    on_every_store(|world| {
        let home = |city| json!({"attribute": "lives in", "value": city});
        world.call(
            "remember",
            json!({"facts": [home("Porto"), home("Lisbon")]}),
        );
        world.call("forget", json!({"id": newest(world), "void": true}));
        assert_eq!(world.active(), ["Porto"]);
        world.set("lives in", "Ghent");
        world.call("edit", json!({"id": newest(world), "negated": true}));
        assert_eq!(texts(world, json!({})), ["lives in: Porto"]);
        assert_sound(world);
    });
}

#[test]
fn a_merge_keeps_lists_plans_and_what_is_enabled() {
    on_every_store(|world| {
        for name in ["Heron", "Larch"] {
            state(
                world,
                "ana",
                json!({"attribute": "boat", "value": name, "cardinality": "many"}),
            );
        }
        state(
            world,
            "ana",
            json!({"attribute": "colour", "value": "teal"}),
        );
        state(
            world,
            "guest",
            json!({"attribute": "boat", "value": "Oak", "cardinality": "one"}),
        );
        let twin = state(
            world,
            "guest",
            json!({"attribute": "colour", "value": "teal"}),
        );
        world.call("disable", json!({"user": "guest", "id": twin["id"]}));
        let later = world.now().plus_seconds(30 * 86_400);
        for (city, from) in [("Porto", None), ("Ghent", Some(later)), ("Porto", None)] {
            state(
                world,
                "guest",
                json!({"attribute": "lives in", "value": city, "valid_from": from}),
            );
        }
        world.call("merge", json!({"user": "ana", "from": "guest"}));
        let values = || {
            column(
                &world.call("facts", json!({"user": "ana", "filter": "NOT disabled"}))["results"],
                "value",
            )
        };
        assert_eq!(values(), ["Heron", "Larch", "teal", "Oak", "Porto"]);
        world.pass_days(30);
        assert_eq!(values(), ["Heron", "Larch", "teal", "Oak", "Ghent"]);
    });
}

#[test]
fn whoever_moves_a_gated_fact_cannot_approve_the_move() {
    on_every_store(|world| {
        state(
            world,
            "default",
            json!({"subject": "Ana", "attribute": "dose", "value": "5 mg"}),
        );
        world.call(
            "set_policy",
            json!({"policy": {"attributes": [{"name": "dose", "gated": true}]}}),
        );
        let mut approver = Caller::owner("nurse");
        approver.role = stillso::Role::Approver;
        let moved = world
            .call_as(
                &approver,
                "alias",
                json!({"entity": "Ana", "same_as": "Bo"}),
            )
            .unwrap();
        let accept = json!({"id": moved["changes"][1]["fact"]["id"], "accept": true});
        assert_eq!(
            world
                .call_as(&approver, "resolve", accept)
                .unwrap_err()
                .code,
            stillso::ErrorCode::Forbidden
        );
    });
}
