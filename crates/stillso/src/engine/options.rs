//! What does an engine take from outside?
//!
//! A store, its keyring, models and a clock. The library reads no environment, so whatever it needs is here.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::context::ModelLimits;
use crate::model::{Clock, Result, SystemClock};
use crate::providers::{Embedder, Llm, MiniLm, ModelSource, Reranker};
use crate::store::Location;

/// The default room for indexes. One that is dropped is built again when it is next needed.
const INDEX_BYTES: usize = 1 << 30;
/// The default size of the pool of connections to PostgreSQL.
const CONNECTIONS: u32 = 8;

/// What reads text into claims.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Extractor {
    /// The built-in reader.
    #[default]
    Local,
    /// [`Options::llm`], in place of the built-in reader.
    Llm,
    /// The built-in reader, and the LLM when the reader is unsure.
    Auto,
}

/// Everything that an [`Engine`](crate::Engine) takes from outside.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// Where the memory is kept: in this process, a SQLite file or PostgreSQL.
    pub store: Location,
    /// A SQLite store's first run makes it. A store in memory needs none.
    pub keyring: Option<PathBuf>,
    /// The list of erasures that is applied to an older backup. By default, the keyring's path with the extension `erasures`.
    pub erasures: Option<PathBuf>,
    /// Where the built-in model's files are found, or downloaded to.
    pub models: ModelSource,
    /// The built-in model, for engines that should share one copy of it.
    pub reader: Option<MiniLm>,
    /// `None` is the built-in model.
    pub embedder: Option<Arc<dyn Embedder>>,
    /// Gives a second opinion on the order of recalled passages.
    pub reranker: Option<Arc<dyn Reranker>>,
    /// Writes answers, summaries and rollups, and reads text if `extractor` says so.
    pub llm: Option<Arc<dyn Llm>>,
    /// What reads text into facts. All but the default need `llm`.
    pub extractor: Extractor,
    /// Dates every write, and decides what has expired. By default, the system's.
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
    /// The built-in model alone, in UTC. A store that is not in memory also needs a `keyring`.
    pub fn new(store: Location, models: ModelSource) -> Self {
        Self {
            store,
            keyring: None,
            erasures: None,
            models,
            reader: None,
            embedder: None,
            reranker: None,
            llm: None,
            extractor: Extractor::Local,
            clock: Arc::new(SystemClock),
            time_zone: "UTC".into(),
            index_bytes: INDEX_BYTES,
            connections: CONNECTIONS,
            model_limits: BTreeMap::new(),
            jq: None,
        }
    }
}

/// Runs jq programs. A program may never end, so an implementation must bound its time and memory.
pub trait JqRunner: Send + Sync {
    /// The outputs of `program` for each JSON value in `input`. The program must see no file and no environment.
    fn run(&self, program: &str, input: &str) -> Result<Vec<Value>>;
}
