//! How many tokens does a model really hold, and did it read the whole prompt?
//!
//! A local server often runs a model with far less than the model allows. llama.cpp and vLLM refuse a longer
//! prompt, but Ollama drops its start and answers anyway, so each reply's token count is checked.

use std::ops::Range;

use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::client::{Client, Protocol};
use super::failure::transient;
use super::{Hosted, Prompt};
use crate::model::Result;

/// Ollama's window unless it is told otherwise, and the guess while a server cannot say.
const OLLAMA_DEFAULT: usize = 4096;
/// No window is so small. A lower count is a gateway's placeholder.
const LEAST_COUNT: usize = 256;
/// The guess for a server with TLS that does not give its window.
const UNKNOWN_HOSTED: usize = 32_768;
/// The guess for one without TLS, which is likely to be small and local.
const UNKNOWN_LOCAL: usize = 8192;
/// Windows are usually powers of two, from 2,048 to 524,288. A count that fits one is a reason to
/// ask the server.
const USUAL_WINDOW_BITS: Range<u32> = 11..20;
/// The few tokens that Ollama keeps beyond half of its window, when it cuts a prompt.
const PAST_HALF: usize = 4;
/// Any other count of tokens is taken for none.
const BELIEVABLE: Range<u64> = 1..1 << 30;
/// Hiragana starts here, and Chinese characters follow. They put no spaces between words.
const FIRST_UNSPACED: char = '\u{3040}';

/// A generous guess at a text's tokens, whatever the model's vocabulary.
pub(crate) fn estimate_tokens(text: &str) -> usize {
    let quarters = |c: char| match c {
        'a'..='z' | ' ' => 1,
        'A'..='Z' => 2,
        _ if c.is_ascii() => 4,
        _ => 2 * c.len_utf8(),
    };
    text.chars().map(quarters).sum::<usize>().div_ceil(4)
}

/// A count of tokens that no vocabulary goes below.
fn fewest_tokens(text: &str) -> usize {
    let unspaced = text
        .chars()
        .filter(|c| c.is_alphabetic() && *c >= FIRST_UNSPACED)
        .count();
    text.split_whitespace()
        .filter(|word| word.chars().any(char::is_alphanumeric))
        .count()
        .max(unspaced / 4)
}

#[derive(Clone, Copy)]
struct Probed {
    size: usize,
    cuts_silently: bool,
    /// False while the server is down or has yet to load the model.
    settled: bool,
    /// The server said so itself.
    is_told: bool,
}

#[derive(Default)]
pub(super) struct ContextSize {
    found: Mutex<Option<Probed>>,
    /// What a cut prompt showed the size to be. It overrides even the user's setting.
    proven: Mutex<Option<usize>>,
}

impl ContextSize {
    pub fn size(&self, client: &Client) -> usize {
        let known = self.proven.lock().or(client.endpoint.context_size);
        known.unwrap_or_else(|| self.find(client).size)
    }

    /// Fails if `read`, the server's count of the prompt's tokens, shows that it dropped some.
    pub fn check(&self, client: &Client, prompt: &Prompt, read: usize) -> Result<()> {
        let most = (estimate_tokens(&prompt.system) + estimate_tokens(&prompt.user)) * 5 / 4;
        // Ollama cuts to the whole window or, in later releases, to half of it and a few tokens.
        let cut_to = |size: usize| {
            most > size
                && (read.abs_diff(size) <= 1 || (size / 2..=size / 2 + PAST_HALF).contains(&read))
        };
        // Some servers leave a cached system prompt out of their count.
        let too_few = (LEAST_COUNT..fewest_tokens(&prompt.user)).contains(&read);
        let known = *self.found.lock();
        if !too_few
            && !known.is_some_and(|found| cut_to(found.size))
            && !USUAL_WINDOW_BITS.into_iter().any(|bits| cut_to(1 << bits))
        {
            return Ok(());
        }
        let found = self.find(client);
        let size = match (found.cuts_silently && cut_to(found.size), too_few) {
            (true, _) => found.size,
            (false, true) => read,
            (false, false) => return Ok(()),
        };
        *self.proven.lock() = Some(size);
        Err(transient(
            format!("the server read only {read} tokens of the prompt and dropped the rest"),
            "Try again, and prompts are kept shorter; or raise the server's context (OLLAMA_CONTEXT_LENGTH).",
        ))
    }

