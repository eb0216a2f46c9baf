//! What waits for an approver: gated attributes on every write path, and sources that rank low.

use serde_json::{Value, json};
use stillso::{Caller, ErrorCode, Role};

use crate::doubles::{NONE, agent, id, keyed, quickly};
use crate::furnished::assert_sound;
use crate::support::{World, column};

fn approve(world: &World, flag: &Value) -> Value {
    let request = json!({"id": id(flag), "accept": true});
    world
        .call_as(&keyed("doctor", Role::Approver), "resolve", request)
        .unwrap()["changes"][0]
        .clone()
}

fn dose(value: &str) -> Value {
    json!({"attribute": "dose", "value": value})
}

/// Gates `dose`, and gives the id of an approved 5 mg.
fn clinic(world: &World) -> Value {
    world.policy(
        json!({"attributes": [{"name": "dose", "aliases": ["strength"], "cardinality": "one", "gated": true}]}),
    );
    let first = world.state(dose("5 mg"));
    assert_eq!(
        (&first["action"], world.active()),
        (&json!("flagged"), vec![])
    );
    id(&approve(world, &first))
}

/// Each way to change the fact `id`, with the values that are active a day after it has been approved.
fn write_paths(id: &Value) -> Vec<(&'static str, Value, &'static str)> {
    let with = |field: &str, value: &str| {
        let mut fact = dose("5 mg");
        fact[field] = value.into();
        json!({"facts": [fact]})
    };
    vec![
        ("remember", with("value", "50 mg"), "50 mg"),
        (
            "remember",
            json!({"facts": [{"attribute": "Strength", "value": "50 mg", "cardinality": "many"}]}),
            "50 mg",
        ),
        (
            "remember",
            json!({"facts": [dose("50 mg")], "origin": "imported", "batch": "b"}),
            "50 mg",
        ),
        (
            "remember",
            json!({"facts": [{"attribute": "dose", "value": "50 mg", "valid_from": "2026-03-11"}]}),
            "50 mg",
        ),
        (
            "remember",
            json!({"facts": [dose("50 mg")], "at": "2020-01-01"}),
            "5 mg",
        ),
        ("remember", with("act", "retract"), ""),
        ("remember", with("act", "void"), ""),
        (
            "remember",
            json!({"facts": [dose("5 mg")], "ttl": 3600}),
            "",
        ),
        ("edit", json!({"id": id, "value": "50 mg"}), "50 mg"),
        ("edit", json!({"id": id, "value": "5 MG"}), "5 MG"),
        ("edit", json!({"id": id, "ttl": 3600}), ""),
        ("forget", json!({"id": id}), ""),
        ("forget", json!({"filter": "attribute = 'dose'"}), ""),
        ("disable", json!({"id": id}), ""),
        ("undo", json!({"id": id}), ""),
        ("erase", json!({"id": id}), ""),
        ("erase", json!({"filter": "attribute = 'dose'"}), ""),
    ]
}

#[test]
fn every_write_path_waits_for_an_approver_and_then_does_as_it_asked() {
    for path in 0..write_paths(&Value::Null).len() {
        quickly(|world| {
            let (op, request, afterwards) = write_paths(&clinic(world)).swap_remove(path);
            let reply = world
                .call_as(&keyed("nurse", Role::Writer), op, request.clone())
                .unwrap();
            assert_eq!(
                column(&reply["changes"], "action"),
                ["flagged"],
                "{op} {request}"
            );
            assert_eq!(world.true_at("2030-01-01"), ["5 mg"], "{op} {request}");
            approve(world, &reply["changes"][0]);
            world.pass_days(1);
            assert_eq!(world.active().concat(), afterwards, "{op} {request}");
            assert_sound(world);
        });
    }
}

#[test]
fn keys_and_imports_are_gated_too() {
    quickly(|world| {
        world.call("put", json!({"key": "dose", "value": 5}));
        world.call(
            "remember",
            json!({"facts": [dose("5 mg")], "origin": "imported", "batch": "b"}),
        );
        world.policy(json!({"attributes": [{"name": "dose", "gated": true}]}));
        assert_eq!(
            world.act("put", json!({"key": "dose", "value": 50})),
            ["flagged"]
        );
        assert_eq!(world.act("delete", json!({"key": "dose"})), ["flagged"]);
        assert_eq!(world.act("undo_import", json!({"batch": "b"})), ["flagged"]);
        assert_eq!(world.active(), ["5", "5 mg"]);
        for op in ["disable", "erase"] {
            let refused = world.call_as(&keyed("nurse", Role::Approver), op, json!({"all": true}));
            assert_eq!(refused.unwrap_err().code, ErrorCode::Forbidden);
        }
    });
}

