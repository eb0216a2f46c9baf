//! Which attributes does a question ask about?
//!
//! "Where am I based?" asks for `lives in`. This is a small head on the embedder's own pass, so a recall encodes its
//! question once and never loads the reader. `reader/questions.py` trains it.

use std::sync::LazyLock;

use super::tensors::{Linear, Tensors, greatest, sigmoid};
use crate::providers::Word;

/// A smaller chance changes no ranking.
const WORTH_LISTING: f32 = 0.03;

struct AskingHead {
    project: Linear,
    ask: Linear,
    names: Vec<String>,
}

static HEAD: LazyLock<AskingHead> = LazyLock::new(|| {
    let tensors = Tensors::new(include_bytes!("../../data/questions.safetensors"));
    AskingHead {
        project: tensors.linear("project"),
        ask: tensors.linear("ask"),
        names: tensors.names,
    }
});

/// The common attributes that a question may be about, or `profile`, each with its chance.
pub(crate) fn asks(words: &[Word]) -> Vec<(&'static str, f32)> {
    if words.is_empty() {
        return Vec::new();
    }
    let projected: Vec<_> = words
        .iter()
        .map(|word| HEAD.project.apply(&word.state))
        .collect();
    let pooled: Vec<_> = greatest(&projected)
        .into_iter()
        .map(|x| x.max(0.0))
        .collect();
    let chances = HEAD.ask.apply(&pooled).into_iter().map(sigmoid);
    HEAD.names
        .iter()
        .map(String::as_str)
        .zip(chances)
        .filter(|&(_, chance)| chance > WORTH_LISTING)
        .collect()
}
