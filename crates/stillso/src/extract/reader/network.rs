//! What does the reader's network see in a window?
//!
//! One pass of the tuned encoder gives each word a state, and small heads read those. The heads on words and
//! sentences say what is worth keeping, and find each claim's anchor: its value or key. The heads on claims run once
//! for each anchor, and find the rest. The judge's heads read a held fact beside some words.
//! This mirrors `reader/network.py`.

use std::ops::Range;
use std::sync::LazyLock;

use stillso_simd::{Stack, gelu};

use super::window::Excerpt;
use crate::extract::tensors::{Linear, Tensors, greatest};
use crate::model::{Act, Category, Result, Wish};
use crate::providers::{MiniLm, WIDTH, mean};

const LAYERS: usize = 6;
const EVEN: f32 = 0.5;
/// The width of what is known of a word beside an anchor.
const PAIR: usize = 192;
/// A word's distance from an anchor falls into the first of these that it does not pass.
const DISTANCES: [usize; 9] = [0, 1, 2, 3, 4, 6, 9, 14, 22];
const ACTS: [Act; 8] = [
    Act::Assert,
    Act::Change,
    Act::Correct,
    Act::Retract,
    Act::Void,
    Act::Past,
    Act::Future,
    Act::Hedged,
];

static NETWORK: LazyLock<Network> = LazyLock::new(Network::new);

struct Network {
    stack: Stack,
    positions: Vec<f32>,
    parts: Vec<f32>,
    shapes: Vec<f32>,
    tags: Linear,
    kept: Linear,
    moods: Linear,
    frames: Linear,
    of_word: Linear,
    of_anchor: Linear,
    distances: Vec<f32>,
    betweens: Vec<f32>,
    roles: Linear,
    clause: Linear,
    claim: Linear,
    act: Linear,
    attribute: Linear,
    category: Linear,
    flags: Linear,
    bearing: Linear,
    verdict: Linear,
    ends: Linear,
    attributes: Vec<String>,
}

impl Network {
    fn new() -> Self {
        let tensors = Tensors::new(include_bytes!("../../../data/reader.safetensors"));
        Self {
            stack: tensors.stack("encoder", LAYERS),
            positions: tensors.floats("encoder.positions"),
            parts: tensors.floats("encoder.parts"),
            shapes: tensors.floats("encoder.shapes"),
            tags: tensors.linear("tags"),
            kept: tensors.linear("kept"),
            moods: tensors.linear("moods"),
            frames: tensors.linear("frames"),
            of_word: tensors.linear("of_word"),
            of_anchor: tensors.linear("of_anchor"),
            distances: tensors.floats("distances"),
            betweens: tensors.floats("betweens"),
            roles: tensors.linear("roles"),
            clause: tensors.linear("clause"),
            claim: tensors.linear("claim"),
            act: tensors.linear("act"),
            attribute: tensors.linear("attribute"),
            category: tensors.linear("category"),
            flags: tensors.linear("flags"),
            bearing: tensors.linear("bearing"),
            verdict: tensors.linear("verdict"),
            ends: tensors.linear("ends"),
            attributes: tensors.names,
        }
    }
}

/// An even chance.
pub(super) const LIKELY: f32 = 0.5;

/// The chances that a sentence does each of these.
pub(super) struct Moods {
    /// It states something worth keeping.
    pub lasts: f32,
    /// That is a rule, or a project's decision.
    pub rules: f32,
    /// It asserts something in earnest, lasting or not.
    pub states: f32,
    /// It changes or ends something.
    pub shifts: f32,
    /// It is not in English.
    pub foreign: f32,
}

/// The chances that a turn sets up a frame that lasts, sets one up for the next turn, or ends one.
pub(super) struct Framing {
    pub lasting: f32,
    pub next: f32,
    pub ends: f32,
    /// And that it asks each of these of the memory.
    pub wishes: [(Wish, f32); 3],
}

