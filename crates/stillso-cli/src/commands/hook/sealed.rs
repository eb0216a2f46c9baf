//! How does the hook keep things on disk between its runs?
//!
//! Sealed with XChaCha20-Poly1305, under a key of its own beside the configuration. It is not the store's or the
//! server's, so what waits here outlives a change of either.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, KeyInit};
use serde::Serialize;
use serde::de::DeserializeOwned;
use stillso::{Error, ErrorCode, Result};
use stillso_host::config::Config;

use crate::system::{random, replace_file};

const NONCE: usize = 24;

/// A folder of sealed files, apart for each store.
#[derive(Clone)]
pub(super) struct Shelf {
    pub folder: PathBuf,
    cipher: XChaCha20Poly1305,
}

impl Shelf {
    pub fn open(config: &Config) -> Result<Self> {
        let path = config.settings.join("hook.key");
        let failed = |cause| Error::io(&path, &cause);
        if !path.exists() {
            fs::create_dir_all(&config.settings).map_err(failed)?;
            let mut draft = tempfile::NamedTempFile::new_in(&config.settings).map_err(failed)?;
            draft
                .write_all(&random::<32>()?)
                .and_then(|()| draft.as_file().sync_all())
                .map_err(failed)?;
            // Of two hooks that start at once, one makes it and both read that.
            drop(draft.persist_noclobber(&path));
        }
        let cipher =
            XChaCha20Poly1305::new_from_slice(&fs::read(&path).map_err(failed)?).map_err(|_| {
                Error::new(
                    ErrorCode::Damaged,
                    format!("{} is damaged", path.display()),
                    "Delete it. Turns that wait to be sent are then lost.",
                )
            })?;
        let store = blake3::hash(config.store_name().as_bytes()).to_hex();
        Ok(Self {
            folder: config.data.join("hook").join(&store[..16]),
            cipher,
        })
    }

    pub fn put(&self, path: &Path, value: &impl Serialize) -> Result<()> {
        let nonce = random::<NONCE>()?;
        let plain = serde_json::to_vec(value).ok();
        let sealed = plain.and_then(|plain| self.cipher.encrypt(&nonce.into(), &plain[..]).ok());
        let sealed = sealed.ok_or_else(|| {
            Error::new(
                ErrorCode::Internal,
                "a turn could not be sealed",
                "Please report this.",
            )
        })?;
        replace_file(path, &[&nonce[..], &sealed].concat()).map_err(|cause| Error::io(path, &cause))
    }

    /// `None` if the file is missing, or cannot be opened.
    pub fn get<T: DeserializeOwned>(&self, path: &Path) -> Option<T> {
        let bytes = fs::read(path).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk::<NONCE>()?;
        serde_json::from_slice(&self.cipher.decrypt(&(*nonce).into(), sealed).ok()?).ok()
    }
}

/// Waits until no other process holds the lock at `path`. It is held until the file is dropped.
pub(super) fn lock(path: &Path) -> Result<File> {
    let file = path
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| File::create(path));
    file.and_then(|file| file.lock().map(|()| file))
        .map_err(|cause| Error::io(path, &cause))
}
