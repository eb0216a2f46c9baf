//! What did the agent know when it acted?
//!
//! A decision keeps its facts as they stood. It keeps no words of a shared fact, since erasing that fact does
//! not reach into users' spaces: those are read from the shared space when the decision is shown.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::engine::Call;
use crate::ledger::Space;
use crate::ledger::View;
use crate::model::{
    DecisionRecord, Error, Fact, FactRecord, Id, Item, Result, SpaceKind, SpaceName, Standing,
    Time, limits,
};
use crate::ops::page::Page;
use crate::ops::page::Pager;
use crate::store::Scan;

/// A decision holds a copy of each of its facts, all in one item.
const MOST_FACTS: usize = 1000;

/// Record an action with the facts that it rests on, so that they can be shown later as they stood.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Decide {
    /// What is being done.
    pub action: String,
    /// The ids of the facts that it rests on.
    pub facts: Vec<Id>,
    /// Any JSON to keep with it.
    #[serde(default)]
    pub metadata: Map<String, Value>,
}

/// List decisions, newest first, each with its facts as they stood then.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Decisions {
    /// Only this decision, or those that rested on this fact.
    pub id: Option<Id>,
    /// The most results to give.
    pub limit: Option<usize>,
    /// The `cursor` of the page before.
    pub cursor: Option<Id>,
}

/// An action on record, with what was known when it was taken.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Decision {
    /// What `decisions` and `erase` take.
    pub id: Id,
    /// What was done, in the caller's words.
    pub action: String,
    /// As they stood then.
    pub facts: Vec<Fact>,
    /// How many of its facts have been erased since.
    pub erased: usize,
    /// The JSON that the caller kept with it.
    pub metadata: Map<String, Value>,
    /// The project that it is labelled with. With none, every project sees it.
    pub project: Option<String>,
    /// The caller who recorded it.
    pub actor: String,
    /// When it was recorded.
    pub at: Time,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

/// `fact` with the words of `record`, and the labels of `standing`.
fn reworded(fact: &Fact, record: &FactRecord, standing: &Standing) -> Fact {
    let words = Fact::new(
        fact.id,
        &SpaceName::of_tenant("", SpaceKind::User),
        record,
        standing,
        fact.recorded_at,
    );
    let Fact {
        text,
        subject,
        attribute,
        scope,
        value,
        normalized,
        key,
        actor,
        tags,
        metadata,
        ..
    } = words;
    Fact {
        text,
        subject,
        attribute,
        scope,
        value,
        normalized,
        key,
        actor,
        tags,
        metadata,
        ..fact.clone()
    }
}

fn show(view: &View, id: Id, record: DecisionRecord) -> Result<Decision> {
    let DecisionRecord {
        action,
        facts: kept,
        mut erased,
        metadata,
        project,
        actor,
        at,
    } = record;
    let mut facts = Vec::new();
    for fact in kept {
        if fact.id.space == id.space {
            facts.push(fact);
        } else if let Some(shared) = stored(view.holding(fact.id), fact.id)? {
            facts.push(reworded(
                &fact,
                &shared,
                shared.believed_at(at).unwrap_or(&shared.now),
            ));
        } else {
            erased += 1;
        }
    }
    Ok(Decision {
        id,
        action,
        facts,
        erased,
        metadata,
        project,
        actor,
        at,
        notices: Vec::new(),
    })
}

fn stored(space: Option<&Space>, id: Id) -> Result<Option<Item<FactRecord>>> {
    space.map_or(Ok(None), |space| space.get(id.number))
}

impl Decide {
    /// Records `action` as resting on the facts with these ids.
    pub fn new(action: impl Into<String>, facts: impl IntoIterator<Item = Id>) -> Self {
        Self {
            action: action.into(),
            facts: facts.into_iter().collect(),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Decision> {
        limits::text("`action`", &self.action, limits::QUERY)?;
        limits::within("`facts`", self.facts.len(), MOST_FACTS)?;
        limits::json("`metadata`", &Value::Object(self.metadata.clone()))?;
        call.commits.answer(|draft| {
            // The commit fails if the space has moved since the draft began, so these are the facts at its event.
            let view = call.view()?;
            let facts = self
                .facts
                .iter()
                .map(|&id| snapshot(call, &view, view.fact_meant(id)?))
                .collect::<Result<_>>()?;
            let (action, metadata) = (self.action.clone(), self.metadata.clone());
            let (project, actor) = (call.scope.project.clone(), call.caller.actor.clone());
            let record = DecisionRecord {
                action,
                facts,
                erased: 0,
                metadata,
                project,
                actor,
                at: draft.at,
            };
            let number = draft.add(record.clone())?;
            show(&view, draft.space.id(number), record)
        })
    }
}

fn snapshot(call: &Call, view: &View, id: Id) -> Result<Fact> {
    let space = view.holding(id);
    let record = stored(space, id)?.filter(|fact| call.scope.sees(&fact.slot.project));
    let (space, record) = space.zip(record).ok_or_else(|| Error::not_found("fact"))?;
    let fact = space.view(id.number, &record);
    Ok(if id.space == view.own.head.space {
        fact
    } else {
        reworded(&fact, &Default::default(), &Default::default())
    })
}

impl Decisions {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<Decision>> {
        let view = call.view()?;
        let mut pager = Pager::new(self.limit, self.cursor)?;
        pager.fill(
            &view.own,
            Scan {
                newest_first: true,
                ..Scan::default()
            },
            |item: Item<DecisionRecord>| {
                let id = view.own.id(item.number);
                let asked = self.id.is_none_or(|asked| {
                    asked == id || item.facts.iter().any(|fact| fact.id == asked)
                });
                (asked && call.scope.sees(&item.project))
                    .then(|| show(&view, id, item.record))
                    .transpose()
            },
        )?;
        Ok(pager.finish(call.notices.all()))
    }
}
