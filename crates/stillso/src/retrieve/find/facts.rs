//! Where do facts stand among the results?
//!
//! They are merged with passages by score, with five exceptions. A named speaker's turns come before the facts that
//! they stated. The newest of some rival turns leads. A text that holds an outdated fact comes after every fact that
//! was found. The end of a chain comes first. A flag comes right after the fact that it challenges, and does not count
//! towards the limit.

use std::collections::HashMap;

use super::rivals::lead_with_the_newest;
use super::sources::{join_with_sources, put_turns_first};
use super::{Findings, Search};
use crate::ledger::Space;
use crate::model::{
    Cardinality, Fact, FactRecord, Id, Result, Slot, Standing, Status, Time, limits,
};
use crate::reconcile::{Held, Key};
use crate::retrieve::slots::overruled;
use crate::retrieve::{Hit, HitKind, Searcher};
use crate::search::{FactIndex, Graph, Handle, Index, Query, RankedFacts, Trail, Why};
use crate::store::{Scan, States};
use crate::text::terms::{name_key, term_set, terms};

/// An outdated passage keeps this share of its score, so that current text which is nearly as good comes first.
const OUTDATED_SHARE: f32 = 0.7;
/// Enough to put one hit before or after another.
pub(super) const NUDGE: f32 = 0.01;
/// The score of a chain's end when there is no other hit to put it before.
const LONE_CHAIN_SCORE: f32 = 1.0;
/// How many of a slot's newest rows are read to tell whether it has ended.
const NEWEST_ROWS: usize = 8;
/// How many of a slot's newest flags are looked at for each hit.
const FLAGS_A_SLOT: usize = 64;

impl Searcher<'_> {
    /// The current facts of one space that are nearest to a text, relevant or not.
    pub fn nearest(&self, space: &Space, text: &str, count: usize) -> Result<Vec<Fact>> {
        if !space.exists() {
            return Ok(Vec::new());
        }
        let query = self.query(&text[..text.floor_char_boundary(limits::QUERY)])?;
        let index = self.index::<FactIndex>(space)?;
        let index = index.read();
        let sight = self.sight(space.now);
        let ranked = RankedFacts::new(&index, &query, sight, false)?;
        let mut nearest = Vec::new();
        for (_, row) in ranked.best().take(count) {
            let fact = ranked.fact(row)?;
            if !index.is_overridden(&fact, sight)? {
                nearest.push(space.view(fact.number, &fact));
            }
        }
        Ok(nearest)
    }
}

/// The facts that were true at `as_of`, by what was believed at `known_at`, each with its standing of then.
pub(crate) fn facts_then(
    space: &Space,
    as_of: Option<Time>,
    known_at: Option<Time>,
) -> Result<Vec<Held>> {
    let time = as_of.or(known_at).unwrap_or(space.now);
    let mut facts = Vec::new();
    let mut single = HashMap::<Slot, Held>::new();
    space.walk(Scan::kept(), |mut fact: Held| {
        let hidden = fact.now.disabled || fact.flag.is_some();
        let standing = fact
            .believed_at(known_at.unwrap_or(Time::MAX))
            .filter(|s| !hidden && s.holds_at(fact.valid_from, time));
        if let Some(standing) = standing.cloned() {
            fact.now = Standing {
                status: Status::Active,
                ..standing
            };
            // Statements can date their values so that two overlap. The later statement wins.
            let order = |fact: &Held| (fact.confirmed_at, fact.number);
            match fact.now.cardinality {
                Cardinality::Many => facts.push(fact),
                _ if single
                    .get(&fact.slot)
                    .is_some_and(|other| order(other) > order(&fact)) => {}
                _ => drop(single.insert(fact.slot.clone(), fact)),
            }
        }
        Ok(true)
    })?;
    facts.extend(single.into_values());
    facts.sort_by_key(|fact| fact.number);
    Ok(facts)
}

