//! The log: what it shows, and the tampering that it gives away.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use stillso::ops::Chain;
use stillso::{Caller, ErrorCode, verify_chain};

use crate::furnished::assert_sound;
use crate::support::{World, column, on_every_store};

/// Two users with the same history. Ana's first fact is item 1, her name in the log is item 2, and she has 3 events.
struct Scene {
    ana: i64,
    bob: i64,
    checkpoint: Value,
}

fn put(world: &World, user: &str, key: &str, value: i64) -> Value {
    world.call("put", json!({"user": user, "key": key, "value": value}))
}

fn space_of(world: &World, user: &str) -> i64 {
    i64::from_str_radix(
        world.call("spaces", json!({"user": user}))["results"][0]["id"]
            .as_str()
            .unwrap(),
        16,
    )
    .unwrap()
}

fn scene(world: &World) -> Scene {
    for (key, value) in [("dose", 5), ("room", 1), ("room", 2)] {
        if value == 2 {
            let copy = |table| {
                world.tamper(&format!(
                    "CREATE TABLE old_{table} AS SELECT * FROM stillso_{table}"
                ))
            };
            ["spaces", "items", "events"].into_iter().for_each(copy);
        }
        put(world, "ana", key, value);
        put(world, "bob", key, value);
    }
    let checkpoint = world.call("checkpoint", json!({}));
    let verified = world.call("verify", json!({"checkpoint": checkpoint}));
    assert_eq!(
        (&verified["ok"], &verified["anchored"]),
        (&json!(true), &json!(true)),
        "{verified}"
    );
    Scene {
        ana: space_of(world, "ana"),
        bob: space_of(world, "bob"),
        checkpoint,
    }
}

/// Runs `sql` on a fresh scene. `verify` must blame Ana's space alone, in these words.
#[track_caller]
fn caught(sql: &str, words: &str, then: impl Fn(&World, &Value)) {
    on_every_store(|world| {
        let Scene {
            ana,
            bob,
            checkpoint,
        } = scene(world);
        world.tamper(
            &sql.replace("ANA", &ana.to_string())
                .replace("BOB", &bob.to_string()),
        );
        let verified = world.call("verify", json!({"checkpoint": checkpoint}));
        assert_eq!(verified["ok"], false);
        assert!(
            column(&verified["problems"], "space")
                .iter()
                .all(|space| *space == format!("{ana:016x}"))
        );
        assert!(
            verified["problems"][0]["message"]
                .as_str()
                .unwrap()
                .contains(words),
            "{verified}"
        );
        assert_eq!(world.call("verify", json!({"user": "bob"}))["ok"], true);
        then(world, &verified["problems"][0]);
    });
}

fn named_and_not_served(world: &World, problem: &Value) {
    assert_eq!(problem["name"]["user"], "ana");
    assert!(problem["item"].as_str().unwrap().ends_with("-1"));
    assert_eq!(world.refusal("history", json!({"user": "ana"})), "damaged");
    assert_eq!(world.refusal("export", json!({"user": "ana"})), "damaged");
}

fn seen_unanchored(world: &World, _: &Value) {
    assert_eq!(world.call("verify", json!({}))["ok"], false);
}

fn needs_the_checkpoint(world: &World, _: &Value) {
    let verified = world.call("verify", json!({}));
    assert_eq!(
        (&verified["ok"], &verified["anchored"]),
        (&json!(true), &json!(false))
    );
    assert!(
        verified["notices"][0]
            .as_str()
            .unwrap()
            .contains("unanchored")
    );
}

const HER_DOSE: &str = "WHERE space = ANA AND number = 1";

#[test]
fn an_edited_row_is_caught() {
    let sql =
        format!("UPDATE stillso_items SET body = substr(body, 1, length(body) - 1) {HER_DOSE}");
    caught(&sql, "fails its seal", named_and_not_served);
}

#[test]
fn a_flipped_status_is_caught() {
    caught(
        &format!("UPDATE stillso_items SET state = 10 {HER_DOSE}"),
        "fails its seal",
        named_and_not_served,
    );
}

#[test]
fn a_row_copied_from_another_space_is_caught() {
    let his = "SELECT body FROM old_items WHERE space = BOB AND number = 1";
    caught(
        &format!("UPDATE stillso_items SET body = ({his}) {HER_DOSE}"),
        "fails its seal",
        named_and_not_served,
    );
}

#[test]
fn reordered_events_are_caught() {
    let swap = [(1, 9), (2, 1), (9, 2)].map(|(from, to)| {
        format!("UPDATE stillso_events SET seq = {to} WHERE space = ANA AND seq = {from};")
    });
    caught(&swap.concat(), "out of order", |world, _| {
        assert_eq!(world.refusal("audit", json!({"user": "ana"})), "damaged");
    });
}

