//! Where are the keys kept?
//!
//! In one JSON file that only its owner can read. It is written whole under another name and then moved
//! into place, so it is never seen half written, and creating it never replaces one that exists.

use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use ed25519_dalek::SigningKey;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::seal::{Keys, Secret};
use crate::model::{Error, ErrorCode, Result};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Keyring {
    format: u32,
    signing: Secret,
    lookup: Secret,
    pub(super) roots: Keys,
    /// The ids of the stores that were made with it.
    #[serde(default)]
    pub(super) stores: BTreeSet<String>,
}

impl Keyring {
    pub fn generate() -> Result<Self> {
        let (signing, lookup) = (Secret::generate()?, Secret::generate()?);
        Ok(Self {
            format: 1,
            signing,
            lookup,
            roots: Keys::generate()?,
            stores: BTreeSet::new(),
        })
    }

    /// The keyring at `path`, if there is a file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let bytes = match fs::read(path) {
            Ok(bytes) => Zeroizing::new(bytes),
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            Err(cause) => return Err(Error::io(path, &cause)),
        };
        let keyring = serde_json::from_slice(&bytes).ok();
        match keyring.filter(|keyring: &Self| keyring.format == 1 && keyring.roots.newest() > 0) {
            Some(keyring) => Ok(Some(keyring)),
            None => Err(Error::new(
                ErrorCode::WrongKey,
                format!(
                    "{} is not a keyring that this release can read",
                    path.display()
                ),
                "Restore it from your copy, or point STILLSO_KEYRING at the right file.",
            )),
        }
    }

    /// Makes a keyring at `path`. If another process is first, its keyring is the one returned.
    pub fn create(path: &Path) -> Result<Self> {
        let _alone = Self::lock(path)?;
        if let Some(first) = Self::read(path)? {
            return Ok(first);
        }
        let keyring = Self::generate()?;
        keyring.replace(path).map(|()| keyring)
    }

    /// Keeps other writers of the keyring out until it is dropped.
    pub(super) fn lock(path: &Path) -> Result<File> {
        let locked = || {
            fs::create_dir_all(folder(path))?;
            let file = private().create(true).open(beside(path, "lock"))?;
            file.lock().map(|()| file)
        };
        locked().map_err(|cause| Error::io(path, &cause))
    }

    /// The caller holds the lock. The draft has one name, so that a killed writer leaves no old keys lying about.
    pub(super) fn replace(&self, path: &Path) -> Result<()> {
        let bytes = Zeroizing::new(serde_json::to_vec_pretty(self).map_err(Error::internal)?);
        let draft = beside(path, "draft");
        drop(fs::remove_file(&draft));
        let write = || {
            let mut file = private().create_new(true).open(&draft)?;
            file.write_all(&bytes)?;
            file.sync_all()?;
            fs::rename(&draft, path)?;
            if cfg!(unix) {
                File::open(folder(path))?.sync_all()
            } else {
                Ok(())
            }
        };
        write()
            .map_err(|cause| Error::io(path, &cause))
            .inspect_err(|_| drop(fs::remove_file(&draft)))
    }

    pub fn missing(path: &Path) -> Error {
        Error::new(
            ErrorCode::WrongKey,
            format!("this store's keyring is not at {}", path.display()),
            "Put it back, or point STILLSO_KEYRING at it. No other keyring can open the store.",
        )
    }

    pub fn has_stores(&self) -> bool {
        !self.stores.is_empty()
    }

    pub fn public_key(&self) -> String {
        hex::encode(self.signing_key().verifying_key())
    }

    pub(super) fn signing_key(&self) -> SigningKey {
        SigningKey::from_bytes(&self.signing.0)
    }

    pub(super) fn lookup_key(&self) -> &[u8; 32] {
        &self.lookup.0
    }
}

fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

fn folder(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    path.with_added_extension(suffix)
}
