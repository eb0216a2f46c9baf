//! What is sent on for a client's request, and what is recorded of it?
//!
//! Its messages are placed in a session, and that session's context is sent in their stead. Only those that the
//! session does not hold are recorded, with the reply.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use stillso::ops::{Append, BuiltContext, Context, Messages, Operation, Sessions};
use stillso::{Caller, Engine, Error, ErrorCode, Result, Scope, limits};

use super::align::{Mark, Overlap, overlap, storable, text_of};
use super::upstream::Upstream;
use crate::app::{reply_of, scoped};
use crate::system::fresh_name;

/// How many of a session's last messages are compared with the client's.
const COMPARED: usize = 200;
/// How many sessions are tried for their first message, and how many more for being recent.
const ALIKE: usize = 32;
const RECENT: usize = 8;
const PREFIX: &str = "chat-";
/// For so many seconds, an opening message that comes again asks for another reply. Later it opens another chat.
const REGENERATION: i64 = 600;

/// The memory of the user who is chatting.
#[derive(Clone, Copy)]
pub(super) struct Memory<'a> {
    pub engine: &'a Engine,
    pub caller: &'a Caller,
    pub scope: &'a Scope,
}

impl Memory<'_> {
    fn run<O: Operation>(self, request: &O) -> Result<O::Reply> {
        self.engine.run(self.caller, self.scope, request)
    }

    /// The request holds a client's JSON, unchecked. So it goes by name, and the engine refuses `tools` that are no
    /// list, and whatever is nested too deep, before the provider is paid.
    fn context(self, request: &Context, tools: &Value) -> Result<BuiltContext> {
        let mut request = scoped(self.scope, json!(request));
        request["tools"] = tools.clone();
        let reply = self.engine.call(self.caller, Context::NAME, request)?;
        reply_of::<Context>(reply)
    }
}

/// Which session a request belongs to.
pub(super) enum Belonging {
    /// The one whose messages match.
    Matching,
    /// This one, which may hold some of its messages already.
    Named(String),
    /// This one, to which all of its messages are new.
    Continuing(String),
}

pub(super) struct Turn {
    pub session: String,
    /// The request for the provider.
    pub body: Value,
    pub notices: Vec<String>,
    place: Placement,
}

/// How the client's messages relate to their session.
#[derive(Default)]
struct Placement {
    /// Stored messages from this position on are replaced.
    rewind_to: Option<u64>,
    /// The start of a conversation that branches from another. Its facts have been drawn already.
    inherited: Vec<Value>,
    new: Vec<Value>,
}

impl Turn {
    pub fn prepare(
        memory: Memory,
        upstream: &Upstream,
        mut body: Map<String, Value>,
        belonging: Belonging,
    ) -> Result<Self> {
        let sent = match body.get_mut("messages").map(Value::take) {
            Some(Value::Array(sent)) if sent.iter().all(Value::is_object) => sent,
            _ => {
                return Err(Error::invalid(
                    "`messages` is not a list of objects",
                    "Send OpenAI's chat shape.",
                ));
            }
        };
        let is_system =
            |message: &Value| message["role"] == "system" || message["role"] == "developer";
        let (system, sent): (Vec<_>, Vec<_>) = sent.into_iter().partition(is_system);
        if !(1..limits::BATCH).contains(&sent.len()) {
            let hint = format!(
                "Beside the system prompt, send at least one message and fewer than {}.",
                limits::BATCH
            );
            return Err(Error::invalid("`messages` has too few or too many", hint));
        }
        let (session, place) = match belonging {
            Belonging::Matching => place(memory, sent, None)?,
            Belonging::Named(session) => place(memory, sent, Some(session))?,
            Belonging::Continuing(session) => (
                session,
                Placement {
                    new: sent,
                    ..Placement::default()
                },
            ),
        };
        let mut body = Value::from(body);
        let model = upstream.model(body["model"].as_str())?;
        body["model"] = model.as_str().into();
        let reserve = body["max_completion_tokens"]
            .as_u64()
            .or(body["max_tokens"].as_u64());
        let mut request = Context::default();
        request.session = Some(session.clone());
        request.system = Some(system.iter().map(text_of).collect::<Vec<_>>().join("\n\n"));
        request.messages = objects(place.inherited.iter().chain(&place.new).cloned());
        request.rewind_to = place.rewind_to;
        request.model = Some(model.clone());
        request.reserve = reserve.map(|tokens| usize::try_from(tokens).unwrap_or(usize::MAX));
        request.budget = upstream.settings.budget;
        request.memory_in = upstream.settings.memory_in;
        let context = match memory.context(&request, &body["tools"]) {
            Err(error) if is_unknown_model(&error) => {
                // The reply gets a quarter unless the client says, and never over half, so a prompt always has room.
                let size = upstream.context_size(&model);
                request.budget = Some(size - request.reserve.unwrap_or(size / 4).min(size / 2));
                memory.context(&request, &body["tools"])
            }
            context => context,
        }?;
        let notices = notices(&context);
        body["messages"] = context.messages.into();
        Ok(Self {
            session,
            body,
            notices,
            place,
        })
    }

