//! Which request stores this record?
//!
//! A record that the engine refuses is reported and skipped, and never takes others with it.

use std::cell::OnceCell;

use jiff::civil;
use jiff::tz::TimeZone;
use serde_json::{Map, Value, json};
use stillso::ops::{Append, Appended, NewFact, Operation, Remember, Remembered};
use stillso::{Act, Change, Error, ErrorCode, Origin, Result, Time};

use super::Tally;
use crate::app::App;
use crate::files::import::{Record, Terms, Turn};

/// A request is sent once it has so many facts, or so many bytes of their values and metadata.
const FACTS: usize = 2500;
const BYTES: usize = 1 << 20;

/// A request that stores records.
trait Storing: Operation {
    /// Marks what it stores as imported, under `batch`.
    fn mark(&mut self, batch: String);
    /// How many things were new, and how many an earlier import had brought.
    fn counts(reply: &Self::Reply) -> (usize, usize);
    /// Its changes to facts, and its notices.
    fn outcome(reply: &Self::Reply) -> (&[Change], &[String]);
}

impl Storing for Append {
    fn mark(&mut self, batch: String) {
        (self.batch, self.origin) = (Some(batch), Some(Origin::Imported));
    }

    fn outcome(reply: &Appended) -> (&[Change], &[String]) {
        (&reply.changes, &reply.notices)
    }

    fn counts(reply: &Appended) -> (usize, usize) {
        (reply.ids.len() + reply.changes.len(), reply.skipped)
    }
}

impl Storing for Remember {
    fn mark(&mut self, batch: String) {
        (self.batch, self.origin) = (Some(batch), Some(Origin::Imported));
    }

    fn outcome(reply: &Remembered) -> (&[Change], &[String]) {
        (&reply.changes, &reply.notices)
    }

    fn counts(reply: &Remembered) -> (usize, usize) {
        (
            reply.changes.len() + usize::from(reply.message.is_some()),
            reply.skipped,
        )
    }
}

/// What the facts of one request share.
#[derive(Clone, Default, PartialEq)]
struct Around {
    project: Option<String>,
    expires_at: Option<Time>,
}

pub(super) struct Writer<'a> {
    app: &'a App,
    /// Facts that have yet to be sent, each with its place in its file.
    facts: Vec<(NewFact, String)>,
    bytes: usize,
    zone: OnceCell<TimeZone>,
    around: Around,
    /// The one user of the source whose records are taken, and whether that was asked for or is just the first.
    owner: Option<(String, bool)>,
    pub tally: Tally,
}

impl<'a> Writer<'a> {
    /// With no `batch`, it only counts.
    pub fn new(app: &'a App, batch: Option<String>, only_user: Option<String>) -> Self {
        let owner = only_user.map(|name| (name, true));
        Self {
            app,
            facts: Vec::new(),
            bytes: 0,
            zone: OnceCell::new(),
            around: Around::default(),
            owner,
            tally: Tally {
                batch,
                ..Tally::default()
            },
        }
    }

    pub fn write(&mut self, record: Record) -> Result<()> {
        let cause = match &record {
            Record::Conversation {
                folder: Some(folder),
                ..
            } if self.app.excludes(folder.as_ref())? => {
                Some("conversations in places that `exclude` names")
            }
            _ => (!self.is_ours(&record)?).then_some("other users' records"),
        };
        if let Some(cause) = cause {
            *self.tally.left_out.entry(cause.into()).or_default() += 1;
            return Ok(());
        }
        self.tally.count(&record);
        match record {
            Record::Conversation {
                session,
                title,
                folder,
                mut turns,
            } => {
                turns
                    .iter_mut()
                    .for_each(|turn| turn.at = self.local(turn.at));
                // A folder that is no repository, or is gone, is a project by its path.
                let named = |folder: String| {
                    self.app
                        .place_of(folder.as_ref())
                        .map_or(folder, |place| place.project)
                };
                let project = folder
                    .filter(|_| self.app.scope.project.is_none())
                    .map(named);
                self.send(project.as_deref(), &messages(turns, title), &|messages| {
                    let mut request = Append::default();
                    (request.session, request.messages) = (session.clone(), messages);
                    request.wait = Some(false);
                    request
                })
            }
            Record::Statement {
                place,
                key,
                text,
                subject,
                at,
                expires_at,
                metadata,
            } => {
                let project = metadata
                    .iter()
                    .find(|(name, _)| name.eq_ignore_ascii_case("project"));
                let project = project
                    .and_then(|(_, name)| name.as_str().map(String::from))
                    .filter(|_| self.app.scope.project.is_none());
                let mut request = Remember::text(text);
                (request.key, request.subject) = (Some(key), subject);
                (request.at, request.expires_at) = (self.local(at), self.local(expires_at));
                (request.metadata, request.wait) = (metadata, Some(false));
                self.attempt(project.as_deref(), request, Some(&place))
                    .map(drop)
            }
            Record::Fact {
                place,
                key,
                subject,
                attribute,
                scope,
                value,
                act,
                cardinality,
                at,
                tags,
                metadata,
                terms,
            } => {
                let Terms {
                    negated,
                    critical,
                    replaces,
                    project,
                    valid_from,
                    until,
                } = *terms;
                let over = until
                    .is_some_and(|end| end.micros() <= jiff::Timestamp::now().as_microsecond());
                let act = if over && act == Act::Assert {
                    Act::Past
                } else {
                    act
                };
                let project = project.filter(|_| self.app.scope.project.is_none());
                let around = Around {
                    project,
                    expires_at: self.local(until).filter(|_| !over),
                };
                if around != self.around {
                    self.flush()?;
                    self.around = around;
                }
                let mut fact = NewFact::new(attribute, value);
                (fact.key, fact.subject, fact.scope) = (Some(key), subject, scope);
                (fact.act, fact.cardinality) = (Some(act), cardinality);
                (fact.at, fact.valid_from) = (self.local(at), self.local(valid_from));
                (fact.tags, fact.metadata) = (tags, metadata);
                (fact.negated, fact.critical) = (negated, critical);
                fact.replaces = replaces.filter(|value| !value.is_null());
                let values = fact.metadata.values().chain([&fact.value]);
                self.bytes += values.map(|value| value.to_string().len()).sum::<usize>();
                self.facts.push((fact, place));
                if self.facts.len() < FACTS && self.bytes < BYTES {
                    Ok(())
                } else {
                    self.flush()
                }
            }
            Record::Skipped { .. } | Record::Notice { .. } => Ok(()),
        }
    }

