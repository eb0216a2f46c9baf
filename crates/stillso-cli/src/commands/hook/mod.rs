//! What does Claude Code get from memory, and what does it leave there?
//!
//! Whatever fails, the status is 0 and the answer comes in time, so a prompt is never blocked. A failure is
//! shown to the user as a warning, and never to the model as an empty memory. The user is also told when the engine
//! has mended an older store, since only they can undo that.

mod briefing;
mod seen;

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use clap::{ArgMatches, Command};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use stillso::ops::Append;
use stillso::{Change, Error, ErrorCode, Extractor, Result};
use stillso_host::terminal;
use stillso_host::worker::{self, Failed};

use super::input;
use crate::app::App;
use crate::files::import::strip_harness_tags;
use crate::project;
use briefing::Briefing;
use seen::Seen;

/// The events that are acted on, and how long each may take.
pub(super) const EVENTS: [(&str, Duration); 3] = [
    ("SessionStart", Duration::from_secs(8)),
    ("UserPromptSubmit", Duration::from_secs(8)),
    ("Stop", Duration::from_secs(28)),
];

/// What marks the notice that the engine has mended an older store: it says how to reverse that.
const MENDED: &str = "`undo`";

#[derive(Deserialize)]
struct Event {
    hook_event_name: String,
    session_id: String,
    cwd: Option<PathBuf>,
    prompt: Option<String>,
    prompt_id: Option<String>,
    last_assistant_message: Option<String>,
    /// Present when a subagent, and not the person, is speaking.
    agent_id: Option<String>,
}

pub(super) fn command() -> Command {
    Command::new("hook")
        .about("Answer one Claude Code hook event from standard input. It gives current facts and records turns.")
        .after_help("`stillso setup claude-code` installs it.")
}

pub(super) fn run(app: &App, _: &ArgMatches) -> Result<u8> {
    // What is for the user comes apart from the outcome, so that it survives a later failure or delay.
    let (to_user, for_user) = mpsc::channel();
    let outcome = read_event().and_then(|event| in_time(app, event, to_user));
    let mut messages: Vec<String> = for_user.try_iter().collect();
    let mut output = Map::new();
    match outcome {
        Ok(context) => output.extend(context.map(|context| ("hookSpecificOutput".into(), context))),
        Err(error) => {
            terminal::report(&error);
            messages.push(format!(
                "Stillso skipped this turn: {error}. {}",
                error.hint
            ));
        }
    }
    if !messages.is_empty() {
        output.insert("systemMessage".into(), messages.join("\n").into());
    }
    if !output.is_empty() {
        drop(terminal::print(Value::Object(output)));
    }
    Ok(0)
}

fn read_event() -> Result<Event> {
    serde_json::from_value(input::json("the hook's input", &input::standard_input()?)?).map_err(
        |_| {
            Error::invalid(
                "the hook's input is not an event",
                "Let Claude Code run this command.",
            )
        },
    )
}

/// Handles the event on a thread that can be left behind. Every write is atomic, so leaving it is safe.
fn in_time(app: &App, event: Event, to_user: mpsc::Sender<String>) -> Result<Option<Value>> {
    let Some(&(_, patience)) = EVENTS
        .iter()
        .find(|(name, _)| *name == event.hook_event_name)
    else {
        return Ok(None);
    };
    let (mut app, (sender, receiver)) = (app.clone(), mpsc::channel());

    let folder = event.cwd.clone().or_else(|| std::env::current_dir().ok());
    app.scope.project = app.scope.project.or_else(|| project::project(&folder?));
    std::thread::spawn(move || sender.send(handle(&app, &event, &to_user)));
    let late = || {
        Error::new(
            ErrorCode::Unavailable,
            "it did not finish in time",
            "Run `stillso doctor`.",
        )
    };
    receiver
        .recv_timeout(patience)
        .unwrap_or_else(|_| Err(late()))
}

/// Acts on the event, and gives the context for the model, if there is any.
fn handle(app: &App, event: &Event, to_user: &mpsc::Sender<String>) -> Result<Option<Value>> {
    let session = format!("claude-code:{}", event.session_id);
    if event.hook_event_name == "Stop" {
        let reply = &event.last_assistant_message;
        record(app, event, &session, "assistant", reply, to_user)?;
        let engine = app.engine()?;
        return worker::drain(&engine, &app.caller, &app.scope, Failed::Wait, drop).map(|()| None);
    }
    app.engine()?;
    let mut seen = Seen::load(app, &session)?;
    let mut briefing = Briefing::new(app, &mut seen);
    if event.hook_event_name == "SessionStart" {
        briefing.everything()?;
    } else {
        // The prompt goes in first, so that a fact which it has just changed is not served.
        let (said, changed) = record(app, event, &session, "user", &event.prompt, to_user)?;
        briefing.news(&changed)?;
        briefing.relevant(&said, &session)?;
    }
    let block = briefing.finish();
    seen.save()?;
    Ok(block
        .map(|block| json!({"hookEventName": event.hook_event_name, "additionalContext": block})))
}

/// Stores a turn, and gives its own words and the changes that they made.
fn record(
    app: &App,
    event: &Event,
    session: &str,
    role: &str,
    text: &Option<String>,
    to_user: &mpsc::Sender<String>,
) -> Result<(String, Vec<Change>)> {
    let said = strip_harness_tags(text.as_deref().unwrap_or_default()).to_string();
    if said.is_empty() || event.agent_id.is_some() {
        return Ok((said, Vec::new()));
    }
    let mut message = Map::new();
    message.insert("role".into(), role.into());
    message.insert("content".into(), said.as_str().into());
    if let (Some(id), "user") = (&event.prompt_id, role) {
        // An import of the transcript gives the prompt this key too.
        message.insert("key".into(), format!("claude-code:{id}").into());
    }
    let mut request = Append::default();
    (request.session, request.messages) = (session.into(), vec![message]);
    // An LLM is too slow to keep a prompt waiting, so it reads when the turn stops.
    request.wait = Some(app.config()?.file.extractor() == Extractor::Local);
    let reply = app.run(&request)?;
    for notice in reply.notices {
        if notice.contains(MENDED) {
            drop(to_user.send(notice));
        }
    }
    Ok((said, reply.changes))
}
