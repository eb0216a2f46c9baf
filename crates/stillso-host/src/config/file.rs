//! What may the configuration file say?
//!
//! The doc comments here are the configuration reference.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use stillso::ops::{MemoryIn, ModelLimits};
use stillso::{Error, Extractor, Result};

/// The configuration file, as it is written.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct File {
    /// A SQLite file, a `postgres://` URL, `:memory:`, or the `http://` or `https://` address of a server.
    pub store: Option<PathBuf>,
    /// The file of keys that opens the store.
    pub keyring: Option<PathBuf>,
    /// Projects of which the hook stores nothing and is told nothing: names such as `example.com/acme/*`, or folders.
    #[serde(default)]
    pub exclude: Vec<String>,
    /// A folder of local models, searched before the cache.
    pub model_dir: Option<PathBuf>,
    /// The IANA time zone of users who have not set their own. By default, the system's.
    pub time_zone: Option<String>,
    /// Beyond this size, the least recently used indexes leave memory. By default, 1024.
    pub index_megabytes: Option<usize>,
    /// The most connections to PostgreSQL. By default, 8.
    pub connections: Option<NonZeroU32>,
    /// What reads text into facts: `local`, `llm`, or `auto`, which asks the LLM only when the built-in reader is
    /// unsure. By default, `auto` if there is an `[llm]`, and else `local`.
    #[schemars(with = "Option<String>")]
    extractor: Option<Extractor>,
    /// A language model, for extraction, answers, summaries and rollups. There is none by default.
    pub llm: Option<Model<LlmKind>>,
    /// What turns text into vectors. After a change, run `stillso reembed`.
    pub(crate) embedder: Option<Model<EmbedderKind>>,
    /// More models for `context`, each under the start of its name.
    #[serde(default)]
    pub model_limits: BTreeMap<String, ModelLimits>,
    /// The provider behind the chat proxy and `stillso chat`.
    pub proxy: Option<ProxyFile>,
    /// Score the best results again with a local cross-encoder, which is more exact and far slower. Off by default.
    #[serde(default)]
    pub reranker: bool,
}

/// A section that names a model.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "{Kind}")]
pub struct Model<Kind> {
    /// `openai` is any server with OpenAI's API, such as Ollama, llama.cpp, vLLM or OpenRouter.
    pub provider: Kind,
    /// The model's name at the provider.
    pub model: Option<String>,
    /// The address that the provider's own clients take. By default, OpenAI's or Anthropic's.
    pub base_url: Option<String>,
    /// The name of the environment variable that holds the API key. Without it, no key is sent.
    pub api_key_env: Option<String>,
    /// More headers for each request, such as `{ "anthropic-workspace-id" = "…" }`.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// How long one request may take, with its retries. By default, 120.
    pub timeout_seconds: Option<NonZeroU32>,
    /// How many tokens the model holds. By default, the server is asked.
    pub context_size: Option<NonZeroUsize>,
}

/// The `[proxy]` section.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(description = "")]
pub struct ProxyFile {
    /// The address of a server that speaks OpenAI's protocols. By default, that of `llm`, with its key and model.
    pub base_url: Option<String>,
    /// The variable that holds the key for `base_url`.
    pub api_key_env: Option<String>,
    /// More headers for each request, such as `{ "anthropic-workspace-id" = "…" }`.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// The address of a server that speaks Anthropic's Messages. By default, that of an Anthropic `llm`, or else `base_url`.
    pub anthropic_base_url: Option<String>,
    /// The variable that holds the key for `anthropic_base_url`.
    pub anthropic_api_key_env: Option<String>,
    /// The model for requests that name none.
    pub model: Option<String>,
    /// The most tokens of a prompt. By default, what the model holds, less room for the reply.
    pub budget: Option<usize>,
    /// `system` (the default) or `user`: the message that holds the memory block.
    pub memory_in: MemoryIn,
}

/// The protocol that a language model speaks.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline, rename = "llm")]
pub enum LlmKind {
    OpenAi,
    Anthropic,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline, rename = "embedder")]
pub(crate) enum EmbedderKind {
    Local,
    Multilingual,
    OpenAi,
}

impl File {
    /// What reads text into facts, with the default applied.
    pub fn extractor(&self) -> Extractor {
        self.extractor.unwrap_or(if self.llm.is_some() {
            Extractor::Auto
        } else {
            Extractor::Local
        })
    }

    pub(super) fn read(path: &Path, required: bool) -> Result<Self> {
        let bytes = match std::fs::read(path) {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound && !required => {
                return Ok(Self::default());
            }
            bytes => bytes.map_err(|cause| Error::io(path, &cause))?,
        };
        // Windows editors save UTF-16 or add a byte-order mark.
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            return Err(super::invalid(
                format!("{} is not UTF-8", path.display()),
                "Save it as UTF-8.",
            ));
        }
        toml::from_str(&text).map_err(|error| {
            let before = error
                .span()
                .and_then(|span| text.get(..span.start))
                .unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            // A misplaced string is quoted, and may be a password.
            let cause: Vec<_> = error.message().split('"').step_by(2).collect();
            let message = format!(
                "{}, line {line}: {}",
                path.display(),
                cause.join("…").trim()
            );
            super::invalid(
                message,
                "Correct the line. The configuration reference lists every key.",
            )
        })
    }
}
