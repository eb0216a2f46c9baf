//! Where does a claim go that has no slot?
//!
//! It is a statement: its clause is its value, among the others of its subject and category. No alias applies to
//! that slot, and it always holds many values, so one statement never displaces another by being there.

use super::{Resolver, Target};
use crate::model::{Act, Cardinality, Category, Result, Slot, USER, as_text};
use crate::reconcile::matching::{Likeness, names_value};
use crate::reconcile::{Held, Key};
use crate::text::terms::{is_within, node, term_set};
use crate::text::wording::denies;

impl Resolver<'_> {
    pub(super) fn statement(&self) -> Target {
        let category = self.claim.category.unwrap_or_default();
        let personal = self
            .claim
            .personal
            .unwrap_or(category != Category::Instruction);
        let slot = Slot {
            project: self
                .testimony
                .project
                .clone()
                .filter(|_| !(personal && self.key == USER)),
            subject: self.key.clone(),
            attribute: category.name().into(),
            statement: true,
            ..Slot::default()
        };
        Target {
            slot,
            subject: self.subject.clone(),
            attribute: category.name().into(),
            personal,
            ..Target::default()
        }
    }

    /// Whether the claim would replace, end or dispute something in that slot.
    pub(super) fn contests(&self, target: &Target) -> Result<bool> {
        let differs = |fact: &Held| {
            let is_same = self
                .claim
                .value
                .as_ref()
                .is_some_and(|value| names_value(value, fact) == Likeness::Exact);
            fact.now.cardinality == Cardinality::One && !is_same
        };
        Ok(target.named.is_some() || self.current([Key::slot(&target.slot)])?.iter().any(differs))
    }

    /// The filled slot whose subject and attribute a told clause spells out: it says nothing else beside its value, or the reader
    /// found that attribute too. The reader was not sure that it has a slot, or that it is meant, but the space is.
    pub(super) fn spelt_out(&self, clause: &str) -> Result<Option<Target>> {
        let value = self.claim.value.as_ref().map(as_text).unwrap_or_default();
        if self.testimony.overheard || value.is_empty() || denies(clause) {
            return Ok(None);
        }
        let beside = term_set(&format!("{} {value} current name now", self.subject));
        let mut said = term_set(clause);
        said.retain(|word| !beside.contains(word));
        let is_named = |fact: &Held| {
            let mut words = term_set(&format!("{} {}", fact.attribute, fact.slot.scope));
            words.retain(|word| !beside.contains(word));
            let is_read_so = self.attribute.as_ref() == Some(&fact.slot.attribute)
                && self.claim.scope.is_none()
                && !self.claim.unsure;
            !fact.slot.statement
                && fact.now.cardinality == Cardinality::One
                && !words.is_empty()
                && (words == said || is_read_so && is_within(&words, &said))
        };
        let held = self.reachable([Key::subject(node(&self.key))])?;
        Ok(held
            .into_iter()
            .find(is_named)
            .map(|fact| Target::slot_of(&fact)))
    }

    /// The fact that already says all that the claim's clause does, as "pet: dog named Rex" does of "my dog".
    pub(super) fn repeated(&self, clause: &str) -> Result<Option<Held>> {
        let key = self.claim.value.as_ref().map(as_text).unwrap_or_default();
        let (said, key_words) = (term_set(clause), term_set(&key));
        let keys = [Key::value(node(&key))]
            .into_iter()
            .chain(Self::words(&key_words));
        let says_it = |fact: &Held| {
            let text = fact.text();
            let is_rule = |category| category == Some(Category::Instruction);
            fact.slot.subject == self.key
                && is_rule(Some(fact.category())) == is_rule(self.claim.category)
                && is_within(&said, &term_set(&text))
                && denies(&text) == denies(clause)
        };
        let is_plain = self.claim.act == Act::Assert && self.claim.valid_from.is_none();
        Ok(self
            .reachable(keys)?
            .into_iter()
            .rfind(|fact| is_plain && says_it(fact)))
    }
}