/// Whether a chain takes a hop that the question does not name, from an entity whose own link has ended. The
/// owner of what billing depends on is no answer to who owns billing.
fn goes_round_a_gap(spaces: &[&Space], links: &[(usize, Held)], question: &str) -> Result<bool> {
    let said = terms(question);
    for (at, pair) in links.windows(2).enumerate() {
        let [(n, fact), (_, next)] = pair else {
            continue;
        };
        let words = term_set(&fact.slot.attribute);
        let backward = next.slot.subject == fact.slot.subject;
        let walked = links[..=at]
            .iter()
            .filter(|(_, link)| link.slot.attribute == fact.slot.attribute)
            .count();
        let unnamed = walked > said.iter().filter(|word| words.contains(word)).count();
        let (subject, wanted) = match (backward, unnamed) {
            (true, _) => (name_key(&fact.said()), &links[at..=at]),
            (false, true) => (fact.slot.subject.clone(), &links[at + 1..]),
            (false, false) => continue,
        };
        for (_, link) in wanted {
            if has_ended(
                spaces[*n],
                &Slot {
                    subject: subject.clone(),
                    ..link.slot.clone()
                },
            )? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Scores each lesson by its feedback, and keeps it below all that the user said.
fn weigh_lessons(hits: &mut Vec<Hit>) {
    let is_users = |hit: &&Hit| hit.fact.is_some() || hit.role.as_deref() == Some("user");
    let lowest = hits
        .iter()
        .filter(is_users)
        .map(|hit| hit.score)
        .fold(f32::MAX, f32::min);
    hits.retain(|hit| hit.lesson.is_none_or(|lesson| !lesson.is_discredited()));
    let weighed = |hit: &Hit| Some(hit.score * hit.lesson?.standing());
    let best = hits.iter().filter_map(weighed).fold(0.0, f32::max);
    let above = (best - (lowest - NUDGE)).max(0.0);
    for hit in hits {
        hit.score = weighed(hit).map_or(hit.score, |score| score - above);
    }
}

/// Whether a slot had a value and has none now.
fn has_ended(space: &Space, slot: &Slot) -> Result<bool> {
    let newest = |states| {
        let group = Some(slot.group());
        space.list::<FactRecord>(Scan {
            group,
            states,
            newest_first: true,
            limit: Some(NEWEST_ROWS),
            ..Scan::default()
        })
    };
    let filled = newest(States::Live)?
        .iter()
        .any(|fact| fact.status_at(space.now) == Status::Active);
    Ok(!filled && newest(States::Kept)?.iter().any(|fact| fact.flag.is_none()))
}

impl Search<'_> {
    fn view(&self, space: &Space, fact: &Held) -> Fact {
        let time = self
            .question
            .as_of
            .or(self.question.known_at)
            .unwrap_or(space.now);
        Fact::new(space.id(fact.number), space.name(), fact, &fact.now, time)
    }

    fn past_index(&self, space: &Space) -> Result<FactIndex> {
        let mut index = FactIndex::new(self.searcher.embedder().id());
        facts_then(space, self.question.as_of, self.question.known_at)?
            .iter()
            .try_for_each(|fact| index.insert_timeless(fact))?;
        Ok(index)
    }

    /// Ranks the facts, and merges them with the passages.
    pub(super) fn with_facts(
        &self,
        spaces: &[&Space],
        live: &[Handle<FactIndex>],
        query: &Query,
        mut hits: Vec<Hit>,
        is_turn: &dyn Fn(Id) -> bool,
    ) -> Result<Findings> {
        let past = spaces
            .iter()
            .filter(|_| self.is_past() && self.question.wants(HitKind::Fact));
        let past = past
            .map(|space| self.past_index(space))
            .collect::<Result<Vec<_>>>()?;
        let live: Vec<_> = live.iter().map(Handle::read).collect();
        let indexes: Vec<&FactIndex> = live.iter().map(|index| &**index).chain(&past).collect();
        let mut flags = HashMap::new();
        for (space, index) in spaces.iter().zip(&indexes) {
            for (hit, fact) in self.best_facts(space, index, query)? {
                flags.insert(hit.id, self.flags_against(space, index, &fact)?);
                hits.push(hit);
            }
        }
        if !self.question.as_evidence {
            put_turns_first(&mut hits, query, is_turn);
        }
        let facts = hits.iter().filter(|hit| hit.fact.is_some());
        let lowest_fact = facts.map(|hit| hit.score).fold(f32::MAX, f32::min);
        // What is true now comes before any text that says otherwise.
        for hit in hits
            .iter_mut()
            .filter(|hit| !hit.outdated.is_empty() && !self.is_past())
        {
            hit.score = (OUTDATED_SHARE * hit.score).min(lowest_fact - NUDGE);
        }
        weigh_lessons(&mut hits);
        let facts: Vec<_> = hits.iter().filter_map(|hit| hit.fact.as_ref()).collect();
        let overruled = overruled(&facts);
        hits.retain(|hit| !overruled.contains(&hit.id));
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        if !self.is_past() {
            lead_with_the_newest(&mut hits, query);
        }
        if !self.question.as_evidence {
            join_with_sources(&mut hits, query);
        }
        let chain = self.trail(spaces, &indexes, query)?;
        if let Trail::Found(links) = &chain
            && let Some((n, last)) = links.last()
        {
            let mut hit = Hit::of_fact(self.view(spaces[*n], last));
            hit.path = links
                .iter()
                .map(|(n, fact)| self.view(spaces[*n], fact))
                .collect();
            hit.answers = true;
            let score = hits
                .first()
                .map_or(LONE_CHAIN_SCORE, |top| top.score + NUDGE);
            if let Some(hit) = self.admit(hit, score, || Why::from([("hops", links.len() as f32)]))
            {
                flags.insert(hit.id, self.flags_against(spaces[*n], indexes[*n], last)?);
                hits.retain(|other| other.id != hit.id);
                hits.insert(0, hit);
            }
        }
        let followed = |hit: Hit| {
            let (score, flags) = (hit.score, flags.remove(&hit.id).unwrap_or_default());
            [hit].into_iter().chain(
                flags
                    .into_iter()
                    .map(move |flag| Hit::of_fact(flag).scored(score)),
            )
        };
        if !self.question.as_evidence {
            hits.truncate(self.limit);
        }
        let results = hits.into_iter().flat_map(followed).collect();
        Ok(Findings {
            hits: results,
            broken_chain: matches!(chain, Trail::Broken),
        })
    }

    /// The chain that answers the question. One that goes round a link which has ended is broken.
    fn trail(&self, spaces: &[&Space], indexes: &[&FactIndex], query: &Query) -> Result<Trail> {
        let graph = Graph {
            indexes: indexes.to_vec(),
            sight: self.sight(),
        };
        let trail = graph.chain(query, self.searcher.minilm, self.searcher.attribute_states)?;
        if let Trail::Found(links) = &trail
            && !self.is_past()
            && goes_round_a_gap(spaces, links, self.question.text)?
        {
            return Ok(Trail::Broken);
        }
        Ok(trail)
    }

    /// One space's best facts that pass the gate and the filter.
    fn best_facts(
        &self,
        space: &Space,
        index: &FactIndex,
        query: &Query,
    ) -> Result<Vec<(Hit, Held)>> {
        let ranked = RankedFacts::new(index, query, self.sight(), true)?;
        let mut best = Vec::new();
        self.note_unembedded(ranked.unembedded());
        for (score, row) in ranked.best() {
            let fact = ranked.fact(row)?;
            if index.is_overridden(&fact, self.sight())? {
                continue;
            }
            if let Some(mut hit) = self.admit(Hit::of_fact(self.view(space, &fact)), score, || {
                ranked.why(row)
            }) {
                hit.answers = ranked.resolves(row);
                best.push((hit, fact));
            }
            if best.len() == self.limit {
                break;
            }
        }
        Ok(best)
    }

    fn flags_against(&self, space: &Space, index: &FactIndex, fact: &Held) -> Result<Vec<Fact>> {
        let mut flags = index.find(Key::flags(&fact.slot), FLAGS_A_SLOT, |_| false)?;
        flags.retain(|flag| {
            flag.conflicts_with() == Some(fact.number)
                && flag.status_at(self.now) == Status::Flagged
        });
        Ok(flags.iter().map(|flag| self.view(space, flag)).collect())
    }
}
