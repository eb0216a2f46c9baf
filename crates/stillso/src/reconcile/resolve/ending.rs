//! Which fact does a claim end, by the words that it uses?

use serde_json::Value;

use super::{Resolver, Target};
use crate::model::{Act, Category, FactRecord, Result, Slot, USER, as_text};
use crate::reconcile::keys::signature;
use crate::reconcile::matching::{Likeness, may_end, names_value};
use crate::reconcile::{Held, Key, member_key};
use crate::text::terms::{is_within, name_key, node, occurrences, term_set};
use crate::text::vocabulary::{attribute_key, common_of, core_name};

/// How well a fact's subject and scope agree with a claim's. The best comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Agreement {
    Loose,
    Exact,
}

/// How a retraction that names no held value reaches a fact. The surest comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Route {
    Subject,
    SlotWords,
    Slot,
}

impl Resolver<'_> {
    fn agrees(&self, fact: &FactRecord, own: &Slot) -> Option<Agreement> {
        let (held, personal) = (&fact.slot, |slot: &Slot| {
            common_of(slot).is_some_and(|c| c.is_personal())
        });
        if !own.scope.is_empty() && !held.scope.is_empty() && own.scope != held.scope {
            return None;
        }
        match (
            held.subject == self.key,
            self.claim.subject.is_some() && self.key != USER,
        ) {
            (true, _) => Some(Agreement::Exact),
            (false, true) => {
                let (name, slot) = (term_set(core_name(&self.key)), signature(held));
                // In "we renamed billing to ledger", the old value can be read as the subject.
                (held.subject == USER && is_within(&name, &slot)
                    || name == term_set(&as_text(&fact.value)))
                .then_some(Agreement::Loose)
            }
            (false, false) => {
                let same = held.attribute == own.attribute && held.attribute == "name";
                let is_of_a_thing =
                    !personal(own) || self.claim.category == Some(Category::Project);
                ((same || !personal(held) && is_of_a_thing) && self.testimony.speaker.is_none())
                    .then_some(Agreement::Loose)
            }
        }
    }

    /// The fact that holds the value which the claim ends.
    pub(super) fn by_value(&self, old: &Value, own: &Target) -> Result<Option<Target>> {
        let (words, corrects) = (
            term_set(&as_text(old)),
            matches!(self.claim.act, Act::Correct | Act::Void),
        );
        let member = member_key(old, None, false);
        let keys = [
            Key::slot(&own.slot),
            Key::member(&own.slot, &member),
            Key::subject(node(&self.key)),
        ];
        let rank = |fact: Held| {
            let (same, named, agrees) = (
                fact.slot == own.slot,
                names_value(old, &fact),
                self.agrees(&fact, &own.slot),
            );
            let shared = signature(&fact.slot)
                .iter()
                .filter(|word| signature(&own.slot).contains(word))
                .count();
            // "I don't like tea" ends only a liking, and "not a good swimmer" is not "not a swimmer".
            let denial = self.claim.negated && self.claim.old.is_none();
            let meant = |name: &String| attribute_key(name) == fact.slot.attribute;
            let allowed = if denial {
                (same || self.claim.alternatives.iter().any(meant)) && named >= Likeness::Part
            } else {
                may_end(self.attribute.as_deref(), corrects, &fact)
                    || (named == Likeness::Exact && self.claim.alternatives.iter().any(meant))
            };
            let counts = named > Likeness::None && agrees.is_some() && allowed && !fact.negated;
            counts.then_some(((same, agrees, named, shared), fact))
        };
        let facts = self.reachable(
            keys.into_iter()
                .chain([Key::value(node(&as_text(old)))])
                .chain(Self::words(&words)),
        )?;
        Ok(Target::best(facts.into_iter().filter_map(rank)))
    }

    /// What a retraction ends when it names no held value: a slot, or a thing.
    pub(super) fn removed(&self, own: &Target) -> Result<Option<Target>> {
        let named = self.claim.value.as_ref().map(as_text);
        let words = named
            .as_deref()
            .map_or_else(|| signature(&own.slot), term_set);
        let keys = [Key::slot(&own.slot)]
            .into_iter()
            .chain(Self::words(&words));
        let rank = |fact: Held| {
            let (slot, kept) = (
                signature(&fact.slot),
                !may_end(
                    self.attribute.as_deref(),
                    self.claim.act == Act::Void,
                    &fact,
                ),
            );
            let rank = match named.as_deref() {
                _ if fact.slot.statement || kept || self.agrees(&fact, &own.slot).is_none() => {
                    return None;
                }
                None if fact.slot == own.slot && self.attribute.is_some() => Route::Slot,
                Some(name)
                    if attribute_key(name) == fact.slot.attribute
                        && fact.slot.subject == self.key =>
                {
                    Route::Slot
                }
                _ if slot == words => Route::SlotWords,
                Some(name) if core_name(&name_key(name)) == core_name(&fact.slot.subject) => {
                    Route::Subject
                }
                None if self.attribute.is_none() && fact.slot.subject == self.key => Route::Subject,
                _ => return None,
            };
            Some((rank, fact))
        };
        let of_name = named.as_deref().map(|name| Slot {
            attribute: attribute_key(name),
            ..own.slot.clone()
        });
        let facts = self.reachable(
            keys.chain(of_name.as_ref().map(Key::slot))
                .chain([Key::subject(node(&self.key))]),
        )?;
        Ok(Target::best(facts.into_iter().filter_map(rank)))
    }

    /// What was just said, for "that was never true". A sentence with a subject of its own means something else.
    pub(super) fn taken_back(&self, sentence: &str) -> Result<Option<Target>> {
        let points = ["that", "this", "it"]
            .iter()
            .any(|word| !occurrences(sentence, word).is_empty());
        let earlier = |fact: &Held| points && fact.source != self.testimony.source;
        let brief = term_set(sentence).len() <= 4;
        Ok(self.recent()?.filter(earlier).map(if brief {
            Target::naming
        } else {
            Target::guessing
        }))
    }
}
