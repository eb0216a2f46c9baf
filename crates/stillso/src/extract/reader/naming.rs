//! Does a claim have a slot, and which?
//!
//! A wrong slot with one value retires a true fact, and a wrong one with many only files the speaker's words under a
//! poor heading. So the first takes more certainty than the second, and with too little there is no slot.

use std::ops::Range;

use super::network::{Class, SpanRole, Verdicts};
use super::spans;
use super::window::Excerpt;
use crate::model::{Act, Cardinality, Category};
use crate::text::normalize::{Shape, shape};
use crate::text::vocabulary::{Common, common};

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
}

pub(super) fn naming(
    window: &Excerpt,
    labels: &Verdicts,
    anchor: &Range<usize>,
    value: Option<&str>,
    has_subject: bool,
) -> Naming {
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
    let is_sure = |name: &str, chance: f32| {
        chance
            >= if cardinality(name) == Cardinality::One && act == Act::Assert {
                SURE_OF_ONE
            } else {
                SURE_OF_MANY
            }
    };
    let is_verbatim = matches!(labels.category, Category::Instruction | Category::Todo);
    let (likeliest, chance) = labels.classes[0];
    let ruled_out = match likeliest {
        Class::Unsaid => true,
        Class::None => is_verbatim || chance > 1.0 - SURE_OF_MANY,
        _ => is_verbatim && chance < SURE_OF_ONE,
    };
    let sure = |&(class, chance): &(Class, f32)| name(class).filter(|name| is_sure(name, chance));
    let attribute = labels.classes.iter().find_map(sure).filter(|_| !ruled_out);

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
    }
}

/// Whether a value has the shape that the attribute's values have.
fn suits(attribute: &str, value: Option<&str>) -> bool {
    match (attribute, value) {
        ("phone number", Some(value)) => {
            !value.contains(char::is_alphabetic) || shape(value) == Shape::Phone
        }
        ("email", Some(value)) => value.contains('@'),
        ("location" | "lives in" | "born in", Some(value)) => {
            !matches!(shape(value), Shape::Date | Shape::Clock)
        }
        _ => true,
    }
}
