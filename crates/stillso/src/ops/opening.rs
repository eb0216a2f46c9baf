//! What happens as a store is opened?
//!
//! It takes the erasures that it has missed, as a backup has, before anything can be read from it.

use super::erase::make_again;
use super::table::operation;
use crate::engine::{Engine, Options};
use crate::ledger::Erasures;
use crate::model::Result;
use crate::store::Location;

impl Engine {
    /// Opens the store, and makes it if it is new. Models load when they are first needed.
    pub fn open(options: Options) -> Result<Self> {
        let place = options.store.clone();
        Self::open_for(&place, options)
    }

    /// Opens the store that `options` name as the one at `place`, which it is or is about to become.
    pub(super) fn open_for(place: &Location, options: Options) -> Result<Self> {
        let beside_the_keyring = options
            .keyring
            .as_ref()
            .map(|keyring| keyring.with_extension("erasures"));
        let list = options
            .erasures
            .clone()
            .or(beside_the_keyring)
            .filter(|_| *place != Location::Memory);
        let mut engine = Self::start(options)?;
        if let Some(path) = list {
            let (erasures, mut has_erased) = (Erasures::new(&engine.ledger, path, place), false);
            erasures.catch_up(&engine.ledger, |erasure| {
                make_again(&engine, operation("erase")?, erasure).map(|did| has_erased |= did)
            })?;
            if has_erased {
                engine.ledger.store.backend.scrub()?;
            }
            engine.erasures = Some(erasures);
        }
        Ok(engine)
    }
}
