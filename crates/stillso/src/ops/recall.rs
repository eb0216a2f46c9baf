//! What does memory hold that answers this?
//!
//! Each kind in each space is ranked on its own and filtered before the cut, and the lists are merged by
//! score. The end of a chain leads, and a flag follows the fact that it challenges.

mod facts;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) use facts::{facts_then, nearest};

use super::hit::{Hit, HitKind, Shown};
use super::{Call, View, intake, queue};
use crate::extract::asks;
use crate::ledger::Space;
use crate::model::*;
use crate::search::filter::Filter;
use crate::search::{FactIndex, Handle, Index, PassageIndex, Query, RankedPassages, Sight, Surroundings, Why};

/// Find what is true now, and what was said or filed, for a question. An unrelated question finds nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Recall {
    /// A question, or some words.
    pub query: String,
    /// What to search. By default, everything.
    pub kinds: Option<Vec<HitKind>>,
    /// The most results. By default, 10.
    pub limit: Option<usize>,
    /// A SQL-like condition, such as "'work' IN tags AND priority > 2".
    pub filter: Option<String>,
    /// Give what was true at this time.
    pub as_of: Option<Time>,
    /// Give what was believed at this time.
    pub known_at: Option<Time>,
    /// Say why each result ranked.
    #[serde(default)]
    pub explain: bool,
    /// Give each fact's source sentence.
    #[serde(default)]
    pub quotes: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Recalled {
    /// Best first.
    pub results: Vec<Hit>,
    /// The question follows a chain of facts, and a link of it is not known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub broken_chain: bool,
    /// How many stored messages have not been read into facts yet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub queued: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

impl Recall {
    pub fn new(query: impl Into<String>) -> Self {
        Self { query: query.into(), ..Self::default() }
    }

    pub(super) fn run(&self, call: &Call) -> Result<Recalled> {
        let view = call.view()?;
        let mut reply = find(call, &view, self)?;
        for space in view.spaces().filter(|_| self.quotes) {
            super::lineage::quote(space, reply.results.iter_mut().filter_map(|hit| hit.fact.as_mut()))?;
        }
        Ok(Recalled { queued: queue::report(call, &view.own)?, notices: call.notices(), ..reply })
    }

    fn wants(&self, kind: HitKind) -> bool {
        self.kinds.as_ref().is_none_or(|kinds| kinds.contains(&kind))
    }
}

/// One search, with its request checked.
struct Search<'a> {
    call: &'a Call<'a>,
    request: &'a Recall,
    limit: usize,
    filter: Option<Filter>,
    now: Time,
}

pub(crate) fn search(call: &Call, view: &View, request: &Recall) -> Result<Vec<Hit>> {
    Ok(find(call, view, request)?.results)
}

pub(super) fn find(call: &Call, view: &View, request: &Recall) -> Result<Recalled> {
    limits::text("`query`", &request.query, limits::QUERY)?;
    if request.kinds.as_ref().is_some_and(Vec::is_empty) {
        return Err(Error::invalid("`kinds` is empty", "Leave it out to search everything."));
    }
    let (limit, filter) = (limits::page(request.limit, 10)?, parse_filter(&request.filter)?);
    let search = Search { call, request, limit, filter, now: view.own.now };
    let disabled = intake::is_disabled(call, &view.own)?;
    let spaces: Vec<_> = view.spaces().skip(disabled.into()).filter(|space| space.exists()).collect();
    if spaces.is_empty() {
        return Ok(Recalled::default());
    }
    let (query, indexes) = while_loading(call, &request.query, || {
        Ok((
            search.indexes::<FactIndex>(&spaces, request.wants(HitKind::Fact) && !search.is_past())?,
            search.indexes::<PassageIndex<MessageRecord>>(&spaces, request.wants(HitKind::Message))?,
            search.indexes::<PassageIndex<NoteRecord>>(&spaces, request.wants(HitKind::Note))?,
            search.indexes::<PassageIndex<ChunkRecord>>(&spaces, request.wants(HitKind::Document))?,
        ))
    })?;
    let (facts, messages, notes, chunks) = indexes;
    let zone = if messages.is_empty() { call.engine.zone.clone() } else { call.zone(&view.own.single()?)? };
    let mut passages = search.passages(&spaces, &messages, &query, &zone)?;
    passages.extend(search.passages(&spaces, &notes, &query, &zone)?);
    passages.extend(search.passages(&spaces, &chunks, &query, &zone)?);
    search.rerank(&mut passages)?;
    search.with_facts(&spaces, &facts, &query, passages)
}

pub(super) fn parse_filter(filter: &Option<String>) -> Result<Option<Filter>> {
    filter.as_deref().map(Filter::parse).transpose()
}

/// Whether this call may read a document with that access list. An admin who manages the shared space may.
pub(super) fn admits(call: &Call, access: &Access) -> bool {
    let manages = call.caller.role == Role::Admin && call.scope.shared && call.scope.user.is_none();
    manages || access.admits(call.name.user.as_deref().or(call.scope.user.as_deref()), &call.caller.groups)
}

