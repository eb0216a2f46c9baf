//! What does the built-in model make of a text?
//!
//! One pass gives the text's embedding and each word's state. A text gets the same result whatever shares its
//! batch. The reader is the same network with other
//! layers, and borrows this one's tokenizer and token embeddings.

mod files;
mod weights;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rayon::prelude::*;

use tokenizers::{Encoding, Tokenizer};

use self::weights::Weights;

use super::{Embedder, ModelSource, cores};
use crate::model::{Error, ErrorCode, Result};

/// The width of one layer's states, and of the embedding.
pub(crate) const WIDTH: usize = 384;

/// Keeps a vector of zeros from being divided by zero.
const LEAST_LENGTH: f32 = 1e-9;

/// Short texts go through the model together up to so many tokens, so that they share one read of its weights.
/// With more, their states no longer stay in the processor's cache.
const BATCH_TOKENS: usize = 48;
/// A text's tokens take far more memory than the text, so only so many texts' are held.
const TOKENIZED_AT_ONCE: usize = 1024;
/// No text needs more bytes than this to fill the model's 512 positions.
const MOST_BYTES: usize = 8192;

/// The built-in embedder, all-MiniLM-L6-v2. It loads on first use, and its clones share it.
#[derive(Clone)]
pub struct MiniLm(Arc<Lazy>);

struct Lazy {
    source: ModelSource,
    loaded: OnceLock<Parts>,
    loading: Mutex<()>,
}

struct Parts {
    weights: Weights,
    tokenizer: Tokenizer,
}

pub(crate) struct Encoded {
    /// Of length one.
    pub vector: Vec<f32>,
    pub words: Vec<Word>,
}

/// A word or a punctuation mark.
pub(crate) struct Word {
    pub range: Range<usize>,
    /// The last layer's, averaged over the word's pieces.
    pub state: Vec<f32>,
}

/// A word or a punctuation mark, as tokens.
pub(crate) struct Spelt {
    pub range: Range<usize>,
    pub tokens: Vec<u32>,
}

impl MiniLm {
    /// Loads the model on first use, after one download of 24 MB.
    pub fn new(source: ModelSource) -> Self {
        Self(Arc::new(Lazy {
            source,
            loaded: OnceLock::new(),
            loading: Mutex::new(()),
        }))
    }

    pub(crate) fn is_loaded(&self) -> bool {
        self.0.loaded.get().is_some()
    }

    fn loaded(&self) -> Result<&Parts> {
        if let Some(loaded) = self.0.loaded.get() {
            return Ok(loaded);
        }
        let _alone = self.0.loading.lock();
        match self.0.loaded.get() {
            Some(loaded) => Ok(loaded),
            None => files::load(&self.0.source).map(|loaded| self.0.loaded.get_or_init(|| loaded)),
        }
    }

    pub(crate) fn encode(&self, text: &str) -> Result<Encoded> {
        self.loaded()?.encode(text)
    }

    /// What `keep` makes of each text as it is encoded. All of their words' states would not fit in memory.
    pub(crate) fn encode_each<T: Send>(
        &self,
        texts: &[&str],
        keep: impl Fn(&str, Encoded) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.loaded()?.run(texts, |text, tokens, states| {
            keep(text, Encoded::new(text, tokens, states))
        })
    }

    /// The words of a text, with no marks of its start and end.
    pub(crate) fn spell(&self, text: &str) -> Result<Vec<Spelt>> {
        let encoding = self
            .loaded()?
            .tokenizer
            .encode(text, false)
            .map_err(broken)?;
        let spelt = |(range, pieces)| Spelt {
            range,
            tokens: Vec::from(&encoding.get_ids()[pieces]),
        };
        Ok(words(text, &encoding).into_iter().map(spelt).collect())
    }

    /// The word that a token is, if it is a whole one.
    pub(crate) fn whole_word(&self, token: u32) -> Result<Option<String>> {
        let is_word =
            |word: &String| word.len() > 2 && word.bytes().all(|it| it.is_ascii_lowercase());
        Ok(self.loaded()?.tokenizer.id_to_token(token).filter(is_word))
    }

    /// Every token's embedding, as a row of bytes. All have one scale.
    pub(crate) fn token_bytes(&self) -> Result<&[u8]> {
        Ok(self.loaded()?.weights.token_bytes())
    }

    /// The tokens' embeddings, one after another.
    pub(crate) fn look_up(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        Ok(self.loaded()?.weights.look_up(tokens))
    }
}

impl Embedder for MiniLm {
    fn id(&self) -> &str {
        "all-MiniLM-L6-v2"
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        self.loaded()?.run(texts, |_, _, states| embedding(states))
    }
}

fn broken(cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorCode::ModelUnavailable,
        format!("the built-in model failed: {cause}"),
        "Run `stillso doctor`.",
    )
}

impl Parts {
    fn tokenize(&self, text: &str) -> Result<Encoding> {
        self.tokenizer
            .encode(&text[..text.floor_char_boundary(MOST_BYTES)], true)
            .map_err(broken)
    }

    fn encode(&self, text: &str) -> Result<Encoded> {
        let tokens = self.tokenize(text)?;
        Ok(Encoded::new(
            text,
            &tokens,
            &self.weights.run(&[tokens.get_ids()]),
        ))
    }

