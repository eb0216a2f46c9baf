//! How does a person talk to a model that remembers, in a terminal?

use std::io::{self, BufRead, IsTerminal, Write};
use std::path::Path;

use clap::{Arg, ArgMatches, Command};
use serde_json::{Map, Value, json};
use stillso::{Error, ErrorCode, Result};
use stillso_host::terminal;
use stillso_host::worker::Worker;

use super::api::Api;
use super::placing::Memory;
use super::turn::{Belonging, Turn};
use super::upstream::Provider;
use super::{Upstream, reply};
use crate::app::App;
use crate::system::fresh_name;

pub(crate) fn command() -> Command {
    let flag = |name, value, help| Arg::new(name).long(name).value_name(value).help(help);
    Command::new("chat")
        .about("Talk to the configured model, which remembers. Each line is a message")
        .args([
            flag(
                "session",
                "NAME",
                "The session to continue [default: a new one]",
            ),
            flag("model", "NAME", "The model [default: the configured one]"),
            flag("system", "TEXT", "The system prompt"),
            flag("max-tokens", "N", "The most tokens of a reply")
                .value_parser(clap::value_parser!(u32)),
        ])
}

pub(crate) fn run(app: &App, flags: &ArgMatches) -> Result<u8> {
    let flag = |name| flags.get_one::<String>(name).cloned();
    let upstream = Upstream::of(app.config()?);
    let upstream = upstream.speaking(Api::Chat)?;
    let session = flag("session").map_or_else(|| fresh_name::<6>("terminal-"), Ok)?;
    let (worker, interactive) = (
        Worker::on_demand(app.engine()?, app.caller.clone(), terminal::report_reading),
        io::stdin().is_terminal(),
    );
    let prompt = || drop(interactive.then(|| write!(io::stderr(), "> ")));
    if interactive {
        terminal::notice(&format!("this is the session {session}; Ctrl-D ends it"));
    }
    prompt();
    for line in io::stdin().lock().lines() {
        let line = line.map_err(|cause| Error::io(Path::new("standard input"), &cause))?;
        if !line.trim().is_empty() {
            let system = flag("system").map(|text| json!({"role": "system", "content": text}));
            let messages = system
                .into_iter()
                .chain([json!({"role": "user", "content": line})])
                .collect();
            let body = [
                ("model", json!(flag("model"))),
                ("messages", messages),
                ("stream", true.into()),
            ];
            let limit = flags
                .get_one::<u32>("max-tokens")
                .map(|most| (upstream.limit_field(), json!(most)));
            let body = body
                .into_iter()
                .chain(limit)
                .map(|(name, value)| (name.into(), value))
                .collect();
            match exchange(app, upstream, body, &session, &worker) {
                Err(error) if interactive => terminal::report(&error),
                outcome => outcome?,
            }
        }
        prompt();
    }
    Ok(0)
}

fn exchange(
    app: &App,
    upstream: &Provider,
    body: Map<String, Value>,
    session: &str,
    worker: &Worker,
) -> Result<()> {
    let engine = app.engine()?;
    let memory = Memory {
        engine: &engine,
        caller: &app.caller,
        scope: &app.scope,
    };
    let turn = Turn::prepare(
        memory,
        (Api::Chat, upstream),
        body.into(),
        Belonging::Continuing(session.into()),
    )?;
    turn.notices
        .iter()
        .for_each(|notice| terminal::notice(notice));
    let relayed = upstream.relay.post(Api::Chat.route(), &turn.body, &[])?;
    if relayed.status != 200 {
        let hint = "Check the model's name and the provider's key. `stillso doctor` tries them.";
        return Err(Error::new(
            ErrorCode::ProviderFailed,
            format!("the provider answered HTTP {}", relayed.status),
            hint,
        ));
    }
    let outcome = reply::streamed(Api::Chat, relayed, |_, text| app.json || show(text).is_ok());
    let messages = outcome
        .iter()
        .flatten()
        .flat_map(|reply| reply.messages.clone())
        .collect::<Vec<_>>();
    let message = messages.first().cloned();
    for request in turn.records(messages) {
        app.run(&request)?;
        worker.wake(&app.scope);
    }
    outcome?;
    terminal::print(if app.json {
        json!({"session": session, "message": message}).to_string()
    } else {
        String::new()
    })
}

/// A model's text may break lines, but not move the cursor.
fn show(text: &str) -> io::Result<()> {
    let lines: Vec<_> = text
        .replace('\t', "    ")
        .split('\n')
        .map(terminal::escape)
        .collect();
    let mut out = io::stdout().lock();
    out.write_all(lines.join("\n").as_bytes())
        .and_then(|()| out.flush())
}
