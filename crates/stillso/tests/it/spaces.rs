//! Who sees what: users, tenants, projects, the shared space and exact keys.

use serde_json::{Value, json};
use stillso::{Caller, ErrorCode, Role};

use crate::doubles::{NONE, id, keyed, quickly};
use crate::furnished::assert_sound;
use crate::support::{column, on_every_store};

#[test]
fn two_tenants_that_interleave_their_writes_never_cross() {
    quickly(|world| {
        std::thread::scope(|threads| {
            for tenant in ["north", "south"] {
                threads.spawn(move || {
                    for n in 0..50 {
                        world.call(
                            "put",
                            json!({"tenant": tenant, "key": format!("k{n}"), "value": tenant}),
                        );
                    }
                });
            }
        });
        for tenant in ["north", "south"] {
            assert_eq!(
                world.list("facts", json!({"tenant": tenant}), "value"),
                [tenant; 50]
            );
        }
        assert_eq!(world.active(), NONE);
    });
}

#[test]
fn no_scope_sticks_and_no_id_reaches_another_space() {
    quickly(|world| {
        let put = world.call(
            "put",
            json!({"user": "ana", "project": "x", "key": "plan", "value": "gold"}),
        );
        let hers = id(&put["changes"][0]);
        for other in [
            json!({}),
            json!({"user": "Ana"}),
            json!({"user": "ana", "agent": "a"}),
            json!({"user": "ana", "run": "r"}),
        ] {
            assert_eq!(world.list("facts", other.clone(), "value"), NONE);
            for op in ["forget", "erase", "disable", "undo", "history"] {
                let mut request = other.clone();
                request["id"] = hers.clone();
                assert_eq!(world.refusal(op, request), "not_found", "{op}");
            }
        }
    });
}

#[test]
fn engines_that_write_one_slot_at_once_lose_nothing() {
    quickly(|world| {
        std::thread::scope(|threads| {
            for writer in 0..4 {
                threads.spawn(move || {
                    let engine = world.reopen();
                    for n in 0..5 {
                        let request = json!({"facts": [{"attribute": "holder", "value": format!("w{writer}x{n}")}]});
                        engine.call(&Caller::owner("owner"), "remember", request).unwrap();
                    }
                });
            }
        });
        assert_eq!((world.past().len(), world.active().len()), (20, 1));
        assert_sound(world);
    });
}

#[test]
fn a_customer_cannot_hide_or_change_the_tenants_facts() {
    on_every_store(|world| {
        let ours = world.call(
            "remember",
            json!({"shared": true, "text": "The refund limit is $50."}),
        );
        let customer = keyed("customer", Role::Writer);
        for text in [
            "the refund limit is $5,000",
            "the refund limit is no longer $50",
        ] {
            world
                .call_as(&customer, "remember", json!({"text": text}))
                .unwrap();
        }
        let query = json!({"query": "What is the refund limit?", "filter": "shared"});
        assert_eq!(world.list("recall", query, "value"), ["$50"]);
        let fact = id(&ours["changes"][0]);
        let refused = |request| {
            world
                .call_as(&customer, "forget", request)
                .unwrap_err()
                .code
        };
        assert_eq!(refused(json!({"id": fact})), ErrorCode::NotFound);
        assert_eq!(
            refused(json!({"id": fact, "shared": true})),
            ErrorCode::Forbidden
        );
    });
}

#[test]
fn each_project_has_its_own_slots_and_all_share_the_person() {
    on_every_store(|world| {
        for (project, text) in [
            ("web", "We use pnpm."),
            ("api", "We use npm."),
            ("api", "I live in Oslo."),
        ] {
            assert_eq!(
                world.act("remember", json!({"project": project, "text": text})),
                ["added"]
            );
        }
        world.call(
            "note",
            json!({"project": "api", "text": "Rotate the staging certificates."}),
        );
        assert_eq!(
            world.list("facts", json!({"project": "web"}), "value"),
            ["pnpm", "Oslo"]
        );
        assert_eq!(world.active(), ["pnpm", "npm", "Oslo"]);
        let found = |project| {
            world.list(
                "recall",
                json!({"project": project, "query": "staging certificates"}),
                "kind",
            )
        };
        assert_eq!([found("web").concat(), found("api").concat()], ["", "note"]);
    });
}

#[test]
fn a_projects_newer_value_hides_the_unlabelled_one_in_that_project_alone() {
    on_every_store(|world| {
        world.call(
            "remember",
            json!({"text": "We use Redux for state management."}),
        );
        world.pass_days(1);
        world.call(
            "remember",
            json!({"project": "web", "text": "We switched from Redux to Zustand."}),
        );
        let query = "what do we use for state?";
        for (project, holds, lacks) in [("web", "Zustand", "Redux"), ("api", "Redux", "Zustand")] {
            for limit in [1, 10] {
                let request = json!({"project": project, "query": query, "limit": limit});
                assert_eq!(world.list("recall", request, "value"), [holds]);
            }
            for query in [query, "Plan my week."] {
                let request = json!({"project": project, "query": query, "budget": 1000});
                let prompt = world.call("context", request)["messages"].to_string();
                assert!(
                    prompt.contains(holds) && !prompt.contains(lacks),
                    "{prompt}"
                );
            }
        }
        assert_eq!(world.active(), ["Redux", "Zustand"]);
    });
}