#[test]
fn only_an_approver_who_did_not_propose_it_settles_a_gated_flag_and_the_log_says_who() {
    quickly(|world| {
        clinic(world);
        let (proposer, mut model) = (keyed("nurse", Role::Approver), agent());
        model.role = Role::Approver;
        let flag = world
            .call_as(&proposer, "remember", json!({"facts": [dose("50 mg")]}))
            .unwrap()["changes"][0]
            .clone();
        for caller in [proposer, model, keyed("porter", Role::Writer)] {
            let refused =
                world.call_as(&caller, "resolve", json!({"id": id(&flag), "accept": true}));
            assert_eq!(refused.unwrap_err().code, ErrorCode::Forbidden);
        }
        assert_eq!(
            world.refusal(
                "resolve",
                json!({"id": id(&flag), "accept": true, "value": "9 mg"})
            ),
            "invalid_request"
        );
        assert_eq!(world.state(dose("5 mg"))["action"], "duplicate");
        assert_eq!(approve(world, &flag)["action"], "superseded");
        assert_eq!(
            world.list("audit", json!({"limit": 1}), "actor"),
            ["doctor"]
        );
    });
}

#[test]
fn an_approved_end_keeps_its_date() {
    quickly(|world| {
        clinic(world);
        approve(
            world,
            &world.state(json!({"attribute": "dose", "value": "5 mg", "act": "retract", "valid_from": "2026-03-15"})),
        );
        assert_eq!(
            [
                world.active().concat(),
                world.true_at("2026-03-16").concat()
            ],
            ["5 mg", ""]
        );
    });
}

#[test]
fn a_rejected_proposal_can_be_erased() {
    quickly(|world| {
        clinic(world);
        let wrong = id(&world.state(dose("500 mg")));
        world
            .call_as(
                &keyed("doctor", Role::Approver),
                "resolve",
                json!({"id": wrong, "accept": false}),
            )
            .unwrap();
        approve(
            world,
            &world.call("erase", json!({"id": wrong}))["changes"][0],
        );
        assert!(!world.past().concat().contains("500"));
        assert_eq!(world.active(), ["5 mg"]);
    });
}

#[test]
fn a_source_only_flags_the_facts_of_those_above_it() {
    quickly(|world| {
        world.policy(json!({"sources": {"rank": ["stated", "agent"]}}));
        let by_model = |op, request| {
            column(
                &world.call_as(&agent(), op, request).unwrap()["changes"],
                "action",
            )
        };
        let tier = |value| json!({"facts": [{"attribute": "tier", "value": value}]});
        assert_eq!(
            [
                by_model("remember", tier("iron")),
                by_model("remember", tier("tin"))
            ]
            .concat(),
            ["added", "superseded"]
        );
        let gold = id(&world.set("tier", "gold"));
        assert_eq!(by_model("remember", tier("lead")), ["flagged"]);
        for op in ["forget", "disable", "undo", "erase"] {
            assert_eq!(by_model(op, json!({"id": gold})), ["flagged"], "{op}");
        }
        by_model(
            "remember",
            json!({"facts": [{"attribute": "tier", "value": "gold"}], "ttl": 1}),
        );
        world.pass_days(1);
        assert_eq!(world.active(), ["gold"]);
    });
}

#[test]
fn a_source_that_may_only_propose_settles_no_flag() {
    quickly(|world| {
        world.policy(json!({"sources": {"propose_only": ["actor:crawler"]}}));
        let crawler = keyed("crawler", Role::Writer);
        let state = |caller: &Caller, fact| {
            world
                .call_as(caller, "remember", json!({"facts": [fact]}))
                .unwrap()
        };
        world.set("tier", "gold");
        let hedge = id(&world.state(json!({"attribute": "tier", "value": "tin", "act": "hedged"})));
        state(&crawler, json!({"attribute": "tier", "value": "gold"}));
        let refused = world.call_as(
            &crawler,
            "resolve",
            json!({"id": hedge, "accept": true, "value": "lead"}),
        );
        assert_eq!(refused.unwrap_err().code, ErrorCode::Forbidden);
        state(&crawler, json!({"attribute": "region", "value": "west"}));
        assert_eq!(world.list("pending", json!({}), "value"), ["tin", "west"]);
        assert_eq!(
            world.list(
                "facts",
                json!({"filter": "attribute = 'region' AND status = 'active'"}),
                "id"
            ),
            NONE
        );
    });
}

#[test]
fn a_queued_proposal_is_its_writers_whoever_reads_the_queue() {
    crate::support::on_every_store(|world| {
        world.set("allergy", "peanuts");
        world.policy(json!({"attributes": [{"name": "allergy", "gated": true}]}));
        let doctor = keyed("doctor", Role::Approver);
        world
            .call_as(
                &doctor,
                "remember",
                json!({"text": "I'm allergic to peanuts.", "ttl": 60, "wait": false}),
            )
            .unwrap();
        let accept =
            json!({"id": id(&world.call("drain", json!({}))["changes"][0]), "accept": true});
        assert_eq!(
            world.call_as(&doctor, "resolve", accept).unwrap_err().code,
            ErrorCode::Forbidden
        );
    });
}

#[test]
fn a_writer_cannot_claim_an_origin_that_ranks_higher() {
    quickly(|world| {
        world.policy(json!({"sources": {"rank": ["imported", "stated"]}}));
        let request = json!({"facts": [dose("5 mg")], "origin": "imported"});
        let refused = world.call_as(&keyed("clerk", Role::Writer), "remember", request.clone());
        assert_eq!(refused.unwrap_err().code, ErrorCode::Forbidden);
        assert_eq!(world.act("remember", request), ["added"]);
    });
}