#[test]
fn a_cut_tail_is_caught() {
    caught(
        "DELETE FROM stillso_events WHERE space = ANA AND seq = 3",
        "was cut",
        seen_unanchored,
    );
    let roll_back = [("spaces", "id"), ("items", "space"), ("events", "space")].map(|(table, key)| {
        let hers = format!("WHERE {key} = ANA;");
        format!("DELETE FROM stillso_{table} {hers} INSERT INTO stillso_{table} SELECT * FROM old_{table} {hers}")
    });
    caught(
        &roll_back.concat(),
        "does not reach the checkpoint",
        needs_the_checkpoint,
    );
    caught(
        &roll_back[..2].concat(),
        "does not reach the checkpoint",
        seen_unanchored,
    );
}

#[test]
fn a_dropped_space_is_caught() {
    let unlist = "DELETE FROM stillso_spaces WHERE id = ANA;";
    caught(unlist, "dropped", seen_unanchored);
    let rest =
        "DELETE FROM stillso_items WHERE space = ANA; DELETE FROM stillso_events WHERE space = ANA";
    caught(&format!("{unlist}{rest}"), "dropped", needs_the_checkpoint);
}

#[test]
fn a_row_that_is_hidden_or_put_back_is_caught() {
    let old = "DELETE FROM stillso_items WHERE space = ANA AND number > 2;
        INSERT INTO stillso_items SELECT * FROM old_items WHERE space = ANA AND number > 2";
    let blank = "UPDATE stillso_items SET state = 20, body = NULL, grp = NULL, member = NULL";
    caught(old, "not the version that the log records", seen_unanchored);
    caught(
        &format!("DELETE FROM stillso_items {HER_DOSE}"),
        "row is gone",
        seen_unanchored,
    );
    caught(
        &format!("{blank} {HER_DOSE}"),
        "no event erased it",
        seen_unanchored,
    );
    caught(
        &format!("UPDATE stillso_items SET member = NULL {HER_DOSE}"),
        "wrong place",
        seen_unanchored,
    );
}

#[test]
fn a_damaged_directory_row_is_reported_and_hides_no_other() {
    let set = |change| format!("UPDATE stillso_spaces SET {change} WHERE id = ANA;");
    let tombstone = set("secret = NULL, name = NULL, person = NULL")
        + "DELETE FROM stillso_items WHERE space = ANA";
    caught(
        &set("secret = substr(secret, 1, 40)"),
        "keys",
        |world, _| {
            let spaces = world.call("spaces", json!({}));
            assert_eq!(column(&spaces["results"], "user"), ["bob"]);
            assert!(spaces["notices"][0].as_str().unwrap().contains("left out"));
        },
    );
    caught(&set("items = 99"), "not signed", |world, _| {
        assert_eq!(world.refusal("checkpoint", json!({})), "damaged")
    });
    caught(&set("tenant = hash"), "another's name", seen_unanchored);
    caught(&tombstone, "row is gone", seen_unanchored);

    let world = World::sqlite(|_| {});
    world.tamper(&set("seq = 'x', secret = 7").replace("ANA", &scene(&world).ana.to_string()));
    let verified = world.call("verify", json!({}));
    assert_eq!(
        (&verified["ok"], &verified["spaces"]),
        (&json!(false), &json!(2))
    );
}

#[test]
fn a_checkpoint_outlasts_writes_and_erasure_and_cannot_be_edited() {
    on_every_store(|world| {
        let mut checkpoint = scene(world).checkpoint;
        let hers = world.call("checkpoint", json!({"user": "ana"}));
        put(world, "bob", "room", 3);
        world.call("erase", json!({"user": "ana", "all": true}));
        assert_eq!(
            world.call("verify", json!({"checkpoint": checkpoint}))["ok"],
            true
        );
        assert_eq!(
            world.call("verify", json!({"user": "ana", "checkpoint": hers}))["ok"],
            true
        );
        assert_eq!(
            world.refusal("verify", json!({"user": "bob", "checkpoint": hers})),
            "invalid_request"
        );

        checkpoint["heads"].as_array_mut().unwrap().pop();
        let verified = world.call("verify", json!({"checkpoint": checkpoint}));
        assert_eq!(
            (&verified["ok"], &verified["anchored"]),
            (&json!(false), &json!(false))
        );
    });
}

