//! Which summaries stand for the turns before the window, and when is a cached one still good?
//!
//! A summary records every fact that its messages mentioned. Once one of those is retired, the summary is made
//! again without the sentences that mentioned it. One is cached only if its messages have not changed meanwhile.

use std::ops::Range;

use super::history::Transcript;
use super::material::Material;
use crate::context::summary::{self, Said};
use crate::context::{Counter, Group, Layout, MemoryLine};
use crate::ledger::Draft;
use crate::lineage::{lapsed, stale, without};
use crate::model::{
    Item, Kind, Mention, MessageRecord, Number, Place, Record, Result, SummaryRecord, Used,
};
use crate::providers::Llm;
use crate::store::Scan;

/// The most blocks in one prompt.
const BLOCKS: usize = 48;
/// The most summaries that one call waits for an LLM to write. Older blocks are extractive until a later call.
const LLM_CALLS: usize = 2;
/// A summary is given whole only if that leaves this many tokens for each of the next few blocks' headlines.
const HEADLINE: usize = 45;
const NEXT_FEW: usize = 10;

/// A summary to cache, and the number and version of each message that it was made from.
pub(crate) struct Uncached(SummaryRecord, Vec<(Number, i64)>);

struct Summariser<'a> {
    material: &'a Material<'a>,
    session: &'a str,
    counter: Counter,
    llm_calls: usize,
    fresh: Vec<Uncached>,
}

pub(super) fn offer(
    material: &Material,
    history: &Transcript,
    layout: &mut Layout,
) -> Result<Vec<Uncached>> {
    let summarised = history.session.window.is_none();
    let Some(start) = history.window.start(history.end).filter(|_| summarised) else {
        return Ok(Vec::new());
    };
    let (start, flush) = (start.min(history.end), material.request.flush());
    let (session, counter) = (&history.session.name, layout.counter);
    let mut summariser = Summariser {
        material,
        session,
        counter,
        llm_calls: LLM_CALLS,
        fresh: Vec::new(),
    };
    for block in (0..start.div_ceil(flush)).rev().take(BLOCKS) {
        if layout.room() < HEADLINE / 2 {
            break;
        }
        let positions = block * flush..start.min((block + 1) * flush);
        let record = summariser.block(&positions, positions.end % flush == 0)?;
        if record.text.is_empty() {
            continue;
        }
        let entry = |text: &str| {
            MemoryLine::new(
                block as i64,
                &format!("{}: {text}", record.at.date(&material.zone)),
            )
        };
        let (whole, brief) = (entry(&record.text), entry(&summary::headline(&record.text)));
        if layout.fits(
            &Group::Summary,
            &whole,
            HEADLINE * NEXT_FEW.min(block as usize),
        ) {
            layout.protect("summary", Group::Summary, whole);
        } else if layout.fits(&Group::Summary, &brief, 0) {
            layout.protect("summary", Group::Summary, brief);
            layout.section("summary").pruned += 1;
        } else {
            break;
        }
        let covered = (record.messages as usize).saturating_sub(history.window.held_in(&positions));
        layout.section("history").summarised += covered;
    }
    Ok(summariser.fresh)
}

