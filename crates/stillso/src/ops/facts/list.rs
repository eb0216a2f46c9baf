//! Which facts are there, which were there, and which are linked to an entity?
//!
//! `facts` lists the present, or one earlier moment. `history` lists every value that a slot has
//! had. `related` walks from subjects to values and back. None of them ranks: that is `recall`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::ledger::Space;
use crate::ledger::View;
use crate::lineage::quote;
use crate::model::{Error, Fact, FactRecord, Id, Result, Slot, Status, Time, is_default, limits};
use crate::ops::given;
use crate::ops::page::Page;
use crate::ops::page::Pager;
use crate::reconcile::{Held, scope_key};
use crate::retrieve::Hit;
use crate::retrieve::facts_then;
use crate::retrieve::slots::attribute_keys;
use crate::search::filter::Filter;
use crate::search::{FactIndex, Graph, Handle, Sight};
use crate::store::{Scan, States};
use crate::text::terms::name_key;

/// The deepest walk that `related` takes.
const MOST_HOPS: usize = 16;

/// List the active facts and the flags, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Facts {
    /// The most results. By default, 100.
    pub limit: Option<usize>,
    /// From the page before.
    pub cursor: Option<Id>,
    /// A SQL-like condition, such as "subject = 'Ines'".
    pub filter: Option<String>,
    /// List what was true at this time.
    pub as_of: Option<Time>,
    /// List what was believed at this time.
    pub known_at: Option<Time>,
    /// Also list disabled and scheduled facts.
    pub all: bool,
    /// Reverse the order.
    pub newest_first: bool,
    /// Give each fact's source sentence.
    pub quotes: bool,
}

pub(super) fn passes(filter: &Option<Filter>, fact: &Fact) -> bool {
    filter
        .as_ref()
        .is_none_or(|filter| filter.matches(&Hit::of_fact(fact.clone()).fields()))
}

fn finish(call: &Call, view: &View, pager: Pager<Fact>, quotes: bool) -> Result<Page<Fact>> {
    view.own.queued(&call.notices)?;
    let mut page = pager.finish(call.notices.all());
    view.spaces()
        .filter(|_| quotes)
        .try_for_each(|space| quote(space, page.results.iter_mut()))?;
    Ok(page)
}

impl Facts {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<Fact>> {
        let filter = given::filter(call, &self.filter)?;
        let view = if self.all && call.is_blind {
            call.notices
                .add("This user's memory is disabled: these facts are kept, but not recalled.");
            call.view_of(&call.name)?
        } else {
            call.view()?
        };
        let mut pager = Pager::new(self.limit, self.cursor)?;
        let wanted = |fact: &Fact| call.scope.sees(&fact.project) && passes(&filter, fact);
        if let Some(time) = self.as_of.or(self.known_at) {
            let mut facts = Vec::new();
            for space in view.spaces() {
                let then = facts_then(space, self.as_of, self.known_at)?;
                let mut then: Vec<_> = then
                    .iter()
                    .map(|f| Fact::new(space.id(f.number), space.name(), f, &f.now, time))
                    .collect();
                then.sort_by_key(|fact| {
                    if self.newest_first {
                        -fact.id.number
                    } else {
                        fact.id.number
                    }
                });
                facts.extend(then);
            }
            let start = facts
                .iter()
                .position(|fact| Some(fact.id) == self.cursor)
                .map_or(0, |at| at + 1);
            facts
                .into_iter()
                .skip(start)
                .filter(wanted)
                .all(|fact| pager.push(fact.id, fact));
            return finish(call, &view, pager, self.quotes);
        }
        for space in view.spaces() {
            pager.fill(
                space,
                Scan {
                    newest_first: self.newest_first,
                    ..Scan::default()
                },
                |fact: Held| {
                    let fact = space.view(fact.number, &fact);
                    let shown =
                        matches!(fact.status, Status::Active | Status::Flagged) && !fact.disabled;
                    let kept =
                        self.all && matches!(fact.status, Status::Active | Status::Scheduled);
                    Ok(((shown || kept) && wanted(&fact)).then_some(fact))
                },
            )?;
        }
        finish(call, &view, pager, self.quotes)
    }
}

/// List facts of every status, oldest first: how a value changed over time.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct History {
    /// Only facts about this.
    pub subject: Option<String>,
    /// Only this attribute, such as "lives in".
    pub attribute: Option<String>,
    /// Only slots with this qualifier.
    pub scope: Option<String>,
    /// The slot of this fact.
    pub id: Option<Id>,
    /// The slot of this key.
    pub key: Option<String>,
    /// A SQL-like condition.
    pub filter: Option<String>,
    /// The most results. By default, 100.
    pub limit: Option<usize>,
    /// From the page before.
    pub cursor: Option<Id>,
    /// Give each fact's source sentence.
    pub quotes: bool,
}

