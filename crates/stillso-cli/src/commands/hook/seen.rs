//! What does a session already know?
//!
//! A small file of ids for each session, with no content and no name. Losing one only repeats some facts.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use stillso::{Error, Result};

use crate::app::App;

const KEPT: Duration = Duration::from_secs(30 * 86_400);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Seen {
    /// The facts that were current when it was last briefed.
    pub current: BTreeSet<String>,
    /// The facts and passages that are in its context.
    pub shown: BTreeSet<String>,
    #[serde(skip)]
    path: PathBuf,
}

impl Seen {
    pub fn load(app: &App, session: &str) -> Result<Self> {
        // A session that moves to another repository starts afresh there.
        let name = blake3::hash(
            app.scoped(json!({"session": session}))
                .to_string()
                .as_bytes(),
        )
        .to_hex();
        let path = app.config()?.data.join("hook").join(&name[..32]);
        let seen = fs::read(&path)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Ok(Self {
            path,
            ..seen.unwrap_or_default()
        })
    }

    pub fn save(&self) -> Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        if !self.path.exists() {
            for file in fs::read_dir(folder).into_iter().flatten().flatten() {
                let age = file
                    .metadata()
                    .and_then(|file| file.modified())
                    .ok()
                    .and_then(|time| time.elapsed().ok());
                drop(
                    age.filter(|age| *age > KEPT)
                        .map(|_| fs::remove_file(file.path())),
                );
            }
        }
        let written = fs::create_dir_all(folder)
            .and_then(|()| fs::write(&self.path, json!(self).to_string()));
        written.map_err(|cause| Error::io(&self.path, &cause))
    }
}
