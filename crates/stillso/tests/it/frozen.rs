//! Stored bytes are a promise: a store that a release wrote opens in every later one.
//!
//! Never write a released fixture again. A new format gets a new folder beside it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rusqlite::types::ValueRef;
use serde_json::{Value, json};
use stillso::{Kind, Location};
use tempfile::TempDir;

use crate::furnished::{assert_sound, export, furnish, hers};
use crate::support::{World, column, on_every_store};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures/format-1")
        .join(name)
}

fn expected() -> Value {
    serde_json::from_slice(&std::fs::read(fixture("expected.json")).unwrap()).unwrap()
}

#[track_caller]
fn assert_usable(world: &World) {
    world.pass_days(1);
    assert_eq!(
        world
            .engine
            .authenticate(expected()["token"].as_str().unwrap())
            .unwrap()
            .actor,
        "night-nurse"
    );
    let found = world.call(
        "recall",
        hers(json!({"query": "Where do I live?", "kinds": ["fact"], "limit": 1})),
    );
    assert_eq!(column(&found["results"], "value"), ["Valparaiso"]);
    let moved = world.call(
        "remember",
        hers(json!({"facts": [{"attribute": "lives in", "value": "Ghent"}]})),
    );
    assert_eq!(column(&moved["changes"], "action"), ["superseded"]);
    world.call("rotate", json!({}));
    assert_sound(world);
}

/// A folder with the released store and its keyring.
fn copied() -> TempDir {
    let folder = TempDir::new().unwrap();
    std::fs::copy(fixture("store.sqlite"), folder.path().join("store.db")).unwrap();
    std::fs::copy(
        fixture("test-keyring.json"),
        folder.path().join("keyring.json"),
    )
    .unwrap();
    folder
}

fn opened() -> World {
    let folder = copied();
    let file = Location::File(folder.path().join("store.db"));
    World::at(file, folder, |_| {})
}

#[track_caller]
fn assert_whole_and_usable(world: &World) {
    let expected = expected();
    let verified = world.call("verify", json!({"checkpoint": expected["checkpoint"]}));
    assert_eq!(
        (&verified["problems"], &verified["anchored"]),
        (&json!([]), &json!(true))
    );
    assert_eq!(
        export(world, 100)[0]["spaces"],
        expected["export"]["spaces"]
    );
    assert_usable(world);
}

#[test]
fn a_store_of_format_1_opens_verifies_and_takes_writes() {
    let world = opened();
    assert_whole_and_usable(&world);
    // The release that wrote it refuses any other format, and so cannot drop the fields that it does not know.
    let store = rusqlite::Connection::open(world.folder.path().join("store.db")).unwrap();
    let identity = store.query_row(
        "SELECT value FROM stillso_meta WHERE CAST(name AS TEXT) = 'identity'",
        [],
        |row| row.get(0),
    );
    assert_eq!(
        serde_json::from_slice::<Value>(&identity.map(|bytes: Vec<u8>| bytes).unwrap()).unwrap()["format"],
        2
    );
}

#[test]
fn reembed_gives_the_messages_of_format_1_their_words_once() {
    let world = opened();
    let reembedded = || {
        world.call("reembed", json!({"all": true}))["reembedded"]
            .as_u64()
            .unwrap()
    };
    assert!(reembedded() > 0);
    assert_eq!(reembedded(), 0);
    assert_usable(&world);
}

/// Both databases hold the same cells, so the file's rows are what that release wrote to PostgreSQL too.
#[test]
fn the_rows_of_format_1_open_whole_on_postgresql() {
    let Some(world) = World::postgres(|_| {}) else {
        return;
    };
    let Location::Postgres(url) = &world.options.store else {
        unreachable!()
    };
    let mut client = postgres::Client::connect(url, postgres::NoTls).unwrap();
    let folder = copied();
    let file = rusqlite::Connection::open(folder.path().join("store.db")).unwrap();
    for table in [
        "stillso_meta",
        "stillso_spaces",
        "stillso_events",
        "stillso_items",
    ] {
        let mut select = file.prepare(&format!("SELECT * FROM {table}")).unwrap();
        let columns = select.column_count();
        let mut rows = select.query([]).unwrap();
        let mut sql = format!("DELETE FROM {table};");
        while let Some(row) = rows.next().unwrap() {
            let cells: Vec<_> = (0..columns)
                .map(|at| row.get_ref(at).unwrap())
                .map(as_literal)
                .collect();
            sql += &format!("INSERT INTO {table} VALUES ({});", cells.join(", "));
        }
        client.batch_execute(&sql).unwrap();
    }
    let world = World::at(world.options.store.clone(), folder, |_| {});
    assert_whole_and_usable(&world);
}

fn as_literal(cell: ValueRef) -> String {
    match cell {
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Blob(bytes) => format!("'\\x{}'", hex::encode(bytes)),
        _ => "NULL".into(),
    }
}

#[test]
fn an_export_of_format_1_restores() {
    on_every_store(|world| {
        world.call(
            "restore",
            json!({"page": expected()["export"], "keys": true}),
        );
        assert_usable(world);
    });
}

#[test]
#[ignore = "writes the fixture; delete its folder first"]
fn write_the_fixture() {
    let world = World::sqlite(|_| {});
    let (token, export) = (furnish(&world), export(&world, 100).remove(0));
    let spaces = export["spaces"].as_array().unwrap();
    let held: BTreeSet<_> = spaces
        .iter()
        .flat_map(|space| column(&space["items"], "kind"))
        .collect();
    let kinds = column(&schemars::schema_for!(Kind).to_value()["oneOf"], "const");
    assert_eq!(
        held,
        BTreeSet::from_iter(kinds),
        "it must hold every kind of item"
    );

    world.call("backup", json!({"path": fixture("store.sqlite")}));
    std::fs::copy(
        world.options.keyring.as_ref().unwrap(),
        fixture("test-keyring.json"),
    )
    .unwrap();
    let expected = json!({"token": token, "checkpoint": world.call("checkpoint", json!({})), "export": export});
    std::fs::write(fixture("expected.json"), expected.to_string()).unwrap();
}
