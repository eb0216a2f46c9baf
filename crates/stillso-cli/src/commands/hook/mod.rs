//! What does a coding agent get from memory, and what does it leave there?
//!
//! Whatever fails, the status is 0 and the answer comes in time, so a prompt is never blocked. A turn is on disk before
//! memory is called, so none is lost. A failure is shown to the user as a warning, and never to the model as an empty
//! memory. The user is also told when the engine has mended an older store, since only they can undo that.

mod briefing;
mod event;
mod outbox;
mod sealed;
mod session;
mod work;

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use clap::{Arg, ArgMatches, Command};
use serde_json::{Map, Value, json};
use stillso::{Change, Error, ErrorCode, Extractor, Result};
use stillso_host::config::path_variable;
use stillso_host::terminal;
use stillso_host::worker::Failed;

use self::briefing::Briefing;
pub(super) use self::briefing::rule_words;
use self::event::{Event, Moment};
use self::outbox::{Outbox, Sent};
use self::sealed::Shelf;
use self::session::Session;
use super::input;
use crate::app::App;
use crate::project::Place;
use crate::turns::{is_relayed, strip_harness_tags, without_private};

pub(super) const CLIENTS: [&str; 4] = ["claude-code", "codex", "cursor", "gemini"];

/// What marks the notice that the engine has mended an older store: it says how to reverse that.
const MENDED: &str = "`undo`";
/// How long a prompt waits for one call to a server.
const SERVER_PATIENCE: Duration = Duration::from_secs(2);
/// The most bytes that are kept of the summary of a compaction.
const SUMMARY: usize = 2000;

/// What a run has to say while it goes on, so that it survives a later failure or delay.
enum Word {
    ForUser(String),
    /// The turn is on disk.
    Kept,
}

pub(super) fn command() -> Command {
    Command::new("hook")
        .about("Answer one event of a coding agent's hook, from standard input. It gives what memory holds, and records turns.")
        .after_help("`stillso setup` installs it.")
        .arg(Arg::new("client").long("client").value_name("CLIENT").value_parser(CLIENTS).default_value(CLIENTS[0]).help("The coding agent."))
}

pub(super) fn run(app: &App, flags: &ArgMatches) -> Result<u8> {
    let (words, heard) = mpsc::channel();
    let event = input::standard_input()
        .and_then(|text| Event::read(&input::json("the hook's input", &text)?))
        .map(Arc::new);
    let client = flags.get_one::<String>("client").map_or("", String::as_str);
    let outcome = event.clone().and_then(|event| {
        Ok(in_time(app, client, &event, words)?.map(|block| event.context(block)))
    });
    let (mut messages, mut is_kept, mut output) = (Vec::new(), false, Map::new());
    for word in heard.try_iter() {
        match word {
            Word::ForUser(message) => messages.push(message),
            Word::Kept => is_kept = true,
        }
    }
    let is_prompt = event
        .as_ref()
        .is_ok_and(|event| matches!(event.moment, Moment::Prompt { .. }));
    match outcome {
        Ok(context) => output.extend(context),
        Err(error) => {
            terminal::report(&error);
            let fate = match is_kept {
                true => "has kept this turn to store later",
                false if is_prompt => "did not store this prompt, and gave no memory this time",
                false => "gave no memory this time",
            };
            messages.push(format!("Stillso {fate}: {error}. {}", error.hint));
        }
    }
    if is_prompt && event.is_ok_and(|event| event.is_cursors()) {
        output.insert("continue".into(), true.into());
    }
    if !messages.is_empty() {
        output.insert("systemMessage".into(), messages.join("\n").into());
    }
    if !output.is_empty() {
        drop(terminal::print(Value::Object(output)));
    }
    Ok(0)
}

/// Handles the event on a thread that can be left behind. Every write is atomic, so leaving it is safe.
fn in_time(
    app: &App,
    client: &str,
    event: &Arc<Event>,
    words: Sender<Word>,
) -> Result<Option<String>> {
    // Cursor also runs the hooks that were installed for Claude Code.
    let client = if event.is_cursors() { "cursor" } else { client }.to_owned();
    let (app, patience, event, (sender, receiver)) = (
        app.clone(),
        event.patience(),
        event.clone(),
        mpsc::channel(),
    );
    std::thread::spawn(move || sender.send(handle(app, &client, &event, &words)));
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
fn handle(
    mut app: App,
    client: &str,
    event: &Event,
    words: &Sender<Word>,
) -> Result<Option<String>> {
    let folder = event
        .folder
        .clone()
        .or_else(|| std::env::current_dir().ok())
        .unwrap_or_default();
    // Outside a repository the project is where the session began, wherever the agent has gone since.
    let began = path_variable("CLAUDE_PROJECT_DIR").filter(|began| folder.starts_with(began));
    let place = app
        .place_of(&folder)
        .or_else(|| Place::of_folder(began.as_ref().unwrap_or(&folder)));
    if matches!(event.moment, Moment::Other) || app.excludes(&folder)? {
        return Ok(None);
    }
    // What is overheard is the person's own. They read the tenant's and their teams' spaces beside it anyway.
    (app.scope.shared, app.scope.team, app.scope.internal) = (false, None, Some(false));
    if !matches!(event.moment, Moment::Reply(_)) {
        app.be_patient_for(SERVER_PATIENCE);
    }
    let shelf = Shelf::open(app.config()?)?;
    let outbox = Outbox::new(&shelf);
    if let Some(place) = place.filter(|_| app.finds_project()) {
        app.settle_in(place, &|app, request| {
            outbox.put("settings", app.scoped(request)).map(drop)
        })?;
    }
    let session = Session::open(&shelf, &app.scope, client, &event.session)?;
    let outcome = Run {
        app: &app,
        event,
        session,
        outbox: &outbox,
        words,
    }
    .act();
    outcome.inspect_err(|error| outbox.note(error))
}

/// One event, being acted on.
struct Run<'a> {
    app: &'a App,
    event: &'a Event,
    session: Session<'a>,
    outbox: &'a Outbox<'a>,
    words: &'a Sender<Word>,
}