#[test]
fn an_auditor_needs_only_the_public_key() {
    on_every_store(|world| {
        let Scene {
            ana, checkpoint, ..
        } = scene(world);
        let (key, space) = (
            checkpoint["public_key"].as_str().unwrap(),
            json!({"space": format!("{ana:016x}")}),
        );
        let chain: Chain =
            serde_json::from_value(world.call("chain", json!({"user": "ana"}))).unwrap();
        verify_chain(&chain, key).unwrap();

        let stranger = World::sqlite(|_| {}).call("checkpoint", json!({}));
        assert!(verify_chain(&chain, stranger["public_key"].as_str().unwrap()).is_err());
        let changes: [fn(&mut Vec<String>); 3] = [
            |log| log.swap(0, 1),
            |log| drop(log.pop()),
            |log| log[0] = log[0].replace("put", "get"),
        ];
        for change in changes {
            let mut changed = chain.clone();
            change(&mut changed.events);
            assert_eq!(
                verify_chain(&changed, key).unwrap_err().code,
                ErrorCode::Damaged
            );
        }

        for (field, other) in [("tenant", "rival"), ("user", "bob")] {
            assert_eq!(
                world.refusal("chain", json!({"space": space["space"], field: other})),
                "not_found"
            );
        }
        world.call("erase", json!({"user": "ana", "all": true}));
        verify_chain(
            &serde_json::from_value(world.call("chain", space)).unwrap(),
            key,
        )
        .unwrap();
    });
}

#[test]
fn audit_says_who_changed_what_newest_first() {
    on_every_store(|world| {
        let first = world.set("room", "12")["fact"]["id"].clone();
        world.set("ward", "east");
        let moved = json!({"facts": [{"attribute": "room", "value": "14"}]});
        world
            .call_as(&Caller::owner("night nurse"), "remember", moved)
            .unwrap();

        let page = world.call("audit", json!({"limit": 2}));
        assert_eq!(column(&page["results"], "actor"), ["night nurse", "owner"]);
        let rest = world.call("audit", json!({"limit": 2, "cursor": page["cursor"]}));
        assert_eq!(
            (column(&rest["results"], "seq"), rest.get("cursor")),
            (vec!["1".to_string()], None)
        );

        let story = world.call("audit", json!({"id": first}));
        assert_eq!(column(&story["results"], "seq"), ["3", "1"]);
        assert_eq!(story["results"][0]["items"][0]["state"], "superseded");
        assert_eq!(
            world.refusal("audit", json!({"user": "bob", "id": first})),
            "not_found"
        );

        world.call("create_access_key", json!({"role": "reader"}));
        assert_eq!(
            column(&world.call("audit_tenant", json!({}))["results"], "op"),
            ["create_access_key"]
        );
    });
}

#[test]
fn a_log_longer_than_a_page_is_read_whole_both_ways() {
    let world = World::sqlite(|options| options.store = stillso::Location::Memory);
    (0..600).for_each(|_| drop(world.call("create_access_key", json!({"role": "reader"}))));
    assert_eq!(
        column(
            &world.call("audit_tenant", json!({"limit": 1000}))["results"],
            "seq"
        )
        .len(),
        600
    );
    let verified = world.call("verify", json!({}));
    assert_eq!(
        (&verified["ok"], &verified["events"]),
        (&json!(true), &json!(600))
    );
}

#[test]
fn verify_and_export_raise_no_false_alarm_while_others_write_erase_and_rotate() {
    on_every_store(|world| {
        let (done, owner) = (AtomicBool::new(false), Caller::owner("other"));
        let keep_doing = |work: &dyn Fn(i64) -> Vec<(&'static str, Value)>| {
            let engine = world.reopen();
            for (op, request) in (0..400)
                .take_while(|_| !done.load(Ordering::SeqCst))
                .flat_map(work)
            {
                engine.call(&owner, op, request).unwrap();
            }
        };
        std::thread::scope(|threads| {
            threads.spawn(|| {
                keep_doing(&|n| vec![("put", json!({"key": format!("k{}", n % 5), "value": n}))])
            });
            threads.spawn(|| keep_doing(&|_| vec![("rotate", json!({}))]));
            threads.spawn(|| {
                keep_doing(&|n| {
                    let put = ("put", json!({"user": "guest", "key": "k", "value": n}));
                    vec![put, ("erase", json!({"user": "guest", "all": true}))]
                });
            });
            for _ in 0..25 {
                assert_sound(world);
                let page = world.call("export", json!({}));
                World::sqlite(|options| options.store = stillso::Location::Memory)
                    .call("restore", json!({"page": page}));
            }
            done.store(true, Ordering::SeqCst);
        });
    });
}
