//! How does a decision become rows?
//!
//! Every write to a fact goes through here, so every one meets the same reconciler and the same gates.
//! A claim sees what earlier claims of the same write have done.

mod apply;
mod cap;
mod direct;
mod flags;
mod late_echoes;
mod mending;
mod refusals;
mod timeline;
mod vouching;

use std::collections::{BTreeMap, BTreeSet};

use jiff::tz::TimeZone;

pub(crate) use self::refusals::Refusal;
use super::Writing;
use crate::ledger::Draft;
use crate::model::{
    Action, Change, Error, Fact, FactRecord, Id, Kind, Number, Policy, Reader, Record, Result,
    Slot, Status, Time,
};
use crate::reconcile::{Held, Key, Known, rule_for};
use crate::search::{FactIndex, Handle, Sight, embedded_text};

/// How many of its own newest facts a write compares with a text, which keeps a long write linear.
const NEW_COMPARED: usize = 64;

pub(crate) struct FactsWriter<'w, 'a> {
    pub writing: Writing<'w>,
    pub draft: &'w mut Draft<'a>,
    pub policy: &'w Policy,
    pub zone: TimeZone,
    /// The import that the changes belong to.
    pub batch: Option<String>,
    index: Handle<FactIndex>,
    /// The facts that this write has made or changed, and the keys of those that are live.
    changed: BTreeMap<Number, Held>,
    filed: BTreeSet<(Key, Number)>,
    /// Those among them that were retired by a claim or by request.
    retired: Vec<Number>,
}

impl<'w, 'a> FactsWriter<'w, 'a> {
    /// Runs `work`, then embeds the new facts and puts every change into the draft.
    pub fn within<T>(
        writing: Writing<'w>,
        draft: &'w mut Draft<'a>,
        policy: &'w Policy,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let index = writing.indexes.of(draft.space, writing.notices)?;
        let zone = draft.space.zone(writing.zone)?;
        let (changed, filed) = Default::default();
        let mut writer = Self {
            writing,
            draft,
            policy,
            zone,
            batch: None,
            index,
            changed,
            filed,
            retired: Vec::new(),
        };
        let result = work(&mut writer)?;
        writer.finish().map(|()| result)
    }

    fn finish(mut self) -> Result<()> {
        self.cap_critical()?;
        let retired = std::mem::take(&mut self.retired);
        self.mark_late_echoes(&retired)?;
        let bare = |fact: &&mut Held| fact.version == 0 && fact.flag.is_none();
        let mut fresh: Vec<_> = self.changed.values_mut().filter(bare).collect();
        let vectors = self.writing.embeddings.of(
            Kind::Fact,
            &fresh
                .iter()
                .map(|fact| embedded_text(fact))
                .collect::<Vec<_>>(),
        )?;
        for (fact, vectors) in fresh.iter_mut().zip(vectors.apart()) {
            fact.vectors = vectors;
        }
        self.changed
            .into_values()
            .try_for_each(|fact| self.draft.put(fact))
    }

    /// A fact of any status, as this write has left it.
    pub fn get(&self, number: Number) -> Result<Option<Held>> {
        self.changed
            .get(&number)
            .cloned()
            .map_or_else(|| self.draft.get(number), |fact| Ok(Some(fact)))
    }

    /// So many live facts that are nearest in meaning to a text, among the newest.
    pub fn nearest(&self, text: &str, count: usize) -> Result<Vec<Held>> {
        let is_new = |fact: &&Held| fact.version == 0 && fact.now.status == Status::Active;
        let new: Vec<_> = self
            .changed
            .values()
            .rev()
            .filter(is_new)
            .take(NEW_COMPARED)
            .collect();
        let sight = Sight::of(self.now(), self.writing.scope);
        if new.is_empty() && self.index.read().newest(sight).next().is_none() {
            return Ok(Vec::new());
        }
        // The new facts are embedded here for the first time, and not again when they are stored.
        let texts = new
            .iter()
            .map(|fact| embedded_text(fact))
            .chain([text.into()]);
        let vectors = self
            .writing
            .embeddings
            .of(Kind::Fact, &texts.collect::<Vec<_>>())?
            .rows;
        let own = &vectors[new.len()];
        let mut near = self.index.read().nearest(own, sight, count)?;
        near.retain(|(_, fact)| !self.changed.contains_key(&fact.number));
        near.extend(
            vectors
                .iter()
                .zip(new)
                .map(|(vector, fact)| (vector.cosine(own), fact.clone())),
        );
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(near.into_iter().take(count).map(|(_, fact)| fact).collect())
    }

