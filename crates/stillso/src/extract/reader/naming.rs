//! Does a claim have a slot, and which?
//!
//! A wrong slot with one value retires a true fact, and a wrong one with many only files the speaker's words under a
//! poor heading. So the first takes more certainty than the second, and with too little there is no slot.

use std::ops::Range;

use super::network::{Class, Marks, SpanRole};
use super::spans;
use super::window::Excerpt;
use crate::model::{Act, Cardinality, Category, Voice};
use crate::text::normalize::{Shape, shape};
use crate::text::vocabulary::{Common, attribute_key, common};

/// The least chance that some slot says what the clause does. Told text is mostly tidy, and wants its slots.
const SLOTTED: f32 = 0.4;
const SLOTTED_IF_TOLD: f32 = 0.05;
/// The least chance of a person's attribute at which a claim may replace their home, name or job, and not only flag it.
const SURE_TO_RETIRE: f32 = 0.6;
/// The least chance of an attribute that holds one value, and of one that holds many.
const SURE_OF_ONE: f32 = 0.5;
const SURE_OF_MANY: f32 = 0.15;
/// The least chance of another attribute that is worth trying on the slots that are filled. A change must replace
/// something, so it tries more of them.
const WORTH_TRYING: f32 = 0.15;
const WORTH_TRYING_FOR_A_CHANGE: f32 = 0.02;

pub(super) struct Naming {
    /// `None` when the sentence does not say, or the network is not sure.
    pub attribute: Option<String>,
    pub common: Option<&'static Common>,
    /// The sentence's own words for it.
    pub words: Option<String>,
    pub alternatives: Vec<String>,
    pub cardinality: Cardinality,
    /// The attribute is sure enough for the claim to retire what its slot holds.
    pub may_retire: bool,
}

pub(super) fn naming(
    window: &Excerpt,
    labels: &Marks,
    anchor: &Range<usize>,
    subject: Option<&Range<usize>>,
    voice: Voice,
) -> Naming {
    let (value, has_subject) = (window.phrase(anchor), subject.is_some());
    let worded = |needed: bool| {
        let runs = spans::playing(window, labels, SpanRole::Attribute, anchor, needed);
        (!runs.is_empty()).then(|| {
            runs.iter()
                .map(|run| window.phrase(run))
                .collect::<Vec<_>>()
                .join(" ")
        })
    };
    let (act, guessed) = (labels.acts[0].0, worded(true));
    let name = |class: Class| match class {
        // "Time: 9" says too little, when nothing says what it is the time of.
        Class::Common(name) if !has_subject && common(name).is_some_and(Common::needs_subject) => {
            guessed.clone()
        }
        Class::Common(name) => Some(name.to_owned()).filter(|name| suits(name, value)),
        Class::Open => guessed.clone(),
        Class::Unsaid | Class::None => None,
    };
    let cardinality = |name: &str| match common(name) {
        Some(common) => common.cardinality,
        None if labels.many => Cardinality::Many,
        None => Cardinality::One,
    };
    let shifts = act.replaces() || act.removes();
    // Given that the claim has a slot at all, which is it?
    let slotted = 1.0 - chance_of(labels, Class::None);
    let sure = |&(class, chance): &(Class, f32)| {
        let name = name(class)?;
        let least = if cardinality(&name) == Cardinality::One && act == Act::Assert {
            SURE_OF_ONE
        } else {
            SURE_OF_MANY
        };
        (chance >= least * slotted).then_some((name, chance))
    };
    // The network wavers between "lead" and "director", but "the director of Acme" must have one slot whoever that is.
    let is_plain = voice == Voice::Told && has_subject && slotted >= SLOTTED;
    let spelt_out = worded(false)
        .filter(|name| is_plain && common(&attribute_key(name)).is_none())
        .map(|name| (name, slotted));
    let chosen = spelt_out
        .clone()
        .filter(|_| subject.is_some_and(|subject| is_a_title(window, labels, anchor, subject)))
        .or_else(|| labels.classes.iter().find_map(sure))
        .or(spelt_out)
        .filter(|_| has_slot(labels, slotted, voice));
    // An open attribute is spelt out by the sentence, so a slot of that name is the one that it means.
    let may_retire = chosen.as_ref().is_none_or(|(name, chance)| {
        !common(name).is_some_and(Common::is_personal) || *chance >= SURE_TO_RETIRE
    });
    let attribute = chosen.map(|(name, _)| name);

    let words = if attribute == guessed {
        guessed.clone()
    } else {
        worded(false)
    };
    let least = if shifts {
        WORTH_TRYING_FOR_A_CHANGE
    } else {
        WORTH_TRYING
    };
    let others = labels
        .classes
        .iter()
        .take_while(|(_, chance)| *chance > least)
        .filter_map(|other| name(other.0));
    Naming {
        alternatives: others
            .chain(words.clone())
            .filter(|other| Some(other) != attribute.as_ref())
            .collect(),
        common: attribute.as_deref().and_then(common),
        cardinality: cardinality(attribute.as_deref().unwrap_or_default()),
        attribute,
        words,
        may_retire,
    }
}

/// Whether the attribute's words lead to the subject, as in "the director of Acme".
fn is_a_title(
    window: &Excerpt,
    labels: &Marks,
    anchor: &Range<usize>,
    subject: &Range<usize>,
) -> bool {
    let [words] = &spans::playing(window, labels, SpanRole::Attribute, anchor, false)[..] else {
        return false;
    };
    let between = (words.end..subject.start).map(|at| window.word(at));
    between
        .filter(|word| !word.eq_ignore_ascii_case("the"))
        .eq(["of"])
}

fn chance_of(labels: &Marks, wanted: Class) -> f32 {
    labels
        .classes
        .iter()
        .find(|(class, _)| *class == wanted)
        .map_or(0.0, |(_, chance)| *chance)
}

/// Whether the sentence names a slot, given the chance that one would say what its clause does.
fn has_slot(labels: &Marks, slotted: f32, voice: Voice) -> bool {
    let is_verbatim = matches!(labels.category, Category::Instruction | Category::Todo);
    let least = if is_verbatim {
        SURE_TO_RETIRE
    } else if voice == Voice::Told {
        SLOTTED_IF_TOLD
    } else {
        SLOTTED
    };
    labels.classes[0].0 != Class::Unsaid && slotted >= least
}

/// Whether a value has the shape that the attribute's values have.
fn suits(attribute: &str, value: &str) -> bool {
    match attribute {
        "phone number" => !value.contains(char::is_alphabetic) || shape(value) == Shape::Phone,
        "email" => value.contains('@'),
        "location" | "lives in" | "born in" => !matches!(shape(value), Shape::Date | Shape::Clock),
        _ => true,
    }
}