impl Summariser<'_> {
    /// The part of a block that has left the window so far is not `complete`, and is never cached.
    fn block(&mut self, positions: &Range<u64>, complete: bool) -> Result<SummaryRecord> {
        let space = &self.material.view.own;
        let llm = self.material.searcher.llm;
        if complete
            && let Some(cached) =
                space.at::<SummaryRecord>(&SummaryRecord::over(self.session, positions))?
            && cached
                .projects
                .iter()
                .all(|project| self.material.searcher.scope.sees(project))
            && stale(space, &cached.mentions)?.is_empty()
            && lapsed(space, &cached.used)?.is_none()
        {
            return Ok(cached.record);
        }
        let mut messages = self.messages(positions)?;
        // A message that waits for extraction does not know its facts yet.
        let settled = |m: &Item<MessageRecord>| {
            m.job.is_none() && m.expires_at.is_none() && self.material.serves(m)
        };
        let lasting = complete && messages.iter().all(settled);
        messages.retain(|message| self.material.serves(message));
        let (said, mentions, used) = self.current(&messages)?;
        let written = llm
            .filter(|_| lasting && !said.is_empty())
            .and_then(|llm| self.ask(llm, &said));
        let by_llm = written.is_some();
        let text = written.unwrap_or_else(|| summary::extract(&said));
        let record = SummaryRecord {
            session: self.session.into(),
            positions: positions.clone(),
            messages: messages.len() as u64,
            at: messages.first().map(|first| first.at).unwrap_or_default(),
            projects: messages
                .iter()
                .map(|message| message.project.clone())
                .collect(),
            mentions: mentions
                .into_iter()
                .map(|mention| Mention {
                    sentence: 0..text.len(),
                    ..mention
                })
                .collect(),
            text,
            used,
            by_llm,
        };
        if lasting && (by_llm || llm.is_none()) {
            let sources = messages
                .iter()
                .map(|message| (message.number, message.version))
                .collect();
            self.fresh.push(Uncached(record.clone(), sources));
        }
        Ok(record)
    }

    /// Oldest first.
    fn messages(&self, positions: &Range<u64>) -> Result<Vec<Item<MessageRecord>>> {
        let space = &self.material.view.own;
        let at =
            |position: u64| Place::member(MessageRecord::group(self.session), position.to_string());
        let mut held = positions
            .clone()
            .rev()
            .filter_map(|p| space.at::<MessageRecord>(&at(p)).transpose());
        let Some(last) = held.next().transpose()? else {
            return Ok(Vec::new());
        };
        let (past, limit) = (Some(last.number + 1), Some(positions.clone().count()));
        let mut messages = space.list::<MessageRecord>(Scan {
            past,
            limit,
            ..Transcript::newest_first(self.session)
        })?;
        messages.retain(|message| positions.contains(&message.position));
        messages.reverse();
        Ok(messages)
    }

    /// The messages without their outdated sentences, with the mentions in the rest and what that was based on.
    fn current(
        &self,
        messages: &[Item<MessageRecord>],
    ) -> Result<(Vec<Said>, Vec<Mention>, Vec<Used>)> {
        let (mut said, mut mentions, mut used) = (Vec::new(), Vec::new(), Vec::new());
        for message in messages {
            if lapsed(&self.material.view.own, &message.used)?.is_some() {
                continue;
            }
            for item in message
                .used
                .iter()
                .filter(|it| matches!(it.kind, Kind::Document | Kind::Note))
            {
                used.extend((!used.contains(item)).then_some(*item));
            }
            let outdated = stale(&self.material.view.own, &message.mentions)?;
            let (text, omitted) = (message.text(), || {
                outdated.iter().map(|stale| &stale.sentence)
            });
            said.push(Said::new(
                &message.message,
                &without(&text, 0..text.len(), omitted()),
            ));
            let kept = message
                .mentions
                .iter()
                .filter(|mention| omitted().all(|gone| *gone != mention.sentence));
            mentions.extend(kept.cloned());
        }
        Ok((said, mentions, used))
    }

    fn ask(&mut self, llm: &dyn Llm, said: &[Said]) -> Option<String> {
        self.llm_calls = self.llm_calls.checked_sub(1)?;
        let written = summary::written(llm, said, self.counter, self.material.searcher.notices);
        if written.is_none() {
            self.llm_calls = 0;
        }
        written
    }
}

impl Uncached {
    pub fn store(&self, draft: &mut Draft) -> Result<()> {
        let Self(record, sources) = self;
        let now = draft.space.raws(
            &sources
                .iter()
                .map(|(number, _)| *number)
                .collect::<Vec<_>>(),
        )?;
        if now.len() != sources.len()
            || !now
                .iter()
                .all(|raw| sources.contains(&(raw.number, raw.version)))
        {
            return Ok(());
        }
        match draft.space.at::<SummaryRecord>(&record.place())? {
            Some(cached) if cached.record == *record => Ok(()),
            Some(cached) => draft.put(Item {
                record: record.clone(),
                ..cached
            }),
            None => draft.add(record.clone()).map(drop),
        }
    }
}
