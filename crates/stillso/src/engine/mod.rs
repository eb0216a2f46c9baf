//! What lasts between calls, and what does one call get?
//!
//! An [`Engine`] is a store, its models and caches. A [`Call`] is one request that has been let in: it knows its
//! space, and has the [`Commits`] through which it writes. Nothing here knows what any operation does.

mod call;
mod commits;
mod embeddings;
mod gauges;
mod operation;
mod options;
mod switches;

use std::path::Path;
use std::sync::Arc;

use jiff::tz::TimeZone;

pub(crate) use self::call::Call;
pub(crate) use self::commits::Commits;
use self::commits::WriteLocks;
pub(crate) use self::embeddings::Embeddings;
pub use self::gauges::Gauges;
pub(crate) use self::gauges::Tallies;
pub use self::operation::{Effect, Grain, OperationInfo, Reach};
pub use self::options::{Extractor, JqRunner, Options};
pub(crate) use self::switches::Switches;
use crate::ledger::{Erasures, Ledger};
use crate::model::{Error, ErrorCode, Result, zone};
use crate::providers::{CrossEncoder, Embedder, MiniLm};
use crate::search::{AttributeStates, Indexes, Lexicon};
use crate::store::{Location, Store, file};
use crate::vault::Keyring;

/// A store and its models. One engine serves any number of threads, and keeps nothing between calls but caches.
pub struct Engine {
    pub(crate) ledger: Arc<Ledger>,
    pub(crate) options: Options,
    pub(crate) minilm: MiniLm,
    pub(crate) embedder: Arc<dyn Embedder>,
    pub(crate) zone: TimeZone,
    pub(crate) indexes: Indexes,
    pub(crate) attribute_states: AttributeStates,
    pub(crate) lexicon: Lexicon,
    /// Weighs the evidence for an answer. It loads only then.
    pub(crate) cross_encoder: CrossEncoder,
    /// None for a store in memory, and until the list has been applied.
    pub(crate) erasures: Option<Erasures>,
    pub(crate) tallies: Arc<Tallies>,
    locks: WriteLocks,
}

impl Engine {
    /// Opens the store as it is, and makes it if it is new.
    pub(crate) fn start(options: Options) -> Result<Self> {
        if let (Location::File(path), Some(keyring)) = (&options.store, &options.keyring) {
            file::require_bytes(path, || {
                Ok(Keyring::read(keyring)?.is_some_and(|keyring| keyring.has_stores()))
            })?;
        }
        Self::on(Store::open(&options.store, options.connections)?, options)
    }

    pub(crate) fn on(store: Store, mut options: Options) -> Result<Self> {
        if options.extractor != Extractor::Local && options.llm.is_none() {
            let hint = "Configure an LLM, or set `extractor` to \"local\".";
            return Err(Error::new(
                ErrorCode::InvalidConfig,
                "the extractor needs an LLM",
                hint,
            ));
        }
        let zone = zone(&options.time_zone)?;
        let ledger = Ledger::open(
            store,
            &options.store,
            options.keyring.as_deref(),
            options.clock.clone(),
        )?;
        let ledger = Arc::new(ledger);
        let minilm = options
            .reader
            .clone()
            .unwrap_or_else(|| MiniLm::new(options.models.clone()));
        let embedder = options
            .embedder
            .clone()
            .unwrap_or_else(|| Arc::new(minilm.clone()));
        let indexes = Indexes::new(ledger.clone(), embedder.id(), options.index_bytes);
        let tallies = Arc::<Tallies>::default();
        options.llm = options.llm.map(|llm| tallies.counting(llm));
        let (attribute_states, lexicon, locks) = Default::default();
        Ok(Self {
            erasures: None,
            tallies,
            ledger,
            lexicon,
            cross_encoder: CrossEncoder::new(options.models.clone()),
            options,
            minilm,
            embedder,
            zone,
            indexes,
            attribute_states,
            locks,
        })
    }

    /// Makes a keyring at `path`, unless there is one. Gives its public key.
    pub fn create_keyring(path: &Path) -> Result<String> {
        Keyring::create(path).map(|keyring| keyring.public_key())
    }

    /// Whether the store answers.
    pub fn ping(&self) -> Result<()> {
        self.ledger.store.meta("identity").map(drop)
    }
}
