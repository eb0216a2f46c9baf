//! How does an erasure outlive the store that it was made in?
//!
//! It is also written to a list beside the keyring, where no backup of the store reaches. Each line is signed, and names
//! spaces by their random ids and items by their [marks](super::Space::marks), so it holds no content.
//!
//! A line also says at which place it was made, and a store remembers each place at which it has been opened. So a backup
//! takes the erasures of the store that it came from, and that store takes none that were only tried on a copy.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Ledger;
use crate::model::{Error, ErrorCode, Hash, Result, SpaceId, Time};
use crate::store::Location;
use crate::vault::signed_by;

/// So many bytes before a place in the list show that it is still the same list. They end in a signature.
const WITNESS: u64 = 64;

/// What was erased.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Erasure {
    /// Whole spaces. With `hand_over`, what their user shared stayed with the teams.
    Spaces { ids: Vec<SpaceId>, hand_over: bool },
    /// The items that were `named`, and those that went `with` them. A log that has the event `seq` with this `hash` has
    /// lost them already.
    Items {
        space: SpaceId,
        seq: i64,
        hash: Hash,
        named: Vec<String>,
        with: Vec<String>,
    },
    /// An access key that was revoked.
    Key { space: SpaceId, mark: String },
    /// A user who left a team's space, by the mark of the item that holds their name there.
    Member {
        space: SpaceId,
        mark: String,
        hand_over: bool,
    },
}

#[derive(Serialize, Deserialize)]
struct Line {
    store: i64,
    place: String,
    at: Time,
    erased: Erasure,
    signature: String,
}

impl Line {
    fn signed_bytes(&self) -> Vec<u8> {
        format!(
            "stillso 1 erasure{}",
            json!([self.store, self.place, self.at, self.erased])
        )
        .into()
    }
}

/// The list, as the store at one place uses it.
pub(crate) struct Erasures {
    path: PathBuf,
    place: String,
}

/// The row in which a store notes how far it has read the list at a place. That it is there says that it has been there.
fn bookmark(place: &str) -> String {
    format!("erasures {place}")
}

impl Erasures {
    pub fn new(ledger: &Ledger, path: PathBuf, location: &Location) -> Self {
        let name = match location {
            // The file itself may be gone, as when a backup is about to take its place.
            Location::File(file) => {
                std::path::absolute(file).map_or(location.to_string(), |file| {
                    let folder = file.parent().and_then(|folder| folder.canonicalize().ok());
                    folder
                        .zip(file.file_name())
                        .map_or(file.clone(), |(folder, name)| folder.join(name))
                        .display()
                        .to_string()
                })
            }
            _ => location.to_string(),
        };
        Self {
            path,
            place: hex::encode(ledger.vault.lookup(&[b"place", name.as_bytes()])),
        }
    }

    pub fn add(&self, ledger: &Ledger, erased: Erasure) -> Result<()> {
        let (store, place, at) = (ledger.vault.store(), self.place.clone(), ledger.clock.now());
        let mut line = Line {
            store,
            place,
            at,
            erased,
            signature: String::new(),
        };
        line.signature = hex::encode(ledger.vault.sign(&line.signed_bytes()));
        let append = || {
            let mut file = File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(&self.path)?;
            file.lock()?;
            // A crash may have left half a line.
            let end = file.seek(SeekFrom::End(0))?;
            let is_whole = witness(&mut file, end)?
                .last()
                .is_none_or(|&byte| byte == b'\n');
            file.write_all(
                format!("{}{}\n", if is_whole { "" } else { "\n" }, json!(line)).as_bytes(),
            )?;
            file.sync_all()
        };
        append().map_err(|cause| Error::io(&self.path, &cause))
    }

    /// Gives `apply` each erasure of this store's that it may have missed.
    pub fn catch_up(
        &self,
        ledger: &Ledger,
        mut apply: impl FnMut(Erasure) -> Result<()>,
    ) -> Result<()> {
        let failed = |cause| Error::io(&self.path, &cause);
        let noted = ledger.store.meta(&bookmark(&self.place))?;
        let mut file = match File::open(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                return self.note(ledger, noted, &[]);
            }
            file => file.map_err(failed)?,
        };
        let mut at = 0;
        if let Some((offset, seen)) = noted.as_ref().and_then(|noted| noted.split_first_chunk()) {
            let offset = u64::from_be_bytes(*offset);
            at = if witness(&mut file, offset).map_err(failed)? == seen {
                offset
            } else {
                0
            };
        }
        file.seek(SeekFrom::Start(at)).map_err(failed)?;
        let (mut lines, mut bytes) = (BufReader::new(&file), Vec::new());
        let mut places = HashMap::from([(self.place.clone(), true)]);
        while lines.read_until(b'\n', &mut bytes).map_err(failed)? > 0 && bytes.ends_with(b"\n") {
            if let Some(line) = self.checked(ledger, bytes.trim_ascii_end())? {
                if !places.contains_key(&line.place) {
                    places.insert(
                        line.place.clone(),
                        ledger.store.meta(&bookmark(&line.place))?.is_some(),
                    );
                }
                if places[&line.place] {
                    apply(line.erased)?;
                }
            }
            at += std::mem::take(&mut bytes).len() as u64;
        }
        let seen = witness(&mut file, at).map_err(failed)?;
        self.note(ledger, noted, &[&at.to_be_bytes(), &seen[..]].concat())
    }

    /// The line, unless it is another store's or was never finished.
    fn checked(&self, ledger: &Ledger, bytes: &[u8]) -> Result<Option<Line>> {
        match serde_json::from_slice::<Line>(bytes) {
            Err(cause) if cause.is_eof() => Ok(None),
            Ok(line) if line.store != ledger.vault.store() => Ok(None),
            Ok(line)
                if signed_by(
                    &ledger.vault.public_key(),
                    &line.signed_bytes(),
                    &line.signature,
                ) =>
            {
                Ok(Some(line))
            }
            _ => Err(Error::new(
                ErrorCode::Damaged,
                format!(
                    "the list of erasures in {} has been changed",
                    self.path.display()
                ),
                "Put back your copy of it. Without it, an older backup keeps what was erased since.",
            )),
        }
    }

    /// A store that cannot be written has nothing to lose by this: it reads the list again.
    fn note(&self, ledger: &Ledger, old: Option<Vec<u8>>, new: &[u8]) -> Result<()> {
        if old.as_deref() != Some(new) {
            drop(ledger.store.keep(&bookmark(&self.place), new));
        }
        Ok(())
    }
}

fn witness(file: &mut File, end: u64) -> io::Result<Vec<u8>> {
    let (start, mut bytes) = (end.saturating_sub(WITNESS), Vec::new());
    file.seek(SeekFrom::Start(start))?;
    file.take(end - start)
        .read_to_end(&mut bytes)
        .map(|_| bytes)
}
