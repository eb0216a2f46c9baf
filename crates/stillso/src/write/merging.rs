//! How do one space's items become another's?
//!
//! Each gets a new number, and so does every reference to it. Texts and history are copied as they are. Current facts are
//! stated again, as and when they were last said, so the reconciler and the gates decide between the two memories.

use std::collections::HashMap;

use super::{FactsWriter, Writing};
use crate::ledger::{Draft, Raw, Space};
use crate::model::{
    ArtifactRecord, Change, ChunkRecord, DecisionRecord, DocumentRecord, Error, FactRecord, Id,
    Item, Kind, Labels, MarkerRecord, Mention, MessageRecord, NoteRecord, Number, Policy, Proposal,
    Record, Result, SessionRecord, SettingsRecord, Single, State, Status,
};
use crate::reconcile::{Held, Target, Testimony};
use crate::store::{Scan, States};

/// Drafts all of `from` into the draft's space, and gives what became of its current facts.
pub(crate) fn merge_into(
    writing: Writing,
    draft: &mut Draft,
    policy: &Policy,
    from: &Space,
) -> Result<Vec<Change>> {
    let mut moving = Moving {
        from,
        numbers: HashMap::new(),
        sessions: HashMap::new(),
        outdone: Vec::new(),
    };
    let (mut copied, mut current) = (Vec::new(), Vec::new());
    from.walk_rows(Scan::kept(), |row| {
        let raw = from.unseal(&row)?;
        match raw.kind {
            Kind::Actor | Kind::Reply | Kind::Summary | Kind::Settings => {}
            Kind::Fact
                if matches!(
                    raw.record::<FactRecord>()?.status_at(from.now),
                    Status::Active | Status::Scheduled
                ) =>
            {
                current.push(raw.typed()?)
            }
            Kind::Marker if draft.space.at::<MarkerRecord>(&raw.place()?)?.is_some() => {}
            _ => {
                moving.numbers.insert(raw.number, draft.reserve());
                copied.push(raw);
            }
        }
        Ok(true)
    })?;
    for raw in copied.iter().filter(|raw| raw.kind == Kind::Session) {
        moving.name_session(writing, draft.space, raw.record::<SessionRecord>()?.name)?;
    }
    let changes = FactsWriter::within(writing, draft, policy, |writer| {
        moving.restate(writer, current)
    })?;
    copied
        .into_iter()
        .try_for_each(|raw| moving.copy(writing, draft, raw))?;
    take_settings(draft, from).map(|()| changes)
}

struct Moving<'a> {
    from: &'a Space<'a>,
    /// Each item's new number.
    numbers: HashMap<Number, Number>,
    /// The new name of each session whose own is taken.
    sessions: HashMap<String, String>,
    /// The documents that go into history, as their names are taken.
    outdone: Vec<Number>,
}

