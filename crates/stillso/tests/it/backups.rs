//! What was erased stays so when an older backup is opened, and what has aged goes by itself.

use serde_json::{Value, json};
use stillso::{Caller, Engine, ErrorCode, Location, Options};

use crate::support::{World, on_every_store};

const TABLES: [&str; 4] = [
    "stillso_meta",
    "stillso_spaces",
    "stillso_events",
    "stillso_items",
];

/// Copies the tables aside, and gives what puts them back, as an operator's own tools would.
fn backed_up(world: &World) -> impl Fn() -> Engine {
    TABLES.iter().for_each(|table| {
        world.tamper(&format!(
            "CREATE TABLE old_{table} AS SELECT * FROM {table}"
        ))
    });
    || {
        TABLES.iter().for_each(|table| {
            world.tamper(&format!(
                "DELETE FROM {table}; INSERT INTO {table} SELECT * FROM old_{table}"
            ))
        });
        world.reopen()
    }
}

fn call(engine: &Engine, op: &str, request: Value) -> Value {
    engine.call(&Caller::owner("owner"), op, request).unwrap()
}

#[track_caller]
fn held(engine: &Engine) -> String {
    assert_eq!(call(engine, "verify", json!({}))["ok"], true);
    call(engine, "export", json!({})).to_string()
}

#[test]
fn a_user_a_fact_and_a_key_stay_gone_in_an_older_backup() {
    on_every_store(|world| {
        world.call(
            "remember",
            json!({"user": "bo", "text": "I live in Tromso."}),
        );
        world.call(
            "note",
            json!({"user": "bo", "text": "Owes us for a kayak.", "internal": true}),
        );
        world.say("I live in Oslo and I have diabetes.");
        let keys = [
            json!({"role": "reader"}),
            json!({"role": "reader", "user": "bo"}),
        ]
        .map(|key| world.call("create_access_key", key));
        let put_back = backed_up(world);

        world.call("erase", json!({"user": "bo", "all": true}));
        world.call(
            "erase",
            json!({"filter": "value = 'diabetes'", "kinds": ["fact"]}),
        );
        world.call("revoke_access_key", json!({"id": keys[0]["id"]}));
        let list = std::fs::read_to_string(world.folder.path().join("keyring.erasures")).unwrap();
        assert!(
            list.lines().count() == 4 && !list.contains("diabetes") && !list.contains("\"bo\"")
        );

        let engine = put_back();
        let text = held(&engine);
        assert!(
            text.contains("Oslo")
                && ["Tromso", "kayak", "diabetes"]
                    .iter()
                    .all(|word| !text.contains(word)),
            "{text}"
        );
        assert!(
            keys.iter()
                .all(|key| engine.authenticate(key["key"].as_str().unwrap()).is_err())
        );
    });
}

#[test]
fn an_item_that_has_an_erased_ones_number_is_left_alone() {
    on_every_store(|world| {
        world.set("colour", "green");
        let put_back = backed_up(world);
        let erased = world.set("pet", "ferret")["fact"]["id"].clone();
        world.call("erase", json!({"id": erased}));
        let put = json!({"facts": [{"attribute": "pet", "value": "gecko"}]});
        assert_eq!(
            call(&put_back(), "remember", put)["changes"][0]["fact"]["id"],
            erased
        );
        world.tamper("UPDATE stillso_meta SET value = '' WHERE name <> 'identity' AND until = 0");
        assert!(held(&world.reopen()).contains("gecko"));
    });
}

#[test]
fn a_copy_takes_the_stores_erasures_and_the_store_takes_none_of_a_copys() {
    let world = World::sqlite(|_| {});
    for (user, city) in [("ana", "Porto"), ("bo", "Tromso"), ("visitor", "Quito")] {
        world.call("put", json!({"user": user, "key": "city", "value": city}));
    }
    let [copy, backup] = ["copy.db", "backup.db"].map(|name| world.folder.path().join(name));
    for path in [&copy, &backup] {
        world.call("backup", json!({"path": path}));
    }
    world.call("merge", json!({"user": "bo", "from": "visitor"}));
    world.call("erase", json!({"user": "bo", "all": true}));
    let mut elsewhere: Options = world.options.clone();
    elsewhere.store = Location::File(copy);
    let drill = Engine::open(elsewhere).unwrap();
    assert!(
        held(&drill).contains("Porto")
            && !held(&drill).contains("Tromso")
            && !held(&drill).contains("Quito")
    );
    call(&drill, "erase_tenant", json!({"confirm": true}));
    assert!(held(&world.reopen()).contains("Porto"));

    Engine::restore_backup(&world.options, &backup).unwrap();
    assert!(held(&world.engine).contains("Porto") && !held(&world.engine).contains("Tromso"));
}

