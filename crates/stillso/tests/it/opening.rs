//! Opening a store: wrongly, all at once, through a pooler and over TLS.

use std::sync::Barrier;

use serde_json::json;
use stillso::{Caller, Engine, ErrorCode, Location, Options};
use tempfile::TempDir;

use crate::furnished::{assert_sound, furnish};
use crate::support::{World, column, on_every_store, service};

#[track_caller]
fn refusal(world: &World, change: impl FnOnce(&mut Options)) -> ErrorCode {
    let mut options = world.options.clone();
    change(&mut options);
    let error = Engine::open(options).err().unwrap();
    assert!(!error.hint.is_empty() && !error.message.contains("stillso:stillso"));
    error.code
}

#[test]
fn a_store_opens_only_with_its_keyring_and_no_new_one_is_made() {
    on_every_store(|world| {
        let [missing, another, junk] =
            ["missing", "another", "junk"].map(|name| world.folder.path().join(name));
        Engine::create_keyring(&another).unwrap();
        std::fs::write(&junk, "{").unwrap();
        for path in [&missing, &another, &junk] {
            assert_eq!(
                refusal(world, |options| options.keyring = Some(path.clone())),
                ErrorCode::WrongKey
            );
        }
        assert!(!missing.exists());
        assert_eq!(
            refusal(world, |options| options.keyring = None),
            ErrorCode::InvalidConfig
        );
    });
}

#[test]
fn a_file_that_is_no_store_is_refused_and_left_as_it_was() {
    let world = World::sqlite(|_| {});
    let [text, foreign] = ["notes.txt", "other.db"].map(|name| world.folder.path().join(name));
    std::fs::write(&text, "Dear diary, this is not a database.\n".repeat(20)).unwrap();
    rusqlite::Connection::open(&foreign)
        .unwrap()
        .execute_batch("CREATE TABLE orders (id)")
        .unwrap();
    for path in [&text, &foreign] {
        let before = std::fs::read(path).unwrap();
        assert_eq!(
            refusal(&world, |options| options.store =
                Location::File(path.clone())),
            ErrorCode::NotAStore
        );
        assert_eq!(std::fs::read(path).unwrap(), before);
    }
    for path in [world.folder.path().into(), text.join("store.db")] {
        assert_eq!(
            refusal(&world, |options| options.store = Location::File(path)),
            ErrorCode::Io
        );
    }
}

#[test]
fn a_store_of_a_newer_format_is_refused() {
    on_every_store(|world| {
        world.tamper(r#"UPDATE stillso_meta SET value = '{"format": 3}'"#);
        assert_eq!(refusal(world, |_| {}), ErrorCode::NewerFormat);
    });
}

#[cfg(unix)]
#[test]
fn only_their_owner_can_read_a_new_store_and_keyring() {
    use std::os::unix::fs::PermissionsExt;
    let world = World::sqlite(|_| {});
    world.call("rotate", json!({}));
    for file in std::fs::read_dir(world.folder.path())
        .unwrap()
        .map(Result::unwrap)
    {
        assert_eq!(
            file.metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{:?}",
            file.file_name()
        );
    }
}

/// Eight engines open the store at once, and each makes keys that another must know.
fn start_together(options: &Options) {
    let start = Barrier::new(8);
    let run = || {
        start.wait();
        let engine = Engine::open(options.clone()).unwrap();
        let key = |_| {
            engine
                .call(
                    &Caller::owner("owner"),
                    "create_access_key",
                    json!({"role": "reader"}),
                )
                .unwrap()
        };
        column(&(0..5).map(key).collect(), "key")
    };
    let tokens = std::thread::scope(|threads| {
        [(); 8]
            .map(|()| threads.spawn(run))
            .map(|one| one.join().unwrap())
    });
    let engine = Engine::open(options.clone()).unwrap();
    tokens
        .concat()
        .iter()
        .for_each(|token| drop(engine.authenticate(token).unwrap()));
    let verified = engine
        .call(&Caller::owner("owner"), "verify", json!({}))
        .unwrap();
    assert_eq!(
        (&verified["ok"], &verified["events"]),
        (&json!(true), &json!(40))
    );
}

const DROP_TABLES: &str = "DROP TABLE stillso_meta, stillso_spaces, stillso_events, stillso_items";

#[test]
fn many_engines_can_start_a_new_store_at_once() {
    on_every_store(|world| {
        for round in 0..4 {
            let (mut options, new) = (
                world.options.clone(),
                world.folder.path().join(round.to_string()),
            );
            match &mut options.store {
                Location::File(path) => {
                    (*path, options.keyring) = (new.join("a/store"), Some(new.join("b/keyring")))
                }
                _ => world.tamper(DROP_TABLES),
            }
            start_together(&options);
        }
    });
}

/// A store in a database of its own, since a pooler passes on no search path. `variable` holds the way to it.
fn reached_by(variable: &'static str) -> Option<World> {
    let (direct, url) = (service("STILLSO_TEST_POSTGRES")?, service(variable)?);
    let (database, folder) = (
        format!("test_{}", getrandom::u64().unwrap()),
        TempDir::new().unwrap(),
    );
    let mut client = postgres::Client::connect(&direct, postgres::NoTls).unwrap();
    client
        .batch_execute(&format!("CREATE DATABASE {database}"))
        .unwrap();
    let (address, options) = url.split_at(url.find('?').unwrap_or(url.len()));
    let url = format!(
        "{}/{database}{options}",
        address.rsplit_once('/').unwrap().0
    );
    Engine::create_keyring(&folder.path().join("keyring.json")).unwrap();
    Some(World::at(Location::Postgres(url), folder, |_| {}))
}

#[test]
fn postgres_works_through_pgbouncer_in_transaction_mode() {
    let Some(world) = reached_by("STILLSO_TEST_PGBOUNCER") else {
        return;
    };
    world.tamper(DROP_TABLES);
    start_together(&world.options);
    let world = World::sqlite(|options| *options = world.options.clone());
    furnish(&world);
    world.call("rotate", json!({}));
    assert_sound(&world);
}

#[test]
fn postgres_works_over_tls_and_a_certificate_that_does_not_fit_is_refused() {
    let Some(world) = reached_by("STILLSO_TEST_POSTGRES_TLS") else {
        return;
    };
    start_together(&world.options);
    let Location::Postgres(url) = &world.options.store else {
        unreachable!()
    };
    let (wrong_host, no_authority) = (
        url.replace("localhost", "127.0.0.1"),
        url.split("&sslrootcert").next().unwrap(),
    );
    for url in [&wrong_host, no_authority] {
        let mut options = world.options.clone();
        options.store = url.into();
        assert!(
            Engine::open(options)
                .err()
                .unwrap()
                .message
                .contains("certificate")
        );
    }
    let wrong_password = url.replace(":stillso@", ":wrong@");
    assert_eq!(
        refusal(&world, |options| options.store =
            wrong_password.as_str().into()),
        ErrorCode::InvalidConfig
    );
}
