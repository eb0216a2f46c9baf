//! What is sent on for a client's request, and what is recorded of it?

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use stillso::{Error, ErrorCode, Result, limits};

use super::align::{Mark, Overlap, overlap, storable, text_of};
use super::{Ask, Upstream};
use crate::system::fresh_name;

/// How many of a session's last messages are compared with the client's.
const COMPARED: usize = 200;
/// How many sessions are tried for their first message, and how many more for being recent.
const ALIKE: usize = 32;
const RECENT: usize = 8;
const PREFIX: &str = "chat-";
/// For so many seconds, an opening message that comes again asks for another reply. Later it opens another chat.
const REGENERATION: i64 = 600;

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
        ask: Ask,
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
            Belonging::Matching => place(ask, sent, None)?,
            Belonging::Named(session) => place(ask, sent, Some(session))?,
            Belonging::Continuing(session) => (
                session,
                Placement {
                    new: sent,
                    ..Placement::default()
                },
            ),
        };
        let mut body = Value::from(body);
        body["model"] = upstream.model(body["model"].as_str())?.into();
        let mut request = json!({
            "session": session,
            "system": system.iter().map(text_of).collect::<Vec<_>>().join("\n\n"),
            "messages": ([&place.inherited[..], &place.new[..]].concat()),
            "rewind_to": place.rewind_to,
            "model": body["model"],
            "tools": body["tools"],
            "reserve": body["max_completion_tokens"].as_u64().or(body["max_tokens"].as_u64()),
            "budget": upstream.settings.budget,
            "memory_in": upstream.settings.memory_in,
        });
        let mut context = match ask("context", request.clone()) {
            Err(error)
                if error
                    .details
                    .as_ref()
                    .is_some_and(|details| details.get("unknown_model").is_some()) =>
            {
                let size =
                    upstream.context_size(request["model"].as_str().unwrap_or_default()) as u64;
                request["budget"] = (size
                    - request["reserve"]
                        .as_u64()
                        .unwrap_or(size / 4)
                        .min(size / 2))
                .into();
                ask("context", request)
            }
            context => context,
        }?;
        body["messages"] = context["messages"].take();
        Ok(Self {
            session,
            body,
            notices: notices(&context),
            place,
        })
    }

    /// The requests to `append` that record the turn. A reply that broke off is `None`.
    pub fn records(&self, reply: Option<Value>) -> Vec<Value> {
        let Placement {
            rewind_to,
            inherited,
            new,
        } = &self.place;
        let append = |messages: Vec<Value>, extract: bool| {
            // The client has no tool with which to read an artifact, so its results stay whole.
            (!messages.is_empty()).then(|| {
                json!({
                    "session": self.session, "messages": messages, "extract": extract, "wait": false,
                    "rewind_to": rewind_to, "max_tool_bytes": limits::TEXT,
                })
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

/// What the client cannot see in the provider's reply.
fn notices(context: &Value) -> Vec<String> {
    let mut notices: Vec<String> =
        serde_json::from_value(context["notices"].clone()).unwrap_or_default();
    let history = context["sections"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|section| section["name"] == "history");
    let counts = ["pruned", "summarised", "left_out"]
        .map(|name| history.and_then(|h| h[name].as_u64()).unwrap_or(0));
    if let [pruned, summarised, left_out] = counts
        && counts != [0; 3]
    {
        notices.push(format!(
            "Earlier messages: {pruned} pruned, {summarised} summarised, {left_out} left out."
        ));
    }
    notices
}

fn place(ask: Ask, mut sent: Vec<Value>, named: Option<String>) -> Result<(String, Placement)> {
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
    for session in named
        .clone()
        .map_or_else(|| candidates(ask, &family, opening), |name| Ok(vec![name]))?
    {
        let stored = match ask("messages", json!({"session": session, "last": COMPARED})) {
            Err(error) if error.code == ErrorCode::NotFound => continue,
            reply => reply?["results"].take(),
        };
        let stored = stored.as_array().map_or(&[][..], Vec::as_slice);
        let said = stored
            .last()
            .and_then(|last| last["at"].as_str()?.parse::<jiff::Timestamp>().ok());
        if opening
            && said.is_some_and(|at| {
                jiff::Timestamp::now().as_second() - at.as_second() > REGENERATION
            })
        {
            continue;
        }
        let held: Vec<_> = stored.iter().map(Mark::of).collect();
        let Some(found) = overlap(&marks, &held, held.len() < COMPARED, named.is_some()) else {
            continue;
        };
        if best.as_ref().is_none_or(|(best, ..)| found > *best) {
            best = Some((
                found,
                session,
                stored
                    .get(found.kept)
                    .and_then(|next| next["position"].as_u64()),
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
fn candidates(ask: Ask, family: &str, opening: bool) -> Result<Vec<String>> {
    let (mut sessions, mut cursor) = (BTreeSet::new(), Value::Null);
    loop {
        let mut page = ask(
            "sessions",
            json!({"limit": limits::BATCH, "cursor": cursor}),
        )?;
        for session in page["results"].as_array().into_iter().flatten() {
            let updated = session["updated_at"]
                .as_str()
                .and_then(|time| time.parse::<stillso::Time>().ok());
            sessions.extend(
                session["id"]
                    .as_str()
                    .filter(|id| id.starts_with(PREFIX))
                    .map(|id| (updated, id.to_owned())),
            );
        }
        cursor = page["cursor"].take();
        if cursor.is_null() {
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