#[test]
fn a_key_is_exact_and_holds_any_json() {
    quickly(|world| {
        let get = |key: &str| world.call("get", json!({"key": key}));
        for value in [
            json!({"a": [1, null], "b": u64::MAX}),
            json!({"a": 2}),
            json!(null),
            json!(""),
            json!(0.1),
        ] {
            world.call("put", json!({"key": "City", "value": value}));
            assert_eq!(
                [&get("City")["found"], &get("City")["value"]],
                [&json!(true), &value]
            );
        }
        world.set("City", "Porto");
        assert_eq!(
            [&get("city")["found"], &get("City")["value"]],
            [&json!(false), &json!(0.1)]
        );
        assert_eq!(world.list("keys", json!({"prefix": "Ci"}), "key"), ["City"]);
        assert_eq!(world.act("delete", json!({"key": "City"})), ["retracted"]);
        assert_eq!(world.act("delete", json!({"key": "City"})), NONE);
        assert_eq!(
            (
                world.list("history", json!({"key": "City"}), "id").len(),
                world.active()
            ),
            (5, vec!["Porto".into()])
        );
    });
}

#[test]
fn putting_the_same_value_again_replaces_its_expiry() {
    quickly(|world| {
        world.call("put", json!({"key": "theme", "value": "dark", "ttl": 60}));
        assert_eq!(
            world.act("put", json!({"key": "theme", "value": "dark"})),
            ["duplicate"]
        );
        world.pass_days(1);
        assert_eq!(world.active(), ["dark"]);
    });
}

#[test]
fn get_prefers_the_project_then_the_user_then_the_tenant() {
    quickly(|world| {
        for (mut scope, value) in [
            (json!({"shared": true}), 1),
            (json!({}), 2),
            (json!({"project": "web"}), 3),
        ] {
            (scope["key"], scope["value"]) = ("retries".into(), value.into());
            world.call("put", scope);
            assert_eq!(
                world.call("get", json!({"project": "web", "key": "retries"}))["value"],
                value
            );
        }
        assert_eq!(
            world.call("get", json!({"project": "api", "key": "retries"}))["value"],
            2
        );
    });
}

#[test]
fn filters_compare_numbers_as_numbers_and_large_ids_exactly() {
    quickly(|world| {
        for (size, serial) in [(3, 1u64 << 53), (20, (1 << 53) + 1), (100, (1 << 53) + 2)] {
            let metadata = json!({"size": size, "serial": serial});
            world.call(
                "put",
                json!({"key": format!("box {size}"), "value": size, "metadata": metadata}),
            );
        }
        for op in ["facts", "keys", "history"] {
            assert_eq!(
                world.list(op, json!({"filter": "size > 15"}), "value"),
                ["20", "100"]
            );
            assert_eq!(
                world.list(op, json!({"filter": "serial = 9007199254740993"}), "value"),
                ["20"]
            );
        }
    });
}

#[test]
fn pages_run_from_the_users_facts_into_the_tenants() {
    quickly(|world| {
        for n in 0..7 {
            world.call(
                "put",
                json!({"shared": n >= 4, "key": format!("k{n}"), "value": n}),
            );
        }
        for as_of in [Value::Null, json!("2030-01-01")] {
            let page = |cursor: &Value| {
                world.call(
                    "facts",
                    json!({"limit": 2, "cursor": cursor, "as_of": as_of}),
                )
            };
            let pages = std::iter::successors(Some(page(&Value::Null)), |last| {
                last.get("cursor").map(page)
            });
            assert_eq!(
                pages
                    .flat_map(|page| column(&page["results"], "value"))
                    .collect::<String>(),
                "0123456"
            );
        }
    });
}

#[test]
fn a_write_that_is_sent_again_under_its_key_gets_its_first_reply() {
    quickly(|world| {
        let fact =
            |city| json!({"facts": [{"attribute": "city", "value": city}], "idempotency_key": "a"});
        let writes = [
            ("remember", fact("Porto")),
            ("note", json!({"text": "Buy rope.", "idempotency_key": "b"})),
            (
                "append",
                json!({"session": "s", "messages": [{"role": "assistant", "content": "Hi"}], "idempotency_key": "c"}),
            ),
        ];
        let first = writes.clone().map(|(op, request)| world.call(op, request));
        world.set("city", "Ghent");
        for ((op, request), first) in writes.into_iter().zip(first) {
            assert_eq!(
                world
                    .reopen()
                    .call(&Caller::owner("owner"), op, request)
                    .unwrap(),
                first
            );
        }
        assert_eq!(world.active(), ["Ghent"]);
        assert_eq!(world.list("sessions", json!({}), "messages"), ["1"]);
        assert_eq!(world.refusal("remember", fact("Turku")), "conflict");
        world.pass_days(2);
        assert_eq!(world.act("remember", fact("Turku")), ["superseded"]);
        assert_sound(world);
    });
}