/// The chances of a word's place in an anchor.
pub(super) struct WordTag {
    pub inside: f32,
    /// It is more likely the first word of one than a later word.
    pub begins: bool,
    /// It is more likely a value than the cue of a claim with none, as "quit" is in "I quit".
    pub is_value: bool,
    /// It is in a clause that is worth keeping.
    pub kept: f32,
}

/// The greatest of some chance among a run's words.
pub(super) fn best(run: &[WordTag], chance: fn(&WordTag) -> f32) -> f32 {
    run.iter().map(chance).fold(0.0, f32::max)
}

/// The part that a word plays in a claim, beside being its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SpanRole {
    Subject = 1,
    Attribute,
    Scope,
    Old,
}

/// What a claim's attribute may be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Common(&'static str),
    /// The sentence's own words name it.
    Open,
    /// The sentence leaves it to what is known, as "make it 10" does.
    Unsaid,
    /// No slot would say what the clause says.
    None,
}

/// What is seen of one claim.
pub(super) struct Marks {
    /// For each word, the chance of no role and of each [`SpanRole`].
    pub roles: Vec<Vec<f32>>,
    /// For each word, the log odds that it is in the claim's clause.
    pub clause: Vec<f32>,
    /// These two have the likeliest first.
    pub acts: Vec<(Act, f32)>,
    pub classes: Vec<(Class, f32)>,
    pub category: Category,
    pub many: bool,
    /// The chance that it denies its value.
    pub negated: f32,
    pub also: bool,
    /// It takes its meaning from the question.
    pub replies: bool,
}

/// The states of a window's words, one after another.
pub(super) struct Seen(Vec<f32>);

impl Seen {
    pub fn new(model: &MiniLm, window: &Excerpt) -> Result<Self> {
        let net = &*NETWORK;
        let mut tokens = model.look_up(
            &window
                .tokens
                .iter()
                .map(|token| token.id)
                .collect::<Vec<_>>(),
        )?;
        for (state, token) in tokens.chunks_mut(WIDTH).zip(&window.tokens) {
            let shapes = net
                .shapes
                .chunks(WIDTH)
                .zip(token.shape)
                .filter_map(|(row, is_so)| is_so.then_some(row));
            for row in shapes.chain([&net.parts[token.part as usize * WIDTH..]]) {
                state.iter_mut().zip(row).for_each(|(state, x)| *state += x);
            }
        }
        let states = net
            .stack
            .apply(tokens, &net.positions, &[window.tokens.len()]);
        Ok(Self(
            window
                .words
                .iter()
                .flat_map(|word| mean(&states, word.tokens.clone()))
                .collect(),
        ))
    }

    pub fn moods(&self, sentence: &Range<usize>) -> Moods {
        let [lasts, rules, states, shifts, foreign] =
            NETWORK.moods.chances(&mean(&self.0, sentence.clone()));
        Moods {
            lasts,
            rules,
            states,
            shifts,
            foreign,
        }
    }

    pub fn framing(&self, words: Range<usize>) -> Framing {
        let [lasting, next, ends, keep_out, unsay, forget] =
            NETWORK.frames.chances(&mean(&self.0, words));
        Framing {
            lasting,
            next,
            ends,
            wishes: [
                (Wish::KeepOut, keep_out),
                (Wish::Unsay, unsay),
                (Wish::Forget, forget),
            ],
        }
    }

    /// The chances that the words `said` replace, end and repeat the fact whose words are `held`.
    pub fn bearing(&self, held: Range<usize>, said: Range<usize>) -> [f32; 3] {
        let (held, said) = (mean(&self.0, held), mean(&self.0, said));
        let both = held.iter().zip(&said).map(|(a, b)| a * b).collect();
        let mut bearing = NETWORK.bearing.apply(&[held, said, both].concat());
        gelu(&mut bearing);
        let chances = NETWORK.verdict.choice(&bearing);
        std::array::from_fn(|at| chances[at])
    }

    /// The chance that a word names something that is over.
    pub fn ending(&self, word: usize) -> f32 {
        let [chance] = NETWORK.ends.chances(&self.0[word * WIDTH..][..WIDTH]);
        chance
    }

