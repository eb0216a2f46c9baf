//! Access keys: made, used, listed and revoked.

use serde_json::json;
use stillso::{ErrorCode, Role};

use crate::support::{column, on_every_store};

#[test]
fn a_key_names_its_caller_until_any_server_revokes_it() {
    on_every_store(|world| {
        let request =
            json!({"tenant": "acme", "user": "ana", "role": "writer", "groups": ["staff"]});
        let made = world.call("create_access_key", request);
        let (token, other_server) = (made["key"].as_str().unwrap(), world.reopen());
        let caller = other_server.authenticate(token).unwrap();
        assert_eq!(
            (caller.tenant.as_deref(), caller.user.as_deref()),
            (Some("acme"), Some("ana"))
        );
        assert_eq!(
            (caller.role, caller.groups),
            (Role::Writer, vec!["staff".to_string()])
        );
        assert_eq!(
            caller.actor,
            format!("key-{}", made["id"].as_str().unwrap())
        );

        assert_eq!(
            world.refusal(
                "revoke_access_key",
                json!({"tenant": "rival", "id": made["id"]})
            ),
            "not_found"
        );
        world.call(
            "revoke_access_key",
            json!({"tenant": "acme", "id": made["id"]}),
        );
        assert_eq!(
            other_server.authenticate(token).unwrap_err().code,
            ErrorCode::Unauthorized
        );
        let listed = world.call("access_keys", json!({"tenant": "acme"}));
        assert_eq!(column(&listed["results"], "revoked"), ["true"]);
        assert!(!listed.to_string().contains(&token[21..]));
    });
}

#[test]
fn a_wrong_key_is_unauthorized() {
    on_every_store(|world| {
        let key = |tenant| {
            world.call(
                "create_access_key",
                json!({"tenant": tenant, "role": "admin"}),
            )["key"]
                .to_string()
        };
        let (ours, theirs) = (key("acme").replace('"', ""), key("rival").replace('"', ""));
        let spliced = format!("{}{}", &ours[..21], &theirs[21..]);
        let no_space = format!("sso_{}{}", "0".repeat(16), &ours[20..]);
        for token in [
            "",
            "sso__",
            &ours[..84],
            &spliced,
            &no_space,
            &format!("sso_{}_{}", "é".repeat(8), &ours[21..]),
        ] {
            assert_eq!(
                world.engine.authenticate(token).unwrap_err().code,
                ErrorCode::Unauthorized
            );
        }
    });
}

#[test]
fn a_key_makes_no_key_wider_than_itself() {
    on_every_store(|world| {
        for (holder, asked) in [
            (
                json!({"tenant": "acme", "role": "approver"}),
                json!({"role": "reader"}),
            ),
            (
                json!({"tenant": "acme", "role": "admin", "user": "ana"}),
                json!({"role": "reader"}),
            ),
            (
                json!({"tenant": "acme", "role": "admin"}),
                json!({"role": "reader", "tenant": "rival"}),
            ),
        ] {
            let caller = world
                .engine
                .authenticate(
                    world.call("create_access_key", holder)["key"]
                        .as_str()
                        .unwrap(),
                )
                .unwrap();
            assert_eq!(
                world
                    .call_as(&caller, "create_access_key", asked)
                    .err()
                    .unwrap()
                    .code,
                ErrorCode::Forbidden
            );
        }
        assert_eq!(
            world.refusal(
                "create_access_key",
                json!({"role": "reader", "agent": "bot"})
            ),
            "invalid_request"
        );
        assert_eq!(
            world.refusal("create_access_key", json!({})),
            "invalid_request"
        );
    });
}
