//! What has changed since I last asked?
//!
//! The events of all of a tenant's or a user's spaces, in one order that every reader agrees on. A space's own come in
//! the order of its log. The cursor is a place in that order, so each event is given once, however late it was committed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::log::{AuditEvent, actor_of};
use crate::engine::Call;
use crate::ledger::Space;
use crate::model::{
    Error, Event, Fact, FactRecord, Kind, Result, Role, SpaceId, SpaceKind, SpaceName, State,
    is_default, limits,
};
use crate::store::{Spaces, Stretch};

/// How many stretches and events one call reads at most, however few of them it is to give.
const STRETCHES: usize = 1000;
const EVENTS: usize = 10_000;

/// Give the changes to the user's or the tenant's spaces since a cursor, each once and oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Changes {
    /// From the last reply. With none, the feed starts at the first change.
    pub cursor: Option<String>,
    /// Give no change, and a cursor for those from now on.
    pub from_now: bool,
    /// Only the changes that raised a flag.
    pub flags: bool,
    /// The most results. By default, 100.
    pub limit: Option<usize>,
}

/// The next changes.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Feed {
    /// Oldest first.
    pub results: Vec<FeedEvent>,
    /// Keep it, and pass it to the next call.
    pub cursor: String,
    /// There may be more already.
    pub more: bool,
}

/// One write to one space.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FeedEvent {
    /// Null if the space has been erased.
    pub space: Option<SpaceName>,
    /// What the log says.
    #[serde(flatten)]
    pub event: AuditEvent,
    /// The facts and flags that it wrote, as they stand now.
    #[serde(default, skip_serializing_if = "is_default")]
    pub facts: Vec<Fact>,
}

/// The last event that was passed: its batch, its space and its number.
type Place = (i64, SpaceId, i64);

fn parse(cursor: &str) -> Option<Place> {
    let numbers: Vec<_> = cursor
        .split('.')
        .map(|part| i64::from_str_radix(part, 16).ok())
        .collect::<Option<_>>()?;
    <[i64; 3]>::try_from(numbers).ok().map(Into::into)
}

impl Changes {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Feed> {
        let (ledger, which, limit) = (
            call.ledger(),
            call.directory(),
            limits::page(self.limit, limits::USUAL_PAGE)?,
        );
        let wrong = || {
            Error::invalid(
                "that is not a cursor of this feed",
                "Pass the `cursor` of the last reply, or `from_now` alone.",
            )
        };
        let mut place = match &self.cursor {
            Some(cursor) => parse(cursor).filter(|_| !self.from_now).ok_or_else(wrong)?,
            None => Place::default(),
        };
        let newest = ledger.store.note_changes(&which, ledger.clock.now())?;
        if self.from_now {
            place = (newest + 1, 0, 0);
        }
        let stretches = ledger
            .store
            .stretches(&which, (place.0, place.1), STRETCHES)?;
        let (mut feed, mut unread) = (
            Feed {
                more: stretches.len() == STRETCHES,
                ..Feed::default()
            },
            EVENTS,
        );
        for Stretch {
            batch,
            space: id,
            after,
            last,
        } in stretches
        {
            place = (
                batch,
                id,
                if (batch, id) == (place.0, place.1) {
                    place.2.max(after)
                } else {
                    after
                },
            );
            let Some(space) = reached(call, &which, id)? else {
                place.2 = last;
                continue;
            };
            while place.2 < last && feed.results.len() < limit && unread > 0 {
                let count = ((last - place.2) as usize).min(limit - feed.results.len());
                let events = ledger.events_after(id, place.2, count)?;
                place.2 = events.last().map_or(last, |event| event.seq);
                unread = unread.saturating_sub(count);
                for event in events.into_iter().filter(|event| {
                    !self.flags || event.items.iter().any(|entry| entry.3 == State::Flagged)
                }) {
                    feed.results
                        .push(FeedEvent::new(id, space.as_ref(), event)?);
                }
            }
            if place.2 < last {
                feed.more = true;
                break;
            }
        }
        Ok(Feed {
            cursor: format!("{:x}.{:x}.{:x}", place.0, place.1, place.2),
            ..feed
        })
    }
}

/// The space, if the call may follow it. One that has been erased still has its log.
fn reached<'a>(call: &Call<'a>, which: &Spaces, id: SpaceId) -> Result<Option<Option<Space<'a>>>> {
    let row = call
        .ledger()
        .store
        .space(id)?
        .filter(|row| call.ledger().is_among(which, row));
    let space = row.map(|row| Space::open(call.ledger(), row)).transpose()?;
    let is_control = |space: &Space| space.name().kind == SpaceKind::Control;
    Ok(space
        .filter(|space| call.caller.role == Role::Admin || !space.as_ref().is_some_and(is_control)))
}

impl FeedEvent {
    fn new(id: SpaceId, space: Option<&Space>, event: Event) -> Result<Self> {
        let Some(space) = space else {
            return Ok(Self {
                space: None,
                event: AuditEvent::new(id, event, None),
                facts: Vec::new(),
            });
        };
        let numbers: Vec<_> = event
            .items
            .iter()
            .filter(|entry| entry.2 == Kind::Fact)
            .map(|entry| entry.0)
            .collect();
        let mut facts: Vec<_> = space
            .many::<FactRecord>(&numbers)?
            .iter()
            .map(|fact| space.view(fact.number, fact))
            .collect();
        facts.sort_by_key(|fact| fact.id);
        let actor = actor_of(space, &event)?;
        Ok(Self {
            space: Some(space.name().clone()),
            event: AuditEvent::new(id, event, actor),
            facts,
        })
    }
}
