//! What is there to explore in the demo?
//!
//! A year with an assistant, as plain requests. The engine's clock is set back while they run, so every fact,
//! flag, summary and event is what the engine made of them at the time.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Map, Value};
use stillso::{Caller, Clock, Engine, Options, Result, Time};

/// Whom the story is mostly about.
pub(super) const USER: &str = "noor";

#[derive(Deserialize)]
struct Step {
    days_ago: f64,
    actor: Option<String>,
    op: String,
    #[serde(flatten)]
    request: Map<String, Value>,
}

/// Runs so many seconds behind the system's clock.
#[derive(Default)]
struct SetBack(AtomicI64);

impl Clock for SetBack {
    fn now(&self) -> Time {
        Time::from(Timestamp::now()).plus_seconds(-self.0.load(Ordering::Relaxed))
    }
}

pub(super) fn tell(mut options: Options) -> Result<Engine> {
    let steps: Vec<Step> =
        serde_json::from_str(include_str!("story.json")).expect("the story is a list of steps");
    let clock = Arc::new(SetBack::default());
    options.clock = clock.clone();
    let engine = Engine::open(options)?;
    for Step {
        days_ago,
        actor,
        op,
        mut request,
    } in steps
    {
        clock
            .0
            .store((days_ago * 86_400.0) as i64, Ordering::Relaxed);
        if !request.contains_key("shared") {
            request.entry("user").or_insert(USER.into());
        }
        engine.call(
            &Caller::owner(actor.as_deref().unwrap_or("assistant")),
            &op,
            request.into(),
        )?;
    }
    clock.0.store(0, Ordering::Relaxed);
    Ok(engine)
}
