//! How is a fact moved to where it belongs?
//!
//! `edit` moves one, to another subject, attribute, scope, category or polarity. `alias` moves all of an entity's, and
//! sends later ones after them. Either states the fact anew, so it meets what its new slot holds, and the gates.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edit::{Changed, Edit, change_facts};
use crate::engine::Call;
use crate::model::{
    Action, Cardinality, Change, Claim, Clause, Error, Labels, Origin, Result, Status, USER,
    as_text, limits,
};
use crate::ops::given::origin;
use crate::reconcile::{
    Held, Key, Known, SAME_AS, Target, Testimony, alias_of, alias_slot, resolve,
};
use crate::text::terms::{name_key, node};
use crate::write::FactsWriter;

impl Edit {
    /// Whether it changes more than the fact's value and labels.
    pub(super) fn moves(&self, fact: &Held) -> bool {
        let differs =
            |given: &Option<String>, own: &str| given.as_ref().is_some_and(|given| given != own);
        differs(&self.subject, &fact.subject)
            || differs(&self.attribute, &fact.attribute)
            || differs(&self.scope, fact.scope.as_deref().unwrap_or_default())
            || self
                .category
                .is_some_and(|category| category != fact.category())
            || self.negated.is_some_and(|negated| negated != fact.negated)
    }

    pub(super) fn refile(
        &self,
        call: &Call,
        writer: &mut FactsWriter,
        old: Held,
        labels: Labels,
    ) -> Result<Vec<Change>> {
        let scope = self
            .scope
            .clone()
            .or(old.scope.clone())
            .filter(|scope| !scope.trim().is_empty());
        [&self.subject, &self.attribute, &scope]
            .into_iter()
            .try_for_each(|name| limits::optional_name("a name", name))?;
        if old.slot.keyed {
            return Err(Error::invalid(
                "a key has only a value",
                "`put` it under the right key, and `delete` this one.",
            ));
        }
        if !matches!(
            old.status_at(writer.now()),
            Status::Active | Status::Scheduled
        ) {
            return Err(Error::conflict(
                "the fact is not current",
                "Edit the current one, or `resolve` a flag.",
            ));
        }
        let attribute = self
            .attribute
            .clone()
            .filter(|attribute| *attribute != old.attribute);
        let mut testimony = Testimony {
            at: writer.now(),
            origin: origin(call, None, Origin::Stated)?,
            actor: call.caller.actor.clone(),
            labels,
            respells: true,
            vouched: false,
            undated: false,
            ..Testimony::of(&old)
        };
        testimony.source = old.source.filter(|_| self.value.is_none());
        testimony.claim.category = self.category.or(Some(old.category()));
        let target = match old.slot.statement && attribute.is_none() {
            true => self.as_statement(writer, &old, &mut testimony.claim)?,
            false => {
                let subject = self.subject.clone().unwrap_or(old.subject.clone());
                let negated = self.negated.unwrap_or(old.negated);
                // The speaker's clause would go on saying what was corrected.
                let is_reworded = subject != old.subject
                    || attribute.is_some()
                    || negated != old.negated
                    || self.value.is_some();
                testimony.cardinality = testimony.cardinality.filter(|_| attribute.is_none());
                testimony.project =
                    testimony
                        .project
                        .or(call.scope.project.clone().filter(|_| old.personal));
                testimony.claim = Claim {
                    personal: attribute.is_none().then_some(old.personal),
                    subject: Some(subject),
                    attribute: attribute.or(Some(old.attribute.clone())),
                    value: self.value.clone().or(testimony.claim.value),
                    clause: testimony.claim.clause.filter(|_| !is_reworded),
                    cues: Vec::new(),
                    scope,
                    negated,
                    ..testimony.claim
                };
                resolve(writer, writer.policy, &testimony, None)?
                    .ok_or_else(|| Error::internal("no slot"))?
            }
        };
        let changes = writer.refile(old, testimony, &target, true)?;
        match &changes[0] {
            Change { fact, .. }
                if self
                    .category
                    .is_some_and(|category| category != fact.category) =>
            {
                Err(Error::invalid(
                    "its attribute settles that fact's category",
                    "Give it another `attribute` too.",
                ))
            }
            _ => Ok(changes),
        }
    }

