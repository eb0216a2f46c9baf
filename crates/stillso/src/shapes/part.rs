//! What is one part of a message's content, and whose is it?
//!
//! The four APIs spell the same few things in some twenty ways. Each is read here, so that an encoder needs to know only
//! how its own API spells them.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

/// Stands for a part that the API which is asked for has no way to take.
pub(super) const LEFT_OUT: &str = "[An attachment that this model cannot take was left out.]";

pub(crate) enum Part<'a> {
    Text(&'a str),
    /// A picture, a sound or a document.
    File(File<'a>),
    Reasoning,
    /// Something that only its own API understands, such as the use of a provider's own tool.
    Other,
}

pub(crate) struct File<'a> {
    pub media_type: &'a str,
    pub name: Option<&'a str>,
    pub source: Source<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Url(&'a str),
    Base64(&'a str),
    Text(&'a str),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Api {
    Chat,
    Responses,
    Anthropic,
    AiSdk,
}

impl<'a> Part<'a> {
    pub fn of(part: &'a Value) -> Self {
        let kind = part["type"].as_str().unwrap_or("text");
        if kind.contains("thinking") || kind.contains("reasoning") {
            return Self::Reasoning;
        }
        let text = part
            .as_str()
            .or(part["text"].as_str())
            .or(part["refusal"].as_str());
        text.map(Self::Text)
            .or_else(|| File::of(kind, part).map(Self::File))
            .unwrap_or(Self::Other)
    }

    pub fn text(part: &'a Value) -> Option<&'a str> {
        if let Self::Text(text) = Self::of(part) {
            Some(text)
        } else {
            None
        }
    }

    pub fn is_reasoning(part: &Value) -> bool {
        matches!(Part::of(part), Part::Reasoning)
    }
}

impl<'a> File<'a> {
    fn of(kind: &str, part: &'a Value) -> Option<Self> {
        let first = |paths: &[&str]| paths.iter().find_map(|path| part.pointer(path)?.as_str());
        let name = first(&["/filename", "/file/filename", "/title"]);
        let usual = match first(&["/input_audio/format"]) {
            Some("mp3") => "audio/mpeg",
            Some(_) => "audio/wav",
            None if kind.contains("image") => "image/jpeg",
            None => "application/pdf",
        };
        let media_type = first(&["/mediaType", "/mimeType", "/source/media_type"]).unwrap_or(usual);
        if let Some(text) = first(&["/data/text"])
            .or(first(&["/source/data"]).filter(|_| part["source"]["type"] == "text"))
        {
            return Some(Self {
                media_type: "text/plain",
                name,
                source: Source::Text(text),
            });
        }
        let is_a_file = ["image", "file", "document", "media", "input_audio"]
            .iter()
            .any(|word| kind.contains(word));
        let place = first(&[
            "/image_url/url",
            "/image_url",
            "/image",
            "/file/file_data",
            "/file_data",
            "/file_url",
            "/source/data",
            "/source/url",
            "/input_audio/data",
            "/data/data",
            "/data/url",
            "/data",
            "/url",
        ])
        .filter(|_| is_a_file)?;
        Some(
            match place
                .strip_prefix("data:")
                .and_then(|rest| rest.split_once(";base64,"))
            {
                Some((media_type, data)) => Self {
                    media_type,
                    name,
                    source: Source::Base64(data),
                },
                None if place.contains(':') => Self {
                    media_type,
                    name,
                    source: Source::Url(place),
                },
                None => Self {
                    media_type,
                    name,
                    source: Source::Base64(place),
                },
            },
        )
    }

    pub fn is(&self, sort: &str) -> bool {
        self.media_type.starts_with(sort)
    }

    /// Its words, if it is plain text.
    pub fn text(&self) -> Option<String> {
        match self.source {
            Source::Text(text) => Some(text.into()),
            Source::Base64(data) if self.is("text") || self.is("application/json") => {
                String::from_utf8(BASE64_STANDARD.decode(data).ok()?).ok()
            }
            _ => None,
        }
    }

    /// Its address, or its bytes as one.
    pub fn url(&self) -> String {
        match self.source {
            Source::Url(url) => url.into(),
            Source::Base64(data) => format!("data:{};base64,{data}", self.media_type),
            Source::Text(text) => {
                format!("data:text/plain;base64,{}", BASE64_STANDARD.encode(text))
            }
        }
    }
}

/// The API in whose spelling a part that is not plain text is, if that can be told.
pub(super) fn api_of(part: &Value) -> Option<Api> {
    let kind = part["type"].as_str().unwrap_or_default();
    let has = |name| part.get(name).is_some();
    Some(match kind {
        _ if has("item")
            || kind.ends_with("put_text")
            || ["input_image", "input_file"].contains(&kind) =>
        {
            Api::Responses
        }
        _ if kind.ends_with("_url") || has("input_audio") || has("file") || kind == "refusal" => {
            Api::Chat
        }
        _ if has("source")
            || kind.contains("thinking")
            || kind.contains("tool_")
            || ["container_upload", "compaction"].contains(&kind) =>
        {
            Api::Anthropic
        }
        _ if kind.contains('-')
            || ["image", "file", "media", "reasoning", "custom"].contains(&kind) =>
        {
            Api::AiSdk
        }
        _ => return None,
    })
}

/// Whether some reasoning has Anthropic's signature, in any API's wrapping. That binds it to the prompt that it came of.
pub(crate) fn is_signed(reasoning: &Value) -> bool {
    let options = &reasoning["providerOptions"];
    reasoning["signature"].is_string()
        || reasoning["type"] == "redacted_thinking"
        || reasoning["format"]
            .as_str()
            .is_some_and(|format| format.starts_with("anthropic"))
        || ["anthropic", "bedrock"]
            .iter()
            .any(|provider| options[provider].is_object())
}
