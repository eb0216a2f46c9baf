//! What the database's bytes give away, and what rotation and erasure do to them.

use serde_json::json;
use stillso::{Caller, Engine, ErrorCode, Location};

use crate::furnished::{PRIVATE, assert_sound, furnish, seen};
use crate::support::{World, on_every_store};

/// The first column of a query, which must be bytes.
fn blobs(world: &World, sql: &str) -> Vec<Vec<u8>> {
    match &world.options.store {
        Location::File(path) => {
            let connection = rusqlite::Connection::open(path).unwrap();
            let mut query = connection.prepare(sql).unwrap();
            query
                .query_map([], |row| row.get(0))
                .unwrap()
                .map(Result::unwrap)
                .collect()
        }
        Location::Postgres(url) => {
            let rows = postgres::Client::connect(url, postgres::NoTls)
                .unwrap()
                .query(sql, &[])
                .unwrap();
            rows.iter().map(|row| row.get(0)).collect()
        }
        _ => unreachable!("a store in memory has no bytes to read"),
    }
}

/// A SQLite store's file and its log, or every column of bytes in PostgreSQL.
fn stored_bytes(world: &World) -> Vec<u8> {
    if let Location::File(path) = &world.options.store {
        let log = std::fs::read(path.with_extension("db-wal")).unwrap_or_default();
        // Another process reads the file, since closing it here would drop this process's locks on it.
        return [
            std::process::Command::new("cat")
                .arg(path)
                .output()
                .unwrap()
                .stdout,
            log,
        ]
        .concat();
    }
    let tables = "meta.name meta.value spaces.tenant spaces.person spaces.name spaces.secret events.body items.grp \
        items.member items.body";
    let read = |(table, column)| {
        blobs(
            world,
            &format!("SELECT {column} FROM stillso_{table} WHERE {column} NOTNULL"),
        )
    };
    tables
        .split(' ')
        .filter_map(|name| name.split_once('.'))
        .flat_map(read)
        .flatten()
        .collect()
}

fn holds(bytes: &[u8], part: &[u8]) -> bool {
    let pattern: String = part.iter().map(|byte| format!("\\x{byte:02x}")).collect();
    regex::bytes::Regex::new(&format!("(?-u){pattern}"))
        .unwrap()
        .is_match(bytes)
}

const BODIES: &str = "SELECT body FROM stillso_items WHERE body NOTNULL";

#[test]
fn no_content_or_name_is_in_the_databases_bytes() {
    on_every_store(|world| {
        let (token, bytes) = (furnish(world), stored_bytes(world));
        assert!(
            holds(&bytes, b"\"op\":\"remember\""),
            "the search finds what is there"
        );
        for private in PRIVATE.into_iter().chain([&token[21..], "MiniLM"]) {
            assert!(!holds(&bytes, private.as_bytes()), "{private}");
        }
    });
}

#[test]
fn erasure_leaves_no_ciphertext_behind() {
    on_every_store(|world| {
        let doomed = world.set("condition", "gout")["fact"]["id"].clone();
        let mut gone = blobs(world, &format!("{BODIES} AND kind = 1"));
        // Confirming it writes a second version, and the other facts make the table's pages split.
        world.set("condition", "gout");
        gone.extend(blobs(world, &format!("{BODIES} AND kind = 1")));
        (0..40)
            .for_each(|n| drop(world.call("put", json!({"key": format!("key {n}"), "value": n}))));
        let left = |gone: &[Vec<u8>]| {
            let bytes = stored_bytes(world);
            gone.iter()
                .filter(|body| holds(&bytes, &body[28..60]))
                .count()
        };
        assert!(left(&gone) > 0);
        world.call("erase", json!({"id": doomed}));
        assert_eq!(left(&gone), 0);

        let rest = [
            blobs(world, BODIES),
            blobs(world, "SELECT secret FROM stillso_spaces"),
        ]
        .concat();
        world.call("erase", json!({"all": true}));
        assert_eq!(left(&rest), 0);
        assert_sound(world);
    });
}

#[test]
fn rotation_reseals_every_row_and_changes_nothing_that_is_seen() {
    on_every_store(|world| {
        let (token, owner) = (furnish(world), Caller::owner("operator"));
        let (before, sealed, checkpoint) = (
            seen(world),
            blobs(world, BODIES),
            world.call("checkpoint", json!({})),
        );
        let other_process = world.reopen();
        let rotated = other_process.call(&owner, "rotate", json!({})).unwrap();
        assert_eq!(
            (&rotated["root"], &rotated["spaces"], &rotated["resumed"]),
            (&json!(2), &json!(3), &json!(false))
        );
        assert!(
            blobs(world, BODIES)
                .iter()
                .all(|body| !sealed.contains(body))
        );
        assert_eq!(
            other_process
                .call(&owner, "destroy_old_keys", json!({"confirm": true}))
                .unwrap()["destroyed"],
            1
        );

        assert_eq!(seen(world), before);
        assert!(world.engine.authenticate(&token).is_ok());
        assert_eq!(
            world.call("verify", json!({"checkpoint": checkpoint}))["ok"],
            true
        );
    });
}

#[test]
fn a_rotation_that_a_damaged_row_stopped_is_finished_under_the_same_root() {
    on_every_store(|world| {
        world.set("room", "12");
        world.call("create_access_key", json!({"role": "reader"}));
        world.tamper("UPDATE stillso_items SET version = version + 1 WHERE kind = 1");
        assert_eq!(world.refusal("rotate", json!({})), "damaged");
        assert_eq!(
            world.refusal("destroy_old_keys", json!({"confirm": true})),
            "conflict"
        );

        world.tamper("UPDATE stillso_items SET version = version - 1 WHERE kind = 1");
        let rotated = world.call("rotate", json!({}));
        assert_eq!(
            (&rotated["root"], &rotated["spaces"], &rotated["resumed"]),
            (&json!(2), &json!(1), &json!(true))
        );
        assert_eq!(world.active(), ["12"]);
    });
}

#[test]
fn an_old_backup_opens_until_the_old_keys_are_destroyed() {
    let world = World::sqlite(|_| {});
    world.set("room", "12");
    let mut options = world.options.clone();
    options.store = Location::File(world.folder.path().join("old.db"));
    world.call("backup", json!({"path": options.store.to_string()}));
    let read_backup =
        || Engine::open(options.clone())?.call(&Caller::owner("owner"), "facts", json!({}));

    world.call("rotate", json!({}));
    assert_eq!(
        world.refusal("destroy_old_keys", json!({})),
        "invalid_request"
    );
    assert_eq!(read_backup().unwrap()["results"][0]["value"], "12");
    let abandoned = world.folder.path().join("keyring.json.draft");
    std::fs::copy(world.options.keyring.as_ref().unwrap(), &abandoned).unwrap();
    world.call("destroy_old_keys", json!({"confirm": true}));
    assert_eq!(read_backup().unwrap_err().code, ErrorCode::WrongKey);
    assert!(!abandoned.exists());
}

#[test]
fn old_keys_that_another_store_may_need_are_not_destroyed_unasked() {
    let world = World::sqlite(|_| {});
    let sibling = World::sqlite(|options| options.keyring = world.options.keyring.clone());
    sibling.set("room", "12");
    world.call("rotate", json!({}));
    assert_eq!(
        world.refusal("destroy_old_keys", json!({"confirm": true})),
        "conflict"
    );
    sibling.call("rotate", json!({}));
    world.call(
        "destroy_old_keys",
        json!({"confirm": true, "despite_other_stores": true}),
    );
    assert_eq!(sibling.active(), ["12"]);
}
