//! What does memory hold that answers this?
//!
//! Each kind in each space is ranked on its own and filtered before the cut, and the lists are merged by
//! score. The end of a chain leads, and a flag follows the fact that it challenges.

mod facts;
mod rivals;
mod sources;

use std::collections::HashSet;

pub(crate) use self::facts::facts_then;
use super::hit::{Hit, HitKind, Shown};
use super::{Searcher, aliases};
use crate::extract::asks;
use crate::ledger::{Space, View};
use crate::model::{ChunkRecord, Error, Id, MessageRecord, NoteRecord, Result, Time, limits};
use crate::search::filter::Filter;
use crate::search::{
    FactIndex, Handle, Index, PassageIndex, Query, RankedPassages, Sight, Surroundings, Why,
};

/// How many results a question gets unless it asks otherwise.
const USUAL_LIMIT: usize = 10;
/// However few results are wanted, so many passages are compared to find the newest that answers.
const RIVALS: usize = 8;
/// A reranker is shown at least this many passages, so that it can lift one from below the cut.
const RERANKED: usize = 30;
/// How much a reranker's score counts beside the first. The first also knows of dates, speakers and neighbouring turns.
const RERANKER_WEIGHT: f32 = 0.6;
/// With a filter, or among repeats, passages are fetched this many at a time, since most may be passed over.
const FILTERED_BATCH: usize = 128;
/// The parts of a score are shown to three decimals.
const EXPLAINED_SCALE: f32 = 1000.0;

/// What to look for, and where.
#[derive(Default)]
pub(crate) struct Question<'a> {
    pub text: &'a str,
    /// By default, everything.
    pub kinds: Option<&'a [HitKind]>,
    pub limit: Option<usize>,
    pub filter: Option<Filter>,
    /// A test of the engine's own, beside the caller's filter.
    pub test: Option<&'a dyn Fn(&Hit) -> bool>,
    pub as_of: Option<Time>,
    pub known_at: Option<Time>,
    pub explain: bool,
    /// A fact and the text that stated it stay two hits, and the limit is for each kind. Somebody's many facts would
    /// otherwise crowd out the turn that answers.
    pub as_evidence: bool,
}

impl<'a> Question<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }

    pub fn of_kinds(text: &'a str, kinds: &'a [HitKind], limit: usize) -> Self {
        Self {
            kinds: Some(kinds),
            limit: Some(limit),
            ..Self::new(text)
        }
    }

    /// Whether a text was said by the time that is asked about.
    fn is_in_time(&self, hit: &Hit) -> bool {
        let until = [self.as_of, self.known_at].into_iter().flatten().min();
        hit.at.zip(until).is_none_or(|(at, until)| at <= until)
    }

    pub(super) fn admits(&self, hit: &Hit) -> bool {
        self.is_in_time(hit)
            && self.test.is_none_or(|test| test(hit))
            && self
                .filter
                .as_ref()
                .is_none_or(|filter| filter.matches(&hit.fields()))
    }

    fn wants(&self, kind: HitKind) -> bool {
        self.kinds.is_none_or(|kinds| kinds.contains(&kind))
    }
}

#[derive(Default)]
pub(crate) struct Findings {
    /// Best first.
    pub hits: Vec<Hit>,
    /// The question follows a chain of facts, and a link of it is not known.
    pub broken_chain: bool,
}

/// One search, with its question checked.
struct Search<'a> {
    searcher: &'a Searcher<'a>,
    question: &'a Question<'a>,
    limit: usize,
    now: Time,
}

