//! Processes that race each other, and processes that are killed.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Home, column, on_every_store};

#[test]
fn processes_that_start_a_store_and_write_one_slot_at_once_lose_nothing() {
    const WRITERS: usize = 6;
    const WRITES: usize = 5;
    on_every_store(|home| {
        std::thread::scope(|threads| {
            for writer in 0..WRITERS {
                threads.spawn(move || {
                    let mut pipe = home.pipe();
                    for write in 0..WRITES {
                        let fact =
                            json!({"attribute": "desk", "value": format!("D{writer}{write}"), "cardinality": "one"});
                        pipe.call("remember", json!({"facts": [fact]}));
                    }
                });
            }
        });
        let history = &home.json(&["history", "desk"])["results"];
        assert_eq!(
            column(history, "value")
                .into_iter()
                .collect::<BTreeSet<_>>()
                .len(),
            WRITERS * WRITES
        );
        assert_eq!(
            column(history, "status")
                .iter()
                .filter(|status| *status == "active")
                .count(),
            1
        );
        assert_eq!(home.json(&["verify"])["ok"], true);
    });
}

/// Writes of every kind, compaction, erasure and rotation, in a space of the round's own.
fn work(round: u64) -> Vec<Value> {
    let (user, leaver) = (format!("user {round}"), format!("leaver {round}"));
    let step = |step: u64| {
        let turn =
            json!({"role": "user", "content": "Did the tide come in and go out? ".repeat(6)});
        [
            json!({"op": "put", "user": user, "key": format!("key {step}"), "value": step}),
            json!({"op": "remember", "user": user, "facts": [{"attribute": "desk", "value": format!("D{step}")}]}),
            json!({"op": "append", "user": user, "session": "s", "messages": [turn, {"role": "assistant", "content": "So it did."}], "wait": step.is_multiple_of(2)}),
            json!({"op": "context", "user": user, "session": "s", "budget": 300}),
            json!({"op": "put", "user": leaver, "key": format!("key {step}"), "value": step}),
            json!({"op": "erase", "user": leaver, "all": true}),
            json!({"op": "rotate"}),
        ]
    };
    // A rotation reseals the whole store, so most steps do without.
    (0..8)
        .flat_map(|at| {
            step(at)
                .into_iter()
                .take(if (at + round).is_multiple_of(4) { 7 } else { 6 })
        })
        .collect()
}

/// Kills a process some time after its `replies`th reply, and gives the requests that it had acknowledged.
fn run_and_kill(home: &Home, requests: &[Value], replies: usize, pause: Duration) -> usize {
    let mut child = home
        .command(&["pipe"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    requests
        .iter()
        .for_each(|request| writeln!(input, "{request}").unwrap());
    let mut lines = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map_while(Result::ok);
    let mut acknowledged: Vec<_> = lines.by_ref().take(replies).collect();
    std::thread::sleep(pause);
    child.kill().unwrap();
    acknowledged.extend(lines.filter(|line| serde_json::from_str::<Value>(line).is_ok()));
    child.wait().unwrap();
    assert!(acknowledged.len() >= replies, "the process ended by itself");
    acknowledged
        .iter()
        .for_each(|reply| assert!(!reply.starts_with("{\"error\""), "{reply}"));
    acknowledged.len()
}

/// Everything in `done` must have happened. The request after it may have, whole or not at all.
fn check(home: &Home, round: u64, requests: &[Value], done: usize) {
    let (mut pipe, user) = (home.pipe(), format!("user {round}"));
    let count = |op: &str, among: usize| {
        requests
            .iter()
            .take(among)
            .filter(|r| r["op"] == op && r["user"] == user)
            .count()
    };
    let expect = |op: &str, found: usize| {
        assert!(
            (count(op, done)..=count(op, done + 1)).contains(&found),
            "round {round}: {found} of {op} after {done}"
        );
    };
    let mut listed = |op: &str, mut request: Value| {
        request["user"] = user.as_str().into();
        pipe.call(op, request)["results"]
            .as_array()
            .unwrap()
            .clone()
    };
    expect("put", listed("keys", json!({})).len());
    let desks = listed("history", json!({"attribute": "desk"}));
    expect("remember", desks.len());
    assert!(
        desks
            .iter()
            .rev()
            .enumerate()
            .all(|(age, desk)| (desk["status"] == "active") == (age == 0))
    );
    let turns = if listed("sessions", json!({})).is_empty() {
        0
    } else {
        listed("messages", json!({"session": "s"})).len()
    };
    assert_eq!(turns % 2, 0, "half an append was stored");
    expect("append", turns / 2);

    let leaver = format!("leaver {round}");
    let kept = pipe.call("keys", json!({"user": leaver}))["results"]
        .as_array()
        .unwrap()
        .len();
    let left = |among| {
        requests
            .iter()
            .take(among)
            .rfind(|r| r["user"] == leaver)
            .map_or(0, |r| usize::from(r["op"] == "put"))
    };
    assert!(
        [left(done), left(done + 1)].contains(&kept),
        "round {round}: {kept} keys of the erased user"
    );
    let verified = pipe.call("verify", json!({}));
    assert_eq!(verified["ok"], true, "round {round}: {verified}");
}

#[test]
fn every_acknowledged_write_survives_a_kill_on_sqlite() {
    survives_kills(&Home::new());
}

#[test]
fn every_acknowledged_write_survives_a_kill_on_postgres() {
    Home::postgres().iter().for_each(survives_kills);
}

/// STILLSO_KILL_ROUNDS sets how many rounds there are.
fn survives_kills(home: &Home) {
    let rounds = std::env::var("STILLSO_KILL_ROUNDS").map_or(10, |rounds| rounds.parse().unwrap());
    for round in 0..rounds {
        let (requests, luck) = (
            work(round),
            *blake3::hash(&u64::to_le_bytes(round)).as_bytes(),
        );
        // The first round is killed while it makes the store.
        let replies = if round == 0 {
            0
        } else {
            usize::from(luck[0]) % requests.len()
        };
        let done = run_and_kill(
            home,
            &requests,
            replies,
            Duration::from_micros(u64::from(luck[1]) * 100),
        );
        check(home, round, &requests, done);
        // Old rounds go, so that a round costs the same however many came before.
        if let Some(old) = round.checked_sub(3) {
            home.ok(&["erase", "--all", "--yes", "--user", &format!("user {old}")]);
        }
    }
}

#[test]
fn a_merge_that_is_killed_has_happened_whole_or_not_at_all() {
    crate::support::on_every_store(|home| {
        let mut pipe = home.pipe();
        for round in 0..8 {
            let [from, user] = ["visitor", "member"].map(|name| format!("{name} {round}"));
            for (agent, internal) in [(None, false), (Some("helper"), false), (None, true)] {
                let facts: Vec<_> = (0..5)
                    .map(|n| json!({"attribute": format!("size {n}"), "value": n}))
                    .collect();
                pipe.call(
                    "remember",
                    json!({"user": from, "agent": agent, "internal": internal, "facts": facts}),
                );
            }
            // The first request has the models loaded, so that the pauses fall across the merge itself.
            let merge = json!({"op": "merge", "user": user, "from": from});
            let rehearsal = json!({"op": "merge", "user": user, "from": from, "dry_run": true});
            run_and_kill(
                home,
                &[rehearsal, merge],
                1,
                Duration::from_millis(2 << round),
            );
            let held =
                [from, user].map(|user| pipe.call("stats", json!({"user": user}))["facts"].clone());
            assert!(held == [15, 0] || held == [0, 15], "{held:?}");
        }
        assert_eq!(pipe.call("verify", json!({}))["ok"], true);
    });
}