impl Run<'_> {
    fn act(mut self) -> Result<Option<String>> {
        self.session.expect(&self.event.scheduled);
        let (known, root) = (
            &mut self.session.known,
            self.app.place.as_ref().map(|place| &*place.root),
        );
        match &self.event.moment {
            Moment::Start => {
                return self
                    .store(Vec::new())
                    .and_then(|_| self.tell(|briefing| briefing.start()));
            }
            Moment::SubagentStart => {
                return self
                    .store(Vec::new())
                    .and_then(|_| self.tell(|briefing| briefing.for_subagent()));
            }
            Moment::Prompt { text, source } => return self.prompt(text, source.as_deref()),
            Moment::Reply(text) => {
                let text = Some(&**text).filter(|_| !known.is_private);
                self.close_turn(text)?;
                // An LLM is too slow to keep a prompt waiting, so it reads now, with the session unlocked. A server sees
                // to its own queue.
                drop(self.session);
                if !self.app.is_remote() {
                    self.app.drain(Failed::Wait, drop)?;
                }
                return Ok(None);
            }
            Moment::Compacted(summary) => {
                let summary = Some(work::short(summary, SUMMARY)).filter(|_| !known.was_private);
                self.close_turn(summary.as_deref())?
            }
            Moment::End => self.close_turn(None)?,
            _ if known.is_private => {}
            Moment::Edited(files) => files.iter().for_each(|file| known.work.edited(file, root)),
            Moment::Ran { command, ending } => known.work.ran(command, ending),
            Moment::SubagentDone { kind, report } => known.work.reported(kind, report),
            Moment::Other => {}
        }
        self.session.save().map(|()| None)
    }

    fn prompt(&mut self, text: &str, source: Option<&str>) -> Result<Option<String>> {
        let is_relayed = is_relayed(text, source) || self.session.is_scheduled(text);
        let text = strip_harness_tags(text);
        let public = without_private(&text);
        let is_mid_turn = self.session.begin(&self.event.prompt_id);
        let known = &mut self.session.known;
        known.is_private = public.is_some() || known.is_private && is_mid_turn;
        known.was_private |= known.is_private;
        let said = public.unwrap_or(text);
        // The prompt goes in first, so that a fact which it has just changed is not served.
        let turn = self.turn(if is_relayed { "system" } else { "user" }, &said);
        let changes = self.store(turn.into_iter().collect())?;
        self.tell(|briefing| briefing.prompt(&said, &changes))
    }

    /// Stores what the agent did, and then what it said.
    fn close_turn(&mut self, reply: Option<&str>) -> Result<()> {
        let done = std::mem::take(&mut self.session.known.work).told();
        let reply = reply
            .map(strip_harness_tags)
            .map(|text| without_private(&text).unwrap_or(text));
        let mut done = done.and_then(|text| self.turn("assistant", &text));
        done.iter_mut()
            .for_each(|message| message["metadata"] = json!({"work": true}));
        let messages = done
            .into_iter()
            .chain(reply.and_then(|text| self.turn("assistant", &text)));
        self.store(messages.collect()).map(drop)
    }

    /// A message, unless it is empty or a second hook has just recorded it.
    fn turn(&mut self, role: &str, text: &str) -> Option<Value> {
        let text = Some(text).filter(|text| !text.is_empty())?;
        let key = self
            .session
            .key(role == "assistant", text, &self.event.prompt_id)?;
        Some(json!({"role": role, "content": text, "key": key}))
    }

    /// Stores the messages, after any that were waiting, and gives the changes that they made.
    fn store(&mut self, messages: Vec<Value>) -> Result<Vec<Change>> {
        let mut ours = None;
        if !messages.is_empty() {
            let wait =
                self.app.is_remote() || self.app.config()?.file.extractor() == Extractor::Local;
            let request = json!({"session": self.session.name, "messages": messages, "wait": wait});
            ours = Some(self.outbox.put("append", self.app.scoped(request))?);
            drop(self.words.send(Word::Kept));
        }
        self.session.save()?;
        let mut sent = Sent::default();
        let outcome = self
            .outbox
            .require_answers()
            .and_then(|()| self.outbox.send(self.app, ours.as_deref(), &mut sent));
        let notices = sent.reply["notices"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        for message in notices
            .filter(|notice| notice.contains(MENDED))
            .map(String::from)
            .chain(sent.losses)
        {
            drop(self.words.send(Word::ForUser(message)));
        }
        outcome.map(|()| serde_json::from_value(sent.reply["changes"].take()).unwrap_or_default())
    }

    fn tell(&mut self, fill: impl FnOnce(&mut Briefing) -> Result<()>) -> Result<Option<String>> {
        if !self.event.takes_context() {
            return Ok(None);
        }
        self.app.memory()?;
        let mut briefing = Briefing::new(self.app, &mut self.session);
        fill(&mut briefing)?;
        let block = briefing.finish();
        self.session.save().map(|()| block)
    }
}
