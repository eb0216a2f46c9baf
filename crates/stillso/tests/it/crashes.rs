//! A process that is killed at any moment loses no write that it acknowledged.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;
use stillso::Location;

use crate::furnished::assert_sound;
use crate::support::{World, column, on_every_store};

const ACK: &str = "acknowledged ";

/// Each round has a user of its own, so that the rounds before it can be erased and the store stays small.
fn victim_user(round: usize) -> String {
    format!("round {round}")
}

#[test]
#[ignore = "the process that the next test kills"]
fn victim() {
    let Ok(orders) = std::env::var("STILLSO_TEST_VICTIM") else { return };
    let (store, keyring, user): (String, String, String) = serde_json::from_str(&orders).unwrap();
    let world = World::sqlite(|options| (options.store, options.keyring) = (store[..].into(), Some((&keyring).into())));
    let filler = "The tide table for the estuary is pinned beside the door of the boathouse. ".repeat(4);
    for n in 0..1000 {
        world.call("put", json!({"user": user, "key": "count", "value": n}));
        println!("{ACK}put {n}");
        let turn = |role| json!({"role": role, "content": format!("{filler}Is it {n}?")});
        world.call("append", json!({"user": user, "session": "s", "messages": [turn("user"), turn("assistant")]}));
        println!("{ACK}append {n}");
        world.call("context", json!({"user": user, "session": "s", "budget": 600}));
        let note = world.call("note", json!({"user": user, "text": format!("note {n}")}));
        world.call("erase", json!({"user": user, "id": note["note"]["id"]}));
        println!("{ACK}erase {n}");
        world.call("rotate", json!({}));
    }
}

/// Kills a victim soon after its `wait`th acknowledgement, and gives all that it acknowledged.
fn kill_after(world: &World, user: &str, wait: usize, delay: Duration) -> Vec<String> {
    let store = match &world.options.store {
        Location::Postgres(url) => url.clone(),
        file => file.to_string(),
    };
    let mut victim = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "crashes::victim", "--ignored", "--nocapture"])
        .env("STILLSO_TEST_VICTIM", json!([store, world.options.keyring, user]).to_string())
        .env("TMPDIR", world.folder.path())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(victim.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut acks = lines.filter_map(|line| Some(line.split_once(ACK)?.1.to_owned()));
    let mut seen: Vec<_> = acks.by_ref().take(wait).collect();
    std::thread::sleep(delay);
    victim.kill().unwrap();
    assert_eq!(victim.wait().unwrap().code(), None, "the victim failed by itself");
    seen.extend(acks);
    seen
}

#[test]
fn every_acknowledged_write_survives_kill_9() {
    let rounds = std::env::var("STILLSO_TEST_KILLS").map_or(6, |rounds| rounds.parse().unwrap());
    on_every_store(|world| {
        for round in 0..rounds {
            let user = victim_user(round);
            let acks =
                kill_after(world, &user, 1 + round * 7 % 23, Duration::from_micros(round as u64 * 7919 % 30_000));
            let count = |op| acks.iter().filter(|ack| ack.starts_with(op)).count();
            assert_sound(world);
            let stored = world.call("get", json!({"user": user, "key": "count"}))["value"].as_u64().unwrap();
            assert!(stored as usize + 1 >= count("put"));
            let space = &world.call("spaces", json!({"user": user}))["results"][0];
            let messages = space["messages"].as_u64().unwrap() as usize;
            assert!([2 * count("append"), 2 * count("append") + 2].contains(&messages));
            let notes = column(&world.call("notes", json!({"user": user}))["results"], "text");
            assert!(notes.iter().all(|note| *note == format!("note {}", count("erase"))), "{notes:?}");
            if let Some(earlier) = round.checked_sub(1) {
                world.call("erase", json!({"user": victim_user(earlier), "all": true}));
            }
        }
    });
}
