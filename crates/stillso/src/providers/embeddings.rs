//! How are texts embedded through OpenAI's Embeddings API?
//!
//! Each text gets one vector of unit length, in order, or the call fails. A text that is too long for the model is
//! embedded in parts, never cut.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde_json::{Value, json};

use super::client::{Client, Protocol};
use super::failure::{failed, misshapen};
use super::vectors::pool;
use super::{Embedder, Endpoint};
use crate::model::Result;

/// OpenAI takes 2,048, but their vectors would make a reply of over 100 MB.
const BATCH_TEXTS: usize = 256;
/// OpenAI takes 300,000 tokens a request, and a token is at least a byte.
const BATCH_BYTES: usize = 300_000;
/// A text so short is not too long for any model, whatever the server says.
const SHORT_TEXT: usize = 128;

/// A model behind an OpenAI-compatible embeddings API.
pub struct OpenAiEmbeddings {
    id: String,
    client: Client,
    batch: AtomicUsize,
    dimension: OnceLock<usize>,
}

impl OpenAiEmbeddings {
    /// Makes no request until the model is first used.
    pub fn new(endpoint: Endpoint) -> Self {
        Self {
            id: format!("openai:{}", endpoint.model),
            client: Client::new(endpoint, Protocol::OpenAi),
            batch: BATCH_TEXTS.into(),
            dimension: OnceLock::new(),
        }
    }

    /// Embeds one batch, by halves if the server finds it too large.
    fn request(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        // The API refuses an empty string.
        let input: Vec<_> = texts
            .iter()
            .map(|text| if text.is_empty() { " " } else { text })
            .collect();
        let body = json!({"model": self.client.endpoint.model, "input": input});
        let rejection = match self.client.post("embeddings", &body)? {
            Ok(reply) => return self.vectors(&reply, texts.len()),
            Err(rejection) => rejection,
        };
        match texts {
            [text] if rejection.is_too_long() && text.len() > SHORT_TEXT => {
                let (first, second) = text.split_at(text.floor_char_boundary(text.len() / 2));
                Ok(vec![pool(
                    [self.request(&[first])?, self.request(&[second])?].concat(),
                )])
            }
            [_, _, ..] if rejection.is_too_long() || rejection.is_about_request() => {
                let (first, second) = texts.split_at(texts.len().div_ceil(2));
                let vectors = [self.request(first)?, self.request(second)?].concat();
                if rejection.mentions(&["batch"]) && !rejection.mentions(&["too large to process"])
                {
                    self.batch.fetch_min(first.len(), Relaxed);
                }
                Ok(vectors)
            }
            _ => Err(rejection.into()),
        }
    }

    fn vectors(&self, reply: &Value, count: usize) -> Result<Vec<Vec<f32>>> {
        let rows = reply["data"]
            .as_array()
            .filter(|rows| rows.len() == count)
            .ok_or_else(misshapen)?;
        let mut vectors = vec![Vec::new(); count];
        for (place, row) in rows.iter().enumerate() {
            let index = row["index"].as_u64().map_or(place, |index| index as usize);
            let vector = numbers(&row["embedding"]).ok_or_else(misshapen)?;
            if vector.len() != *self.dimension.get_or_init(|| vector.len()) {
                return Err(failed(
                    "the provider's vectors differ in length",
                    "Check that it serves one model.",
                ));
            }
            *vectors
                .get_mut(index)
                .filter(|slot| slot.is_empty())
                .ok_or_else(misshapen)? = pool([vector]);
        }
        Ok(vectors)
    }
}

fn numbers(list: &Value) -> Option<Vec<f32>> {
    let finite = |number: &Value| {
        number
            .as_f64()
            .map(|number| number as f32)
            .filter(|number| number.is_finite())
    };
    list.as_array()
        .filter(|list| !list.is_empty())?
        .iter()
        .map(finite)
        .collect()
}

impl Embedder for OpenAiEmbeddings {
    fn id(&self) -> &str {
        &self.id
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let mut vectors = Vec::with_capacity(texts.len());
        while vectors.len() < texts.len() {
            let (rest, mut bytes) = (&texts[vectors.len()..], 0);
            let fitting = rest
                .iter()
                .take(self.batch.load(Relaxed))
                .take_while(|text| {
                    bytes += text.len();
                    bytes <= BATCH_BYTES
                });
            vectors.extend(self.request(&rest[..fitting.count().max(1)])?);
        }
        Ok(vectors)
    }
}