fn understand(engine: &crate::Engine, text: &str) -> Result<Query> {
    let encoded = engine.minilm.encode(text)?;
    let vector = match engine.options.embedder {
        Some(_) => engine.embedder.embed(&[text])?.pop().unwrap_or_default(),
        None => encoded.vector,
    };
    Ok(Query::new(text, &vector, &encoded.words, asks(&encoded.words)))
}

/// Embeds the query and runs `load`: side by side in a cold process, where each takes a while.
fn while_loading<T>(call: &Call, text: &str, load: impl FnOnce() -> Result<T>) -> Result<(Query, T)> {
    let engine = call.engine;
    if engine.minilm.is_loaded() {
        return Ok((understand(engine, text)?, load()?));
    }
    std::thread::scope(|threads| {
        let (query, loaded) = (threads.spawn(|| understand(engine, text)), load());
        Ok((query.join().map_err(|_| Error::internal("the model failed to load"))??, loaded?))
    })
}

impl Search<'_> {
    fn indexes<I: Index>(&self, spaces: &[&Space], wanted: bool) -> Result<Vec<Handle<I>>> {
        spaces.iter().filter(|_| wanted).map(|space| self.call.index(space)).collect()
    }

    fn is_past(&self) -> bool {
        self.request.as_of.or(self.request.known_at).is_some()
    }

    fn sight(&self) -> Sight {
        Sight::new(self.now, &self.call.scope.project)
    }

    /// Scores a hit, and gives it back if the filter lets it through.
    fn admit(&self, mut hit: Hit, score: f32, why: impl FnOnce() -> Why) -> Option<Hit> {
        hit.score = score;
        if self.request.explain {
            hit.explain =
                why().into_iter().map(|(part, share)| (part.into(), (share * 1000.0).round() / 1000.0)).collect();
        }
        self.filter.as_ref().is_none_or(|filter| filter.matches(&hit.fields())).then_some(hit)
    }

    fn note_unembedded(&self, count: usize) {
        if count > 0 {
            self.call.notice(format!(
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
        let embed = |text: &str| Ok(self.call.engine.embedder.embed(&[text])?.pop().unwrap_or_default());
        let around = Surroundings {
            sight: self.sight(),
            now: self.now,
            zone,
            admits: &|access| admits(self.call, access),
            embed: &embed,
        };
        let wanted = if self.call.engine.options.reranker.is_some() { self.limit.max(30) } else { self.limit };
        let until = [self.request.as_of, self.request.known_at].into_iter().flatten().min();
        let mut all = Vec::new();
        for (space, index) in spaces.iter().zip(indexes) {
            let index = index.read();
            let ranked = RankedPassages::new(&index, query, &around)?;
            self.note_unembedded(ranked.unembedded());
            let (mut best, mut hits) = (ranked.best(), Vec::<Hit>::new());
            while hits.len() < wanted {
                let found: Vec<_> =
                    best.by_ref().take(if self.filter.is_some() { 128 } else { wanted - hits.len() }).collect();
                let items = space.many::<R>(&found.iter().map(|found| found.number).collect::<Vec<_>>())?;
                for found in &found {
                    let Some(item) = items.iter().find(|item| item.number == found.number && item.state.is_live())
                    else {
                        continue;
                    };
                    let hit = R::hit(item, space, Some(found.part))?;
                    let timely = hit.at.zip(until).is_none_or(|(at, until)| at <= until);
                    if hits.len() < wanted
                        && timely
                        && !hit.text.is_empty()
                        && hits.iter().all(|other| other.id != hit.id)
                    {
                        hits.extend(self.admit(hit, found.score, || ranked.why(found)));
                    }
                }
                if found.is_empty() {
                    break;
                }
            }
            all.extend(hits);
        }
        Ok(all)
    }

    /// Reorders passages by the first score and the reranker's together. The scores themselves stay in place.
    fn rerank(&self, hits: &mut Vec<Hit>) -> Result<()> {
        let Some(reranker) = self.call.engine.options.reranker.as_ref().filter(|_| hits.len() > 1) else {
            return Ok(());
        };
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        let scores: Vec<_> = hits.iter().map(|hit| hit.score).collect();
        let second = reranker.score(&self.request.query, &hits.iter().map(|hit| &*hit.text).collect::<Vec<_>>())?;
        let everything = vec![true; hits.len()];
        let [first, second] = [(&scores, 1.0), (&second, 0.6)]
            .map(|(scores, weight)| crate::search::standard(scores, &everything, weight));
        let mut fused: Vec<_> =
            hits.drain(..).enumerate().map(|(n, hit)| (first[n] + second.get(n).unwrap_or(&0.0), hit)).collect();
        fused.sort_by(|a, b| b.0.total_cmp(&a.0));
        hits.extend(fused.into_iter().zip(scores).map(|((_, hit), score)| hit.scored(score)));
        Ok(())
    }
}