    /// The requests to `append` that record the turn. A reply that broke off is `None`.
    pub fn records(&self, reply: Option<Value>) -> Vec<Append> {
        let Placement {
            rewind_to,
            inherited,
            new,
        } = &self.place;
        let append = |messages: Vec<Value>, extract: bool| {
            // The client has no tool with which to read an artifact, so its results stay whole.
            (!messages.is_empty()).then(|| {
                let mut request = Append::default();
                (request.session, request.messages) = (self.session.clone(), objects(messages));
                (request.extract, request.wait) = (Some(extract), Some(false));
                (request.rewind_to, request.max_tool_bytes) = (*rewind_to, Some(limits::TEXT));
                request
            })
        };
        let new = new.iter().map(storable).chain(reply).collect();
        [
            append(inherited.iter().map(storable).collect(), false),
            append(new, true),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

/// Messages as requests hold them. Each is known to be an object.
fn objects(messages: impl IntoIterator<Item = Value>) -> Vec<Map<String, Value>> {
    let fields = |message| match message {
        Value::Object(fields) => Some(fields),
        _ => None,
    };
    messages.into_iter().filter_map(fields).collect()
}

fn is_unknown_model(error: &Error) -> bool {
    let details = error.details.as_deref();
    details.is_some_and(|details| details.get("unknown_model").is_some())
}

/// What the client cannot see in the provider's reply.
fn notices(context: &BuiltContext) -> Vec<String> {
    let mut notices = context.notices.clone();
    let history = context
        .sections
        .iter()
        .find(|section| section.name == "history");
    let counts = history.map_or([0; 3], |history| {
        [history.pruned, history.summarised, history.left_out]
    });
    if let [pruned, summarised, left_out] = counts
        && counts != [0; 3]
    {
        notices.push(format!(
            "Earlier messages: {pruned} pruned, {summarised} summarised, {left_out} left out."
        ));
    }
    notices
}

fn place(
    memory: Memory,
    mut sent: Vec<Value>,
    named: Option<String>,
) -> Result<(String, Placement)> {
    let marks: Vec<_> = sent.iter().map(Mark::of).collect();
    // Sixteen bits narrow the search, and tell nothing of the message.
    let family = format!(
        "{PREFIX}{}-",
        marks
            .first()
            .map_or("".into(), |first| first.hash.to_hex()[..4].to_owned())
    );
    let mut best: Option<(Overlap, String, Option<u64>)> = None;
    let opening = !marks.iter().any(|mark| mark.assistant);
    for session in named.clone().map_or_else(
        || candidates(memory, &family, opening),
        |name| Ok(vec![name]),
    )? {
        let mut request = Messages::default();
        (request.session, request.last) = (session.clone(), Some(COMPARED));
        let stored = match memory.run(&request) {
            Err(error) if error.code == ErrorCode::NotFound => continue,
            reply => reply?.results,
        };
        let said = stored.last().map(|last| jiff::Timestamp::from(last.at));
        if opening
            && said.is_some_and(|at| {
                jiff::Timestamp::now().as_second() - at.as_second() > REGENERATION
            })
        {
            continue;
        }
        let held: Vec<_> = stored
            .iter()
            .map(|stored| Mark::of(&json!(stored.message)))
            .collect();
        let Some(found) = overlap(&marks, &held, held.len() < COMPARED, named.is_some()) else {
            continue;
        };
        if best.as_ref().is_none_or(|(best, ..)| found > *best) {
            best = Some((
                found,
                session,
                stored.get(found.kept).map(|next| next.position),
            ));
        }
        if found.at_end && found.known + 1 >= marks.len() {
            break;
        }
    }
    let new = sent.split_off(best.as_ref().map_or(0, |(found, ..)| found.known));
    match (best, named) {
        (Some((found, session, rewind_to)), named) if found.continues || named.is_some() => Ok((
            session,
            Placement {
                rewind_to,
                new,
                ..Placement::default()
            },
        )),
        (_, named) => {
            let session = named.map_or_else(|| fresh_name::<6>(&family), Ok)?;
            Ok((
                session,
                Placement {
                    inherited: sent,
                    new,
                    rewind_to: None,
                },
            ))
        }
    }
}

/// The proxy's sessions that began as this conversation does, and then its latest, newest first. An `opening`
/// message can only repeat the very latest.
fn candidates(memory: Memory, family: &str, opening: bool) -> Result<Vec<String>> {
    let (mut sessions, mut request) = (BTreeSet::new(), Sessions::default());
    request.limit = Some(limits::BATCH);
    loop {
        let page = memory.run(&request)?;
        let ours = page
            .results
            .into_iter()
            .filter(|session| session.id.starts_with(PREFIX));
        sessions.extend(ours.map(|session| (session.updated_at, session.id)));
        request.cursor = page.cursor;
        if request.cursor.is_none() {
            break;
        }
    }
    let latest = sessions
        .into_iter()
        .rev()
        .take(if opening { 1 } else { usize::MAX });
    let (alike, others): (Vec<_>, Vec<_>) = latest
        .map(|(_, id)| id)
        .partition(|id| id.starts_with(family));
    Ok(alike
        .into_iter()
        .take(ALIKE)
        .chain(others.into_iter().take(RECENT))
        .collect())
}
