//! Export, restore and backup.

use serde_json::{Value, json};
use stillso::{ErrorCode, Location};

use crate::furnished::{assert_sound, export, furnish, hers, ours, seen};
use crate::support::{World, column, on_every_store};

fn furnished() -> (World, String) {
    let world = World::sqlite(|_| {});
    let token = furnish(&world);
    (world, token)
}

fn items(pages: &[Value]) -> Vec<&Value> {
    let spaces = pages
        .iter()
        .flat_map(|page| page["spaces"].as_array().unwrap());
    spaces
        .flat_map(|space| space["items"].as_array().unwrap())
        .collect()
}

#[test]
fn a_tenant_moves_to_another_store_and_back_with_nothing_lost() {
    let (source, token) = furnished();
    let pages = export(&source, 1);
    assert_eq!(
        pages.len(),
        4,
        "the control, shared, user's and erased spaces"
    );
    assert!(
        items(&pages)
            .iter()
            .any(|item| item["record"]["value"] == "Reykjavik" && item["state"] == "superseded")
    );
    assert!(
        items(&pages).iter().any(|item| item["record"].is_string()),
        "the value that JavaScript would change"
    );
    on_every_store(|target| {
        for counted in ["restored", "already_restored"] {
            pages.iter().for_each(|page| {
                assert_eq!(
                    target.call("restore", json!({"page": page, "keys": true}))[counted],
                    1
                )
            });
        }
        assert_sound(target);
        assert_eq!(items(&export(target, 100)), items(&pages));
        assert_eq!(seen(target), seen(&source));
        assert_eq!(
            target.engine.authenticate(&token).unwrap().actor,
            "night-nurse"
        );
        assert_eq!(
            target.call("audit", hers(json!({"limit": 1})))["results"][0]["op"],
            "restore"
        );

        target.call("put", hers(json!({"key": "later", "value": 1})));
        let back = World::sqlite(|_| {});
        back.call("restore", json!({"page": export(target, 100)[0]}));
        assert_eq!(seen(&back), seen(target));
    });
}

#[test]
fn an_edited_export_is_refused_and_nothing_is_written() {
    let page = export(&furnished().0, 100).remove(0);
    let at = page["spaces"]
        .as_array()
        .unwrap()
        .iter()
        .position(|space| space["name"]["kind"] == "user")
        .unwrap();
    let edits: [fn(&mut Value); 9] = [
        |space| space["items"][0]["record"]["value"] = "Oslo".into(),
        |space| space["items"][0]["state"] = "active".into(),
        |space| space["items"][0]["salt"] = "zz".into(),
        |space| space["items"][0]["vectors"] = "AAAA".into(),
        |space| drop(space["items"].as_array_mut().unwrap().pop()),
        |space| drop(space["chain"]["events"].as_array_mut().unwrap().pop()),
        |space| space["name"]["tenant"] = "rival".into(),
        |space| space["name"]["kind"] = "control".into(),
        |space| space["name"] = Value::Null,
    ];
    on_every_store(|target| {
        for edit in edits {
            let mut edited = page.clone();
            edit(&mut edited["spaces"][at]);
            assert_eq!(
                target.refusal("restore", json!({"page": edited})),
                "invalid_request"
            );
        }
        let mut newer = page.clone();
        newer["format"] = 3.into();
        assert_eq!(
            target.refusal("restore", json!({"page": newer})),
            "newer_format"
        );
        assert_eq!(
            target.refusal("restore", json!({"tenant": "rival", "page": page})),
            "forbidden"
        );
        assert_eq!(target.call("verify", json!({}))["spaces"], 0);
    });
}

#[test]
fn restore_replaces_nothing_and_revives_nobody() {
    on_every_store(|world| {
        world.set("room", "12");
        let restore = json!({"page": world.call("export", json!({"user": "default"}))});
        assert_eq!(world.refusal("restore", restore.clone()), "conflict");

        let other = World::sqlite(|_| {});
        other.set("room", "14");
        assert_eq!(other.refusal("restore", restore.clone()), "conflict");
        assert_eq!(other.active(), ["14"]);

        world.call("erase", json!({"all": true}));
        assert_eq!(world.refusal("restore", restore), "conflict");
        assert!(world.active().is_empty());
    });
}

#[test]
fn a_tenant_that_is_already_set_up_gets_the_policy_and_is_told_of_the_keys() {
    let (source, old_token) = furnished();
    on_every_store(|target| {
        let token = target.call("create_access_key", ours(json!({"role": "admin"})));
        let admin = target
            .engine
            .authenticate(token["key"].as_str().unwrap())
            .unwrap();
        let restored = target
            .call_as(&admin, "restore", json!({"page": export(&source, 100)[0]}))
            .unwrap();
        assert_eq!(restored["restored"], 3);
        assert!(
            restored["notices"][0]
                .as_str()
                .unwrap()
                .contains("access keys (1)")
        );
        assert!(target.engine.authenticate(&old_token).is_err());
        assert_eq!(
            target.call("instructions", ours(json!({})))["text"],
            "Be courteous."
        );
        assert_eq!(seen(target), seen(&source));
        assert_sound(target);
    });
}

#[test]
fn a_users_key_exports_that_user_and_no_more() {
    on_every_store(|world| {
        let her = world.engine.authenticate(&furnish(world)).unwrap();
        let page = world.call_as(&her, "export", json!({})).unwrap();
        assert_eq!(column(&page["spaces"], "name").len(), 1);
        assert_eq!(page["spaces"][0]["name"]["user"], "marguerite");

        let mut anyone = her.clone();
        anyone.user = None;
        world.call(
            "ingest",
            hers(json!({"name": "review", "text": "Private.", "access": {"groups": ["staff"]}})),
        );
        for (caller, request) in [
            (&her, json!({"user": "bob"})),
            (&anyone, json!({})),
            (&her, json!({})),
        ] {
            assert_eq!(
                world.call_as(caller, "export", request).unwrap_err().code,
                ErrorCode::Forbidden
            );
        }
        assert!(
            world.call("export", json!({}))["notices"][0]
                .as_str()
                .unwrap()
                .contains("`default` alone")
        );
    });
}

#[test]
fn a_backup_opens_with_the_keyring_and_replaces_no_file() {
    on_every_store(|world| {
        world.set("room", "12");
        let path = world.folder.path().join("backups/monday.db");
        let Location::File(store) = &world.options.store else {
            return assert_eq!(
                world.refusal("backup", json!({"path": path})),
                "invalid_request"
            );
        };
        world.call("backup", json!({"path": path}));
        world.set("room", "14");
        for taken in [&path, store] {
            assert_eq!(world.refusal("backup", json!({"path": taken})), "conflict");
        }
        assert_eq!(
            std::fs::read_dir(path.parent().unwrap()).unwrap().count(),
            1
        );
        let copy = World::sqlite(|options| {
            (options.store, options.keyring) =
                (Location::File(path.clone()), world.options.keyring.clone());
        });
        assert_eq!(copy.active(), ["12"]);
        assert_sound(&copy);
    });
}