    pub fn tags(&self) -> Vec<WordTag> {
        let tag = |word: &[f32]| {
            let (chances, [kept]) = (NETWORK.tags.choice(word), NETWORK.kept.chances(word));
            let [outside, value, more_value, cue, more_cue] = std::array::from_fn(|at| chances[at]);
            let (begins, is_value) = (
                value + cue > more_value + more_cue,
                value + more_value >= cue + more_cue,
            );
            WordTag {
                inside: 1.0 - outside,
                begins,
                is_value,
                kept,
            }
        };
        self.0.chunks(WIDTH).map(tag).collect()
    }

    /// Marks the claim of each of `anchors`, which were found in `sentence` or in its question.
    pub fn label(&self, sentence: &Range<usize>, anchors: &[Range<usize>]) -> Vec<Marks> {
        let net = &*NETWORK;
        let words: Vec<_> = self
            .0
            .chunks(WIDTH)
            .map(|word| net.of_word.apply(word))
            .collect();
        let label = |anchor: &Range<usize>| {
            let state = mean(&self.0, anchor.clone());
            let own = net.of_anchor.apply(&state);
            let pairs: Vec<_> = words
                .iter()
                .enumerate()
                .map(|(at, word)| pair(word, &own, place(at, anchor, anchors)))
                .collect();
            let around = if sentence.contains(&anchor.start) {
                sentence
            } else {
                anchor
            };
            let pooled = [
                state,
                mean(&self.0, around.clone()),
                greatest(&pairs[around.clone()]),
            ]
            .concat();
            let mut claim = net.claim.apply(&pooled);
            gelu(&mut claim);
            let [many, negated, also, replies] = net.flags.chances(&claim);
            Marks {
                roles: pairs.iter().map(|pair| net.roles.choice(pair)).collect(),
                clause: pairs
                    .iter()
                    .flat_map(|pair| net.clause.apply(pair))
                    .collect(),
                acts: ranked(ACTS, net.act.choice(&claim)),
                classes: ranked(
                    net.attributes.iter().map(|name| class(name)),
                    net.attribute.choice(&claim),
                ),
                category: ranked(Category::ALL, net.category.choice(&claim))[0].0,
                many: many > EVEN,
                negated,
                also: also > EVEN,
                replies: replies > EVEN,
            }
        };
        anchors.iter().map(label).collect()
    }
}

/// The rows for how far a word is from the anchor, and for how many anchors lie between. Each tells its side too.
fn place(at: usize, anchor: &Range<usize>, anchors: &[Range<usize>]) -> (usize, usize) {
    let is_after = at >= anchor.end;
    let distance = if is_after {
        at - anchor.end + 1
    } else {
        anchor.start.saturating_sub(at)
    };
    let lies_between = |other: &&Range<usize>| match is_after {
        true => (anchor.end..=at).contains(&other.start),
        false => at < other.end && other.end <= anchor.start,
    };
    let far = DISTANCES.iter().filter(|&&limit| distance > limit).count();
    let between = anchors.iter().filter(lies_between).count().min(2);
    (
        2 * far + usize::from(is_after),
        2 * between + usize::from(is_after),
    )
}

fn pair(word: &[f32], anchor: &[f32], (distance, between): (usize, usize)) -> Vec<f32> {
    let (distance, between) = (
        &NETWORK.distances[distance * PAIR..],
        &NETWORK.betweens[between * PAIR..],
    );
    let sum = |at: usize| {
        word[at] + anchor[at] + word[PAIR + at] * anchor[PAIR + at] + distance[at] + between[at]
    };
    let mut pair: Vec<_> = (0..PAIR).map(sum).collect();
    gelu(&mut pair);
    pair
}

fn class(name: &'static str) -> Class {
    match name {
        "*" => Class::Open,
        "_" => Class::Unsaid,
        "-" | "instruction" => Class::None,
        name => Class::Common(name),
    }
}

fn ranked<T>(names: impl IntoIterator<Item = T>, chances: Vec<f32>) -> Vec<(T, f32)> {
    let mut pairs: Vec<_> = names.into_iter().zip(chances).collect();
    pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
    pairs
}