impl Searcher<'_> {
    pub fn find(&self, view: &View, question: &Question) -> Result<Findings> {
        limits::within("`query`", question.text.len(), limits::QUERY)?;
        if question.kinds.is_some_and(<[_]>::is_empty) {
            return Err(Error::invalid(
                "`kinds` is empty",
                "Leave it out to search everything.",
            ));
        }
        let search = Search {
            searcher: self,
            question,
            limit: limits::page(question.limit, USUAL_LIMIT)?,
            now: view.own.now,
        };
        let spaces: Vec<_> = view.spaces().filter(|space| space.exists()).collect();
        if spaces.is_empty() || question.text.trim().is_empty() {
            return Ok(Findings::default());
        }
        let load = || {
            let wants = |kind| question.wants(kind);
            let facts =
                search.indexes::<FactIndex>(&spaces, wants(HitKind::Fact) && !search.is_past())?;
            let messages =
                search.indexes::<PassageIndex<MessageRecord>>(&spaces, wants(HitKind::Message))?;
            let notes =
                search.indexes::<PassageIndex<NoteRecord>>(&spaces, wants(HitKind::Note))?;
            let chunks =
                search.indexes::<PassageIndex<ChunkRecord>>(&spaces, wants(HitKind::Document))?;
            Ok((facts, messages, notes, chunks))
        };
        let (query, (facts, messages, notes, chunks)) = self.while_loading(question.text, load)?;
        let zone = if messages.is_empty() {
            self.zone.clone()
        } else {
            view.own.zone(self.zone)?
        };
        let mut passages = search.passages(&spaces, &messages, &query, &zone)?;
        passages.extend(search.passages(&spaces, &notes, &query, &zone)?);
        passages.extend(search.passages(&spaces, &chunks, &query, &zone)?);
        search.rerank(&mut passages)?;
        // Facts are filed under one name of each entity. Texts have whichever was said.
        let query = aliases::resolved(question.text, &facts)?
            .map_or(Ok(query), |text| self.query(&text))?;
        let is_turn = |id: Id| {
            let mut indexes = spaces.iter().zip(&messages);
            indexes.any(|(space, index)| {
                space.head.space == id.space && index.read().is_turn(id.number)
            })
        };
        search.with_facts(&spaces, &facts, &query, passages, &is_turn)
    }

    pub(super) fn query(&self, text: &str) -> Result<Query> {
        if let Some(last) = self
            .last_query
            .lock()
            .as_ref()
            .filter(|last| last.text == text)
        {
            return Ok(last.clone());
        }
        let encoded = self.minilm.encode(text)?;
        let vector = match self.embedder {
            Some(embedder) => embedder.embed(&[text])?.pop().unwrap_or_default(),
            None => encoded.vector,
        };
        let query = Query::new(text, &vector, &encoded.words, asks(&encoded.words));
        Ok(self.last_query.lock().insert(query).clone())
    }

    /// Embeds the query and runs `load`: side by side in a cold process, where each takes a while.
    fn while_loading<T>(&self, text: &str, load: impl FnOnce() -> Result<T>) -> Result<(Query, T)> {
        if self.minilm.is_loaded() {
            return Ok((self.query(text)?, load()?));
        }
        std::thread::scope(|threads| {
            let (query, loaded) = (threads.spawn(|| self.query(text)), load());
            Ok((
                query
                    .join()
                    .map_err(|_| Error::internal("the model failed to load"))??,
                loaded?,
            ))
        })
    }
}

