//! When things are true: order, schedules, expiry, and questions about the past. The clock starts on 10 March 2026.

use serde_json::{Value, json};

use crate::doubles::{NONE, id, quickly};
use crate::furnished::assert_sound;
use crate::support::{World, on_every_store};

fn said(world: &World, city: &str, at: &str) -> Value {
    world.state(json!({"attribute": "city", "value": city, "at": at}))
}

fn plan(world: &World, city: &str, day: u32) -> Value {
    world.state(json!({"attribute": "city", "value": city, "valid_from": format!("2026-03-{day}")}))
}

#[test]
fn yesterday_is_counted_from_the_message_in_the_users_zone() {
    on_every_store(|world| {
        let adopted = |user: &str, at: &str| {
            let reply = world.call(
                "remember",
                json!({"user": user, "text": "I adopted a ferret yesterday", "at": at}),
            );
            reply["changes"][0]["fact"]["valid_from"].clone()
        };
        assert_eq!(
            adopted("utc", "2022-03-10T15:00:00Z"),
            "2022-03-09T00:00:00Z"
        );
        world.call(
            "settings",
            json!({"user": "kiri", "time_zone": "Pacific/Auckland"}),
        );
        // There it is already the 11th, and the 10th began at 11:00 UTC on the 9th.
        assert_eq!(
            adopted("kiri", "2022-03-10T15:00:00Z"),
            "2022-03-09T11:00:00Z"
        );
    });
}

#[test]
fn a_date_in_the_speakers_next_clause_is_not_the_facts() {
    quickly(|world| {
        let since = |user: &str, text: &str| {
            let request = json!({"user": user, "text": text, "at": "2022-03-10T15:00:00Z"});
            world.call("remember", request)["changes"][0]["fact"]["valid_from"].clone()
        };
        assert_eq!(
            since(
                "a",
                "I live in Ghent and I wonder what was on last Saturday"
            ),
            "2022-03-10T15:00:00Z"
        );
        assert_eq!(
            since("b", "I moved to Ghent with my dog last Saturday"),
            "2022-03-05T00:00:00Z"
        );
    });
}

#[test]
fn statements_are_ordered_by_when_they_were_made() {
    quickly(|world| {
        said(world, "Berlin", "2026-03-09");
        let moved = world
            .state(json!({"attribute": "city", "value": "Lisbon", "valid_from": "2026-02-01"}));
        assert_eq!(moved["action"], "superseded");
        assert_eq!(said(world, "Rome", "2026-03-08")["action"], "backfilled");
        assert_eq!(world.active(), ["Lisbon"]);
    });
}

#[test]
fn a_late_statement_takes_its_place_in_the_past() {
    quickly(|world| {
        said(world, "Porto", "2020-01-01");
        said(world, "Turku", "2024-01-01");
        said(world, "Ghent", "2022-01-01");
        let then = ["2019-06-01", "2021-06-01", "2023-06-01", "2025-06-01"]
            .map(|day| world.true_at(day).concat());
        assert_eq!(then, ["", "Porto", "Ghent", "Turku"]);
    });
}

#[test]
fn a_long_history_filed_newest_first_leaves_the_newest_value_current() {
    quickly(|world| {
        let year = |year| json!({"attribute": "mayor", "value": format!("mayor of {year}"), "at": format!("{year}-01-01")});
        world.call(
            "remember",
            json!({"facts": (1700..2000).rev().map(year).collect::<Value>()}),
        );
        assert_eq!(world.state(year(1699))["action"], "backfilled");
        assert_eq!(world.active(), ["mayor of 1999"]);
    });
}

#[test]
fn a_tombstone_holds_back_its_own_value_and_no_other() {
    quickly(|world| {
        let left = |city, at| {
            world.state(json!({"attribute": "city", "value": city, "act": "retract", "at": at}))
        };
        left("Berlin", "2025-06-01");
        assert_eq!(said(world, "Berlin", "2024-01-01")["action"], "backfilled");
        assert_eq!(said(world, "Lisbon", "2025-05-01")["action"], "added");
        left("Rome", "2023-01-01");
        assert_eq!(world.true_at("2023-06-01"), NONE);
    });
}

#[test]
fn known_at_gives_what_was_believed_and_as_of_what_was_true() {
    on_every_store(|world| {
        world.state(json!({"attribute": "lives in", "value": "Berlin", "at": "2025-01-01"}));
        world.pass_days(10);
        world
            .state(json!({"attribute": "lives in", "value": "Lisbon", "valid_from": "2026-02-01"}));
        let home = |mut request: Value| {
            request["query"] = "Where do I live?".into();
            world.list("recall", request, "value").concat()
        };
        assert_eq!(home(json!({"as_of": "2026-03-15"})), "Lisbon");
        assert_eq!(home(json!({"known_at": "2026-03-15"})), "Berlin");
        assert_eq!(home(json!({"as_of": "2026-01-15"})), "Berlin");
        assert_eq!(
            home(json!({"as_of": "2026-01-15", "known_at": "2026-01-15"})),
            ""
        );
    });
}

#[test]
fn a_scheduled_value_becomes_current_with_no_write() {
    on_every_store(|world| {
        world.say("I live in Berlin.");
        assert_eq!(
            world.say("I am moving to Lisbon on 20 March."),
            ["scheduled"]
        );
        let home = || {
            world.list(
                "recall",
                json!({"query": "Where do I live?", "kinds": ["fact"]}),
                "text",
            )
        };
        assert_eq!(home(), ["lives in: Berlin"]);
        assert_eq!(world.true_at("2026-03-21"), ["Lisbon"]);
        world.pass_days(10);
        assert_eq!(home(), ["lives in: Lisbon"]);
        assert_eq!(world.past(), ["Berlin superseded", "Lisbon active"]);
    });
}

