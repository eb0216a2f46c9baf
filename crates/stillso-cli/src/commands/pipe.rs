//! How does another program talk to the engine without a server?
//!
//! Every line that is not blank gets exactly one line back, in order, whatever is wrong with it.

use std::io::{self, Write};
use std::path::Path;

use clap::{ArgMatches, Command};
use serde_json::{Value, json};
use stillso::{Error, Result};
use stillso_host::terminal;
use stillso_host::worker::{Worker, queued_in};

use super::input::next_line;
use crate::app::App;
use crate::memory::Memory;

pub(super) fn command() -> Command {
    Command::new("pipe").about("Answer one JSON request a line, from standard input").after_help(
        "A request is an object such as {\"op\": \"recall\", \"query\": \"...\"}. Global options fill the fields that it \
         leaves out. A failure is {\"error\": {\"code\", \"message\", \"hint\"}}, and the process goes on.",
    )
}

pub(super) fn run(app: &App, _: &ArgMatches) -> Result<u8> {
    let (mut input, mut output, mut worker) = (io::stdin().lock(), io::stdout(), None);
    while let Some(line) =
        next_line(&mut input).map_err(|cause| Error::io(Path::new("standard input"), &cause))?
    {
        let reply = line.and_then(|line| answer(app, &line, &mut worker));
        let reply = reply.unwrap_or_else(|error| json!({"error": error}));
        if !terminal::written(
            output
                .write_all(format!("{reply}\n").as_bytes())
                .and_then(|()| output.flush()),
        )? {
            break;
        }
    }
    // A store that did not open has failed every request, and the status says so too.
    app.memory().map(|_| 0)
}

fn answer(app: &App, line: &[u8], worker: &mut Option<Worker>) -> Result<Value> {
    let mut request = app.scoped(stillso_host::json::parse("the line", line)?);
    let Some(Value::String(op)) = request
        .as_object_mut()
        .and_then(|fields| fields.shift_remove("op"))
    else {
        return Err(Error::invalid(
            "the request names no operation",
            "Send an object such as {\"op\": \"facts\"}.",
        ));
    };
    let (memory, queued) = (app.memory()?, queued_in(&request));
    let reply = memory.call(&app.caller, &op, request)?;
    // A server reads its own queue.
    if let (Some(space), Memory::Local(engine)) = (queued, memory) {
        worker
            .get_or_insert_with(|| {
                Worker::on_demand(engine, app.caller.clone(), terminal::report_reading)
            })
            .wake(&space);
    }
    Ok(reply)
}
