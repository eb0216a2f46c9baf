//! How is one project taken out of a space?
//!
//! A log commits to every item of its space, so a part cannot travel under it. The project's items become a space of
//! their own, with another id and a log of one event. It restores like any other.

use std::collections::{BTreeMap, HashSet};

use super::chain::{Chain, SignedHead};
use super::{ExportedItem, ExportedSpace, Ledger, Raw};
use crate::model::{
    ArtifactRecord, Error, Event, FactRecord, Head, Kind, Mention, MessageRecord, NoteRecord,
    Number, Record, Result, SessionRecord, label_parts,
};

/// The `op` of a part's one event.
const EXPORT: &str = "export";

/// The label of any kind of record but a fact's, which is in its slot.
#[derive(serde::Deserialize)]
struct Labelled {
    #[serde(default)]
    project: Option<String>,
}

impl Ledger {
    /// The items of `whole` that are labelled with any of a project's `names`, if there are any.
    pub fn part_of(
        &self,
        whole: &ExportedSpace,
        names: &[String],
    ) -> Result<Option<ExportedSpace>> {
        let raws: Vec<_> = whole.items.iter().filter_map(ExportedItem::raw).collect();
        let part = select(&raws, names)?;
        let Some(first) = whole.items.first().filter(|_| !part.is_empty()) else {
            return Ok(None);
        };
        // The same part always has the same id, so a restore that is run again knows it.
        let hash = self.vault.lookup(&[
            b"part of",
            &first.id.space.to_be_bytes(),
            names.join("\n").as_bytes(),
        ]);
        let space = i64::from_be_bytes(std::array::from_fn(|at| hash[at])) & i64::MAX;
        let event = Event {
            seq: 1,
            at: whole.chain.head.at,
            op: EXPORT.into(),
            actor: 0,
            items: part.iter().map(Raw::entry).collect(),
        };
        let body = serde_json::to_string(&event).map_err(Error::internal)?;
        let head = Head::first(space).after(&event, body.as_bytes());
        Ok(Some(ExportedSpace {
            name: whole.name.clone(),
            items: part
                .into_iter()
                .map(|raw| ExportedItem::new(space, raw))
                .collect(),
            chain: Chain {
                public_key: self.vault.public_key(),
                head: SignedHead::new(&head, &self.vault.sign(&head.signed_bytes())),
                events: vec![body],
            },
        }))
    }
}

/// The project's items, rid of what points outside it, with the sessions that hold them.
fn select(raws: &[Raw], names: &[String]) -> Result<Vec<Raw>> {
    let is_ours = |raw: &&Raw| {
        let label = match raw.kind {
            Kind::Fact => raw
                .record::<FactRecord>()
                .ok()
                .and_then(|fact| fact.slot.project),
            _ => serde_json::from_slice(&raw.json)
                .ok()
                .and_then(|it: Labelled| it.project),
        };
        label.is_some_and(|label| names.iter().any(|name| name == label_parts(&label).0))
    };
    let mut part: Vec<_> = raws
        .iter()
        .filter(is_ours)
        .filter(|raw| raw.kind != Kind::Session)
        .cloned()
        .collect();
    let numbers: HashSet<Number> = part.iter().map(|raw| raw.number).collect();
    let trim = |mentions: &mut Vec<Mention>| mentions.retain(|it| numbers.contains(&it.fact));
    let mut counts = BTreeMap::<String, u64>::new();
    for raw in &mut part {
        let is_live = raw.state.is_live();
        match raw.kind {
            Kind::Message => rewrite(raw, |message: &mut MessageRecord| {
                trim(&mut message.mentions);
                if let Some(session) = &message.session {
                    *counts.entry(session.clone()).or_default() += u64::from(is_live);
                }
            })?,
            Kind::Note => rewrite(raw, |note: &mut NoteRecord| trim(&mut note.mentions))?,
            Kind::Artifact => drop(
                counts
                    .entry(raw.record::<ArtifactRecord>()?.session)
                    .or_default(),
            ),
            _ => {}
        }
    }
    for raw in raws.iter().filter(|raw| raw.kind == Kind::Session) {
        let (mut own, count) = (
            raw.clone(),
            counts.get(&raw.record::<SessionRecord>()?.name),
        );
        rewrite(&mut own, |session: &mut SessionRecord| {
            if !is_ours(&raw) {
                session.state.clear();
            }
            (session.project, session.messages) =
                (names.first().cloned(), count.copied().unwrap_or(0));
        })?;
        part.extend((is_ours(&raw) || count.is_some()).then_some(own));
    }
    part.sort_by_key(|raw| raw.number);
    Ok(part)
}

fn rewrite<T: Record>(raw: &mut Raw, change: impl FnOnce(&mut T)) -> Result<()> {
    let mut record = raw.record()?;
    change(&mut record);
    raw.json = serde_json::to_vec(&record).map_err(Error::internal)?;
    Ok(())
}
