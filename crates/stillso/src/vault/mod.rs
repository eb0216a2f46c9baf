//! Who can read the stored bytes, and who could have written them?
//!
//! A root key wraps each space's keys, and a space's key seals its rows. The signing and lookup keys
//! stand apart from the root, so rotation changes no signature and no lookup hash.

mod keyring;
mod seal;

use std::path::PathBuf;

use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use parking_lot::RwLock;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

pub(crate) use keyring::Keyring;
pub(crate) use seal::{Keys, Sealed};

use crate::model::{Error, ErrorCode, Result, SpaceId, SpaceName};

/// A keyed hash, by which a row is found without its name being stored.
pub(crate) type Lookup = [u8; 16];

pub(crate) struct Vault {
    store: i64,
    /// Where the keyring is, unless it is transient.
    path: Option<PathBuf>,
    keyring: RwLock<Keyring>,
    signing: SigningKey,
}

/// What the directory keeps sealed about a space.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SpaceSecret {
    pub name: SpaceName,
    pub keys: Keys,
}

impl Vault {
    pub fn new(store: i64, keyring: Keyring, path: Option<PathBuf>) -> Self {
        Self {
            store,
            path,
            signing: keyring.signing_key(),
            keyring: RwLock::new(keyring),
        }
    }

    pub fn store(&self) -> i64 {
        self.store
    }

    pub fn public_key(&self) -> String {
        hex::encode(self.signing.verifying_key())
    }

    pub fn sign(&self, message: &[u8]) -> Vec<u8> {
        self.signing.sign(message).to_bytes().into()
    }

    pub fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        verifies(&self.signing.verifying_key(), message, signature)
    }

    pub fn lookup(&self, parts: &[&[u8]]) -> Lookup {
        let mut hasher = blake3::Hasher::new_keyed(self.keyring.read().lookup_key());
        for part in parts {
            hasher
                .update(&(part.len() as u64).to_be_bytes())
                .update(part);
        }
        let mut lookup = Lookup::default();
        hasher.finalize_xof().fill(&mut lookup);
        lookup
    }

    /// Wraps under the newest root in the keyring's file, which another process may just have rotated.
    pub fn wrap(&self, space: SpaceId, secret: &SpaceSecret) -> Result<Sealed> {
        self.reload()?;
        let plain = Zeroizing::new(serde_json::to_vec(secret).map_err(Error::internal)?);
        self.keyring.read().roots.seal(&[self.store, space], &plain)
    }

    pub fn unwrap(&self, space: SpaceId, wrapped: &Sealed) -> Result<SpaceSecret> {
        if !self.keyring.read().roots.knows(wrapped) {
            self.reload()?;
        }
        let roots = &self.keyring.read().roots;
        if !roots.knows(wrapped) {
            let message =
                format!("space {space:016x} is sealed under a root key that the keyring lacks");
            return Err(Error::new(
                ErrorCode::WrongKey,
                message,
                "Use the keyring that was last rotated.",
            ));
        }
        let plain = roots
            .open(&[self.store, space], wrapped)
            .map(Zeroizing::new);
        plain
            .and_then(|plain| serde_json::from_slice(&plain).ok())
            .ok_or_else(|| Error::damaged(format!("the keys of space {space:016x} are damaged")))
    }

    /// Seals what belongs to no space yet, and may be lost when the root is rotated.
    pub fn seal_cached(&self, place: &Lookup, plain: &[u8]) -> Result<Sealed> {
        self.keyring
            .read()
            .roots
            .seal(&self.context_of(place), plain)
    }

    pub fn open_cached(&self, place: &Lookup, sealed: &Sealed) -> Option<Vec<u8>> {
        self.keyring
            .read()
            .roots
            .open(&self.context_of(place), sealed)
    }

    fn context_of(&self, place: &Lookup) -> [i64; 3] {
        let place = i128::from_be_bytes(*place);
        [self.store, (place >> 64) as i64, place as i64]
    }

    /// The epochs of the root keys, oldest first.
    pub fn roots(&self) -> Result<Vec<u32>> {
        self.reload()?;
        Ok(self.keyring.read().roots.epochs())
    }

    /// Changes the root keys, in the file first.
    pub fn change_roots(&self, change: impl FnOnce(&mut Keys) -> Result<()>) -> Result<()> {
        self.change(|keyring| change(&mut keyring.roots))
    }

    /// Notes in the keyring that this store needs it.
    pub fn list_store(&self) -> Result<()> {
        self.change(|keyring| {
            keyring.stores.insert(format!("{:016x}", self.store));
            Ok(())
        })
    }

    /// How many other stores were made with this keyring.
    pub fn other_stores(&self) -> Result<usize> {
        self.reload()?;
        Ok(self
            .keyring
            .read()
            .stores
            .iter()
            .filter(|&store| *store != format!("{:016x}", self.store))
            .count())
    }

    fn change(&self, change: impl FnOnce(&mut Keyring) -> Result<()>) -> Result<()> {
        // The file behind a link is the one to replace, or whoever else uses it would miss the change.
        let path = self
            .path
            .as_ref()
            .map(|path| path.canonicalize().unwrap_or_else(|_| path.clone()));
        let _alone = path.as_deref().map(Keyring::lock).transpose()?;
        self.reload()?;
        let mut keyring = self.keyring.read().clone();
        change(&mut keyring)?;
        path.as_deref()
            .map(|path| keyring.replace(path))
            .transpose()?;
        *self.keyring.write() = keyring;
        Ok(())
    }

    fn reload(&self) -> Result<()> {
        if let Some(path) = &self.path {
            // Locked before the read, or a slow thread could put back a keyring from before a rotation.
            let mut keyring = self.keyring.write();
            let fresh = Keyring::read(path)?.filter(|fresh| fresh.signing_key() == self.signing);
            *keyring = fresh.ok_or_else(|| Keyring::missing(path))?;
        }
        Ok(())
    }
}

/// Checks a signature with a public key alone. Both are in hex.
pub(crate) fn signed_by(public_key: &str, message: &[u8], signature: &str) -> bool {
    let key = hex::decode(public_key)
        .ok()
        .and_then(|bytes| VerifyingKey::try_from(&bytes[..]).ok());
    key.zip(hex::decode(signature).ok())
        .is_some_and(|(key, signature)| verifies(&key, message, &signature))
}

fn verifies(key: &VerifyingKey, message: &[u8], signature: &[u8]) -> bool {
    Signature::from_slice(signature)
        .is_ok_and(|signature| key.verify_strict(message, &signature).is_ok())
}

pub(crate) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(bytes)
}

/// A random number that is not negative.
pub(crate) fn random_id() -> Result<i64> {
    Ok(i64::from_be_bytes(random()?) & i64::MAX)
}