    /// The fact that a caller names, if it is in this space and in sight.
    pub fn named(&self, id: Id) -> Result<Held> {
        let fact = if id.space == self.draft.space.head.space {
            self.get(self.draft.space.fact_meant(id)?.number)?
        } else {
            None
        };
        fact.filter(|fact| self.writing.scope.sees(&fact.slot.project))
            .ok_or_else(|| Error::not_found("fact"))
    }

    pub fn view(&self, fact: &Held) -> Fact {
        Fact::new(
            self.draft.space.id(fact.number),
            self.draft.space.name(),
            fact,
            &fact.now,
            self.draft.at,
        )
    }

    pub fn change(&self, action: Action, fact: &Held, previous: Option<&Held>) -> Change {
        Change {
            action,
            fact: self.view(fact),
            previous: previous.map(|fact| self.view(fact)),
        }
    }

    pub fn is_gated(&self, slot: &Slot) -> bool {
        rule_for(self.policy, slot).is_some_and(|rule| rule.gated)
    }

    fn insert(&mut self, mut record: FactRecord) -> Held {
        (record.now.seq, record.now.since, record.now.batch) =
            (self.draft.seq, self.draft.at, self.batch.clone());
        record.reader = record.reader.or(record.source.map(|_| Reader::Nobody));
        let fact = self.draft.item(record);
        self.keep(fact)
    }

    /// Changes a fact. If its standing changes, the old one goes on record.
    fn amend(&mut self, number: Number, change: impl FnOnce(&mut FactRecord)) -> Result<Held> {
        // The index can be ahead of this write's snapshot, which then cannot commit anyway.
        let mut fact = self.get(number)?.ok_or_else(Error::stale)?;
        let before = fact.record.clone();
        change(&mut fact.record);
        if fact.record == before {
            return Ok(fact);
        }
        for key in keys(&before) {
            self.filed.remove(&(key, number));
        }
        if fact.now != before.now && before.now.seq != self.draft.seq {
            fact.earlier.push(before.now);
            (fact.now.seq, fact.now.since, fact.now.batch) =
                (self.draft.seq, self.draft.at, self.batch.clone());
        }
        Ok(self.keep(fact))
    }

    fn keep(&mut self, mut fact: Held) -> Held {
        fact.state = fact.record.state();
        if fact.state.is_live() {
            self.filed.extend(keys(&fact).map(|key| (key, fact.number)));
        }
        self.changed.insert(fact.number, fact.clone());
        fact
    }
}

fn keys(fact: &FactRecord) -> impl Iterator<Item = Key> {
    Key::all(fact)
        .into_iter()
        .chain(Key::words(fact).filter(|_| fact.flag.is_none()))
}

impl Known for FactsWriter<'_, '_> {
    fn find(&self, key: Key, limit: usize) -> Result<Vec<Held>> {
        let ours = self
            .filed
            .range((key, 0)..=(key, Number::MAX))
            .rev()
            .take(limit);
        let mut facts: Vec<_> = ours
            .filter_map(|(_, number)| self.changed.get(number).cloned())
            .collect();
        facts.extend(self.index.read().find(key, limit - facts.len(), |number| {
            self.changed.contains_key(&number)
        })?);
        Ok(facts)
    }

    fn latest(&self) -> Result<Option<Held>> {
        let index = self.index.read();
        let ours = self
            .changed
            .values()
            .rfind(|fact| fact.status_at(self.now()) == Status::Active);
        let stored = index
            .newest(Sight::new(self.now(), &None))
            .find(|number| !self.changed.contains_key(number));
        match stored.filter(|&number| ours.is_none_or(|ours| ours.number < number)) {
            Some(number) => index.get(number),
            None => Ok(ours.cloned()),
        }
    }

    fn now(&self) -> Time {
        self.draft.at
    }
}