impl History {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<Fact>> {
        for name in [&self.subject, &self.attribute, &self.scope, &self.key] {
            limits::optional_name("a name", name)?;
        }
        let filter = given::filter(call, &self.filter)?;
        let view = call.view()?;
        let mut pager = Pager::new(self.limit, self.cursor)?;
        let policy = view.policy()?;
        let subject = self.subject.as_deref().map(name_key);
        let scope = self.scope.as_deref().map(scope_key);
        let attributes = self
            .attribute
            .as_ref()
            .map(|name| [attribute_keys(&policy, name), vec![name.clone()]].concat());
        let of_id = self.id.map(|id| {
            let id = view.fact_meant(id)?;
            let fact = view
                .holding(id)
                .map(|space| space.get::<FactRecord>(id.number))
                .transpose()?
                .flatten();
            fact.map(|fact| fact.record.slot)
                .ok_or_else(|| Error::not_found("fact"))
        });
        let slot = of_id.transpose()?.or(self
            .key
            .as_ref()
            .map(|key| Slot::of_key(call.scope.project.clone(), key)));
        for space in view
            .spaces()
            .filter(|space| self.id.is_none_or(|id| id.space == space.head.space))
        {
            pager.fill(
                space,
                Scan {
                    group: slot.as_ref().map(Slot::group),
                    states: States::Kept,
                    ..Scan::default()
                },
                |fact: Held| {
                    let named = subject
                        .as_ref()
                        .is_none_or(|subject| *subject == fact.slot.subject)
                        && scope.as_ref().is_none_or(|scope| *scope == fact.slot.scope)
                        && attributes
                            .as_ref()
                            .is_none_or(|keys| keys.contains(&fact.slot.attribute));
                    let fact = (named && call.scope.sees(&fact.slot.project))
                        .then(|| space.view(fact.number, &fact));
                    Ok(fact.filter(|fact| passes(&filter, fact)))
                },
            )?;
        }
        finish(call, &view, pager, self.quotes)
    }
}

/// Which way a fact is followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// From a fact's subject to its value.
    Out,
    /// From a fact's value to its subject.
    In,
    /// Either way.
    #[default]
    Both,
}

/// Follow current facts from an entity: its neighbours, or with `depth` everything that, say, depends on it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Related {
    /// The subject or value to start from.
    pub entity: String,
    /// Follow only this attribute, such as "depends on".
    pub attribute: Option<String>,
    /// `out` follows facts about the entity, and `in` facts whose value it is. By default, both.
    pub direction: Option<Direction>,
    /// How many hops, up to 16. By default, 1.
    pub depth: Option<usize>,
    /// The most results. By default, 100.
    pub limit: Option<usize>,
}

/// One fact on the way out from an entity.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Link {
    /// The entity or value at the far end of the fact.
    pub entity: String,
    /// How many facts from the start it is, counting this one.
    pub hops: usize,
    /// Which way the fact was followed: `out` or `in`.
    pub direction: Direction,
    /// The last step to `entity`.
    pub fact: Fact,
}

/// The facts that can be reached from an entity.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Links {
    /// Nearest first.
    pub results: Vec<Link>,
    /// There are more than `limit`.
    pub truncated: bool,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

impl Related {
    /// The facts one hop from `entity`, in both directions.
    pub fn new(entity: impl Into<String>) -> Self {
        Self {
            entity: entity.into(),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Links> {
        limits::name("`entity`", &self.entity)?;
        limits::optional_name("`attribute`", &self.attribute)?;
        let limit = limits::page(self.limit, limits::USUAL_PAGE)?;
        let depth = self.depth.unwrap_or(1);
        let view = call.view()?;
        if !(1..=MOST_HOPS).contains(&depth) {
            return Err(Error::invalid(
                format!("`depth` is not between 1 and {MOST_HOPS}"),
                format!("Ask for 1 to {MOST_HOPS} hops."),
            ));
        }
        let spaces: Vec<&Space> = view.spaces().collect();
        let handles = spaces
            .iter()
            .map(|space| call.searcher().index::<FactIndex>(space))
            .collect::<Result<Vec<_>>>()?;
        let indexes: Vec<_> = handles.iter().map(Handle::read).collect();
        let graph = Graph {
            indexes: indexes.iter().map(|index| &**index).collect(),
            sight: Sight::of(view.own.now, &call.scope),
        };
        let directions: &[bool] = match self.direction.unwrap_or_default() {
            Direction::Out => &[false],
            Direction::In => &[true],
            Direction::Both => &[false, true],
        };
        let mut links = Links {
            notices: call.notices.all(),
            ..Links::default()
        };
        graph.spread(
            &self.entity,
            self.attribute.as_deref(),
            (directions, depth),
            |n, fact, hops, backward| {
                links.truncated = links.results.len() == limit;
                let (entity, direction) = if backward {
                    (fact.subject.clone(), Direction::In)
                } else {
                    (fact.said(), Direction::Out)
                };
                links.results.extend((!links.truncated).then(|| Link {
                    entity,
                    hops,
                    direction,
                    fact: spaces[n].view(fact.number, &fact),
                }));
                !links.truncated
            },
        )?;
        Ok(links)
    }
}
