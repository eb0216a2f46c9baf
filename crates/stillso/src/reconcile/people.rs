//! Who is "my brother Sam"?
//!
//! Such words say two things: who the brother is, and something about him. He is known by his name from then on,
//! unless the speaker already has another Sam.

use super::{Key, Known, Testimony};
use crate::model::{Cardinality, Category, Claim, Result, Slot, USER, as_text};
use crate::text::terms::{name_key, node};
use crate::text::vocabulary::{attribute_key, is_relation};

/// More people than this seldom share a name in one life.
const NAMESAKES: usize = 8;

/// The testimony's claim, after the claim of who its subject is if it says that too.
pub(crate) fn introduced(known: &dyn Known, testimony: &Testimony) -> Result<Vec<Claim>> {
    let claim = testimony.claim.clone();
    let parts = claim
        .subject
        .as_deref()
        .and_then(|subject| subject.split_once(' '))
        .map(|(relation, rest)| {
            (
                relation,
                rest.trim_start_matches("named ")
                    .trim_start_matches("called "),
            )
        });
    let Some((relation, name)) = parts.filter(|(relation, name)| {
        is_relation(&relation.to_lowercase())
            && name.starts_with(char::is_uppercase)
            && !name.contains(['\'', '’'])
    }) else {
        return Ok(vec![claim]);
    };
    let (relation, speaker) = (
        relation.to_lowercase(),
        name_key(testimony.speaker.as_deref().unwrap_or(USER)),
    );
    let role = Slot {
        subject: speaker,
        attribute: attribute_key(&relation),
        ..Slot::default()
    };
    let holders = known.find(Key::value(node(name)), NAMESAKES)?;
    let is_anothers = holders.iter().all(|fact| fact.slot != role)
        && holders
            .iter()
            .any(|fact| is_relation(&fact.slot.attribute) && as_text(&fact.value) == name);
    let name = if is_anothers {
        format!("{name} ({relation})")
    } else {
        name.to_owned()
    };
    let who = Claim {
        attribute: Some(relation),
        value: Some(name.as_str().into()),
        category: Some(Category::Profile),
        cardinality: Cardinality::Many,
        personal: Some(true),
        unsure: true,
        quote: claim.quote.clone(),
        ..Claim::default()
    };
    Ok(vec![
        who,
        Claim {
            subject: Some(name),
            owned: false,
            ..claim
        },
    ])
}
