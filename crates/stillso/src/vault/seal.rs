//! How does plaintext become a row?
//!
//! Sealed bytes are a key epoch (4 bytes, big-endian), a nonce (24), and XChaCha20-Poly1305 ciphertext.
//! The epoch and the row's context are authenticated, so a row opens nowhere but where it was written.

use std::collections::BTreeMap;

use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, AeadInOut, KeyInit, Payload};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use zeroize::Zeroizing;

use super::random;
use crate::model::{Error, Result};

/// XChaCha20's nonce, which is long enough to be drawn at random for every row.
const NONCE: usize = 24;

/// Ciphertext. Only [`Keys::seal`] and the store's row decoder construct it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sealed(Vec<u8>);

impl Sealed {
    pub fn from_store(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }

    pub fn epoch(&self) -> Option<u32> {
        self.0.first_chunk().copied().map(u32::from_be_bytes)
    }
}

/// A secret key, wiped when dropped and written as hex.
#[derive(Clone)]
pub(super) struct Secret(pub Zeroizing<[u8; 32]>);

impl Secret {
    pub fn generate() -> Result<Self> {
        Ok(Self(Zeroizing::new(random()?)))
    }
}

impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&Zeroizing::new(hex::encode(*self.0)))
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut key = Zeroizing::new([0; 32]);
        let text = <&str>::deserialize(deserializer)?;
        hex::decode_to_slice(text, &mut *key).map_err(|_| serde::de::Error::custom("not a key"))?;
        Ok(Self(key))
    }
}

/// Keys by epoch. The newest seals, and any opens what it sealed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Keys(BTreeMap<u32, Secret>);

impl Keys {
    pub fn generate() -> Result<Self> {
        Ok(Self(BTreeMap::from([(1, Secret::generate()?)])))
    }

    pub fn epochs(&self) -> Vec<u32> {
        self.0.keys().copied().collect()
    }

    pub fn newest(&self) -> u32 {
        self.0.keys().next_back().copied().unwrap_or(0)
    }

    pub fn add(&mut self) -> Result<()> {
        self.0.insert(self.newest() + 1, Secret::generate()?);
        Ok(())
    }

    pub fn drop_old(&mut self) {
        self.0 = self.0.split_off(&self.newest());
    }

    pub fn knows(&self, sealed: &Sealed) -> bool {
        sealed
            .epoch()
            .is_some_and(|epoch| self.0.contains_key(&epoch))
    }

    pub fn seal(&self, context: &[i64], plain: &[u8]) -> Result<Sealed> {
        let (epoch, nonce) = (self.newest(), random::<NONCE>()?);
        let payload = Payload {
            msg: plain,
            aad: &associated(epoch, context),
        };
        let text = self
            .cipher(epoch)
            .and_then(|cipher| cipher.encrypt(&nonce.into(), payload).ok());
        let text = text.ok_or_else(|| Error::internal("a row could not be sealed"))?;
        Ok(Sealed([&epoch.to_be_bytes()[..], &nonce, &text].concat()))
    }

    pub fn open(&self, context: &[i64], sealed: &Sealed) -> Option<Vec<u8>> {
        let epoch = sealed.epoch()?;
        let (nonce, text) = sealed.0[size_of::<u32>()..].split_first_chunk::<NONCE>()?;
        self.cipher(epoch)?
            .decrypt(
                &(*nonce).into(),
                Payload {
                    msg: text,
                    aad: &associated(epoch, context),
                },
            )
            .ok()
    }

    /// The same in place, for what is large.
    pub fn open_owned(&self, context: &[i64], sealed: Sealed) -> Option<Vec<u8>> {
        let (epoch, mut bytes) = (sealed.epoch()?, sealed.0);
        let nonce = *bytes[size_of::<u32>()..].first_chunk::<NONCE>()?;
        bytes.drain(..size_of::<u32>() + NONCE);
        self.cipher(epoch)?
            .decrypt_in_place(&nonce.into(), &associated(epoch, context), &mut bytes)
            .ok()?;
        Some(bytes)
    }

    fn cipher(&self, epoch: u32) -> Option<XChaCha20Poly1305> {
        XChaCha20Poly1305::new_from_slice(&*self.0.get(&epoch)?.0).ok()
    }
}

fn associated(epoch: u32, context: &[i64]) -> Vec<u8> {
    context
        .iter()
        .chain(&[i64::from(epoch)])
        .flat_map(|number| number.to_be_bytes())
        .collect()
}
