//! Which request stores this record?
//!
//! A record that the engine refuses is reported and skipped, and never takes others with it.

use std::path::Path;

use serde_json::{Value, json};
use stillso::{Act, Error, ErrorCode, Result};

use super::Tally;
use crate::app::App;
use crate::files::import::{Record, Terms, Turn};
use crate::project::project;
use crate::render::list;

/// Facts in one request.
const FACTS: usize = 500;

pub(super) struct Writer<'a> {
    app: &'a App,
    /// Facts that have yet to be sent.
    facts: Vec<Value>,
    /// The fields of the request that they share.
    around: Value,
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
            around: json!({}),
            owner,
            tally: Tally {
                batch,
                ..Tally::default()
            },
        }
    }

    pub fn write(&mut self, record: Record) -> Result<()> {
        if !self.is_ours(&record)? {
            *self
                .tally
                .left_out
                .entry("other users' records".into())
                .or_default() += 1;
            return Ok(());
        }
        self.tally.count(&record);
        match record {
            Record::Conversation {
                session,
                title,
                folder,
                turns,
            } => {
                // A repository that is gone keeps its path, so that its facts do not spread to every project.
                let named = |folder: String| {
                    if Path::new(&folder).is_dir() {
                        project(folder.as_ref())
                    } else {
                        Some(folder)
                    }
                };
                let project = folder
                    .filter(|_| self.app.scope.project.is_none())
                    .and_then(named);
                let messages = messages(turns, title);
                self.send(
                    "append",
                    json!({"session": session, "project": project, "wait": false}),
                    "messages",
                    messages,
                )
            }
            Record::Statement {
                key,
                text,
                subject,
                at,
                expires_at,
                metadata,
            } => {
                let request = json!({
                    "key": key, "text": text, "subject": subject, "at": at, "expires_at": expires_at,
                    "metadata": metadata, "wait": false,
                });
                self.attempt("remember", request, 1).map(drop)
            }
            Record::Fact {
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
                let around = json!({"project": project, "expires_at": until.filter(|_| !over)});
                if around != self.around {
                    self.flush()?;
                    self.around = around;
                }
                self.facts.push(json!({
                    "key": key, "subject": subject, "attribute": attribute, "scope": scope, "value": value,
                    "act": act, "cardinality": cardinality, "at": at, "tags": tags, "metadata": metadata,
                    "negated": negated, "critical": critical, "replaces": replaces, "valid_from": valid_from,
                }));
                if self.facts.len() < FACTS {
                    Ok(())
                } else {
                    self.flush()
                }
            }
            Record::Skipped { .. } => Ok(()),
        }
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
        if facts.is_empty() {
            Ok(())
        } else {
            self.send("remember", self.around.clone(), "facts", facts)
        }
    }

    /// Sends `items` together, or one by one if the engine refuses them together.
    fn send(&mut self, op: &str, mut request: Value, field: &str, items: Vec<Value>) -> Result<()> {
        request[field] = items.as_slice().into();
        if !self.attempt(op, request.clone(), items.len())? && items.len() > 1 {
            for item in items {
                request[field] = json!([item]);
                self.attempt(op, request.clone(), 1)?;
            }
        }
        Ok(())
    }

    /// Whether the engine took a request of `size` records.
    fn attempt(&mut self, op: &str, mut request: Value, size: usize) -> Result<bool> {
        let Some(batch) = &self.tally.batch else {
            return Ok(true);
        };
        (request["batch"], request["origin"]) = (batch.as_str().into(), "imported".into());
        match self.app.call(op, request) {
            Ok(reply) => {
                let stored = list(&reply["ids"]).len()
                    + list(&reply["changes"]).len()
                    + usize::from(reply["message"].is_string());
                self.tally.stored += stored as u64;
                self.tally.known += reply["skipped"].as_u64().unwrap_or(0);
                self.tally.absorb(&reply);
                Ok(true)
            }
            Err(error) if matches!(error.code, ErrorCode::InvalidRequest | ErrorCode::TooLarge) => {
                if size == 1 {
                    self.tally.damage("a record was refused", &error.message, 1);
                }
                Ok(false)
            }
            Err(error) => Err(error),
        }
    }
}

/// A turn with no time takes its neighbour's: dated today, an old statement would replace newer ones.
fn messages(turns: Vec<Turn>, title: Option<String>) -> Vec<Value> {
    let mut at = turns.iter().find_map(|turn| turn.at);
    let metadata = title.map(|title| json!({"title": title}));
    let message = |turn: Turn| {
        at = turn.at.or(at);
        let fields = [
            ("key", json!(turn.key)),
            ("role", json!(turn.role)),
            ("name", json!(turn.name)),
            ("content", turn.text.into()),
            ("at", json!(at)),
            ("metadata", json!(metadata)),
        ];
        fields
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .collect()
    };
    turns.into_iter().map(message).collect()
}