#[test]
fn half_a_line_is_passed_over_and_a_changed_one_is_refused() {
    let world = World::sqlite(|_| {});
    let path = world.folder.path().join("keyring.erasures");
    std::fs::write(&path, r#"{"store":1,"pla"#).unwrap();
    world.set("colour", "green");
    world.call("erase", json!({"all": true}));
    let list = std::fs::read_to_string(&path).unwrap();
    std::fs::write(&path, list.replace("false", "true")).unwrap();
    assert_eq!(
        Engine::open(world.options.clone()).err().unwrap().code,
        ErrorCode::Damaged
    );
    std::fs::write(&path, list).unwrap();
    assert!(!held(&world.reopen()).contains("green"));
}

#[test]
fn idle_users_and_keys_expire() {
    on_every_store(|world| {
        world.call(
            "set_policy",
            json!({"policy": {"retention": {"idle_days": 30}}}),
        );
        let key = world.call(
            "create_access_key",
            json!({"role": "reader", "expires_at": world.now().plus_seconds(86_400)}),
        );
        let lets_in = || {
            world
                .engine
                .authenticate(key["key"].as_str().unwrap())
                .is_ok()
        };
        for user in ["ana", "bo"] {
            world.call(
                "put",
                json!({"user": user, "key": "k", "value": user, "ttl": 86_400}),
            );
        }
        assert!(lets_in());
        world.pass_days(20);
        world.call("maintain", json!({}));
        world.call(
            "note",
            json!({"user": "ana", "agent": "helper", "text": "Still here."}),
        );
        world.pass_days(20);
        assert_eq!(world.call("maintain", json!({}))["idle_users"], 1);
        let users = world.call("spaces", json!({}))["results"].to_string();
        assert!(
            users.contains("ana") && !users.contains("\"bo\"") && !lets_in(),
            "{users}"
        );
    });
}

/// A key for one user who is in the team `web`.
fn member(world: &World, user: &str) -> (String, impl Fn(&str, Value) -> Value) {
    let key = world.call(
        "create_access_key",
        json!({"role": "writer", "user": user, "groups": ["web"]}),
    );
    let key = key["key"].as_str().unwrap().to_owned();
    let caller = world.engine.authenticate(&key).unwrap();
    (key, move |op: &str, request| {
        world.call_as(&caller, op, request).unwrap()
    })
}

#[test]
fn a_member_with_no_space_of_their_own_leaves_nothing_in_a_team_or_its_backup() {
    on_every_store(|world| {
        let ((key, ana), (_, ben)) = (member(world, "anabel"), member(world, "ben"));
        ana("note", json!({"team": "web", "text": "The kiln runs hot."}));
        ben(
            "note",
            json!({"team": "web", "text": "Staging resets on Mondays."}),
        );
        world.call(
            "set_policy",
            json!({"policy": {"retention": {"rollup_days": 1}}}),
        );
        world.pass_days(2);
        assert_eq!(world.call("maintain", json!({}))["rolled_up"], 2);
        ana(
            "note",
            json!({"team": "web", "text": "The kiln is mended.", "idempotency_key": "once"}),
        );
        assert_eq!(
            world.refusal("merge", json!({"user": "bo", "from": "anabel"})),
            "conflict"
        );
        let put_back = backed_up(world);
        world.call("erase", json!({"user": "anabel", "all": true}));
        let assert_gone = |engine: &Engine| {
            let text = call(engine, "export", json!({"team": "web"})).to_string();
            assert!(
                text.contains("Mondays") && !text.contains("kiln") && !text.contains("anabel"),
                "{text}"
            );
            assert!(engine.authenticate(&key).is_err());
        };
        assert_gone(&world.engine);
        assert_gone(&put_back());
    });
}

#[test]
fn a_copy_goes_with_its_original_though_it_was_edited_or_the_erasure_was_cut_short() {
    on_every_store(|world| {
        let (_, ana) = member(world, "ana");
        let id = ana(
            "remember",
            json!({"facts": [{"attribute": "locker", "value": "KX-4471"}]}),
        )["changes"][0]["fact"]["id"]
            .clone();
        let copy =
            ana("share", json!({"id": id, "team": "web"}))["changes"][0]["fact"]["id"].clone();
        ana(
            "edit",
            json!({"team": "web", "id": copy, "attribute": "cubby"}),
        );
        let is_held = || {
            world
                .call("export", json!({"team": "web"}))
                .to_string()
                .contains("4471")
        };
        let team = i64::from_str_radix(&copy.as_str().unwrap()[..16], 16).unwrap();
        // The team's space is out of reach, as if the call had ended before it got there.
        let hide = |sign| {
            world.tamper(&format!(
                "UPDATE stillso_spaces SET id = -id WHERE id = {sign}{team}"
            ))
        };
        hide("");
        ana("erase", json!({"id": id}));
        hide("-");
        assert!(is_held());
        assert_eq!(
            world.refusal("erase", json!({"user": "ana", "id": id})),
            "not_found"
        );
        assert!(!is_held());
    });
}

#[test]
fn a_member_who_writes_only_to_a_team_is_not_idle_and_is_not_told_of_internal_items() {
    on_every_store(|world| {
        world.call(
            "set_policy",
            json!({"policy": {"retention": {"idle_days": 30}}}),
        );
        let (_, ana) = member(world, "ana");
        ana("put", json!({"key": "k", "value": 1}));
        world.call(
            "note",
            json!({"user": "ana", "text": "Slow to pay.", "internal": true}),
        );
        world.pass_days(40);
        ana("note", json!({"team": "web", "text": "Still here."}));
        world.call("maintain", json!({}));
        assert_eq!(
            ana("erase", json!({"all": true, "dry_run": true}))["erased"],
            1
        );
        let erased = ana("erase", json!({"all": true, "contributions": "hand_over"}));
        assert_eq!(erased["erased"], 1);
        assert!(!held(&world.engine).contains("Slow to pay"));
    });
}
