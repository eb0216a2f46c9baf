//! What is left when the store fails in the middle of an operation?
//!
//! Each operation is run once for every call that it makes to the store, with that call failing. The store
//! must then verify, and sending the request again must give what a run with no fault gives.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::engine::Engine;
use crate::model::{Caller, Error, ErrorCode, Result};
use crate::store::{Backend, Cell, Cells, Location, Statement, Store};

use crate::support::{World, column, on_every_store};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    /// The call does not reach the database.
    Refused,
    /// The database does it, and the reply is lost.
    ReplyLost,
    /// The same, and no later call gets through.
    ReplyLostForGood,
}

/// The fault, and how many calls succeed before it. It is below zero once the fault has struck.
type Plan = Arc<Mutex<(Fault, i64)>>;

struct Faulty(Box<dyn Backend>, Plan);

impl Faulty {
    fn call<T>(&self, real: impl FnOnce() -> Result<T>) -> Result<T> {
        let plan = {
            let mut plan = self.1.lock();
            plan.1 -= 1;
            *plan
        };
        let gone = Err(Error::new(
            ErrorCode::Unavailable,
            "the database has gone",
            "Try again.",
        ));
        match plan {
            (Fault::Refused, -1) | (Fault::ReplyLostForGood, ..-1) => gone,
            (_, -1) => real().and(gone),
            _ => real(),
        }
    }
}

impl Backend for Faulty {
    fn query(
        &self,
        sql: &str,
        cells: &[Cell],
        each: &mut dyn FnMut(Cells) -> Result<()>,
    ) -> Result<()> {
        self.call(|| self.0.query(sql, cells, each))
    }

    fn transact(&self, statements: Vec<Statement>) -> Result<bool> {
        self.call(|| self.0.transact(statements))
    }

    fn scrub(&self) -> Result<bool> {
        self.call(|| self.0.scrub())
    }

    fn backup(&self, to: &Path) -> Result<()> {
        self.call(|| self.0.backup(to))
    }

    fn is_postgres(&self) -> bool {
        self.0.is_postgres()
    }
}

/// What the user's space holds, without ids and times.
fn contents(world: &World, user: &str) -> Value {
    let history = &world.call("history", json!({"user": user}))["results"];
    let page = world.call("export", json!({"user": user}));
    let items = page["spaces"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|space| space["items"].as_array().unwrap());
    let said = items
        .filter(|item| item["kind"] == "message")
        .map(|item| item["record"]["message"].clone());
    json!([
        column(history, "text"),
        column(history, "status"),
        said.collect::<Value>()
    ])
}

/// `prepare` sets a user up and gives the request, without its `user`.
fn fail_every_call(op: &str, prepare: impl Fn(&World, &str) -> Value) {
    on_every_store(|world| {
        let plan = Arc::new(Mutex::new((Fault::Refused, i64::MAX)));
        let owner = Caller::owner("owner");
        let backend = Box::new(Faulty(
            Store::open(&world.options.store, 2).unwrap().backend,
            plan.clone(),
        ));
        let engine = Engine::on(Store { backend }, world.options.clone()).unwrap();
        let attempt = |fault: Fault, calls: i64| {
            let user = format!("{fault:?} {calls}");
            let mut request = prepare(world, &user);
            (request["user"], request["idempotency_key"]) = (user[..].into(), user[..].into());
            let before = contents(world, &user);
            *plan.lock() = (fault, calls);
            let result = engine.call(&owner, op, request.clone());
            let left = std::mem::replace(&mut plan.lock().1, i64::MAX);
            assert_eq!(
                world.call("verify", json!({"user": user}))["problems"],
                json!([]),
                "{user}"
            );
            let between = contents(world, &user);
            if let Err(error) = result {
                assert_eq!(error.code, ErrorCode::Unavailable, "{user}: {error}");
                // An erasure that went through has left nothing to find.
                let again = engine.call(&owner, op, request);
                assert!(
                    again
                        .as_ref()
                        .err()
                        .is_none_or(|error| error.code == ErrorCode::NotFound),
                    "{user}: {again:?}"
                );
            }
            world.pass_days(1);
            world.call("drain", json!({"user": user}));
            let after = contents(world, &user);
            assert!(
                (0..3).all(|part| [&before[part], &after[part]].contains(&&between[part])),
                "{user}: half done"
            );
            assert_eq!(
                world.call("verify", json!({"user": user}))["problems"],
                json!([]),
                "{user}"
            );
            // With the store empty again, every attempt makes the same calls.
            world.tamper(
                "DELETE FROM stillso_items; DELETE FROM stillso_events; DELETE FROM stillso_spaces",
            );
            (after, calls - left)
        };
        let (expected, calls) = attempt(Fault::Refused, i64::MAX);
        println!("`{op}` makes {calls} calls");
        for fault in [Fault::Refused, Fault::ReplyLost, Fault::ReplyLostForGood] {
            (0..calls)
                .for_each(|n| assert_eq!(attempt(fault, n).0, expected, "{fault:?} at call {n}"));
        }
    });
}

fn settle(world: &World, user: &str) -> Value {
    world.call("remember", json!({"user": user, "text": "I live in Oslo."}))["changes"][0]["fact"]["id"].clone()
}

#[test]
fn remember_survives_a_failure_of_any_store_call() {
    fail_every_call("remember", |world, user| {
        settle(world, user);
        json!({"text": "I moved to Ghent."})
    });
}

#[test]
fn append_survives_a_failure_of_any_store_call() {
    fail_every_call("append", |world, user| {
        settle(world, user);
        let messages = [("user", "I moved to Ghent."), ("assistant", "Ghent it is.")];
        json!({"session": "s", "messages": messages.map(|(role, text)| json!({"role": role, "content": text}))})
    });
}

#[test]
fn compaction_survives_a_failure_of_any_store_call() {
    fail_every_call("context", |world, user| {
        let turn = |n| json!({"role": "assistant", "content": format!("Ferry {n} leaves before the fog comes in.")});
        world.call(
            "append",
            json!({"user": user, "session": "s", "messages": (0..40).map(turn).collect::<Value>()}),
        );
        json!({"session": "s", "budget": 400})
    });
}

#[test]
fn erasure_survives_a_failure_of_any_store_call() {
    fail_every_call("erase", |world, user| json!({"id": settle(world, user)}));
    fail_every_call("erase", |world, user| {
        settle(world, user);
        json!({"all": true})
    });
}

#[test]
fn rotation_survives_a_failure_of_any_store_call() {
    fail_every_call("rotate", |world, user| {
        settle(world, user);
        json!({})
    });
}

#[test]
fn a_full_disk_is_named_and_loses_nothing() {
    let world = World::sqlite(|options| options.store = Location::Memory);
    let limit_pages = |pages: u32| {
        let sql = format!("PRAGMA max_page_count = {pages}");
        world
            .engine
            .ledger
            .store
            .backend
            .query(&sql, &[], &mut |_| Ok(()))
            .unwrap();
    };
    let large = json!({"key": "k", "value": "x".repeat(100_000)});
    world.call("put", json!({"key": "k", "value": "small"}));
    limit_pages(1);
    assert_eq!(world.refusal("put", large.clone()), "disk_full");
    assert_eq!(world.active(), ["small"]);
    limit_pages(10_000);
    world.call("put", large);
    assert_eq!(world.call("verify", json!({}))["ok"], true);
}
