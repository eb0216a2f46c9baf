//! Which turns go in which call?
//!
//! Every byte of a turn that is not blank is in exactly one piece, and each call leaves room for its reply.

use unicode_segmentation::UnicodeSegmentation;

use super::Turn;
use crate::providers::estimate_tokens;

pub(super) const LEAST_CONTEXT: usize = 2048;
/// The instructions, the schema and the chat template.
pub(super) const FIXED_TOKENS: usize = 1300;
/// A piece's number, date and punctuation.
const PIECE_TOKENS: usize = 40;
/// The longest reply that most hosted models can write.
const LONGEST_REPLY: usize = 16_384;

/// A turn, or a part of one that is too long for a call.
pub(super) struct Piece<'a> {
    pub turn: Turn<'a>,
    /// The turn's place among those given.
    pub index: usize,
    pub offset: usize,
    pub text: &'a str,
}

impl Piece<'_> {
    pub fn as_recent(&self) -> String {
        format!("{}: {}", self.turn.speaker.unwrap_or("user"), self.text)
    }
}

/// How a model's context is shared out, in tokens.
pub(super) struct Budget {
    pub context: usize,
    pub surroundings: usize,
    turns: usize,
}

impl Budget {
    pub fn new(context: usize) -> Self {
        let surroundings = (context / 8).min(4096);
        let free = context
            .max(LEAST_CONTEXT)
            .saturating_sub(FIXED_TOKENS + surroundings);
        // Claims quote their turns, so a reply is often twice as long as they are.
        Self {
            context,
            surroundings,
            turns: (free / 3).min(LONGEST_REPLY / 2),
        }
    }

    /// Room to reason and to answer, but not for a small model to repeat itself until its context is full.
    pub fn reply(&self, user: &str, pieces: &[Piece]) -> usize {
        let said: usize = pieces.iter().map(|piece| tokens(piece.text)).sum();
        let room = self
            .context
            .saturating_sub(FIXED_TOKENS + estimate_tokens(user))
            .max(256);
        ((self.context / 4).min(LONGEST_REPLY / 2) + 6 * said)
            .min(LONGEST_REPLY)
            .min(room)
    }

    pub fn batches<'a>(&self, turns: &[Turn<'a>]) -> Vec<Vec<Piece<'a>>> {
        let (mut batches, mut used) = (Vec::<Vec<Piece>>::new(), 0);
        for (index, &turn) in turns.iter().enumerate() {
            let overhead = PIECE_TOKENS + turn.speaker.map_or(0, tokens);
            let mut offset = 0;
            while !turn.text[offset..].trim_start().is_empty() {
                let text = head(
                    &turn.text[offset..],
                    self.turns.saturating_sub(overhead).max(64),
                );
                let (piece, cost) = (
                    Piece {
                        turn,
                        index,
                        offset,
                        text,
                    },
                    overhead + tokens(text),
                );
                match batches.last_mut().filter(|_| used + cost <= self.turns) {
                    Some(batch) => batch.push(piece),
                    None => {
                        batches.push(vec![piece]);
                        used = 0;
                    }
                }
                used += cost;
                offset += text.len();
            }
        }
        batches
    }
}

/// A text's tokens once it is a JSON string.
pub(super) fn tokens(text: &str) -> usize {
    estimate_tokens(&serde_json::Value::from(text).to_string())
}

/// The longest start of `text` that fits `room`, ending with a sentence if it can, or else with a word.
pub(super) fn head(text: &str, room: usize) -> &str {
    let upto = |end: usize| &text[..text.floor_char_boundary(end)];
    // A token is estimated at four bytes at most.
    let (mut fits, mut too_long) = (0, text.len().min(4 * room) + 1);
    if text.len() < too_long && tokens(text) <= room {
        return text;
    }
    while too_long - fits > 1 {
        let middle = fits.midpoint(too_long);
        *(if tokens(upto(middle)) <= room {
            &mut fits
        } else {
            &mut too_long
        }) = middle;
    }
    let most = upto(fits);
    let sentence = most
        .split_sentence_bound_indices()
        .last()
        .map(|(start, _)| start);
    let word = most.rfind(char::is_whitespace);
    [sentence, word]
        .into_iter()
        .flatten()
        .find(|end| *end > most.len() / 4)
        .map_or(most, upto)
}
