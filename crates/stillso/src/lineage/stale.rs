//! Which sentences carry a fact, and is that fact still so?
//!
//! A text records its mentions when it is written. A read looks each one's fact up, so retiring, forgetting
//! or disabling a fact rewrites no text, and undoing that needs none rewritten back.

use std::borrow::Cow;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::ledger::Space;
use crate::model::{
    Cardinality, Fact, FactRecord, Id, Mention, MessageRecord, Number, Result, Status, each_string,
};
use crate::reconcile::{Held, has_come_to_pass};
use crate::store::Scan;

/// What stands in a prompt's history for a sentence that may not be served.
const FORGOTTEN: &str = "[forgotten]";
/// How many moves of a fact a read follows, each of which is a look-up.
const MOVES_FOLLOWED: usize = 16;

/// A sentence that should not be served as it stands.
pub(crate) struct Stale {
    pub sentence: Range<usize>,
    pub fact: Number,
    /// `None` if its fact was forgotten, disabled or has aged out, so that it is not served at all.
    pub outdated: Option<Outdated>,
    /// Somebody asked that its fact not be served.
    is_withdrawn: bool,
}

/// A value that a text holds, and that is no longer so.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Outdated {
    /// The retired fact. Or the passage or note that a reply was based on, and that has changed.
    pub fact: Id,
    /// The retired fact's text.
    pub was: String,
    /// What its slot holds now, if anything.
    pub current: Option<Value>,
}

pub(crate) fn stale(space: &Space, mentions: &[Mention]) -> Result<Vec<Stale>> {
    let mut numbers: Vec<_> = mentions.iter().map(|mention| mention.fact).collect();
    numbers.sort_unstable();
    numbers.dedup();
    let facts = space.many::<FactRecord>(&numbers)?;
    let gone =
        |mention: &&Mention| !mention.past && facts.iter().all(|fact| fact.number != mention.fact);
    let unserved = |mention: &Mention| Stale {
        sentence: mention.sentence.clone(),
        fact: mention.fact,
        outdated: None,
        is_withdrawn: false,
    };
    let mut found: Vec<_> = mentions.iter().filter(gone).map(unserved).collect();
    for mentioned in facts {
        let number = mentioned.number;
        let fact = carried_on(space, mentioned)?;
        if fact.now.misread {
            continue;
        }
        let hidden = fact.now.forgotten || fact.now.disabled;
        let retired = matches!(
            fact.status_at(space.now),
            Status::Superseded | Status::Retracted | Status::Expired
        );
        if !(hidden || retired) {
            continue;
        }
        let (again, current) = successor(space, &fact)?;
        let lapsed = has_come_to_pass(&fact);
        let outdated = Outdated {
            fact: space.id(fact.number),
            was: fact.text(),
            current,
        };
        let carried = mentions.iter().filter(|mention| mention.fact == number);
        found.extend(
            carried
                .filter(|mention| hidden || !(again || lapsed || mention.past))
                .map(|mention| Stale {
                    sentence: mention.sentence.clone(),
                    fact: fact.number,
                    outdated: (!hidden).then(|| outdated.clone()),
                    is_withdrawn: hidden,
                }),
        );
    }
    found.sort_by_key(|stale| (stale.sentence.start, stale.fact));
    found.dedup_by_key(|stale| (stale.sentence.clone(), stale.fact));
    Ok(found)
}

/// A sentence whose flag was accepted, or whose fact was filed elsewhere, carries the fact that came of it.
fn carried_on(space: &Space, mut fact: Held) -> Result<Held> {
    for _ in 0..MOVES_FOLLOWED {
        let accepted = fact.now.superseded_by.filter(|_| fact.flag.is_some());
        let next = accepted.or(fact.now.moved_to).map(|next| space.get(next));
        match next.transpose()?.flatten() {
            Some(next) => fact = next,
            None => break,
        }
    }
    Ok(fact)
}

/// Whether a retired fact's value is current again, and the value that has taken its place.
fn successor(space: &Space, fact: &Held) -> Result<(bool, Option<Value>)> {
    let scan = Scan {
        group: Some(fact.slot.group()),
        newest_first: true,
        limit: Some(64),
        ..Scan::default()
    };
    let mut live = space.list::<FactRecord>(scan)?;
    live.retain(|other| other.status_at(space.now) == Status::Active && !other.now.disabled);
    let again = live
        .iter()
        .any(|other| other.member == fact.member && other.negated == fact.negated);
    let follows = |other: &Held| {
        other.now.cardinality == Cardinality::One || fact.now.superseded_by == Some(other.number)
    };
    Ok((
        again,
        live.into_iter()
            .find(follows)
            .map(|other| other.record.value),
    ))
}

/// The part `within` of `text`, without the sentences `omitted`, which are in order.
pub(crate) fn without<'r>(
    text: &str,
    within: Range<usize>,
    omitted: impl Iterator<Item = &'r Range<usize>>,
) -> String {
    let (mut kept, mut from) = (Vec::new(), within.start);
    for range in omitted.filter(|range| range.end > within.start && range.start < within.end) {
        kept.extend(text.get(from..range.start));
        from = from.max(range.end);
    }
    kept.extend(text.get(from..within.end));
    kept.iter()
        .map(|part| part.trim())
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// A message as a prompt may hold it: without the sentences of facts that were forgotten or disabled.
pub(crate) fn as_served<'m>(
    space: &Space,
    message: &'m MessageRecord,
) -> Result<Cow<'m, Map<String, Value>>> {
    let (mut served, text) = (Cow::Borrowed(&message.message), message.text());
    for stale in stale(space, &message.mentions)? {
        let Some(sentence) = text.get(stale.sentence).filter(|_| stale.is_withdrawn) else {
            continue;
        };
        for field in ["content", "parts", "output"] {
            if let Some(content) = served.to_mut().get_mut(field) {
                each_string(content, &mut |part| {
                    *part = part.replace(sentence, FORGOTTEN)
                });
            }
        }
    }
    Ok(served)
}

/// Fills in the sentence that stated each fact.
pub(crate) fn quote<'f>(space: &Space, facts: impl Iterator<Item = &'f mut Fact>) -> Result<()> {
    let mut facts: Vec<_> = facts
        .filter(|fact| fact.id.space == space.head.space)
        .collect();
    let sources: Vec<_> = facts
        .iter()
        .filter_map(|fact| Some(fact.source?.number))
        .collect();
    for message in space.many::<MessageRecord>(&sources)? {
        let (text, stale) = (message.text(), stale(space, &message.mentions)?);
        for fact in facts
            .iter_mut()
            .filter(|fact| fact.source == Some(space.id(message.number)))
        {
            // A fact that came from an accepted flag is mentioned under the flag's number.
            let stated = || message.mentions.iter().filter(|mention| mention.stated);
            let mention = stated()
                .find(|mention| mention.fact == fact.id.number)
                .or_else(|| stated().next());
            let hides = |stale: &Stale, mention: &Mention| {
                stale.outdated.is_none()
                    && stale.sentence == mention.sentence
                    && stale.fact != fact.id.number
            };
            let mention =
                mention.filter(|mention| !stale.iter().any(|stale| hides(stale, mention)));
            fact.quote = mention
                .and_then(|mention| text.get(mention.sentence.clone()))
                .map(Into::into);
        }
    }
    Ok(())
}
