//! What does the network see at once?
//!
//! A few consecutive sentences, after the little that gives them their sense: the question that they answer, or in a
//! long turn its opening, which says whether the rest was pasted. `reader/windows.py` builds the same input.
//!
//! ```text
//! [CLS] Any allergies? [SEP] Just shellfish. Can you plan Friday's dinner? [SEP]
//! ```

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::extract::Turn;
use crate::model::Result;
use crate::providers::{MiniLm, Spelt};
use crate::text::sentences::Sentence;
use crate::text::terms::term;

/// Bytes of whole sentences, of the turn's opening, and of the question's end.
const WINDOW: usize = 520;
const OPENING: usize = 100;
const QUESTION: usize = 160;
/// The most tokens that the network takes.
const POSITIONS: usize = 256;
/// Two words begin alike if they share so many letters.
const ALIKE: usize = 4;
const CLS: u32 = 101;
const SEP: u32 = 102;

/// What a token is a part of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Segment {
    Text,
    Question,
    Opening,
    /// The fact that the judge is shown.
    Held,
}

pub(super) struct Token {
    pub id: u32,
    pub part: Segment,
    /// What the tokenizer drops: a first capital, a later one, no space before it, a line break before it. Last, for
    /// the judge, whether the other text has a word that begins alike.
    pub shape: [bool; 5],
}

pub(super) struct ExcerptWord {
    /// In [`Excerpt::text`].
    pub range: Range<usize>,
    pub tokens: Range<usize>,
}

pub(super) struct Excerpt {
    /// The question, a line break, and the sentences.
    pub text: String,
    pub tokens: Vec<Token>,
    pub words: Vec<ExcerptWord>,
    /// How many of the words are the question's.
    pub asked: usize,
    /// Where the sentences start, in `text` and in the turn.
    starts: (usize, usize),
}

/// Consecutive sentences, packed into windows.
pub(super) fn pack(mut sentences: &[Sentence]) -> Vec<&[Sentence]> {
    let mut windows = Vec::new();
    while let Some(first) = sentences.first() {
        let fitting = sentences
            .iter()
            .take_while(|sentence| sentence.range.end - first.range.start <= WINDOW);
        let window;
        (window, sentences) = sentences.split_at(fitting.count().max(1));
        windows.push(window);
    }
    windows
}

impl Excerpt {
    /// The bytes `stretch` of a turn, with what it needs from before.
    pub fn new(model: &MiniLm, turn: &Turn, stretch: Range<usize>, is_first: bool) -> Result<Self> {
        let question = if is_first { turn.question } else { "" };
        let question =
            &question[question.ceil_char_boundary(question.len().saturating_sub(QUESTION))..];
        let text = &turn.text[stretch.clone()];
        let mut window = Self::empty(question, text, stretch.start);
        if is_first {
            window.push(model, question, Segment::Question, "")?;
        } else {
            let opening = &turn.text[..turn.text.floor_char_boundary(OPENING)];
            window.push(model, opening, Segment::Opening, "")?;
        }
        window.asked = window.words.len();
        window.push(model, text, Segment::Text, "")?;
        Ok(window)
    }

    /// A held fact, in the place of a question, and the words that may bear on it.
    pub fn beside(model: &MiniLm, held: &str, words: &str) -> Result<Self> {
        let mut window = Self::empty(held, words, 0);
        window.push(model, held, Segment::Held, words)?;
        window.asked = window.words.len();
        window.push(model, words, Segment::Text, held)?;
        Ok(window)
    }

    fn empty(question: &str, text: &str, start: usize) -> Self {
        Self {
            text: format!("{question}\n{text}"),
            tokens: vec![Token {
                id: CLS,
                part: Segment::Text,
                shape: [false; 5],
            }],
            words: Vec::new(),
            asked: 0,
            starts: (question.len() + 1, start),
        }
    }

    fn push(&mut self, model: &MiniLm, text: &str, part: Segment, other: &str) -> Result<()> {
        let others = other.split(|letter: char| !letter.is_alphanumeric());
        let others: Vec<_> = others
            .filter(|word| word.chars().count() > 1)
            .map(beginning)
            .collect();
        let (before, offset) = (
            self.tokens.len(),
            if part == Segment::Text {
                self.starts.0
            } else {
                0
            },
        );
        for Spelt { range, tokens } in model.spell(text)? {
            let (shape, start) = (shape(text, &range, &others), self.tokens.len());
            if start + tokens.len() >= POSITIONS {
                break;
            }
            self.tokens
                .extend(tokens.into_iter().map(|id| Token { id, part, shape }));
            if part != Segment::Opening {
                // The tokenizer drops an accent that is written after its letter.
                let end = text.len()
                    - text[range.end..]
                        .trim_start_matches(is_combining_mark)
                        .len();
                let range = range.start + offset..end + offset;
                self.words.push(ExcerptWord {
                    range,
                    tokens: start..self.tokens.len(),
                });
            }
        }
        if self.tokens.len() > before {
            self.tokens.push(Token {
                id: SEP,
                part,
                shape: [false; 5],
            });
        }
        Ok(())
    }

    /// The words of one of its sentences, given by its bytes in the turn.
    pub fn words_of(&self, sentence: &Range<usize>) -> Range<usize> {
        let from = |byte: usize| {
            let byte = byte - self.starts.1 + self.starts.0;
            self.words.partition_point(|word| word.range.start < byte)
        };
        from(sentence.start)..from(sentence.end)
    }

    /// A word, or nothing past the last.
    pub fn word(&self, at: usize) -> &str {
        self.words
            .get(at)
            .map_or("", |word| &self.text[word.range.clone()])
    }

    pub fn bytes(&self, run: &Range<usize>) -> Range<usize> {
        self.words[run.start].range.start..self.words[run.end - 1].range.end
    }

    pub fn phrase(&self, run: &Range<usize>) -> &str {
        &self.text[self.bytes(run)]
    }

    pub fn question(&self) -> &str {
        &self.text[..self.starts.0 - 1]
    }

    /// Whether a word that says something is in both the held fact and the words beside it.
    pub fn is_shared(&self, at: usize) -> bool {
        let [.., is_in_both] = self.tokens[self.words[at].tokens.start].shape;
        is_in_both && term(self.word(at)).is_some()
    }

    /// Whether no space parts a word from the one before.
    pub fn is_glued(&self, at: usize) -> bool {
        at > 0
            && self
                .words
                .get(at)
                .is_some_and(|word| word.range.start == self.words[at - 1].range.end)
    }
}

fn beginning(word: &str) -> String {
    word.to_lowercase().chars().take(ALIKE).collect()
}

fn shape(text: &str, word: &Range<usize>, others: &[String]) -> [bool; 5] {
    let (before, letters) = (&text[..word.start], || text[word.clone()].chars());
    let gap = &before[before.trim_end().len()..];
    [
        letters().take(1).any(char::is_uppercase),
        letters().skip(1).any(char::is_uppercase),
        !before.is_empty() && gap.is_empty(),
        gap.contains('\n'),
        !others.is_empty() && others.contains(&beginning(&text[word.clone()])),
    ]
}