#[test]
fn a_plan_that_is_said_twice_leaves_todays_value_alone() {
    quickly(|world| {
        world.set("city", "Porto");
        assert_eq!(
            [
                &plan(world, "Ghent", 20)["action"],
                &plan(world, "Ghent", 20)["action"]
            ],
            ["scheduled", "duplicate"]
        );
        assert_eq!(world.active(), ["Porto"]);
    });
}

#[test]
fn a_plan_with_no_date_displaces_nothing() {
    quickly(|world| {
        world.set("bundler", "Webpack");
        world.state(json!({"attribute": "bundler", "value": "Vite", "replaces": "Webpack", "act": "future"}));
        assert_eq!(
            world.list("facts", json!({}), "text"),
            ["bundler: Webpack", "bundler (planned): Vite"]
        );
    });
}

#[test]
fn calling_off_a_plan_joins_its_neighbours() {
    for op in ["forget", "erase"] {
        quickly(|world| {
            world.set("city", "Porto");
            let ghent = plan(world, "Ghent", 15);
            plan(world, "Turku", 20);
            world.call(op, json!({"id": id(&ghent)}));
            world.pass_days(7);
            assert_eq!(world.active(), ["Porto"]);
            world.pass_days(7);
            assert_eq!(world.active(), ["Turku"]);
            assert_sound(world);
        });
    }
}

#[test]
fn forgetting_the_last_of_a_schedule_revives_none_before_it() {
    quickly(|world| {
        world.set("city", "Porto");
        plan(world, "Ghent", 15);
        let turku = plan(world, "Turku", 20);
        world.pass_days(14);
        world.call("forget", json!({"id": id(&turku)}));
        assert_eq!(world.active(), NONE);
    });
}

#[test]
fn a_planned_end_outlasts_a_successor_that_is_called_off() {
    quickly(|world| {
        world.set("city", "Porto");
        world.state(json!({"attribute": "city", "value": "Porto", "act": "retract", "valid_from": "2026-03-20"}));
        world.call("forget", json!({"id": id(&plan(world, "Ghent", 15))}));
        assert_eq!(
            [
                world.true_at("2026-03-19").concat(),
                world.true_at("2026-03-21").concat()
            ],
            ["Porto", ""]
        );
    });
}

#[test]
fn several_values_stay_until_the_one_that_replaces_them_is_due() {
    quickly(|world| {
        world.set("medication", "aspirin");
        world.set("medication", "heparin");
        world.state(
            json!({"attribute": "medication", "value": "warfarin", "cardinality": "one", "valid_from": "2026-03-15"}),
        );
        assert_eq!(world.active(), ["aspirin", "heparin"]);
        world.pass_days(7);
        assert_eq!(world.active(), ["warfarin"]);
    });
}

#[test]
fn what_has_expired_is_not_served_and_revives_nothing() {
    on_every_store(|world| {
        world.set("door code", "1111");
        world.call(
            "remember",
            json!({"facts": [{"attribute": "door code", "value": "2222"}], "ttl": 3600}),
        );
        world.call(
            "put",
            json!({"key": "token", "value": 7, "expires_at": "2026-03-11"}),
        );
        world.call(
            "note",
            json!({"text": "The door code is on the fridge.", "ttl": 60}),
        );
        world.call(
            "remember",
            json!({"text": "Who changed the door code?", "ttl": 60}),
        );
        assert_eq!(world.recalls("door code").len(), 3);
        world.pass_days(1);
        assert_eq!(world.recalls("door code"), NONE);
        assert_eq!(world.list("notes", json!({}), "text"), NONE);
        assert_eq!(world.call("get", json!({"key": "token"}))["found"], false);
        assert_eq!(
            world.past(),
            ["1111 superseded", "2222 expired", "7 expired"]
        );
        assert_eq!(world.set("door code", "2222")["action"], "added");
    });
}

#[test]
fn maintain_applies_the_retention_policy_to_spaces_that_are_due() {
    quickly(|world| {
        world.policy(
            json!({"retention": {"message_days": 30, "history_days": 30, "rollup_days": 7}}),
        );
        world.set("city", "Porto");
        world.set("city", "Ghent");
        world.chat("old", &[("assistant", "Hello.")]);
        for (text, ttl) in [
            ("Buy rope.", None),
            ("Oil the winch.", None),
            ("Call the yard.", Some(60)),
        ] {
            world.call("note", json!({"text": text, "ttl": ttl}));
        }
        let maintain = || {
            let done = world.call("maintain", json!({}));
            ["expired", "rolled_up", "erased"].map(|count| done[count].as_u64().unwrap())
        };
        world.pass_days(10);
        assert_eq!(maintain(), [1, 2, 0]);
        assert_eq!(world.call("maintain", json!({}))["spaces"], 0);
        world.pass_days(25);
        assert_eq!(maintain(), [0, 0, 3]);
        assert_eq!(world.past(), ["Ghent active"]);
        assert_eq!(
            world.list("messages", json!({"session": "old"}), "content"),
            NONE
        );
        assert_eq!(
            world.list("notes", json!({}), "text"),
            ["Buy rope.\nOil the winch."]
        );
        assert_sound(world);
    });
}
