//! A document's versions come and go with the clock.

use serde_json::{Value, json};

use crate::support::{World, column, on_every_store};

fn served(world: &World) -> Vec<String> {
    let recalled = column(
        &world.call("recall", json!({"query": "What does delivery cost?"}))["results"],
        "text",
    );
    assert_eq!(
        world.call("documents", json!({}))["results"]
            .as_array()
            .unwrap()
            .len(),
        recalled.len()
    );
    recalled
}

#[test]
fn one_that_was_sent_ahead_takes_over_and_none_comes_back_when_it_expires() {
    on_every_store(|world| {
        let (start, day) = (world.now(), 86_400);
        let on = |days: i64| start.plus_seconds(days * day);
        let access = json!({"users": ["default"]});
        world.call(
            "ingest",
            json!({"name": "fees", "text": "Delivery costs 5.", "access": access}),
        );
        world.call("ingest", json!({"name": "fees", "text": "Delivery costs 7.", "valid_from": on(10), "expires_at": on(20)}));
        assert_eq!(served(world), ["Delivery costs 5."]);
        world.pass_days(11);
        assert_eq!(served(world), ["Delivery costs 7."]);
        world.call("maintain", json!({}));
        assert_eq!(served(world), ["Delivery costs 7."]);
        world.pass_days(10);
        assert_eq!(
            (
                served(world).len(),
                world.refusal("document", json!({"name": "fees"}))
            ),
            (0, "not_found".into())
        );
        assert_eq!(world.call("maintain", json!({}))["expired"], 1);

        let then = |days| {
            world.call("document", json!({"name": "fees", "as_of": on(days)}))["text"].clone()
        };
        assert_eq!(
            [then(1), then(15)],
            ["Delivery costs 5.", "Delivery costs 7."]
        );
        assert_eq!(
            column(
                &world.call("documents", json!({"all": true}))["results"],
                "status"
            ),
            ["superseded", "expired"]
        );
        let again = world.call(
            "ingest",
            json!({"name": "fees", "text": "Delivery is free."}),
        );
        assert_eq!(again["document"]["access"]["users"], access["users"]);
    });
}

#[test]
fn one_that_is_withdrawn_before_its_time_leaves_the_earlier_in_force() {
    on_every_store(|world| {
        world.call(
            "ingest",
            json!({"name": "fees", "text": "Delivery costs 5."}),
        );
        let ahead = json!({"name": "fees", "text": "Delivery costs 7.", "valid_from": world.now().plus_seconds(3600)});
        world.call(
            "forget",
            json!({"id": world.call("ingest", ahead)["document"]["id"]}),
        );
        world.pass_days(1);
        assert_eq!(served(world), ["Delivery costs 5."]);
    });
}

#[test]
fn one_that_is_made_internal_does_not_stay_public() {
    on_every_store(|world| {
        for (internal, public) in [(false, 1), (true, 0), (false, 1)] {
            world.call(
                "ingest",
                json!({"name": "fees", "text": "Delivery costs 5.", "internal": internal}),
            );
            assert_eq!(
                world.call("documents", json!({"internal": false}))["results"]
                    .as_array()
                    .unwrap()
                    .len(),
                public
            );
            assert_eq!(served(world).len(), 1);
        }
    });
}

#[test]
fn one_that_changes_sides_keeps_its_readers_and_leaves_no_public_copy() {
    on_every_store(|world| {
        let ingest = |internal, access: Value| {
            let request = json!({"name": "risk", "text": "Scored amber.", "internal": internal, "access": access});
            world.call("ingest", request)["document"]["access"]["users"].clone()
        };
        let readers = ingest(false, json!({"users": ["default"]}));
        assert_eq!(ingest(true, Value::Null), readers);
        assert!(
            !world
                .call("export", json!({"internal": false}))
                .to_string()
                .contains("amber")
        );
        assert_eq!(ingest(false, Value::Null), readers);
    });
}
