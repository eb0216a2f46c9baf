//! What does the hook know of a session from one event to the next?
//!
//! What it has been told, which turns it has had, and what the agent has done since its last reply. Losing this only
//! repeats some facts. It is locked while an event is handled, so two hooks that get the same event take turns.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use stillso::{Id, Result, Scope};

use super::sealed::{Shelf, lock};
use super::work::Work;
use crate::turns::{turn_digest, turn_key};

const KEPT: Duration = Duration::from_secs(90 * 86_400);
/// With no id to tell by, the same words again within so many seconds are the same turn, seen by a second hook.
const TWIN_WITHIN: i64 = 10;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Known {
    /// The facts and the passages that are in the model's context.
    pub facts: BTreeSet<Id>,
    pub passages: BTreeSet<Id>,
    pub work: Work,
    /// The prompt under way has a private part, which its reply and its commands may repeat.
    pub is_private: bool,
    /// Some prompt had, and so may a summary.
    pub was_private: bool,
    /// The id of the prompt under way.
    turn: Option<String>,
    /// The digests of the prompts that the agent has scheduled.
    scheduled: BTreeSet<String>,
    /// How often each turn's words have come.
    repeats: BTreeMap<String, u32>,
    /// The last turn's digest, its prompt's id and its time.
    last: Option<(String, Option<String>, i64)>,
}

pub(super) struct Session<'a> {
    pub name: String,
    pub known: Known,
    id: String,
    /// When this run began to wait for the lock.
    began: i64,
    shelf: &'a Shelf,
    path: PathBuf,
    _lock: File,
}

impl<'a> Session<'a> {
    pub fn open(shelf: &'a Shelf, scope: &Scope, client: &str, id: &str) -> Result<Self> {
        let name = format!("{client}:{id}");
        let whose = json!([scope.tenant, scope.user, scope.agent, scope.run, name]);
        let (folder, file) = (
            shelf.folder.join("sessions"),
            blake3::hash(whose.to_string().as_bytes()).to_hex(),
        );
        let path = folder.join(&file[..32]);
        if !path.exists() {
            for old in fs::read_dir(&folder).into_iter().flatten().flatten() {
                let age = old
                    .metadata()
                    .and_then(|file| file.modified())
                    .ok()
                    .and_then(|time| time.elapsed().ok());
                drop(
                    age.filter(|age| *age > KEPT)
                        .map(|_| fs::remove_file(old.path())),
                );
            }
        }
        let began = jiff::Timestamp::now().as_second();
        let _lock = lock(&path.with_extension("lock"))?;
        Ok(Self {
            known: shelf.get(&path).unwrap_or_default(),
            name,
            id: id.into(),
            began,
            shelf,
            path,
            _lock,
        })
    }

    /// The key of a turn, by which an import of the transcript knows it too. `None` if it has just been recorded.
    pub fn key(
        &mut self,
        is_reply: bool,
        text: &str,
        prompt_id: &Option<String>,
    ) -> Option<String> {
        let (digest, now) = (turn_digest(&self.id, is_reply, text), self.began);
        let last = self
            .known
            .last
            .replace((digest.clone(), prompt_id.clone(), now));
        let is_twin = |(words, id, at): (String, Option<String>, i64)| {
            words == digest && id == *prompt_id && (id.is_some() || now - at < TWIN_WITHIN)
        };
        if last.is_some_and(is_twin) {
            return None;
        }
        let repeats = self
            .known
            .repeats
            .entry(digest.clone())
            .and_modify(|count| *count += 1)
            .or_default();
        Some(turn_key(&digest, *repeats))
    }

    /// Takes note of prompts that a schedule will send.
    pub fn expect(&mut self, prompts: &[String]) {
        self.known.scheduled.extend(
            prompts
                .iter()
                .map(|prompt| turn_digest(&self.id, false, prompt)),
        );
    }

    pub fn is_scheduled(&self, prompt: &str) -> bool {
        self.known
            .scheduled
            .contains(&turn_digest(&self.id, false, prompt))
    }

    /// Takes note of a prompt, and says whether it comes in the middle of the last one's turn.
    pub fn begin(&mut self, prompt_id: &Option<String>) -> bool {
        let last = std::mem::replace(&mut self.known.turn, prompt_id.clone());
        last.is_some() && last == *prompt_id
    }

    pub fn save(&self) -> Result<()> {
        self.shelf.put(&self.path, &self.known)
    }
}
