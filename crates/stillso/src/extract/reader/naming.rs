//! Which attribute does a claim have, and how many values does it take?

use std::ops::Range;

use super::Parser;
use crate::extract::network::{Labels, Role};
use crate::model::Cardinality;
use crate::text::normalize::{Shape, shape};
use crate::text::terms::{is_within, occurrences, term_set};
use crate::text::vocabulary::{Common, common, is_relation};

pub(super) struct Naming {
    /// `None` when the sentence does not say.
    pub attribute: Option<String>,
    pub common: Option<&'static Common>,
    /// The sentence's own words for it.
    pub words: Option<String>,
    pub alternatives: Vec<String>,
    pub cardinality: Cardinality,
}

impl Naming {
    /// Whether a span only repeats the attribute, as "home" does in "my home is in Oslo".
    pub fn covers(&self, span: &str) -> bool {
        let names = self.common.filter(|common| !common.is_generic()).map_or(&[][..], |common| &common.names);
        let placed = self.common.is_some_and(|common| common.is_personal() || common.name == "deliver to");
        placed && is_within(&term_set(span), names) && !is_relation(span)
    }
}

/// Whether a value can be one of that attribute.
fn suits(attribute: &str, value: Option<&str>) -> bool {
    match (attribute, value) {
        ("phone number", Some(value)) => !value.contains(char::is_alphabetic) || shape(value) == Shape::Phone,
        ("email", Some(value)) => value.contains('@'),
        ("location" | "lives in" | "born in", Some(value)) => !matches!(shape(value), Shape::Date | Shape::Clock),
        _ => true,
    }
}

impl Parser<'_> {
    pub(super) fn naming(
        &self,
        labels: &Labels,
        anchor: &Range<usize>,
        value: Option<&str>,
        has_subject: bool,
    ) -> Naming {
        let classes: Vec<_> = labels.attributes.iter().filter(|(class, _)| suits(class, value)).take(4).collect();
        let guessed = self.span(labels, Role::Attribute, anchor, true);
        let words =
            if classes[0].0 == "*" { guessed.clone() } else { self.span(labels, Role::Attribute, anchor, false) };
        let name = |class: &'static str, words: &Option<String>| match class {
            "*" => words.clone(),
            "_" => None,
            class => Some(class.to_owned()),
        };
        let best =
            classes.iter().find(|(class, _)| *class != "*" || words.is_some()).and_then(|best| name(best.0, &words));
        // Between two personal attributes that the network weighs, the one that the sentence spells out wins.
        let weighed =
            |spelled: &&Common| classes.iter().any(|(class, chance)| *class == spelled.name && *chance > 0.02);
        let personal = best.as_deref().and_then(common).is_some_and(Common::is_personal);
        let spelled = self.spelled(anchor).filter(|spelled| personal && spelled.is_personal()).filter(weighed);
        let best = spelled.map(|spelled| spelled.name.to_owned()).or(best);
        // "Time: 9" says too little, when the words name what it is the time of.
        let generic = best.as_deref().and_then(common).filter(|common| common.is_generic());
        let thin = !has_subject && generic.is_some_and(|common| !["uses", "hosted on"].contains(&common.name));
        // A preference between variants of one thing is that thing's slot.
        let variant = value.filter(|_| best.as_deref() == Some("prefers")).and_then(|value| value.split_once(' '));
        let variant = variant.map(|(_, thing)| thing.to_owned()).filter(|thing| !thing.contains(' '));
        let single = variant.is_some() || thin || !labels.many;
        let attribute = variant.or(guessed.clone().filter(|_| thin)).or(best);

        let least = if labels.acts[0].0.replaces() || labels.acts[0].0.removes() { 0.02 } else { 0.15 };
        let others = classes.iter().filter(|(_, chance)| *chance > least).filter_map(|other| name(other.0, &guessed));
        let alternatives = others.chain(words.clone()).filter(|other| Some(other) != attribute.as_ref()).collect();
        let common = attribute.as_deref().and_then(common);
        let cardinality = match common {
            Some(common) => common.cardinality,
            None if single || attribute.as_deref().is_some_and(|words| self.is_definite(words, anchor)) => {
                Cardinality::One
            }
            None => Cardinality::Many,
        };
        Naming { attribute, common, words, alternatives, cardinality }
    }

    /// The common attribute that "my home is…" names.
    fn spelled(&self, anchor: &Range<usize>) -> Option<&'static Common> {
        let before = self.text[..self.bytes(anchor).start].to_lowercase();
        let (_, noun) = before.strip_suffix(" is ")?.rsplit_once("my ")?;
        common(noun)
    }

    /// "My dentist is…" says that there is one. "My friend…" does not.
    fn is_definite(&self, noun: &str, anchor: &Range<usize>) -> bool {
        let before = &self.text[..self.bytes(anchor).start];
        let owned = ["my", "our", "the"].iter().flat_map(|word| occurrences(before, &format!("{word} {noun}"))).next();
        let linked = owned.is_some_and(|noun| (1..=3).contains(&before[noun.end..].split_whitespace().count()));
        let several = noun.ends_with('s') || noun.split(' ').any(|word| is_relation(word) && word != "doctor");
        linked && !several
    }
}
