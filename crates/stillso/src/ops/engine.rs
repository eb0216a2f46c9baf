//! How is an engine opened and called?

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::call::Turns;
use super::table::{Operation, operation};
use super::{JqRunner, ModelLimits};
use crate::ledger::Ledger;
use crate::model::{Caller, Clock, Error, Result, Scope, SystemClock, zone};
use crate::providers::{Embedder, Llm, MiniLm, ModelSource, Reranker};
use crate::search::{AttributeStates, Indexes};
use crate::store::{Location, Store};
use crate::vault::Keyring;

/// What reads text into claims.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Extractor {
    /// The built-in reader.
    #[default]
    Local,
    Llm,
    /// The built-in reader, and the LLM when the reader is unsure.
    Auto,
}

/// Everything that an [`Engine`] takes from outside.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    pub store: Location,
    /// A SQLite store's first run makes it. A store in memory needs none.
    pub keyring: Option<PathBuf>,
    pub models: ModelSource,
    /// The built-in model, for engines that should share one copy of it.
    pub reader: Option<MiniLm>,
    /// `None` is the built-in model.
    pub embedder: Option<Arc<dyn Embedder>>,
    pub reranker: Option<Arc<dyn Reranker>>,
    pub llm: Option<Arc<dyn Llm>>,
    pub extractor: Extractor,
    pub clock: Arc<dyn Clock>,
    /// The IANA time zone of users who have not set their own.
    pub time_zone: String,
    /// Beyond about this many bytes, the least recently used indexes are dropped.
    pub index_bytes: usize,
    /// The most connections to PostgreSQL.
    pub connections: u32,
    /// More models for `context`, each under the start of its name.
    pub model_limits: BTreeMap<String, ModelLimits>,
    /// Without one, `jq_artifact` is refused.
    pub jq: Option<Arc<dyn JqRunner>>,
}

impl Options {
    pub fn new(store: Location, models: ModelSource) -> Self {
        Self {
            store,
            keyring: None,
            models,
            reader: None,
            embedder: None,
            reranker: None,
            llm: None,
            extractor: Extractor::Local,
            clock: Arc::new(SystemClock),
            time_zone: "UTC".into(),
            index_bytes: 1 << 30,
            connections: 8,
            model_limits: BTreeMap::new(),
            jq: None,
        }
    }
}

/// A store and its models. One engine serves any number of threads, and keeps nothing between calls but caches.
pub struct Engine {
    pub(crate) ledger: Ledger,
    pub(crate) options: Options,
    pub(crate) minilm: MiniLm,
    pub(crate) embedder: Arc<dyn Embedder>,
    pub(crate) zone: TimeZone,
    pub(crate) indexes: Indexes,
    pub(crate) attribute_states: AttributeStates,
    pub(super) turns: Turns,
}

impl Engine {
    /// Opens the store, and makes it if it is new. Models load when they are first needed.
    pub fn open(options: Options) -> Result<Self> {
        Self::on(Store::open(&options.store, options.connections)?, options)
    }

    pub(crate) fn on(store: Store, options: Options) -> Result<Self> {
        if options.extractor != Extractor::Local && options.llm.is_none() {
            let hint = "Configure an LLM, or set `extractor` to \"local\".";
            return Err(Error::new(crate::ErrorCode::InvalidConfig, "the extractor needs an LLM", hint));
        }
        let zone = zone(&options.time_zone)?;
        let ledger = Ledger::open(store, &options.store, options.keyring.as_deref(), options.clock.clone())?;
        let minilm = options.reader.clone().unwrap_or_else(|| MiniLm::new(options.models.clone()));
        let embedder = options.embedder.clone().unwrap_or_else(|| Arc::new(minilm.clone()));
        let indexes = Indexes::new(embedder.id(), options.index_bytes);
        let (attribute_states, turns) = Default::default();
        Ok(Self { ledger, options, minilm, embedder, zone, indexes, attribute_states, turns })
    }

    /// Makes a keyring at `path`, unless there is one. Returns its public key.
    pub fn create_keyring(path: &Path) -> Result<String> {
        Keyring::create(path).map(|keyring| keyring.public_key())
    }

    /// Runs a typed request in the space that `scope` names.
    pub fn run<O: Operation>(&self, caller: &Caller, scope: &Scope, request: &O) -> Result<O::Reply> {
        request.execute(self, caller, scope)
    }

    /// Runs the operation `name`. `request` holds its fields and those of [`Scope`].
    pub fn call(&self, caller: &Caller, name: &str, request: Value) -> Result<Value> {
        (operation(name)?.call)(self, caller, request)
    }

    /// Whether the store answers.
    pub fn ping(&self) -> Result<()> {
        self.ledger.store.meta("identity").map(drop)
    }
}