    /// What `keep` makes of each text, its tokens and their states.
    fn run<T: Send>(
        &self,
        texts: &[&str],
        keep: impl Fn(&str, &Encoding, &[f32]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let run = |batch: &[(&str, Encoding)]| {
            let tokens: Vec<_> = batch.iter().map(|(_, tokens)| tokens.get_ids()).collect();
            let (states, mut end) = (self.weights.run(&tokens), 0);
            let kept = |(text, tokens): &(&str, Encoding)| {
                let start = end;
                end += tokens.len() * WIDTH;
                keep(text, tokens, &states[start..end])
            };
            batch.iter().map(kept).collect::<Vec<_>>()
        };
        if let [only] = texts {
            return Ok(run(&[(only, self.tokenize(only)?)]));
        }
        cores().run(|| {
            let mut kept = Vec::with_capacity(texts.len());
            for texts in texts.chunks(TOKENIZED_AT_ONCE) {
                let tokenized = texts
                    .par_iter()
                    .map(|&text| Ok((text, self.tokenize(text)?)));
                let tokenized: Vec<_> = tokenized.collect::<Result<_>>()?;
                kept.par_extend(batches(&tokenized).into_par_iter().flat_map_iter(run));
            }
            Ok(kept)
        })
    }
}

fn batches<'a, 't>(mut texts: &'a [(&'t str, Encoding)]) -> Vec<&'a [(&'t str, Encoding)]> {
    // A few texts are sooner done on a core each.
    let tokens: usize = texts.iter().map(|(_, tokens)| tokens.len()).sum();
    let most = (tokens / rayon::current_num_threads()).min(BATCH_TOKENS);
    let mut batches = Vec::new();
    while !texts.is_empty() {
        let mut total = 0;
        let fitting = texts.iter().take_while(|(_, tokens)| {
            total += tokens.len();
            total <= most
        });
        let batch;
        (batch, texts) = texts.split_at(fitting.count().max(1));
        batches.push(batch);
    }
    batches
}

impl Encoded {
    fn new(text: &str, tokens: &Encoding, states: &[f32]) -> Self {
        let word = |(range, pieces)| Word {
            range,
            state: mean(states, pieces),
        };
        Self {
            vector: embedding(states),
            words: words(text, tokens).into_iter().map(word).collect(),
        }
    }
}

fn embedding(states: &[f32]) -> Vec<f32> {
    let mut vector = mean(states, 0..states.len() / WIDTH);
    let length = vector
        .iter()
        .map(|x| x * x)
        .sum::<f32>()
        .sqrt()
        .max(LEAST_LENGTH);
    vector.iter_mut().for_each(|x| *x /= length);
    vector
}

/// Each word's bytes, and its places among the tokens.
fn words(text: &str, encoding: &Encoding) -> Vec<(Range<usize>, Range<usize>)> {
    let (offsets, mut words, mut at) = (encoding.get_offsets(), Vec::new(), 0);
    for word in encoding.get_word_ids().chunk_by(|a, b| a == b) {
        let pieces = at..at + word.len();
        at = pieces.end;
        let range = offsets[pieces.start].0..offsets[pieces.end - 1].1;
        if word[0].is_some() && text.get(range.clone()).is_some_and(|word| !word.is_empty()) {
            words.push((range, pieces));
        }
    }
    words
}

/// The mean of some rows of states.
pub(crate) fn mean(layer: &[f32], tokens: Range<usize>) -> Vec<f32> {
    let (mut sum, share) = (vec![0.0; WIDTH], 1.0 / tokens.len() as f32);
    for token in layer[tokens.start * WIDTH..tokens.end * WIDTH].chunks(WIDTH) {
        sum.iter_mut()
            .zip(token)
            .for_each(|(sum, x)| *sum += x * share);
    }
    sum
}

#[cfg(test)]
mod tests {
    use rten::{Model, Value};
    use stillso_simd::dot;

    use super::*;

    #[test]
    fn a_text_gets_the_same_vector_in_any_batch() {
        let model = MiniLm::new(crate::support::models());
        let texts: Vec<_> = (0..24)
            .map(|n| "The ferry leaves. ".repeat(n % 5) + &"x".repeat(n))
            .collect();
        let alone: Vec<_> = texts
            .iter()
            .map(|text| model.encode(text).unwrap().vector)
            .collect();
        assert_eq!(
            model
                .embed(&texts.iter().map(String::as_str).collect::<Vec<_>>())
                .unwrap(),
            alone
        );
    }

    #[test]
    fn the_states_are_those_of_a_general_runtime_on_the_same_file() {
        let source = crate::support::models();
        let (ours, theirs) = (
            files::load(&source).unwrap(),
            Model::load(source.read(&files::GRAPH).unwrap()).unwrap(),
        );
        let node = |name: &str| theirs.node_id(name).unwrap();
        for text in [
            "",
            "Where do I live?",
            "青禾书店 opens at 9:30.",
            &"The ferry leaves Bergen at noon. ".repeat(30),
        ] {
            let tokens = ours
                .tokenizer
                .encode(text, true)
                .unwrap()
                .get_ids()
                .to_vec();
            let count = tokens.len();
            let columns = [
                tokens.iter().map(|&id| id as i32).collect(),
                vec![1; count],
                vec![0; count],
            ];
            let inputs = ["input_ids", "attention_mask", "token_type_ids"]
                .into_iter()
                .zip(columns);
            let inputs = inputs.map(|(name, column)| {
                (
                    node(name),
                    Value::from_shape([1, count], column).unwrap().into(),
                )
            });
            let output = theirs
                .run(inputs.collect(), &[node("last_hidden_state")], None)
                .unwrap()
                .remove(0);
            let (ours, theirs) = (
                ours.weights.run(&[&tokens]),
                output.into_shape_vec::<f32, 3>().unwrap().1,
            );
            // A last bit can round a state to another byte, so no two runtimes agree exactly.
            let cosine = dot(&ours, &theirs) / (dot(&ours, &ours) * dot(&theirs, &theirs)).sqrt();
            assert!(cosine > 0.99, "{cosine} for {count} tokens");
        }
    }
}
