//! Which provider answers, and how large a prompt may it be sent?
//!
//! By the configuration if that says, else by the server's own word, else by the maker's figure, and else by a guess.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::Value;
use stillso::ops::{Context, ModelLimits};
use stillso::providers::{Endpoint, Relay, Window};
use stillso::{Error, ErrorCode, Result};
use stillso_host::config::{Config, ProxyFile, variable};

use super::api::Api;

/// As long as OpenAI's clients wait.
const PATIENCE: Duration = Duration::from_secs(600);
/// A server whose sizes are fixed is asked again after so long.
const TRUSTED_FOR: Duration = Duration::from_secs(300);

/// The provider for OpenAI's protocols and the one for Anthropic's, or why there is none.
pub(crate) struct Upstream {
    openai: Result<Provider>,
    anthropic: Result<Provider>,
}

pub(super) struct Provider {
    pub relay: Relay,
    config: Config,
    settings: ProxyFile,
    windows: Mutex<HashMap<String, (Instant, Window)>>,
}

fn wrong(message: impl Into<String>, hint: &str) -> Error {
    Error::new(ErrorCode::InvalidConfig, message, hint)
}

impl Upstream {
    pub fn of(config: &Config) -> Self {
        let settings = config.file.proxy.clone().unwrap_or_default();
        let provider = |url: &Option<String>,
                        llm: Result<Option<Endpoint>>,
                        key: &Option<String>,
                        relay: fn(Endpoint) -> Relay| {
            let unconfigured = || {
                wrong(
                    "no provider is configured for this API",
                    "Set `base_url` under [proxy] in the configuration.",
                )
            };
            let mut endpoint = url.as_ref().map_or_else(
                || llm?.ok_or_else(unconfigured),
                |url| Ok(Endpoint::new(url, "")),
            )?;
            if let Some(name) = key {
                let unset = || {
                    wrong(
                        "the variable that [proxy] names for a key is not set",
                        "Set it to the key.",
                    )
                };
                endpoint.api_key = Some(variable(name).ok_or_else(unset)?);
            }
            endpoint.headers.extend(settings.headers.clone());
            endpoint.timeout = PATIENCE;
            Ok(Provider {
                relay: relay(endpoint),
                config: config.clone(),
                settings: settings.clone(),
                windows: Mutex::default(),
            })
        };
        let anthropic_llm = config.anthropic_llm();
        let has_its_own =
            settings.anthropic_base_url.is_some() || !matches!(anthropic_llm, Ok(None));
        // Many gateways and local servers speak both.
        let anthropic = match has_its_own {
            true => provider(
                &settings.anthropic_base_url,
                anthropic_llm,
                &settings.anthropic_api_key_env,
                Relay::anthropic,
            ),
            false => provider(
                &settings.base_url,
                config.openai_llm(),
                &settings.api_key_env,
                Relay::anthropic,
            ),
        };
        Self {
            openai: provider(
                &settings.base_url,
                config.openai_llm(),
                &settings.api_key_env,
                Relay::new,
            ),
            anthropic,
        }
    }

    pub(super) fn speaking(&self, api: Api) -> Result<&Provider> {
        if api == Api::Anthropic {
            &self.anthropic
        } else {
            &self.openai
        }
        .as_ref()
        .map_err(Clone::clone)
    }

    /// Whether the provider answers and takes the key.
    pub fn probe(&self) -> Result<()> {
        let provider = self
            .speaking(Api::Chat)
            .or_else(|error| self.speaking(Api::Anthropic).map_err(|_| error))?;
        match provider.relay.models()?.status {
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
}

impl Provider {
    /// A request for a prompt of the right size. It names a model in `body` if that has none.
    pub fn context_for(&self, body: &mut Value) -> Result<Context> {
        let endpoint = self.relay.endpoint();
        let choices = [
            body["model"].as_str(),
            self.settings.model.as_deref(),
            Some(&endpoint.model),
        ];
        let model = choices
            .into_iter()
            .flatten()
            .find(|model| !model.is_empty())
            .map(String::from);
        let model = model.ok_or_else(|| {
            Error::invalid(
                "no model is named",
                "Name one, or set `model` under [proxy].",
            )
        })?;
        body["model"] = model.as_str().into();
        let mut request = Context::for_model(&model);
        (request.reserve, request.memory_in) = (Api::reserve(body), self.settings.memory_in);
        // The reply gets a quarter unless the client says, and never over half, so a prompt always has room.
        let less_the_reply = |size: usize| size - request.reserve.unwrap_or(size / 4).min(size / 2);
        request.budget = self
            .settings
            .budget
            .or_else(|| self.size(&model).map(less_the_reply));
        Ok(request)
    }

    /// How many tokens the model holds, unless the engine knows that as well.
    fn size(&self, model: &str) -> Option<usize> {
        let endpoint = self.relay.endpoint();
        if ModelLimits::configured(model, &self.config.file.model_limits).is_some() {
            return None;
        }
        endpoint
            .context_size
            .filter(|_| endpoint.model == model)
            .or_else(|| {
                let window = self.window(model);
                (window.is_told || ModelLimits::published(model).is_none()).then_some(window.size)
            })
    }

    fn window(&self, model: &str) -> Window {
        let windows = || self.windows.lock().unwrap_or_else(PoisonError::into_inner);
        windows().retain(|_, (asked, _)| asked.elapsed() < TRUSTED_FOR);
        let known = windows().get(model).map(|(_, window)| *window);
        known.unwrap_or_else(|| {
            let window = self.relay.window(model);
            windows()
                .extend((!window.may_change).then(|| (model.into(), (Instant::now(), window))));
            window
        })
    }

    /// OpenAI's newer models refuse `max_tokens`, and some other servers know nothing else.
    pub fn limit_field(&self) -> &'static str {
        if self.relay.endpoint().base_url.contains(".openai.") {
            "max_completion_tokens"
        } else {
            "max_tokens"
        }
    }
}
