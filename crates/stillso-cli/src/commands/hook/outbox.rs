//! How does a turn reach memory, whatever is away?
//!
//! It is written here first, and removed once memory has answered. Each later run of the hook sends what is left, in
//! order. Every message has a key, so one that is sent twice is stored once.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use stillso::{Error, ErrorCode, Result};

use super::sealed::{Shelf, lock};
use crate::app::App;
use crate::system::{fresh_name, replace_file};

/// The most waiting turns that go in one request.
const BATCH: usize = 25;
/// For so long after a time-out nothing is tried, so that one prompt waits for a silent server and not each.
const PAUSE: Duration = Duration::from_secs(30);
/// For so long after one, the server is not asked to read a turn at once. It may have a slow LLM.
const WARY: Duration = Duration::from_secs(86_400);

#[derive(Serialize, Deserialize)]
struct Letter {
    op: String,
    request: Value,
    /// When it was written, which is when its turn was said.
    at: jiff::Timestamp,
}

pub(super) struct Outbox<'a> {
    shelf: &'a Shelf,
    folder: PathBuf,
}

/// What came of sending.
#[derive(Default)]
pub(super) struct Sent {
    /// The reply to the letter that was asked about, unless another process sent it.
    pub reply: Value,
    /// What the user must be told: each turn that memory would not take.
    pub losses: Vec<String>,
}

impl<'a> Outbox<'a> {
    pub fn new(shelf: &'a Shelf) -> Self {
        Self {
            shelf,
            folder: shelf.folder.join("outbox"),
        }
    }

    pub fn put(&self, op: &str, request: Value) -> Result<PathBuf> {
        let at = jiff::Timestamp::now();
        let path = self
            .folder
            .join(fresh_name::<4>(&format!("{:020}-", at.as_nanosecond()))?);
        self.shelf
            .put(
                &path,
                &Letter {
                    op: op.into(),
                    request,
                    at,
                },
            )
            .map(|()| path)
    }

    fn waiting(&self) -> Vec<PathBuf> {
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let is_letter = |file: &fs::DirEntry| {
            file.file_name()
                .to_string_lossy()
                .starts_with(char::is_numeric)
        };
        let mut paths: Vec<_> = files.filter(is_letter).map(|file| file.path()).collect();
        paths.sort();
        paths
    }

    fn timed_out_within(&self, span: Duration) -> bool {
        let when = fs::metadata(self.folder.join("timed-out")).and_then(|file| file.modified());
        when.is_ok_and(|when| when.elapsed().is_ok_and(|since| since < span))
    }

    /// Notes a failure, so that the next prompts are not held up by the same.
    pub fn note(&self, error: &Error) {
        if error
            .details
            .as_ref()
            .is_some_and(|details| details["timed_out"] == true)
        {
            drop(replace_file(&self.folder.join("timed-out"), b""));
        }
    }

    pub fn require_answers(&self) -> Result<()> {
        if self.timed_out_within(PAUSE) {
            let hint = "It is tried again in half a minute.";
            return Err(Error::new(
                ErrorCode::Unavailable,
                "the server did not answer a moment ago",
                hint,
            ));
        }
        Ok(())
    }

    /// Sends all that waits. `ours` is the letter of this very event.
    pub fn send(&self, app: &App, ours: Option<&Path>, sent: &mut Sent) -> Result<()> {
        if self.waiting().is_empty() {
            return Ok(());
        }
        let _alone = lock(&self.folder.join("lock"))?;
        let mut letters = Vec::new();
        for path in self.waiting() {
            match self.shelf.get::<Letter>(&path) {
                Some(letter) => letters.push((path, letter)),
                None => self.lose(&path, "it could not be unsealed", sent)?,
            }
        }
        let is_ours = |path: &PathBuf| Some(&**path) == ours;
        let is_alike = |a: &(PathBuf, Letter), b: &(PathBuf, Letter)| {
            let around = |letter: &Letter| {
                let mut fields = letter.request.clone();
                fields["messages"].take();
                fields
            };
            a.1.op == "append"
                && b.1.op == "append"
                && !is_ours(&a.0)
                && !is_ours(&b.0)
                && around(&a.1) == around(&b.1)
        };
        for batch in letters
            .chunk_by(is_alike)
            .flat_map(|alike| alike.chunks(BATCH))
        {
            let is_now = is_ours(&batch[0].0);
            match self.deliver(app, batch, is_now) {
                Ok(reply) if is_now => sent.reply = reply,
                Ok(_) => {}
                Err(error) if !is_for_good(&error) => return Err(error),
                Err(_) => {
                    for one in batch.chunks(1) {
                        match self.deliver(app, one, false) {
                            Err(error) if is_for_good(&error) => {
                                self.lose(&one[0].0, &error.message, sent)?
                            }
                            outcome => drop(outcome?),
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn deliver(&self, app: &App, batch: &[(PathBuf, Letter)], is_now: bool) -> Result<Value> {
        let Letter { op, request, .. } = &batch[0].1;
        let mut request = request.clone();
        if op == "append" && !is_now {
            let dated = |(_, letter): &(PathBuf, Letter)| {
                let mut messages = letter.request["messages"]
                    .as_array()
                    .cloned()
                    .unwrap_or_default();
                messages
                    .iter_mut()
                    .for_each(|message| message["at"] = json!(letter.at));
                messages
            };
            request["messages"] = batch.iter().flat_map(dated).collect();
        }
        // A server reads its queue by itself, and the prompt need not wait for a backlog.
        if op == "append" && app.is_remote() && (!is_now || self.timed_out_within(WARY)) {
            request["wait"] = false.into();
        }
        let reply = app.memory()?.call(&app.caller, op, request)?;
        batch.iter().try_for_each(|(path, _)| {
            fs::remove_file(path).map_err(|cause| Error::io(path, &cause))
        })?;
        Ok(reply)
    }

    fn lose(&self, path: &Path, cause: &str, sent: &mut Sent) -> Result<()> {
        sent.losses
            .push(format!("Stillso could not store a turn: {cause}."));
        fs::remove_file(path).map_err(|cause| Error::io(path, &cause))
    }
}

/// Whether the request itself is at fault, so that sending it again could only hold up those behind it.
fn is_for_good(error: &Error) -> bool {
    matches!(error.code, ErrorCode::InvalidRequest | ErrorCode::TooLarge)
}
