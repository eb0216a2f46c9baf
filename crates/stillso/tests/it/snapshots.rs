//! An index's snapshot changes how soon a new process answers, and never what it answers.

use serde_json::{Value, json};
use stillso::{Caller, Engine, Location};

use crate::support::{World, column, on_every_store};

fn fill(world: &World) {
    let turn = |n| json!({"role": "user", "content": format!("Crate {n} went to pier {}.", n % 7)});
    let messages: Vec<_> = (0..320).map(turn).collect();
    world.call(
        "append",
        json!({"session": "dock", "messages": messages, "extract": false}),
    );
}

fn asked() -> Value {
    json!({"query": "Where did crate 77 go?"})
}

fn cold(world: &World) -> Value {
    world
        .reopen()
        .call(&Caller::owner("owner"), "recall", asked())
        .unwrap()
}

fn snapshots(world: &World) -> i64 {
    let sql = "SELECT count(*) FROM stillso_meta WHERE length(value) > 10000";
    match &world.options.store {
        Location::File(path) => rusqlite::Connection::open(path)
            .unwrap()
            .query_row(sql, [], |row| row.get(0))
            .unwrap(),
        Location::Postgres(url) => postgres::Client::connect(url, postgres::NoTls)
            .unwrap()
            .query_one(sql, &[])
            .unwrap()
            .get(0),
        _ => unreachable!(),
    }
}

#[test]
fn a_stale_or_damaged_snapshot_gives_what_the_rows_give() {
    on_every_store(|world| {
        fill(world);
        let first = cold(world);
        assert!(snapshots(world) > 0);
        assert_eq!(cold(world), first);

        let later = json!([{"role": "user", "content": "Crate 77 went on to the airport."}]);
        world.call(
            "append",
            json!({"session": "dock", "messages": later, "extract": false}),
        );
        let from_stale = cold(world);
        assert!(from_stale.to_string().contains("airport"));
        world.tamper(
            "UPDATE stillso_meta SET value = substr(value, 1, 10001) WHERE length(value) > 10000",
        );
        assert_eq!(cold(world), from_stale);
    });
}

#[test]
fn an_erasure_takes_the_snapshot_with_it() {
    on_every_store(|world| {
        fill(world);
        let hit = cold(world)["results"][0].clone();
        assert!(snapshots(world) > 0);
        world.call("erase", json!({"id": hit["id"]}));
        assert_eq!(snapshots(world), 0);
        assert!(
            !column(&cold(world)["results"], "id").contains(&hit["id"].as_str().unwrap().into())
        );
        world.call("erase", json!({"all": true}));
        assert_eq!(snapshots(world), 0);
    });
}

fn fill_with_facts(world: &World) {
    let fact = |n| json!({"subject": format!("crate {n}"), "attribute": "pier", "value": format!("Berth {}", n % 7)});
    let facts: Vec<_> = (0..400)
        .map(fact)
        .chain([json!({"attribute": "hobby", "value": "sailing"})])
        .rev()
        .collect();
    world.call("remember", json!({"facts": facts}));
}

fn answers(engine: &Engine) -> Vec<Value> {
    let ask = |query| {
        engine
            .call(
                &Caller::owner("owner"),
                "recall",
                json!({"query": query, "explain": true}),
            )
            .unwrap()
    };
    [
        "What is the pier of crate 77?",
        "boats and sailing",
        "Berth 3",
    ]
    .map(ask)
    .into()
}

#[test]
fn facts_from_a_snapshot_are_those_of_the_rows_whatever_becomes_of_its_pages() {
    on_every_store(|world| {
        fill_with_facts(world);
        let from_rows = answers(&world.reopen());
        assert!(from_rows[1].to_string().contains("sailing") && snapshots(world) == 4);
        assert_eq!(answers(&world.reopen()), from_rows);

        world.tamper("UPDATE stillso_meta SET value = substr(value, 1, 10001) WHERE length(name) > 35 AND length(value) > 10000");
        assert_eq!(answers(&world.reopen()), from_rows);
        assert_eq!(answers(&world.reopen()), from_rows);
        assert_eq!(snapshots(world), 4, "it was made again");

        let started = world.reopen();
        let moved =
            json!({"facts": [{"subject": "crate 77", "attribute": "pier", "value": "Quay 1"}]});
        let changed = started
            .call(&Caller::owner("owner"), "remember", moved)
            .unwrap();
        assert_eq!(changed["changes"][0]["action"], "superseded");
        world.call("erase", json!({"id": from_rows[2]["results"][0]["id"]}));
        assert_eq!(snapshots(world), 0);
        assert_eq!(answers(&started), answers(&world.reopen()));
        assert_eq!(answers(&started)[0]["results"][0]["value"], "Quay 1");

        world.call("rotate", json!({}));
        assert_eq!(snapshots(world), 0);
    });
}

#[test]
fn a_damaged_row_behind_a_snapshot_is_left_out_as_it_is_without_one() {
    on_every_store(|world| {
        fill_with_facts(world);
        let id = answers(&world.reopen())[0]["results"][0]["id"].clone();
        let number = id.as_str().unwrap().split_once('-').unwrap().1;
        world.tamper(&format!(
            "UPDATE stillso_items SET body = substr(body, 1, 60) WHERE number = {number}"
        ));
        let found = answers(&world.reopen()).remove(0);
        assert!(
            found["notices"].to_string().contains("1 damaged") && found["results"][0]["id"] != id
        );
    });
}