impl Moving<'_> {
    fn name_session(&mut self, writing: Writing, into: &Space, name: String) -> Result<()> {
        let is_taken = |space: &Space, name: &str| {
            space
                .at::<SessionRecord>(&SessionRecord::named(name))
                .map(|it| it.is_some())
        };
        if is_taken(into, &name)? {
            let mut free = format!("{name} (merged)");
            while is_taken(into, &free)? || is_taken(self.from, &free)? {
                free += "+";
            }
            writing.notices.add("Both users had a session of one name. The one that moved now ends in \"(merged)\".");
            self.sessions.insert(name, free);
        }
        Ok(())
    }

    fn restate(&mut self, writer: &mut FactsWriter, mut facts: Vec<Held>) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        facts.sort_by_key(|fact| fact.confirmed_at);
        for fact in facts {
            let target = Target::slot_of(&fact);
            let testimony = Testimony {
                source: self.moved(fact.source),
                overheard: fact.source.is_some(),
                ..writer.restating(&fact, &target)?
            };
            if let Some(refusal) = writer.refusal(&testimony, &target) {
                writer
                    .writing
                    .notices
                    .add(format!("A fact was left behind: {}.", Error::from(refusal)));
                continue;
            }
            let mut change = writer.state(&testimony, &target)?;
            self.numbers.insert(fact.number, change.fact.id.number);
            let is_new = change.fact.id.number > writer.draft.space.head.items;
            if fact.now.disabled && is_new && change.fact.status == Status::Active {
                change.fact = writer
                    .request(
                        writer.named(change.fact.id)?,
                        Proposal::Disable,
                        Labels::default(),
                    )?
                    .fact;
            }
            changes.push(change);
        }
        Ok(changes)
    }

    fn moved(&self, number: Option<Number>) -> Option<Number> {
        self.numbers.get(&number?).copied()
    }

    /// What was erased keeps no number. No item has the number 0, so it stays gone.
    fn number(&self, number: Number) -> Number {
        self.moved(Some(number)).unwrap_or(0)
    }

    fn session(&self, name: &mut String) {
        if let Some(new) = self.sessions.get(name) {
            name.clone_from(new);
        }
    }

    fn mentions(&self, mentions: &mut [Mention]) {
        mentions
            .iter_mut()
            .for_each(|mention| mention.fact = self.number(mention.fact));
    }

    fn copy(&mut self, writing: Writing, draft: &mut Draft, mut raw: Raw) -> Result<()> {
        let (into, seq) = (draft.space, draft.seq);
        let is_outdone = match raw.kind {
            Kind::Document => raw
                .record()
                .and_then(|it: DocumentRecord| into.versions(&it.project, &it.name, States::Live))
                .map(|own| !own.is_empty())?,
            Kind::Chunk => self
                .outdone
                .contains(&raw.record::<ChunkRecord>()?.document),
            _ => false,
        } && raw.state.is_live();
        if is_outdone {
            writing.notices.add("Both users had a document of one name. The one that moved is now an earlier version.");
            self.outdone
                .extend((raw.kind == Kind::Document).then_some(raw.number));
            raw.state = State::Superseded;
        }
        let id = |id: &mut Id| {
            if id.space == self.from.head.space {
                *id = into.id(self.number(id.number));
            }
        };
        (raw.number, raw.version) = (self.number(raw.number), 0);
        match raw.kind {
            Kind::Fact => {
                let mut fact = raw.typed::<FactRecord>()?;
                fact.now.status = fact.status_at(self.from.now);
                (fact.source, fact.supersedes) =
                    (self.moved(fact.source), self.moved(fact.supersedes));
                let FactRecord {
                    now, earlier, flag, ..
                } = &mut fact.record;
                for standing in earlier.iter_mut().chain([now]) {
                    (standing.seq, standing.superseded_by) =
                        (seq, self.moved(standing.superseded_by));
                    standing.moved_to = self.moved(standing.moved_to);
                }
                flag.iter_mut().for_each(|flag| {
                    (flag.conflicts_with, flag.event) = (self.moved(flag.conflicts_with), None)
                });
                draft.put(fact)
            }
            Kind::Message => put(draft, raw, |message: &mut MessageRecord| {
                message
                    .session
                    .iter_mut()
                    .for_each(|name| self.session(name));
                message.used.iter_mut().for_each(|used| id(&mut used.id));
                self.mentions(&mut message.mentions);
            }),
            Kind::Session => put(draft, raw, |session: &mut SessionRecord| {
                self.session(&mut session.name)
            }),
            Kind::Artifact => put(draft, raw, |artifact: &mut ArtifactRecord| {
                self.session(&mut artifact.session);
                artifact.source = self.moved(artifact.source);
            }),
            Kind::Note => put(draft, raw, |note: &mut NoteRecord| {
                note.user.clone_from(&into.name().user);
                note.session.iter_mut().for_each(|name| self.session(name));
                note.derived_from
                    .iter_mut()
                    .for_each(|number| *number = self.number(*number));
                self.mentions(&mut note.mentions);
            }),
            Kind::Document => put(draft, raw, |document: &mut DocumentRecord| {
                document.ended_at = document.ended_at.or(is_outdone.then_some(into.now))
            }),
            Kind::Chunk => put(draft, raw, |chunk: &mut ChunkRecord| {
                chunk.document = self.number(chunk.document)
            }),
            Kind::Decision => put(draft, raw, |decision: &mut DecisionRecord| {
                decision.facts.iter_mut().for_each(|fact| id(&mut fact.id))
            }),
            _ => put(draft, raw, |_: &mut MarkerRecord| {}),
        }
    }
}

fn put<T: Record>(draft: &mut Draft, raw: Raw, change: impl FnOnce(&mut T)) -> Result<()> {
    let mut item: Item<T> = raw.typed()?;
    change(&mut item.record);
    draft.put_as(item.state, item)
}

fn take_settings(draft: &mut Draft, from: &Space) -> Result<()> {
    let theirs = from.single::<SettingsRecord>()?;
    let stored = draft.space.at::<SettingsRecord>(&SettingsRecord::only())?;
    let mut ours = stored.unwrap_or_else(|| draft.item(SettingsRecord::default()));
    ours.time_zone = ours.time_zone.take().or(theirs.time_zone);
    ours.project_names.learn(&theirs.project_names);
    ours.disabled_projects.extend(theirs.disabled_projects);
    ours.merged
        .extend(theirs.merged.into_iter().chain([from.head.space]));
    draft.put(ours)
}
