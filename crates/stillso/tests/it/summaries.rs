//! Summaries: they cover what left the window, are cached, and never bring back what was retired or erased.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use stillso::providers::{Completion, Llm, Prompt};
use stillso::{Caller, Error, ErrorCode, Result};

use crate::context::{log, stock_turns};
use crate::prompts::*;
use crate::support::*;

type Interruption = Box<dyn FnOnce() -> Result<()> + Send>;

/// Repeats the first line that it is given, which is the worst that a summary can do with a stale sentence.
#[derive(Default)]
struct Parrot {
    calls: AtomicUsize,
    meanwhile: Mutex<Option<Interruption>>,
}

impl Llm for Parrot {
    fn complete(&self, prompt: &Prompt) -> Result<Completion> {
        self.calls.fetch_add(1, Ordering::SeqCst);
        self.meanwhile
            .lock()
            .unwrap()
            .take()
            .map_or(Ok(()), |interruption| interruption())?;
        Ok(Completion::new(
            format!("Parrot: {}", prompt.user.lines().next().unwrap()),
            false,
        ))
    }

    fn context_size(&self) -> usize {
        4096
    }
}

fn with_parrot() -> (World, Arc<Parrot>) {
    let parrot = Arc::new(Parrot::default());
    (
        World::sqlite(|options| options.llm = Some(parrot.clone())),
        parrot,
    )
}

/// A session whose first message is `opening`, long enough for two blocks to leave the window. Gives its changes.
fn long_session(world: &World, opening: &str) -> Value {
    let reply = world.call(
        "append",
        json!({"session": "s", "messages": [user(opening)]}),
    );
    log(
        world,
        "s",
        (1..42)
            .map(|n| {
                if n % 2 == 0 {
                    user("And then?")
                } else {
                    assistant("More.")
                }
            })
            .collect(),
    );
    reply["changes"].clone()
}

fn prompt(world: &World) -> Value {
    world.call(
        "context",
        json!({"session": "s", "budget": 2000, "history_share": 0, "query": "", "max_entries": 0}),
    )
}

#[test]
fn thirty_tool_turns_are_each_present_or_summarised() {
    on_every_store(|world| {
        log(world, "s", stock_turns(0..30));
        for budget in [1500, 2500, 4000] {
            let reply = world.call(
                "context",
                json!({"session": "s", "budget": budget, "query": ""}),
            );
            assert_sound(&reply, "openai", 150);
            assert!(
                count(&reply, "history", "summarised") > 0
                    && count(&reply, "history", "left_out") == 0,
                "{reply}"
            );
            assert!(sent(&reply).contains("[called stock ×8]"));
            assert!(
                budget < 2500 || (0..30).all(|n| sent(&reply).contains(&format!("LMP-{n}?"))),
                "{reply}"
            );
        }
    });
}

#[test]
fn what_was_turned_off_is_off_in_cached_summaries_too() {
    for world in [World::sqlite(|_| {}), with_parrot().0]
        .into_iter()
        .chain(World::postgres(|_| {}))
    {
        long_session(&world, "We turned on fast_sync.");
        assert!(sent(&prompt(&world)).contains("turned on fast_sync"));
        world.say("We removed fast_sync.");
        let reply = prompt(&world);
        assert!(
            !sent(&reply).contains("fast_sync") && count(&reply, "history", "summarised") == 40,
            "{reply}"
        );
    }
}

#[test]
fn stored_summaries_are_listed_until_they_are_outdated() {
    on_every_store(|world| {
        let listed = || world.call("summaries", json!({"session": "s"}));
        long_session(world, "I live in Oslo.");
        assert_eq!(listed()["results"], json!([]));
        prompt(world);
        assert!(listed().to_string().contains("I live in Oslo."));
        world.say("I moved to Lisbon.");
        let reply = listed();
        assert!(
            !reply.to_string().contains("Oslo") && reply["notices"][0].is_string(),
            "{reply}"
        );
    });
}

#[test]
fn each_block_is_summarised_once() {
    let (world, parrot) = with_parrot();
    long_session(&world, "Hello there.");
    let first = prompt(&world);
    assert_eq!(
        (prompt(&world), parrot.calls.load(Ordering::SeqCst)),
        (first, 2)
    );
    log(&world, "s", stock_turns(0..5));
    assert_eq!(
        (
            sent(&prompt(&world)).matches("Parrot").count(),
            parrot.calls.load(Ordering::SeqCst)
        ),
        (3, 3)
    );
    assert_eq!(world.call("verify", json!({}))["ok"], true);
}

#[test]
fn a_summary_of_what_was_erased_meanwhile_is_not_cached() {
    let (world, parrot) = with_parrot();
    let fact = long_session(&world, "I have diabetes.")[0]["fact"]["id"].clone();
    let other = world.reopen();
    let erase = move || {
        other
            .call(&Caller::owner("owner"), "erase", json!({"id": fact}))
            .map(drop)
    };
    *parrot.meanwhile.lock().unwrap() = Some(Box::new(erase));
    // One block, so that its messages are read before the erasure.
    let request =
        json!({"session": "s", "budget": 2000, "history_share": 0, "query": "", "flush": 40});
    assert!(
        sent(&world.call("context", request.clone())).contains("Parrot: user: I have diabetes")
    );
    assert!(!sent(&world.call("context", request)).contains("diabetes"));
    assert_eq!(parrot.calls.load(Ordering::SeqCst), 2);
}

#[test]
fn a_failing_model_gives_an_extractive_summary_and_a_notice() {
    let (world, parrot) = with_parrot();
    long_session(&world, "Hello there.");
    *parrot.meanwhile.lock().unwrap() = Some(Box::new(|| {
        Err(Error::new(ErrorCode::ProviderFailed, "down", "Wait."))
    }));
    let reply = prompt(&world);
    assert!(sent(&reply).contains("user: Hello there.") && !sent(&reply).contains("Parrot"));
    assert!(reply["notices"][0].as_str().unwrap().contains("extractive"));
    assert!(sent(&prompt(&world)).contains("Parrot"));
}

#[test]
fn messages_too_old_to_fit_are_not_read() {
    let world = World::sqlite(|_| {});
    log(&world, "s", stock_turns(0..100));
    let request = json!({"session": "s", "budget": 600, "query": ""});
    let before = world.call("context", request.clone());
    let oldest = "SELECT number FROM stillso_items WHERE kind = 2 ORDER BY number LIMIT 200";
    world.tamper(&format!(
        "UPDATE stillso_items SET version = 99 WHERE number IN ({oldest})"
    ));
    assert_eq!(world.call("context", request), before);
    assert_eq!(
        world.refusal(
            "context",
            json!({"session": "s", "budget": 99_000, "query": ""})
        ),
        "damaged"
    );
}
