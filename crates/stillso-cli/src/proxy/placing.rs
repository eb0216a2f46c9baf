//! Which session do a client's messages belong to, and which of them are new?

use std::collections::BTreeSet;

use serde_json::{Value, json};
use stillso::ops::{Messages, Operation, Sessions};
use stillso::{Caller, Engine, ErrorCode, Result, Scope, limits};

use super::align::{Mark, Overlap, has_cache_mark, overlap};
use crate::system::fresh_name;

/// How many of a session's last messages are compared with the client's.
const COMPARED: usize = 200;
/// How many sessions are tried for their first message, and how many more for being recent.
const ALIKE: usize = 32;
const RECENT: usize = 8;
/// A provider looks so many messages back from a mark by itself.
const MARKED_WITHIN: usize = 20;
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
    pub fn run<O: Operation>(self, request: &O) -> Result<O::Reply> {
        self.engine.run(self.caller, self.scope, request)
    }
}

/// How the client's messages relate to their session.
#[derive(Default)]
pub(super) struct Placement {
    /// Stored messages from this position on are replaced.
    pub rewind_to: Option<u64>,
    /// The start of a conversation that branches from another. Its facts have been drawn already.
    pub inherited: Vec<Value>,
    /// The client's copies of the last stored messages, from this position on. Only they have its marks for the cache.
    pub marked: Option<(u64, Vec<Value>)>,
    pub new: Vec<Value>,
}

pub(super) fn place(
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
    let mut best: Option<(Overlap, String, Vec<u64>)> = None;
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
                stored.iter().map(|it| it.position).collect(),
            ));
        }
        if found.at_end && found.known + 1 >= marks.len() {
            break;
        }
    }
    let new = sent.split_off(best.as_ref().map_or(0, |(found, ..)| found.known));
    match (best, named) {
        (Some((found, session, positions)), named) if found.continues || named.is_some() => {
            let shared = found.length.min(MARKED_WITHIN);
            let first = sent[found.known - shared..]
                .iter()
                .position(has_cache_mark)
                .map(|at| shared - at);
            let marked = first.map(|back| {
                (
                    positions[found.kept - back],
                    sent.split_off(found.known - back),
                )
            });
            Ok((
                session,
                Placement {
                    rewind_to: positions.get(found.kept).copied(),
                    marked,
                    new,
                    inherited: Vec::new(),
                },
            ))
        }
        (_, named) => {
            let session = named.map_or_else(|| fresh_name::<6>(&family), Ok)?;
            Ok((
                session,
                Placement {
                    inherited: sent,
                    new,
                    ..Placement::default()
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

/// The session whose last reply was the response `id`, or else a new one.
pub(super) fn after_response(memory: Memory, id: &str) -> Result<String> {
    for session in candidates(memory, PREFIX, false)? {
        let mut request = Messages::new(&session);
        request.last = Some(1);
        if memory
            .run(&request)?
            .results
            .iter()
            .any(|last| last.metadata.get("response").is_some_and(|it| it == id))
        {
            return Ok(session);
        }
    }
    fresh_name::<6>(PREFIX)
}