    fn find(&self, client: &Client) -> Probed {
        let known = self.found.lock().filter(|found| found.settled);
        known.unwrap_or_else(|| {
            let found = ask(client).unwrap_or(Probed {
                size: OLLAMA_DEFAULT,
                cuts_silently: false,
                settled: false,
                is_told: false,
            });
            *self.found.lock().insert(found)
        })
    }
}

fn ask(client: &Client) -> Result<Probed> {
    let address = client.endpoint.address()?;
    let model = client.endpoint.model.as_str();
    let refusing = |size| {
        Ok(Probed {
            size,
            cuts_silently: false,
            settled: true,
            is_told: true,
        })
    };
    // A server that does not say is taken for a hosted one if it has TLS, and for a small local one if not.
    let guessed = || {
        let published =
            Hosted::named(model.rsplit('/').next().unwrap_or(model)).map(|it| it.context);
        let size = published.unwrap_or(if address.secure {
            UNKNOWN_HOSTED
        } else {
            UNKNOWN_LOCAL
        });
        Ok(Probed {
            size,
            cuts_silently: false,
            settled: true,
            is_told: false,
        })
    };
    if address.is_openai() {
        return guessed();
    }
    if client.protocol == Protocol::Anthropic {
        let route = format!(
            "models/{}",
            utf8_percent_encode(model, NON_ALPHANUMERIC)
                .to_string()
                .replace("%2D", "-")
        );
        match count(&client.look_up(&address, &client.url(&address, &route))?["max_input_tokens"]) {
            Some(size) => return refusing(size),
            None if address.is_anthropic() => return guessed(),
            None => {}
        }
    }
    let llama = client.look_up(&address, &address.under_root("props"))?;
    if let Some(size) = count(&llama["default_generation_settings"]["n_ctx"]) {
        return refusing(size);
    }
    if let Some(loaded) =
        client.look_up(&address, &address.under_root("api/ps"))?["models"].as_array()
    {
        let size = entry(loaded, "name", model).and_then(|entry| count(&entry["context_length"]));
        return Ok(Probed {
            size: size.unwrap_or(OLLAMA_DEFAULT),
            cuts_silently: true,
            settled: size.is_some(),
            is_told: true,
        });
    }
    let models = client.look_up(&address, &client.url(&address, "models"))?;
    let listed = models["data"]
        .as_array()
        .and_then(|models| entry(models, "id", model))
        .and_then(|entry| {
            let fields = [
                "max_model_len",
                "context_length",
                "context_window",
                "max_input_tokens",
            ];
            fields.iter().find_map(|field| count(&entry[field]))
        });
    listed.map_or_else(guessed, refusing)
}

/// What the server says that the client's model holds, and whether it will say the same later. Or else a guess.
pub(super) fn asked(client: &Client) -> Window {
    let found = ContextSize::default().find(client);
    Window {
        size: found.size,
        is_told: found.is_told,
        may_change: found.cuts_silently || !found.settled,
    }
}

/// How many tokens a model holds at one server.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Window {
    /// Prompt and reply together.
    pub size: usize,
    /// The server said so. If not, it is the maker's figure or a guess.
    pub is_told: bool,
    /// The server may load the model anew at another size, or could not be asked.
    pub may_change: bool,
}

fn entry<'a>(entries: &'a [Value], field: &str, model: &str) -> Option<&'a Value> {
    let bare = |name: &str| name.trim_end_matches(":latest").to_lowercase();
    entries.iter().find(|entry| {
        entry[field]
            .as_str()
            .is_some_and(|name| bare(name) == bare(model))
    })
}

/// A positive count of tokens.
pub(super) fn count(value: &Value) -> Option<usize> {
    value
        .as_u64()
        .filter(|count| BELIEVABLE.contains(count))
        .map(|count| count as usize)
}
