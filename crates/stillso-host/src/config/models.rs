//! Which models does the configuration name, and where do their files come from?

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use indicatif::ProgressBar;
use stillso::providers::{
    AnthropicChat, CrossEncoder, Endpoint, ModelSource, Multilingual, OpenAiChat, OpenAiEmbeddings,
    Progress,
};
use stillso::{Options, Result};

use super::file::{EmbedderKind, File, LlmKind, Model};
use super::{invalid, path_variable, variable};
use crate::terminal;

const OPENAI: &str = "https://api.openai.com/v1";
const ANTHROPIC: &str = "https://api.anthropic.com";

/// Follows the hub's own clients, so that a model which they have cached is not fetched again.
pub(super) fn source(folder: Option<PathBuf>, data: &Path) -> ModelSource {
    let caches = path_variable("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
    let hub = path_variable("HF_HOME")
        .or(caches.map(|caches| caches.join("huggingface")))
        .map(|home| home.join("hub"));
    let mut source = ModelSource::new(
        path_variable("HF_HUB_CACHE")
            .or_else(|| path_variable("HUGGINGFACE_HUB_CACHE"))
            .or(hub)
            .unwrap_or_else(|| data.join("models")),
    );
    let is_on = |set: String| ["1", "on", "yes", "true"].contains(&&*set.to_lowercase());
    let offline = variable("HF_HUB_OFFLINE")
        .or_else(|| variable("TRANSFORMERS_OFFLINE"))
        .is_some_and(is_on);
    source.token = variable("HF_TOKEN")
        .map(|token| token.trim().to_owned())
        .filter(|token| !token.is_empty())
        .filter(|_| !variable("HF_HUB_DISABLE_IMPLICIT_TOKEN").is_some_and(is_on));
    source.endpoint = variable("HF_ENDPOINT")
        .or(source.endpoint)
        .filter(|_| !offline);
    (source.folder, source.progress) = (folder, Some(progress()));
    source
}

fn progress() -> Progress {
    let shown = Mutex::new(None::<ProgressBar>);
    Arc::new(move |file, done, size| {
        let Ok(mut shown) = shown.lock() else { return };
        let bar = shown.get_or_insert_with(|| {
            if !std::io::stderr().is_terminal() {
                terminal::notice(&format!(
                    "downloading {file} ({:.1} MB), once",
                    size as f64 / 1e6
                ));
            }
            terminal::bar(
                &format!("downloading {file}"),
                size,
                "{decimal_bytes}/{decimal_total_bytes}",
            )
        });
        bar.set_position(done);
        if let Some(bar) = shown.take_if(|_| done >= size) {
            bar.finish_and_clear();
        }
    })
}

/// Gives `options` the models that `file` names. None of them is loaded or called yet.
pub(super) fn connect(file: &File, options: &mut Options) -> Result<()> {
    options.extractor = file.extractor();
    if file.reranker {
        options.reranker = Some(Arc::new(CrossEncoder::new(options.models.clone())));
    }
    if let Some(llm) = &file.llm {
        options.llm = Some(match llm.provider {
            LlmKind::OpenAi => Arc::new(OpenAiChat::new(llm.endpoint("llm", OPENAI)?)),
            LlmKind::Anthropic => Arc::new(AnthropicChat::new(llm.endpoint("llm", ANTHROPIC)?)),
        });
    }
    if let Some(embedder) = &file.embedder {
        options.embedder = match embedder.provider {
            EmbedderKind::OpenAi => Some(Arc::new(OpenAiEmbeddings::new(
                embedder.endpoint("embedder", OPENAI)?,
            ))),
            _ if embedder.model.is_some() || embedder.base_url.is_some() => {
                let hint = "Leave out `model` and `base_url`, or set `provider` to \"openai\".";
                return Err(invalid(
                    "[embedder] names a model, but its provider is a built-in one",
                    hint,
                ));
            }
            EmbedderKind::Local => None,
            EmbedderKind::Multilingual => Some(Arc::new(Multilingual::new(options.models.clone()))),
        };
    }
    Ok(())
}

impl super::Config {
    /// The configured LLM, if it speaks Anthropic's protocol.
    pub fn anthropic_llm(&self) -> Result<Option<Endpoint>> {
        let llm = self
            .file
            .llm
            .as_ref()
            .filter(|llm| matches!(llm.provider, LlmKind::Anthropic));
        llm.map(|llm| llm.endpoint("llm", ANTHROPIC)).transpose()
    }

    /// The configured LLM, if it speaks OpenAI's protocol.
    pub fn openai_llm(&self) -> Result<Option<Endpoint>> {
        let llm = self
            .file
            .llm
            .as_ref()
            .filter(|llm| matches!(llm.provider, LlmKind::OpenAi));
        llm.map(|llm| llm.endpoint("llm", OPENAI)).transpose()
    }
}

impl<Kind> Model<Kind> {
    fn endpoint(&self, section: &str, usual: &str) -> Result<Endpoint> {
        let unnamed = || {
            invalid(
                format!("[{section}] names no model"),
                "Set `model` to its name at the provider.",
            )
        };
        let mut endpoint = Endpoint::new(
            self.base_url.as_deref().unwrap_or(usual),
            self.model.as_ref().ok_or_else(unnamed)?,
        );
        endpoint.api_key = self
            .api_key_env
            .as_deref()
            .map(|name| key(section, name))
            .transpose()?;
        endpoint.timeout = self.timeout_seconds.map_or(endpoint.timeout, |limit| {
            Duration::from_secs(limit.get().into())
        });
        endpoint.context_size = self.context_size.map(Into::into);
        endpoint.headers = self.headers.clone();
        Ok(endpoint)
    }
}

fn key(section: &str, name: &str) -> Result<String> {
    // People paste the key itself here, so only what looks like a variable's name is ever shown.
    let is_name = name
        .bytes()
        .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
    variable(name).ok_or_else(|| match is_name {
        true => invalid(
            format!("[{section}] takes its key from {name}, which is not set"),
            format!("Set {name}."),
        ),
        false => invalid(
            format!("`api_key_env` in [{section}] names no variable that is set"),
            "Put the key in an environment variable, and that variable's name in the file.",
        ),
    })
}