impl Search<'_> {
    fn indexes<I: Index>(&self, spaces: &[&Space], wanted: bool) -> Result<Vec<Handle<I>>> {
        spaces
            .iter()
            .filter(|_| wanted)
            .map(|space| self.searcher.index(space))
            .collect()
    }

    fn is_past(&self) -> bool {
        self.question.as_of.or(self.question.known_at).is_some()
    }

    fn sight(&self) -> Sight<'_> {
        self.searcher.sight(self.now)
    }

    /// Scores a hit, and gives it back if the filter lets it through.
    fn admit(&self, mut hit: Hit, score: f32, why: impl FnOnce() -> Why) -> Option<Hit> {
        hit.score = score;
        if self.question.explain {
            hit.explain = why()
                .into_iter()
                .map(|(part, share)| {
                    (
                        part.into(),
                        (share * EXPLAINED_SCALE).round() / EXPLAINED_SCALE,
                    )
                })
                .collect();
        }
        self.question.admits(&hit).then_some(hit)
    }

    fn note_unembedded(&self, count: usize) {
        if count > 0 {
            self.searcher.notices.add(format!(
                "{count} items have another model's vectors, and are found by keyword only. Run `stillso reembed`."
            ));
        }
    }

    fn passages<R: Shown>(
        &self,
        spaces: &[&Space],
        indexes: &[Handle<PassageIndex<R>>],
        query: &Query,
        zone: &jiff::tz::TimeZone,
    ) -> Result<Vec<Hit>> {
        let mut hits = Vec::new();
        for (space, index) in spaces.iter().zip(indexes) {
            let around = Surroundings {
                sight: self.sight(),
                now: self.now,
                zone,
                admits: &|access| self.searcher.admits(access),
                read: &|text| self.searcher.query(text),
                fetch: &|numbers| space.raws(numbers),
            };
            let index = index.read();
            let ranked = RankedPassages::new(&index, query, &around)?;
            self.note_unembedded(ranked.unembedded());
            hits.extend(self.best_passages(space, &ranked)?);
        }
        Ok(hits)
    }

    /// Reads one space's best passages from the store, one for each item, until enough have passed.
    fn best_passages<R: Shown>(
        &self,
        space: &Space,
        ranked: &RankedPassages<R>,
    ) -> Result<Vec<Hit>> {
        let wanted = if self.searcher.reranker.is_some() {
            self.limit.max(RERANKED)
        } else {
            self.limit.max(RIVALS)
        };
        let mut best = ranked.best();
        let (mut hits, mut read, mut seen) = (Vec::<Hit>::new(), 0, HashSet::new());
        while hits.len() < wanted {
            let batch = if self.question.filter.is_some() || read > wanted {
                FILTERED_BATCH
            } else {
                wanted - hits.len()
            };
            let found: Vec<_> = best.by_ref().take(batch).collect();
            read += found.len();
            let numbers: Vec<_> = found.iter().map(|found| found.number).collect();
            let items = space.many::<R>(&numbers)?;
            for found in &found {
                let Some(item) = items
                    .iter()
                    .find(|item| item.number == found.number && item.state.is_live())
                else {
                    continue;
                };
                let mut hit = R::hit(item, space, Some(found.part))?;
                hit.relevance = found.relevance;
                hit.behind = found.behind + ranked.for_speaker(found);
                let marks = hit.marks();
                let is_new = marks.iter().all(|mark| !seen.contains(mark));
                if hits.len() < wanted
                    && !hit.text.is_empty()
                    && is_new
                    && let Some(hit) = self.admit(hit, found.score, || ranked.why(found))
                {
                    seen.extend(marks);
                    hits.push(hit);
                }
            }
            if found.is_empty() {
                break;
            }
        }
        Ok(hits)
    }

    /// Reorders passages by the first score and the reranker's together. The scores themselves stay in place.
    fn rerank(&self, hits: &mut Vec<Hit>) -> Result<()> {
        let Some(reranker) = self.searcher.reranker.filter(|_| hits.len() > 1) else {
            return Ok(());
        };
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        let scores: Vec<_> = hits.iter().map(|hit| hit.score).collect();
        let second = reranker.score(
            self.question.text,
            &hits.iter().map(|hit| &*hit.text).collect::<Vec<_>>(),
        )?;
        let everything = vec![true; hits.len()];
        let [first, second] = [(&scores, 1.0), (&second, RERANKER_WEIGHT)]
            .map(|(scores, weight)| crate::search::standard(scores, &everything, weight));
        let mut fused: Vec<_> = hits
            .drain(..)
            .enumerate()
            .map(|(n, hit)| (first[n] + second.get(n).unwrap_or(&0.0), hit))
            .collect();
        fused.sort_by(|a, b| b.0.total_cmp(&a.0));
        hits.extend(
            fused
                .into_iter()
                .zip(scores)
                .map(|((_, hit), score)| hit.scored(score)),
        );
        Ok(())
    }
}