    /// The slot of a statement that stays one.
    fn as_statement(&self, writer: &FactsWriter, old: &Held, claim: &mut Claim) -> Result<Target> {
        if self.negated == Some(true) || self.scope.as_ref().is_some_and(|scope| !scope.is_empty())
        {
            return Err(Error::invalid(
                "a statement says that in its own words",
                "Give its words as `value`, or give it an `attribute`.",
            ));
        }
        if let Some(value) = &self.value {
            claim.clause = Some(Clause {
                text: as_text(value).into(),
                says_more: true,
            });
            claim.value = Some(value.clone());
        }
        let mut target = Target::slot_of(old);
        if let Some(category) = self.category {
            (target.slot.attribute, target.attribute) =
                (category.name().into(), category.name().into());
        }
        let subject = self.subject.as_ref().unwrap_or(&old.subject);
        Ok(target.about(
            alias_of(subject, |key| writer.find(key, 1))?
                .as_ref()
                .unwrap_or(subject),
        ))
    }
}

/// Say that two names mean one entity. The facts about `entity` move to `same_as`, where the later of two values holds,
/// and either name finds them from then on. `undo` takes it back.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Alias {
    /// The name that gives way.
    pub entity: String,
    /// The name that facts are filed under. `user` is the user.
    pub same_as: String,
}

impl Alias {
    /// Files what is known of `entity` under `same_as`.
    pub fn new(entity: impl Into<String>, same_as: impl Into<String>) -> Self {
        Self {
            entity: entity.into(),
            same_as: same_as.into(),
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Changed> {
        limits::name("`entity`", &self.entity)?;
        limits::name("`same_as`", &self.same_as)?;
        if call.caller.is_model {
            return Err(Error::forbidden(
                "a model cannot join two entities",
                "Ask the user to run `stillso alias`.",
            ));
        }
        change_facts(call, |writer| {
            let (key, name) = (
                name_key(&self.entity),
                alias_of(&self.same_as, |key| writer.find(key, 1))?,
            );
            let name = name.unwrap_or(self.same_as.clone());
            if key == USER || key == name_key(&name) {
                return Err(Error::invalid(
                    "that name cannot give way",
                    "It is the user's, or `same_as` leads back to it. Swap the two.",
                ));
            }
            let mut facts = writer.find(Key::subject(node(&key)), limits::BATCH + 1)?;
            limits::within("the entity's facts", facts.len(), limits::BATCH)?;
            let slot = alias_slot(&self.entity);
            facts.retain(|fact| {
                fact.slot.subject == key
                    && fact.slot != slot
                    && matches!(
                        fact.status_at(writer.now()),
                        Status::Active | Status::Scheduled
                    )
            });
            let testimony = Testimony {
                claim: Claim {
                    value: Some(name.as_str().into()),
                    ..Claim::default()
                },
                at: writer.now(),
                actor: call.caller.actor.clone(),
                cardinality: Some(Cardinality::One),
                ..Testimony::default()
            };
            let target = Target {
                slot,
                subject: self.entity.clone(),
                attribute: SAME_AS.into(),
                ..Target::default()
            };
            let mut changes = vec![writer.state(&testimony, &target)?];
            if changes[0].action == Action::Flagged {
                return Ok(changes);
            }
            facts.sort_by_key(|fact| (fact.confirmed_at, fact.number));
            for fact in facts {
                let target = Target::slot_of(&fact).about(&name);
                let testimony = writer.restating(&fact, &target)?;
                changes.extend(writer.refile(fact, testimony, &target, false)?);
            }
            Ok(changes)
        })
    }
}
