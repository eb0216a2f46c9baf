//! Which provider answers, and how large a prompt may it be sent?

use std::time::Duration;

use stillso::providers::{Endpoint, Llm, OpenAiChat, Relay};
use stillso::{Error, ErrorCode, Result};
use stillso_host::config::{Config, ProxyFile, variable};

/// As long as OpenAI's clients wait.
const PATIENCE: Duration = Duration::from_secs(600);

pub(crate) struct Upstream {
    pub(super) relay: Relay,
    pub(super) settings: ProxyFile,
}

impl Upstream {
    pub fn of(config: &Config) -> Result<Self> {
        let wrong = |message: &str, hint: &str| Error::new(ErrorCode::InvalidConfig, message, hint);
        let settings = config.file.proxy.clone().unwrap_or_default();
        let mut endpoint = match &settings.base_url {
            Some(url) => Endpoint::new(url, ""),
            None => config.openai_llm()?.ok_or_else(|| {
                wrong(
                    "no provider is configured for chat",
                    "Set `base_url` under [proxy] in the configuration.",
                )
            })?,
        };
        if let Some(name) = &settings.api_key_env {
            let unset = || {
                wrong(
                    "the variable that [proxy] names in `api_key_env` is not set",
                    "Set it to the key.",
                )
            };
            endpoint.api_key = Some(variable(name).ok_or_else(unset)?);
        }
        endpoint.timeout = PATIENCE;
        Ok(Self {
            relay: Relay::new(endpoint),
            settings,
        })
    }

    pub(super) fn model(&self, asked: Option<&str>) -> Result<String> {
        let choices = [
            asked,
            self.settings.model.as_deref(),
            Some(&self.relay.endpoint().model),
        ];
        let chosen = choices
            .into_iter()
            .flatten()
            .find(|model| !model.is_empty());
        chosen.map(Into::into).ok_or_else(|| {
            Error::invalid(
                "no model is named",
                "Name one, or set `model` under [proxy].",
            )
        })
    }

    /// OpenAI's newer models refuse `max_tokens`, and some other servers know nothing else.
    pub(super) fn limit_field(&self) -> &'static str {
        if self.relay.endpoint().base_url.contains(".openai.") {
            "max_completion_tokens"
        } else {
            "max_tokens"
        }
    }

    /// Whether the provider answers and takes the key.
    pub fn probe(&self) -> Result<()> {
        match self.relay.models()?.status {
            200 => Ok(()),
            status => {
                let hint = "Check `base_url` and `api_key_env` under [proxy].";
                Err(Error::new(
                    ErrorCode::ProviderFailed,
                    format!("its list of models gave HTTP {status}"),
                    hint,
                ))
            }
        }
    }

    /// Asked of the server each time, since a local one may have loaded the model anew.
    pub(super) fn context_size(&self, model: &str) -> usize {
        let mut endpoint = self.relay.endpoint().clone();
        endpoint.context_size = endpoint.context_size.filter(|_| endpoint.model == model);
        endpoint.model = model.into();
        OpenAiChat::new(endpoint).context_size()
    }
}