    /// A file's date with no time is read as midnight in UTC. It means that day where the user is.
    fn local(&self, time: Option<Time>) -> Option<Time> {
        let read = TimeZone::UTC.to_datetime(time?.into());
        if read.time() != civil::Time::midnight()
            || self.tally.batch.is_none()
            || self.app.memory().is_err()
        {
            return time;
        }
        self.zone
            .get_or_init(|| self.app.zone())
            .to_timestamp(read)
            .ok()
            .map(Time::from)
            .or(time)
    }

    /// Several people's memories must not land in one space, where each would replace another's.
    fn is_ours(&mut self, record: &Record) -> Result<bool> {
        let (Record::Statement { metadata, .. } | Record::Fact { metadata, .. }) = record else {
            return Ok(true);
        };
        let names_user = |name: &str| {
            ["user", "userid"].contains(&&*name.to_lowercase().replace(['_', ' ', '-'], ""))
        };
        let Some((_, user)) = metadata.iter().find(|(name, _)| names_user(name)) else {
            return Ok(true);
        };
        let user = user
            .as_str()
            .map_or_else(|| user.to_string(), |name| name.trim().into());
        match self.owner.get_or_insert_with(|| (user.clone(), false)) {
            (owner, false) if *owner != user => {
                self.facts.clear();
                let message = format!(
                    "the file holds several users' memories, among them {owner:?} and {user:?}"
                );
                Err(Error::invalid(
                    message,
                    "Import each with --only-user NAME, into a --user of its own.",
                ))
            }
            (owner, _) => Ok(*owner == user),
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        let facts = std::mem::take(&mut self.facts);
        self.bytes = 0;
        if facts.is_empty() {
            return Ok(());
        }
        let around = self.around.clone();
        self.send(around.project.as_deref(), &facts, &|facts| {
            let mut request = Remember::default();
            (request.facts, request.expires_at) = (Some(facts), around.expires_at);
            request
        })
    }

    /// Sends `items` together, or each half by itself if the engine refuses them together.
    fn send<T: Clone, O: Storing>(
        &mut self,
        project: Option<&str>,
        items: &[(T, String)],
        request: &impl Fn(Vec<T>) -> O,
    ) -> Result<()> {
        let together = items.iter().map(|(item, _)| item.clone()).collect();
        let place = match items {
            [(_, place)] => Some(place.as_str()),
            _ => None,
        };
        if !self.attempt(project, request(together), place)? && items.len() > 1 {
            let (first, second) = items.split_at(items.len() / 2);
            self.send(project, first, request)?;
            self.send(project, second, request)?;
        }
        Ok(())
    }

    /// Whether the engine took a request. One that holds a single record comes with its `place`.
    fn attempt<O: Storing>(
        &mut self,
        project: Option<&str>,
        mut request: O,
        place: Option<&str>,
    ) -> Result<bool> {
        let Some(batch) = &self.tally.batch else {
            return Ok(true);
        };
        request.mark(batch.clone());
        let mut scope = self.app.scope.clone();
        scope.project = project.map(Into::into).or(scope.project);
        let outcome = self.app.run_in(&scope, &request);
        match outcome {
            Ok(reply) => {
                let (stored, known) = O::counts(&reply);
                self.tally.stored += stored as u64;
                self.tally.known += known as u64;
                let (changes, notices) = O::outcome(&reply);
                self.tally.absorb(changes, notices);
                Ok(true)
            }
            Err(error) if matches!(error.code, ErrorCode::InvalidRequest | ErrorCode::TooLarge) => {
                if let Some(place) = place {
                    self.tally.damage(place, &error.message, 1);
                }
                Ok(false)
            }
            Err(error) => Err(error),
        }
    }
}

/// A turn with no time takes its neighbour's: dated today, an old statement would replace newer ones.
fn messages(turns: Vec<Turn>, title: Option<String>) -> Vec<(Map<String, Value>, String)> {
    let mut at = turns.iter().find_map(|turn| turn.at);
    let metadata = title.map(|title| json!({"title": title}));
    let message = |turn: Turn| {
        at = turn.at.or(at);
        let fields = [
            (
                "key",
                turn.hooks_key
                    .map_or(json!(turn.key), |other| json!([turn.key, other])),
            ),
            ("role", json!(turn.role)),
            ("name", json!(turn.name)),
            ("content", turn.text.into()),
            ("at", json!(at)),
            ("metadata", json!(metadata)),
        ];
        let given = fields.into_iter().filter(|(_, value)| !value.is_null());
        (
            given
                .map(|(name, value)| (name.to_owned(), value))
                .collect(),
            turn.place,
        )
    };
    turns.into_iter().map(message).collect()
}
